"""The right value in plain sight is never a final zero, and many guesses earn nothing."""

import pytest
from courses import cell_of
from nbformat.v4 import new_code_cell
from quiz import RIGHT, quiz_course, worked

NUMPY = "import numpy as np\n"
CREDIT, REVIEW, ZERO = (1, False), (None, True), (0, False)
CASES = {
    CREDIT: [
        ("slope", "Slope = 0.01"),
        ("slope", "slope = ...\nSlope = a / 300\nprint(a)"),
        ("slope", "slope = 0,01"),
        ("slope", "slope = 'environ 0,01 par itération'"),
        ("slope", "slope = about 0.01"),
        ("slope", "slope = ...\na / 300"),
        ("slope", "print(a / 300)"),
        ("slope", "print('Working…')\nprint('The slope is', a / 300)\nprint(f'slope: {a / 300:.4f}')"),
        ("slope", NUMPY + "np.float64(0.01)"),
        ("intercept", "intercepte = 16.01"),
        ("intercept", "intercept = 16,01"),
        ("point", "point = (-5 ; 16)"),
        ("point", "point = 5 * (-1, 3.2)"),
        ("point", NUMPY + "print('point =', np.array([-5.0, b]))"),
        ("squares", NUMPY + "print(np.array([[121, 9], [9, 4]]))"),
        ("squares", NUMPY + "np.array([[121, 9], [9, 4]], dtype='float32')"),
        ("roots", "{3, -3}"),
        ("line", "line = 3x + 16"),
        ("line", "'3x + 16'"),
        ("method", "method = b"),
        ("method", "method = « b »"),
        ("slope", "slope = ... 0.01"),
        ("slope", "slope == 0.01"),
        ("slope", "slope = ...\nslope : 0.01"),
        ("method", "print('b')"),
        ("scaled", RIGHT["scaled"].replace("scaled", "Scaled")),
    ],
    REVIEW: [
        ("slope", "answer = a / 300"),
        ("slope", "slope = ...  # I get 0.01"),
        ("slope", "intercept = a / 300"),
        ("slope", "open('absent')\nslope = a / 300"),
        ("slope", "print(a)\nprint(a / 300)"),
        ("slope", "print(a, 'over 300 is', a / 300)"),
        ("slope", "slope = 0\nSlope = 0.01"),
        ("slope", "print(a / 300)\nslope = 7"),
        ("slope", "for n in range(1, 301):\n    print(a / n)"),
        ("method", "print('a')\nprint('b')\nprint('c')"),
        ("squares", "squares = [[11^2, 3^2], [3^2, 2^2]]"),
        ("scaled", RIGHT["scaled"].replace("return v / (v @ v) ** 0.5", "print(v / (v @ v) ** 0.5)")),
        ("scaled", RIGHT["scaled"].replace("scaled", "mine")),
        ("scaled", f"{NUMPY}{RIGHT['scaled']}\nscaled = scaled(np.ones(2))"),
        ("scaled", f"{NUMPY}scaled = lambda v: v / (v @ v) ** 0.5\nscaled = scaled(np.ones(2))"),
    ],
    ZERO: [
        ("slope", "slope = ..."),
        ("slope", "slope = ...  # I get 0.02"),
        ("slope", "Slope = 0.02"),
        ("slope", "print(0.02)"),
        ("slope", "step = 0.01\nslope = 2 * step"),
        ("slope", "for n in range(100):\n    print(n / 100)"),
        ("slope", "print(0.01, 0.02, 0.03, 0.04, 0.05)"),
        ("slope", "[n / 100 for n in range(50)]"),
        ("slope", "\n".join(f"slope_{letter} = 0.0{n}" for n, letter in enumerate("abcde", 1))),
        ("scaled", "scaled = [0.6, 0.8]"),
        ("scaled", "def scaled(v):\n    print(v)"),
    ],
}
EACH = [(expected, *case) for expected, cases in CASES.items() for case in cases]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = quiz_course(tmp_path_factory.mktemp("sight") / "course")
    for number, (_, part, source) in enumerate(EACH):
        course.hand_in("ps", f"s{number}", worked(course, **{part: source}))
    course.hand_in("ps", "carried", worked(course, slope="Slope = 0.1", intercept="intercept = 16.1"))
    below = worked(course, scaled="def scaled(v):\n    return v / np.linalg.norm(v)")
    below.cells += map(new_code_cell, [NUMPY, "scaled = scaled(np.ones(2))"])
    course.hand_in("ps", "below", below)
    above = worked(course, slope="slope = ...")
    above.cells.insert(above.cells.index(cell_of(above, "quiz-slope-answer")), new_code_cell("a / 300"))
    course.hand_in("ps", "above", above)
    course.nbexact("grade", "ps")
    course.marks = course.grades("ps")
    return course


def verdict(course, student, part):
    parts = course.verdicts("ps", student)["notebooks"][0]["exercises"][0]["parts"]
    return next(each for each in parts if each["name"] == part)


@pytest.mark.parametrize("number", range(len(EACH)), ids=[source[-40:] for *_, source in EACH])
def test_a_value_outside_its_variable(course, number):
    expected, part, _ = EACH[number]
    marks = course.marks[f"s{number}"]
    assert marks == dict.fromkeys(marks, CREDIT) | {f"quiz-{part}": expected}


def test_the_student_is_told_where_the_answer_was_found_and_the_instructor_what_to_look_at(course):
    page = course.page("ps", "s0")
    assert '"message">Your answer was taken from Slope' in page and "Correct." not in page
    doubted = verdict(course, f"s{len(CASES[CREDIT])}", "slope")
    assert doubted["cause"] == "in_sight" and "“answer”" in doubted["reason"]["en"]


def test_a_function_that_only_prints_is_told_to_return(course):
    assert "End it with `return`" in verdict(course, f"s{len(EACH) - 1}", "scaled")["message"]["en"]


def test_a_slip_under_a_near_name_costs_once(course):
    assert verdict(course, "carried", "intercept")["outcome"] == "follow_through"
    assert course.marks["carried"]["quiz-slope"] == ZERO


def test_a_function_may_use_an_import_lower_down(course):
    assert set(course.marks["below"].values()) == {CREDIT}


def test_a_value_shown_above_the_answer_cell_goes_to_a_person(course):
    assert course.marks["above"]["quiz-slope"] == REVIEW
