"""What every request to the site goes through: its limits, the session, and the test for forgery."""

import hashlib
import hmac
import json
import secrets
import time
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeVar
from urllib.parse import quote

import msgspec
from markupsafe import Markup
from tornado import httputil, web
from tornado.log import app_log

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._catalogue import LANGUAGES, NOTATION, say
from nbexact._errors import AuthorError, CourseError
from nbexact._pages.templating import Templates
from nbexact._web.limits import WINDOW_SECONDS
from nbexact._web.listening import complain
from nbexact._web.refusal import STATUS, Refused
from nbexact._web.site import accounts, closed_book
from nbexact._web.site.accounts import Account, SignIn
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site

T = TypeVar("T")
#: A link can be followed again, and an activity in an LMS opened again.
LINK_SESSION_DAYS, LMS_SESSION_DAYS = 30, 1
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'"
)


@web.stream_request_body
class SiteHandler(web.RequestHandler):
    """An address of the site has `show` for GET, `act` for POST, or both. Each is a coroutine.

    A body that is too large is read to its end and not kept, so that the refusal gets through.
    """

    #: Who may ask. A member is anyone who has signed in.
    access: ClassVar[Literal["anyone", "member", "staff"]] = "member"
    #: True only where an LMS posts from its own pages, and signs what it sends.
    cross_site: ClassVar[bool] = False
    body_bytes: ClassVar[int] = 1_000_000

    session: SignIn | None = None

    def initialize(self, site: Site) -> None:
        self.site, self.remote = site, str(self.request.remote_ip)
        self._body, self._size = bytearray(), 0
        self.set_default_headers()

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")
        self.set_policy(_POLICY)

    def set_policy(self, policy: str) -> None:
        framers = sorted(self.site.framed_by) if hasattr(self, "site") else []
        self.set_header("Content-Security-Policy", " ".join([f"{policy}; frame-ancestors 'self'", *framers]))

    def compute_etag(self) -> None:
        return None

    def data_received(self, chunk: bytes) -> None:
        self._size += len(chunk)
        # A stranger cannot fill the memory with bodies that only a member may send.
        if self._size <= self.body_bytes and (self.access == "anyone" or self._claimed):
            self._body += chunk

    async def get(self, *path: str) -> None:
        await self._admit()
        await self.show(*path)

    async def post(self, *path: str) -> None:
        await self._admit()
        self._read_body()
        if not self.cross_site:
            self._require_proof()
        await self.act(*path)

    async def show(self, *path: Any) -> None:
        raise web.HTTPError(405)

    async def act(self, *path: Any) -> None:
        raise web.HTTPError(405)

    async def _admit(self) -> None:
        claimed = self._claimed
        if claimed:
            self.site.gate.count("", claimed.id)
            account = await self.site.read(accounts.by_id, claimed.id)
            self.session = claimed if account and account.stamp == claimed.stamp else None
        else:
            self.site.gate.count(self.remote)
        if self.access != "anyone" and not self.session:
            raise Refused("signed_out")
        if self.access == "staff" and not self.user.staff:
            raise Refused("forbidden")

    def _read_body(self) -> None:
        if self._size > self.body_bytes:
            raise Refused("too_large")
        request = self.request
        request.body = bytes(self._body)
        kind = request.headers.get("Content-Type", "")
        try:
            httputil.parse_body_arguments(kind, request.body, request.body_arguments, request.files)
        except httputil.HTTPInputError:
            raise Refused("garbled") from None

    def _require_proof(self) -> None:
        """No other site's form can set a header, and its scripts may not."""
        if self.request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            raise Refused("forged")
        header = self.request.headers.get("Nbexact-Proof")
        if self.access == "anyone":
            proven = header is not None
        else:
            given = header or self.get_body_argument("_xsrf", "")
            proven = hmac.compare_digest(given.encode(errors="replace"), self.user.proof.encode())
        if not proven:
            raise Refused("forged")

    @property
    def user(self) -> SignIn:
        assert self.session
        return self.session

    @cached_property
    def _cookie(self) -> str:
        """Cookies know no ports, so two courses on one host need two names."""
        return f"nbexact-{hashlib.sha256(self.site.secret.encode()).hexdigest()[:8]}"

    @cached_property
    def _claimed(self) -> SignIn | None:
        value = web.decode_signed_value(
            self.site.secret, "session", self.get_cookie(self._cookie), min_version=2
        )
        session = msgspec.json.decode(value, type=SignIn) if value else None
        return session if session and time.time() < session.expires else None

    def sign_in(self, account: Account, staff: bool, framed: bool = False) -> None:
        """A session that is `framed` also works in an LMS's page, with third-party cookies blocked."""
        seconds = 86400 * (LMS_SESSION_DAYS if framed else LINK_SESSION_DAYS)
        # Their other tabs go on working.
        proof = (
            self.session.proof if self.session and self.session.id == account.id else secrets.token_hex(16)
        )
        self.session = SignIn(account.id, staff, account.stamp, proof, time.time() + seconds)
        value = web.create_signed_value(self.site.secret, "session", msgspec.json.encode(self.session))
        # A browser keeps a partitioned cookie beside a plain one of the same name, and would send both.
        self.sign_out()
        self.put_cookie(self._cookie, value.decode(), seconds, framed)

    def sign_out(self) -> None:
        for framed in (False, True):
            self.put_cookie(self._cookie, "", 0, framed)

    def put_cookie(self, name: str, value: str, seconds: int, framed: bool) -> None:
        """The standard library cannot write `Partitioned`."""
        is_secure = self.request.protocol == "https" or self.site.url.startswith("https:")
        if framed:
            reach = "SameSite=None; Secure; Partitioned"
        else:
            reach = "SameSite=Lax; Secure" if is_secure else "SameSite=Lax"
        self.add_header(
            "Set-Cookie", f"{name}={value}; Path={self.site.path}; Max-Age={seconds}; HttpOnly; {reach}"
        )

    def xsrf_form_html(self) -> Markup:
        return Markup('<input type="hidden" name="_xsrf" value="{}">').format(self.user.proof)

    @cached_property
    def language(self) -> str:
        """The one that was last asked for in this browser, or else the course's."""
        asked = self.request.query_arguments.get("lang", [b""])[-1].decode(errors="replace")
        kept = self.get_cookie("nbexact-language")
        if asked in LANGUAGES and asked != kept:
            self.prefer("language", asked)
        return next(each for each in (asked, kept, self.site.course.language) if each in LANGUAGES)

    def prefer(self, name: str, value: str) -> None:
        """The browser keeps it for a year."""
        self.put_cookie(f"nbexact-{name}", value, 86400 * 365, framed=self.site.url.startswith("https:"))

    def address(self, *path: str) -> str:
        """Of one of the site's own pages, or with no path of its first page."""
        if not path:
            return self.site.path
        return f"{self.site.path}-/" + "/".join(quote(part, safe="") for part in path)

    def assignment(self, name: str) -> SiteAssignment:
        found = self.site.assignments.current.get(name)
        if not found:
            raise Refused("unknown")
        return found

    def opened(self, name: str) -> SiteAssignment:
        """An assignment whose opening time has come."""
        found = self.assignment(name)
        if not timetable.has_opened(found.book, utc_now()):
            raise Refused("closed")
        return found

    async def require_no_test_of(self, assignment: SiteAssignment) -> None:
        """Refuses a student who is sitting a test that this assignment would help with."""
        tests = closed_book.tests_helped(assignment, self.site.assignments.current.values(), self.user.id)
        if not tests:
            return
        if await self.site.read(closed_book.is_sitting, tests, self.user.id):
            raise Refused("sitting")

    def message(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.request.body, type=shape)
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise Refused("garbled") from None

    def send(self, content: dict[str, Any]) -> None:
        self.set_header("Content-Type", "application/json; charset=utf-8")
        self.write(json.dumps(content))

    def page(self, template: str, **values: object) -> None:
        languages = {code: name for code, name in NOTATION["name"].items() if code != self.language}
        zone = self.site.course.shown_zone
        self.write(
            Templates(__file__).render(
                template, self.language, page=self, languages=languages, zone=zone, **values
            )
        )

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if isinstance(error, Refused | web.HTTPError):
            return
        if isinstance(error, AuthorError | CourseError):
            complain(str(error))
        else:
            app_log.error("The site could not answer a request", exc_info=error)

    def write_error(self, status_code: int, **details: Any) -> None:
        """An error's own words may quote a solution, so they are not for a student."""
        error = details.get("exc_info", [None] * 3)[1]
        if isinstance(error, Refused):
            reason = error.args[0]
        else:
            reason = "broken" if status_code >= 500 else "unknown" if status_code == 404 else "garbled"
        self.set_status(status_code if isinstance(error, web.HTTPError) else STATUS[reason])
        if reason in ("too_fast", "busy"):
            self.set_header("Retry-After", WINDOW_SECONDS)
        fields = {"seconds": WINDOW_SECONDS, "kilobytes": self.body_bytes // 1000}
        message = say(f"practice.refused_{reason}", **fields)[self.language]
        if "Nbexact-Proof" in self.request.headers:
            self.send({"refused": reason, "message": message})
        else:
            self.page("refused", reason=reason, message=message)
