"""What is on offer for practice."""

import glob
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from nbexact._exercise.pool import SUFFIX
from nbexact._storage import restore, store

if TYPE_CHECKING:
    from nbexact._notebooks.nbgrader.course import Course


@dataclass(frozen=True)
class Offer:
    """All that a worker process needs to know."""

    root: Path
    #: Glob patterns that find every frozen pool, present or future.
    frozen: tuple[str, ...]
    #: The key that signs tickets, and turns them into numbers.
    secret: str
    solutions: bool


@dataclass(frozen=True)
class _Key:
    secret: str


def offer_of(course: "Course", solutions: bool) -> Offer:
    """The key is kept, so that students' pages and notebooks outlive the server."""
    path = course.root / ".nbexact" / "practice" / "key.json"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            store(path, _Key(secrets.token_hex(32)))
    key = restore(path, _Key, "Delete it: students then get new numbers.")
    folders = (glob.escape(str(folder("\0"))).replace("\0", "*") for folder in (course.source, course.draws))
    return Offer(course.root, tuple(f"{folder}/*{SUFFIX}" for folder in folders), key.secret, solutions)
