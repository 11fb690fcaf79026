"""A student may question the mark of a part, and a marker replies.

Asking changes nothing of the mark: one that was final stays final, and goes on to exports and an LMS. So an
appeal is no doubt, and whatever lists the work that waits for a person lists the appeals beside the doubts.
"""

from typing import Literal

from nbexact._book.book import Book
from nbexact._book.decisions import Appealed
from nbexact._book.in_force import Appeal, Cell

#: The characters of one appeal, and the appeals of one student or team on one assignment.
LONGEST, MOST = 2000, 10
Obstacle = Literal["unknown_part", "empty", "too_long", "already_open", "too_many"]


def appeals_of(book: Book, student: str) -> list[Appeal]:
    """Oldest first. `student` is the id under which the work is filed."""
    own = book.in_force.students.get(student)
    return own.appeals if own else []


def open_appeals(book: Book) -> list[Appeal]:
    """Those with no reply, on parts that the assignment still has."""
    cells = _cells(book)
    found = (appeal for student in sorted(book.in_force.students) for appeal in appeals_of(book, student))
    return [appeal for appeal in found if appeal.reply is None and appeal.cell in cells]


def appeals_left(book: Book, student: str) -> int:
    """One that a marker has undone counts too, or there would be no end to them."""
    acts = (act for decision in book.decisions for act in decision.acts)
    return max(0, MOST - sum(isinstance(act, Appealed) and act.student == student for act in acts))


def obstacle(book: Book, asked: Appealed) -> Obstacle | None:
    """Why this appeal cannot be made, if it cannot."""
    cell = asked.notebook, asked.cell
    if cell not in _cells(book):
        return "unknown_part"
    if not asked.text.strip():
        return "empty"
    if len(asked.text) > LONGEST:
        return "too_long"
    if any(each.cell == cell and each.reply is None for each in appeals_of(book, asked.student)):
        return "already_open"
    return None if appeals_left(book, asked.student) else "too_many"


def _cells(book: Book) -> set[Cell]:
    return {(cell.notebook, cell.name) for cell in book.cells}
