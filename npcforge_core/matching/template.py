"""The template matcher: patterns, and the `structure` templates that are written as patterns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from npcforge_core.matching.alignment import CONTENT, Aligner, Literal, Reading, with_typos
from npcforge_core.matching.objections import is_mere_talk, objections
from npcforge_core.matching.request import Candidate, Request, capped, hold_back_usurpers
from npcforge_core.matching.values import Filling, is_announced, is_guess, slots_of, type_nouns
from npcforge_core.ndf.model import Intent
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.tokens import fold
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, Utterance

_WEAKEST = 0.25
_FEW = 4  # patterns, which are not worth sorting out
_CLEARLY_A_COUNTER_EXAMPLE = 0.6
_OUTRANKED = 0.85
_UNRESOLVED = 0.1  # a pronoun with nothing to stand for
_PER_LEADING_WORD = 0.1  # "how do I" takes nothing from the fit, though it keeps a match from being sure


class Fit(NamedTuple):
    candidate: Candidate
    merits: tuple[Any, ...]
    value_positions: frozenset[int]
    fillings: Sequence[Filling]

    @property
    def precedence(self) -> tuple[Any, ...]:
        """Which fit wins: the one that explains most, then the most literal, the best typed, a follow-up, the user's.

        For "show disk usage", `show disk usage` beats `show {topic} usage`, which beats `show {text}`.
        """
        return self.candidate.standing, *self.merits

    @property
    def is_complete(self) -> bool:
        return not self.candidate.unexplained and not self.candidate.objections


class TemplateMatcher:
    name = "template"
    reads_packs = True

    def match(self, request: Request) -> list[Candidate]:
        """Only fits of equal precedence keep their confidence, so only they can be a near-tie."""
        fits = best_fits(request)
        held = hold_back_usurpers([fit.candidate for fit in fits])
        fits = sorted((fit._replace(candidate=each) for fit, each in zip(fits, held, strict=True)), key=_order)
        ceiling = fits[0].candidate.standing * _OUTRANKED if fits else 0.0
        top = fits[0].precedence if fits else ()
        return [fit.candidate if fit.precedence == top else capped(fit.candidate, ceiling) for fit in fits]


def best_fits(request: Request, only: Intent | None = None) -> list[Fit]:
    """The best fit of each intent that has one, best first. Typos are considered only if they could help.

    `only` is an intent that is known to be meant, so its counter-examples are not consulted.
    """
    if not request.dataset.patterns:
        return []
    fits = _fits(request, only, allows_typos=False)
    if (fits and fits[0].candidate.standing == 1) or not request.corrections:
        return fits
    return sorted(_best_per_intent(fits + _fits(request, only, allows_typos=True)), key=_order)


def _fits(request: Request, only: Intent | None, *, allows_typos: bool) -> list[Fit]:
    aligner = request.shared(with_typos if allows_typos else Aligner)
    possible = request.dataset.patterns.possible(aligner.words)
    if only:
        possible = [each for each in possible if each[0] == request.dataset.number(only.id)]

    def attempt(patterns: Iterable[tuple[int, int]]) -> Iterator[Fit]:
        for owner, number in patterns:
            intent, source = request.dataset.at(owner), request.dataset.patterns.source(number)
            if (only or request.allows(intent)) and (reading := aligner.best_reading(intent, source)):
                yield from filter(None, [_fit(request, intent, source, reading, aligner.weights)])

    def ranked(fits: list[Fit]) -> list[Fit]:
        return sorted(_best_per_intent(fits if only else _uncontradicted(request, fits)), key=_order)

    # If a pattern spells out every known word, only an intent that has them all can rival it.
    known, fluent = _known_words(request) if possible[_FEW:] and not (request.wanted or allows_typos) else ((), ())
    fits = list(attempt(each for each in possible if each[0] in fluent))
    best = ranked(fits)
    if best and best[0].candidate.standing == 1 and best[0].value_positions.isdisjoint(known):
        return best
    return ranked(fits + list(attempt(each for each in possible if each[0] not in fluent)))


def _known_words(request: Request) -> tuple[Collection[int], Collection[int]]:
    """The positions of the words of substance that some pattern's intent has, and the intents that have them all."""
    utterance, speakers = request.utterance, request.dataset.speakers
    plain = (at for at in utterance.without(GRAMMAR) if utterance.shapes[at] == WORD)
    own = {at: numbers for at in plain if (numbers := speakers(request.tokens[at].key))}
    return own, frozenset.intersection(*own.values()) if own else ()


def _uncontradicted(request: Request, fits: list[Fit]) -> list[Fit]:
    """Measuring nearness to a counter-example imports numpy, which a request that plainly fits is spared."""
    top = max((fit.precedence for fit in fits), default=None)
    leaders = [fit for fit in fits if fit.precedence == top]
    are_plain = all(fit.is_complete and fit.candidate.standing == 1 for fit in leaders)
    if are_plain and not any(_echoes_a_counter_example(request, fit) for fit in leaders):
        return fits
    return [fit for fit in fits if not _is_a_counter_example(request, fit)]


def _best_per_intent(fits: list[Fit]) -> list[Fit]:
    return list({fit.candidate.intent: fit for fit in sorted(fits, key=_order, reverse=True)}.values())


def _order(fit: Fit) -> tuple[Any, ...]:
    return [-part for part in fit.precedence], fit.candidate.intent, fit.candidate.evidence


