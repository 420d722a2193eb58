"""The index and the chat page."""

import json
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote
from zlib import crc32

from flask import Blueprint, Response, render_template, request
from werkzeug.exceptions import NotFound

from npcforge_core import Npc, __version__, printable
from npcforge_gateway.context import gateway
from npcforge_gateway.npc_options import option

# "/static" would hide the page of an NPC of that name.
blueprint = Blueprint("page", __name__, template_folder="templates", static_folder="static", static_url_path="/_page")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_TINTS = 6


class Profile(NamedTuple):
    """All that the pages tell of an NPC. None of it comes from the dataset, which may hold secrets."""

    id: str
    segment: str
    """The id as a part of a URL."""
    name: str
    tint: int
    lang: str
    speaks: bool
    starters: Sequence[str]
    shows_grades: bool

    @classmethod
    def of(cls, npc: Npc) -> "Profile":
        segment = quote(npc.name, safe="", errors="replace")
        return cls(
            id=printable(npc.name),
            segment=segment,
            name=printable(npc.config.name.strip() or npc.name),
            tint=crc32(segment.encode()) % _TINTS,
            lang=printable(npc.config.lang).replace("_", "-"),
            speaks=npc.config.options.get("tts") is True,  # text names a program for the terminal
            starters=[printable(text) for text in option(npc, "starters") or () if text.strip()],
            shows_grades=option(npc, "grades") is not False,
        )


@blueprint.get("/")
def index() -> str:
    catalog, npcs, broken = gateway().catalog, [], []
    for name in catalog.names():
        try:
            npcs.append(Profile.of(catalog.get(name)))
        except NotFound:
            broken.append(printable(name))
    return _render(
        "index.html",
        npcs=npcs,
        broken=broken,
        needs_key=bool(gateway().settings.api_key),
        sample_body=_sample_body(npcs[0]) if npcs else "",
        version=__version__,
    )


@blueprint.get("/<name>/chat")
@blueprint.get("/<name>/chat/")
def chat(name: str) -> str | tuple[str, int]:
    try:
        npc = gateway().catalog.get(name)
    except NotFound as error:
        gateway().metrics.count_error(404)
        return _render("missing.html", reason=printable(error.description or "")), 404
    return _render("chat.html", npc=Profile.of(npc))


@blueprint.get("/favicon.ico")
def favicon() -> Response:
    """A browser asks for it when it shows one of the JSON routes."""
    return blueprint.send_static_file("icon.svg")


@blueprint.after_request
def _confine(response: Response) -> Response:
    response.headers.update({"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin"})
    return response


def _render(template: str, **values: Any) -> str:
    """Every link starts from the relative `root`, so a proxy may put the pages under any path."""
    return render_template(template, root="../" * (request.path.count("/") - 1) or "./", **values)


def _sample_body(npc: Profile) -> str:
    model, text = (json.dumps(each, ensure_ascii=False) for each in (npc.id, next(iter(npc.starters), "hello")))
    return shlex.quote(f'{{"model": {model},\n       "messages": [{{"role": "user", "content": {text}}}]}}')
