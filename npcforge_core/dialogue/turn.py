"""One turn: split the message, understand each piece in the state that the last one left, and reply."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from npcforge_core.dialogue.answers import answer, combine, offers, phrase, refuse
from npcforge_core.dialogue.background import without_background
from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.questions import read_answer
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.rewording import with_a_plain_verb
from npcforge_core.dialogue.sentiment import COUNTERS, emoji_for
from npcforge_core.dialogue.state import Pick, Question, State
from npcforge_core.dialogue.understanding import Mind, Verdict
from npcforge_core.errors import LimitError
from npcforge_core.limits import MESSAGE_CHARACTERS, MESSAGE_PIECES, Budget
from npcforge_core.matching.request import Situation
from npcforge_core.text.clauses import seams
from npcforge_core.text.language import Role
from npcforge_core.text.splitting import split_requests, split_sentences, split_statements
from npcforge_core.text.tokens import input_key, tokenize, words_of
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, Utterance

_Splitter = Callable[[str], list[str]]
_MOST_SEAMS = 3
_PLAINLY = 0.8
_LONGEST_LETTER = 12  # sentences


class Step(NamedTuple):
    """One piece of a message, answered."""

    piece: str
    """Its number in the message, such as "1.2.1" for the first sentence of the second request."""
    text: str
    situation: Situation
    verdict: Verdict
    reply: Reply
    state: State
    options: Sequence[Pick]
    """What the user's next message may settle it with."""

    @property
    def is_answered(self) -> bool:
        return not self.reply.reason and not self.reply.missing


def _is_clean(step: Step) -> bool:
    return step.is_answered and not step.reply.unexplained and not step.verdict.picks[0].layer


def _is_an_order(step: Step) -> bool:
    return _is_clean(step) and bool(step.reply.calls) and step.reply.confidence >= _PLAINLY


