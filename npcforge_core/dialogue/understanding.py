"""Asking the matchers, and deciding what one piece of a message means."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from npcforge_core.dialogue.packs import weighed
from npcforge_core.dialogue.recall import Recall
from npcforge_core.dialogue.reply import Reason
from npcforge_core.dialogue.sentiment import COUNTERS
from npcforge_core.dialogue.state import Pick
from npcforge_core.errors import NpcForgeError, PluginError
from npcforge_core.faults import ContractError, brief, cause_of
from npcforge_core.index.dataset import Dataset
from npcforge_core.matching.candidate_checks import eligible
from npcforge_core.matching.protocols import Matcher, SentimentAnalyzer
from npcforge_core.matching.request import TIE_RATIO, Candidate, Request, Situation, capped, hold_back_usurpers
from npcforge_core.ndf.model import Config, Intent, effect_of
from npcforge_core.text.language import Role
from npcforge_core.text.tokens import words_of
from npcforge_core.text.utterance import GRAMMAR, NEVER_A_VALUE, Utterance

_MOST_TIED = 4
_NEAR = 0.8  # of the threshold
_WORDS_COMPARED = 64


class Verdict(NamedTuple):
    reason: Reason | None
    """None when the first pick answers."""
    picks: Sequence[Pick]
    """Best first. Of a near-tie, just the tied ones."""


class Mind(NamedTuple):
    """The parts of an NPC that a turn uses."""

    layers: Sequence[Dataset]
    """The NPC's own intents with the user's overlay, then its knowledge packs if it has any."""
    matchers: Sequence[Matcher]
    analyzers: Sequence[SentimentAnalyzer]
    recall: Recall[Verdict]

    @property
    def config(self) -> Config:
        return self.layers[0].config

    def intent(self, pick: Pick) -> Intent:
        return self.layers[pick.layer][pick.candidate.intent]

    def holds(self, pick: Pick, situation: Situation | None = None) -> bool:
        """Whether a pick from an earlier turn can still answer. The dataset may have been edited since."""
        exists = 0 <= pick.layer < len(self.layers) and pick.candidate.intent in self.layers[pick.layer]
        return exists and (situation is None or situation.allows(self.intent(pick)))

    def sentiment(self, utterance: Utterance, situation: Situation) -> Mapping[str, float]:
        scores: dict[str, float] = dict.fromkeys(COUNTERS, 0)
        for analyzer in self.analyzers:
            try:
                scores |= _checked_scores(analyzer.analyze(Request(utterance, self.layers[0], situation)))
            except Exception as error:
                raise PluginError(f'The sentiment analyzer "{analyzer.name}" failed: {cause_of(error)}') from error
        return scores

    def understand(self, utterance: Utterance, situation: Situation, *, with_packs: bool = True) -> Verdict:
        layers = self.layers if with_packs else self.layers[:1]
        work_out = partial(self._understand, layers, utterance)
        if layers[1:] and situation.programs is not None:  # a pack's answer depends on what is installed just now
            return work_out(situation)
        return self.recall.meaning(utterance, situation, len(layers), work_out)

    def _understand(self, layers: Sequence[Dataset], utterance: Utterance, situation: Situation) -> Verdict:
        """A lower layer is asked only when those above it have no idea."""
        suggestions: list[Pick] = []
        for layer, dataset in enumerate(layers):
            request = Request(utterance, dataset, situation)
            candidates = [each for each in self.candidates(request) if not _is_ruled_out(each, request)]
            if layer:
                candidates = sorted((weighed(each, request) for each in candidates), key=lambda each: -each.standing)
            reason, shortlist = _decide(candidates, dataset, situation)
            if reason == "unknown":
                shortlist = _related(shortlist, utterance, dataset)
            elif reason == "blocked":
                shortlist = [shortlist[0], *_related(shortlist[1:], utterance, dataset)]
            else:
                shortlist = [_hedged(_with_pronoun_noted(each, utterance), dataset) for each in shortlist]
            picks = [Pick(layer, candidate) for candidate in shortlist]
            if reason != "unknown":
                return Verdict(reason, picks)
            suggestions += picks
        return Verdict("unknown", suggestions)

    def stages(self, request: Request) -> Iterator[tuple[str, list[Candidate]]]:
        """Ask the matchers in order, until one explains the request in full. `rank` and `explain` ask them all."""
        is_own = request.dataset is self.layers[0]
        replaced = [getattr(matcher, "replaces", None) for matcher in self.matchers if is_own]
        for matcher in self.matchers:
            if matcher.name in replaced or not (is_own or getattr(matcher, "reads_packs", False)):
                continue
            found = _ask(matcher, request)
            yield matcher.name, found
            if not request.wanted and any(candidate.standing >= 1 and not candidate.objections for candidate in found):
                return

    def candidates(self, request: Request) -> list[Candidate]:
        """One candidate for each intent, best first. An earlier matcher wins a tie."""
        by_intent: dict[str, list[Candidate]] = {}
        for _, found in self.stages(request):
            for candidate in found:
                by_intent.setdefault(candidate.intent, []).append(candidate)
        merged = [_merge(own, request.config.threshold) if own[1:] else own[0] for own in by_intent.values()]
        return sorted(hold_back_usurpers(merged), key=lambda candidate: -candidate.standing)


def _checked_scores(scores: object) -> dict[str, float]:
    if not isinstance(scores, Mapping) or not all(
        isinstance(name, str) and hasattr(score, "__float__") for name, score in scores.items()
    ):
        raise ContractError(f"it returned {brief(scores)}, not numbers by name.")
    return {name: score if type(score) is int else float(score) for name, score in scores.items()}


def _ask(matcher: Matcher, request: Request) -> list[Candidate]:
    try:
        return list(eligible(matcher.match(request), request))
    except NpcForgeError:
        raise
    except Exception as error:
        raise PluginError(f'The matcher "{matcher.name}" failed: {cause_of(error)}') from error


def _is_ruled_out(candidate: Candidate, request: Request) -> bool:
    """A counter-example holds word for word, even where its words could be the intent's values."""
    dataset = request.dataset
    if candidate.confidence < dataset.config.threshold or is_word_for_word(candidate):
        return False
    contrary = (dataset.utterance(text) for text in dataset[candidate.intent].counter_examples)
    return any(len(each.tokens) == len(request.tokens) and each.key() == request.utterance.key() for each in contrary)


