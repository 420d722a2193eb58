"""Which examples another intent would take if they were not in the dataset, as their paraphrases are not."""

from npcforge_cli.checks.results import Finding, Result, quoted
from npcforge_cli.checks.subject import Subject
from npcforge_cli.evaluation import FOLDS, Case, without_examples
from npcforge_core.loading import load_variant

# With fewer, too little of an intent is left for a miss to mean anything.
_FEWEST_EXAMPLES = 3
# Each fold compiles the NPC again. The work is counted and not timed, so every machine reports the same.
_SENTENCES_COMPILED = 40_000
_MOST_IN_A_FOLD = 500


def check_held_out(subject: Subject) -> Result:
    intents = list(subject.dataset.values())
    rich = [intent for intent in intents if intent.patterns or len(intent.examples) >= _FEWEST_EXAMPLES]
    cases = [Case(text, intent.id) for intent in rich for text in intent.examples]
    folds = min(max(_SENTENCES_COMPILED // max(len(subject.dataset.sentences), 1), 1), FOLDS, len(cases))
    notes, tried = [], 0
    for fold in range(folds):
        held_out = cases[fold :: max(FOLDS, -(-len(cases) // _MOST_IN_A_FOLD))]
        variant = load_variant(
            subject.npc, without_examples(intents, set(held_out)), lambda step: subject.progress(f"held-out: {step}")
        )
        for text, name in held_out:
            tried += 1
            subject.progress(f"held-out: {tried:,} examples so far")
            draft = subject.drafts[str(name)]
            reply = subject.ask(draft.intent, text, variant)
            if reply and reply.intent and reply.intent != name:
                problem = f"Held out, {quoted(text)} of {quoted(name)} is taken by {subject.named(reply.intent)}."
                notes.append(Finding(draft.place_of(text), problem, (), [draft.intent.id, reply.intent]))
    summary = f"{len(notes):,} of {tried:,} went to another intent"
    if is_sampled := tried < len(cases):
        summary += f" (a sample of {len(cases):,})"
    return Result("held-out", summary, tried, (), notes, is_sampled)
