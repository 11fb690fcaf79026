"""Put the class's answers to each question before the witness rule, and hold the marks that it names."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from nbexact._book.book import Book
from nbexact._book.in_force import Cell
from nbexact._book.marks import TOO_EARLY, WITNESS, CellMark, Mark, NotebookMarks, SubmissionMarks
from nbexact._book.witness import Hold, Reason, Showing, Testimony, hold_on, testimony_of
from nbexact._records import PartRecord


def testimonies(marks: Mapping[str, Mark]) -> dict[Cell, list[Testimony]]:
    """By question. Each student or team speaks once, by the attempt that they last handed in."""
    found = defaultdict(list)
    for student, mark in marks.items():
        for name, notebook in mark.latest.notebooks.items():
            # nbgrader's own scores were final before nbexact came.
            if notebook.attempt.verdict.inherited:
                continue
            parts = dict(notebook.record.parts())
            for cell, own in notebook.cells.items():
                if not own.cell.manual and own.cell.maximum:
                    found[name, cell].append(_testimony(student, notebook, own, parts.get(cell)))
    return found


def _testimony(student: str, notebook: NotebookMarks, mark: CellMark, part: PartRecord | None) -> Testimony:
    if part:
        return testimony_of(student, part)
    verdict = notebook.attempt.verdict.notebooks.get(notebook.name)
    finding = verdict.findings.get(mark.cell.name) if verdict else None
    if not verdict or not finding or not verdict.answers:
        return Testimony(student, Showing.NO_WORK)
    if finding.points is None or finding.doubt:
        return Testimony(student, Showing.IN_REVIEW)
    if finding.points >= finding.worth:
        return Testimony(student, Showing.PASSED)
    return Testimony(student, Showing.NO_WORK if mark.cell.commented in verdict.untouched else Showing.MISSED)


def find_holds(book: Book, marks: Mapping[str, Mark], to_come: int | None) -> dict[Cell, Hold]:
    """By question. One that comes after a held part waits with it, and is let go with it."""
    said, later = testimonies(marks), _later_parts(marks)
    holds: dict[Cell, Hold] = {}
    #: By question: the hold on an earlier part that reaches it.
    reached: dict[Cell, Hold] = {}
    for cell in ((each.notebook, each.name) for each in book.cells):
        if cell not in said or cell in book.in_force.adjustments:
            continue
        following = {name: said.get((cell[0], name), []) for name in later.get(cell, ())}
        own = hold_on(said[cell], to_come, following)
        hold = _firmer(own, reached.get(cell))
        if hold is None or _is_upheld(book, marks, cell, hold):
            continue
        holds[cell] = hold
        if own:
            for name, waiting in own.behind.items():
                behind = _behind(own, waiting, following[name])
                reached[cell[0], name] = _firmer(reached.get((cell[0], name)), behind) or behind
    return holds


def _later_parts(marks: Mapping[str, Mark]) -> dict[Cell, list[str]]:
    """By part: the grade ids of those that follow it in its exercise."""
    later: dict[Cell, list[str]] = {}
    for mark in marks.values():
        for name, notebook in mark.latest.notebooks.items():
            for exercise in notebook.record.exercises:
                cells = [f"{exercise.name}-{part.name}" for part in exercise.parts]
                for place, cell in enumerate(cells):
                    later.setdefault((name, cell), cells[place + 1 :])
    return later


def _behind(earlier: Hold, waiting: frozenset[str], said: list[Testimony]) -> Hold:
    reason = Reason.TOO_EARLY if earlier.reason is Reason.TOO_EARLY else Reason.BEHIND
    answers = sum(each.result is not Showing.NO_WORK for each in said)
    return Hold(reason, waiting, answers, sum(each.result is Showing.PASSED for each in said))


def _firmer(first: Hold | None, second: Hold | None) -> Hold | None:
    """A hold that needs a decision outranks one that will end by itself."""
    if first is None or (second and first.reason is Reason.TOO_EARLY):
        return second or first
    return first


def _is_upheld(book: Book, marks: Mapping[str, Mark], cell: Cell, hold: Hold) -> bool:
    upheld = book.in_force.upheld.get(cell)
    missed = {marks[student].latest.notebooks[cell[0]].attempt.id for student in hold.waiting}
    return upheld is not None and missed.isdisjoint(upheld.passed)


def held(student: str, mark: Mark, holds: Mapping[Cell, Hold]) -> Mark:
    own = {cell: hold for cell, hold in holds.items() if student in hold.waiting}
    if not own:
        return mark
    return Mark(_held(mark.latest, own), {grace: _held(each, own) for grace, each in mark.floors.items()})


def _held(marks: SubmissionMarks, holds: Mapping[Cell, Hold]) -> SubmissionMarks:
    notebooks = dict(marks.notebooks)
    for (name, cell), hold in holds.items():
        mark = notebooks[name].cells[cell]
        if mark.manual_score is None and not mark.waits and mark.score < mark.cell.maximum:
            mark = replace(mark, waits=TOO_EARLY if hold.reason is Reason.TOO_EARLY else WITNESS)
            notebooks[name] = replace(notebooks[name], cells={**notebooks[name].cells, cell: mark})
    return replace(marks, notebooks=notebooks)
