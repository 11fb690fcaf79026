"""A submission's own cases: a table of the cases that a classmate saw earns nothing unseen."""

import json

import pytest
from courses import TestCourse, exercise
from worksheets import mark, written

from nbexact._exercise.pool import read_frozen
from nbexact._exercise.variant import Worksheet

EXERCISE = """
groups = dict(large=lambda rng: dict(n=rng.randint(1, 10**6)), zero=lambda rng: dict(n=0))
kind = Function(Number(exact=True), **groups)
exercise = Exercise(en="Cubes.")
exercise.ask("cube", kind, en="Return the cube.")
"""
SPY = "def cube(n):\n    print(n, file=open('seen.txt', 'a'), flush=True)\n    return n * n * n"


def test_a_table_of_a_classmates_cases_goes_to_a_person(tmp_path):
    course = TestCourse(tmp_path)
    written(course.root, EXERCISE, "def cube(n):\n    return n**3")
    course.source("ps", [exercise("quiz")])
    course.nbexact("release", "ps")
    secret = read_frozen(course.root / "source/ps/ps.variants.json")["quiz"].secret
    assert secret and secret not in json.dumps(course.released("ps"))

    def seen(student):
        return [int(n) for n in (course.root / "autograded" / student / "ps/seen.txt").read_text().split()]

    for student in ("ann", "bob"):
        course.hand_in("ps", student, {"quiz-cube-answer": SPY})
    course.nbexact("grade", "ps")
    first = seen("ann")
    assert len(set(first) - set(seen("bob"))) == 2

    table = {n: n**3 for n in first}
    course.hand_in("ps", "eve", {"quiz-cube-answer": f"cube = lambda n: {table}.get(n, 0)"})
    course.nbexact("grade", "ps", "--force")
    assert seen("ann") == first
    grades = course.grades("ps")
    assert grades["ann"]["quiz-cube"] == (1, False)
    assert grades["eve"]["quiz-cube"][1] and not grades["eve"]["quiz-cube"][0]


@pytest.mark.parametrize(
    ("draw", "reference"),
    [("dict(n=1 / rng.randint(0, 30))", "n"), ("dict(n=rng.randint(0, 30))", "n * n / n")],
)
def test_an_own_case_on_which_the_authors_code_fails_costs_nothing(tmp_path, draw, reference):
    solved = written(
        tmp_path,
        "exercise = Exercise(en='Same.')\n"
        f"exercise.ask('f', Function(Number(), some=lambda rng: {draw}), en='n')",
        f"def f(n):\n    return {reference}",
    )
    sheets = (Worksheet(solved, {}).for_submission(str(seed)) for seed in range(100))
    assert {mark(sheet, {"f": lambda n: n})["f"].outcome for sheet in sheets} == {"correct"}
