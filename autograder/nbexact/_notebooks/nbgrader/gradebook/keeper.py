"""Open a book in nbgrader's database. Reading writes nothing, and a change is one transaction."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from nbgrader import api
from sqlalchemy import Connection, select
from sqlalchemy.exc import OperationalError

from nbexact._book import lateness
from nbexact._book.book import Book, LatePolicy
from nbexact._book.facts import Attempt, Person
from nbexact._book.scoring import mark_of
from nbexact._book.store import Store, decode, encode
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.balance import read_picks
from nbexact._notebooks.nbgrader.gradebook.cells import graded_cells
from nbexact._notebooks.nbgrader.gradebook.edits import take_in
from nbexact._notebooks.nbgrader.gradebook.entries import Entries, Entry
from nbexact._notebooks.nbgrader.gradebook.image import image_of
from nbexact._notebooks.nbgrader.gradebook.migration import migrate
from nbexact._notebooks.nbgrader.late_policy import late_policy
from nbexact._notebooks.nbgrader.typed_files import handed_in_at


@dataclass(frozen=True)
class _Opened:
    """A book with the formgrader's edits taken in, and what the database held when it was read."""

    book: Book
    is_new: bool
    attempts: dict[str, list[Attempt]]
    decisions: int
    entries: dict[str, Entry]
    images: dict[str, Entry]

    def changed_attempts(self) -> dict[str, list[Attempt]]:
        now = self.book.attempts
        return {
            each: now.get(each, [])
            for each in {*now, *self.attempts}
            if now.get(each) != self.attempts.get(each)
        }

    def new_images(self) -> dict[str, Entry | None]:
        """Those that differ from what is stored, or from what nbgrader's tables hold."""
        differing = {}
        for student in sorted({*self.book.attempts, *self.entries, *self.images}):
            found = self.entries.get(student)
            image = image_of(self.book, student, found)
            if image != self.images.get(student) or _with_own_flags(image, found, image) != found:
                differing[student] = image
        return differing


def _with_own_flags(image: Entry | None, found: Entry | None, last: Entry | None) -> Entry | None:
    """A flag that a person put on a notebook stays. Ours is the one that the last image had."""
    if image is None or found is None:
        return image
    pages = dict(image.pages)
    for name, page in found.pages.items():
        ours = last is not None and name in last.pages and last.pages[name].flagged
        if page.flagged and not ours and name in pages:
            pages[name] = replace(pages[name], flagged=True)
    return replace(image, pages=pages)


