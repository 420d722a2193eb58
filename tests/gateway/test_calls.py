"""What becomes of a reply's tools on the OpenAI routes."""

import subprocess
from pathlib import Path

import pytest

TEXT, FLAG, NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "number"}
MODE = {"type": "string", "enum": ["async", "sync"]}
WHY = "List the files."


def tool(name, description="", optional=None, **required):
    parameters = {"type": "object", "properties": required | (optional or {}), "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def terminal(description=""):
    return [tool("run_in_terminal", description, command=TEXT)]


def named(name):
    return {"type": "function", "function": {"name": name}}


def test_without_tools_calls_go_out_as_authored(complete, install):
    image = {"id": "x", "type": "function", "function": {"name": "ShowImage", "arguments": '{"of": "<||thing||>"}'}}
    shell = {"name": "run_in_terminal", "arguments": {"command": "date", "mode": "sync"}}
    install(
        "bot",
        {"patterns": ["draw {thing}"], "slots": {"thing": "text"}, "output": "There.", "tools": [image, shell]},
        {"input": ["nothing"], "output": "Quiet.", "tools": []},
    )
    reply = complete("draw 'a \"b\" c'", model="bot")
    assert reply.calls == [("ShowImage", {"of": 'a "b" c'}), ("run_in_terminal", shell["arguments"])]
    assert len({call["id"] for call in reply.message["tool_calls"]}) == 2
    assert "tool_calls" not in complete("nothing", model="bot").message
    assert complete("draw 'a \"b\" c'", model="bot", parallel_tool_calls=False).calls == []


@pytest.mark.parametrize(
    ("offered", "more"),
    [
        (tool("run_in_terminal", command=TEXT, explanation=TEXT, isBackground=FLAG), [WHY, False]),
        (tool("run_in_terminal", command=TEXT, goal=TEXT, mode=MODE, timeout=NUMBER), [WHY, "sync", 120_000]),
        (tool("run_terminal_command", optional={"waitForCompletion": FLAG}, command=TEXT), []),
        (tool("run_terminal_command", command=TEXT, waitForCompletion=FLAG), [True]),
        (tool("execute_command", command=TEXT, requires_approval=FLAG, cwd=TEXT), [False, "."]),
        (tool("Bash", command=TEXT, timeout={"type": "integer", "description": "Seconds.", "maximum": 60}), [60]),
        (tool("execCommand", cmd=TEXT, tty={"anyOf": [FLAG, {"type": "null"}]}, size={"default": 9}), [None, 9]),
    ],
)
def test_a_command_is_fitted_to_the_clients_terminal(complete, offered, more):
    others = [tool("run_vscode_command", command=TEXT), tool("read_file", path=TEXT), {"type": "web_search"}]
    function = offered["function"]
    expected = dict(zip(function["parameters"]["required"], ["ls -A", *more], strict=True))
    assert complete("list the hidden files", tools=[*others, offered]).calls == [(function["name"], expected)]


def test_a_terminal_may_take_a_list_of_words_or_ask_for_approval(complete):
    offered = tool("shell", command={"type": "array"}, requires_approval=FLAG)
    [(_, arguments)] = complete("create a.txt", tools=[offered]).calls
    assert arguments == {"command": ["bash", "-c", "touch a.txt"], "requires_approval": True}


def test_commands_in_a_row_are_one_call(complete):
    [(_, arguments)] = complete("create a.txt; print it", tools=terminal()).calls
    assert arguments == {"command": "touch a.txt && cat a.txt"}


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": []},
        {"tool_choice": "none"},
        {"tools": terminal(), "tool_choice": "none"},
        {"tools": [tool("run_sql_command", command=TEXT)]},
        {"tools": [tool("run_in_terminal", command=TEXT, terminalId=TEXT)]},
        {"tools": terminal("Runs Windows PowerShell 5.1 commands. Do not write bash.")},
        {"tools": terminal("Runs commands in a fish session, which is not bash.")},
        {"tools": terminal("Choose commands optimized for win32 and x64 and shell cmd.exe")},
        {"tools": terminal("Edit no files with bash commands. Write for linux and x64 and shell /usr/bin/nu.")},
        {"tools": [tool("PowerShell", command=TEXT)]},
        {
            "tools": [*terminal(), tool("other")],
            "tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [named("other")]}},
        },
    ],
)
def test_a_command_is_text_where_it_cannot_be_a_call(complete, fields):
    reply = complete("list the hidden files", **fields)
    assert (reply.text, reply.calls) == ("Here they are.\n\n```bash\nls -A\n```", [])


