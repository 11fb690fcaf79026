"""Final marks and their feedback, to the LMS: plan, send, read back."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from nbexact._book.status import Status
from nbexact._catalogue import number_text, say
from nbexact._errors import CourseError
from nbexact._lms.notices import Notices
from nbexact._lms.sync.connection import CutOff, LmsError
from nbexact._lms.sync.enrolment import identify
from nbexact._lms.sync.ledger import Ledger, SentMark, save
from nbexact._lms.sync.remote import LmsAssignment, Participant, Posted
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.secrecy import why_results_wait

#: A push stops after this many failures in a row.
_PATIENCE = 5
#: How often a push looks for marks that people give meanwhile.
_LOOK_SECONDS = 20
#: By cause: how those who are held back are introduced, and what to do. `{A}` is the assignment.
_HELD = {
    "open": ("a person has yet to decide", "Run `nbexact review {A}`."),
    "refused": ("their submission was refused", "Run `nbexact review {A}`."),
    "ungraded": ("their work needs grading", "Run `nbexact cycle {A}`."),
    "unpulled": (
        "their work, group or due date is new or changed in the LMS",
        "Run `nbexact cycle {A}`.",
    ),
    "pages": ("their feedback is missing or out of date", "Run `nbexact feedback {A}`."),
    "draft": ("their work is a draft, and is not due yet", ""),
    "unsubmitted": (
        "their work is a draft that they never submitted",
        "To count such drafts, run `nbexact push {A} --drafts`.",
    ),
    "reopened": (
        "Moodle has opened a new attempt, which a mark would use up",
        "Push once they have submitted it, or change the earlier attempt's mark in Moodle.",
    ),
    "fixed": ("their mark is overridden or locked in Moodle's gradebook", "That mark stands."),
    "suspended": ("they are suspended in the LMS", ""),
    "excused": ("they are excused in the LMS", ""),
    "above": ("Moodle takes no mark above the maximum", "Enter it in its gradebook."),
    "twice": ("Canvas would add its late penalty to nbgrader's", "Turn one of the two off."),
    "regrouped": (
        "their group has changed since the hand-in, and Canvas would give all of it one mark",
        'In the assignment\'s settings, tick "Assign Grades to Each Student Individually".',
    ),
    "closed": ("their grading period is closed", "An administrator of Canvas can open it again."),
    "hidden": (
        "their mark is hidden in Canvas, and sending would reveal it",
        "Post it there, or set the assignment's posting policy to Manually.",
    ),
    "problem": ("their mark cannot be vouched for", "The cause is given below."),
    "shared": ("the mark would also go to a member of their group who is held back", ""),
}
#: The causes that hold back a final mark until a person acts.
_STUCK = ("above", "twice", "shared", "pages", "unsubmitted", "reopened", "regrouped", "closed", "hidden")
#: For the status of the student under whose id the work is: the pages and their digest, if they are current.
Pages = Callable[[Status], tuple[Sequence[Path], str] | None]


@dataclass(frozen=True)
class MarkChange:
    who: Participant
    before: float | None
    mark: float
    #: These three are empty if the LMS has the feedback already.
    comment: str = ""
    pages: Sequence[Path] = ()
    feedback: str = ""
    overwrites: bool = False

    @property
    def line(self) -> str:
        before = "no mark" if self.before is None else f"{self.before:g}"
        mark = f"{self.mark:g} stays" if self.before == self.mark else f"{before} -> {self.mark:g}"
        by_hand = ", over a change made by hand" * self.overwrites
        return f"  {self.who.person.id}: {mark}{', with feedback' * bool(self.comment)}{by_hand}"


class Push:
    """Making one changes nothing in the LMS."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        lms: LmsAssignment,
        ledger: Ledger,
        pages: Pages,
        overwrite: Collection[str] = (),
        drafts: bool = False,
    ) -> None:
        self._course, self._assignment, self._lms, self._ledger = course, assignment, lms, ledger
        self._pages, self._overwrite = pages, {each.casefold() for each in overwrite}
        self._drafts, self.notices = drafts, Notices()
        self._rules, self._status = lms.rules(), read_status(course, assignment, update_gradebook=True)
        if self._status.problem:
            raise CourseError(self._status.problem)
        self._class = identify(course, assignment, lms.listing(), self.notices)
        if unknown := self._overwrite - {each.casefold() for each in self._class.students}:
            raise CourseError(f"--overwrite {min(unknown)}: {lms.name} lists no such student.")
        self._posted = lms.posted()
        ours = self._status.book.maximum
        self._scale = self._rules.maximum / ours if self._rules.maximum and ours else 1.0
        self._by_hand: list[str] = []
        self._sealed: list[str] = []
        self._plan()

    def _plan(self) -> None:
        notices, students = self.notices, self._class.students
        owed = {name: own for name, own in self._status.everyone.items() if own.state != "no submission"}
        found = {name: self._consider(own, students[name]) for name, own in owed.items() if name in students}
        new = (name for name, who in students.items() if who.work and name not in found)
        found |= {name: "unpulled" for name in new if not self._is_pulled(name)}
        stopped = {name for name, each in found.items() if isinstance(each, str)}
        held, wanted = defaultdict(list), []
        for name, each in found.items():
            if isinstance(each, str):
                held[each].append(name)
            elif self._rules.shares_marks and any(
                # A mark passes over a member who is excused, suspended, or now in another group.
                member in stopped and found[member] not in ("excused", "suspended", "regrouped")
                for member in self._class.fellows[name]
            ):
                held["shared"].append(name)
            else:
                wanted.append(each)
                if each.before == each.mark:
                    self._confirm(each)
        #: Those whose mark is final, and will not be sent until a person acts.
        self.stuck = sorted({*self._sealed, *(name for cause in _STUCK for name in held[cause])})
        self.changes = [each for each in wanted if each.before != each.mark or each.comment]

        maximum = self._rules.maximum or self._status.book.maximum
        scaled = f", scaled from {self._status.book.maximum:g}" * (self._scale != 1)
        notices.done += [
            f"{self._lms.name}'s {self._lms.title!r} is out of {maximum:g}{scaled}.",
            *(each.line for each in self.changes),
            f"To send: {len(self.changes)}. Already there: {len(wanted) - len(self.changes)}. "
            f"Held back: {len(found) - len(wanted)}. Not handed in: {len(students) - len(found)}.",
        ]
        notices.warn_of(
            self._by_hand,
            f"Changed by hand in {self._lms.name}, so left alone",
            f"To replace one, run `nbexact push {self._assignment} --overwrite STUDENT`.",
        )
        notices.warn_of(held["early"], f"Held back, as {why_results_wait(self._course, self._status.book)}")
        for cause, (why, advice) in _HELD.items():
            notices.warn_of(held[cause], f"Held back, as {why}", advice.format(A=self._assignment))
        notices.warn_of(
            self._sealed,
            "The mark goes without its page, as Moodle hides any teacher's feedback until it is released",
            "Release it there, and push again.",
        )
        unlisted = [name for name in owed if name not in students]
        notices.warn_of(unlisted, f"With work here, but not among {self._lms.name}'s participants")
        notices.problems += self._status.problems()
        if self.changes and not self._rules.takes_files:
            notices.warnings.append("Only marks are sent: tick Feedback files in the assignment's settings.")
        if self._rules.hides_marks:
            self._say_who_sees()

    def _say_who_sees(self) -> None:
        names = {each.who.person.id: self._posted.get(each.who.user, Posted()).shown for each in self.changes}
        seeing, others = ([name for name in names if bool(names[name]) == shown] for shown in (True, False))
        waiting = f"Students see nothing until you release it in {self._lms.name}"
        if seeing:
            self.notices.warn_of(seeing, "Their marks are posted already, so they see the change at once")
            self.notices.warn_of(others, waiting)
        elif others:
            self.notices.warnings.append(f"{waiting}.")

    def _consider(self, own: Status, who: Participant) -> MarkChange | str:
        """What to send, or the cause for which nothing is."""
        name, ledger = own.person.id, self._ledger
        posted, sent = self._posted.get(who.user, Posted()), ledger.sent.get(name, SentMark())
        if posted.excused:
            return "excused"
        if who.suspended:
            return "suspended"
        if posted.fixed:
            return "fixed"
        if self._status.results_wait(name):
            return "early"
        if who.work and not self._is_pulled(name):
            return "unpulled"
        if own.problem:
            return "problem"
        if own.state != "graded" or not own.marks:
            return "ungraded" if own.needs_grading else own.state
        if who.hold:
            return who.hold
        if posted.shown is False and posted.mark is not None and not self._rules.hides_marks:
            return "hidden"
        if who.work and who.work.draft:
            deadlines = [self._class.students[each].deadline for each in self._class.fellows[name]]
            if any(each and each > datetime.now(UTC) for each in (self._class.due, *deadlines)):
                return "draft"
        mark = _rounded(own.marks.score * self._scale)
        before = None if posted.mark is None else _rounded(posted.mark)
        if before is None:
            # A new attempt in Moodle starts with no mark.
            by_hand = sent.mark is not None and sent.attempt == _attempt(who)
        else:
            by_hand = before not in (mark, sent.mark, *sent.unconfirmed)
        if by_hand and name.casefold() not in self._overwrite:
            there = "cleared" if before is None else f"{before:g}"
            self._by_hand.append(f"{name} ({there} there, {mark:g} here)")
            return "by hand"
        if not self._rules.allows_more and mark > (self._rules.maximum or 0):
            return "above"
        if self._rules.penalises_lateness and own.marks.late_penalty:
            return "twice"
        change = self._with_feedback(MarkChange(who, before, mark, overwrites=by_hand), posted, sent)
        if isinstance(change, MarkChange) and (before != mark or change.comment) and who.work:
            if who.work.reopened:
                return "reopened"
            if who.work.draft and not self._drafts:
                return "unsubmitted"
        return change

    def _with_feedback(self, change: MarkChange, posted: Posted, sent: SentMark) -> MarkChange | str:
        """The change with the student's pages, if the LMS takes them and lacks them."""
        who, name = change.who, change.who.person.id
        if not self._rules.takes_files:
            return change
        if not (current := self._pages(self._status.students[self._status.holder(name)])):
            return "pages"
        pages, feedback = current[0], current[1][:8]
        if feedback == (posted.feedback or (sent.feedback if sent.attempt == _attempt(who) else "")):
            return change
        if posted.sealed:
            self._sealed.append(name)
            return change
        words = say("push.details")
        if self._scale != 1:
            words += say("push.scaled", maximum=number_text(f"{_rounded(self._status.book.maximum):g}"))
        comment = f"{words[self._course.language]} [nbexact {feedback}]"
        return replace(change, comment=comment, pages=pages, feedback=feedback)

    def _is_pulled(self, name: str) -> bool:
        holder, now = self._status.holder(name), self._class
        same_terms = self._ledger.terms.get(name) == now.terms_digest(name)
        return (
            same_terms and holder in now.students and self._ledger.work.get(holder) == now.work_digest(holder)
        )

    def send(self, advance: Callable[[], None]) -> Notices:
        """`advance` is called once for each change."""
        notices, lms = Notices(), self._lms
        for change in self.changes:
            sent = self._ledger.sent.setdefault(change.who.person.id, SentMark())
            sent.unconfirmed = sorted({*sent.unconfirmed, change.mark})
        save(self._course, self._assignment, self._ledger)
        errors = dict(self._deliver(advance, notices))
        try:
            posted = lms.posted()
        except LmsError as error:
            notices.problems.append(f"The marks could not be read back. {error}")
            return notices
        failed = defaultdict(list)
        for change in self.changes:
            if why := self._fault(change, posted, errors):
                failed[why].append(change.who.person.id)
        notices.done.append(f"Sent and read back: {len(self.changes) - sum(map(len, failed.values()))}.")
        notices.problems += [f"{', '.join(names)}: {why}" for why, names in failed.items()]
        return notices

    def _deliver(self, advance: Callable[[], None], notices: Notices) -> Iterator[tuple[int, str]]:
        """For each who was tried: their user number, and the error if any."""
        in_a_row, next_look, touched = 0, 0.0, set[str]()
        for change in self.changes:
            try:
                if time.monotonic() >= next_look:
                    touched, next_look = self._touched(), time.monotonic() + _LOOK_SECONDS
                if change.who.person.id in touched:
                    yield change.who.user, f"just changed in {self._lms.name}, so not sent. Push again."
                    continue
                self._lms.deliver(change.who, change.mark, change.comment, change.pages)
            except LmsError as error:
                yield change.who.user, f"{error} Push again."
                if isinstance(error, CutOff) or (in_a_row := in_a_row + 1) == _PATIENCE:
                    notices.problems.append(f"The push stopped at {change.who.person.id}. {error}")
                    return
            else:
                in_a_row, sent = 0, self._ledger.sent[change.who.person.id]
                sent.feedback = change.feedback or sent.feedback
                save(self._course, self._assignment, self._ledger)
                yield change.who.user, ""
            advance()

    def _touched(self) -> set[str]:
        """Those whose mark someone else has changed since the plan was made."""
        now, ours, found = self._lms.posted(), {each.who.user: each.mark for each in self.changes}, set()
        for name, who in self._class.students.items():
            old, new = (posted.get(who.user, Posted()) for posted in (self._posted, now))
            if new.excused != old.excused or new.mark not in (old.mark, ours.get(who.user, old.mark)):
                found.update(self._class.fellows[name] if self._rules.shares_marks else [name])
        return found

    def _fault(self, change: MarkChange, posted: Mapping[int, Posted], errors: Mapping[int, str]) -> str:
        """What the LMS now holds decides: a call may fail and arrive, or succeed and store nothing."""
        now, error = (
            posted.get(change.who.user, Posted()),
            errors.get(change.who.user, "not sent. Push again."),
        )
        if now.mark is None or _rounded(now.mark) != change.mark:
            return error or f"{self._lms.name} accepted the mark but does not hold it. Is it locked there?"
        self._confirm(change)
        return "" if change.feedback in ("", now.feedback) else error

    def _confirm(self, change: MarkChange) -> None:
        sent = self._ledger.sent.setdefault(change.who.person.id, SentMark())
        sent.mark, sent.unconfirmed, sent.attempt = change.mark, [], _attempt(change.who)


def _attempt(who: Participant) -> int:
    return who.work.attempt if who.work else 0


def _rounded(points: float) -> float:
    """To the two decimals that both LMSs show."""
    return float(Decimal(f"{points:.8f}").quantize(Decimal("0.01"), ROUND_HALF_UP))
