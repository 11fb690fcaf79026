"""The notebook that `nbgrader generate_solution` writes earns full marks."""

import re

import pytest
from worksheets import all_correct, bundled, pool, written

from nbexact._exercise.variant import Worksheet
from nbexact._notebooks.release.cells import exercise_cells, helper_entry, opening_cells


def run_solution(solved, parameters, capsys):
    cells = opening_cells({solved.name: helper_entry(solved, [parameters])}, "en", "solution")
    cells += exercise_cells(solved, None, "en", parameters, filled=True)
    namespace = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec(cell["source"], namespace)
    assert re.findall(r"✓ (\w+): .* can be read", capsys.readouterr().out) == list(solved.parts)
    all_correct(Worksheet(solved, parameters), {name: namespace[name] for name in solved.parts})


@pytest.mark.parametrize("name", ["adam", "stable_least_squares", "stochastic_gradient", "convex_models"])
def test_a_bundled_exercise(name, capsys):
    run_solution(bundled(name), pool(name, 1)[0][0], capsys)


def test_a_reference_with_imports_helpers_parameters_and_its_own_order(tmp_path, capsys):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/_tools.py").write_text("SCALE = 3\ndef triple(x):\n    return SCALE * x\n")
    (tmp_path / "solutions/_more.py").write_text("import math\ndef root(x):\n    return math.sqrt(x)\n")
    exercise = """
        exercise = Exercise(lambda rng: dict(k=2), en="Code")
        exercise.ask("double", Number(), en="Twice k?")
        exercise.ask("f", Function(Number(), any=lambda rng: dict(a=rng.random(), b=5, idle=0)), en="f?")
    """
    solution = """
        from math import *
        from . import _more
        from ._tools import triple as thrice

        SCALE = {}
        SCALE["own"] = 7

        def double(k):
            return 2 * k

        def f(b, k, a):
            return thrice(a) - double(k) * floor(b / 2) + _more.root(SCALE["own"]) + flipped(a)

        @mistake(f, en="Sign")
        def flipped(a):
            return -a
    """
    run_solution(written(tmp_path, exercise, solution), {"k": 2}, capsys)
