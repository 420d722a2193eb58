"""From the log of misses to groups of alike messages that are still rejected."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from npcforge_core import Candidate, Environment, LimitError, Npc
from npcforge_core.dialogue.state import State
from npcforge_core.misses import Miss
from npcforge_core.ndf.gist import Gists
from npcforge_core.text.splitting import split_requests
from npcforge_core.text.tokens import input_key

_ALIKE = 86  # of 100: a typo or two in a short message
_LONGEST_COMPARED = 200


class Message(NamedTuple):
    text: str
    times: int
    last_seen: int
    reason: str
    state: Mapping[str, Any]


class Group(NamedTuple):
    messages: Sequence[Message]
    """The most frequent first."""

    @property
    def times(self) -> int:
        return sum(message.times for message in self.messages)

    @property
    def last_seen(self) -> int:
        return max(message.last_seen for message in self.messages)

    def nearest(self, npc: Npc, limit: int) -> list[Candidate]:
        """Among the NPC's own intents, since only those can be added to."""
        first = self.messages[0]
        try:
            ranked = npc.rank(first.text, limit, state=first.state, environment=Environment.current())
        except LimitError:  # ranking takes more steps than the turn did
            return []
        return [each for each in ranked if each.confidence > 0 and each.intent in npc.intents]


def still_missed(
    npc: Npc, misses: Iterable[Miss], added: Iterable[str], progress: Callable[[str], None]
) -> Iterator[Message]:
    """Try each message again where it was said."""
    environment, settled = Environment.current(), set(map(input_key, added))
    repeats: dict[str, list[Miss]] = {}
    for miss in misses:
        repeats.setdefault(repr([input_key(miss.text), miss.context, miss.variables]), []).append(miss)
    for number, same in enumerate(repeats.values()):
        progress(f"trying {number:,} of {len(repeats):,} messages again")
        text, last_seen, context, variables = same[-1]
        state = State(context=context, variables=variables).to_json()
        reason = npc.respond(text, state=state, environment=environment).reason
        if reason in (None, "limit") or input_key(text) in settled:
            continue
        if split_requests(text)[1:]:  # of several requests, only the one that failed is a miss
            with suppress(LimitError, IndexError):
                text = npc.explain(text, state=state, environment=environment).stages[-1].piece
        yield Message(text, len(same), last_seen, str(reason), state)


def grouped(messages: Iterable[Message], gists: Gists) -> list[Group]:
    """The largest first, and of equal ones the latest."""
    times, latest = Counter[str](), dict[str, Message]()
    for message in sorted(messages, key=lambda message: message.last_seen):
        times[key := input_key(message.text)] += message.times
        latest[key] = message

    members: dict[str, list[Message]] = {}
    for key, total in times.most_common():
        gist = " ".join(sorted(gists.of(latest[key].text, any_value=True)))[:_LONGEST_COMPARED]
        if gist not in members and (
            near := process.extractOne(gist, list(members), scorer=fuzz.ratio, score_cutoff=_ALIKE)
        ):
            gist = near[0]
        members.setdefault(gist, []).append(latest[key]._replace(times=total))
    return sorted(map(Group, members.values()), key=lambda group: (-group.times, -group.last_seen))
