"""What decisions ask of grading, and whether an attempt's verdict has followed them."""

from collections.abc import Iterator
from dataclasses import replace

from nbexact._book.book import Book
from nbexact._book.by_hand import mark_cell
from nbexact._book.facts import Attempt, Ruling
from nbexact._book.marks import CellMark, SubmissionMarks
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
    accepted: dict[str, tuple[str, ...]] = {}
    for name, notebook in attempt.verdict.notebooks.items():
        marks = [mark_cell(book, attempt, cell, later=()) for cell in book.cells if cell.notebook == name]
        scored = {mark.cell.name: mark for mark in marks if mark.given and not mark.waits}
        already = attempt.verdict.ruling.accepted.get(name, ())
        found = [
            part
            for part, later in _wrong_answers(notebook.record)
            if part in scored and not all(_stands(scored.get(each), scored[part]) for each in later)
        ]
        if full := {part for part in (*already, *found) if part in scored and _is_full(scored[part])}:
            accepted[name] = tuple(sorted(full))
    return accepted


def _wrong_answers(record: NotebookRecord) -> Iterator[tuple[str, list[str]]]:
    """The grade id of each, with those of the wrong answers after it in its exercise."""
    for exercise in record.exercises:
        not_right = [part for part in exercise.parts if part.captured and part.outcome != "correct"]
        cells = [f"{exercise.name}-{part.name}" for part in not_right]
        for place, cell in enumerate(cells):
            yield cell, cells[place + 1 :]


def _stands(later: CellMark | None, accepted: CellMark) -> bool:
    """Whether a later part's score by hand needs no second look: it is full, or came with the acceptance."""
    if not (later and later.given and accepted.given):
        return False
    return _is_full(later) or later.given[0] is accepted.given[0]


def _is_full(mark: CellMark) -> bool:
    return (mark.manual_score or 0) >= mark.cell.maximum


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
