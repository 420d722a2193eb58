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
            is_anothers = routing.speaker not in best and _changes_the_subject(routing.text, answer, replies[best[0]])
            if answer != replies[routing.speaker] and not is_anothers:
                return answer
        if address and not replies[best[0]].sure and (addressed := self._as_addressed(routing, address)):
            return addressed
        if not _standing(replies[best[0]]):
            return replies[self._nearest(routing, replies)]
        if _needs_a_choice([replies[name] for name in best]) and not {routing.speaker, ""} & set(best):
            return self._ask_who(routing, routing.text, best)
        return replies[routing.speaker if routing.speaker in best else best[0]]

    def _ask_all(self, routing: Routing, text: str) -> dict[str, Reply]:
        return {name: routing.ask(name, text, afresh=True) for name in ("", *self._members)}

    def _as_addressed(self, routing: Routing, address: Address) -> Reply | None:
        reply = routing.ask(address.member, address.rest)
        if address.rest:
            return None if reply.reason == "unknown" else reply
        listening = Reply(
            self._settings["listening"], "context match", 1.0, reply.npc, state=routing.hand_over(address.member)
        )
        return listening._replace(sentiment=reply.sentiment, emoji=reply.emoji)

    def _nearest(self, routing: Routing, rejections: Mapping[str, Reply]) -> str:
        """Who says so when nobody knows: a speaker with a script of its own, or whoever has the best suggestions."""
        if routing.speaker and self._members[routing.speaker].voice:
            return routing.speaker

        def nearness(name: str) -> float:
            return max((each.confidence for each in self._members[name].rank(routing.text, 1)), default=0)

        return max((name for name in self._members if rejections[name].related), key=nearness, default="")

    def _ask_who(self, routing: Routing, text: str, names: Sequence[str]) -> Reply:
        phrases = [f"{self._members[name].config.name}, {text}" for name in names]
        related = [
            {"id": name, "category": self.name, "description": "", "input": [phrase]}
            for name, phrase in zip(names, phrases, strict=True)
        ]
        choices = " ".join(f"{number}) {phrase}" for number, phrase in enumerate(phrases, 1))
        return routing.clarify(f"{self._settings['which']} {choices}", related=related, note=text)

    def _settle(self, routing: Routing, address: Address | None) -> Reply | None:
        """Give the message that was tied to the member that a name or a number picks."""
        if address and address.rest.strip(" .!").lower() in ("", "please"):
            return routing.ask(address.member, routing.note)
        replies = self._ask_all(routing, routing.note)
        if len(names := [name for name in _best(replies) if name]) < 2:  # a member has been edited since
            return None
        if number := routing.choice(len(names)):
            return replies[names[number - 1]]
        return self._ask_who(routing, routing.note, names) if routing.text.strip().isdigit() else None


def _standing(reply: Reply) -> float:
    objects = reply.reason == "blocked" and bool(reply.unexplained)
    return _KNOWS_THE_SUBJECT if objects or reply.reason == "ambiguous" else reply.confidence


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
    """A member that waits for a value finds one in any message that has its type, and otherwise asks again."""
    is_a_plain_request = rival.confidence >= _KNOWS_THE_SUBJECT and " " in text.strip()
    return not rival.reason and (is_a_plain_request or bool(answer.missing))
