"""Telling what a sentence asks from what it only says: "the disk is full, what is taking the space"."""

import re
from collections.abc import Iterator

from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, NEVER_A_VALUE, Utterance

_PAUSE = re.compile(r"[,;:.!?…)]\s|\s\(")
_DASHES = ("-", "--")
_LONGEST_MARKER, _LONGEST_SUBJECT = 3, 4  # words


def clauses_of(utterance: Utterance) -> list[range]:
    """Cut at punctuation, and before words such as "because". Clauses that are only noise are left out."""
    tokens, clauses, start = utterance.tokens, [], 0
    for position in range(1, len(tokens)):
        is_an_aside = _marker(utterance, position, "asides") or forgoes_a_change(utterance, position)
        if pauses_before(utterance, position) or (position > start + 1 and is_an_aside):
            clauses.append(range(start, position))
            start = position + (tokens[position].key in _DASHES)
    clauses.append(range(start, len(tokens)))
    return [clause for clause in clauses if not all(utterance.roles[at] & IGNORABLE for at in clause)]


def pauses_before(utterance: Utterance, position: int) -> bool:
    before, token = utterance.tokens[position - 1], utterance.tokens[position]
    return token.key in _DASHES or bool(_PAUSE.search(utterance.text, before.end, token.start))


def is_a_statement(utterance: Utterance, clause: range) -> bool:
    """It gives a reason, opens with a subject, or has a verb such as "is" or "crashed" after its first word."""
    words = [at for at in clause if not utterance.roles[at] & Role.NOISE.value]
    if _marker(utterance, words[0], "asides"):
        return True
    if utterance.roles[words[0]] & (Role.ENQUIRIES.value | Role.FILLERS.value):
        return False
    return bool(_marker(utterance, words[0], "subjects") or subject_of(utterance, clause))


def subject_of(utterance: Utterance, clause: range) -> range:
    """The words before a clause's verb. An order has none."""
    has_a_noun = bool(_marker(utterance, clause.start, "determiners")) or utterance.shapes[clause.start] != WORD
    for at in clause[1 : _LONGEST_SUBJECT + 1]:
        is_near = has_a_noun or at - clause.start < 3  # "find files that are empty" is an order
        # "the job failed" and "firefox crashed" have a verb where "list staged changes" has none.
        takes_no_noun = at + 1 == clause.stop or utterance.roles[at + 1] & GRAMMAR or utterance.shapes[at + 1] != WORD
        is_past = _is_past(utterance, at) and (has_a_noun or takes_no_noun or _marker(utterance, at, "past_forms"))
        if utterance.roles[at - 1] & NEVER_A_VALUE and at - 1 > clause.start:
            break
        if is_near and (is_past or _marker(utterance, at, "verbs")):
            return range(clause.start, at)
    return range(0)


def reported_deed(utterance: Utterance) -> int | None:
    """The position of the verb in "I have already moved it" or "Sam restarted the server"."""
    words = [at for at in utterance.without(Role.NOISE.value) if not _marker(utterance, at, "adverbs")]
    if len(words) < 2 or not _is_past(utterance, words[1]):
        return None
    has_an_object = words[2:] and _marker(utterance, words[2], "determiners")
    return words[1] if has_an_object or _marker(utterance, words[0], "agents") else None


def musings(utterance: Utterance) -> Iterator[range]:
    """Words such as "what if" and "should I", with which one thinks aloud."""
    for position in range(len(utterance.tokens)):
        if length := _marker(utterance, position, "musings"):
            yield range(position, position + length)


def forgoes_a_change(utterance: Utterance, position: int) -> bool:
    """Whether "without unpacking" or "don't delete" begins here. Whatever only reads abides by that."""
    if not (length := _marker(utterance, position, "forgoers")):
        return False
    following = (at for at in range(position + length, len(utterance.tokens)) if not utterance.roles[at] & IGNORABLE)
    verb = next(following, None)
    return verb is not None and utterance.stems[verb] in utterance.language.changes


def seams(utterance: Utterance) -> Iterator[range]:
    """The positions of each "and" or "and then" at which one order may end and another begin."""
    content, position = utterance.without(GRAMMAR), 1
    while position < len(utterance.tokens):
        length = _marker(utterance, position, "sequencers")
        following = next((at for at in content if at >= position + length), None) if length else None
        # An order opens with a plain verb, which the "folders" of "find files and folders" is not.
        if following and content[0] < position and not _is_plural(utterance, following):
            yield range(position, position + length)
        position += length or 1


def _is_plural(utterance: Utterance, position: int) -> bool:
    key = utterance.tokens[position].key
    return key.endswith(utterance.language.plural_endings) and key != utterance.stems[position]


def _is_past(utterance: Utterance, position: int) -> bool:
    token, is_a_word = utterance.tokens[position], utterance.shapes[position] == WORD
    is_regular = is_a_word and token.key.endswith(utterance.language.past_endings)
    is_inflected = is_regular and len(utterance.stems[position]) < len(token.key) - 1  # unlike "need"
    return (is_inflected and not utterance.roles[position]) or bool(_marker(utterance, position, "past_forms"))


def _marker(utterance: Utterance, position: int, kind: str) -> int:
    """The length of the longest listed phrase that begins at `position`, or 0."""
    language, token = utterance.language, utterance.tokens[position]
    if token.quoted or (kind, token.key) not in language.clause_openings:
        return 0
    for length in range(min(_LONGEST_MARKER, len(utterance.tokens) - position), 0, -1):
        if language.is_clause_word(kind, utterance.key(position, position + length)):
            return length
    return 0
