import pytest

from npcforge_core.shell import Value, fill


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    [
        ("ls", "", "ls"),
        ("cat §", "src/main.c", "cat src/main.c"),
        ("cat §", "café", "cat café"),
        ("cat §", "", "cat ''"),
        ("cat §", "~/*", "cat '~/*'"),
        ("cat §", "it's", r"cat 'it'\''s'"),
        ("cat §", "a\n\x1b", r"cat $'a\n\x1b'"),
        ("cat §", "\udcff", r"cat $'\xff'"),
        ("cat '§'", "a b", "cat 'a b'"),
        ('echo "a §"', '$x "y"', r'echo "a \$x \"y\""'),
        ('echo "a §"', "hi!", "echo \"a \"'hi!'"),
        ("echo $USER§", "s", "echo ${USER}s"),
        ("echo §>f", "2", "echo '2'>f"),
        ("echo a >&§", "2", "echo a >&2"),
        ("§ x", "if", "'if' x"),
        ("§ x", "a=b", "'a=b' x"),
        ("echo §", "a=b", "echo a=b"),
        ("cp §{,.bak}", "a.txt", "cp a.txt{,.bak}"),
        ("echo {1..§}", "5", "echo {1..5}"),
        ("echo $((§ + 1))", "-5", "echo $((-5 + 1))"),
        ("echo $((§))", "(1 + 2) * 3", "_value1='(1 + 2) * 3'; echo $((${_value1}))"),
        ("echo ${§}", "HOME", "echo ${HOME}"),
        ("echo ${x:-§}", "a}", "_value1='a}'; echo ${x:-\"${_value1}\"}"),
        ("cat <<'EOF'\n§\nEOF", "$a\nb", "cat <<'EOF'\n$a\nb\nEOF"),
        ("cat <<'EOF'\n§\nEOF", "EOF", "cat <<'EOF_1'\nEOF\nEOF_1"),
    ],
)
def test_text(parts, template, text, expected):
    assert fill(parts(template, text)) == expected


@pytest.mark.parametrize(
    ("template", "path", "expected"),
    [
        ("rm §", "-rf", "rm ./-rf"),
        ("rm '§'", "-rf", "rm './-rf'"),
        ("rm a§", "-b", "rm a-b"),
        ("ls §", "*.py", "ls '*.py'"),
        ("ls §", "~", "ls ~"),
        ("ls §", "~/notes", "ls ~/notes"),
        ("ls '§'", "~/a b", "ls ~/'a b'"),
        ('ls "§"', "~ann/a", "ls ~ann/'a'"),
        ("ls '§/a'", "~", "ls \"$HOME\"'/a'"),
        ("ls §", "~$(a)/b", "ls '~$(a)/b'"),
        ("ls a/§", "~/b", "ls a/'~/b'"),
        ("F='§'", "~/a b", "F=~/'a b'"),
        ("tar --file=§", "~/a", 'tar --file="$HOME"/a'),
        ("tar --file=§", "~ann/a", '_value1=~ann/; tar --file="${_value1}"a'),
    ],
)
def test_paths(parts, template, path, expected):
    assert fill(parts(template, path, kind="path")) == expected


@pytest.mark.parametrize(
    ("template", "glob", "expected"),
    [
        ("ls §", "*.py", "ls *.py"),
        ("ls §", "my file?.[ch]", "ls 'my file'?.[ch]"),
        ("ls §", "~/*.py", "ls ~/*.py"),
        ("ls §", "-*", "ls ./-*"),
        ("ls §", "$(a)*", "ls '$(a)'*"),
        ("find -name '§'", "-*.py", "find -name '-*.py'"),
    ],
)
def test_globs(parts, template, glob, expected):
    assert fill(parts(template, glob, kind="glob")) == expected


def test_nul_is_refused():
    with pytest.raises(ValueError, match="NUL"):
        fill(["echo ", Value("a\0b")])
