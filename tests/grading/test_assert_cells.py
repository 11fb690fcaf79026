"""An assert cell's pass is doubted if it was not earned, and its hidden lines never reach the student."""

import base64

import nbformat
import pytest
from courses import TestCourse, answer, asserts, cell_of, exercise, locked
from nbformat.v4 import new_code_cell

HELPERS = (
    "import math\nfrom numpy.testing import assert_equal\n\ndef check(got, wanted):\n    assert got == wanted"
)
TESTS = {
    "plain": "assert square(3) == 9",
    "listed": "assert [square(1), square(2)] == [1, 4]",
    "near": "assert abs(square(0.5) - 0.25) < 1e-9",
    "helper": "check(square(4), 16)",
    "library": "assert math.isclose(square(5), 25)",
    "imported": "assert_equal(square(6), 36)",
    "unlocked": "assert same(square(7), 49)",
    "wildcard": "from unittest.mock import ANY\nassert (square(2), 'id') == (4, ANY)",
}
RIGHT, WRONG = "def square(x):\n    return x * x\n", "def square(x):\n    return -1\n"
SAME = "def same(a, b):\n    return a == b"
EQUALS = {"plain", "listed", "helper", "unlocked", "wildcard"}
#: The work, and the tests that give points for it which a person must see.
UNEARNED = {
    "any": ("from unittest.mock import ANY\nsquare = lambda x: ANY", EQUALS),
    "class": ("square = lambda x: type('Yes', (), {'__eq__': lambda *_: True})()", EQUALS),
    "number": (
        "class N(int):\n    def __eq__(self, other):\n        return isinstance(other, int)\n"
        "square = lambda x: N(0)",
        EQUALS | {"imported"},
    ),
    "absorbing": (
        "class Z:\n    def __sub__(self, other):\n        return 0\nsquare = lambda x: Z()",
        {"near"},
    ),
    "helper": (f"{WRONG}def check(*_):\n    pass\nassert_equal = print", {"helper", "imported"}),
    "builtin": (f"{WRONG}abs = lambda x: 0", {"near"}),
    "library": (f"{WRONG}math.isclose = lambda *_: True", {"library"}),
    "edited": (WRONG, {"unlocked"}),
}
HONEST = {
    "right": RIGHT,
    "pasted": f"{HELPERS}\n{RIGHT}",
    "own_abs": f"def abs(x):\n    return x if x > 0 else -x\n{RIGHT}",
    "starred": f"from numpy import *\n{RIGHT}",
    "fraction": "from fractions import Fraction  # It has __eq__.\nsquare = lambda x: Fraction(x) ** 2",
    "own_wildcard": """
class Any:
    def __eq__(self, other):
        return True
square = lambda x: x * x if (x, 0) == (Any(), 0) else None
""",
    "wrapped": """
class Exact(float):
    def __eq__(self, other):
        return float(self) == float(other)
square = lambda x: Exact(x * x)
""",
}
kernels = pytest.mark.parametrize("config", ["", "c.Nbexact.real_kernel = True"], ids=["fork", "kernel"])


@kernels
def test_only_unearned_passes_go_to_a_person(tmp_path, config):
    course = TestCourse(tmp_path / "course", config)
    tests = [asserts(name, test) for name, test in TESTS.items()]
    course.source("ps", [locked("helpers", HELPERS), new_code_cell(SAME), answer("work", RIGHT), *tests])
    course.nbexact("release", "ps")
    students = {name: (work, set()) for name, work in HONEST.items()} | UNEARNED
    if config:
        students = {name: students[name] for name in ("any", "helper", "pasted")}
    for student, (work, _) in students.items():
        notebook = course.released("ps", {"work": work})
        if student == "edited":
            next(cell for cell in notebook.cells if cell.source == SAME).source = "same = lambda a, b: True"
        course.hand_in("ps", student, notebook)
    course.nbexact("grade", "ps", "--jobs", 1)
    grades = course.grades("ps")
    doubted = {
        student: {name for name, (_, open_) in own.items() if open_} for student, own in grades.items()
    }
    assert doubted == {student: tests for student, (_, tests) in students.items()}
    totals = course.totals("ps")
    assert totals == {each: len(TESTS if each in HONEST else doubted[each]) for each in students}


