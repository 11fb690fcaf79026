"""Where the files of each attempt are. `submitted/` and `autograded/` hold only a student's latest."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path, PurePath

from nbexact._book.marks import Mark, SubmissionMarks
from nbexact._book.typed_work import TypedIn
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.uncollected import in_exchange
from nbexact._notebooks.submission.files import copy_files
from nbexact._storage import restore, store


def kept(course: Course, assignment: str, student: str, attempt: str) -> tuple[Path, Path]:
    """The folders that keep what was handed in, and the graded notebooks."""
    folder = course.root / "attempts" / assignment / student / attempt
    return folder / "submitted", folder / "autograded"


def keep_files(files: Mapping[PurePath, Path], folder: Path, verify: Callable[[], None]) -> None:
    """An attempt's files never change, so they are copied once. The folder is whole if it is there.

    `verify` is called in any case, after the copying. If it raises, nothing is kept.
    """
    if folder.exists():
        verify()
        return
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    copy_files(files, draft)
    verify()
    draft.rename(folder)


def keep_typed(typed: TypedIn, folder: Path) -> None:
    """`folder` is the one that keeps the attempt's files."""
    store(folder.with_name("typed.json"), typed)


def kept_typed(folder: Path) -> TypedIn | None:
    path = folder.with_name("typed.json")
    return restore(path, TypedIn, "Restore it from a backup.") if path.exists() else None


def folders_of(
    course: Course, assignment: str, mark: Mark, marks: SubmissionMarks, notebook: str
) -> tuple[Path, Path]:
    """Where a notebook of one of a mark's attempts is, as it was handed in and as it was graded."""
    attempt = marks.notebooks[notebook].attempt
    submitted, autograded = kept(course, assignment, attempt.student, attempt.id)
    if attempt is mark.latest.attempt:
        submitted = course.submitted(assignment, attempt.student)
    if marks is mark.latest:
        autograded = course.autograded(assignment, attempt.student)
    return submitted, autograded


def was_fetched(course: Course, assignment: str) -> bool:
    """Whether the assignment has been imported or pulled from an LMS, even if nobody had handed it in."""
    return any((course.root / each).exists() for each in (f"imports/{assignment}", f"lms/{assignment}.json"))


def replaced_work(course: Course, assignment: str, student: str) -> Iterator[tuple[datetime, Path]]:
    """What the student handed in, as far as the exchange or an import still has it, each with its time."""
    yield from in_exchange(course, assignment, student)
    for folder in (course.root / "imports" / assignment / student).glob("*/"):
        if time := course.time_in(folder):
            yield time, folder
