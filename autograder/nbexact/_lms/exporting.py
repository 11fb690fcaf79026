"""Marks as our own CSV or JSON, each beside its status."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbexact._grading.status import ClassStatus, Status, read_status
from nbexact._lms.account import Account
from nbexact._lms.roster import open_roster
from nbexact._lms.sheet import as_text, encode
from nbexact._lms.term import TermRow, read_weights, term_rows
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.gradebook.marks import CellMark, Marks, Person
from nbexact._nbgrader.outputs import Output
from nbexact._student.layout import check_id

JSON_VERSION = 1
_PERSON = ("student_id", "last_name", "first_name", "email", "status", "timestamp")
_TOTALS = ("raw_score", "late_penalty", "score", "max_score")


def export_marks(
    course: Course, assignment: str, form: str, roster_path: Path | None, output: Output
) -> Account:
    status = read_status(course, assignment)
    marks = status.marks
    roster = open_roster(course, assignment, roster_path) if roster_path else None
    account = roster.account() if roster else Account()
    everyone = _with_roster(course, status, roster.people if roster else {})
    _warn(status, account)
    output.write(_csv(marks, everyone) if form == "csv" else _json(marks, everyone))
    marked = sum(result.marks is not None for result in everyone)
    account.done += [f"Students with a mark: {marked} of {len(everyone)}.", f"Wrote {output.path}."]
    return account


def export_term(
    course: Course,
    assignments: Sequence[str],
    form: str,
    roster_path: Path | None,
    output: Output,
    weighed: Sequence[str],
    drop: int,
) -> Account:
    classes = [read_status(course, name) for name in assignments]
    roster = open_roster(course, assignments[0], roster_path) if roster_path else None
    account, weights = roster.account() if roster else Account(), read_weights(weighed, classes)
    listed = _with_roster(course, classes[0], roster.people if roster else {})
    rows = term_rows(classes, {own.person.id: own.person for own in listed}, weights, drop)
    for status in classes:
        _warn(status, own := Account())
        account.warnings += [f"{status.marks.assignment}: {line}" for line in own.warnings]
        account.problems += [f"{status.marks.assignment}: {line}" for line in own.problems]
    maxima = {each.marks.assignment: _tidy(each.marks.maximum) for each in classes}
    students = list(map(_term_summary, rows))
    if form == "csv":
        content = _term_csv(maxima, students)
    else:
        about = [{"name": name, "max_score": maxima[name], "weight": weights[name]} for name in maxima]
        content = _document(assignments=about, drop_lowest=drop, students=students)
    output.write(content)
    shares = (f"{name} {weight / sum(weights.values()):.1%}" for name, weight in weights.items())
    account.done.append(f"Weights: {', '.join(shares)}. Work with no mark counts as 0 in the total.")
    account.done.append(
        f"Final totals: {sum(row.final for row in rows)} of {len(rows)}. Wrote {output.path}."
    )
    return account


def _term_summary(row: TermRow) -> dict[str, Any]:
    person = row.person
    about = person.id, person.last_name, person.first_name, person.email, "graded" if row.final else "open"
    marks = {
        name: {"score": _tidy(own.marks.score) if own.marks else None, "status": own.state}
        for name, own in row.results.items()
    }
    totals = {"total_percent": round(row.percent, 4), "dropped": list(row.dropped), "assignments": marks}
    return dict(zip(_PERSON, about, strict=False)) | totals


def _term_csv(maxima: Mapping[str, float], students: list[dict[str, Any]]) -> bytes:
    titles = [title for name in maxima for title in (name, f"{name} max", f"{name} status")]
    rows = [[*_PERSON[:5], "total_percent", "dropped", *map(as_text, titles)]]
    for student in students:
        *about, dropped, marks = student.values()
        own = (value for n in maxima for value in (marks[n]["score"], maxima[n], marks[n]["status"]))
        rows.append(list(map(_text, [*about, ", ".join(dropped), *own])))
    return encode(rows)


def _with_roster(course: Course, status: ClassStatus, roster: Mapping[str, Person]) -> list[Status]:
    everyone = dict(status.everyone)
    for student in roster.keys() - set(course.directory.student_id_exclude.split(",")):
        known = everyone.get(student) or Status(Person(student), "no submission")
        everyone[student] = known if known.person.name else replace(known, person=roster[student])
    return [everyone[student] for student in sorted(everyone)]


def _warn(status: ClassStatus, account: Account) -> None:
    def with_a_cell(test: Callable[[CellMark], bool]) -> list[str]:
        return [
            student
            for student, own in status.students.items()
            if own.marks
            and any(test(mark) for nb in own.marks.notebooks.values() for mark in nb.cells.values())
        ]

    def waiting(manual: bool) -> list[str]:
        return with_a_cell(lambda mark: mark.needs_manual_grade and mark.cell.manual == manual)

    assignment = status.marks.assignment
    grade = f"Run `nbexact grade {assignment}`, and export again."
    settle = "Their totals are provisional until you settle these with `nbexact review`."
    changed = "Handed in again or otherwise changed since grading, so with their earlier mark"
    account.warn_of(status.to_grade("not graded"), "Not graded yet, so with no mark", grade)
    account.warn_of(status.to_grade("outdated"), changed, grade)
    why = f"`nbexact report {assignment}` says why."
    account.warn_of(status.having("refused"), "Refused, so with no mark", why)
    account.warn_of(waiting(manual=False), "Reviews are still open", settle)
    account.warn_of(waiting(manual=True), "Manually graded cells are still open", settle)
    above = with_a_cell(lambda mark: (mark.manual_score or 0) > mark.cell.maximum)
    account.warn_of(above, "A mark given by hand is above its cell's points", "It counts in full.")
    account.problems += status.problems()


def _tidy(points: float) -> float:
    """Without the noise of summing floats."""
    return round(points, 6)


def _time(time: datetime | None) -> str | None:
    return time.replace(tzinfo=UTC).isoformat(timespec="seconds") if time else None


def _summary(marks: Marks, result: Status) -> dict[str, Any]:
    person, own = result.person, result.marks
    about = person.id, person.last_name, person.first_name, person.email, result.state
    totals = map(_tidy, (own.raw_score, own.late_penalty, own.score)) if own else [None] * 3
    values = (*about, _time(own.timestamp if own else None), *totals, _tidy(marks.maximum))
    return dict(zip(_PERSON + _TOTALS, values, strict=True))


def _text(value: str | float | None) -> str:
    return "" if value is None else as_text(value) if isinstance(value, str) else f"{value:.12g}"


def _csv(marks: Marks, everyone: list[Status]) -> bytes:
    plain = len(marks.notebooks) == 1 and not any(cell.name in _PERSON + _TOTALS for cell in marks.cells)
    titles = [cell.name if plain else f"{cell.notebook}/{cell.name}" for cell in marks.cells]
    rows = [[*_PERSON, *_TOTALS, *map(as_text, titles)]]
    for result in everyone:
        scores = {(cell["notebook"], cell["grade_id"]): cell["score"] for cell in _cells(result)}
        parts = (scores.get((cell.notebook, cell.name)) for cell in marks.cells)
        rows.append([_text(value) for value in (*_summary(marks, result).values(), *parts)])
    return encode(rows)


def _json(marks: Marks, everyone: list[Status]) -> bytes:
    students = [_summary(marks, result) | {"cells": list(_cells(result))} for result in everyone]
    return _document(assignment=marks.assignment, due=_time(marks.due), students=students)


def _document(**fields: object) -> bytes:
    return (json.dumps({"version": JSON_VERSION, **fields}, indent=2, ensure_ascii=False) + "\n").encode()


def _cells(result: Status) -> Iterator[dict[str, Any]]:
    verdicts = {
        (notebook.name, check_id(exercise.name, part.name)): {
            "exercise": exercise.name,
            "part": part.name,
            "variant": exercise.variant,
            "outcome": part.outcome,
            "mistake": part.mistake,
        }
        for notebook in (result.record.notebooks if result.record else ())
        for exercise in notebook.exercises
        for part in exercise.parts
    }
    for notebook in result.marks.notebooks.values() if result.marks else ():
        for name, mark in notebook.cells.items():
            yield {
                "notebook": notebook.name,
                "grade_id": name,
                "score": _tidy(mark.score),
                "max_score": _tidy(mark.cell.maximum),
                "marked_by_hand": mark.manual_score is not None,
                "open": mark.needs_manual_grade,
                **verdicts.get((notebook.name, name), {}),
            }