class BookKeeper:
    def __init__(self, course: Course, gradebook: api.Gradebook, name: str) -> None:
        self._course, self._gradebook, self._name = course, gradebook, name
        found = gradebook.find_assignment(name)
        self._key: str = found.id
        self._notebooks = tuple(notebook.name for notebook in found.notebooks)
        self._cells = graded_cells(found, course.released(name))
        self._picks = tuple(pick for notebook in found.notebooks for pick in read_picks(notebook))
        self.entries = Entries(found)
        # Ends nbgrader's own transaction, so that nobody waits for it.
        gradebook.db.commit()

    def read(self, students: Collection[str] | None = None) -> Book:
        """The book as it is now, with the attempts of these students or of all."""
        return self._read(students, self._policy).book

    def read_in_step(self, students: Collection[str] | None = None) -> Book:
        """As `read`, after bringing nbgrader's tables up to date, if they are not and can be written."""
        opened = self._read(students, self._policy)
        taken_in = len(opened.book.decisions) > opened.decisions or opened.changed_attempts()
        # A late penalty plugin that fails is for the status to report.
        with suppress(OperationalError, lateness.PluginFailed):
            if taken_in or opened.new_images():
                with self.change(students) as book:
                    return book
        return opened.book

    @contextmanager
    def change(self, students: Collection[str] | None = None) -> Iterator[Book]:
        """What the block adds to the book is stored with its image in nbgrader's tables, or nothing is."""
        policy = self._policy
        with self._gradebook.engine.begin() as connection:
            take_turn(connection)
            opened = self._open(connection, students, policy, lock=True)
            self._opened = opened
            due = opened.book.due
            yield opened.book
            if opened.book.due != due:
                row = api.Assignment.__table__.update().where(api.Assignment.id == self._key)
                connection.execute(row.values(duedate=opened.book.due))
            for student in opened.entries.keys() & (opened.attempts.keys() - opened.book.attempts.keys()):
                self.entries.remove(connection, student)
                del opened.entries[student]
            store, images = Store(connection, self._key), opened.new_images()
            if opened.is_new:
                store.create()
            store.add_decisions(opened.book.decisions[opened.decisions :])
            store.put_attempts(opened.changed_attempts())
            store.put_images({student: encode(image) if image else None for student, image in images.items()})
            wanted = {
                student: entry
                for student, image in images.items()
                if (entry := _with_own_flags(image, opened.entries.get(student), opened.images.get(student)))
            }
            self.entries.write(connection, opened.entries, wanted)

    def penalties_put(self, student: str) -> dict[str, float]:
        """During a change: by notebook, the late penalties that another program has put in place of ours."""
        found, image = self._opened.entries.get(student, Entry()), self._opened.images.get(student, Entry())
        ours = {name: page.penalty for name, page in image.pages.items()}
        return {
            name: page.penalty or 0.0 for name, page in found.pages.items() if page.penalty != ours.get(name)
        }

    def _read(self, students: Collection[str] | None, policy: LatePolicy) -> _Opened:
        with self._gradebook.engine.connect() as connection:
            # All the queries must see the same moment, or a grader's commit would look like an edit.
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            return self._open(connection, students, policy, lock=False)

    def _open(
        self, connection: Connection, students: Collection[str] | None, policy: LatePolicy, lock: bool
    ) -> _Opened:
        rows = Store(connection, self._key).read(students)
        entries = self.entries.read(connection, students if rows else None, lock)
        due = connection.scalar(select(api.Assignment.duedate).where(api.Assignment.id == self._key))
        people = read_people(connection, students if rows else None)
        if not lock:
            connection.rollback()

        book = Book(self._name, due, self._notebooks, self._cells, people, language=self._course.language)
        book.picks = self._picks
        if rows is None:
            migrate(self._course, book, entries)
            opened = _Opened(book, True, {}, 0, entries, {})
        else:
            book.attempts, book.decisions = rows.decoded()
            images = {student: decode(data, Entry) for student, data in rows.images.items()}
            opened = _Opened(book, False, dict(book.attempts), len(book.decisions), entries, images)
            for student in sorted({*entries, *images}):
                take_in(book, student, entries.get(student), images.get(student))
        book.policy = policy
        return opened

    @cached_property
    def _policy(self) -> LatePolicy:
        policy = late_policy(self._course, self._name)
        if not (policy.free_days and policy.penalty):
            return policy
        dated = [(each.duedate, each.name) for each in self._gradebook.assignments if each.duedate]
        for due, name in sorted(dated):
            if name == self._name:
                break
            policy = BookKeeper(self._course, self._gradebook, name)._spend_free_days(due, policy)
        return policy

    def _spend_free_days(self, due: datetime, policy: LatePolicy) -> LatePolicy:
        """The policy as this assignment leaves it. The attempt that counts spends, or one still to grade."""
        course, name = self._course, self._name
        times = {student: handed_in_at(course, name, student) for student in course.students(name)}
        late = {student: time for student, time in times.items() if time and time > due}
        book, spent = self._read(late, policy).book, Counter[str]()
        called_late = {student for student, own in book.in_force.students.items() if own.called_late}
        if called_late - late.keys():
            book = self._read({*late, *called_late}, policy).book
        for student, time in late.items():
            mark = mark_of(book, student)
            if mark and mark.latest.attempt.time == time:
                days = mark.counted.free_days
            else:
                days = lateness.free_days_used(book, student, lateness.seconds_late(book, student, time))
            if book.holder(student) == student:
                spent.update(dict.fromkeys(book.team(student) or (student,), days))
        return replace(policy, spent=policy.spent + spent, earlier=(*policy.earlier, book))


def take_turn(connection: Connection) -> None:
    """Wait for whoever is changing the database, and make the others wait until this transaction ends."""
    courses = api.Course.__table__
    connection.execute(courses.update().values(id=courses.c.id))


def read_people(connection: Connection, students: Collection[str] | None = None) -> dict[str, Person]:
    table = api.Student.__table__
    query = select(*table.c["id", "first_name", "last_name", "email", "lms_user_id"])
    rows = connection.execute(query if students is None else query.where(table.c.id.in_(students)))
    return {row.id: Person(*(value or "" for value in row)) for row in rows}


@contextmanager
def keeping(course: Course, name: str) -> Iterator[BookKeeper]:
    with course.gradebook(name) as gradebook:
        yield BookKeeper(course, gradebook, name)


def read_book(course: Course, name: str) -> Book:
    with keeping(course, name) as keeper:
        return keeper.read()


@contextmanager
def changing(course: Course, name: str) -> Iterator[Book]:
    with keeping(course, name) as keeper, keeper.change() as book:
        yield book
