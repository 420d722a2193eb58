from types import SimpleNamespace

import pytest

import npcforge_core
from npcforge_core import Answer, Conversation, DatasetError, PluginError, hookimpl

HELLO = {"input": ["hello"], "output": "Hello."}
SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "enabled": {"type": "boolean"},
        "text": {"type": "string", "default": "Eh?"},
        "times": {"type": "integer", "minimum": 1, "default": 1},
    },
}


def plugin_with(set_up):
    part = SimpleNamespace(name="shrug", set_up=set_up)
    return SimpleNamespace(register_fallbacks=hookimpl(lambda: [part]))


def shrugging(setup):
    settings = setup.settings("shrug", SCHEMA)
    if settings["text"] == "?":
        raise setup.error(["shrug", "text"], "That is curt.", "Add a word.")
    return SimpleNamespace(name="shrug", answer=lambda _: Answer(settings["text"] * settings["times"]))


SHRUG = plugin_with(shrugging)


def test_a_part_gets_its_settings_with_their_defaults(make_npc):
    npc = make_npc(HELLO, plugins=[SHRUG], fallbacks=["shrug"], shrug={"times": 2, "text": None})
    assert Conversation(npc).say("zebra").response == "Eh?Eh?"


def test_every_wrong_setting_is_named_with_its_own_file(npc_folder, home, write_files):
    folder = npc_folder(HELLO, fallbacks=["shrug"], shrug={"times": 0})
    overlay = write_files(home / "overlays/bot", {"config.json": {"shrug": {"text": 5}}})
    with pytest.raises(DatasetError) as raised:
        npcforge_core.load(folder, plugins=[SHRUG])
    assert [(each.place.file.parent, each.place.path) for each in raised.value.diagnostics] == [
        (overlay, ".shrug.text"),
        (folder, ".shrug.times"),
    ]
    assert npcforge_core.validate(folder, plugins=[SHRUG]) == list(raised.value.diagnostics)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"txt": "x"}, 'Did you mean "text"'), ({"text": "?"}, r"config.json at \$.shrug.text.*curt"), ("x", "an object")],
)
def test_a_setting_that_was_sound_is_checked_again_once_it_changes(make_npc, settings, message):
    make_npc(HELLO, plugins=[SHRUG], fallbacks=["shrug"])
    with pytest.raises(DatasetError, match=message):
        make_npc(HELLO, plugins=[SHRUG], fallbacks=["shrug"], shrug=settings)


def test_a_tool_may_set_itself_up_as_a_typed_function(make_npc):
    def set_up(setup):
        text = setup.settings("shrug", SCHEMA)["text"]

        def repeat(times: int, loud: bool = False) -> list[str]:
            return [text.upper() if loud else text] * times

        return repeat

    plugin = SimpleNamespace(register_tools=hookimpl(lambda: [SimpleNamespace(name="shrug", set_up=set_up)]))
    call = {"name": "shrug", "arguments": {"times": "2", "loud": "yes"}}
    npc = make_npc({"input": ["go"], "tools": [call]}, plugins=[plugin], tools=["shrug"], shrug={"text": "hé"})
    (talk := Conversation(npc)).say("go")
    assert talk.run(assume_yes=True).results[0].output == '["HÉ", "HÉ"]'


def test_a_part_that_crashes_in_setting_up_is_named(make_npc):
    with pytest.raises(PluginError, match='"shrug" could not be set up for "bot": ZeroDivisionError'):
        make_npc(HELLO, plugins=[plugin_with(lambda _: 1 / 0)], fallbacks=["shrug"])


@pytest.mark.parametrize(
    ("listed", "enabled", "count"), [([], True, 1), (["shrug"], True, 1), (["shrug"], False, 0), ([], None, 0)]
)
def test_enabled_switches_a_fallback(make_npc, listed, enabled, count):
    assert len(make_npc(HELLO, plugins=[SHRUG], fallbacks=listed, shrug={"enabled": enabled}).fallbacks) == count


def test_an_enabled_fallback_that_is_not_installed_is_only_a_warning(npc_folder):
    folder = npc_folder(HELLO, shrug={"enabled": True})
    assert npcforge_core.load(folder).fallbacks == ()
    [warning] = npcforge_core.validate(folder)
    assert (warning.severity, "npcforge-shrug" in warning.mend) == ("warning", True)
