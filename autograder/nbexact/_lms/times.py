"""Submission times, from a Moodle worksheet, where they can be trusted with a late penalty."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from nbexact._errors import CourseError
from nbexact._lms.account import Account
from nbexact._lms.download import Delivery
from nbexact._lms.roster import Roster
from nbexact._lms.sheet import words
from nbexact._nbgrader.course import Course

_DAYS = "lundi mardi mercredi jeudi vendredi samedi dimanche"
_MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
#: A date in full with its time of day. 03/04/2026 is not one: it may be March or April.
_BEYOND_DOUBT = re.compile(r"(\d{4}-\d\d-\d\d|\d+ [^\W\d]+,? \d{4}|[^\W\d]+ \d+, \d{4})\D+\d+:\d\d")


def _with_french(english: Iterable[tuple[str, ...]], french: str) -> list[Any]:
    return [(*names, name) for names, name in zip(english, french.split(), strict=True)]


class _Bilingual(parser.parserinfo):
    WEEKDAYS = _with_french(parser.parserinfo.WEEKDAYS, _DAYS)
    MONTHS = _with_french(parser.parserinfo.MONTHS, _MONTHS)


def wall_clock(roster: Roster, delivery: Delivery) -> datetime | None:
    """As the worksheet has it: in the time zone of whoever downloaded it, which it does not name."""
    text = roster.cell(delivery.student, roster.columns.modified)
    try:
        return parser.parse(text, _Bilingual(), ignoretz=True) if _BEYOND_DOUBT.search(text) else None
    except (ValueError, OverflowError):
        return None


def timestamps(
    course: Course, assignment: str, roster: Roster, deliveries: list[Delivery], account: Account
) -> dict[str, str]:
    """The text of `timestamp.txt` for those who get one. Without it nbgrader applies no penalty."""
    zone, deadlines = _zone(course), _deadlines(course, assignment)
    stamps, late, unread, excused = {}, [], [], []
    for delivery in deliveries:
        student, status = delivery.student.id, roster.cell(delivery.student, roster.columns.status)
        said_late = delivery.late or not {"late", "retard"}.isdisjoint(words(status))
        if zone and (local := wall_clock(roster, delivery)):
            time = local.replace(tzinfo=zone).astimezone(UTC)
            due = deadlines.get(student, deadlines[None])
            if due and time > due.replace(tzinfo=UTC) and not said_late:
                excused.append(student)
            else:
                stamps[student] = time.strftime("%Y-%m-%d %H:%M:%S.%f %Z")
        elif said_late:
            late.append(student)
        elif zone and roster.columns.form == "worksheet":
            unread.append(student)
    if roster.columns.form == "canvas":
        advice = "Its download has no times: leave the penalty to Canvas's late policy."
    elif zone:
        advice = "Their times are not English or French dates in full: download the worksheet again."
    else:
        advice = (
            "The worksheet does not name its time zone. For nbgrader's late penalties, put that of your "
            'Moodle profile in nbgrader_config.py (c.Exchange.timezone = "Europe/Paris") and import again.'
        )
    account.warn_of(late, "Late according to the LMS, but with no time, so with no penalty here", advice)
    account.warn_of(unread, "No time is recorded", advice)
    account.warn_of(
        excused,
        "Past nbgrader's due date but not late according to Moodle, so with no time and no penalty",
        "They may have an extension; otherwise check the due date and c.Exchange.timezone.",
    )
    return stamps


def forget_times(course: Course, assignment: str, students: list[str]) -> None:
    """nbgrader keeps a submission's old time, and so its penalty, when `timestamp.txt` has gone."""
    with course.gradebook(assignment) as gradebook:
        for submission in gradebook.assignment_submissions(assignment):
            stamp = course.submitted(assignment, submission.student_id) / "timestamp.txt"
            if not stamp.exists() and submission.student_id in students:
                submission.timestamp = None
        gradebook.db.commit()


def _zone(course: Course) -> ZoneInfo | None:
    """Only a zone that the instructor stated: nbgrader's default, UTC, says nothing about Moodle."""
    name = course.parent.config.Exchange.get("timezone")
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise CourseError(
            f"nbgrader_config.py: c.Exchange.timezone = {name!r} is no time zone. Write it as 'Europe/Paris'."
        ) from error


def _deadlines(course: Course, assignment: str) -> dict[str | None, datetime | None]:
    """The due date under None, and those of the students with an extension."""
    with course.gradebook(assignment) as gradebook:
        found = gradebook.find_assignment(assignment)
        if found.duedate is None:
            return {None: None}
        extended = {s.student_id: found.duedate + (s.extension or timedelta()) for s in found.submissions}
        return {None: found.duedate, **extended}
