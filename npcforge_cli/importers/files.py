"""Telling what a file is by its content, since an extension often lies, and reading it as text."""

import zipfile
from pathlib import Path
from typing import Literal

from npcforge_cli.importers.model import Remarks, SourceError, Spot
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_text

Kind = Literal["delimited", "workbook", "rasa"]

MOST_BYTES = 64 << 20
YAML_SUFFIXES = (".yml", ".yaml")
RESAVE = "Open it in a spreadsheet program and save it as .xlsx or CSV."
_RETYPE = "Put its questions and answers in two columns of a sheet, and import that."
_OPENINGS = {
    b"\xd0\xcf\x11\xe0": f"This is an old Office file such as .xls, or a workbook with a password. {RESAVE}",
    b"%PDF": f"This is a PDF, which has no rows or columns to read. {_RETYPE}",
    b"{\\rtf": f"This is a rich-text document. {_RETYPE}",
    b"\x1f\x8b": "This file is compressed with gzip. Unpack it first.",
    b"<!doctype": f"This is a web page. {RESAVE}",
    b"<html": f"This is a web page. {RESAVE}",
    b"<table": f"This is a web page. {RESAVE}",
    b"<?xml": f"This is an XML file. {RESAVE}",
}
_ARCHIVES = {
    "content.xml": f"This is an OpenDocument file such as .ods. {RESAVE}",
    "xl/workbook.bin": f"This is a binary .xlsb workbook. {RESAVE}",
    "Index/Document.iwa": "This is a Numbers or Pages file. Export it as .xlsx or CSV.",
    "word/document.xml": f"This is a Word document. {_RETYPE}",
}
_JSON = (
    "JSON is not imported. If it is NDF, put it in an NPC's dataset folder, or use `npc-forge dataset NPC add`; "
    "if it is Rasa's, make YAML of it with `rasa data convert nlu`."
)
_SUFFIXES = {
    ".json": _JSON,
    ".jsonl": _JSON,
    ".md": "Markdown is not imported. If it is Rasa 1 data, make YAML of it with Rasa 2's `rasa data convert nlu`.",
}


def kind_of(file: Path) -> Kind:
    opening = _opening(file)
    if opening.startswith(b"PK\x03\x04"):
        _check_workbook(file)
        return "workbook"
    for start, problem in _OPENINGS.items():
        if opening.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(start.lower()):
            raise SourceError(Spot(file), problem)
    if (suffix := file.suffix.lower()) in _SUFFIXES:
        raise SourceError(Spot(file), _SUFFIXES[suffix])
    if suffix in (".xlsx", ".xlsm", ".ods"):
        mend = "Fetch or save it again; if it is really CSV, name it .csv."
        raise SourceError(Spot(file), f"This is not a workbook, or it is damaged. {mend}")
    return "rasa" if suffix in YAML_SUFFIXES else "delimited"


def text_of(file: Path, remarks: Remarks) -> str:
    _opening(file)
    text = read_text(file, report := Report())
    for severity, place, problem, mend in report.diagnostics:
        if severity == "error":
            raise SourceError(Spot(file, line=place.line), f"{problem} {mend}")
        remarks.note(Spot(file), f"{problem} If its letters come out wrong, save it as UTF-8.")
    if text is None or "\0" in text:
        mend = "Import a CSV, TSV, .xlsx or YAML file; if this is one, save it as UTF-8."
        raise SourceError(Spot(file), f"This is not text, or its encoding cannot be told. {mend}")
    return text


def _opening(file: Path) -> bytes:
    try:
        if file.exists() and not file.is_file():
            raise SourceError(Spot(file), "This is not a regular file. Save its content in one.")
        if file.stat().st_size > MOST_BYTES:
            raise SourceError(Spot(file), f"The file is past the limit of {MOST_BYTES >> 20} MB. Split it.")
        with file.open("rb") as opened:
            return opened.read(256)
    except OSError as error:
        mend = "Check its name and its permissions."
        raise SourceError(Spot(file), f"The file cannot be read: {error.strerror}. {mend}") from error


def _check_workbook(file: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise SourceError(Spot(file), "The file is damaged or cut short. Fetch or save it again.") from error
    for name, problem in _ARCHIVES.items():
        if name in sizes:
            raise SourceError(Spot(file), problem)
    if "[Content_Types].xml" not in sizes:
        raise SourceError(Spot(file), "This is a zip archive. Unpack it, and import what it holds.")
    if sum(sizes.values()) > MOST_BYTES:
        mend = "Save the sheets that you need as CSV."
        raise SourceError(Spot(file), f"Unpacked, the workbook is past the limit of {MOST_BYTES >> 20} MB. {mend}")
