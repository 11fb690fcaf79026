"""The book's own tables open whole. book/v1.sql has every sort of act, in a book made up for it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from book.books import Paperwork
from formats.test_stored import holds
from sqlalchemy import create_engine

from nbexact._book.scoring import mark_of
from nbexact._book.store import Store, decode, encode
from nbexact._errors import CourseError, NewerFormat
from nbexact._notebooks.nbgrader.gradebook.entries import Entry

SAMPLE = Path(__file__).with_name("book") / "v1.sql"
ACTS = (
    "Scored Commented ExtraCredit Settled Ruled RubricSet Adjusted Upheld Extended Teamed Retimed CalledLate"
)


def read(tmp_path, edit=""):
    with closing(sqlite3.connect(tmp_path / "book.db")) as database:
        database.executescript(SAMPLE.read_text() + edit)
    with create_engine(f"sqlite:///{tmp_path}/book.db").connect() as connection:
        return Store(connection, "sample").read()


def test_version_1_opens_whole(tmp_path):
    rows = read(tmp_path)
    attempts, decisions = rows.decoded()
    assert {type(act).__name__ for each in decisions for act in each.acts} == {
        *ACTS.split(),
        "Removed",
        "Undone",
    }
    opened = [*attempts["ada"], *attempts["cy"], *decisions, decode(rows.images["ada"], Entry)]
    stored = [*(data for _, data in sorted(rows.attempts, key=lambda row: row[0])), *rows.decisions]
    for value, data in zip(opened, [*stored, rows.images["ada"]], strict=True):
        assert holds(json.loads(encode(value)), json.loads(data))


def test_version_1_gives_the_same_marks(tmp_path):
    book = Paperwork(10).book
    book.attempts, book.decisions = read(tmp_path).decoded()
    ada, cy = mark_of(book, "ada"), mark_of(book, "cy")
    # 1, then 2 with 0.5 of extra credit, then 4 - 1.5 + 0.5. It came two days after a team-mate's extension.
    assert (ada.counted.raw_score, ada.counted.late_penalty) == (6.5, 1.3)
    # With full marks for its essay, the attempt on time would have 5.5, and so be the better.
    assert [(doubt.attempt, doubt.cause) for doubt in ada.doubts()] == [("first", "written")]
    assert ada.counted.notebooks["ps"].comments == {"a": "Vu.\n\nNearly.", "why": "- Untidy (-1.5)\n\nShort."}
    assert (cy.counted.score, [doubt.cause for doubt in cy.doubts()]) == (4.5, ["written"])


def test_a_newer_version_is_refused(tmp_path):
    with pytest.raises(NewerFormat, match="version 99, from a newer nbexact"):
        read(tmp_path, "UPDATE nbexact_book SET version = 99;")


def test_a_damaged_row_is_refused(tmp_path):
    with pytest.raises(CourseError, match="damaged"):
        read(tmp_path, "UPDATE nbexact_decision SET data = '{}' WHERE number = 2;").decoded()
