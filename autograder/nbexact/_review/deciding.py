"""Make and undo decisions: each changes the gradebook or the rulings, and is entered in the ledger."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import fsum

from nbexact._grading.rulings import files_digest, in_force, write_rulings
from nbexact._grading.submission import read_timestamp
from nbexact._nbgrader.gradebook.manual import Place
from nbexact._records import Ruling
from nbexact._review import work
from nbexact._review.cases import WHOLE, Group
from nbexact._review.desk import Declined, Desk, Question, without
from nbexact._review.ledger import (
    FILE,
    Change,
    Decision,
    Edit,
    Mark,
    Rubric,
    Ruled,
    Signature,
    Ticks,
    read_ledger,
)
from nbexact._storage import store


def settle(
    desk: Desk,
    group: Group,
    students: Sequence[str],
    remedy: str,
    scores: Mapping[Place, float],
    comment: str,
    by: Signature,
) -> Decision:
    """`scores` is what each cell gets, where the remedy gives a score."""
    marks: dict[Place, Mark] = {}
    for student in students:
        places = group.cases[student]
        if places[0] not in desk.marks.grades:
            desk.marks.enter(student, read_timestamp(desk.course, work.listing(desk, student)))
        told: set[str | None] = set()
        lost = [place for place in places if scores[place] < round(desk.question(place).maximum, 6)]
        for place in places:
            mark = Mark(scores[place])
            if remedy in ("keep", "automatic"):
                mark = _kept(desk, place) if remedy == "keep" else _automatic(desk, place)
            # Once beside each answer (that lost points, if any did), and once in all for a whole notebook.
            beside = None if group.likeness.sort in WHOLE else desk.question(place).commented
            if comment and beside not in told and place in (lost or places):
                told.add(beside)
                mark = replace(mark, comment=f"{mark.comment}\n\n{comment}".strip())
                if mark.ticks:
                    remark = f"{mark.ticks.remark}\n\n{comment}".strip()
                    mark = replace(mark, ticks=replace(mark.ticks, remark=remark))
            marks[place] = mark
    return _enter(desk, remedy, group.likeness.sort, by, changes=_give(desk, marks))


def shared_out(desk: Desk, places: Sequence[Place], share: float) -> dict[Place, float]:
    """This share of the cells' points. It first covers what they earned, and then what they lack."""
    maxima = [desk.question(place).maximum for place in places]
    earned = [(row.auto or 0) if (row := desk.marks.grades.get(place)) else 0 for place in places]
    total = share * fsum(maxima)
    low, high = (earned, maxima) if total > fsum(earned) else ([0.0] * len(places), earned)
    gaps = [top - bottom for bottom, top in zip(low, high, strict=True)]
    part = (total - fsum(low)) / (fsum(gaps) or 1)
    points = [round(bottom + part * gap, 6) for bottom, gap in zip(low, gaps, strict=True)]
    # The widest takes what rounding leaves, so that they add up to the total that was typed.
    widest = gaps.index(max(gaps))
    points[widest] = round(points[widest] + total - fsum(points), 6)
    return dict(zip(places, points, strict=True))


def _kept(desk: Desk, place: Place) -> Mark:
    """As a manual score, since grading again would raise the same doubt about an automatic one."""
    score = desk.marks.grades[place].score
    return replace(desk.mark(place), score=score, flagged=score is None)


def _automatic(desk: Desk, place: Place) -> Mark:
    """Without the manual score, whatever grading had doubted is in doubt again."""
    record, cells = desk.record(place.student, place.notebook), list(desk.templates[place.notebook].points)
    doubted = {n.cell if n.cell in cells else cells[0] for n in record.notes if n.level == "review"}
    return Mark(None, desk.marks.grades[place].auto is None or place.cell in doubted)


def mark_written(desk: Desk, place: Place, ticks: Ticks, by: Signature) -> Decision:
    question = desk.question(place)
    mark = desk.rubric(question).mark(ticks, question.maximum, desk.course.language)
    return _enter(desk, "written", "written", by, changes=_give(desk, {place: mark}))


def _give(desk: Desk, marks: Mapping[Place, Mark]) -> tuple[Change, ...]:
    changes = tuple(
        Change(*place, desk.mark(place), mark, desk.handed_in(place.student), work.answer_digest(desk, place))
        for place, mark in marks.items()
    )
    for change in changes:
        _write(desk, change.place, change.before.comment, change.after)
    return changes


def _write(desk: Desk, place: Place, old_comment: str, mark: Mark) -> None:
    """What others wrote in the comment stays."""
    desk.marks.give(place, mark.score, mark.flagged)
    if (cell := desk.question(place).commented) and mark.comment != old_comment:
        text = f"{without(desk.comment(place), old_comment)}\n\n{mark.comment}".strip()
        desk.marks.comment(place._replace(cell=cell), desk.marks.grades[place].page, text)


def choose(desk: Desk, group: Group, files: Mapping[str, str], by: Signature) -> Decision:
    """`files` gives each student's notebook."""
    name, now = group.likeness.notebook, _rulings(desk, files)
    after = {s: replace(now[s], files=now[s].files | {name: file}) for s, file in files.items()}
    return _enter(desk, "choose", group.likeness.sort, by, rulings=_rule(desk, after))


