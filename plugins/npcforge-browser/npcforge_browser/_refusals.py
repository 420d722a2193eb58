"""What keeps an NPC from answering in JavaScript as it does in Python."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from npcforge_core import Npc

_FORM_VERSION = 1
_PORTED = {"matchers": ("exact", "template", "similarity"), "sentiment": ("counters",)}


def refusals(npc: Npc, form: Mapping[str, Any], stemmers: Collection[str]) -> Iterator[str]:
    """Each names one thing, and its mend."""
    if form["version"] != _FORM_VERSION:
        yield "This npcforge-browser was made for another version of NPC-Forge. Upgrade both."
        return
    needs, stemmer = form["needs"], form["language"]["stemmer"]
    portable_routers = [router.name for router in npc.routers if hasattr(router, "for_browser")]
    for part in needs["parts"]:
        key, name = part["key"], part["name"]
        if not (name in portable_routers if key == "routers" else part["built_in"] and name in _PORTED.get(key, ())):
            yield f'The {part["noun"]} "{name}" has no JavaScript form. Take it out of "{key}", or turn it off.'
    for name in npc.members:
        yield f'The member "{name}" is another NPC, and an export holds one. Export each by itself.'
    yield from dict.fromkeys(filter(None, map(_tool_refusal, needs["tools"])))
    if stemmer and stemmer not in stemmers:
        yield (
            f'The language "{npc.config.lang}" needs the {stemmer.title()} stemmer, which has no JavaScript form. '
            'Set "lang" to "und", which matches words without stemming them.'
        )
    if needs["packs"]:
        yield "Its knowledge packs cannot be exported. Remove them, or export the NPC by its folder under another name."


def _tool_refusal(tool: Mapping[str, Any]) -> str:
    intent, name = tool["intent"], tool["name"]
    if tool["is_shell"] and name != "run_in_terminal":
        return f'The intent "{intent}" gives "{name}" a "command", which makes it a shell command. Rename the argument.'
    if tool["is_shell"] or name == "write_file":
        return f'The intent "{intent}" uses "{name}", which a browser cannot run. Call a tool of the host instead.'
    return ""
