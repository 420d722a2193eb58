"""Phrases that the user has taught: plain intents in a file of the overlay, which they may also edit by hand."""

import json
import os
import shlex
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import npcforge_core
from npc_termy import screen
from npc_termy.exits import USAGE, TermyError
from npc_termy.options import Options
from npc_termy.reading.reader import TERMINAL, Reader, Reading
from npcforge_core import Npc, NpcForgeError, Reply, write_atomically

_FILE = "dataset/dataset_taught.json"
_PREFIX = "taught."
_LISTED_CHARACTERS = 60
_MEND = "Edit it by hand, or rename it to dataset_mine.json, which loads as well."
# NDF has no escape for "<||". A condition with nothing in it keeps the characters apart until they are rendered.
_OPENER, _BROKEN_OPENER = "<||", "<<||if platform||><||/if||>||"


def serve(npc: Npc, options: Options) -> int:
    if "--teach" in options:
        teach(npc, options.value("--teach"), options.value("--teach", 1))
    elif "--unteach" in options:
        _unteach(npc, options.value("--unteach"))
    else:
        _list(npc)
    return 0


def hint(phrase: str) -> str:
    return f"To teach me: termy --teach {shlex.quote(phrase)} 'COMMAND'"


def teach(npc: Npc, phrase: str, command: str) -> None:
    phrase, command = " ".join(phrase.split()), command.strip()
    if not phrase or not command:
        raise TermyError("Give a phrase and a command, as in: termy --teach 'ship it' 'git push'", USAGE)
    file = add(npc, phrase, new_intent(phrase, command), lambda reply: reply.command == command)
    screen.tell(f'Learnt: "{phrase}" runs {command}')
    screen.note(f"It is kept in {file}")


def new_intent(phrase: str, command: str, text: str = "") -> dict[str, Any]:
    intent: dict[str, Any] = {"id": f"{_PREFIX}{zlib.crc32(os.fsencode(_key(phrase))):08x}", "input": [phrase]}
    if text:
        intent["output"] = text.replace(_OPENER, _BROKEN_OPENER)
    if command:
        intent["tools"] = [{"name": TERMINAL, "arguments": {"command": command.replace(_OPENER, _BROKEN_OPENER)}}]
    return intent


def add(npc: Npc, phrase: str, intent: dict[str, Any], is_right: Callable[[Reply], bool]) -> Path:
    """Put `intent` in the place of whatever `phrase` meant, provided that the phrase then gets the right reply."""
    # An overlay goes by the NPC's name, which for a package is not that of its folder.
    name = npc.folders[0] if npc.folders[0].name.lower() == npc.name else npc.name
    with _locked(npc) as taught:
        taught.remove(phrase)
        if "id" in intent and any(isinstance(each, dict) and each.get("id") == intent["id"] for each in taught.intents):
            del intent["id"]  # the user has kept that entry for other phrases
        taught.intents.append(intent)
        taught.write()
        try:
            with screen.progress() as report:
                reader = Reader(npcforge_core.load(name, progress=report))
            is_learnt = is_right(reader.read(phrase, Reading.start({})).reply)
        except NpcForgeError:
            taught.restore()
            raise
        if not is_learnt:
            taught.restore()
            raise TermyError(f'"{phrase}" would still be read as something else. Try other words.')
    return taught.path


def _unteach(npc: Npc, phrase: str) -> None:
    with _locked(npc) as taught:
        if not taught.remove(phrase):
            raise TermyError(f'You have not taught "{phrase}". termy --taught lists what you have.')
        taught.write()
    screen.tell(f'Forgotten: "{phrase}"')


def _list(npc: Npc) -> None:
    """From the loaded NPC, which can read a file with comments too, but cannot say which examples were added."""
    from textwrap import shorten

    intents = [each for each in npc.intents.values() if each.overlay and (each.tools or each.id.startswith(_PREFIX))]
    own = [phrase for intent in intents for phrase in intent.examples]
    with suppress(TermyError, OSError):
        entries = [each for each in _TaughtFile(npc).intents if isinstance(each, dict) and "adds_to" in each]
        own += [phrase for entry in entries for phrase in _inputs(entry)]
    for phrase in dict.fromkeys(own):
        reply = npc.respond(phrase)
        meaning = reply.command or shorten(reply.response or reply.description, _LISTED_CHARACTERS, placeholder="...")
        screen.answer(f"{' '.join(phrase.split())}\t{meaning}")
    screen.note(f"The file is {npc.folders[1] / _FILE}" if own else f"Nothing yet. {hint('PHRASE')}")


class _TaughtFile:
    def __init__(self, npc: Npc) -> None:
        self.path = npc.folders[1] / _FILE
        self._original = self.path.read_bytes() if self.path.exists() else None
        try:
            self._document: Any = json.loads((self._original or b"").strip() or b'{"ndf": "1.0", "intents": []}')
        except ValueError as error:
            # The NPC has loaded, so this is something that NDF allows and plain JSON does not.
            is_syntax = isinstance(error, json.JSONDecodeError)
            cause = "has comments, trailing commas or no-break spaces" if is_syntax else "is not in UTF-8"
            problem = f"{self.path} {cause}, which termy cannot write back, so it is left as it is."
            raise TermyError(f"{problem} {_MEND}") from error
        intents = self._document.get("intents") if isinstance(self._document, dict) else self._document
        if not isinstance(intents, list):
            raise TermyError(f"{self.path} does not hold a list of intents, so it is left as it is. {_MEND}")
        self.intents: list[Any] = intents

    def remove(self, phrase: str) -> bool:
        """An entry goes with its last phrase, unless the user has given it patterns."""
        is_found = False
        for entry in [each for each in self.intents if isinstance(each, dict)]:
            inputs = _inputs(entry)
            if (kept := [each for each in inputs if _key(str(each)) != _key(phrase)]) != inputs:
                entry["input"], is_found = kept, True
                if not kept and not entry.get("patterns"):
                    self.intents.remove(entry)
        return is_found

    def write(self) -> None:
        text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self.path, text.encode(errors="backslashreplace"))

    def restore(self) -> None:
        if self._original is None:
            self.path.unlink()
        else:
            write_atomically(self.path, self._original)


@contextmanager
def _locked(npc: Npc) -> Iterator[_TaughtFile]:
    """Two terminals may teach at once."""
    import fcntl

    try:
        npc.folders[1].mkdir(parents=True, exist_ok=True)
        with (npc.folders[1] / ".teaching.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield _TaughtFile(npc)
    except OSError as error:
        raise TermyError(f"{error.filename or npc.folders[1]} cannot be written: {error.strerror}.") from error


def _inputs(entry: dict[str, Any]) -> list[Any]:
    inputs = entry.get("input") or []
    return inputs if isinstance(inputs, list) else [inputs]


def _key(phrase: str) -> str:
    """Case matters in an option, as in "ls -R"."""
    words = phrase.strip().rstrip(".!?").split() or [phrase]
    return " ".join(word if word.startswith("-") else word.casefold() for word in words)