def renumber(desk: Desk, group: Group, ids: Mapping[str, str], by: Signature) -> Decision:
    """`ids` gives the id on whose numbers each student is marked."""
    name, now = group.likeness.notebook, _rulings(desk, ids)
    after = {s: replace(now[s], numbers=now[s].numbers | {name: typed}) for s, typed in ids.items()}
    return _enter(desk, "renumber", group.likeness.sort, by, rulings=_rule(desk, after))


def _rulings(desk: Desk, students: Iterable[str]) -> dict[str, Ruling]:
    found = {}
    for student in students:
        if (files := files_digest(work.listing(desk, student))) != desk.handed_in(student):
            raise Declined("grade_first")
        found[student] = replace(in_force(desk.rulings.get(student), files), handed_in=files)
    return found


def _rule(desk: Desk, after: Mapping[str, Ruling]) -> tuple[Ruled, ...]:
    ruled = tuple(Ruled(student, desk.rulings.get(student, Ruling()), new) for student, new in after.items())
    desk.rulings = {student: each for student, each in {**desk.rulings, **after}.items() if each.handed_in}
    write_rulings(desk.course, desk.name, desk.rulings)
    return ruled


def edit_rubric(desk: Desk, question: Question, rubric: Rubric, by: Signature) -> Decision:
    edit = Edit(question.id, desk.rubric(question), rubric)
    _set_rubric(desk, question, rubric)
    return _enter(desk, "rubric", "written", by, edit=edit)


def _set_rubric(desk: Desk, question: Question, rubric: Rubric) -> None:
    """Every mark that came from it follows, and so does every mark that an undo could bring back."""

    shift = desk.rubric(question).start(question.maximum) - rubric.start(question.maximum)

    def again(mark: Mark) -> Mark:
        if not (ticks := mark.ticks):
            return mark
        if not ticks.items:
            # A score that was only typed stays, wherever the rubric now starts.
            ticks = replace(ticks, adjustment=ticks.adjustment + shift)
        return rubric.mark(ticks, question.maximum, desk.course.language, mark.flagged)

    desk.ledger.rubrics[question.id] = rubric
    overruled = set()
    for place in map(question.of, desk.aliases):
        if not desk.stands(place):
            overruled.add(place)
        elif (mark := desk.mark(place)) != again(mark):
            _write(desk, place, mark.comment, again(mark))
    for change in (change for decision in desk.ledger.decisions for change in decision.changes):
        if change.place == question.of(change.student) and change.place not in overruled:
            change.before, change.after = again(change.before), again(change.after)


def undo(desk: Desk, decision: Decision, by: Signature) -> None:
    """A cell that the formgrader has given another score since is left alone."""
    if decision.undone:
        raise Declined("undone_already", by=decision.undone.by)
    for later in reversed(desk.ledger.decisions[decision.number :]):
        if not later.undone and _touched(later) & _touched(decision):
            raise Declined("undo_later_first", number=later.number, by=later.made.by)
    ours = [
        c for c in decision.changes if desk.stands(c.place) and f"{c.notebook}/{c.cell}" in desk.questions
    ]
    for change in ours:
        before, place = change.before, change.place
        if before.score is None:
            # The answer may be another one by now, with or without a doubt of its own.
            same = change.answer == work.answer_digest(desk, place)
            flagged = before.flagged if same else _automatic(desk, place).flagged
            flagged |= bool(desk.record(place.student, place.notebook).kept) and desk.mark(place).flagged
        else:
            flagged = before.flagged or desk.mark(place).flagged
            flagged |= change.handed_in != desk.handed_in(place.student)
        _write(desk, place, change.after.comment, replace(before, flagged=flagged))
    if decision.rulings:
        _rule(desk, {each.student: each.before for each in decision.rulings})
    if decision.edit and decision.edit.question in desk.questions:
        _set_rubric(desk, desk.questions[decision.edit.question], decision.edit.before)
    decision.undone, decision.left = by, len(decision.changes) - len(ours)
    _save(desk)


def _touched(decision: Decision) -> set[object]:
    rubric = [("rubric", decision.edit.question)] if decision.edit else []
    return {*(c.place for c in decision.changes), *(each.student for each in decision.rulings), *rubric}


def _enter(
    desk: Desk,
    action: str,
    sort: str,
    by: Signature,
    changes: tuple[Change, ...] = (),
    rulings: tuple[Ruled, ...] = (),
    edit: Edit | None = None,
) -> Decision:
    decision = Decision(len(desk.ledger.decisions) + 1, action, sort, by, changes, rulings, edit)
    desk.ledger.decisions.append(decision)
    _save(desk)
    return decision


def _save(desk: Desk) -> None:
    """The ledger first, so that no mark is given without a trace. It is put back if the gradebook refuses."""
    path = desk.course.reviews(desk.name) / FILE
    before = read_ledger(path)
    store(path, desk.ledger)
    try:
        desk.marks.commit()
    except BaseException:
        store(path, before)
        raise
