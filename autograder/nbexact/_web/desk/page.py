"""What the desk's pages share. A page turns a visit into a reply, and knows nothing of its server."""

import secrets
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from nbexact._book.decisions import Decision, Signature
from nbexact._book.scoring import mark_of
from nbexact._book.status import awaits_grading
from nbexact._catalogue import LANGUAGES, Text, say
from nbexact._errors import CourseError
from nbexact._lms.sync.ledger import is_anonymous
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.desk import history, views
from nbexact._web.desk.desk import Declined, Desk, reading, writing
from nbexact._web.desk.forms import Form, NeedsConsent

#: A browser keeps each of these in a cookie.
PREFERENCES = ("marker", "language", "anonymous", "browser")


class NoSuchPage(Exception):
    """There is no such page."""


@dataclass(frozen=True)
class Visit:
    """One request, from someone whom the server has let in."""

    method: str
    path: str
    #: What the route's pattern found in the path.
    arguments: tuple[str, ...]
    query: Form
    form: Form
    preferences: Mapping[str, str]
    marker: str
    #: What a form must send back as `_xsrf`.
    proof: str
    #: The address of the desk's first page.
    root: str
    #: A token or a password says nothing of who has it, so markers give their own names.
    shared_login: bool = False
    #: The addresses of the formgrader and of the course site. A server has one or the other.
    formgrader: str = ""
    site: str = ""
    #: The course's folder, unless it is the working one.
    folder: Path | None = None
    #: HTML in which the course site has news for its staff.
    notices: str = ""


@dataclass(frozen=True)
class Command:
    """One of nbexact's own, which is too slow to run while other pages wait."""

    arguments: tuple[str, ...]

    @classmethod
    def grade(cls, name: str, students: Sequence[str]) -> "Command":
        return cls(("grade", *(f"--student={each}" for each in students), "--", name))


@dataclass(frozen=True)
class Finished:
    """How a command ended, and all that it printed."""

    code: int
    said: str


@dataclass(frozen=True)
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    policy: str = views.POLICY
    #: The preferences that have changed.
    preferences: Mapping[str, str] = field(default_factory=dict)
    #: The server runs this, and then sends what the page's `after` makes of the reply.
    command: Command | None = None


def redirect(address: str) -> Reply:
    return Reply(status=303, headers={"Location": address})


class Page:
    """It has `show`, and `act` if it takes a form. A process answers one page at a time."""

    show: Callable[..., Reply]
    act: Callable[..., Reply]

    #: Why the form that was sent changed nothing. The page is then shown again, as it was filled in.
    declined = Text()

    def __init__(self, visit: Visit) -> None:
        self.visit, self.form, self.query = visit, visit.form, visit.query
        self._preferred: dict[str, str] = {}
        self._command: Command | None = None

    def respond(self) -> Reply:
        try:
            reply = self._act() if self.visit.method == "POST" else self.show(*self.visit.arguments)
        except NoSuchPage:
            return self.error(404, say("desk.unknown"))
        except CourseError as error:
            return self.error(409, str(error))
        return replace(reply, preferences=self._preferred, command=reply.command or self._command)

    def _act(self) -> Reply:
        arguments = self.visit.arguments
        if not hasattr(self, "act"):
            return self.error(405, say("desk.unknown"))
        try:
            return self.act(*arguments)
        except Declined as declined:
            self.declined = declined.text
            return replace(self.show(*arguments), status=409)
        except NeedsConsent as asked:
            with reading(self.course, arguments[0]) as desk:
                return self.fill("consent", desk, asked=asked)

    def after(self, reply: Reply, finished: Finished) -> Reply:
        """Grading ends with 1 if some students' work failed, which the next page shows."""
        if finished.code in (0, 1):
            return reply
        return self.error(409, say("desk.grading_failed", error=finished.said))

    @cached_property
    def course(self) -> Course:
        """Read for each request, as a command or the formgrader would read it."""
        course = Course.open(self.visit.folder)
        # nbgrader adds the course's folder each time.
        sys.path[:] = dict.fromkeys(sys.path)
        return course

    def prefer(self, name: str, value: str) -> None:
        self._preferred[name] = value

    @cached_property
    def browser(self) -> str:
        if not (key := self.visit.preferences["browser"]):
            self.prefer("browser", key := secrets.token_hex(8))
        return key

    @property
    def signature(self) -> Signature:
        return Signature.now(self.visit.marker)

    @property
    def language(self) -> str:
        chosen = self.visit.preferences["language"]
        if chosen in LANGUAGES:
            return chosen
        return self.course.language if "course" in vars(self) else "en"

    def address(self, *path: str) -> str:
        return "/".join([self.visit.root, *(quote(part, safe="") for part in path)])

    def staff_address(self, *path: str) -> str:
        """Of a staff page, on the course site."""
        return "/".join([f"{self.visit.site}-/staff", *(quote(part, safe="") for part in path)])

    def hides_names(self, name: str) -> bool:
        return bool(self.visit.preferences["anonymous"]) or is_anonymous(self.course, name)

    def fill(self, template: str, desk: Desk | None = None, **values: object) -> Reply:
        view = desk and views.MarkerView(desk, self.language, self.hides_names(desk.name))
        made = {str(each.number): each for each in desk.book.decisions} if desk else {}
        done = made.get(self.query.text("done"))
        return Reply(
            views.render(template, self.language, page=self, desk=desk, view=view, done=done, **values)
        )

    def error(self, status: int, message: Text | str) -> Reply:
        return replace(self.fill("error", message=message), status=status)

    def deciding(self, name: str, decide: Callable[[Desk], Decision]) -> Decision:
        """If only grading can carry the decision out, that is done before the reply is sent."""
        with writing(self.course, name) as desk:
            decision = decide(desk)
        marks = {each: mark_of(desk.book, each) for each in history.original(desk.book, decision).students}
        self.grade(name, [each for each, mark in marks.items() if mark and awaits_grading(desk.book, mark)])
        return decision

    def grade(self, name: str, students: Sequence[str]) -> None:
        if students:
            self._command = Command.grade(name, students)
