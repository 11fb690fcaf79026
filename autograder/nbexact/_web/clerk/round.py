"""One round of the clerk's: collect what is ripe, grade what needs it, and publish marks and feedback."""

import gc
import os
import threading
import traceback
from collections.abc import Iterator, Mapping
from datetime import datetime

from nbgrader.converters import Autograde
from sqlalchemy import Engine

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Sitting
from nbexact._book.sitting_store import sittings
from nbexact._book.status import ClassStatus, Status
from nbexact._book.uploads import last_uploads
from nbexact._clock import cores
from nbexact._errors import AuthorError, CourseError
from nbexact._notebooks.grading.run import grade_students
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import keeping
from nbexact._notebooks.nbgrader.sharing import shared_with_graders
from nbexact._notebooks.nbgrader.site_collecting import collect_site
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._pages.disclosure import Notebook, read_cells
from nbexact._pages.titles import own_titles, question_titles
from nbexact._reports.solutions import record_sent
from nbexact._student.layout import check_id
from nbexact._web.clerk import basis, lifeline, ripeness
from nbexact._web.clerk.feedback_pages import FeedbackPages
from nbexact._web.site import published
from nbexact._web.site.published import Published, QuestionScore

#: How many of a round's problems are told.
_TOLD = 10
#: A decision that is made during grading may call for grading again, which is done this often at most.
_PASSES = 2


class Round:
    def __init__(self, course: Course, site: Engine, name: str) -> None:
        self._course, self._site, self._name = course, site, name
        #: One core is left to the server.
        self._jobs = max(1, cores() - 1)
        self._problems: list[str] = []
        self._failed: set[str] = set()
        self._sittings: dict[str, Sitting] = {}

    def run(self) -> None:
        collected = self._collect()
        status, seen = self._grade_all(collected)
        if status.problem:
            self._problems.append(status.problem)
        # Until a test is over, a student's problem is that they are sitting it.
        if not timetable.is_sealed(status.book, status.now):
            self._problems += [
                f"{each}: {own.problem}" for each, own in status.students.items() if own.problem
            ]

        pages = FeedbackPages(self._course, status)
        rows = pages.joined(self._rows(status, collected))
        self._publish(rows, basis=seen, decisions=len(status.book.decisions))
        # Marks do not wait for the pages, which take longer.
        self._problems += pages.write(rows, self._jobs)
        rows = pages.joined(rows)
        self._publish(rows, trouble=" ".join(self._problems[:_TOLD]))
        pages.remove_others(rows)

    def _collect(self) -> dict[str, datetime | None]:
        """Returns, by student, the last change of theirs that has been collected."""
        course, name = self._course, self._name
        with keeping(course, name) as keeper:
            book = keeper.read_in_step()
        if course.settings.show_solutions and timetable.is_over(book, utc_now()):
            record_sent(course, name, by="show_solutions")
        with self._site.connect() as connection:
            before = {student: row.collected for student, row in published.stored(connection, name).items()}
            self._sittings = {each.student: each for each in sittings(connection, name)}
            ready = ripeness.ripe(book, self._sittings.values(), last_uploads(connection, name), utc_now())
        collected = before | ready
        # A new deadline changes how even the same answers are collected.
        collect_site(course, name, {each for each in self._sittings if self._is_at_rest(each, collected)})
        return collected

    def _grade_all(self, collected: Mapping[str, datetime | None]) -> tuple[ClassStatus, str]:
        """Returns the status and its basis, which is empty if more came to grade than a round takes."""
        course, name = self._course, self._name
        for passes_left in reversed(range(_PASSES + 1)):
            # Taken before the status is read, so that whatever happens from now on calls for another round.
            seen = basis.basis(
                self._sign_of_book(), basis.of_authored(course, name), basis.of_handed_in(course, name)
            )
            status, able = read_status(course, name), set(course.students(name)) - self._failed
            waiting = [*status.to_grade("not graded"), *status.to_grade("outdated")]
            students = [each for each in waiting if each in able and self._is_at_rest(each, collected)]
            if not students:
                return status, seen
            if passes_left:
                self._grade(students)
        return status, ""

    def _is_at_rest(self, student: str, collected: Mapping[str, datetime | None]) -> bool:
        """Someone who is still typing is graded when they have stopped."""
        sitting = self._sittings.get(student)
        return sitting is None or sitting.changed == collected.get(student)

    def _sign_of_book(self) -> str:
        with self._course.gradebook(self._name) as gradebook, gradebook.engine.connect() as connection:
            return basis.of_books(connection)[self._name]

    def _grade(self, students: list[str]) -> None:
        converter = Autograde(coursedir=self._course.narrowed(self._name), parent=self._course.parent)
        folders = {student: self._course.submitted(self._name, student) for student in students}
        before = {student: basis.stamp([folder]) for student, folder in folders.items()}
        try:
            for each in grade_students(converter, self._name, students, self._jobs, as_clerk=True):
                # A student who has handed in again meanwhile is nothing to tell staff of.
                if each.problems and basis.stamp([folders[each.student]]) == before[each.student]:
                    self._problems += [f"{each.student}: {problem}" for problem in each.problems]
                    self._failed.add(each.student)
        except (AuthorError, CourseError, OSError) as error:
            self._failed.update(students)
            self._problems.append(str(error))

    def _rows(self, status: ClassStatus, collected: Mapping[str, datetime | None]) -> dict[str, Published]:
        book, rows = status.book, {}
        folder, remedy = self._course.released(self._name), "Release the assignment again."
        released = {name: read_cells(folder / f"{name}.ipynb", remedy) for name in book.notebooks}
        titles = {name: question_titles(each) for name, each in released.items()}
        for student in sorted({*status.everyone, *self._sittings}):
            # Someone who is left out of the marks may still have typed something.
            own = status.everyone.get(student) or Status(book.person(student), "no submission")
            visible, awaited = ripeness.standing(book, student, self._sittings, status.now)
            rows[student] = Published(
                student,
                own.state,
                own.marks.score if own.marks else None,
                book.maximum,
                own.marks.late_penalty if own.marks else 0.0,
                own.marks.timestamp if own.marks else None,
                tuple(_questions(own, released, titles)),
                visible,
                awaited,
                collected.get(book.holder(student)),
            )
        return rows

    def _publish(self, rows: Mapping[str, Published], **noted: object) -> None:
        with self._site.begin() as connection:
            published.publish(connection, self._name, rows)
            published.note_round(connection, self._name, **noted)


