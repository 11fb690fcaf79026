"""What a Moodle worksheet needs beside its marks: comments, and word of the rows that Moodle will skip."""

import re
from collections.abc import Mapping
from html import escape

from nbexact._book.status import Status
from nbexact._catalogue import Text, number_text, say
from nbexact._lms.account import Account
from nbexact._lms.filling import Upload
from nbexact._lms.memo import Filled, Memo
from nbexact._lms.roster import Roster
from nbexact._lms.sheet import key, number

#: Ends our comment, so that the next export can tell it from a teacher's.
_SIGNATURE = "[nbexact]"
_OURS = re.compile(r"\[nbexact( \w+)?\](</p>)?$")


def comment(status: Status, maximum: float) -> Text:
    """What a student should know beside the mark, in the assignment's own points."""

    def spelt(points: float) -> Text:
        return number_text(f"{round(points, 2):g}")

    if not (marks := status.marks):
        notebooks = status.records if status.state == "refused" else []
        refusals = [note.text for notebook in notebooks for note in notebook.notes if note.level == "refusal"]
        return sum(refusals, say("lms.refused")) if refusals else Text()
    text = say("lms.points", score=spelt(marks.score), maximum=spelt(maximum))
    if marks.late_penalty:
        text += say("feedback.penalty", before=spelt(marks.raw_score), penalty=spelt(marks.late_penalty))
    return text


def add_comments(upload: Upload, comments: Mapping[str, str], account: Account) -> None:
    roster = upload.roster
    if (column := roster.columns.comments) is None:
        return
    kept = []
    for student in roster.students:
        before, text = roster.sheet.rows[student.row][column], comments.get(student.id)
        if text and before and not _OURS.search(before):
            kept.append(student.id)
        elif text:
            # Moodle takes it as HTML, and it may quote a student's file name.
            upload.put(student, column, f"{escape(text, quote=False)} {_SIGNATURE}")
    account.warn_of(kept, "A teacher's comment in the sheet is kept, and none is added")


def warn_of_skipped(roster: Roster, marks: Mapping[str, float], memo: Memo, account: Account) -> None:
    """`marks` are as written, by student. They are entered in `memo`."""
    columns, locked, above, stale = roster.columns, [], [], []
    for student in (each for each in roster.students if each.id in marks):
        row, now = roster.sheet.rows[student.row], f"{marks[student.id]:.2f}"
        if key(row[columns.changeable]) in ("no", "non"):
            locked.append(student.id)
        elif float(now) > (number(row[columns.maximum]) or float("inf")):
            above.append(student.id)
        elif (first := memo.filled.get(student.lms_id)) and first.graded == row[columns.graded]:
            stale += [student.id] * (first.mark != now)
        else:
            memo.filled[student.lms_id] = Filled(row[columns.graded], now)
    account.warn_of(
        locked,
        "Locked or overridden in Moodle's gradebook, so Moodle will ignore their rows",
        "Take the lock or the override off there, then download the worksheet and export again.",
    )
    account.problems += [
        f"{student} is above the maximum, and Moodle skips such a mark. Enter it in its gradebook."
        for student in above
    ]
    account.warn_of(
        stale,
        "Exported before with another mark, from a worksheet as old as this one",
        "If you uploaded that, Moodle will skip these rows: download the worksheet again, and export again.",
    )
    account.done.append(
        "Upload it before any feedback files: Moodle skips the rows that were graded since the download."
    )
