"""What only JavaScript has: tools that are awaited, and values that Python would not let in."""

import json
import subprocess

import pytest


@pytest.fixture
def run(export, inn, require):
    require("node")

    def returned_by(body, npc=inn):
        export(npc, "--js", "npc.mjs")
        program = f"""
            import {{ npc, Conversation }} from "./npc.mjs";
            const talk = new Conversation(), confirm = () => true;
            const problemOf = async (act) => {{ try {{ await act(); }} catch (error) {{ return error.message; }} }};
            console.log(JSON.stringify(await (async () => {{ {body} }})()));
        """
        node = subprocess.run(["node", "--input-type=module"], input=program, capture_output=True, encoding="utf-8")
        assert node.returncode == 0, node.stderr[-2000:]
        return json.loads(node.stdout)

    return returned_by


@pytest.mark.parametrize(("ending", "expected"), [("", {"lodging": True, "gold": 2}), ("throw 1", {"gold": 2})])
def test_what_a_tool_sets_stands_whether_or_not_it_succeeds(run, ending, expected):
    body = f"""
        talk.say("rent a bed");
        await talk.run({{ confirm, tools: async () => {{ talk.set({{ gold: 2 }}); {ending} }} }});
        return talk.state.variables;
    """
    assert run(body) == expected


def test_only_true_is_a_yes_and_a_reply_runs_once(run):
    body = """
        const statuses = [], tools = () => {};
        for (const confirm of [undefined, () => "no", async () => true]) {
          talk.say("rent a bed");
          statuses.push((await talk.run({ tools, confirm })).status);
        }
        return [...statuses, (await talk.run({ tools, confirm })).status];
    """
    assert run(body) == ["not permitted", "not permitted", "succeeded", "nothing to run"]


def test_a_turn_waits_for_the_last_ones_tools(run):
    body = """
        talk.say("rent a bed");
        const running = talk.run({ confirm, tools() {} }), early = await problemOf(() => talk.say("my room"));
        await running;
        return [early, talk.say("my room").response];
    """
    assert run(body) == ["The last reply's tools are still running. Await run() first.", "Upstairs."]


def test_mistakes_are_explained(run):
    body = """
        const states = ["{}", { turn: 1 }, { version: 1, referents: [{}] }, { version: 1, variables: null }];
        states.push({ version: 2 });
        const acts = [...states.map((state) => () => new Conversation({ state })), () => talk.say(), () => talk.run()];
        return Promise.all(acts.map(problemOf));
    """
    *damaged, newer, no_text, no_tools = run(body)
    assert damaged == ["This is not a conversation state. Pass the `state` of an earlier reply."] * 4
    assert newer.startswith("The state has format version 2, not 1.")
    assert no_text == "A message must be a string, not undefined."
    assert no_tools.startswith("run needs { tools }")


def test_changing_a_reply_or_a_state_changes_nothing_else(run):
    body = """
        const first = talk.say("rent a bed");
        first.calls[0].arguments.gold = first.tools[0][0].arguments.gold = 0;
        first.state.variables.ales = talk.state.variables.ales = 9;
        return [talk.say("another ale").response, talk.say("rent a bed").calls[0].arguments];
    """
    assert run(body) == ["Ale 1.", {"gold": 5}]


def test_a_regex_that_would_backtrack_for_hours_is_bounded(run, install):
    intent = {"id": "code", "patterns": ["try {code:slow}"], "output": "<||code||>"}
    install("lock", intent, files={"dataset/types.json": {"slow": "^(a+)+$"}})
    body = 'return ["", "b"].map((end) => npc.respond(`try ${"a".repeat(80)}${end}`).slots.code ?? null);'
    assert run(body, "lock") == ["a" * 80, None]
