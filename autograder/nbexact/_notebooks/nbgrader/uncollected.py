"""Work that lies in nbgrader's own exchange, and that a mark cannot ignore."""

import glob
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import parse_utc

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.exchange import Collect
from nbexact._notebooks.nbgrader.typed_files import has_own_files


class _Inbound(Collect):
    def submissions(self, folder: Path, pattern: str) -> Iterator[tuple[dict[str, Any], Path]]:
        """Each one that could be collected, with what its name says."""
        for path in folder.glob(pattern):
            record = self._path_to_record(str(path))
            if "problem" not in record and path.is_dir() and not path.is_symlink():
                yield record, path


def _inbound(course: Course, assignment: str, students: str) -> Iterator[tuple[dict[str, Any], Path]]:
    inbound = _Inbound(coursedir=course.narrowed(assignment), parent=course.parent)
    return inbound.submissions(course.exchange_folder / "inbound", f"{students}+{glob.escape(assignment)}+*")


def in_exchange(course: Course, assignment: str, student: str) -> Iterator[tuple[datetime, Path]]:
    """All that the student has handed in through the exchange, with its time."""
    for record, path in _inbound(course, assignment, glob.escape(student)):
        if record["username"] == student:
            yield record["timestamp"], path


def uncollected(course: Course, assignment: str, deadline: Callable[[str], datetime | None]) -> set[str]:
    """Those with on-time work that is later than what was collected, or with any work if nothing was."""
    found = set()
    for record, _ in _inbound(course, assignment, "*"):
        name, time = record["username"], record["timestamp"]
        folder, until = course.submitted(assignment, name), deadline(name)
        has_none = not has_own_files(course, assignment, name)
        if has_none or (time <= (until or time) and _is_later(course, record["stamp"], folder)):
            found.add(name)
    return found


def _is_later(course: Course, stamp: str, folder: Path) -> bool:
    """As `collect` judges it."""
    try:
        collected = course.directory.get_existing_timestamp(str(folder))
    except (OSError, ValueError, OverflowError):
        # Grading reports a time that cannot be read.
        return False
    return collected is None or parse_utc(stamp) > collected