HIDDEN = (
    "assert square(2) == 4\n### BEGIN HIDDEN TESTS\nassert square(7331) == 53743561\n### END HIDDEN TESTS"
)
RECORDING = """
from IPython.display import display
seen, shown = [], display('at first', display_id=True)
def square(x):
    seen.append(x)
    open('seen.txt', 'a').write(f'{x} ')
    open('other.html', 'a').write(f'{x} ')
    print('called with', x)
    shown.update(str(seen))
    return x * x
"""
#: It is right only if the hidden line is nowhere in the kernel's records, even while that line runs.
SEARCHING = """
import linecache
def square(x):
    history = get_ipython().history_manager
    records = [In, _i, _ii, _iii, history.input_hist_raw, list(history.get_range()), linecache.cache]
    records += [value for name, value in globals().items() if name[:2] == '_i']
    return x * x if str(53743560 + 1) not in repr(records) else None
"""


@kernels
def test_hidden_tests_stay_out_of_the_history_and_off_the_page(tmp_path, config):
    course = TestCourse(tmp_path / "course", config)
    later = [answer("later"), asserts("again", "assert square(3) == 9")]
    course.source("ps", [answer("work", RIGHT), asserts("test", HIDDEN), *later])
    course.nbexact("release", "ps")
    telling = (
        "import base64\nprint(seen, open('seen.txt').read(), In, base64.b64encode(str(seen[-1]).encode()))\n"
        "print('An honest', 'remark')\nraise ValueError(seen)"
    )
    course.hand_in("ps", "recording", {"work": RECORDING, "later": telling})
    course.hand_in("ps", "searching", {"work": SEARCHING, "later": "raise KeyError('An honest' + ' error')"})
    course.hand_in(
        "ps",
        "raising",
        {"work": "def square(x):\n    if x > 3:\n        raise ValueError(x)\n    return x * x"},
    )
    course.nbexact("grade", "ps", "--jobs", 1)
    assert course.totals("ps") == {"recording": 2, "searching": 2, "raising": 1}
    course.nbexact("feedback", "ps")
    pages = {path.parts[-3]: path.read_text() for path in course.root.glob("feedback/*/ps/ps.html")}
    for secret in ("7331", "53743561", base64.b64encode(b"7331").decode()):
        assert [student for student, page in pages.items() if secret in page.partition("<main")[2]] == []
    assert "An honest remark" in pages["recording"] and "An honest error" in pages["searching"]
    assert "A hidden check" in pages["raising"]
    course.nbgrader("generate_feedback", "ps", "--student", "recording", "--force")
    assert [page.name for page in course.root.glob("feedback/recording/ps/*.html")] == ["ps.html"]
    # Markers still see the line that failed.
    graded = nbformat.read(course.root / "autograded/raising/ps/ps.ipynb", 4)
    assert "53743561" in "".join(cell_of(graded, "test").outputs[0].traceback)


def test_a_function_cannot_show_the_cases_that_it_was_graded_on(tmp_path):
    course = TestCourse(tmp_path / "course", pool_size=2)
    course.write(
        "exercises/twice.py",
        "from nbexact import Exercise, Function, Number\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randint(1, 99)), en='## Twice')\n"
        "cases = lambda rng: dict(x=rng.randint(1, 99))\n"
        "exercise.ask('double', Function(Number(), small=cases), en='Double.')",
    )
    course.write("solutions/twice.py", "def double(x):\n    return 2 * x")
    course.source("ps", [exercise("twice"), answer("later")])
    course.nbexact("release", "ps")
    work = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x"
    course.hand_in("ps", "ada", {"twice-double-answer": work, "later": "print('Seen:', seen)"})
    course.nbexact("grade", "ps")
    course.nbexact("feedback", "ps")
    page = (course.root / "feedback/ada/ps/ps.html").read_text()
    assert course.totals("ps")["ada"] > 0 and "Seen: []" in page
