"""What was pulled and pushed for one assignment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._storage import restore, store


@dataclass
class SentMark:
    #: The last mark of ours that was read back.
    mark: float | None = None
    #: Those that were sent since, and may have arrived.
    unconfirmed: list[float] = field(default_factory=list)
    attempt: int = 0
    #: A digest of the last pages that the LMS accepted.
    feedback: str = ""


@dataclass
class Ledger:
    #: The LMS's assignment, of which alone all this is true.
    address: str
    #: Digests of what the LMS listed: of the work in each folder, and of each student's due date and group.
    work: dict[str, str] = field(default_factory=dict)
    terms: dict[str, str] = field(default_factory=dict)
    sent: dict[str, SentMark] = field(default_factory=dict)
    #: Whether the LMS hid students' names from markers at the last pull.
    anonymous: bool = False


def _path(course: Course, assignment: str) -> Path:
    return course.root / "lms" / f"{assignment}.json"


def _read(path: Path) -> Ledger:
    return restore(path, Ledger, "Delete it, and pull again.")


def was_pulled(course: Course, assignment: str) -> bool:
    return _path(course, assignment).exists()


def is_anonymous(course: Course, assignment: str) -> bool:
    path = _path(course, assignment)
    return path.exists() and _read(path).anonymous


def save(course: Course, assignment: str, ledger: Ledger) -> None:
    store(_path(course, assignment), ledger)


@contextmanager
def open_ledger(course: Course, assignment: str, address: str) -> Iterator[Ledger]:
    """For one process at a time. It is stored however the block ends."""
    try:
        held = FileLock(course.root / ".nbexact" / f"{assignment}.lms.lock", mode=0o664).acquire(timeout=0)
    except Timeout:
        raise CourseError(f"Another process is pulling or pushing {assignment}. Wait for it.") from None
    with held:
        path = _path(course, assignment)
        stored = _read(path) if path.exists() else Ledger(address)
        if stored.address != address:
            raise CourseError(
                f"{assignment} was linked to {stored.address}, and the settings now lead to {address}. "
                f"If they are right, delete {path} and pull again."
            )
        try:
            yield stored
        finally:
            save(course, assignment, stored)
