"""The assignment `training`, released, answered as students would, and graded confined."""

import os
import random
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from courses import TestCourse, exercise
from kernel import started
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from worksheets import ROOT, bundled, pool

from nbexact._setup.creating import create_course
from nbexact._student import layout

HAS_TORCH = find_spec("torch") is not None
needs_torch = pytest.mark.skipif(not HAS_TORCH, reason="PyTorch is not installed")
PLOT = "import matplotlib.pyplot as plt\nloss_curve, ax = plt.subplots()\nax.plot(model.losses, 'r.-')"
LOGISTIC = {
    "sigmoid": "import math, numpy as np\ndef sigmoid(z):\n    return (1 + np.tanh(z / 2)) / 2",
    "log_loss": """def log_loss(X, y, w):
    margins = [(1 - 2 * label) * (row @ w) for row, label in zip(X, y)]
    return sum(max(m, 0) + math.log1p(math.exp(-abs(m))) for m in margins) / len(y)""",
    "loss_gradient": "def loss_gradient(X, y, w):\n    return ((sigmoid(X @ w) - y)[:, None] * X).mean(0)",
    "Classifier": """class Classifier:
    def __init__(self, rate, n):
        self.rate, self.n = rate, n
    def fit(self, X, y):
        path = [np.zeros(3)]
        while len(path) <= self.n:
            path.append(path[-1] - self.rate * loss_gradient(X, y, path[-1]))
        self.w, self.losses = path[-1], np.array([log_loss(X, y, w) for w in path])
    def predict(self, X):
        return sigmoid(X @ self.w) >= 0.5""",
    "accuracy": "model = Classifier(step, count)\nmodel.fit(X_train, y_train)\n"
    "accuracy = (model.predict(X_test) == y_test).mean()",
    "loss_curve": PLOT,
}
LOOP = """import torch
def train(model, batches, epochs, lr):
    adam = torch.optim.Adam(model.parameters(), lr)
    for X, y in list(batches) * epochs:
        (model(X) - y[:, None]).pow(2).mean().backward()
        adam.step()
        adam.zero_grad()"""
#: What each student writes in place of some of the right answers.
CHANGES = {
    "right": [],
    "slip": [("1 + np.tanh", "1 - np.tanh"), ("adam.zero_grad()", "pass")],
    "unnamed": [("loss_curve, ax = plt.subplots()\nax", "plt"), ("adam.step()", "pass")],
    "shown_first": [("'r.-')", "'r.-')\nplt.show()\nloss_curve = plt.gcf()"), ("y[:, None]", "y")],
    "slip_unnamed": [("1 + np.tanh", "1 - np.tanh"), ("loss_curve, ax = plt.subplots()\nax", "plt")],
    "from_one": [("model.losses", "range(1, count + 2), model.losses")],
    "unrelated": [("loss_curve, ax = plt.subplots()\nax", "plt"), ("model.losses", "[1, 4, 9]")],
    "empty": [("ax.plot(model.losses, 'r.-')", "ax.set_title('Loss')")],
}


def answers(student):
    cells = {layout.answer_id("logistic_regression", part): code for part, code in LOGISTIC.items()}
    # Each student who imports PyTorch takes seconds.
    if HAS_TORCH and student in list(CHANGES)[:4]:
        cells[layout.answer_id("torch_training", "train")] = LOOP
    for old, new in CHANGES[student]:
        cells = {name: code.replace(old, new) for name, code in cells.items()}
    return cells


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("training"))
    names = ["logistic_regression", "torch_training"] if HAS_TORCH else ["logistic_regression"]
    for file in (f"{folder}/{name}.py" for folder in ("exercises", "solutions") for name in names):
        course.write(file, (ROOT / file).read_text())
    course.source("ps", list(map(exercise, names)))
    course.nbexact("release", "ps")
    for student in CHANGES:
        course.hand_in("ps", student, answers(student))
    course.nbexact("grade", "ps")
    return course


def parts(course, student):
    exercises = course.verdicts("ps", student)["notebooks"][0]["exercises"]
    return {part["name"]: part for each in exercises for part in each["parts"]}


def test_right_answers_in_another_style_earn_full_marks(course):
    assert [parts(course, "right")[name]["outcome"] for name in LOGISTIC] == ["correct"] * 6


