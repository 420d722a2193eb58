"""Checking the names of a workflow's results, and that each is used only after its step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from npcforge_core.ndf.calls import RESULT_NAME, result_names, strings_in
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import Intent
from npcforge_core.text.markup import Branch, MarkupError, Tag, every_node, parse_markup


def result_tags(intent: Intent, texts: Any) -> Iterator[str]:
    """The tags, in any JSON value, that stand for a result or for a field of one."""
    names = result_names(intent)
    for text in strings_in(texts) if names else ():
        with suppress(MarkupError):
            for node in every_node(parse_markup(text)):
                tag = node.condition.name if isinstance(node, Branch) else node.name if isinstance(node, Tag) else ""
                if tag.partition(".")[0] in names:
                    yield tag


def check_workflow(draft: Draft, report: Report) -> bool:
    """Return whether it is sound."""
    intent, errors, ready = draft.intent, [], set[str]()
    for number, tool in enumerate(intent.tools or ()):
        place = draft.place.at("tools", number)
        for early in {tag.partition(".")[0] for tag in result_tags(intent, tool)} - ready:
            mend = "Move its tool up. Where that tool has failed, <||error||> says why."
            errors.append((place, f'There is no result "{early}" yet.', mend))
        if (name := tool.get(RESULT_NAME)) is None:
            continue
        if not name.isidentifier():
            errors.append((place.at(RESULT_NAME), f'"{name}" cannot name a result.', "Use letters, digits and _."))
        elif name in ready or name in intent.slots:
            errors.append((place.at(RESULT_NAME), f'The intent already has a "{name}".', "Choose another name."))
        ready.add(name)
    before = {"thinking": intent.thinking, "description": intent.description}
    for key, texts in (before | {"slots": [slot.ask for slot in intent.slots.values()]}).items():
        for tag in result_tags(intent, texts):
            problem = f'This is shown before the tools run, so it cannot have "{tag}".'
            errors.append((draft.place.at(key), problem, 'Use it in "output".'))
    for error in errors:
        report.error(*error)
    return not errors
