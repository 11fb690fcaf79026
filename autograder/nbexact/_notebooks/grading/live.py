"""Mark one exercise's typed code at once, as grading will. Nothing of it is stored."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from nbgrader.converters import Autograde

from nbexact._book.facts import Ruling
from nbexact._book.sitting import Typed
from nbexact._book.typed_work import TypedIn
from nbexact._catalogue import say
from nbexact._errors import CourseError
from nbexact._notebooks.grading.assignment import Assignment, Session
from nbexact._notebooks.grading.notebook import NotebookGrading
from nbexact._notebooks.grading.session import open_session, require_confinement
from nbexact._notebooks.grading.submission import working_folder
from nbexact._notebooks.grading.trial import try_source
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.files import FileListing, copy_files
from nbexact._notebooks.submission.graded import Submission
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.typed import code_parts, typed_cells
from nbexact._records import PartRecord


class Unconfined(CourseError):
    """Students' code would be able to read the site's keys and everyone's answers."""


@contextmanager
def live_session(course: Course, name: str, slots: int) -> Iterator[Session]:
    if not course.settings.sandbox:
        raise Unconfined("The site runs no code to check it, as c.Nbexact.sandbox is off.")
    try:
        require_confinement(course)
    except CourseError as error:
        raise Unconfined(
            "The site runs no code to check it, as this host cannot confine it. `nbexact doctor` says why."
        ) from error
    with course.gradebook(name) as gradebook:
        converter = Autograde(coursedir=course.narrowed(name), parent=course.parent)
        assignment = Assignment(course, converter, gradebook, name)
    with open_session(assignment, (), slots, None) as session:
        try_source(session, "student", None)
        yield session


def mark_live(
    session: Session, notebook: str, exercise: str, student: str, answers: Mapping[str, Typed]
) -> dict[str, PartRecord]:
    """`answers` are by field. The code in those of earlier exercises runs first, and is not marked."""
    assignment, typed = session.assignment, TypedIn(dict(answers))
    whole = next(each for each in assignment.templates if each.name == notebook)
    template = _up_to(whole.given_to(student), exercise)
    submission = Submission(student, "", FileListing({}, ()), None, "", Ruling(), (), typed=typed)

    @contextmanager
    def fresh_folder(owner: str = f".{student}.again") -> Iterator[Path]:
        with working_folder(session, owner) as folder:
            copy_files(assignment.masters, folder)
            yield folder

    with fresh_folder(student) as folder:
        grading = NotebookGrading(session, template, submission, folder, fresh_folder)
        (record,) = grading.grade(None, [], only=exercise).record.exercises
    if grading.failures:
        raise CourseError(grading.failures[exercise])
    untouched = code_parts(template) - typed_cells(template, typed).parts
    return {
        part.name: PartRecord(part.name, "unreadable", message=say("typed.untouched"))
        if (exercise, part.name) in untouched
        else part
        for part in record.parts
    }


def _up_to(template: Template, exercise: str) -> Template:
    last = max(index for index, slot in enumerate(template.slots) if slot.part and slot.part[0] == exercise)
    return replace(template, slots=template.slots[: last + 1])
