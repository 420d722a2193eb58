"""Repeats, conditions and delays: requests that are made of other requests."""

import re
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import npcforge_core
from npc_termy.reading import composing, phrasing
from npc_termy.reading.phrasing import Choice, Repeat, has_flow, unquoted
from npc_termy.reading.reader import Reader, Reading
from npcforge_core import Npc, Reply

_MOST_PIECES, _DEEPEST, _LONGEST, _MOST_REPEATS = 100, 8, 10_000, 10_000
_AS_WRITTEN = ("exact match", "context match")
_NEVER_FAILS = r"\|\|\s*(?:true|:|(?:echo|printf)\b[^;&|]*)\s*$|\belse\s+(?:echo|printf)\b[^;&|]*;\s*fi\s*$"
_CLAIM = r"(?i)\S\s+(?:am|is|are|was|were|has|have)(?:n't)?\b|^(?:it|there|i|we)'(?:s|m|re)\b"
_depth = ContextVar("depth", default=0)


def read_flow(reader: Reader, text: str, before: Reading) -> Reading | None:
    """Return None for a request that only has a word such as "if" or "times" in it."""
    pieces = phrasing.split_requests(text) if len(text) <= _LONGEST else []
    if len(pieces) > _MOST_PIECES or not any(map(has_flow, pieces)):
        return None  # past a limit, the engine names it
    whole = reader.attempt(text, before)
    if whole.status in _AS_WRITTEN and whole.intent and len(pieces) == 1:
        return None
    if _depth.get() >= _DEEPEST:
        return composing.refused(before, f"Repeats and conditions are nested past the limit of {_DEEPEST}.", "limit")
    token = _depth.set(_depth.get() + 1)
    try:
        return reader.read_all(pieces, before) if pieces[1:] else _read_piece(reader, pieces[0], whole, before)
    finally:
        _depth.reset(token)


def _read_piece(reader: Reader, text: str, whole: Reply, before: Reading) -> Reading | None:
    choice, repeat = phrasing.find_choice(text), phrasing.find_repeat(text)
    if choice and not choice.condition_is_last:
        # "if I want to learn Rust, where do I start" is one question, and no condition.
        is_talk = reader.escalates and whole.reason == "unknown" and not _has_a_known_part(reader, choice, before)
        return None if is_talk else _read_choice(reader, choice, before)
    if repeat and (reading := _read_repeat(reader, repeat, whole, before)):
        return reading
    # A closing "if it exists" may be the intent's own, as `rm -f` is; but not when free text has swallowed it.
    delay = phrasing.find_delay(text)
    closing = choice.condition if choice else f"after {delay[0]}" if delay else ""
    if _explains(whole) and not (closing and any(closing in value for value in whole.slots.values())):
        return None
    if choice and _is_a_known_test(reader, choice.condition, before) and _may_be_read(reader, choice.then, before):
        return _doubted(_read_choice(reader, choice, before), if_part_of=whole, words=choice.condition)
    if delay and _may_be_read(reader, delay[1], before):
        waited = reader.read_all([f"wait {delay[0]}", unquoted(delay[1])], before)
        return _doubted(waited, if_part_of=whole, words=delay[0])
    return None


def _read_repeat(reader: Reader, repeat: Repeat, whole: Reply, before: Reading) -> Reading | None:
    if _explains(whole) and str(repeat.times) in whole.slots.values():
        return None  # the intent counts for itself, as in "ping example.org 3 times"
    bodies = [repeat.verb + repeat.body] * (unquoted(repeat.body) == repeat.body) + [unquoted(repeat.body)]
    body = next((each for each in bodies if _may_be_read(reader, each, before)), None)
    if body is None and _explains(whole):
        return None
    if body is None and reader.escalates and whole.reason == "unknown" and repeat.count_is_last and not repeat.verb:
        return None  # the model needs all of "why did my build fail 3 times"
    if not 0 < repeat.times <= _MOST_REPEATS:
        return composing.refused(before, f"A repeat is limited to between 1 and {_MOST_REPEATS:,} times.", "limit")
    reading = _read_part(reader, body or bodies[-1], before)
    if not reading.is_understood:
        return composing.without_question(reading)
    reading = composing.repeated(reading, repeat.times, before)
    return _doubted(reading, if_part_of=whole, words="times") if repeat.count_is_last else reading


