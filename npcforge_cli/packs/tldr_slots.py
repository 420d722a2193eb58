"""Turning a command's placeholders into slots, so that an example value is asked about and never run."""

import re
from collections import Counter
from typing import Any

from npcforge_cli.packs.placeholders import Part, Placeholder, as_shown
from npcforge_cli.packs.wording import without_tags

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_ONE_OF = r"(?:[a-z]+_)*(?:{})_?\d?"

# The first that fits the whole example, ignoring case, gives the type.
_TYPES = [
    (kind, re.compile(shape, re.IGNORECASE))
    for kind, shape in (
        ("number", r"(0|[1-9]\d*)(\.\d*[1-9])?"),
        ("url", r"https?://\S+"),
        ("text", r".*(\s|://|[*?$^\\%=\[({<\"']).*|[-+].*"),
        ("path", r"(\.{0,2}|~)/.*|path/to.*"),
        ("email", r"\w[\w.+-]*@example\.(com|org)|" + _ONE_OF.format("email|email_address")),
        ("host", r"([\w-]+\.)*example\.(com|org|net)|\d+(\.\d+){3}|localhost"),
        ("host", _ONE_OF.format("host|hostname|domain|domain_name|ip|ip_address")),
        ("port", _ONE_OF.format("port|port_number")),
        ("number", _ONE_OF.format("n|count|pid|seconds|minutes|days|milliseconds|width|height|percent") + "|number"),
        ("path", r"[\w-]*[a-z][\w-]*(\.[a-z]\w{0,4})+|" + _ONE_OF.format("file|filename|file_name|dir|directory|path")),
        ("text", r".*(command|message|text|string|pattern|regex|query|title|description|comment|passw|secret).*"),
        ("text", r".*(expression|arg|option|flag|url|uri|search|keyword|value|prompt|body|subject|date|time).*"),
        ("word", r"[\w.-]+"),
    )
]
# In {{name|id}} the alternatives are kinds of value; in {{json|yaml}} they are the values.
_KIND_OF_VALUE = re.compile(
    r"path/to|(\b|_)(\w*name|u?u?id|pid|url|ip|host|address|number|path|file|directory|commit|branch|tag)\d?\b"
)
_COMMAND_POSITION = re.compile(r"(^|[|;&]|(?<!=)\(|\b(then|do|else))\s*$")


def with_slots(parts: list[Part], *, needs_several: bool) -> tuple[str, dict[str, dict[str, Any]]]:
    """Return the command with tags for its placeholders, and the slots that they name.

    With `needs_several` a list takes at least two values, so "merge a.pdf b.pdf" does not write over b.pdf.
    """
    builder = _Builder(parts, needs_several)
    return builder.command, builder.slots


class _Builder:
    def __init__(self, parts: list[Part], needs_several: bool) -> None:
        self.command = ""
        self.slots: dict[str, dict[str, Any]] = {}
        self._needs_several = needs_several
        self._shown = as_shown(parts)
        self._repeats = Counter(part.example for part in parts if isinstance(part, Placeholder))
        self._met: Counter[str] = Counter()
        self._markup: dict[str, str] = {}
        for position, part in enumerate(parts):
            self.command += part if isinstance(part, str) else self._fill(part.example, str(parts[position + 1]))

    def _fill(self, example: str, following: str) -> str:
        self._met[example] += 1
        # A name that comes twice is one value; the two halves of {{100}}x{{100}} are not.
        if example not in self._markup or not re.search("[A-Za-z]", example):
            self._markup[example] = self._new_markup(example)
        is_whole_word = following[:1] in ("", " ", ";", ")")
        # The engine quotes a value as one word, which a whole command line is not.
        return "eval " * (is_whole_word and self._is_command_line(example)) + self._markup[example]

    def _is_command_line(self, example: str) -> bool:
        is_quoted = self.command.count("'") % 2 or self.command.count('"') % 2
        looks_like_one = re.fullmatch(r"\w*command\w*|\w+_source|[a-z]\w* [^.].*", example) and "..." not in example
        return bool(looks_like_one and not is_quoted and _COMMAND_POSITION.search(self.command))

    def _new_markup(self, example: str) -> str:
        question = self._question(example)
        if "|" in example and " | " not in example:
            return f"<||{self._declare('choice', _choice(example.split('|')) | {'ask': question})}||>"
        if not (listed := re.fullmatch(r"\"?([^\s,\"]+)\"?([ ,]).*\.\.\.", example)):
            kind = _type_of(example)
            return f"<||{self._declare(_name_of(example, kind), {'type': kind, 'ask': question})}||>"

        item, separator = listed.groups()
        kind = _type_of(item)
        if separator == ",":  # a list with commas is one word anyway
            return f"<||{self._declare(_name_of(item, kind), {'type': 'text', 'ask': question})}||>"
        kind = {"path": "glob", "text": "word"}.get(kind, kind)
        slots: list[dict[str, Any]] = [{"type": kind, "ask": question}]
        if self._needs_several:
            slots.append({"type": kind, "ask": self._question(example, "What else")})
        slots[-1]["many"] = True
        return " ".join(f"<||{self._declare(_name_of(item, kind), slot)}||>" for slot in slots)

    def _question(self, example: str, opening: str = "What") -> str:
        is_counted = self._repeats[example] > 1 and not re.search("[A-Za-z]", example)
        which = f"the {_ORDINALS[self._met[example] - 1]} " if is_counted and self._met[example] <= 8 else ""
        return without_tags(f'{opening} goes in place of {which}"{example}" in `{self._shown}`?')

    def _declare(self, stem: str, slot: dict[str, Any]) -> str:
        name, number = stem, 1
        while name in self.slots:
            number += 1
            name = f"{stem}_{number}"
        self.slots[name] = slot
        return name


def _type_of(example: str) -> str:
    return next((kind for kind, shape in _TYPES if shape.fullmatch(example)), "text")


def _name_of(example: str, kind: str) -> str:
    name = re.fullmatch(r"(?:/?path/to/(?:.*/)?)?([a-z][a-z_]{0,30}[a-z])_?\d?(?:\.\w+)*", example.lower())
    return name[1] if name and name[1] not in ("if", "else", "not", "example") else kind


def _choice(options: list[str]) -> dict[str, Any]:
    listed = [option for option in options if option not in ("", "...")]
    if any(_KIND_OF_VALUE.search(option) for option in listed if not option.startswith("-")):
        kinds = set(map(_type_of, listed))
        return {"type": kinds.pop() if len(kinds) == 1 else "text"}
    if not all(re.fullmatch(r"-{0,2}\w[\w.+-]*", option) for option in listed):
        return {"type": "text"}
    # Phrases are matched whatever their case, so {{k|K}} cannot be listed.
    values = {option.lstrip("-").lower(): option for option in listed}
    if not values or len(values) < len(listed):
        return {"type": "text"}
    values |= {option.lower(): option for option in listed}
    # A page seldom lists every value that a program takes, so another word is allowed too.
    return (
        {"values": values} if all(option.startswith("-") for option in listed) else {"type": "word", "values": values}
    )
