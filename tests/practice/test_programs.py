"""Classes, and functions that call one another, in a practice notebook."""

import kernel
import nbformat
import pytest
from courses import TestCourse, exercise
from practising import started
from worksheets import written

from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.practice import tasks
from nbexact._web.practice.offer import offer_of

EXERCISE = """
case = lambda rng: dict(x=[rng.uniform(1, 2) for _ in range(3)])
exercise = Exercise(en="## Means")
exercise.ask("mean", Function(Number(), some=case), en="The mean.")
exercise.ask("Centre", Function(Vector(), use=lambda C, x: C(x).apply(x), some=case), en="Take it away.")
"""
CENTRE = """
class Centre:
    def __init__(self, x):
        self.mean = mean(x)

    def apply(self, x):
        return [each - self.mean for each in x]
"""
MEAN = "def mean(x):\n    return sum(x) / len(x)\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("programs"))
    written(course.root, EXERCISE, MEAN + CENTRE)
    with started(offer_of(Course.open(course.root), solutions=True), ["quiz"], "/") as running:
        yield running


def test_a_class_is_practised_and_told_which_function_to_mend(server):
    ticket = server.ask("quiz/new?lang=en")["ticket"]
    reply = server.ask("quiz/notebook?lang=en", ticket=ticket, dialect="python", page=server.address + "quiz")
    assert "self.mean" not in reply["notebook"]
    with kernel.started() as python:
        for cell in nbformat.reads(reply["notebook"], 4).cells:
            if cell.cell_type == "code":
                python.run(cell.source)

        def checked(code):
            python.run(code)
            return python.run('_nbexact.check("quiz", "Centre")').text

        assert "It calls mean: mend that first" in checked("def mean(x):\n    return sum(x)" + CENTRE)
        assert checked(MEAN) == "✓ Correct"
        own_fault = checked(CENTRE.replace(" - ", " + "))
        assert "which is not right" in own_fault and "mend" not in own_fault


def test_while_it_is_open_homework_its_functions_are_not_marked(tmp_path):
    course = TestCourse(tmp_path)
    written(course.root, EXERCISE, MEAN + CENTRE)
    course.source("ps", [exercise("quiz")])
    course.nbexact("release", "ps")
    listing = tasks.prepare(offer_of(Course.open(course.root), solutions=True), ["quiz"], "en")["quiz"]
    assert listing.withheld == ["mean", "Centre"]
