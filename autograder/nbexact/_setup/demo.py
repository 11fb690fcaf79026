"""The demo's simulated class: each student fetches, answers and submits through the exchange."""

import json
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nbexact._book.decisions import Scheduled, Signature
from nbexact._digests import digest
from nbexact._errors import CourseError
from nbexact._exercise.loader import load
from nbexact._exercise.pool import FIXED_SEED, read_frozen
from nbexact._exercise.variant import Worksheet
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import set_due_date
from nbexact._notebooks.nbgrader.exchange import exchange
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._setup.creating import create_course
from nbexact._setup.ignoring import keep_out_of_git
from nbexact._setup.simulation import fill_in, simulated_answers
from nbexact._storage import restore, store

ASSIGNMENT = "optimisation"
#: These are set on the site, and left for whoever runs the demo to do.
HOMEWORK, TEST, TEACHER = "curvature", "regularisation", "teacher"
#: The exercises that the demo suggests for practice.
PRACTISED = ("normal_equations", "ridge_conditioning", "support_vectors")
_MARKER = ".nbexact-demo"
#: The simulated class needs these to itself.
_CLASS_FOLDERS = ("students/", "exchange/", "submitted/", "autograded/", "feedback/")
#: By position in the class, so that a small one shows them too.
_COPIES, _CRASHES, _DUPLICATES, _ABSENT = 4, 5, 6, 9


@dataclass(frozen=True)
class _Written:
    #: The digest of each file that the demo wrote, by its path.
    files: dict[str, str]


@contextmanager
def demo_course(folder: Path, language: str) -> Iterator[Course]:
    """It replaces what an earlier demo wrote in the folder, and keeps whatever a person added."""
    if (folder / _MARKER).exists():
        _remove_earlier(folder)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} exists, and is not an earlier demo: name a new or empty folder.")
    added = _digests(folder)
    try:
        create_course(folder, language, None)
        with (folder / "nbgrader_config.py").open("a") as config:
            config.write(
                "\n# One user submits for the whole simulated class.\nc.ExchangeCollect.check_owner = False\n"
            )
        os.environ[FIXED_SEED] = ""
        keep_out_of_git(course := Course.open(folder))
        yield course
    finally:
        written = {name: found for name, found in _digests(folder).items() if name not in added}
        store(folder / _MARKER, _Written(written))


def _remove_earlier(folder: Path) -> None:
    remedy = f"Name another folder, or delete {folder} if it holds nothing that you need."
    try:
        written, present = restore(folder / _MARKER, _Written, "").files, _digests(folder)
    except CourseError:
        raise CourseError(f"The demo in {folder} has no list of its own files. {remedy}") from None
    for name, found in present.items():
        in_the_way = found != written[name] if name in written else name.startswith(_CLASS_FOLDERS)
        if in_the_way:
            raise CourseError(f"{folder / name} has changed since the demo, and would be lost. {remedy}")
    for name in present.keys() & written.keys():
        (folder / name).unlink()
    for inner, _, _ in os.walk(folder, topdown=False):
        if inner != str(folder) and not any(Path(inner).iterdir()):
            Path(inner).rmdir()


def _digests(folder: Path) -> dict[str, str]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): digest([], [path]) for path in files if path.name != _MARKER}


def simulate_class(course: Course, size: int) -> Iterator[str]:
    """Yields each student's id when they are done."""
    pools = read_frozen(course.frozen(ASSIGNMENT, ASSIGNMENT))
    exercises = {name: load(course.root, name) for name in pools}
    students = [f"s{number:03}" for number in range(1, size + 1)]
    with course.gradebook(ASSIGNMENT) as gradebook:
        for student in students:
            gradebook.update_or_create_student(student)

    for position, student in enumerate(students, 1):
        rng = random.Random(student)
        author = students[0] if position == _COPIES else student
        skill = 1 if author == students[0] else rng.uniform(0.5, 1)
        answers = {}
        for name, pool in pools.items():
            sheet = Worksheet(exercises[name], pool.variants[pool.position(name, author)])
            answers[name] = simulated_answers(sheet, rng, skill)
        if position == _CRASHES:
            answers["ridge_conditioning"]["ridge_steps"] = "import os\n\nos._exit(1)"

        home = course.root / "students" / student
        home.mkdir(parents=True)
        places = {"assignment_dir": str(home), "cache": str(home / ".cache")}
        exchange(course, "fetch_assignment", ASSIGNMENT, student, **places)
        path = home / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
        notebook = json.loads(path.read_bytes())
        fill_in(notebook, answers)
        if position == _DUPLICATES:
            notebook["cells"].append(notebook["cells"][-1] | {"id": "copy"})
        path.write_text(json.dumps(notebook, indent=1))
        if position != _ABSENT:
            exchange(course, "submit", ASSIGNMENT, student, **places)
        yield student


def close_on_the_site(course: Course) -> None:
    """The class has handed in, so the deadline passes, and the site shows each student their mark."""
    set_due_date(course, ASSIGNMENT, datetime.now(UTC))
    with changing(course, ASSIGNMENT) as book:
        book.decide("schedule", Signature.now(TEACHER), [Scheduled()])
