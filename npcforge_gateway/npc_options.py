"""What an NPC's config lets the gateway do."""

from typing import Any

from npcforge_core import Npc
from npcforge_core.ndf.calls import TERMINAL

_NEVER_ON_THE_SERVER = {TERMINAL, "write_file"}


def option(npc: Npc, name: str) -> Any:
    """A key of `gateway` in the NPC's config, or None."""
    return npc.config.options.get("gateway", {}).get(name)


def server_tools(npc: Npc, *, may_be_retried: bool) -> set[str]:
    """The tools that the server may run. An OpenAI client repeats a request by itself."""
    names = {name.rpartition(":")[2] for name in option(npc, "tools") or ()}
    if may_be_retried:
        names &= {name.rpartition(":")[2] for name in option(npc, "idempotent_tools") or ()}
    return (names & npc.tools.keys()) - _NEVER_ON_THE_SERVER if names else names


def unlisted_tools(npc: Npc) -> set[str]:
    """The enabled tools that the server would run, if `gateway.tools` listed them."""
    return npc.tools.keys() - _NEVER_ON_THE_SERVER - server_tools(npc, may_be_retried=False)
