"""What a conversation remembers between turns. Outside the core it is a plain JSON object."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from npcforge_core.errors import StateError
from npcforge_core.matching.request import Candidate, Referent

VERSION = 1
MOST_REFERENTS = 8


class Pick(NamedTuple):
    """A candidate, and the layer that it is from: 0 for the NPC's own intents, 1 for its knowledge packs."""

    layer: int
    candidate: Candidate


class Question(NamedTuple):
    """What the NPC has asked. The answer settles one piece of `message`, which is then read again."""

    message: str
    piece: str
    settled: Mapping[str, Pick]
    """The pieces that earlier answers settled."""
    options: Sequence[Pick]
    """The intents offered, or the one whose slot is asked for."""
    slot: str = ""
    is_tie: bool = False


class State(NamedTuple):
    turn: int = 0
    context: str = ""
    """The id of the intent whose follow-ups are open."""
    variables: Mapping[str, Any] = {}
    referents: Sequence[Referent] = ()
    """The latest first."""
    question: Question | None = None

    def to_json(self) -> dict[str, Any]:
        question = self.question and self.question._asdict() | {
            "settled": {piece: _pick_to_json(pick) for piece, pick in self.question.settled.items()},
            "options": [_pick_to_json(pick) for pick in self.question.options],
        }
        return {
            "version": VERSION,
            "turn": self.turn,
            "context": self.context,
            "variables": dict(self.variables),
            "referents": [referent._asdict() for referent in self.referents],
            "question": question,
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any] | None) -> "State":
        if not value:
            return cls()
        try:
            if value["version"] != VERSION:
                version = json.dumps(value["version"], default=str)
                raise StateError(f"The state has format version {version}, not {VERSION}. Upgrade NPC-Forge.")
            return cls(
                turn=_typed(value.get("turn", 0), int),
                context=_typed(value.get("context", ""), str),
                variables=dict(value.get("variables", {})),
                referents=[_referent(referent) for referent in value.get("referents", ())],
                question=_question(value["question"]) if value.get("question") else None,
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise StateError("This is not a conversation state. Pass the `state` of an earlier reply.") from error


def _referent(value: Mapping[str, Any]) -> Referent:
    referent = Referent(**value)
    "".join(referent)  # raises TypeError unless each field is text
    return referent


def _question(value: Mapping[str, Any]) -> Question:
    return Question(
        message=_typed(value["message"], str),
        piece=_typed(value["piece"], str),
        settled={piece: _pick(pick) for piece, pick in value["settled"].items()},
        options=[_pick(pick) for pick in value["options"]],
        slot=_typed(value["slot"], str),
        is_tie=_typed(value["is_tie"], bool),
    )


def _pick_to_json(pick: Pick) -> dict[str, Any]:
    candidate = pick.candidate
    return {
        "layer": pick.layer,
        "intent": candidate.intent,
        "confidence": candidate.confidence,
        "status": candidate.status,
        "slots": dict(candidate.slots),
        "guessed": list(candidate.guessed),
        "corrections": dict(candidate.corrections),
        "unexplained": list(candidate.unexplained),
    }


def _pick(value: Mapping[str, Any]) -> Pick:
    candidate = Candidate(
        _typed(value["intent"], str),
        float(value["confidence"]),
        status=_typed(value["status"], str),
        slots=_texts(value["slots"]),
        guessed=[_typed(name, str) for name in value["guessed"]],
        corrections=_texts(value["corrections"]),
        unexplained=[_typed(words, str) for words in value["unexplained"]],
    )
    return Pick(_typed(value["layer"], int), candidate)


def _texts(value: Mapping[str, Any]) -> dict[str, str]:
    return {key: _typed(text, str) for key, text in value.items()}


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value
