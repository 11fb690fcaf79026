"""Whether a course is set up right."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import Exchange, ExchangeCollect
from traitlets.config import Config

from nbexact._errors import AuthorError, CourseError, NeedsExtra
from nbexact._exercise.files import exercise_names
from nbexact._exercise.loader import load
from nbexact._exercise.pool import SUFFIX, read_frozen
from nbexact._notebooks.nbgrader.config import configure
from nbexact._notebooks.nbgrader.course import Course, require_findable
from nbexact._notebooks.nbgrader.folders import authored, generated
from nbexact._notebooks.nbgrader.stages import Stages
from nbexact._runner.host_check import Diagnosis


def examine_course(course: Course) -> Iterator[Diagnosis]:
    wanted, config = Config(), course.parent.config
    configure(wanted)
    wired = all(
        config[converter.__name__].get("exporter_class") == wanted[converter.__name__].exporter_class
        for converter in (GenerateAssignment, Autograde, GenerateFeedback)
    )
    advice = "end nbgrader_config.py with `import nbexact; nbexact.configure(c)`"
    yield Diagnosis("nbgrader's own commands and pages use nbexact", wired, "" if wired else advice)

    course_id = course.directory.course_id
    yield Diagnosis("The course has an id", bool(course_id), course_id or "set c.CourseDirectory.course_id")
    try:
        require_findable(course.root, course.exchange_folder)
    except CourseError as error:
        yield Diagnosis("nbgrader can find the course's files", False, str(error))
    yield from _exchange(course)

    problems = []
    try:
        Stages(Autograde(coursedir=course.directory, parent=course.parent))
        for assignment in course.assignments():
            for path in course.source(assignment).glob(f"*{SUFFIX}"):
                read_frozen(path)
    except CourseError as error:
        problems.append(str(error))
    yield Diagnosis("Preprocessors and frozen variants can be used", not problems, "".join(problems))

    names, problems, remarks = exercise_names(course.root), list[str](), list[str]()
    for name in names:
        try:
            load(course.root, name)
        except AuthorError as error:
            (remarks if isinstance(error, NeedsExtra) else problems).append(str(error))
    loaded = ". ".join([f"{len(names) - len(remarks)} of them", *remarks])
    yield Diagnosis("The exercises load", not problems, " ".join(problems) or loaded)


def _exchange(course: Course) -> Iterator[Diagnosis]:
    collect = ExchangeFactory(parent=course.parent).collect
    if not issubclass(collect, ExchangeCollect):
        yield _privacy(course)
        return
    root = Path(Exchange(parent=course.parent).root).absolute()
    if root.is_relative_to(course.root):
        detail = f"{root}. If students log in to this machine, set c.Exchange.root outside the course"
        if not root.is_dir():
            detail += f". The formgrader has no Release button until you run `mkdir {_quoted(root)}`"
        yield Diagnosis("The exchange suits a trial, or a course in an LMS", True, detail)
    else:
        problem = _shared_exchange_problem(root, course)
        yield Diagnosis("Students can share the exchange safely", not problem, problem or str(root))
        yield _privacy(course)
    guarded = collect is not ExchangeCollect
    advice = "end nbgrader_config.py with `nbexact.configure(c)`, and leave c.ExchangeFactory unset"
    yield Diagnosis("The formgrader collects without following links", guarded, "" if guarded else advice)


def _shared_exchange_problem(root: Path, course: Course) -> str:
    if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises behind a closed folder)
        return f"run `mkdir -p -m 1777 {_quoted(root)}`, as root if need be"
    # nbgrader insists that everyone can write here. Only the sticky bit then stops a student from
    # putting their own folder in the place of the course's, and receiving the class's work.
    if root.stat().st_mode & 0o1777 != 0o1777:
        return f"run `chmod 1777 {_quoted(root)}`"
    if closed := [path for path in root.resolve().parents if not path.stat().st_mode & 0o011]:
        return f"students cannot enter {closed[0]}: set c.Exchange.root to a folder outside it"
    own = root / course.directory.course_id
    if (
        own != root
        and own.exists()
        and own.lstat().st_uid != os.getuid()
        and not course.directory.groupshared
    ):
        return f"{own} belongs to another user: have it removed, or change c.CourseDirectory.course_id"
    inbound = own / "inbound"
    if inbound.exists() and inbound.stat().st_mode & 0o004:
        return f"students can list each other's submissions: run `chmod o-r {_quoted(inbound)}`"
    return ""


def _privacy(course: Course) -> Diagnosis:
    """Students often share the instructor's group, so it is trusted only where the course says so."""
    name, directory = "Solutions, submissions and marks are private", course.directory
    who, bits = ("o", 0o001) if directory.groupshared else ("go", 0o011)
    released = course.root / directory.release_directory
    for place in (course.root, *authored(course), *generated(course)):
        folder = place.resolve()
        if place == released:
            continue
        if folder.is_dir() and all(path.stat().st_mode & bits for path in (folder, *folder.parents)):
            return Diagnosis(name, False, f"run `chmod {who}-rwx {_quoted(folder)}`")
    return Diagnosis(name, True, "")


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
