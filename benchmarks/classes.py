"""The simulated classes that the benchmark grades. No two submissions are the same."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from nbexact._exercise.files import exercise_names
from nbexact._exercise.loader import load
from nbexact._exercise.pool import read_frozen
from nbexact._exercise.variant import Worksheet
from nbexact._setup.simulation import fill_in, simulated_answers

#: A right answer, a wrong one, and the test. Each is asked twice, with k = 2 and k = 3.
QUESTIONS = [
    ("np.arange(10) * {k}", "np.arange(9) * {k}", "assert {q}.sum() == 45 * {k}"),
    ("np.linalg.solve([[{k}, 0], [0, 1]], [{k}, 2])", "np.ones(2)", "assert np.allclose({q}, [1, 2])"),
    ("np.polyfit([0, 1, 2], [0, {k}, 2 * {k}], 1)[0]", "0.5", "assert abs({q} - {k}) < 1e-9"),
    ("sp.diff(x**{k}, x)", "x**{k}", "assert sp.expand({q} - {k} * x ** ({k} - 1)) == 0"),
    ("sp.Rational(1, {k}) + 1", "undefined", "assert {q} * {k} == {k} + 1"),
    ("sp.Matrix([[1, 2], [3, {k}]]).det()", "6 - {k}", "assert {q} == {k} - 6"),
]
#: About a second of processor time.
COMPUTING = "import time\nwhile time.process_time() < started + 1:\n    sum(range(10_000))\n"


def _cell(source: str, grade_id: str, **flags: int) -> nbformat.NotebookNode:
    defaults = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": defaults | {"grade_id": grade_id, **flags}})


def _questions() -> Iterator[tuple[str, str, str, str]]:
    for number, (right, wrong, test) in enumerate(QUESTIONS * 2):
        fields = {"q": f"q{number}", "k": str(2 + number // len(QUESTIONS))}
        yield fields["q"], right.format(**fields), wrong.format(**fields), test.format(**fields)


def write_ordinary_source(root: Path, computing: bool) -> None:
    setup = "import numpy as np\nimport sympy as sp\n\nx = sp.Symbol('x')\n"
    if computing:
        setup += f"import time\nstarted = time.process_time()\n{COMPUTING}"
    cells = [_cell(setup, "setup", locked=True)]
    for name, right, _, test in _questions():
        cells += [
            new_markdown_cell(f"Compute `{name}`."),
            _cell(f"{name} = {right}", f"{name}-answer", solution=True),
            _cell(test, name, grade=True, locked=True, points=1),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (root / "source" / "ps").mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), root / "source/ps/ps.ipynb")
    (root / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'benchmark'\nc.Exchange.root = 'exchange'\n"
    )


def hand_in(
    root: Path, assignment: str, size: int, answer: Callable[[str, random.Random, dict[str, Any]], None]
) -> None:
    released = (root / "release" / assignment / f"{assignment}.ipynb").read_text()
    for number in range(size):
        student, notebook = f"s{number:04}", json.loads(released)
        answer(student, random.Random(student), notebook)
        folder = root / "submitted" / student / assignment
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{assignment}.ipynb").write_text(json.dumps(notebook, indent=1))
        (folder / "timestamp.txt").write_text("2026-01-01 10:00:00.000000 UTC")
        (folder / "submission_secret.txt").write_text(student)


def hand_in_ordinary(root: Path, size: int) -> None:
    """One answer in six is wrong."""

    def answer(student: str, rng: random.Random, notebook: dict[str, Any]) -> None:
        code = {
            f"{name}-answer": f"# {student}\n{name} = {wrong if rng.random() < 1 / 6 else right}"
            for name, right, wrong, _ in _questions()
        }
        for cell in notebook["cells"]:
            cell["source"] = code.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])

    hand_in(root, "ps", size, answer)


def hand_in_chapter(root: Path, size: int) -> None:
    """As the demo's class answers: one part in four has a named mistake, a slip, a blank or a comma."""
    pools = read_frozen(root / "source/optimisation/optimisation.variants.json")
    exercises = {name: load(root, name) for name in pools}

    def answer(student: str, rng: random.Random, notebook: dict[str, Any]) -> None:
        skill, answers = rng.uniform(0.5, 1), {}
        for name, pool in pools.items():
            parameters = pool.variants[pool.position(name, student)]
            answers[name] = simulated_answers(Worksheet(exercises[name], parameters), rng, skill)
        fill_in(notebook, answers)

    hand_in(root, "optimisation", size, answer)


def typed_exercises(root: Path) -> list[str]:
    """Those whose answers a simulated student can type. The assignment `training` is mostly code."""
    return [name for name in exercise_names(root) if name not in ("logistic_regression", "torch_training")]
