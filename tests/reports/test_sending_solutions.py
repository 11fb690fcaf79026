"""Worked solutions reach students only when the sending command or the setting asks, once time is up."""

from datetime import UTC, datetime, timedelta

import pytest
from courses import TestCourse, exercise

EXERCISE = """
from nbexact import Exercise, Number

exercise = Exercise(lambda rng: dict(n=rng.randint(10**5, 10**6)), en="## Multiples")
exercise.ask("double", Number(exact=True), en="Compute $2n$.")
"""
SOLUTION = """
from nbexact import explain

@explain(en="Add it to itself.")
def double(n):
    return 2 * n
"""
SETTING = "c.Nbexact.show_solutions = True"
SOON = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=3)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("solutions") / "course", pool_size=4)
    course.write("exercises/pair.py", EXERCISE)
    course.write("solutions/pair.py", SOLUTION)
    course.source("ps", [exercise("pair")])
    course.nbexact("release", "ps")
    due(course, SOON - timedelta(days=6))
    course.hand_in("ps", "ada", {"pair-double-answer": "double = 3"})
    course.nbexact("grade", "ps")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def due(course, moment):
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=moment)


def solved(course, folder="exchange"):
    (page,) = (course.root / folder).rglob("*.html")
    return "Add it to itself" in page.read_text()


@pytest.mark.parametrize("command", ["nbexact cycle ps --release", "nbgrader release_feedback ps"])
def test_solutions_written_only_to_look_at_do_not_go_out(course, command):
    course.nbexact("feedback", "ps", "--solutions")
    assert solved(course, "feedback")
    program, *arguments = command.split()
    getattr(course, program)(*arguments)
    assert not solved(course)


def test_a_plugin_that_is_not_ours_cannot_deliver_them_either(course):
    course.configure(
        "c.ExchangeFactory.release_feedback = 'nbgrader.exchange.default.ExchangeReleaseFeedback'"
    )
    course.nbexact("feedback", "ps", "--solutions")
    course.nbgrader("release_feedback", "ps", status=None)
    assert not list((course.root / "exchange").rglob("*.html"))


@pytest.mark.parametrize("command", ["feedback", "cycle"])
def test_they_wait_for_the_last_extension_unless_confirmed(course, command):
    course.nbexact(command, "ps", "--release", "--solutions")
    assert solved(course)
    course.nbexact("extend", "ps", "bob", "--until", f"{SOON:%F %H:%M} UTC")
    assert "--before-deadline" in course.nbexact(command, "ps", "--release", "--solutions")
    assert not solved(course)
    course.nbexact(command, "ps", "--release", "--solutions", "--before-deadline")
    assert solved(course)


def test_the_formgrader_follows_the_setting_once_the_due_date_has_passed(course):
    course.configure(SETTING)
    due(course, SOON)
    course.nbexact("grade", "ps")
    course.nbgrader("generate_feedback", "ps")
    assert not solved(course, "feedback")
    course.nbgrader("release_feedback", "ps")
    assert not solved(course)
    due(course, SOON - timedelta(days=6))
    course.nbexact("grade", "ps")
    course.nbgrader("release_feedback", "ps")
    assert solved(course)
