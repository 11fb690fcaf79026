"""Drop a part of one assignment, give everyone its points, or take either back."""

import difflib
from collections.abc import Iterator, Mapping

from nbexact._book.book import Book
from nbexact._book.decisions import Adjusted, Adjustment, Signature
from nbexact._book.facts import GradedCell
from nbexact._book.scoring import totals
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing, read_book
from nbexact._student.identity import login_name

_SAID = {
    "drop": "dropped, except for those whose share of the marks would fall",
    "drop even if lower": "dropped for everyone",
    "give": "full points for everyone",
}


def adjust(course: Course, name: str, wishes: Mapping[str, Adjustment | None]) -> list[str]:
    """`wishes` are by part, with None to take an adjustment back. Returns what to tell the instructor."""
    if not wishes:
        return list(_in_force(read_book(course, name)))
    course.require_source(name)
    with course.changing_marks(name), changing(course, name) as book:
        before, acts = totals(book), []
        for part, how in wishes.items():
            cell = _find(book, part)
            if how is None and (cell.notebook, cell.name) not in book.in_force.adjustments:
                raise CourseError(f"{cell.name} is neither dropped nor given: there is nothing to undo.")
            acts.append(Adjusted(cell.notebook, cell.name, how))
        book.decide("adjust", Signature.now(login_name()), acts)
        dropped = {cell for cell, how in book.in_force.adjustments.items() if how != "give"}
        for student in {*book.attempts, *map(book.holder, book.people)} or [""]:
            kept = (cell for cell in book.cells_for(student) if (cell.notebook, cell.name) not in dropped)
            if not any(cell.maximum for cell in kept):
                whose = " for some students" if book.picks else ""
                raise CourseError(f"That would leave {name} without any points{whose}. Use --give instead.")
        return [*_in_force(book), _effects(book, before)]


def _find(book: Book, part: str) -> GradedCell:
    titles = {f"{cell.notebook}/{cell.name}": cell for cell in book.cells}
    spellings = {part.casefold(), part.casefold().replace(".", "-")}
    found = [title for title, cell in titles.items() if spellings & {title.casefold(), cell.name.casefold()}]
    if len(found) == 1:
        return titles[found[0]]
    if found:
        raise CourseError(f"Several notebooks have {part!r}. Write one of: {', '.join(found)}.")
    names = [cell.name for cell in book.cells]
    close = [name for name in names if part in name] or difflib.get_close_matches(part, names)
    advice = f"Did you mean {' or '.join(close)}?" if close else f"There are: {', '.join(names)}."
    raise CourseError(f"{book.assignment} has no part or graded cell {part!r}. {advice}")


def _in_force(book: Book) -> Iterator[str]:
    for (_, cell), how in book.in_force.adjustments.items():
        yield f"{cell}: {_SAID[how]}."
    if not book.in_force.adjustments:
        yield f"No part of {book.assignment} is dropped or given."


def _effects(book: Book, before: Mapping[str, float]) -> str:
    after = totals(book)
    risen = [student for student in after if after[student] > before[student]]
    fallen = [student for student in after if after[student] < before[student]]
    counts = f"{len(risen)} rise, {len(after) - len(risen) - len(fallen)} stay, {len(fallen)} fall"
    names = f": {', '.join(fallen)}" if fallen else ""
    return f"Marks, still out of {book.maximum:g}: {counts}{names}."
