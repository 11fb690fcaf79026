"""The class list, where the gradebook has one."""

from contextlib import suppress

from nbexact._errors import CourseError
from nbexact._nbgrader.course import Course


def enrolled(course: Course, assignment: str) -> list[str]:
    """The gradebook's students; none if grading alone has added them, as the class may then be larger."""
    with suppress(CourseError), course.gradebook(assignment) as gradebook:
        students = gradebook.students
        if any(s.last_name or s.email or s.lms_user_id or not s.submissions for s in students):
            return [student.id for student in students]
    return []
