"""A sheet as a helpdesk keeps it, and importing it again after an edit."""

import json

import pytest

import npcforge_core

SHEET = """Customer question,Other ways people ask,Our answer
How much is delivery?,postage; shipping cost / p&p,Five pounds.
Do you ship abroad?,n/a,To Ireland only.
Do you deliver to Dublin?,-,See above
Can I return sale items?,n/a,TBC
Are returns free?,,Yes
Can I swap a size?,-,Yes
Is there parking?,,Behind the shop.
"""


def inputs(bot):
    return {entry["id"]: entry["input"] for entry in bot.entries}


def test_lists_are_split_and_placeholders_are_not_text(imported):
    bot = imported({"faq.csv": SHEET})
    assert inputs(bot) == {
        "how-much-is-delivery": ["How much is delivery?", "postage", "shipping cost", "p&p"],
        "do-you-ship-abroad": ["Do you ship abroad?"],
        "are-returns-free": ["Are returns free?"],
        "can-i-swap-a-size": ["Can I swap a size?"],
        "is-there-parking": ["Is there parking?"],
    }
    assert bot.left_out == [
        'faq.csv 4 "Do you deliver to Dublin?" has no answer but "See above". '
        "If it shares the answer above it, use --fill-down.",
        'faq.csv 5 "Can I return sale items?" has no answer but "TBC".',
    ]


def test_filling_down_follows_a_pointer_but_invents_no_answer(imported):
    bot = imported({"faq.csv": SHEET}, "--fill-down")
    assert bot.says("Do you deliver to Dublin?") == "To Ireland only."
    assert bot.notes == ["faq.csv These rows take the answer above them: 4."]
    assert bot.lists('faq.csv 5 "Can I return sale items?" has no answer')


def test_an_unclear_header_is_shown_and_not_the_title_above_it(refused):
    error = refused({"faq.csv": "Updated,May,\nNo,They write,We write\n1,hello,Hi.\n"})
    assert "row 2: It is not clear" in error
    assert 'B "They write"' in error


@pytest.mark.parametrize(
    "row", ["What does delivery cost?,postage,Six pounds.", "What does delivery cost?,,Five pounds."]
)
def test_an_added_phrase_follows_its_row_through_a_rewording(imported, forge, row):
    imported({"faq.csv": SHEET})
    forge("misses", "bot", "--add", "carriage fee", "--intent", "how-much-is-delivery")
    header, _, *rest = SHEET.splitlines()
    imported({"faq.csv": "\n".join([header, "How much is delivery!! to Mars,,Lots.", *rest, row])})
    assert npcforge_core.load("bot").respond("carriage fee").response == row.rpartition(",")[2]


def test_a_phrase_whose_row_is_gone_is_pointed_out(imported, forge, tmp_path):
    imported({"faq.csv": SHEET})
    forge("misses", "bot", "--add", "car park", "--intent", "is-there-parking")
    (edited := tmp_path / "edited.csv").write_text(SHEET.rpartition("Is there")[0])
    output = forge("import", edited, "--name", "bot", "--replace").stdout
    assert '"car park" was added to "is-there-parking", which is no longer there.' in output


def test_the_owners_files_and_settings_are_kept(imported, write_files):
    folder = imported({"faq.csv": SHEET}, "--lang", "de").folder
    own = {
        "config.json": '{\n  "name": "Bikes", // as on the van\n  "lang": "de"\n}\n',
        "dataset/dataset_mine.json": json.dumps([{"input": ["hello"], "output": "Hi."}]),
        "dataset/personality.json": json.dumps([{"unknown": ["Ring us."]}]),
    }
    write_files(folder, own)
    bot = imported({"faq.csv": SHEET.replace("Five", "Six")})
    assert {name: (folder / name).read_text() for name in own} == own
    assert [bot.says(text) for text in ("postage", "hello", "xyzzy")] == ["Six pounds.", "Hi.", "Ring us."]
    assert "dataset_mine.json It is kept" in bot.notes[0]


def test_nothing_is_kept_of_an_npc_that_was_not_imported(imported, forge):
    forge("create", "bot")
    assert not (imported({"faq.csv": SHEET}).folder / "dataset/dataset_main.json").exists()
