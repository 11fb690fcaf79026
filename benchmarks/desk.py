"""Settle a simulated class at the review desk: count the decisions, and time every page.

    python benchmarks/desk.py [--students 300] [--keep FOLDER]

The class answers the chapter's assignment as the demo's does, and one written question. `MISHAPS` and a
fault in one solution then put about 5% of the parts in doubt. A page's time is that of the whole HTTP
request to `nbexact review`, from the first one after it starts. Drawing it in a browser is not counted.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urljoin
from urllib.request import Request, urlopen

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat.v4 import new_markdown_cell
from run import ENVIRONMENT, timed

from nbexact._exercise.loader import load
from nbexact._exercise.pool import read_frozen
from nbexact._exercise.variant import Worksheet
from nbexact._notebooks.nbgrader.verdict_file import read_verdict_file
from nbexact._setup.simulation import fill_in, simulated_answers
from nbexact._student.layout import IDENTITY

NAME = "optimisation"
#: The share of the class that has each.
MISHAPS = {
    "copies an exercise": 0.03,
    "mistypes their id": 0.01,
    "prints a right value and stores another": 0.2,
    "guesses a first part and carries it on": 0.04,
    "hands in two notebooks": 0.01,
    "hands in a PDF": 0.01,
}
#: Written answers that are marked, to time that page.
ESSAYS = 20


def make_course(root: Path, size: int) -> None:
    timed(root.parent, "nbexact", "init", root.name)
    source = nbformat.read(path := root / f"source/{NAME}/{NAME}.ipynb", 4)
    role = {
        "grade_id": "why",
        "grade": True,
        "solution": True,
        "locked": False,
        "points": 2,
        "schema_version": 3,
    }
    source.cells += [
        new_markdown_cell("Why does ridge help?"),
        new_markdown_cell("It lifts $\\lambda_{\\min}$."),
    ]
    source.cells[-1].metadata.nbgrader = role
    nbformat.write(source, path)
    timed(root, "nbexact", "release", NAME)
    hand_in(root, size)
    # It fails on about one variant in ten.
    solution = root / "solutions/normal_equations.py"
    solution.write_text(
        re.sub(r"(def residuals\(.*\n)", r"\1    assert sum(ys) % 10\n", solution.read_text())
    )
    # A refusal makes its status 1.
    subprocess.run(["nbexact", "grade", NAME], cwd=root, env=ENVIRONMENT, stdout=subprocess.DEVNULL)


def hand_in(root: Path, size: int) -> None:
    pools = read_frozen(root / f"source/{NAME}/{NAME}.variants.json")
    exercises = {name: load(root, name) for name in pools}
    released = (root / f"release/{NAME}/{NAME}.ipynb").read_text()
    mishaps = [name for name, share in MISHAPS.items() for _ in range(max(1, round(share * size)))]

    def sheet(name: str, student: str) -> Worksheet:
        return Worksheet(exercises[name], pools[name].variants[pools[name].position(name, student)])

    for number in range(size):
        student, mishap = f"s{number:04}", "".join(mishaps[number : number + 1])
        rng, notebook = random.Random(student), json.loads(released)
        typed, skill = f"{student}x" if mishap == "mistypes their id" else student, rng.uniform(0.5, 1)
        answers = {name: simulated_answers(sheet(name, typed), rng, skill) for name in pools}
        name = rng.choice(list(pools))
        right = simulated_answers(sheet(name, student), rng, 1)
        if mishap == "copies an exercise":
            answers[name] = simulated_answers(sheet(name, f"s{size - 1 - number:04}"), rng, 1)
        elif mishap == "prints a right value and stores another":
            part = rng.choice(list(right))
            answers[name][part] = f"{right[part]}\nprint({part})\n{part} = 123"
        elif mishap == "guesses a first part and carries it on":
            answers["normal_equations"] = {
                "gram": "gram = [[23, 7], [7, 5]]",
                "rhs": "rhs = [12, 4]",
                "slope": "slope = 32 / 66",
                "intercept": "intercept = 8 / 66",
            }
        fill_in(notebook, answers)
        for cell in notebook["cells"]:
            if cell["id"] == IDENTITY and typed != student:
                cell["source"] = f"STUDENT_ID = {typed!r}"
            if cell["metadata"].get("nbgrader", {}).get("grade_id") == "why":
                cell["source"] = f"It adds $\\lambda$ to each eigenvalue, so $\\kappa$ falls by {number}%."
        files = {f"{NAME}.ipynb": json.dumps(notebook, indent=1)}
        if mishap == "hands in two notebooks":
            files = {"draft.ipynb": released, "final.ipynb": json.dumps(notebook)}
        elif mishap == "hands in a PDF":
            files = {f"{NAME}.pdf": "%PDF-1.4"}
        (folder := root / "submitted" / student / NAME).mkdir(parents=True)
        for file, content in (files | {"timestamp.txt": "2026-01-01 10:00:00 UTC"}).items():
            (folder / file).write_text(content)


class Marker:
    def __init__(self, address: str) -> None:
        self.home, _, self._token = address.partition("?token=")
        #: Seconds, by sort of page.
        self.times: dict[str, list[float]] = defaultdict(list)

    def visit(
        self, label: str, link: object = "", fields: list[tuple[str, str]] | None = None
    ) -> BeautifulSoup:
        body = urlencode(fields).encode() if fields else None
        request = Request(urljoin(self.home, str(link)), body, {"Authorization": f"token {self._token}"})
        start = time.perf_counter()
        with urlopen(request) as reply:
            content = reply.read()
        self.times[label].append(time.perf_counter() - start)
        return BeautifulSoup(content, "html.parser")

    def send(self, label: str, page: Tag, **typed: str) -> BeautifulSoup:
        """The page's form as it is offered, with these fields typed in."""
        (form,) = page.select("form.split")
        offered = form.select("input[type=hidden], input[name=case], input[type=radio][checked]")
        fields = [(str(each["name"]), str(each["value"])) for each in offered]
        return self.visit(label, form["action"], [*fields, *typed.items()])


