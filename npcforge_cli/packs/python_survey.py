"""A script that writes the standard library's public names, signatures and summaries to a JSON file.

It runs in a process of its own, because importing hundreds of modules changes the one that does it.
"""

import importlib
import inspect
import json
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

# These open a window or a browser, print or run when imported, or are not for calling.
_SKIPPED = frozenset(
    [
        *("antigravity", "this", "idlelib", "tkinter", "turtle", "turtledemo", "test", "tests", "lib2to3"),
        *("distutils", "ensurepip", "encodings", "pydoc_data", "posix", "nt", "posixpath", "ntpath", "genericpath"),
    ]
)
_LONGEST_SUMMARY = 400

Record = tuple[str, str, str, str]
"""A dotted name, its kind, its signature and its summary."""


class _Unprinted:
    def __repr__(self) -> str:
        return "..."


def survey() -> Iterator[Record]:
    for name, module in _modules([*sorted(sys.stdlib_module_names), "os.path"]):
        prefix = "" if name == "builtins" else f"{name}."
        yield from _record(name, "module", module)
        for own_name, value in _members(module):
            if inspect.isclass(value):
                yield from _record(prefix + own_name, "class", value)
                if value.__name__ == own_name:  # typing.Text only repeats str
                    yield from _methods(prefix + own_name, value)
            elif inspect.isroutine(value):
                yield from _record(prefix + own_name, "function", value)


def _modules(names: list[str]) -> Iterator[tuple[str, ModuleType]]:
    for name in names:
        if any(part.startswith("_") or part in _SKIPPED for part in name.split(".")):
            continue
        try:
            module = importlib.import_module(name)
        except Exception:  # noqa: BLE001 (a module of another platform fails in a way of its own)
            continue
        yield name, module
        yield from _modules([f"{name}.{each.name}" for each in pkgutil.iter_modules(getattr(module, "__path__", []))])


def _members(module: ModuleType) -> Iterator[tuple[str, Any]]:
    exported = getattr(module, "__all__", None)
    parent = sys.modules.get(module.__name__.rpartition(".")[0])
    for name in sorted(set(exported or vars(module))):
        value = getattr(module, name, None)
        # asyncio.run is known by that name, and not as asyncio.runners.run.
        if name.startswith("_") or value is None or getattr(parent, name, None) is value:
            continue
        home = str(getattr(value, "__module__", None) or module.__name__)
        if exported or home.lstrip("_").startswith(module.__name__) or (module.__name__, name) == ("builtins", "open"):
            yield name, value


def _methods(name: str, owner: type) -> Iterator[Record]:
    # Path.glob and Path.with_suffix are both Path's; what an exception inherits from BaseException is not its own.
    family = [base for base in owner.__mro__ if base is owner or base.__module__ == owner.__module__ != "builtins"]
    for method in sorted({each for base in family for each in vars(base) if not each.startswith("_")}):
        if inspect.isroutine(value := getattr(owner, method, None)):
            yield from _record(f"{name}.{method}", "method", value)


def _record(name: str, kind: str, value: Any) -> Iterator[Record]:
    text = value.__doc__ if kind == "class" else inspect.getdoc(value)
    lines = inspect.cleandoc(text).splitlines() if isinstance(text, str) else []
    signature = "" if kind == "module" else _signature(value)
    # A function written in C may open its docstring with its signatures, and say what it does after an arrow.
    opening = re.compile(rf"(?:\w+\.)?{re.escape(name.rpartition('.')[2])}(\(.*?\))\s*(?:-+>|--|$)\s*(.*)")
    result = ""
    while lines and (found := opening.match(lines[0].strip())):
        signature, result, lines = signature or found[1], result or found[2], lines[1:]
    paragraph = " ".join("\n".join(lines).strip().split("\n\n")[0].split())
    paragraph = paragraph or result.removeprefix("None.").strip()
    if len(paragraph) > _LONGEST_SUMMARY:
        whole_sentences = paragraph[:_LONGEST_SUMMARY].rpartition(". ")[0]
        paragraph = f"{whole_sentences}." if whole_sentences else f"{paragraph[:_LONGEST_SUMMARY]}..."
    if " " in paragraph:
        yield name, kind, signature, paragraph


def _signature(value: Any) -> str:
    try:
        signature = inspect.signature(value)
    except Exception:  # noqa: BLE001 (it evaluates the defaults of functions written in C, which can raise anything)
        return ""
    parameters = [
        # The repr of any other default may hold an address, or the whole environment.
        each
        if each.default is each.empty or isinstance(each.default, str | bytes | int | float | None)
        else each.replace(default=_Unprinted())
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    return str(signature.replace(parameters=parameters))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(list(survey())), encoding="utf-8")
