"""Undo what stock `autograde` does to a submission before it asks us to grade it.

It deletes the folder in `autograded/`, records the new time, adds the student and an empty submission,
and gives zeros to each notebook that is missing. The book would take that for another program's marks.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.entries import Entries, Entry
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper


class Before:
    """Some students' marks and folders, as they were before nbgrader began."""

    def __init__(self, course: Course, assignment: str, students: Iterable[str]) -> None:
        self._course, self._assignment = course, assignment
        with course.gradebook(assignment) as gradebook:
            self._enrolled = set(BookKeeper(course, gradebook, assignment).read_in_step().people)
            entries = Entries(gradebook.find_assignment(assignment))
            self._entries = entries.read(gradebook.db.connection(), None, lock=False)
        # Removed with this object. In the course, as links cannot leave a file system.
        self._links = tempfile.TemporaryDirectory(prefix=".nbexact-", dir=course.root)
        for student in students:
            with suppress(OSError):
                copy = Path(self._links.name, student)
                shutil.copytree(course.autograded(assignment, student), copy, copy_function=os.link)

    def restore(self, student: str) -> None:
        if entry := self._entries.get(student):
            self._restore_marks(student, entry)
        else:
            with self._course.gradebook(self._assignment) as gradebook:
                gradebook.remove_submission(self._assignment, student)
                if student not in self._enrolled and not gradebook.student_submissions(student):
                    gradebook.remove_student(student)
        if (copy := Path(self._links.name, student)).exists():
            folder = self._course.autograded(self._assignment, student)
            shutil.rmtree(folder, ignore_errors=True)
            # Without their modes, as nbgrader will write each notebook again.
            shutil.copytree(copy, folder, copy_function=shutil.copyfile)

    def _restore_marks(self, student: str, entry: Entry) -> None:
        before = entry.grades()
        with self._course.gradebook(self._assignment) as gradebook:
            submission = gradebook.find_submission(self._assignment, student)
            submission.timestamp = entry.timestamp
            for notebook in submission.notebooks:
                for grade in notebook.grades:
                    cell = before.get((notebook.name, grade.name))
                    if cell and grade.manual_score == cell.manual:
                        grade.auto_score, grade.needs_manual_grade = cell.auto, cell.flagged
            gradebook.db.commit()
