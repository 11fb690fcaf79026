"""Each student's feedback: one page for each notebook, where nbgrader looks for it."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from nbexact._book.facts import Person
from nbexact._book.status import ClassStatus, Status
from nbexact._catalogue import in_dialect
from nbexact._digests import digest
from nbexact._errors import AuthorError, CourseError
from nbexact._exercise.files import FOLDERS
from nbexact._marking.workers import Workers
from nbexact._notebooks.grading.numbers import Recall
from nbexact._notebooks.nbgrader.attempt_files import folders_of
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._pages.disclosure import Notebook, disclose, read_cells
from nbexact._pages.pictures import with_pictures
from nbexact._pages.templating import Templates
from nbexact._pages.titles import question_titles
from nbexact._records import ExerciseRecord, NotebookRecord
from nbexact._reports.blocks import arrange, is_open, settled
from nbexact._reports.extras import Extras, extras
from nbexact._reports.solutions import Solutions, sending
from nbexact._storage import write_whole
from nbexact._student.code import dialect_of

#: `nbgrader release_feedback` reads these beside the pages.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_STAMP = re.compile(
    rb'<meta name="nbexact-mark" content="(\w+)">' rb'(?:<meta name="nbexact-solutions" content="(\w+)">)?'
)
#: An exercise's code that got stuck this often is not run for the rest of the class.
_PATIENCE = 3


def write_feedback(
    course: Course,
    status: ClassStatus,
    jobs: int,
    advance: Callable[[], None],
    solutions: Solutions | None = None,
) -> dict[str, str]:
    """Returns what went wrong, by student. `advance` is called once for each student.

    Without `solutions`, the course's setting and the deadline decide.
    """
    students = status.handed_in
    problems = {}
    # One more thread than workers, so that pages are put together while figures are drawn.
    with Workers(jobs) as workers, ThreadPoolExecutor(jobs + 1) as threads:
        writer = _Writer(course, status, workers, solutions)
        for student, found in zip(students, threads.map(writer.write, students), strict=True):
            if found:
                problems[student] = " ".join(dict.fromkeys(found))
            advance()
    return problems


def pages_in_memory(
    course: Course, status: ClassStatus, students: Collection[str], solutions: Solutions, jobs: int
) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """Each student, their pages by notebook, and what went wrong. Nothing is written."""
    if not students:
        return
    with Workers(jobs) as workers:
        writer = _Writer(course, status, workers, solutions)
        for student in students:
            try:
                made = {notebook: writer.page(student, notebook) for notebook in status.book.notebooks}
            except Exception as error:
                yield student, {}, [f"The page could not be made: {type(error).__name__}: {error}"]
            else:
                problems = [problem for _, found in made.values() for problem in found]
                yield student, {notebook: page for notebook, (page, _) in made.items()}, problems


def rewrite_for_sending(
    course: Course, status: ClassStatus, solutions: Solutions, jobs: int, delivered: Collection[str] = ()
) -> dict[str, str]:
    """Write again the pages that were written for another purpose. Returns what went wrong, by student.

    `delivered` are the starts of the digests of pages that students have. Solutions are not taken back.
    """
    name, others = status.book.assignment, {}
    for student in status.handed_in:
        own = status.students[student]
        if not pages_unlike(course.feedback(name, student), solutions):
            continue
        current = current_pages(course, name, own) if solutions is Solutions.NONE else None
        if not (current and current[1].startswith(tuple(filter(None, delivered)))):
            others[student] = own
    if not others:
        return {}
    return write_feedback(course, replace(status, students=others), jobs, lambda: None, solutions)


def pages_unlike(folder: Path, solutions: Solutions) -> list[Path]:
    """Our pages in a student's folder that were written for another purpose, or do not say for which."""
    heads = {page: _head_of(page) for page in folder.glob("*.html")}
    return [page for page, head in heads.items() if head and head[2] != solutions.encode()]


def feedback_page(course: Course, status: ClassStatus, student: str, notebook: str) -> str:
    """One page, for nbgrader's own command. What is left out of it goes to nbgrader's log."""
    with _kept.lock:
        writer = _Writer(course, status, _kept.workers(course.root))
        page, problems = writer.page(student, notebook)
    for problem in problems:
        course.parent.log.warning("%s: %s", student, problem)
    return page