def _merge(candidates: Sequence[Candidate], threshold: float) -> Candidate:
    """The first matcher that is good enough says what the slots are, and the others may add to its confidence."""
    best = max(candidates, key=lambda candidate: candidate.standing)
    first = next((each for each in candidates if each.confidence >= threshold), best)
    if first is best or first.yields or best.objections:
        return first
    if not first.objections:
        return first._replace(confidence=best.confidence)
    # Turning the values of "copy a from b" round escapes the objection, but only by a guess.
    is_a_swap = first.slots != best.slots and sorted(first.slots.values()) == sorted(best.slots.values())
    return first if is_a_swap else best


def _related(candidates: Sequence[Candidate], utterance: Utterance, dataset: Dataset) -> list[Candidate]:
    """Those worth suggesting: they share a word of substance with the request, or come near the threshold."""
    words = [word for at in utterance.without(NEVER_A_VALUE) for word in words_of(utterance.tokens[at].key)]
    roots = {sense.root for word in words[:_WORDS_COMPARED] for sense in dataset.vocabulary.senses(word)}
    near = _NEAR * dataset.config.threshold
    return [each for each in candidates if each.confidence >= near or roots & dataset.wording(each.intent).stems]


def _with_pronoun_noted(candidate: Candidate, utterance: Utterance) -> Candidate:
    """In NDF 0.0, "it" is a keyword and the command looks up what it means. That is a guess all the same."""
    for start, end, _ in () if candidate.slots or candidate.guessed else utterance.longest(Role.PRONOUNS.value):
        if all(roles & GRAMMAR for roles in utterance.roles[end:]):
            return candidate._replace(guessed=[utterance.key(start, end)])
    return candidate


def _hedged(candidate: Candidate, dataset: Dataset) -> Candidate:
    """Resemblance is not enough to destroy something unasked, nor to act around words left unexplained."""
    intent = dataset[candidate.intent]
    is_doubtful = intent.risk == "destroy" or (intent.acts and candidate.unexplained)
    if candidate.status == "probabilistic match" and is_doubtful:
        return capped(candidate, short_of_sure(dataset.config))
    return candidate


def _decide(
    candidates: list[Candidate], dataset: Dataset, situation: Situation
) -> tuple[Reason | None, list[Candidate]]:
    threshold = dataset.config.threshold
    # A matcher raises objections only if the request would match without them, so such a candidate is what was meant.
    best = next((each for each in candidates if each.objections or each.confidence >= max(threshold, 1e-9)), None)
    if best is None:
        return "unknown", candidates
    if best.objections:
        return "blocked", [best, *(each for each in candidates if each is not best)]

    tied = [each for each in candidates if each is best or _is_tied(best, each)]
    if len(tied) > 1:
        # An intent that is meant for this very moment comes first, and two that do the same need no question.
        aptness = [(bool(dataset[each.intent].parent), len(dataset[each.intent].when)) for each in tied]
        tied = [each for each, own in zip(tied, aptness, strict=True) if own == max(aptness)]
        if all(each.guessed for each in tied):
            reaches = [_reach(each, dataset[each.intent], situation) for each in tied]
            tied = [each for each, own in zip(tied, reaches, strict=True) if own == min(reaches)]
        tied = list({(effect_of(dataset[each.intent]), repr(each.slots)): each for each in reversed(tied)}.values())
        tied.sort(key=candidates.index)
    return "ambiguous" if tied[1:] else None, tied[:_MOST_TIED]


def _reach(candidate: Candidate, intent: Intent, situation: Situation) -> float:
    """How far back its pronouns reach: "delete it" is about the folder just made, and not the file before that."""
    reach = 0.0
    for name in candidate.guessed:
        if name not in candidate.slots:
            return len(situation.referents)
        for at, referent in enumerate(situation.referents):
            if referent.value == candidate.slots[name]:
                reach = max(reach, at + 0.5 * (referent.type not in intent.slots[name].types))
                break
    return reach


def _is_tied(best: Candidate, other: Candidate) -> bool:
    return other.status == best.status and not other.objections and other.standing >= TIE_RATIO * best.standing


def is_word_for_word(candidate: Candidate) -> bool:
    return candidate.status in ("exact match", "context match")


def short_of_sure(config: Config) -> float:
    """The highest confidence for a probabilistic match that must not be sure."""
    return max(config.sure_threshold - 0.01, 0)


def is_sure(candidate: Candidate, intent: Intent, layer: int, config: Config) -> bool:
    if layer or (intent.risk == "destroy" and (candidate.corrections or candidate.guessed)):
        return False
    if candidate.status == "template match":
        return not candidate.unexplained
    if candidate.status == "probabilistic match":
        return candidate.confidence >= config.sure_threshold
    return is_word_for_word(candidate)
