"""The cookbook of programs, released as it is printed, and answered as students would."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from courses import TestCourse, cell_of, exercise
from kernel import started
from r_kernel import KERNEL, needs_r
from r_kernel import started as started_in_r

from nbexact._student import layout

PAGE = Path(__file__).parents[2] / "docs" / "cookbook-programs.md"
FILES = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", PAGE.read_text(), re.DOTALL))
IMPORTS = "import math, random, numpy as np\n"


class Question(NamedTuple):
    """Code by part."""

    right: dict[str, str]
    #: The text that a student who slips writes in place of another, and the points that they lose.
    slip: tuple[str, str]
    cost: float
    #: An answer that avoids the work.
    idle: dict[str, str]

    def answers(self, student):
        if student == "slip":
            assert any(self.slip[0] in code for code in self.right.values())
            return {part: code.replace(*self.slip) for part, code in self.right.items()}
        return {"right": self.right, "idle": self.idle, "blank": {}}[student]


QUESTIONS = {
    "logistic": Question(
        {
            "sigmoid": "def sigmoid(z):\n    return np.exp(z) / (np.exp(z) + 1)",
            "loss": """def loss(X, y, w):
    p = [sigmoid(sum(a * b for a, b in zip(row, w))) for row in X]
    return -sum(math.log(q if label else 1 - q) for q, label in zip(p, y)) / len(y)""",
            "gradient": """link = np.vectorize(sigmoid)
def gradient(X, y, w):
    return [sum(row[j] * e for row, e in zip(X, link(X @ w) - y)) / len(y) for j in range(len(w))]""",
            "train": """def train(X, y, w, step, count):
    for _ in range(count):
        w -= step * np.array(gradient(X, y, w))
    return w""",
        },
        ("return np.exp(z) /", "return 1 /"),
        1,
        {
            "sigmoid": "def sigmoid(z):\n    return z",
            "loss": "def loss(X, y, w):\n    return sigmoid(w).mean()",
            "gradient": "def gradient(X, y, w):\n    return sigmoid(w)",
            "train": "def train(X, y, w, step, count):\n    return gradient(X, y, w)",
        },
    ),
    "centroids": Question(
        {
            "Centroids": """class Centroids:
    def fit(self, points, labels):
        self.centres = {k: points[labels == k].mean(0) for k in set(labels)}
        return self
    def predict(self, points):
        return [min(self.centres, key=lambda k: math.dist(p, self.centres[k])) for p in points]"""
        },
        ("set(labels)", "(0, 1)"),
        1,
        {"Centroids": "def Centroids(X=None, y=None, new=None):\n    return np.zeros(20)"},
    ),
    "by_hand": Question(
        {"fit": "def fit(X, y):\n    return np.linalg.inv(X.T @ X) @ X.T @ y"},
        ("np.linalg.inv(X.T @ X)", "(1 / (X.T @ X))"),
        1,
        {
            "fit": "from sklearn.linear_model import LinearRegression as Line\n"
            "def fit(X, y):\n    return Line(fit_intercept=False).fit(X, y).coef_"
        },
    ),
    "holdout": Question(
        {
            "split": """def split(n, size, seed):
    test = sorted(random.Random(seed).sample(range(n), size))
    return [row for row in range(n) if row not in test], test"""
        },
        ("sample(range(n), size)", "sample(range(1, n), size)"),
        1,
        {"split": "def split(n, size, seed):\n    return range(size, n), range(size)"},
    ),
    "batches": Question(
        {
            "sgd": """def sgd(grad, w, n, size, epochs, step):
    order = list(range(n))
    for _ in range(epochs):
        random.shuffle(order)
        for start in range(0, n, size):
            w -= step * grad(w, order[start : start + size])
    return w"""
        },
        ("random.shuffle(order)", "pass"),
        1,
        {"sgd": "def sgd(grad, w, n, size, epochs, step):\n    return w - grad(w, list(range(n)))"},
    ),
    "given_gradient": Question(
        {
            "descend": """def descend(f, start, rate, n):
    return descend(f, start - rate * f(start), rate, n - 1) if n else list(start)"""
        },
        ("f(start)", "f(0 * start)"),
        1,
        {"descend": "def descend(grad, w, step, count):\n    return grad(w)"},
    ),
    "layers": Question(
        {
            "backward": """def backward(X, W, b, dY):
    dY[X.dot(W) + b <= 0] = 0
    return {"dX": dY.dot(W.T).tolist(), "db": dY.sum(0, keepdims=True), "dW": X.T.dot(dY), "dZ": dY}""",
            "pool": """def pool(images):
    h, w = images.shape[2:]
    return np.max([images[..., i:h:2, j:w:2] for i in (0, 1) for j in (0, 1)], axis=0)""",
        },
        ("j:w:2", "j:h:2"),
        1,
        {
            "backward": "def backward(X, W, b, dY):\n    return dict(dW=W, db=b, dX=X)",
            "pool": "def pool(images):\n    return images",
        },
    ),
    "cleaning": Question(
        {
            "clean": """def clean(people):
    people = people[people.age.notna()].copy()
    people["age"] = [int(text) for text in people.age]
    return people[["age", "name"]]"""
        },
        ("people[people.age.notna()]", "people"),
        1,
        {"clean": "def clean(people):\n    return people.dropna()"},
    ),
    "labels": Question(
        {"predict": "def predict(p):\n    return p > 0.5"},
        (">", ">="),
        1,
        {"predict": "def predict(p):\n    return p"},
    ),
    "charts": Question(
        {
            "descent": """import matplotlib.pyplot as plt
