"""`nbgrader export`, with nbgrader's columns. As they have no status, a mark that is not final is empty."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

from nbexact._errors import CourseError
from nbexact._lms.sheet import as_text
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output

_ABOUT = ("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email")
_SCORES = ("raw_score", "late_submission_penalty", "score", "max_score")


class FinalMarks(CsvExportPlugin):
    parent: Any

    def export(self, gradebook: Gradebook) -> None:
        course, text = Course(self.parent.coursedir, self.parent), io.StringIO()
        names, chosen = [each.name for each in gradebook.assignments], list(map(str, self.assignment))
        # Reading a status may write, which an open transaction here could block.
        gradebook.db.rollback()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_ABOUT + _SCORES)
        output = Output(course.root, Path(self.to or "grades.csv"), "--to")
        try:
            for name in names:
                if name in chosen or not chosen:
                    writer.writerows(self._rows(course, name))
            output.write(text.getvalue())
        except CourseError as error:
            self.parent.fail("%s", error)
        self.log.info("Exported grades to %s", output.path)

    def _rows(self, course: Course, name: str) -> Iterator[list[object]]:
        status, chosen = read_status(course, name, update_gradebook=True), list(map(str, self.student))
        for problem in status.problems():
            self.log.warning("%s: %s", name, problem)
        for student, own in status.everyone.items():
            if chosen and student not in chosen:
                continue
            marks, person = own.marks, own.person
            scores: list[float | None] = [None] * 3
            if own.state == "graded" and marks:
                scores = [marks.raw_score, marks.late_penalty, marks.score]
            elif own.state == "no submission" and status.is_past_due(student):
                scores = [0.0] * 3
            else:
                self.log.warning("%s: %s has no final mark (%s), so it is empty.", name, student, own.state)
            about = map(as_text, (student, person.last_name, person.first_name, person.email))
            yield [name, status.book.due, marks and marks.timestamp, *about, *scores, status.book.maximum]
