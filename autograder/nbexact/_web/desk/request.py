"""What every request to the desk goes through: the login, the course, the marker and their preferences."""

import asyncio
import secrets
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

from jupyter_server.auth.decorator import authorized
from jupyter_server.auth.identity import IdentityProvider, PasswordIdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from nbexact._book.decisions import Decision, Signature
from nbexact._book.scoring import mark_of
from nbexact._book.status import awaits_grading
from nbexact._catalogue import LANGUAGES, Text, say
from nbexact._errors import CourseError
from nbexact._lms.sync.ledger import is_anonymous
from nbexact._notebooks.nbgrader.course import Course
from nbexact._student.identity import login_name
from nbexact._web.desk import history, views
from nbexact._web.desk.desk import Declined, Desk, reading, writing
from nbexact._web.desk.forms import Form, NeedsConsent

ROOT = "nbexact/review"


class DeskHandler(JupyterHandler):
    """A page has `show`, and `act` if it takes a form. Both run in the server's own thread, one at a time."""

    #: The desk shows the course's files and changes them, so it takes the same rights: read, or write.
    auth_resource = "contents"

    show: Callable[..., None]
    act: Callable[..., Awaitable[None]]

    #: Why the form that was sent changed nothing. The page is then shown again, as it was filled in.
    declined = Text()

    @property
    def content_security_policy(self) -> str:
        return views.POLICY

    @web.authenticated
    @authorized
    def get(self, *path: str) -> None:
        self.show(*path)

    @web.authenticated
    @authorized
    async def post(self, *path: str) -> None:
        if not hasattr(self, "act"):
            raise web.HTTPError(405)
        try:
            await self.act(*path)
        except Declined as declined:
            self.declined = declined.text
            self.set_status(409)
            self.show(*path)
        except NeedsConsent as asked:
            with reading(self.course, path[0]) as desk:
                self.page("consent", desk, asked=asked)

    @cached_property
    def course(self) -> Course:
        """Read for each request from where the formgrader reads it. No formgrader, no desk."""
        if "nbgrader_formgrader" not in self.settings:
            raise web.HTTPError(403)
        course = Course.open()
        # nbgrader adds the course's folder each time.
        sys.path[:] = dict.fromkeys(sys.path)
        return course

    @cached_property
    def form(self) -> Form:
        return Form({name: self.get_body_arguments(name) for name in self.request.body_arguments})

    def preference(self, name: str) -> str:
        return unquote(self.get_cookie(f"nbexact-{name}") or "")

    def prefer(self, name: str, value: str) -> None:
        self.set_cookie(
            f"nbexact-{name}",
            quote(value),
            path=self.address(),
            expires_days=365,
            httponly=True,
            samesite="Lax",
        )

    @cached_property
    def browser(self) -> str:
        if not (key := self.preference("browser")):
            self.prefer("browser", key := secrets.token_hex(8))
        return key

    @property
    def shared_login(self) -> bool:
        """A token or a password says nothing of who has it, so markers give their own names."""
        return type(self.identity_provider) in (IdentityProvider, PasswordIdentityProvider)

    @property
    def marker(self) -> str:
        return (
            (self.preference("marker") or login_name()) if self.shared_login else self.current_user.username
        )

    @property
    def signature(self) -> Signature:
        return Signature.now(self.marker)

    @property
    def language(self) -> str:
        return chosen if (chosen := self.preference("language")) in LANGUAGES else self.course.language

    def address(self, *path: str) -> str:
        return url_path_join(self.base_url, ROOT, *(quote(part, safe="") for part in path))

    def page(self, template: str, desk: Desk | None = None, **values: object) -> None:
        hidden = self.preference("anonymous") or (desk and is_anonymous(self.course, desk.name))
        view = desk and views.MarkerView(desk, self.language, bool(hidden))
        made = {str(each.number): each for each in desk.book.decisions} if desk else {}
        done = made.get(self.get_query_argument("done", ""))
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.finish(
            views.render(template, self.language, page=self, desk=desk, view=view, done=done, **values)
        )

    async def deciding(self, name: str, decide: Callable[[Desk], Decision]) -> Decision:
        with writing(self.course, name) as desk:
            decision = decide(desk)
        marks = {each: mark_of(desk.book, each) for each in history.original(desk.book, decision).students}
        if students := [each for each, mark in marks.items() if mark and awaits_grading(desk.book, mark)]:
            await self.grade(name, students)
        if gradebook := self.settings["nbgrader_gradebook"]:
            # The formgrader keeps what it has read.
            gradebook.db.expire_all()
        return decision

    async def grade(self, name: str, students: Sequence[str]) -> None:
        """In a process of its own, so that the server goes on answering."""
        command = ["-P", "-m", "nbexact", "grade", *(f"--student={each}" for each in students), "--", name]
        streams: dict[str, Any] = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(sys.executable, *command, **streams)
        said = (await process.communicate())[1].decode(errors="replace")
        if process.returncode not in (0, 1):
            raise CourseError(say("desk.grading_failed", error=said.strip())[self.language])

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, CourseError):
            super().log_exception(typ, value, tb)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        language = self.language if "course" in vars(self) else "en"
        if isinstance(error, CourseError):
            self.set_status(409)
            message = str(error)
        else:
            message = say({403: "desk.forbidden", 404: "desk.unknown"}.get(status_code, "desk.failed"))[
                language
            ]
        self.set_header("Content-Type", "text/html; charset=UTF-8")
        self.finish(views.render("error", language, page=self, desk=None, done=None, message=message))