def test_a_slip_in_the_sigmoid_costs_that_part_alone(course):
    found = parts(course, "slip")
    assert [found[name]["credit"] for name in LOGISTIC] == [0, 1, 1, 1, 1, 1]
    assert found["sigmoid"]["mistake"] == "exponent_sign"
    assert "sigmoid" in found["loss_curve"]["message"]["en"]
    # The figure on record is the student's own, and not that of the run with a solution in it.
    assert found["loss_curve"]["answer"] != found["loss_curve"]["reference"]


@pytest.mark.parametrize(
    ("student", "outcome"),
    [
        ("unnamed", "correct"),
        ("shown_first", "correct"),
        ("slip_unnamed", "follow_through"),
        ("from_one", "review"),
        ("unrelated", "wrong"),
        ("empty", "missing"),
    ],
)
def test_the_plot(course, student, outcome):
    assert parts(course, student)["loss_curve"]["outcome"] == outcome


@needs_torch
def test_the_loop_is_marked_confined_with_the_real_library(course):
    assert course.verdicts("ps", "right")["sandbox"]
    found = [parts(course, student)["train"] for student in list(CHANGES)[:4]]
    assert [(part["credit"], part["mistake"]) for part in found] == [
        (1, None),
        (0, "no_zero_grad"),
        (0, "no_step"),
        (0, "broadcast_loss"),
    ]


def test_feedback_draws_the_reference_only_with_solutions(course):
    for options, pictures in [((), 1), (("--solutions",), 2)]:
        course.nbexact("feedback", "ps", *options)
        (page,) = (course.root / "feedback/unrelated/ps").glob("*.html")
        assert page.read_text().count('<img class="plot"') == pictures


def test_the_check_cell_reads_a_plot_and_refuses_an_empty_one(course, tmp_path):
    notebook = course.released("ps", answers("right"))
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    check = '_nbexact.check("logistic_regression", "loss_curve")'
    with started() as kernel:
        kernel.restart(tmp_path)
        for source in cells[: cells.index(check)]:
            kernel.run(source.replace("STUDENT_ID = None", "STUDENT_ID = CONFIRMED_ID = 'right'"))
        read = kernel.run(check)
        kernel.run("plt.plot([1, 2])\nplt.show()\nloss_curve = plt.gcf()")
        refused = kernel.run(check)
    assert not read.failed and "a line of" in read.text and "0.6931" in read.text
    assert refused.failed and "This figure is empty" in refused.text


def test_the_references_agree_with_scikit_learn():
    solution = bundled("logistic_regression").module
    data = bundled("logistic_regression").draw.function(random.Random(1))
    X, y = data["X_train"], data["y_train"]
    ours, theirs = solution.Classifier(1.0, 3000).fit(X, y), LogisticRegression(C=1e12, tol=1e-10)
    theirs.fit(X[:, 1:], y)
    assert np.allclose(ours.w, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-3)
    assert ours.losses[-1] == pytest.approx(log_loss(y, theirs.predict_proba(X[:, 1:])))
    assert (ours.predict(data["X_test"]) == theirs.predict(data["X_test"][:, 1:])).all()


@needs_torch
def test_the_parts_by_hand_agree_with_autograd():
    import torch

    numbers, sheet = pool("torch_training")[0]
    a, b = (torch.tensor(float(numbers[name]), requires_grad=True) for name in ("weight", "bias"))
    loss = (a * torch.tensor(numbers["inputs"]) + b - torch.tensor(numbers["targets"])).pow(2).mean()
    loss.backward()
    assert [sheet.answer("batch_loss"), *sheet.answer("grads")] == pytest.approx(
        [loss.item(), a.grad.item(), b.grad.item()]
    )


def test_without_pytorch_the_exercise_says_what_to_install_and_the_rest_works(tmp_path):
    root = tmp_path / "course"
    create_course(root, "en", None)
    for path in (root / "exercises").glob("*.py"):
        if path.stem not in ("torch_training", "lasso"):
            path.unlink()
    with (root / "nbgrader_config.py").open("a") as config:
        config.write("c.Nbexact.pool_size = 4\n")
    # This is how Python itself is told that a module is not there.
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    for command, status in [("list", 0), ("check", 0), ("check torch_training", 1), ("release training", 1)]:
        if command.startswith("release"):
            shutil.copy(ROOT / "exercises/logistic_regression.py", root / "exercises")
        ran = subprocess.run(
            [sys.executable, "-m", "nbexact", *command.split()],
            cwd=root,
            env=environment,
            capture_output=True,
            text=True,
        )
        said = ran.stdout + ran.stderr
        assert ran.returncode == status and "pip install torch" in said, said
        assert status or "lasso" in said
