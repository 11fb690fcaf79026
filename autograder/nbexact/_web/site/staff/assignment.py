"""An assignment's page for staff: its settings, the class, more time, and sending feedback."""

import re

from nbexact._book.appeals import open_appeals
from nbexact._book.sitting_store import filled_sittings
from nbexact._web.desk.page import Command, Finished, Reply, redirect
from nbexact._web.site import published
from nbexact._web.site.staff import progress
from nbexact._web.site.staff.home import AssignmentSummary
from nbexact._web.site.staff.page import StaffPage


class AssignmentPage(StaffPage):
    def show(self, name: str) -> Reply:
        book = self.book(name)
        with self.connection() as connection:
            sat = filled_sittings(connection, name)
            marks = progress.results(self.course, connection, book)
            people = progress.students(self.course, connection, book)
            troubles = published.troubles(connection)
        rows = [progress.progress(book, person, sat, marks) for person in people]
        # Beside a name, an appeal would tell whose case it is at the desk.
        appeals = [] if self.hides_names(name) else open_appeals(book)
        return self.staff_page(
            "assignment",
            book=book,
            outline=self.outline(name),
            rows=rows,
            summary=AssignmentSummary.of(book, rows),
            questioning={each.asked.student for each in appeals},
            troubles={key: troubles[key] for key in (published.EVERYTHING, name) if key in troubles},
        )

    def act(self, name: str) -> Reply:
        self.require(name)
        self.change_time(name, re.findall(r"[^\s,;]+", self.form.text("students")))
        return redirect(self.staff_address("work", name) + "?saved=1")


class FeedbackPage(StaffPage):
    """The command itself is run, so its guards hold here too."""

    def show(self, name: str) -> Reply:
        return redirect(self.staff_address("work", name))

    def act(self, name: str) -> Reply:
        self.require(name)
        options = [f"--{each}" for each in ("solutions", "before-deadline") if self.form.text(each)]
        return Reply(
            command=Command(("feedback", "--release", *options, f"--by={self.visit.marker}", "--", name))
        )

    def after(self, reply: Reply, finished: Finished) -> Reply:
        return self.staff_page("sent", name=self.visit.arguments[0], finished=finished)
