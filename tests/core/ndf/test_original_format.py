"""NDF 0.0 folders, as the original NPC-Forge's users have them."""

import json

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
FILES = {
    "config.json": {
        "npc_name": "Old",
        "creator": "Someone",
        "sentence_threshold": 0.6668,
        "word_threshold": 0.751,
        "tts": True,
        "llm": {"enabled": False},
    },
    "eval.json": "not even JSON",
    "dataset/personality.json": [
        {"completion": ["It's done."], "unknown": ["Eh?"], "related": ["Perhaps:"], "mood": ["calm <||npc_name||>"]},
        {"input": ["how do you feel"], "message": "I am <||mood||>.", "thinking": ["Hm."]},
    ],
    "dataset/types.json": {
        "<||filename||>": r"[\w-]+\.\w{2,4}",
        "<||path||>": r"^(/?[\w.-]+)+/?$",
        "<||number||>": r"\d+",
        "<||word||>": r"^(?i:(?!\d)\w+)$",
        "<||string||>": r".+",
    },
    "dataset/vocabulary/vocabulary.json": {
        "expletives": ["darn", "null", "trash"],
        "interjection": ["oh my"],
        "stop_words": ["a", "called", "for", "into", "the", "do"],
        "farewells": ["bye"],
    },
    "dataset/vocabulary/templates.json": {
        "<||vocab_create||>": ["create", "Make", "set up", "create"],
        "<||vocab_file||>": ["file", "c++ (source)"],
        "<||vocab_copy||>": ["copy", "clone"],
        "<||vocab_append||>": ["append", "add"],
        "<||vocab_sum||>": ["add", "sum"],
        "<||vocab_it||>": ["it"],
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
        {"note": "neither input nor structure"},
    ],
    "dataset/more/dataset_twice.json": {"input": ["twice"], "output": "second"},
    "dataset/dataset_python.jsonl": json.dumps(
        {"input": ["write a script"], "tools": [SCRIPT], "source": "x", "license": "y"}
    )
    + "\n\n",
}


@pytest.fixture
def folder(tmp_path, write_files):
    return write_files(tmp_path / "old", FILES)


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
    ],
)
def test_replies(npc, message, response):
    assert npc.respond(message, environment=Environment(user="ada", host="mill")).response == response


def test_both_generations_of_config(npc, make_npc):
    assert (npc.config.name, npc.config.threshold, npc.config.options["llm"]) == ("Old", 0.6668, {"enabled": False})
    newer = make_npc(name="New", threshold=0.8, sentence_threshold=0.6, tts=None, active_datasets=[])
    assert (newer.config.name, newer.config.threshold) == ("New", 0.8)


def test_nested_context(npc, talk):
    assert talk(npc, "tell a story", "twice").response == "in context"
    assert talk(npc, "tell a story", "xylophone", "who made you", "twice", "go on").status == "context match"
    assert talk(npc, "tell a story", "go on", "twice").response == "second"
    assert talk(npc, "tell a story", "go on", "and", "and").status == "rejected"


def test_tools_keep_their_shape(npc):
    [[tool]] = npc.respond('roll 20 for "a ""b"" \\ c"').tools
    assert tool | {"function": None} == DICE | {"function": None}
    assert json.loads(tool["function"]["arguments"]) == {"for": 'a "b" \\ c', "sides": 20}
    assert npc.respond("write a script").tools == [[SCRIPT]]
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


def test_the_names_without_an_underscore_load_only_alone(tmp_path, write_files):
    folder = write_files(tmp_path / "smith", {"dataset/dataset.json": [{"input": ["hi"], "output": "plain"}]})
    assert npcforge_core.load(folder).respond("hi").response == "plain"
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