def _fit(request: Request, intent: Intent, source: str, reading: Reading, weights: Sequence[int]) -> Fit | None:
    utterance, tokens = request.utterance, request.tokens
    literals = [step for step in reading.steps if isinstance(step, Literal)]
    fillings = [step for step in reading.steps if isinstance(step, Filling)]
    if not intent.can_do_with([found.slot for found in fillings]):
        return None
    in_values = frozenset(position for found in fillings for position in found.positions)
    used = in_values.union([literal.position for literal in literals], type_nouns(request, intent, fillings))
    asks = utterance.opening(Role.ENQUIRIES.value)
    if asks and asks.stop in in_values and min(used) == asks.stop and intent.risk != "destroy":
        used = used.union(asks)  # "is 7 prime" is how one says `{number} prime`
    left = [position for position, weight in enumerate(weights) if weight and position not in used]
    typos = [literal for literal in literals if _is_a_typo(request, literal)]

    # A slot that takes any word is only half a sign that the pattern was meant.
    values = [CONTENT if found.basis == "evident" else CONTENT // 2 for found in fillings if found.positions]
    earned = max(reading.gain.literal + sum(values), 1)
    flaws = sum(CONTENT / 2 / len(typo.word) for typo in typos)
    flaws += _UNRESOLVED * earned * any(found.value is None for found in fillings)

    costs: dict[int, float] = {at: weights[at] for at in left}
    costs |= dict.fromkeys(_reversals(request, intent, fillings, left), CONTENT)
    if len(lead := utterance.opening(Role.FUNCTION_WORDS.value)) > 1:
        costs |= {at: _PER_LEADING_WORD for at in lead if at in costs}

    def confidence_without(excused: Collection[int]) -> float:
        return round((earned - flaws) / (earned + sum(costs[at] for at in left if at not in excused)), 4)

    if left and is_mere_talk(request, intent):
        return None
    confidence = confidence_without(())
    if confidence < _WEAKEST:
        return None

    # Free text that holds "except" may have swallowed a condition.
    texts = {at for found in fillings if found.basis == "text" for at in found.positions}
    doubtful = [position for position in texts if utterance.roles[position] & Role.QUALIFIERS.value]
    # Where nothing is changed, the "what is" of "what is 2 plus 2" needs no explaining.
    mere_grammar = [at for at in left if utterance.roles[at] & Role.ENQUIRIES.value and intent.risk == "read"]
    candidate = Candidate(
        intent.id,
        confidence,
        status="template match",
        slots=slots_of(request, intent, fillings),
        guessed=[found.slot for found in fillings if is_guess(utterance, found)],
        corrections={tokens[typo.position].text: typo.word for typo in typos},
        unexplained=utterance.runs({*left, *doubtful}.difference(mere_grammar)),
        objections=objections(request, intent, left, fillings, [typo.position for typo in typos], confidence_without),
        yields=any(_has_known_words(request, found, weights) for found in fillings),
        evidence=[f"pattern: {source}"],
    )
    merits = reading.gain.literal, reading.gain.evident, bool(intent.parent), intent.overlay, len(intent.when)
    return Fit(candidate, (*merits, intent.wins_ties), in_values, fillings)


def _is_a_typo(request: Request, literal: Literal) -> bool:
    token = request.tokens[literal.position]
    return literal.word != token.key and literal.word != fold(request.utterance.language.possessor(token.text))


def _reversals(request: Request, intent: Intent, fillings: Sequence[Filling], left: Collection[int]) -> list[int]:
    """A "to" or "from" that the pattern passed over, where it may say which of two values is which."""
    before = (found.start - 1 for found in fillings)
    passed_over = [at for at in before if at in left and request.utterance.direction(at) in ("to", "from")]
    families = [request.dataset.slot_type(intent.id, name).family for name in intent.slots] if passed_over else []
    return passed_over if len(set(families)) < len(families) else []


def _echoes_a_counter_example(request: Request, fit: Fit) -> bool:
    """Whether it has just the words of one, or took one of them for a value."""
    examples, said = request.dataset[fit.candidate.intent].counter_examples, request.utterance
    loose = (found for found in fit.fillings if found.basis != "evident")
    guessed = {said.stems[at] for found in loose for at in found.positions}
    contrary = (request.dataset.utterance(text) for text in examples)
    return any(
        _stems(each, IGNORABLE) == _stems(said, IGNORABLE) or _stems(each, GRAMMAR) & guessed for each in contrary
    )


def _stems(utterance: Utterance, without: int) -> set[str]:
    return {utterance.stems[position] for position in utterance.without(without)}


def _is_a_counter_example(request: Request, fit: Fit) -> bool:
    if not (intent := request.dataset[fit.candidate.intent]).counter_examples:
        return False
    from npcforge_core.matching.resemblance import Resemblance

    return request.shared(Resemblance).contradicts(intent, fit.fillings, floor=_CLEARLY_A_COUNTER_EXAMPLE)


def _has_known_words(request: Request, found: Filling, weights: Sequence[int]) -> bool:
    if found.basis not in ("bare", "text") or is_announced(request.utterance, found.start):
        return False
    vocabulary, shapes = request.dataset.vocabulary, request.utterance.shapes
    positions = [at for at in found.positions if weights[at] == CONTENT] or found.positions
    words = [request.tokens[at].key for at in positions[:16] if shapes[at] == WORD]
    known = sum(vocabulary.knows(word) or bool(vocabulary.corrections(word)) for word in words)
    return 2 * known >= len(positions)
