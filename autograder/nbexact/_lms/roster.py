"""The students of a roster, each with the id that picks their numbers and names their folders."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader import api

from nbexact._book.facts import Person
from nbexact._book.people import Directory, is_pseudonym, pseudonym
from nbexact._errors import CourseError
from nbexact._lms.columns import PARTICIPANT, Columns
from nbexact._lms.notices import Notices
from nbexact._lms.sheet import Sheet, key, read_sheet
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_people, take_turn

_SAFE_ID = re.compile(r"\w(?:[\w.@+'-]{0,98}\w)?")
_FOOTERS = {"total", "totals", "average", "mean", "moyenne"}
_AS_TEXT = "Download the sheet again, or open it in Excel with that column as text."


@dataclass(frozen=True)
class Student:
    person: Person
    #: The position in the sheet's rows.
    row: int
    lms_id: str
    #: What a Moodle worksheet says of the submission.
    status: str
    modified: str
    group: str = ""

    @property
    def id(self) -> str:
        return self.person.id


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    columns: Columns
    #: One for each row, so a student who is in two sections may be here twice.
    students: tuple[Student, ...]
    #: Why the other rows cannot be used.
    problems: tuple[str, ...]

    @property
    def people(self) -> dict[str, Person]:
        return {student.id: student.person for student in self.students}

    def notices(self) -> Notices:
        origin = f"with ids from the column {self.columns.titles[self.columns.id]!r}"
        if any(map(is_pseudonym, self.people)):
            origin = f"with anonymous work under {pseudonym('<number>')}"
        summary = f"Students in {self.sheet.path}: {len(self.people)}, {origin}."
        return Notices([summary], [], list(self.problems))


def open_roster(course: Course, assignment: str, path: Path) -> Roster:
    with course.gradebook(assignment) as gradebook:
        known = [name for (name,) in gradebook.db.query(api.Student.id)]
    roster = read_roster(path, known)

    def as_filed(student: Student) -> Student:
        """Work that was imported anonymously stays where it is, with its marks, once names are revealed."""
        name = pseudonym(student.lms_id) if roster.columns.form == "worksheet" else ""
        filed = name and course.submitted(assignment, name).exists()
        return replace(student, person=replace(student.person, id=name)) if filed else student

    return replace(roster, students=tuple(map(as_filed, roster.students)))


def read_roster(path: Path, known: Collection[str] = ()) -> Roster:
    """`known` are the ids that the course has met, against which a spreadsheet's damage shows."""
    sheet = read_sheet(path)
    columns = Columns(sheet)
    rows = list(_students(sheet, columns))
    if not rows:
        raise CourseError(f"{path} has no students under its header.")
    if columns.id is None and not columns.anonymous:
        raise CourseError(
            f"{path} has no column of ids, logins or email addresses that is filled in. "
            "Add a column `student_id`."
        )
    namesakes = {_loosely(name): name for name in known} | {name: name for name in known}
    faults = _clashes(rows)
    for student in rows:
        if any(cell.strip() for cell in sheet.raw[student.row][len(sheet.raw[columns.header]) :]):
            faults[student] = f"it has more cells than the header. Quote any that holds {sheet.separator!r}."
        elif fault := id_fault(student.id, namesakes.get(student.id) or namesakes.get(_loosely(student.id))):
            faults[student] = fault
    problems = [
        f"{path}, row {s.row + 1}{f' ({s.person.name!r})' if s.person.name else ''} is left out: {faults[s]}"
        for s in rows
        if s in faults
    ]
    return Roster(sheet, columns, tuple(s for s in rows if s not in faults), tuple(problems))


