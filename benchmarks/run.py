"""Time nbexact beside stock nbgrader, whole process, and check that their marks agree.

    python benchmarks/run.py [--students 300] [--sample 20] [--runs 3] [SCENARIO ...]

Stock nbgrader runs on one submission and on a sample, and the line through both gives its time for
the class. `--sample` as large as `--students` measures it outright. Our grading and feedback are timed on
several copies of the course, and the median counts.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import classes
import psutil
from nbgrader.api import Gradebook

import nbexact
from nbexact._exercise.pool import FIXED_SEED

SCRIPTS = sysconfig.get_path("scripts")
# Without bytecode, each of nbgrader's kernels would compile its imports again and look slower than it is.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT[FIXED_SEED] = ""
ENVIRONMENT["PATH"] = SCRIPTS + os.pathsep + ENVIRONMENT["PATH"]
#: Seconds, by the size of the class.
Estimate = Callable[[int], float]


def timed(root: Path, *command: str, memory: list[int] | None = None) -> float:
    """Seconds. `memory` receives samples of the proportional set size of the whole process tree."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=log, stderr=log)
        if memory is not None:
            threading.Thread(target=_sample, args=[process, memory], daemon=True).start()
        if process.wait():
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read().decode()[-3000:]}")
        return time.perf_counter() - start


def _sample(process: subprocess.Popen[bytes], samples: list[int]) -> None:
    while process.returncode is None:
        total = 0
        with suppress(psutil.NoSuchProcess):
            for member in [top := psutil.Process(process.pid), *top.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    total += member.memory_full_info().pss
        samples.append(total)
        time.sleep(1)


def scores(root: Path, assignment: str) -> dict[tuple[str, str], float | None]:
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def show(label: str, value: object) -> None:
    print(f"{label:<68}{value}", flush=True)


class Benchmark:
    def __init__(self, folder: Path, students: int, sample: int, runs: int) -> None:
        self.folder, self.students, self.sample, self.runs = folder, students, min(sample, students), runs

    def median(self, label: str, root: Path, *command: str, memory: list[int] | None = None) -> float:
        """Seconds of one of our commands. Its last run is in the course itself, and the others in copies."""
        times = []
        for _ in range(self.runs - 1):
            with tempfile.TemporaryDirectory(dir=self.folder) as folder:
                copy = shutil.copytree(root, Path(folder, root.name))
                os.sync()
                times.append(timed(copy, "nbexact", *command, memory=memory))
        os.sync()
        times.append(timed(root, "nbexact", *command, memory=memory))
        show(label, f"{statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})")
        return statistics.median(times)

    def course(self, name: str, size: int, computing: bool = False) -> Path:
        root = self.folder / name
        classes.write_ordinary_source(root, computing)
        timed(root, "nbgrader", "generate_assignment", "ps")
        classes.hand_in_ordinary(root, size)
        return root

    def stock(self, root: Path, *command: str) -> Estimate:
        """Stock nbgrader's time, as a function of the size of the class."""
        one = timed(root, "nbgrader", *command, "--student", "s0000", "--force")
        many = timed(root, "nbgrader", *command, "--force")
        return lambda size: one + (many - one) / (self.sample - 1) * (size - 1)

    def beside_stock(self, name: str, size: int, computing: bool = False) -> tuple[Estimate, float]:
        stock, ours = (
            self.course(f"{name}-{n}", each, computing) for n, each in enumerate([self.sample, size])
        )
        theirs = self.stock(stock, "autograde", "ps")
        seconds = self.median(f"{name}: nbexact grade, {size} submissions", ours, "grade", "ps")
        expected, found = scores(stock, "ps"), scores(ours, "ps")
        if not expected.items() <= found.items() or len(found) != 12 * size:
            raise SystemExit("The marks differ from stock nbgrader's.")
        show(f"{name}: nbgrader autograde, {self.sample} submissions", f"{theirs(self.sample):.1f} s")
        show(f"{name}: nbgrader autograde, {size} submissions, on that line", f"{theirs(size):.1f} s")
        show(f"{name}: gain", f"{theirs(size) / seconds:.1f}x")
        show(f"{name}: scores equal to nbgrader's", f"{len(expected)} of {len(expected)}")
        return theirs, seconds

    @cached_property
    def baseline(self) -> tuple[Estimate, float]:
        return self.beside_stock("ordinary", self.students)

    def ordinary(self) -> tuple[Estimate, float]:
        return self.baseline

    def computing(self) -> None:
        self.beside_stock("computing", self.sample, computing=True)

    def chapter(self) -> None:
        autograde, root, name = self.baseline[0], self.folder / "chapter", "optimisation"
        timed(self.folder, "nbexact", "init", "chapter")
        seconds = timed(root, "nbexact", "release", name)
        show("chapter: nbexact release", f"{seconds:.1f} s; nbgrader grades 10 in {autograde(10):.1f} s")
        classes.hand_in_chapter(root, self.students)
        seconds = self.median(f"chapter: nbexact grade, {self.students} submissions", root, "grade", name)
        show("chapter: gain", f"{autograde(self.students) / seconds:.1f}x")
        show(
            "chapter: nbexact grade again, nothing changed", f"{timed(root, 'nbexact', 'grade', name):.1f} s"
        )

        stock = shutil.copytree(root, self.folder / "chapter-stock")
        (stock / "nbgrader_config.py").write_text("")
        for folder in sorted((stock / "autograded").iterdir())[self.sample :]:
            shutil.rmtree(folder)
        theirs = self.stock(stock, "generate_feedback", name)(self.students)
        show(f"chapter: nbgrader generate_feedback, {self.students}, extrapolated", f"{theirs:.1f} s")
        self.median(f"chapter: nbexact feedback, {self.students}, with figures", root, "feedback", name)
        show("chapter: nbexact report", f"{timed(root, 'nbexact', 'report', name):.1f} s")

    def scale(self) -> None:
        base, size, memory = self.baseline[1], 10 * self.students, list[int]()
        root = self.course("scale", size)
        seconds = self.median(f"scale: nbexact grade, {size} submissions", root, "grade", "ps", memory=memory)
        show(f"scale: beside {self.students}", f"{seconds / base:.1f} times as long")
        show("scale: peak memory of all our processes", f"{max(memory) / 2**20:.0f} MB")
        seconds = timed(root, "nbexact", "export", "ps", "--format", "csv", "-o", "marks.csv")
        show(f"scale: status and export for {size}", f"{seconds:.1f} s")


def main() -> None:
    scenarios = ["ordinary", "chapter", "scale", "computing"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenario", nargs="*", help=f"any of: {', '.join(scenarios)}; all by default")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--sample", type=int, default=20)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10))
    arguments = parser.parse_args()
    if not set(arguments.scenario) <= set(scenarios) or min(arguments.sample, arguments.students) < 2:
        parser.error(f"give scenarios among {', '.join(scenarios)}, and sizes of 2 or more")
    compileall.compile_dir(Path(nbexact.__file__).parent, quiet=2)
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)
    show("cores", os.cpu_count())
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), arguments.students, arguments.sample, arguments.runs)
        for scenario in arguments.scenario or scenarios:
            getattr(benchmark, scenario)()


if __name__ == "__main__":
    main()
