"""Grade the submissions that need it: many at once, with one thread writing."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import chdir, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout
from nbgrader.converters import Autograde

from nbexact._errors import CourseError
from nbexact._grading.assignment import Assignment
from nbexact._grading.bench import open_bench
from nbexact._grading.landing import save_files, save_marks
from nbexact._grading.submission import grade_submission, read_timestamp
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.writer import Writer
from nbexact._records import SubmissionRecord, read_record
from nbexact._submission.files import Listing, list_files
from nbexact._submission.graded import Graded

#: Submissions for each transaction.
BATCH = 8


@dataclass(frozen=True)
class Result:
    """What became of one student."""

    student: str
    #: None if grading failed, through no fault of the student's.
    record: SubmissionRecord | None
    problems: tuple[str, ...] = ()
    #: Nothing had changed since it was last graded.
    unchanged: bool = False


@dataclass(frozen=True)
class _Due:
    listing: Listing
    fingerprint: str
    late: bool


def grade_students(
    converter: Autograde,
    name: str,
    students: Sequence[str],
    jobs: int = 1,
    scheduler: str | None = None,
    under_stock: bool = False,
) -> Iterator[Result]:
    """`converter` carries the course's settings. Under stock nbgrader it runs its hooks itself."""
    course = Course(converter.coursedir, converter)
    with course.gradebook(name) as gradebook, _lock(course, name, wait=under_stock), chdir(course.root):
        assignment = Assignment(course, converter, gradebook, name)
        writer = Writer(gradebook, name)
        writer.commit()
        due: dict[str, _Due] = {}
        for student in students:
            found = _examine(assignment, writer, student, converter.force or under_stock)
            if isinstance(found, Result):
                yield found
            else:
                due[student] = found
        if not due:
            return

        def hook(student: str, run: Callable[[], None]) -> None:
            if not under_stock:
                converter.notebooks = [
                    str(p) for p in due[student].listing.files.values() if p.suffix == ".ipynb"
                ]
                run()

        def land(student: str, graded: Graded | BaseException) -> Result:
            try:
                if isinstance(graded, BaseException):
                    raise graded
                record = save_files(assignment, graded, due[student].late, due[student].fingerprint)
                if not graded.refused and not under_stock:
                    converter.set_permissions(name, student)
            except CourseError:
                raise
            except Exception as error:
                return Result(student, None, (f"{type(error).__name__}: {error}",))
            hook(student, converter.run_post_convert_hook)
            return Result(student, record, graded.failures)

        with open_bench(assignment, list(due), jobs, scheduler) as bench:
            # Twice the slots, so that none waits while its last notebook is marked.
            threads = ThreadPoolExecutor(2 * bench.runner.slots)
            waiting, running = iter(due), dict[Future[Graded], str]()
            try:
                while True:
                    # A bounded window keeps memory flat, whatever the size of the class.
                    for student in itertools.islice(
                        waiting, 2 * bench.runner.slots + 2 * BATCH - len(running)
                    ):
                        hook(student, converter.run_pre_convert_hook)
                        running[threads.submit(grade_submission, bench, student, due[student].listing)] = (
                            student
                        )
                    done = list(itertools.islice(as_completed(running), BATCH))
                    if not done:
                        break
                    batch = {running.pop(future): future.exception() or future.result() for future in done}
                    save_marks(assignment, writer, [g for g in batch.values() if isinstance(g, Graded)])
                    yield from itertools.starmap(land, batch.items())
            finally:
                threads.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _lock(course: Course, name: str, wait: bool) -> Iterator[None]:
    lock = FileLock(course.root / ".nbexact" / f"{name}.lock", timeout=-1 if wait else 0, mode=0o664)
    try:
        lock.acquire()
    except Timeout:
        raise CourseError(
            f"Another process is grading {name}. Run this again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _examine(assignment: Assignment, writer: Writer, student: str, force: bool) -> Result | _Due:
    course = assignment.course
    if student not in writer.students and not assignment.converter.create_student:
        return Result(student, None, ("not in the gradebook, and Autograde.create_student is off",))
    try:
        listing = list_files(course.submitted(assignment.name, student), course.directory.ignore)
        late = writer.seconds_late(student, read_timestamp(listing))
        fingerprint = assignment.fingerprint(listing.files, listing.passed_over, late)
    except OSError as error:
        return Result(student, None, (str(error),))
    record = None if force else _last_record(assignment, student)
    if record and record.fingerprint == fingerprint:
        stored = student in writer.extensions and course.autograded(assignment.name, student).is_dir()
        if stored or all(notebook.refused for notebook in record.notebooks):
            return Result(student, record, unchanged=True)
    return _Due(listing, fingerprint, late > 0)


def _last_record(assignment: Assignment, student: str) -> SubmissionRecord | None:
    try:
        return read_record(assignment.course.verdicts(assignment.name, student))
    except CourseError:
        return None
