"""NPC-Forge's engine. The names here are its public API; everything in the modules below may move."""

from npcforge_core.atomic import write_atomically
from npcforge_core.conversation import Conversation, Outcome
from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.errors import LimitError, NpcForgeError, NpcNotFoundError, PluginError, StateError, StoreError
from npcforge_core.fallbacks import Answer, Escalation, Fallback
from npcforge_core.hookspecs import hookimpl
from npcforge_core.loading import load, validate
from npcforge_core.matching.protocols import Matcher, SentimentAnalyzer
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.ndf.diagnostics import DatasetError, Diagnostic
from npcforge_core.ndf.model import Config, Intent
from npcforge_core.npc import Npc
from npcforge_core.sessions import Session
from npcforge_core.stores import SessionBackend, SessionStore
from npcforge_core.text.quotes import quote_value
from npcforge_core.text.terminal import printable
from npcforge_core.tools.commands import CommandFacts, read_command
from npcforge_core.tools.protocol import Tool, ToolContext, ToolResult
from npcforge_core.version import __version__

__all__ = [
    "Answer",
    "Candidate",
    "CommandFacts",
    "Config",
    "Conversation",
    "DatasetError",
    "Diagnostic",
    "Environment",
    "Escalation",
    "Fallback",
    "Intent",
    "LimitError",
    "Matcher",
    "Npc",
    "NpcForgeError",
    "NpcNotFoundError",
    "Outcome",
    "PluginError",
    "Reply",
    "Request",
    "SentimentAnalyzer",
    "Session",
    "SessionBackend",
    "SessionStore",
    "StateError",
    "StoreError",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolResult",
    "__version__",
    "hookimpl",
    "load",
    "printable",
    "quote_value",
    "read_command",
    "validate",
    "write_atomically",
]
