"""Drop a part of one assignment, give everyone its points, or take either back."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nbgrader.api import Gradebook

from nbexact._errors import CourseError
from nbexact._grading.status import ClassStatus, read_status
from nbexact._nbgrader.adjustments import Action, Adjustment, editing
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.gradebook.entries import read_entries
from nbexact._nbgrader.gradebook.marks import GradedCell, Marks
from nbexact._records import write_record

_SAID = {
    "drop": "dropped, except for those whose share of the marks would fall",
    "drop even if lower": "dropped for everyone",
    "give": "full points for everyone",
}


def adjust(course: Course, name: str, wishes: Mapping[str, Action | None]) -> list[str]:
    """`wishes` are by part, with None to take an adjustment back. Returns what to tell the instructor."""
    if not wishes:
        return list(_in_force(_sound_status(course, name)))
    course.require_source(name)
    with course.changing_marks(name):
        return _change(course, name, wishes)


def _sound_status(course: Course, name: str) -> ClassStatus:
    status = read_status(course, name)
    if status.problem:
        raise CourseError(status.problem)
    return status


def _change(course: Course, name: str, wishes: Mapping[str, Action | None]) -> list[str]:
    before = _sound_status(course, name)
    cells = {_find(before.marks, part): action for part, action in wishes.items()}
    with course.gradebook(name) as gradebook:
        with editing(course, name) as adjustments:
            parts = adjustments.by_cell
            for cell, action in cells.items():
                key = cell.notebook, cell.name
                if action:
                    extra = parts[key].extra if key in parts else _extra_credit(gradebook, name, cell)
                    parts[key] = Adjustment(*key, action, extra)
                elif key in parts:
                    _take_back(gradebook, name, cell, parts.pop(key))
                else:
                    raise CourseError(f"{cell.name} is neither dropped nor given: there is nothing to undo.")
            dropped = {key for key, part in parts.items() if part.action != "give"}
            if not any(c.maximum for c in before.marks.cells if (c.notebook, c.name) not in dropped):
                raise CourseError(f"That would leave {name} without any points. Use --give instead.")
            adjustments.parts = list(parts.values())
            if None in cells.values():
                # Only grading knows which of the reviews that the adjustment closed are to be opened.
                for student, own in before.students.items():
                    if own.record:
                        write_record(course.verdicts(name, student), replace(own.record, gradebook=""))
        gradebook.db.commit()
    after = read_status(course, name)
    grade = [f"Next: `nbexact grade {name}`, which opens its reviews again."] * (None in cells.values())
    return [*_in_force(after), *_effects(before, after), *grade]


def _find(marks: Marks, part: str) -> GradedCell:
    titles = {f"{cell.notebook}/{cell.name}": cell for cell in marks.cells}
    spellings = {part.casefold(), part.casefold().replace(".", "-")}
    found = [title for title, cell in titles.items() if spellings & {title.casefold(), cell.name.casefold()}]
    if len(found) == 1:
        return titles[found[0]]
    if found:
        raise CourseError(f"Several notebooks have {part!r}. Write one of: {', '.join(found)}.")
    names = [cell.name for cell in marks.cells]
    close = [name for name in names if part in name] or difflib.get_close_matches(part, names)
    advice = f"Did you mean {' or '.join(close)}?" if close else f"There are: {', '.join(names)}."
    raise CourseError(f"{marks.assignment} has no part or graded cell {part!r}. {advice}")


def _extra_credit(gradebook: Gradebook, name: str, cell: GradedCell) -> dict[str, float]:
    return {
        student: scores.extra
        for student, entry in read_entries(gradebook, name, None).items()
        for scores in entry.cells
        if scores.extra and (scores.notebook, scores.cell) == (cell.notebook, cell.name)
    }


def _take_back(gradebook: Gradebook, name: str, cell: GradedCell, adjustment: Adjustment) -> None:
    for notebook in gradebook.notebook_submissions(cell.notebook, name):
        for grade in (grade for grade in notebook.grades if grade.name == cell.name):
            grade.extra_credit = adjustment.extra.get(notebook.student.id)
            if grade.manual_score is None and (grade.auto_score or 0) < cell.maximum:
                grade.needs_manual_grade = True


def _in_force(status: ClassStatus) -> Iterator[str]:
    for part in status.adjustments.parts:
        yield f"{part.cell}: {_SAID[part.action]}."
    if not status.adjustments.parts:
        yield f"No part of {status.marks.assignment} is dropped or given."


def _effects(before: ClassStatus, after: ClassStatus) -> Iterator[str]:
    change = {
        student: round(own.marks.score - old.marks.score, 6)
        for student, own in after.students.items()
        if own.marks and (old := before.students.get(student)) and old.marks
    }
    fallen = [student for student, points in change.items() if points < 0]
    risen = sum(points > 0 for points in change.values())
    yield (
        f"Marks, still out of {after.marks.maximum:g}: {risen} rise, "
        f"{len(change) - risen - len(fallen)} stay, "
        f"{len(fallen)} fall{': ' * bool(fallen)}{', '.join(fallen)}."
    )
