"""Telling what a sentence asks from what it only says: "the disk is full, what is taking the space"."""

import re
from collections.abc import Iterator

from npcforge_core.text.language import Role
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, Utterance

_PAUSE = re.compile(r"[,;:.!?…)]\s|\s\(")
_DASHES = ("-", "--")
_LONGEST_MARKER = 3  # words


def clauses_of(utterance: Utterance) -> list[range]:
    """Cut at punctuation, and before words such as "because". Clauses that are only noise are left out."""
    tokens, clauses, start = utterance.tokens, [], 0
    for position in range(1, len(tokens)):
        if pauses_before(utterance, position) or (position > start + 1 and _marker(utterance, position, "asides")):
            clauses.append(range(start, position))
            start = position + (tokens[position].key in _DASHES)
    clauses.append(range(start, len(tokens)))
    return [clause for clause in clauses if not all(utterance.roles[at] & IGNORABLE for at in clause)]


def pauses_before(utterance: Utterance, position: int) -> bool:
    before, token = utterance.tokens[position - 1], utterance.tokens[position]
    return token.key in _DASHES or bool(_PAUSE.search(utterance.text, before.end, token.start))


def is_a_statement(utterance: Utterance, clause: range) -> bool:
    """It gives a reason, opens with a subject, or has a verb such as "is" after its first word."""
    words = [at for at in clause if not utterance.roles[at] & Role.NOISE.value]
    if _marker(utterance, words[0], "asides"):
        return True
    if utterance.roles[words[0]] & (Role.ENQUIRIES.value | Role.FILLERS.value):
        return False
    return bool(_marker(utterance, words[0], "subjects")) or any(_marker(utterance, at, "verbs") for at in words[1:3])


def seams(utterance: Utterance) -> Iterator[range]:
    """The positions of each "and" or "and then" at which one order may end and another begin."""
    content, position = utterance.without(GRAMMAR), 1
    while position < len(utterance.tokens):
        length = _marker(utterance, position, "sequencers")
        if length and content and content[0] < position and content[-1] >= position + length:
            yield range(position, position + length)
        position += length or 1


def _marker(utterance: Utterance, position: int, kind: str) -> int:
    """The length of the longest listed phrase that begins at `position`, or 0."""
    listed = utterance.language.clause_words.get(kind, ())
    if utterance.tokens[position].quoted:
        return 0
    lengths = range(min(_LONGEST_MARKER, len(utterance.tokens) - position), 0, -1)
    return next((length for length in lengths if utterance.key(position, position + length) in listed), 0)
