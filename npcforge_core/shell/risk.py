"""How much harm a command can do, judged from the programs that it starts."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from .calls import Call, calls
from .hazard import code_hazards
from .interpreters import Code, code_in
from .parser import parse
from .programs import DESTROYS, HARMLESS_FILES, READING_SED_PROGRAM, READS, STEERING_VARIABLE, SYSTEM_FOLDERS
from .syntax import UNKNOWN, Script, Value, Word

Risk = Literal["read", "change", "destroy"]

_ORDER = ("read", "change", "destroy")
_MAX_DEPTH = 16  # Of scripts inside scripts.


def infer_risk(parts: Sequence[str | Value]) -> Risk:
    """The worst thing that the command is known to do, where anything unknown counts as a change."""
    script = parse(parts)
    risk = _worst(_risks(script, depth=0))
    return "change" if risk == "read" and script.values and code_hazards(script) else risk


def _risks(script: Script, depth: int) -> Iterator[Risk]:
    if script.is_doubtful or any(re.fullmatch(STEERING_VARIABLE, name) for name, _ in script.assignments):
        yield "change"
    for command in script.commands:
        if any(_writes(operator, target) for operator, target in command.redirections):
            yield "change"
        for call in calls(command.words):
            code = code_in(call)
            yield _call_risk(call, code)
            inputs = [word for operator, word in command.redirections if "<<" in operator]
            if code and (source := _shell_source(call, code, inputs)):
                yield _inner_risk(source, depth + 1)


def _inner_risk(source: str, depth: int) -> Risk:
    """The source may come from a value, and so be of any shape. What is too deep to read is taken for the worst."""
    try:
        return _worst(_risks(parse([source]), depth)) if depth < _MAX_DEPTH else "destroy"
    except RecursionError:
        return "destroy"


def _worst(risks: Iterator[Risk]) -> Risk:
    return max(risks, key=_ORDER.index, default="read")


def _writes(operator: str, target: Word) -> bool:
    is_descriptor = operator.endswith("&") and (target.text.isdigit() or target.text == "-")
    return ">" in operator and not is_descriptor and target.text not in HARMLESS_FILES


def _shell_source(call: Call, code: Code, inputs: list[Word]) -> str:
    """The script that the call hands to a shell."""
    if code.reads_input and call.name.endswith(("sh", "su")):
        return "\n".join(word.spelled() for word in inputs)
    return " ".join(word.spelled() for word in code.words) if code.is_shell else ""


def _call_risk(call: Call, code: Code | None) -> Risk:
    path = call.program.spelled()
    name = path.rpartition("/")[2]
    arguments = "".join(" " + ("_".join(word.spelled().split()) or "_") for word in call.arguments) + " "
    destroys = DESTROYS.get(name.partition(".")[0] if name.startswith("mkfs.") else name)
    if destroys is not None and re.search(destroys, arguments):
        return "destroy"
    reads = READS.get(name)
    if reads is None or path.removesuffix(name) not in SYSTEM_FOLDERS or not re.match(reads, arguments):
        return "change"
    if name in ("env", "sudo") and re.search(f" {STEERING_VARIABLE}=", arguments):
        return "change"
    return "change" if code and not all(_only_reads(name, code, word.spelled()) for word in code.words) else "read"


def _only_reads(name: str, code: Code, program: str) -> bool:
    if name == "sed":
        return UNKNOWN not in program and bool(re.fullmatch(READING_SED_PROGRAM, program))
    return not (code.is_shell and UNKNOWN in program)
