"""Deadlines as people type them, and lateness in any time zone."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import nbformat
import pytest
from dateutil.tz import gettz
from grading.terms import Term

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import read_deadline

PARIS = ZoneInfo("Europe/Paris")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return Term.released_in(tmp_path_factory.mktemp("times"))


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    return released.copy(tmp_path / "course")


def due(course):
    with course.gradebook() as gradebook:
        return gradebook.find_assignment("ps").duedate


def test_a_time_with_no_zone_is_the_machines_unless_that_is_utc(course, monkeypatch):
    before = due(course)
    for command in (["release", "ps", "--due"], ["extend", "ps", "ada", "--until"]):
        assert "c.Exchange.timezone" in course.nbexact(*command, "8 January 2027 18:00", status=2)
    assert due(course) == before and not (course.root / "adjustments").exists()

    monkeypatch.setenv("TZ", "America/New_York")
    assert "18:00 (America/New_York)" in course.nbexact("release", "ps", "--due", "8 January 2027 18:00")
    assert due(course) == datetime(2027, 1, 8, 23)
    course.configure("c.Exchange.timezone = 'UTC'")
    assert "18:00 (UTC)" in course.nbexact("extend", "ps", "ada", "--until", "9 January 2027 18:00")


def test_a_day_just_past_is_not_next_years(course):
    day = datetime.now(UTC) - timedelta(days=3)
    assert "which is past" in course.nbexact("release", "ps", "--due", f"{day:%d %B} 18:00 UTC")
    assert due(course) == datetime(day.year, day.month, day.day, 18)


def send(course, student, moment, zone, x=1):
    """With the name and the timestamp that nbgrader's `submit` writes where its setting is this zone."""
    stamp = moment.replace(tzinfo=UTC).astimezone(gettz(zone)).strftime("%Y-%m-%d %H:%M:%S.%f %Z")
    folder = Course.open(course.root).exchange_folder / "inbound" / f"{student}+ps+{stamp}+a-Z_9"
    folder.mkdir(parents=True)
    nbformat.write(course.released("ps", {"work": f"x = {x}"}), folder / "ps.ipynb")
    (folder / "timestamp.txt").write_text(stamp)


def test_lateness_is_right_whatever_zone_the_exchange_writes(course):
    deadline, minute = datetime(2026, 7, 1, 12), timedelta(minutes=1)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=deadline)
    send(course, "paris", deadline - 9 * minute, "Europe/Paris", x=0)
    send(course, "dubai", deadline - 9 * minute, "Asia/Dubai", x=0)
    course.nbexact("collect", "ps")
    send(course, "paris", deadline - minute, "Europe/Paris")
    send(course, "dubai", deadline - minute, "Asia/Dubai")
    send(course, "delhi", deadline - minute, "Asia/Kolkata")
    send(course, "boston", deadline + minute, "America/New_York")
    send(course, "rio", deadline + minute, "America/Sao_Paulo")
    course.nbexact("collect", "ps")
    course.grade()
    marks = {"paris": ("graded", 2), "dubai": ("graded", 2), "boston": ("graded", 0), "rio": ("graded", 0)}
    # IST is India's, and in summer Ireland's too.
    assert course.exported(status=None) == marks | {"delhi": ("open", 2)}
    course.configure("c.Exchange.timezone = 'Asia/Kolkata'")
    course.grade()
    assert course.exported() == marks | {"delhi": ("graded", 2)}


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-01-15 18:00", "2027-01-15 17:00:00"),
        ("2027-01-05T18:00:00+02:00", "2027-01-05 16:00:00"),
        ("2027-01-05 18:00 +0200", "2027-01-05 16:00:00"),
        ("15 January 6pm", "2027-01-15 17:00:00"),
        ("Jan 15th, 6:30 PM america/new_york", "2027-01-15 23:30:00"),
        ("15 juillet 2027 à 18h30", "2027-07-15 16:30:00"),
        ("1er février", "2027-02-01 22:59:59"),
        ("15/01/2027", "2027-01-15 22:59:59"),
        ("01/15/2027 12:00 UTC", "2027-01-15 12:00:00"),
        ("friday", "2027-01-01 22:59:59"),
        ("next Monday at noon", "2026-12-28 11:00:00"),
        ("lundi prochain 18h", "2026-12-28 17:00:00"),
        ("vendredi minuit", "2027-01-01 22:59:59"),
        ("demain 9h", "2026-12-27 08:00:00"),
        ("tomorrow", "2026-12-27 22:59:59"),
        ("in 3 days", "2026-12-29 22:59:59"),
        ("in 48h", "2026-12-28 12:00:00"),
        ("23 December 18:00", "2026-12-23 17:00:00"),
        ("26 décembre", "2026-12-26 22:59:59"),
        ("15/01/27", "2027-01-15 22:59:59"),
        ("Friday, January 15, 2027 at 11:59pm", "2027-01-15 22:59:00"),
        ("15 Jan 12am", "2027-01-14 23:00:00"),
        ("15 January 18:00 CET", "2027-01-15 17:00:00"),
        ("15 January 18:00 GMT+2", "2027-01-15 16:00:00"),
        ("2027-10-31 02:30 CEST", "2027-10-31 00:30:00"),
        ("2027-01-05T18:00:00.000Z", "2027-01-05 18:00:00"),
        ("dans 2 h", "2026-12-26 14:00:00"),
    ],
)
def test_dates_as_people_type_them(text, utc):
    found = read_deadline(text, PARIS, datetime(2026, 12, 26, 12, tzinfo=UTC))
    assert found.astimezone(UTC) == datetime.fromisoformat(f"{utc}+00:00")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("03/04/2027", "4 March 2027 or 3 April 2027"),
        ("8 January 18", "8 January 2018, which is far off"),
        ("15 January 1800", "far off"),
        ("15 August", "Write the year"),
        ("15", "cannot be read"),
        ("15 July 2027 18:00 ET", "has ET"),
        ("15 January 18:00 et", "cannot be read"),
        ("15 January 18:00 IST", "has IST"),
        ("15 July 2027 18:00 CET", "has CET"),
        ("Monday 15 January", "15 January 2027 is a Friday"),
        ("15 January 9:00 18:00", "both 9:00 and 18:00"),
        ("2027-03-28 02:30", "clocks change"),
        ("2027-10-31 02:30", "clocks change"),
        ("soon", "cannot be read"),
        ("March", "cannot be read"),
        ("31 February 2027", "cannot be read"),
        ("Friday Europe/Pariss", "no time zone"),
    ],
)
def test_a_doubtful_date_is_refused(text, message):
    with pytest.raises(CourseError, match=message):
        read_deadline(text, PARIS, datetime(2026, 12, 26, 12, tzinfo=UTC))
