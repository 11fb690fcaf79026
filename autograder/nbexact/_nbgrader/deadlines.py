"""Until when someone may still hand an assignment in on time."""

from datetime import UTC, datetime

from nbgrader import api

from nbexact._nbgrader.adjustments import read_adjustments
from nbexact._nbgrader.course import Course


def last_deadline(course: Course, assignment: str) -> datetime | None:
    """The due date or the latest extension, in UTC. None if the assignment has no due date."""
    with course.gradebook(assignment) as gradebook:
        found = gradebook.find_assignment(assignment)
        if not found.duedate:
            return None
        work = api.SubmittedAssignment
        extensions = gradebook.db.query(work.extension).filter(work.assignment_id == found.id)
        deadlines = [found.duedate, *(found.duedate + extra for (extra,) in extensions if extra)]
    deadlines += read_adjustments(course, assignment).deadlines.values()
    latest: datetime = max(deadlines)
    return latest.replace(tzinfo=UTC)
