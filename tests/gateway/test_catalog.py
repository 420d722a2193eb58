import logging
import shutil

import pytest

from npcforge_core import NpcForgeError
from npcforge_gateway import catalog


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(catalog, "_LOOK_EVERY_SECONDS", 0)
    monkeypatch.setattr(catalog, "_WAIT_FOR_REBUILD_SECONDS", 120)


def hears(client, message="hi", **fields):
    response = client.post("/api/chat/bot", json={"message": message, **fields})
    return response.json.get("response", response.status_code)


def says(text):
    return {"id": "hi", "input": ["hi"], "output": text}


def test_folders_come_change_and_go(client, install, home, write_files):
    assert hears(client) == 404
    folder = install("bot", says("one"))
    assert hears(client) == "one"
    assert "bot" in [model["id"] for model in client.get("/v1/models").json["data"]]
    install("bot", says("two"))
    assert hears(client) == "two"
    write_files(home / "overlays/bot", {"dataset/dataset_mine.json": [says("mine")]})
    assert hears(client) == "mine"
    shutil.rmtree(folder)
    assert hears(client) == 404


@pytest.mark.parametrize(
    ("file", "content"), [("dataset/dataset_main.json", "[{"), ("config.json", {"fallbacks": ["absent"]})]
)
def test_a_broken_edit_keeps_the_last_good_version(client, install, write_files, caplog, file, content):
    folder = install("bot", says("one"))
    assert hears(client) == "one"
    write_files(folder, {file: content})
    assert [hears(client), hears(client)] == ["one", "one"]
    assert caplog.text.count("bot cannot be loaded, and keeps its last good version") == 1
    install("bot", says("two"))
    assert hears(client) == "two"


def test_workers_agree_on_the_last_good_version(make_client, install, write_files, caplog):
    behind, ahead, new = (make_client() for _ in range(3))
    folder = install("bot", says("one"))
    assert hears(behind) == "one"
    install("bot", says("two"))
    assert hears(ahead) == "two"
    write_files(folder, {"dataset/dataset_main.json": "[{"})
    assert [hears(each) for each in (behind, ahead, new)] == ["two"] * 3
    assert "dataset_main.json" in caplog.text


def test_a_broken_npc_leaves_the_others_and_shows_no_path(client, install, home):
    install("bot", files={"dataset/dataset_main.json": "[{"})
    error = client.post("/api/chat/bot", json={"message": "hi"}).json["error"]
    assert "npc-forge validate bot" in error
    assert str(home) not in error
    assert client.post("/api/chat/helper", json={"message": "hello"}).status_code == 200


@pytest.mark.parametrize("opening", ["open", "paint"])
def test_a_session_outlives_the_intents_that_it_was_in(client, install, opening):
    asks = {"patterns": ["paint [{colour}]"], "slots": {"colour": {"type": "word", "ask": "Which?"}}, "output": "Done."}
    install("bot", {"input": ["open"], "output": "Which?", "context": [{"input": ["red"], "output": "Red."}]}, asks)
    assert hears(client, opening, session="a") == "Which?"
    install("bot", says("one"))
    assert hears(client, "red", session="a") not in ("Red.", "Done.", 500)
    assert hears(client, session="a") == "one"


def test_only_the_npcs_that_are_named_are_served(make_client, install):
    install("bot", says("one"))
    client = make_client(npcs=["Bot"])
    assert hears(client) == "one"
    assert [model["id"] for model in client.get("/v1/models").json["data"]] == ["bot"]
    assert client.post("/api/chat/helpr", json={"message": "hello"}).json["error"] == 'There is no NPC "helpr".'
    assert client.get("/helper/chat/").status_code == 404
    with pytest.raises(NpcForgeError, match='Did you mean "helper"'):
        make_client(npcs=["helpr"])


def test_the_log_says_which_tools_are_left_to_clients(make_client, install, shop, caplog):
    caplog.set_level(logging.INFO, "npcforge")
    install("bot", says("one"), tools=["look_up", "refund", "write_file"], gateway={"tools": ["look_up"]})
    assert hears(make_client([shop])) == "one"
    assert "bot only proposes refund to clients" in caplog.text
