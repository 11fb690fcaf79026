"""A late mark is final only once it is known how many free days the earlier assignments have left."""

from functools import cached_property

from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.marks import LATENESS, Mark
from nbexact._book.scoring import is_on_time, mark_of
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.attempt_files import was_fetched
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_collecting import on_the_site
from nbexact._notebooks.nbgrader.typed_files import handed_in_at
from nbexact._notebooks.nbgrader.uncollected import in_exchange, uncollected


class FreeDays:
    def __init__(self, course: Course, book: Book) -> None:
        self._course, self._book = course, book
        #: By earlier assignment: those whose work is still in the exchange.
        self._waiting: dict[str, set[str]] = {}
        #: The same for what was typed on the site.
        self._typing: dict[str, set[str]] = {}

    def require_settled(self, student: str, mark: Mark) -> None:
        if not mark.latest.seconds_late:
            return
        for earlier in self._book.policy.earlier:
            holders = {earlier.holder(member) for member in self._book.team(student) or (student,)}
            name = earlier.assignment
            if mark.counted.free_days and name in self._left_in_the_lms:
                raise CourseError(
                    f"Their free late days depend on {name}, which was due earlier and has no work here: "
                    "pull or import it first."
                )
            if any(self._may_change(earlier, holder) for holder in holders):
                raise CourseError(
                    f"Their free late days depend on their work for {name}, which is not settled: "
                    f"run `nbexact cycle {name}`, then `nbexact review {name}` if it asks."
                )

    @cached_property
    def _left_in_the_lms(self) -> list[str]:
        """The earlier assignments of which nothing was fetched, if this one's work came from an LMS."""
        course = self._course
        if not was_fetched(course, self._book.assignment):
            return []
        names = (each.assignment for each in self._book.policy.earlier if not each.in_force.schedule)
        return [name for name in names if not (was_fetched(course, name) or course.students(name))]

    def _may_change(self, book: Book, student: str) -> bool:
        """Whether collecting, grading or reviewing this work could change the free days that it takes."""
        course, name = self._course, book.assignment
        if not lateness.free_days_used(book, student, lateness.DAY):
            return False
        if name not in self._typing:
            self._typing[name] = on_the_site(course, book, utc_now()).uncollected
        if student in self._typing[name]:
            return True
        if student in self._uncollected(book):
            return any(not is_on_time(book, student, time) for time, _ in in_exchange(course, name, student))

        time, mark = handed_in_at(course, name, student), mark_of(book, student)
        if mark and mark.latest.attempt.time == time:
            may_turn = bool(mark.floors) or (mark.latest.seconds_late and not mark.latest.score)
            return any(may_turn or doubt.cause == LATENESS for doubt in mark.doubts())
        # Grading has yet to tell whether late work gains anything.
        return bool(lateness.seconds_late(book, student, time)) or lateness.is_unknown(book, student, time)

    def _uncollected(self, book: Book) -> set[str]:
        name = book.assignment
        if name not in self._waiting:
            self._waiting[name] = uncollected(self._course, name, lambda each: lateness.deadline(book, each))
        return self._waiting[name]
