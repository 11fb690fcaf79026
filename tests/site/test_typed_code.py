"""Typed answers get one verdict from a check, from grading and from a notebook. Code runs confined."""

import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from courses import TestCourse, cell_of, exercise
from nbformat.v4 import new_code_cell
from r_kernel import KERNEL as R_KERNEL
from r_kernel import needs_r
from sites import field, from_now, schedule, serving, until
from typing_in import type_in

from nbexact._runner.host_check import check_host

pytestmark = pytest.mark.skipif(
    not all(f.holds for f in check_host()), reason="this host cannot confine code"
)

CONTROLS = """
from nbexact import Choice, Exercise, Match, Matrix, Number, Steps, Table

exercise = Exercise(en="# Controls")
exercise.ask("third", Number(exact=True), en="A third?")
exercise.ask("square", Matrix(), en="The matrix?")
exercise.ask("one", Choice(["Two", "Three", "Four"]), en="Which is odd?")
exercise.ask("some", Choice(["Two", "Three", "Four"], several=True), en="Which are even?")
exercise.ask("pairs", Match(["Two", "Three"], ["Even", "Odd"]), en="Match them.")
exercise.ask("means", Table(), en="The means?")
exercise.ask("working", Steps("x", form="expanded"), en="Expand.")
"""
CONTROLS_SOLUTION = """
from sympy import Rational

def third(): return Rational(1, 3)
def square(): return [[1, 2], [3, 4]]
def one(): return "b"
def some(): return ["a", "c"]
def pairs(): return {"1": "a", "2": "b"}
def means(): return {"north": 1.5, "south": 4.0}
def working(): return ["(x + 1)^2", "(x + 1)*(x + 1)", "x^2 + 2*x + 1"]
"""
#: By student and part: what is typed, the same in a Python and in an R notebook, and the credit that is due.
ANSWERS = {
    "right": {
        "third": ("1/3", "'1/3'", "'1/3'", 1),
        "square": ("[[1, 2], [3, 4]]", "[[1, 2], [3, 4]]", "rbind(c(1, 2), c(3, 4))", 1),
        "one": ("b", "'b'", "'b'", 1),
        "some": (["a", "c"], "['a', 'c']", "c('a', 'c')", 1),
        "pairs": (["a", "b"], "['a', 'b']", "c('a', 'b')", 1),
        "means": ("north 1.5\nsouth 4", "{'north': 1.5, 'south': 4}", "c(north = 1.5, south = 4)", 1),
        "working": ("(x+1)(x+1)\nx^2+2x+1", "['(x+1)(x+1)', 'x^2+2x+1']", "c('(x+1)(x+1)', 'x^2+2x+1')", 1),
    },
    "wrong": {
        "third": ("1/4", "'1/4'", "'1/4'", 0),
        "square": ("[[5, 6], [7, 9]]", "[[5, 6], [7, 9]]", "rbind(c(5, 6), c(7, 9))", 0),
        "one": ("a", "'a'", "'a'", 0),
        "some": (["b"], "['b']", "c('b')", 0),
        "pairs": (["a", "a"], "['a', 'a']", "c('a', 'a')", 0.5),
        "means": ("north 7\nsouth 9", "{'north': 7, 'south': 9}", "c(north = 7, south = 9)", 0),
        "working": ("x^2+1", "['x^2+1']", "c('x^2+1')", 0),
    },
}

