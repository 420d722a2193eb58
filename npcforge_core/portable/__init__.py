"""An NPC's compiled form as JSON, for a runtime in another language. It is built afresh, and never stored."""

from typing import Any

from npcforge_core.npc import Npc


def compiled_form(npc: Npc) -> dict[str, Any]:
    """Everything that a turn reads, with patterns, tags and regexes already parsed.

    Its layout may change whenever its "version" does. Under "needs" are the things that data cannot hold: the parts
    that the config enables, the tools that the intents call, and knowledge packs.
    """
    from npcforge_core.portable.form import form_of

    return form_of(npc)
