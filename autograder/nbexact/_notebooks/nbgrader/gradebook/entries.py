"""A submission as nbgrader's own tables hold it, and the SQL that reads and writes those."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import Connection, select

_STUDENT, _SUBMISSION = api.Student.__table__, api.SubmittedAssignment.__table__
_PAGE, _GRADE, _COMMENT = api.SubmittedNotebook.__table__, api.Grade.__table__, api.Comment.__table__
_UNTOUCHED = "No response."


class Grade(NamedTuple):
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    #: nbgrader's `needs_manual_grade`.
    flagged: bool = True


@dataclass
class NotebookEntry:
    """A submitted notebook, which is a page of the formgrader."""

    grades: dict[str, Grade] = field(default_factory=dict)
    #: What people wrote, by the grade id of the answer cell.
    comments: dict[str, str] = field(default_factory=dict)
    untouched: list[str] = field(default_factory=list)
    penalty: float | None = None
    #: The flag in the formgrader's list of notebooks.
    flagged: bool = False


@dataclass
class Entry:
    timestamp: datetime | None = None
    #: In seconds after the due date.
    extension: float = 0.0
    pages: dict[str, NotebookEntry] = field(default_factory=dict)

    def grades(self) -> dict[tuple[str, str], Grade]:
        return {
            (name, cell): grade for name, page in self.pages.items() for cell, grade in page.grades.items()
        }


@dataclass(frozen=True)
class _Keys:
    """nbgrader's keys for a notebook and, by grade id, for its cells."""

    notebook: str
    graded: dict[str, str]
    commented: dict[str, str]


