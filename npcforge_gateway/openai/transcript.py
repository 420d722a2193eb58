"""A conversation as a client sends it, in one form for both APIs."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from npcforge_gateway.bodies import expect, wrong_type
from npcforge_gateway.errors import Invalid

_MOST_MESSAGES = 2000

_RESULT_PREFIX = "Tool result:"
_TEXT_PARTS = ("text", "input_text", "output_text")
_ATTACHMENT = re.compile(r"\s*```[^`\n]*\n.*\n```+\s*", re.DOTALL)
_SYSTEM = re.compile(r"current OS is: *(\w+)")
_SHELL = re.compile(r"(?:default shell is: *|<shell>)([^<\n]{1,80})")


class Call(NamedTuple):
    name: str
    arguments: str
    """JSON text."""


class Exchange(NamedTuple):
    """What the user said, and the reply to it."""

    said: str
    text: str = ""
    calls: Sequence[Call] = ()


class Transcript:
    """It is given the messages in order. Instructions to a model mean nothing to an NPC, and only count as words."""

    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.results: list[str] = []
        """Of tools, if the conversation ends with them."""
        self.result_ids: list[object] = []
        """Of the calls that those results answer."""
        self.words = 0
        self.system = self.shell = ""
        """What an editor has said about the user's machine."""
        self.last_role = ""
        self._awaits_result = False

    def add(self, role: object, text: str, place: str, calls: Sequence[Call] = (), call_id: object = None) -> None:
        self.words += len(text.split())
        if role == "user" and self._awaits_result and text.startswith(_RESULT_PREFIX):
            role, text = "tool", text.removeprefix(_RESULT_PREFIX).strip()
        if role == "user":
            self._add_said(text)
        elif role == "assistant":
            self._add_reply(text, calls)
        elif role in ("tool", "function"):
            self.results.append(text)
            self.result_ids.append(call_id)
            self.last_role, self._awaits_result = "tool", False
        elif role not in ("system", "developer"):
            raise Invalid(f'"{place}.role" must be user, assistant, tool, system or developer.', f"{place}.role")

    def _add_said(self, text: str) -> None:
        if text.startswith("<environment_info>"):
            machine = text.partition("</environment_info>")[0]
            self.system, self.shell = (found[1] if (found := it.search(machine)) else "" for it in (_SYSTEM, _SHELL))
            if "</userRequest>" not in text and "</user_query>" not in text:
                return
        elif text.endswith("</environment_context>"):  # Codex's, which follows the project's instructions
            self.shell = found[1] if (found := _SHELL.search(text.rpartition("<environment_context>")[2])) else ""
            return
        self.exchanges.append(Exchange(text))
        self.results, self.result_ids = [], []
        self.last_role, self._awaits_result = "user", False

    def _add_reply(self, text: str, calls: Sequence[Call]) -> None:
        """One reply may come as several messages. Text after a call only shows its result, and changes no state."""
        if self.exchanges and (calls or not self.exchanges[-1].calls):
            said, earlier, earlier_calls = self.exchanges[-1]
            self.exchanges[-1] = Exchange(said, earlier + text, (*earlier_calls, *calls))
        self.results, self.result_ids = [], []
        self.last_role, self._awaits_result = "assistant", bool(calls)


def messages_in(value: object, place: str) -> list[Any]:
    if len(messages := expect(value, list, place)) > _MOST_MESSAGES:
        message = f"The history is past the limit of {_MOST_MESSAGES:,} messages. Start a new conversation."
        raise Invalid(message, place, "context_length_exceeded")
    return messages


def text_of(content: object, place: str) -> str:
    """Pictures and sound are passed over, and so is a file that an editor has attached as a part of its own."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise wrong_type(place, str, list)
    parts = [text for n, part in enumerate(content) if (text := _text_of_part(part, f"{place}[{n}]"))]
    first, *rest = [part for part in parts if len(parts) == 1 or not _ATTACHMENT.fullmatch(part)] or parts or [""]
    pieces = [first]
    for part in rest:
        pieces += [part] if pieces[-1][-1].isspace() or part[0].isspace() else ["\n", part]
    return "".join(pieces)


def is_text(part: object) -> bool:
    return not isinstance(part, dict) or part.get("type", "text") in _TEXT_PARTS


def call_in(holder: Mapping[str, Any], place: str) -> Call:
    name, arguments = holder.get("name"), holder.get("arguments", "")
    return Call(expect(name, str, f"{place}.name"), expect(arguments, str, f"{place}.arguments"))


def _text_of_part(part: object, place: str) -> str:
    if isinstance(part, str):
        return part
    fields = expect(part, dict, place)
    return expect(fields.get("text"), str, f"{place}.text") if is_text(fields) else ""
