"""Look at an assignment's files, and tell the book what it needs to know to say which marks are final."""

from collections.abc import Callable, Iterator
from contextlib import chdir

from nbgrader.converters import Autograde

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.facts import AttemptVerdict, utc_now
from nbexact._book.marks import Mark
from nbexact._book.status import STILL_SITTING, ClassStatus, Outlook, class_status
from nbexact._errors import CourseError
from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.grading.changes import to_grade
from nbexact._notebooks.grading.free_days import FreeDays
from nbexact._notebooks.grading.inherited import still_holds
from nbexact._notebooks.grading.unreleased import require_released_tests
from nbexact._notebooks.nbgrader.class_list import anonymous_class
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.site_collecting import on_the_site
from nbexact._notebooks.nbgrader.uncollected import uncollected
from nbexact._notebooks.submission.graded import Submission


def read_status(course: Course, name: str, update_gradebook: bool = False) -> ClassStatus:
    """It writes nothing, unless it is asked to bring nbgrader's tables up to date first."""
    assignment, problem = None, ""
    with course.gradebook(name) as gradebook, chdir(course.root):
        keeper = BookKeeper(course, gradebook, name)
        book = keeper.read_in_step() if update_gradebook else keeper.read()
        try:
            converter = Autograde(coursedir=course.narrowed(name), parent=course.parent)
            assignment = Assignment(course, converter, gradebook, name)
            require_released_tests(assignment)
        except (CourseError, OSError) as error:
            problem = str(error)
    if assignment is None or problem:
        return class_status(book, _outlook(course, book, lambda student, mark: True, problem))

    def needs_grading(student: str, mark: Mark | None) -> bool:
        found = next(_to_grade(course, book, student, mark, assignment.is_as_in), None)
        return found is not None and not (mark and still_holds(assignment, book, found, mark))

    return class_status(book, _outlook(course, book, needs_grading))


def quick_status(course: Course, book: Book) -> ClassStatus:
    """It sees new work and decisions, but not a change in the assignment or its solutions, which is slow."""

    def needs_grading(student: str, mark: Mark | None) -> bool:
        found = next(_to_grade(course, book, student, mark, lambda verdict: True), None)
        inherited = mark is not None and mark.latest.attempt.verdict.inherited
        return found is not None and not (mark and inherited and mark.latest.timestamp == found.timestamp)

    return class_status(book, _outlook(course, book, needs_grading))


def status_as_graded(course: Course, book: Book) -> ClassStatus:
    """For a class that has just been graded, whose files need no second look."""
    return class_status(book, _outlook(course, book, lambda student, mark: False))


def _to_grade(
    course: Course, book: Book, student: str, mark: Mark | None, is_current: Callable[[AttemptVerdict], bool]
) -> Iterator[Submission]:
    # Work on paper, say: only a person has marked it, so nothing can have changed beneath them.
    by_hand_alone = (
        mark and not mark.latest.attempt.files and all(c.auto_score is None for c in mark.latest.cells)
    )
    if not by_hand_alone or course.submitted(book.assignment, student).exists():
        yield from to_grade(course, book, student, mark, is_current)


def _outlook(
    course: Course, book: Book, needs_grading: Callable[[str, Mark | None], bool], problem: str = ""
) -> Outlook:
    name = book.assignment
    waiting: set[str] = set()
    if not timetable.is_site_only(book):
        waiting = uncollected(course, name, lambda student: lateness.deadline(book, student))
    free_days = FreeDays(course, book)
    now = utc_now()
    site = on_the_site(course, book, now)

    def examine(student: str, mark: Mark | None) -> bool:
        if student in waiting:
            raise CourseError(f"Their latest work is still in the exchange: run `nbexact cycle {name}`.")
        if student in site.sitting_the_test:
            raise CourseError(STILL_SITTING)
        if student in site.uncollected or needs_grading(student, mark):
            return True
        if mark:
            free_days.require_settled(student, mark)
        return False

    return Outlook(
        now=now,
        handed_in={*course.students(name), *waiting, *site.uncollected, *site.sitting_the_test},
        needs_grading=examine,
        problem=problem,
        excluded=course.directory.student_id_exclude.split(","),
        anonymous_class=anonymous_class(course, name),
    )
