"""Grade the submissions that need it: many at once, with one thread writing."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import chdir, contextmanager, nullcontext, suppress
from dataclasses import replace

from nbgrader.converters import Autograde

from nbexact._book.book import Book
from nbexact._book.facts import AttemptVerdict, OwnPenalties
from nbexact._book.marks import Mark
from nbexact._book.rulings import lateness_and_score
from nbexact._book.scoring import mark_of
from nbexact._errors import CourseError
from nbexact._notebooks.grading.assignment import Assignment, Session
from nbexact._notebooks.grading.changes import to_grade
from nbexact._notebooks.grading.session import open_session, require_confinement
from nbexact._notebooks.grading.store import save_files
from nbexact._notebooks.grading.submission import grade_submission, runs_code
from nbexact._notebooks.grading.summary import Handled
from nbexact._notebooks.grading.trial import try_source
from nbexact._notebooks.grading.verdicts import attempt_of
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.sharing import shared_with_graders
from nbexact._notebooks.submission.graded import Graded, Submission

#: A transaction takes this many submissions, or those that are finished within these seconds.
BATCH, _BATCH_SECONDS = 32, 2
#: How many students' attempts are in memory at once, while those to grade are picked out.
_AT_ONCE = 200


def grade_students(
    converter: Autograde,
    name: str,
    students: Sequence[str],
    jobs: int = 1,
    scheduler: str | None = None,
    under_stock: bool = False,
    as_clerk: bool = False,
) -> Iterator[Handled]:
    """`converter` carries the course's settings. Stock nbgrader runs hooks and sets permissions itself.

    The site's clerk comes with its own lock, and leaves the desk free to decide meanwhile.
    """
    course = Course(converter.coursedir, converter)
    with (
        course.gradebook(name) as gradebook,
        shared_with_graders(course),
        nullcontext() if as_clerk else course.changing_marks(name, wait=under_stock),
        nullcontext() if as_clerk else course.without_clerk(name),
        chdir(course.root),
    ):
        assignment = Assignment(course, converter, gradebook, name)
        run = _Run(assignment, BookKeeper(course, gradebook, name), under_stock)
        examined = run.examine(students)
        for index, first in enumerate(examined):
            if isinstance(first, Handled):
                yield first
                continue
            left = students[index:]
            with open_session(assignment, left, min(jobs, len(left)), scheduler) as session:
                if runs_code(assignment, first):
                    # The others are examined while the runner warms up.
                    session.start_runner()
                yield from _grade_all(run, session, [first, *examined], scheduler)


def _grade_all(
    run: "_Run", session: Session, found: list[Handled | Submission], scheduler: str | None
) -> Iterator[Handled]:
    """Work with no code goes first, so that it is graded even on a host that cannot confine the rest."""
    assignment, is_tried = session.assignment, False
    # A verdict can show that the mark also depends on an earlier attempt, which is graded next.
    while found:
        yield from (each for each in found if isinstance(each, Handled))
        waiting = [each for each in found if isinstance(each, Submission)]
        with_code = {each.student for each in waiting if runs_code(assignment, each)}
        if len(with_code) < len(waiting) or not waiting:
            found = [each for each in waiting if each.student in with_code]
            waiting = [each for each in waiting if each.student not in with_code]
            slots = session.workers.count
        else:
            found, slots = [], session.runner.slots
            if not is_tried:
                if not scheduler:
                    require_confinement(assignment.course)
                try_source(session, waiting[0].student, scheduler)
                is_tried = True
        for batch in _batches(session, map(run.begin, waiting), slots):
            for result in run.save(batch):
                if isinstance(result, Handled):
                    yield result
                else:
                    found.append(result)


class _Run:
    def __init__(self, assignment: Assignment, keeper: BookKeeper, under_stock: bool) -> None:
        self._assignment, self._keeper, self._under_stock = assignment, keeper, under_stock
        self._course, self._converter = assignment.course, assignment.converter
        #: What this run has graded, so that nothing is graded twice, even if grading it failed in part.
        self._done: set[tuple[str, str, str]] = set()
        #: By student: why an exercise could not be marked.
        self._failures: dict[str, tuple[str, ...]] = {}

    def examine(self, students: Sequence[str]) -> Iterator[Handled | Submission]:
        for start in range(0, len(students), _AT_ONCE):
            chosen = students[start : start + _AT_ONCE]
            book = self._keeper.read_in_step(chosen)
            for student in chosen:
                if student in book.people or self._converter.create_student:
                    yield self._next(book, student, mark_of(book, student))
                else:
                    yield Handled(
                        student, None, ("not in the gradebook, and Autograde.create_student is off",)
                    )

    def _next(self, book: Book, student: str, mark: Mark | None) -> Handled | Submission:
        """The student's next attempt to grade, or what became of them if there is none."""
        shown = self._course.autograded(self._assignment.name, student).is_dir()
        again = self._converter.force or self._under_stock or not (shown or (mark and mark.latest.refused))

        def is_current(verdict: AttemptVerdict) -> bool:
            same_sandbox = verdict.sandbox == self._course.settings.sandbox
            return not again and same_sandbox and self._assignment.is_as_in(verdict)

        try:
            for submission in to_grade(self._course, book, student, mark, is_current):
                if _key(submission) not in self._done:
                    return submission
        except OSError as error:
            return Handled(student, None, (str(error),))
        return Handled(
            student, mark, self._failures.get(student, ()), unchanged=student not in self._failures
        )

    def begin(self, submission: Submission) -> Submission:
        self._done.add(_key(submission))
        self._hook(submission, self._converter.run_pre_convert_hook)
        return submission

    def _hook(self, submission: Submission, run: Callable[[], None]) -> None:
        if submission.listing and submission.is_latest and not self._under_stock:
            files = submission.listing.files.values()
            self._converter.notebooks = [str(path) for path in files if path.suffix == ".ipynb"]
            run()

    def save(self, batch: list[tuple[Submission, Future[Graded]]]) -> list[Handled | Submission]:
        """One transaction for the batch, as a commit waits for the disk."""
        assignment, failed, graded = self._assignment, list[Handled](), dict[str, Graded]()
        for submission, done in batch:
            with _contained(submission.student, failed):
                graded[submission.student] = done.result()
        with self._keeper.change(graded) as book:
            for each in graded.values():
                attempt = attempt_of(assignment, book, each)
                if each.submission.is_latest and not assignment.stages.usual_ending:
                    # Nothing vouches for the verdict until the course's own stages have run too.
                    attempt = replace(attempt, verdict=replace(attempt.verdict, fingerprint=""))
                book.record(attempt, each.submission.is_latest)

        results: list[Handled | Submission] = []
        for student, each in graded.items():
            self._failures[student] = (*self._failures.get(student, ()), *each.failures)
            with _contained(student, failed):
                results.append(self._finish(book, each))
        return [*results, *failed]

    def _finish(self, book: Book, graded: Graded) -> Handled | Submission:
        assignment, submission, student = self._assignment, graded.submission, graded.submission.student
        mark = mark_of(book, student)
        assert mark
        save_files(assignment, graded, mark)
        if not graded.refused and submission.is_latest and not self._under_stock:
            self._converter.set_permissions(assignment.name, student)
        if submission.is_latest and not assignment.stages.usual_ending:
            self._hook(submission, self._converter.run_post_convert_hook)
            book = self._vouch(graded)
            mark = mark_of(book, student)
        return self._next(book, student, mark)

    def _vouch(self, graded: Graded) -> Book:
        """Take what the course's own stages and hook wrote in the gradebook as part of the verdict."""
        student = graded.submission.student
        with self._keeper.change([student]) as book:
            mark = mark_of(book, student)
            assert mark
            attempt = mark.latest.attempt
            penalties = OwnPenalties(self._keeper.penalties_put(student), lateness_and_score(mark.latest))
            fingerprint = "" if graded.failures else self._assignment.fingerprint
            verdict = replace(attempt.verdict, fingerprint=fingerprint, penalties=penalties)
            book.record(replace(attempt, verdict=verdict))
        return book


def _key(submission: Submission) -> tuple[str, str, str]:
    return submission.student, submission.attempt, repr((submission.ruling, submission.team))


@contextmanager
def _contained(student: str, failed: list[Handled]) -> Iterator[None]:
    """One student's trouble stops nobody else, and leaves them for the next run."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        failed.append(Handled(student, None, (f"{type(error).__name__}: {error}",)))


def _batches(
    session: Session, waiting: Iterator[Submission], slots: int
) -> Iterator[list[tuple[Submission, Future[Graded]]]]:
    """Finished work, while more goes on. The window is bounded, so memory stays flat in any class."""
    # Twice the slots, so that none is idle while its last notebook is marked.
    count = 2 * slots
    threads = ThreadPoolExecutor(count)
    running: dict[Future[Graded], Submission] = {}
    try:
        while True:
            for submission in itertools.islice(waiting, count + 2 * BATCH - len(running)):
                running[threads.submit(grade_submission, session, submission)] = submission
            if not running:
                return
            finished: list[Future[Graded]] = []
            with suppress(TimeoutError):
                finished.extend(itertools.islice(as_completed(running, _BATCH_SECONDS), BATCH))
            if finished:
                yield [(running.pop(future), future) for future in finished]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
