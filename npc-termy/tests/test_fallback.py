"""termy with a language model behind it, which here is a stand-in server."""

import json
import subprocess
import threading
from pathlib import Path

import pytest

pytest.importorskip("npcforge_llm")

CLEAR_LINE = "\x15"
KEEP = "termy --keep"


def proposing(command, words="This will do it."):
    return f"{words}\n```bash\n{command}\n```"


def asked(model):
    return [request.body["messages"][-1]["content"] for request in model.requests]


def told(model):
    return "\n".join(message["content"] for message in model.requests[-1].body["messages"][:-1])


@pytest.fixture
def configure(bot, home, write_files, model_server):
    def write(**settings):
        llm = model_server.config | {"commands": True} | settings
        write_files(home / "overlays/bot", {"config.json": {"llm": llm}})

    return write


@pytest.fixture(autouse=True)
def model(configure, model_server):
    configure()
    model_server.replies = [proposing("touch made")]
    return model_server


def test_two_settings_are_enough_for_termy_itself(run_termy, model):
    for key, value in {"api_url": model.config["api_url"], "model": "fake", "enabled": "true"}.items():
        subprocess.run(["npc-forge", "config", "termy", f"llm.{key}", value], check=True, capture_output=True)
    assert run_termy("--print", "flurble the wug", TERMY_NPC="").stdout == "touch made\n"
    assert "You are termy" in told(model)
    model.replies = ["Leonardo."]
    assert run_termy("who painted the Mona Lisa", TERMY_NPC="").stdout == "Leonardo.\n"
    assert "isn't my field" in run_termy("-i", "d", "who painted the Mona Lisa", TERMY_NPC="").stdout


def test_an_enabled_model_whose_plugin_is_missing(run_termy, tmp_path, write_files):
    write_files(tmp_path / "broken", {"npcforge_llm.py": "raise ImportError"})
    steps = run_termy("-g", "say hi", status=121, PYTHONPATH=str(tmp_path / "broken")).stderr
    assert ("pip install . ./plugins/npcforge-llm" in steps, "npc-forge config" in steps) == (True, False)


def test_a_match_neither_asks_the_model_nor_loads_what_would(run_termy, model):
    done = run_termy("-c", "-a", "say hi", PYTHONPROFILEIMPORTTIME="1")
    assert (done.stdout, model.requests) == ("hi\n", [])
    assert not any(name in done.stderr for name in ("httpx", "fallback.model", "fallback.background"))


@pytest.mark.parametrize("flags", ["-g", "-i p"])
def test_forcing(run_termy, model, flags):
    reply = json.loads(run_termy(*flags.split(), "--json", "say hi 3 times; say ho").stdout)
    assert (reply["status"], reply["sure"], reply["command"]) == ("escalated", False, "touch made")
    assert asked(model) == ["say hi 3 times; say ho"]


def test_the_dataset_alone(run_termy, model):
    run_termy("-i", "d", "flurble", status=121)
    run_termy("-i", "d", "run flurble 3 times", status=121)
    assert model.requests == []


@pytest.mark.parametrize(
    ("message", "command", "questions"),
    [
        ("create a.txt; flurble; say hi", "touch -- a.txt && touch made && echo hi", ["flurble"]),
        ("1) create a.txt 2) flurble the wug", "touch -- a.txt && touch made", ["flurble the wug"]),
        ("flurble; flurble", "touch made && touch made", ["flurble"]),
        ("go to /; flurble it; where am I", "cd -- / && touch made && pwd", ["flurble it"]),
        ("run flurble 3 times", "(for _ in {1..3}; do touch made || exit; done)", ["flurble"]),
        (
            "if a.txt exists then flurble else say no",
            "if test -e a.txt; then touch made; else echo no; fi",
            ["flurble"],
        ),
        ("why did my build break 3 times", "touch made", None),
        ("if I want to learn Rust, which book is best", "touch made", None),
        ("is it broken? why would that be?", "touch made", None),
        ("explain this:\nsegmentation fault", "touch made", None),
    ],
)
def test_only_what_is_unknown_goes_to_the_model_and_only_once(run_termy, model, message, command, questions):
    done = run_termy("--print", message)
    assert (done.stdout, done.stderr.splitlines()[-1]) == (f"{command}\n", "escalated · not sure")
    assert asked(model) == (questions or [message])


@pytest.mark.parametrize(
    "message",
    [
        "if the wug flurbles then say hi",
        "flurble; do not delete a.txt",
        "; ".join(f"flurble {letter}" for letter in "abcdefghijk"),
    ],
)
def test_what_would_be_refused_anyway_is_not_asked(run_termy, model, message):
    run_termy(message, status=121)
    assert model.requests == []


def test_a_script_asks_ten_times_at_most(run_termy, model):
    script = "".join(f"flurble {letter}\n" for letter in "abcdefghijkl")
    assert "limit of 10" in run_termy(script=script, status=121).stderr
    assert len(model.requests) == 10


