"""Checking the tags in authors' text: that they exist, and that expanding them ends."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from npcforge_core.errors import did_you_mean
from npcforge_core.limits import EXPANDED_CHARACTERS, NESTING
from npcforge_core.ndf.calls import FAILURE_TAG, is_a_workflow, strings_in
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.tags import INSTALLED, LATE_TAGS, SYSTEM_TAGS
from npcforge_core.ndf.workflow_checks import check_workflow, result_tags
from npcforge_core.text.formats import FORMATS, is_a_format
from npcforge_core.text.markup import Branch, Markup, MarkupError, Tag, every_node, parse_markup


class _EndlessError(Exception):
    pass


def sound_tags(tags: Mapping[str, Sequence[str]], places: Mapping[str, Place], report: Report) -> set[str]:
    """Return the names of the tags that can be expanded, and report the others."""
    measured: dict[str, tuple[int, int]] = {}

    def measure(name: str, within: tuple[str, ...]) -> tuple[int, int]:
        if name in within:
            raise _EndlessError(f"contains itself: {' → '.join((*within[within.index(name) :], name))}")
        if name not in measured and len(within) <= NESTING:
            options = [extent(parse_markup(option), (*within, name)) for option in tags.get(name, ())] or [(0, 0)]
            measured[name] = max(depth for depth, _ in options), max(size for _, size in options)
        if len(within) + measured.get(name, (1, 0))[0] > NESTING:
            raise _EndlessError(f"is nested past the limit of {NESTING}")
        return measured[name]

    def extent(markup: Sequence[Markup], within: tuple[str, ...]) -> tuple[int, int]:
        nodes = list(every_node(markup))
        inner = [measure(node.name, within) for node in nodes if isinstance(node, Tag)]
        size = sum(len(node) for node in nodes if isinstance(node, str)) + sum(size + 1 for _, size in inner)
        if size > EXPANDED_CHARACTERS:
            raise _EndlessError(f"expands past the limit of {EXPANDED_CHARACTERS:,} characters")
        return 1 + max((depth for depth, _ in inner), default=0), size

    sound = set()
    for name in tags:
        try:
            measure(name, ())
            sound.add(name)
        except (_EndlessError, MarkupError) as error:
            if name in places:
                problem = f"The tag {error}." if isinstance(error, _EndlessError) else f"In this tag, {error}."
                report.error(places[name], problem, "Rewrite it or the tags that it uses.")
    return sound


def check_texts(draft: Draft, tags: Collection[str], variables: Collection[str], report: Report) -> bool:
    """Return whether all the texts of an intent can be expanded."""
    intent = draft.intent
    own = {*intent.slot_tags, *SYSTEM_TAGS, *LATE_TAGS}
    texts = {
        "output": intent.replies,
        "thinking": intent.thinking,
        "description": intent.description,
        "tools": intent.tools,
        "set": intent.assignments,
        "slots": [slot.ask for slot in intent.slots.values()],
    }
    readable = True
    if is_a_workflow(intent):
        own |= {*result_tags(intent, list(texts.values())), FAILURE_TAG}
        readable = check_workflow(draft, report)
    for key, value in texts.items():
        for text in (text for text in strings_in(value) if "<||" in text):
            try:
                _check_names(every_node(parse_markup(text)), (own, tags, variables), draft.place.at(key), report)
            except MarkupError as error:
                mend = "Write <||if name||>…<||else||>…<||/if||>; the else part is optional."
                report.error(draft.place.at(key), f"Here {error}.", mend)
                readable = False
    return readable


def _check_names(nodes: Iterable[Markup], known: Sequence[Collection[str]], place: Place, report: Report) -> None:
    for node in nodes:
        if isinstance(node, str):
            continue
        name, format_name = node.condition[:2] if isinstance(node, Branch) else node
        if name == INSTALLED and isinstance(node, Branch):
            continue
        if not any(name in names for names in known):
            hint = did_you_mean(name, (each for names in known for each in names))
            problem = f'Nothing here defines "{name}", so it is empty unless a tool or a program sets it.'
            report.warn(place, problem, f"{hint}Add a slot or a key of that name, or remove the tag.")
        elif format_name and not is_a_format(format_name):
            report.error(place, f'There is no format "{format_name}".', f"Use one of {', '.join(FORMATS)}.")
