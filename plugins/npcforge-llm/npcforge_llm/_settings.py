"""The config's `llm` object."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from npcforge_core import Setup

_MODES = {"enum": ["answer", "route", ["route", "answer"]], "default": "answer"}
_SCHEMA = {
    "type": "object",
    "examples": [{"enabled": True, "model": "llama3.2"}],
    "properties": {
        "enabled": {"type": "boolean"},
        "api_url": {"type": "string", "default": "http://127.0.0.1:11434"},
        "model": {"type": "string", "examples": ["llama3.2"]},
        "api_key_variable": {"type": "string", "pattern": "^[A-Z][A-Z0-9_]{0,59}$", "default": "NPCFORGE_LLM_API_KEY"},
        "mode": _MODES,
        "persona": {"type": "string", "default": ""},
        "commands": {"type": "boolean"},
        "choices": {"type": "integer", "minimum": 1, "maximum": 100, "default": 20},
        "timeout": {"type": "number", "minimum": 0.1, "maximum": 3600, "examples": [60]},
        "num_ctx": {"type": "integer", "minimum": 256, "default": 4096},
        "ctx_cap": {"type": "integer", "minimum": 256},
        "request": {"type": "object", "default": {}, "examples": [{"temperature": 0.2}]},
        "pass_through": {"type": "boolean", "default": False},
    },
    "additionalProperties": False,
}
_SECONDS, _RELAY_SECONDS = 60, 600  # a coding assistant's model may think for minutes
_ROUTES = ("/chat/completions", "/responses")
_OLLAMA_ROUTES = ("/api/chat", "/api/generate")


class Settings(NamedTuple):
    """docs/llm.md describes each."""

    base_url: str
    query: str
    model: str
    api_key_variable: str
    modes: Sequence[str]
    persona: str
    commands: bool | None
    choices: int
    timeout: float
    context_tokens: int
    request: Mapping[str, Any]
    pass_through: bool


def read_settings(setup: Setup) -> Settings:
    given = setup.settings("llm", _SCHEMA)
    if not given.get("model", "").strip():
        mend = f"Give its name on the server: npc-forge config {setup.name} llm.model NAME"
        raise setup.error(["llm", "model"], "No model is named.", mend)
    try:
        base_url, query = _split(given["api_url"])
    except ValueError:
        mend = "Write one such as http://127.0.0.1:11434, and put any key in the environment."
        raise setup.error(["llm", "api_url"], "This is not the URL of a server.", mend) from None
    return Settings(
        base_url=base_url,
        query=query,
        modes=[given["mode"]] if isinstance(given["mode"], str) else given["mode"],
        commands=given.get("commands"),
        choices=int(given["choices"]),
        timeout=given.get("timeout", _RELAY_SECONDS if given["pass_through"] else _SECONDS),
        context_tokens=int(min(given["num_ctx"], given.get("ctx_cap", given["num_ctx"]))),
        **{key: given[key] for key in ("model", "api_key_variable", "persona", "request", "pass_through")},
    )


def _split(api_url: str) -> tuple[str, str]:
    """What comes before "/chat/completions", and the query. Ollama serves OpenAI's API beside its own."""
    url = urlsplit(api_url.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or "@" in url.netloc:
        raise ValueError(api_url)
    path = url.path.rstrip("/")
    if route := next((each for each in (*_ROUTES, *_OLLAMA_ROUTES) if path.endswith(each)), None):
        path = path.removesuffix(route) + ("/v1" if route in _OLLAMA_ROUTES else "")
    return f"{url.scheme}://{url.netloc}{path if route or path else '/v1'}", url.query
