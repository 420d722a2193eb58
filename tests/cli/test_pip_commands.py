from npcforge_cli.pip_commands import pip_command


def test_an_environment_of_pipx_is_left_to_pipx(monkeypatch, tmp_path, write_files):
    monkeypatch.setattr("sys.prefix", str(write_files(tmp_path / "npc-forge", {"pipx_metadata.json": {}})))
    assert pip_command("install", "-e", "/my dice") == "pipx inject npc-forge -e '/my dice'"
    assert pip_command("uninstall", "npc-example") == "pipx uninject npc-forge npc-example"
