"""Similarity that knows slots.

Examples have a placeholder where a value goes. A first search finds the intents that a request resembles. For each that
has slots, the values are then lifted out of the request, and what remains is scored again.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from npcforge_core.index.wording import ALWAYS_NEGATES, ENQUIRES, placeholder
from npcforge_core.matching.assignment import Assignment, assign
from npcforge_core.matching.coverage import covered
from npcforge_core.matching.objections import is_mere_talk, objections
from npcforge_core.matching.query import Query, make_query
from npcforge_core.matching.request import TIE_RATIO, Candidate, Request, capped
from npcforge_core.matching.scoring import Ranking, Scored, rank
from npcforge_core.matching.values import Filling, type_nouns
from npcforge_core.ndf.model import Intent
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.tokens import words_of
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, RESTRICTING, SKIPPABLE

_NO_VALUES = Assignment((), {}, (), 1.0)
_ALWAYS_RESCORED, _RESCORED = 2, 8
_WORTH_RESCORING = 0.5  # of the best score
_WORTH_EXAMINING = 0.6  # of the threshold; a request may fall that far for a qualifier alone
_STEPS_PER_RANKING, _STEPS_PER_WORD = 100, 12
_ROUNDING = 1e-4
_UNNEGATED = 0.65
_FOLLOW_UP_ADVANTAGE = 0.1
_BEHIND_A_FOLLOW_UP = 0.9
_FAMILIES = {  # the families that a token's shape suggests, likeliest first
    "path": ("path",),
    "glob": ("path",),
    "quoted": ("text", "path"),
    "number": ("number",),
    "quantity": ("size", "duration"),
    "url": ("url",),
    "host": ("host", "url"),
    "ip": ("host",),
    "email": ("email",),
}


class Resemblance:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._examines_all = bool(request.wanted)
        self._dataset = dataset = request.dataset
        self._limit = max(request.wanted, request.config.suggestions, _RESCORED)
        self._conditions_met = [when is not None and request.situation.meets(when) for when in dataset.conditions]
        self._assignments: dict[str, Assignment] = {}
        self._queries: dict[Sequence[str], Query] = {}
        self._rankings: dict[tuple[Sequence[str], Sequence[int]], Ranking] = {}
        self._token_words = [words_of(token.key) for token in request.tokens]
        # Politeness that no example has would count as words that the NPC does not know.
        utterance = request.utterance
        unheard = [each for each in utterance.longest(IGNORABLE) if utterance.key(*each[:2]) not in dataset.spoken]
        self._noise = {position for start, end, _ in unheard for position in range(start, end)}

    def candidates(self) -> list[Candidate]:
        found = self._search(among=())
        context = self._request.situation.context
        open_ones = self._dataset.follow_ups[context] if context else ()
        if among := tuple([number for number in open_ones if self._request.allows(self._dataset.at(number))]):
            follow_ups = self._search(among)
            best, rival = (max((each.confidence for each in side), default=0) for side in (follow_ups, found))
            if best >= max(self._request.config.threshold, rival - _FOLLOW_UP_ADVANTAGE):
                ceiling = round(best * _BEHIND_A_FOLLOW_UP, 4)
                found = [capped(each, ceiling) for each in found]
            found = follow_ups + found
        return sorted(found, key=lambda candidate: (-candidate.confidence, candidate.intent))

    def contradicts(self, intent: Intent, fillings: Sequence[Filling] = (), floor: float = 0.0) -> bool:
        """Whether the request is nearer to one of the intent's counter-examples than to any of its examples."""
        if not intent.counter_examples:
            return False
        own, [contrast] = self._dataset.number(intent.id), self._dataset.contrasts[intent.id]
        words = self._words(self._placeholders(intent, [found for found in fillings if found.basis == "evident"]))
        if not words:
            return False
        # Cosines alone settle most cases. Ranking is left to those that they do not rule out.
        query, nearest_in = self._query(words), self._dataset.vectors.nearest_in
        contrary = nearest_in(contrast, query.features, query.values) + _ROUNDING
        if contrary < floor or contrary < nearest_in(own, query.features, query.values):
            return False
        ranking = self._rank(words, (own, contrast))
        nearest = max(ranking.best, key=lambda scored: scored.closeness, default=None) if ranking else None
        return nearest is not None and nearest.number != own and nearest.closeness >= floor

    def _search(self, among: Sequence[int]) -> list[Candidate]:
        """Only an intent that could be the answer, or tie with it, is examined. The rest are mere suggestions."""
        dataset, threshold = self._dataset, self._dataset.config.threshold
        examined: dict[int, Candidate | None] = {}
        suggested: dict[int, float] = {}
        floor = threshold * _WORTH_EXAMINING if self._may_be_qualified() else threshold * TIE_RATIO
        for lifted in self._first_readings():
            if (ranking := self._rank(self._words(lifted), among)) is None:
                continue
            for place, scored in enumerate(ranking.best):
                if not (self._examines_all or self._could_rise(ranking, place) or scored.confidence >= floor):
                    suggested[scored.number] = min(scored.confidence, threshold * TIE_RATIO)
                elif scored.number not in examined:
                    examined[scored.number] = candidate = self._candidate(ranking, scored, lifted, among)
                    floor = max(floor, TIE_RATIO * candidate.confidence) if candidate else floor

        found = list(filter(None, examined.values()))
        if not any(each.confidence >= threshold for each in found) or any(each.objections for each in found):
            found += [Candidate(dataset.ids[n], confidence) for n, confidence in suggested.items() if n not in examined]
        return found

    def _could_rise(self, ranking: Ranking, place: int) -> bool:
        """Lifting an intent's own values out of the request may raise its score."""
        scored = ranking.best[place]
        is_near = place < _RESCORED and scored.score >= _WORTH_RESCORING * ranking.best[0].score
        if not (is_near and self._dataset.has_slots[scored.number]):
            return False
        return place < _ALWAYS_RESCORED or scored.number in self._request.evoked

    def _may_be_qualified(self) -> bool:
        utterance = self._request.utterance
        return any(roles & RESTRICTING for *_, roles in utterance.phrases) or not utterance.is_only_words()

    def _first_readings(self) -> Iterator[Mapping[int, str]]:
        """The request with a placeholder for whatever looks like a value, and as it is."""
        lifted = {}
        for position, shape in enumerate(self._request.utterance.shapes if self._dataset.takes_values else ()):
            words = (placeholder(family) for family in _FAMILIES.get(shape, ())) if shape != WORD else ()
            if word := next((word for word in words if self._dataset.vocabulary.senses(word)), None):
                lifted[position] = word
        yield from [lifted, {}] if lifted else [{}]

    def _candidate(
        self, ranking: Ranking, scored: Scored, lifted: Mapping[int, str], among: Sequence[int]
    ) -> Candidate | None:
        if (assignment := self._assignment(intent := self._dataset.at(scored.number))) is None:
            return None
        own = self._placeholders(intent, assignment.fillings)

        def rescored(without: Collection[int] = ()) -> tuple[Ranking, Scored] | None:
            again = self._rank(self._words(own, without), among)
            return next(((again, each) for each in again.best if each.number == scored.number), None) if again else None

        if own != lifted:
            if (result := rescored()) is None:
                return None
            ranking, scored = result
        if self.contradicts(intent, assignment.fillings):
            return None

        left, typos = self._account(intent, ranking.query, own, assignment.fillings)

        def confidence_without(positions: Collection[int]) -> float:
            confidence, threshold = scored.confidence, self._dataset.config.threshold
            cover = partial(covered, self._request, intent, set(left).difference(positions), assignment.slots)
            if positions and confidence * assignment.trust < threshold <= cover(assignment.trust):
                confidence = excused[1].confidence if (excused := rescored(positions)) else 0.0
            return cover(confidence * assignment.trust)

        # Values alone ask for nothing, and a vague word beside them, as in "the blue one", is too little to destroy by.
        idle = GRAMMAR | Role.VAGUE_WORDS.value if intent.risk == "destroy" else GRAMMAR
        if own and {*own, *left}.issuperset(self._request.utterance.without(idle)):
            return None
        candidate = self._reading(intent, assignment, left, typos, confidence_without)
        if not self._request.wanted:
            return candidate
        return candidate._replace(evidence=self._evidence(intent, ranking, scored))

    def _assignment(self, intent: Intent) -> Assignment | None:
        """The request's values for the intent's slots, or None if the intent is no answer to such a request."""
        if is_mere_talk(self._request, intent):
            return None
        assignment = self._assigned(intent.id) if intent.slots else _NO_VALUES
        return assignment if intent.can_do_with(assignment.slots) else None

    def _assigned(self, intent: str) -> Assignment:
        if intent not in self._assignments:
            self._assignments[intent] = assign(self._request, self._dataset[intent])
        return self._assignments[intent]

    def _reading(
        self,
        intent: Intent,
        assignment: Assignment,
        left: Collection[int],
        typos: Mapping[int, str],
        confidence_without: Callable[[Collection[int]], float],
    ) -> Candidate:
        utterance = self._request.utterance
        return Candidate(
            intent.id,
            round(confidence_without(()) * self._affirmation(intent, left), 4),
            slots=assignment.slots,
            guessed=assignment.guessed,
            corrections={utterance.tokens[position].text: word for position, word in typos.items()},
            unexplained=utterance.runs(position for position in left if self._matters(position, intent)),
            objections=objections(
                self._request, intent, left, assignment.fillings, typos, confidence_without, is_loose=True
            ),
        )

    def _matters(self, position: int, intent: Intent) -> bool:
        """Small words do not, but for the "is" that makes "the port is free" a report and no order."""
        roles = self._request.utterance.roles[position]
        return not roles & GRAMMAR or (intent.risk != "read" and bool(roles & Role.ENQUIRIES.value))

    def _affirmation(self, intent: Intent, left: Collection[int]) -> float:
        """A request that is an intent's example without its "not" asks for the opposite."""
        roles = self._request.utterance.roles
        if ALWAYS_NEGATES not in self._dataset.wording(intent.id).marks or any(own & RESTRICTING for own in roles):
            return 1.0
        return 1.0 if any(not roles[position] & GRAMMAR for position in left) else _UNNEGATED

    def _account(
        self, intent: Intent, query: Query, values: Collection[int], fillings: Sequence[Filling]
    ) -> tuple[list[int], dict[int, str]]:
        """Return the positions of the tokens that the intent has no word for, and of the typos that it relies on."""
        phrased = [position for found in fillings for position in found.phrase]
        lifted = {*values, *phrased, *type_nouns(self._request, intent, fillings)}
        wording, senses, roles = self._dataset.wording(intent.id), query.senses, self._request.utterance.roles
        stems = wording.stems
        # "I deleted it" has the stem of "delete it", but unlike "I want it deleted" it asks for nothing.
        asks = any(start == 0 and end > 1 for start, end, _ in self._request.utterance.phrases)
        past = self._dataset.language.past_endings if intent.risk != "read" and not asks else ()
        left, typos = [], {}
        for position, words in enumerate(self._token_words):
            for word in () if position in lifted or roles[position] & SKIPPABLE else words:
                if (sense := senses.get(word)) and sense.root not in stems:  # it may have been read for another intent
                    sense = next((each for each in self._dataset.vocabulary.senses(word) if each.root in stems), None)
                if sense is None or (word.endswith(past) and sense.root != word and word not in wording.marks):
                    left.append(position)
                    break
                if sense.corrected:
                    typos[position] = sense.corrected
        if intent.risk != "read" and ENQUIRES not in wording.marks:  # having an "is" somewhere is not asking
            left += self._request.utterance.opening(Role.ENQUIRIES.value)
        return left, typos

    def _evidence(self, intent: Intent, ranking: Ranking, scored: Scored) -> list[str]:
        stems, weights = self._dataset.wording(intent.id).stems, self._dataset.vectors.weights
        shared = [
            f"{word if word == sense.word else f'{word} as {sense.word}'} {weights[sense.stem] * sense.credit:.2f}"
            for word, sense in ranking.query.senses.items()
            if sense.root in stems
        ]
        example = self._dataset.sentences[scored.example]
        return [
            f'score {scored.score:.2f}; nearest example, at {scored.closeness:.2f}: "{example}"',
            f"words that count: {', '.join(shared) or 'none, only groups of letters'}",
        ]

    def _placeholders(self, intent: Intent, fillings: Sequence[Filling]) -> dict[int, str]:
        """What stands for each token of a value: the placeholder for the first, nothing for the rest."""
        lifted: dict[int, str] = {}
        cues = self._dataset.wording(intent.id).cues
        for found in fillings:
            if found.phrase and (found.slot not in cues or found.start == found.end):  # no example shows it
                lifted |= dict.fromkeys(found.phrase, "")
            else:
                lifted |= dict.fromkeys(found.positions, "")
                lifted[found.start] = placeholder(self._dataset.slot_type(intent.id, found.slot).family)
        return lifted

    def _words(self, lifted: Mapping[int, str], without: Collection[int] = ()) -> tuple[str, ...]:
        if not (lifted or without or self._noise):
            return tuple(chain.from_iterable(self._token_words))
        noise = self._noise if len(self._noise) < len(self._token_words) else ()
        words: list[str] = []
        for position, own in enumerate(self._token_words):
            if position in lifted:
                words += filter(None, [lifted[position]])
            elif position not in without and position not in noise:
                words += own
        return tuple(words)

    def _query(self, words: tuple[str, ...]) -> Query:
        if words not in self._queries:
            self._request.utterance.budget.spend(_STEPS_PER_WORD * len(words))
            self._queries[words] = make_query(self._dataset, words)
        return self._queries[words]

    def _rank(self, words: tuple[str, ...], among: Sequence[int]) -> Ranking | None:
        if words and (words, among) not in self._rankings:
            self._request.utterance.budget.spend(_STEPS_PER_RANKING)
            query, met = self._query(words), self._conditions_met
            self._rankings[words, among] = rank(self._dataset, query, self._limit, conditions_met=met, among=among)
        return self._rankings.get((words, among))
