"""Cheap signs of a change to anything that an assignment's marks rest on, other than the site's sittings."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Engine, or_, select

from nbexact._book.store import decision_counts
from nbexact._digests import digest
from nbexact._exercise.files import FOLDERS
from nbexact._notebooks.nbgrader.course import Course

_ASSIGNMENT, _SUBMISSION = api.Assignment.__table__, api.SubmittedAssignment.__table__
_PAGE, _GRADE, _COMMENT = api.SubmittedNotebook.__table__, api.Grade.__table__, api.Comment.__table__


def basis(book: str, authored: str, handed_in: str) -> str:
    return digest([book, authored, handed_in])


def of_database(engine: Engine) -> str:
    """It changes with any write, so the tables need no look while it stays the same."""
    if engine.dialect.name == "sqlite":
        return stamp([str(engine.url.database), f"{engine.url.database}-wal"])
    with engine.connect() as connection:
        return str(connection.exec_driver_sql("SELECT txid_current_snapshot()::text").scalar())


def of_books(connection: Connection) -> dict[str, str]:
    """By each assignment that has decisions: they, its due date, the class, and the formgrader's edits."""
    counts = decision_counts(connection)
    people = sorted(connection.scalars(select(api.Student.id)))
    facts: dict[str, list[str]] = {key: [] for key in counts}
    for query in _edits():
        for key, *row in connection.execute(query):
            if key in facts:
                facts[key].append(repr(row))
    return {
        name: digest([key, str(due), str(counts[key]), *people, *sorted(facts[key])])
        for key, name, due in connection.execute(select(*_ASSIGNMENT.c["id", "name", "duedate"]))
        if key in counts
    }


def _edits() -> Iterator[Any]:
    """All that a person can change in the formgrader. The many plain automatic scores are left out."""
    key, pages = _SUBMISSION.c.assignment_id, _PAGE.join(_SUBMISSION)
    manual, extra, flagged = _GRADE.c["manual_score", "extra_credit", "needs_manual_grade"]
    comment = _COMMENT.c.manual_comment
    yield select(key, _SUBMISSION.c.id, _SUBMISSION.c.extension)
    yield select(key, _PAGE.c.id).select_from(pages).where(_PAGE.c.flagged)
    grades = select(key, _GRADE.c.id, manual, extra, flagged).select_from(_GRADE.join(pages))
    yield grades.where(or_(manual.is_not(None), extra.is_not(None), flagged))
    yield select(key, _COMMENT.c.id, comment).select_from(_COMMENT.join(pages)).where(comment.is_not(None))


def of_authored(course: Course, name: str) -> str:
    """The exercises, the solutions, the release, and the last time that a person graded or released."""
    folders = [*(course.root / each for each in FOLDERS), course.source(name), course.released(name)]
    files = [path for folder in folders for path in _files(folder)]
    return stamp([*files, course.last_turn(name)])


def of_configuration(course: Course) -> str:
    return stamp(course.root.glob("*.py"))


def of_handed_in(course: Course, name: str) -> str:
    """Work that came by the exchange, by an import or by hand. It takes a look at each student's folder."""
    folders = [course.submitted(name, student) for student in course.students(name)]
    waiting = (course.exchange_folder / "inbound").glob(f"*+{glob.escape(name)}+*")
    return stamp([*folders, *waiting])


def stamp(paths: Iterable[Path | str]) -> str:
    found = []
    for path in paths:
        with suppress(OSError):
            state = os.stat(path)  # noqa: PTH116
            found.append(f"{path} {state.st_mtime_ns} {state.st_size}")
    return digest(sorted(found))


def _files(top: Path) -> Iterator[str]:
    """Without pathlib, as this is done every few seconds."""
    for folder, inner, names in os.walk(top):
        inner[:] = [each for each in inner if not each.startswith((".", "__pycache__"))]
        yield from (f"{folder}{os.sep}{name}" for name in names if not name.startswith("."))
