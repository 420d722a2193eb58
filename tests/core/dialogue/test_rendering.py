import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npcforge_core
from npcforge_core import Environment, quote_value


@pytest.mark.parametrize(
    ("kind", "text", "said", "written"),
    [
        ("path", "<||x:stem||>", "out/site.tar.gz", "out/site"),
        ("path", "<||x:name:stem||>", "out/.env", ".env"),
        ("word", "<||x:extension||>", ".ts", "*.ts"),
        ("word", "<||x:digits||>", "12.5%", "12.5"),
        ("duration", "<||if x:whole_days||>days<||else||>less<||/if||>", "90 minutes", "less"),
        ("path", "<||if x = *.zip||>zip<||else if x = *.tgz or *.tar.gz||>tar<||else||>?<||/if||>!", "a.TGZ", "tar!"),
        ("sum", "<||x||>", "(1,200 + 3) times two", "(1200 + 3) * 2"),
        ("sum", "<||x||>", "2**10", "2^10"),
        ("sum", "<||x||>", "nine squared divided by 3", "9 ^ 2 / 3"),
    ],
)
def test_formats_and_conditions(make_npc, kind, text, said, written):
    npc = make_npc({"patterns": ["take {x}"], "slots": {"x": kind}, "output": text})
    assert npc.respond(f"take {said}").response == written


@pytest.mark.parametrize("said", ["2024-01-05", "1 + 2; reboot", "3 +", "1+$(id)"])
def test_a_sum_holds_nothing_else(make_npc, said):
    npc = make_npc({"patterns": ["take {sum}"], "tools": ["bc <<< <||sum||>"]})
    assert npc.respond(f"take {said}").command is None


@pytest.mark.parametrize(("programs", "command"), [(None, "apt"), ({"dnf"}, "dnf"), (set(), "false")])
def test_a_command_can_depend_on_what_is_installed(make_npc, programs, command):
    source = "<||if installed = apt||>apt<||else if installed = dnf||>dnf<||else||>false<||/if||>"
    npc = make_npc({"input": ["go"], "tools": [source]})
    assert npc.respond("go", environment=Environment(programs=programs)).command == command


def test_the_current_environment_knows_what_is_on_the_path():
    programs = Environment.current().programs
    assert "npc-forge" in programs
    assert "no-such-program" not in programs


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("sed")), reason="needs bash and sed")
def test_values_escaped_for_sed_are_only_text(npc_folder):
    command = "sed 's/<||old:regex||>/<||new:replacement||>/'"
    folder = npc_folder({"patterns": ["swap {old:quoted} for {new:quoted}"], "tools": [command]})
    assert npcforge_core.validate(folder) == []
    npc, texts = npcforge_core.load(folder), st.text("ab/\\.*[]^$&'\";e{}+?|()1 ", min_size=1, max_size=8)

    @settings(max_examples=40)
    @given(texts, texts)
    def check(old, new):
        reply = npc.respond(f"swap {quote_value(old)} for {quote_value(new)}")
        assert reply.sure
        assert subprocess.check_output(["bash", "-c", reply.command], input=f"<{old}>\n", text=True) == f"<{new}>\n"

    check()
