"""termy's command line.

It is read here and not by a library, because two of the original's flags take a value only if the next word looks like
one, and because importing a library would take a fifth of termy's whole run.
"""

import os
from collections.abc import Sequence

from npc_termy.exits import USAGE, TermyError

SHELLS = ("bash", "zsh", "fish")

HELP = """\
Usage: termy [OPTIONS] [REQUEST]...

Turn English into a shell command, show it and run it. Options come before the
request. With no request, standard input is a script of one request a line.

Asking:
  -y, --yes               Run a sure match without asking (also TERMY_YES=1).
  --print                 Write only the command, and run nothing.
  --shell bash|zsh|fish   As --print, but quoted for that shell's prompt.
  --json                  Write the reply as one line of JSON, and run nothing.
  --npc NAME              Ask another NPC, by its name or its folder.
  --session NAME          Continue this conversation, not the terminal's own.
  -r, --remove-context    Forget the conversation.
  --gateway URL|off       Ask this gateway (also TERMY_GATEWAY), or none.

Setting up:
  --init bash|zsh|fish    Print the script that lets cd and export last.
  --teach PHRASE COMMAND  Learn that PHRASE means COMMAND.
  --taught                List what you have taught.
  --unteach PHRASE        Forget a phrase that you taught.
  --voice on|off          Speak the answers, or stop.

With a language-model fallback, whose commands always ask:
  -g, --generate          Ask only the model.
  -i, --interpreter d|p|h Ask only the dataset, only the model, or (h, the
                          default) the model for what the dataset does not know.
  -d, --decomposer d|p    With p, the model first splits the message.
  -c, --context [N]       Tell it about the system and the names in this folder,
                          in N tokens at most (llm.num_ctx, or 4096).
  -a, --agent             Tell it the conversation's variables, and what "it" is.
  --keep                  Save its last accepted answer, as if you had taught it.

  -h, --help              Show this.
  --version               Show the version.

The exit status is the command's; or 0 for a plain answer, 121 if the request
was not understood, and 122 if a command was proposed but not run."""

_SHORT = {
    "-y": "--yes",
    "-r": "--remove-context",
    "-g": "--generate",
    "-i": "--interpreter",
    "-d": "--decomposer",
    "-c": "--context",
    "-a": "--agent",
    "-h": "--help",
}
# For each of an option's values, its name or its choices.
_VALUES: dict[str, Sequence[str | tuple[str, ...]]] = {
    **dict.fromkeys(("--yes", "--print", "--json", "--remove-context", "--taught", "--generate", "--agent"), ()),
    **dict.fromkeys(("--keep", "--help", "--version"), ()),
    "--shell": [SHELLS],
    "--init": [SHELLS],
    "--npc": ["NAME"],
    "--session": ["NAME"],
    "--gateway": ["URL"],
    "--teach": ["PHRASE", "COMMAND"],
    "--unteach": ["PHRASE"],
    "--voice": [("on", "off")],
    "--interpreter": [("d", "p", "h")],
    "--decomposer": [("d", "p")],
    "--context": ["N"],
}
WITHOUT_A_REQUEST = ("--init", "--teach", "--taught", "--unteach", "--keep", "--voice")
_MOST_DIGITS = 18
_EXCLUSIVE = ("--json", "--print", *WITHOUT_A_REQUEST)


class Options:
    """The options by their long names, and the `words` of the request, which begin at the first that is no option."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.words = list(arguments)
        self._given: dict[str, list[str]] = {}
        while self.words and self.words[0].startswith("-") and self.words[0] != "-":
            if (word := self.words.pop(0)) == "--":
                break
            self._take(word)
        if "--shell" in self:
            self._given["--print"] = []
        chosen = [name for name in _EXCLUSIVE if name in self]
        if len(chosen) > 1:
            raise TermyError(f"{chosen[0]} and {chosen[1]} cannot be used together.", USAGE)
        if self.words and chosen and chosen[0] in WITHOUT_A_REQUEST:
            raise TermyError(f'"{self.words[0]}" is one word too many for {chosen[0]}. Put a phrase in quotes.', USAGE)

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def value(self, name: str, position: int = 0) -> str:
        return "".join(self._given.get(name, [])[position : position + 1])

    @property
    def yes(self) -> bool:
        return "--yes" in self or os.environ.get("TERMY_YES") == "1"

    @property
    def steers_the_model(self) -> bool:
        is_chosen = self.value("--interpreter") in ("d", "p") or self.value("--decomposer") == "p"
        return is_chosen or any(flag in self for flag in ("--generate", "--context", "--agent"))

    def _take(self, word: str) -> None:
        spelt, attached = self._split(word)
        name = _SHORT.get(spelt, spelt)
        following = attached or self.words[:1]
        if name == "--delete-context" or (spelt == "-d" and not attached and following not in (["d"], ["p"])):
            name = "--remove-context"  # what -d meant in earlier versions of the original
        if name not in _VALUES:
            raise TermyError(_unknown(spelt), USAGE)
        is_a_count = "".join(following).isdecimal() and len(following[0]) <= _MOST_DIGITS
        wanted = () if name == "--context" and not is_a_count else _VALUES[name]
        if attached and not wanted:
            raise TermyError(f'{spelt} does not take the value "{attached[0]}".', USAGE)
        self.words[:0] = attached
        values, self.words = self.words[: len(wanted)], self.words[len(wanted) :]
        is_listed = (isinstance(kind, str) or value in kind for kind, value in zip(wanted, values, strict=False))
        if len(values) < len(wanted) or not all(is_listed):
            needs = " ".join(kind if isinstance(kind, str) else "|".join(kind) for kind in wanted)
            raise TermyError(f"Write: {spelt} {needs}", USAGE)
        self._given[name] = values

    def _split(self, word: str) -> tuple[str, list[str]]:
        """The option, and the value in `--npc=bot` or `-ip`. The rest of `-yr` goes back among the words."""
        if word.startswith("--"):
            name, *attached = word.split("=", 1)
            return name, attached
        name, rest = word[:2], word[2:]
        if rest and not _VALUES.get(_SHORT.get(name, "")):
            self.words.insert(0, f"-{rest}")
            return name, []
        return name, [rest] if rest else []


def _unknown(name: str) -> str:
    from difflib import get_close_matches

    hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, _VALUES, n=1, cutoff=0.75))
    return f"There is no option {name}.{hint} See termy --help, or put -- before a request that begins with a dash."
