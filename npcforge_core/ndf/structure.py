"""NDF 0.0 `structure` templates, written as patterns so that one matcher serves both."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import strings_in
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.model import Definitions
from npcforge_core.text.markup import tag_name
from npcforge_core.text.patterns import escape
from npcforge_core.text.slot_types import BUILT_IN

_PATH_TYPES = ("filename", "directory", "path")


def structure_rules(data: Mapping[str, Any]) -> dict[str, list[str]]:
    """The words that may link two nodes.

    These templates leave out the "to" of "copy a to b" and the "file" of "to the file b", since their engine skipped
    any word that it did not know. Between two paths, a link must not turn their roles round.
    """
    links, directions = data["connectors"], data["directions"]
    return {
        "link any": links,
        "link source": [word for word in links if directions.get(word) != "to"],
        "link target": [word for word in links if directions.get(word) != "from"],
        **{f"link {kind}": nouns for kind, nouns in data["path_nouns"].items()},
    }


def path_as_pattern(path: Sequence[Mapping[str, Any]], place: Place, definitions: Definitions, report: Report) -> str:
    names = [[tag_name(tag) for tag in strings_in(node["tag"])] for node in path]
    kinds = [
        tag_name(node.get("type") or ("vocab" if own[0].startswith("vocab_") else own[0]))
        for node, own in zip(path, names, strict=True)
    ]
    paths = [number for number, kind in enumerate(kinds) if kind in _PATH_TYPES]
    roles = dict(zip(paths, ("source", "target"), strict=False)) if paths[1:] else {}

    parts = []
    for number, (node, own, kind) in enumerate(zip(path, names, kinds, strict=True)):
        if kind == "vocab":
            part = f"({'|'.join(_words(name, place.at(number), definitions, report) for name in own)})"
        else:
            slot = re.sub(r"[{}:!]", "_", own[0]) or "value"
            part = f"{{{slot}:{_type(kind, place.at(number), definitions, report)}}}"
        links = [f"link {roles.get(number, 'any')}", f"link {kind}"]
        part = "".join(f"[<{link}>] " for link in links if number and link in definitions.rules) + part
        parts.append(part if node.get("required", True) else f"[{part}]")
    return " ".join(parts)


def _words(name: str, place: Place, definitions: Definitions, report: Report) -> str:
    if name in definitions.rules:
        return f"<{name}>"
    words = name.removeprefix("vocab_").replace("_", " ")
    mend = f"{did_you_mean(name, definitions.rules, cutoff=0.85)}Add the list to vocabulary/templates.json."
    report.warn(place, f'There is no synonym list "{name}", so only "{words}" matches here.', mend)
    return escape(words)


def _type(name: str, place: Place, definitions: Definitions, report: Report) -> str:
    if name in definitions.types or name in BUILT_IN:
        return name
    mend = f"{did_you_mean(name, [*definitions.types, *BUILT_IN])}Define it in types.json."
    report.warn(place, f'There is no type "{name}", so any one word matches here.', mend)
    return "word"
