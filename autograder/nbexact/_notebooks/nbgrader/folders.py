"""The one list of what a course keeps in its folder. Confinement, sharing and `.gitignore` all read it."""

from pathlib import Path

from nbgrader.exchange.default import Exchange

from nbexact._exercise.files import FOLDERS
from nbexact._notebooks.nbgrader.course import Course

#: The folders that our commands write. They hold students' data, answers or keys.
WRITTEN = (
    ".nbexact",
    "adjustments",
    "attempts",
    "handouts",
    "imports",
    "lms",
    "practice",
    "previews",
    "reports",
    "reviews",
    "site",
    "verdicts",
)
#: The configuration may hold a database's password, and a repository holds the solutions.
_BESIDE = ("nbgrader_config.py", ".git", ".ipynb_checkpoints")


def authored(course: Course) -> list[Path]:
    """What the instructor writes, and would keep under version control."""
    return [course.root / name for name in (*FOLDERS, course.directory.source_directory)]


def generated(course: Course) -> list[Path]:
    """What our commands and nbgrader's write. A course may keep some of these outside its own folder."""
    directory = course.directory
    steps = [name for name in directory.trait_names() if name.endswith("_directory")]
    names = [*WRITTEN, *(getattr(directory, step) for step in steps if step != "source_directory")]
    if directory.db_url.startswith("sqlite:///"):
        database = directory.db_url.removeprefix("sqlite:///")
        names += [database + ending for ending in ("", "-journal", "-wal", "-shm")]
    # Made for a moment, while stock `autograde` runs.
    passing = sorted(course.root.glob(".nbexact-*/"))
    return [*(course.root / name for name in names), *passing]


def private(course: Course) -> tuple[Path, ...]:
    """All that students' code must not read, even where `readable` opens a folder around it."""
    exchange = Exchange(parent=course.parent)
    others = (course.root / name for name in (*_BESIDE, exchange.root, exchange.cache))
    paths = {path.resolve() for path in (*authored(course), *generated(course), *others)}
    return (course.root, *sorted(paths))
