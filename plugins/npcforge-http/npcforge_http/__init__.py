"""Tools that let an NPC call a JSON API."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from npcforge_core import Setup, Tool, ToolContext, ToolResult, hookimpl
from npcforge_http._apis import Api, read_apis
from npcforge_http._calls import parameters_of, read_call

__all__ = ["register_tools"]


class _HttpTool(NamedTuple):
    name: str
    description: str
    methods: tuple[str, ...]
    apis: Mapping[str, Api] = {}

    @property
    def parameters(self) -> Mapping[str, Any]:
        return parameters_of(self.methods, self.apis)

    def set_up(self, setup: Setup) -> "_HttpTool":
        return self._replace(apis=read_apis(setup))

    def run(self, arguments: Mapping[str, Any], context: ToolContext) -> ToolResult:
        call = read_call(arguments, self.methods, self.apis)
        from npcforge_http._exchange import exchange  # httpx is slow to import, and most turns call nothing

        return ToolResult(exchange(call))


@hookimpl
def register_tools() -> list[Tool]:
    """There are two, so that a gateway can let the one be repeated and not the other."""
    return [
        _HttpTool("http_get", "Read from a JSON API that the config names.", ("GET",)),
        _HttpTool("http_send", "Change something through such an API.", ("POST", "PUT", "PATCH", "DELETE")),
    ]
