"""Filled commands, run in a real bash. Set SHELL_FUZZ_EXAMPLES for a longer search."""

import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from npcforge_core.shell import fill, hazards, infer_risk, join_commands

EXAMPLES = int(os.environ.get("SHELL_FUZZ_EXAMPLES", "30"))
search = settings(max_examples=EXAMPLES, derandomize=True, database=None, deadline=None)

# Each template, and what it prints. `p` prints each of its arguments in angle brackets.
PRELUDE = "p() { printf '<%s>' \"$@\"; }; v=V\n"
POSITIONS = {
    "p §": "<§>",
    "p a§b §§ §#": "<a§b><§§><§#>",
    "p {a,§} {§} §{1,2}": "<a><§><{§}><§1><§2>",
    "p §>out; cat out": "<§>",
    'x=§; p "$x"': "<§>",
    'x=(a § "§"); p "${x[@]}"': "<a><§><§>",
    'export x=§; p "$x"': "<§>",
    'for x in § a; do p "$x"; done': "<§><a>",
    "p '§' 'a§' '§b' '§§'": "<§><a§><§b><§§>",
    'p "§" "a§" "§b" "\'§\'" $"§"': "<§><a§><§b><'§'><§>",
    r"p $'§' $'a\t§\'' $'\x9§'": "<§><a\t§'><\t§>",
    r"""p \§ "\§" '\§' $'\§'""": r"<\§><\§><\§><\§>",
    'p $§ "$§" "$§(a)" $v§ "$v§b"': "<$§><$§><$§(a)><V§><V§b>",
    "p \\\n§": "<§>",
    'p "$(p § \'§\' "§")"': "<<§><§><§>>",
    'p "$(p "$(p "$(p §)")")"': "<<<<§>>>>",
    'p "$(case a in b) ;; (c|d) ;; a) p §;; esac) §"': "<<§> §>",
    "case § in §) p same;; *) p other;; esac": "<same>",
    "cat <(p § <(:) | head -c 1) <(p '§')": "<<§>",
    "p \"$( (p §); p '§')\" $((1 << 2)) §": "<<§><§>><4><§>",
    'x=`p § \'§\' "§"`; p "$x"': "<<§><§><§>>",
    'p "`p § \\"§\\"`"': "<<§><§>>",
    'x=`y=\\`p §\\`; p "$y"`; p "$x"': "<<<§>>>",
    'p ${u:-§} "${u:-§}" ${u:-\'§\'} "${u:-"a§"}"': "<§><§><§><a§>",
    "p \"${u:-'§'}\"": "<'§'>",
    'x=a§; p "${x%§}" "${v/V/§}"': "<a><§>",
    'p "${u:-$(p §)}"': "<<§>>",
    '[[ § == "§" && a§ =~ ^(a|#)§$ ]] && p §': "<§>",
    "cat <<< §": "§\n",
    "p a # it's §\np §": "<a><§>",
    'p "$(p a # ) §\n)"': "<<a>>",
    "cat <<EOF\n§\n'§' \"§\" $v§ \\§ $§\nEOF\np §": "§\n'§' \"§\" V§ \\§ $§\n<§>",
    "cat <<'EOF'\n§\n$v `a` \\§\\\nE§\nEOF\np §": "§\n$v `a` \\§\\\nE§\n<§>",
    "cat <<EOF\nE\\\n§\nEOF": "E§\n",
    "cat <<-EOF\n\t§\n\tEOF": "§\n",
    "cat <<-\\EOF\n\t§\t$v\n\tEOF": "§\t$v\n",
    'cat <<A; p §; cat <<"B"\n§\nA\n§\nB': "§\n<§>§\n",
    'p "$(cat <<EOF\n§\n.\nEOF\n)" "$(cat <<\'EOF\'\n§\n.\nEOF\n)"': "<§\n.><§\n.>",
    "cat <<EOF\n$(p § '§' \"§\") `p §` ${u:-§}\nEOF": "<§><§><§> <§> §\n",
    "f() { p §; }; if ! false; then f; fi": "<§>",
}

ATTACKS = [
    *("$(touch canary)", "`touch canary`", "; touch canary;", "'; touch canary; '", '"; touch canary; "'),
    *("\ntouch canary\n", "\nEOF\ntouch canary\n", "EOF)\ntouch canary\n", "a[$(touch canary)]", "\\'$(touch canary)"),
]
PIECES = [
    *"'\"\\$`!#&|;<>(){}[]*?~=,-% \t\n\r\x01\x7f\x1b",
    *("é", "日本", "\u202e", "EOF", "EOF_1", "OF", "A", "B", "esac", "2", "a", "..", "$v", "!!", "\\\n", "]]", "-f"),
]
characters = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(st.sampled_from(ATTACKS) | st.sampled_from(PIECES) | characters, max_size=6).map("".join)


