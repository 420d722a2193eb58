"""Reading the pages in a tldr-pages zip."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from npcforge_core import NpcForgeError
from npcforge_core.limits import FILE_BYTES

# The release has pages/ beside its translations, a repository's archive has it one level down, and the English-only
# release has the platforms at the top.
_PAGE = re.compile(r"(?:(?:[^/]+/)?pages(?:\.en)?/)?(?P<platform>\w+)/(?P<name>[^/]+)\.md")
_EXAMPLE = re.compile(r"^- (.+)\n\s*^`(.+)`[ \t]*$", re.MULTILINE)
_MNEMONIC = re.compile(r"(`[^`]*`)|\[([A-Za-z0-9]+)\]")
_INTERACTIVE = "[Interactive]"


class Example(NamedTuple):
    description: str
    command: str
    is_interactive: bool
    """Whether it is typed at the program's own prompt."""


class Page(NamedTuple):
    name: str
    title: str
    summary: str
    link: str
    examples: list[Example]


def read_pages(archive: Path | IO[bytes], origin: str, platform: str) -> list[Page]:
    """The common pages and those of `platform`, which replace common ones of the same name."""
    try:
        with zipfile.ZipFile(archive) as files:
            found = [(place, member) for member in files.infolist() if (place := _PAGE.fullmatch(member.filename))]
            members = {
                place["name"]: member
                for folder in ("common", platform)
                for place, member in found
                if place["platform"] == folder
            }
            if sum(member.file_size for member in members.values()) > FILE_BYTES:
                raise NpcForgeError(f"The pages in {origin} are past the limit of {FILE_BYTES >> 20} MB.")
            texts = {name: files.read(members[name]).decode("utf-8-sig", "replace") for name in sorted(members)}
    except OSError as error:
        raise NpcForgeError(f"{origin} cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise NpcForgeError(f"{origin} is not a zip file, or is damaged. Get tldr.zip again.") from error
    pages = [page for name, text in texts.items() if (page := _parse(name, text.replace("\r\n", "\n")))]
    if not pages:
        raise NpcForgeError(f"{origin} holds no tldr pages. They are files such as pages/common/tar.md.")
    return pages


def _parse(name: str, text: str) -> Page | None:
    if not (title := re.search(r"^# +(\S.*)", text, re.MULTILINE)):
        return None
    notes = [line.strip() for line in re.findall(r"^> (.+)", text, re.MULTILINE)]
    summary = " ".join(note for note in notes if not note.startswith("More information"))
    link = re.search(r"^> More information: <(\S+)>", text, re.MULTILINE)
    examples = [
        Example(_plain(description.replace(_INTERACTIVE, "")), command, _INTERACTIVE in description)
        for description, command in _EXAMPLE.findall(text)
    ]
    return Page(name, title[1].strip(), _plain(summary), link[1] if link else "", examples)


def _plain(text: str) -> str:
    """Drop the brackets of "e[x]tract", but not those in `code`."""
    return _MNEMONIC.sub(lambda found: found[1] or found[2], text).strip().removesuffix(":")
