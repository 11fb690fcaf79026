"""Record what an LMS has arranged for an assignment: groups, extensions and lateness."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from nbexact._lms.account import Account
from nbexact._nbgrader.adjustments import Group, editing, read_adjustments
from nbexact._nbgrader.course import Course


def record_groups(
    course: Course, assignment: str, groups: Mapping[str, Collection[str]], account: Account
) -> dict[str, str]:
    """Replace the assignment's groups by these, given as students' ids by the group's name.

    Returns each member's holder: the one in whose folder of `submitted/` the group's work is to be put.
    """
    with course.changing_marks(assignment, wait=True), editing(course, assignment) as adjustments:
        earlier, adjustments.groups = adjustments.groups, {}
        for name, members in groups.items():
            placed = [each for each in sorted(members) if course.submitted(assignment, each).exists()]
            # Marks given by hand belong to a folder, so the work stays where it is.
            holder = min(placed or members, key=lambda each: (each not in earlier, each))
            adjustments.groups[holder] = Group(name, tuple(sorted(set(members))))
            account.warn_of(
                [each for each in placed if each != holder],
                f"In {name!r}, whose work is under {holder}, but with a submission of their own",
                "They get the group's mark: move their folders out of submitted/.",
            )
        return {member: holder for holder, group in adjustments.groups.items() for member in group.members}


def record_lateness(course: Course, assignment: str, late: Mapping[str, bool], new: Collection[str]) -> None:
    """By student: whether a download says, or leaves open, that they are late. `new` work has just come."""
    if not (any(late.values()) or read_adjustments(course, assignment).lms_late):
        return
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    with editing(course, assignment) as adjustments:
        for student, is_late in late.items():
            if not is_late:
                adjustments.lms_late.pop(student, None)
            elif student in new or student not in adjustments.lms_late:
                adjustments.lms_late[student] = now


def record_extensions(course: Course, assignment: str, deadlines: Mapping[str, datetime | None]) -> None:
    """By student, with a time zone. None takes back the LMS's extension; `nbexact extend`'s always stays."""
    with (
        course.gradebook(assignment) as gradebook,
        course.changing_marks(assignment, wait=True),
        editing(course, assignment) as adjustments,
    ):
        before = adjustments.deadlines
        for student, deadline in deadlines.items():
            if deadline:
                adjustments.lms_extensions[student] = deadline.astimezone(UTC).replace(tzinfo=None)
            else:
                adjustments.lms_extensions.pop(student, None)
        ended = before.keys() - adjustments.deadlines.keys()
        for submission in gradebook.assignment_submissions(assignment):
            if submission.student_id in ended:
                submission.extension = None
        gradebook.db.commit()
