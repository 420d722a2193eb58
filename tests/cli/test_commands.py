import json

import pytest

HELLO = {"id": "hello", "input": ["hello"], "output": "Hi."}


def test_version_help_and_case(forge):
    assert "npc-forge, version 1." in forge("--version").output
    assert "Commands:" in forge("-h").output
    assert "Commands:" in forge(status=1).output
    assert "termy" in forge("LIST").output
    forge("nonsense", status=1)


def test_list_names_what_is_shadowed_or_broken(forge, home, write_files):
    write_files(home / "npcs", {"termy/dataset/dataset_a.json": [HELLO], "broken/config.json": "{"})
    rows = json.loads(forge("list", "--json").stdout)
    assert [(row["name"], row["kind"], row["shadowed"], bool(row["error"])) for row in rows] == [
        ("broken", "folder", False, True),
        ("example", "package", False, False),
        ("termy", "package", False, False),
        ("termy", "folder", True, False),
    ]
    assert "is shadowed by" in forge("list").output


def test_list_counts_what_is_there_now_and_fits_80_columns(forge, home, write_files):
    intents = [HELLO | {"context": [{"input": ["why"]}]}, {"patterns": ["(pay|tip) {amount:number}"]}, {"unknown": "?"}]
    files = {"config.json": {"creator": "Ada\n\x1b[2J" * 20}, "dataset/dataset_a.json": intents}
    folder = write_files(home / "npcs" / ("a" * 60), files)

    def described(*keys):
        return [json.loads(forge("list", "--json").stdout)[0][key] for key in keys]

    size = sum((folder / name).stat().st_size for name in files)
    assert described("intents", "templates", "vocabulary", "size", "origin") == [3, 1, 4, size, str(folder)]
    write_files(folder, {"dataset/vocabulary/templates.json": {"<||vocab_pay||>": ["pay", "give"]}})
    assert described("vocabulary") == [5]
    write_files(home / "npcs/wrong", {"dataset/dataset_a.json": [HELLO | {"risk": 1}]})
    output = forge("list").stdout
    assert "validate wrong" in output
    assert all(len(line) <= 80 and line.isprintable() for line in output.splitlines())


def test_plugins(forge):
    assert "matchers: exact, template, similarity" in forge("plugins").output
    assert json.loads(forge("plugins", "--json").stdout)[0]["tools"] == ["run_in_terminal", "write_file"]


def test_config_writes_only_the_overlay(forge, home):
    for arguments in (
        ["threshold", "0.8"],
        ["llm.model", "small"],
        ["matchers", "exact, template"],
        ["matchers", "--add", "similarity"],
        ["name", "007"],
    ):
        forge("config", "termy", *arguments)
    forge("config", "termy", "threshold", "--unset")
    assert json.loads((home / "overlays/termy/config.json").read_text()) == {
        "ndf": "1.0",
        "llm": {"model": "small"},
        "matchers": ["exact", "template", "similarity"],
        "name": "007",
    }
    assert forge("config", "termy", "threshold").stdout == "0.7\n"
    assert [line.split() for line in forge("config", "termy").stdout.splitlines() if line.startswith("name")] == [
        ["name", '"007"', "overlay"]
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["threshold", "2"], "at most 1"),
        (["treshold", "0.5"], 'Did you mean "threshold"'),
        (["fallbacks", "oracle"], "npcforge-oracle"),
        (["lang", "--add", "de"], "not a list"),
    ],
)
def test_config_refuses_what_would_break_the_npc(forge, home, arguments, expected):
    assert expected in forge("config", "termy", *arguments, status=1).stderr
    assert not (home / "overlays").exists()


def test_config_mends_an_overlay_that_names_a_missing_plugin(forge, home, write_files):
    write_files(home / "overlays/termy", {"config.json": {"fallbacks": ["gone"]}})
    assert "npcforge-gone" in forge("chat", "termy", "hi", status=1).stderr
    forge("config", "termy", "fallbacks", "--unset")
    forge("chat", "termy", "hi")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_config_keeps_a_users_comments(forge, npc_folder, home, write_files, encoding):
    text = '{\r\n  "ndf": "1.0",\r\n  "threshold": 0.6, // café\r\n}'
    write_files(home / "overlays/bot", {"config.json": text.encode(encoding)})
    forge("config", npc_folder(), "threshold", "0.8")
    expected = '{\n  "ndf": "1.0",\n  "threshold": 0.8 // café\n}\n'
    assert (home / "overlays/bot/config.json").read_bytes().decode() == expected


@pytest.mark.parametrize(("text", "problem"), [('{"ndf": "2.0"}', "version 2.0"), ('{"a" 1}', "Put a colon")])
def test_config_leaves_an_overlay_that_it_cannot_read(forge, npc_folder, home, write_files, text, problem):
    write_files(home / "overlays/bot", {"config.json": text})
    assert problem in forge("config", npc_folder(), "threshold", "0.8", status=1).stderr
    assert (home / "overlays/bot/config.json").read_text() == text


