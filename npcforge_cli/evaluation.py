"""Measuring an NPC on labelled requests, or on its own examples by cross-validation."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core import Intent, LimitError, Npc
from npcforge_core.errors import did_you_mean
from npcforge_core.loading import load_variant
from npcforge_core.matching.request import TIE_RATIO
from npcforge_core.ndf.diagnostics import Place, Report

_THRESHOLDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
FOLDS = 5


class Case(NamedTuple):
    text: str
    intent: str | None
    """None for a request that is out of scope."""


class Trial(NamedTuple):
    case: Case
    answer: str | None
    """The intent that answered, at the NPC's own threshold."""
    is_sure: bool
    top: str | None
    confidence: float
    """Of the top intent; zero if a near-tie or an objection would keep it from answering at any threshold."""


def run_case(npc: Npc, case: Case) -> Trial:
    reply = npc.respond(case.text)
    try:
        ranked = npc.rank(case.text, limit=2)
    except LimitError:
        ranked = []
    if not ranked:
        return Trial(case, reply.intent, reply.sure, None, 0.0)
    best, rivals = ranked[0], [each for each in ranked[1:] if each.status == ranked[0].status]
    held_back = best.objections or any(each.confidence >= TIE_RATIO * best.confidence for each in rivals)
    return Trial(case, reply.intent, reply.sure, best.intent, 0.0 if held_back else best.confidence)


def summarise(trials: Sequence[Trial], thresholds: Sequence[float] = _THRESHOLDS) -> dict[str, Any]:
    """Shares run from 0 to 1, and are None where there is no request to count."""
    known = [trial for trial in trials if trial.case.intent is not None]
    strange = [trial for trial in trials if trial.case.intent is None]

    def outcomes(answer: Callable[[Trial], str | None]) -> dict[str, float | None]:
        return {
            "right": _share([answer(trial) == trial.case.intent for trial in known]),
            "wrong": _share([answer(trial) not in (None, trial.case.intent) for trial in known]),
            "out_of_scope_rejected": _share([answer(trial) is None for trial in strange]),
        }

    def at(threshold: float) -> dict[str, float | None]:
        return {"threshold": threshold} | outcomes(lambda trial: trial.top if trial.confidence >= threshold else None)

    mistakes = [trial for trial in known if trial.top not in (None, trial.case.intent)]
    examples = {(trial.case.intent, trial.top): trial.case.text for trial in reversed(mistakes)}
    confusions = Counter((trial.case.intent, trial.top) for trial in mistakes)
    return {
        "in_scope": len(known),
        "out_of_scope": len(strange),
        "top_1": _share([trial.top == trial.case.intent for trial in known]),
        **outcomes(lambda trial: trial.answer),
        "sure_and_wrong": _share([trial.is_sure and trial.answer != trial.case.intent for trial in trials]),
        "thresholds": [at(threshold) for threshold in thresholds],
        "confused": [
            {"expected": pair[0], "got": pair[1], "count": count, "example": examples[pair]}
            for pair, count in confusions.most_common(10)
        ],
    }


def read_cases(file: Path, npc: Npc) -> list[Case]:
    """Read `{"text": ..., "intent": ...}` objects, as JSON or one a line."""
    from npcforge_core.ndf.documents import read_entries

    cases, report = [], Report()
    for value, place in read_entries(file, report):
        text, intent = (value.get("text"), value.get("intent", False)) if isinstance(value, dict) else (None, False)
        if not isinstance(text, str) or not (intent is None or type(intent) in (str, int)):
            mend = (
                'Write {"text": "...", "intent": "an id"}, with null as the intent of a request that is out of scope.'
            )
            report.error(place, "This is not a labelled request.", mend)
        elif intent is not None and str(intent) not in npc.intents:
            mend = (
                f"{did_you_mean(str(intent), npc.intents) if len(report.diagnostics) < 20 else ''}Use an id, or null."
            )
            report.error(place.at("intent"), f'{npc.name} has no intent "{intent}".', mend)
        else:
            cases.append(Case(text, None if intent is None else str(intent)))
    if not cases and all(each.severity != "error" for each in report.diagnostics):
        report.error(Place(file), "There is no request here.", 'Add lines such as {"text": "hi", "intent": "greet"}.')
    report.raise_errors()
    return cases


def cross_validate(npc: Npc, progress: Callable[[str], None]) -> Iterator[Trial]:
    """Hold out a fifth of the examples at a time; then a fifth of the intents, whose examples become out of scope."""
    intents = list(npc.intents.values())
    plain = [intent for intent in intents if intent.examples and not intent.parent and not intent.when]
    # An intent's only example cannot be held out, unless patterns remain.
    examples = [Case(text, each.id) for each in plain if each.examples[1:] or each.patterns for text in each.examples]
    for fold in range(FOLDS):
        progress(f"Cross-validating: fold {fold + 1} of {FOLDS}")
        if held_out := examples[fold::FOLDS]:
            variant = load_variant(npc, without_examples(intents, set(held_out)))
            yield from (run_case(variant, case) for case in held_out)
        if strangers := {intent.id: intent for intent in plain[fold::FOLDS]}:
            variant = load_variant(npc, [intent for intent in intents if intent.id not in strangers])
            yield from (
                run_case(variant, Case(text, None)) for each in strangers.values() for text in each.examples[:20]
            )


def without_examples(intents: Sequence[Intent], held_out: set[Case]) -> list[Intent]:
    return [each._replace(examples=[x for x in each.examples if Case(x, each.id) not in held_out]) for each in intents]


def _share(outcomes: Sequence[bool]) -> float | None:
    return round(sum(outcomes) / len(outcomes), 4) if outcomes else None
