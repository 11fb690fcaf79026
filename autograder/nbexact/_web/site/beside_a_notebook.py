"""Tell which parts would be graded from a student's notebook, and not from what they have typed."""

import asyncio
from contextlib import suppress
from functools import partial

from nbexact._book.sitting import Sitting
from nbexact._book.typed_work import typed_state
from nbexact._errors import AuthorError
from nbexact._notebooks.nbgrader.typed_files import has_own_files
from nbexact._notebooks.submission.outline import Section
from nbexact._web.site import examining
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site


async def parts_from_it(
    site: Site, assignment: SiteAssignment, sitting: Sitting, section: Section
) -> set[str]:
    """A notebook that cannot be read gives none, since typed answers are then graded alone."""
    course, student = site.course, sitting.student
    if not await asyncio.to_thread(has_own_files, course, assignment.name, student):
        return set()
    folder = course.submitted(assignment.name, student)
    firm = typed_state(sitting).beside(course.time_in(folder)).firm
    if loose := [each for each in section.fields if each.id not in firm]:
        where = folder, assignment.expected(course, student), section.notebook
        with suppress(AuthorError):
            call = partial(site.counter.workers.call, seconds=examining.READING_SECONDS)
            cells = await site.counter.in_thread(call, examining.answered, *where)
            return {each.part for each in loose if each.cell in cells}
    return set()
