"""Checking what a matcher returns, so that its mistake is reported as its own and never becomes an answer."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.faults import ContractError, brief, expect
from npcforge_core.matching.request import Candidate, Request

_STATUSES = ("probabilistic match", "template match", "exact match", "context match")
_ROUNDED_ONE = 1.001


def eligible(found: object, request: Request) -> Iterator[Candidate]:
    """Those whose intents can answer now."""
    if not isinstance(found, Iterable) or isinstance(found, Candidate | str | Mapping):
        raise ContractError(f"it returned {brief(found)}, not a list of Candidate.")
    dataset = request.dataset
    for each in found:
        candidate = expect(each, Candidate, "its list has", "a Candidate")
        intent = expect(candidate.intent, str, "a candidate's intent is", "an id")
        try:
            is_unconditional = dataset.is_unconditional(intent)
        except KeyError:
            hint = did_you_mean(intent, dataset)
            raise ContractError(f'there is no intent "{intent}". {hint}Give a key of `request.intents`.') from None
        if candidate.status not in _STATUSES:
            raise ContractError(f"a candidate's status is {brief(candidate.status)}, not one of {_STATUSES}.")
        if candidate.slots:
            _check_slots(candidate, request)
        if is_unconditional or request.allows(dataset[intent]):
            is_plain = type(candidate.confidence) is float and 0 <= candidate.confidence <= 1
            yield candidate if is_plain else candidate._replace(confidence=_confidence(candidate.confidence))


def _check_slots(candidate: Candidate, request: Request) -> None:
    known = request.intents[candidate.intent].slots
    for name, value in candidate.slots.items():
        if name not in known:
            raise ContractError(f'the intent "{candidate.intent}" has no slot "{name}". It has {list(known)}.')
        if not isinstance(value, str):
            raise ContractError(f'the slot "{name}" is {brief(value)}, not text.')


def _confidence(score: Any) -> float:
    """A cosine may be negative or a hair above 1, but a percentage would make every match sure."""
    if not hasattr(score, "__float__") or score > _ROUNDED_ONE:
        raise ContractError(f"a candidate's confidence is {brief(score)}, not a number from 0 to 1.")
    return min(float(score), 1.0) if score > 0 else 0.0
