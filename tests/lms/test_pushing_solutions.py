"""Worked solutions reach an LMS only when the command that sends them asks."""

import zipfile
from datetime import datetime, timedelta

import pytest
from lms.canvas_site import Canvas
from lms.sites import HOUR

on_canvas = pytest.mark.parametrize("kind", [Canvas], scope="module")


def last_page(course, login):
    return course.site.students[login].comments[-1][1]["ps.html"]


@on_canvas
def test_a_push_sends_solutions_only_if_asked_and_once_the_lms_has_no_open_deadline(graded):
    page = graded.root / "feedback" / graded.id("bob") / "ps/ps.html"
    plain = page.read_bytes()
    graded.nbexact("feedback", "ps", "--solutions")
    assert len(page.read_bytes()) > len(plain)
    graded.push()
    assert last_page(graded, "bob") == plain

    graded.site.students["ed"].extension = int(datetime.now().timestamp()) + 48 * HOUR
    assert "--before-deadline" in graded.push("--solutions")
    assert last_page(graded, "bob") == plain

    graded.site.students["ed"].extension = None
    graded.push("--solutions", "--dry-run")
    assert "To send: 0." in graded.push()
    graded.push("--solutions")
    assert len(last_page(graded, "bob")) > len(plain)
    assert "To send: 0." in graded.push()


def test_an_archive_holds_no_solutions_before_the_deadline(course):
    course.hand_in("ps1", "ann@example.org", {"x": "x = 2"})
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime.now() + timedelta(days=3))
    course.nbexact("grade", "ps1")
    course.write(
        "roster.csv", "Identifier,Full name,Email address,Grade\nParticipant 1,Ann,ann@example.org,\n"
    )
    said = course.nbexact("feedback", "ps1", "--solutions", "--zip", "out.zip", "--roster", "roster.csv")
    assert "Worked solutions are left out" in said
    with zipfile.ZipFile(course.root / "out.zip") as archive:
        (page,) = map(archive.read, archive.namelist())
    assert b'name="nbexact-solutions" content="none"' in page
