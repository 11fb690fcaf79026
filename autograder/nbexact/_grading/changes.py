"""Hold a submission against its verdict file, to see what has changed since it was graded."""

import os

from nbexact._grading.assignment import Assignment
from nbexact._grading.rulings import files_digest, in_force
from nbexact._grading.submission import read_timestamp
from nbexact._nbgrader.gradebook.entries import Entry
from nbexact._records import SubmissionRecord
from nbexact._submission.files import list_files
from nbexact._submission.graded import Due


def examine(assignment: Assignment, student: str, entry: Entry | None, last: SubmissionRecord | None) -> Due:
    course = assignment.course
    folder = course.submitted(assignment.name, student)
    if not os.path.lexists(folder):
        raise FileNotFoundError(
            f"{folder} is gone, so the mark cannot be checked. Put it back, or leave the student out with "
            "c.CourseDirectory.student_id_exclude."
        )
    listing = list_files(folder, course.directory.ignore)
    timestamp = read_timestamp(course, listing)
    handed_in = files_digest(listing)
    ruling = in_force(assignment.rulings.get(student), handed_in)
    if last is None:
        # Any marks are nbgrader's own, and it knows a submission by its time alone.
        again = bool(entry and entry.autograded and not (timestamp and timestamp == entry.timestamp))
        return Due(student, listing, timestamp, handed_in, again, ruling=ruling)
    repriced = frozenset(
        (template.name, cell)
        for template in assignment.templates
        for cell, points in last.points.get(template.name, {}).items()
        if template.points.get(cell) != points
    )
    # Another file is other work, as a new submission is.
    again = last.handed_in != handed_in or last.ruling.files != ruling.files
    # Once the course has a time zone, a timestamp that was in doubt may be read.
    dated = bool(timestamp) and any(note.cause == "timestamp" for n in last.notebooks for note in n.notes)
    revised = dated or last.ruling != ruling or not assignment.is_as_in(last)
    intact = last.gradebook == assignment.entry_digest(entry) and not _scored_reviews(assignment, last, entry)
    current = intact and not (again or revised)
    return Due(student, listing, timestamp, handed_in, again, repriced, revised, current, last, ruling)


def _scored_reviews(assignment: Assignment, last: SubmissionRecord, entry: Entry | None) -> bool:
    """Whether another program has put a zero where grading left a part to a person."""
    undecided = {
        (notebook.name, cell)
        for notebook in last.notebooks
        for cell, part in notebook.parts()
        if part.outcome == "review"
    } - assignment.adjustments.by_cell.keys()
    cells = entry.cells if entry else ()
    return any((c.notebook, c.cell) in undecided and c.auto is not None and c.manual is None for c in cells)
