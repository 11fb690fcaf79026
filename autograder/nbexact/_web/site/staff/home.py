"""The staff's first page: every assignment, and what needs a person in each."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from nbexact._book.appeals import open_appeals
from nbexact._book.book import Book
from nbexact._book.sitting_store import sittings
from nbexact._web.desk.page import Reply
from nbexact._web.site import published
from nbexact._web.site.staff import progress
from nbexact._web.site.staff.page import StaffPage


@dataclass(frozen=True)
class AssignmentSummary:
    book: Book
    appeals: int
    #: Students by their stage, and by the state of their mark.
    stages: Counter[str]
    states: Counter[str]

    @classmethod
    def of(cls, book: Book, rows: list[progress.Progress]) -> "AssignmentSummary":
        stages, states = Counter[str](row.stage for row in rows), Counter[str](r.result.state for r in rows)
        return cls(book, len(open_appeals(book)), stages, states)


class HomePage(StaffPage):
    def show(self) -> Reply:
        books = [self.book(name) for name in self.released()]
        with self.connection() as connection:
            summaries = [self._summary(connection, book) for book in books]
            troubles = published.troubles(connection)
        return self.staff_page("home", summaries=summaries, troubles=troubles)

    def _summary(self, connection: Connection, book: Book) -> AssignmentSummary:
        """The marks of an assignment that is not on the site take too long to work out for this page."""
        if not book.in_force.schedule:
            return AssignmentSummary.of(book, [])
        sat = {each.student: each for each in sittings(connection, book.assignment)}
        marks = progress.results(self.course, connection, book)
        people = progress.students(self.course, connection, book)
        return AssignmentSummary.of(book, [progress.progress(book, person, sat, marks) for person in people])