def settle(marker: Marker, size: int) -> int:
    """Returns the number of decisions: one for each group, with the remedy that its page offers first."""
    overview = marker.visit("overview")
    for link in overview.select("#optional a"):
        page = marker.visit("every answer" if link.text == "Every answer" else "wrong answers", link["href"])
        marker.visit("a student's notebook", page.select(".case a")[0]["href"])
        for details in page.select("details[data-from]")[:1]:
            marker.visit("one case's code", details["data-from"])
    decisions = 0
    while (waiting := marker.visit("overview").select("#needed li")) and decisions < size:
        page = marker.visit("a group", waiting[0].select("a")[0]["href"])
        print(" ", " ".join(waiting[0].text.split()))
        grades = page.select("[value=choose][checked], [value=renumber][checked]")
        label = "a decision that grades again" if grades else "a decision, and the next page"
        marker.send(label, page, percent="0", comment="See me.")
        decisions += 1
    page = marker.visit("a written answer", overview.select("#written a")[0]["href"])
    for _ in range(min(ESSAYS, size // 2)):
        page = marker.send("a written mark, and the next answer", page, points="2")
    marker.visit("history", f"{NAME}/history")
    marker.visit("status", f"{NAME}/status")
    return decisions


def measure(root: Path) -> None:
    records = list(map(read_verdict_file, root.glob("verdicts/*/*/verdicts.json")))
    parts = [part for record in records for notebook in record.notebooks for _, part in notebook.parts()]
    causes = Counter(part.cause for part in parts if part.outcome == "review")
    print(f"Students: {len(records)}. Parts in doubt: {causes.total()} of {len(parts)}", end=" ")
    print(f"({causes.total() / len(parts):.1%}): {dict(causes)}")
    command = ["nbexact", "review", NAME, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            marker = Marker(server.stdout.readline().split()[-1])
            print(f"Decisions: {settle(marker, len(records))}, and the written answers.")
        finally:
            server.terminate()
    print(f"{'Seconds':40}{'requests':>9}{'median':>9}{'slowest':>9}")
    for label, times in marker.times.items():
        print(f"{label:40}{len(times):9}{median(times):9.2f}{max(times):9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument(
        "--keep", type=Path, help="keep the graded course in this folder, or use the one there"
    )
    arguments = parser.parse_args()
    if arguments.students < 10:
        parser.error("give 10 students or more")
    with tempfile.TemporaryDirectory() as folder:
        graded = (arguments.keep or Path(folder, "graded")).resolve()
        if not graded.exists():
            make_course(graded, arguments.students)
        measure(shutil.copytree(graded, Path(folder, "course")))


if __name__ == "__main__":
    main()
