"""The chat page with its styles and scripts inside it."""

import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from flask import Flask

from npcforge_core import Npc
from npcforge_gateway.page import Profile

_STATIC = Path(__file__).parent / "static"
_STYLES = ("base.css", "chat.css", "reply.css")
_OWN_MODULES = "#page/"

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)
# What would end a <script> element or keep it from ending, and what an HTML parser would replace.
_UNSAFE = re.compile(r"(?<=<)/(?=script)|(?<=<!-)-|[\0\ud800-\udfff]", re.IGNORECASE)


def render(npc: Npc, modules: Iterable[str | Path]) -> str:
    theme, style = _read(_STATIC / "theme.js"), "\n".join(_read(_STATIC / name) for name in _STYLES)
    scripts = [_inline(_link(each) if isinstance(each, Path) else each) for each in modules]
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_digest, [theme, *scripts]))}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    template = Flask("npcforge_gateway.page").jinja_env.get_template("standalone.html")
    icon = _read(_STATIC / "icon.svg")
    return template.render(npc=Profile.of(npc), policy=policy, icon=icon, theme=theme, style=style, modules=scripts)


def _link(entry: Path) -> str:
    """A page in a file cannot import, so each module becomes a function that returns its exports.

    It knows the forms that our modules use: imports of names, exported declarations, and no cycles.
    """
    linked: dict[Path, tuple[str, str]] = {}

    def name_of(file: Path) -> str:
        def bind(found: re.Match[str]) -> str:
            names, source = found.groups()
            folder = _STATIC if source.startswith(_OWN_MODULES) else file.parent
            return f"const {names.replace(' as ', ': ')} = {name_of(folder / source.removeprefix(_OWN_MODULES))};"

        if file not in linked:
            text = _IMPORT.sub(bind, _read(file))
            body = f"{_EXPORT.sub('', text)}return {{ {', '.join(_EXPORT.findall(text))} }};"
            linked[file] = f"module{len(linked)}", body
        return linked[file][0]

    name_of(entry)
    return "".join(f"const {name} = (() => {{\n{body}\n}})();\n" for name, body in linked.values())


def _inline(script: str) -> str:
    """Each escape means the same in a string, a template and a regex."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", re.sub(r"\r\n?", "\n", script))


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")
