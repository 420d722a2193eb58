"""Where a value begins and ends, and which intent it speaks for."""

import pytest

import npcforge_core


@pytest.fixture
def grep(make_npc):
    slots = {"text": "term", "file": {"type": "file", "phrases": "in {file}"}, "names": {"phrases": "names only"}}
    command = "grep<||if names||> -l<||/if||> <||text||> <||file||>"
    return make_npc({"patterns": ["search for {text}"], "slots": slots, "tools": [command]})


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("search for no space left in app.log", "grep 'no space left' app.log"),
        ("in app.log search for timeout.", "grep timeout app.log"),
        ("in app.log search for timeout, names only", "grep -l timeout app.log"),
    ],
)
def test_a_term_is_a_few_words_of_one_clause(grep, message, command):
    assert grep.respond(message).command == command


def test_a_possessive_is_not_part_of_a_word(make_npc):
    npc = make_npc({"patterns": ["show {word} jobs"], "output": "<||word||>"}, {"patterns": ["clear apt cache"]})
    assert npc.respond("show alice's jobs").response == "alice"
    assert npc.respond("clear apt's cache").sure


def test_a_value_of_a_narrow_type_speaks_for_its_intent(make_npc):
    npc = make_npc(
        {"id": "folder", "patterns": ["list {path}"], "output": "<||path||>"},
        {"id": "zip", "patterns": ["list {path:archive}"], "slots": {"path": "path"}, "output": "<||path||>"},
        files={"dataset/types.json": {"archive": r"\.zip$"}},
    )
    assert [npc.respond(f"list {name}").intent for name in ("a.zip", "src/")] == ["zip", "folder"]


def test_a_tie_between_intents_with_one_command_needs_no_question(make_npc):
    npc = make_npc(
        {"patterns": ["run {file}"], "tools": ["python3 <||file||>"]},
        {"patterns": ["run {path}"], "tools": ["python3 <||path||>"]},
    )
    assert npc.respond("run a.py").command == "python3 a.py"


@pytest.mark.parametrize(
    ("given", "command"),
    [("make -j4 all", "nohup make -j4 all"), ('"ls *.c | wc -l"', "nohup sh -c 'ls *.c | wc -l'")],
)
def test_a_command_is_code_on_purpose_and_never_sure(npc_folder, given, command):
    folder = npc_folder({"patterns": ["detach {command}"], "tools": ["nohup <||command:words||>"]})
    reply = npcforge_core.load(folder).respond(f"detach {given}")
    assert (reply.command, reply.sure) == (command, False)
    assert not npcforge_core.validate(folder)


@pytest.mark.parametrize("given", ["rm -r build", '"rm *"'])
def test_a_command_brings_its_own_risk(make_npc, given):
    npc = make_npc({"patterns": ["detach {command}"], "tools": ["nohup <||command:words||>"]})
    assert npc.respond(f"detach {given}").risk == "destroy"


def test_an_author_can_settle_a_tie(make_npc):
    intents = [{"id": name, "patterns": [f"(open|{name}) {{path}}"], "output": name} for name in ("edit", "view")]
    assert make_npc(*intents).respond("open a.txt").reason == "ambiguous"
    assert make_npc(intents[0], intents[1] | {"wins_ties": True}).respond("open a.txt").intent == "view"


def test_a_letter_in_a_list_is_a_name_and_no_article(make_npc):
    slots = {"names": {"type": "path", "many": True}}
    npc = make_npc({"patterns": ["remove folders {names}"], "slots": slots, "tools": ["rmdir <||names||>"]})
    assert npc.respond("remove the folders a, b and c").command == "rmdir a b c"


def test_a_json_object_is_one_value(make_npc):
    npc = make_npc({"patterns": ["send {quoted} now"], "output": "<||quoted||>"})
    assert npc.respond('send {"a": "b; c", "d": [1]} now').response == '{"a": "b; c", "d": [1]}'


def test_half_of_an_unquoted_name_is_not_destroyed(make_npc):
    npc = make_npc({"patterns": ["delete {file}"], "tools": ["rm <||file||>"]})
    assert npc.respond("delete my Notes.txt").command == "rm Notes.txt"
    assert npc.respond("delete My Notes.txt").command is None


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ('note that the "guider" drifts', 'the "guider" drifts'),
        ('note the "guider"', "guider"),
        ('note the "guider" please', "guider"),
        ('note "the guider drifts" now', "the guider drifts"),
    ],
)
def test_text_keeps_a_quoted_word_that_is_inside_it(make_npc, message, text):
    assert make_npc({"patterns": ["note [that] {text}"], "output": "Noted."}).respond(message).slots == {"text": text}


def test_a_quoted_phrase_is_a_listed_one_unless_the_slots_type_takes_it(make_npc):
    npc = make_npc(
        {"patterns": ["point at {star}"], "slots": {"star": {"type": "messier", "values": ["Mars"]}}, "output": "Ok."},
        {"patterns": ["open {place}"], "slots": {"place": {"type": "path", "values": {"home": "~"}}}, "output": "Ok."},
        files={"dataset/types.json": {"messier": r"^M\d+$"}},
    )
    assert npc.respond('point at "mars"').slots == {"star": "Mars"}
    assert npc.respond('point at "M31"').slots == {"star": "M31"}
    assert npc.respond('open "home"').slots == {"place": "home"}


@pytest.mark.parametrize(
    ("message", "blocking"),
    [
        ("copy a.txt from backup/", ["from backup/"]),
        ("copy a.txt from the backup/", ["from the backup/"]),
        ("fetch a.txt to backup/", ["to backup/"]),
        ("copy from a.txt to backup/", None),
        ("into backup/ copy a.txt", None),
    ],
)
def test_a_value_is_not_taken_against_the_way_that_its_preposition_points(make_npc, message, blocking):
    verb, link = ("fetch", "from") if "fetch" in message else ("copy", "to")
    pattern = f"{verb} [the] [file] {{one:path}} [{link}] {{other:path}}"
    npc = make_npc({"patterns": [pattern], "tools": ["cp <||one||> <||other||>"]}, {"input": ["hi"], "output": "Hi."})
    reply = npc.respond(message)
    if blocking:
        assert (reply.reason, list(reply.unexplained)) == ("blocked", blocking)
    else:
        assert reply.command == "cp a.txt backup/"


@pytest.mark.parametrize("message", ["the first one", "the blue one", "delete the last one"])
def test_a_word_that_only_points_at_something_is_not_deleted(make_npc, message):
    delete = {"description": "Delete one frame.", "patterns": ["delete [the] {file}"], "tools": ["rm <||file||>"]}
    npc = make_npc(delete, {"input": ["hello"], "output": "Hi."})
    assert npc.respond(message).command is None
    assert npc.respond("delete first").command == "rm first"
