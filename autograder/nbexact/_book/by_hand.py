"""Which of the scores and comments that people gave hold for an attempt.

Each was given for some work. It holds wherever that same answer is handed in, and nowhere else.
"""

from collections.abc import Collection, Iterable

from nbexact._book.book import Book
from nbexact._book.decisions import Decision, Scored
from nbexact._book.facts import Attempt, Finding, GradedCell
from nbexact._book.marks import CONFIRM, REFUSAL, REPLACED, WRITTEN, CellMark, NotebookMarks, shown
from nbexact._book.rubrics import Rubric


def mark_cell(book: Book, attempt: Attempt, cell: GradedCell, later: Collection[str]) -> CellMark:
    """`later` holds the ids of the attempts that came after this one."""
    finding, own = finding_of(attempt, cell), book.in_force.students[attempt.student]
    extra = own.extra_credit.get((cell.notebook, cell.name), 0.0)
    given, waits = _given(own.scores.get((cell.notebook, cell.name), []), attempt, cell, later)
    if given is None or given[1].points is None:
        unscored = WRITTEN if cell.manual else "flagged"
        waits = finding.doubt or (unscored if finding.points is None else "")
        score = 0.0 if finding.points is None else finding.points + extra
        comment = given[1].comment if given and not is_for_other_work(given[1], attempt, cell) else ""
        return CellMark(cell, score, finding.points, None, extra, waits, comment=comment)
    points, comment = score_and_comment(book, cell, given[1])
    comment = "" if waits == REPLACED else comment
    return CellMark(cell, points + extra, finding.points, points, extra, waits, comment=comment, given=given)


def given_now(
    marks: NotebookMarks,
    cell: GradedCell,
    points: float | None,
    comment: str = "",
    ticked: tuple[str, ...] = (),
) -> Scored:
    """A score for the work that these marks are of."""
    finding, student = finding_of(marks.attempt, cell), marks.attempt.student
    against = finding.points, finding.worth
    return Scored(student, cell.notebook, cell.name, marks.shown(cell.name), against, points, comment, ticked)


def finding_of(attempt: Attempt, cell: GradedCell) -> Finding:
    notebook = attempt.verdict.notebooks.get(cell.notebook)
    if notebook and cell.name in notebook.findings:
        return notebook.findings[cell.name]
    return Finding(None, cell.maximum, REFUSAL if notebook and notebook.record.refused else "")


def is_for_other_work(score: Scored, attempt: Attempt, cell: GradedCell) -> bool:
    """Whether the attempt holds another answer than the one that the score was given for."""
    return not score.shown.is_same_work(shown(attempt, cell.notebook, cell.name))


def _given(
    scores: list[tuple[Decision, Scored]], attempt: Attempt, cell: GradedCell, later: Collection[str]
) -> tuple[tuple[Decision, Scored] | None, str]:
    """The score that counts, and why it must be confirmed, if it must."""
    finding = finding_of(attempt, cell)
    for decision, score in reversed(scores):
        if not is_for_other_work(score, attempt, cell):
            return (decision, score), "" if score.against == (finding.points, finding.worth) else CONFIRM
    # A score for earlier work counts until a person has looked, so that handing in again undoes no sanction.
    for decision, score in reversed(scores):
        if score.shown.attempt not in later:
            is_full_anyway = score.points == finding.points == cell.maximum
            return (None, "") if is_full_anyway else ((decision, score), REPLACED)
    return None, ""


def score_and_comment(book: Book, cell: GradedCell, score: Scored) -> tuple[float, str]:
    """A score that came from a rubric follows the rubric as it is now."""
    points = score.points or 0.0
    if not score.ticked:
        return points, score.comment
    rubric = book.in_force.rubrics.get((cell.notebook, cell.name), Rubric())
    points = rubric.score(score.ticked, points, cell.maximum)
    explanation = rubric.explanation(score.ticked, points < cell.maximum, book.language)
    return points, paragraphs([explanation, score.comment])


def comments(book: Book, attempt: Attempt, notebook: str, marks: Iterable[CellMark]) -> dict[str, str]:
    """By answer cell: what was typed in the formgrader, with the comments of the scores beside it."""
    of_scores: dict[str, list[str]] = {}
    for mark in marks:
        if mark.comment and mark.cell.commented:
            of_scores.setdefault(mark.cell.commented, []).append(mark.comment)
    texts = {cell: paragraphs(each) for cell, each in of_scores.items()}
    for (name, cell), typed in book.in_force.students[attempt.student].comments.items():
        if name != notebook:
            continue
        here = shown(attempt, notebook, cell)
        if last := next((each for each in reversed(typed) if each.shown.is_same_work(here)), None):
            text, present = last.text, of_scores.get(cell, [])
            for gone in (each for each in last.over if each not in present):
                text = without(text, gone)
            texts[cell] = paragraphs([text, *(each for each in present if each not in last.over)])
    return {cell: text for cell, text in sorted(texts.items()) if text}


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(text for text in texts if text))


def without(text: str, paragraph: str) -> str:
    return f"\n\n{text}\n\n".replace(f"\n\n{paragraph}\n\n", "\n\n", 1).strip("\n")
