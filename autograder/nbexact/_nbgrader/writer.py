"""The one writer of marks. nbgrader's API commits cell by cell; here a submission lands whole."""

from datetime import datetime
from typing import Any

from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    Notebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import select

from nbexact._submission.graded import Graded, GradedNotebook


class Writer:
    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._session = gradebook.db
        found = gradebook.find_assignment(assignment)
        self._assignment, self._due = found.id, found.duedate
        self._notebooks = {notebook.name: _Cells(notebook) for notebook in found.notebooks}
        self.students = set(self._session.scalars(select(Student.id)))
        rows = select(SubmittedAssignment.student_id, SubmittedAssignment.extension).filter_by(
            assignment_id=found.id
        )
        #: For every student who has a submission in the gradebook.
        self.extensions = dict(self._session.execute(rows).all())

    def seconds_late(self, student: str, timestamp: datetime | None) -> float:
        if not timestamp or not self._due:
            return 0
        extension = self.extensions.get(student)
        return max(
            0, (timestamp - self._due).total_seconds() - (extension.total_seconds() if extension else 0)
        )

    def write(self, graded: Graded) -> None:
        """Nothing is stored before `commit`."""
        with self._session.no_autoflush:
            known = graded.due.student in self.extensions
            if graded.refused and not known:
                return
            if graded.due.student not in self.students:
                self._session.add(Student(id=graded.due.student))
            keys = {"assignment_id": self._assignment, "student_id": graded.due.student}
            submission = self._row(SubmittedAssignment, known, **keys)
            if not graded.refused:
                submission.timestamp = graded.due.timestamp or submission.timestamp
            for notebook in graded.notebooks:
                self._write_notebook(submission, notebook, known, graded.due.handed_in_again)

    def commit(self) -> None:
        self._session.commit()

    def _row(self, table: Any, look: bool, **keys: str) -> Any:
        row = self._session.scalar(select(table).filter_by(**keys)) if look else None
        if row is None:
            self._session.add(row := table(id=new_uuid(), **keys))
        return row

    def _rows(self, table: Any, look: bool, notebook: str, cells: dict[str, str]) -> dict:
        # With the cells named, the database can use its index, which starts with the cell.
        query = select(table).where(table.cell_id.in_(cells.values()), table.notebook_id == notebook)
        found = {row.cell_id: row for row in self._session.scalars(query)} if look else {}
        return {
            name: found.get(cell) or self._row(table, False, cell_id=cell, notebook_id=notebook)
            for name, cell in cells.items()
        }

    def _write_notebook(
        self, submission: SubmittedAssignment, graded: GradedNotebook, known: bool, handed_in_again: bool
    ) -> None:
        cells = self._notebooks[graded.record.name]
        notebook = self._row(
            SubmittedNotebook, known, notebook_id=cells.notebook, assignment_id=submission.id
        )
        if not graded.record.refused:
            notebook.late_submission_penalty = None
        for name, grade in self._rows(Grade, known, notebook.id, cells.graded).items():
            score = graded.scores.get(name)
            if score is None:
                grade.needs_manual_grade = True
                continue
            if grade.manual_score is None:
                grade.needs_manual_grade = score.points is None or score.doubted
            elif handed_in_again or score.points != grade.auto_score:
                # The manual mark stays, but it was given for something else.
                grade.needs_manual_grade = True
            grade.auto_score = score.points
        for name, comment in self._rows(Comment, known, notebook.id, cells.commented).items():
            if not graded.record.refused:
                comment.auto_comment = "No response." if name in graded.untouched else None


class _Cells:
    """A notebook's row ids, by grade id."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook: str = notebook.id
        self.graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
        self.commented = {cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells}
