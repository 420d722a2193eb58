"""Every failure as JSON: in OpenAI's shape on its routes, and as `{"error": text}` on the others."""

import logging
import traceback
from typing import Any

from flask import Flask, Response, current_app, jsonify, request
from werkzeug.exceptions import (
    BadRequest,
    Conflict,
    HTTPException,
    InternalServerError,
    MethodNotAllowed,
    NotFound,
    ServiceUnavailable,
)

from npcforge_core import StateError, StoreError
from npcforge_gateway.catalog import NoSuchNpc
from npcforge_gateway.context import gateway

log = logging.getLogger("npcforge")

OPENAI_PREFIXES = ("/v1", "/api/v1")
_TYPES = {401: "authentication_error", 403: "permission_error", **dict.fromkeys((500, 502, 503), "server_error")}
_CODES = {401: "invalid_api_key", 413: "request_too_large", 502: "model_unavailable", 503: "store_unavailable"}


class Invalid(BadRequest):
    """A request that names its own mistake."""

    def __init__(self, message: str, param: str | None = None, reason: str | None = None) -> None:
        super().__init__(message)
        self.param, self.reason = param, reason


def handle_errors(app: Flask) -> None:
    app.register_error_handler(HTTPException, _as_json)
    app.register_error_handler(StoreError, _store_is_down)
    app.register_error_handler(StateError, _state_is_unreadable)
    app.register_error_handler(Exception, _unexpected)


def report_late_failure(error: Exception) -> str:
    """Log and count a failure that came after a stream's status was sent, and return what the client is told."""
    response: Any = current_app.handle_user_exception(error)
    told = response.json["error"]
    return str(told["message"] if isinstance(told, dict) else told)


def _store_is_down(error: StoreError) -> Response:
    log.error("%s", error)
    return _as_json(ServiceUnavailable("The session store is not available. Try again shortly.", retry_after=1))


def _state_is_unreadable(error: StateError) -> Response:
    return _as_json(Conflict(f"This session cannot be continued. {error} Deleting the session starts it afresh."))


def _unexpected(error: Exception) -> Response:
    # An exception's own text may quote the message.
    what = repr(error) if gateway().settings.log_messages else type(error).__name__
    log.error("%s failed with %s\n%s", request.endpoint, what, "".join(traceback.format_tb(error.__traceback__)))
    return _as_json(InternalServerError("The gateway failed. Its log has the cause."), details=type(error).__name__)


def _as_json(error: HTTPException, **more: str) -> Response:
    status, message = error.code or 500, error.description or error.name
    if error is request.routing_exception and isinstance(error, NotFound | MethodNotAllowed):
        message = f"There is no route {request.method} {request.path[:200]}. /openapi.json lists them."
    is_openai = f"{request.path}/".startswith(tuple(f"{prefix}/" for prefix in OPENAI_PREFIXES))
    response = jsonify({"error": _in_openai_shape(error, status, message)} if is_openai else {"error": message, **more})
    response.status_code = status
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    gateway().metrics.count_error(status)
    return response


def _in_openai_shape(error: HTTPException, status: int, message: str) -> dict[str, Any]:
    param, code = None, _CODES.get(status)
    if isinstance(error, Invalid):
        param, code = error.param, error.reason
    elif isinstance(error, NoSuchNpc):
        param, code = "model", "model_not_found"
    return {"message": message, "type": _TYPES.get(status, "invalid_request_error"), "param": param, "code": code}