def _count_pieces(message: str) -> int:
    return sum(len(split_sentences(request)) for request in split_requests(message))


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
        return Situation(state.context, facts, state.referents, self._environment.programs)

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
        question = Question(message, last.piece, self._settled, last.options, slot, is_tie) if last.options else None
        return last.reply, state._replace(question=question)

    def _read_message(self, message: str, state: State) -> list[Step]:
        """Return the steps up to the first that is not answered."""
        if len(message) > MESSAGE_PIECES and _count_pieces(message) > MESSAGE_PIECES:
            raise LimitError(f"The message is past the limit of {MESSAGE_PIECES} requests.")
        steps = self._read("1", message, state, (split_requests, split_sentences))
        return (steps[-1].reply.reason == "unknown" and self._read_letter(message, state)) or steps

    def _read_letter(self, message: str, state: State) -> list[Step] | None:
        """Answer the one question in "Where is my order? It has been two weeks.", if the answer is only talk."""
        statements = split_statements(message)
        if not 1 < len(statements) <= _LONGEST_LETTER:
            return None
        steps = [self._read_piece("1", text, state) for _, text in self._without_noise(statements)]
        remarks = [step.text for step in steps if step.reply.reason == "unknown" and self._is_a_remark(step.text)]
        asked = [step for step in steps if step.text not in remarks]
        if len(asked) != 1 or not asked[0].is_answered or asked[0].reply.calls:
            return None
        config = self._mind.config
        confidence = min(asked[0].reply.confidence, (config.threshold + config.sure_threshold) / 2)
        hedged = asked[0].reply._replace(status="probabilistic match", confidence=confidence, unexplained=remarks)
        return [asked[0]._replace(reply=hedged._replace(sure=False, permission="ask"))]

    def _is_a_remark(self, text: str) -> bool:
        """It opens with a subject such as "I" or "it", and not with a verb, a question or "I want"."""
        utterance = self.utterance(text)
        subject = [phrase for phrase in utterance.longest(GRAMMAR)[:1] if phrase[:2] == (0, 1)]
        return bool(subject) and not utterance.opening(Role.ENQUIRIES.value)

    def _read(self, piece: str, text: str, state: State, splitters: Sequence[_Splitter]) -> list[Step]:
        """Read `text` as several requests, unless it is better understood as one."""
        if not splitters or piece in self._settled:
            return [self._read_piece(piece, text, state)]
        steps = self._read_parts(piece, text, state, splitters)
        if splitters[1:] or not self._mind.layers[0].takes_values or all(map(_is_clean, steps)):
            return steps
        if orders := self._read_orders(piece, text, state):
            return orders
        for reread in (with_a_plain_verb, without_background):
            if verdict := reread(self._mind, self.utterance(text), self.situation(state)):
                step = self._step(piece, text, state, verdict)
                is_the_same = len(steps) == 1 and step.reply.intent in (steps[0].reply.intent, None)
                return steps if is_the_same and steps[0].is_answered else [step]
        return steps

    def _read_orders(self, piece: str, text: str, state: State) -> list[Step] | None:
        """Read "make a folder and go into it" as two requests, if each is plainly one."""
        utterance = self.utterance(text)
        for seam in list(seams(utterance))[:_MOST_SEAMS]:
            first = self._read_piece(f"{piece}.a", utterance.source(0, seam.start), state)
            if _is_an_order(first):
                rest = utterance.text[utterance.tokens[seam.stop].start :]
                following = [self._read_piece(f"{piece}.b", rest, first.state)]
                if not _is_clean(following[0]):
                    following = self._read_orders(f"{piece}.b", rest, first.state) or following
                if all(map(_is_an_order, following)):
                    return [first, *following]
        return None

    def _read_parts(self, piece: str, text: str, state: State, splitters: Sequence[_Splitter]) -> list[Step]:
        split, *finer = splitters
        parts = split(text)
        if len(parts) < 2:
            return self._read(piece, parts[0] if parts else text, state, finer)
        if self._is_an_input(text, parts, split, state):
            return [self._read_piece(piece, text, state)]

        steps: list[Step] = []
        for number, part in self._without_noise(parts):
            steps += self._read(f"{piece}.{number}", part, steps[-1].state if steps else state, finer)
            if not steps[-1].is_answered:
                break
        if not finer and steps[0].reply.calls and all(step.reply.calls == steps[0].reply.calls for step in steps):
            return steps[:1]  # "is a.zip damaged? test it"
        if all(step.reply.confidence == 1 for step in steps):
            return steps
        whole = self._read_piece(piece, text, state)
        return [whole] if self._is_one_request(whole, steps, parts, is_plainly_split=bool(finer)) else steps

    def _is_one_request(self, whole: Step, steps: Sequence[Step], parts: Sequence[str], is_plainly_split: bool) -> bool:
        """Take "My card is late! What do I do?" as one. A part that is not understood is never waved through."""
        reply = whole.reply
        if reply.reason or any(step.reply.reason == "blocked" for step in steps):
            return False
        if reply.calls or reply.missing:
            if is_plainly_split or any(self._is_left_over(part, reply) for part in parts):
                return False
            if reply.unexplained and all(map(_is_clean, steps)):
                return False
        elif not reply.slots and any(map(self._is_foreign, parts)):
            return False
        repeats_itself = not reply.calls and len(steps) > 1 and len({step.reply.intent for step in steps}) == 1
        weakest = min(step.reply.confidence for step in steps)
        return repeats_itself or weakest < min(reply.confidence, self._mind.config.sure_threshold)

    def _is_left_over(self, text: str, reply: Reply) -> bool:
        """Whether `reply` explains no more than half of the words of `text`."""
        utterance, left = self.utterance(text), {token.key for each in reply.unexplained for token in tokenize(each)}
        words = [utterance.tokens[position].key for position in utterance.without(GRAMMAR)]
        return 0 < len(words) <= 2 * sum(word in left for word in words)

    def _is_foreign(self, text: str) -> bool:
        utterance, vocabulary = self.utterance(text), self._mind.layers[0].vocabulary
        words = [word for position in utterance.without(GRAMMAR) for word in words_of(utterance.tokens[position].key)]
        return len(words) > 0 and not any(word in utterance.language.roles or vocabulary.senses(word) for word in words)

    def _read_piece(self, piece: str, text: str, state: State) -> Step:
        situation = self.situation(state)
        settled = self._settled.get(piece)
        if settled and self._mind.holds(settled, situation):
            verdict = Verdict(None, [settled])
        else:
            verdict = self._mind.understand(self.utterance(text), situation)
        return self._step(piece, text, state, verdict)

    def _step(self, piece: str, text: str, state: State, verdict: Verdict) -> Step:
        situation = self.situation(state)
        if verdict.reason == "ambiguous" and self._all_do_the_same(verdict.picks, state):
            verdict = Verdict(None, verdict.picks[:1])
        if verdict.reason is None:
            reply, state = answer(self._mind, verdict.picks[0], state, self._environment)
            return Step(piece, text, situation, verdict, reply, state, verdict.picks)
        offered = offers(self._mind, verdict, self.utterance(text))
        reply = refuse(self._mind, verdict, offered, state, self._environment)
        return Step(piece, text, situation, verdict, reply, state, offered)

    def _all_do_the_same(self, picks: Sequence[Pick], state: State) -> bool:
        intents = [self._mind.intent(pick) for pick in picks]
        if not all(intent.tools and not intent.assignments and intent.context == "keep" for intent in intents):
            return False
        commands = {answer(self._mind, pick, state, self._environment)[0].command for pick in picks}
        return len(commands) == 1 and None not in commands

    def _is_an_input(self, text: str, parts: Sequence[str], split: _Splitter, state: State) -> bool:
        """An author's input may itself hold a line break or a question mark."""
        key, dataset = input_key(text), self._mind.layers[0]
        intents = (intent for parent in (state.context, "") for intent in dataset.with_input(parent, key))
        # Keys have no punctuation, so by its key alone "list; files" would pass for the input "list files".
        return any(len(split(example)) == len(parts) for intent in intents for example in intent.examples)

    def _without_noise(self, pieces: Sequence[str]) -> list[tuple[int, str]]:
        """Number the pieces, and drop those such as "wow" that ask for nothing."""
        numbered = list(enumerate(pieces, 1))
        asking = [(number, piece) for number, piece in numbered if self.utterance(piece).without(IGNORABLE)]
        return asking or numbered[:1]
