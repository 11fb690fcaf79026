"""From the book to nbgrader: what its tables must hold, so that its pages and totals agree with ours."""

from collections.abc import Mapping
from dataclasses import replace

from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.marks import CellMark, NotebookMarks
from nbexact._book.scoring import mark_of
from nbexact._notebooks.nbgrader.gradebook.balance import BALANCE
from nbexact._notebooks.nbgrader.gradebook.entries import Entry, Grade, NotebookEntry


def image_of(book: Book, student: str, found: Entry | None) -> Entry | None:
    """`found` is what the tables hold. Work with no mark gets no rows, as nbgrader would count a zero."""
    mark, deadline = mark_of(book, student), lateness.deadline(book, student)
    if deadline and book.due:
        extension = (deadline - book.due).total_seconds()
    else:
        extension = found.extension if found else 0.0
    if mark is None:
        return found and replace(found, extension=extension)
    latest = mark.latest
    blank = all(each.record.refused and not each.by_hand for each in latest.notebooks.values())
    if found is None and blank and not mark.floors:
        return None
    pages = {name: _page(notebook) for name, notebook in latest.notebooks.items()}
    for name in {pick.notebook for pick in book.picks}:
        # The formgrader's lists add up a maximum from the cells that have a grade, so each needs one.
        for cell in [*(each.name for each in book.cells if each.notebook == name), BALANCE]:
            pages[name].grades.setdefault(cell, Grade(0.0, flagged=False))
    if mark.counted is not latest:
        # The formgrader shows the latest attempt. Its penalty makes the total that of the one on time.
        _spread_penalty(pages, latest.notebooks, latest.raw_score - mark.counted.score)
    return Entry(latest.timestamp, extension, pages)


def _page(marks: NotebookMarks) -> NotebookEntry:
    verdict = marks.attempt.verdict.notebooks.get(marks.name)
    return NotebookEntry(
        {name: _grade(mark) for name, mark in marks.cells.items()},
        dict(marks.comments),
        sorted(verdict.untouched) if verdict else [],
        marks.late_penalty or None,
        flagged=bool(marks.doubts),
    )


def _grade(mark: CellMark) -> Grade:
    if not mark.adjusted:
        return Grade(mark.auto_score, mark.manual_score, mark.extra_credit or None, bool(mark.waits))
    # nbgrader knows no adjustments, so the difference is extra credit, which counts only beside a score.
    auto = 0.0 if mark.earned is None else mark.auto_score
    return Grade(auto, mark.manual_score, round(mark.score - (mark.earned or 0), 6) or None, bool(mark.waits))


def _spread_penalty(
    pages: dict[str, NotebookEntry], notebooks: Mapping[str, NotebookMarks], total: float
) -> None:
    whole = sum(each.raw_score for each in notebooks.values())
    for name, page in pages.items():
        share = notebooks[name].raw_score / whole if whole else 1 / len(pages)
        page.penalty = round(total * share, 9) or None
