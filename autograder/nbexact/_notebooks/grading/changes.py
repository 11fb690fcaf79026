"""Hold a student's files against the book, to find the attempts that need grading."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path

from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.facts import Attempt, AttemptVerdict, attempt_id
from nbexact._book.marks import Mark, SubmissionMarks
from nbexact._book.rulings import follows_decisions, own_penalties_hold, ruling_for
from nbexact._book.scoring import is_on_time, why_ungraded
from nbexact._digests import digest
from nbexact._notebooks.grading.joining import Version, Versions
from nbexact._notebooks.nbgrader.attempt_files import kept, kept_typed, replaced_work
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.files import FileListing, list_files
from nbexact._notebooks.submission.graded import Submission


def to_grade(
    course: Course, book: Book, student: str, mark: Mark | None, is_current: Callable[[AttemptVerdict], bool]
) -> Iterator[Submission]:
    """The latest attempt comes first. Which earlier ones matter is known only once it has been graded."""
    folder = course.submitted(book.assignment, student)
    if not os.path.lexists(folder):
        raise FileNotFoundError(
            f"{folder} is gone, so the mark cannot be checked. Put it back, or leave the student out with "
            "c.CourseDirectory.student_id_exclude."
        )
    versions = Versions(course, book, student)
    latest = _read(course, book, student, versions.latest(), is_latest=True)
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
    if versions.uses_the_site:
        yield from _changed_floors(course, book, student, mark, versions)
    if replaced := _never_graded(course, book, student, mark, versions):
        yield replaced
    for attempt in earlier:
        if not holds(attempt):
            yield _earlier(course, book, attempt)


def draft_folder(course: Course, assignment: str, student: str) -> Path:
    destination = course.autograded(assignment, student)
    return destination.with_name(f".{destination.name}.draft")


def require_unchanged(submission: Submission) -> None:
    """Collecting takes no lock, so late work could otherwise be marked, and kept, as the earlier attempt."""
    if submission.is_latest and submission.listing and _digest(submission.listing) != submission.files:
        raise OSError("the files were replaced while they were being graded. Grade again")


def _digest(listing: FileListing) -> str:
    return digest(map(str, [*listing.files, *listing.passed_over]), listing.files.values())


def _read(course: Course, book: Book, student: str, version: Version, is_latest: bool) -> Submission:
    time, typed = version.time, version.typed
    listing = list_files(version.folder, course.directory.ignore) if version.folder else FileListing({}, ())
    files = _digest(listing)
    work = {key: each for key, each in asdict(typed).items() if key != "told"} if typed else None
    whole = digest([files, json.dumps([str(time), work])]) if typed else files
    known = book.find_attempt(student, whole, time) if is_latest else None
    key = known.id if known else attempt_id(whole if is_latest or typed else "", time)
    ruling, team = ruling_for(book, student, key), book.team(student)
    return Submission(student, key, listing, time, whole, ruling, team, is_latest, typed, files)


def _changed_floors(
    course: Course, book: Book, student: str, mark: Mark, versions: Versions
) -> Iterator[Submission]:
    """A notebook and typed answers arrive apart, so an attempt that was graded in time may lack one."""
    deadline, known = lateness.deadline(book, student), {each.files for each in book.attempts[student]}
    for grace in lateness.graces(book, student, mark.latest.seconds_late):
        version = deadline and versions.at(deadline + timedelta(seconds=grace))
        if version and version.typed:
            floor = _read(course, book, student, version, is_latest=False)
            if floor.handed_in not in known:
                yield floor


def _never_graded(
    course: Course, book: Book, student: str, mark: Mark, versions: Versions
) -> Submission | None:
    """Work that was replaced before it could be graded, and on which the mark may still rest."""
    graces = lateness.graces(book, student, mark.latest.seconds_late)
    lacking = [each for each in (mark.latest, *mark.floors.values()) if _fallbacks(each)]
    if not (graces or lacking):
        return None
    known = {attempt.time for attempt in book.attempts[student]}
    known |= book.in_force.students[student].wrong_times
    floor_times = {grace: floor.attempt.time for grace, floor in mark.floors.items()}
    for version in versions.earlier():
        time = version.time
        assert time
        is_last_on_time = any(
            time > (floor_times.get(grace) or datetime.min) and is_on_time(book, student, time, grace)
            for grace in graces
        )
        is_fallback = any(min(_fallbacks(each)) < time < (each.attempt.time or time) for each in lacking)
        if time not in known and (is_last_on_time or is_fallback):
            return _read(course, book, student, version, is_latest=False)
    return None


def _fallbacks(marks: SubmissionMarks) -> list[datetime]:
    """For each notebook that could not be graded: the time of the one that stands in, or the earliest."""
    times = []
    for notebook in marks.notebooks.values():
        if notebook.attempt is not marks.attempt:
            times.append(notebook.attempt.time or datetime.min)
        elif why_ungraded(notebook.record):
            times.append(datetime.min)
    return times


def _earlier(course: Course, book: Book, attempt: Attempt) -> Submission:
    student = attempt.student
    folders = [kept(course, book.assignment, student, attempt.id)[0]]
    typed = kept_typed(folders[0])
    folders += [
        folder for time, folder in replaced_work(course, book.assignment, student) if time == attempt.time
    ]
    folder = next((each for each in folders if each.is_dir()), None)
    listing = list_files(folder, course.directory.ignore) if folder else None
    ruling = ruling_for(book, student, attempt.id)
    files = _digest(listing) if typed and listing else attempt.files
    team = book.team(student)
    return Submission(
        student, attempt.id, listing, attempt.time, attempt.files, ruling, team, False, typed, files
    )
