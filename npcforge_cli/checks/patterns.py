"""Every pattern and structure is reachable: some message that it stands for gets to its intent."""

from npcforge_cli.checks.examples import not_tried
from npcforge_cli.checks.results import Finding, Result, quoted
from npcforge_cli.checks.sentences import Sentences
from npcforge_cli.checks.subject import Subject, takers
from npcforge_core import Intent, Reply
from npcforge_core.ndf.diagnostics import Place


def check_patterns(subject: Subject) -> Result:
    sentences = Sentences(subject.dataset)
    failures, notes, tried = [], [], 0
    for draft in subject.each_draft("patterns"):
        intent = draft.intent
        for pattern, place in draft.pattern_places.items():
            what = (
                "This structure" if "structure" in place.path.rpartition(".")[2] else f"The pattern {quoted(pattern)}"
            )
            attempts = _attempts(subject, intent, sentences, pattern)
            if not attempts:
                problem = f"{what} of {quoted(intent.id)} was not tried, because no value could be made up for a slot."
                notes.append(Finding(place, problem, ["Cover it with a conversation."], [intent.id]))
            elif not (replies := {text: reply for text, reply in attempts.items() if reply}):
                notes.append(not_tried(draft, what))
            else:
                tried += 1
                if all(reply.intent != intent.id for reply in replies.values()):
                    failures.append(_unreachable(subject, intent, what, place, replies))
    summary = f"{len(failures):,} of {tried:,} could not be reached" if failures else f"{tried:,} could be reached"
    return Result("patterns", summary, tried, failures, notes)


def _attempts(subject: Subject, intent: Intent, sentences: Sentences, pattern: str) -> dict[str, Reply | None]:
    """Up to the first that gets there."""
    attempts = {}
    for text in sentences.of(intent, pattern):
        attempts[text] = reply = subject.ask(intent, text)
        if reply and reply.intent == intent.id:
            break
    return attempts


def _unreachable(subject: Subject, intent: Intent, what: str, place: Place, replies: dict[str, Reply]) -> Finding:
    text, reply = max(replies.items(), key=lambda attempt: bool(takers(attempt[1])))
    others = [name for name in takers(reply) if name != intent.id]
    problem = f"{what} of {quoted(intent.id)} is never reached: {quoted(text)} {subject.outcome(reply, intent.id)}."
    mend = "Give it a word of its own, or remove it." if others else "`npc-forge explain` shows how that is read."
    return Finding(place, problem, [mend], [intent.id, *others])
