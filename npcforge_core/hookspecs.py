"""Every hook. Each returns named things, which do nothing until an NPC's config or a setting names them."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import pluggy

from npcforge_core.fallbacks import Fallback
from npcforge_core.matching.protocols import Matcher, SentimentAnalyzer
from npcforge_core.routers import Router
from npcforge_core.stores import SessionBackend
from npcforge_core.tools.protocol import Tool

PROJECT = "npcforge"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


class Unready(Protocol):
    """It stands for a part until an NPC is loaded, and needs none of that part's methods."""

    @property
    def name(self) -> str: ...

    def set_up(self, setup: Any, /) -> object:
        """Given a `Setup`, return the part that this NPC uses."""


@hookspec
def register_matchers() -> Iterable[Matcher | Unready]:
    """Return ways of matching a request to intents, for the config's `matchers`."""
    raise NotImplementedError


@hookspec
def register_sentiment_analyzers() -> Iterable[SentimentAnalyzer | Unready]:
    """Return ways of scoring a message's mood, for the config's `sentiment`."""
    raise NotImplementedError


@hookspec
def register_tools() -> Iterable[Tool | Callable[..., Any] | Unready]:
    """Return tools, or typed functions to use as tools, for the config's `tools`."""
    raise NotImplementedError


@hookspec
def register_fallbacks() -> Iterable[Fallback | Unready]:
    """Return ways of answering what no intent does, for the config's `fallbacks`."""
    raise NotImplementedError


@hookspec
def register_routers() -> Iterable[Router | Unready]:
    """Return ways of handing a turn to another NPC, for the config's `routers`."""
    raise NotImplementedError


@hookspec
def register_session_stores() -> Iterable[SessionBackend]:
    """Return places where a gateway can keep conversations, each named by the scheme of its URLs."""
    raise NotImplementedError


@hookspec
def register_commands() -> Iterable[Any]:
    """Return click commands to add to `npc-forge`. Only that program asks, so import click in the hook."""
    raise NotImplementedError
