"""Join what a student typed on the site with the notebook that counts beside it."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.typed_work import TypedIn, TypedState, TypedWork
from nbexact._notebooks.nbgrader.attempt_files import kept, replaced_work
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.typed_files import collected, is_stand_in


@dataclass(frozen=True)
class Version:
    """A student's work as it stood at some time."""

    time: datetime | None
    #: The student's own files, if any count.
    folder: Path | None = None
    typed: TypedIn | None = None


class Versions:
    def __init__(self, course: Course, book: Book, student: str) -> None:
        self._course, self._book, self._student = course, book, student
        known = collected(course, book.assignment, student)
        self._work = known.work if known else TypedWork()
        #: False for a student whose attempts are their folders and nothing more.
        self.uses_the_site = known is not None or timetable.is_site_only(book)

    def latest(self) -> Version:
        work, own = self._work, self._own()
        state = work.states[-1] if work.states else None
        if own.folder and timetable.is_site_only(self._book):
            return _passing_over(_joined(Version(None), state), "not_for_a_test")
        if work.finished and own.time and own.time > work.finished:
            before = max(self._handed_in(), key=_time_of, default=Version(None))
            return _passing_over(_joined(before, state), "after_finishing")
        return _joined(own, state)

    def at(self, limit: datetime) -> Version | None:
        """It is exact for the deadline, and for a whole number of days after it."""
        in_time = [each for each in self._handed_in() if _time_of(each) <= limit]
        state = self._work.at(limit)
        if not (in_time or state):
            return None
        return _joined(max(in_time, key=_time_of, default=Version(None)), state)

    def earlier(self) -> list[Version]:
        """Each that can still be put together, the latest first."""
        if not self.uses_the_site:
            found = sorted(replaced_work(self._course, self._book.assignment, self._student), reverse=True)
            return [Version(time, folder) for time, folder in found]
        times = {*map(_time_of, self._handed_in()), *(each.time for each in self._work.states)}
        return [version for time in sorted(times, reverse=True) if (version := self.at(time))]

    def _own(self) -> Version:
        course, name, student = self._course, self._book.assignment, self._student
        folder = course.submitted(name, student)
        if self.uses_the_site and is_stand_in(course, name, student):
            return Version(None)
        return Version(course.time_in(folder), folder)

    def _handed_in(self) -> list[Version]:
        """The student's own files that may count, by any route. The first of each time is the best copy."""
        course, book, student = self._course, self._book, self._student
        if timetable.is_site_only(book):
            return []
        graded = (
            kept(course, book.assignment, student, each.id)[0] for each in book.attempts.get(student, ())
        )
        found = [self._own(), *(Version(*each) for each in replaced_work(course, book.assignment, student))]
        found += [Version(course.time_in(folder), folder) for folder in graded]
        wrong, until = book.in_force.students[student].wrong_times, self._work.finished or datetime.max
        return [each for each in found if each.time and each.time <= until and each.time not in wrong]


def _time_of(version: Version) -> datetime:
    return version.time or datetime.min


def _joined(own: Version, state: TypedState | None) -> Version:
    if own.folder and not (state and state.answers):
        return own
    if state is None:
        return Version(None, typed=TypedIn())
    return Version(max(_time_of(own), state.time), own.folder, state.beside(own.time))


def _passing_over(version: Version, cause: str) -> Version:
    return replace(version, typed=replace(version.typed or TypedIn(), passed_over=cause))
