"""Make an upload out of the instructor's own Canvas or Moodle sheet."""

import re
from decimal import ROUND_HALF_UP, Decimal
from unicodedata import normalize

from nbexact._book.book import Book
from nbexact._errors import CourseError
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, Student
from nbexact._lms.sheet import Rows, as_text, encode, key, number, put

_CANVAS_TITLE = re.compile(r"^(.*?)(?: ?\(\d+\))?$")
#: Moodle writes `Assignment: Title (Real)`, and may add the same mark as a percentage or a letter.
_MOODLE_TITLE = re.compile(r"^(?:[^:]*: ?)?(.*?)(?: ?\((?:Real|Brute?|Réel|Valeur)\))?$", re.IGNORECASE)
_TIME = re.compile(r"-|.{0,60}\d[:.h]\d\d.{0,10}")


class FilledSheet:
    """It holds only the rows that are filled in here.

    An LMS takes any cell that differs from its own for a change, so an old copy of another row or column
    would undo what was entered since the download.
    """

    def __init__(self, roster: Roster, form: str, book: Book, out_of: float | None, notices: Notices) -> None:
        sheet, columns = roster.sheet, roster.columns
        if (form == "canvas") != (columns.form == "canvas"):
            advice = "Use --format canvas." if form == "moodle" else "Download it from Grades, Export."
            negation = "" if form == "moodle" else "not "
            raise CourseError(f"{sheet.path} is {negation}a Canvas gradebook. {advice}")
        self.roster, self._rows = roster, [list(row) for row in sheet.raw]
        # Moodle reads a point in any language, while an English site silently takes 17,5 for 17.
        self._point = _decimal_mark(roster) if form == "canvas" else "."
        possible = _points_possible(roster)
        self._wanted = {columns.header, possible or columns.header}
        if columns.form == "worksheet":
            self._column, maximum = _worksheet_column(roster)
        elif (column := _titled_column(roster, book.assignment)) is not None:
            self._column, maximum = column, sheet.rows[possible][column] if possible else ""
        else:
            self._column = _add_column(roster, self._rows, book.assignment, notices)
            # Canvas makes the new assignment out of these points. Moodle's sheet has no place for them.
            maximum = self._spell(_rounded(out_of or book.maximum)) if possible else ""
            if possible:
                self._rows[possible][self._column] = maximum
        self._scale = _scale(roster, maximum, out_of, book.maximum, notices)
        self.title = self._rows[columns.header][self._column].strip()
        if columns.form == "list":
            notices.warnings.append(
                "Marks imported through Moodle's gradebook override the assignment's, which then ignores "
                "worksheets. To avoid that, fill in its grading worksheet instead."
            )

    def before(self, student: Student) -> str:
        """The mark that the LMS had at the download."""
        return self.roster.sheet.rows[student.row][self._column]

    def scaled(self, points: float) -> float:
        return _rounded(points * self._scale)

    def enter(self, student: Student, mark: float) -> None:
        put(self._rows[student.row], self._column, self._spell(mark))
        self._wanted.add(student.row)

    def content(self) -> bytes:
        """Ready to upload, as a spreadsheet that tidied it might also turn decimal points into commas."""
        sheet, columns = self.roster.sheet, self.roster.columns
        kept = sorted({*columns.identities, self._column})
        if columns.form == "worksheet":
            width = len(self._rows[columns.header])
            kept = [n for n in range(width) if not _may_hold_comments(self.roster, n)]
        names = columns.first_name, columns.last_name, columns.full_name
        rows = []
        for position in sorted(self._wanted):
            cells = dict(enumerate(self._rows[position]))
            # Students choose their own names. Neither LMS matches on them when it has an id.
            for column in (n for n in cells if n in names and as_text(cells[n]) != cells[n]):
                cells[column] = as_text(sheet.rows[position][column])
            rows.append([cells.get(column, "") for column in kept])
        separator = ";" if columns.form == "canvas" and sheet.separator == ";" else ","
        return encode(rows, separator, sheet.newline)

    def _spell(self, mark: float) -> str:
        return f"{mark:.2f}".replace(".", self._point)


