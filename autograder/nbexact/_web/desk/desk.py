"""All that the desk knows of an assignment at one moment."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout
from nbgrader.api import Gradebook

from nbexact._book.appeals import appeals_of
from nbexact._book.book import Book
from nbexact._book.facts import GradedCell
from nbexact._book.in_force import Appeal
from nbexact._book.marks import CellMark, Mark, NotebookMarks, SubmissionMarks
from nbexact._book.people import Directory
from nbexact._book.rubrics import Rubric
from nbexact._catalogue import Text, say
from nbexact._digests import digest
from nbexact._notebooks.grading.status import quick_status
from nbexact._notebooks.nbgrader.attempt_files import folders_of
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.nbgrader.sharing import shared_with_graders
from nbexact._notebooks.submission.template import Template
from nbexact._pages.titles import question_titles
from nbexact._records import NotebookRecord, PartRecord


class Declined(Exception):
    """A request that changed nothing, with the entry that says why: by default, one of `desk.toml`."""

    def __init__(self, key: str, **fields: object) -> None:
        self.text: Text = say(key if "." in key else f"desk.{key}", **fields)
        super().__init__(self.text["en"])


class Paper(NamedTuple):
    """One attempt to mark: a student's latest, or an earlier one that is a floor for it."""

    student: str
    #: The id of the earlier attempt.
    earlier: str = ""


class Place(NamedTuple):
    paper: Paper
    notebook: str
    #: A grade id.
    cell: str


@dataclass(frozen=True)
class Question:
    """A cell that carries points, with what it asks."""

    graded: GradedCell
    #: Markdown.
    prompt: str
    #: The exercise that it is a part of, if any.
    exercise: str
    #: What it asks, in one line of Markdown.
    title: str

    @property
    def notebook(self) -> str:
        return self.graded.notebook

    @property
    def cell(self) -> str:
        return self.graded.name

    @property
    def maximum(self) -> float:
        return self.graded.maximum

    @property
    def written(self) -> bool:
        return self.graded.manual

    @property
    def id(self) -> str:
        return f"{self.notebook}/{self.cell}"

    @property
    def key(self) -> str:
        """For addresses."""
        return digest([self.id])[:12]

    def of(self, paper: Paper) -> Place:
        return Place(paper, self.notebook, self.cell)


def _questions(template: Template, book: Book) -> Iterator[Question]:
    cells = {cell.name: cell for cell in book.cells if cell.notebook == template.name}
    released = [
        {"cell_type": s.cell_type, "source": s.released, "metadata": s.metadata} for s in template.slots
    ]
    titles = question_titles({"cells": released})
    last_text, asked = "", ""
    for slot in template.slots:
        cell = cells.get(slot.grade_id or "")
        if slot.cell_type == "markdown" and not slot.answer:
            last_text = slot.released
        if slot.answer or (cell and cell.manual):
            asked, last_text = last_text, ""
        if cell:
            yield Question(cell, asked, slot.part[0] if slot.part else "", titles.get(cell.name, ""))


def questions_in(templates: Iterable[Template], book: Book) -> dict[str, Question]:
    return {question.id: question for template in templates for question in _questions(template, book)}


def alias_of(assignment: str, paper: Paper) -> str:
    """Pages and addresses know a paper by this."""
    return digest([assignment, paper.student, paper.earlier])[:12]


