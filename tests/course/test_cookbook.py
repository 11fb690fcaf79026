"""The cookbook, released as it is printed, and answered with numpy, scipy, sympy, pandas and R."""

import re
from pathlib import Path
from string import Template
from typing import NamedTuple

import pytest
from courses import TestCourse, cell_of, essay, exercise
from kernel import started
from r_kernel import KERNEL, needs_r

from nbexact._exercise.pool import read_frozen
from nbexact._student import layout

PAGE = Path(__file__).parents[2] / "docs" / "cookbook.md"
FILES = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", PAGE.read_text(), re.DOTALL))
IMPORTS = "import numpy as np, sympy as sp, scipy.linalg as la\nfrom sympy.abc import x as X\n"


class Question(NamedTuple):
    """Code by part. `$name` is a hidden parameter, which a student would work out or read off."""

    right: dict[str, str]
    #: What a student who slips does otherwise, and the points that they lose.
    slip: dict[str, str]
    cost: float
    copied: dict[str, str]
    #: The copied text that cannot be read, and so waits for a person.
    doubted: str = ""


QUESTIONS = {
    "eigenspace": Question(
        {
            "repeated": "repeated = round(np.median(np.linalg.eigvals(A).real))",
            "space": "space = la.null_space(A - repeated * np.eye(3), 1e-9).round(5)",
        },
        {"space": "space = (sp.Matrix(A) - repeated * sp.eye(3)).nullspace()[:1]"},
        2,
        {"repeated": "repeated = 'A'", "space": "space = A"},
    ),
    "lu": Question(
        {
            "P": "swaps, lower, upper = la.lu(A)\nP = swaps.T",
            "L": "L = lower",
            "U": "U = upper",
            "x": "x = np.linalg.solve(L @ U, P @ b)",
        },
        {"U": "U = upper.copy()\nU[2, 2] *= -1"},
        1,
        {"P": "P = np.eye(3)", "L": "L = np.eye(3)", "U": "U = A", "x": "x = b"},
    ),
    "svd": Question(
        {
            "s": "squares, turn = np.linalg.eigh(np.transpose(A) @ A)\ns = np.sqrt(squares[::-1])",
            "V": "V = turn[:, ::-1] * [1, -1]",
            "U": "U = [[f'{entry:.3g}' for entry in row] for row in A @ V / s]",
        },
        {"U": "U = -(A @ V / s)"},
        1,
        {"s": "s = [1, 1]", "V": "V = np.eye(2)", "U": "U = A"},
    ),
    "quartic": Question(
        {"modulus": "modulus = f'∜{a}'", "roots": "roots = np.roots([1, 0, 0, 0, a])"},
        {"modulus": "modulus = a**0.5", "roots": "roots = f'{modulus:.5}(±1 ± i)/√2'"},
        1,
        {"modulus": "modulus = a", "roots": "roots = f'z^4 + {a} = 0'"},
        "roots",
    ),
    "ode": Question(
        {
            "rates": "rates = 'r = $q or r = $p'",
            "general": "y = sp.Function('y')(X)\n"
            "general = sp.dsolve(y.diff(X, 2) - ($p + $q) * y.diff(X) + $p * $q * y)",
        },
        {"rates": "rates = [-$p, -$q]", "general": "general = 'y = λe^(-($p)x) + μe^(-$q x)'"},
        1,
        {"rates": "rates = [-($p + $q), $p * $q]", "general": "general = \"y'' - ($p + $q)y' + $p*$q y\""},
        "general",
    ),
    "antiderivative": Question(
        {"F": "F = f'{a}({k}x sin({k}x) + cos({k}x))/{k * k} + c'", "G": "G = F[:-4] + f' - {a}/{k * k}'"},
        {"F": "F = f'{a}({k}x sin({k}x) - cos({k}x))/{k * k} + C'", "G": "G = F[:-4] + f' + {a}/{k * k}'"},
        1,
        {"F": "F = f'{a}x cos({k}x) + C'", "G": "G = a * X * sp.cos(k * X)"},
    ),
    "algebra": Question(
        {
            "factors": "factors = '$a(x + $q)(x - $p/$a)'",
            "zeros": "zeros = 'x = -$q or x = $p/$a'",
            "expanded": "expanded = sp.expand((2 * X - c) ** 3)",
        },
        {"factors": "factors = '($a x + $p)(x - $q)'", "zeros": "zeros = [$q, -$p / $a]"},
        1,
        {
            "factors": "factors = sp.expand(($a * X - $p) * (X + $q))",
            "zeros": "zeros = sp.Eq(factors, 0)",
            "expanded": "expanded = f'(2x - {c})^3'",
        },
    ),
    "t_test": Question(
        {
            "t": "t = (np.mean(masses) - claim) / np.std(masses, ddof=1) * 40**0.5",
            "p": "from scipy.special import stdtr\np = f'{200 * stdtr(39, -abs(t)):.1f} %'",
            "decision": "decision = 'reject the claim' if float(p[:-1]) < 5 else 'B'",
        },
        {"t": "t = (np.mean(masses) - claim) / np.std(masses) * 40**0.5"},
        1,
        {"t": "t = masses", "p": "p = '5%'", "decision": "decision = 'a, b'"},
        "decision",
    ),
    "orders": Question(
        {
            "means": "means = orders.groupby('shop')[['price']].mean().reset_index().sort_values('price')",
            "gap": "gap = np.ptp(means.price)",
        },
        {
            "means": "means = orders.groupby('shop').price.mean()\nmeans[means.idxmax()] += 10",
            "gap": "gap = np.ptp(means)",
        },
        0.5,
        {"means": "means = orders", "gap": "gap = orders.price"},
    ),
    "routes": Question(
        {
            "median": "low, mid, high = np.percentile([$A, $B], [25, 50, 75], axis=1)\n"
            "median = f'about {mid[0] + 1} minutes'",
            "true": "true = 'CD'[np.argmax(high - low)] + ', ' + 'AB'[np.argmax(mid)]",
        },
        {"true": "true = 'ab'[np.argmax(mid)]"},
        0.5,
        {"median": "median = 'A'", "true": "true = 'a, b, c, d'"},
        "median",
    ),
    "speed": Question(
        {
            "speed": "kmh = 60 * km / minutes\nspeed = f'{kmh:.3g} km/h'",
            "energy": "energy = f'{500 * tonnes * (kmh / 3.6) ** 2:.0f} J'",
        },
        {"speed": "kmh = 6 * km / minutes\nspeed = f'{kmh:.3g} km/h'"},
        1,
        {"speed": "speed = f'{km} km'", "energy": "energy = f'{tonnes} t'"},
    ),
    "power": Question(
        {
            "power": "def power(A, v, steps):\n    w = -np.linalg.matrix_power(A, steps) @ v\n"
            "    w /= la.norm(w)\n    return float(w @ A @ w), list(w)"
        },
        {
            "power": "def power(A, v, steps):\n    w = np.linalg.matrix_power(A, steps) @ v\n"
            "    w /= la.norm(w)\n    return abs(w @ A @ w), w"
        },
        1,
        {"power": "def power(A, v, steps):\n    return v @ A @ v, v"},
    ),
}
RENTS = Question(
    {
        "line": "fit <- lm(rent ~ area, flats)\nline <- coef(fit)",
        "forecast": "forecast <- predict(fit, data.frame(area = new_area))",
    },
    {
        "line": "line <- coef(lm(rent ~ area, flats)) * c(1, 10)",
        "forecast": "forecast <- line %*% c(1, new_area)",
    },
    1,
    {"line": "line <- flats", "forecast": "forecast <- new_area"},
)


