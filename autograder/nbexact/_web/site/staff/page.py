"""What the staff's pages share, beyond what they have from the desk's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from markupsafe import Markup
from sqlalchemy import Connection

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._errors import CourseError
from nbexact._notebooks.grading.extending import extend, give_extra_time
from nbexact._notebooks.nbgrader.gradebook.keeper import keeping, read_people
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.nbgrader.sharing import shared_with_graders
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._notebooks.submission.outline import Outline
from nbexact._pages.templating import Templates, script_source
from nbexact._pages.titles import is_generated
from nbexact._web.desk import views
from nbexact._web.desk.desk import Declined
from nbexact._web.desk.page import NoSuchPage, Page, Reply

_TEMPLATES = Templates(
    __file__, views.__file__, lateness=lateness, timetable=timetable, is_generated=is_generated
)
_SCRIPT = (_TEMPLATES.folder / "staff.js").read_text(encoding="utf-8")
_POLICY = f"{views.POLICY} {script_source(_SCRIPT)}"


class StaffPage(Page):
    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """To the site's database, in one transaction."""
        with site_database(self.course) as engine, engine.begin() as connection:
            yield connection

    def released(self) -> list[str]:
        """The assignments that the gradebook has, by due date."""
        with self.course.gradebook(None) as gradebook:
            found = sorted((not each.duedate, each.duedate, each.name) for each in gradebook.assignments)
        present = self.course.assignments()
        return [name for *_, name in found if name in present]

    def require(self, name: str) -> None:
        if name not in self.released():
            raise NoSuchPage

    def book(self, name: str) -> Book:
        """With the whole class and the decisions. It has no attempts, which are slow to read."""
        self.require(name)
        with keeping(self.course, name) as keeper:
            book = keeper.read(students=())
        with self.course.gradebook(name) as gradebook, gradebook.engine.connect() as connection:
            book.people = read_people(connection)
        return book

    def outline(self, name: str) -> Outline:
        with self.course.gradebook(name) as gradebook:
            return Outline(tuple(read_templates(self.course, gradebook, name)))

    def change_time(self, name: str, students: Sequence[str]) -> None:
        """Does what the form asks, as `nbexact extend` would."""
        action, by = self.form.text("action"), self.visit.marker
        if not students:
            raise Declined("staff.no_students")
        try:
            with shared_with_graders(self.course):
                if action == "extra_time":
                    give_extra_time(self.course, name, students, self.form.words("amount"), by)
                elif action == "cancel":
                    extend(self.course, name, students, None, by)
                elif action == "extend" and self.form.text("until"):
                    # The form names the zone, which is UTC for a course that has none.
                    until = self.form.words("until") + ("" if self.course.zone else " UTC")
                    extend(self.course, name, students, until, by)
                else:
                    raise Declined("staff.no_date")
        except CourseError as error:
            raise Declined("staff.not_saved", error=str(error)) from None

    def staff_page(self, template: str, **values: object) -> Reply:
        frame = {"desk": None, "done": None, "script": Markup(views.SCRIPT), "own_script": Markup(_SCRIPT)}
        zone = self.course.shown_zone
        body = _TEMPLATES.render(f"staff-{template}", self.language, page=self, zone=zone, **frame, **values)
        return Reply(body, policy=_POLICY)