class Entries:
    """One assignment's entries. nbgrader's API commits cell by cell, and can leave a mark half written."""

    def __init__(self, assignment: api.Assignment) -> None:
        self._assignment: str = assignment.id
        self._keys = {
            notebook.name: _Keys(
                notebook.id,
                {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells},
                {cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells},
            )
            for notebook in assignment.notebooks
        }
        #: The keys of the rows that were read, by student, and by student and notebook.
        self._submissions: dict[str, str] = {}
        self.page_keys: dict[tuple[str, str], str] = {}

    def read(self, connection: Connection, students: Collection[str] | None, lock: bool) -> dict[str, Entry]:
        """By student. With `lock`, the formgrader cannot change these rows until the transaction ends."""
        chosen = [_SUBMISSION.c.assignment_id == self._assignment]
        if students is not None:
            chosen.append(_SUBMISSION.c.student_id.in_(students))

        def rows(query: Any, table: Any) -> Any:
            return connection.execute(query.with_for_update(of=table) if lock else query)

        entries, pages = {}, {}
        self._submissions, self.page_keys = {}, {}
        for row in rows(select(_SUBMISSION).where(*chosen), _SUBMISSION):
            extension = row.extension.total_seconds() if row.extension else 0.0
            entries[row.student_id] = Entry(row.timestamp, extension)
            self._submissions[row.student_id] = row.id
        names = {keys.notebook: name for name, keys in self._keys.items()}
        for row in rows(select(_PAGE, _SUBMISSION.c.student_id).join(_SUBMISSION).where(*chosen), _PAGE):
            pages[row.id] = NotebookEntry(
                penalty=row.late_submission_penalty or None, flagged=bool(row.flagged)
            )
            entries[row.student_id].pages[names[row.notebook_id]] = pages[row.id]
            self.page_keys[row.student_id, names[row.notebook_id]] = row.id

        def of_cells(table: Any, cells: Collection[str], *columns: str) -> Any:
            # With the cells named, the database can use its index, which starts with the cell.
            own = table.c.notebook_id.in_(select(_PAGE.c.id).join(_SUBMISSION).where(*chosen))
            query = select(*table.c["notebook_id", "cell_id", *columns])
            return rows(query.where(table.c.cell_id.in_(cells), own), table)

        graded = {key: name for keys in self._keys.values() for name, key in keys.graded.items()}
        scores = "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
        for page, cell, auto, manual, extra, flagged in of_cells(_GRADE, graded, *scores):
            pages[page].grades[graded[cell]] = Grade(auto, manual, extra or None, flagged)
        commented = {key: name for keys in self._keys.values() for name, key in keys.commented.items()}
        for page, cell, auto, manual in of_cells(_COMMENT, commented, "auto_comment", "manual_comment"):
            if manual:
                pages[page].comments[commented[cell]] = manual
            if auto:
                pages[page].untouched.append(commented[cell])
        for page in pages.values():
            page.untouched.sort()
        return entries

    def write(self, connection: Connection, found: Mapping[str, Entry], wanted: Mapping[str, Entry]) -> None:
        """Change what differs. `found` is what `read` last returned, in this transaction."""
        changes = _Changes(connection)
        enrolled = set(connection.scalars(select(_STUDENT.c.id).where(_STUDENT.c.id.in_(wanted))))
        for student, entry in wanted.items():
            if student not in enrolled:
                changes.add(_STUDENT, id=student)
            old = found.get(student)
            values = _submission_values(entry)
            if old is None:
                submission = changes.add(
                    _SUBMISSION, assignment_id=self._assignment, student_id=student, **values
                )
            else:
                submission = self._submissions[student]
                changes.update(_SUBMISSION, _submission_values(old), values, id=submission)
            for name, page in entry.pages.items():
                if old and name in old.pages:
                    self._update_page(changes, name, self.page_keys[student, name], old.pages[name], page)
                else:
                    self._add_page(changes, name, submission, page)
        changes.finish()

    def remove(self, connection: Connection, student: str) -> None:
        """For work that is no longer filed under this id."""
        submission = self._submissions[student]
        pages = select(_PAGE.c.id).where(_PAGE.c.assignment_id == submission)
        for table in (_GRADE, _COMMENT):
            connection.execute(table.delete().where(table.c.notebook_id.in_(pages)))
        connection.execute(_PAGE.delete().where(_PAGE.c.assignment_id == submission))
        connection.execute(_SUBMISSION.delete().where(_SUBMISSION.c.id == submission))

    def _add_page(self, changes: "_Changes", name: str, submission: str, page: NotebookEntry) -> None:
        keys = self._keys[name]
        key = changes.add(_PAGE, notebook_id=keys.notebook, assignment_id=submission, **_page_values(page))
        for cell, cell_key in keys.graded.items():
            changes.add(_GRADE, notebook_id=key, cell_id=cell_key, **_grade_values(page.grades[cell]))
        for cell, cell_key in keys.commented.items():
            changes.add(_COMMENT, notebook_id=key, cell_id=cell_key, **_comment_values(page, cell))

    def _update_page(
        self, changes: "_Changes", name: str, key: str, old: NotebookEntry, new: NotebookEntry
    ) -> None:
        keys = self._keys[name]
        changes.update(_PAGE, _page_values(old), _page_values(new), id=key)
        for cell, cell_key in keys.graded.items():
            values = _grade_values(new.grades.get(cell, Grade()))
            if cell in old.grades:
                changes.update(
                    _GRADE, _grade_values(old.grades[cell]), values, notebook_id=key, cell_id=cell_key
                )
            else:
                changes.add(_GRADE, notebook_id=key, cell_id=cell_key, **values)
        for cell, cell_key in keys.commented.items():
            before, after = _comment_values(old, cell), _comment_values(new, cell)
            changes.update(_COMMENT, before, after, notebook_id=key, cell_id=cell_key)


def _submission_values(entry: Entry) -> dict[str, Any]:
    return {"timestamp": entry.timestamp, "extension": timedelta(seconds=entry.extension) or None}


def _page_values(page: NotebookEntry) -> dict[str, Any]:
    return {"late_submission_penalty": page.penalty, "flagged": page.flagged}


def _grade_values(grade: Grade) -> dict[str, Any]:
    return dict(zip(("auto_score", "manual_score", "extra_credit", "needs_manual_grade"), grade, strict=True))


def _comment_values(page: NotebookEntry, cell: str) -> dict[str, Any]:
    automatic = _UNTOUCHED if cell in page.untouched else None
    return {"auto_comment": automatic, "manual_comment": page.comments.get(cell)}


class _Changes:
    """New rows are gathered and inserted together, table by table in the order of their foreign keys."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._new: dict[Any, list[dict[str, Any]]] = defaultdict(list)

    def add(self, table: Any, **values: Any) -> str:
        self._new[table].append({"id": api.new_uuid(), **values})
        return str(self._new[table][-1]["id"])

    def update(self, table: Any, old: dict[str, Any], new: dict[str, Any], **keys: str) -> None:
        if changed := {column: value for column, value in new.items() if value != old[column]}:
            self._connection.execute(table.update().filter_by(**keys).values(changed))

    def finish(self) -> None:
        for table in (_STUDENT, _SUBMISSION, _PAGE, _GRADE, _COMMENT):
            if self._new[table]:
                self._connection.execute(table.insert(), self._new[table])
