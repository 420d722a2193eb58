"""A language model behind an NPC, for the messages that it does not know."""

from npcforge_core import Fallback, Setup, Tool, hookimpl
from npcforge_llm._fallback import LlmFallback, LlmRelay
from npcforge_llm._prompt_tool import Prompt
from npcforge_llm._settings import read_settings

__all__ = ["register_fallbacks", "register_tools"]


class _Llm:
    name = LlmFallback.name

    def set_up(self, setup: Setup) -> Fallback:
        settings = read_settings(setup)
        return (LlmRelay if settings.pass_through else LlmFallback)(settings, setup.intents)


@hookimpl
def register_fallbacks() -> list[_Llm]:
    return [_Llm()]


@hookimpl
def register_tools() -> list[Tool]:
    return [Prompt()]
