"""What decisions ask of grading, and whether an attempt's verdict has followed them."""

from collections.abc import Iterator
from dataclasses import replace

from nbexact._book.book import Book
from nbexact._book.by_hand import mark_cell
from nbexact._book.facts import Attempt, Ruling
from nbexact._book.marks import SubmissionMarks
from nbexact._records import NotebookRecord


def ruling_for(book: Book, student: str, attempt_id: str) -> Ruling:
    ruling = Ruling()
    for act in book.in_force.students[student].rulings:
        if act.attempt == attempt_id:
            getattr(ruling, act.what)[act.notebook] = act.choice
    for attempt in book.attempts.get(student, []):
        graded = attempt.verdict.ruling
        if attempt.id == attempt_id and (graded.files, graded.numbers) == (ruling.files, ruling.numbers):
            return replace(ruling, accepted=_accepted(book, attempt))
    return ruling


def _accepted(book: Book, attempt: Attempt) -> dict[str, tuple[str, ...]]:
    """The answers that a person has given full marks, where taking them as right may change later parts."""
    if not book.in_force.students[attempt.student].scores:
        return {}
    cells = {(cell.notebook, cell.name): cell for cell in book.cells}
    accepted: dict[str, tuple[str, ...]] = {}
    for name, notebook in attempt.verdict.notebooks.items():
        already = attempt.verdict.ruling.accepted.get(name, ())
        for part in {*already, *_upstream(notebook.record)}:
            if cell := cells.get((name, part)):
                mark = mark_cell(book, attempt, cell, later=())
                if mark.manual_score is not None and mark.manual_score >= cell.maximum and not mark.waits:
                    accepted[name] = tuple(sorted((*accepted.get(name, ()), part)))
    return accepted


def _upstream(record: NotebookRecord) -> Iterator[str]:
    """The grade ids of wrong answers that have other wrong answers after them."""
    for exercise in record.exercises:
        not_right = [part for part in exercise.parts if part.captured and part.outcome != "correct"]
        for part in not_right[:-1]:
            yield f"{exercise.name}-{part.name}"


def follows_decisions(book: Book, attempt: Attempt) -> bool:
    verdict = attempt.verdict
    ruling = ruling_for(book, attempt.student, attempt.id)
    return verdict.ruling == ruling and (verdict.inherited or verdict.team == book.team(attempt.student))


def own_penalties_hold(marks: SubmissionMarks) -> bool:
    """A course's own stages may set penalties in any way, so they must run again if lateness changes."""
    own = marks.attempt.verdict.penalties
    if own is None:
        return True
    return own.given_for == lateness_and_score(marks)


def lateness_and_score(marks: SubmissionMarks) -> tuple[float, float]:
    return marks.seconds_late, round(marks.raw_score, 6) if marks.seconds_late else 0.0
