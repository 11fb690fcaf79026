"""Deadlines as people type them: a day, a weekday, a time and a zone, each of which may be left out."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dateparser.date import DateDataParser

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.zones import ASK_FOR_ZONE, OFFSET, fixed_zone, instants, zone_named

_MAX_CHARACTERS = 200
_UNREADABLE = (
    "cannot be read as a date. Write it as '2027-01-15 18:00', '15 January 6pm' or 'vendredi 18h', "
    "with a zone if you like."
)
#: A date without its full year must be this near, or the year is asked for.
_DAYS_PAST, _DAYS_AHEAD = 90, 366
_END_OF_DAY = time(23, 59, 59)

_DELAY = re.compile(r"(?:in|dans) (\d{1,4}) ?(?:h|hours?|heures?)", re.IGNORECASE)
#: A full name, an offset at the end, or an abbreviation such as ET or CEST.
_ZONE = re.compile(
    r"\b[a-z]+(?:/[a-z_-]+)+\b"
    rf"|(?:(?<=\s)|(?<=:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}}))(?:{OFFSET})\s*$"
    r"|\b(?!OCT|SEPT|SAT|AOUT|AT\b|NEXT)(?-i:[A-Z]{1,4}T)\b",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"(?:\b|(?<=\d)T)(?P<hour>\d\d?)(?=:\d\d|\s?h(?![a-z])|\s?heures?\b|(?:\.\d\d)?\s?[ap]\.?m\b)"
    r"(?:(?:[:.]|\s?h(?:eures?)?\s?)(?P<minute>\d\d\b|\d\d(?=[ap]))?)?(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?"
    r"|\b(?P<noon>noon|midi)\b|\b(?:midnight|minuit)\b",
    re.IGNORECASE,
)
#: From Monday. "mar" is left out, as it is also March.
_WEEKDAYS = (
    "mon(?:day)?|lun(?:di)?",
    "tue(?:s|sday)?|mardi",
    "wed(?:nesday)?|mer(?:credi)?",
    "thu(?:rs?|rsday)?|jeu(?:di)?",
    "fri(?:day)?|ven(?:dredi)?",
    "sat(?:urday)?|sam(?:edi)?",
    "sun(?:day)?|dim(?:anche)?",
)
_WEEKDAY = re.compile(
    rf"\b(?:(?:next|this|ce) )?(?:{'|'.join(f'({day})' for day in _WEEKDAYS)})\b\.?(?: prochain\b)?",
    re.IGNORECASE,
)
_FILLER = re.compile(r"(?:\W|\b(?:at|on|by|à|a|le)\b)*", re.IGNORECASE)


def read_deadline(
    text: str, zone: tzinfo | None, now: datetime, default_time: time = _END_OF_DAY
) -> datetime:
    """In the zone that the text names, or else in `zone`. A day with no time has `default_time`."""
    try:
        if len(text) > _MAX_CHARACTERS:
            raise _Unclear(_UNREADABLE)
        return _read(" ".join(text.split()), zone, now, default_time)
    except _Unclear as doubt:
        raise CourseError(f"{text[:_MAX_CHARACTERS]!r} {doubt}") from None


class _Unclear(Exception):
    """The end of a sentence that starts with what was typed."""


def _read(text: str, zone: tzinfo | None, now: datetime, default_time: time) -> datetime:
    if delay := _DELAY.fullmatch(text):
        return (now + timedelta(hours=int(delay[1]))).astimezone(zone or UTC).replace(microsecond=0)
    named, rest = _take(_ZONE, text)
    clock, rest = _take(_TIME, rest)
    weekday, rest = _take(_WEEKDAY, rest)
    name, abbreviation = named[0].strip() if named else "", ""
    if "/" in name:
        zone = zone_named(name)
    elif fixed := fixed_zone(name):
        zone = fixed
    else:
        abbreviation = name

    today = now.astimezone(zone or UTC).date()
    if not _FILLER.fullmatch(rest):
        day = _day(rest, today)
    elif weekday:
        day = today + timedelta(days=(_number(weekday) - today.weekday() - 1) % 7 + 1)
    else:
        raise _Unclear(_UNREADABLE)
    if weekday and _number(weekday) != day.weekday():
        raise _Unclear(f"says {weekday[0]}, but {_in_full(day)} is a {day:%A}.")
    return _placed(datetime.combine(day, _time(clock) if clock else default_time), zone, abbreviation)


def _take(pattern: re.Pattern[str], text: str) -> tuple[re.Match[str] | None, str]:
    """The one match, and the text without it."""
    if len(found := list(pattern.finditer(text))) > 1:
        raise _Unclear(f"has both {found[0][0].strip()} and {found[1][0].strip()}. Keep one.")
    return found[0] if found else None, pattern.sub(" ", text)


def _number(weekday: re.Match[str]) -> int:
    return next(number for number, name in enumerate(weekday.groups()) if name)


def _time(clock: re.Match[str]) -> time:
    if not clock["hour"]:
        return time(12) if clock["noon"] else _END_OF_DAY
    hour, minute, second = (int(clock[field] or 0) for field in ("hour", "minute", "second"))
    if (hour, minute, second) == (24, 0, 0):
        return _END_OF_DAY
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    try:
        return time(hour, minute, second)
    except ValueError:
        raise _Unclear(_UNREADABLE) from None


def _day(text: str, today: date) -> date:
    orders = ["YMD"] if re.match(r"\W*\d{4}", text) else ["DMY", "MDY"]
    readings = {_nearest(text, order, today) for order in orders}
    days = sorted(day for day in readings if day)
    if not days:
        raise _Unclear(_UNREADABLE)
    if len(days) > 1:
        raise _Unclear(f"could be {' or '.join(map(_in_full, days))}. Write the month's name.")
    (day,) = days
    has_year = str(day.year) in text and 2000 < day.year < 2100
    if not (has_year or -_DAYS_PAST <= (day - today).days <= _DAYS_AHEAD):
        raise _Unclear(
            f"would be {_in_full(day)}, which is far off. Write the year in full, and a time as 18:00."
        )
    return day


def _nearest(text: str, order: str, today: date) -> date | None:
    """Where the text leaves the year or the century open, the day that is nearest to today."""
    days = []
    for side in ("future", "current_period", "past"):
        settings = {
            "DATE_ORDER": order,
            "PREFER_DATES_FROM": side,
            "REQUIRE_PARTS": ["day", "month"],
            "RELATIVE_BASE": datetime.combine(today, time()),
            "RETURN_TIME_AS_PERIOD": True,
        }
        found = DateDataParser(["en", "fr"], settings=settings).get_date_data(text)
        if found.date_obj and found.period in ("day", "week") and not found.date_obj.tzinfo:
            days.append(found.date_obj.date())
    return min(days, key=lambda day: abs(day - today), default=None)


def _placed(wall: datetime, zone: tzinfo | None, abbreviation: str) -> datetime:
    """An abbreviation can mean several zones, so it counts only if it is the course's own on that day."""
    meanings = instants(wall, [zone] if zone else [], abbreviation)
    if abbreviation and not meanings:
        raise _Unclear(
            f"has {abbreviation}, which is not the abbreviation of the course's time zone on that day. "
            "Name a city in its place, as in 'America/New_York'."
        )
    if not meanings:
        raise _Unclear(
            f"names no time zone, and this machine is on UTC. {ASK_FOR_ZONE} Or add it to the date."
        )
    if len(meanings) > 1:
        raise _Unclear(
            "falls in the hour when clocks change. Choose another time, or add an offset: '+02:00'."
        )
    return meanings.pop().astimezone(zone)


def _in_full(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def set_due_date(course: Course, name: str, due: datetime) -> str:
    """Returns what to tell the instructor."""
    with course.gradebook(name) as gradebook:
        gradebook.update_or_create_assignment(name, duedate=due.astimezone(UTC).replace(tzinfo=None))
    return f"It is due on {spelt(due)}{', which is past' * (due < datetime.now(UTC))}."


def spelt_utc(course: Course, moment: datetime) -> str:
    """A time of the book, in the course's zone."""
    return spelt(moment.replace(tzinfo=UTC).astimezone(course.shown_zone))


def spelt(moment: datetime) -> str:
    zone = getattr(moment.tzinfo, "key", None) or moment.tzname()
    return f"{moment:%A} {_in_full(moment)}, {moment:%H:%M} ({zone})"
