"""NDF 0.0 folders, as the original NPC-Forge's users have them. Most tests run on each of its three generations."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import npcforge_core
from npcforge_core import Environment


def vocab(*names, required=True):
    tags = [f"<||vocab_{name}||>" for name in names]
    return {"tag": tags if tags[1:] else tags[0], "type": "vocab", "required": required}


def slot(name, kind, required=True):
    return {"tag": f"<||{name}||>", "type": kind, "required": required}


def terminal(command):
    return [{"name": "run_in_terminal", "arguments": {"command": command, "explanation": "Does it.", "mode": "sync"}}]


DICE = {
    "id": "c1",
    "type": "function",
    "function": {"name": "Roll", "arguments": '{"for": "<||string||>", "sides": <||n||>}'},
}
SCRIPT = {"name": "write_file", "arguments": {"file_path": "s.py", "file_content": "print(1)\n", "unique": True}}
HEREDOC = "cat <<'END'\n# Notes\nEND\necho done"
MARKDOWN = "# Lists\n\n```python\n[1, 2]  # **two**\n```"
NOT_DATA = [{"input": ["held out"], "description": "x", "output": "ls", "permission": "ask"}]
COMMON = {
    "README.md": "# Old",
    "setup.sh": "exit 1",
    "client": "#!/bin/sh",
    "scripts/greet.sh": "greet() { echo hello > greeted; }",
    "eval.json": "not even JSON",
    "dataset/README.md": "# Data",
    "dataset/eval.json": NOT_DATA,
    "dataset/algorithm_templates/sort.json": NOT_DATA,
    "dataset/web_templates/page.json": "{{ not JSON }}",
    "dist/dataset_bundle.json": NOT_DATA,
    "dataset/personality.json": [
        {"completion": ["It's done."], "unknown": ["Eh?"], "related": ["Perhaps:"], "mood": ["calm <||npc_name||>"]},
        {"input": ["how do you feel"], "message": "I am <||mood||>.", "thinking": ["Hm."]},
        {"input": ["who wins"], "output": "<||last||>", "last": "personality", "completions": ["Just a tag."]},
    ],
    "dataset/types.json": {
        "<||filename||>": r"[\w-]+\.\w{2,4}",
        "<||path||>": r"^(/?[\w.-]+)+/?$",
        "<||number||>": r"\d+",
        "<||word||>": r"^(?i:(?!\d)\w+)$",
        "<||string||>": r".+",
        "<||color||>": r"red|green",
    },
    "dataset/vocabulary/vocabulary.json": {
        "expletives": ["darn", "null", "trash"],
        "interjection": ["oh my"],
        "stop_words": ["a", "called", "for", "into", "the", "do"],
        "thanking_words": ["Many Thanks", "ta", "ta"],
        "encouraging_words": ["bravo"],
        "discouraging_words": ["boo", "(sigh)", "*groan*"],
        "greetings": ["Ahoy"],
        "interjection_positive": ["yay"],
        "interjection_negative": ["ugh"],
        "farewells": ["bye"],
    },
    "dataset/vocabulary/templates.json": {
        "<||vocab_create||>": ["create", "Make", "set up", "create"],
        "<||vocab_file||>": ["file", "c++ (source)"],
        "<||vocab_copy||>": ["copy", "clone"],
        "<||vocab_append||>": ["append", "add"],
        "<||vocab_sum||>": ["add", "sum"],
        "<||vocab_it||>": ["it"],
        "<||vocab_execute||>": ["do", "execute"],
        "<||vocab_enter||>": ["into", "enter"],
    },
    "dataset/templates_all.json": [
        {
            "structure": [[vocab("create"), vocab("file", required=False), slot("file", "filename")]],
            "tools": terminal("touch '<||file||>' && echo '<||completion||>'"),
        },
        {
            "structure": [[vocab("copy"), slot("file", "filename"), slot("path", "path")]],
            "tools": terminal('cp <||file||> "<||path||>"'),
        },
        {"structure": [[vocab("copy"), vocab("it")]], "output": "Copied the active file."},
        {
            "structure": [[vocab("append"), slot("string", "string"), slot("file", "filename")]],
            "output": "<||content||> → <||file||>",
        },
        {
            "structure": [[vocab("sum", "append"), slot("a", "number"), slot("b", "number")]],
            "tools": terminal("echo $(( <||a||> + <||b||> ))"),
            "permission": "auto",
        },
        {
            "structure": [[{"tag": ["<||vocab_peek||>"], "type": "vocab"}, slot("path", "path", required=False)]],
            "tools": terminal("ls <||path||><||nothing||>"),
        },
        {"structure": [[vocab("roll"), slot("n", "number"), slot("string", "string")]], "tools": [DICE]},
        {"structure": [[vocab("shout"), slot("word", "word")]], "otuput": "lost"},
        {"structure": [[vocab("square"), slot("string", "number")]], "output": "<||string||> squared"},
        {
            "structure": [[vocab("sign"), slot("string", "filename") | {"description": "Any."}]],
            "output": "<||string||>",
        },
        {"structure": [[vocab("paint"), slot("color", "color")]], "output": "<||color||> paint", "last": "templates"},
        {"structure": [[vocab("execute"), slot("n", "number"), vocab("jumps")]], "output": "<||n||> jumps"},
        {"structure": [[vocab("go"), vocab("enter"), slot("path", "path")]], "tools": terminal("cd <||path||>")},
        {"structure": [[vocab("browse")]], "tools": terminal("open_browser <||url||> '<||file||>'")},
    ],
    "dataset/dataset_talk.json": [
        {
            "input": "Who made you?",
            "type": "template",
            "output": "<||creator||>, for <|| username ||> on <||computer_name||>.",
        },
        {"input": ["empty the trash", "Empty the trash."], "output": "rm -rf nothing", "tools": []},
        {"input": ["twice"], "output": "first"},
        {"input": ["line one\nline two"], "output": "Both lines.", "thinking": None},
        {
            "input": ["tell a story"],
            "output": "Once...",
            "context": [
                {
                    "input": ["go on"],
                    "message": "Twice...",
                    "context": [{"input": ["and"], "output": "End.", "context": []}],
                },
                {"input": ["twice"], "output": "in context"},
            ],
        },
        {"input": ["who wins"], "output": "datasets", "last": "datasets"},
        *[{"input": ["ping", "ping", "Ping."], "output": ["Pong."], "intent": "ping", "category": "small_talk"}] * 2,
        {"input": ["What is C++, or C#?", "is 2 + 2 = 4; really?"], "message": ["<||greetings||>! <||subject||>Yes."]},
        {"input": ["explain lists"], "output": MARKDOWN, "description": "Lists.", "source": "x", "license": "y"},
        {"input": ["print the notes"], "tools": terminal(HEREDOC), "permission": "yolo"},
        {"input": ["greet me"], "tools": terminal("greet"), "permission": "auto"},
        {"input": ["say nothing"]},
        {"input": ["describe <||computer||>"], "output": "<||computer||><||completions||> <||creation_date||>"},
        {"note": "neither input nor structure"},
    ],
}
TWICE = {"input": ["twice"], "output": "second"}
LLM = {"enabled": False, "api_url": "http://localhost:11434/api/chat", "model": "m", "ctx_cap": 8192, "num_ctx": 4096}
SETTINGS = {"creator": "Someone", "creation_date": "2026-07-12", "synonym_contribution": 0.95, "suggestions": 10}
EARLY = {
    "config.json": SETTINGS | {"npc_name": "Old", "sentence_threshold": 0.6668, "word_threshold": 0.751, "tts": True},
    "dataset/dataset_twice.json": [TWICE],
}
MIDDLE = {
    "config.json": SETTINGS | {"npc_name": "Old", "threshold": 0.6668, "tts": "espeak-ng", "llm": LLM},
    "dataset/more/dataset_twice.json": TWICE,
    "dataset/more/templates_wave.json": {"structure": [[vocab("wave")]], "output": "Waving."},
    "dataset/dataset_generated_by_user.json": [
        {"category": "user_generated", "input": ["count users"], "tools": terminal("who | wc -l"), "permission": "ask"}
    ],
}
BULK = [
    {"input": ["write a script"], "tools": [SCRIPT], "source": "x", "license": "y"},
    {"input": ["Who wrote it?"], "output": "Nobody knows."},
    {"input": ["Who wrote it?"], "output": "A poet."},
]
LATE = MIDDLE | {
    "config.json": SETTINGS
    | {"name": "Old", "threshold": 0.6668, "tts": "", "lang": "en-US", "active_datasets": ["python"], "llm": LLM},
    "datasets.json": {"datasets": [{"id": "python", "file": "dataset_python.jsonl", "size": "1 MB", "url": ""}]},
    "dataset/python/dataset_python.jsonl": "\n".join(map(json.dumps, BULK)) + "\n\n",
}
GENERATIONS = {"early": EARLY, "middle": MIDDLE, "late": LATE}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Their paths last, so that each is compiled once."""
    return tmp_path_factory.mktemp("generations")


