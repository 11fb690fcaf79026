"""Lay out a graded submission in `autograded/`, once its verdict is in the book.

The book changes first, because stock nbgrader skips whoever has a folder there. The draft folder goes last:
while it is left, the submission counts as still to grade, so the next run finishes one that was killed.
"""

import shutil
from pathlib import Path

import msgspec
from nbformat import NotebookNode

from nbexact._book.by_hand import finding_of
from nbexact._book.marks import CONFIRM, REPLACED, CellMark, Mark, NotebookMarks
from nbexact._catalogue import Text, number_text, say
from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.nbgrader.attempt_files import kept
from nbexact._notebooks.nbgrader.verdict_file import write_verdict_file
from nbexact._notebooks.submission.graded import Graded
from nbexact._notebooks.submission.scores import tell_markers
from nbexact._storage import write_whole


def as_file(notebook: NotebookNode) -> bytes:
    # A tenth of the time of nbformat's writer, which also validates what repair has made valid.
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1)


def save_files(assignment: Assignment, graded: Graded, mark: Mark) -> None:
    course, student = assignment.course, graded.submission.student
    destination = course.autograded(assignment.name, student)
    write_verdict_file(course.verdicts(assignment.name, student), assignment.name, mark.latest)
    replaces = graded.submission.is_latest and not graded.refused
    for name, marks in mark.latest.notebooks.items():
        if marks.attempt is not mark.latest.attempt:
            _copy_kept(assignment, marks, destination, graded.draft if replaces else destination)
        elif replaces:
            own = next(each for each in graded.notebooks if each.record.name == name)
            if notebook := own.notebook:
                _explain_confirmations(notebook, marks, course.language)
                if own.resources:
                    notebook = assignment.stages.after_save(notebook, own.resources)
                (graded.draft / f"{name}.ipynb").write_bytes(as_file(notebook))
    if not replaces:
        shutil.rmtree(graded.draft, ignore_errors=True)
    elif destination.exists():
        old = destination.with_name(f".{destination.name}.old")
        shutil.rmtree(old, ignore_errors=True)
        destination.rename(old)
        graded.draft.rename(destination)
        shutil.rmtree(old, ignore_errors=True)
    else:
        graded.draft.rename(destination)


def _copy_kept(assignment: Assignment, marks: NotebookMarks, present: Path, folder: Path) -> None:
    """The formgrader shows the earlier notebook whose mark stands."""
    attempt, file = marks.attempt, f"{marks.name}.ipynb"
    for origin in (kept(assignment.course, assignment.name, attempt.student, attempt.id)[1], present):
        if (origin / file).exists():
            write_whole(folder / file, (origin / file).read_bytes())
            return


def _explain_confirmations(notebook: NotebookNode, marks: NotebookMarks, language: str) -> None:
    """Say in the notebook, for the formgrader, why a manual mark is to be confirmed."""
    for name, mark in marks.cells.items():
        if mark.waits in (REPLACED, CONFIRM):
            tell_markers(notebook, name, say("report.again", why=_why_again(marks, mark)), language)


def _why_again(marks: NotebookMarks, mark: CellMark) -> Text:
    if mark.waits == REPLACED:
        return say("report.again_handed_in")
    if not (mark.given and mark.given[1].against):
        return say("report.again_earlier")
    points, worth = mark.given[1].against
    if worth != finding_of(marks.attempt, mark.cell).worth:
        return say("report.again_repriced")
    before, after = (number_text("–" if each is None else f"{each:g}") for each in (points, mark.auto_score))
    return say("report.again_rescored", old=before, new=after)