w, losses = 0, [9]
for _ in range(30):
    w -= rate * 2 * (w - 3)
    losses.append((w - 3) ** 2)
descent = plt.semilogy(losses, "g.--")
plt.show()""",
            "totals": """import seaborn as sns
totals = sns.catplot(sales[::-1], y="shop", x="amount", kind="bar", estimator="sum")""",
        },
        (', estimator="sum"', ""),
        1,
        {
            "descent": "import matplotlib.pyplot as plt\nplt.plot(range(31))",
            "totals": "totals, ax = plt.subplots()\nax.set_title('Totals')",
        },
    ),
    "loop": Question(
        {
            "train": """import torch
def train(model, X, y, steps):
    for _ in range(steps):
        model.zero_grad()
        ((model(X) - y) ** 2).mean().backward()
        with torch.no_grad():
            for p in model.parameters():
                p -= 0.1 * p.grad"""
        },
        ("model.zero_grad()", "pass"),
        1,
        {"train": "def train(model, X, y, steps):\n    return model"},
    ),
}
IN_R = {
    "given_gradient": Question(
        {
            "descend": """descend <- function(f, x, rate, n) {
  for (k in seq_len(n)) x <- x - rate * f(x)
  x
}"""
        },
        ("f(x)", "f(0 * x)"),
        1,
        {"descend": "descend <- function(grad, w, step, count) grad(w)"},
    ),
    "cleaning": Question(
        {
            "clean": """clean <- function(people) {
  people$age <- as.numeric(people$age)
  people[!is.na(people$age), ]
}"""
        },
        ("!is.na(people$age)", ""),
        1,
        {"clean": "clean <- function(people) na.omit(people)"},
    ),
    "layers": Question(
        {
            "backward": """backward <- function(X, W, b, dY) {
  dZ <- dY * (sweep(X %*% W, 2, b, "+") > 0)
  list(db = colSums(dZ), dW = t(X) %*% dZ, dX = dZ %*% t(W))
}""",
            "pool": """pool <- function(images) {
  i <- seq(1, dim(images)[3], 2)
  j <- seq(1, dim(images)[4], 2)
  corner <- function(a, b) images[, , i + a, j + b, drop = FALSE]
  pmax(corner(0, 0), corner(0, 1), corner(1, 0), corner(1, 1))
}""",
        },
        ("dim(images)[4]", "dim(images)[3]"),
        1,
        {"backward": "backward <- function(X, W, b, dY) list(dW = W, db = b, dX = X)", "pool": "pool <- c"},
    ),
    "labels": Question(
        {"predict": "predict <- function(p) p > 0.5"}, (">", ">="), 1, {"predict": "predict <- function(p) p"}
    ),
}
STUDENTS = ("right", "slip", "idle", "blank")
INSTALLED = {name: each for name, each in QUESTIONS.items() if name != "loop" or find_spec("torch")}


def answers(questions, student, imports=""):
    return {
        layout.answer_id(name, part): imports + code
        for name, question in questions.items()
        for part, code in question.answers(student).items()
    }


def graded(root, questions, imports="", **kernel):
    course = TestCourse(root)
    for name, code in FILES.items():
        course.write(name, code)
    course.source("ps", list(map(exercise, questions)), **kernel)
    course.nbexact("release", "ps")
    for student in STUDENTS:
        course.hand_in("ps", student, answers(questions, student, imports))
    course.nbexact("grade", "ps")
    return course


def records(course, student, name):
    exercises = course.verdicts("ps", student)["notebooks"][0]["exercises"]
    return {part["name"]: part for each in exercises if each["name"] == name for part in each["parts"]}


def assert_fair(course, name, question):
    cells, grades = [layout.check_id(name, part) for part in question.right], course.grades("ps")
    full = sum(cell_of(course.released("ps"), cell).metadata.nbgrader.points for cell in cells)
    for student, points in zip(STUDENTS, (full, full - question.cost, 0, 0), strict=True):
        scores, reviews = zip(*(grades[student][cell] for cell in cells), strict=True)
        said = [part["message"].get("en") for part in records(course, student, name).values()]
        assert not any(reviews) and sum(scores) == points, (student, scores, said)
    assert {part["outcome"] for part in records(course, "blank", name).values()} == {"missing"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("programs"), INSTALLED, IMPORTS)


def test_each_question_is_short():
    assert len(FILES) == 2 * len(QUESTIONS)
    for name in QUESTIONS:
        code = FILES[f"exercises/{name}.py"] + FILES[f"solutions/{name}.py"]
        assert len(list(filter(None, code.splitlines()))) <= 25, name


@pytest.mark.parametrize("name", QUESTIONS)
def test_right_earns_all_a_slip_costs_once_and_no_work_earns_nothing(course, name):
    if name not in INSTALLED:
        pytest.skip("PyTorch is not installed")
    assert_fair(course, name, QUESTIONS[name])


def test_the_page_says_which_function_to_mend(course):
    parts = records(course, "slip", "logistic")
    assert [part["outcome"] for part in parts.values()] == ["wrong", *["follow_through"] * 3]
    assert parts["train"]["follows"] == ["sigmoid"]
    course.nbexact("feedback", "ps")
    (page,) = (course.root / "feedback/slip/ps").glob("*.html")
    assert re.search(r"a right version of .{0,20}sigmoid", page.read_text())


def test_the_check_cells_run_every_right_answer_and_refuse_a_forbidden_call(course, tmp_path):
    notebook = course.released("ps", answers(INSTALLED, "right", IMPORTS))
    with started() as kernel:
        kernel.restart(tmp_path)
        cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        shown = [kernel.run(cell.replace("_ID = None", "_ID = CONFIRMED_ID = 'right'")) for cell in cells]
        kernel.run(QUESTIONS["by_hand"].idle["fit"])
        refused = kernel.run('_nbexact.check("by_hand", "fit")')
    assert not [each.text for each in shown if each.failed or "⚠" in each.text]
    read = [each for each in shown if re.search(r"It returned|a line of 31 points|bars \(3\)", each.text)]
    assert len(read) == sum(len(question.right) for question in INSTALLED.values())
    assert refused.failed and "calls sklearn" in refused.text and "Line(fit_intercept" in refused.text


@needs_r
def test_in_r(tmp_path):
    course = graded(tmp_path, IN_R, kernel=KERNEL)
    for name, question in IN_R.items():
        assert_fair(course, name, question)
    notebook = course.released("ps", answers(IN_R, "right"))
    with started_in_r(tmp_path) as r:
        shown = [r.run(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    assert not [each.stderr for each in shown if each.stderr]
    assert sum("It returned" in each.stdout for each in shown) == sum(len(q.right) for q in IN_R.values())
