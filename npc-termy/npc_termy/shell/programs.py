"""Which of a command's programs are not installed, and the packages that have them."""

import json
import os
import re
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from npcforge_core import Npc, read_command

_BUILTINS = """
. : [ alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable eval exec
exit export false fc fg getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read
readarray readonly return set shift shopt source suspend test time times trap true type typeset ulimit umask unalias
unset wait
"""
BUILTINS = frozenset(_BUILTINS.split())
_INSTALLERS = {"apt": "apt install", "dnf": "dnf install", "pacman": "pacman -S", "brew": "brew install"}
_SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/sbin", "/sbin")  # sudo looks there, whatever the PATH is
# It may choose among programs, install one, or change where they are looked for.
_PROVIDES_FOR_ITSELF = r"\|\|(?! exit)|\b(command -v|which|type|hash|source|install|elif|else|PATH=)|(^|[;&] *)\. "
_DEFAULTED = r'"\$\{(\w+):-(\w+)\}"'  # as in "${EDITOR:-nano}"
_FUNCTION = r"(?m)^\s*(?:function\s+([\w:.-]+)|([\w:.-]+)\s*\(\s*\))"


def functions_of(npc: Npc) -> set[str]:
    """The shell functions that termy's helpers define, and the scripts of the NPC and its members."""
    scripts = [script for folder in npc.folders for script in folder.glob("scripts/*.sh")]
    names = {name for member in npc.members.values() for name in functions_of(member)}
    for script in [*scripts, Path(__file__).with_name("scripts") / "helpers.bash"]:
        with suppress(OSError):
            names |= {"".join(found) for found in re.findall(_FUNCTION, script.read_text("utf-8", "replace"))}
    return names - BUILTINS


def missing(command: str, functions: Collection[str], *, even_optional: bool = False) -> list[str]:
    facts = read_command(re.sub(_DEFAULTED, lambda found: found[0] if os.environ.get(found[1]) else found[2], command))
    names = [call[0] for call in facts.calls]
    if not even_optional and re.search(_PROVIDES_FOR_ITSELF, command):
        names = [] if "||" in command else names[:1]
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), *_SYSTEM_FOLDERS * ("sudo" in names)])
    defined = {*BUILTINS, *functions, *facts.functions}
    return [
        name
        for name in dict.fromkeys(names)
        if re.fullmatch(r"\w[\w.+-]*", name, re.ASCII) and name not in defined and not shutil.which(name, path=path)
    ]


def how_to_install(program: str) -> str:
    if found := shutil.which(program, path=os.pathsep.join(_SYSTEM_FOLDERS)):
        return f"{program} is not on your PATH. It is installed as {found}."
    known = json.loads(Path(__file__).with_name("packages.json").read_bytes())["programs"].get(program, {})
    packages = dict.fromkeys(_INSTALLERS, known) if isinstance(known, str) else known
    managers = ["brew"] if sys.platform == "darwin" else list(filter(shutil.which, _INSTALLERS))
    if manager := next((each for each in managers if each in packages), None):
        sudo = "sudo " if manager != "brew" and os.geteuid() else ""
        package = packages[manager]
        return f"{program} is not installed. It is in the package {package}: {sudo}{_INSTALLERS[manager]} {package}"
    if packages and not managers:
        return f"{program} is not installed. Its package is usually called {next(iter(packages.values()))}."
    return f"{program} is not installed."
