"""Find a roster's header, and what each of its columns holds."""

import re

from nbexact._errors import CourseError
from nbexact._lms.sheet import Sheet, key, number

#: How far down the header may be.
_TOP = 50
_EMAIL = r"[^@\s,;|]+@[^@\s,;|]+"
#: Moodle's word for a participant, in the site's language, then the number.
PARTICIPANT = r"[^\W\d_][^\d@,;|]*(\d+)"

OWN_ID = "student_id"
_CANVAS_IDS = (OWN_ID, "SIS Login ID", "SIS User ID", "ID")
_CANVAS_IDENTITIES = (
    *_CANVAS_IDS,
    "Student",
    "LastName",
    "FirstName",
    "Integration ID",
    "Root Account",
    "Section",
)
_MOODLE_EMAIL = ("Email address", "Adresse de courriel", "Adresse courriel")
_EMAILS = (*_MOODLE_EMAIL, "Email", "Mail", "Courriel", "Adresse e-mail", "Adresse mail")
#: Moodle's email column ranks high as the one identity that its worksheet and its gradebook both have.
_IDS = (
    OWN_ID,
    *("id", "login", "Identifiant", "Identifier"),
    *_MOODLE_EMAIL,
    *("Username", "Nom d'utilisateur", "User id"),
    *("ID number", "Numéro d'identification", "Student number", "Numéro étudiant", "Numéro d'étudiant"),
    "Matricule",
    *_EMAILS,
)


class Columns:
    """Positions in a sheet, or None where it has no such column."""

    def __init__(self, sheet: Sheet) -> None:
        self.header, self._path = _header(sheet), sheet.path
        self.titles, *self._body = sheet.rows[self.header :]
        self._keys = [key(self.titles[n]) for n in range(len(sheet.raw[self.header]))]
        titled = self._titled
        self.first_name = titled("First name", "Given name", "Prénom")
        self.last_name = titled("Last name", "Surname", "Family name", "Nom de famille", "Nom")
        self.full_name = titled("Full name", "Nom complet", "Student", "Name", "Student name", "Étudiant")
        self.status = titled("Status", "Statut")
        self.modified = titled("Last modified (submission)", "Dernière modification (travail remis)")
        self.grade, self.maximum = titled("Grade", "Note"), titled("Maximum grade", "Note maximale")
        self.group = titled("Group", "Groupe")
        self.changeable = titled("Grade can be changed", "La note peut être modifiée")
        self.graded = titled("Last modified (grade)", "Dernière modification (note)")
        self.comments = titled("Feedback comments", "Feedback par commentaires")

        sis = titled("SIS Login ID", "SIS User ID") is not None
        if sis or None not in (titled("Student", "LastName"), titled("ID"), titled("Section")):
            #: `id` holds our student id, and `lms_id` what the LMS's zip calls the student.
            self.form, self.email = "canvas", None
            self.id, self.lms_id = self._identity(_CANVAS_IDS), titled("ID")
            return
        self.email = _first(titled(*_EMAILS), self._holding(_EMAIL))
        self.lms_id = self._participant()
        self.id = _first(self._identity(_IDS, but=self.lms_id), self.email)
        # A Moodle gradebook export is a list like any other.
        self.form = "list" if self.lms_id is None else "worksheet"
        if self.lms_id is not None:
            if self.grade is None and (maximum := self._same_for_all()):
                self.grade, self.maximum = maximum - 1, maximum
            if (
                self.last_name is None
                and self.id is not None
                and self.lms_id + 1 not in (self.id, self.email, self.status)
            ):
                self.full_name = _first(self.full_name, self.lms_id + 1)

    @property
    def anonymous(self) -> bool:
        """A worksheet that has participant numbers, and neither names nor ids."""
        return self.form == "worksheet" and self.id is None and not self._cells(self.full_name)

    @property
    def identities(self) -> set[int]:
        """The columns by which the LMS knows a student. Canvas's first is the name, in any language."""
        if self.form != "canvas":
            titled = {n for n, own in enumerate(self._keys) if own in map(key, _IDS)}
            found = self.first_name, self.last_name, self.full_name, self.email, self.id
            return titled | {n for n in found if n is not None}
        known = set(map(key, _CANVAS_IDENTITIES))
        return {n for n, own in enumerate(self._keys) if own != key(OWN_ID) and (own in known or n == 0)}

    def _cells(self, column: int | None) -> list[str]:
        return [row[column] for row in self._body if column in row]

    def _titled(self, *titles: str) -> int | None:
        return next((self._keys.index(key(title)) for title in titles if key(title) in self._keys), None)

    def _holding(self, pattern: str) -> int | None:
        """The first column where most cells match: a footer or one slip does not change what it is."""
        for column in range(len(self._keys)):
            cells = self._cells(column)
            if 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > len(cells):
                return column
        return None

    def _identity(self, titles: tuple[str, ...], but: int | None = None) -> int | None:
        """The first of these columns that is not empty."""
        for title in titles:
            found = [n for n, own in enumerate(self._keys) if own == key(title) and n != but]
            if len({tuple(self._cells(n)) for n in found}) > 1:
                raise CourseError(f"{self._path} has two columns {title!r} that differ. Rename one.")
            if found and self._cells(found[0]):
                return found[0]
        return None

    def _participant(self) -> int | None:
        if (column := self._holding(r"(?i)participant ?\d+")) is not None or len(self._keys) < 7:
            return column
        # Ids such as s001 look the same, so another language needs a worksheet's other features too.
        column, maximum = self._holding(rf"(?=[^a-z]\D\D){PARTICIPANT}"), self._same_for_all()
        return column if column == next(iter(self.titles)) and 0 < maximum < len(self._keys) - 2 else None

    def _same_for_all(self) -> int:
        """A worksheet's maximum is the same for everyone, and follows the grades. 0 if no column does."""
        for column in reversed(range(1, len(self._keys))):
            tops, grades = set(map(number, self._cells(column))), map(number, self._cells(column - 1))
            if len(tops) == 1 and (top := tops.pop()) and all(g is not None and g <= top for g in grades):
                return column
        return 0


def _first(column: int | None, otherwise: int | None) -> int | None:
    return otherwise if column is None else column


def _header(sheet: Sheet) -> int:
    """The first row with a known title or, in another language, the row above the first student."""
    known, above = set(map(key, _IDS + _CANVAS_IDS)), None
    for position, row in enumerate(sheet.rows[:_TOP]):
        cells = list(row.values())
        if any(key(cell) in known and not re.search("[,;|]", cell) for cell in cells):
            return position
        email = any(re.fullmatch(_EMAIL, cell) for cell in cells)
        if above is not None and (email or (len(cells) > 3 and re.fullmatch(PARTICIPANT, cells[0]))):
            if len(sheet.rows[above]) >= len(cells):
                return above
            break
        if cells and not email:
            above = position
    raise CourseError(
        f"{sheet.path}, read with the separator {sheet.separator!r}, has no header that names the students' "
        "ids. Give Canvas's gradebook, Moodle's grading worksheet or gradebook, or a list whose first row "
        "has a column titled `id`."
    )
