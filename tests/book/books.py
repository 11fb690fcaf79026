"""A book of ten points in memory: `a` and `b` are worth 3 each, and the essay `why` 4."""

from datetime import datetime, timedelta

from nbexact._book.book import Book, LatePolicy
from nbexact._book.by_hand import given_now
from nbexact._book.decisions import Signature
from nbexact._book.facts import Attempt, AttemptVerdict, Finding, GradedCell, NotebookVerdict
from nbexact._book.lateness import percent_per_day
from nbexact._book.scoring import mark_of
from nbexact._book.status import Outlook, class_status
from nbexact._catalogue import Text
from nbexact._records import Note, NotebookRecord

DUE = datetime(2026, 1, 10)
CELLS = {
    "a": GradedCell("ps", "a", 3, commented="a"),
    "b": GradedCell("ps", "b", 3, commented="b"),
    "why": GradedCell("ps", "why", 4, manual=True, commented="why"),
}


def after(hours):
    return DUE + timedelta(hours=hours)


class Paperwork:
    def __init__(self, percent=0, **policy):
        policy = LatePolicy(percent_per_day(percent) if percent else None, **policy)
        self.book = Book("ps", DUE, ("ps",), tuple(CELLS.values()), policy=policy)

    def hand_in(self, hours=-1, a=3, b=3, why=4, student="ada", answers=None):
        """`hours` count from the due date. Equal points stand for equal answers, unless `answers` differ."""
        points = {"a": a, "b": b, "why": why}
        findings = {cell: Finding(points[cell], CELLS[cell].maximum) for cell in CELLS}
        answers = {cell: str(each) for cell, each in points.items()} | (answers or {})
        return self._record(student, hours, NotebookVerdict(NotebookRecord("ps"), findings, answers))

    def hand_in_pdf(self, hours):
        record = NotebookRecord("ps", notes=(Note("refusal", "no_notebook", Text()),))
        return self._record("ada", hours, NotebookVerdict(record))

    def _record(self, student, hours, notebook):
        verdict = AttemptVerdict({"ps": notebook}, team=self.book.team(student))
        self.book.record(Attempt(str(hours), student, after(hours), str(hours), verdict))
        return self

    def decide(self, *acts):
        return self.book.decide("test", Signature.now("me"), acts).number

    @property
    def page(self):
        return mark_of(self.book, "ada").latest.notebooks["ps"]

    def score(self, cell, points, comment=""):
        return self.decide(given_now(self.page, CELLS[cell], points, comment))

    def status(self):
        return class_status(self.book, Outlook(after(1000), handed_in=self.book.attempts))

    def mark(self, student="ada"):
        """The score, followed by the cause of each doubt."""
        status = self.status().everyone[student]
        return status.marks and round(status.marks.score, 6), *(doubt.cause for doubt in status.doubts)
