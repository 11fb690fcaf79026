"""Start practice, pass each request to a worker, and stop."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from tornado.ioloop import PeriodicCallback

from nbexact._errors import AuthorError, CourseError
from nbexact._web.lanes import Lanes
from nbexact._web.limits import Gate, RequestLimits
from nbexact._web.listening import complain
from nbexact._web.practice import tasks
from nbexact._web.practice.deadlines import GradedWork
from nbexact._web.practice.ledger import PracticeLedger
from nbexact._web.practice.messages import Message
from nbexact._web.practice.numbers import frozen_files
from nbexact._web.practice.offer import Offer
from nbexact._web.practice.statistics import Tally, read_statistics
from nbexact._web.practice.stock import Stock
from nbexact._web.practice.web import Practice
from nbexact._web.refusal import Refused

SAVE_SECONDS = 5
#: How often the deadlines are read again.
DEADLINE_SECONDS = 5
#: The numbers that are drawn ahead for each exercise: enough for a lecture hall.
SPARES = 300
ReadGraded = Callable[[], GradedWork]


class _Dispatcher:
    def __init__(
        self,
        offer: Offer,
        lanes: Lanes,
        gate: Gate,
        graded: ReadGraded,
        listings: Mapping[str, tasks.OfferedExercise],
        spares: int,
    ) -> None:
        self._offer, self._lanes, self._gate, self._tally = offer, lanes, gate, Tally(offer.root)
        self._read_graded, self._graded = graded, graded()
        self._listings, self._ledger = listings, PracticeLedger(offer)
        self._stock = Stock(listings, spares, lambda: (frozen_files(offer), self._graded.closed))

    async def draw_ahead(self, language: str) -> None:
        """In the slow lane, whose worker gives way to any other process."""

        async def draw(name: str) -> tasks.Spare | None:
            if not self._gate.idle:
                return None
            return await self._lanes.slowly(
                tasks.draw_spare, self._offer, name, language, self._graded.closed
            )

        await self._stock.keep_full(draw)

    async def follow_deadlines(self) -> None:
        self._graded = await asyncio.to_thread(self._read_graded)

    async def ask(
        self, address: str, name: str, language: str, action: str, message: Message
    ) -> dict[str, Any]:
        if action == "preview" and self._gate.crowded:
            return {"parts": {}}
        if action in ("check", "solution") and name in self._graded.in_tests:
            raise Refused("paused")
        spare = self._stock.take(name) if action == "new" else None
        work: Callable[..., tasks.PracticeReply] = tasks.hand_out if spare else tasks.answer
        task = (work, self._offer, name, language, spare or action, message, self._graded.closed)
        try:
            async with self._gate.admitted(address, message.visitor):
                async with self._gate.turn(address, drawing=action in ("new", "notebook") and not spare):
                    reply = await self._lanes.quickly(*task)
                if reply is None and action == "preview":
                    return {"parts": {}}
                reply = reply or await self._lanes.slowly(*task)
        except Refused:
            raise
        except (AuthorError, CourseError) as error:
            # It may quote the solution, so it is not for the student.
            complain(f"{name}: {error}")
            raise Refused("broken") from None
        for problem in reply.problems:
            complain(f"{name}: {problem}")
        if action == "new":
            self._tally.add(name, ["draws"])
        if reply.tries or reply.revealed:
            self._tally.add(name, await asyncio.to_thread(self._ledger.enter, message.ticket, reply))
        if action == "question" and (in_notebook := self._listings[name].in_notebook):
            right = await asyncio.to_thread(self._ledger.right, message.ticket, in_notebook)
            return reply.content | {"right_in_notebook": right}
        return reply.content

    def save(self) -> None:
        try:
            self._tally.save()
        except (CourseError, OSError) as error:
            complain(f"The statistics cannot be saved: {error}")


@asynccontextmanager
async def offering(
    offer: Offer,
    names: list[str],
    language: str,
    workers: int,
    limits: RequestLimits,
    graded: ReadGraded = GradedWork,
    spares: int = SPARES,
) -> AsyncIterator[tuple[Practice, dict[str, tasks.OfferedExercise]]]:
    """Yields what its pages need, and what was found out about each exercise."""
    read_statistics(offer.root)
    with Lanes(workers) as lanes:
        found = await lanes.in_each(tasks.prepare, offer, names, language, graded().closed) if names else {}
        listings = {
            name: listing for name, listing in found.items() if isinstance(listing, tasks.OfferedExercise)
        }
        if len(listings) < len(found):
            raise AuthorError("\n".join(fault for fault in found.values() if isinstance(fault, str)))
        gate, titles = Gate(limits, workers), {name: listing.title for name, listing in listings.items()}
        dispatcher = _Dispatcher(offer, lanes, gate, graded, listings, spares)
        saving = PeriodicCallback(dispatcher.save, 1000 * SAVE_SECONDS)
        following = PeriodicCallback(dispatcher.follow_deadlines, 1000 * DEADLINE_SECONDS)
        drawing = asyncio.create_task(dispatcher.draw_ahead(language))
        if names:
            saving.start()
            following.start()
        try:
            yield Practice(titles, language, offer.solutions, limits, gate, dispatcher.ask), listings
        finally:
            drawing.cancel()
            saving.stop()
            following.stop()
            dispatcher.save()
