"""The questions that one run of termy puts to the model. None is put twice."""

import logging
import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from npc_termy import screen
from npc_termy.fallback.background import background
from npc_termy.fallback.pieces import MOST_ASKED, PAST_THE_LIMIT
from npc_termy.options import Options
from npc_termy.reading import composing, referents, states
from npc_termy.reading.reader import Reader, Reading
from npcforge_core import Reply, printable

_SPLITTING = (
    "Rewrite the user's message as a list of simple requests in plain English, one on each line, in the order in which "
    "they are to be done. Each asks for one thing. Keep every name and value exactly as it is written. Add no request, "
    f"answer none, and write nothing else. Write at most {MOST_ASKED} lines."
)
_BULLET = r"^\s*(?:[-*•]|\d{1,2}[.)])\s+"


class Model:
    def __init__(self, reader: Reader, options: Options) -> None:
        self._reader = reader
        self._options = options
        self._answers: dict[str, Reply] = {}
        self._splits: dict[str, list[str]] = {}
        self._has_left_one_open = False
        logging.getLogger("npcforge").addHandler(_Warnings())

    def answer(self, text: str, before: Reading, on_text: Callable[[str], None] | None) -> Reading:
        if self._has_left_one_open:  # nothing will run, so nobody is kept waiting for the rest
            if self._reader.is_forced:
                return composing.refused(before, "The language model was not asked, after the failure above.")
            return self._reader.complete(self._reader.attempt(text, before), text, before)
        if earlier := self._answers.get(text):
            reply = earlier._replace(state=states.without_questions(before.reply.state or earlier.state))
        elif len(self._answers) == MOST_ASKED:
            return composing.refused(before, PAST_THE_LIMIT, "limit")
        else:
            known = background(self._reader.npc, self._reader.environment, self._options, before)
            reply = self._say(text, before.reply.state, on_text, background=known)
        if reply.calls and reply.intent is None:
            # Otherwise "it" would go on meaning what was named before the model's command.
            reply = reply._replace(state=referents.only_those_in(reply.command or "", reply.state, before.folder))
        reading = self._reader.complete(reply, text, before)
        self._answers[text], self._has_left_one_open = reading.reply, not reading.is_understood
        return reading

    def split(self, text: str) -> list[str]:
        """The simple requests in a message, or none if it is to be read as it is."""
        if text not in self._splits and len(self._splits) < MOST_ASKED and all(self._splits.values()):
            pieces = self._splits[text] = _requests_in(self._say(text, {}, None, instructions=_SPLITTING))
            failed = f"The model did not split that into 1 to {MOST_ASKED} requests, so it is read as it is."
            screen.note(f"Read as: {'; '.join(pieces)}" if pieces else failed)
        return self._splits.get(text, [])

    def _say(self, text: str, state: Mapping[str, Any], on_text: Callable[[str], None] | None, **told: str) -> Reply:
        with ExitStack() as waiting:
            if os.isatty(2):
                waiting.enter_context(screen.progress())("Asking the model...")

            def emit(part: str) -> None:
                if on_text:
                    waiting.close()
                    on_text(part)

            return self._reader.conversation(state).say(text, on_text=emit, escalate=True, **told)


class _Warnings(logging.Handler):
    """Why a fallback failed, on a line of its own and only once."""

    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) != self._last:
            self._last = text
            screen.warn(text)


def _requests_in(reply: Reply) -> list[str]:
    lines = [re.sub(_BULLET, "", line).strip() for line in reply.response.splitlines()]
    # A line that ends in a colon only announces the list.
    requests = [line for line in lines if line and not line.startswith("```") and not line.endswith(":")]
    is_text = reply.status == "escalated" and not reply.intent and not reply.calls
    return requests if is_text and len(requests) <= MOST_ASKED and all(printable(x) == x for x in requests) else []
