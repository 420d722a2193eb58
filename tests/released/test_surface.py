"""The names, flags and routes that programs may rely on. Run this file to write surface.txt again."""

import inspect
import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import click

from npc_termy import options
from npcforge_cli.main import BUILT_IN_NAMES, main
from npcforge_core import hookspecs
from npcforge_gateway import Settings, create_app

PINNED = Path(__file__).with_name("surface.txt")
PLUGINS = sorted(folder.name.replace("-", "_") for folder in (Path(__file__).parents[2] / "plugins").iterdir())
# It cannot be installed on a Python that onnxruntime has no wheels for.
ABSENT = () if find_spec("npcforge_semantic") else ("npcforge_semantic",)
# The engine's own modules share these, so they have no underscore. The docs leave them out, and they may change.
UNPROMISED = {
    "Candidate": {"standing", "yields"},
    "Config": {"from_settings", "settings"},
    "Intent": {"acts", "can_do_with", "from_json", "lacks_a_value", "slot_behind", "slot_tags", "to_json"},
    "Place": {"at"},
    "Request": {"corrections", "dataset", "evoked", "moods", "situation", "utterance", "values_of"},
    "Slot": {"usual_type"},
    "ToolCall": {"step"},
}
_PLAIN = str | int | float | bool | None


def signature(function):
    """Without annotations, which read differently from one Python to the next."""
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.default if each.default is each.empty or isinstance(each.default, _PLAIN) else ...,
        )
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("npcforge")]
    yield from (f" is a {base.__name__}" for base in ours[1:])
    yield from (f".{name} is field {number}" for number, name in enumerate(getattr(kind, "_fields", ())))
    for base in ours:
        for name in base.__dict__.keys() - set(getattr(kind, "_fields", ())):
            if not name.startswith("_"):
                own = getattr(kind, name)
                yield f".{name}{signature(own) if inspect.isfunction(own) or inspect.ismethod(own) else ''}"
        if inspect.isfunction(start := base.__dict__.get("__init__")) and start.__module__ == base.__module__:
            yield from (f".{name}" for name in re.findall(r"self\.([a-z]\w*)(?::[^=\n]+)? =", inspect.getsource(start)))


def python():
    for package in ("npcforge_core", "npcforge_gateway", *set(PLUGINS).difference(ABSENT)):
        for name in getattr(module := import_module(package), "__all__", ()):
            value, path = getattr(module, name), f"{package}.{name}"
            yield path + (signature(value) if inspect.isfunction(value) else "")
            for member in members(value) if inspect.isclass(value) else ():
                if re.search(r"\w+", member)[0] not in UNPROMISED.get(name, ()):
                    yield path + member
    yield f"npcforge_core.Conversation{signature(import_module('npcforge_core').Conversation)}"
    for name, hook in vars(hookspecs).items():
        if hasattr(hook, "npcforge_spec"):
            yield f"hook {name}{signature(hook)}"


def commands():
    context = click.Context(main)
    for name in {*BUILT_IN_NAMES, *main.list_commands(context)}:
        command = main.get_command(context, name)
        if name not in main.list_commands(context):
            yield f"npc-forge {name} is {command.name}"
            continue
        usage = " ".join(["npc-forge", name, *command.collect_usage_pieces(context)])
        yield re.sub(r"\[(\[[\w|]+\])\]", r"\1", usage)  # click 8.2 brackets an optional choice twice
        for option in (each for each in command.params if isinstance(each, click.Option)):
            value = "" if option.is_flag else " VALUE"
            yield from (f"npc-forge {name} {flag}{value}" for flag in (*option.opts, *option.secondary_opts))
    for usage in re.findall(r"^  (-\S+(?: \S+)*?)(?:  | (?=[A-Z][a-z]))", options.HELP, re.MULTILINE):
        yield f"termy {usage}"


def routes():
    for rule in create_app(Settings()).url_map.iter_rules():
        yield from (f"{method} {rule.rule}" for method in rule.methods - {"HEAD", "OPTIONS"})


def surface():
    return {*python(), *commands(), *routes()}


def test_nothing_that_was_promised_is_gone_and_nothing_is_public_by_accident():
    pinned = {line for line in PINNED.read_text(encoding="utf-8").splitlines() if not line.startswith(ABSENT)}
    current = surface()
    assert sorted(pinned - current) == [], "Programs may rely on these. A line may only grow, by optional parts."
    assert sorted(current - pinned) == [], "Make these private, or document them and write surface.txt again."


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(surface())), encoding="utf-8")
