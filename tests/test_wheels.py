"""The distributions as users get them: built into wheels and installed in an environment of their own."""

import json
import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest

from npcforge_core import __version__

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), input="", capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheels(build_wheel):
    return {name: build_wheel(ROOT / name) for name in (".", "npc-termy", "npc-example", "plugins/npcforge-quest")}


@pytest.fixture
def environment(make_environment, wheels):
    return make_environment(wheels["."], wheels["npc-termy"])


def test_the_wheels_are_typed_and_licensed(wheels):
    for wheel in wheels.values():
        with zipfile.ZipFile(wheel) as archive:
            names = [Path(name).name for name in archive.namelist()]
        assert {"py.typed", "LICENSE"} <= set(names)


def test_the_distributions_share_a_version_and_ask_for_its_major_release():
    major = int(__version__.partition(".")[0])
    for file in [*ROOT.glob("npc-*/pyproject.toml"), *ROOT.glob("plugins/*/pyproject.toml")]:
        project = tomllib.loads(file.read_text())["project"]
        ours = [each for each in project["dependencies"] if each.startswith("npc")]
        assert project["version"] == __version__, file
        assert ours, file
        assert all(re.fullmatch(rf"[\w-]+>={major}\.\d+,<{major + 1}", each) for each in ours), file


def test_an_npc_comes_and_goes_with_its_wheel(environment, wheels):
    programs, pip = environment

    def listed():
        return [row["name"] for row in json.loads(run(programs / "npc-forge", "list", "--json"))]

    assert listed() == ["termy"]
    pip("install", wheels["npc-example"], wheels["plugins/npcforge-quest"])
    assert listed() == ["example", "termy"]
    assert "Two coppers" in run(programs / "npc-forge", "chat", "example", "what is the fare")
    pip("uninstall", "npc-example")
    assert listed() == ["termy"]


def test_pip_installs_from_a_git_url_with_no_index(require, make_environment, npc_folder, monkeypatch, tmp_path):
    require("git")
    monkeypatch.delenv("PYTHONPYCACHEPREFIX")  # so that borrowed packages are not compiled again
    # A repository of its own, since this one may have uncommitted changes or be an unpacked archive.
    repository = tmp_path / "repository"
    for name in ("npcforge_core", "npcforge_gateway", "npcforge_cli", "npc-termy"):
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add everything"]):
        run(*git, *arguments)

    programs, _ = make_environment(with_pip=True)
    url, offline = f"git+{repository.as_uri()}", ["--no-index", "--no-build-isolation", "--no-compile"]
    run(programs / "pip", "install", *offline, url, f"{url}#subdirectory=npc-termy")
    shutil.rmtree(repository)

    assert run(programs / "npc-forge", "--version") == f"npc-forge, version {__version__}\n"
    assert run(programs / "termy", "--npc", npc_folder({"input": ["hello"], "output": "Hi."}), "hello") == "Hi.\n"
    [installed] = programs.parent.glob("lib/*/site-packages/npc_termy")
    source = ROOT / "npc-termy/npc_termy"
    assert all((installed / file.relative_to(source)).exists() for file in source.rglob("*.json"))


def test_a_created_plugin_builds_and_is_found(environment, build_wheel):
    programs, pip = environment
    run(programs / "npc-forge", "create", "dice", "--plugin", "dice")
    assert Path("dice/.gitignore").exists()
    pip("install", build_wheel(Path("dice").absolute()))
    plugins = {plugin["name"]: plugin for plugin in json.loads(run(programs / "npc-forge", "plugins", "--json"))}
    assert (plugins["dice"]["tools"], plugins["dice"]["fallbacks"]) == (["count_words"], ["dice"])


def test_the_documented_plugin_serves_an_installed_termy_through_all_four_hooks(
    environment, build_wheel, tmp_path, home, write_files
):
    programs, pip = environment
    files = dict(re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```', (ROOT / "docs/plugins.md").read_text(), re.M | re.S))
    project = write_files(tmp_path / "plugin", {name: files[name] for name in ("pyproject.toml", "npcforge_tavern.py")})

    def ask(request):
        return json.loads(run(programs / "termy", "--json", request))

    before = [ask(request) for request in ("/time.date", "HELLO", "any rooms")]
    pip("install", build_wheel(project))
    assert [ask(request) for request in ("/time.date", "HELLO", "any rooms")] == before

    for key, name in {
        "matchers": "by_id",
        "sentiment": "shouting",
        "tools": "split_bill",
        "fallbacks": "shrug",
    }.items():
        run(programs / "npc-forge", "config", "termy", key, "--add", name)
    write_files(home / "overlays/termy", {"dataset/dataset_bar.json": files["host/dataset/dataset_bar.json"]})
    assert before[0]["confidence"] < ask("/time.date")["confidence"] == 1
    assert ask("HELLO")["sentiment"]["shouting"] == 1
    assert run(programs / "termy", "split 30 between four") == "7.50 each\n"
    assert (ask("any rooms")["status"], ask("any rooms")["response"]) == ("escalated", "No idea.")


def test_installing_every_plugin_changes_no_answer_and_imports_nothing(environment, wheels, build_wheel):
    programs, pip = environment
    pip("install", wheels["npc-example"], wheels["plugins/npcforge-quest"])
    requests = {
        "termy": "list files\nto backup/ copy notes.txt\ndelete it\nI hate this, it is awful\nwho won the cup\n",
        "example": "hello\nis it safe to cross\nwhy\nyou are wonderful\nwho won the cup\n",
    }

    def observe():
        chat = [programs / "npc-forge", "chat", "--json"]
        answers = [subprocess.check_output([*chat, npc], input=lines, text=True) for npc, lines in requests.items()]
        command = [programs / "python", "-X", "importtime", "-m", "npc_termy", "--json", "list files"]
        for _ in ("scans the entry points", "reads their cache"):
            imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return answers, {line.rpartition("|")[2].strip() for line in imports.splitlines()}

    before, plugins = observe(), sorted((ROOT / "plugins").iterdir())
    pip("install", *map(build_wheel, plugins))
    assert observe() == before
    listed = json.loads(run(programs / "npc-forge", "plugins", "--json"))
    assert [each["error"] or None for each in listed] == [None] * (len(plugins) + 2)


def test_export_comes_with_its_wheel_and_has_all_its_javascript(environment, build_wheel, npc_folder):
    programs, pip = environment
    folder = npc_folder({"input": ["hello"], "output": "Hi."})
    refusal = subprocess.run([programs / "npc-forge", "export"], capture_output=True, text=True).stderr
    assert "Plugins can add commands" in refusal
    pip("install", build_wheel(ROOT / "plugins/npcforge-browser"))
    for name, program in {"wheel": programs / "npc-forge", "source": "npc-forge"}.items():
        run(program, "export", folder, "--html", f"{name}/bot.html", "--js", f"{name}/bot.js")
    for name in ("bot.html", "bot.js", "bot.d.ts"):
        assert Path("wheel", name).read_bytes() == Path("source", name).read_bytes()
