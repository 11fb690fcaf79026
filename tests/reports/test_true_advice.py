"""A page shows what the student gave, and names the true cause of a lost mark or none."""

import pytest
from bs4 import BeautifulSoup
from courses import TestCourse, answer, asserts, exercise
from r_kernel import KERNEL, needs_r

from nbexact._catalogue import say
from nbexact._pages.advice import after_part
from nbexact._records import PartRecord

EXERCISE = """
import numpy as np
from nbexact import Exercise, Formula, Function, Number, Vector

exercise = Exercise(lambda rng: dict(c=4), en="Statement")
exercise.ask("rate", Number(), en="c / 7")
exercise.ask("total", Number(), en="129.7 c + 7.5")
exercise.ask("steps", Formula("eta", positive=["eta"]), en="Which steps converge?")
exercise.ask("point", Vector(), en="(c, 1)")
cases = lambda rng: dict(X=np.array([[1, rng.random()], [1, 2], [1, 5]]), y=np.array([1, 2, rng.random()]))
exercise.ask("fit", Function(Vector(rel=1e-6), lines=cases), en="Least squares")
"""
SOLUTION = """
import numpy as np
from sympy import Symbol

def rate(c): return c / 7
def total(c): return 129.7 * c + 7.5
def steps(c): return Symbol("eta") < 2 / c
def point(c): return [c, 1]
def fit(X, y): return np.linalg.lstsq(X, y)[0]
"""
HIDDEN = """
### BEGIN HIDDEN TESTS
assert square(2) == 4
assert (
    square(7919) == 62710561
)
assert square(-13) == 169
### END HIDDEN TESTS
"""
BUG = "import numpy as np\ndef fit(X, y):\n    return np.linalg.lstsq(X, {})[0]"
CLASS = {
    "ada": {
        "rate": "rate = 0.16 / 95",
        "total": "total = 129.7 * c",
        "steps": "steps = 'eta <= 2/c'",
        "point": "point = [c, 1, 0]",
        "fit": "import numpy as np\ndef fit(X, y):\n    return np.linalg.lstsq(X, y)",
    },
    "bob": {"rate": "rate = [1,2]", "point": "point = [1, 2, 3]", "fit": BUG.format("y + 1")},
    "cy": {"rate": "rate = 1,2", "steps": "steps = eta <= 2/c", "fit": BUG.format("1 + y")},
    "dee": {"rate": "rate = np.divide(c, 7)", "point": "import numpy as np\npoint = [c, 1]"},
    "flo": {"rate": "rate = -1/6", "point": "point = [1 / 3, 0.25]"},
    "eve": {"point": "import numpy as np\npoint = np.linalg.lstsq(np.eye(2), [c, 1])"},
}


def released(root, own_cells=(), **kernel):
    course = TestCourse(root)
    course.write("exercises/quiz.py", EXERCISE)
    course.write("solutions/quiz.py", SOLUTION)
    course.source("ps", [exercise("quiz"), *own_cells], **kernel)
    course.nbexact("release", "ps")
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    own = [answer("square", "def square(x):\n    return x * x"), asserts("test_square", HIDDEN)]
    course = released(tmp_path_factory.mktemp("advice") / "course", own)
    for student, answers in CLASS.items():
        cells = {f"quiz-{part}-answer": code for part, code in answers.items()}
        course.hand_in("ps", student, cells | {"square": "def square(x):\n    return x + x"})
    course.nbexact("grade", "ps")
    course.nbexact("feedback", "ps")
    return course


def card(course, student, cell):
    page = BeautifulSoup((course.root / f"feedback/{student}/ps/ps.html").read_text(), "html.parser")
    found = page.find(id=f"cell-{cell}")
    for code in found.select("details"):
        code.decompose()
    return " ".join(found.get_text(" ").split())


def test_the_answer_that_is_shown_is_the_one_that_was_given(course):
    assert "Your answer 0.00168421052632 " in card(course, "ada", "quiz-rate")
    assert "1.2" not in card(course, "bob", "quiz-rate")
    assert "Your answer 1.2 " in card(course, "cy", "quiz-rate")
    # The text of a fraction is its two numbers.
    assert "Your answer − 1 6 " in card(course, "flo", "quiz-rate")
    assert " 1 3 0.25 " in card(course, "flo", "quiz-point")


@pytest.mark.parametrize(
    ("student", "part", "told", "untrue"),
    [
        ("ada", "steps", "whether the inequality is strict", "What to do next"),
        ("cy", "steps", "Mend that error", "spelt"),
        ("ada", "total", "not the right answer", "close"),
        ("ada", "fit", "tuple of 4 values", "comma"),
        ("eve", "point", "only the one asked for", "comma"),
    ],
)
def test_the_cause_is_the_true_one(course, student, part, told, untrue):
    text = card(course, student, f"quiz-{part}")
    assert told in text and untrue not in text


def test_an_import_lower_down_is_not_put_down_to_moved_cells(course):
    page = (course.root / "feedback/dee/ps/ps.html").read_text()
    assert "further down" in page and "were moved" not in page


@needs_r
def test_a_wrong_number_with_a_decimal_comma_is_wrong_in_r_as_in_python(tmp_path):
    course = released(tmp_path / "course", kernel=KERNEL)
    course.hand_in("ps", "ada", {"quiz-rate-answer": "rate <- 0,85"})
    course.nbexact("grade", "ps")
    course.nbexact("feedback", "ps")
    text = card(course, "ada", "quiz-rate")
    assert "Your answer 0.85 " in text and "spelt" not in text


def test_only_solutions_show_the_hidden_statement_that_failed(course, tmp_path):
    assert "7919" not in card(course, "ada", "test_square")
    course = course.copy(tmp_path / "course")
    course.nbexact("feedback", "ps", "--solutions")
    text = card(course, "ada", "test_square").replace(" ", "")
    assert "assert(square(7919)==62710561)" in text and "169" not in text


def test_the_report_lists_a_shared_bug_and_a_shared_shape(course):
    course.nbexact("report", "ps")
    report = BeautifulSoup((course.root / "reports/ps.html").read_text(), "html.parser")
    groups = {
        group.details.get_text(" "): group.get_text(" ") for group in report.select("#unexplained .shared")
    }
    [bug] = [text for who, text in groups.items() if "bob" in who and "cy" in who]
    [shape] = [text for who, text in groups.items() if "ada" in who and "bob" in who]
    assert "returned [2.58" in bug and "3 entries instead of 2" in shape


def test_one_wrong_value_of_a_table_is_not_called_an_element_too_many():
    part = PartRecord("means", "partial", 0.5, answer=say("kinds.wrong"), slip="other_member")
    assert after_part(part, None, worked_on=True)["en"].startswith("One element is wrong.")