class Desk:
    def __init__(self, course: Course, gradebook: Gradebook, keeper: BookKeeper, book: Book) -> None:
        self.course, self.name, self.book = course, book.assignment, book
        self.status = quick_status(course, book)
        self.templates = {each.name: each for each in read_templates(course, gradebook, self.name)}
        self.questions = questions_in(self.templates.values(), book)
        #: By student and notebook: the formgrader shows it at `formgrader/submissions/<key>`.
        self.formgrader_keys = keeper.entries.page_keys
        self._marks: dict[str, Mark] = {
            each: own.mark for each, own in self.status.students.items() if own.mark
        }
        self._papers: dict[Paper, SubmissionMarks] = {}
        for student, mark in self._marks.items():
            self._papers[Paper(student)] = mark.latest
            for marks in mark.earlier:
                self._papers[Paper(student, marks.attempt.id)] = marks
        #: By alias, whose order says nothing of the students' names.
        self.papers = dict(sorted((self.alias(paper), paper) for paper in self._papers))

    def alias(self, paper: Paper) -> str:
        return alias_of(self.name, paper)

    @cached_property
    def graded(self) -> list[Paper]:
        """The papers that can be decided on. The others have to be graded first."""
        return [each for each in self.papers.values() if not self.status.students[each.student].needs_grading]

    @cached_property
    def current(self) -> list[Paper]:
        """Less the overtaken ones. Nothing waits in those, but accepting an answer may bring one back."""
        return [each for each in self.graded if not (each.earlier and self._is_overtaken(each))]

    def _is_overtaken(self, paper: Paper) -> bool:
        return all(each.attempt.id != paper.earlier for each in self._marks[paper.student].deciding)

    def papers_of(self, student: str) -> list[Paper]:
        """The latest first."""
        return [each for each in self._papers if each.student == student]

    @cached_property
    def directory(self) -> Directory:
        return Directory(own.person for own in self.status.everyone.values())

    def counted(self, student: str) -> Paper:
        """The paper that gives the student's mark."""
        mark = self._marks.get(student)
        if mark is None or mark.counted is mark.latest:
            return Paper(student)
        return Paper(student, mark.counted.attempt.id)

    def appeals(self, place: Place) -> list[Appeal]:
        own = appeals_of(self.book, place.paper.student)
        return [each for each in own if each.cell == (place.notebook, place.cell)]

    def question(self, place: Place) -> Question:
        return self.questions[f"{place.notebook}/{place.cell}"]

    def questions_of(self, notebook: str) -> list[Question]:
        return [question for question in self.questions.values() if question.notebook == notebook]

    def was_asked(self, paper: Paper, question: Question) -> bool:
        """False for a part of an exercise that the student was not given."""
        return question.cell in self.notebook(paper, question.notebook).cells

    def worth(self, cases: Iterable[list[Place]]) -> float | None:
        """The points of each of these cases, if they all have the same."""
        totals = {round(fsum(self.question(place).maximum for place in places), 6) for places in cases}
        return totals.pop() if len(totals) == 1 else None

    def rubric(self, question: Question) -> Rubric:
        return self.book.in_force.rubrics.get((question.notebook, question.cell), Rubric())

    def marks(self, paper: Paper) -> SubmissionMarks:
        return self._papers[paper]

    def notebook(self, paper: Paper, name: str) -> NotebookMarks:
        return self._papers[paper].notebooks[name]

    def record(self, paper: Paper, notebook: str) -> NotebookRecord:
        return self.notebook(paper, notebook).record

    def mark(self, place: Place) -> CellMark:
        return self.notebook(place.paper, place.notebook).cells[place.cell]

    def part(self, place: Place) -> PartRecord | None:
        return dict(self.record(place.paper, place.notebook).parts()).get(place.cell)

    def comment(self, place: Place) -> str:
        """All that the student reads beside this answer."""
        comments = self.notebook(place.paper, place.notebook).comments
        return comments.get(self.question(place).graded.commented or "", "")

    def folders(self, paper: Paper, notebook: str) -> tuple[Path, Path]:
        """Of what was handed in, and of what was graded."""
        return folders_of(self.course, self.name, self._marks[paper.student], self.marks(paper), notebook)

    def seen(self, places: list[Place]) -> str:
        """Changes when somebody else has marked these cells, but not when a rubric's points change."""
        facts: list[object] = []
        for place in places:
            marks, mark = self.notebook(place.paper, place.notebook), self.mark(place)
            typed = self.book.in_force.students[place.paper.student].comments
            facts += [
                place,
                marks.shown(place.cell),
                mark.auto_score,
                mark.waits,
                mark.given and mark.given[1],
            ]
            facts += [
                marks.doubts,
                typed.get((place.notebook, mark.cell.commented or "")),
                self.appeals(place),
            ]
        return digest(map(repr, facts))[:12]


@contextmanager
def reading(course: Course, name: str) -> Iterator[Desk]:
    with course.gradebook(name) as gradebook:
        keeper = BookKeeper(course, gradebook, name)
        yield Desk(course, gradebook, keeper, keeper.read())


@contextmanager
def writing(course: Course, name: str) -> Iterator[Desk]:
    """What the block decides is stored when it ends well. It waits for the lock that grading takes."""
    try:
        with course.gradebook(name) as gradebook, shared_with_graders(course), course.lock(name, 3):
            keeper = BookKeeper(course, gradebook, name)
            with keeper.change() as book:
                yield Desk(course, gradebook, keeper, book)
    except Timeout:
        raise Declined("busy") from None
