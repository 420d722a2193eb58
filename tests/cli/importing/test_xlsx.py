"""Importing workbooks, and refusing what only looks like one."""

import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from npcforge_cli.importers.sheets.shown_values import shown

HEADER = ["Question", "Answer"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book, *edits):
    """`edits` are pairs of old and new XML, for what openpyxl cannot write."""
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as source:
        members = {name: source.read(name) for name in source.namelist()}
    for old, new in edits:
        assert old in members["xl/worksheets/sheet1.xml"]
        members["xl/worksheets/sheet1.xml"] = members["xl/worksheets/sheet1.xml"].replace(old, new)
    return archive(members)


def archive(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, member in members.items():
            target.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def shop():
    book = workbook(
        Notes=[["Edited by", "Ann"]],
        Shipping=[HEADER, ["do you deliver", "Yes."]],
        Returns=[["Answer", "Question"], ["In a week.", "when do I get a refund"]],
        Drafts=[HEADER, ["is there a sale", "Soon."]],
        Blank=[],
    )
    book["Drafts"].sheet_state = "hidden"
    return {"shop.xlsx": saved(book)}


def test_each_sheet_is_a_category(imported, shop):
    bot = imported(shop)
    assert [(each["category"], each["output"]) for each in bot.entries] == [
        ("Shipping", "Yes."),
        ("Returns", "In a week."),
    ]
    assert bot.lists("shop.xlsx Drafts The sheet is hidden.", "shop.xlsx Notes Unlike the others")


def test_sheets_can_be_chosen(imported, refused, shop):
    bot = imported(shop, "--sheet", "drafts")
    assert ([entry["output"] for entry in bot.entries], len(bot.left_out)) == (["Soon."], 3)
    assert 'There is no sheet "Draft". Did you mean "Drafts"?' in refused(shop, "--sheet", "Draft")


def test_a_merged_cell_belongs_to_each_of_its_rows(imported):
    rows = [
        ["Our FAQ"],
        HEADER,
        ["Visiting"],
        ["when do you open", "At nine."],
        ["opening times"],
        ["is there parking"],
    ]
    book = workbook(Sheet1=rows)
    for cells in ("A1:B1", "A3:B3", "B4:B5"):
        book.active.merge_cells(cells)
    book.active["A4"].comment = Comment("Check this", "Ann")
    book.active["XFD1048576"].number_format = "0%"
    bot = imported({"faq.xlsx": saved(book)})
    assert bot.entries == [
        {"id": "when-do-you-open", "input": ["when do you open", "opening times"], "output": "At nine."}
    ]
    assert bot.lists(
        'faq.xlsx Sheet1 1 "Our FAQ" is above',
        'faq.xlsx Sheet1 3 "Visiting" has no answer',
        'faq.xlsx Sheet1 4 A The comment "Check this"',
        'faq.xlsx Sheet1 6 "is there parking" has no answer',
    )


def test_what_looks_withdrawn_is_pointed_out(imported):
    sheet = (book := workbook(FAQ=[HEADER, ["hello", "Hi."], ["goodbye", "Bye."]])).active
    sheet.row_dimensions[2].hidden, sheet["B3"].font = True, Font(strike=True)
    bot = imported({"faq.xlsx": saved(book)})
    assert [note.partition(",")[0] for note in bot.notes] == ["faq.xlsx FAQ 2 The row is hidden"]
    assert bot.lists('faq.xlsx FAQ 3 B The whole row, because of this cell. "Bye." is struck through.')
    assert [entry["id"] for entry in bot.entries] == ["hello"]


def test_values_formulas_and_links(imported):
    answers = {
        404: 42,
        "discount": 0.15,
        "founded": datetime.date(2019, 3, 4),
        "total": "=6*7+1",
        "example": "=1+1",
        "terms": "Our terms",
        "site": "example.org",
        "map": '=HYPERLINK("https://example.org/map", "The map")',
        "lines": "One_x000D_\nTwo",
        "unsaved": "=A1",
        "broken": "#N/A",
        "never worked out": "=A2",
    }
    sheet = (book := workbook(FAQ=[HEADER, *answers.items()])).active
    sheet["B3"].number_format, sheet["B6"].data_type = "0%", "s"
    sheet["B7"].hyperlink, sheet["B8"].hyperlink = "https://example.org/terms", "https://example.org/"
    sheet["A7"].hyperlink = "https://example.org/asked"
    bot = imported(
        {"faq.xlsx": saved(book, (b"<f>6*7+1</f>", b"<f>6*7+1</f><v>43</v>"), (b"<f>A2</f>", b"<f>A2</f><v>0</v>"))}
    )
    assert {entry["input"][0]: entry["output"] for entry in bot.entries} == {
        "404": "42",
        "discount": "15%",
        "founded": "2019-03-04",
        "total": "43",
        "example": "=1+1",
        "terms": "Our terms (https://example.org/terms)",
        "site": "example.org",
        "map": "The map (https://example.org/map)",
        "lines": "One\nTwo",
    }
    assert bot.lists(
        "faq.xlsx FAQ 7 A The question's link to https://example.org/asked",
        'faq.xlsx FAQ 11 B The whole row, because of this cell. The formula "=A1" has no saved value.',
        "faq.xlsx FAQ 12 B The whole row, because of this cell. The cell shows the error #N/A.",
        'faq.xlsx FAQ 13 B The whole row, because of this cell. The formula "=A2" has no saved value but 0.',
    )


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (3.0, "General", "3"),
        (0.1 + 0.2, "General", "0.3"),
        (4915112345678.0, "General", "4915112345678"),
        (1234, "00000", "01234"),
        (0.075, "0.0%", "7.5%"),
        (2.5, "0", "3"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-9.9, "#,##0.00\\ [$€-407];[Red]-#,##0.00", "-9.90 €"),
        (5, '_("$"* #,##0.00_)', "$5.00"),
        (1500, "0.00E+00", "1500"),
        (True, "General", "TRUE"),
        (datetime.time(9, 30), "h:mm", "09:30"),
        (datetime.datetime(2026, 1, 2, 17), "m/d/yy h:mm", "2026-01-02 17:00"),
    ],
)
def test_a_value_reads_as_the_sheet_shows_it(value, number_format, expected):
    assert shown(value, number_format) == expected