def _questions(
    own: Status, released: Mapping[str, Notebook], titles: Mapping[str, dict[str, str]]
) -> Iterator[QuestionScore]:
    for name, notebook in own.marks.notebooks.items() if own.marks else ():
        exercises = {
            check_id(each.name, part.name): each.name
            for each in notebook.record.exercises
            for part in each.parts
        }
        variants = {each.name: each.variant for each in notebook.record.exercises}
        asked = titles[name] | own_titles((cell["source"] for cell in released[name]["cells"]), variants)
        for cell, mark in notebook.cells.items():
            title, exercise = asked.get(cell, ""), exercises.get(cell, "")
            yield QuestionScore(name, cell, title, exercise, mark.score, mark.cell.maximum, bool(mark.waits))


def _end_with_clerk() -> None:
    lifeline.is_cut(None)
    os._exit(1)


def main(*names: str) -> None:
    """One assignment's failure stops no other."""
    gc.set_threshold(50_000)
    threading.Thread(target=_end_with_clerk, daemon=True).start()
    course = Course.open()
    with shared_with_graders(course), site_database(course) as site:
        for name in names:
            try:
                with course.grading(name):
                    Round(course, site, name).run()
            except Exception as error:
                is_told = isinstance(error, AuthorError | CourseError | OSError)
                if not is_told:
                    traceback.print_exc()
                with site.begin() as connection:
                    published.note_trouble(connection, name, str(error) if is_told else repr(error))