CODE = """
from nbexact import Exercise, Function, Number

exercise = Exercise(en="# Norms")
exercise.ask("nine", Number(exact=True), en="Three squared?")
exercise.ask("square", Function(Number(), any=lambda rng: {"x": rng.randint(3, 9000)}), en="Square x.")
exercise.ask(
    "norm",
    Function(Number(), any=lambda rng: {"x": rng.randint(3, 9000), "y": rng.randint(3, 9000)}),
    en="Add the squares.",
)
"""
CODE_SOLUTION = """
def nine(): return 9
def square(x): return x**2
def norm(x, y): return square(x) + square(y)

IN_R = {"square": "square <- function(x) x^2", "norm": "norm <- function(x, y) x^2 + y^2"}
"""
DRAWING = """
from nbexact import Exercise, Plot

exercise = Exercise(en="# Drawing")
exercise.ask("curve", Plot(), en="Plot 0, 1, 4, 9 against 0 to 3.")
"""
TALLY = """
from nbexact import Exercise, Function, Number

def use(Tally, x):
    tally = Tally()
    tally.add(x)
    return tally.add(x)

exercise = Exercise(en="# Tally")
exercise.ask("Tally", Function(Number(), use=use, any=lambda rng: {"x": rng.randint(3, 99)}), en="Write it.")
"""
TALLY_SOLUTION = """
class Tally:
    total = 0

    def add(self, x):
        self.total += x
        return self.total
"""
SQUARE, NORM = "def square(x):\n    return x * x", "def norm(x, y):\n    return square(x) + square(y)"
STUDENTS = [*ANSWERS, *(f"s{number}" for number in range(13))]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("code") / "course", pool_size=2)
    files = {
        "controls": (CONTROLS, CONTROLS_SOLUTION),
        "norms": (CODE, CODE_SOLUTION),
        "tally": (TALLY, TALLY_SOLUTION),
        "drawing": (DRAWING, "def curve(ax):\n    ax.plot([0, 1, 2, 3], [0, 1, 4, 9])"),
    }
    for name, (asked, solved) in files.items():
        course.write(f"exercises/{name}.py", asked)
        course.write(f"solutions/{name}.py", solved)
    course.source("values", [exercise("controls")])
    course.source("code", [new_code_cell("POWER = 2"), exercise("norms"), exercise("drawing")])
    course.source("classes", [exercise("tally")])
    names = ["values", "code", "classes"]
    if not needs_r.args[0]:
        course.source("values_r", [exercise("controls")], kernel=R_KERNEL)
        course.source("code_r", [exercise("norms")], kernel=R_KERNEL)
        names += ["values_r", "code_r"]
    for name in names:
        course.nbexact("release", name)
        schedule(course, name, from_now(days=1))
    return course


@pytest.fixture(scope="module")
def server(course):
    with serving(course, STUDENTS) as server:
        yield server


def check(visitor, part, answer, assignment="code", exercise="norms"):
    """The outcome, the tries left, and the words."""
    state = visitor.check(assignment, part, answer, exercise)
    words = re.sub(r"\s+", " ", re.sub(r"<[^>]*>", "", state["verdict"]["html"]))
    return state["verdict"]["outcome"], state["tries_left"], words


def graded(course, assignment, student):
    (notebook,) = course.verdicts(assignment, student)["notebooks"]
    parts = (part for each in notebook["exercises"] for part in each["parts"])
    return {part["name"]: (part["outcome"], part["credit"]) for part in parts}


def runners(server):
    commands = []
    for child in psutil.Process(server.process.pid).children():
        commands += child.cmdline() if child.status() != psutil.STATUS_ZOMBIE else []
    return sum("_runner.server" in each for each in commands)


@pytest.mark.parametrize("assignment", ["values", pytest.param("values_r", marks=needs_r)])
def test_each_control_gets_one_verdict_by_any_way(server, course, assignment):
    in_r, live, before = assignment == "values_r", {}, runners(server)
    for student, answers in ANSWERS.items():
        visitor = server.visitor(student)
        verdicts = {p: visitor.check(assignment, p, a[0], "controls")["verdict"] for p, a in answers.items()}
        live[student] = {part: (each["outcome"], each["credit"]) for part, each in verdicts.items()}
        cells = {
            f"controls-{part}-answer": f"{part} <- {each[2]}" if in_r else f"{part} = {each[1]}"
            for part, each in answers.items()
        }
        course.hand_in(assignment, f"{student}_notebook", cells)
    assert runners(server) == before
    course.nbexact("grade", assignment)
    for student, answers in ANSWERS.items():
        assert {part: each[1] for part, each in live[student].items()} == {
            p: a[3] for p, a in answers.items()
        }
        assert graded(course, assignment, student) == live[student]
        assert graded(course, assignment, f"{student}_notebook") == live[student]


