import os
import shutil
import subprocess
from pathlib import Path

import pytest

import npcforge_core
from npcforge_core import Conversation, Environment

REQUESTS = {
    "unpack site.tar.gz": "tar -xkf site.tar.gz",
    "unzip photos.zip": "unzip photos.zip",
    "list the files in src": "ls -lh -- src",
    "show dotfiles": "ls -lAh",
    "which directory am I in": "pwd",
    "make a new folder called build": "mkdir -p -- build",
    "delete the folder old/": "rm -r -- old/",
    "how many files are in src": "find src -type f | wc -l",
    "show the five largest files": "du -ah -- . | sort -rh | head -n 5",
    "create an empty file named a.txt": "touch -- a.txt",
    "what is in the file a.txt": "cat -- a.txt",
    "add buy milk to todo.txt": "printf '%s\\n' 'buy milk' >> todo.txt",
    "copy a.txt into backup/": "cp -Ri -- a.txt backup/",
    "rename a.txt to b.txt": "mv -i -- a.txt b.txt",
    "get rid of a.txt": "rm -- a.txt",
    "how big is ~/Music": "du -sh -- ~/Music",
    "make run.sh executable": "chmod +x run.sh",
    "checksum of a.iso": "sha256sum -- a.iso",
    "find python files in src": "find src -name '*.py'",
    "find files over 10 MB": "find . -type f -size +10M",
    "list files changed in the last week": "find . -type f -mmin -10080",
    "what is the git status": "git status",
    "show the last 3 commits": "git log --oneline -n 3",
    "what branch is this": "git branch --show-current",
    "show my ip": "ip -brief address",
    "which ports are open": "ss -tuln",
    "ping example.com": "ping -c 4 example.com",
    "show me the current date and time": "date",
    "which user am I": "whoami",
    "what is the hostname": "hostname",
    "how long has this machine been running": "uptime",
    "what kernel is this": "uname -sr",
    "which distro am I on": "cat /etc/os-release",
    "how much ram is free": "free -h",
    "how much disk space is left": "df -h",
    "how many cores do I have": "lscpu",
    "show running processes": "ps aux",
    "kill process 1234": "kill 1234",
    "search for FIXME in src": "grep -rnF -- FIXME src",
    "first 3 lines of a.txt": "head -n 3 -- a.txt",
    "show the end of a.log": "tail -n 10 -- a.log",
    "count the lines in a.txt": "wc -l -- a.txt",
    "sort names.txt": "sort -- names.txt",
    "compare a.txt with b.txt": "diff -u -- a.txt b.txt",
}


@pytest.fixture
def termy():
    return npcforge_core.load("termy")


@pytest.mark.parametrize(("text", "command"), REQUESTS.items())
def test_requests(termy, text, command):
    assert termy.respond(text).command == command


def test_every_command_has_a_request(termy):
    assert {termy.respond(text).intent for text in REQUESTS} == {
        name for name, intent in termy.intents.items() if intent.tools
    }


def test_every_input_and_description_reaches_its_intent(termy):
    for name, intent in termy.intents.items():
        for text in intent.examples or [intent.description]:
            assert termy.respond(text).intent == name, text


def test_only_reading_runs_unasked(termy):
    assert npcforge_core.validate("termy") == []
    assert {intent.risk for intent in termy.intents.values() if intent.permission == "yolo"} == {"read"}


@pytest.mark.parametrize(
    "text",
    ["tell me a joke", "show calendar", "what does copy on write mean", "what is my public ip", "don't delete a.txt"],
)
def test_what_it_cannot_do_gets_no_command(termy, text):
    assert termy.respond(text).command is None


@pytest.mark.skipif(not shutil.which("shellcheck") and not os.environ.get("CI"), reason="needs shellcheck")
@pytest.mark.parametrize("platform", ["linux", "macos"])
def test_the_commands_pass_shellcheck(termy, platform):
    script = "\n".join(termy.respond(text, environment=Environment(platform=platform)).command for text in REQUESTS)
    done = subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_working_with_files(termy):
    conversation = Conversation(termy)

    def do(text):
        conversation.say(text)
        outcome = conversation.run(assume_yes=True, capture_output=True)
        assert outcome.status == "succeeded", text
        return outcome.results[0].output

    do("create a folder called notes; append pear to notes/a.txt; append apple to it; copy it to notes/b.txt")
    assert do("sort notes/b.txt") == "apple\npear\n"
    assert do("search for pear in notes/a.txt") == "1:pear\n"
    do("rename notes/b.txt to c.md; delete notes/a.txt")
    assert do("find markdown files") == "./c.md\n"
    assert sorted(map(str, Path().rglob("*"))) == ["c.md", "notes"]
