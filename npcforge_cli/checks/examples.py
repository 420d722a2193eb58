"""Every example reaches its own intent, and no counter-example does."""

from npcforge_cli.checks.results import Finding, Result, quoted
from npcforge_cli.checks.subject import Subject, takers
from npcforge_core import Reply
from npcforge_core.ndf.intents import Draft
from npcforge_core.text.tokens import input_key


def check_examples(subject: Subject) -> Result:
    failures, notes, tried = [], [], 0
    for draft in subject.each_draft("examples"):
        for text in dict.fromkeys(draft.intent.examples):
            if (reply := subject.ask(draft.intent, text)) is None:
                notes.append(not_tried(draft, f"The example {quoted(text)}"))
                continue
            tried += 1
            if reply.intent != draft.intent.id:
                failures.append(_astray(subject, draft, text, reply))
    summary = f"{len(failures):,} of {tried:,} missed their intent" if failures else f"{tried:,} reached their intent"
    return Result("examples", summary, tried, failures, notes)


def check_counter_examples(subject: Subject) -> Result:
    failures, tried = [], 0
    for draft in subject.each_draft("counter-examples"):
        intent = draft.intent
        for text in dict.fromkeys(intent.counter_examples):
            tried += (reply := subject.ask(intent, text)) is not None
            if reply and reply.intent == intent.id:
                problem = f"The counter-example {quoted(text)} reaches {quoted(intent.id)} ({reply.status})."
                mend = "Narrow the input or the pattern that it fits, or give it an intent of its own."
                failures.append(Finding(draft.place.at("counter_examples"), problem, [mend], [intent.id]))
    summary = f"{len(failures):,} of {tried:,} reached their intent" if failures else f"{tried:,} stayed away"
    return Result("counter-examples", summary, tried, failures)


def not_tried(draft: Draft, what: str) -> Finding:
    problem = f'{what} of {quoted(draft.intent.id)} was not tried, because its "when" could not be met.'
    return Finding(draft.place.at("when"), problem, ["Cover it with a conversation."], [draft.intent.id])


def _astray(subject: Subject, draft: Draft, text: str, reply: Reply) -> Finding:
    own = draft.intent
    others = [name for name in takers(reply) if name != own.id]
    rival = subject.drafts[others[0]].intent if others else None
    if rival and input_key(text) in map(input_key, rival.examples):
        mend = "Both have this input. Remove it from one."
        if places := [at for each, at in subject.drafts[rival.id].added.items() if input_key(each) == input_key(text)]:
            mend = f"It was added to {quoted(rival.id)} in {places[0]}. Remove it there."
        elif rival.overlay and not own.overlay:
            mend = f"Both have this input. Remove it from the overlay, or give that intent the id {quoted(own.id)}."
    elif reply.reason == "limit":
        mend = "Shorten it."
    else:
        mend = "Reword it; `npc-forge explain` shows how it is read."
    problem = f"The example {quoted(text)} of {quoted(own.id)} {subject.outcome(reply, own.id)}."
    details = [mend]
    if rival and own.category and rival.category and own.category != rival.category:  # in NDF 0.0, their only names
        details.append(f"Their categories are {quoted(own.category)} and {quoted(rival.category)}.")
    return Finding(draft.place_of(text), problem, details, [own.id, *others])
