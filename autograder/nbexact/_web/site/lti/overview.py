"""The staff's page on the LMS: which marks have not arrived and why, and who must be confirmed."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from nbexact._book.book import Book
from nbexact._lms.lti.deliveries import deliveries, put_deliveries
from nbexact._lms.lti.members import members
from nbexact._web.refusal import Refused
from nbexact._web.site.lti import standing
from nbexact._web.site.lti.lms import nudge
from nbexact._web.site.lti.request import LtiHandler
from nbexact._web.site.lti.standing import Destination, Missing


@dataclass(frozen=True)
class _Section:
    assignment: str
    #: None if the LMS has no column for it.
    destination: Destination | None
    final: int
    missing: list[Missing]


def _gather(connection: Connection, books: dict[str, Book]) -> dict[str, object]:
    report, everyone = standing.read_report(connection), members(connection).values()
    users, sections = standing.users_of(everyone), []
    for name, book in sorted(books.items()):
        marks = standing.final_marks(connection, book)
        places = [each for each in report.destinations if each.assignment == name]
        for place in places:
            sections.append(
                _Section(name, place, len(marks), standing.missing(connection, place.url, marks, users))
            )
        if not places:
            sections.append(_Section(name, None, len(marks), []))
    unconfirmed = [each for each in everyone if not each.person]
    return {
        "troubles": report.troubles,
        "sections": sections,
        "unconfirmed": unconfirmed,
        "holders": {each.person: each.profile for each in everyone if each.person},
        "students": len(users),
    }


def _retry(connection: Connection, column: str, user: str) -> None:
    """With a user, their mark is sent even over a teacher's."""
    for place in standing.read_report(connection).destinations:
        known = deliveries(connection, place.url)
        changed = {key: replace(each, due=0.0, failures=0) for key, each in known.items()}
        if place.url == column and user in changed:
            changed[user] = replace(changed[user], insist=True)
        put_deliveries(connection, place.url, changed)
    nudge(connection)


class Overview(LtiHandler):
    access = "staff"

    async def show(self) -> None:
        books = {name: each.book for name, each in self.site.assignments.current.items()}
        self.page("lti", platform=self.site.lms.platform, **await self.site.read(_gather, books))

    async def act(self) -> None:
        given = self.arguments()
        if not self.site.lms.platform:
            raise Refused("unknown")
        if "person" in given:
            await self.site.lms.confirm(given.get("user", ""), given["person"].strip())
        else:
            await self.site.write(_retry, given.get("column", ""), given.get("user", ""))
        self.redirect(self.address("lti"), status=303)
