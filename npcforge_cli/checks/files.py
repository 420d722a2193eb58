"""The other checks pass for want of anything to try if the author's intents are in a file that does not load."""

from npcforge_cli.checks.results import Finding, Result
from npcforge_cli.checks.subject import Subject
from npcforge_cli.output import count
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.reader import report_strays


def check_files(subject: Subject) -> Result:
    """An NPC may live on packs or a fallback alone, so having no intents is not in itself a failure."""
    report_strays(subject.location.sources(), report := Report())
    strays = [Finding(each.place, each.problem, [each.mend]) for each in report.diagnostics]
    summary = f"{count(len(strays), 'file')} not loaded"
    if len(subject.dataset) or subject.npc.members:
        return Result("files", summary, len(strays), notes=strays)
    if strays:
        return Result("files", f"{summary}, and no intents", len(strays), failures=strays)
    place, mend = Place(subject.location.folder), "Write some in dataset/dataset_main.json."
    return Result("files", "no intents", notes=[Finding(place, "The NPC has no intents of its own.", [mend])])
