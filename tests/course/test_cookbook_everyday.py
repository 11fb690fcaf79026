"""The everyday questions of the cookbook of maths, released as they are printed, and answered."""

import re
from pathlib import Path

import pytest
import r_kernel
from bs4 import BeautifulSoup
from courses import TestCourse, cell_of, exercise
from kernel import started

from nbexact._student import layout

PAGE = (Path(__file__).parents[2] / "docs" / "cookbook-maths.md").read_text()
PAGE = PAGE[PAGE.index("## A choice of partial fractions") :]
FILES = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", PAGE, re.DOTALL))
T = '__import__("scipy.stats").stats.t.ppf(0.975, n - 1)'
INTERVAL = f"f'{{mean}} ± {{{T} * error:.4f}}'.replace('.', ',')"
DIVIDING = "[(a, b) for b in A for a in A if b % a == 0 and a != b]"
ANGLE = "__import__('math').atan(P[{}] / P[{}]) * 57.29578"
PLACE = "f'z = {P[2]} ; theta = {%s:.3g}° ; r = √({P[0]}² + {P[1]}²)'"
#: By question: the code of a right student, that of one who slips and its cost, and that of one who copies.
#: `<pattern>` is the key of the option that the student's own prompt shows with that pattern in it.
QUESTIONS = {
    "fractions_form": (
        {"form": r"'<x - .*\{C\}\{\(x \+>'.upper()"},
        ({"form": r"'<\{B\}\{\(>'"}, 1),
        {"form": "'a, b, c, d'"},
    ),
    "loop": (
        {"turns": "'<ABOVE>'", "last": "len(range(0, end + 1, step)) * step"},
        ({"turns": "'<BELOW>'", "last": "end - end % step"}, 1),
        {"turns": "...", "last": "0"},
    ),
    "categories": (
        {"shapes": "'4 → <Neither>, 1 → <Convex>, 2 → <Concave>, 3 → <Convex>'"},
        ({"shapes": "['<Convex>', '<Concave>', '<Neither>', '<Neither>']"}, 1),
        {"shapes": "{'1': '…', '2': '…', '3': '…', '4': '…'}"},
    ),
    "confidence": (
        {"error": "s / n**0.5", "interval": INTERVAL},
        ({"error": "s / n**0.5 * 2"}, 1),
        {"error": "'s'", "interval": "[1.5, 7]"},
    ),
    "limits": (
        {"value": "{1: a, 3: '+∞' if a > 0 else 'moins l’infini'}.get(k, 'DNE')"},
        ({"value": "'-∞' if a > 0 else '∞'"}, 1),
        {"value": "__import__('sympy').sympify(f'Limit({a} * sin(x) / x**{k}, x, 0)')"},
    ),
    "cylinder": (
        {"place": PLACE % ANGLE.format(1, 0).replace("'", '"')},
        ({"place": PLACE % ANGLE.format(0, 1).replace("'", '"')}, 1),
        {"place": "'r = …, θ = …, z = …'"},
    ),
    "relation": (
        {"pairs": f"' ; '.join(map(str, {DIVIDING}))", "total": f"sum(b - a for a, b in {DIVIDING})"},
        ({"pairs": f"{DIVIDING} + [(2, 2)]"}, 1),
        {"pairs": "[(a, b) for a in A for b in A]", "total": "-1"},
    ),
    "law": ({"name": "'La loi Geometrique.'"}, ({"name": "'hypergeometric'"}, 1), {"name": "'a coin toss'"}),
}


def as_read(course, student, kernel, folder):
    """The answer cells, filled in by a student who runs the notebook and reads their own options."""
    kernel.restart(folder)
    notebook, cells = course.released("ps"), {}
    kernel.run(f"STUDENT_ID = CONFIRMED_ID = {student!r}")
    kernel.run(cell_of(notebook, layout.SETUP).source)
    for name, (right, (slip, _), copied) in QUESTIONS.items():
        if name == "loop":
            kernel.run(cell_of(notebook, layout.data_id(name)).source)
            below = int(kernel.run("print(end // step)").text)
        for part, code in (right | {"right": {}, "slip": slip, "copier": copied}[student]).items():
            if name == "loop":
                code = code.replace("ABOVE", rf"\${below + 1}\$").replace("BELOW", rf"\${below}\$")
            for pattern in set(re.findall("<(.+?)>", code)):
                shown = kernel.run(cell_of(notebook, layout.prompt_id(name, part)).source).text
                (key,) = set(re.findall(rf"(?m)^- `(\w)`: .*{pattern}", shown))
                code = code.replace(f"<{pattern}>", key)
            cells[layout.answer_id(name, part)] = f"{part} = {code}"
    return cells


@pytest.fixture(scope="module")
def kernel():
    with started() as running:
        yield running


@pytest.fixture(scope="module")
def course(tmp_path_factory, kernel):
    course = TestCourse(tmp_path_factory.mktemp("cookbook"), pool_size=24)
    for name, code in FILES.items():
        course.write(name, code)
    course.source("ps", list(map(exercise, QUESTIONS)))
    course.nbexact("release", "ps")
    for student in ("right", "slip", "copier"):
        course.hand_in("ps", student, as_read(course, student, kernel, tmp_path_factory.mktemp(student)))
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
        assert not any(reviews) and sum(scores) == points, (student, scores, reviews)


def test_the_feedback_page_shows_the_option_and_names_the_mistake(course):
    course.nbexact("feedback", "ps")
    page = BeautifulSoup((course.root / "feedback/slip/ps/ps.html").read_text(), "html.parser")
    assert "A double factor needs" in page.text and "without replacement" in page.text
    answers = " ".join(each.text for each in page.select("dd math"))
    assert "turns" in answers and "Neither" in answers and "{{" not in page.text
    assert not page.find("merror")


def test_the_check_cells_read_right_answers(course, kernel, tmp_path):
    notebook = course.released("ps", as_read(course, "right", kernel, tmp_path))
    shown = [
        kernel.run(cell.source)
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.id != layout.IDENTITY
    ]
    assert not [each.text for each in shown if each.failed or "⚠" in each.text]
    assert sum("It reads as" in each.text for each in shown) == 11
    kernel.run("interval = 149.4")
    assert "two ends" in kernel.run("_nbexact.check('confidence', 'interval')").text


@r_kernel.needs_r
def test_in_r(course):
    values = {
        "confidence": "{mean: 149.42, s: 5.0, n: 9}",
        "limits": "{a: -3, k: 3}",
        "cylinder": "{P: [3, 4, 2]}",
        "relation": "{A: [2, 3, 6]}",
        "categories": "{order_of_options: 1}",
    }
    cells = [exercise(name, f"values: {each}") for name, each in values.items()]
    course.source("r", [*cells, exercise("law")], kernel=r_kernel.KERNEL)
    course.nbexact("release", "r")
    answers = {
        ("confidence", "error"): "5/3",
        ("confidence", "interval"): "t.test(mean + s * as.vector(scale(1:n)))$conf.int",
        ("limits", "value"): "-Inf",
        ("cylinder", "place"): "c(z = 2, theta = 53.13, r = 5)",
        ("relation", "pairs"): "list(c(3, 6), c(2, 6))",
        ("relation", "total"): "7",
        ("categories", "shapes"): 'c("2" = "concave", "1" = "convex", "3" = "convex", "4" = "neither")',
        ("law", "name"): '"Geometric"',
    }
    course.hand_in("r", "right", {layout.answer_id(*k): f"{k[1]} <- {code}" for k, code in answers.items()})
    course.nbexact("grade", "r")
    assert course.totals("r") == {"right": 13}
