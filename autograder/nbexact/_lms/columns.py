"""Find a roster's header, and what each of its columns holds."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nbexact._errors import CourseError
from nbexact._lms.sheet import Sheet, key, number, readings, value

#: How far down the header may be.
_TOP = 50
_EMAIL = re.compile(r"[^@\s,;|]+@[^@\s,;|]+")
#: Moodle's word for a participant, in the site's language, then the number.
PARTICIPANT = re.compile(r"([^\W\d_][^\d@,;|]*)(\d+)")

OWN_ID = ("student_id",)
_CANVAS_IDS = (*OWN_ID, "SIS Login ID", "SIS User ID", "ID")
_MOODLE_EMAIL = ("Email address", "Adresse de courriel", "Adresse courriel")
_EMAILS = (*_MOODLE_EMAIL, "Email", "Mail", "Courriel", "Adresse e-mail", "Adresse mail")
#: Moodle's email column ranks high as the one identity that its worksheet and its gradebook both have.
_IDS = (
    *OWN_ID,
    *("id", "login", "Identifiant", "Identifier"),
    *_MOODLE_EMAIL,
    *("Username", "Nom d'utilisateur", "User id"),
    *("ID number", "Numéro d'identification", "Student number", "Numéro étudiant", "Numéro d'étudiant"),
    "Matricule",
    *_EMAILS,
)


@dataclass(frozen=True)
class Columns:
    """Positions in a sheet."""

    #: A Moodle gradebook export is a list like any other.
    form: Literal["canvas", "worksheet", "list"]
    header: int
    #: Our student id.
    id: int | None
    #: What the LMS's zip calls the student: Canvas's user id, or Moodle's participant id.
    lms_id: int | None = None
    first_name: int | None = None
    last_name: int | None = None
    full_name: int | None = None
    email: int | None = None
    #: The rest are a worksheet's.
    status: int | None = None
    modified: int | None = None
    grade: int | None = None
    maximum: int | None = None


class _Table:
    """A sheet, supposing that a given row is its header."""

    def __init__(self, sheet: Sheet, header: int) -> None:
        self.header, self.path = header, sheet.path
        self.titles = [key(value(sheet.rows[header], n)) for n in range(len(sheet.rows[header]))]
        self._rows = sheet.rows

    def cells(self, column: int) -> list[str]:
        return [text for row in self._rows[self.header + 1 :] if (text := value(row, column))]

    def titled(self, *titles: str) -> int | None:
        return next((self.titles.index(key(title)) for title in titles if key(title) in self.titles), None)

    def holds(self, column: int, pattern: re.Pattern[str]) -> bool:
        """Most of its cells do: a footer or one slip does not change what a column is."""
        cells = self.cells(column)
        return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)

    def identity(self, titles: tuple[str, ...], but: int | None = None) -> int | None:
        """The first of these columns that is not empty."""
        for title in titles:
            found = [n for n, own in enumerate(self.titles) if own == key(title) and n != but]
            if len({tuple(self.cells(n)) for n in found}) > 1:
                raise CourseError(f"{self.path} has two columns {title!r} that differ. Remove or rename one.")
            if found and self.cells(found[0]):
                return found[0]
        return None


def recognise(path: Path) -> tuple[Sheet, Columns]:
    damage, found = "", []
    for sheet in readings(path):
        damage = damage or sheet.damage
        if (header := _header(sheet)) is not None:
            found.append((sheet, header))
    if not found:
        raise CourseError(
            damage
            or f"{path} has no header that names the students' ids. Give Canvas's gradebook, Moodle's "
            "grading worksheet or gradebook, or a list whose first row has a column titled `id`."
        )
    sheet, header = max(found, key=lambda pair: sum(map(bool, pair[0].rows[pair[1]])))
    if sheet.damage:
        raise CourseError(sheet.damage)
    return sheet, _columns(_Table(sheet, header))


def _header(sheet: Sheet) -> int | None:
    """The first row with a known title or, in another language, the row above the first student."""
    known, above = set(map(key, _IDS + _CANVAS_IDS)), None
    for position, row in enumerate(sheet.rows[:_TOP]):
        cells = [text for n in range(len(row)) if (text := value(row, n))]
        if any(key(cell) in known and not re.search("[,;|]", cell) for cell in cells):
            return position
        participant = len(cells) > 3 and PARTICIPANT.fullmatch(cells[0])
        if above is not None and (participant or any(map(_EMAIL.fullmatch, cells))):
            return above if sum(map(bool, sheet.rows[above])) >= len(cells) else None
        if cells and not any(map(_EMAIL.fullmatch, cells)):
            above = position
    return None


def _columns(table: _Table) -> Columns:
    first = table.titled("First name", "Given name", "Prénom")
    last = table.titled("Last name", "Surname", "Family name", "Nom de famille", "Nom")
    full = table.titled("Full name", "Nom complet", "Student", "Name", "Student name", "Étudiant")
    email = table.titled(*_EMAILS)

    canvas_id = table.titled("ID")
    named = table.titled("Student", "LastName") is not None
    sis = table.titled("SIS Login ID", "SIS User ID") is not None
    if sis or (named and canvas_id is not None and table.titled("Section") is not None):
        return Columns("canvas", table.header, table.identity(_CANVAS_IDS), canvas_id, first, last, full)

    if email is None:
        email = next((n for n in range(len(table.titles)) if table.holds(n, _EMAIL)), None)
    participant = _participant(table)
    own = table.identity(_IDS, but=participant)
    if own is None:
        own = email
    if participant is None:
        return Columns("list", table.header, own, None, first, last, full, email)

    grade, maximum = table.titled("Grade", "Note"), table.titled("Maximum grade", "Note maximale")
    if grade is None and (maximum := _maximum(table)) is not None:
        grade = maximum - 1
    if full is None and last is None and participant + 1 not in (own, email):
        full = participant + 1
    status = table.titled("Status", "Statut")
    modified = table.titled("Last modified (submission)", "Dernière modification (travail remis)")
    people = first, last, full, email
    return Columns("worksheet", table.header, own, participant, *people, status, modified, grade, maximum)


def _participant(table: _Table) -> int | None:
    for column in range(len(table.titles)):
        if table.holds(column, re.compile(r"participant ?\d+", re.IGNORECASE)):
            return column
    # Ids such as s001 look the same, so another language needs a worksheet's other features too.
    first = next(n for n, title in enumerate(table.titles) if title)
    if len(table.titles) < 7 or not table.holds(first, re.compile(rf"(?=[^a-z]\D\D){PARTICIPANT.pattern}")):
        return None
    maximum = _maximum(table)
    return first if maximum is not None and maximum + 2 < len(table.titles) else None


def _maximum(table: _Table) -> int | None:
    """A worksheet's maximum is the same for everyone, and follows the grades."""
    for column in reversed(range(1, len(table.titles))):
        values, grades = set(map(number, table.cells(column))), map(number, table.cells(column - 1))
        if len(values) == 1 and (top := values.pop()) and all(g is not None and g <= top for g in grades):
            return column
    return None
