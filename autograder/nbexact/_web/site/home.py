"""The first page: a student's assignments, with their dates."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Sitting
from nbexact._book.sitting_store import sittings
from nbexact._web.site import published
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.request import SiteHandler


@dataclass(frozen=True)
class Listed:
    assignment: SiteAssignment
    sitting: Sitting
    phase: timetable.Phase
    ends: datetime | None
    #: None until the student may see results.
    mark: published.Published | None


def _listed(connection: Connection, assignments: list[SiteAssignment], person: str) -> list[Listed]:
    listed = []
    for each in assignments:
        student = each.book.holder(person)
        (sitting,) = sittings(connection, each.name, student) or [Sitting(each.name, student)]
        phase = timetable.phase(each.book, sitting, utc_now())
        is_visible = timetable.may_see_results(each.book, sitting, utc_now())
        mark = published.own(connection, each.book, person) if is_visible else None
        listed.append(Listed(each, sitting, phase, timetable.ends(each.book, sitting), mark))
    return sorted(listed, key=lambda each: (each.ends or datetime.max, each.assignment.name))


class HomeHandler(SiteHandler):
    access = "anyone"

    async def show(self) -> None:
        assignments = list(self.site.assignments.current.values())
        listed = await self.site.read(_listed, assignments, self.user.id) if self.session else []
        self.page("home", listed=listed, practice=self.site.practice)