def _read_choice(reader: Reader, choice: Choice, before: Reading) -> Reading:
    if choice.condition_is_last and re.match(r"(?i)(it|that|this)\b", choice.condition):
        # In "delete a.txt if it exists", the branch says what "it" is.
        before = composing.as_if_named(before, reader.attempt(choice.then, before))
    condition = _read_condition(reader, choice.condition, before)
    if not condition.is_understood:
        return condition
    branches = []
    for text in filter(None, [choice.then, choice.otherwise]):
        branches.append(branch := _read_part(reader, unquoted(text), condition))
        if not branch.is_understood:
            return composing.without_question(branch)
    return composing.conditional(condition, branches, before, is_negated=choice.is_negated)


def _read_condition(reader: Reader, written: str, before: Reading) -> Reading:
    """A condition holds if its command succeeds, so a guess at it would choose a branch at random."""
    text = unquoted(written)
    reply = reader.attempt(text, before)
    test = reader.attempt(text, before, _tests())
    # "the disk is full" is near a request for a report, and that succeeds whatever it reports.
    is_a_claim = bool(re.search(_CLAIM, text))
    if _explains(test) and (is_a_claim or reply.status not in _AS_WRITTEN):
        reply, is_a_claim = test._replace(npc=reply.npc), False
    is_doubtful = reply.status == "probabilistic match" or (is_a_claim and bool(reply.calls))
    is_idle = reply.status not in _AS_WRITTEN and not reply.calls
    if reply.reason or reply.missing or is_idle or (is_doubtful and text == written):
        problem = f'I do not understand the condition "{text}", so neither branch runs.'
        return composing.refused(before, problem, reply.reason if reply.reason == "limit" else "blocked")
    if re.search(_NEVER_FAILS, reply.command or ""):
        return composing.refused(before, f'The command for "{text}" succeeds either way, so it is no condition.')
    if is_doubtful and reply.status not in _AS_WRITTEN:
        reply = reply._replace(sure=False, permission="ask")
    return reader.complete(reply, text, before)


def _read_part(reader: Reader, text: str, before: Reading) -> Reading:
    """A body or a branch may be a list: "show the date, wait 1 second"."""
    items = phrasing.split_list(text)
    is_a_list = 1 < len(items) <= _MOST_PIECES and not phrasing.find_choice(text)
    if is_a_list and all(_may_be_read(reader, item, before) for item in items):
        return reader.read_all([unquoted(item) for item in items], before)
    return reader.read(text, before)


def _may_be_read(reader: Reader, text: str, before: Reading) -> bool:
    text = unquoted(text)
    return has_flow(text) or reader.attempt(text, before).reason in (None, "ambiguous")


def _is_a_known_test(reader: Reader, text: str, before: Reading) -> bool:
    return unquoted(text) != text or _explains(reader.attempt(text, before, _tests()))


def _has_a_known_part(reader: Reader, choice: Choice, before: Reading) -> bool:
    branches = filter(None, [choice.then, choice.otherwise])
    is_known = _is_a_known_test(reader, choice.condition, before) or reader.attempt(choice.condition, before).sure
    return is_known or any(_may_be_read(reader, branch, before) for branch in branches)


def _explains(reply: Reply) -> bool:
    return not reply.reason and not reply.unexplained


def _doubted(reading: Reading, *, if_part_of: Reply, words: str) -> Reading:
    """In "commit with the message tried 3 times", the words may have been dictated text."""
    if reading.reply.risk != "read" and any(words in value for value in if_part_of.slots.values()):
        return reading._replace(reply=reading.reply._replace(sure=False, permission="ask"))
    return reading


@cache
def _tests() -> Npc:
    """Statements such as "a.txt exists", kept apart so that they answer nothing but conditions."""
    return npcforge_core.load(Path(__file__).with_name("termy_conditions"))