@pytest.mark.parametrize(
    ("machine", "description", "calls"),
    [
        ("current OS is: Windows", "", 0),
        ("current OS is: Windows", "Runs bash, or PowerShell on Windows.", 0),
        ('current OS is: Windows\nThe default shell is: "bash.exe"', "Runs bash, or PowerShell on Windows.", 1),
        ('current OS is: Linux\nThe default shell is: "fish"', "Runs a script such as build.sh.", 0),
        ('current OS is: Linux\nThe default shell is: "pwsh"', "Never start a sub-shell with bash -c.", 0),
        ('current OS is: Linux\nThe default shell is: "fish"', "Runs in a persistent zsh terminal.", 1),
        ("current OS is: macOS", "Runs zsh. It is not PowerShell.", 1),
    ],
)
def test_an_editor_may_describe_the_machine(complete, machine, description, calls):
    about = f"<environment_info>\nThe user's {machine}\n</environment_info>"
    assert len(complete(about, "list the hidden files", tools=terminal(description)).calls) == calls
    assert complete(about, "who am I").text.endswith(machine.split()[3].lower())


@pytest.mark.parametrize(("shell", "calls"), [("zsh", 1), ("fish", 0), ("cmd", 0)])
def test_an_agent_may_name_its_shell(complete, shell, calls):
    about = f"Be careful.\n<environment_context>\n<shell>{shell}</shell>\n</environment_context>"
    assert len(complete(about, "list the hidden files", tools=terminal()).calls) == calls


@pytest.mark.parametrize("fields", [{}, {"tools": terminal()}])
def test_what_is_unsure_or_destroys_is_text(complete, home, write_files, make_client, fields):
    unsure, destroys = (complete(text, **fields) for text in ("create a.txt purple", "delete a.txt"))
    assert (unsure.calls, unsure.sure, destroys.calls, destroys.sure) == ([], False, [], True)
    assert "```bash\ntouch a.txt\n```\n\nI am not sure" in unsure.text
    assert "```bash\nrm a.txt\n```\n\nThis cannot be undone" in destroys.text

    write_files(home / "overlays/helper", {"config.json": {"gateway": {"destructive_calls": True}}})
    client = make_client()
    assert complete("delete a.txt", client=client, **fields).calls == [("run_in_terminal", {"command": "rm a.txt"})]
    assert complete("delete docker", client=client, **fields).calls == []


def test_a_value_cannot_close_the_fence(complete):
    assert "````bash\nrm 'a``` b'\n````" in complete('delete "a``` b"').text


def test_a_demand_for_a_call_is_met_or_refused(complete):
    tools = [*terminal(), tool("other")]
    for choice in ("required", named("run_in_terminal")):
        assert complete("create a.txt", tools=tools, tool_choice=choice).calls
    for text, choice in (("hello", "required"), ("delete a.txt", "required"), ("create a.txt", named("other"))):
        assert complete(text, tools=tools, tool_choice=choice, status=400)["code"] == "no_tool_call"
    assert "not among" in complete("hello", tools=tools, tool_choice=named("absent"), status=400)["message"]


def test_another_tool_is_called_only_if_it_is_offered_and_fits(complete, install):
    roll = {"name": "roll", "arguments": {"sides": "<||n||>"}}
    install("bot", {"patterns": ["roll {n}"], "slots": {"n": "number"}, "tools": [roll]})
    assert complete("roll 6", model="bot", tools=[tool("roll", sides=NUMBER)]).calls == [("roll", {"sides": 6})]
    for tools in (terminal(), [tool("roll", sides=FLAG)], [tool("roll", sides=NUMBER, colour=TEXT)]):
        reply = complete("roll 6", model="bot", tools=tools)
        assert reply.calls == []
        assert '"sides": "6"' in reply.text


