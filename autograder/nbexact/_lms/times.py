"""Submission times and extensions, from a Moodle worksheet, where they can be trusted with a late penalty."""

import re
from datetime import UTC, datetime, tzinfo

import dateparser

from nbexact._book import lateness
from nbexact._lms.arrangements import record_extensions
from nbexact._lms.download import Bundle
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, Student
from nbexact._lms.sheet import words
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book

#: A date in full with its time of day. 03/04/2026 is not one: it may be March or April.
_BEYOND_DOUBT = re.compile(
    r"(\d{4}-\d\d-\d\d|\d+ [^\W\d]+,? \d{4}|[^\W\d]+ \d+, \d{4})\D+\d+:\d\d(:\d\d)?( ?[AP]\.?M\b)?",
    re.IGNORECASE,
)
#: In a status such as "1 min 40 secs late".
_SECONDS = re.compile(r"\b([1-5]?\d) (?:s|secs?|seconds?|secondes?)\b")
#: A status gives lateness in its two largest units, as in "1 day 3 hours late". Each has its seconds here.
_UNITS = {"days?|jours?": 86400, "hours?|heures?": 3600, "mins?|minutes?": 60, "s|secs?|seconde?s?": 1}
#: Times are cut to the minute, and a due date of 23:59 is often copied as midnight.
_SLACK = 120


def wall_clock(student: Student) -> datetime | None:
    """As the worksheet has it: in the time zone of whoever downloaded it, which it does not name."""
    return _date_in(student.modified)


def is_draft(student: Student) -> bool:
    return not {"draft", "brouillon"}.isdisjoint(words(student.status))


def is_called_late(delivery: Bundle) -> bool:
    return delivery.late or not {"late", "retard"}.isdisjoint(words(delivery.student.status))


def may_be_late(course: Course, assignment: str, roster: Roster, deliveries: list[Bundle]) -> set[str]:
    """Those whom the LMS calls late. A worksheet in another language does not tell who is on time."""
    if roster.columns.form == "worksheet" and None in (roster.columns.modified, roster.columns.status):
        with course.gradebook(assignment) as gradebook:
            if gradebook.find_assignment(assignment).duedate:
                return {delivery.student.id for delivery in deliveries}
    return {delivery.student.id for delivery in deliveries if is_called_late(delivery)}


def _date_in(text: str) -> datetime | None:
    full = _BEYOND_DOUBT.search(text[:500])
    time = dateparser.parse(full[0], languages=["en", "fr"]) if full else None
    return time and time.replace(tzinfo=None)


def _has_unread_extension(student: Student) -> bool:
    return not {"extension", "prolongation"}.isdisjoint(words(student.status)) and not _date_in(
        student.status
    )


def take_extensions(course: Course, assignment: str, roster: Roster, notices: Notices) -> None:
    """The only date in a status is that of an extension."""
    if roster.columns.form != "worksheet" or roster.columns.status is None or not (zone := course.zone):
        return
    found = {each.id: _date_in(each.status) for each in roster.students if not _has_unread_extension(each)}
    granted = [student for student, until in found.items() if until]
    deadlines = {student: until and until.replace(tzinfo=zone) for student, until in found.items()}
    record_extensions(course, assignment, deadlines)
    if granted:
        notices.done.append(f"Extensions from Moodle ({len(granted)}): {', '.join(granted)}.")


def _agrees(student: Student, time: datetime, due: datetime, zone: tzinfo) -> bool:
    """Whether this time is as late as Moodle says. If not, the zone or the due date here is not Moodle's."""
    status = student.status[:500]
    found = [(re.search(rf"\b(\d{{1,4}}) (?:{unit})\b", status), size) for unit, size in _UNITS.items()]
    said = sum(int(count[1]) * size for count, size in found if count)
    if not said:
        return True
    extension = _date_in(status)
    deadline = extension.replace(tzinfo=zone) if extension else due.replace(tzinfo=UTC)
    cut_off = 3600 if said >= 86400 else 60
    return -_SLACK <= (time - deadline).total_seconds() - said < cut_off + _SLACK


def timestamps(
    course: Course, assignment: str, form: str, deliveries: list[Bundle], notices: Notices
) -> dict[str, str]:
    """The text of `timestamp.txt` for those who get one. Without it nbgrader applies no penalty."""
    book = read_book(course, assignment)
    zone, stamps, late, unread, excused, undated, contradicted = course.zone, {}, [], [], [], [], []
    for delivery in deliveries:
        student = delivery.student
        said_late = is_called_late(delivery)
        if zone and (local := wall_clock(student)) and not _has_unread_extension(student):
            time = local.replace(tzinfo=zone).astimezone(UTC)
            # Times are cut to the minute, so one in the deadline's own minute would seem on time.
            if said_late and (seconds := _SECONDS.search(student.status)):
                time = time.replace(second=int(seconds[1]))
            extended = lateness.deadline(book, student.id)
            if said_late and not book.due:
                undated.append(student.id)
            elif said_late and book.due and not _agrees(student, time, book.due, zone):
                contradicted.append(student.id)
            elif extended and time > extended.replace(tzinfo=UTC) and not said_late:
                excused.append(student.id)
            else:
                stamps[student.id] = time.strftime("%Y-%m-%d %H:%M:%S.%f %Z")
        elif said_late:
            late.append(student.id)
        elif zone and form == "worksheet":
            unread.append(student.id)
    if form == "canvas":
        advice = "Its download has no times: use Canvas's own late policy, or `nbexact pull`."
    elif zone:
        advice = (
            "Their times or extensions are not English or French dates in full. Download the worksheet "
            "again, with Moodle set to one of those languages, and import it as it comes."
        )
    else:
        advice = (
            "The worksheet does not name its time zone. For nbgrader's late penalties, put that of your "
            'Moodle profile in nbgrader_config.py (c.Exchange.timezone = "Europe/Paris") and import again.'
        )
    waits = "so with a late penalty their marks stay open"
    notices.warn_of(late, f"Late according to the LMS, but with no time, {waits}", advice)
    notices.warn_of(
        undated,
        f"Late according to Moodle, but nbgrader has no due date, {waits}",
        f"Set one with `nbexact release {assignment} --due DATE`, and import again.",
    )
    notices.warn_of(
        contradicted,
        f"Their times do not make them as late as Moodle says, {waits}",
        "Check that the due date and c.Exchange.timezone are Moodle's, and import again.",
    )
    notices.warn_of(unread, "No time is recorded", advice)
    notices.warn_of(
        excused,
        "Past nbgrader's due date but not late according to Moodle, so with no time and no penalty",
        "Moodle may have another due date for them; otherwise check the due date and c.Exchange.timezone.",
    )
    return stamps
