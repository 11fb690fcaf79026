"""Hold a student's files against the book, to find the attempts that need grading."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from nbexact._book.book import Book
from nbexact._book.facts import Attempt, Verdict, attempt_id
from nbexact._book.marks import Mark
from nbexact._book.rulings import follows_decisions, own_penalties_hold, ruling_for
from nbexact._book.scoring import is_on_time
from nbexact._digests import digest
from nbexact._nbgrader.attempt_files import kept, replaced_work
from nbexact._nbgrader.course import Course
from nbexact._submission.files import list_files
from nbexact._submission.graded import Submission


def to_grade(
    course: Course, book: Book, student: str, mark: Mark | None, is_current: Callable[[Verdict], bool]
) -> Iterator[Submission]:
    """The latest attempt comes first. Which earlier ones matter is known only once it has been graded."""
    folder = course.submitted(book.assignment, student)
    if not os.path.lexists(folder):
        raise FileNotFoundError(
            f"{folder} is gone, so the mark cannot be checked. Put it back, or leave the student out with "
            "c.CourseDirectory.student_id_exclude."
        )
    latest = _read(course, book, student, folder, course.time_in(folder), is_latest=True)
    if mark is None:
        yield latest
        return

    def holds(attempt: Attempt) -> bool:
        return is_current(attempt.verdict) and follows_decisions(book, attempt)

    graded, *earlier = mark.attempts
    same_work = (graded.files, graded.time) == (latest.handed_in, latest.timestamp)
    # A draft that is left over shows that a run was cut short after it had stored the verdict.
    finished = not draft_folder(course, book.assignment, student).exists()
    if not (same_work and finished and holds(graded) and own_penalties_hold(mark.latest)):
        yield latest
    if on_time := _ungraded_on_time(course, book, student, mark):
        yield on_time
    for attempt in earlier:
        if not holds(attempt):
            yield _earlier(course, book, attempt)


def draft_folder(course: Course, assignment: str, student: str) -> Path:
    destination = course.autograded(assignment, student)
    return destination.with_name(f".{destination.name}.draft")


def _read(
    course: Course, book: Book, student: str, folder: Path, time: datetime | None, is_latest: bool
) -> Submission:
    listing = list_files(folder, course.directory.ignore)
    files = digest(map(str, [*listing.files, *listing.passed_over]), listing.files.values())
    known = book.find_attempt(student, files, time) if is_latest else None
    key = known.id if known else attempt_id(files if is_latest else "", time)
    return Submission(
        student, key, listing, time, files, ruling_for(book, student, key), book.team(student), is_latest
    )


def _ungraded_on_time(course: Course, book: Book, student: str, mark: Mark) -> Submission | None:
    """Work that was on time, and that late work replaced before it could be graded."""
    if not (mark.latest.seconds_late and book.policy.penalty):
        return None
    known = {attempt.time for attempt in book.attempts[student]}
    since = mark.on_time.timestamp if mark.on_time else None
    for time, folder in sorted(replaced_work(course, book.assignment, student), reverse=True):
        if time not in known and is_on_time(book, student, time) and (since is None or time > since):
            return _read(course, book, student, folder, time, is_latest=False)
    return None


def _earlier(course: Course, book: Book, attempt: Attempt) -> Submission:
    student = attempt.student
    folders = [kept(course, book.assignment, student, attempt.id)[0]]
    folders += [
        folder for time, folder in replaced_work(course, book.assignment, student) if time == attempt.time
    ]
    folder = next((each for each in folders if each.is_dir()), None)
    listing = list_files(folder, course.directory.ignore) if folder else None
    ruling = ruling_for(book, student, attempt.id)
    return Submission(
        student, attempt.id, listing, attempt.time, attempt.files, ruling, book.team(student), is_latest=False
    )
