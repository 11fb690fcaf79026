"""Every bundled exercise can be set in R, and the solution notebook earns full marks there."""

import re

import pytest
from r_kernel import needs_r
from worksheets import PORTABLE, bundled, pool, written

from nbexact._catalogue import LANGUAGES, in_dialect
from nbexact._exercise.worked import worked
from nbexact._notebooks.release.cells import exercise_cells
from nbexact._student import r as in_r

pytestmark = needs_r
PYTHON = re.compile(
    r"numpy|sympy|\bnp\.|[Pp]ython|\bNone\b|\bdef |`\[|`\{|`return`|pandas|DataFrame|\bdict\b"
)


@pytest.mark.parametrize("name", PORTABLE)
def test_the_solution_is_ticked_and_earns_full_marks(r, name):
    solved, ((parameters, sheet),) = bundled(name), pool(name, 1)
    r.set_up(solved, [parameters])
    cells = in_dialect("r", exercise_cells, solved, None, "en", parameters, True, in_r)
    ran = [r.run(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert not "".join(each.stderr for each in ran)
    assert {record.outcome for record in r.marked(sheet).values()} == {"correct"}


@pytest.mark.parametrize("name", PORTABLE)
def test_no_prompt_or_solution_speaks_python(name):
    ((parameters, sheet),) = pool(name, 1)
    for language in LANGUAGES:
        cells = in_dialect("r", exercise_cells, bundled(name), None, language, parameters, False, in_r)
        texts = [in_dialect("r", worked, sheet, language), *(cell["source"] for cell in cells)]
        assert not PYTHON.findall("\n".join(texts))


@pytest.mark.parametrize(
    ("code", "outcome", "said"),
    [
        ("function(X, y) qr.solve(X, y, tol = 1e-12)", "correct", ""),
        ("function(X, y) coef(lm(y ~ X - 1, tol = 1e-12))", "correct", ""),
        (
            "function(X, y) { print(X); warning('careful'); t(qr.coef(qr(X, LAPACK = TRUE), y)) }",
            "correct",
            "",
        ),
        ("function(X, y) solve(crossprod(X), crossprod(X, y))", "mistake", ""),
        ("function(X, y) X %*% y", "wrong", "stopped with an error: non-conformable arguments"),
        ("function(X, y) y", "wrong", "X = rbind(c("),
        ("function(X, y) NA", "missing", "returns NA or NULL"),
        ("function(X, y) for (i in 1:2) y", "missing", "after any loop"),
        ("c(1, 2)", "unreadable", "function(...)"),
    ],
)
def test_a_function_is_judged_by_its_results(r, code, outcome, said):
    r.run(f"rm(list = ls()); fit <- {code}")
    record = r.marked(pool("stable_least_squares", 1)[0][1])["fit"]
    assert outcome in (record.outcome, record.mistake and "mistake") and said in record.message["en"]


def test_a_table_with_accents_and_gaps_and_a_figure_reach_the_student_as_they_reach_the_grader(r, tmp_path):
    solved = written(
        tmp_path,
        """
        import pandas as pd
        exercise = Exercise(lambda rng: dict(trips=pd.DataFrame(dict(x=[1])), k=2), hidden=["k"], en="Trips")
        exercise.plot(lambda ax, k: ax.plot([0, 1], [0, float(k)]), en="A line")
        exercise.ask("longest", Number(), en="?")
        """,
        "def longest(k):\n    return k",
    )
    columns = {"cité": ["Liège", None, 'l"île'], "km": [1.5, 2, None], "late": [True, False, True]}
    parameters = {"trips": {"data_frame": columns}}
    r.set_up(solved, [parameters | {"k": 2}])
    shown = r.run(".nbexact$data('quiz')").displayed[0]["text/markdown"]
    assert "Liège" in shown and '<img src="data:image/png;base64,' in shown
    same = """stopifnot(identical(trips, data.frame(
      cité = c("Liège", NA, 'l"île'), km = c(1.5, 2, NA), late = c(TRUE, FALSE, TRUE)
    )), !exists("k"))"""
    r.run(same)
    r.run(f"rm(trips)\n{in_r.assign(parameters)}\n{same}")
