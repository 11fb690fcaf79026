"""Whether each student's mark is final. Whatever cannot be established is not."""

from contextlib import chdir
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from nbgrader.converters import Autograde

from nbexact._digests import digest
from nbexact._errors import CourseError
from nbexact._grading.assignment import Assignment
from nbexact._grading.changes import examine
from nbexact._grading.derived import follow_extensions, follow_marks
from nbexact._grading.inherited import still_holds
from nbexact._grading.timing import deadline_of, unknown_lateness
from nbexact._grading.unreleased import require_released_tests
from nbexact._nbgrader.adjustments import Adjustments, read_adjustments
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.gradebook.entries import Entry, read_entries
from nbexact._nbgrader.gradebook.marks import Marks, Person, SubmissionMarks, read_marks
from nbexact._nbgrader.uncollected import uncollected
from nbexact._records import SubmissionRecord, read_record
from nbexact._submission.pseudonyms import is_pseudonym

#: As `export` writes them. Only `graded` is final.
State = Literal["graded", "open", "outdated", "not graded", "refused", "no submission"]


@dataclass(frozen=True)
class Status:
    person: Person
    state: State
    #: None where the student has no mark.
    marks: SubmissionMarks | None = None
    record: SubmissionRecord | None = None
    #: What is wrong with this student's files or their time, so that the mark cannot be vouched for.
    problem: str = ""
    #: The group's name, if this is a group's work.
    group: str = ""

    @property
    def needs_grading(self) -> bool:
        return self.state in ("outdated", "not graded")

    @property
    def stamp(self) -> str:
        """Changes with anything that a feedback page says of the mark."""
        return digest([repr((self.state, self.marks, self.record))])


@dataclass(frozen=True)
class ClassStatus:
    marks: Marks
    #: By id, sorted: those in the gradebook or in `submitted/`, less `student_id_exclude` and `fellows`.
    students: dict[str, Status]
    #: What is wrong with the assignment, so that no mark can be vouched for.
    problem: str = ""
    adjustments: Adjustments = field(default_factory=Adjustments)
    #: By id: those whose group's work is under another member's id. Each has that member's status.
    fellows: dict[str, Status] = field(default_factory=dict)

    @cached_property
    def everyone(self) -> dict[str, Status]:
        """Who is owed a mark, where `students` says what there is to grade and review."""
        return dict(sorted((self.students | self.fellows).items()))

    def holder(self, student: str) -> str:
        """The id under which this student's work, verdicts and feedback are filed."""
        groups = self.adjustments.groups if student in self.fellows else {}
        return next((holder for holder, group in groups.items() if student in group.members), student)

    @property
    def handed_in(self) -> list[str]:
        return [student for student, status in self.students.items() if status.state != "no submission"]

    def is_past_due(self, student: str) -> bool:
        """Whether it is too late to hand in on time. With no due date, exporting is what closes it."""
        deadlines = filter(None, (self.marks.due, self.adjustments.deadlines.get(student)))
        return all(deadline.replace(tzinfo=UTC) < datetime.now(UTC) for deadline in deadlines)

    def having(self, state: State) -> list[str]:
        return [student for student, status in self.students.items() if status.state == state]

    def to_grade(self, state: State) -> list[str]:
        """Those for whom grading is all that it takes."""
        return [each for each in self.having(state) if not (self.problem or self.students[each].problem)]

    def problems(self) -> list[str]:
        own = [f"{student}: {status.problem}" for student, status in self.students.items() if status.problem]
        return [f"No mark is final. {self.problem}", *own] if self.problem else own


def read_status(course: Course, name: str, student: str | None = None) -> ClassStatus:
    """Of the whole class, or of one student. Adjusted parts and late penalties are first updated."""
    assignment, problem, chosen = None, "", None if student is None else [student]
    adjustments = Adjustments()
    with course.gradebook(name) as gradebook, chdir(course.root):
        try:
            adjustments = read_adjustments(course, name)
            converter = Autograde(coursedir=course.narrowed(name), parent=course.parent)
            require_released_tests(assignment := Assignment(course, converter, gradebook, name))
            follow_extensions(assignment, gradebook)
            follow_marks(assignment, gradebook, chosen)
        except (CourseError, OSError) as error:
            gradebook.db.rollback()
            assignment, problem = None, str(error)
        # Before the marks: if a grader writes in between, its verdicts will not fit these entries.
        entries = read_entries(gradebook, name, chosen)
    marks = read_marks(course, name, student)
    handed_in = {each for each in course.students(name) if student in (None, each)}
    waiting = uncollected(course, name, student, lambda s: deadline_of(s, marks, adjustments, entries.get(s)))
    people = {each: Person(each) for each in handed_in | waiting} | {who.id: who for who in marks.absent}
    # One that stands for an anonymous student of another assignment is nobody here.
    people = {each: who for each, who in people.items() if each in handed_in or not is_pseudonym(each)}
    people |= {each: submission.student for each, submission in marks.submissions.items()}
    excluded = set(course.directory.student_id_exclude.split(","))
    students = {
        each: _status(course, assignment, marks, people[each], entries.get(each), each in handed_in)
        for each in sorted(people.keys() - excluded)
    }
    for each, own in students.items():
        if each in waiting:
            why = f"Their latest work is still in the exchange: run `nbexact cycle {name}`."
            students[each] = replace(own, state="outdated" if own.marks else "not graded", problem=why)
        elif own.state == "graded" and assignment and assignment.penalises:
            why = unknown_lateness(each, marks, adjustments, entries.get(each))
            students[each] = replace(own, state="open", problem=why) if why else own
    fellows = {}
    for holder, group in adjustments.groups.items():
        if holder in students and students[holder].state != "no submission":
            students[holder] = replace(students[holder], group=group.name)
            for each in set(group.members) - excluded - {holder} if student is None else ():
                students.pop(each, None)
                fellows[each] = replace(students[holder], person=people.get(each, Person(each)))
    return ClassStatus(marks, students, problem, adjustments, fellows)


def _status(
    course: Course,
    assignment: Assignment | None,
    marks: Marks,
    person: Person,
    entry: Entry | None,
    handed_in: bool,
) -> Status:
    own = marks.submissions.get(person.id)
    record, current, problem = None, False, ""
    try:
        record = read_record(course.verdicts(marks.assignment, person.id))
        if assignment and (handed_in or record or (entry and entry.autograded)):
            due = examine(assignment, person.id, entry, record)
            current = due.current if record else still_holds(assignment, due, entry)
        else:
            # Work on paper, say: only a person has marked it, so nothing can have changed beneath them.
            current = bool(assignment)
    except (CourseError, OSError) as error:
        problem = str(error)

    refused = [notebook.name for notebook in record.notebooks if notebook.refused] if record else []
    state: State
    if not all(entry and entry.by_hand(notebook) for notebook in refused):
        own, state = None, "refused" if current else "not graded"
    elif not (own and entry and (entry.autograded or entry.by_hand() or (record and current))):
        own, state = None, "not graded" if handed_in or problem else "no submission"
    else:
        state = "outdated" if not current else "open" if own.needs_manual_grade else "graded"
    return Status(person, state, own, record, problem)
