"""The pytest plugin, in a pytest of its own."""

import subprocess
import sys

HELLO = {"id": "hello", "input": ["hello"], "output": "Hi."}
GOOD = {"name": "greeting", "turns": [{"say": "hello", "intent": "hello"}]}
BAD = {"name": "greeting", "turns": [{"say": "hello", "response": "Bye"}]}
CHECKS = ["files", "examples", "counter-examples", "patterns", "held-out"]


def run_pytest(folder, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:anyio -p no:langsmith_plugin -p no:schemathesis -p no:hypothesispytest")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v", "-W", "error"], cwd=folder, capture_output=True, text=True
    )
    lines = (
        line.rpartition("[")[0].strip().rpartition(" ") for line in done.stdout.splitlines() if line.endswith("%]")
    )
    return {name: outcome for name, _, outcome in lines}, done.stdout


def test_it_collects_datasets_and_conversations_beside_python_tests(tmp_path, write_files, monkeypatch):
    files = {
        "pkg/config.json": {"name": "Ada"},
        "pkg/dataset/dataset_a.json": [HELLO],
        "pkg/tests/test_talk.json": {"version": 1, "conversations": [GOOD, BAD]},
        "pkg/tests/test_typo.json": {"conversations": [{"turns": [{"say": "hello", "intnet": "hello"}]}]},
        "pkg/tests/test_fixture.json": {"rows": []},
        "bare/dataset/dataset_a.json": [HELLO],
        "bare/dataset/dataset_b.json": [HELLO | {"id": "thief"}],
        "broken/config.json": {"ndf": "1.0"},
        "broken/dataset/dataset_a.json": "[",
        "tests/test_own.py": "def test_own(): assert True",
    }
    outcomes, output = run_pytest(write_files(tmp_path, files), monkeypatch)
    assert outcomes == {
        **{f"pkg/config.json::{check}": "PASSED" for check in CHECKS},
        "pkg/tests/test_talk.json::greeting": "PASSED",
        "pkg/tests/test_talk.json::greeting (2)": "FAILED",
        "pkg/tests/test_typo.json::loading": "FAILED",
        **{f"bare/dataset/dataset_a.json::{check}": "PASSED" for check in CHECKS},
        "bare/dataset/dataset_a.json::examples": "FAILED",
        **{f"broken/config.json::{check}": "FAILED" for check in CHECKS},
        "tests/test_own.py::test_own": "PASSED",
    }
    for part in ('"hello" of "hello" is taken by "thief"', 'expected: "Bye"', 'Did you mean "intent"?', "not JSON"):
        assert part in output
    assert "Traceback" not in output


def test_it_leaves_a_stranger_alone_and_imports_nothing(tmp_path, write_files, monkeypatch):
    imported = "[name for name in sys.modules if name.startswith(('npcforge_cli.', 'npcforge_core'))]"
    files = {
        "config.json": {"name": "a model", "threshold": 0.5},
        "dataset/dataset_train.json": [{"instruction": "Add.", "input": "1 and 2", "output": "3"}],
        "tests/test_chats.json": {"conversations": [{"turns": ["hello"]}]},
        "tests/test_own.py": f"import sys\ndef test_own(): assert {imported} == ['npcforge_cli.pytest_plugin']",
    }
    outcomes, output = run_pytest(write_files(tmp_path, files), monkeypatch)
    assert outcomes == {"tests/test_own.py::test_own": "PASSED"}, output