def why_held_back(course: Course, assignment: str, status: Status) -> str:
    """Why a student's pages must not be sent as they are, if so."""
    if status.needs_grading:
        return f"the mark is out of date: run `nbexact grade {assignment}`, then write the feedback again"
    for page in course.feedback(assignment, status.person.id).glob("*.html"):
        if _stamp_of(page) not in ("", status.stamp):
            return f"the mark has changed since {page.name} was written: write the feedback again"
    return ""


def current_pages(course: Course, assignment: str, status: Status) -> tuple[list[Path], str] | None:
    """A page for each notebook and a digest of what they say, or None unless they all show this mark."""
    names = sorted(record.name for record in status.records)
    pages = [course.feedback(assignment, status.person.id) / f"{name}.html" for name in names]
    if (
        status.needs_grading
        or not pages
        or not all(p.is_file() and _stamp_of(p) == status.stamp for p in pages)
    ):
        return None
    # The stamp changes at every regrading, also for those whose page does not.
    return pages, digest(_STAMP.sub(b"", page.read_bytes()).decode() for page in pages)


def _stamp_of(page: Path) -> str:
    found = _head_of(page)
    return found[1].decode() if found else ""


def _head_of(page: Path) -> re.Match[bytes] | None:
    with page.open("rb") as file:
        return _STAMP.search(file.read(2000))


