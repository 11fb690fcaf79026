"""Marks as our own CSV or JSON, each beside its status."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbexact._book.book import Book
from nbexact._book.facts import Person
from nbexact._book.marks import REFUSAL, TOO_EARLY, WRITTEN
from nbexact._book.status import ClassStatus, Status
from nbexact._book.term import TermRow, read_scheme, term_rows
from nbexact._lms.notices import Notices
from nbexact._lms.roster import open_roster
from nbexact._lms.sheet import as_text, encode
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._student.layout import check_id

JSON_VERSION = 1
_PERSON = ("student_id", "last_name", "first_name", "email", "status", "timestamp")
_TOTALS = ("raw_score", "late_penalty", "score", "max_score")


def export_marks(
    course: Course, assignment: str, form: str, roster_path: Path | None, output: Output
) -> Notices:
    status = read_status(course, assignment, update_gradebook=True)
    roster = open_roster(course, assignment, roster_path) if roster_path else None
    notices = roster.notices() if roster else Notices()
    everyone = _with_roster(course, status, roster.people if roster else {})
    _warn(status, notices)
    output.write(_csv(status.book, everyone) if form == "csv" else _json(status.book, everyone))
    marked = sum(result.marks is not None for result in everyone)
    notices.done += [f"Students with a mark: {marked} of {len(everyone)}.", f"Wrote {output.path}."]
    return notices


def export_term(
    course: Course,
    assignments: Sequence[str],
    form: str,
    roster_path: Path | None,
    output: Output,
    weighed: Sequence[str],
    resits: Sequence[str],
    drop: int,
) -> Notices:
    classes = {name: read_status(course, name, update_gradebook=True) for name in assignments}
    maxima = {name: _tidy(each.book.maximum) for name, each in classes.items()}
    scheme = read_scheme(maxima, weighed, resits, drop)
    roster = open_roster(course, assignments[0], roster_path) if roster_path else None
    notices = roster.notices() if roster else Notices()
    listed = _with_roster(course, classes[assignments[0]], roster.people if roster else {})
    rows = term_rows(classes, {own.person.id: own.person for own in listed}, scheme)
    for name, status in classes.items():
        _warn(status, own := Notices())
        notices.warnings += [f"{name}: {line}" for line in own.warnings]
        notices.problems += [f"{name}: {line}" for line in own.problems]
    students = list(map(_term_summary, rows))
    if form == "csv":
        content = _term_csv(maxima, students)
    else:
        about = [{"name": name, "max_score": maxima[name], "weight": scheme.weights[name]} for name in maxima]
        resat = {"best_of": scheme.best_of} if scheme.best_of else {}
        content = _document(assignments=about, drop_lowest=drop, **resat, students=students)
    output.write(content)
    weights = {" or ".join(names): scheme.weights[names[0]] for names in scheme.items}
    weights |= {name: 0 for name, weight in scheme.weights.items() if not weight}
    shares = (f"{name} {weight / sum(weights.values()):.1%}" for name, weight in weights.items())
    notices.done.append(f"Weights: {', '.join(shares)}. Work with no mark counts as 0 in the total.")
    notices.done.append(
        f"Final totals: {sum(row.final for row in rows)} of {len(rows)}. Wrote {output.path}."
    )
    return notices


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


def _warn(status: ClassStatus, notices: Notices) -> None:
    def waiting(is_meant: Callable[[str], bool]) -> list[str]:
        return list(dict.fromkeys(doubt.student for doubt in status.doubts() if is_meant(doubt.cause)))

    assignment = status.book.assignment
    grade = f"Run `nbexact grade {assignment}`, and export again."
    settle = "Their totals are provisional until you settle these with `nbexact review`."
    changed = "Handed in again or otherwise changed since grading, so with their earlier mark"
    notices.warn_of(status.to_grade("not graded"), "Not graded yet, so with no mark", grade)
    notices.warn_of(status.to_grade("outdated"), changed, grade)
    why = f"`nbexact report {assignment}` says why."
    notices.warn_of(status.having("refused"), "Refused, so with no mark", why)
    reviews = waiting(lambda cause: cause not in (WRITTEN, REFUSAL, TOO_EARLY))
    notices.warn_of(reviews, "Reviews are still open", settle)
    notices.warn_of(waiting(WRITTEN.__eq__), "Manually graded cells are still open", settle)
    early = "More answers or the due date will settle them, and so can `nbexact review`."
    notices.warn_of(waiting(TOO_EARLY.__eq__), "Too few have answered to vouch for their lost marks", early)
    above = [
        student
        for student, own in status.students.items()
        if own.marks and any((mark.manual_score or 0) > mark.cell.maximum for mark in own.marks.cells)
    ]
    notices.warn_of(above, "A mark given by hand is above its cell's points", "It counts in full.")
    notices.warn_of(status.sitting, "Still sitting the test")
    notices.problems += status.problems()


def _tidy(points: float) -> float:
    """Without the noise of summing floats."""
    return round(points, 6)


def _time(time: datetime | None) -> str | None:
    return time.replace(tzinfo=UTC).isoformat(timespec="seconds") if time else None


def _summary(book: Book, result: Status) -> dict[str, Any]:
    person, own = result.person, result.marks
    about = person.id, person.last_name, person.first_name, person.email, result.state
    totals = map(_tidy, (own.raw_score, own.late_penalty, own.score)) if own else [None] * 3
    values = (*about, _time(own.timestamp if own else None), *totals, _tidy(book.maximum))
    return dict(zip(_PERSON + _TOTALS, values, strict=True))


def _text(value: str | float | None) -> str:
    return "" if value is None else as_text(value) if isinstance(value, str) else f"{value:.12g}"


def _csv(book: Book, everyone: list[Status]) -> bytes:
    plain = len(book.notebooks) == 1 and not any(cell.name in _PERSON + _TOTALS for cell in book.cells)
    titles = [cell.name if plain else f"{cell.notebook}/{cell.name}" for cell in book.cells]
    rows = [[*_PERSON, *_TOTALS, *map(as_text, titles)]]
    for result in everyone:
        scores = {(cell["notebook"], cell["grade_id"]): cell["score"] for cell in _cells(result)}
        parts = (scores.get((cell.notebook, cell.name)) for cell in book.cells)
        rows.append([_text(value) for value in (*_summary(book, result).values(), *parts)])
    return encode(rows)


def _json(book: Book, everyone: list[Status]) -> bytes:
    students = [_summary(book, result) | {"cells": list(_cells(result))} for result in everyone]
    return _document(assignment=book.assignment, due=_time(book.due), students=students)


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
        for notebook in result.records
        for exercise in notebook.exercises
        for part in exercise.parts
    }
    if not result.marks:
        return
    for notebook in result.marks.notebooks.values():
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