def _students(sheet: Sheet, columns: Columns) -> Iterator[Student]:
    for position, row in enumerate(sheet.rows[columns.header + 1 :], columns.header + 1):
        own, lms_id, email = row[columns.id], row[columns.lms_id], row[columns.email]
        first, last = row[columns.first_name], row[columns.last_name]
        if not first:
            last = row[columns.full_name] or last
            # "Last, First" is Canvas's way. Moodle's names stay whole, since they may end in ", Jr.".
            if columns.form != "worksheet":
                last, _, first = map(str.strip, last.partition(","))
        if row == columns.titles or not (own or lms_id or last or first or email):
            continue
        if key(next(iter(row.values()))) in _FOOTERS and key(own) in {"", *_FOOTERS}:
            continue
        if columns.form == "canvas":
            placeholder = key(first + last) == "teststudent" and re.fullmatch("|[0-9a-f]{40}", own)
            if placeholder or (not own and not lms_id and "point" in key(first + last)):
                continue
            lms_id = re.sub(r"[.,]0{1,2}$|\W", "", lms_id)
        elif participant := re.fullmatch(PARTICIPANT, lms_id):
            lms_id = participant[1]
            own = pseudonym(lms_id) if columns.anonymous else own
        user = lms_id if columns.form == "canvas" else ""
        person = Person(own.lower() if "@" in own else own, first, last, email, user)
        yield Student(
            person, position, lms_id, row[columns.status], row[columns.modified], row[columns.group]
        )


def _loosely(name: str) -> str:
    return name.lstrip("0") if name.isdigit() else name.casefold()


def id_fault(name: str, namesake: str | None = None) -> str | None:
    if not name:
        return "it has no id. Fill it in."
    if re.fullmatch(r"\d+([.,]\d+)?E[+-]\d+|\d+[.,]0+|\d{1,3}([., ]\d{3})+", name, re.IGNORECASE):
        return f"a spreadsheet has turned its id into the number {name}. {_AS_TEXT}"
    if not _SAFE_ID.fullmatch(name):
        return (
            f"the id {name!r} cannot name a folder. Use at most 100 letters, digits and _ . @ + ' - "
            "with a letter or a digit at each end."
        )
    if namesake in (None, name):
        return None
    if name.isdigit():
        return (
            f"its id is {name}, but the course has {namesake}: a spreadsheet drops leading zeros. {_AS_TEXT}"
        )
    return f"its id is {name}, but the course has {namesake}. Write it the same way."


def _clashes(students: Iterable[Student]) -> dict[Student, str]:
    """Rows that share an id and are not the same person."""
    sharing: dict[tuple[str, str], list[Student]] = defaultdict(list)
    for student in students:
        sharing["id", student.id.casefold()].append(student)
        sharing["LMS id", student.lms_id].append(student)
    faults: dict[Student, str] = {}
    for (what, name), group in sharing.items():
        if name and len({(student.person, student.lms_id) for student in group}) > 1:
            rows = ", ".join(str(student.row + 1) for student in group[:10])
            faults |= dict.fromkeys(group, f"rows {rows} share the {what} {name!r}. Give each its own.")
    return faults


def enrol_class(course: Course, path: Path) -> Notices:
    """Before a release, whose notebook then catches a mistyped id."""
    with course.gradebook(None) as gradebook:
        known = read_people(gradebook.db.connection())
    roster = read_roster(path, known)
    if roster.columns.anonymous:
        raise CourseError(f"{path} is anonymous, so it is no class list. Give an export of the gradebook.")
    if roster.problems:
        raise CourseError("\n".join([*roster.problems, "Nothing was released."]))
    notices, people = roster.notices(), roster.people
    # Someone whom an LMS has already brought keeps their id, and so their numbers and their work.
    from_lms = Directory(each for each in known.values() if each.lms_user_id and each.id not in people)
    for name in sorted(people.keys() - known.keys()):
        if kept := from_lms.identify(people[name]):
            people[name] = replace(people[name], id=kept)
            notices.done.append(f"{name} came from the LMS as {kept}, and keeps that id.")
    enrol(course, None, people.values())
    return notices


def enrol(course: Course, assignment: str | None, people: Iterable[Person]) -> None:
    """Record the roster in the gradebook, so that reports have names and know who handed in nothing."""
    with course.gradebook(assignment) as gradebook:
        take_turn(gradebook.db.connection())
        rows = {row.id: row for row in gradebook.db.query(api.Student)}
        for person in people:
            row = rows.get(person.id) or api.Student(id=person.id)
            # Windows-1252 leaves question marks for the letters that it lacks.
            spoilt = row.last_name and "?" in person.name
            if not spoilt and (person.first_name or (person.last_name and not row.first_name)):
                row.first_name, row.last_name = person.first_name[:128], person.last_name[:128]
            row.email = person.email[:128] or row.email
            row.lms_user_id = person.lms_user_id[:128] or row.lms_user_id
            gradebook.db.add(row)
        gradebook.db.commit()
