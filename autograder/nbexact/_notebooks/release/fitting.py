"""Whether an assignment's source can be set as it is asked to be. It is known before anything changes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.decisions import Scheduled
from nbexact._book.facts import utc_now
from nbexact._errors import AuthorError, CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.release.request import Request, read_request
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import SubmittedCell, read_notebook


def require_fit(course: Course, book: Book, schedule: Scheduled | None) -> None:
    """Whatever cannot be read is passed over, as generating the assignment says what is wrong with it."""
    name, notebooks = book.assignment, {}
    for path in sorted(course.source(name).glob("*.ipynb")):
        with suppress(Refusal, OSError, AuthorError):
            cells = read_notebook(path).cells
            notebooks[path.stem] = cells, list(_picks(cells))
    picking = [notebook for notebook, (_, picks) in notebooks.items() if picks]
    if picking and not schedule:
        raise CourseError(
            f"{picking[0]}.ipynb has `pick`, which is for the site alone: a notebook is the same for "
            f"everyone. Run `nbexact release {name} --site`, or give each exercise a cell of its own."
        )
    untypable = [
        f"{cell.nbgrader.get('grade_id')} in {notebook}.ipynb"
        for notebook, (cells, _) in notebooks.items()
        for cell in cells
        if _needs_a_notebook(cell)
    ]
    if untypable and (picking or (schedule and schedule.minutes)):
        raise CourseError(
            f"{'An assignment with `pick`' if picking else 'A test'} is typed on a page, which has no place "
            f"for assert cells or the code that they test: {', '.join(untypable[:6])}. Ask for that code in "
            "an exercise, with Function, or set it in another assignment."
        )
    for notebook, (_, picks) in notebooks.items():
        asked = {(frozenset(each.listed), each.pick) for each in picks}
        before = {(frozenset(each.exercises), each.count) for each in book.picks if each.notebook == notebook}
        # After a release that was cut short, the gradebook may lack the picks that students have.
        was_cut_short = not before and not any(course.released(name).glob("*.ipynb"))
        if asked != before and not was_cut_short:
            require_unseen(course, book, f"have the `pick` cells of {notebook}.ipynb changed")


def _picks(cells: Sequence[SubmittedCell]) -> Iterator[Request]:
    for cell in cells:
        request = read_request({"cell_type": cell.cell_type, "source": cell.source})
        if request and request.pick:
            yield request


def _needs_a_notebook(cell: SubmittedCell) -> bool:
    """As `Outline.notebook_only` judges the released cell."""
    if cell.nbgrader.get("solution"):
        return cell.cell_type != "markdown"
    return bool(cell.nbgrader.get("grade"))


def require_unseen(course: Course, book: Book, change: str) -> None:
    name = book.assignment
    signs = {
        "it has been open on the site": timetable.has_opened(book, utc_now()),
        "it has submissions": bool(course.students(name)),
        "it is on the exchange": (course.exchange_folder / "outbound" / name).exists(),
        "it has handouts": course.handouts(name).exists(),
    }
    if sign := next((text for text, holds in signs.items() if holds), None):
        raise CourseError(
            f"{name} cannot {change}, as students may have seen it: {sign}. Copy {course.source(name)} "
            "to a new name, which gets new numbers, and release that."
        )
