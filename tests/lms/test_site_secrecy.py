"""What is set on the course site leaves for an LMS only when it can no longer help the student."""

import zipfile

import pytest
from courses import exercise
from lms.canvas_site import Canvas
from lms.downloads import CANVAS
from lms.moodle_site import Moodle
from sites import from_now, schedule
from typing_in import type_in

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book

WORKSHEET = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 1,Ann,ann@example.org,,16\n"
on_both = pytest.mark.parametrize("kind", [Canvas, Moodle], scope="module")


@pytest.mark.parametrize("kind", [Canvas], scope="module")
def test_a_mark_for_homework_waits_for_the_students_own_deadline(graded):
    schedule(graded, "ps", from_now(hours=-1))
    graded.nbexact("extend", "ps", graded.id("ann"), "--until", "in 5 hours")
    graded.cycle(status=1)
    assert "can still change their answers" in graded.push("--solutions", "--before-deadline")
    assert "ann" not in graded.site.marks
    assert "bob" in graded.site.marks


@on_both
def test_a_test_takes_no_file_or_date_from_the_lms_and_is_pushed_once_it_has_closed(new):
    new.source("ps", [exercise("twice")])
    new.nbexact("release", "ps")
    due = from_now(hours=1)
    schedule(new, "ps", due, minutes=30)
    new.site.add("ann", files={"ps.ipynb": b"{}"})
    new.site.add("bob")
    type_in(new, "ps", new.id("ann"), from_now(hours=-2), {"twice-double-answer": "1"})
    said = new.cycle("--release", "--solutions", "--before-deadline")
    assert "Not fetched, as ps is answered on the site alone" in said
    assert "Held back, as ps is a test" in said
    assert new.site.marks == {}
    assert read_book(Course.open(new.root), "ps").due == due

    schedule(new, "ps", from_now(hours=-1), minutes=30)
    new.cycle("--release")
    assert list(new.site.marks) == ["ann"]


def test_no_file_for_an_lms_has_a_mark_or_a_page_until_then(course):
    course.hand_in("ps1", "ann@example.org", {"x": "x = 2"})
    course.nbexact("grade", "ps1")
    course.nbexact("adjust", "ps1", "--give", "why")
    course.write("roster.csv", WORKSHEET)

    def sent(status):
        course.nbexact(
            "export", "ps1", "--format=moodle", "--roster=roster.csv", "-o", "out.csv", status=status
        )
        course.nbexact("feedback", "ps1", "--zip", "out.zip", "--roster", "roster.csv", status=status)
        with zipfile.ZipFile(course.root / "out.zip") as archive:
            return (course.root / "out.csv").read_text().count("16") == 2, bool(archive.namelist())

    for due in (from_now(hours=1), None):
        schedule(course, "ps1", due)
        assert sent(1) == (False, False)
    schedule(course, "ps1", from_now(hours=-1))
    assert sent(0) == (True, True)


def test_a_test_has_no_handout_and_no_import(course):
    schedule(course, "ps1", from_now(hours=1), minutes=30)
    assert "site alone" in course.take({"lefevrezoe_1101_1_ps1.ipynb": b"{}"}, CANVAS, status=2)
    assert "ps1 is a test" in course.nbexact("handout", "ps1", "--roster", "roster.csv", status=2)
    assert course.files("submitted") == course.files("handouts") == {}
