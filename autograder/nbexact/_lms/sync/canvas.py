"""Canvas's API."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote_plus

import msgspec
from canvasapi import exceptions
from canvasapi.assignment import Assignment
from canvasapi.course import Course
from canvasapi.group import Group, GroupCategory
from canvasapi.requester import Requester
from canvasapi.submission import Submission
from canvasapi.upload import Uploader
from msgspec import Struct

from nbexact._book.facts import Person
from nbexact._errors import CourseError
from nbexact._lms.copies import earlier_names
from nbexact._lms.sync.canvas_teams import Team, TeamMember, teams
from nbexact._lms.sync.connection import Connection, LmsError, bad_token
from nbexact._lms.sync.remote import (
    SIGNATURE,
    ClassListing,
    HandIn,
    MarkRules,
    Participant,
    Posted,
    RemoteFile,
    choose,
)

T = TypeVar("T")
#: The longest list that is read.
MAX_ROWS = 20_000


class _Assignment(Struct):
    id: int
    name: str
    due_at: datetime | None
    points_possible: float | None
    grading_type: str
    group_category_id: int | None = None
    grade_group_students_individually: bool = False
    anonymize_students: bool = False
    post_manually: bool = False
    published: bool = True
    moderated_grading: bool = False
    #: For any of its students.
    in_closed_grading_period: bool = False


class _Numbered(Struct):
    id: int


class _Moderated(Struct):
    id: int
    grades_published: bool = False


class _AssignmentGroup(Struct):
    assignments: list[_Moderated]


class _Period(Struct):
    id: int
    is_closed: bool


class _User(Struct):
    id: int
    sortable_name: str
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None


class _Attachment(Struct):
    id: int
    display_name: str
    size: int
    url: str
    #: As uploaded, and quoted as in an address. Only the display name changes for a second upload.
    filename: str = ""

    @property
    def name(self) -> str:
        first = unquote_plus(self.filename)
        return (first if first in earlier_names(self.display_name) else self.display_name).replace("/", "_")


class _Group(Struct):
    id: int | None
    name: str | None

    @property
    def team(self) -> Team | None:
        return (self.id, self.name or str(self.id)) if self.id else None


class _Comment(Struct):
    id: int
    author_id: int | None
    comment: str


class _Submission(Struct):
    user_id: int
    submitted_at: datetime | None
    attempt: int | None
    #: The student's own due date.
    cached_due_date: datetime | None
    #: Before Canvas's late penalty.
    entered_score: float | None = None
    excused: bool | None = None
    late_policy_status: str | None = None
    #: With the status `late`, this is what a teacher has set.
    seconds_late: float = 0
    #: When the student was first shown the mark, unless it has been hidden since.
    posted_at: datetime | None = None
    grading_period_id: int | None = None
    attachments: list[_Attachment] = []
    group: _Group | None = None
    submission_comments: list[_Comment] = []


class Canvas:
    name = "Canvas"

    def __init__(self, url: str, course: int, token: str, assignment: str, wanted: str) -> None:
        self._http = Connection(url, token, bearer=True)
        # canvasapi's own session has no time limit or retries, and it logs the end of a token that it holds.
        self._requester = Requester(url, "")
        self._requester._session = self._http
        self._course = Course(self._requester, {"id": course})
        with self._replies():
            found = _rows(self._course.get_assignments(override_assignment_dates=False), _Assignment)
        by_address = {f"{url}/courses/{course}/assignments/{each.id}": each for each in found}
        self.address, self._own = choose(assignment, wanted, by_address)
        self.title = self._own.name
        #: By user, from the listing. A member who joined a group late has fewer than its work.
        self._attempts: dict[int, int | None] = {}
        self._assignment = Assignment(self._requester, {"id": self._own.id, "course_id": course})
        if self._own.anonymize_students:
            raise CourseError(f"{self.title!r} is graded anonymously. Turn that off in Canvas.")

    @contextmanager
    def _replies(self) -> Iterator[None]:
        with self._http.replies():
            try:
                yield
            except exceptions.InvalidAccessToken:
                raise bad_token("Canvas") from None
            except exceptions.CanvasException as error:
                raise LmsError(
                    f"Canvas refuses: {error}. Is the token that of a teacher in course {self._course.id}?"
                ) from None

    def _submissions(self, include: str) -> list[_Submission]:
        return _rows(self._assignment.get_submissions(include=[include]), _Submission)

    def listing(self) -> ClassListing:
        with self._replies():
            users = _rows(self._course.get_users(enrollment_type=["student"], include=["email"]), _User)
            submissions = {each.user_id: each for each in self._submissions("group")}
        # Those with no submission, even an empty one, were not given the assignment.
        pairs = [(user, submissions[user.id]) for user in users if user.id in submissions]
        # A section may be due before the others, and nbgrader can only put a date back.
        dates = [each.cached_due_date for _, each in pairs if each.cached_due_date]
        due = min(dates, default=self._own.due_at)
        self._attempts = {user: each.attempt for user, each in submissions.items()}
        with self._replies():
            groups, unsettled = self._teams([each for _, each in pairs])
            closed = self._closed_periods()
        participants = []
        for user, own in pairs:
            hold = ""
            if user.id in unsettled and not self._own.grade_group_students_individually:
                hold = "regrouped"
            elif own.grading_period_id in closed:
                hold = "closed"
            participants.append(self._participant(user, own, due, groups.get(user.id), hold))
        return ClassListing(due, participants, [])

    def _teams(self, submissions: list[_Submission]) -> tuple[dict[int, Team], set[int]]:
        if not self._own.group_category_id:
            return {}, set()
        present: dict[int, Team | None] = {}
        category = GroupCategory(self._requester, {"id": self._own.group_category_id})
        for group in _rows(category.get_groups(), _Group):
            users = _rows(Group(self._requester, {"id": group.id}).get_users(), _Numbered)
            present |= {user.id: group.team for user in users}
        members = []
        for own in submissions:
            work = own.submitted_at and (own.submitted_at, frozenset(file.id for file in own.attachments))
            recorded = own.group.team if own.group else None
            members.append(TeamMember(own.user_id, work, recorded, present.get(own.user_id)))
        return teams(members)

    def _closed_periods(self) -> set[int]:
        if not self._own.in_closed_grading_period:
            return set()
        return {each.id for each in _rows(self._course.get_grading_periods(), _Period) if each.is_closed}

    def _participant(
        self, user: _User, own: _Submission, due: datetime | None, group: Team | None, hold: str
    ) -> Participant:
        last, _, first = map(str.strip, user.sortable_name.partition(","))
        name = user.login_id or user.sis_user_id or str(user.id)
        person = Person(name.lower() if "@" in name else name, first, last, user.email or "", str(user.id))
        files = tuple(RemoteFile(f.name, f.size, f.url, f.id) for f in own.attachments)
        counted = None
        if own.late_policy_status == "late" and own.cached_due_date:
            counted = own.cached_due_date + timedelta(seconds=own.seconds_late)
        work = (
            HandIn(own.submitted_at, files, own.attempt or 1, counted=counted) if own.submitted_at else None
        )
        forgiven = own.late_policy_status in ("none", "extended") or not own.cached_due_date
        deadline = max(filter(None, [own.cached_due_date, forgiven and own.submitted_at]), default=None)
        deadline = deadline if deadline and due and deadline > due else None
        return Participant(user.id, person, work, deadline, group, hold=hold)

    def download(self, file: RemoteFile) -> bytes:
        with self._replies():
            return bytes(self._requester.request("GET", _url=file.url).content)

    def rules(self) -> MarkRules:
        own, penalises = self._own, False
        if own.grading_type in ("pass_fail", "not_graded"):
            raise CourseError(f"{self.title!r} takes no points. In Canvas, set it to display points.")
        if not own.published:
            raise CourseError(f"{self.title!r} is not published in Canvas, so it takes no marks. Publish it.")
        if own.moderated_grading and not self._moderation_is_over():
            raise CourseError(
                f"{self.title!r} is moderated, so Canvas takes only provisional marks until its grades are "
                "released. Release them there, or turn moderated grading off."
            )
        with self._replies(), suppress(exceptions.ResourceDoesNotExist):
            penalises = self._course.get_late_policy().late_submission_deduction_enabled
        return MarkRules(
            own.points_possible,
            allows_more=True,
            shares_marks=not own.grade_group_students_individually,
            penalises_lateness=penalises,
            hides_marks=own.post_manually,
        )

    def _moderation_is_over(self) -> bool:
        """Of the lists of assignments, only this one can tell."""
        with self._replies():
            groups = self._course.get_assignment_groups(include=["assignments", "grades_published"])
            found = [each for group in _rows(groups, _AssignmentGroup) for each in group.assignments]
        return any(each.id == self._own.id and each.grades_published for each in found)

    def posted(self) -> Mapping[int, Posted]:
        with self._replies():
            submissions = self._submissions("submission_comments")
        return {
            s.user_id: Posted(s.entered_score, bool(s.excused), _signed(s), shown=bool(s.posted_at))
            for s in submissions
        }

    def deliver(self, who: Participant, mark: float, comment: str, pages: Sequence[Path]) -> None:
        ids = {"course_id": self._course.id, "assignment_id": self._own.id, "user_id": who.user}
        folder = "courses/{course_id}/assignments/{assignment_id}/submissions/{user_id}/comments/files"
        with self._replies():
            files = [Uploader(self._requester, folder.format(**ids), page).start()[1]["id"] for page in pages]
            # Without its number, a comment goes to the student's first attempt.
            attempt = {"attempt": self._attempts[who.user]} if self._attempts.get(who.user) else {}
            Submission(self._requester, ids).edit(
                submission={"posted_grade": f"{mark:.2f}"},
                prefer_points_over_scheme=True,
                **({"comment": {"text_comment": comment, "file_ids": files, **attempt}} if comment else {}),
            )


def _rows(pages: Iterable[object], shape: type[T]) -> list[T]:
    rows = [msgspec.convert(each, shape, from_attributes=True) for each in islice(pages, MAX_ROWS + 1)]
    if len(rows) > MAX_ROWS:
        raise LmsError(f"Canvas's list goes past the limit of {MAX_ROWS:,} rows.")
    return rows


def _signed(submission: _Submission) -> str:
    """A student may quote our comment in a reply."""
    comments = sorted(submission.submission_comments, key=lambda each: each.id)
    found = [d for c in comments if c.author_id != submission.user_id for d in SIGNATURE.findall(c.comment)]
    return found[-1] if found else ""
