"""From a message to real bash: the whole way that a user's text travels."""

import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import npcforge_core
from npcforge_core import Conversation, quote_value

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")

POSITIONS = {
    "bare": ("printf %s <||text||> > out", "{}"),
    "single": ("printf %s 'a <||text||> b' > out", "a {} b"),
    "double": ('printf %s "a <||text||> b" > out', "a {} b"),
    "substitution": ("""printf %s "$(printf '%s.' <||text||> "<||text||>")" > out""", "{0}.{0}."),
    "heredoc": ("cat > out <<EOF\n<||text||>\nEOF", "{}\n"),
    "quoted heredoc": ("cat > out <<'EOF'\n<||text||>\nEOF\ntrue", "{}\n"),
}
NASTY = [
    "'",
    '"',
    "\\",
    "\n",
    "$(touch pwned)",
    "`touch pwned`",
    "; touch pwned",
    "EOF",
    "\nEOF\n",
    "*",
    "~",
    "!",
    "<||text||>",
    "-n",
]
VALUES = st.lists(
    st.sampled_from(NASTY) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4), max_size=6
).map("".join)


def run(npc, message):
    conversation = Conversation(npc)
    conversation.say(message)
    return conversation.run(confirm=lambda reply: True, capture_output=True)


@pytest.mark.parametrize(("command", "expected"), POSITIONS.values(), ids=POSITIONS)
def test_any_text_arrives_unchanged_and_runs_nothing(make_npc, runs, command, expected):
    npc = make_npc({"patterns": ["write {text}"], "tools": runs(command)})

    @settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
    @given(VALUES)
    @example("EOF")
    @example("x\nEOF\ntouch pwned")
    def check(value):
        assert run(npc, f"write {quote_value(value)}").status == "succeeded"
        assert Path("out").read_bytes().decode() == expected.format(value)
        assert [file.name for file in Path().iterdir()] == ["out"]

    check()
    refusal = npc.respond('write "a\0b"')
    assert (refusal.status, "NUL" in refusal.response) == ("rejected", True)


@pytest.mark.parametrize(
    ("kind", "typed", "printed"),
    [
        ("path", "-n", "./-n"),
        ("path", '"~/a b"', "{home}/a b"),
        ("path", "*.c", "*.c"),
        ("glob", "*.c", "a.c b.c"),
        ("text", "~", "~"),
    ],
)
def test_paths_and_globs(make_npc, runs, kind, typed, printed):
    for name in ("a.c", "b.c"):
        Path(name).touch()
    npc = make_npc({"patterns": [f"show {{x:{kind}}}"], "tools": runs("echo <||x||>")})
    assert run(npc, f"show {typed}").results[0].output == printed.format(home=Path.home()) + "\n"


@pytest.mark.parametrize(
    "command",
    [
        "bash -c 'echo <||x||>'",
        "eval <||x||>",
        "ssh box <||x||>",
        "watch <||x||>",
        "su -c '<||x||>'",
        "echo $((<||x||>))",
        "awk '{print <||x||>}'",
        "sed 's/a/<||x||>/'",
    ],
)
@pytest.mark.parametrize(
    ("slot", "is_safe"), [("text", False), ("word", False), ("integer", True), ({"values": ["5"]}, True)]
)
def test_a_value_that_would_be_code_is_warned_of_and_never_sure(npc_folder, runs, command, slot, is_safe):
    folder = npc_folder({"patterns": ["do {x}"], "slots": {"x": slot}, "tools": runs(command), "permission": "yolo"})
    assert any("read as code" in str(each) for each in npcforge_core.validate(folder)) != is_safe
    reply = npcforge_core.load(folder).respond("do 5")
    assert (reply.sure, reply.permission) == ((True, "yolo") if is_safe else (False, "ask"))


def test_a_variable_is_the_users_text_too(make_npc, runs, talk):
    npc = make_npc(
        {"patterns": ["keep {text}"], "set": {"kept": "<||text||>"}, "output": "ok"},
        {"input": ["go"], "tools": runs("eval <||kept||>")},
    )
    reply = talk(npc, "keep rm -r x", "go")
    assert (reply.sure, reply.risk) == (False, "destroy")


def test_text_that_would_be_an_option_is_not_sure(make_npc, runs):
    npc = make_npc({"patterns": ["search {text}"], "tools": runs("grep <||text||> notes")})
    assert [npc.respond(f"search {text}").sure for text in ("cats", "--version")] == [True, False]