def test_the_content_counts_for_more_than_the_extension(imported):
    assert imported({"faq.csv": saved(workbook(FAQ=[HEADER, ["hello", "Hi."]]))}).says("hello") == "Hi."
    assert imported({"faq.xls": "Q\tA\nhello\tYo.\n"}).says("hello") == "Yo."


def plain(*edits):
    return saved(workbook(FAQ=[HEADER, ["hello", "Hi."]]), *edits)


WHOLE_SHEET = b'</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'
OTHER_FILES = {
    "old.xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Office file such as .xls"),
    "page.xls": (lambda: "<html><table>", "web page"),
    "open.ods": (lambda: archive({"mimetype": "", "content.xml": ""}), "save it as .xlsx or CSV"),
    "print.pdf": (lambda: "%PDF-1.7", "This is a PDF"),
    "letter.docx": (lambda: archive({"word/document.xml": ""}), "Word document"),
    "bundle.zip": (lambda: archive({"faq.csv": ""}), "Unpack it"),
    "photo.png": (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\r", "This is not text"),
    "intents.json": (lambda: "[]", "JSON is not imported"),
    "text.xlsx": (lambda: "Q,A\n", "name it .csv"),
    "cut.xlsx": (lambda: plain()[:900], "cut short"),
    "damaged.xlsx": (lambda: plain((b"</sheetData>", b"</oops>")), "The workbook is damaged"),
    "merged.xlsx": (lambda: plain((b"</sheetData>", WHOLE_SHEET)), "limit of 1,000,000 cells"),
    "packed.xlsx": (lambda: plain((b"</sheetData>", b" " * (65 << 20))), "Unpacked, the workbook is past the limit"),
}


@pytest.mark.parametrize("name", OTHER_FILES)
def test_other_files_are_refused_with_the_cause(refused, name):
    make, expected = OTHER_FILES[name]
    message = refused({name: make()})
    assert message.startswith(f"Error: {name}: ")
    assert expected in message


def test_a_huge_or_missing_file_is_refused(refused):
    with Path("huge.csv").open("wb") as file:
        file.truncate(65 << 20)
    assert "past the limit of 64 MB. Split it." in refused({}, paths=["huge.csv"])
    assert "lost.csv: The file cannot be read: No such file" in refused({}, paths=["lost.csv"])
