"""Practice notebooks in real kernels."""

import json
import socket

import kernel
import nbformat
import pytest
import r_kernel
from practising import started
from worksheets import bundled

from nbexact._exercise.variant import Worksheet
from nbexact._kinds.function.excerpt import excerpt
from nbexact._web.practice.notebooks import MOST_FROM_R

ADAM = {
    "python": """
import numpy as np
def run_adam(theta, gradients, alpha):
    m = s = 0
    for k, g in enumerate(gradients, 1):
        m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
        theta = theta - alpha * m / (1 - 0.9**k) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8)
    return theta
""",
    "r": """
run_adam <- function(theta, gradients, alpha) {
  m <- s <- 0
  for (k in seq_len(nrow(gradients))) {
    m <- 0.9 * m + 0.1 * gradients[k, ]
    s <- 0.999 * s + 0.001 * gradients[k, ]^2
    theta <- theta - alpha * m / (1 - 0.9^k) / (sqrt(s / (1 - 0.999^k)) + 1e-8)
  }
  theta
}
""",
}
#: The same text is good Python and good R, once the data are arrays.
STEPS = {
    "adam_1": "origin - learning_rate * g_1 / abs(g_1)",
    "m_2": "0.09 * g_1 + 0.1 * g_2",
    "s_2": "0.000999 * g_1**2 + 0.001 * g_2**2",
    "adam_2": "adam_1 - learning_rate * m_2 / 0.19 / (s_2 / 0.001999) ** 0.5",
}


@pytest.fixture(params=["python", pytest.param("r", marks=r_kernel.needs_r)])
def student(request, tmp_path):
    """The dialect, and a function that runs a cell and returns all that it shows."""
    if request.param == "python":
        with kernel.started() as python:
            yield "python", lambda source: python.run(source).text
        return
    with r_kernel.started(tmp_path) as r:

        def run(source):
            ran = r.cell(source)
            return ran.stdout + ran.stderr + ran.error + "".join(each["text/plain"] for each in ran.displayed)

        yield "r", run


def opened(server, exercise, dialect, run, language="en"):
    """Runs all the cells, and returns the check cells' sources by part."""
    ticket, _, sheet = server.drawn(exercise)
    page = server.address + exercise
    reply = server.ask(f"{exercise}/notebook?lang={language}", ticket=ticket, dialect=dialect, page=page)
    notebook = nbformat.reads(reply["notebook"], 4)
    nbformat.validate(notebook)
    assert not any("nbgrader" in cell.metadata for cell in notebook.cells)
    shown = {cell.id: run(cell.source) for cell in notebook.cells if cell.cell_type == "code"}
    assert not any("Error" in text or "⚠" in text for text in shown.values()), shown
    assert all("✗" in shown[f"{exercise}-{part}"] for part in sheet.solved.parts)
    return {cell.id.removeprefix(f"{exercise}-"): cell.source for cell in notebook.cells}


def test_an_exercise_is_done_through_its_notebook(server, student):
    dialect, run = student
    cells = opened(server, "adam", dialect, run)
    if dialect == "python":
        run("import numpy as np\norigin, g_1, g_2 = map(np.array, [origin, g_1, g_2])")

    def answer(part, source):
        assert not run(source)
        return run(cells[part])

    for part, formula in STEPS.items():
        assert answer(part, f"{part} = {formula}") == "✓ Correct"
    assert answer("run_adam", ADAM[dialect]) == "✓ Correct"
    uncorrected = ADAM[dialect].replace("**k", "**1e9").replace("^k", "^1e9")
    shown = answer("run_adam", uncorrected)
    assert "A known mistake" in shown and "Hint: " in shown and "Your code returned" in shown

    assert "Not correct" in answer("m_2", f"m_2 = -({STEPS['m_2']})")
    assert "your own answer to question 2" in answer("adam_2", f"adam_2 = {STEPS['adam_2']}")
    assert "✗" in answer("s_2", "s_2 = 3")
    run("adam_1 = no_such_name")
    assert "Correct" not in run(cells["adam_1"]).replace("Correct that cell", "")

    # A port of our own on which nothing listens.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run(f'PRACTICE_PAGE = "http://127.0.0.1:{closed.getsockname()[1]}/adam"')
        shown = answer("adam_1", f"adam_1 = {STEPS['adam_1']}")
        assert "cannot be reached" in shown and "can be read, but has not been marked" in shown
        shown = run(cells["s_2"])
        assert "cannot be reached" in shown and "a vector of 2 entries" in shown
    run(f'PRACTICE_PAGE = "{server.address}few"')
    assert "no longer offered" in run(cells["adam_1"])

    cells = opened(server, "clash", dialect, run, "fr")
    assert answer("square", "square = 2 * n") == "✗ Erreur classique\nIndication : You doubled it."
    if dialect == "r":
        # Past one header, and then past what a proxy takes.
        assert answer("square", "set.seed(1); square = runif(600)").startswith("✗ square : La réponse a 600")
        assert "trop volumineuses" in answer("square", f"square = runif({MOST_FROM_R // 5})")


def test_a_plot_is_practised_in_the_notebook(offer):
    name = "logistic_regression"
    with started(offer, [name], "/") as server, kernel.started() as python:
        cells = opened(server, name, "python", lambda source: python.run(source).text)
        python.run(f"{excerpt(bundled(name).module, ['trained'])}\nimport matplotlib.pyplot as plt")
        shown = []
        for data in ("X_train, y_train", "X_test, y_test"):
            python.run(f"loss_curve = plt.plot(trained({data}, step, count).losses)")
            shown.append(python.run(cells["loss_curve"]).text)
    assert shown[0] == "✓ Correct" and "fitted on the test data" in shown[1]


def test_a_function_is_not_tried_on_the_graded_inputs(server):
    _, parameters, sheet = server.drawn("adam")
    practised, graded = (
        {
            json.dumps(case)
            for group in json.loads(each.calls(each.solved.parts["run_adam"]))["groups"]
            for case in group
        }
        for each in (sheet, Worksheet(bundled("adam"), parameters))
    )
    assert len(practised) == len(graded) == 15 and not practised & graded