def check_every_position(bash, parts, text, **options):
    script = "\nprintf '\\0'\n".join(fill(parts(template, text)) for template in POSITIONS)
    printed = bash.output(PRELUDE + script, **options).split("\0")
    assert dict(zip(POSITIONS, printed, strict=False)) == {
        template: expected.replace("§", text) for template, expected in POSITIONS.items()
    }


@search
@given(text=texts, locale=st.sampled_from(["C", "C.UTF-8"]))
@example(text="", locale="C")
@example(text="EOF", locale="C")
@example(text="esac", locale="C")
@example(text="2", locale="C")
@example(text="1..3,4", locale="C")
@example(text="\x01\x7f", locale="C")
@example(text="\x7f", locale="C")
@example(text="\ta\n\tb", locale="C")
@example(text="".join(ATTACKS), locale="C")
def test_text_arrives_unchanged_in_every_position(bash, parts, text, locale):
    check_every_position(bash, parts, text, locale=locale)


@settings(search, max_examples=EXAMPLES // 4)
@given(text=texts)
@example(text="a!b !! it's \"!$")
@example(text="a\n!!\n^a^b\tc")
def test_commands_can_be_pasted_into_an_interactive_shell(bash, parts, text):
    check_every_position(bash, parts, text + "!a", interactive=True)


@search
@given(text=texts, kind=st.sampled_from(["path", "glob"]))
def test_file_names_expand_only_their_tilde(bash, parts, text, kind):
    template = "p § '§' \"§\" --f=§ '--f=§' \"${u:-§}\"; x='§'; p \"$x\""
    printed = bash.output(PRELUDE + fill(parts(template, "~/none/" + text, kind=kind)))
    assert printed == "<§><§><§><--f=§><--f=§><§><§>".replace("§", f"{bash.home}/none/{text}")


@pytest.mark.parametrize("text", ["it's!", "'\x01", "\"`touch canary`\\'{"])
def test_quotes_survive_backticks_within_an_array(bash, parts, text):
    template = 'a=("`p \\"$(p §)\\"`"); p "${a[0]}"'
    assert bash.output(PRELUDE + fill(parts(template, text))) == f"<<<{text}>>>"


def test_substitutions_within_quoted_backticks_keep_their_escapes(bash, parts):
    template = r'''p "`case a in a) p \"\$(f() { p \"\$(for y in §; do p \"\$y\"; done)\"; }; f)\";; esac`"'''
    assert bash.output(PRELUDE + fill(parts(template, "a'&z"))) == "<<<<a'&z>>>>"


def test_an_apostrophe_survives_an_array_within_a_substitution(bash, parts):
    template = """p "$(a=(§ '§'); p "${a[@]}")\""""
    assert bash.output(PRELUDE + fill(parts(template, "it's"))) == "<<it's><it's>>"


@pytest.mark.parametrize("operator", [">", ">>", ">&", "1>&", "&>"])
@pytest.mark.parametrize("name", ["a b", "$(touch canary)", "*"])
def test_redirection_target(bash, parts, operator, name):
    bash.run(fill(parts(f"echo hi {operator}§", name)))
    assert (bash.home / name).read_text() == "hi\n"
    (bash.home / name).unlink()


@pytest.mark.parametrize(
    "template", ["echo $((§))", "((§))", "echo ${a[§]} ${PWD:§}", "a[§]=1", "echo ${§}", "a=([§]=1)"]
)
def test_arithmetic_and_names_refuse_code(bash, parts, template):
    assert bash.run(fill(parts(template, "a[$(touch canary)]"))).returncode != 0


def test_globs_expand_when_bare(bash, parts):
    for name in ("g a.txt", "g b.txt", "g c.txt", "-g"):
        (bash.home / name).touch()
    patterns = ("g *.txt", "g [!a].tx?", "g[ $][[:alpha:]].txt", "-*", "{g,h}*")
    assert bash.output(PRELUDE + fill(parts("p § : § : § : § : §", *patterns, kind="glob"))).split("<:>") == [
        "<g a.txt><g b.txt><g c.txt>",
        "<g b.txt><g c.txt>",
        "<g a.txt><g b.txt><g c.txt>",
        "<./-g>",
        "<{g,h}*>",
    ]


SYNTAX = [
    *"§§§§'\"`\\$(){}[]#;|\n ",
    *(" echo ", "$(", "${u:-", "${v#", "$'", "$((", "))", "<(", "[[ ", " ]]", "x=", "case a in ", ";;", " esac"),
    *(" <<EOF", " <<'EOF'", " <<", "\nEOF\n", "\\\n"),
]


@settings(search, max_examples=EXAMPLES * 5)
@given(source=st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join), attack=st.sampled_from(ATTACKS))
def test_malformed_source_neither_crashes_nor_runs_a_value(bash, parts, source, attack):
    template = parts("echo " + source, attack)
    command = fill(template)
    assert infer_risk(template) in ("read", "change", "destroy")
    if not hazards(template):
        bash.run(command)
        bash.run(join_commands([command, fill(parts("echo §", attack))]))
