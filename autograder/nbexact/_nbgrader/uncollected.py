"""Work that lies in nbgrader's own exchange, and that a mark cannot ignore."""

import glob
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from nbexact._nbgrader.course import Course
from nbexact._nbgrader.exchange import Collect


class _Inbound(Collect):
    def submissions(self, folder: Path, pattern: str) -> Iterator[tuple[str, datetime, str]]:
        """For each one that could be collected: the student, the time, and the time as it is written."""
        for path in folder.glob(pattern):
            record = self._path_to_record(str(path))
            if "problem" not in record and path.is_dir() and not path.is_symlink():
                yield record["username"], record["timestamp"], record["stamp"]


def uncollected(
    course: Course, assignment: str, student: str | None, deadline: Callable[[str], datetime | None]
) -> set[str]:
    """Those with on-time work that is later than what was collected, or with any work if nothing was."""
    inbound = _Inbound(coursedir=course.narrowed(assignment), parent=course.parent)
    pattern = f"{glob.escape(student) if student else '*'}+{glob.escape(assignment)}+*"
    found = set()
    for name, time, stamp in inbound.submissions(course.exchange_folder / "inbound", pattern):
        folder, until = course.submitted(assignment, name), deadline(name)
        if student not in (None, name):
            continue
        if not folder.exists() or (time <= (until or time) and _is_later(course, stamp, folder)):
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
