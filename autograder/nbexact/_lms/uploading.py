"""Final marks, in a sheet that Canvas or Moodle takes."""

from collections.abc import Collection
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._lms.exported import add_exported, read_exported
from nbexact._lms.filling import FilledSheet
from nbexact._lms.holding import held_back
from nbexact._lms.memo import read_memo, require_own_worksheet, write_memo
from nbexact._lms.notices import Notices
from nbexact._lms.roster import open_roster
from nbexact._lms.sheet import number
from nbexact._lms.worksheet import warn_of_skipped
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output

#: Canvas's words for a student who is excused, and for one to whom the work was not assigned.
_EXCUSED = ("EX", "N/A")


def export_sheet(
    course: Course,
    assignment: str,
    form: str,
    roster_path: Path,
    output: Output,
    out_of: float | None,
    overwrite: Collection[str],
    drafts: bool,
) -> Notices:
    status, roster = (
        read_status(course, assignment, update_gradebook=True),
        open_roster(course, assignment, roster_path),
    )
    require_own_worksheet(course, assignment, roster)
    overwrite = {each.casefold() for each in overwrite}
    if unknown := overwrite - {each.casefold() for each in roster.people}:
        raise CourseError(f"--overwrite {min(unknown)}: {roster_path} has no such student.")
    notices = roster.notices()
    upload = FilledSheet(roster, form, status.book, out_of, notices)
    held = held_back(course, status, roster, notices, drafts=roster.people if drafts else ())
    ours = read_exported(course, assignment)
    final = {name: own.marks.score for name, own in status.everyone.items() if own.marks and name not in held}

    written, excused, by_hand = {}, [], []
    for student in (each for each in roster.students if each.id in final):
        before, mark = upload.before(student), upload.scaled(final[student.id])
        is_ours = before in ("", "-") or number(before) in (mark, *ours.get(student.id, ()))
        if before.upper() in _EXCUSED:
            excused.append(student.id)
        elif is_ours or student.id.casefold() in overwrite:
            upload.enter(student, mark)
            written[student.id] = mark
        else:
            by_hand.append(f"{student.id} ({before} there, {mark:g} here)")
    notices.done.append(f"Final marks in the column {upload.title!r}: {len(written)}.")
    notices.warn_of(excused, "EX or N/A is kept in place of a mark")
    notices.warn_of(
        by_hand,
        "The sheet has a mark that was not exported from here, so it is left alone",
        "To replace one, export again with --overwrite STUDENT.",
    )
    notices.problems += [
        f"{name} has a mark, but no usable row of {roster_path} has that id. Download the sheet again, "
        "or give the ids in a column `student_id`."
        for name in sorted(final.keys() - roster.people.keys())
    ]

    memo = read_memo(course, assignment)
    if roster.columns.form == "worksheet":
        warn_of_skipped(roster, written, memo, notices)
    output.write(upload.content())
    add_exported(course, assignment, written)
    if roster.columns.form == "worksheet":
        write_memo(course, assignment, memo)
    notices.done.append(f"Wrote {output.path}.")
    return notices
