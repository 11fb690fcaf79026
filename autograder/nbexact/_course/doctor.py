"""Whether a course is set up right."""

import os
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import Exchange, ExchangeCollect
from traitlets.config import Config

from nbexact._errors import AuthorError, CourseError
from nbexact._exercise.files import exercise_names
from nbexact._exercise.frozen import SUFFIX, read_frozen
from nbexact._exercise.loading import load
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.stages import Stages
from nbexact._nbgrader.wiring import configure
from nbexact._runner.probe import Finding


def examine_course(course: Course) -> Iterator[Finding]:
    wanted, config = Config(), course.parent.config
    configure(wanted)
    wired = all(
        config[converter.__name__].get("exporter_class") == wanted[converter.__name__].exporter_class
        for converter in (GenerateAssignment, Autograde, GenerateFeedback)
    )
    advice = "end nbgrader_config.py with `import nbexact; nbexact.configure(c)`"
    yield Finding("nbgrader's own commands and pages use nbexact", wired, "" if wired else advice)

    course_id = course.directory.course_id
    yield Finding("The course has an id", bool(course_id), course_id or "set c.CourseDirectory.course_id")
    yield from _exchange(course)

    problems = []
    try:
        Stages(Autograde(coursedir=course.directory, parent=course.parent))
        for assignment in course.assignments():
            for path in course.source(assignment).glob(f"*{SUFFIX}"):
                read_frozen(path)
    except CourseError as error:
        problems.append(str(error))
    yield Finding("Preprocessors and frozen variants can be used", not problems, "".join(problems))

    names, problems = exercise_names(course.root), []
    for name in names:
        try:
            load(course.root, name)
        except AuthorError as error:
            problems.append(str(error))
    yield Finding("The exercises load", not problems, " ".join(problems) or f"{len(names)} of them")

    folders = [course.root / "solutions", course.root / course.directory.source_directory]
    if not Path(Exchange(parent=course.parent).root).is_relative_to(course.root):
        exposed = any(folder.is_dir() and _others_can_read(folder) for folder in folders)
        advice = f"run `chmod o-rwx {course.root}`"
        yield Finding("Other users cannot read the solutions", not exposed, advice if exposed else "")


def _exchange(course: Course) -> Iterator[Finding]:
    collect = ExchangeFactory(parent=course.parent).collect
    if not issubclass(collect, ExchangeCollect):
        return
    root = Path(Exchange(parent=course.parent).root)
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    usable = os.access(nearest, os.W_OK | os.X_OK)
    yield Finding(
        "The exchange can be written", usable, str(root) if usable else f"{root}: set c.Exchange.root"
    )
    guarded = collect is not ExchangeCollect
    advice = "set c.Exchange.root above `nbexact.configure(c)`, or collect with `nbexact collect`"
    yield Finding("The formgrader collects without following links", guarded, "" if guarded else advice)


def _others_can_read(folder: Path) -> bool:
    return all(path.stat().st_mode & 0o001 for path in (folder, *folder.parents))
