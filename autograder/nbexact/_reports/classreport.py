"""The class report: what needs a person first, then how the class did."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import fsum
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from nbexact._book.book import Book
from nbexact._book.facts import GradedCell, Person
from nbexact._book.marks import TOO_EARLY, WITNESS, CellMark, SubmissionMarks
from nbexact._book.status import ClassStatus
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._pages.disclosure import read_cells
from nbexact._pages.templating import Templates, script_source
from nbexact._pages.titles import question_titles
from nbexact._reports import statistics
from nbexact._reports.attention import FOR_INFORMATION, concerns, matters
from nbexact._reports.mistakes import named_mistakes, unexplained, wrong_answers


@dataclass(frozen=True)
class StudentRow:
    person: Person
    marks: SubmissionMarks | None
    #: An entry `report.state_<state>`.
    state: str
    #: The URL of each page that shows their work, by notebook.
    pages: Mapping[str, str]


@dataclass(frozen=True)
class PartRow:
    cell: GradedCell
    #: How many students have a settled mark. The figures are theirs alone.
    count: int
    full: int
    followed: int
    difficulty: float | None
    discrimination: statistics.Correlation | None


def write_report(course: Course, status: ClassStatus) -> Path:
    path = course.root / "reports" / f"{status.book.assignment}.html"
    page = report_page(
        course, status, course.language, partial(_feedback_pages, course, status.book, path.parent)
    )
    Output(course.root, path).write(page)
    return path


def report_page(
    course: Course, status: ClassStatus, language: str, pages: Callable[[str], Mapping[str, str]]
) -> str:
    """`pages` gives the addresses to which a student's id leads, by notebook."""
    book, everyone = status.book, status.students
    submissions = {name: own.marks for name, own in everyone.items() if own.marks}
    found = list(concerns(status))
    rows = {
        name: StudentRow(own.person, own.marks, own.state.replace(" ", "_"), pages(name))
        for name, own in everyone.items()
    }
    wrong = wrong_answers(everyone)
    templates = Templates(__file__)
    sorting = (templates.folder / "sorting.js").read_text(encoding="utf-8")
    return templates.render(
        "report",
        language,
        sorting=Markup(sorting),
        sorting_source=script_source(sorting),
        book=book,
        submissions=submissions,
        zone=course.shown_zone,
        rows=rows,
        matters=matters(found),
        for_information=FOR_INFORMATION,
        waiting=len({concern.student for concern in found if concern.kind not in FOR_INFORMATION}),
        unconfined=[name for name, own in submissions.items() if not own.attempt.verdict.sandbox],
        distribution=statistics.distribution([s.score for s in submissions.values()], book.maximum),
        limits=statistics,
        parts=part_rows(book.cells, list(submissions.values())),
        adjusted=book.in_force.adjustments,
        has_exercises=any(record.exercises for own in everyone.values() for record in own.records),
        mistakes=named_mistakes(wrong),
        common=unexplained(wrong),
        questions={name: _questions(course, book.assignment, name) for name in book.notebooks},
    )


def _questions(course: Course, assignment: str, notebook: str) -> dict[str, str]:
    try:
        return question_titles(read_cells(course.released(assignment) / f"{notebook}.ipynb", ""))
    except CourseError:
        return {}


def _feedback_pages(course: Course, book: Book, folder: Path, student: str) -> dict[str, str]:
    paths = {name: course.feedback(book.assignment, student) / f"{name}.html" for name in book.notebooks}
    return {name: quote(os.path.relpath(path, folder)) for name, path in paths.items() if path.is_file()}


def part_rows(cells: Sequence[GradedCell], submissions: Sequence[SubmissionMarks]) -> list[PartRow]:
    """A mark that waits for a person is no zero: it is left out, of the part and of the rest alike."""
    settled = [
        {mark.cell: mark.earned or 0.0 for mark in submission.cells if _is_settled(mark)}
        for submission in submissions
    ]
    totals = [(fsum(own.values()), fsum(cell.maximum for cell in own)) for own in settled]
    followed = Counter(
        (notebook.name, name)
        for submission in submissions
        for notebook in submission.notebooks.values()
        for name, part in notebook.record.parts()
        if part.outcome == "follow_through"
    )
    rows = []
    for cell in cells:
        scores = [own[cell] for own in settled if cell in own]
        pairs = [
            (own[cell], (earned - own[cell]) / (possible - cell.maximum))
            for own, (earned, possible) in zip(settled, totals, strict=True)
            if cell in own and possible > cell.maximum
        ]
        rows.append(
            PartRow(
                cell=cell,
                count=len(scores),
                full=sum(score >= cell.maximum - 1e-9 for score in scores),
                followed=followed[cell.notebook, cell.name],
                difficulty=statistics.difficulty(scores, cell.maximum),
                discrimination=statistics.discrimination([p[0] for p in pairs], [p[1] for p in pairs]),
            )
        )
    return rows


def _is_settled(mark: CellMark) -> bool:
    """The misses that the class's answers hold back are counted, or a hard part would seem an easy one."""
    return mark.waits in ("", WITNESS, TOO_EARLY)
