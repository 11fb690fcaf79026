"""`nbexact serve`: practice, and the course site if the course has one, on one address."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial

from nbexact._clock import cores
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.clerk.employing import employed
from nbexact._web.limits import RequestLimits
from nbexact._web.listening import Endpoint, bound, listening, until_stopped
from nbexact._web.practice.deadlines import graded_work
from nbexact._web.practice.offer import offer_of
from nbexact._web.practice.server import offering
from nbexact._web.practice.tasks import OfferedExercise
from nbexact._web.practice.web import application
from nbexact._web.site.lti.lms import Lms
from nbexact._web.site.routes import routes
from nbexact._web.site.site import Site


async def serve(
    course: Course,
    names: list[str],
    place: Endpoint,
    solutions: bool,
    with_site: bool,
    announce: Callable[[str, dict[str, OfferedExercise]], None],
) -> None:
    """The site has workers of its own, so that a test never waits for practice, which is open to anyone."""
    workers, graded = min(max(2, cores()), 4), partial(graded_work, course)
    async with AsyncExitStack() as stack:
        sockets = stack.enter_context(bound(place))
        practice, listings = await stack.enter_async_context(
            offering(offer_of(course, solutions), names, course.language, workers, RequestLimits(), graded)
        )
        own = []
        if with_site:
            site = await stack.enter_async_context(Site(course, place.prefix, practice.titles, workers))
            await stack.enter_async_context(employed(site))
            site.lms = await stack.enter_async_context(Lms(site))
            own = routes(site)
        address = await stack.enter_async_context(
            listening(application(practice, place.prefix, own), sockets, place)
        )
        announce(address, listings)
        await until_stopped()
