"""Grade the submissions that need it: many at once, with one thread writing."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde

from nbexact._errors import CourseError, NewerFormat
from nbexact._grading.assignment import Assignment
from nbexact._grading.changes import examine
from nbexact._grading.derived import follow_extensions, follow_marks
from nbexact._grading.notebook import Session
from nbexact._grading.session import open_session
from nbexact._grading.store import save_files, save_marks, save_record
from nbexact._grading.submission import grade_submission
from nbexact._grading.summary import Handled
from nbexact._grading.trial import try_source
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.gradebook.entries import Entry
from nbexact._nbgrader.gradebook.writer import Writer
from nbexact._nbgrader.sharing import shared_with_graders
from nbexact._records import SubmissionRecord, read_record
from nbexact._submission.graded import Due, Graded

#: A transaction takes this many submissions, or those that are finished within these seconds.
BATCH, _BATCH_SECONDS = 16, 2


def grade_students(
    converter: Autograde,
    name: str,
    students: Sequence[str],
    jobs: int = 1,
    scheduler: str | None = None,
    under_stock: bool = False,
) -> Iterator[Handled]:
    """`converter` carries the course's settings. Stock nbgrader runs hooks and sets permissions itself."""
    course = Course(converter.coursedir, converter)
    with (
        course.gradebook(name) as gradebook,
        shared_with_graders(course),
        course.changing_marks(name, wait=under_stock),
        chdir(course.root),
    ):
        assignment = Assignment(course, converter, gradebook, name)
        run = _Run(assignment, gradebook, Writer(gradebook, name), under_stock)
        follow_extensions(assignment, gradebook)
        follow_marks(assignment, gradebook, students if len(students) == 1 else None)
        entries = run.writer.entries(students if len(students) == 1 else None)
        examined = (run.sort_out(student, entries.pop(student, None)) for student in students)
        for index, first in enumerate(examined):
            if isinstance(first, Handled):
                yield first
                continue
            # The others are examined while the runner warms up.
            with open_session(run.assignment, students[index:], jobs, scheduler) as session:
                found = [first, *examined]
                yield from (each for each in found if isinstance(each, Handled))
                try_source(session, first.student, scheduler)
                waiting = (due for due in found if isinstance(due, Due))
                for batch in _batches(session, map(run.begin, waiting)):
                    yield from run.save(batch)


@dataclass(frozen=True)
class _Run:
    assignment: Assignment
    gradebook: Gradebook
    writer: Writer
    under_stock: bool

    def sort_out(self, student: str, entry: Entry | None) -> Handled | Due:
        """What became of a student who will not be graded, or what there is to grade."""
        assignment, course, converter = self.assignment, self.assignment.course, self.assignment.converter
        if student not in self.writer.students and not converter.create_student:
            return Handled(student, None, ("not in the gradebook, and Autograde.create_student is off",))
        try:
            last = self._last_record(student)
            due = examine(assignment, student, entry, last)
        except (NewerFormat, OSError) as error:
            return Handled(student, None, (str(error),))
        if not (last and due.current) or converter.force or self.under_stock:
            return due
        if all(notebook.refused or notebook.kept for notebook in last.notebooks) or (
            last.sandbox == course.settings.sandbox and course.autograded(assignment.name, student).is_dir()
        ):
            return Handled(student, last, _unaccepted(last, entry), True, _closed(last, entry))
        return due

    def _last_record(self, student: str) -> SubmissionRecord | None:
        try:
            return read_record(self.assignment.course.verdicts(self.assignment.name, student))
        except NewerFormat:
            raise
        except CourseError:
            # Damaged: there were verdicts, and nothing is known of what they were for.
            return SubmissionRecord(student, self.assignment.name, "", True, ())

    def begin(self, due: Due) -> Due:
        self._hook(due, self.assignment.converter.run_pre_convert_hook)
        return due

    def _hook(self, due: Due, run: Callable[[], None]) -> None:
        if not self.under_stock:
            files = due.listing.files.values()
            self.assignment.converter.notebooks = [str(path) for path in files if path.suffix == ".ipynb"]
            run()

    def save(self, batch: list[tuple[Due, Future[Graded]]]) -> Iterator[Handled]:
        assignment, converter = self.assignment, self.assignment.converter
        saved = save_marks(
            assignment, self.writer, [done.result() for _, done in batch if not done.exception()]
        )
        follow_extensions(assignment, self.gradebook)
        follow_marks(assignment, self.gradebook, saved)
        entries, failed = self.writer.entries(saved), list[Handled]()
        for due, done in batch:
            with _contained(due.student, failed):
                graded = saved.pop(due.student, None) or done.result()
                save_files(assignment, graded, entries.get(due.student))
                if not graded.refused and not self.under_stock:
                    converter.set_permissions(assignment.name, due.student)
                saved[due.student] = graded
        # Read again, as the course's own stages and hooks may change marks.
        entries = self.writer.entries(saved)
        for student, graded in saved.items():
            with _contained(student, failed):
                record = save_record(assignment, graded, entries.get(student))
                if converter.post_convert_hook:
                    self._hook(graded.due, converter.run_post_convert_hook)
                    record = save_record(assignment, graded, self.writer.entries([student]).get(student))
                entry = entries.get(student)
                problems = graded.failures + _unaccepted(record, entry)
                yield Handled(student, record, problems, closed=_closed(record, entry))
        yield from failed


@contextmanager
def _contained(student: str, failed: list[Handled]) -> Iterator[None]:
    """One student's trouble stops nobody else, and leaves them for the next run."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        failed.append(Handled(student, None, (f"{type(error).__name__}: {error}",)))


def _unaccepted(record: SubmissionRecord, entry: Entry | None) -> tuple[str, ...]:
    """Why an earlier mark was kept, until a person has accepted it."""
    waiting = [cell for cell in (entry.cells if entry else ()) if cell.needs_manual_grade]
    return tuple(
        kept.text["en"]
        for notebook in record.notebooks
        if (kept := notebook.kept)
        and any(cell.notebook == notebook.name and kept.cell in (None, cell.cell) for cell in waiting)
    )


def _closed(record: SubmissionRecord, entry: Entry | None) -> frozenset[str]:
    waiting = {cell.notebook for cell in (entry.cells if entry else ()) if cell.needs_manual_grade}
    refused = {notebook.name for notebook in record.notebooks if notebook.refused}
    return frozenset(name for name in refused - waiting if entry and entry.by_hand(name))


def _batches(session: Session, waiting: Iterator[Due]) -> Iterator[list[tuple[Due, Future[Graded]]]]:
    """Finished work, while more goes on. The window is bounded, so memory stays flat in any class."""
    # Twice the slots, so that none is idle while its last notebook is marked.
    count = 2 * session.runner.slots
    threads = ThreadPoolExecutor(count)
    running: dict[Future[Graded], Due] = {}
    try:
        while True:
            for due in itertools.islice(waiting, count + 2 * BATCH - len(running)):
                running[threads.submit(grade_submission, session, due)] = due
            if not running:
                return
            finished: list[Future[Graded]] = []
            with suppress(TimeoutError):
                finished.extend(itertools.islice(as_completed(running, _BATCH_SECONDS), BATCH))
            if finished:
                yield [(running.pop(future), future) for future in finished]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