class _Writer:
    def __init__(
        self, course: Course, status: ClassStatus, workers: Workers, solutions: Solutions | None = None
    ) -> None:
        self.course, self.book, self.students, self.workers = course, status.book, status.students, workers
        self.assignment = status.book.assignment
        self.solutions = solutions or sending(course, self.assignment).solutions
        self.stuck: Counter[str] = Counter()
        self.recall = Recall(course, self.assignment)
        self.released = {name: self._released(name) for name in self.book.notebooks}
        self.titles = {name: question_titles(released) for name, released in self.released.items()}

    def _released(self, notebook: str) -> Notebook:
        path = self.course.released(self.assignment) / f"{notebook}.ipynb"
        command = f"nbgrader generate_assignment {self.assignment} --force"
        return read_cells(path, f"Feedback shows tests as students got them: run `{command}`.")

    def write(self, student: str) -> list[str]:
        folder = self.course.feedback(self.assignment, student)
        status, origin = self.students[student], self.course.autograded(self.assignment, student)
        if not (status.marks and origin.is_dir()):
            origin = self.course.submitted(self.assignment, student)
        try:
            # First, so that no solutions are left to be sent if the new page cannot be made.
            self._remove(pages_unlike(folder, self.solutions))
            pages = {notebook: self.page(student, notebook) for notebook in self.book.notebooks}
            for name in _RECEIPTS:
                found_there = (origin / name).is_file() and not (origin / name).is_symlink()
                # Without receipts, no exchange plugin can deliver a page that is only to be read here.
                if found_there and not origin.is_symlink() and self.solutions is not Solutions.TO_READ:
                    with (origin / name).open("rb") as receipt:
                        write_whole(folder / name, receipt.read(4096))
                else:
                    (folder / name).unlink(missing_ok=True)
            # Those of ours under a name that an earlier submission had.
            self._remove([old for old in folder.glob("*.html") if old.stem not in pages and _stamp_of(old)])
            for notebook, (page, _) in pages.items():
                Output(self.course.root, folder / f"{notebook}.html").write(page)
            # `fetch_feedback` asks for a page under the name that the student gave their notebook.
            for found in status.records:
                if found.renamed and found.name in pages and "/" not in found.renamed:
                    copy = folder / f"{Path(found.renamed).stem}.html"
                    Output(self.course.root, copy).write(pages[found.name][0])
        except (CourseError, OSError) as error:
            return [str(error)]
        except Exception as error:
            # Whatever one notebook holds, the rest of the class gets its feedback.
            return [f"The page could not be made: {type(error).__name__}: {error}"]
        return [problem for _, problems in pages.values() for problem in problems]

    def _remove(self, pages: list[Path]) -> None:
        """All of them go, though one was edited."""
        moved = []
        for page in pages:
            try:
                Output(self.course.root, page).remove()
            except CourseError as error:
                moved.append(str(error))
        if moved:
            raise CourseError(" ".join(moved))

    def page(self, student: str, notebook: str) -> tuple[str, list[str]]:
        status = self.students[student]
        if status.problem:
            raise CourseError(status.problem)
        if status.mark is None or status.state == "not graded":
            raise CourseError(f"Not graded yet: run `nbexact grade {self.assignment}`.")
        submission, records = status.marks, status.records
        record = next((found for found in records if found.name == notebook), NotebookRecord(notebook))
        marks = submission.notebooks.get(notebook) if submission else None
        submitted, graded_in = folders_of(
            self.course, self.assignment, status.mark, status.mark.counted, notebook
        )
        path = graded_in / f"{notebook}.ipynb"
        blocks, made = None, {}
        # nbgrader gives zeros, and no autograded file, for a notebook that was not handed in.
        scored = marks and any(mark.auto_score for mark in marks.cells.values())
        graded = (scored or record.exercises) and not (record.kept or record.refused)
        if marks and (graded or path.exists()):
            solutions = self.solutions is not Solutions.NONE
            autograded = read_cells(path, f"Run `nbexact grade {self.assignment} --force` to write it again.")
            cells = with_pictures(
                disclose(
                    autograded,
                    self.released[notebook],
                    self.course.settings.show_hidden_messages,
                    solutions,
                ),
                submitted,
                self.course.released(self.assignment),
                (record.renamed or "").rpartition("/")[0],
            )
            typed = {cell.grade_id for cell in cells if cell.typed is not None}
            made = {exercise.name: self._extras(exercise, notebook, typed) for exercise in record.exercises}
            blocks = arrange(cells, marks, record, made, self.titles[notebook], solutions)
        # The page tells of these in their place. An error's name may also come from a hidden test.
        notes = tuple(note for note in record.notes if note.cause not in ("error", "lacking", "absent"))
        if submission is None and not record.refused:
            notes += tuple(note for other in records for note in other.notes if note.level == "refusal")
        closed = [n for n in notes if n.level == "review" and n.cause != "kept" and not is_open(n, marks)]
        # A doubt about one cell is told on its card.
        cards = marks.cells if marks and marks.raw_score < marks.maximum else {}
        page = Templates(__file__).render(
            "feedback",
            self.course.language,
            assignment=self.assignment,
            notebook=notebook,
            several=len(self.book.notebooks) > 1,
            maximum=self.book.maximum,
            student=Person(status.group) if status.group else status.person,
            state=status.state,
            stamp=status.stamp,
            submission=submission,
            passed_over=None if status.mark.counted is status.mark.latest else status.mark.latest,
            zone=self.course.shown_zone,
            marks=marks,
            notes=[note for note in notes if note not in closed],
            looked_at=[settled(note) for note in closed if cards and note.cell not in cards],
            blocks=blocks,
            absent=not (record.kept or record.refused),
            purpose=self.solutions,
        )
        return page, [problem for found in made.values() for problem in found.problems]

    def _extras(self, exercise: ExerciseRecord, notebook: str, typed: set[str]) -> Extras:
        if self.stuck[exercise.name] >= _PATIENCE:
            return Extras(problems=(f"The code of {exercise.name} was not run, as it got stuck for others.",))
        language, solutions = self.course.language, self.solutions is not Solutions.NONE
        exercise = replace(exercise, parameters=self.recall(exercise))
        dialect = dialect_of(self.released[notebook]["metadata"])
        frozen = self.course.frozen(self.assignment, notebook)
        try:
            made = self.workers.call(
                in_dialect, dialect, extras, self.course.root, frozen, exercise, language, solutions, typed
            )
        except AuthorError as error:
            made = Extras(problems=(f"{exercise.name}: {error}",), stuck=True)
        self.stuck[exercise.name] += made.stuck
        return made


class _Kept:
    """nbgrader asks for one page at a time, and a worker takes seconds to start, so one is kept.

    The formgrader outlives edits to an exercise, which a worker would not see: they replace it.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._open = ExitStack()
        self._state: object = None

    def workers(self, root: Path) -> Workers:
        state = {path: path.read_bytes() for folder in FOLDERS for path in (root / folder).glob("[!.]*.py")}
        if state != self._state:
            self._open.close()
            self._state, self._workers = state, self._open.enter_context(Workers(1))
        return self._workers


_kept = _Kept()
