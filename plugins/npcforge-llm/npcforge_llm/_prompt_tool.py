"""The tool `prompt`, which makes a model one step of a workflow."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from npcforge_core import Setup, ToolContext, ToolResult
from npcforge_llm._settings import Settings, read_settings

_USAGE = 2


class Prompt(NamedTuple):
    settings: Settings | None = None
    name: str = "prompt"
    description: str = "Ask the language model, for text or for JSON that fits a schema."
    parameters: Mapping[str, Any] = {
        "type": "object",
        "properties": {
            "text": {"type": "string", "description": "What the model is given to work on."},
            "instructions": {"type": "string", "description": "What it is to do with that."},
            "schema": {"type": "object", "description": "A JSON Schema that its answer must fit."},
        },
        "required": ["text"],
    }

    def set_up(self, setup: Setup) -> "Prompt":
        return Prompt(read_settings(setup))

    def run(self, arguments: Mapping[str, Any], context: ToolContext) -> ToolResult:
        from npcforge_llm._completion import structured, text_parts

        text, instructions, schema = (arguments.get(key) for key in ("text", "instructions", "schema"))
        if not isinstance(text, str) or not isinstance(instructions, str | None) or not isinstance(schema, dict | None):
            return ToolResult('prompt: give a "text", and if you like "instructions" and a "schema" object.', _USAGE)
        if self.settings is None or context.config.options["llm"].get("enabled") is False:
            return ToolResult("prompt: the language model is switched off by llm.enabled.", _USAGE)
        wanted = f"Reply with JSON only, which fits this schema: {json.dumps(schema)}" if schema else ""
        system = " ".join(filter(None, [instructions, wanted]))
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": text}]
        if schema:
            return ToolResult(json.dumps(structured(self.settings, messages, schema), ensure_ascii=False))
        return ToolResult("".join(text_parts(self.settings, messages)).strip())
