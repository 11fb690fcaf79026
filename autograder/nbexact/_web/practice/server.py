"""Start practice, pass each request to a worker, and stop."""

import asyncio
import ipaddress
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.ioloop import PeriodicCallback
from tornado.netutil import bind_sockets

from nbexact._errors import AuthorError, CourseError
from nbexact._web.practice import tasks
from nbexact._web.practice.lanes import Lanes
from nbexact._web.practice.limits import Gate, RequestLimits
from nbexact._web.practice.messages import Message
from nbexact._web.practice.offer import Offer, Refused
from nbexact._web.practice.statistics import Tally, read_statistics
from nbexact._web.practice.web import Site, application

SAVE_SECONDS = 5
#: How often the deadlines are read again.
DEADLINE_SECONDS = 5
#: Gives the folders of the frozen files whose homework is over.
Closed = Callable[[], frozenset[str]]


@dataclass(frozen=True)
class Endpoint:
    host: str = "127.0.0.1"
    port: int = 0
    prefix: str = "/"


@lru_cache(maxsize=256)
def _complain(problem: str) -> None:
    """Once, however many students meet it."""
    print(problem, file=sys.stderr, flush=True)


class _Dispatcher:
    def __init__(self, offer: Offer, lanes: Lanes, gate: Gate, closed: Closed) -> None:
        self._offer, self._lanes, self._gate, self._tally = offer, lanes, gate, Tally(offer.root)
        self._read_closed, self._closed = closed, closed()

    async def follow_deadlines(self) -> None:
        self._closed = await asyncio.to_thread(self._read_closed)

    async def ask(
        self, address: str, name: str, language: str, action: str, message: Message
    ) -> dict[str, Any]:
        if action == "preview" and self._gate.crowded:
            return {"parts": {}}
        task = (tasks.answer, self._offer, name, language, action, message, self._closed)
        try:
            async with self._gate.admitted(address, message.visitor):
                async with self._gate.turn(address, drawing=action in ("new", "notebook")):
                    reply = await self._lanes.quickly(*task)
                if reply is None and action == "preview":
                    return {"parts": {}}
                reply = reply or await self._lanes.slowly(*task)
        except Refused:
            raise
        except (AuthorError, CourseError) as error:
            # It may quote the solution, so it is not for the student.
            _complain(f"{name}: {error}")
            raise Refused("broken") from None
        for problem in reply.problems:
            _complain(f"{name}: {problem}")
        self._tally.add(name, reply.events)
        return reply.content

    def save(self) -> None:
        try:
            self._tally.save()
        except (CourseError, OSError) as error:
            _complain(f"The statistics cannot be saved: {error}")


@asynccontextmanager
async def serving(
    offer: Offer,
    names: list[str],
    language: str,
    place: Endpoint,
    workers: int,
    limits: RequestLimits,
    closed: Closed = frozenset,
) -> AsyncIterator[tuple[str, dict[str, tasks.OfferedExercise]]]:
    """Yields the address, and what was found out about each exercise."""
    read_statistics(offer.root)
    try:
        sockets = bind_sockets(place.port, place.host, backlog=1024)
    except OSError as error:
        raise CourseError(
            f"Cannot listen on {place.host}, port {place.port}: {error.strerror}. Change --host or --port."
        ) from None
    with Lanes(workers) as lanes:
        for each in sockets:
            lanes.callback(each.close)
        found = await lanes.in_each(tasks.prepare, offer, names, language, closed())
        listings = {
            name: listing for name, listing in found.items() if isinstance(listing, tasks.OfferedExercise)
        }
        if len(listings) < len(found):
            raise AuthorError("\n".join(fault for fault in found.values() if isinstance(fault, str)))
        gate, titles = Gate(limits, workers), {name: listing.title for name, listing in listings.items()}
        dispatcher = _Dispatcher(offer, lanes, gate, closed)
        server = HTTPServer(
            application(Site(titles, language, offer.solutions, limits, gate, dispatcher.ask), place.prefix),
            # Only a proxy on this machine is believed about whom it speaks for.
            xheaders=all(ipaddress.ip_address(each.getsockname()[0]).is_loopback for each in sockets),
            max_body_size=100 * limits.body_bytes,
            body_timeout=30,
            idle_connection_timeout=75,
        )
        server.add_sockets(sockets)
        saving = PeriodicCallback(dispatcher.save, 1000 * SAVE_SECONDS)
        saving.start()
        following = PeriodicCallback(dispatcher.follow_deadlines, 1000 * DEADLINE_SECONDS)
        following.start()
        host = f"[{place.host}]" if ":" in place.host else place.host
        try:
            yield f"http://{host}:{sockets[0].getsockname()[1]}{place.prefix}", listings
        finally:
            saving.stop()
            following.stop()
            server.stop()
            await server.close_all_connections()
            dispatcher.save()


async def until_stopped(
    offer: Offer,
    names: list[str],
    language: str,
    place: Endpoint,
    workers: int,
    closed: Closed,
    announce: Callable[[str, dict[str, tasks.OfferedExercise]], None],
) -> None:
    async with serving(offer, names, language, place, workers, RequestLimits(), closed) as (
        address,
        listings,
    ):
        stopped = asyncio.Event()
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stopped.set)
        announce(address, listings)
        await stopped.wait()
