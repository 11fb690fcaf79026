"""Audit, freeze, generate and release an assignment."""

from nbgrader.converters import GenerateAssignment, NbGraderException

from nbexact._errors import AuthorError, CourseError
from nbexact._notebooks.nbgrader.course import Course, require_findable
from nbexact._notebooks.nbgrader.exchange import exchange
from nbexact._notebooks.release.notebook import AssignmentExporter
from nbexact._notebooks.release.undo import folder_kept

#: nbgrader says these whenever a release is repeated, or is the first.
_ROUTINE = ("Removing existing", "Creating exchange", "Permissions for")


def release(course: Course, assignment: str) -> list[str]:
    """Returns the remarks of the audit and of nbgrader. A failure leaves the last release as it was."""
    course.require_source(assignment)
    require_findable(course.source(assignment), course.exchange_folder)
    converter = GenerateAssignment(
        coursedir=course.narrowed(assignment),
        parent=course.parent,
        force=True,
        exporter_class=AssignmentExporter,
    )
    with course.listening() as heard:
        try:
            converter.start()
        except NbGraderException as error:
            cause = next(iter(heard.exceptions), error)
            if isinstance(cause, AuthorError | CourseError):
                raise cause from None
            if str(cause).startswith("Cannot modify existing assignment"):
                raise CourseError(
                    f"A notebook of {assignment} was renamed, added or removed, but submissions are graded. "
                    f"Give {course.source(assignment)} the same notebooks as {course.released(assignment)}."
                ) from error
            raise CourseError(f"nbgrader could not generate {assignment}: {cause}") from error
        with folder_kept(course.exchange_folder / "outbound" / assignment):
            exchange(course, "release_assignment", assignment, force=True)
    return [remark for remark in heard.warnings if not remark.startswith(_ROUTINE)]
