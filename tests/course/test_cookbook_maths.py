"""The cookbook of maths, released as it is printed, and answered as students would."""

import re
from pathlib import Path
from string import Template

import pytest
from bs4 import BeautifulSoup
from courses import TestCourse, cell_of, exercise
from kernel import started

from nbexact._exercise.pool import read_frozen
from nbexact._student import layout

DOCS = Path(__file__).parents[2] / "docs"
#: `test_cookbook_everyday.py` takes the rest of the page.
PAGE = (DOCS / "cookbook-maths.md").read_text().partition("## A choice of partial fractions")[0]
FILES = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", PAGE, re.DOTALL))
#: By question: the code of a right student, that of one who slips and its cost, and that of one who copies.
QUESTIONS = {
    "ridge": (
        {"gradient": "'2 * X.T @ X @ w - 2 * X.T @ y'", "weights": "f'w* = Xᵀ(XXᵀ + {k}λI)⁻¹y'"},
        ({"gradient": "'Xᵀ(Xw - y)'"}, 1),
        {"gradient": "'||Xw - y||^2'", "weights": "'w'"},
    ),
    "glm": (
        {"score": "'x y - x e^(θ·x)'", "update": "f'θ := θ + {step}({score})'"},
        ({"score": "'x y + x e^(θ·x)'"}, 1),
        {"score": "'y θᵀx - exp(θᵀx)'", "update": "'θ'"},
    ),
    "radical": (
        {"working": "[f'√({a}x + {b}) = x', f'x² - {a}x - {b} = 0', 'x = $root or x = $other', 'x = $root']"},
        ({"working": "[f'√({a}x + {b}) = x', f'{a}x + {b} = x²', 'x = $root or x = $other']"}, 1),
        {"working": "[f'√({a}x + {b}) = x', f'x = √({b} + {a}x)']"},
    ),
    "estimator": (
        {"slope": "f'({k}n - s t)/t'", "estimate": "f'{slope} = 0 ⇔ s t = {k}n ⇔ t = {k}n/s'"},
        (
            {
                "slope": "f'({k + 1}n - s t)/t'",
                "estimate": "f'{slope} = 0 ⇔ s t = {k + 1}n ⇔ t = {k + 1}n/s'",
            },
            1,
        ),
        {"slope": "f'{k}n ln(t) - t s'", "estimate": "f'{slope} = 0'"},
    ),
    "powers": (
        {"power": "...\n(a, b), (_, d) = M\npower = f'[{a}^n, {b}({a}^n - {d}^n)/({a - d}); 0, {d}^n]'"},
        ({"power": "[[f'{entry}^n' for entry in row] for row in M]"}, 1),
        {"power": "sp.MatPow(sp.Matrix(M), sp.Symbol('n'))"},
    ),
}


def answers(course, student):
    pools, cells = read_frozen(course.root / "source/ps/ps.variants.json"), {}
    for name, (right, (slip, _), copied) in QUESTIONS.items():
        variant = pools[name].variants[pools[name].position(name, student)]
        for part, code in (right | {"right": {}, "slip": slip, "copier": copied}[student]).items():
            cells[layout.answer_id(name, part)] = (
                f"import sympy as sp\n{part} = {Template(code).substitute(variant)}"
            )
    return cells


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("cookbook"), pool_size=6)
    for name, code in FILES.items():
        course.write(name, code)
    course.source("ps", list(map(exercise, QUESTIONS)))
    course.nbexact("release", "ps")
    for student in ("right", "slip", "copier"):
        course.hand_in("ps", student, answers(course, student))
    course.nbexact("grade", "ps")
    return course


def test_each_question_is_short():
    assert len(FILES) == 2 * len(QUESTIONS)
    for name in QUESTIONS:
        code = FILES[f"exercises/{name}.py"] + FILES[f"solutions/{name}.py"]
        assert len(list(filter(None, code.splitlines()))) <= 25


@pytest.mark.parametrize("name", QUESTIONS)
def test_right_earns_all_a_slip_costs_once_and_copying_earns_nothing(course, name):
    right, (_, cost), _ = QUESTIONS[name]
    cells, grades = [layout.check_id(name, part) for part in right], course.grades("ps")
    full = sum(cell_of(course.released("ps"), cell).metadata.nbgrader.points for cell in cells)
    for student, points in {"right": full, "slip": full - cost, "copier": 0}.items():
        scores, reviews = zip(*(grades[student][cell] for cell in cells), strict=True)
        assert (sum(scores), any(reviews)) == (points, False), (student, scores, reviews)


def test_the_feedback_page_marks_the_bad_line(course):
    course.nbexact("feedback", "ps")
    page = BeautifulSoup((course.root / "feedback/slip/ps/ps.html").read_text(), "html.parser")
    assert [row.text[:3] for row in page.find_all("mtr") if "✗" in row.text] == ["(2)"]
    assert "It gains solutions" in page.text and "factor of 2" in page.text


def test_the_check_cells_read_right_answers_and_name_what_does_not_fit(course, tmp_path):
    notebook = course.released("ps", answers(course, "right"))
    next(cell for cell in notebook.cells if cell.id == layout.IDENTITY).source = "STUDENT_ID = 'right'"
    with started() as kernel:
        kernel.restart(tmp_path)
        shown = [kernel.run(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
        assert not [each.text for each in shown if each.failed or "⚠" in each.text]
        assert sum("It reads as" in each.text for each in shown) == 8
        kernel.run("weights = '(X X^T + λI)^-1 y X^T'\nworking = ['x = 1', 'y = 2']")
        for name, part, said in [
            ("ridge", "weights", "n × 1 times size d × n"),
            ("radical", "working", "Line 2:"),
        ]:
            assert said in " ".join(kernel.run(f"_nbexact.check('{name}', '{part}')").text.split())


def test_the_manuals_examples_hold():
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "derivations.md").read_text(), re.DOTALL)
    assert len(blocks) == 2
    for block in blocks:
        exec(block, {})
