"""What each release stored must still open. The samples were written by that release, and are never edited.

In them, {work} stands for the working folder and 5050 for a free port.
"""

import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect
from redis import Redis, RedisError

import npcforge_core
from npcforge_gateway import Settings, create_app

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
BOOKED = "Room 4 for 2 nights."


def text_of(sample):
    return sample.read_text(encoding="utf-8").replace("{work}", str(Path.cwd()))


def run(*command):
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def samples(request, home, write_files):
    """termy's overlay is left to the one test that needs it, since it takes a new build."""
    old_home = request.param / "home"
    files = {str(file.relative_to(old_home)): text_of(file) for file in old_home.rglob("*") if file.is_file()}
    write_files(home, {name: text for name, text in files.items() if not name.startswith("overlays/termy")})
    return request.param


@pytest.fixture
def database(samples, home):
    with closing(sqlite3.connect(home / "state/gateway.sqlite3")) as connection:
        connection.executescript(text_of(samples / "gateway.sql") + "UPDATE entries SET expires = 1e12;")
        return dict(connection.execute("SELECT key, value FROM entries"))


def test_an_npc_with_its_tests_overlay_added_phrases_and_pack(forge):
    assert npcforge_core.validate("inn") == []
    forge("test", "inn")
    npc = npcforge_core.load("inn")
    assert npc.config.options["log_misses"] is True
    assert npc.respond("what would a bed set me back").response == "Five silver."
    assert npc.respond("what do puffins eat").response == "Sand eels."
    assert [pack["name"] for pack in json.loads(forge("dataset", "inn", "list", "--json").stdout)] == ["birds"]


def test_the_record_of_an_install_tells_that_nothing_is_the_users(forge, home):
    forge("uninstall", "house")
    assert not (home / "npcs/.backups").exists() or not any((home / "npcs/.backups").iterdir())
    assert not (home / "npcs/house").exists()


def test_misses(forge):
    assert "do you take goats" in forge("misses", "inn").stdout


@pytest.mark.parametrize("npc", ["inn", "house"])
def test_a_session_with_an_open_question_alone_and_in_a_team(npc):
    talk = npcforge_core.Conversation(npcforge_core.load(npc), session="guest")
    assert [talk.say(line).response for line in ("2", "is it good", "another ale")] == [BOOKED, "The best.", "Ale 2."]


def test_a_saved_game(samples):
    state = json.loads(text_of(samples / "saved_game.json"))
    reply = npcforge_core.load("example").respond("search the stalls", state=state)
    assert (reply.extras["quest"]["stage"], reply.calls[0].name) == ("solved", "give_item")


def test_termys_phrases_and_settings(samples, home, write_files):
    overlay = samples / "home/overlays/termy"
    names = ["settings.json", "dataset/dataset_taught.json"]
    write_files(home / "overlays/termy", {name: text_of(overlay / name) for name in names})
    assert "greet the crew" in run("termy", "--taught")
    run("termy", "--voice", "off")
    assert json.loads((home / "overlays/termy/settings.json").read_text())["tts"] == "off"
    (home / "cache").unlink()  # other tests share it
    assert run("termy", "--print", "greet the crew") == "echo ahoy\n"


def test_termys_session(home):
    session = home / "state/sessions/termy/job.json"
    session.write_text(re.sub(r"\d{10}\.\d+", str(time.time()), session.read_text()))  # or "it" has expired
    Path("notes.txt").touch()
    assert run("termy", "--session", "job", "--print", "show it") == f"cat {Path.cwd()}/notes.txt\n"


def test_a_shell_that_was_set_up_before_an_upgrade(samples, require):
    require("bash")
    Path("docs").mkdir()
    assert run("bash", "-c", 'source "$0"; termy -y cd docs; pwd', samples / "init.bash") == f"{Path.cwd()}/docs\n"


@pytest.mark.usefixtures("database")
def test_the_gateways_sessions():
    reply = create_app(Settings()).test_client().post("/api/chat/inn", json={"message": "2", "session": "guest"})
    assert reply.json["response"] == BOOKED


def test_the_gateways_sessions_in_redis(database, require, unused_port, eventually):
    require("redis-server")
    port = unused_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, Redis("127.0.0.1", port) as redis:

        def is_filled():
            with suppress(RedisError):
                return redis.mset({f"npcforge:1:{key}": value for key, value in database.items()})

        try:
            eventually(is_filled)
            client = create_app(Settings(sessions=f"redis://127.0.0.1:{port}/0")).test_client()
            assert client.post("/api/chat/inn", json={"message": "2", "session": "guest"}).json["response"] == BOOKED
        finally:
            server.terminate()


def test_the_last_options_and_a_running_gateways_record(samples, home, unused_port):
    port, folder = str(unused_port()), home / "state/gateway"
    (folder / "options.json").write_text((folder / "options.json").read_text().replace("5050", port))
    try:
        assert f":{port}" in run("npc-forge", "restart")
        (folder / f"{port}.json").write_text(text_of(samples / "running_gateway.json").replace("5050", port))
        [gateway] = json.loads(run("npc-forge", "status", "--json"))["gateways"]
        assert gateway["settings"]["session_ttl"] == 604800
    finally:
        run("npc-forge", "stop")


def storing(sample):
    return f"for (const [key, value] of Object.entries({text_of(sample)})) sessionStorage[key] ??= value;"


@pytest.mark.usefixtures("database")
def test_the_chat_pages_transcript_and_draft(samples, live_server, visit):
    visitor = visit(f"{live_server()}/inn/chat/", storing(samples / "gateway_page.json"))
    expect(visitor.replies).to_contain_text(["Ale 1."])
    expect(visitor.box).to_have_value("is it good")
    expect(visitor.say("another ale")).to_contain_text("Ale 2.")


def test_an_exported_pages_state(samples, forge, visit):
    forge("export", "example", "--html", "ferry.html")
    visitor = visit(Path("ferry.html").absolute().as_uri(), storing(samples / "exported_page.json"))
    expect(visitor.replies).to_contain_text(["Every midnight"])
    expect(visitor.say("who won the cup")).to_contain_text("about that evidence")
