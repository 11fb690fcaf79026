"""What each remedy lays down in the book."""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum

from nbexact._book import decisions as acts
from nbexact._book.by_hand import given_now, paragraphs
from nbexact._book.decisions import Act
from nbexact._book.marks import REPLACED
from nbexact._web.desk.desk import Desk, Paper, Place, Question


def score(
    desk: Desk, place: Place, points: float | None, comment: str = "", ticked: tuple[str, ...] = ()
) -> Act:
    return given_now(
        desk.notebook(place.paper, place.notebook), desk.question(place).graded, points, comment, ticked
    )


def scoring(
    desk: Desk, places: Sequence[Place], scores: Mapping[Place, float], comment: str, once: bool
) -> Iterator[Act]:
    """The comment stands beside each answer that loses points, or `once` in all."""
    lost = [place for place in places if scores[place] < round(desk.question(place).maximum, 6)]
    commented = (lost or places)[: 1 if once else None]
    for place in places:
        yield score(desk, place, scores[place], comment if place in commented else "")


def keeping(desk: Desk, places: Sequence[Place], comment: str) -> Iterator[Act]:
    """The present scores become manual ones, with the comments that were given with them."""
    for place in places:
        mark = desk.mark(place)
        if mark.given:
            last = mark.given[1]
            yield score(desk, place, last.points, paragraphs([last.comment, comment]), last.ticked)
        elif mark.auto_score is not None:
            yield score(desk, place, mark.auto_score, comment)
        if mark.waits == REPLACED:
            yield from _earlier_comment(desk, place)


def _earlier_comment(desk: Desk, place: Place) -> Iterator[Act]:
    """What was typed in the formgrader beside the earlier answer explains the score that is kept."""
    student, cell = place.paper.student, desk.question(place).graded.commented or ""
    typed = desk.book.in_force.students[student].comments.get((place.notebook, cell))
    if typed:
        shown = desk.notebook(place.paper, place.notebook).shown(cell)
        yield acts.Commented(student, place.notebook, cell, shown, typed[-1].text, typed[-1].over)


def settling(desk: Desk, place: Place, causes: Sequence[str], comment: str) -> Iterator[Act]:
    """Closes these doubts about a whole notebook, and changes no score. `place` is its first question."""
    marks = desk.notebook(place.paper, place.notebook)
    yield from (
        act for act in desk.marks(place.paper).settling(place.notebook) if act.cause.split()[0] in causes
    )
    if comment and (cell := desk.question(place).graded.commented):
        text = paragraphs([desk.comment(place), comment])
        yield acts.Commented(
            place.paper.student, place.notebook, cell, marks.shown(cell), text, marks.beside(cell)
        )


def upholding(desk: Desk, question: Question) -> Act:
    places = (question.of(paper) for paper in desk.papers.values() if desk.was_asked(paper, question))
    passed = [place for place in places if (desk.mark(place).auto_score or 0) >= question.maximum]
    attempts = tuple(desk.notebook(place.paper, place.notebook).attempt.id for place in passed)
    return acts.Upheld(question.notebook, question.cell, attempts)


def ruling(desk: Desk, paper: Paper, notebook: str, remedy: str, choice: str) -> Act:
    attempt = desk.notebook(paper, notebook).attempt
    return acts.Ruled(
        paper.student, attempt.id, notebook, "files" if remedy == "choose" else "numbers", choice
    )


def shared_out(desk: Desk, places: Sequence[Place], share: float) -> dict[Place, float]:
    """This share of the cells' points. It first covers what they earned, and then what they lack."""
    maxima = [desk.question(place).maximum for place in places]
    earned = [desk.mark(place).auto_score or 0.0 for place in places]
    total = share * fsum(maxima)
    low, high = (earned, maxima) if total > fsum(earned) else ([0.0] * len(places), earned)
    gaps = [top - bottom for bottom, top in zip(low, high, strict=True)]
    part = (total - fsum(low)) / (fsum(gaps) or 1)
    points = [round(bottom + part * gap, 6) for bottom, gap in zip(low, gaps, strict=True)]
    # The widest takes what rounding leaves, so that they add up to the total that was typed.
    widest = gaps.index(max(gaps))
    points[widest] = round(points[widest] + total - fsum(points), 6)
    return dict(zip(places, points, strict=True))
