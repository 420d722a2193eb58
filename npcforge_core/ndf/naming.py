"""Giving every intent an id of its own."""

import re
from collections.abc import Iterator

from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import Intent
from npcforge_core.text.tokens import fold


def name_drafts(drafts: list[Draft], report: Report) -> list[Draft]:
    """Follow-ups are listed after the intent that opens them, and an overlay's intent replaces its namesake."""
    replaced = {draft.intent.id for draft in drafts if draft.intent.overlay and draft.intent.id}
    drafts = [draft for draft in drafts if draft.intent.overlay or draft.intent.id not in replaced]
    declared = {draft.intent.id for draft in _with_follow_ups(drafts)}
    named: dict[str, Draft] = {}
    repeats: dict[str, int] = {}

    def name(draft: Draft, parent: str) -> None:
        own = draft.intent.id
        chosen = stem = own or "/".join(filter(None, [parent, _slug(draft.intent)]))
        while chosen in named or (chosen != own and chosen in declared):
            repeats[stem] = repeats.get(stem, 1) + 1
            chosen = f"{stem}-{repeats[stem]}"
        if own and chosen != own:
            problem = f'The id "{own}" is taken by {named[own].place}, so this intent is "{chosen}".'
            report.warn(draft.place.at("id"), problem, "Give it an id of its own.")
        named[chosen] = draft._replace(intent=draft.intent._replace(id=chosen, parent=parent))
        for follow_up in draft.follow_ups:
            name(follow_up, chosen)

    for draft in drafts:
        name(draft, "")
    return list(named.values())


def _with_follow_ups(drafts: list[Draft]) -> Iterator[Draft]:
    for draft in drafts:
        yield draft
        yield from _with_follow_ups(draft.follow_ups)


def _slug(intent: Intent) -> str:
    first = next(iter([*intent.examples, *intent.patterns]), "")
    words = re.findall(r"\w+", fold(first if intent.examples else re.sub(r"\[<link \w+>\]|vocab_|:\w+", "", first)))
    return "-".join(words[:8])[:64] or "intent"
