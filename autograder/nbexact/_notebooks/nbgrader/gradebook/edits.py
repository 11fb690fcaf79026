"""From nbgrader to the book: whatever differs from the last image was done by someone else.

What a person did in the formgrader becomes a decision. Scores that another program gave become a verdict,
for which nothing vouches.
"""

from collections.abc import Iterator
from dataclasses import replace

import msgspec

from nbexact._book import decisions as acts
from nbexact._book.book import Book
from nbexact._book.by_hand import given_now
from nbexact._book.decisions import Act, Signature
from nbexact._book.facts import Attempt, AttemptVerdict, Finding, NotebookVerdict, OwnPenalties, attempt_id
from nbexact._book.marks import REPLACED, CellMark, NotebookMarks
from nbexact._book.scoring import mark_of
from nbexact._notebooks.nbgrader.gradebook.entries import Entry, Grade, NotebookEntry
from nbexact._records import NotebookRecord

FORMGRADER = "formgrader"


def take_in(book: Book, student: str, found: Entry | None, image: Entry | None) -> None:
    if found == image:
        return
    if found is None:
        book.attempts.pop(student, None)
        edits: list[Act] = [acts.Removed(student)]
    else:
        image = image or Entry(found.timestamp)
        regraded = _take_verdict(book, student, found, image)
        edits = list(_edits(book, student, found, image, regraded))
    if edits:
        book.decide(FORMGRADER, Signature.now(FORMGRADER), edits, FORMGRADER)


def _take_verdict(book: Book, student: str, found: Entry, image: Entry) -> bool:
    """Returns whether another program has graded the submission."""
    before, now = image.grades(), found.grades()
    changed = {cell for cell, grade in now.items() if grade.auto != before.get(cell, Grade()).auto}
    raised = {
        cell
        for cell, grade in now.items()
        if grade.flagged and grade.manual is None and not before.get(cell, Grade()).flagged
    }
    attempts = book.attempts.get(student, [])
    if not (changed or raised or (not attempts and any(each.manual is not None for each in now.values()))):
        return False

    mark = mark_of(book, student)
    is_shown = mark is not None and all(
        each.attempt is attempts[-1] and not each.record.refused for each in mark.latest.notebooks.values()
    )
    if is_shown and found.timestamp == image.timestamp:
        book.record(_amended(book, attempts[-1], found, changed, changed | raised))
    elif changed or not attempts:
        inherited = all(each.verdict.inherited for each in attempts)
        verdict = replace(verdict_from(book, found), inherited=inherited)
        book.record(Attempt(attempt_id("", found.timestamp), student, found.timestamp, "", verdict))
    return bool(changed)


def verdict_from(book: Book, entry: Entry) -> AttemptVerdict:
    grades, notebooks = entry.grades(), {}
    for name in book.notebooks:
        own = (cell for cell in book.cells if cell.notebook == name)
        findings = {cell.name: _finding(grades.get((name, cell.name), Grade()), cell.maximum) for cell in own}
        untouched = tuple(entry.pages.get(name, NotebookEntry()).untouched)
        notebooks[name] = NotebookVerdict(NotebookRecord(name), findings, untouched=untouched)
    penalties = {name: page.penalty for name, page in entry.pages.items() if page.penalty}
    return AttemptVerdict(notebooks, penalties=OwnPenalties(penalties) if penalties else None)


def _finding(grade: Grade, worth: float) -> Finding:
    flagged = grade.flagged and grade.manual is None and grade.auto is not None
    return Finding(grade.auto, worth, "flagged" if flagged else "")


def _amended(
    book: Book, attempt: Attempt, found: Entry, changed: set[tuple[str, str]], touched: set[tuple[str, str]]
) -> Attempt:
    """The same attempt, with the scores and flags that were put on these cells."""
    verdict, grades = attempt.verdict, found.grades()
    notebooks = dict(verdict.notebooks)
    for cell in (cell for cell in book.cells if (cell.notebook, cell.name) in touched):
        notebook = notebooks.get(cell.notebook) or NotebookVerdict(NotebookRecord(cell.notebook))
        old = notebook.findings.get(cell.name, Finding(None, cell.maximum))
        new = _finding(grades[cell.notebook, cell.name], old.worth)
        # What grading left to a person stays so, whatever score another program puts there.
        if not old.doubt or verdict.inherited:
            notebooks[cell.notebook] = replace(notebook, findings={**notebook.findings, cell.name: new})
    fingerprint = "" if changed else verdict.fingerprint
    return replace(attempt, verdict=replace(verdict, notebooks=notebooks, fingerprint=fingerprint))


def _edits(book: Book, student: str, found: Entry, image: Entry, regraded: bool) -> Iterator[Act]:
    if found.extension != image.extension:
        yield acts.Extended(student, "staff", seconds=found.extension)
    mark = mark_of(book, student)
    if mark is None:
        return
    for name, page in found.pages.items():
        marks, old = mark.latest.notebooks[name], image.pages.get(name, NotebookEntry())
        for cell, grade in page.grades.items():
            if cell not in marks.cells:
                # The student was not given this question, so nothing that is put there counts.
                continue
            before = old.grades.get(cell, Grade())
            if grade.extra != before.extra:
                yield acts.ExtraCredit(student, name, cell, grade.extra or 0.0)
            if score := _score(marks, marks.cells[cell], grade, before, regraded):
                yield score
        for cell in sorted({*page.comments, *old.comments}):
            if page.comments.get(cell) != old.comments.get(cell):
                text = page.comments.get(cell, "")
                yield acts.Commented(student, name, cell, marks.shown(cell), text, marks.beside(cell))
        if old.flagged and not page.flagged:
            yield from mark.latest.settling(name)


def _score(
    marks: NotebookMarks, mark: CellMark, grade: Grade, before: Grade, regraded: bool
) -> acts.Scored | None:
    if grade.manual != before.manual:
        score = given_now(marks, mark.cell, grade.manual, mark.comment)
    elif grade.flagged == before.flagged or (regraded and not grade.flagged):
        return None
    elif mark.given:
        # The formgrader's Resolve button, or a program that has asked for the score to be confirmed.
        last = mark.given[1]
        comment = "" if mark.waits == REPLACED else last.comment
        score = given_now(marks, mark.cell, last.points, comment, last.ticked)
    elif not grade.flagged and grade.auto is not None:
        score = given_now(marks, mark.cell, grade.auto)
    else:
        return None
    return msgspec.structs.replace(score, against=None) if grade.flagged else score
