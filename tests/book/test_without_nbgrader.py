"""The book stands alone, so that work which is no notebook can be marked in it."""

import subprocess
import sys

PROGRAM = """
import sys
from datetime import datetime

from sqlalchemy import create_engine

from nbexact._book.book import Book, LatePolicy
from nbexact._book.by_hand import given_now
from nbexact._book.decisions import Signature
from nbexact._book.facts import Attempt, Finding, GradedCell, NotebookVerdict, AttemptVerdict
from nbexact._book.lateness import percent_per_day
from nbexact._book.status import Outlook, class_status
from nbexact._book.store import Store
from nbexact._book.term import read_scheme, term_rows
from nbexact._records import NotebookRecord

SUM, WHY = GradedCell("page", "sum", 6), GradedCell("page", "why", 4, manual=True)


def new_book():
    return Book("ps", datetime(2026, 1, 10), ("page",), (SUM, WHY), policy=LatePolicy(percent_per_day(10)))


def status(book):
    return class_status(book, Outlook(datetime(2026, 2, 1)))


def hand_in(book, day, points, essay):
    findings = {"sum": Finding(points, 6), "why": Finding(None, 4)}
    page = NotebookVerdict(NotebookRecord("page"), findings, {"sum": str(points), "why": essay})
    book.record(
        Attempt(str(day), "ada", datetime(2026, 1, day, 12), str(day), AttemptVerdict({"page": page}))
    )


def review(book, points):
    ada = status(book).students["ada"]
    print(ada.state, *(f"{doubt.cell}:{doubt.cause}" for doubt in ada.doubts))
    book.decide("written", Signature.now("me"), [given_now(ada.mark.latest.notebooks["page"], WHY, points)])


book = new_book()
hand_in(book, 9, 3, "So.")
review(book, 2)
hand_in(book, 11, 6, "Thus.")
review(book, 3)

engine = create_engine(f"sqlite:///{sys.argv[1]}")
with engine.begin() as connection:
    store = Store(connection, "ps")
    store.create()
    store.put_attempts(book.attempts)
    store.add_decisions(book.decisions)
with engine.connect() as connection:
    again = new_book()
    again.attempts, again.decisions = Store(connection, "ps").read().decoded()

(row,) = term_rows({"ps": status(again)}, {}, read_scheme({"ps": 10}, [], [], 0))
print(again.decisions == book.decisions, again.attempts == book.attempts, row.final, round(row.percent, 6))
print([name for name in sys.modules if name.startswith(("nbgrader", "nbformat", "nbconvert"))])
"""


def test_two_attempts_are_marked_reviewed_stored_and_totalled_without_nbgrader(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, tmp_path / "book.db"], capture_output=True, text=True
    )
    # 6 + 3 of 10, less 10% for each of the two days begun.
    expected = ["open why:written", "open why:replaced", "True True True 72.0", "[]"]
    assert done.stdout.splitlines() == expected, done.stderr
