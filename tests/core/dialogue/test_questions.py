import pytest


@pytest.fixture
def npc(make_npc, runs):
    slots = {"source": {"type": "file", "ask": "Copy what?"}, "target": {"type": "path", "ask": "Where to?"}}
    return make_npc(
        {
            "id": "copy",
            "patterns": ["copy [{source} [to {target}]]"],
            "slots": slots,
            "tools": runs("cp <||source||> <||target||>"),
        },
        {
            "id": "delete",
            "description": "Delete a file.",
            "patterns": ["delete [the] [file] {file}"],
            "tools": runs("rm <||file||>"),
        },
        {"id": "enter", "patterns": ["enter {directory}"], "tools": runs("cd <||directory||>")},
        {"id": "say", "patterns": ["say [{text}]"], "output": "<||text||>"},
        {"id": "time", "input": ["what time is it", "hello"], "output": "Noon."},
        {
            "id": "open.file",
            "description": "Open a document.",
            "patterns": ["open {file}"],
            "output": "file <||file||>",
        },
        {
            "id": "open.folder",
            "description": "Open a folder.",
            "patterns": ["open {directory}"],
            "output": "folder <||directory||>",
        },
    )


def test_a_missing_value_is_asked_for_and_no_tool_is_proposed(npc):
    reply = npc.respond("copy")
    assert (reply.response, reply.missing, list(reply.tools), reply.sure) == (
        "Copy what?",
        ["source", "target"],
        [],
        False,
    )


@pytest.mark.parametrize(
    ("answers", "command"),
    [
        (["a.txt", "b.txt"], "cp a.txt b.txt"),
        (["it's a.txt", "to backup, please"], "cp a.txt backup"),
        (["a.txt to b/"], "cp a.txt b/"),
        (['"my notes"', "ok", "why?", '"hello"'], "cp 'my notes' hello"),
        (["no idea at all", "a.txt", "b.txt"], "cp a.txt b.txt"),
    ],
)
def test_answers(npc, talk, answers, command):
    assert talk(npc, "copy", *answers).command == command


def test_any_text_answers_a_text_slot(npc, talk):
    assert talk(npc, "say", "Thanks; the end!").response == "Thanks; the end!"


@pytest.mark.parametrize("words", ["cancel", "oh, never mind", "no", "no, don't copy"])
def test_cancelling(npc, talk, words):
    assert talk(npc, "copy", words).response == "All right, cancelled."
    assert talk(npc, "copy", words, "a.txt").status == "rejected"


@pytest.mark.parametrize("opening", ["copy", "say"])
def test_changing_the_subject(npc, talk, opening):
    reply = talk(npc, opening, "what time is it?")
    assert (reply.response, reply.state["question"]) == ("Noon.", None)


def test_a_composite_waits_for_the_answer_and_then_takes_effect_whole(npc, talk):
    assert talk(npc, "enter src; copy a.txt; delete a.txt").command is None
    assert talk(npc, "enter src; copy a.txt; delete a.txt", "b.txt").command == "cd src && cp a.txt b.txt && rm a.txt"


def test_a_tie_asks(npc):
    reply = npc.respond("open notes")
    assert (reply.reason, reply.response) == ("ambiguous", "Which do you mean? 1) Open a document. 2) Open a folder.")


@pytest.mark.parametrize(
    "answer", ["2", "number two", "the second one", "the last", "the folder one", "Open a folder."]
)
def test_a_tie_is_settled_by_number_or_words_and_keeps_its_values(npc, talk, answer):
    reply = talk(npc, "open notes", answer)
    assert (reply.response, reply.sure) == ("folder notes", True)


@pytest.mark.parametrize("answer", ["3", "not the folder", "that one", "one second"])
def test_what_picks_nothing_settles_nothing(npc, talk, answer):
    assert talk(npc, "open notes", answer).status == "rejected"


