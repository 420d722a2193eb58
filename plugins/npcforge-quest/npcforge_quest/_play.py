"""One turn of a quest. play.js is its twin in a browser, and a test holds the two together."""

import re
from collections.abc import Sequence
from copy import deepcopy

from npcforge_core import Reply, Routing, ToolCall
from npcforge_quest._progress import Progress, filled_in
from npcforge_quest._story import GUESSED, Kind, Story
from npcforge_quest._words import is_of_kind, mentions

_CODE = re.compile(r"[{}]|<[|/]|^ */|[a-z][._][a-z_]+ *=|[a-z]\(\)|;--|[A-Z]{4}:")


def play(story: Story, routing: Routing) -> Reply:
    progress = Progress(story, routing.variables)
    progress.advance(routing.variables, progress.said)  # the game, or a tool, may have set something since
    opening, progress.announcements, progress.said = progress.announcements, [], None
    variables = progress.among(routing.variables)
    # An intent for a right guess cannot match, tie or be suggested unless the player has brought the word.
    guessed = {
        GUESSED + name: True for name, fact in story["facts"].items() if mentions(routing.text, fact["telltales"])
    }
    reply = routing.ask("", routing.text, variables=variables | guessed)
    is_stopped = _is_a_break(story, routing.text, reply)
    kind: Kind = "break" if is_stopped else _kind(story, progress, routing.text, reply)

    # Only the NPC's own words for "no idea" are kept of a message that must have no effect and get no suggestions.
    if is_stopped or (reply.reason == "unknown" and kind != "quest"):
        blank = routing.ask("", "", afresh=True, variables=variables)
        reply = blank._replace(sentiment=reply.sentiment, emoji=reply.emoji)
    if is_stopped:
        reply = reply._replace(response=_by_firmness(story["rebuffs"], progress.wandering), reason="blocked")

    variables = reply.state["variables"]
    hint = _steer(story, progress, kind, reply)
    needs_a_yes = bool(reply.calls) and reply.permission != "yolo"
    if needs_a_yes:
        progress.said = reply.intent
    elif not reply.reason and not reply.missing:
        progress.advance(variables, reply.intent)
    hint = "" if opening or progress.announcements else hint
    # A client runs a call only if the match is sure, and a reward must not be lost for that.
    rewards = progress.claim_rewards(with_a_tool=reply.sure and not needs_a_yes)

    variables = progress.among(variables)
    rebuff, own = (reply.response, "") if is_stopped else ("", reply.response)
    before = [filled_in(line, variables) for line in (*opening, rebuff)]
    after = [*progress.announcements, *(reward.get("say", "") for reward in rewards), hint]
    lines = [*before, own, *(filled_in(line, variables) for line in after)]
    news = {
        "stage": progress.stage_name,
        "kind": kind,
        "hint": lines[-1],
        "facts": progress.facts,
        "owed": progress.owed,
    }
    reply = reply._replace(
        response=" ".join(filter(None, lines)),
        state={**reply.state, "variables": variables},
        extras={**reply.extras, "quest": news},
    )
    tool = next((reward["tool"] for reward in rewards if "tool" in reward), None)
    return _with_call(reply, ToolCall(tool["name"], deepcopy(tool.get("arguments", {})))) if tool else reply


def _kind(story: Story, progress: Progress, text: str, reply: Reply) -> Kind:
    if reply.intent:
        return story["kinds"].get(reply.intent, "quest")
    known = [phrase for name in progress.facts for phrase in story["facts"][name]["topics"]]
    if reply.reason != "unknown" or mentions(text, [*story["topics"], *story["stock_topics"], *known]):
        return "quest"
    return "small talk" if is_of_kind(text, "small talk") else "tangent"


def _is_a_break(story: Story, text: str, reply: Reply) -> bool:
    """The author's own sentences come before the built-in phrases; an intent for such attempts keeps its reply."""
    if reply.status == "exact match" or story["kinds"].get(reply.intent or "") == "break":
        return False
    # Mere words, or the marks of code, count only where no intent has an answer.
    is_foreign = reply.reason == "unknown" and (mentions(text, story["foreign_words"]) or bool(_CODE.search(text)))
    return is_foreign or (not reply.sure and is_of_kind(text, "break")) or mentions(text, story["break_phrases"])


def _steer(story: Story, progress: Progress, kind: Kind, reply: Reply) -> str:
    """Count the turns spent wandering, and return the line that leads back, if one is due."""
    lines = progress.stage["steer"]
    if kind == "quest":
        progress.wandering = progress.wandering if reply.reason else 0
        return _by_firmness(lines, 0) if reply.reason == "unknown" and not reply.related else ""
    progress.wandering += 1
    overdue = progress.wandering - (story["patience"] if kind == "small talk" else 0)
    return _by_firmness(lines, overdue - 1) if overdue > 0 and not reply.missing else ""


def _by_firmness(lines: Sequence[str], level: int) -> str:
    return lines[min(level, len(lines) - 1)] if lines else ""


def _with_call(reply: Reply, call: ToolCall) -> Reply:
    return reply._replace(
        tools=[*reply.tools, [{"name": call.name, "arguments": call.arguments}]],
        calls=[*reply.calls, call],
        risk="destroy" if reply.risk == "destroy" else "change",
        permission="yolo",
    )
