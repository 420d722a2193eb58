import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pexpect
import pytest

import npcforge_core
from npcforge_cli import install

LEARNED = "dataset/dataset_generated_by_user.json"


def says(text, reply):
    return [{"input": [text], "output": reply}]


def answer(text, npc="bot"):
    return npcforge_core.load(npc).respond(text).response


def snapshot(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def source(write_files):
    return write_files(
        Path.cwd() / "Bot", {"config.json": {"name": "Bot"}, "dataset/dataset_a.json": says("hi", "One.")}
    )


@pytest.fixture
def installed(forge, source, home):
    forge("install", source)
    return home / "npcs/bot"


@pytest.mark.parametrize(("folder", "path"), [(".", "Bot/"), ("Bot", "."), ("Bot/dataset", "..")])
def test_the_name_is_the_folders_however_the_path_is_written(forge, source, monkeypatch, folder, path):
    monkeypatch.chdir(folder)
    forge("install", path)
    assert answer("hi") == "One."


def test_a_name_that_cannot_be_one_is_given_another(forge, source):
    folder = source.rename("my bot")
    assert "--name" in forge("install", folder, status=1).stderr
    forge("install", folder, "--name", "Other")
    assert answer("hi", "other") == "One."


def test_the_copy_stands_alone_and_leaves_tools_folders_behind(forge, source, home, write_files):
    write_files(source, {".git/HEAD": "", ".venv/x": "", "env/pyvenv.cfg": "", "run": "", "pyproject.toml": ""})
    write_files(source.parent, {"shared/dataset_b.json": says("bye", "Shared."), "private/key": ""})
    (source / "run").chmod(0o555)
    os.mkfifo(source / "pipe")
    for link, to in {"dataset/more": "../../shared", "dataset/loop": "..", "far": "../private", "go": "run"}.items():
        (source / link).symlink_to(to)
    forge("install", source)
    for folder in (source, "shared"):
        shutil.rmtree(folder)
    copy = home / "npcs/bot"
    assert answer("bye") == "Shared."
    assert not {".git", ".venv", "env", "pipe"} & {path.name for path in copy.iterdir()}
    assert os.access(copy / "go", os.X_OK)
    assert (copy / "far").readlink() == Path.cwd() / "private"


def test_bad_input_leaves_the_registry_as_it_was(forge, source, installed, write_files):
    write_files(installed, {"inner/bot/config.json": {}})
    before = snapshot(installed.parent)
    write_files(source, {"dataset/dataset_a.json": "[{"})
    for arguments, expected in [
        ([source], f"{source}/dataset/dataset_a.json:1"),
        ([source, "--dev"], "Nothing was installed"),
        (["nowhere"], "no folder"),
        ([""], "no folder"),
        ([source / "config.json"], "not an NPC"),
        ([installed.parent], "not an NPC"),
        ([installed / "inner/bot"], "inside the folder that it would replace"),
        ([installed, "--dev", "--name", "twin"], "inside the registry"),
    ]:
        assert expected in forge("install", *arguments, status=1).stderr
    assert snapshot(installed.parent) == before


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")], ids=repr)
def test_an_interrupted_install_leaves_the_registry_as_it_was(forge, source, installed, monkeypatch, fault):
    def fail(old, new):
        raise fault

    before = snapshot(installed.parent)
    (source / "extra").touch()
    monkeypatch.setattr(install, "carry_over", fail)
    forge("install", source, status=1)
    assert snapshot(installed.parent) == before


def test_a_folder_is_not_copied_onto_or_into_itself(forge, installed, home):
    before = snapshot(installed.parent)
    Path("bot").symlink_to(installed)
    for arguments in ([installed], [installed, "--dev"], ["bot"]):
        assert "already installed" in forge("install", *arguments).stdout
    (home / "config.json").write_text("{}")
    assert "holds the registry" in forge("install", home, status=1).stderr
    assert snapshot(installed.parent) == before


def test_an_update_drops_old_files_and_keeps_the_users_twice_over(forge, source, installed, home, write_files):
    own = {LEARNED: says("learned", "Yes."), "notes/mine.txt": "mine", "config.json": '{"name": "Mine"} // why'}
    write_files(installed, own)
    (installed / ".git/refs").mkdir(parents=True)
    write_files(home / "overlays/bot", {"dataset/dataset_o.json": says("overlay", "Still.")})
    (source / "dataset/dataset_a.json").unlink()
    write_files(source, {"dataset/dataset_0.json": says("hi", "Two."), LEARNED: []})
    for _ in range(2):
        assert "notes/mine.txt" in forge("install", source).stdout
        assert [answer(text) for text in ("hi", "learned", "overlay")] == ["Two.", "Yes.", "Still."]
        assert (installed / "config.json").read_text() == own["config.json"]
        assert (installed / ".git/refs").is_dir()
        assert list(installed.parent.iterdir()) == [installed]


def test_what_both_sides_changed_is_merged_or_backed_up(forge, source, installed, write_files):
    mine = {"config.json": {"name": "Bot", "threshold": 0.8, "llm": {"model": "a"}}, "docs/x": "mine"}
    write_files(installed, mine | {"dataset/dataset_a.json": says("hi", "Mine.")})
    write_files(source, {"dataset/dataset_a.json": says("hi", "Two.")})
    write_files(source, {"config.json": {"name": "New", "threshold": 0.6, "llm": {"enabled": False}}})
    (elsewhere := Path.cwd() / "elsewhere").mkdir()
    (source / "docs").symlink_to(elsewhere)
    result = forge("install", source)
    settings = {"name": "New", "threshold": 0.8, "llm": {"enabled": False, "model": "a"}}
    assert (json.loads((installed / "config.json").read_text()), answer("hi")) == (settings, "Two.")
    [backup] = (installed.parent / ".backups").iterdir()
    assert (answer("hi", backup), (backup / "docs/x").read_text(), snapshot(elsewhere)) == ("Mine.", "mine", {})
    for expected in (str(backup), "dataset/dataset_a.json, docs/x", ": threshold"):
        assert expected in result.output


def test_kept_files_that_clash_with_the_new_ones_are_pointed_out(forge, source, installed, write_files):
    write_files(installed, {"dataset/dataset_mine.json": says("hi", "Mine.")})
    assert "With what was kept, it has 1 warning" in forge("install", source).stderr
    write_files(installed, {"dataset/dataset_mine.json": "[{"})
    before = snapshot(installed.parent)
    assert f"{installed}/dataset/dataset_mine.json" in forge("install", source, status=1).stderr
    assert snapshot(installed.parent) == before


def test_a_folder_of_the_original_is_updated_where_it_is(forge, source, monkeypatch, tmp_path, write_files):
    monkeypatch.delenv("NPCFORGE_HOME")
    for kind in ("DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))
    old = {"config.json": {"threshold": 0.8}, "dataset/dataset_a.json": says("hi", "Old."), LEARNED: says("x", "Yes.")}
    folder = write_files(Path.home() / ".local/share/npc-forge/npcs/bot", old)
    forge("install", source)
    npc = npcforge_core.load("bot")
    assert (npc.folders[0], npc.config.name, npc.config.threshold) == (folder, "Bot", 0.8)
    assert [answer("hi"), answer("x"), answer("hi", next(folder.parent.glob(".backups/*")))] == ["One.", "Yes.", "Old."]
    forge("uninstall", "bot")
    assert not folder.exists()


def test_a_link_is_live_and_its_target_is_never_changed(forge, source, installed, write_files):
    write_files(installed, {LEARNED: says("x", "Yes.")})
    assert ".backups" in forge("install", source, "--dev").stderr
    write_files(source, {"dataset/dataset_a.json": says("hi", "Two.")})
    before = snapshot(source)
    assert answer("hi") == "Two."
    for command in (["install", source], *[["install", source, "--dev"]] * 2, ["uninstall", "bot/"]):
        forge(*command)
        assert installed.is_symlink() == ("--dev" in command)
    assert snapshot(source) == before
    assert len(list(installed.parent.glob(".backups/*"))) == 1


def test_a_dead_link_is_listed_and_can_be_uninstalled(forge, source, home):
    forge("install", source, "--dev")
    source.rename("moved")
    assert "is gone" in forge("list").stdout
    forge("uninstall", "bot")
    assert snapshot(home / "npcs") == {}


def test_uninstall_deletes_only_what_was_installed(forge, source, installed, home, write_files):
    forge("uninstall", "BOT")
    assert snapshot(installed.parent) == {}
    forge("install", source)
    write_files(home, {f"npcs/bot/{LEARNED}": says("x", "Yes."), "overlays/bot/config.json": {}})
    output = forge("uninstall", installed).output
    [backup] = installed.parent.glob(".backups/*")
    assert str(backup) in output
    assert (home / "overlays/bot/config.json").exists()
    forge("install", backup, "--name", "bot")
    assert answer("x") == "Yes."


def test_uninstall_takes_nothing_but_an_installed_npc(forge, source, installed):
    before = snapshot(installed.parent), snapshot(source)
    for name in ("", ".", "..", "/", "bott", source, "bot/dataset", "../overlays"):
        assert "not an installed NPC" in forge("uninstall", name, status=1).stderr
    assert (snapshot(installed.parent), snapshot(source)) == before


def test_a_newer_record_is_refused(forge, source, installed):
    (installed / ".installed.json").write_text('{"version": 2}')
    for command in (["install", source], ["uninstall", "bot"]):
        assert "has version 2" in forge(*command, status=1).stderr
    assert answer("hi") == "One."


def test_packages_are_left_to_pip(forge, source, write_files):
    project = write_files(Path.cwd() / "my project", {"pyproject.toml": ""})
    words = shlex.split(forge("install", project, "--dev", status=1).stdout)
    assert sys.executable in words
    assert words[words.index("pip") :][:4] == ["pip", "install", "-e", str(project)]
    assert "pip uninstall npc-example" in forge("uninstall", "example", status=1).stdout
    assert "shadows it" in forge("install", source, "--name", "example").stderr
    assert "pip uninstall npc-example" in forge("uninstall", "example").stdout


def test_setup_runs_only_with_consent(forge, source, home):
    (source / "setup.sh").write_text('echo "ran $*" > mark')
    for options in ([], ["--yes", "--no-setup"]):
        assert "was not run" in forge("install", source, *options, input="y\n").stderr
        assert not (home / "npcs/bot/mark").exists()
    forge("install", source, "--dev", "--yes")
    assert (source / "mark").read_text() == "ran --dev\n"


def test_a_failed_setup_says_what_is_left(forge, source):
    (source / "setup.sh").write_text("exit 3")
    assert "status 3. bot stays installed" in forge("install", source, "-y", status=1).stderr
    assert answer("hi") == "One."


def test_a_terminal_is_asked_about_setup(source, home):
    (source / "setup.sh").write_text("touch mark")
    for keys, expected in [("\x03", (False, False)), ("\n", (True, False)), ("y\n", (True, True))]:
        with pexpect.spawn("npc-forge", ["install", str(source)], timeout=120) as terminal:
            terminal.expect_exact("[y/N]")
            terminal.send(keys)
            terminal.expect(pexpect.EOF)
        assert ((home / "npcs/bot").exists(), (home / "npcs/bot/mark").exists()) == expected


def test_merged_settings_keep_the_users_comments(forge, source, installed, write_files):
    write_files(installed, {"config.json": '{"name": "Zoë", // mine\n}'})
    write_files(source, {"config.json": {"name": "Bot", "suggestions": 2}})
    forge("install", source)
    assert '"Zoë", // mine\n  "suggestions": 2' in (installed / "config.json").read_bytes().decode()


def test_learned_entries_that_came_with_an_install_outlast_an_update(forge, source, write_files):
    write_files(source, {LEARNED: says("x", "Yes.")})
    forge("install", source)
    (source / LEARNED).unlink()
    forge("install", source)
    assert answer("x") == "Yes."


def test_files_in_a_restored_backup_are_still_the_users(forge, source, installed, write_files):
    write_files(installed, {"dataset/dataset_mine.json": says("x", "Yes.")})
    forge("uninstall", "bot")
    forge("install", next(installed.parent.glob(".backups/*")), "--name", "bot")
    forge("install", source)
    assert answer("x") == "Yes."


def test_a_link_names_the_users_files_that_it_leaves_behind(forge, source, installed, write_files):
    write_files(installed, {LEARNED: says("x", "Yes.")})
    assert f"only in the old folder: {LEARNED}" in forge("install", source, "--dev").stdout
