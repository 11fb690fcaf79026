"""Find what the instructor has changed in an assignment without releasing it."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import GenerateAssignment

from nbexact._errors import CourseError
from nbexact._exercise.pool import read_frozen
from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._notebooks.submission.template import bare


def require_released_tests(assignment: Assignment) -> None:
    """Marks come from the gradebook's tests, which a forgotten release or a restored backup leaves stale."""
    course, name = assignment.course, assignment.name
    # A course's own stages may rewrite a test on its way there.
    if "preprocessors" in course.parent.config.get(GenerateAssignment.__name__, {}):
        return
    if changed := list(_changed_tests(assignment)):
        raise CourseError(
            f"The gradebook's tests are not those in {course.source(name)}: {', '.join(changed[:6])}. "
            f"Run `nbexact release {name}`, then `nbexact grade {name}`; or undo the edit."
        )


def _changed_tests(assignment: Assignment) -> Iterator[str]:
    for template in assignment.templates:
        try:
            source = read_notebook(assignment.course.source(assignment.name) / f"{template.name}.ipynb")
        except (FileNotFoundError, Refusal):
            continue
        tests = {slot.grade_id: slot for slot in template.slots if slot.test}
        for cell in source.cells:
            name = str(cell.nbgrader.get("grade_id"))
            repriced = cell.nbgrader.get("grade") and template.points.get(name) != cell.nbgrader.get("points")
            written = name in tests and "AUTOTEST" not in cell.source
            if repriced or (written and bare(cell.source) != bare(tests[name].master)):
                yield name


def saved_since_release(course: Course, name: str) -> list[Path]:
    """Source notebooks and exercises, by their dates: a sign that a prompt or a part's points changed."""
    found = []
    for source in sorted(course.source(name).glob("*.ipynb")):
        exercises = read_frozen(course.frozen(name, source.stem))
        paths = [source, *(course.root / "exercises" / f"{exercise}.py" for exercise in exercises)]
        if (released := course.released(name) / source.name).exists():
            found += [p for p in paths if p.exists() and p.stat().st_mtime > released.stat().st_mtime + 1]
    return found
