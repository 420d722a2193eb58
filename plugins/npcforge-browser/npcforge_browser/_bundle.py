"""An NPC as one ES module: the runtime, the compiled form, and the routers' own code."""

import json
import posixpath
import re
from importlib.resources import files
from typing import Any

from npcforge_browser._refusals import refusals
from npcforge_core import Npc, NpcForgeError, compiled_form

_RUNTIME = files("npcforge_browser") / "runtime"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:const|class|function\*?) (\w+))", re.MULTILINE)
_DEFAULT_EXPORT = re.compile(r"^export default (?=function\b)", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?://.*|/\*\*(?:[^*]|\*(?!/))*\*/)?\n", re.MULTILINE)


def module_source(npc: Npc) -> str:
    """The same NPC gives the same text. It raises `NpcForgeError` with all that the runtime cannot reproduce."""
    form = compiled_form(npc)
    stemmers = [file.name.removesuffix(".js") for file in (_RUNTIME / "stemmers").iterdir()]
    if problems := list(refusals(npc, form, stemmers)):
        raise NpcForgeError("\n- ".join([f'"{npc.name}" cannot run in a browser:', *problems]))
    needs, modules = form.pop("needs"), dict[str, str]()
    stemmer = form["language"]["stemmer"]
    parts = {
        **{key: json.dumps(_names(needs, key)) for key in ("matchers", "sentiment")},
        "stem": f"{_link(f'stemmers/{stemmer}.js', modules)}.stem" if stemmer else "null",
        "routers": f"[{', '.join(map(_router, npc.routers))}]",
    }
    npc_module, conversation_module = _link("npc.js", modules), _link("conversation.js", modules)
    lines = [
        "// Made by NPC-Forge, whose runtime is under the MIT licence. It holds all of this NPC's dataset.",
        *modules.values(),
        f"export const npc = new {npc_module}.Npc({_literal(form)}, {{",
        *(f"{name}: {source}," for name, source in parts.items()),
        "});",
        f"export class Conversation extends {conversation_module}.Conversation {{",
        "  constructor(options) { super(npc, options); }",
        "}",
        "export default npc;\n",
    ]
    # Either would end or derail a <script> element. The escapes mean the same in a string and in a regex.
    return re.sub(r"(?i)</(?=script)", r"<\\/", "\n".join(lines)).replace("<!--", r"<!\x2d-")


def _names(needs: dict[str, Any], key: str) -> list[str]:
    return [part["name"] for part in needs["parts"] if part["key"] == key]


def _link(path: str, modules: dict[str, str]) -> str:
    """Add a module of the runtime after those that it imports, and return the constant that holds its exports."""
    name = "$" + re.sub(r"\W", "_", path.removesuffix(".js"))

    def imported(found: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
        return f"const {found[1]} = {_link(other, modules)};\n"

    if name not in modules:
        source = _IMPORT.sub(imported, _COMMENT.sub("", _RUNTIME.joinpath(path).read_text(encoding="utf-8")))
        exports, body = ", ".join(found[2] for found in _EXPORT.finditer(source)), _EXPORT.sub(r"\1", source)
        modules[name] = f"const {name} = (() => {{\n{body}return {{ {exports} }};\n}})();"
    return name


def _router(router: Any) -> str:
    source, settings = router.for_browser()
    body, exports = _DEFAULT_EXPORT.subn("const $create = ", source)
    if exports != 1 or re.search(r"^(?:import|export)\b", body, re.MULTILINE):
        raise NpcForgeError(
            f'The JavaScript of the router "{router.name}" must import nothing, '
            'and have one export, on a line that begins "export default function".'
        )
    return f"(() => {{\n{body}\nreturn $create;\n}})()({_literal(settings)})"


def _literal(value: Any) -> str:
    """Parsing JSON is quicker than parsing code, and keeps a key such as "__proto__" a key."""
    try:
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise NpcForgeError(f"An export can hold only JSON values: {error}.") from error
    return "JSON.parse('" + text.replace("\\", "\\\\").replace("'", "\\'") + "')"