def test_it_does_not_skip_over_a_generated_command(run_termy):
    assert "cat" not in run_termy("--json", "create a.txt; flurble; show it").stdout


def test_what_the_model_is_told(run_termy, model, monkeypatch):
    monkeypatch.setenv("TERMY_SESSION", "one")
    monkeypatch.setenv("SOME_TOKEN", "hunter2")
    Path("plans.txt").write_text("attack at dawn")
    run_termy("-y", "create a.txt")

    def background(*flags):
        run_termy(*flags, "--print", "flurble")
        return told(model).partition("Platform: ")[2].partition("\ncreate a.txt")[0]

    assert background() in ("linux", "macos")
    assert f'What "it" means: "{Path.cwd()}/a.txt"' in background("-a")
    whole = background("-c")
    assert all(fact in whole for fact in ("System: ", "Shell: bash", str(Path.cwd()), '"plans.txt"'))
    assert not any(secret in whole for secret in ("hunter2", "attack", '"it"'))
    assert "System: " in (short := background("-c", "30"))
    assert whole.startswith(f"{short}\n")
    assert len(short) <= 90


def test_the_budget_is_num_ctx_unless_it_is_given(run_termy, model, configure):
    configure(num_ctx=1000)
    for number in range(200):
        Path(f"a rather long name for file number {number}").touch()
    run_termy("-c", "--print", "flurble")
    assert 1000 < len(told(model).partition("Platform: ")[2]) <= 3000


def test_what_comes_of_a_split_is_never_sure(run_termy, model, made):
    model.replies = ["Here they are:\n1. create a.txt\n2. show it"]
    done = run_termy("-y", "-d", "p", "conjure a.txt and reveal it", status=122)
    assert f"$ touch -- a.txt && cat -- {Path.cwd()}/a.txt" in done.stderr
    assert (made(), len(model.requests), "simple requests" in told(model)) == ([], 1, True)


@pytest.mark.parametrize("reply", [(500, {"error": "no memory"}), "say ho\n" * 11, "say \x1b[2Jho"])
def test_a_split_that_fails_leaves_the_message_as_it_is(run_termy, model, reply):
    model.replies = [reply]
    done = run_termy("-d", "p", "say hi")
    assert (done.stdout, "read as it is" in done.stderr) == ("hi\n", True)


@pytest.mark.parametrize(
    "message", ["flurble", "create a.txt\nflurble", "run flurble 2 times", "unless a.txt exists, flurble"]
)
def test_a_generated_command_needs_a_person(run_termy, made, message):
    assert "even with -y" in run_termy("-y", script=message, status=122, TERMY_YES="1").stderr
    assert made() == []


@pytest.mark.parametrize(("keys", "status"), [("\r", 122), ("y\r", 0)])
@pytest.mark.parametrize("line", ["termy -y flurble", "printf 'say hi\\nflurble' | termy -y"])
def test_enter_does_not_run_it(terminal, made, line, keys, status):
    child = terminal(line)
    child.answer("[y/N] ", keys)
    assert "%" not in child.before
    assert (child.finish(), made()) == (status, [] if status else ["made"])


def test_an_edit_that_changes_nothing_is_no_yes(terminal, made):
    child = terminal("termy flurble")
    child.answer("[y/N] ", "e\r")
    child.answer("$ touch made", "\r")
    child.answer("[y/N] ", "\r")
    assert (child.finish(), made()) == (122, [])


def test_control_characters_are_not_printed_for_a_prompt(run_termy, model):
    model.replies = [proposing("echo \x1b[2J")]
    assert run_termy("--shell", "bash", "flurble", status=122).stdout == ""


def test_the_words_stream_and_ctrl_c_ends_them(terminal, model):
    released = threading.Event()
    model.replies = [(200, [model.chunk("Once upon"), lambda: released.wait(60)])]
    child = terminal("termy", "flurble")
    child.answer("Once upon", "\x03")
    assert child.finish() == 130
    released.set()


def test_a_failure_is_one_line_and_then_the_rejection(terminal, model):
    model.replies = [(200, [model.chunk("Once upon"), None])]
    child = terminal("NO_COLOR=1 termy flurble")
    assert child.finish() == 121
    words, failure, status, *_ = child.before.split("\r\n")
    assert (words.endswith("Once upon"), status) == (True, "rejected: unknown")
    assert failure.startswith('The fallback "llm" failed: ')


def test_after_a_failure_a_script_asks_no_more(run_termy, model):
    model.replies = [(500, {"error": "no memory"})]
    assert run_termy(script="flurble\nblarg\n", status=121).stderr.count("no memory") == 1
    assert asked(model) == ["flurble"]


