"""While homework is open, `serve` neither marks nor solves a part on inputs that a graded variant has."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from courses import TestCourse, exercise
from practising import Server

from nbexact._answers.capture import capture
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.practice import tasks
from nbexact._web.practice.messages import Message
from nbexact._web.practice.numbers import numbers_of
from nbexact._web.practice.offer import offer_of

EXERCISE = """
from nbexact import Exercise, Function, Number

exercise = Exercise(lambda rng: dict(k=rng.randint(5, 7), n=rng.randint(10**5, 10**6)), en="## Mixed")
exercise.ask("few", Number(exact=True), en="Compute $1111 k$.")
exercise.ask("many", Number(exact=True), en="Add $n$.")
exercise.ask("halve", Function(Number(), any=lambda rng: dict(x=rng.randint(1, 99))), en="Halve $x$.")
"""
SOLUTION = """
from nbexact import explain

@explain(en="Multiply.")
def few(k):
    return 1111 * k

@explain(en="On the way.")
def detour(k):
    return 1111 * k

@explain(en="Add.")
def many(few, n):
    return few + n

def halve(x):
    return x / 2
"""


def released(root, more=""):
    course = TestCourse(root)
    course.write("exercises/mixed.py", EXERCISE)
    course.write("solutions/mixed.py", SOLUTION)
    course.source("ps", [exercise("mixed", more)])
    course.nbexact("release", "ps")
    return course


def due_in(course, days):
    with course.gradebook() as gradebook:
        moment = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=days)
        gradebook.update_or_create_assignment("ps", duedate=moment)


@contextmanager
def served(course):
    command = [sys.executable, "-m", "nbexact", "serve", "mixed", "--port", "0"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = process.stdout.readline() + process.stdout.readline()
            yield Server(offer_of(Course.open(course.root), True), re.search(r"http\S+", said)[0]), said
        finally:
            process.terminate()


def test_parts_that_homework_shares_wait_for_its_deadline(tmp_path):
    course = released(tmp_path / "course")
    due_in(course, 2)
    with served(course) as (server, said):
        assert "the solution of few, halve." in said
        ticket, numbers, sheet = server.drawn("mixed")
        few = 1111 * numbers["k"]

        def outcomes(first):
            parts = server.check("mixed", ticket, {"few": first, "many": first + numbers["n"]})["parts"]
            return [parts[name]["outcome"] for name in ("few", "many")]

        def function_outcome():
            calls = sheet.calls(sheet.solved.parts["halve"])
            answers = {"halve": capture({"halve": lambda x: x / 2}, "halve", calls)}
            return server.ask("mixed/check", ticket=ticket, answers=answers, dialect="python", part="halve")[
                "outcome"
            ]

        def solution():
            return re.sub(r"<[^>]*>|[\s,]", "", server.ask("mixed/solution", ticket=ticket)["html"])

        assert (outcomes(few), outcomes(few + 1)) == (["withheld", "correct"], ["withheld", "wrong"])
        assert function_outcome() == "withheld"
        assert not re.search(rf"(?<!\d){few}(?!\d)", solution()) and str(few + numbers["n"]) in solution()

        due_in(course, -2)
        for _ in range(60):
            if function_outcome() == "correct":
                break
            time.sleep(0.5)
        assert outcomes(few) == ["correct", "correct"] and str(few) in solution()


def test_new_numbers_avoid_the_inputs_of_open_homework(tmp_path):
    course = released(tmp_path / "course", 'values: {"k": 5, "n": 123456}')
    offer = offer_of(Course.open(course.root), True)
    tickets = [tasks.answer(offer, "mixed", "en", "new", Message("a")).content["ticket"] for _ in range(30)]
    assert {numbers_of(offer, "mixed").of(ticket)["k"] for ticket in tickets} == {6, 7}
