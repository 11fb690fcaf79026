"""Work out a student's mark from their attempts and what was decided about them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from nbexact._book import by_hand, lateness
from nbexact._book.adjustments import adjusted
from nbexact._book.book import Book
from nbexact._book.facts import Attempt, NotebookVerdict
from nbexact._book.marks import (
    KEPT,
    LATENESS,
    UNCHECKED,
    UNGRADED,
    CellMark,
    Mark,
    NotebookMarks,
    SubmissionMarks,
    key_of,
)
from nbexact._catalogue import say
from nbexact._records import Note, NotebookRecord


def mark_of(book: Book, student: str) -> Mark | None:
    """The mark of the work that is filed under this id, if there is any."""
    attempts = book.attempts.get(student)
    if not attempts:
        return None
    latest = _marks(book, attempts, len(attempts) - 1)
    if lateness.is_unknown(book, student, latest.timestamp):
        latest = _with_unknown_lateness(book, latest)
    floors = {}
    for grace in lateness.graces(book, student, latest.seconds_late):
        places = [n for n, each in enumerate(attempts[:-1]) if is_on_time(book, student, each.time, grace)]
        if places and not (earlier := _marks(book, attempts, places[-1])).refused:
            floors[grace] = earlier
    return Mark(latest, floors)


def totals(book: Book) -> dict[str, float]:
    """The mark of each student who has one, final or not."""
    marks = {student: mark_of(book, student) for student in sorted(book.attempts)}
    return {each: round(m.counted.score, 6) for each, m in marks.items() if m and not m.counted.refused}


def _with_unknown_lateness(book: Book, marks: SubmissionMarks) -> SubmissionMarks:
    first = marks.notebooks[book.notebooks[0]]
    if (first.attempt.id, first.name, LATENESS) in book.in_force.students[marks.attempt.student].settled:
        return marks
    doubt = Note("review", LATENESS, say("waiting.lateness"))
    return replace(
        marks, notebooks={**marks.notebooks, first.name: replace(first, doubts=(*first.doubts, doubt))}
    )


def is_on_time(book: Book, student: str, time: datetime | None, grace: float = 0) -> bool:
    if time is None or time in book.in_force.students[student].wrong_times:
        return False
    return lateness.seconds_late(book, student, time) <= grace


def _marks(book: Book, attempts: Sequence[Attempt], index: int) -> SubmissionMarks:
    """The mark of one attempt. A notebook of it that could not be graded is taken from an earlier one."""
    attempt, student = attempts[index], attempts[index].student
    places = {name: _last_graded(attempts, index, name) for name in book.notebooks}
    cells = {}
    for cell in book.cells_for(student):
        place = places[cell.notebook]
        later = [each.id for each in attempts[place + 1 :]]
        cells[cell.notebook, cell.name] = by_hand.mark_cell(book, attempts[place], cell, later)
    cells |= adjusted(cells, book.in_force.adjustments)

    # Handing in something that cannot be graded does not make the earlier work late.
    time = attempts[max(places.values(), default=index)].time
    seconds = lateness.seconds_late(book, student, time)
    notebooks = {}
    for name, place in places.items():
        own = {cell: mark for (notebook, cell), mark in cells.items() if notebook == name}
        marks = _notebook_marks(book, attempt, attempts[place], name, own)
        penalty = _penalty(book, attempt, marks, seconds)
        notebooks[name] = replace(marks, late_penalty=penalty) if penalty else marks
    whole = SubmissionMarks(attempt, time, seconds, 0, notebooks)
    # Work that earns nothing, even with free days, spends none.
    return replace(whole, free_days=lateness.free_days_used(book, student, seconds)) if whole.score else whole


def _penalty(book: Book, attempt: Attempt, marks: NotebookMarks, seconds: float) -> float:
    own = attempt.verdict.penalties
    if own and marks.name in own.by_notebook:
        return own.by_notebook[marks.name]
    return lateness.penalty(book, attempt.student, marks.raw_score, seconds)


def _last_graded(attempts: Sequence[Attempt], index: int, notebook: str) -> int:
    """The place of the last attempt up to this one in which the notebook was graded, or else this one's."""
    for place in range(index, -1, -1):
        verdict = attempts[place].verdict
        found = verdict.notebooks.get(notebook)
        if found is None or why_ungraded(found.record):
            continue
        # nbgrader gives zeros for a notebook that is missing, so its zeros are nothing to fall back on.
        if place == index or not verdict.inherited or any(each.points for each in found.findings.values()):
            return place
    return index


def why_ungraded(record: NotebookRecord) -> Note | None:
    return next((note for note in record.notes if note.level == "refusal" or note.cause == "absent"), None)


def _record(attempt: Attempt, notebook: str) -> NotebookRecord:
    return attempt.verdict.notebooks.get(notebook, NotebookVerdict(NotebookRecord(notebook))).record


def _notebook_marks(
    book: Book, attempt: Attempt, source: Attempt, name: str, cells: Mapping[str, CellMark]
) -> NotebookMarks:
    """`source` is the attempt whose notebook counts for `attempt`."""
    record, settled = _record(source, name), book.in_force.students[attempt.student].settled
    doubts = [
        note
        for note in record.notes
        if _is_open(note, cells) and (source.id, name, key_of(note)) not in settled
    ]
    if source is not attempt:
        why = why_ungraded(_record(attempt, name))
        kept = Note("review", KEPT, say("notes.kept", why=why.text if why else ""))
        record = replace(record, notes=(kept, *record.notes))
        if (attempt.id, name, KEPT) not in settled:
            doubts.insert(0, kept)
    comments = by_hand.comments(book, source, name, cells.values())
    return NotebookMarks(name, source, record, cells, comments, tuple(doubts))


def _is_open(note: Note, cells: Mapping[str, CellMark]) -> bool:
    """Whether the note is a doubt about a whole notebook that its scores do not answer."""
    if note.level == "refusal" or note.cause in (*UNGRADED, UNCHECKED):
        # No automatic score can be trusted, so giving every question its score settles it.
        unscored = [mark for mark in cells.values() if mark.manual_score is None]
        return len(unscored) == len(cells) or not all(mark.adjusted for mark in unscored)
    return note.level == "review" and note.cell not in cells
