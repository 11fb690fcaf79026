"""From the course's settings to its assignment on the LMS."""

import re
from collections.abc import Callable
from importlib.util import find_spec
from urllib.parse import urlsplit

from nbexact._errors import CourseError
from nbexact._lms.sync.moodle.assignment import Moodle
from nbexact._lms.sync.remote import LmsAssignment
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.settings import TOKEN

_SITE = r"(https?://[\w.:-]+"
_MOODLE = re.compile(rf"{_SITE}(?:/[^?#]*)?)/course/view\.php\?(?:.*&)?id=(\d+)")
_CANVAS = re.compile(rf"{_SITE})/courses/(\d+)")


def _course_page(course: Course) -> re.Match[str]:
    """Its groups are the site's address and the course's number."""
    address = course.settings.lms_course.strip()
    address = address if "://" in address else f"https://{address}"
    if not (found := _MOODLE.match(address) or _CANVAS.match(address)):
        raise CourseError(
            "In nbgrader_config.py, set c.Nbexact.lms_course to the address of the course's page, such as "
            '"https://moodle.example.edu/course/view.php?id=42" or "https://canvas.example.edu/courses/42".'
        )
    if address.startswith("http:") and urlsplit(address).hostname not in ("localhost", "127.0.0.1"):
        raise CourseError(
            "c.Nbexact.lms_course must start with https://, or the token would travel in clear."
        )
    return found


def moodle_address(course: Course) -> str:
    found = _course_page(course)
    if found.re is _CANVAS:
        raise CourseError("Canvas gives a token on its own pages: Account, Settings, New Access Token.")
    return found[1]


def connect(course: Course, assignment: str, get_token: Callable[[], str]) -> LmsAssignment:
    """The token is asked for last, once the rest is known to be in order."""
    found = _course_page(course)
    kind: Callable[..., LmsAssignment] = Moodle
    if found.re is _CANVAS:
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
    return kind(found[1], int(found[2]), token, assignment, wanted)
