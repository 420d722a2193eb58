"""Filling in an intent's texts and tools. Each value is quoted here for the place where it lands."""

import json
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import ToolCall
from npcforge_core.dialogue.results import ResultError, Results
from npcforge_core.dialogue.state import State
from npcforge_core.errors import LimitError
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.tables import encode, scatter
from npcforge_core.ndf.calls import (
    BARE,
    ON_FAILURE,
    TERMINAL,
    arguments_of,
    call_part,
    command_of,
    name_of,
    result_names,
)
from npcforge_core.ndf.model import RISKS, Intent, plain_description
from npcforge_core.ndf.tags import INSTALLED, Datum, Expansion
from npcforge_core.text.formats import SEPARATOR, WORDS, formatted, joint
from npcforge_core.text.markup import Condition

_DRAWN_ONCE = ("completion", "unknown", "related")
_JSON_NUMBER = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?"
_UNRESERVED = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"


class Renderer:
    def __init__(
        self,
        dataset: Dataset,
        intent: Intent,
        slots: Mapping[str, str],
        state: State,
        environment: Environment,
        results: Results | None = None,
    ) -> None:
        self.risk = intent.risk
        self.has_hazard = False
        """Whether a command would read some value as code or as an option."""
        self._dataset = dataset
        self._intent = intent
        self._variables = state.variables
        self._results = results or Results(result_names(intent), {})
        self._seed = f"{environment.seed}|{state.turn}|{intent.id}"
        self._draws = 0
        self._programs = environment.programs
        late = _late_values(intent, environment)
        self._values = {
            **{name: value for name, value in late.items() if name not in dataset.definitions.tags},
            **{name: _as_text(value) for name, value in state.variables.items() if name not in intent.slots},
            **_system_values(dataset, environment),
            **slots,
        }
        values: Any = ChainMap(self._results, self._values) if self._results.names else self._values  # type: ignore[arg-type]
        self._expansion = Expansion(dataset.definitions, values, self._holds, self.pick)

    def pick(self, name: str, options: Sequence[str]) -> str:
        """Choose by a hash of the seed, the turn and the intent, so that variety is repeatable."""
        if len(options) < 2:
            return options[0] if options else ""
        self._draws += 1
        draw = name if name in _DRAWN_ONCE else self._draws
        return options[scatter(f"{self._seed}|{draw}") % len(options)]

    def prose(self, source: str) -> str:
        return "".join([_text(part) for part in self._parts(source, ", ")])

    def assigned(self) -> dict[str, Any]:
        """The values of the intent's `set`, where None unsets."""
        values = {}
        for name, value in self._intent.assignments.items():
            if isinstance(value, dict):
                value = _as_number(self._variables.get(name)) + value["add"]
            values[name] = self.prose(value) if isinstance(value, str) else value
        return values

    def tool(self, authored: Mapping[str, Any]) -> tuple[dict[str, Any], ToolCall]:
        """Return the tool in the shape that the author gave it, and as a call."""
        name, source = name_of(authored), arguments_of(authored)
        self._results.awaited.clear()
        command = command_of(name, source, self._dataset.config.tools)
        arguments = {
            key: self._command(command) if key == "command" and command else self._nested(value)
            for key, value in (source or {}).items()
        }
        rendered = self._without_arguments(authored)
        if "arguments" in (part := call_part(authored)):
            as_text = isinstance(part["arguments"], str)
            text = json.dumps(arguments, ensure_ascii=False) if source is not None else self._json(part["arguments"])
            rendered.get("function", rendered)["arguments"] = text if as_text else arguments
        if waits_for := tuple(self._results.awaited):
            rendered["waits_for"] = list(waits_for)
        return rendered, ToolCall(name if command is None else TERMINAL, arguments, waits_for)

    def _parts(self, source: str, between: str = " ") -> Iterator[str | Datum]:
        for part in self._expansion.parts(source):
            if isinstance(part, str):
                yield part
            elif part.format == WORDS:
                if not (words := _text(part)):  # it needs a shell
                    yield "sh -c "
                yield from _separated(Datum(part.name, words or part.text), between)
            elif (slot := self._intent.slots.get(part.name)) and slot.many:
                yield from _separated(part, between)
            else:
                yield part

    def _without_arguments(self, tool: Mapping[str, Any]) -> dict[str, Any]:
        left_out = ("arguments", "function", ON_FAILURE)
        rendered = {key: self._nested(value) for key, value in tool.items() if key not in left_out}
        return rendered | ({"function": self._without_arguments(tool["function"])} if "function" in tool else {})

    def _nested(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._nested(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self._nested(part) for part in value]
        if not isinstance(value, str):
            return value
        text = "".join(map(_text, self._with_urls_encoded(value.removeprefix(BARE))))
        return json.loads(text) if value.startswith(BARE) and re.fullmatch(_JSON_NUMBER, text) else text

    def _json(self, source: str) -> str:
        parts = self._parts(source)
        return "".join(part if isinstance(part, str) else json.dumps(_text(part))[1:-1] for part in parts)

    def _command(self, source: str) -> str:
        parts = self._with_urls_encoded(source)
        if all(isinstance(part, str) for part in parts):
            return "".join(map(_text, parts))

        from npcforge_core import shell

        holes = [part if isinstance(part, str) else shell.Value(_text(part), self._kind(part.name)) for part in parts]
        for hazard in shell.hazards(holes):
            datum = parts[hazard.position]
            assert isinstance(datum, Datum)
            if self._results.has_arrived(datum.name) and not _is_harmless(datum, hazard.reader):
                reading = "an option" if hazard.kind == "option" else "code"
                raise ResultError(datum.name, f'The command was not run: it would read "{datum.name}" as {reading}.')
            is_no_code = self._is_inert(datum.name) or datum.is_escaped_for(hazard.reader)
            self.has_hazard |= hazard.kind == "option" or not is_no_code
        if self.has_hazard:  # the value itself may say what the command does
            self.risk = max(self.risk, shell.infer_risk(holes), key=RISKS.index)
        try:
            return shell.fill(holes)
        except ValueError as error:
            raise LimitError("A value in a command cannot hold the NUL character.") from error

    def _with_urls_encoded(self, source: str) -> list[str | Datum]:
        """Percent-encode each value that lands in the path or the query of a URL."""
        parts: list[str | Datum] = []
        url = ""
        for part in self._parts(source):
            if isinstance(part, str):
                url = re.split(r"\s", url + part)[-1]
            elif found := re.search(r"https?://[^/?'\"]*([/?][^'\"]*)$", url):
                part = Datum(part.name, _percent_encoded(_text(part), keep=b"" if "?" in found[1] else b"/"))
            parts.append(part)
        return parts

    def _kind(self, name: str) -> Literal["text", "path", "glob"]:
        return self._dataset.slot_type(self._intent.id, name).shell if name in self._intent.slots else "text"

    def _is_inert(self, name: str) -> bool:
        name = self._intent.slot_behind(name)
        if (slot := self._intent.slots.get(name)) is None:
            return name not in self._variables and name not in self._results
        return self._dataset.types.is_inert(slot)

    def _holds(self, condition: Condition) -> bool:
        name, format_name, options = condition
        if name in self._results:
            if not self._results.value(name) and not options:
                return False
            value = formatted("" if self._results.value(name) is None else self._results[name], format_name)
        else:
            value = formatted(self._values.get(name, ""), format_name)
        if not options:
            is_variable = name in self._variables and name not in self._intent.slots
            return bool(self._variables[name] if is_variable else value)
        if name == INSTALLED:
            return self._programs is None or any(option in self._programs for option in options)
        others = [each for option in options if option.startswith("{") for each in self._values_of(option.strip("{}"))]
        return value in others or any(fnmatchcase(value.casefold(), option.casefold()) for option in options)

    def _values_of(self, name: str) -> list[str]:
        return self._values[name].split(SEPARATOR) if self._values.get(name) else []


def _separated(values: Datum, between: str) -> Iterator[str | Datum]:
    """Each of several values is a part of its own, so that it is quoted by itself."""
    link = f" {joint(values.format)} " if joint(values.format) else between
    for number, value in enumerate(values.text.split(SEPARATOR)):
        if number:
            yield link
        yield values._replace(text=value)


def _is_harmless(datum: Datum, reader: str) -> bool:
    """Nobody has seen a result, so nobody can have agreed to what it would do as code."""
    return datum.is_escaped_for(reader) or (datum.text.isascii() and datum.text.isdigit())


def _system_values(dataset: Dataset, environment: Environment) -> dict[str, str]:
    config = dataset.config
    return {
        "username": environment.user,
        "npc_name": config.name,
        "creator": config.creator,
        "creation_date": config.creation_date,
        "computer_name": environment.host,
        "response_classes": str(dataset.entries),
    }


def _late_values(intent: Intent, environment: Environment) -> dict[str, str]:
    clock = environment.clock
    return {
        "date": clock.date().isoformat() if clock else "",
        "time": f"{clock.hour:02}:{clock.minute:02}" if clock else "",
        "platform": environment.platform,
        "working_folder": environment.working_folder,
        "description": plain_description(intent),
        "category": intent.category,
    }


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _text(part: str | Datum) -> str:
    return part if isinstance(part, str) else formatted(part.text, part.format) if part.format else part.text


def _percent_encoded(text: str, keep: bytes) -> str:
    return "".join(chr(byte) if byte in _UNRESERVED + keep else f"%{byte:02X}" for byte in encode(text))


def _as_number(value: Any) -> float:
    try:
        return float(value or 0)
    except (TypeError, ValueError, OverflowError):
        return 0
