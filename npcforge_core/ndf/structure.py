"""NDF 0.0 `structure` templates, written as patterns so that one matcher serves both."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.model import Definitions
from npcforge_core.text.markup import tag_name
from npcforge_core.text.patterns import escape
from npcforge_core.text.slot_types import BUILT_IN

CONNECTOR_RULE = "connector"


def path_as_pattern(path: Sequence[Mapping[str, Any]], place: Place, definitions: Definitions, report: Report) -> str:
    # These templates leave out the "to" of "copy a to b", since their engine skipped any word that it did not know.
    connector = f"[<{CONNECTOR_RULE}>] " if CONNECTOR_RULE in definitions.rules else ""
    parts = []
    for number, node in enumerate(path):
        names = [tag_name(tag) for tag in ([node["tag"]] if isinstance(node["tag"], str) else node["tag"])]
        kind = tag_name(node.get("type") or ("vocab" if names[0].startswith("vocab_") else names[0]))
        if kind == "vocab":
            part = f"({'|'.join(_words(name, place.at(number), definitions, report) for name in names)})"
        else:
            slot = re.sub(r"[{}:!]", "_", names[0]) or "value"
            part = f"{{{slot}:{_type(kind, place.at(number), definitions, report)}}}"
        part = connector + part if number else part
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
