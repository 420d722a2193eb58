"""NPC-Forge's engine. The names here are its public API, as far as docs/ describes them. The rest may move."""

from npcforge_core.atomic import write_atomically
from npcforge_core.conversation import Conversation
from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.dialogue.state import Exchange
from npcforge_core.errors import LimitError, NpcForgeError, NpcNotFoundError, PluginError, StateError, StoreError
from npcforge_core.fallbacks import Answer, Escalation, Fallback, Option, Relay, Relayed
from npcforge_core.hookspecs import hookimpl
from npcforge_core.loading import load
from npcforge_core.matching.protocols import Matcher, SentimentAnalyzer
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.ndf.conditions import meets
from npcforge_core.ndf.diagnostics import DatasetError, Diagnostic, Place
from npcforge_core.ndf.model import Config, Intent, Slot
from npcforge_core.npc import Explanation, Npc, Stage
from npcforge_core.part_setup import Setup
from npcforge_core.portable import compiled_form
from npcforge_core.routers import Router, Routing, Voice, Voicing
from npcforge_core.sessions import Session
from npcforge_core.stores import SessionBackend, SessionStore
from npcforge_core.text.quotes import quote_value
from npcforge_core.text.terminal import printable
from npcforge_core.text.tokens import Token
from npcforge_core.tools.commands import CommandFacts, read_command
from npcforge_core.tools.protocol import Tool, ToolContext, ToolResult
from npcforge_core.tools.running import Outcome
from npcforge_core.validation import validate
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
    "Exchange",
    "Explanation",
    "Fallback",
    "Intent",
    "LimitError",
    "Matcher",
    "Npc",
    "NpcForgeError",
    "NpcNotFoundError",
    "Option",
    "Outcome",
    "Place",
    "PluginError",
    "Relay",
    "Relayed",
    "Reply",
    "Request",
    "Router",
    "Routing",
    "SentimentAnalyzer",
    "Session",
    "SessionBackend",
    "SessionStore",
    "Setup",
    "Slot",
    "Stage",
    "StateError",
    "StoreError",
    "Token",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolResult",
    "Voice",
    "Voicing",
    "__version__",
    "compiled_form",
    "hookimpl",
    "load",
    "meets",
    "printable",
    "quote_value",
    "read_command",
    "validate",
    "write_atomically",
]