@pytest.mark.parametrize(
    ("command", "shell", "is_wrapped"),
    [
        ("echo 'hi!' '$HOME' | wc -c", "zsh", False),
        ('echo "${PWD%/*}"', "bash", False),
        ('echo "${PWD%/*}"', "zsh", True),
        ('cd "$HOME"', "zsh", False),
        ('echo "hi!there"', "bash", True),
        ("test -e a || exit 3", "bash", True),
        ("echo 'a\tb'", "bash", True),
        ('echo "$HOME" "${HOME}" $?', "zsh", False),
        ("curl localhost/?a=1", "zsh", True),
        ("echo 'a\\nb'", "zsh", True),
    ],
)
def test_a_command_gets_a_bash_of_its_own_if_it_needs_one(complete, install, runs, command, shell, is_wrapped):
    install("bot", {"input": ["go"], "tools": runs(command)})
    [(_, arguments)] = complete("go", model="bot", tools=terminal(f"Runs {shell}.")).calls
    assert (arguments["command"] == command, arguments["command"].startswith("bash -c ")) == (
        not is_wrapped,
        is_wrapped,
    )
    assert "\t" not in arguments["command"]


def test_a_change_of_folder_that_would_be_lost_is_text(complete, install, runs):
    install("bot", {"input": ["go"], "tools": runs("test -d x || exit 1; cd x")})
    assert complete("go", model="bot", tools=terminal()).calls == []


def test_odd_calls_are_not_taken_for_commands(complete, install):
    calls = {
        "walk": {"name": "Move", "arguments": {"command": "forward"}},
        "list": {"name": "run_in_terminal", "arguments": {"command": ["ls", "-l"]}},
        "idle": {"name": "run_in_terminal", "arguments": {}},
        "serve": {"name": "run_in_terminal", "arguments": {"command": "sleep 9", "mode": "async"}},
    }
    install("bot", *({"input": [text], "tools": [call]} for text, call in calls.items()))
    tools = [tool("Move", command=TEXT), tool("run_in_terminal", command=TEXT, isBackground=FLAG)]
    assert [complete(text, model="bot", tools=tools).calls for text in calls] == [
        [("Move", {"command": "forward"})],
        [],
        [],
        [("run_in_terminal", {"command": "sleep 9", "isBackground": True})],
    ]


def test_a_helper_that_destroys_is_text(complete, install, runs):
    install("bot", {"input": ["tidy"], "tools": runs("tidy")}, files={"scripts/a.sh": "tidy() { rm -rf build; }"})
    reply = complete("tidy", model="bot")
    assert (reply.calls, reply.risk) == ([], "destroy")


HELPERS = """#!/bin/bash
# How it greets.
WORD='Hi'
TOKEN=unrelated

shout()
{
  tr a-z A-Z <<END
$1
}
END
}
# Not needed.
function other { echo "$TOKEN"; }
"""


@pytest.mark.parametrize("fields", [{}, {"tools": terminal()}])
def test_a_call_carries_the_helpers_that_it_needs(complete, install, runs, require, fields):
    require("bash")
    install(
        "bot",
        {"patterns": ["greet {name}"], "slots": {"name": "text"}, "tools": runs("greet <||name||>")},
        {"input": ["look"], "tools": runs("ls greet")},
        files={"scripts/a.sh": 'greet() { echo "$WORD $(shout "$1")"; }', "scripts/b.sh": HELPERS},
    )
    [(_, arguments)] = complete('greet "it\'s $(touch marker)"', model="bot", **fields).calls
    assert "unrelated" not in arguments["command"]
    done = subprocess.run(["sh", "-c", arguments["command"]], capture_output=True, text=True)
    assert (done.stdout, done.stderr, Path("marker").exists()) == ("Hi IT'S $(TOUCH MARKER)\n}\n", "", False)
    assert complete("look", model="bot", **fields).calls[0][1] == {"command": "ls greet"}
