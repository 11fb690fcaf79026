"""Where collected typed answers are kept, and the folder that stands in for them in `submitted/`.

The answers are kept apart from anything that a student hands in, so no file of theirs can pass for them.
nbgrader knows a submission by its folder alone, so a student with no notebook is given a stand-in.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from secrets import token_hex

from filelock import BaseFileLock, FileLock

from nbexact._book.typed_work import TypedWork
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.files import STAND_IN
from nbexact._storage import restore, store, write_whole

_EXPLANATION = b"""\
nbexact wrote this folder from the answers that were typed on the course site, and writes it again when they
change. The answers are marked as they were typed, and not by running these notebooks.
"""


@dataclass(frozen=True)
class Collected:
    work: TypedWork
    #: What it was worked out from: the sitting's revision, the end of its time, and whether it is a test.
    basis: tuple[int, datetime | None, bool] | None = None
    #: The digests of the stand-in's files, and of those that they replaced.
    laid: tuple[str, ...] = ()


def _file(course: Course, assignment: str, student: str) -> Path:
    return course.root / "attempts" / assignment / student / "typed.json"


def collected(course: Course, assignment: str, student: str) -> Collected | None:
    path = _file(course, assignment, student)
    if not path.exists():
        return None
    return restore(path, Collected, f"Delete it, and run `nbexact collect {assignment}`.")


def handed_in_at(course: Course, assignment: str, student: str) -> datetime | None:
    """The time of the student's latest work that counts, be it their files or their typed answers."""
    files, known = (
        course.time_in(course.submitted(assignment, student)),
        collected(course, assignment, student),
    )
    if not (known and known.work.states):
        return files
    last, finished = known.work.states[-1], known.work.finished
    if files is None or (finished and files > finished):
        return last.time
    return max(files, last.time) if last.answers else files


def submitting(course: Course, assignment: str) -> BaseFileLock:
    """Held while one student's folder of `submitted/` is replaced. A thread may take it twice."""
    return FileLock(course.root / ".nbexact" / f"{assignment}.submitting", mode=0o664, is_singleton=True)


def is_stand_in(course: Course, assignment: str, student: str) -> bool:
    """It is one no longer if anyone has added or edited a file, so that their work is never overwritten."""
    present = _digests(course.submitted(assignment, student))
    # The record is read last because it is written first.
    known = collected(course, assignment, student) if present else None
    return bool(present and known and present <= set(known.laid))


def has_own_files(course: Course, assignment: str, student: str) -> bool:
    return course.submitted(assignment, student).exists() and not is_stand_in(course, assignment, student)


@contextmanager
def making_way(course: Course, assignment: str, student: str) -> Iterator[None]:
    """For whoever puts a student's own files in `submitted/`, which a stand-in must not hold off."""
    with submitting(course, assignment):
        settle(course, assignment, student)
        if is_stand_in(course, assignment, student):
            shutil.rmtree(course.submitted(assignment, student))
        yield


def displaced(course: Course, assignment: str, student: str) -> Path:
    """Where a student's folder waits while another takes its place, so that a kill leaves a sign."""
    return course.root / "imports" / assignment / student / "displaced"


def left_displaced(course: Course, assignment: str) -> set[str]:
    return {each.parent.name for each in (course.root / "imports" / assignment).glob("*/displaced")}


def settle(course: Course, assignment: str, student: str) -> None:
    """A displaced folder joins the student's earlier work, or goes back if nothing has taken its place."""
    folder, waiting = course.submitted(assignment, student), displaced(course, assignment, student)
    with submitting(course, assignment):
        if waiting.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(waiting, waiting.with_name(token_hex(6)) if folder.exists() else folder)


def put(course: Course, assignment: str, student: str, new: Collected, stand_in: Mapping[str, bytes]) -> None:
    """The caller holds `submitting`. If this is cut short, the record has no basis and is written again."""
    folder, path = course.submitted(assignment, student), _file(course, assignment, student)
    is_vacant = not os.path.lexists(folder) or _digests(folder) == set()
    if stand_in and (is_vacant or is_stand_in(course, assignment, student)):
        files = {STAND_IN: _EXPLANATION, **stand_in}
        new = replace(new, laid=tuple(sorted({*map(_digest, files.values()), *(_digests(folder) or ())})))
        store(path, replace(new, basis=None))
        for name, content in files.items():
            write_whole(folder / name, content)
        for stale in {each.name for each in folder.iterdir()} - files.keys():
            (folder / stale).unlink()
    elif known := collected(course, assignment, student):
        new = replace(new, laid=known.laid)
    store(path, new)


def _digests(folder: Path) -> set[str] | None:
    """None if the folder is plainly no stand-in. Files that are still being written are left out."""
    with suppress(OSError):
        paths = [each for each in folder.iterdir() if not each.match(".*.draft") or each.is_dir()]
        is_plain = not folder.is_symlink() and all(each.is_file() and not each.is_symlink() for each in paths)
        if is_plain and (not paths or folder / STAND_IN in paths):
            return {_digest(each.read_bytes()) for each in paths}
    return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
