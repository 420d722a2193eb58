"""The tools that a client offers, and what it says about calling them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from npcforge_gateway.bodies import expect, optional
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.transcript import Transcript

# A terminal tool's name is made of these words alone, with one from the first set.
_MEANS_TERMINAL = {"terminal", "shell", "bash", "zsh", "sh", "command", "cmd", "exec", "powershell"}
_TERMINAL_WORDS = _MEANS_TERMINAL | {"run", "execute", "in", "local", "tool"}
_COMMAND_PARAMETERS = ("command", "cmd", "commands", "command_line", "commandLine", "CommandLine", "script")

_POSIX_SHELLS = ("bash", "zsh", "dash", "ksh", "sh", "wsl")
_SHELLS = "|".join(
    [*_POSIX_SHELLS, "powershell", "pwsh", r"cmd(?=\.exe)", "command prompt", "fish", "nushell", "t?csh"]
)
_MENTIONED = re.compile(rf"(?<![.\w])({_SHELLS})\b", re.IGNORECASE)
_NAMED = re.compile(rf"\b({_SHELLS}|cmd|nu)\b", re.IGNORECASE)
_STATED = re.compile(r"(?:and shell|persistent|to execute(?: Windows)?) +(.{1,80}?)(?:\.? |$)", re.MULTILINE)
_SYSTEM = re.compile(r"optimized for (\w+)")
_PLATFORMS = {"linux": "linux", "macos": "macos", "darwin": "macos", "windows": "windows", "win32": "windows"}


class ClientTool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]

    @property
    def properties(self) -> Mapping[str, Any]:
        properties = self.parameters.get("properties")
        return properties if isinstance(properties, dict) else {}

    @property
    def command_parameter(self) -> str | None:
        """Where the command goes, if this is a terminal tool."""
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", self.name.replace("PowerS", "Powers"))}
        if not (words <= _TERMINAL_WORDS and words & _MEANS_TERMINAL):
            return None
        if not self.properties:
            return "command"
        return next((name for name in _COMMAND_PARAMETERS if name in self.properties), None)


class Offer(NamedTuple):
    tools: Mapping[str, ClientTool] | None
    """Those that may be called. With None the client has said nothing, and any may be."""
    terminal: ClientTool | None = None
    shell: str = ""
    """The terminal's, if it is known."""
    platform: str | None = None
    demands_a_call: bool = False
    takes_many_calls: bool = True

    @property
    def has_posix_shell(self) -> bool:
        return self.shell in _POSIX_SHELLS if self.shell else self.platform != "windows"


def read_offer(body: Mapping[str, Any], transcript: Transcript) -> Offer:
    listed = optional(body, "tools", list)
    tools = {tool.name: tool for n, entry in enumerate(listed or ()) if (tool := _tool(entry, f"tools[{n}]"))}
    allowed, demands_a_call = _choice(body.get("tool_choice"), tools)

    # The machine is the same whichever tools this one request allows.
    hint = _SYSTEM.search(described.description) if (described := _terminal(tools)) else None
    platform = _PLATFORMS.get((transcript.system or (hint[1] if hint else "")).lower())
    terminal = _terminal(allowed)
    says_nothing = listed is None and body.get("tool_choice") != "none" and not body.get("functions")
    return Offer(
        None if says_nothing else allowed,
        terminal,
        _shell(terminal, transcript.shell, platform) if terminal else "",
        platform,
        demands_a_call,
        optional(body, "parallel_tool_calls", bool) is not False,
    )


def _tool(entry: object, place: str) -> ClientTool | None:
    """Chat Completions nests a function's fields, and the Responses API does not."""
    fields = expect(entry, dict, place)
    if fields.get("type", "function") != "function":
        return None
    if "function" in fields:
        fields = expect(fields["function"], dict, place := f"{place}.function")
    name = expect(fields.get("name"), str, f"{place}.name")
    description = optional(fields, "description", str, place) or ""
    return ClientTool(name, description, optional(fields, "parameters", dict, place) or {})


def _choice(choice: object, tools: Mapping[str, ClientTool]) -> tuple[Mapping[str, ClientTool], bool]:
    if choice in (None, "auto", "none", "required"):
        return {} if choice == "none" else tools, choice == "required"
    if not isinstance(choice, dict):
        raise Invalid('"tool_choice" must be "none", "auto", "required" or an object.', "tool_choice")
    if choice.get("type") == "allowed_tools":
        inner = optional(choice, "allowed_tools", dict, "tool_choice") or choice
        entries, is_required = expect(inner.get("tools"), list, "tool_choice.tools"), inner.get("mode") == "required"
    else:
        entries, is_required = [choice], True
    names = [tool.name for entry in entries if (tool := _tool(entry, "tool_choice"))]
    if unknown := [name for name in names if name not in tools]:
        raise Invalid(f'"tool_choice" names "{unknown[0][:100]}", which is not among the "tools".', "tool_choice")
    return {name: tools[name] for name in names}, is_required


def _terminal(tools: Mapping[str, ClientTool]) -> ClientTool | None:
    """A bare "run_command" might run an editor's commands, so a name that says more is preferred."""
    terminals = [tool for tool in tools.values() if tool.command_parameter]
    return min(terminals, key=lambda tool: not re.search("(?i)terminal|(?<!power)shell|bash", tool.name), default=None)


def _shell(terminal: ClientTool, default: str, platform: str | None) -> str:
    """Descriptions mention other shells in passing, so a plain statement counts before a mention does."""
    for statement in (*_STATED.findall(terminal.description), default, terminal.name):
        if found := _NAMED.search(statement):
            return found[1].lower()
    found = _MENTIONED.search(terminal.description)
    return found[1].lower() if found and platform != "windows" else ""