def _may_hold_comments(roster: Roster, column: int) -> bool:
    """Moodle's download strips comments of their links and pictures, and its upload would store them so.

    Whatever their title, they come after the maximum, where an upload needs nothing but a time.
    """
    columns = roster.columns
    if column == columns.comments:
        return True
    known = columns.id, columns.changeable, columns.modified, columns.graded
    if column in known or column <= (columns.maximum or 0):
        return False
    return not all(_TIME.fullmatch(roster.sheet.rows[each.row][column]) for each in roster.students)


def _worksheet_column(roster: Roster) -> tuple[int, str]:
    columns = roster.columns
    if columns.grade is None or columns.maximum is None:
        raise CourseError(
            f"{roster.sheet.path} has no columns for the grade and its maximum. In Moodle, set the "
            "assignment's grade type to Point, and download the worksheet again."
        )
    maxima = [text for s in roster.students if (text := roster.sheet.rows[s.row][columns.maximum])]
    if len(set(map(number, maxima))) > 1:
        raise CourseError(f"{roster.sheet.path} has several maximum grades. Download the worksheet again.")
    return columns.grade, maxima[0] if maxima else ""


def _points_possible(roster: Roster) -> int | None:
    """The row in which Canvas gives each column's maximum."""
    if roster.columns.form != "canvas":
        return None
    rows, students = roster.sheet.raw, {student.row for student in roster.students}
    others = (n for n in range(roster.columns.header + 1, len(rows)) if n not in students)
    return next((n for n in others if "pointspossible" in key("".join(rows[n]))), None)


def _titled_column(roster: Roster, assignment: str) -> int | None:
    titles = roster.columns.titles
    pattern = _CANVAS_TITLE if roster.columns.form == "canvas" else _MOODLE_TITLE
    found = [n for n in titles if key(pattern.sub(r"\1", normalize("NFKC", titles[n]))) == key(assignment)]
    if len(found) > 1:
        raise CourseError(
            f"{roster.sheet.path} has several columns for {assignment}: "
            f"{', '.join(repr(titles[n]) for n in found)}. Delete all but one."
        )
    return found[0] if found else None


def _add_column(roster: Roster, rows: Rows, assignment: str, notices: Notices) -> int:
    top = roster.columns.header
    column = len(rows[top])
    for row in rows[top:]:
        put(row, column, "")
    rows[top][column] = as_text(assignment)
    canvas = roster.columns.form == "canvas"
    example = f"{assignment} (1234)', keeping Canvas's number" if canvas else f"{assignment}'"
    notices.warnings.append(
        f"No column is named after {assignment}, so one is added. "
        f"To fill an existing column instead, retitle it '{example}."
    )
    return column


def _scale(roster: Roster, text: str, out_of: float | None, ours: float, notices: Notices) -> float:
    path, theirs = roster.sheet.path, number(text)
    if text and theirs is None:
        raise CourseError(
            f"{path} gives the maximum as {text!r}, which is not a number beyond doubt. "
            "Write it with at most two decimals and no thousands separator."
        )
    if theirs and out_of and abs(theirs - out_of) > 0.005:
        raise CourseError(f"--out-of {out_of:g}: {path} says that the maximum is {theirs:g}.")
    if not (maximum := theirs or out_of):
        raise CourseError(
            f"{path} does not say what the mark is out of in the LMS. Give that maximum, as in --out-of 20. "
            f"Here the assignment has {ours:g} points."
        )
    if not ours or abs(maximum - ours) <= 0.005:
        return 1
    notices.done.append(f"The marks are scaled from {ours:g} points to the sheet's {maximum:g}.")
    return maximum / ours


def _decimal_mark(roster: Roster) -> str:
    """That of the sheet's own numbers or, without any, the one that goes with its separator."""
    cells = (cell for row in roster.sheet.rows[roster.columns.header + 1 :] for cell in row.values())
    used = [found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d{1,2}", cell))]
    return max(".,", key=used.count) if used else "," if roster.sheet.separator == ";" else "."


def _rounded(points: float) -> float:
    """To the two decimals that both LMSs show."""
    return float(Decimal(f"{points:.8f}").quantize(Decimal("0.01"), ROUND_HALF_UP))
