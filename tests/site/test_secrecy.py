"""What is set on the site goes by no exchange before its time, and practice gives no help with a test."""

import json

import pytest
from courses import TestCourse, essay, exercise
from practising import Server
from sites import add_step, field, from_now, right_answers, schedule, serving, until
from typing_in import type_in

from nbexact._notebooks.nbgrader.course import Course

PLUGIN = """
import pathlib
from nbgrader.exchange import abc

class Send(abc.ExchangeReleaseFeedback, abc.ExchangeReleaseAssignment):
    def start(self):
        pathlib.Path(self.coursedir.root, "sent").touch()

c.ExchangeFactory.release_feedback = c.ExchangeFactory.release_assignment = Send
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("secrecy") / "course", pool_size=4)
    add_step(course)
    for name, options in {"quiz": ["--minutes=30"], "hw": []}.items():
        course.source(name, [exercise("step")])
        course.nbexact("release", name, "--site", "--due", "in 2 hours", *options)
    return course


@pytest.fixture
def course(released, tmp_path):
    return released.copy(tmp_path / "course")


def in_exchange(course, pattern):
    return list(Course.open(course.root).exchange_folder.glob(pattern))


def test_nbgrader_releases_neither_a_test_nor_homework_that_has_not_opened(course):
    course.nbexact("release", "hw", "--opens", "in 1 hour")
    assert "quiz is a test" in course.nbgrader("release_assignment", "quiz", status=1)
    assert "hw does not open until" in course.nbgrader("release_assignment", "hw", status=1)
    assert in_exchange(course, "outbound/*") == []
    schedule(course, "hw", opens=from_now(seconds=-1))
    course.nbgrader("release_assignment", "hw")
    assert in_exchange(course, "outbound/hw/hw.ipynb")


def test_an_exchange_plugin_is_given_nothing_of_a_test(course):
    course.configure(PLUGIN)
    assert "Use nbexact's commands alone" in course.nbexact("release", "quiz")
    type_in(course, "quiz", "ada", from_now(hours=-1), {"step-slope-answer": "1"})
    course.hand_in("quiz", "bob", {})
    assert "Held back, as quiz is a test" in course.nbexact("cycle", "quiz", "--release", "--jobs=1")
    said = course.nbexact("feedback", "quiz", "--release", "--solutions", "--before-deadline")
    assert "Worked solutions are left out, as quiz is a test" in said
    assert not (course.root / "sent").exists()


def test_a_file_counts_for_nothing_in_a_test_and_nobody_is_late(course):
    course.configure("c.Nbexact.late_percent_per_day = 50")
    schedule(course, "quiz", from_now(hours=-1), minutes=30)
    right = right_answers(course, "quiz", "ada")
    type_in(course, "quiz", "ada", from_now(hours=-1, minutes=-5), {"step-slope-answer": right["slope"]})
    # It came after the due date, but within the seconds that an answer has to arrive.
    type_in(course, "quiz", "ada", from_now(hours=-1, seconds=2), {"step-shape-answer": "convex"})
    (inbound,) = in_exchange(course, "inbound")
    for student in ("ada", "bob"):
        folder = inbound / f"{student}+quiz+2020-01-01 10:00:00.000000 UTC+x"
        course.write(folder / "quiz.ipynb", json.dumps(course.released("quiz")))
        course.write(folder / "timestamp.txt", "2020-01-01 10:00:00.000000 UTC")
    assert "Submissions left in the exchange" in course.nbgrader("collect", "quiz")
    assert "Final marks: 1 of 1" in course.nbexact("cycle", "quiz", "--release", "--jobs=1")
    assert course.totals("quiz") == {"ada": 2}


def test_feedback_on_homework_goes_through_the_exchange_only_after_the_deadline(course):
    course.hand_in("hw", "ada", {})
    course.nbexact("grade", "hw", "--jobs=1")
    assert "can still change their answers" in course.nbexact("feedback", "hw", "--release")
    assert "can still change their answers" in course.nbgrader("release_feedback", "hw")
    assert in_exchange(course, "feedback/*") == []
    schedule(course, "hw", from_now(hours=-1))
    assert "Released through the exchange: 1." in course.nbexact("cycle", "hw", "--release", "--jobs=1")
    assert in_exchange(course, "feedback/*.html")


def test_practice_neither_marks_nor_solves_an_exercise_while_a_test_of_it_is_open(course):
    with serving(course, ["ada"], practice=["step"]) as server:
        practice = Server(None, server.address)
        ticket = practice.ask("step/new")["ticket"]

        def replies():
            return [
                practice.check("step", ticket, {"slope": 1}),
                practice.ask("step/solution", ticket=ticket),
            ]

        assert [(reply["status"], reply["refused"]) for reply in replies()] == [(403, "paused")] * 2
        assert "test" in replies()[0]["message"]
        schedule(course, "quiz", from_now(hours=-1), minutes=30)
        until(lambda: all(reply["status"] == 200 for reply in replies()))


def test_other_work_on_a_tests_exercises_is_shut_while_a_student_sits_it(course):
    course.source("essay", [essay("why")])
    course.nbexact("release", "essay", "--site")
    course.configure("c.Nbexact.late_percent_per_day = 10")
    pages = ["-/work/hw", "-/marks/hw", "-/marks/hw/feedback/hw"]
    with serving(course, ["ada", "bob"]) as server:
        ada, bob = server.visitor("ada"), server.visitor("bob")

        def shut(visitor):
            return ["You are sitting a test" in visitor.get(each).text for each in pages]

        assert not any(shut(ada))
        assert ada.ask("quiz", "start")["allowed"].split() == ["30", "min"]
        assert all(shut(ada))
        assert not any(shut(bob))
        assert ada.get("-/work/quiz").ok
        assert ada.get("-/work/essay").ok
        # A tab that was open already gets no verdict, and loses nothing.
        key = field("hw", "slope")
        assert ada.ask("hw", "check", {key: "7"}, field=key)["refused"] == "sitting"
        ada.ask("quiz", "finish")
        assert not any(shut(ada))
        kept = ada.save("hw")["fields"][key]
        assert (kept["answer"], kept["tries_left"]) == ("7", 3)
        assert "handed in at the deadline" in bob.get("-/work/hw").text
        schedule(course, "hw", from_now(hours=-1))
        until(lambda: "handed in at the deadline" not in bob.get("-/work/hw").text)
        assert bob.save("hw")["phase"] == "late"


def test_those_who_are_sitting_a_test_need_no_person(course):
    type_in(course, "quiz", "ada", from_now(), {"step-slope-answer": "1"})
    said = course.nbexact("cycle", "quiz", "--jobs=1")
    assert "Final marks: 0 of 1. Not handed in: 0.\nStill sitting the test: 1.\nNo mark needs" in said
    said = course.nbexact("export", "quiz", "--format=csv", "-o", "marks.csv")
    assert "Still sitting the test (1): ada" in said
