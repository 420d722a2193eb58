"""Checking each call against the tool that will run it, which would otherwise fail only in a conversation."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import BARE, TERMINAL, arguments_of, command_of, is_a_workflow, name_of, strings_in
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import Config
from npcforge_core.ndf.schema import Checker

_Problem = tuple[list[str | int], str, str]
_COLLECTIONS = {"array", "object"}


class Signature(NamedTuple):
    parameters: Mapping[str, Any]
    reads_json: bool
    """Whether the tool takes the text "[1]" for a list, as a typed function does."""


def check_calls(drafts: Iterable[Draft], config: Config, signatures: Mapping[str, Signature], report: Report) -> None:
    """An enabled tool has no signature if its plugin is missing, which is reported elsewhere."""
    names = [name.rpartition(":")[2] for name in config.tools] + config.options.get("host_tools", [])
    for draft in drafts:
        for number, tool in enumerate(draft.intent.tools or ()):
            place, arguments = draft.place.at("tools", number), arguments_of(tool)
            name = name_of(tool) if command_of(name_of(tool), arguments, config.tools) is None else TERMINAL
            # Outside a workflow, a tool that is not enabled may be one of a gateway's client.
            if name not in names and is_a_workflow(draft.intent):
                mend = f'{did_you_mean(name, names)}Add it to "tools" in the config, or to "host_tools" for an export.'
                report.warn(place, f'The tool "{name}" is not enabled, so the workflow would fail here.', mend)
            elif name in signatures and name != TERMINAL and arguments is not None:
                inside = place.at("function", "arguments") if "function" in tool else place.at("arguments")
                _check_arguments(name, signatures[name], arguments, inside, report)


def _check_arguments(
    name: str, signature: Signature, arguments: Mapping[str, Any], place: Place, report: Report
) -> None:
    schema = signature.parameters
    known = schema.get("properties", {})
    absent, meant = [key for key in known if key not in arguments], set()
    is_open = "patternProperties" in schema or schema.get("additionalProperties", False) is not False
    is_closed = schema.get("additionalProperties") is False
    for key in (key for key in arguments if key not in known and known and not is_open):
        hint = did_you_mean(key.lower(), absent, cutoff=0.75)
        meant |= {each for each in absent if f'"{each}"' in hint}
        if hint or is_closed or isinstance(arguments[key], dict | list):  # other text is a note, like "explanation"
            report.warn(place.at(key), f'"{key}" is not an argument of {name}.', f"{hint}It has {', '.join(known)}.")
    for key in schema.get("required", ()):
        if key not in arguments and key not in meant:
            report.warn(place, f'The tool {name} needs the argument "{key}".', "Add it.")
    for key in (key for key in arguments if key in known):
        for steps, problem, mend in _misfits(signature, key, arguments[key]):
            report.warn(place.at(key, *steps), problem, mend)


def _misfits(signature: Signature, key: str, value: Any) -> Iterator[_Problem]:
    whole = signature.parameters
    schema = {"$defs": whole.get("$defs", {}), "properties": {key: whole["properties"][key]}}
    validator = Draft202012Validator(whole).evolve(schema=schema)
    if signature.reads_json and isinstance(value, str):
        if value.removeprefix(BARE).startswith(("<||", "[", "{")) and _has_a_tag(value):
            return
        if value == "" and key not in whole.get("required", ()):
            return
        with suppress(ValueError, RecursionError):
            if validator.is_valid({key: json.loads(value)}):
                return
    checker = Checker(schema, Report())
    for error in validator.iter_errors({key: value}):
        if not _may_fit_once_filled(error):
            yield from ((list(error.absolute_path)[1:], *words) for words in checker.describe(error))


def _may_fit_once_filled(error: ValidationError) -> bool:
    """A tag can become any text or number, but no list or object."""
    if error.context:  # an anyOf or a oneOf
        choices: dict[Any, bool] = {}
        for each in error.context:
            choice = each.relative_schema_path[0] if each.relative_schema_path else None
            choices[choice] = choices.get(choice, True) and _may_fit_once_filled(each)
        return any(choices.values())
    if error.validator == "type":
        expected: Any = error.validator_value
        kinds = {expected} if isinstance(expected, str) else set(expected)
        return isinstance(error.instance, str) and _has_a_tag(error.instance) and bool(kinds - {"null", *_COLLECTIONS})
    return error.validator not in ("required", "additionalProperties") and _has_a_tag(error.instance)


def _has_a_tag(value: Any) -> bool:
    return any("<||" in text for text in strings_in(value))
