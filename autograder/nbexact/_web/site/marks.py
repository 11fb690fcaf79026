"""A student's own mark, question by question, and their feedback."""

import asyncio

from nbexact._book import lateness, timetable
from nbexact._book.facts import utc_now
from nbexact._web.refusal import Refused
from nbexact._web.site import published
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.published import Published
from nbexact._web.site.request import SiteHandler

#: A feedback page holds what a student's code printed. It runs nothing, and is not of the site's origin.
_INERT = (
    "sandbox; default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'"
)


def _has_feedback(assignment: SiteAssignment, mark: Published) -> bool:
    """Solutions are held back again as soon as someone is given more time."""
    allowed = not mark.solutions or timetable.may_see_solutions(assignment.book, utc_now())
    return bool(mark.pages) and mark.visible and mark.of_latest_work and allowed


class MarksHandler(SiteHandler):
    async def show(self, name: str) -> None:
        assignment = self.opened(name)
        await self.require_no_test_of(assignment)
        mark = await self.site.read(published.own, assignment.book, self.user.id)
        self.page(
            "marks",
            assignment=assignment,
            mark=mark,
            is_test=assignment.book.is_test,
            over=lateness.last_deadline(assignment.book),
            has_feedback=_has_feedback(assignment, mark),
        )


class FeedbackHandler(SiteHandler):
    async def show(self, name: str, notebook: str) -> None:
        assignment = self.opened(name)
        await self.require_no_test_of(assignment)
        if notebook not in assignment.book.notebooks:
            raise Refused("unknown")
        mark = await self.site.read(published.own, assignment.book, self.user.id)
        if not _has_feedback(assignment, mark):
            raise Refused("closed")
        path = published.pages_folder(self.site.course, name) / mark.pages / f"{notebook}.html"
        try:
            page = await asyncio.to_thread(path.read_bytes)
        except FileNotFoundError:
            # The clerk has just replaced it.
            raise Refused("busy") from None
        self.set_policy(_INERT)
        self.write(page)
