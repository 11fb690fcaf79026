"""From the course's settings to its assignment on the LMS."""

import re
from collections.abc import Callable
from importlib.util import find_spec

from nbexact._errors import CourseError
from nbexact._lms.course_page import EXAMPLES, CoursePage, course_page
from nbexact._lms.sync.moodle.assignment import Moodle
from nbexact._lms.sync.remote import LmsAssignment
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.settings import TOKEN


def _course_page(course: Course) -> CoursePage:
    if not (found := course_page(course.settings.lms_course, "c.Nbexact.lms_course")):
        raise CourseError(
            "In nbgrader_config.py, set c.Nbexact.lms_course to the address of the course's page, such as "
            f"{EXAMPLES}."
        )
    return found


def moodle_address(course: Course) -> str:
    found = _course_page(course)
    if found.is_canvas:
        raise CourseError("Canvas gives a token on its own pages: Account, Settings, New Access Token.")
    return found.site


def connect(course: Course, assignment: str, get_token: Callable[[], str]) -> LmsAssignment:
    """The token is asked for last, once the rest is known to be in order."""
    found = _course_page(course)
    kind: Callable[..., LmsAssignment] = Moodle
    if found.is_canvas:
        if not find_spec("canvasapi"):
            raise CourseError('Canvas needs an extra. In nbexact\'s folder, run: pip install ".[canvas]"')
        from nbexact._lms.sync.canvas import Canvas

        kind = Canvas
    with course.gradebook(assignment):
        wanted = course.settings.lms_assignments.get(assignment, assignment)
    token = get_token().strip().strip("'\"")
    if not re.fullmatch(r"[\w~.-]+", token, re.ASCII):
        raise CourseError(
            f"Put your token for the LMS, and nothing else, in the environment variable {TOKEN}."
        )
    return kind(found.site, found.number, token, assignment, wanted)
