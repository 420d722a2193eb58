"""All the tests of one NPC."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from npcforge_cli.checks.conversations import check_conversation
from npcforge_cli.checks.examples import check_counter_examples, check_examples
from npcforge_cli.checks.files import check_files
from npcforge_cli.checks.held_out import check_held_out
from npcforge_cli.checks.patterns import check_patterns
from npcforge_cli.checks.results import Finding, Result
from npcforge_cli.checks.scripts import read_scripts, script_files
from npcforge_cli.checks.subject import Subject
from npcforge_core import DatasetError, NpcForgeError
from npcforge_core.ndf.diagnostics import Place
from npcforge_core.registry import locate

DATASET_CHECKS: Mapping[str, Callable[[Subject], Result]] = {
    "files": check_files,
    "examples": check_examples,
    "counter-examples": check_counter_examples,
    "patterns": check_patterns,
    "held-out": check_held_out,
}


def run_suite(npc: str, progress: Callable[[str], None], *, held_out: bool) -> Iterator[Result]:
    """A check that finds nothing to try is left out."""
    try:
        subject = Subject(locate(npc), progress)
        for name, check in DATASET_CHECKS.items():
            if (held_out or name != "held-out") and ((result := check(subject)).tried or result.notes):
                yield result
        for file in script_files(subject.location):
            try:
                scripts = read_scripts(file)
            except DatasetError as error:
                yield unreadable(file.name, error)
            else:
                yield from (check_conversation(subject.npc, script) for script in scripts)
    except NpcForgeError as error:
        yield unreadable(npc, error)


def unreadable(name: str, error: NpcForgeError) -> Result:
    if isinstance(error, DatasetError):
        failures = [Finding(each.place, each.problem, [each.mend]) for each in error.diagnostics]
    else:
        failures = [Finding(Place(Path(name)), str(error))]
    return Result("loading", f"{name} cannot be used", 0, failures)