def test_code_is_checked_as_it_is_graded_with_follow_through(server, course):
    student = server.visitor("s0")
    outcome, tries, words = check(student, "square", "def square(x):\n    return x ** (POWER + 1)")
    assert (outcome, tries) == ("wrong", 2)
    assert "Your code returned" in words
    assert check(student, "norm", NORM)[:2] == ("follow_through", 3)
    plot = (
        "import matplotlib.pyplot as plt\ncurve, ax = plt.subplots()\nax.plot([n**POWER for n in range(4)])"
    )
    assert check(student, "curve", plot, exercise="drawing")[:2] == ("correct", 3)
    course.nbexact("grade", "code", "--student=s0")
    assert graded(course, "code", "s0") == {
        "nine": ("missing", 0),
        "square": ("wrong", 0),
        "norm": ("follow_through", 1),
        "curve": ("correct", 1),
    }


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def square(x):\n    ...", "still the code that you were given"),
        ("\n# Mine\ndef square(x)\n    return x", "SyntaxError: expected ':'. Line 3: `def square(x)`"),
        ("def square(x):\nreturn x", "IndentationError: expected an indented block"),
        (
            "y = 1\nimport nowhere\ndef square(x): return x",
            "No module named 'nowhere'. Line 2: `import nowhere`",
        ),
    ],
)
def test_code_that_cannot_be_run_costs_no_try(server, code, said):
    outcome, tries, words = check(server.visitor("s1"), "square", code)
    assert (outcome, tries) == ("unreadable", 3)
    assert said in words.replace("&#39;", "'")


def test_a_later_function_cannot_test_an_earlier_one_for_free(server):
    student, square = server.visitor("s2"), field("code", "square", "norms")
    student.ask("code", "save", {square: "def square(x):\n    return -x"})
    check(student, "norm", NORM)
    assert student.save("code")["fields"][square]["tries_left"] == 2


def test_a_notebook_is_no_way_round_the_tries_for_code(server, course):
    student = server.visitor("s10")
    tries = [check(student, "square", f"def square(x):\n    return x + {n}")[1] for n in range(3)]
    assert tries == [2, 1, 0]
    notebook = course.released("code", {"norms-square-answer": SQUARE, "norms-nine-answer": "nine = 9"})
    notebook.cells.insert(notebook.cells.index(cell_of(notebook, "norms-square")), new_code_cell(SQUARE))
    course.hand_in("code", "s10", notebook, timestamp=f"{from_now(minutes=1)} UTC")
    course.nbexact("grade", "code", "--student=s10")
    verdicts = graded(course, "code", "s10")
    assert (verdicts["nine"], verdicts["square"]) == (("correct", 1), ("wrong", 0))


def test_a_class_is_checked(server):
    code = "class Tally:\n    n = 0\n    def add(self, x):\n        self.n += {}\n        return self.n"
    student = server.visitor("s11")
    outcomes = [check(student, "Tally", code.format(each), "classes", "tally")[0] for each in ("1", "x")]
    assert outcomes == ["wrong", "correct"]


def test_code_cannot_read_the_site_or_a_solution(server, course):
    for student, path in (("s3", "site/site.db"), ("s4", "solutions/norms.py")):
        assert (course.root / path).exists()
        code = f"def square(x):\n    raise ValueError(open({str(course.root / path)!r}, 'rb').read())"
        assert "PermissionError" in check(server.visitor(student), "square", code)[2]


def test_an_error_in_a_later_cell_tells_of_no_hidden_case(server):
    student = server.visitor("s5")
    check(student, "square", "seen = []\ndef square(x):\n    seen.append(x)\n    return x * x")
    outcome, tries, words = check(student, "norm", f"raise ValueError(seen)\n{NORM}")
    assert (outcome, tries) == ("unreadable", 3)
    assert not re.search(r"\[\d", words)


