"""The flags that need a fallback, given to an NPC that has none."""

import shlex

from npc_termy import screen
from npc_termy.exits import NOT_UNDERSTOOD, TermyError
from npc_termy.options import Options
from npcforge_core import Npc


def explain_absence(npc: Npc, options: Options, name: str) -> None:
    """`name` is what the NPC was asked for by, which may be a folder."""
    interpreter, lack = options.value("--interpreter"), f"needs a language-model fallback, and {npc.name} has none"
    if "--generate" in options or interpreter == "p":
        flag = "-g" if "--generate" in options else "-i p"
        raise TermyError(f"{flag} {lack}. {_steps(npc, shlex.quote(name))}", NOT_UNDERSTOOD)
    flags = {
        "-i h": interpreter == "h",
        "-d p": options.value("--decomposer") == "p",
        "-c": "--context" in options,
        "-a": "--agent" in options,
    }
    if given := [flag for flag, is_given in flags.items() if is_given]:
        screen.note(f"Ignoring {', '.join(given)}, which {lack}. With -g, termy says how to set one up.")


def _steps(npc: Npc, name: str) -> str:
    """In this order, since an NPC does not load with a fallback that has no model."""
    settings = npc.config.options.get("llm", {})
    is_enabled = settings.get("enabled") is True
    steps = [
        # Without the core's path, a pip of another environment would ask the index for somebody's "npc-forge".
        "pip install . ./plugins/npcforge-llm    # in NPC-Forge's source folder; for uv or pipx, see docs/install.md",
        *[f"npc-forge config {name} llm.model NAME    # its name on the server"] * (not settings.get("model")),
        *[f"npc-forge config {name} llm.enabled true"] * (not is_enabled),
    ]
    opening = "Its config has llm.enabled, but the plugin is missing or broken. Run:" if is_enabled else "To add one:"
    server = f"The server is {settings.get('api_url') or 'a local Ollama'}, unless you set llm.api_url to another."
    return "\n  ".join([opening, *steps]) + f"\n{server}"
