"""Whether each student's mark is final, and what needs a person. Whatever cannot be established is not."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.facts import Person
from nbexact._book.holds import find_holds, held
from nbexact._book.in_force import Cell
from nbexact._book.marks import Doubt, Mark, SubmissionMarks
from nbexact._book.people import is_pseudonym
from nbexact._book.rulings import follows_decisions, own_penalties_hold
from nbexact._book.scoring import mark_of
from nbexact._book.witness import Hold
from nbexact._digests import digest
from nbexact._errors import CourseError
from nbexact._records import NotebookRecord

#: As `export` writes them. Only `graded` is final.
State = Literal["graded", "open", "outdated", "not graded", "refused", "no submission"]
#: It keeps a mark from being final, as a problem does, but there is nothing to put right.
STILL_SITTING = "They are still sitting the test."


@dataclass(frozen=True)
class Outlook:
    """What the book cannot know by itself: how things stand outside it."""

    now: datetime
    #: Those who have handed in something, graded or not.
    handed_in: Collection[str] = ()
    #: Whether a student has work that is new, or that grading would now judge otherwise. It raises
    #: `CourseError` or `OSError` if something is wrong with their files.
    needs_grading: Callable[[str, Mark | None], bool] = lambda student, mark: False
    #: What is wrong with the assignment, so that no mark can be vouched for.
    problem: str = ""
    excluded: Collection[str] = ()
    #: The class, if its work came without names. It then stands in for the course's class list.
    anonymous_class: Collection[str] = ()


@dataclass(frozen=True)
class Status:
    person: Person
    state: State
    #: None if no attempt has been graded or refused.
    mark: Mark | None = None
    #: What is wrong with this student's files, so that the mark cannot be vouched for.
    problem: str = ""
    #: The team's name, if this is a team's work.
    group: str = ""

    @property
    def marks(self) -> SubmissionMarks | None:
        """The attempt that counts. None where the student has no mark."""
        has_mark = self.mark and self.state in ("graded", "open", "outdated")
        return self.mark.counted if self.mark and has_mark else None

    @property
    def records(self) -> list[NotebookRecord]:
        """What grading found in each notebook, also where that leaves no mark."""
        return [each.record for each in self.mark.counted.notebooks.values()] if self.mark else []

    @property
    def needs_grading(self) -> bool:
        return self.state in ("outdated", "not graded")

    @property
    def doubts(self) -> list[Doubt]:
        """What needs a person. There is none about work that has to be graded first."""
        return self.mark.doubts() if self.mark and not self.needs_grading else []

    @property
    def stamp(self) -> str:
        """Changes with anything that a feedback page says of the mark."""
        return digest([repr((self.state, self.mark))])


@dataclass(frozen=True)
class ClassStatus:
    book: Book
    now: datetime
    #: By id, sorted: those under whose id work is filed, or would be. Their team-mates are in `fellows`.
    students: dict[str, Status]
    #: By id: those whose team's work is under another member's id. Each has that member's status.
    fellows: dict[str, Status] = field(default_factory=dict)
    #: The questions on which the class's answers hold marks back.
    holds: dict[Cell, Hold] = field(default_factory=dict)
    problem: str = ""

    @cached_property
    def everyone(self) -> dict[str, Status]:
        """Who is owed a mark, where `students` says what there is to grade and review."""
        return dict(sorted((self.students | self.fellows).items()))

    @cached_property
    def is_anonymous(self) -> bool:
        return any(map(is_pseudonym, self.students))

    def holder(self, student: str) -> str:
        """The id under which this student's work, verdicts and feedback are filed."""
        return self.book.holder(student) if student in self.fellows else student

    @property
    def handed_in(self) -> list[str]:
        return [student for student, status in self.students.items() if status.state != "no submission"]

    def is_past_due(self, student: str) -> bool:
        return not lateness.is_open(self.book, student, self.now)

    def results_wait(self, student: str) -> bool:
        return timetable.results_wait(self.book, student, self.now)

    def having(self, state: State) -> list[str]:
        return [student for student, status in self.students.items() if status.state == state]

    def to_grade(self, state: State) -> list[str]:
        """Those for whom grading is all that it takes."""
        return [each for each in self.having(state) if not (self.problem or self.students[each].problem)]

    def doubts(self) -> Iterator[Doubt]:
        """The one list of what needs a person."""
        for status in self.students.values():
            yield from status.doubts

    @cached_property
    def sitting(self) -> list[str]:
        return [student for student, status in self.students.items() if status.problem == STILL_SITTING]

    def problems(self) -> list[str]:
        found = {student: status.problem for student, status in self.students.items()}
        own = [f"{student}: {each}" for student, each in found.items() if each not in ("", STILL_SITTING)]
        return [f"No mark is final. {self.problem}", *own] if self.problem else own