def test_running_code_holds_up_nothing_else(server):
    student, other = server.visitor("s6"), server.visitor("s7")
    assert check(student, "square", SQUARE)[0] == "correct"
    square, waiting = field("code", "square", "norms"), f"import time\ntime.sleep(25)\n{SQUARE}"
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(check, server.visitor("s6"), "square", waiting)
        until(lambda: student.save("code")["fields"][square]["answer"] == waiting)
        assert check(other, "square", SQUARE)[0] == "correct"
        # A value is marked without the code beside it.
        assert check(student, "nine", "9")[0] == "correct"
        assert student.ask("code", "check", field=square)["refused"] == "running"
        assert not slow.done()
    assert slow.result()[:2] == ("correct", 3)


@needs_r
def test_code_in_r(server, course):
    student = server.visitor("s8")
    outcome, tries, words = check(student, "square", "square <- function(x) {\n  x * * 2\n}", "code_r")
    assert (outcome, tries) == ("unreadable", 3)
    assert "Line 2: `x * * 2`" in words
    assert check(student, "square", "square <- function(x) x^3", "code_r")[:2] == ("wrong", 2)
    norm = "norm <- function(x, y) square(x) + square(y)"
    assert check(student, "norm", norm, "code_r")[:2] == ("follow_through", 3)
    course.nbexact("grade", "code_r")
    assert [credit for _, credit in graded(course, "code_r", "s8").values()] == [0, 0, 1]


def test_the_runner_stays_warm_and_follows_a_release(server, course):
    student = server.visitor("s9")
    assert check(student, "square", "def square(x):\n    return x ** POWER")[0] == "correct"
    warm = runners(server)
    course.source("code", [new_code_cell("POWER = 2\nNEW = 2"), exercise("norms"), exercise("drawing")])
    course.nbexact("release", "code")
    until(lambda: "NEW = 2" in re.sub(r"<[^>]*>", "", student.get("-/work/code").text))
    assert check(student, "square", "def square(x):\n    return x ** NEW")[0] == "correct"
    assert runners(server) == warm > 0


def test_a_corrected_solution_gives_back_the_tries_at_code(server, course):
    student, key = server.visitor("s12"), field("code", "square", "norms")
    codes = [f"def square(x):\n    return x * x + {n}" for n in (3, 2, 1)]
    assert [check(student, "square", each)[1] for each in codes] == [2, 1, 0]

    def state():
        assert student.get("-/work/code").ok
        return student.save("code")["fields"][key]

    try:
        course.write("solutions/norms.py", CODE_SOLUTION.replace("return x**2", "return x**2 + 1"))
        until(lambda: not state()["settled"])
        assert "has been changed" in state()["verdict"]["html"]
        assert check(student, "square", codes[-1])[:2] == ("correct", 3)
        assert check(student, "square", codes[0])[:2] == ("wrong", 2)
        # A file that is saved as it was is no correction.
        (course.root / "solutions/norms.py").touch()
        server.stop()
        server.start()
        assert state()["tries_left"] == 2
    finally:
        course.write("solutions/norms.py", CODE_SOLUTION)


def test_typed_code_replaces_a_notebooks_answer_and_leaves_its_imports(course):
    cells = {
        "norms-square-answer": f"import math\n{SQUARE}",
        "norms-norm-answer": "def norm(x, y):\n    return math.hypot(x, y) ** 2",
    }
    for student, typed in (("both", SQUARE), ("undone", "unrelated = 1")):
        course.hand_in("code", student, cells, timestamp=f"{from_now(hours=-2)} UTC")
        type_in(course, "code", student, from_now(hours=-1), {"norms-square-answer": typed})
    course.nbexact("grade", "code", "--student=both", "--student=undone")
    both, undone = (graded(course, "code", each) for each in ("both", "undone"))
    assert both["square"] == both["norm"] == undone["norm"] == ("correct", 1)
    assert undone["square"] == ("missing", 0)
