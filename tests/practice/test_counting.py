"""What the statistics count, and the numbers that are drawn ahead."""

import asyncio
import itertools

from practising import started

from nbexact._exercise.pool import Pool, write_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.practice import tasks
from nbexact._web.practice.messages import Message
from nbexact._web.practice.numbers import numbers_of
from nbexact._web.practice.offer import offer_of
from nbexact._web.practice.statistics import read_statistics
from nbexact._web.practice.stock import Stock
from nbexact._web.refusal import Refused


def own_offer(course, folder):
    own = course.copy(folder)
    (own.root / "practice" / "statistics.json").unlink(missing_ok=True)
    return offer_of(Course.open(own.root), solutions=True)


def test_a_try_is_counted_once_and_a_copied_solution_never(course, tmp_path):
    offer = own_offer(course, tmp_path)

    def as_if_first(ticket, answer):
        """As a notebook sends it after each restart of its kernel, and a page after a lost reply."""
        server.check(
            "costly", ticket, {"first": answer}, dialect="python", part="first", tried={"first": True}
        )

    with started(offer, ["costly"], "/") as server:
        (honest, own, _), (copying, copied, _) = server.drawn("costly"), server.drawn("costly", start=50)
        as_if_first(honest, 1)
        as_if_first(honest, 1)
        for _ in range(2):
            server.ask("costly/solution", ticket=copying)
    with started(offer, ["costly"], "/") as server:
        as_if_first(honest, 1)
        as_if_first(honest, own["n"])
        as_if_first(copying, copied["n"])
    counts = read_statistics(offer.root).exercises["costly"]
    assert (counts.parts["first"].first, counts.parts["first"].later) == ({"wrong": 1}, {"correct": 1})
    assert counts.solutions == 1


def test_a_damaged_ledger_stops_no_verdict(course, tmp_path):
    offer = own_offer(course, tmp_path)
    (offer.root / ".nbexact" / "practice" / "seen.db").write_text("not a database " * 20)
    with started(offer, ["costly"], "/", spares=2) as server:
        ticket = server.ask("costly/new")["ticket"]
        reply = server.check("costly", ticket, {"first": 1}, tried={"first": True})
    assert reply["parts"]["first"]["outcome"] == "wrong"


def test_spare_numbers_are_handed_out_unless_they_are_the_last_or_have_been_released(course, tmp_path):
    offer = own_offer(course, tmp_path)
    spare = tasks.draw_spare(offer, "costly", "en", frozenset())

    def handed(language="en", after=""):
        return tasks.hand_out(offer, "costly", language, spare, Message("-", after), frozenset()).content

    assert handed()["ticket"] == handed("fr")["ticket"] == spare.ticket
    assert "Check" in handed()["html"] and "Vérifier" in handed("fr")["html"]
    assert handed(after=spare.ticket)["ticket"] != spare.ticket
    pool = Pool("drawn", (numbers_of(offer, "costly").of(spare.ticket),))
    write_frozen(offer.root / "source" / "new" / "new.variants.json", {"costly": pool})
    assert handed()["ticket"] != spare.ticket


def test_the_stock_gives_each_spare_once_and_drops_them_at_a_release():
    tickets, releases = itertools.count(), []
    stock = Stock(["broken", "good"], 3, lambda: len(releases))

    async def draw(name):
        if name == "broken":
            raise Refused("exhausted")
        return tasks.Spare(str(next(tickets)), "en", b"")

    async def fill():
        filling = asyncio.create_task(stock.keep_full(draw))
        await asyncio.sleep(0)
        filling.cancel()

    asyncio.run(fill())
    assert [stock.take("good").ticket for _ in range(2)] == ["0", "1"] and stock.take("broken") is None
    releases.append("one")
    assert stock.take("good") is None and next(tickets) == 3
