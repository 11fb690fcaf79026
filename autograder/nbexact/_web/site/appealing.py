"""The page on which a student questions the mark of a part, and reads the reply."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from nbexact._book import appeals
from nbexact._book.book import Book
from nbexact._book.decisions import Appealed, Signature
from nbexact._book.sitting import field_id
from nbexact._catalogue import say
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import keeping
from nbexact._web.refusal import Refused
from nbexact._web.site import published
from nbexact._web.site.request import SiteHandler

#: The gradebook may keep a change waiting, and then none of the site's other threads waits with it.
_GRADEBOOK = ThreadPoolExecutor(1)
#: What PostgreSQL cannot store, and what would disguise a text.
_CONTROLS = re.compile("[\0-\b\v-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def _read(course: Course, name: str) -> Book:
    with keeping(course, name) as keeper:
        return keeper.read(students=())


def _record(course: Course, name: str, asked: Appealed, by: str) -> appeals.Obstacle | None:
    """It changes no mark, so it needs no lock but the transaction's."""
    with keeping(course, name) as keeper, keeper.change(students=()) as book:
        obstacle = appeals.obstacle(book, asked)
        if not obstacle:
            book.decide("appeal", Signature.now(by), [asked])
    return obstacle


class AppealHandler(SiteHandler):
    """It is always about the work of whoever is asking, or of their team."""

    #: A form spells a character with up to twelve bytes.
    body_bytes = 100_000

    async def _mark(self, book: Book) -> published.Published | None:
        """None until they may see results."""
        mark = await self.site.read(published.own, book, self.user.id)
        return mark if mark.visible else None

    async def show(self, name: str) -> None:
        book = self.opened(name).book
        # The site's own copy of the book may be a second behind what they have just sent.
        if self.get_query_argument("sent", ""):
            async with self.site.gate.admitted("", f"{self.user.id} appeals"):
                book = await asyncio.wrap_future(_GRADEBOOK.submit(_read, self.site.course, name))
        self._page(book, await self._mark(book))

    async def act(self, name: str) -> None:
        book = self.opened(name).book
        mark = await self._mark(book)
        if not (mark and mark.shown):
            raise Refused("closed")
        key = self.get_body_argument("part", "")
        part = next((each for each in mark.questions if field_id(each.notebook, each.cell) == key), None)
        if not part:
            raise Refused("unknown")
        text = _CONTROLS.sub("", self.get_body_argument("text", "")).strip()
        asked = Appealed(book.holder(self.user.id), part.notebook, part.cell, text)
        obstacle = appeals.obstacle(book, asked)
        if not obstacle:
            async with self.site.gate.admitted("", f"{self.user.id} appeals"):
                recording = _GRADEBOOK.submit(_record, self.site.course, name, asked, self.user.id)
                obstacle = await asyncio.wrap_future(recording)
        if obstacle:
            self.set_status(409)
            self._page(book, mark, obstacle, asked)
        else:
            self.redirect(self.address("appeal", name) + "?sent=1", status=303)

    def _page(
        self, book: Book, mark: published.Published | None, obstacle: str = "", draft: Appealed | None = None
    ) -> None:
        """A draft that was turned down is shown again, so that it is not lost."""
        holder = book.holder(self.user.id)
        self.page(
            "appeal",
            name=book.assignment,
            mark=mark,
            appeals=appeals.appeals_of(book, holder) if mark else [],
            left=appeals.appeals_left(book, holder),
            longest=appeals.LONGEST,
            trouble=obstacle and say(f"appeal.{obstacle}", longest=appeals.LONGEST, most=appeals.MOST),
            draft=draft,
            field_id=field_id,
        )
