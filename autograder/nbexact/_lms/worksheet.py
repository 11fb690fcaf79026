"""The rows of an uploaded worksheet that Moodle will skip without a word."""

from collections.abc import Mapping

from nbexact._lms.memo import Filled, Memo
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster
from nbexact._lms.sheet import key, number


def warn_of_skipped(roster: Roster, marks: Mapping[str, float], memo: Memo, notices: Notices) -> None:
    """`marks` are as written, by student. They are entered in `memo`."""
    columns, locked, above, stale = roster.columns, [], [], []
    for student in (each for each in roster.students if each.id in marks):
        row, now = roster.sheet.rows[student.row], f"{marks[student.id]:.2f}"
        if key(row[columns.changeable]) in ("no", "non"):
            locked.append(student.id)
        elif float(now) > (number(row[columns.maximum]) or float("inf")):
            above.append(student.id)
        elif (first := memo.filled.get(student.lms_id)) and first.graded == row[columns.graded]:
            if first.mark != now:
                stale.append(student.id)
        else:
            memo.filled[student.lms_id] = Filled(row[columns.graded], now)
    notices.warn_of(
        locked,
        "Locked or overridden in Moodle's gradebook, so Moodle will ignore their rows",
        "Take the lock or the override off there, then download the worksheet and export again.",
    )
    notices.problems += [
        f"{student} is above the maximum, and Moodle skips such a mark. Enter it in its gradebook."
        for student in above
    ]
    notices.warn_of(
        stale,
        "Exported before with another mark, from a worksheet as old as this one",
        "If you uploaded that, Moodle will skip these rows: download the worksheet again, and export again.",
    )
    notices.done.append(
        "Upload it before any feedback files: Moodle skips the rows that were graded since the download."
    )
