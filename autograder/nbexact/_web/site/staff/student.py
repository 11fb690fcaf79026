"""One student's page for staff: what they typed, their time, and their link."""

from nbexact._book.book import Book
from nbexact._book.facts import Person
from nbexact._book.sitting_store import SittingStore
from nbexact._exercise.pool import read_frozen
from nbexact._notebooks.nbgrader.site_database import setting
from nbexact._notebooks.submission.outline import Outline
from nbexact._pages.titles import own_titles
from nbexact._web.desk.desk import Declined, Paper, alias_of, questions_in
from nbexact._web.desk.page import NoSuchPage, Reply, redirect
from nbexact._web.site import accounts, answering
from nbexact._web.site.staff import progress
from nbexact._web.site.staff.page import StaffPage


class StudentRecordPage(StaffPage):
    def _person(self, book: Book, student: str) -> Person:
        """Staff have no such page, so that none can take another's link."""
        with self.connection() as connection:
            people = {each.id: each for each in progress.students(self.course, connection, book)}
        if student not in people:
            raise NoSuchPage
        return people[student]

    def show(self, name: str, student: str, link: str = "") -> Reply:
        book = self.book(name)
        person, holder, outline = self._person(book, student), book.holder(student), self.outline(name)
        with self.connection() as connection:
            sitting = SittingStore(connection, name, holder).read()
            marks = progress.results(self.course, connection, book)
        return self.staff_page(
            "student",
            book=book,
            row=progress.progress(book, person, {holder: sitting}, marks),
            fields=outline.fields_for(holder).values() if book.in_force.schedule else (),
            titles=self._titles(book, outline, holder),
            alias="" if self.hides_names(name) else alias_of(name, Paper(holder)),
            link=link,
        )

    def _titles(self, book: Book, outline: Outline, student: str) -> dict[str, str]:
        """By the id of a question: what this student was asked."""
        titles = {key: each.title for key, each in questions_in(outline.templates, book).items()}
        for template in (each for each in outline.templates if each.exercises):
            pools = read_frozen(self.course.frozen(book.assignment, template.name))
            variants = {name: pool.position(name, student) for name, pool in pools.items()}
            own = own_titles((slot.released for slot in template.slots), variants)
            titles |= {f"{template.name}/{cell}": title for cell, title in own.items()}
        return titles

    def act(self, name: str, student: str) -> Reply:
        book, action = self.book(name), self.form.text("action")
        self._person(book, student)
        if action == "renew":
            return self.show(name, student, self._renewed_link(student))
        if action == "reopen":
            with self.connection() as connection:
                answering.reopen(connection, book, book.holder(student))
        else:
            self.change_time(name, [student])
        return redirect(self.staff_address("work", name, "student", student) + "?saved=1")

    def _renewed_link(self, student: str) -> str:
        with self.connection() as connection:
            address = setting(connection, "url")
            if not address:
                raise Declined("staff.no_address")
            accounts.renew(connection, student, staff=False)
            return accounts.admit(connection, student).link(address)
