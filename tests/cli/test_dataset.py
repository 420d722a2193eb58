"""`npc-forge dataset`: adding, listing and removing packs."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pexpect
import pytest
from click.testing import CliRunner

import npcforge_core
from npcforge_cli.main import main
from npcforge_cli.packs import download, sources

TEA = {"input": ["brew tea"], "output": "Brewing."}
PAGE = "# kettle\n\n> Heats water.\n\n- Boil some water:\n\n`kettle --boil`\n"


@pytest.fixture
def bot(npc_folder):
    return npc_folder({"input": ["hello"], "output": "Hi."})


@pytest.fixture
def dataset(bot):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["dataset", str(bot), *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def stored(home):
    return lambda: {file.name: file.read_bytes() for file in home.glob("overlays/bot/packs/*")}


def write(name, *entries):
    Path(name).write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return name


def answer(bot, text):
    return npcforge_core.load(bot).respond(text).response


def test_a_file_is_added_listed_updated_and_removed(dataset, bot, stored):
    assert "has no knowledge packs" in dataset().stdout
    file = write("dataset_Tea.jsonl", TEA | {"source": "a book", "license": "CC0"})
    assert "Added tea: 1 intent for bot.\nLicence: CC0" in dataset("add", file).stdout
    assert answer(bot, "brew tea") == "Brewing."
    [row] = json.loads(dataset("list", "--json").stdout)
    assert (row["name"], row["intents"], row["origin"]) == ("tea", 1, str(Path(file).absolute()))

    assert json.loads(dataset("add", file, "--json").stdout)["change"] == "unchanged"
    assert "Updated tea" in dataset("add", write(file, TEA | {"output": "Stewing."})).stdout
    assert answer(bot, "brew tea") == "Stewing."
    assert json.loads(dataset("remove", "tea", "--json").stdout)["change"] == "removed"
    assert stored() == {}


def test_a_file_is_read_as_people_save_it(dataset, bot):
    Path("tea.json").write_text('// drinks\r\n[{"input": "brew tea", "output": "Thé. \\ud800",},]', encoding="utf-16")
    dataset("add", "tea.json", "--name", "Drinks")
    assert answer(bot, "brew tea") == "Thé. \ud800"
    assert "drinks" in dataset("list").stdout


def test_the_index_is_built_by_the_change_and_not_by_the_next_message(dataset, bot, monkeypatch):
    dataset("add", write("tea.jsonl", TEA))
    dataset("add", write("jam.jsonl", {"input": ["make jam"], "output": "Stirring."}))
    dataset("remove", "jam")
    monkeypatch.setattr("npcforge_core.index.build.compile_source", None)
    assert answer(bot, "brew tea") == "Brewing."


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (json.dumps(TEA) + "\n{oops\n", "tea.jsonl:2: error: This is not JSON"),
        ("\n" + json.dumps(TEA | {"permission": "yoloo"}), "tea.jsonl:2 at $.permission"),
        ("{oops\n" * 12, "There are 2 more. Nothing was added."),
        ("", "holds no intent"),
        ('{"question": "why", "answer": "because"}', "holds no intent"),
    ],
)
def test_a_faulty_file_changes_nothing(dataset, stored, content, expected):
    dataset("add", write("tea.jsonl", TEA))
    before = stored()
    Path("tea.jsonl").write_text(content)
    assert expected in dataset("add", "tea.jsonl", status=1).stderr
    assert stored() == before


@pytest.mark.parametrize("name", ["tea.jsonl", "new.jsonl"])
def test_an_interrupted_add_leaves_the_packs_as_they_were(dataset, stored, monkeypatch, name):
    def interrupt(*_):
        raise KeyboardInterrupt

    dataset("add", write("tea.jsonl", TEA))
    before = stored()
    monkeypatch.setattr("npcforge_core.index.build.compile_source", interrupt)
    dataset("add", write(name, TEA | {"output": "Other."}), status=1)
    assert stored() == before


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["add", "tea.jsonl", "--name", "../config"], "cannot name a pack"),
        (["add", "tea.jsonl", "--name", ".hidden"], "cannot name a pack"),
        (["add", "tea.jsonl", "--from", "a.zip"], "only with `add tldr`"),
        (["add", "pyton"], 'Did you mean "python"'),
        (["add", "."], "is a folder"),
        (["add", "missing.zip"], "missing.zip cannot be read"),
        (["add", "tldr", "--from", "tea.jsonl"], "is not a zip file"),
        (["add"], "Say what to add"),
        (["remove", "../packs/tea"], "It has: tea."),
        (["remove"], "Say which pack"),
    ],
)
def test_mistakes_are_explained(dataset, stored, arguments, expected):
    dataset("add", write("tea.jsonl", TEA))
    assert expected in dataset(*arguments, status=1).stderr
    assert list(stored()) == ["tea.jsonl"]


def test_a_file_does_not_take_the_name_of_an_offered_pack(dataset):
    assert "Added python-file" in dataset("add", write("python.jsonl", TEA)).stdout


def test_a_pack_put_there_by_hand_is_listed_and_removed_but_not_replaced(dataset, home, write_files, stored):
    write_files(home / "overlays/bot/packs", {"tea.json": "{broken"})
    assert [(row["name"], row["intents"]) for row in json.loads(dataset("--json").stdout)] == [("tea", None)]
    assert "Remove it first" in dataset("add", write("tea.jsonl", TEA), status=1).stderr
    dataset("remove", "tea")
    assert stored() == {}


def test_nothing_is_removed_from_a_linked_folder(dataset, home, write_files, tmp_path):
    elsewhere = write_files(tmp_path / "elsewhere", {"tea.json": [TEA]})
    (home / "overlays/bot/packs").mkdir(parents=True)
    (home / "overlays/bot/packs/link").symlink_to(elsewhere)
    assert "linked folder" in dataset("remove", "link/tea", status=1).stderr
    assert (elsewhere / "tea.json").exists()


def test_the_menu_adds_and_removes(bot, stored):
    menu = pexpect.spawn("npc-forge", ["dataset", str(bot)], encoding="utf-8", timeout=60)
    steps = [("Number", "9"), ("from 1 to 3", "3"), ("File", "missing.json"), ("no pack or file", "3")]
    steps += [("File", write("tea.jsonl", TEA)), (r"Added tea[\s\S]*4\) Remove tea", "4"), (r"Remove tea\?", "y")]
    for expected, typed in [*steps, (r"Removed tea[\s\S]*Number", "")]:
        menu.expect(expected)
        menu.sendline(typed)
    menu.expect(pexpect.EOF)
    menu.close()
    assert (menu.exitstatus, stored()) == (0, {})


@pytest.fixture
def server(monkeypatch):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("pages/common/kettle.md", PAGE)
    bodies = {"/tldr.zip": archive.getvalue(), "/login": b"<html>", "/short": b"PK", "/endless": bytes(2 << 20)}
    lengths = {"/short": 500, "/huge": 2 << 20}
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/silent":
                finished.wait()
                return
            self.send_response({"/latest": 302, "/gone": 404}.get(self.path, 200))
            self.send_header("Location", "/tldr.zip")
            if self.path in lengths:
                self.send_header("Content-Length", str(lengths[self.path]))
            self.end_headers()
            self.wfile.write(bodies.get(self.path, b""))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "MOST_BYTES", 1 << 20)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as local:
        threading.Thread(target=local.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{local.server_port}"
        finished.set()
        local.shutdown()


def test_tldr_is_downloaded_and_credited(dataset, bot, server, monkeypatch):
    monkeypatch.setattr(sources, "TLDR_URL", f"{server}/latest")
    assert "CC BY 4.0" in dataset("add", "tldr").stdout
    assert "tldr-pages team and contributors" in dataset("list").stdout
    assert npcforge_core.load(bot).respond("kettle boil some water").command == "kettle --boil"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("gone", "answered 404"),
        ("login", "not a zip file"),
        ("short", "closed after 2 of 500 bytes"),
        ("huge", "past the limit of 1 MB"),
        ("endless", "past the limit of 1 MB"),
        ("silent", "silent for 0.2 seconds"),
    ],
)
def test_a_failed_download_says_why(dataset, server, stored, monkeypatch, path, expected):
    if path == "silent":
        monkeypatch.setattr(download, "SILENT_SECONDS", 0.2)
    assert expected in dataset("add", "tldr", "--from", f"{server}/{path}", status=1).stderr
    assert stored() == {}