def test_validate(forge, npc_folder):
    assert "termy: 0 errors, 0 warnings" in forge("validate", "--strict").stdout
    folder = npc_folder({"input": ["a"]})
    assert "1 warning" in forge("validate", folder).stdout
    forge("validate", "--strict", folder, status=1)
    [row] = json.loads(forge("validate", "--json", npc_folder(HELLO | {"risk": 1}), status=1).stdout)
    assert (row["severity"], row["line"], row["path"]) == ("error", 2, "$[0].risk")


def test_chat_with_one_message(forge, npc_folder, runs, capfd):
    folder = npc_folder(HELLO | {"output": "Hi\x1b[2J."}, {"input": ["go"], "tools": runs("exit 3")})
    assert forge("chat", folder, "hello").stdout == "Hi\\x1b[2J.\n"
    forge("chat", folder, "zebra", status=121)
    forge("chat", folder, "go", status=122, input="y\n")
    forge("chat", folder, "-y", "go", status=3)
    reply = json.loads(forge("chat", folder, "--json", "-y", "go").stdout)
    assert (reply["intent"], "command" in reply) == ("go", False)


def test_chat_holds_a_conversation_over_lines_or_a_session(forge):
    assert forge("chat", "example", input="how is the river today\n\nwhy\n").stdout.endswith("personally.\n")
    forge("chat", "example", "--session", "s", "how is the river today")
    assert "personally" in forge("chat", "example", "--session", "s", "why").stdout


def test_explain_shows_stages_examples_words_and_leftovers(forge, npc_folder):
    folder = npc_folder({"input": ["list all files"], "patterns": ["list files"], "tools": ["ls"]})
    output = forge("explain", folder, "list flies except .git").stdout
    for expected in (
        "exact: nothing",
        "pattern:",
        "nearest example",
        "flies as files",
        "blocked by: except .git",
        "rejected: blocked",
    ):
        assert expected in output
    stages = json.loads(forge("explain", "example", "--json", "--after", "how is the river today", "why").stdout)[
        "stages"
    ]
    assert stages[0]["candidates"][0]["status"] == "context match"


def test_eval_counts_right_wrong_and_rejected(forge, npc_folder, tmp_path):
    folder = npc_folder(HELLO, {"id": "bye", "input": ["see you later"], "output": "Bye."})
    cases = [
        ("helo", "hello"),
        ("see you later", "hello"),
        ("zebra", "bye"),
        ("later see you", "bye"),
        ("yak", None),
        ("hello", None),
    ]
    file = tmp_path / "cases.jsonl"
    file.write_text("\n".join(json.dumps({"text": text, "intent": intent}) for text, intent in cases))
    summary = json.loads(forge("eval", folder, file, "--json").stdout)
    assert [summary[key] for key in ("top_1", "right", "wrong", "out_of_scope_rejected")] == [0.5, 0.5, 0.25, 0.5]
    assert summary["confused"] == [{"expected": "hello", "got": "bye", "count": 1, "example": "see you later"}]
    assert {"threshold": 0.7, "right": 0.5, "wrong": 0.25, "out_of_scope_rejected": 0.5} in summary["thresholds"]
    file.write_text('{"text": "a", "intent": "helo"}\n{"txt": "b"}')
    assert [line.count("cases.jsonl:") for line in forge("eval", folder, file, status=1).stderr.splitlines()] == [1, 1]


def test_cross_validation_really_holds_examples_out(forge, npc_folder):
    alike = {"id": "alike", "input": ["reset my password", "password reset"], "output": "a"}
    unlike = {"id": "unlike", "input": ["zebra", "quartz"], "output": "b"}
    summary = json.loads(forge("eval", npc_folder(alike, unlike), "--json").stdout)
    assert [summary[key] for key in ("in_scope", "top_1", "out_of_scope", "out_of_scope_rejected")] == [4, 0.5, 4, 1.0]


def test_config_starts_a_list_that_is_not_set_yet(forge, npc_folder):
    folder = npc_folder(HELLO)
    assert forge("config", folder, "gateway.tools").stdout == "[]\n"
    forge("config", folder, "gateway.tools", "--add", "look_up")
    forge("config", folder, "gateway.idempotent_tools", "look_up, track")
    forge("config", folder, "gateway.starters", "--add", "Hi, where is my order?")
    assert json.loads(forge("config", folder, "gateway").stdout) == {
        "tools": ["look_up"],
        "idempotent_tools": ["look_up", "track"],
        "starters": ["Hi, where is my order?"],
    }
    assert 'Did you mean "tools"' in forge("config", folder, "gateway.tool", "look_up", status=1).stderr
    assert "was not set" in forge("config", folder, "gateway.grades", "--add", "true", status=1).stderr


def test_the_list_of_commands_cuts_no_description_short(forge):
    assert "..." not in forge("--help").stdout.partition("Commands:")[2]


def test_eval_warns_that_few_examples_make_poor_figures(forge, npc_folder):
    assert "so few examples" in forge("eval", npc_folder({"input": ["hello", "good day"], "output": "Hi."})).stdout
