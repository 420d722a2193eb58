"""A language model behind an NPC, for the messages that it does not know."""

from npcforge_core import Tool, hookimpl
from npcforge_llm._fallback import Llm
from npcforge_llm._prompt_tool import Prompt

__all__ = ["register_fallbacks", "register_tools"]


@hookimpl
def register_fallbacks() -> list[Llm]:
    return [Llm()]


@hookimpl
def register_tools() -> list[Tool]:
    return [Prompt()]
