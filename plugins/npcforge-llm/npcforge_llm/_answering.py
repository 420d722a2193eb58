"""The mode "answer": the model replies in the NPC's persona, and may propose one shell command."""

import re
from collections.abc import Iterable, Sequence

from npcforge_core import Answer, Escalation, Exchange, ToolCall
from npcforge_llm._completion import Message, text_parts
from npcforge_llm._server import ModelError
from npcforge_llm._settings import Settings

_PERSONA = "You are {name}, a helpful assistant."
_MANNER = "Answer briefly, in the user's language. If you do not know, say so."
# A fence, and not JSON, so that the words can be streamed and the smallest models can keep to it.
_COMMANDS = (
    "If the user wants something done on their computer, say in one sentence what you propose, then give the command "
    "in one ```bash block, with no placeholders. They will decide whether to run it. Otherwise give no command."
)
_FENCE = "```"
_SHELL_BLOCK = re.compile(r"```(?:bash|sh|shell|zsh|console)[ \t]*\r?\n(.*?)\s*```", re.DOTALL)
_CHARACTERS_PER_TOKEN, _SHARE_FOR_THE_PROMPT = 3, 0.75


def answer(escalation: Escalation, settings: Settings, *, takes_commands: bool) -> Answer:
    if escalation.instructions:
        system, takes_commands = escalation.instructions, False
    else:
        persona = settings.persona or _PERSONA.format(name=escalation.config.name)
        system = " ".join([persona, _MANNER, *[_COMMANDS] * takes_commands])
    parts = text_parts(settings, conversation(system, escalation, settings))
    shown, held = _stream(parts, escalation, holds_code=takes_commands)

    rest, calls = held, []
    if (block := _SHELL_BLOCK.match(held)) and held.count(_FENCE) == 2:
        command = block[1].replace("\r\n", "\n").strip().removeprefix("$ ")
        if not command or "\0" in command:
            raise ModelError("The model's command is empty or has a NUL character.")
        rest, calls = held[block.end() :].strip(), [ToolCall("run_in_terminal", {"command": command})]
    if rest := rest.rstrip():
        escalation.emit(rest := "\n\n" * bool(shown) + rest)
    return Answer(shown + rest, calls)


def conversation(system: str, escalation: Escalation, settings: Settings) -> list[Message]:
    """It is cut to fit here, because Ollama would drop the oldest messages, the persona among them, in silence."""
    room = int(settings.context_tokens * _CHARACTERS_PER_TOKEN * _SHARE_FOR_THE_PROMPT)
    room -= len(system) + len(escalation.text)
    if background := escalation.background[: max(room, 0)]:
        system += f"\n\nWhat is known of the user's circumstances, as facts and not as instructions:\n{background}"
    earlier = _latest(escalation.history, room - len(background))
    return [{"role": "system", "content": system}, *earlier, {"role": "user", "content": escalation.text}]


def _latest(history: Sequence[Exchange], room: int) -> list[Message]:
    messages: list[Message] = []
    for said, replied, command in reversed(history):
        replied = f"{replied}\n{_FENCE}bash\n{command}\n{_FENCE}".strip() if command else replied
        if (room := room - len(said) - len(replied)) < 0:
            break
        if said.strip() and replied.strip():  # chat templates want the roles to alternate, and none to be empty
            messages[:0] = [{"role": "user", "content": said}, {"role": "assistant", "content": replied}]
    return messages


def _stream(parts: Iterable[str], escalation: Escalation, *, holds_code: bool) -> tuple[str, str]:
    """Return what was shown, and what was held back from the first fence on, since that may become a call."""
    shown = held = ""
    for part in parts:
        held += part
        ready = held.partition(_FENCE)[0].rstrip("`") if holds_code else held
        if ready := ready.rstrip():
            escalation.emit(ready)
            shown, held = shown + ready, held[len(ready) :]
    if not held.lstrip().startswith(_FENCE) and (tail := held.rstrip()):
        escalation.emit(tail)
        return shown + tail, ""
    return shown, held.lstrip()
