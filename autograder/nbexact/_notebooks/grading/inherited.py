"""Whether a mark that nbgrader alone gave still holds."""

import filecmp
from pathlib import Path, PurePath

from nbexact._book.book import Book
from nbexact._book.marks import Mark
from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.submission.graded import Submission
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._notebooks.submission.template import Template


def still_holds(assignment: Assignment, book: Book, submission: Submission, mark: Mark) -> bool:
    """`autograded/` must show today's files, tests and points. It cannot show a solution's state."""
    attempt = mark.latest.attempt
    if not attempt.verdict.inherited or attempt.time != submission.timestamp or submission.listing is None:
        return False
    penalised = attempt.verdict.penalties or (book.policy.penalty and mark.latest.seconds_late)
    if penalised or any(template.exercises for template in assignment.templates):
        return False
    folder, files = (
        assignment.course.autograded(assignment.name, submission.student),
        submission.listing.files,
    )
    try:
        others = {file: path for file, path in files.items() if file.suffix != ".ipynb"} | assignment.masters
        return all(filecmp.cmp(path, folder / file, shallow=False) for file, path in others.items()) and all(
            _shows(template, files.get(file := PurePath(f"{template.name}.ipynb")), folder / file)
            for template in assignment.templates
        )
    except (FileNotFoundError, Refusal):
        return False


def _shows(template: Template, submitted: Path | None, autograded: Path) -> bool:
    if submitted is None:
        return not autograded.exists()
    handed_in, graded = (
        {cell.nbgrader.get("grade_id"): cell for cell in read_notebook(path).cells}
        for path in (submitted, autograded)
    )
    answers = {name: cell.source for name, cell in handed_in.items()}
    return all(
        name in graded
        and graded[name].nbgrader.get("points") == template.points.get(name)
        and graded[name].source == (slot.master if slot.locked else answers.get(name))
        for slot in template.slots
        if (name := slot.grade_id)
    )
