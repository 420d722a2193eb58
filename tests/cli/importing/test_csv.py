"""Importing CSV and TSV."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ROWS = [
    ["Question", "Answer"],
    ["When is the café open?", "From 9, daily; not on “holidays”."],
    ["What are your opening hours?", "From 9, daily; not on “holidays”."],
    ["Can I return an item?\nHow do refunds work?", 'Say "refund" at the desk.\nIt costs €2.'],
]
ENTRIES = [
    {
        "id": "when-is-the-cafe-open",
        "input": ["When is the café open?", "What are your opening hours?"],
        "output": "From 9, daily; not on “holidays”.",
    },
    {
        "id": "can-i-return-an-item",
        "input": ["Can I return an item?", "How do refunds work?"],
        "output": 'Say "refund" at the desk.\nIt costs €2.',
    },
]


def sheet(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def headed(*header):
    return sheet([header, *ROWS[1:]])


SAVED = {
    "clean": sheet(),
    "byte-order mark": sheet().encode("utf-8-sig"),
    "utf-16": sheet(delimiter="\t").encode("utf-16"),
    "utf-16 with no mark": sheet().encode("utf-16-le"),
    "big-endian with no mark": sheet().encode("utf-16-be"),
    "windows-1252": sheet().encode("cp1252"),
    "crlf": sheet().replace("\n", "\r\n"),
    "cr": sheet().replace("\n", "\r"),
    "semicolons": sheet(delimiter=";"),
    "bars": sheet(delimiter="|"),
    "declared delimiter": "sep=~\n" + sheet(delimiter="~"),
    "title": "Questions, answers, and more\nAs of May\n\n" + sheet(delimiter=";"),
    "title like a header": "Questions, answers, and more\n" + sheet(),
    "empty rows and columns": sheet([row for a, b in ROWS for row in ([], ["", " ", "", ""], ["", a, "", b])]),
    "header case and spacing": headed("  QUESTIONS ", "bot_response"),
    "other names": headed("Sample utterance(s)", "Reply text:"),
    "another order": sheet([row[::-1] for row in ROWS]),
    "no-break spaces": sheet().replace(" ", "\xa0"),
    "spaces around quotes": sheet(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "repeated header": sheet([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "no header": sheet(ROWS[1:]),
    "no header, answers first": sheet([row[::-1] for row in ROWS[1:]], delimiter=";"),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_give_the_same_npc(imported, form):
    assert imported({"faq.csv": SAVED[form]}).entries == ENTRIES


def test_paraphrases_are_answered_and_other_matters_are_not(imported):
    bot = imported({"faq.csv": sheet()})
    assert bot.npc.respond("can i return this item").intent == "can-i-return-an-item"
    assert bot.npc.respond("your opening hours please").intent == "when-is-the-cafe-open"
    assert bot.npc.respond("who won the match").status == "rejected"
    assert bot.left_out == bot.notes == []


def test_a_guess_is_told(imported):
    assert "questions in column A, answers in B" in imported({"faq.csv": SAVED["no header"]}).notes[0]
    by_position = imported({"faq.csv": SAVED["no header"]}, "--question", "A", "--answer", "B")
    assert "are read as headings. If they are not, add --no-header." in by_position.notes[0]
    assert "Windows-1252" in imported({"faq.csv": SAVED["windows-1252"]}).notes[0]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (headed("Asked of us", "We say"), ["--question", "asked_of_us", "--answer", "WE SAY"]),
        (headed("Question", "We say"), ["--answer", "B"]),
        (headed("Asked of us", "We say"), ["--question", "1", "--answer", "2"]),
        (sheet([["x", *row] for row in ROWS[1:]]), ["--question", "B", "--answer", "3", "--no-header"]),
    ],
)
def test_columns_can_be_named(imported, content, options):
    assert imported({"faq.csv": content}, *options).entries == ENTRIES


def test_rows_that_share_an_id_are_one_intent(imported):
    rows = """Intent,Topic,Question 1,Question 2,Answer 1,Answer 2,Answer (French)
        hours,shop,when do you open,opening times,At nine.,From nine.,À neuf heures.
        bye,,goodbye,,Bye.,,
        hours,,are you open yet,,,,
        bye,,,,Farewell.,,
        ,,see you later,,Bye.,,
    """
    bot = imported({"faq.csv": rows})
    assert bot.entries == [
        {
            "id": "hours",
            "category": "shop",
            "input": ["when do you open", "opening times", "are you open yet"],
            "output": ["At nine.", "From nine."],
        },
        {"id": "bye", "input": ["goodbye", "see you later"], "output": ["Bye.", "Farewell."]},
    ]
    assert bot.lists('faq.csv G The column "Answer (French)" (1 cell)')
    assert 'The rows of "bye" have 2 answers' in bot.notes[0]


def test_serial_numbers_are_not_ids_unless_the_user_says_so(imported):
    files = {"faq.csv": "ID,Q,A\n1,where are you,Here.\n1,your address,\n2,goodbye,Bye.\n1,who are you,Me.\n"}
    assert {entry["id"]: len(entry["input"]) for entry in imported(files).entries} == {
        "where-are-you": 2,
        "goodbye": 1,
        "who-are-you": 1,
    }
    assert list(imported(files, "--id", "id").npc.intents) == ["1", "2"]


def test_ids_differ_by_words_and_not_by_position(imported):
    opening = "what do I do when I have lost my"
    bot = imported({"faq.csv": f"Q,A\n{opening} keys,Call.\n{opening} hat and coat,Shop.\n"})
    assert list(bot.npc.intents) == ["what-do-i-do-when-i-have-lost", "what-do-i-do-when-i-have-lost-my"]


def test_all_that_is_left_out_is_listed(imported):
    rows = [
        "Our FAQ",
        "Question,Answer,Category,Owner",
        "Do you deliver?,We do.,shipping,Ann",
        "do you DELIVER,No.,shipping,",
        "Is there parking?,,,",
        ",Ask at the desk.,,",
        "Where are you?,Main Street, next to the bank,places,Bo",
        "Do you take cards?,We do.,payment,",
        f"{'long ' * 2001},Short.,,",
    ]
    bot = imported({"faq.csv": "\n".join(rows)})
    assert bot.lists(
        'faq.csv D The column "Owner" (1 cell)',
        'faq.csv 1 "Our FAQ" is above the header.',
        'faq.csv 4 "do you DELIVER" already has another answer in row 3, so it does not get "No."',
        'faq.csv 5 "Is there parking?" has no answer.',
        'faq.csv 6 The answer "Ask at the desk." has no question.',
        "faq.csv 7 The row has 5 cells where 4 are expected",
        'faq.csv 8 The category "payment"',
        'faq.csv 9 The example "long long',
        'faq.csv 9 The intent "long-long',
    )
    assert [entry["input"] for entry in bot.entries] == [["Do you deliver?", "Do you take cards?"]]


def test_a_blank_answer_is_the_one_above_only_on_request(imported):
    files = {"faq.csv": "Category,Question,Answer\nshop,when do you open,At nine.\n,opening times,\n,goodbye,Bye.\n"}
    assert imported(files).npc.respond("opening times").status != "exact match"
    bot = imported(files, "--fill-down")
    assert (bot.says("opening times"), bot.entries[1]["category"], bot.left_out) == ("At nine.", "shop", [])


def test_several_files_make_one_npc(imported):
    bot = imported({"a.csv": "Q,A\nhello,Hi.\n", "b.tsv": 'Q\tA\nhello\tYo.\n"hey" you\tHi.\n'})
    assert bot.entries == [{"id": "hello", "input": ["hello", '"hey" you'], "output": "Hi."}]
    assert bot.lists('b.tsv 2 "hello" already has another answer in a.csv, row 2')


TEXTS = [
    "<||username||>",
    "{x}",
    "=1+1",
    "<||if a||>",
    "<|||",
    "<||tag_opening||>",
    "(a|b) [c]",
    "$(id) \\n",
    "\x1b[0m",
]


def test_text_stays_text(imported):
    bot = imported({"faq.csv": sheet([ROWS[0], *([f"say {text}", text] for text in TEXTS)])})
    assert [bot.says(f"say {text}") for text in TEXTS] == TEXTS


def test_the_language_can_be_given(imported):
    bot = imported({"faq.csv": "Frage;Antwort\nWann öffnet der Laden?;Um neun.\n"}, "--lang", "de")
    assert (bot.npc.config.lang, bot.says("wann offnet der laden")) == ("de", "Um neun.")


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('Q,A\nhi,"Hello\nbye,Bye\n', [], "faq.csv, line 2: A quote that opens a cell in this row is not closed"),
        ('Q,A\n"a\nb",c\nhi,"Hello\nbye,"Bye, then"\n', [], "faq.csv, line 4: A quote"),
        ("", [], "The file is empty"),
        ("Question,Answer\n", [], "No question with an answer"),
        ("Question,Answer\nhi,\n", [], 'row 2: "hi" has no answer'),
        ("hello\ngoodbye\n", [], "only one column"),
        ("One,Two,Three\nx,y,z\n", [], 'This row has A "One", B "Two", C "Three". Name them with --question'),
        ("Question,Owner\nhi,Ann\n", [], "It is not clear which columns"),
        (sheet(), ["--answer", "Reply"], '--answer "Reply" is not a column'),
        (sheet(), ["--category", "Kind"], '--category "Kind" is not a column'),
        (sheet(), ["--category", "Z"], '--category "Z" is not a column'),
        (sheet().encode() + b"caf\xe9,x", [], "line 7: The file's encoding cannot be told. Save it as UTF-8."),
        ("Вопрос,Ответ\n".encode("utf-16-le"), [], "save it as UTF-8"),
    ],
)
def test_what_cannot_be_read_is_explained(refused, content, options, expected):
    assert expected in refused({"faq.csv": content}, *options)


PIECES = st.sampled_from([*',;\t"\n?! ', "Question", "Answer", "id", "hi", "no", "2)", "<||", "é", "sep="])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["", "Q,A\n", "id,Q,A\n"]), st.lists(PIECES, max_size=25))
def test_any_text_is_imported_or_refused(forge, write_files, tmp_path, header, pieces):
    file = write_files(tmp_path, {"any.csv": header + "".join(pieces)}) / "any.csv"
    result = forge("import", str(file), "--name", "any", "--replace", status=None)
    if result.exit_code == 0:
        forge("test", "any", "--quick")
    else:
        assert result.stderr.startswith("Error: ")


@pytest.mark.parametrize("header", ["Area;Problem;Solution", "Area;Issue;Fix"])
def test_a_helpdesks_headings(imported, header):
    bot = imported({"faq.csv": f"{header}\nPrinting;paper jam;Open the tray.\n"})
    assert bot.entries == [{"id": "paper-jam", "input": ["paper jam"], "output": "Open the tray."}]


def test_a_question_that_seems_wrapped_is_pointed_out(imported):
    [note] = imported({"faq.csv": 'Q,A\n"How do I reset\nmy password?",Ask.\n"Hours\nWhen are you open?",Nine.'}).notes
    assert note.startswith("faq.csv 2 A Each line is read as a question.")
