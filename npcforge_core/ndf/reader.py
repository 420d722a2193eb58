"""Reading a whole NPC, or its knowledge packs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from npcforge_core.ndf.additions import with_additions
from npcforge_core.ndf.config import read_config
from npcforge_core.ndf.definitions import read_definitions
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.documents import read_entries
from npcforge_core.ndf.duplicates import without_duplicates
from npcforge_core.ndf.folders import Folder
from npcforge_core.ndf.intents import Draft, IntentReader
from npcforge_core.ndf.model import Config, Definitions, Intent
from npcforge_core.ndf.naming import name_drafts
from npcforge_core.ndf.near_duplicates import check_near_duplicates
from npcforge_core.ndf.reach_checks import check_reach
from npcforge_core.ndf.tag_checks import check_texts, sound_tags
from npcforge_core.ndf.tool_checks import ToolChecker

Progress = Callable[[str], None]


class Source(NamedTuple):
    config: Config
    definitions: Definitions
    intents: list[Intent]
    entries: int
    """How many top-level objects the files hold."""
    drafts: Sequence[Draft] = ()
    """The intents with their places, kept only for a report that wants warnings."""


class _Variables(set[str]):
    """The names that something is known to set. One such as "quest.stage" is its router's to check."""

    def __init__(self, config: Config, assigned: Iterable[str]) -> None:
        super().__init__([*assigned, *config.external])
        self._prefixes = tuple(f"{router.rpartition(':')[2]}." for router in config.routers)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or str(name).startswith(self._prefixes)


def read_npc(folders: Sequence[Folder], report: Report, progress: Progress = lambda step: None) -> Source:
    """Read as much as can be read. The result is fit to use only if `report` has no error."""
    config = read_config([folder.config for folder in folders if folder.config], report)
    report_strays(folders, report)
    definitions = read_definitions(folders, config.lang, report)
    return read_intents(folders, config, definitions, report, progress, compare=report.wants_warnings)


def report_strays(folders: Sequence[Folder], report: Report) -> None:
    for stray in (stray for folder in folders for stray in folder.strays):
        # dataset.json loads only while no file has the underscore form.
        name = f"{stray.stem}_more" if stray.stem in ("dataset", "templates") else f"dataset_{stray.stem}"
        report.warn(Place(stray), "This file is not loaded.", f"Name it {name}{stray.suffix} if it holds intents.")


def read_intents(
    folders: Sequence[Folder],
    config: Config,
    definitions: Definitions,
    report: Report,
    progress: Progress,
    *,
    compare: bool = False,
) -> Source:
    """With `compare`, also warn of what shows only when intents are set side by side."""
    reader = IntentReader(definitions, report)
    drafts, entries = _read_drafts(folders, reader, report, progress)

    tags = {**definitions.tags, **{name: options for name, (options, _) in reader.tags.items() if options}}
    sound = sound_tags(tags, {name: place for name, (_, place) in reader.tags.items()}, report)
    definitions = definitions._replace(tags={name: tags[name] if name in sound else [] for name in tags})

    drafts = without_duplicates(drafts, report)
    variables = _Variables(config, (name for draft in drafts for name in draft.intent.assignments))
    if compare:
        check_near_duplicates(drafts, definitions, report)
        check_reach(drafts, variables, report)
    tools = ToolChecker(config, definitions, variables, report)
    intents = []
    for number, draft in enumerate(drafts):
        if number % 1000 == 0:
            progress(f"checking {number:,} of {len(drafts):,} intents")
        if check_texts(draft, tags, variables, report):
            intents.append(draft.intent._replace(risk=tools.risk(draft)))
    return Source(config, definitions, intents, entries, drafts if report.wants_warnings else ())


def read_as_written(folders: Sequence[Folder], lang: str, progress: Progress) -> list[Draft]:
    """The intents of an NPC that loads, with their places and with the inputs that a later intent takes from them."""
    report = Report(wants_warnings=False)
    return _read_drafts(folders, IntentReader(read_definitions(folders, lang, report), report), report, progress)[0]


def _read_drafts(
    folders: Sequence[Folder], reader: IntentReader, report: Report, progress: Progress
) -> tuple[list[Draft], int]:
    drafts: list[Draft] = []
    entries = 0
    for folder in folders:
        for file in folder.intents:
            for entry in read_entries(file, report):
                if entries % 1000 == 0:
                    progress(f"reading {file.name}: {entries:,} entries so far")
                entries += 1
                drafts += filter(None, [reader.read(entry, overlay=folder.is_overlay)])
    return with_additions(name_drafts(drafts, report), reader.additions, report), entries
