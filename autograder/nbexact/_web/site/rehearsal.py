"""Staff try an assignment on the students' own page, at any time, and hand nothing in."""

from dataclasses import dataclass, replace

from msgspec import structs

from nbexact._book.book import Book
from nbexact._book.decisions import Signature
from nbexact._book.sitting_store import SittingStore
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.request import SiteHandler

#: What staff type is stored under the assignment's name with this in front. No assignment's name starts so.
_APART = "."


@dataclass(frozen=True)
class Rehearsal(SiteAssignment):
    """The assignment with no dates, and with a book of its own."""

    @classmethod
    def of(cls, real: SiteAssignment) -> "Rehearsal":
        schedule = structs.replace(real.schedule, opens=None)
        book = Book(_APART + real.name, None, real.book.notebooks, real.book.cells, picks=real.book.picks)
        book.decide("schedule", Signature.now(""), [schedule])
        return cls(**vars(replace(real, book=book, schedule=schedule)))

    @property
    def name(self) -> str:
        return self.book.assignment.removeprefix(_APART)


class StartAgain(SiteHandler):
    access = "staff"

    async def act(self, name: str) -> None:
        apart, person = _APART + self.assignment(name).name, self.user.id
        await self.site.write(lambda connection: SittingStore(connection, apart, person).clear())
        self.redirect(self.address("work", name), status=303)
