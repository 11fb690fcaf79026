"""How a wrong answer stands to its reference."""

import pytest
from worksheets import written

from nbexact import Choice, Formula, Matrix, Number, Set, Vector
from nbexact._answers.capture import capture
from nbexact._exercise.variant import Worksheet
from nbexact._marking.exercise import mark_exercise
from nbexact._marking.slips import is_rounding, recognise


@pytest.mark.parametrize(
    ("kind", "answer", "reference", "key"),
    [
        (Number(), -0.714, "5/7", "opposite"),
        (Number(), 1.43, "5/7", "times:2"),
        (Number(), 0.0714, "5/7", "divided:10"),
        (Number(), 1.4, "5/7", "reciprocal"),
        (Number(), 0.286, "5/7", "complement"),
        (Number(), 0.51, "5/7", "square"),
        (Number(), 0.845, "5/7", "root"),
        (Number(), 0.764, "5/7", "digit"),
        (Number(), 0.174, "5/7", "digit"),
        (Number(), 0.706, "5/7", "near"),
        (Number(), 0.39, "5/7", None),
        (Number(), 0, "5/7", None),
        (Number(), 7, 5, None),
        (Number(), 36, 35, "one_more"),
        (Number(), 53, 35, "digit"),
        (Number(), "10^400", 35, None),
        (Vector(), [3, 2, 1], [1, 2, 3], "reversed"),
        (Vector(), [7, 14, 21], [1, 2, 3], "multiple"),
        (Vector(), [1, -2, -3], [1, 2, 3], "signs:2,3"),
        (Vector(), [1, 9, 3], [1, 2, 3], "entries:2"),
        (Vector(), [1, 9, 8], [1, 2, 3], None),
        (Vector(), [0, 0, 8], [0, 0, 3], None),
        (Vector(), [0, 0], [0, 3], None),
        (Matrix(), [[1, 3], [2, 4]], [[1, 2], [3, 4]], "transposed"),
        (Matrix(), [[9, 5], [5, 4]], [[9, 2], [2, 4]], "entries:2,3"),
        (Matrix(), [[1, 0], [0, 1]], [[9, 2], [2, 4]], None),
        (Formula("x"), "x^2 + 3x", "2x^2 + 6x", "divided:2"),
        (Formula("x"), "2x^2 - 6x", "2x^2 + 6x", "term"),
        (Formula("x"), "x^2 + x", "2x^2 + 6x", None),
        (Formula("x", "y"), ["x + 2y + 1", "y - 4"], ["x + 2y - 1", "3y - 4"], "terms"),
        (Formula("x"), "x < 3", "x < 4", None),
        (Set(), [0, 2], [1, 3], "one_less"),
        (Set(), [1, 3, 4], [1, 3], "extra_member"),
        (Set(), [], [1], None),
        (Choice(["yes", "no"]), "a", "b", None),
    ],
)
def test_the_relation_of_a_wrong_answer_to_its_reference(kind, answer, reference, key):
    slip = recognise(kind, kind.target(answer), kind.target(reference))
    assert (slip and slip.key) == key
    assert not slip or slip.text["en"] != slip.text["fr"]


@pytest.mark.parametrize(
    ("kind", "answer", "reference", "expected"),
    [
        (Number(), 0.714, "5/7", True),
        (Number(), 0.71429, "5/7", True),
        (Number(), 0.71, "5/7", False),
        (Number(), 0.715, "5/7", False),
        (Number(), 0.7141, "5/7", False),
        (Number(), 1230, 1234, True),
        (Number(), 1235, 1234, False),
        (Number(), "10^400", 35, False),
        (Vector(), [0, 0.333], [0, "1/3"], True),
        (Vector(), [0.1, 0.333], [0, "1/3"], False),
        (Set(), [0.667, 0.333], ["1/3", "2/3"], True),
        (Choice(["yes", "no"]), "a", "b", False),
    ],
)
def test_a_right_rounding_has_three_figures_or_more(kind, answer, reference, expected):
    assert is_rounding(kind, kind.target(answer), kind.target(reference)) == expected


def test_a_carried_slip_that_is_only_too_short_counts_as_rounded(tmp_path):
    exercise = """
        exercise = Exercise(lambda rng: dict(n=1), en="Thirds")
        exercise.ask("first", Number(exact=True), en="?")
        exercise.ask("third", Number(figures=6), en="?")
    """
    solution = """
        def first(n):
            return n

        def third(first):
            return first / 3
    """
    sheet = Worksheet(written(tmp_path, exercise, solution), {"n": 10})
    answers = {name: capture({"first": 20, "third": 6.67}, name) for name in ("first", "third")}
    assert mark_exercise(sheet, answers)["third"].slip == "rounded"


def test_functions_with_the_same_bug_have_the_same_key(tmp_path):
    exercise = """
        cases = lambda rng: dict(x=rng.uniform(1, 9))
        exercise = Exercise(lambda rng: dict(n=1), en="Cubes")
        exercise.ask("cube", Function(Number(rel=1e-9), any=cases), en="?")
    """
    sheet = Worksheet(written(tmp_path, exercise, "def cube(x):\n    return x**3"), {"n": 1})
    kind = sheet.solved.parts["cube"].kind

    def key(function):
        captured = kind.as_captured(kind.behaviour(sheet.target("cube").cases, function))
        return mark_exercise(sheet, {"cube": captured})["cube"].slip

    assert key(lambda x: -(x**3)) == "opposite"
    assert key(lambda x: x / 0) == "raises:ZeroDivisionError"
    assert key(lambda x: x * x) == key(lambda x: x**3 / x) != key(lambda x: 3 * x)