def released(root, cells, **kernel):
    course = TestCourse(root, pool_size=6)
    for name, code in FILES.items():
        course.write(name, code)
    course.source("ps", cells, **kernel)
    course.nbexact("release", "ps")
    return course


def answers(course, questions, student, imports=""):
    pools, cells = read_frozen(course.root / "source/ps/ps.variants.json"), {}
    for name, question in questions.items():
        variant = pools[name].variants[pools[name].position(name, student)]
        own = {"right": {}, "slip": question.slip, "copier": question.copied}[student]
        for part, code in (question.right | own).items():
            cells[layout.answer_id(name, part)] = imports + Template(code).substitute(variant)
    return cells


def graded(course, questions, imports="", **written):
    for student in ("right", "slip", "copier"):
        course.hand_in("ps", student, answers(course, questions, student, imports) | written)
    course.nbexact("grade", "ps")
    return course.grades("ps")


def assert_fair(course, grades, name, question):
    cells = [layout.check_id(name, part) for part in question.right]
    full = sum(cell_of(course.released("ps"), cell).metadata.nbgrader.points for cell in cells)
    for student, points in {"right": full, "slip": full - question.cost, "copier": 0}.items():
        scores, reviews = zip(*(grades[student][cell] for cell in cells), strict=True)
        waiting = "".join(part for part, review in zip(question.right, reviews, strict=True) if review)
        doubted = question.doubted if student == "copier" else ""
        assert (sum(filter(None, scores)), waiting) == (points, doubted), (student, scores)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return released(tmp_path_factory.mktemp("cookbook"), list(map(exercise, QUESTIONS)))


@pytest.fixture(scope="module")
def grades(course):
    return graded(course, QUESTIONS, IMPORTS)


def test_each_question_is_short_and_has_no_checker():
    names = [*QUESTIONS, "rents"]
    assert len(FILES) == 2 * len(names) == 26
    for name in names:
        code = FILES[f"exercises/{name}.py"] + FILES[f"solutions/{name}.py"]
        assert len(list(filter(None, code.splitlines()))) <= 25
        assert not re.search("@condition|@requirement", code)


@pytest.mark.parametrize("name", QUESTIONS)
def test_right_earns_all_a_slip_costs_once_and_copying_earns_nothing(course, grades, name):
    assert_fair(course, grades, name, QUESTIONS[name])


def test_the_check_cells_read_every_right_answer(course, tmp_path):
    notebook = course.released("ps", answers(course, QUESTIONS, "right", IMPORTS))
    next(cell for cell in notebook.cells if cell.id == layout.IDENTITY).source = "STUDENT_ID = 'right'"
    with started() as kernel:
        kernel.restart(tmp_path)
        shown = [kernel.run(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    assert not [each.text for each in shown if each.failed or "⚠" in each.text]
    assert (
        sum("It reads as" in each.text for each in shown) == sum(len(q.right) for q in QUESTIONS.values()) - 1
    )


@needs_r
def test_the_regression_in_r_waits_for_its_comment(tmp_path):
    course = released(tmp_path, [exercise("rents"), essay("comment")], kernel=KERNEL)
    grades = graded(course, {"rents": RENTS}, comment="That area is outside the data.")
    assert_fair(course, grades, "rents", RENTS)
    assert grades["right"]["comment"] == (None, True)
