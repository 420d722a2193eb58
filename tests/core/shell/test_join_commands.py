import pytest

from npcforge_core.shell import join_commands


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([], ""),
        (["a; b # c"], "a; b # c"),
        (["a | b", "", "c && d 2>&1", "e ';'"], "a | b && c && d 2>&1 && e ';'"),
        (["a", "b || c"], "a && { b || c; }"),
        (["a # b", "c &"], "{ a # b\n} && { c &\n}"),
    ],
)
def test_spelling(commands, expected):
    assert join_commands(commands) == expected


@pytest.mark.parametrize(
    ("commands", "printed", "status"),
    [
        (["x=1", "echo $x"], "1\n", 0),
        (["(exit 3)", "echo a; echo b"], "", 3),
        (["false", "false || echo a"], "", 1),
        (["false; echo a;", "# nothing", "echo b # c"], "a\nb\n", 0),
        (["cat <<EOF\na\nEOF", "true &", "echo b"], "a\nb\n", 0),
        (["cat <<EOF\na", "echo b"], "a\nb\n", 0),
        (["echo 'a", "echo '; touch canary; #'"], "", 2),
        (["set -e; false; echo a", "echo b"], "", 1),
        (["(exit 3)", "set -e; echo a"], "", 3),
    ],
)
def test_meaning(bash, commands, printed, status):
    result = bash.run(join_commands(commands))
    assert (result.stdout.decode(), result.returncode) == (printed, status)
