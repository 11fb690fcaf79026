"""The class report: what needs a person first, then how the class did."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import fsum
from pathlib import Path
from urllib.parse import quote

from nbexact._catalogue import Text
from nbexact._errors import CourseError
from nbexact._grading.status import ClassStatus, Status
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.gradebook.marks import GradedCell, Marks, Person, SubmissionMarks
from nbexact._nbgrader.outputs import Output
from nbexact._records import SubmissionRecord
from nbexact._reports import statistics
from nbexact._reports.attention import FOR_INFORMATION, Case, cases, matters
from nbexact._reports.disclosure import read_cells
from nbexact._reports.mistakes import named_mistakes, unexplained, wrong_answers
from nbexact._reports.pages import render
from nbexact._reports.questions import questions


@dataclass(frozen=True)
class StudentRow:
    person: Person
    marks: SubmissionMarks | None
    #: An entry `report.state_<state>`.
    state: str
    #: The relative URL of each feedback page that exists, by notebook.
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
    path, marks = course.root / "reports" / f"{status.marks.assignment}.html", status.marks
    everyone = status.students
    marks = replace(marks, submissions={name: own.marks for name, own in everyone.items() if own.marks})
    # What was found about a submission that needs grading may no longer be so.
    current = {name: own for name, own in everyone.items() if not own.needs_grading}
    records = {name: own.record for name, own in everyone.items() if own.record}
    found = [
        Case("ungraded", name, "", Text.untranslated(own.problem or status.problem))
        for name, own in everyone.items()
        if own.needs_grading
    ]
    found += cases(current)
    rows = {name: _student_row(course, marks, own, path.parent) for name, own in everyone.items()}
    wrong = wrong_answers(everyone)
    page = render(
        "report",
        course.language,
        marks=marks,
        zone=course.shown_zone,
        rows=rows,
        matters=matters(found),
        for_information=FOR_INFORMATION,
        waiting=len({case.student for case in found if case.kind not in FOR_INFORMATION}),
        unconfined=[student for student, record in records.items() if not record.sandbox],
        distribution=statistics.distribution([s.score for s in marks.submissions.values()], marks.maximum),
        limits=statistics,
        parts=part_rows(marks, records),
        adjusted=status.adjustments.by_cell,
        has_exercises=any(notebook.exercises for r in records.values() for notebook in r.notebooks),
        mistakes=named_mistakes(wrong),
        common=unexplained(wrong),
        questions={name: _questions(course, marks.assignment, name) for name in marks.notebooks},
    )
    Output(course.root, path).write(page)
    return path


def _questions(course: Course, assignment: str, notebook: str) -> dict[str, str]:
    try:
        return questions(read_cells(course.released(assignment) / f"{notebook}.ipynb", ""))
    except CourseError:
        return {}


def _student_row(course: Course, marks: Marks, status: Status, folder: Path) -> StudentRow:
    paths = {
        name: course.feedback(marks.assignment, status.person.id) / f"{name}.html" for name in marks.notebooks
    }
    pages = {name: quote(os.path.relpath(path, folder)) for name, path in paths.items() if path.is_file()}
    return StudentRow(status.person, status.marks, status.state.replace(" ", "_"), pages)


def part_rows(marks: Marks, records: Mapping[str, SubmissionRecord]) -> list[PartRow]:
    """A mark that waits for a person is no zero: it is left out, of the part and of the rest alike."""
    settled = [
        {
            mark.cell: mark.score - mark.extra_credit if mark.score else 0.0
            for notebook in submission.notebooks.values()
            for mark in notebook.cells.values()
            if not mark.needs_manual_grade
        }
        for submission in marks.submissions.values()
    ]
    totals = [(fsum(own.values()), fsum(cell.maximum for cell in own)) for own in settled]
    followed = Counter(
        (notebook.name, name)
        for record in records.values()
        for notebook in record.notebooks
        for name, part in notebook.parts()
        if part.outcome == "follow_through"
    )
    rows = []
    for cell in marks.cells:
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
