"""Sheets as an LMS or a spreadsheet saves them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit
from clevercsv import Detector

from nbexact._errors import CourseError
from nbexact._lms.workbook import read_workbook

Rows = list[list[str]]
MAX_MB = 20
_SAVE_AS = "Save it as CSV UTF-8, or download it again."
#: Characters from which the separator is told: the time that takes can grow as their square.
_SAMPLE = 8000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([\d=+@-].*)""")


class Row(dict[int | None, str]):
    """What a row's filled cells say, by column. Any other column, or None, reads as empty."""

    def __missing__(self, column: int | None) -> str:
        return ""


@dataclass(frozen=True)
class Sheet:
    path: Path
    #: Messages number them from 1, as a spreadsheet does.
    rows: list[Row]
    #: The same rows untouched, to be written back.
    raw: Rows
    separator: str
    newline: str


def read_sheet(path: Path) -> Sheet:
    with path.open("rb") as file:
        data = file.read(MAX_MB * 2**20 + 1)
    if len(data) > MAX_MB * 2**20:
        raise CourseError(f"{path} is over the limit of {MAX_MB} MB for a roster. Is it the right file?")
    if data.startswith(_OLD_EXCEL):
        raise CourseError(f"{path} is an .xls workbook, or one with a password. {_SAVE_AS}")
    if data.startswith(_ZIP):
        return _sheet(path, read_workbook(path, MAX_MB), ",", "\r\n")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise CourseError(f"{path} is not text in UTF-8, Windows-1252 or UTF-16 with its mark. {_SAVE_AS}")
    dialect = Detector().detect(text[:_SAMPLE], delimiters=",;\t|")
    separator = (dialect and dialect.delimiter) or ","
    raw: list[list[str]] = []
    try:
        raw.extend(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except csv.Error as error:
        raise CourseError(
            f"{path}, row {len(raw) + 1}: a quotation mark is out of place ({error}). {_SAVE_AS}"
        ) from error
    return _sheet(path, raw, separator, "\r\n" if "\r\n" in text else "\n")


def _sheet(path: Path, raw: Rows, separator: str, newline: str) -> Sheet:
    rows = [Row((n, said) for n, cell in enumerate(row) if cell and (said := _said(cell))) for row in raw]
    return Sheet(path, rows, raw, separator, newline)


def encode(rows: Iterable[Sequence[str]], separator: str = ",", newline: str = "\r\n") -> bytes:
    """Excel needs the byte-order mark to show accents, and both LMSs write one themselves."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text


def _said(cell: str) -> str:
    """Without padding, or the tricks that make a spreadsheet keep a cell as text."""
    text = unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", " ".join(cell.split()))).strip()
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        return kept[1] or kept[2] or ""
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def as_text(text: str) -> str:
    """A cell that no spreadsheet will take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", bare.casefold())


def key(text: str) -> str:
    return "".join(words(text))


def number(text: str) -> float | None:
    """None unless it is a number beyond doubt: `1,000` may be one or a thousand."""
    text = text.replace(" ", "")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    match = re.fullmatch(r"(\d+|\d{1,3}(?:,\d{3})+(?=\.)|\d{1,3}(?:\.\d{3})+(?=,))(?:[.,](\d+))?", text)
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else None
