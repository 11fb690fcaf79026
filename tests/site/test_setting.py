"""`release --site` and `extend --extra-time`."""

from datetime import datetime, timedelta

import pytest
from courses import TestCourse, answer, asserts, essay
from sites import from_now
from typing_in import type_in

from nbexact._book import lateness, timetable
from nbexact._book.decisions import Scheduled
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._web.desk import history

WINDOW = ("--opens", "2090-01-16 09:00", "--due", "2090-01-16 11:00")
#: Paris is an hour ahead of UTC in January.
OPENS, DUE = datetime(2090, 1, 16, 8), datetime(2090, 1, 16, 10)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("setting") / "course", "c.Exchange.timezone = 'Europe/Paris'")
    course.write("class.csv", "id,first_name,last_name\nada,Ada,Tester\nbob,Bob,Tester\n")
    return course


@pytest.fixture
def name(course):
    """A new assignment."""
    name = f"a{len(list((course.root / 'source').iterdir()))}"
    course.source(name, [essay("why")])
    return name


def book(course, name):
    return read_book(Course.open(course.root), name)


def on_exchange(course, name):
    return (Course.open(course.root).exchange_folder / "outbound" / name).exists()


def test_homework_is_also_on_the_exchange_and_keeps_its_settings(course, name):
    said = course.nbexact("release", name, "--site", "--tries", "5", "--due", "2090-01-16 11:00")
    assert "homework on the site. Checks for each part: 5" in said
    assert on_exchange(course, name)
    assert "due on Monday 16 January 2090, 11:00 (Europe/Paris)" in course.nbexact("release", name)
    assert [each.acts for each in book(course, name).decisions] == [(Scheduled(tries=5),)]


def test_homework_is_off_the_exchange_until_it_opens(course, name):
    course.nbexact("release", name)
    said = course.nbexact("release", name, "--site", "--opens", "16 January 2090")
    assert "opens on Monday 16 January 2090, 00:00 (Europe/Paris)" in said
    assert "to post" not in said
    assert not on_exchange(course, name)
    course.nbexact("release", name, "--opens", "now")
    assert on_exchange(course, name)


def test_a_test_stays_one_and_only_what_is_given_changes(course, name):
    said = course.nbexact("release", name, "--site", "--minutes", "45", *WINDOW)
    assert "each student has 45 minutes" in said
    assert "to post" not in said + course.nbexact("release", name) + course.nbexact("release", name, "--site")
    course.nbgrader("generate_assignment", name, "--force")
    course.nbexact("release", name, "--minutes", "50")
    found = book(course, name)
    assert (found.in_force.schedule, found.due) == (Scheduled(OPENS, 50), DUE)
    assert not on_exchange(course, name)
    assert not any(map(history.can_be_undone, found.decisions))
    assert [text["fr"] for text in history.details(found, found.decisions[0])] == ["Épreuve de 45 min"]


def test_a_test_may_fill_its_window_from_now(course, name):
    course.nbexact("release", name, "--site", "--minutes", "60", "--due", "in 1 hour")
    found = book(course, name)
    assert found.due - found.in_force.schedule.opens == timedelta(hours=1)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (("--minutes", "30", *WINDOW), "add --site"),
        (("--site", "--minutes", "30"), "add --due DATE"),
        (("--site", "--minutes", "121", *WINDOW), "less than its 121 minutes"),
        (("--site", "--minutes", "30", "--tries", "2", *WINDOW), "--tries is for homework"),
        (("--site", "--opens", "2090-01-17", "--due", "2090-01-16"), "Give a later --due"),
        (("--site", "--opens", "whenever"), "cannot be read as a date"),
        (("--site", "--minutes", "0"), "--minutes"),
    ],
)
def test_options_that_do_not_go_together_change_nothing(course, name, options, error):
    assert error in course.nbexact("release", name, *options, status=2)
    assert not (course.root / "release" / name).exists()


def test_a_test_cannot_have_assert_cells(course, name):
    course.source(name, [answer("code"), asserts("tested", "assert True")])
    said = course.nbexact("release", name, "--site", "--minutes", "30", *WINDOW, status=2)
    assert f"code in {name}.ipynb, tested in {name}.ipynb" in said
    assert not (course.root / "release" / name).exists()


@pytest.mark.parametrize("first", [(), ("--site",)])
def test_what_students_have_seen_cannot_become_a_test(course, name, first):
    course.nbexact("release", name, *first)
    said = course.nbexact("release", name, "--site", "--minutes", "30", *WINDOW, status=2)
    assert "cannot become a test" in said
    assert book(course, name).due is None


def test_homework_that_has_not_opened_can_become_a_test(course, name):
    course.nbexact("release", name, "--site", *WINDOW)
    course.nbexact("release", name, "--minutes", "30")
    assert book(course, name).is_test


def test_extra_time_is_a_share_or_minutes_and_can_be_cancelled(course, name):
    course.nbexact("release", name, "--site", "--minutes", "60", *WINDOW, "--roster", "class.csv")
    said = course.nbexact("extend", name, "ada", "--extra-time", "25%")
    assert f"ada has 75 minutes for {name}, which closes for them on Monday 16 January 2090, 11:15" in said
    with Course.open(course.root).changing_marks(name):
        course.nbexact("extend", name, "bob", "--extra-time", "20min")
    assert lateness.last_deadline(book(course, name)) == DUE + timedelta(minutes=20)
    course.nbexact("extend", name, "bob", "--cancel")
    found = book(course, name)
    assert [timetable.time_allowed(found, each).seconds / 60 for each in ("ada", "bob")] == [75, 60]
    assert [text["en"] for text in history.details(found, found.decisions[1])] == ["Extra time: 25%"]
    assert "33% or as 20min" in course.nbexact("extend", name, "ada", "--extra-time", "33", status=2)
    assert "Did you mean ada?" in course.nbexact("extend", name, "adda", "--extra-time", "5%", status=2)


def test_homework_has_no_extra_time(course, name):
    course.nbexact("release", name, "--site", *WINDOW)
    assert "not a test" in course.nbexact("extend", name, "ada", "--extra-time", "5%", status=2)


def test_opening_a_closed_test_again_is_warned_of(course, name):
    past = ("--opens", "2021-01-16 09:00", "--due", "2021-01-16 11:00")
    assert "had closed" not in course.nbexact("release", name, "--site", "--minutes", "30", *past)
    assert "had closed" in course.nbexact("extend", name, "ada", "--until", "in 5 hours")
    said = course.nbexact("extend", name, "bob", "--until", "in 6 hours")
    assert "had closed" not in said
    assert "--cancel ends the wait" in said
    course.nbexact("extend", name, "ada", "bob", "--cancel")
    assert "had closed" in course.nbexact("release", name, "--due", "in 5 hours")


def test_taking_time_from_those_who_are_sitting_is_warned_of(course, name):
    course.nbexact("release", name, "--site", "--minutes", "60", "--due", "in 5 hours")
    type_in(course, name, "ada", from_now(), {"why": "Because."})
    assert "less time" not in course.nbexact("release", name, "--minutes", "90")
    said = course.nbexact("release", name, "--minutes", "1")
    assert "now have less time (1)" in said
    assert "1 minute from" in said
