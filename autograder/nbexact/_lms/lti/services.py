"""The LMS's services: its list of the class, and the columns of its gradebook. Every call blocks."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from nbexact._lms.lti import profiles
from nbexact._lms.lti.calls import LmsReply, call
from nbexact._lms.lti.platform import LtiError, Platform
from nbexact._lms.lti.profiles import Profile
from nbexact._lms.lti.signing import ToolKey
from nbexact._lms.lti.vocabulary import GRADE_SCOPES, ROSTER_SCOPES

T = TypeVar("T")
_MOST_PAGES = 200
_MEDIA = "application/vnd.ims.{}+json"


class Column(msgspec.Struct, rename="camel"):
    #: Its address.
    id: str
    label: str = ""
    #: The assignment that Deep Linking made it for.
    resource_id: str | None = None


class Result(msgspec.Struct, rename="camel"):
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None
    comment: str | None = None
    timestamp: datetime | None = None


class _Members(msgspec.Struct):
    members: list[dict[str, Any]]


class _Token(msgspec.Struct):
    access_token: str
    expires_in: float = 3600


class Services:
    def __init__(self, platform: Platform, key: ToolKey) -> None:
        self.platform, self._key = platform, key
        self._tokens: dict[tuple[str, ...], tuple[str, float]] = {}

    def roster(self, url: str) -> list[Profile]:
        pages = self._pages(ROSTER_SCOPES, url, "lti-nrps.v2.membershipcontainer", _Members)
        active = (each for page in pages for each in page.members if each.get("status", "Active") == "Active")
        return [profiles.from_listing(self.platform, each) for each in active]

    def columns(self, url: str) -> list[Column]:
        pages = self._pages(GRADE_SCOPES, url, "lis.v2.lineitemcontainer", list[Column])
        return [column for page in pages for column in page]

    def results(self, column: str) -> dict[str, Result]:
        """By user."""
        pages = self._pages(GRADE_SCOPES, _below(column, "results"), "lis.v2.resultcontainer", list[Result])
        return {str(result.user_id): result for page in pages for result in page}

    def send(
        self, column: str, user: str, score: float, maximum: float, handed_in: datetime | None, held: Result
    ) -> int:
        """Returns the reply's status. `held` is what the LMS has now."""
        message: dict[str, Any] = {
            "scoreGiven": score,
            "scoreMaximum": maximum,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
        }
        if self.platform.course.is_canvas:
            # Canvas would count each mark as one more attempt, made just now and so perhaps late.
            is_first = handed_in is not None and held.result_score is None
            message["https://canvas.instructure.com/lti/submission"] = {"new_submission": is_first}
            if handed_in:
                made = handed_in.replace(tzinfo=UTC)
                message["submission"] = {"submittedAt": made.isoformat(timespec="milliseconds")}
        return self._post(column, user, message, held)

    def clear(self, column: str, user: str, held: Result) -> int:
        """A score with no number empties the place. Moodle still reads its maximum."""
        message = {"scoreMaximum": 1, "activityProgress": "Initialized", "gradingProgress": "NotReady"}
        return self._post(column, user, message, held)

    def _post(self, column: str, user: str, score: dict[str, Any], held: Result) -> int:
        when = datetime.now(UTC)
        if held.timestamp:
            # Moodle wants a later second than that of its last change, and its clock may be ahead of ours.
            when = max(when, held.timestamp.astimezone(UTC) + timedelta(seconds=1))
        message = score | {"userId": user, "timestamp": when.isoformat(timespec="milliseconds")}
        if held.comment and not self.platform.course.is_canvas:
            # Moodle erases a comment that is not repeated, where Canvas would add it again.
            message["comment"] = held.comment
        headers = {"Content-Type": _MEDIA.format("lis.v1.score")}
        return self._call(
            GRADE_SCOPES, "POST", _below(column, "scores"), json=message, headers=headers
        ).status

    def _pages(self, scopes: tuple[str, ...], url: str, media: str, shape: type[T]) -> Iterator[T]:
        # Canvas's own pages are short. Moodle gives all at once, and garbles some links if it is paged.
        query = {"limit": 100} if self.platform.course.is_canvas else {}
        for _ in range(_MOST_PAGES):
            reply = self._call(scopes, "GET", url, params=query, headers={"Accept": _MEDIA.format(media)})
            yield reply.read(shape)
            url, query = reply.following, {}
            if not url:
                return
        raise LtiError("call_too_long")

    def _call(self, scopes: tuple[str, ...], method: str, url: str, **options: Any) -> LmsReply:
        reply = call(self.platform, method, url, self._token(scopes), **options)
        if reply.status == 401:
            self._tokens.pop(scopes, None)
            reply = call(self.platform, method, url, self._token(scopes), **options)
        return reply

    def _token(self, scopes: tuple[str, ...]) -> str:
        """Each service has its own, as an administrator may have switched the other off."""
        token, expires = self._tokens.get(scopes, ("", 0.0))
        if time.time() < expires:
            return token
        known = self.platform.registered
        claims = {"iss": known.client_id, "sub": known.client_id, "aud": known.token_url}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._key.sign(claims, 240),
            "scope": " ".join(scopes),
        }
        reply = call(self.platform, "POST", known.token_url, data=form)
        if reply.status // 100 == 4:
            raise LtiError("no_access", reply.status)
        given = reply.read(_Token)
        self._tokens[scopes] = given.access_token, time.time() + 0.9 * given.expires_in
        return given.access_token


def _below(column: str, name: str) -> str:
    """Moodle's addresses have a query, which must stay at the end."""
    parts = urlsplit(column)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()
