"""The reference built from the standard library's docstrings."""

from pathlib import Path

import npcforge_core
from npcforge_cli.packs.python_reference import python_pack


def test_the_standard_library_is_read_without_side_effects(npc_folder, write_files, home, monkeypatch):
    monkeypatch.setenv("A_SECRET", "swordfish")
    write_files(Path.cwd(), {"shutil.py": "raise SystemExit('not the standard library')"})
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    entries = {entry["id"].removeprefix("python/"): entry for entry in python_pack(lambda line: None).entries}

    assert len(entries) > 3000
    assert {"json", "zip", "open", "str.split", "pathlib.Path.glob", "asyncio.run", "math.sqrt"} <= entries.keys()
    assert not {name.partition(".")[0] for name in entries} & {"this", "antigravity", "tkinter", "idlelib", "test"}
    assert not [name for name in entries if "._" in name]
    assert not [name for name, entry in entries.items() if "swordfish" in entry["output"]]
    assert [file.name for folder in (Path.cwd(), Path.home()) for file in folder.iterdir()] == ["shutil.py"]

    some = [entry for name, entry in entries.items() if name.startswith(("os.path", "itertools", "shutil", "zip"))]
    write_files(home / "overlays/bot/packs", {"python.json": some})
    npc = npcforge_core.load(npc_folder({"input": ["hello"], "output": "Hi."}))
    assert npc.respond("what does os.path.join do").response.startswith("os.path.join(a, ")
    assert npc.respond("python help for itertools.chain").intent == "python/itertools.chain"
    assert npc.respond("recursively delete a directory tree in python").intent == "python/shutil.rmtree"
    assert npc.respond("what does zip do in python").intent == "python/zip"
