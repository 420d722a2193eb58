import subprocess

import pytest

from npcforge_core.shell.libraries import needed_by, read_library


def carried(library, command):
    return needed_by(command, [read_library(library)])


@pytest.mark.parametrize(
    ("library", "command"),
    [
        ("a() { b; }\nfunction b\n{\n  echo hi\n}\n", "a"),
        ("export TZ=Asia/Tokyo\nzone() { date +%z; }", "zone"),
        ("LIMIT=3", "echo $((LIMIT + 1))"),
        ('if true; then\n  SHADE=red\n  unused() { :; }\nfi\npaint() { echo "$SHADE"; }', "paint"),
        ('on_a() { echo a; }\nhandle() { "on_$1"; }', "handle a"),
        ("hi() { echo hi; }", "f=hi; $f"),
        ("hi() { echo hi; }", "command -v hi"),
        ("hi() { echo hi; }\nexport -f hi", "echo 1 | xargs bash -c hi"),
        ('hi() { echo hi; }\nmain() { echo main; }\n(return 0 2>/dev/null) || main "$@"', "hi"),
        ("shopt -s nullglob\nnone() { echo a *.absent; }", "none"),
        ("true &&\n  WORD=hi\nhi() {\n  # it's short\n  echo $WORD\n}", "hi"),
    ],
)
def test_what_is_carried_does_as_sourcing_would(require, tmp_path, library, command):
    require("bash")
    (tmp_path / "library.sh").write_text(library)
    scripts = f"source {tmp_path}/library.sh\n{command}", f"{carried(library, command)}\n{command}"
    sourced, alone = (subprocess.run(["bash", "-c", script], capture_output=True, text=True) for script in scripts)
    assert sourced.stdout
    assert (alone.stdout, alone.stderr, alone.returncode) == (sourced.stdout, "", 0)


@pytest.mark.parametrize(
    "command", ["hi", "hi PLACE", "hi '$PLACE'", 'hi "\\$PLACE"', "hi $'\\'$PLACE'", "find . -name PLACE", "ls other"]
)
def test_a_name_in_a_value_or_a_comment_fetches_nothing(command):
    library = "PLACE=hidden\nexport API_KEY=hidden\nhi() {\n  # no PLACE\n  echo hi\n}\nother() { echo hidden; }"
    assert "hidden" not in carried(library, command)
