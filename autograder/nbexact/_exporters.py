"""The plugins through which stock nbgrader grades and gives feedback as our commands do."""

import filecmp
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import NbGraderException
from traitlets import default

from nbexact._book.status import ClassStatus
from nbexact._clock import cores
from nbexact._errors import CourseError
from nbexact._notebooks.grading.run import grade_students
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.grading.summary import Summary
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.exchange import ReleaseFeedback
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._notebooks.nbgrader.secrecy import why_results_wait
from nbexact._notebooks.nbgrader.stages import Stages
from nbexact._notebooks.nbgrader.undoing import Before
from nbexact._notebooks.release.notebook import log_failure


class _StockExporter(Exporter):
    parent: Any

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> None:
        """Grading reads the course's lists from the converter, and applies them itself."""


class GradingExporter(_StockExporter):
    """Grades a whole submission when nbgrader asks for its first notebook."""

    _last: tuple[str, str] | None = None

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        # Now, as nbgrader has not yet touched the gradebook.
        course, students = Course(self.parent.coursedir, self.parent), defaultdict(list)
        for notebook, *_ in self.parent.assignments.values():
            ids = self.parent.init_single_notebook_resources(notebook)["nbgrader"]
            students[ids["assignment"]].append(ids["student"])
        try:
            Stages(self.parent)
            self._before = {name: Before(course, name, students[name]) for name in students}
        except CourseError as error:
            log_failure(self.log, error)
            raise NbGraderException(str(error)) from None

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        ids = resources["nbgrader"]
        assignment, student = ids["assignment"], ids["student"]
        course = Course(self.parent.coursedir, self.parent)
        if self._last != (assignment, student):
            summary = Summary()
            try:
                self._before[assignment].restore(student)
                for result in grade_students(self.parent, assignment, [student], under_stock=True):
                    summary.add(result)
            except CourseError as error:
                log_failure(self.log, error)
                raise
            for line in list(summary.lines())[1:]:
                self.log.warning("%s", line)
            if summary.failed and not (summary.graded or summary.kept):
                raise CourseError(f"{student} has no mark, for the reason above.")
            self._last = assignment, student
        path = course.autograded(assignment, student) / f"{ids['notebook']}.ipynb"
        if not path.exists():
            raise CourseError(f"{path.name} of {student} has no mark, for the reason above.")
        return path.read_text(encoding="utf-8"), resources | {"output_extension": self.file_extension}

    @default("file_extension")
    def _extension(self) -> str:
        return ".ipynb"


class FeedbackExporter(_StockExporter):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        #: By assignment. nbgrader makes a new exporter for each run.
        self._statuses: dict[str, ClassStatus] = {}

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        from nbexact._reports.feedback import feedback_page

        course, ids = Course(self.parent.coursedir, self.parent), resources["nbgrader"]
        # nbgrader has copied the run's files here, and would release any page that the student's code wrote.
        ran = course.autograded(ids["assignment"], ids["student"])
        for copy in course.feedback(ids["assignment"], ids["student"]).glob("*.html"):
            if (ran / copy.name).is_file() and filecmp.cmp(copy, ran / copy.name, shallow=False):
                copy.unlink()
        if (name := ids["assignment"]) not in self._statuses:
            self._statuses[name] = read_status(course, name, update_gradebook=True)
        page = feedback_page(course, self._statuses[name], ids["student"], ids["notebook"])
        path = course.feedback(ids["assignment"], ids["student"]) / f"{ids['notebook']}.html"
        Output(course.root, path).expect(page.encode(errors="replace"))
        return page, resources | {"output_extension": self.file_extension}

    @default("file_extension")
    def _extension(self) -> str:
        return ".html"


class ReleaseCurrentFeedback(ReleaseFeedback):
    """Holds back a page whose mark is no longer the student's. Solutions go only if the setting says so."""

    def copy_files(self) -> None:
        from nbexact._reports.feedback import rewrite_for_sending, why_held_back
        from nbexact._reports.solutions import sending

        course, assignment = Course(self.coursedir, self), self.coursedir.assignment_id
        one = self.coursedir.student_id if self.coursedir.student_id not in ("", "*") else None
        status, allowed = read_status(course, assignment), sending(course, assignment)
        status = replace(
            status, students={each: own for each, own in status.students.items() if one in (None, each)}
        )
        if allowed.warning:
            self.log.warning("%s That is an option of `nbexact feedback --release`.", allowed.warning)
        for student, problem in rewrite_for_sending(course, status, allowed.solutions, cores()).items():
            self.log.warning("%s: %s", student, problem)
        self._reasons = {
            course.feedback(assignment, student): (
                why_results_wait(course, status.book)
                if status.results_wait(student)
                else why_held_back(course, assignment, own)
            )
            for student, own in status.students.items()
        }
        super().copy_files()

    def why_not(self, folder: Path) -> str:
        return self._reasons.get(folder) or super().why_not(folder)