def test_the_recent_turns_carry_over_until_they_are_forgotten(terminal, model):
    model.replies = [proposing("touch made"), "Lima.", "Yes."]
    shell = terminal("termy flurble; termy say hi; termy capital of Peru; termy really; termy -r; termy anew")
    shell.answer("[y/N] ", "n\r")
    assert (shell.finish(), shell.before.count("Lima.")) == (0, 1)
    *_, third, last = ([each["content"] for each in request.body["messages"][1:]] for request in model.requests)
    assert third[::2] == ["flurble", "say hi", "capital of Peru", "really"]
    assert ("touch made" in third[1], last) == (True, ["anew"])


def test_keeping_a_command_as_it_was_edited(terminal, run_termy, model):
    shell = terminal("termy flurble the wug && termy --keep")
    shell.answer("[y/N] ", "e\r")
    shell.answer("$ touch made", f"{CLEAR_LINE}echo '<||username||>'\r")
    shell.expect_exact(KEEP)
    assert shell.finish() == 0
    run_termy("flurble the wug", status=122)
    assert run_termy("-y", "flurble the wug").stdout == "<||username||>\n"
    assert run_termy("--taught").stdout == "flurble the wug\techo '<||username||>'\n"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("words", "command", "keys"),
    [("flurble", "true", "n\r"), ("flurble", "false", "y\r"), ("flurble it", "cat a.txt", "y\r")],
)
def test_what_is_not_kept(terminal, model, words, command, keys):
    model.replies = [proposing(command)]
    shell = terminal(f"termy -y create a.txt; termy {words}; termy --keep")
    shell.answer("[y/N] ", keys)
    assert shell.finish() == 1
    assert ("no answer to keep" in shell.before, KEEP in shell.before) == (True, False)


def test_keeping_a_text(run_termy, model, bot, monkeypatch):
    monkeypatch.setenv("TERMY_SESSION", "one")
    model.replies = [text := "Ask <||username||>.\n\n  {Or} <||if a||> (not)."]
    assert KEEP not in run_termy("capital of Peru").stderr
    run_termy("say hi")
    run_termy("--keep")
    run_termy("--keep", status=1)
    assert (run_termy("capital of Peru").stdout, len(model.requests)) == (f"{text}\n", 1)
    assert run_termy("--taught").stdout.startswith("capital of Peru\tAsk <||username||>.")
    assert subprocess.run(["npc-forge", "validate", "--strict", bot()], capture_output=True).returncode == 0
    run_termy("--unteach", "capital of Peru")
    run_termy("-i", "d", "capital of Peru", status=121)


def test_keeping_a_routed_intent(terminal, run_termy, model, configure, npc_folder, runs, home, monkeypatch):
    monkeypatch.setenv("TERMY_NPC", str(npc_folder({"id": "here", "input": ["where am I"], "tools": runs("pwd")})))
    configure(mode="route")
    model.replies = ['{"option": 1}']
    shell = terminal("termy -y locate me && termy --keep")
    shell.answer("[y/N] ", "y\r")
    assert shell.finish() == 0
    file = home / "overlays/bot/dataset/dataset_taught.json"
    assert [(each["adds_to"], each["input"]) for each in json.loads(file.read_text())["intents"]] == [
        ("here", ["locate me"])
    ]
    assert (run_termy("-y", "locate me").stdout, len(model.requests)) == (f"{Path.cwd()}\n", 1)
    assert run_termy("--taught").stdout == "locate me\tpwd\n"
    run_termy("--unteach", "locate me")
    assert json.loads(file.read_text())["intents"] == []


def test_an_answer_of_a_later_format_is_not_kept(run_termy, home):
    run_termy("--session", "one", "-i", "d", "hello")
    (file,) = home.rglob("one.json")
    answer = {"version": 2, "phrase": "a", "text": "b", "command": "", "intent": "", "destroys": False}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"termy_answer": answer}))
    assert "no answer to keep" in run_termy("--session", "one", "--keep", status=1).stderr


def test_what_the_original_learnt_from_its_model_still_loads(run_termy, model, home, write_files):
    arguments = {"command": "echo old", "explanation": "Says old.", "goal": "Say old", "mode": "sync"}
    tools = [{"name": "run_in_terminal", "arguments": arguments}]
    learnt = {
        "category": "user_generated",
        "input": ["flurble"],
        "output": "Here.",
        "permission": "ask",
        "tools": tools,
    }
    write_files(home / "overlays/bot", {"dataset/dataset_generated_by_user.json": [learnt]})
    assert (run_termy("-y", "flurble").stdout, model.requests) == ("old\n", [])


def test_a_gateways_model_is_waited_for_and_not_asked_again(run_termy, model, start_gateway, install):
    install("bot", {"input": ["hello"], "output": "Hi."})
    slow = threading.Event()
    model.replies = [(200, [lambda: slow.wait(1), *model.stream("Lima.")])]
    done = run_termy("capital of Peru", TERMY_GATEWAY=start_gateway(workers=1).url)
    assert (done.stdout, "in-process" in done.stderr, len(model.requests)) == ("Lima.\n", False, 1)
