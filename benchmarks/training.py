"""Time the grading of a simulated class that hands in `logistic_regression`, whole process.

    python benchmarks/training.py [--students 300] [--runs 3]

One student in four has a slip in a function that the later parts call, so their notebook is run once more.
One in five writes plain loops, and one in five leaves the figure unnamed.
"""

import argparse
import compileall
import os
import random
import tempfile
from pathlib import Path
from typing import Any

import classes
import nbformat
from run import Benchmark, scores, show, timed

import nbexact
from nbexact._student import layout

NAME = "logistic_regression"
ANSWERS = {
    "sigmoid": "import numpy as np\n\ndef sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
    "log_loss": "def log_loss(X, y, w):\n    z = X @ w\n    return np.mean(np.logaddexp(0, z) - y * z)",
    "loss_gradient": "def loss_gradient(X, y, w):\n    return X.T @ (sigmoid(X @ w) - y) / len(y)",
    "Classifier": """class Classifier:
    def __init__(self, step, count):
        self.step, self.count = step, count

    def fit(self, X, y):
        self.w = np.zeros(X.shape[1])
        self.losses = [log_loss(X, y, self.w)]
        for _ in range(self.count):
            self.w -= self.step * loss_gradient(X, y, self.w)
            self.losses.append(log_loss(X, y, self.w))

    def predict(self, X):
        return sigmoid(X @ self.w) > 0.5""",
    "accuracy": "model = Classifier(step, count)\nmodel.fit(X_train, y_train)\n"
    "accuracy = np.mean(model.predict(X_test) == y_test)",
    "loss_curve": "import matplotlib.pyplot as plt\n\nloss_curve, ax = plt.subplots()\n"
    "ax.plot(model.losses)\nax.set(xlabel='step', ylabel='loss')\nplt.show()",
}
IN_LOOPS = {
    "loss_gradient": "def loss_gradient(X, y, w):\n"
    "    return sum((sigmoid(row @ w) - label) * row for row, label in zip(X, y)) / len(y)"
}
UNNAMED = {"loss_curve": "import matplotlib.pyplot as plt\n\nplt.plot(model.losses, 'o-')\nplt.show()"}
#: The part, a text of its answer, and what a student who slips writes in its place.
SLIPS = [
    ("sigmoid", "exp(-z)", "exp(z)"),
    ("log_loss", "np.mean", "np.sum"),
    ("loss_gradient", " / len(y)", ""),
]


def hand_in(root: Path, size: int) -> set[tuple[str, str]]:
    """Returns the cells, with their students, that should lose marks."""
    slipped = set()

    def answer(student: str, rng: random.Random, notebook: dict[str, Any]) -> None:
        own = dict(ANSWERS)
        for style in (IN_LOOPS, UNNAMED):
            own |= style if rng.random() < 1 / 5 else {}
        if rng.random() < 1 / 4:
            part, right, wrong = rng.choice(SLIPS)
            own[part] = own[part].replace(right, wrong)
            slipped.add((student, layout.check_id(NAME, part)))
        code = {layout.answer_id(NAME, part): f"# {student}\n{source}" for part, source in own.items()}
        for cell in notebook["cells"]:
            cell["source"] = code.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])

    classes.hand_in(root, "training", size, answer)
    return slipped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10))
    options = parser.parse_args()
    compileall.compile_dir(Path(nbexact.__file__).parent, quiet=2)
    show("cores", os.cpu_count())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        root = folder / "course"
        timed(folder, "nbexact", "init", root.name)
        notebook = nbformat.read(source := root / "source/training/training.ipynb", as_version=4)
        notebook.cells = [cell for cell in notebook.cells if NAME in cell.source]
        nbformat.write(notebook, source)
        seconds = timed(root, "nbexact", "release", "training")
        show(f"{NAME}: nbexact release", f"{seconds:.1f} s")
        slipped = hand_in(root, options.students)
        label = f"{NAME}: nbexact grade, {options.students} submissions"
        Benchmark(folder, options.students, 2, options.runs).median(label, root, "grade", "training")
        found = scores(root, "training")
        checks = {layout.check_id(NAME, part) for part in ANSWERS}
        if {key for key, score in found.items() if key[1] in checks and not score} != slipped:
            raise SystemExit("Marks are lost elsewhere than on the parts that have a slip.")
        show(f"{NAME}: slips, each of which cost its own part alone", len(slipped))


if __name__ == "__main__":
    main()
