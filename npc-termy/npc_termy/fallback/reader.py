"""Reading requests with the dataset, and what it does not know with the model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from npc_termy.exits import TermyError
from npc_termy.options import Options
from npc_termy.reading.reader import Reader, Reading
from npcforge_core import Npc, Reply

if TYPE_CHECKING:
    from npc_termy.fallback.model import Model


class FallbackReader(Reader):
    """`attempt`, and so every trial reading, stays with the dataset."""

    def __init__(self, npc: Npc, options: Options) -> None:
        super().__init__(npc)
        self.is_forced = "--generate" in options or options.value("--interpreter") == "p"
        self.escalates = self.is_forced or options.value("--interpreter") != "d"
        self._options = options
        self._is_in_a_part = False

    def read(self, text: str, before: Reading) -> Reading:
        is_split = self._options.value("--decomposer") == "p" and not self._is_in_a_part and not before.awaits_a_value
        if is_split and (pieces := self._model.split(text)):
            reading = self._read_pieces(pieces, before)
            return reading._replace(reply=reading.reply._replace(sure=False, permission="ask"))
        return super().read(text, before)

    def read_flow(self, text: str, before: Reading) -> Reading | None:
        with self._in_a_part():
            return None if self.is_forced else super().read_flow(text, before)

    def read_plain(self, text: str, before: Reading) -> Reading:
        if not self.is_forced:
            reply = self.conversation(before.reply.state).say(text, escalate=False)
            if not (self.escalates and self._has_no_answer(reply)):
                return self.complete(reply, text, before)
            from npc_termy.fallback.pieces import pieces_of

            if pieces := pieces_of(self, text, before):
                return self._read_pieces(pieces, before)
        # A part's words are shown with the rest of its message.
        on_text = None if self._is_in_a_part else self.on_text
        return self._model.answer(text, before, on_text)

    def _has_no_answer(self, reply: Reply) -> bool:
        """The config lists the intents that only say "that is beyond me"."""
        own = self.npc.config.options.get("termy", {})
        declining = own.get("escalate", []) if isinstance(own, dict) else None
        if not isinstance(declining, list):
            mend = f"Set it with: npc-forge config {self.npc.name} termy.escalate '[]'"
            raise TermyError(f"termy.escalate in the config is not a list of intents' ids. {mend}")
        return reply.reason == "unknown" or (reply.intent in declining and not reply.calls)

    def _read_pieces(self, pieces: Sequence[str], before: Reading) -> Reading:
        from npc_termy.fallback.pieces import foreseen_refusal
        from npc_termy.reading.composing import without_question

        with self._in_a_part():
            reading = foreseen_refusal(self, pieces, before) or self.read_all(pieces, before)
        if reading.is_understood:
            return reading
        return without_question(before._replace(reply=reading.reply._replace(state=before.reply.state)))

    def _across_folders(self, text: str, whole: Reading, before: Reading) -> Reading:
        if whole.reply.status == "escalated":  # its pieces were read one by one already
            return whole
        with self._in_a_part():
            return super()._across_folders(text, whole, before)

    @cached_property
    def _model(self) -> "Model":
        from npc_termy.fallback.model import Model

        return Model(self, self._options)

    @contextmanager
    def _in_a_part(self) -> Iterator[None]:
        was, self._is_in_a_part = self._is_in_a_part, True
        try:
            yield
        finally:
            self._is_in_a_part = was
