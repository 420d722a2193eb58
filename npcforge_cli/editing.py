"""Changing a JSON file that its owner also edits by hand, so that their comments stay."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core import NpcForgeError, write_atomically
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_document, read_text, without_comments, without_trailing_commas
from npcforge_core.ndf.schema import load_schema

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
_GONE = object()


def ndf_versions() -> list[str]:
    """Those that can be read. The last is the one to write."""
    return list(load_schema("config")["properties"]["ndf"]["enum"])


class EditedFile:
    """A file of NDF. One that does not exist yet holds an empty object."""

    def __init__(self, path: Path) -> None:
        self._path, report = path, Report()
        self._original = path.read_bytes() if path.exists() else None
        document = None if self._original is None else read_document(path, report)
        report.raise_errors()
        self._text = (document and read_text(path, report)) or ""
        self.value: Any = document.value if document else {}
        version = self.value.get("ndf") if isinstance(self.value, dict) else None
        if version and str(version) not in ndf_versions():
            raise NpcForgeError(f"{path} has format version {version}, not {ndf_versions()[-1]}. Upgrade NPC-Forge.")

    def holding(self, value: Any) -> bytes:
        return with_value(self._text, value).encode(errors="backslashreplace")

    def write(self, value: Any) -> None:
        write_atomically(self._path, self.holding(value))

    def restore(self) -> None:
        if self._original is None:
            self._path.unlink()
        else:
            write_atomically(self._path, self._original)


def with_value(text: str, value: Any) -> str:
    """`text`, changed to hold `value`. A comment goes only when the object or list that it stands in does."""
    source = _Source(text)
    if not source.strict.strip():
        return f"{text.rstrip()}\n{_dumped(value, '')}\n".lstrip()
    start = source.skip_gap(0)
    end = source.value_at(start)[1]
    return f"{text[:start]}{source.changed(start, value, '')}{text[end:].rstrip()}\n"


class _Member(NamedTuple):
    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.uncommented = without_comments(text)
        self.strict = without_trailing_commas(self.uncommented)

    def skip_gap(self, position: int) -> int:
        return _GAP.match(self.strict, position).end()  # type: ignore[union-attr]

    def value_at(self, start: int) -> tuple[Any, int]:
        return _DECODER.raw_decode(self.strict, start)

    def changed(self, start: int, new: Any, indent: str) -> str:
        """The text that takes the place of the value at `start`."""
        old, end = self.value_at(start)
        if json.dumps(old) == json.dumps(new):
            return self.text[start:end]
        if type(old) is not type(new) or self.text[start:end] == self.uncommented[start:end]:
            return _dumped(new, indent)

        members, inner = list(self._members(start)), f"{indent}  "
        successors, added = _paired(members, new)
        left = len(added) + sum(each is not _GONE for each in successors)
        result, position = self.text[start], start + 1
        for member, successor in zip(members, successors, strict=True):
            result, position = _joined(result, self._gap(position, member.start)), member.end
            if successor is not _GONE:
                left -= 1
                result += self.text[member.start : member.value_start]
                result += self.changed(member.value_start, successor, inner) + "," * bool(left)
        result = _joined(result, self._gap(position, end - 1))
        if added:
            lines = ",\n".join(f"{inner}{label}{_dumped(each, inner)}" for label, each in added)
            result = f"{result.rstrip()}\n{lines}\n{indent}"
        return result + self.text[end - 1]

    def _members(self, opening: int) -> Iterator[_Member]:
        end = opening + 1
        while self.strict[start := self.skip_gap(end)] not in "]}":
            key, after_key = self.value_at(start) if self.strict[opening] == "{" else (None, start)
            value, end = self.value_at(value_start := self.skip_gap(after_key))
            yield _Member(key, value, start, value_start, end)

    def _gap(self, start: int, end: int) -> str:
        """What stands between two members, without their comma."""
        return "".join(self.text[at] for at in range(start, end) if self.uncommented[at] != ",")


def _paired(members: list[_Member], new: Any) -> tuple[list[Any], list[tuple[str, Any]]]:
    """What becomes of each member; and the values to append, each with the text of its key."""
    if isinstance(new, dict):
        keys = {member.key for member in members}
        added = [(f"{_dumped(key, '')}: ", value) for key, value in new.items() if key not in keys]
        return [new.get(member.key, _GONE) for member in members], added
    successors, rest = [], list(new)
    for number, member in enumerate(members):
        is_gone = len(members) - number > len(rest) and rest[:1] != [member.value]
        successors.append(_GONE if is_gone else rest.pop(0))
    return successors, [("", value) for value in rest]


def _joined(text: str, gap: str) -> str:
    """A member that is taken out leaves no blank line."""
    return text.rstrip() + gap if gap.startswith("\n") else text + gap


def _dumped(value: Any, indent: str) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", f"\n{indent}")
