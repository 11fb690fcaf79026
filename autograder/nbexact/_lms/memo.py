"""What must be remembered of an assignment's Moodle files, as the next worksheet will not say it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nbexact._errors import CourseError
from nbexact._lms.roster import Roster
from nbexact._lms.times import is_draft
from nbexact._notebooks.nbgrader.class_list import memo_path
from nbexact._notebooks.nbgrader.course import Course
from nbexact._storage import restore, store


@dataclass(frozen=True)
class Filled:
    #: The row's `Last modified (grade)`.
    graded: str
    mark: str


@dataclass
class Memo:
    #: By group's name: Moodle's number for it, which only the zip of submissions gives.
    groups: dict[str, str] = field(default_factory=dict)
    #: By participant number: the first mark that was exported since Moodle last graded the row.
    filled: dict[str, Filled] = field(default_factory=dict)
    #: By student: their participant number, which Moodle gives anew in each assignment.
    participants: dict[str, str] = field(default_factory=dict)
    #: By participant number: the time of the submission, in the worksheet of its latest import.
    modified: dict[str, str] = field(default_factory=dict)
    #: The students whose work was a draft in that worksheet. The gradebook's sheet does not say.
    drafts: list[str] = field(default_factory=list)


def read_memo(course: Course, assignment: str) -> Memo:
    path = memo_path(course, assignment)
    return restore(path, Memo, "Delete it, and import again.") if path.exists() else Memo()


def write_memo(course: Course, assignment: str, memo: Memo) -> None:
    store(memo_path(course, assignment), memo)


def remember_import(course: Course, assignment: str, roster: Roster, modified: Mapping[str, str]) -> None:
    if roster.columns.form == "worksheet":
        memo = read_memo(course, assignment)
        memo.participants |= {student.id: student.lms_id for student in roster.students}
        memo.modified |= modified
        unlisted = [student for student in memo.drafts if student not in roster.people]
        memo.drafts = unlisted + [student.id for student in roster.students if is_draft(student)]
        write_memo(course, assignment, memo)


def require_own_worksheet(course: Course, assignment: str, roster: Roster) -> None:
    """Moodle ignores, with no error, the marks and pages under another assignment's numbers."""
    known = read_memo(course, assignment).participants if roster.columns.form == "worksheet" else {}
    agree = [known[student.id] == student.lms_id for student in roster.students if student.id in known]
    if agree and not any(agree):
        raise CourseError(
            f"{roster.sheet.path} is another assignment's worksheet: its participant numbers are not those "
            f"with which {assignment} was imported, so Moodle would ignore the upload. Download this "
            "assignment's worksheet."
        )
