"""What the exchange or an LMS knows of a submission's time, and that keeps its mark from being final."""

from datetime import datetime

from nbexact._nbgrader.adjustments import Adjustments
from nbexact._nbgrader.gradebook.entries import Entry
from nbexact._nbgrader.gradebook.marks import Marks


def deadline_of(student: str, marks: Marks, adjustments: Adjustments, entry: Entry | None) -> datetime | None:
    """In UTC, with any extension."""
    own = adjustments.deadlines.get(student), entry.deadline if entry else None
    return marks.due and max([marks.due, *filter(None, own)])


def unknown_lateness(student: str, marks: Marks, adjustments: Adjustments, entry: Entry | None) -> str:
    """What to do, if an LMS's download has the work as late and nothing here says by how much."""
    own, imported = marks.submissions.get(student), adjustments.lms_late.get(student)
    if not own or not imported or own.seconds_late:
        return ""
    deadline = deadline_of(student, marks, adjustments, entry)
    # With no extension to explain it, a time that contradicts the LMS may be in the wrong zone.
    latest = own.timestamp if own.timestamp and deadline != marks.due else imported
    if deadline and latest <= deadline:
        return ""
    return (
        "The LMS's download does not have this work as on time, and how late it is cannot be established. "
        "Check the due date and c.Exchange.timezone and import again, or put its time in timestamp.txt and "
        f"grade. To waive the penalty: `nbexact extend {marks.assignment} {student} --until tomorrow`."
    )
