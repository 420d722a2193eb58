"""A pack from tldr-pages: an intent for each example, and one that says what each program is."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from npcforge_cli.packs.placeholders import as_shown, parse_command
from npcforge_cli.packs.store import Contents, Progress
from npcforge_cli.packs.tldr_pages import Example, Page, read_pages
from npcforge_cli.packs.tldr_slots import with_slots
from npcforge_cli.packs.wording import Inputs, has_tag, without_tags
from npcforge_core.text.patterns import escape

CREDIT = (
    "Adapted from tldr-pages (https://github.com/tldr-pages/tldr), by the tldr-pages team and contributors, "
    "under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)."
)

_FOLDERS = {"darwin": "osx", "win32": "windows"}
_KEYSTROKE = re.compile(r"^<[^<(]|^<<>|<(Enter|Esc|Tab|Space|(Ctrl|Alt|Shift|Super) [^>]+|Arrow\w+|F\d+)>")
_ASIDE = re.compile(r"\s+\([^()]*\)")
# The pages say these of nearly every value, and people never do.
_PADDING = re.compile(r"\b(specific|specified|given|particular) (?!(by|in|as|with)\b)")
_LIKE_A_VALUE = re.compile(r"[./]\w")
_SEVERAL = re.compile(r"\b(multiple|several|two or more|merge|concatenate|combine|join)\b", re.IGNORECASE)
_EXAMPLES_IN_OVERVIEW = 3


def tldr_pack(archive: Path | IO[bytes], origin: str, progress: Progress) -> Contents:
    platform = _FOLDERS.get(sys.platform, sys.platform.rstrip("0123456789"))
    pages = read_pages(archive, origin, platform)
    progress(f"Converting {len(pages):,} pages")
    # Only GNU's versions of the basic programs have long options.
    converter = _Converter(long_options=platform == "linux")
    return Contents([intent for page in pages for intent in converter.intents(page)], origin, CREDIT, is_generated=True)


class _Converter:
    def __init__(self, *, long_options: bool) -> None:
        self._long_options = long_options
        self._inputs = Inputs()

    def intents(self, page: Page) -> Iterator[dict[str, Any]]:
        program = page.title.split()[0]
        # An alias page only points to another page, whose own examples answer better.
        examples = [each for each in page.examples if program == "tldr" or not each.command.startswith("tldr ")]
        questions = [f"what is {page.title}", f"what does {page.title} do", f"{page.title} examples"]
        if page.summary and (questions := self._inputs.claim(*questions)):
            yield {
                "id": f"tldr/{page.name}",
                "category": program,
                "input": questions,
                # Otherwise this would answer whatever names the program, even a value that was asked for.
                "counter_examples": [page.title],
                "output": self._overview(page, examples),
            }
        for number, example in enumerate(examples, 1):
            action = self._action(page, example)
            requests = self._requests(page, example, number)
            # A pattern uses up its own words, so that "mkfs.ext4" or "I/O" is not taken for the path.
            literal = [each for each in requests if "slots" in action and _LIKE_A_VALUE.search(each)]
            yield {
                "id": f"tldr/{page.name}/{number}",
                "category": program,
                "description": without_tags(f"{page.title}: {example.description}."),
                "input": requests,
                **({"patterns": list(map(escape, literal))} if literal else {}),
                **action,
            }

    def _overview(self, page: Page, examples: list[Example]) -> str:
        lines = [f"{page.title}: {page.summary}"]
        for example in examples[:_EXAMPLES_IN_OVERVIEW]:
            command = as_shown(parse_command(example.command, long_options=self._long_options))
            lines += [f"  {example.description}:", f"    {command}"]
        return without_tags("\n".join([*lines, f"More: {page.link}"] if page.link else lines))

    def _requests(self, page: Page, example: Example, number: int) -> list[str]:
        """One input, which names the program, so it is this example's own even where many pages say "Display help".

        A request without the name still resembles it, and then competes fairly with other programs' examples.
        """
        request = _request(example.description)
        return (
            self._inputs.claim(f"{page.title} {_PADDING.sub('', request)}")
            or self._inputs.claim(f"{page.title} {example.description}")
            or self._inputs.claim(f"{page.name} {request} ({number})")
        )

    def _action(self, page: Page, example: Example) -> dict[str, Any]:
        parts = parse_command(example.command, long_options=self._long_options)
        shown = as_shown(parts)
        own_text = "x".join(part for part in parts if isinstance(part, str))
        if _KEYSTROKE.search(own_text) or (shown.startswith("<") and _KEYSTROKE.search(shown)):
            return {"output": without_tags(f"In {page.title}, press: {shown}")}
        if example.is_interactive:
            return {"output": without_tags(f"At the prompt of {page.title}, type: {shown}")}
        if has_tag(own_text):
            return {"output": without_tags(f"Type this, with no space after the <: {shown}")}
        command, slots = with_slots(parts, needs_several=bool(_SEVERAL.search(example.description)))
        tools = [{"name": "run_in_terminal", "arguments": {"command": command}}]
        return {"slots": slots, "tools": tools} if slots else {"tools": tools}


def _request(description: str) -> str:
    """The description as someone would type it: with no aside, no quote and nothing that ends a request early."""
    text = re.sub(r"[;!?](?=\s|$)", ",", _ASIDE.sub("", description).replace("`", "").replace('"', ""))
    return text[:1].lower() + text[1:] if text[1:2].islower() else text
