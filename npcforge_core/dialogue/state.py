"""What a conversation remembers between turns. Outside the core it is a plain JSON object."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

from npcforge_core.dialogue.reply import Reply
from npcforge_core.errors import StateError
from npcforge_core.matching.request import Candidate, Referent, Status

VERSION = 1
MOST_REFERENTS = 8
MOST_RECENT, _RECENT_CHARACTERS = 10, 1000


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


class Exchange(NamedTuple):
    """An earlier turn, as a fallback sees it."""

    said: str
    replied: str
    command: str = ""
    """The shell command that was proposed, whether or not it ran."""


class State(NamedTuple):
    turn: int = 0
    context: str = ""
    """The id of the intent whose follow-ups are open."""
    variables: Mapping[str, Any] = {}
    referents: Sequence[Referent] = ()
    """The latest first."""
    question: Question | None = None
    recent: Sequence[Exchange] = ()
    """Kept by a `Conversation`, and only if there is a fallback to read it."""
    members: Mapping[str, "State"] = {}
    speaker: str = ""
    """The member that took the last turn, if one did."""
    note: str = ""
    """A router's, for the next turn."""

    @property
    def speakers(self) -> list[str]:
        """The way to whoever took the last turn, through teams within teams."""
        return [self.speaker, *self.members[self.speaker].speakers] if self.speaker in self.members else []

    def of(self, path: Sequence[str]) -> "State":
        return self.members.get(path[0], State()).of(path[1:]) if path else self

    def with_own(self, path: Sequence[str], own: "State") -> "State":
        """Put `own` in the place of `self.of(path)`."""
        if not path:
            return own
        return self._replace(members={**self.members, path[0]: self.of(path[:1]).with_own(path[1:], own)})

    def spoken_by(self, member: str, reply: Reply) -> Reply:
        """A member's reply, as that of the NPC whose state this is."""
        after = self.with_own([member], State.from_json(reply.state))
        after = after._replace(turn=self.turn + 1, question=None, speaker=member, note="")
        return reply._replace(state=after.to_json())

    def with_variables(self, variables: Mapping[str, Any]) -> "State":
        """None unsets one."""
        merged = {**self.variables, **_tidied(dict(variables))}
        return self._replace(variables={name: value for name, value in merged.items() if value is not None})

    def with_recent(self, exchanges: Sequence[Exchange]) -> "State":
        kept = exchanges[-MOST_RECENT:]
        return self._replace(recent=[Exchange(*(text[:_RECENT_CHARACTERS] for text in each)) for each in kept])

    def to_json(self) -> dict[str, Any]:
        question = self.question and self.question._asdict() | {
            "settled": {piece: _pick_to_json(pick) for piece, pick in self.question.settled.items()},
            "options": [_pick_to_json(pick) for pick in self.question.options],
        }
        rare = {
            "recent": [each._asdict() for each in self.recent],
            "members": {name: own.to_json() for name, own in self.members.items()},
            "speaker": self.speaker,
            "note": self.note,
        }
        return {
            "version": VERSION,
            "turn": self.turn,
            "context": self.context,
            "variables": dict(self.variables),
            "referents": [referent._asdict() for referent in self.referents],
            "question": question,
        } | {key: value for key, value in rare.items() if value}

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
                referents=[Referent(**_texts(each)) for each in value.get("referents", ())],
                question=_question(value["question"]) if value.get("question") else None,
                recent=[Exchange(**_texts(each)) for each in value.get("recent", ())],
                members={name: cls.from_json(own) for name, own in value.get("members", {}).items()},
                speaker=_typed(value.get("speaker", ""), str),
                note=_typed(value.get("note", ""), str),
            )
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise StateError("This is not a conversation state. Pass the `state` of an earlier reply.") from error


def _tidied(value: Any) -> Any:
    """2.0 is 2, as it would be once a save game had been through JavaScript."""
    if isinstance(value, dict):
        return {key: _tidied(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_tidied(part) for part in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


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
    if value["status"] not in get_args(Status) or value["status"] == "rejected":
        raise ValueError(value["status"])
    candidate = Candidate(
        _typed(value["intent"], str),
        float(value["confidence"]),
        status=value["status"],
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
