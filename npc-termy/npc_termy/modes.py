"""From the options to the work that they ask for."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import npcforge_core
from npc_termy import screen
from npc_termy.exits import USAGE, TermyError
from npc_termy.options import WITHOUT_A_REQUEST, Options
from npc_termy.reading.reader import Reader, Reading
from npcforge_core import Npc, NpcNotFoundError, StateError

if TYPE_CHECKING:
    from npc_termy.remote.reader import RemoteReader
    from npc_termy.stored.memory import Memory


def serve(options: Options) -> int:
    if "--version" in options:
        screen.answer(f"termy, version {npcforge_core.__version__}")
        return 0
    if "--gateway" in options:
        os.environ["TERMY_GATEWAY"] = options.value("--gateway") or "off"  # for commands that call termy again
    npc, name = _load(_wanted(options), options)

    if "--teach" in options or "--taught" in options or "--unteach" in options:
        from npc_termy.stored import teaching

        return teaching.serve(npc, options)
    if "--keep" in options:
        from npc_termy.stored.keeping import keep

        return keep(npc, _memory(name, options))
    if "--voice" in options:
        from npc_termy.speech import switch_voice

        return switch_voice(npc, options.value("--voice"))
    remote = _remote_reader(npc, name, options)
    if "--remove-context" in options:
        memory = _memory(name, options)
        if remote:
            with suppress(StateError):  # a damaged conversation is forgotten all the same
                remote.forget(memory.recall())
        memory.forget()
        if not options.words:
            screen.note("The conversation is forgotten.")
            return 0
    return _answer(npc, name, options, remote)


def _wanted(options: Options) -> str:
    return options.value("--npc") or os.environ.get("TERMY_NPC") or "termy"


def _load(name: str, options: Options) -> tuple[Npc, str]:
    """The NPC and the name that it is installed under. One that only a gateway has borrows termy's tools."""
    with screen.progress() as report:
        try:
            npc = npcforge_core.load(name, progress=report)
        except NpcNotFoundError:
            is_asking = not any(each in options for each in WITHOUT_A_REQUEST)
            if not (is_asking and _gateway_url(None, options) and re.fullmatch(r"\w[\w-]*", name)):
                raise
            return npcforge_core.load("termy", progress=report), name.lower()
    if npc.name == "termy" != name:  # commands that call termy again can reach a user's own termy only by its path
        os.environ["TERMY_NPC"] = str(npc.folders[0])
    return npc, npc.name


def _gateway_url(npc: Npc | None, options: Options) -> str:
    """Empty if there is none, or if a flag steers the fallbacks, which a gateway cannot be told."""
    url = os.environ.get("TERMY_GATEWAY", "").strip()
    if not url and npc and (configured := npc.config.options.get("gateway", {}).get("url")):
        # Only the user's own overlay may say where their requests and their key go.
        with suppress(OSError):
            is_own = b'"url"' in (npc.folders[1] / "config.json").read_bytes()
            url = str(configured) if is_own else ""
    return "" if url == "off" or options.steers_the_model else url


def _remote_reader(npc: Npc, name: str, options: Options) -> "RemoteReader | None":
    if not (url := _gateway_url(npc, options)):
        return None
    from npc_termy.remote.gateway import Gateway
    from npc_termy.remote.reader import RemoteReader

    return RemoteReader(_local_reader(npc, options), Gateway(url, name))


def _answer(npc: Npc, name: str, options: Options, remote: "RemoteReader | None") -> int:
    if options.words:
        lines = [(0, _from_arguments(options.words))]
    else:
        from npc_termy.interaction.script import read_lines

        lines = read_lines()
    texts = [text for _, text in lines]
    if not any(map(str.strip, texts)):
        raise TermyError('Say what you want, as in: termy "show me the current date and time"', USAGE)
    reader = remote or _local_reader(npc, options)
    if remote:
        remote.choose_what_is_kept(options, texts)

    if "--json" in options:
        return _write_json(reader, texts, _memory(name, options) if "--session" in options else None)
    if "--print" in options:
        from npc_termy.interaction.printing import print_command

        return print_command(reader, texts, _memory(name, options).recall(), options.value("--shell"))

    from npc_termy.shell.running import Runner

    runner = Runner(npc, _memory(name, options), yes=options.yes)
    if not options.words:
        from npc_termy.interaction.keyboard import give_stdin_back

        give_stdin_back()
    if len(lines) > 1 or lines[0][0] > 1:
        from npc_termy.interaction.script import run_script

        return run_script(reader, runner, lines)
    from npc_termy.interaction.exchange import Exchange

    place = [word for flag in ("--npc", "--session") if flag in options for word in (flag, options.value(flag))]
    return Exchange(reader, runner, place).handle(lines[0][1])


def _write_json(reader: Reader, texts: Sequence[str], memory: "Memory | None") -> int:
    start = memory.recall() if memory else {}
    reading = reader.read_all(texts, Reading.start(start))
    if memory:
        memory.record(start, reading.reply)
    command = None if reading.has_placeholders else reading.reply.command
    sys.stdout.write(json.dumps(reading.reply.to_dict() | {"command": command}) + "\n")
    return 0


def _memory(npc: str, options: Options) -> "Memory":
    from npc_termy.stored.memory import Memory

    if "--session" in options:
        os.environ["TERMY_SESSION"] = options.value("--session")  # for commands that call termy again
        return Memory(npc, options.value("--session"))
    return Memory(npc, os.environ.get("TERMY_SESSION") or None)


def _from_arguments(words: Sequence[str]) -> str:
    """The shell has taken the quotes off `termy create "my notes.txt"`, so they are put back."""

    def is_one_value(word: str) -> bool:
        has_own_quotes = len(word) > 1 and word[0] == word[-1] == '"' and '"' not in word[1:-1]
        return not has_own_quotes and (word.split() != [word] or ";" in word.strip(";"))

    if len(words) == 1:
        return words[0]
    return " ".join(npcforge_core.quote_value(word) if is_one_value(word) else word for word in words)


def _local_reader(npc: Npc, options: Options) -> Reader:
    if npc.can_escalate:
        from npc_termy.fallback.reader import FallbackReader

        return FallbackReader(npc, options)
    if options.steers_the_model or "--interpreter" in options:
        from npc_termy.fallback.absence import explain_absence

        explain_absence(npc, options, _wanted(options))
    return Reader(npc)
