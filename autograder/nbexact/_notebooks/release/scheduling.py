"""An assignment's dates, and its terms as homework or a test on the course site."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta

from msgspec.structs import replace
from nbgrader.exchange import ExchangeFactory

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.decisions import Scheduled
from nbexact._book.facts import utc_now
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import read_deadline, spelt, spelt_utc
from nbexact._notebooks.nbgrader.secrecy import ReleaseAssignment, read_decisions, why_withheld
from nbexact._notebooks.nbgrader.site_collecting import begun_sittings
from nbexact._notebooks.release.fitting import require_unseen


@dataclass(frozen=True)
class Options:
    """Those of one `release`. Whatever is not given stays as it is."""

    site: bool = False
    opens: datetime | None = None
    due: datetime | None = None
    tries: int | None = None
    minutes: int | None = None
    #: When the command was given, from which a date such as "in 1 hour" was read.
    now: datetime = field(default_factory=lambda: datetime.now(UTC))


def read_opening(course: Course, text: str, now: datetime) -> datetime:
    """A day with no time opens as it begins."""
    if text.strip().lower() in ("now", "maintenant"):
        return now
    return read_deadline(text, course.zone, now, default_time=time())


def _utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC).replace(tzinfo=None, microsecond=0)


def planned(course: Course, book: Book, options: Options) -> tuple[Scheduled | None, datetime | None]:
    """The schedule and the due date that the options lead to. It raises if they do not go together."""
    before, due = book.in_force.schedule, _utc(options.due) or book.due
    given = {"opens": _utc(options.opens), "tries": options.tries, "minutes": options.minutes}
    given = {option: value for option, value in given.items() if value}
    if not (before or options.site):
        if given:
            raise CourseError(f"--{next(iter(given))} is for an assignment on the site: add --site.")
        return None, due
    schedule = replace(before or Scheduled(), **given)
    if schedule.minutes:
        if options.tries:
            raise CourseError("--tries is for homework. A test has no checks, as it shows no verdict.")
        if not book.is_test:
            require_unseen(course, book, "become a test")
        if not due:
            raise CourseError("A test must close, so that its results can be shown: add --due DATE.")
        # The start of a test's window is stored, so that later changes are measured from it.
        schedule = replace(schedule, opens=schedule.opens or _utc(options.now))
    if schedule.opens and due and (given or options.due):
        _require_window(course, schedule.opens, due, schedule.minutes)
    return schedule, due


def _require_window(course: Course, opens: datetime, due: datetime, minutes: float) -> None:
    dates = f"It would open on {spelt_utc(course, opens)} and be due on {spelt_utc(course, due)}"
    if due <= opens:
        raise CourseError(f"{dates}. Give a later --due, or an earlier --opens.")
    if due - opens < timedelta(minutes=minutes):
        raise CourseError(f"{dates}, which leaves less than its {minutes:g} minutes. Make the window longer.")


def cut_short(course: Course, before: Book, book: Book) -> Iterator[str]:
    """The warning for a change that takes time from those who are sitting a test. It may be a correction."""
    now = utc_now()
    losing = [
        each
        for each in begun_sittings(course, book.assignment)
        if timetable.phase(before, each, now) == "open"
        and (timetable.ends(book, each) or now) < (timetable.ends(before, each) or now)
    ]
    if losing:
        yield (
            f"Warning: students who are sitting {book.assignment} now have less time ({len(losing)}). "
            "To give it back, release again with the earlier --minutes and --due."
        )


def described(course: Course, name: str, options: Options) -> Iterator[str]:
    """What is now set, for the instructor."""
    book = read_decisions(course, name)
    schedule, now = book.in_force.schedule, utc_now()
    if withheld := why_withheld(course, book):
        yield f"No notebook goes to the exchange, and none should be posted: {withheld}."
        if not timetable.is_site_only(book):
            yield f"To put it on the exchange too, run `nbexact release {name}` again once it has opened."
        if not issubclass(ExchangeFactory(parent=course.parent).release_assignment, ReleaseAssignment):
            yield (
                "Warning: with this course's exchange plugin, nbgrader's own commands and the formgrader "
                f"cannot be stopped from releasing {name} or its feedback. Use nbexact's commands alone."
            )
    else:
        yield f"Students' copy, to post if you use an LMS: {course.released(name)}"
    yield f"Released {name}."
    if schedule and schedule.minutes:
        minutes = f"{schedule.minutes:g} minute{'s' * (schedule.minutes != 1)}"
        yield f"It is a test on the site: each student has {minutes} from their start."
    elif schedule:
        yield f"It is homework on the site. Checks for each part: {schedule.tries}."
    if schedule and schedule.opens:
        yield f"It {'opens' if schedule.opens > now else 'opened'} on {spelt_utc(course, schedule.opens)}."
    if book.due and (schedule or options.due):
        due = spelt(options.due) if options.due and not schedule else spelt_utc(course, book.due)
        yield f"It is due on {due}{', which is past' if book.due < now else ''}."
    elif schedule:
        yield "It has no due date, so a student sees their mark only once they have handed in."
