"""One turn: split the message, understand each piece in the state that the last one left, and reply."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from npcforge_core.dialogue.answers import answer, combine, offers, phrase, refuse
from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.questions import read_answer
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.sentiment import COUNTERS, emoji_for
from npcforge_core.dialogue.state import Pick, Question, State
from npcforge_core.dialogue.understanding import Mind, Verdict
from npcforge_core.errors import LimitError
from npcforge_core.limits import MESSAGE_CHARACTERS, MESSAGE_PIECES, Budget
from npcforge_core.matching.request import Situation
from npcforge_core.text.splitting import split_requests, split_sentences
from npcforge_core.text.utterance import IGNORABLE, Utterance


class Step(NamedTuple):
    """One piece of a message, answered."""

    piece: str
    """Its number in the message, such as "2" or "2.1" for the first sentence of the second request."""
    text: str
    situation: Situation
    verdict: Verdict
    reply: Reply
    state: State

    @property
    def is_answered(self) -> bool:
        return not self.reply.reason and not self.reply.missing


def check_length(message: str) -> None:
    if len(message) > MESSAGE_CHARACTERS:
        raise LimitError(f"The message is past the limit of {MESSAGE_CHARACTERS:,} characters.")


class Turn:
    def __init__(self, mind: Mind, state: State, environment: Environment) -> None:
        self.steps: Sequence[Step] = ()
        self._mind = mind
        self._state = state
        self._environment = environment
        self._budget = Budget()
        self._utterances: dict[str, Utterance] = {}
        self._sentiment: Mapping[str, float] = dict.fromkeys(COUNTERS, 0)
        self._settled: Mapping[str, Pick] = {}

    def respond(self, message: str) -> Reply:
        try:
            check_length(message)
            self._sentiment = self._mind.sentiment(self.utterance(message), self.situation(self._state))
            reply, state = self._reply(message)
        except LimitError as error:
            reply, state = Reply(str(error), "rejected", reason="limit"), self._state._replace(question=None)
        return reply._replace(
            npc=self._mind.config.name,
            sentiment=self._sentiment,
            emoji=emoji_for(self._sentiment),
            state=state._replace(turn=state.turn + 1).to_json(),
        )

    def utterance(self, text: str) -> Utterance:
        if (text := text.strip()) not in self._utterances:
            self._utterances[text] = Utterance(text, self._mind.layers[0].language, self._budget)
        return self._utterances[text]

    def situation(self, state: State) -> Situation:
        sentiment = {f"sentiment.{name}": score for name, score in self._sentiment.items()}
        facts = {"platform": self._environment.platform, **state.variables, **sentiment}
        return Situation(state.context, facts, state.referents)

    def _reply(self, message: str) -> tuple[Reply, State]:
        state = self._state._replace(question=None)
        if question := self._state.question:
            meant = read_answer(self._mind, question, self.utterance(message), self.situation(state))
            if meant == "cancelled":
                return Reply(phrase(self._mind, "cancelled", state, self._environment), "context match", 1.0), state
            if isinstance(meant, Pick):
                message, self._settled = question.message, {**question.settled, question.piece: meant}

        self.steps = self._read_message(message, state)
        last = self.steps[-1]
        if last.is_answered:
            return combine([step.reply for step in self.steps]), last.state

        # Nothing of a message takes effect until all of it is understood.
        slot, is_tie = next(iter(last.reply.missing), ""), last.reply.reason == "ambiguous"
        options = last.verdict.picks if slot or is_tie else offers(self._mind, last.verdict.picks)
        question = Question(message, last.piece, self._settled, options, slot, is_tie) if options else None
        return last.reply, state._replace(question=question)

    def _read_message(self, message: str, state: State) -> list[Step]:
        """Return the steps up to the first that is not answered."""
        requests = split_requests(message)
        if sum(len(split_sentences(request)) for request in requests) > MESSAGE_PIECES:
            raise LimitError(f"The message is past the limit of {MESSAGE_PIECES} requests.")
        if not requests or self._is_an_input(message, state):
            return [self._read_piece("1", message, state)]
        steps: list[Step] = []
        for number, request in self._without_noise(requests):
            steps += self._read_request(str(number), request, steps[-1].state if steps else state)
            if not steps[-1].is_answered:
                break
        return steps

    def _read_request(self, piece: str, request: str, state: State) -> list[Step]:
        """Sentences are requests of their own if each is understood at least as well as all of them together."""
        sentences = split_sentences(request)
        if len(sentences) < 2 or piece in self._settled or self._is_an_input(request, state):
            return [self._read_piece(piece, request, state)]
        steps: list[Step] = []
        for number, sentence in self._without_noise(sentences):
            steps.append(self._read_piece(f"{piece}.{number}", sentence, steps[-1].state if steps else state))
            if not steps[-1].is_answered:
                break
        weakest = min(step.reply.confidence for step in steps)
        if weakest == 1:
            return steps
        whole = self._read_piece(piece, request, state)
        # A sentence that is not understood must not be waved through beside a command.
        if whole.reply.reason or (whole.reply.calls and whole.reply.unexplained):
            return steps
        repeats = len(steps) > 1 and not whole.reply.calls and len({step.reply.intent for step in steps}) == 1
        return (
            steps
            if weakest >= min(whole.reply.confidence, self._mind.config.sure_threshold) and not repeats
            else [whole]
        )

    def _read_piece(self, piece: str, text: str, state: State) -> Step:
        situation = self.situation(state)
        settled = self._settled.get(piece)
        if settled and self._mind.holds(settled, situation):
            verdict = Verdict(None, [settled])
        else:
            verdict = self._mind.understand(self.utterance(text), situation)
        if verdict.reason is None:
            return Step(
                piece, text, situation, verdict, *answer(self._mind, verdict.picks[0], state, self._environment)
            )
        return Step(piece, text, situation, verdict, refuse(self._mind, verdict, state, self._environment), state)

    def _is_an_input(self, text: str, state: State) -> bool:
        """An author's input may itself hold a line break or a question mark."""
        key, dataset = self.utterance(text).key(), self._mind.layers[0]
        intents = (intent for parent in {state.context, ""} for intent in dataset.with_input(parent, key))
        # Keys have no punctuation, so "list; files" would pass for the input "list files".
        shape = len(split_requests(text))
        return any(shape in (1, len(split_requests(example))) for intent in intents for example in intent.examples)

    def _without_noise(self, pieces: Sequence[str]) -> list[tuple[int, str]]:
        """Number the pieces, and drop those such as "wow" that ask for nothing."""
        numbered = list(enumerate(pieces, 1))
        return [(number, piece) for number, piece in numbered if self.utterance(piece).without(IGNORABLE)] or numbered[
            :1
        ]