def class_status(book: Book, outlook: Outlook) -> ClassStatus:
    # Skip pseudonyms left by another assignment's anonymous marking.
    named = {student for student in book.people if not is_pseudonym(student)}
    enrolled = set(outlook.anonymous_class) or named
    # Work that was refused, and has since been taken away, leaves nothing to mark.
    marked = (each for each in book.attempts if not _is_only_refused(book, each))
    with_work = {*outlook.handed_in, *marked}.difference(outlook.excluded)
    teams = {holder: team for holder, team in book.in_force.teams.items() if holder in with_work}
    fellows = {member for holder, team in teams.items() for member in team.members if member != holder}
    fellows.difference_update(outlook.excluded)
    ids = sorted((enrolled | with_work).difference(outlook.excluded, fellows))

    marks, problems, to_grade = {}, {}, set()
    for student in with_work - fellows:
        try:
            if mark := mark_of(book, student):
                marks[student] = mark
            if outlook.needs_grading(student, mark):
                to_grade.add(student)
        except (CourseError, OSError) as error:
            problems[student] = str(error)
    holds = find_holds(book, marks, _to_come(book, outlook, [each for each in ids if each not in marks]))

    students = {}
    for student in ids:
        mark = held(student, marks[student], holds) if student in marks else None
        unsure = bool(outlook.problem) or student in problems or student in to_grade
        state = _state(book, mark, student in with_work, unsure)
        group = teams[student].name if student in teams else ""
        students[student] = Status(book.person(student), state, mark, problems.get(student, ""), group)
    shared = {each: replace(students[book.holder(each)], person=book.person(each)) for each in fellows}
    return ClassStatus(book, outlook.now, students, shared, holds, outlook.problem)


def _is_only_refused(book: Book, student: str) -> bool:
    notebooks = (each for attempt in book.attempts[student] for each in attempt.verdict.notebooks.values())
    return all(each.record.refused for each in notebooks) and not book.in_force.students[student].scores


def _to_come(book: Book, outlook: Outlook, unmarked: list[str]) -> int | None:
    """How many more answers the witness can expect. None if there is no class list to tell."""
    has_list = bool(unmarked) or any(person.name or person.email for person in book.people.values())
    if not has_list and book.due and outlook.now <= book.due:
        return None
    return sum(each in outlook.handed_in or lateness.is_open(book, each, outlook.now) for each in unmarked)


def _state(book: Book, mark: Mark | None, has_work: bool, unsure: bool) -> State:
    if mark is None:
        return "not graded" if has_work else "no submission"
    outdated = unsure or awaits_grading(book, mark)
    if mark.counted.refused:
        return "not graded" if outdated else "refused"
    if outdated:
        return "outdated"
    return "open" if mark.doubts() else "graded"


def awaits_grading(book: Book, mark: Mark) -> bool:
    """Whether a decision has been made that only grading can carry out."""
    followed = all(follows_decisions(book, attempt) for attempt in mark.attempts)
    return not (followed and own_penalties_hold(mark.latest))
