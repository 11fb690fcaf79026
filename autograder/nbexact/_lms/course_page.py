"""The address of a course's page in an LMS, which tells the LMS, its site and the course."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from nbexact._errors import CourseError

_SITE = r"(https?://[\w.:-]+"
_MOODLE = re.compile(rf"{_SITE}(?:/[^?#]*)?)/course/view\.php\?(?:.*&)?id=(\d+)")
_CANVAS = re.compile(rf"{_SITE})/courses/(\d+)")
EXAMPLES = '"https://moodle.example.edu/course/view.php?id=42" or "https://canvas.example.edu/courses/42"'


@dataclass(frozen=True)
class CoursePage:
    #: With no slash at its end.
    site: str
    number: int
    is_canvas: bool

    def __str__(self) -> str:
        return f"{self.site}/{'courses/' if self.is_canvas else 'course/view.php?id='}{self.number}"


def course_page(address: str, source: str) -> CoursePage | None:
    """`source` names the setting or the option that gave the address."""
    address = address.strip()
    address = address if "://" in address else f"https://{address}"
    if not (found := _MOODLE.match(address) or _CANVAS.match(address)):
        return None
    if is_in_clear(address):
        raise CourseError(f"{source} must start with https://, or the token would travel in clear.")
    return CoursePage(found[1], int(found[2]), found.re is _CANVAS)


def is_in_clear(address: str) -> bool:
    return address.startswith("http:") and urlsplit(address).hostname not in ("localhost", "127.0.0.1")