@pytest.fixture(params=GENERATIONS)
def folder(request, folders, write_files):
    folder = folders / request.param
    return folder if folder.exists() else write_files(folder, COMMON | GENERATIONS[request.param])


@pytest.fixture
def npc(folder):
    return npcforge_core.load(folder)


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("make a file called Notes.txt", "touch 'Notes.txt' && echo 'It'\\''s done.'"),
        ("set up null.txt", "touch 'null.txt' && echo 'It'\\''s done.'"),
        ('craete file "my notes"', "touch 'my notes' && echo 'It'\\''s done.'"),
        ("clone a.txt to /tmp/x", 'cp a.txt "/tmp/x"'),
        ("add 2 and 3", "echo $(( 2 + 3 ))"),
        ("peek", "ls "),
        ("peek into src", "ls src"),
        ("create c++ (source) main.cpp", "touch 'main.cpp' && echo 'It'\\''s done.'"),
        ("go into src", "cd src"),
        ("browse", "open_browser  ''"),
    ],
)
def test_templates(npc, message, command):
    reply = npc.respond(message)
    assert (reply.status, reply.command) == ("template match", command)


@pytest.mark.parametrize(
    ("message", "response"),
    [
        ("oh my, how do you darn feel", "I am calm Old."),
        ("WHO made you", "Someone, for ada on mill."),
        ("copy it", "Copied the active file."),
        ("append do the dishes to todo.txt", "do the dishes → todo.txt"),
        ('append "<||mood||>" todo.txt', "<||mood||> → todo.txt"),
        ("twice", "second"),
        ("line one\nline two", "Both lines."),
        ("shout hey", ""),
        ("xylophone", "Eh?"),
        ("held out", "Eh?"),
        ("who wins", "templates"),
        ("ping", "Pong."),
        ("what is c++, or c#", "Ahoy! Yes."),
        ("is 2 + 2 = 4; really?", "Ahoy! Yes."),
        ("explain lists", MARKDOWN),
        ("say nothing", ""),
        ("describe <||computer||>", "Just a tag. 2026-07-12"),
        ("empty the trash", "rm -rf nothing"),
        ("add milk to list.txt", "milk → list.txt"),
        ("square 12", "12 squared"),
        ("sign a.txt", "a.txt"),
        ("paint dark-RED", "dark-RED paint"),
        ("do 3 jumps", "3 jumps"),
    ],
)
def test_replies(npc, message, response):
    assert npc.respond(message, environment=Environment(user="ada", host="mill")).response == response


