from pathlib import Path

import pytest

HELLO = {"id": "hello", "input": ["hello"], "output": "Hello."}


def calling(name, **arguments):
    return {"id": "act", "input": ["do it"], "tools": [{"name": name, "arguments": arguments}]}


@pytest.mark.parametrize(
    ("intent", "config", "expected"),
    [
        (calling("run_in_terminal", command="ls"), {}, 'The intent "act" uses "run_in_terminal", which a browser'),
        (calling("write_file", path="a", content="b"), {}, 'The intent "act" uses "write_file", which a browser'),
        (calling("robot", command="wave"), {}, 'gives "robot" a "command", which makes it a shell command'),
        (HELLO, {"sentiment": ["vader"]}, '"vader" has no JavaScript form. Take it out of "sentiment"'),
        (HELLO, {"lang": "de"}, 'The language "de" needs the German stemmer'),
        (HELLO, {"routers": ["team"], "team": {"members": ["example"]}}, 'The member "example" is another NPC'),
    ],
)
def test_what_cannot_be_reproduced_is_named(export, install, intent, config, expected):
    install("bot", intent, **config)
    assert expected in export("bot", "--js", "bot.mjs", status=1)
    assert not Path("bot.mjs").exists()


def test_every_problem_is_named_at_once(export, install):
    install("bot", calling("run_in_terminal", command="ls"), sentiment=["vader"], lang="fr")
    assert export("bot", "--html", "bot.html", status=1).count("\n- ") == 3