def test_every_suggestion_can_be_picked_or_resent(npc, talk):
    [suggestion, *_] = npc.respond("delete a.txt except on Sundays").related
    assert (
        npc.respond(suggestion["input"][0]).intent
        == talk(npc, "delete a.txt except on Sundays", "1").intent
        == "delete"
    )
    assert talk(npc, "delete a.txt except on Sundays", "1").missing == ["file"]


def test_a_pronoun_is_the_last_value_that_fits(npc, talk):
    assert talk(npc, "copy a.txt to b.txt", "enter src", "what time is it", "delete it").command == "rm b.txt"
    assert talk(npc, "enter src", "delete a.txt", "copy c.txt to that folder").command == "cp c.txt src"
    assert talk(npc, "delete it").missing == ["file"]


def test_a_question_outlives_an_edit_that_removes_its_intent(npc, make_npc):
    state = npc.respond("copy").state
    assert make_npc({"input": ["a.txt"], "output": "new"}).respond("a.txt", state=state).response == "new"


def test_variables(make_npc, talk):
    npc = make_npc(
        {"patterns": ["call me {text}"], "set": {"name": "<||text||>"}, "output": "Hi <||name||>."},
        {"input": ["knock"], "set": {"knocks": {"add": 1}}, "output": "<||knocks||>"},
        {
            "input": ["knock"],
            "when": {"knocks": {"min": 2}, "name": ["ada", "bo"]},
            "set": {"knocks": None},
            "output": "Enter.",
        },
    )
    assert talk(npc, "call me <||knocks||>").response == "Hi <||knocks||>."
    assert talk(npc, "knock", "knock", "knock").response == "3"
    reply = talk(npc, "call me Ada", "knock", "knock", "do knock")
    assert (reply.response, reply.state["variables"]) == ("Enter.", {"name": "Ada"})


def test_it_means_the_latest_path_whichever_intent_can_take_it(make_npc, runs, talk):
    def intent(pattern, kind, command):
        return {"patterns": [f"{pattern} {{name}}"], "slots": {"name": kind}, "tools": runs(f"{command} <||name||>")}

    npc = make_npc(
        intent("touch", "file", "touch"),
        intent("mkdir", "directory", "mkdir"),
        intent("delete", "glob", "rm"),
        intent("delete", "directory", "rmdir"),
    )
    assert talk(npc, "mkdir d", "touch a.txt", "delete it").command == "rm a.txt"
    assert talk(npc, "touch a.txt", "mkdir d", "delete it").command == "rmdir d"
    assert talk(npc, 'touch "a[1].txt"', "delete it").command is None


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        (["find *.log"], "rm *.log"),
        (["find *.log in src"], None),
        (["find *.log", "find *.tmp older than 3 days"], None),
        (["touch a.txt and b.txt"], None),
    ],
)
def test_them_is_only_ever_all_that_was_named(make_npc, runs, talk, earlier, command):
    files = {"files": {"type": "glob", "many": True}}
    npc = make_npc(
        {"patterns": ["find {glob} [in {directory}] [older than {duration}]"], "output": "Found."},
        {"patterns": ["touch {files}"], "slots": files, "tools": runs("touch <||files||>")},
        {"patterns": ["delete {files}"], "slots": files, "tools": runs("rm <||files||>")},
    )
    assert talk(npc, *earlier, "delete them").command == command


def test_it_fits_a_patterns_narrower_type_only_if_its_value_does(make_npc, runs, talk):
    npc = make_npc(
        {"patterns": ["touch {file}"], "tools": runs("touch <||file||>")},
        {"patterns": ["open {file:zip}"], "slots": {"file": "file"}, "tools": runs("unzip <||file||>")},
        {"patterns": ["open {file:note}"], "slots": {"file": "file"}, "tools": runs("cat <||file||>")},
        files={"dataset/types.json": {"zip": r"\.zip$", "note": r"\.txt$"}},
    )
    assert talk(npc, "touch a.zip", "open it").command == "unzip a.zip"
    assert talk(npc, "touch a.txt", "open it").command == "cat a.txt"
