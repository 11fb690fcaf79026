"""The one course, in the one LMS, to which a course's site is tied."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlalchemy import Connection

from nbexact._book.store import decode, encode
from nbexact._catalogue import Text, say
from nbexact._errors import CourseError
from nbexact._lms.course_page import CoursePage
from nbexact._notebooks.nbgrader.site_database import put_setting, setting

#: Instructure serves each Canvas that it hosts at such an address, whatever other name it has.
HOSTED_CANVAS = re.compile(r"https://[a-z0-9.-]+\.instructure\.com")


class LtiError(CourseError):
    """Its reason is an entry of the catalogue's `lti.toml`, and its detail fills that in."""

    def __init__(self, reason: str, detail: object = "") -> None:
        self.reason = reason
        self.detail = "".join(each if each.isprintable() else " " for each in str(detail)[:300])
        super().__init__(self.words["en"])

    @property
    def words(self) -> Text:
        return say(f"lti.{self.reason}", detail=self.detail)


@dataclass(frozen=True)
class Registration:
    issuer: str
    client_id: str
    deployment_id: str
    login_url: str
    keys_url: str
    token_url: str


@dataclass(frozen=True)
class Platform:
    #: The instructor names it on the server, so nobody in the LMS can claim the site for another course.
    course: CoursePage
    registration: Registration | None = None

    @property
    def registered(self) -> Registration:
        if not self.registration:
            raise LtiError("unregistered")
        return self.registration

    def owns(self, url: str) -> bool:
        """Whether we may call this address, or send a browser to it."""
        if self.registration and url == self.registration.keys_url:
            return True
        if self.course.is_canvas and HOSTED_CANVAS.fullmatch(origin(url)):
            return bool(self.registration and HOSTED_CANVAS.fullmatch(self.registration.issuer))
        return origin(url) == origin(self.course.site)


def origin(url: str) -> str:
    """It is empty for an address that two programs might read differently."""
    if not re.fullmatch(r"https?://[\w.:-]+([/?][!-\[\]-~]*)?", url, re.ASCII):
        return ""
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def read_platform(connection: Connection) -> Platform | None:
    stored = setting(connection, "lti platform")
    return decode(stored, Platform) if stored else None


def put_platform(connection: Connection, platform: Platform) -> None:
    put_setting(connection, "lti platform", encode(platform))
