"""Choosing who answers. The coordinator's own intents compete too, under the empty name."""

from collections.abc import Mapping, Sequence

from npcforge_core import Npc, NpcForgeError, Reply, Routing, Setup
from npcforge_team._addressing import Address, AddressBook

_SCHEMA = {
    "type": "object",
    "examples": [{"members": ["billing", "shipping"]}],
    "properties": {
        "members": {"type": "array", "items": {"type": "string"}, "minItems": 1, "examples": [["billing"]]},
        "which": {"type": "string", "default": "Who should answer that?"},
        "listening": {"type": "string", "default": "I am listening."},
    },
    "required": ["members"],
    "additionalProperties": False,
}
_TIE_RATIO = 0.96
_KNOWS_THE_SUBJECT = 0.85  # a member that objects to a "not", or has a tie, beats another's loose match


class Coordinator:
    name = "team"

    def __init__(self, setup: Setup) -> None:
        self._settings = setup.settings("team", _SCHEMA)
        self._members: dict[str, Npc] = {}
        for number, name in enumerate(self._settings["members"]):
            try:
                member = setup.member(name)
            except NpcForgeError as error:
                raise setup.error(["team", "members", number], "This member cannot join.", str(error)) from error
            self._members[member.name] = member
        by_own_name = {member.config.name: name for name, member in self._members.items()}
        self._book = AddressBook({name: name for name in self._members} | by_own_name)

    def route(self, routing: Routing) -> Reply:
        address = self._book.find(routing.text)
        if routing.note and (chosen := self._settle(routing, address)):
            return chosen
        if address and address.is_plain:
            return routing.ask(address.member, address.rest)

        replies = self._ask_all(routing, routing.text)
        best = _best(replies)
        if routing.is_waiting:
            answer = routing.ask(routing.speaker, routing.text)
            if answer != replies[routing.speaker] and not _changes_the_subject(routing.text, answer, replies[best[0]]):
                return answer
        if address and not replies[best[0]].sure and (addressed := self._as_addressed(routing, address)):
            return addressed
        if not _standing(replies[best[0]]):
            return replies[self._nearest(routing.text, replies)]
        if _needs_a_choice([replies[name] for name in best]) and not {routing.speaker, ""} & set(best):
            return self._ask_who(routing, best)
        return replies[routing.speaker if routing.speaker in best else best[0]]

    def _ask_all(self, routing: Routing, text: str) -> dict[str, Reply]:
        return {name: routing.ask(name, text, afresh=True) for name in ("", *self._members)}

    def _as_addressed(self, routing: Routing, address: Address) -> Reply | None:
        reply = routing.ask(address.member, address.rest)
        if address.rest:
            return None if reply.reason == "unknown" else reply
        listening = Reply(self._settings["listening"], "context match", 1.0, reply.npc, state=reply.state)
        return listening._replace(sentiment=reply.sentiment, emoji=reply.emoji)

    def _nearest(self, text: str, rejections: Mapping[str, Reply]) -> str:
        """Whose suggestions to offer when nobody knows."""

        def nearness(name: str) -> float:
            return max((each.confidence for each in self._members[name].rank(text, 1)), default=0)

        return max((name for name in self._members if rejections[name].related), key=nearness, default="")

    def _ask_who(self, routing: Routing, names: Sequence[str]) -> Reply:
        phrases = [f"{self._members[name].config.name}, {routing.text}" for name in names]
        related = [
            {"id": name, "category": self.name, "description": "", "input": [phrase]}
            for name, phrase in zip(names, phrases, strict=True)
        ]
        choices = " ".join(f"{number}) {phrase}" for number, phrase in enumerate(phrases, 1))
        return routing.clarify(f"{self._settings['which']} {choices}", related, note=routing.text)

    def _settle(self, routing: Routing, address: Address | None) -> Reply | None:
        """Give the message that was tied to the member that a name or a number picks."""
        if address and not address.rest:
            return routing.ask(address.member, routing.note)
        if not (said := routing.text.strip(" .)")).isdigit():
            return None
        replies = self._ask_all(routing, routing.note)
        return {str(number): replies[name] for number, name in enumerate(_best(replies), 1)}.get(said)


def _standing(reply: Reply) -> float:
    return _KNOWS_THE_SUBJECT if reply.reason in ("blocked", "ambiguous") else reply.confidence


def _best(replies: Mapping[str, Reply]) -> list[str]:
    """The most confident and those tied with it, the coordinator first and then the members as they are listed."""
    top = max(replies.values(), key=_standing)
    least = _standing(top) * _TIE_RATIO
    return [name for name, each in replies.items() if _standing(each) >= least and each.reason == top.reason]


def _needs_a_choice(tied: Sequence[Reply]) -> bool:
    """Anybody may answer "hello", and it does not matter who refuses."""
    acts = any(reply.calls or reply.slots or reply.missing for reply in tied)
    is_small_talk = not acts and all(reply.status == "exact match" for reply in tied)
    return len(tied) > 1 and not tied[0].reason and not is_small_talk


def _changes_the_subject(text: str, answer: Reply, rival: Reply) -> bool:
    """A member that waits for a value asks again whatever is said, and takes any words for free text."""
    if answer.missing and not rival.reason:
        return True
    is_swallowed = any(value.strip(".!?") == text.strip().strip(".!?") for value in answer.slots.values())
    return is_swallowed and rival.confidence >= _KNOWS_THE_SUBJECT and " " in text.strip()
