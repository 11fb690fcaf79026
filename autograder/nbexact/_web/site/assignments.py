"""The assignments that are on the site, read again whenever a command or a person has changed one."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader import api
from sqlalchemy import select

from nbexact._book.book import Book
from nbexact._book.decisions import Scheduled
from nbexact._book.store import decision_counts
from nbexact._errors import CourseError
from nbexact._exercise.files import FOLDERS
from nbexact._exercise.pool import SUFFIX, Pool, read_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.submission.outline import Outline
from nbexact._web.listening import complain
from nbexact._web.site.examining import Expected

#: How many refreshes in a row may fail before the instructor is told, since a release takes a while.
_PATIENCE = 120
#: The time and size of some files. It changes when any of them does.
Stamp = tuple[tuple[str, int, int], ...]


@dataclass(frozen=True)
class SiteAssignment:
    #: With its decisions, and no attempt.
    book: Book
    schedule: Scheduled
    outline: Outline
    #: By notebook, then by exercise.
    pools: dict[str, dict[str, Pool]]
    #: Of its released notebooks and frozen numbers.
    release: Stamp

    @property
    def name(self) -> str:
        return self.book.assignment

    def expected(self, course: Course, student: str) -> Expected:
        """What the student's own files are read against."""
        released = course.released(self.name)
        return Expected(
            self.outline.templates,
            tuple(path.relative_to(released) for path in released.rglob("*.ipynb")),
            tuple(course.directory.ignore),
            (student, *self.book.team(student)),
        )


class Assignments:
    """`refresh` runs in a thread, one call at a time. Each call replaces `current` as a whole."""

    def __init__(self, course: Course, gradebook: api.Gradebook) -> None:
        self._course, self._gradebook = course, gradebook
        self._seen: dict[str, object] = {}
        self._failures = Counter[str]()
        self.current: dict[str, SiteAssignment] = {}
        #: Of the exercises' code, and of the numbers of all that is on the site.
        self.sources: Stamp = ()

    def refresh(self) -> None:
        with self._gradebook.engine.connect() as connection:
            counts = decision_counts(connection)
            rows = connection.execute(select(*api.Assignment.__table__.c["id", "name", "duedate"])).all()
        current = {}
        for key, name, due in rows:
            release = self._release(name)
            state, found = (key, due, counts.get(key), release), self.current.get(name)
            if state != self._seen.get(name):
                try:
                    found = self._read(name, release) if key in counts else None
                    self._seen[name] = state
                    self._failures.pop(name, None)
                except (CourseError, OSError) as error:
                    # Perhaps a release is under way. Students go on with the last one.
                    self._failures[name] += 1
                    if not found or self._failures[name] > _PATIENCE:
                        complain(f"{name}: {error}")
            if found:
                current[name] = found
        self.current = current
        code = (path for folder in FOLDERS for path in (self._course.root / folder).rglob("*.py"))
        frozen = (entry for each in current.values() for entry in each.release if entry[0].endswith(SUFFIX))
        self.sources = (*_stamp(sorted(code)), *frozen)

    def _release(self, name: str) -> Stamp:
        course = self._course
        return _stamp(
            sorted([*course.released(name).glob("*.ipynb"), *course.source(name).glob(f"*{SUFFIX}")])
        )

    def _read(self, name: str, release: Stamp) -> SiteAssignment | None:
        course, gradebook, known = self._course, self._gradebook, self.current.get(name)
        gradebook.db.expire_all()
        try:
            book = BookKeeper(course, gradebook, name).read(students=())
            if not (schedule := book.in_force.schedule):
                return None
            if known and known.release == release:
                return replace(known, book=book, schedule=schedule)
            templates = read_templates(course, gradebook, name)
        finally:
            gradebook.db.rollback()
        if not all((course.released(name) / f"{each.name}.ipynb").exists() for each in templates):
            raise CourseError(f"a notebook is missing from {course.released(name)}.")
        pools = {each.name: read_frozen(course.frozen(name, each.name)) for each in templates}
        return SiteAssignment(book, schedule, Outline(tuple(templates)), pools, release)


def _stamp(paths: list[Path]) -> Stamp:
    found = ((path, path.stat()) for path in paths if path.exists())
    return tuple((str(path), state.st_mtime_ns, state.st_size) for path, state in found)