def test_settings_of_every_generation(npc, make_npc):
    assert (npc.config.name, npc.config.threshold, npc.config.suggestions) == ("Old", 0.6668, 10)
    newer = make_npc(name="New", threshold=0.8, sentence_threshold=0.6, tts=None, active_datasets=[], llm=LLM)
    assert (newer.config.name, newer.config.threshold, newer.config.options["llm"]) == ("New", 0.8, LLM)


@pytest.mark.parametrize("folder", ["middle", "late"], indirect=True)
def test_subfolders_bare_objects_and_learnt_entries(npc):
    assert npc.respond("wave").response == "Waving."
    assert (npc.respond("count users").command, npc.respond("count users").permission) == ("who | wc -l", "ask")


@pytest.mark.parametrize("folder", ["late"], indirect=True)
def test_jsonl(npc):
    assert npc.respond("write a script").tools == [[SCRIPT]]
    assert npc.respond("who wrote it").response == "A poet."


@pytest.mark.skipif(sys.platform != "linux", reason="The original's folder is that of Linux.")
def test_the_original_data_folder_is_found_whatever_xdg_says(folder, monkeypatch, tmp_path):
    monkeypatch.delenv("NPCFORGE_HOME")
    for kind in ("DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))
    shutil.copytree(folder, Path.home() / ".local/share/npc-forge/npcs/old")
    assert npcforge_core.load("old").respond("ping").response == "Pong."


def test_commands_run_unchanged_after_the_scripts(npc):
    assert (npc.respond("print the notes").command, npc.respond("print the notes").permission) == (HEREDOC, "yolo")
    talk = npcforge_core.Conversation(npc)
    talk.say("greet me")
    talk.run()
    assert Path("greeted").read_text() == "hello\n"


def test_sentiment_words_are_plain_text(npc):
    reply = npc.respond("many thanks, bravo, ping *groan*")
    assert (reply.response, list(reply.sentiment.values())) == ("Pong.", [0, 0, 1, 1, 1])


def test_nested_context(npc, talk):
    assert talk(npc, "tell a story", "twice").response == "in context"
    assert talk(npc, "tell a story", "xylophone", "who made you", "twice", "go on").status == "context match"
    assert talk(npc, "tell a story", "go on", "twice").response == "second"
    assert talk(npc, "tell a story", "go on", "and", "and").status == "rejected"


def test_tools_keep_their_shape(npc):
    [[tool]] = npc.respond('roll 20 for "a ""b"" \\ c"').tools
    assert tool | {"function": None} == DICE | {"function": None}
    assert json.loads(tool["function"]["arguments"]) == {"for": 'a "b" \\ c', "sides": 20}
    assert npc.respond("empty the trash").tools == [[]]
    assert npc.respond("twice").tools == []


def test_the_native_reply_has_the_original_fields(npc):
    reply = npc.respond("how do you feel").to_dict()
    assert {
        key: reply[key] for key in ("status", "confidence", "permission", "thinking", "emoji", "slots", "related")
    } == {
        "status": "exact match",
        "confidence": 1.0,
        "permission": "ask",
        "thinking": "Hm.",
        "emoji": "😑",
        "slots": {},
        "related": [],
    }
    assert reply["sentiment"] == dict.fromkeys(
        ["expletives", "interjections", "thanking_words", "encouraging_words", "discouraging_words"], 0
    )


def test_an_unanchored_number_does_not_rule_out_code(npc):
    assert (npc.respond("add 2 and 3").sure, npc.respond("add 2 and 3").permission) == (False, "ask")


def test_the_path_regex_cannot_stall_a_turn(npc):
    assert npc.respond("clone a.txt " + "a" * 3000 + "*").command is None


def test_irregularities_are_warnings(folder):
    diagnostics = npcforge_core.validate(folder)
    assert {diagnostic.severity for diagnostic in diagnostics} == {"warning"}
    text = "\n".join(map(str, diagnostics))
    for expected in ('Did you mean "output"', '"twice" is also an input', '"vocab_peek"', '"nothing"', "read as code"):
        assert expected in text
    assert "not loaded" not in text


def test_the_names_without_an_underscore_load_only_alone(tmp_path, write_files):
    folder = write_files(tmp_path / "smith", {"dataset/dataset.json": [{"input": ["hi"], "output": "plain"}]})
    write_files(folder, {"dataset/templates.json": [{"structure": [[vocab("wave")]], "output": "Waving."}]})
    assert npcforge_core.load(folder).respond("hi; wave").response == "plain Waving."
    write_files(folder, {"dataset/dataset_a.json": [{"input": ["bye"], "output": "Bye."}]})
    assert npcforge_core.load(folder).respond("hi").status == "rejected"
    assert "not loaded" in str(npcforge_core.validate(folder)[0])


def test_a_folder_with_no_vocabulary_or_types_gets_defaults(make_npc):
    npc = make_npc({"structure": [[vocab("delete"), vocab("directory"), slot("d", "directory")]], "output": "<||d||>"})
    assert npc.respond("please erase the folder ~/old").response == "~/old"


def test_links_between_nodes_do_not_turn_two_paths_round(npc):
    assert npc.respond("copy to dest from a.txt").slots.get("file") != "dest"
    assert not npc.respond("copy b.txt from a.txt").sure
    assert npc.respond("append hello to the file a.txt").response == "hello → a.txt"


def test_it_as_a_keyword_is_a_guess_too(make_npc):
    npc = make_npc({"structure": [[vocab("delete"), vocab("it")]], "tools": terminal('rm "$(termy_get_context file)"')})
    assert (npc.respond("delete it").risk, npc.respond("delete it").sure) == ("destroy", False)


def test_a_tag_may_have_the_name_of_a_newer_key(make_npc):
    npc = make_npc({"risk": ["high"], "when": "soon"}, {"input": ["odds"], "output": "<||risk||>, <||when||>"})
    assert npc.respond("odds").response == "high, soon"
