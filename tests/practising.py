"""A real practice server on loopback, in a thread, and a student who talks to it."""

import asyncio
import itertools
import json
import queue
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from unittest import mock

from nbexact._answers.capture import capture
from nbexact._exercise.variant import Worksheet
from nbexact._web.limits import RequestLimits
from nbexact._web.listening import Endpoint, bound, listening
from nbexact._web.practice import numbers
from nbexact._web.practice.server import offering
from nbexact._web.practice.web import application

_visitors = itertools.count()


class Server:
    def __init__(self, offer, address):
        self.offer, self.address = offer, address

    def fetch(self, path, body=None, headers=None):
        """The status, the body and the headers."""
        try:
            response = urllib.request.urlopen(
                urllib.request.Request(self.address + path, body, headers or {}), timeout=100
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read(), response.headers

    def ask(self, path, headers=None, **message):
        body = json.dumps({"visitor": f"visitor {next(_visitors)}", **message}).encode()
        status, reply, _ = self.fetch(path, body, headers)
        return json.loads(reply) | {"status": status}

    def check(self, exercise, ticket, answers, **message):
        captured = {name: capture(answers, name) for name in answers}
        return self.ask(f"{exercise}/check", ticket=ticket, answers=captured, **message)

    def parameters(self, exercise, ticket):
        return numbers.numbers_of(self.offer, exercise).of(ticket)

    def drawn(self, exercise, start=0):
        """A ticket, its numbers and their worksheet, the same at each run."""
        source, names = numbers.numbers_of(self.offer, exercise), map(str, itertools.count(start))
        with mock.patch.object(numbers.secrets, "token_hex", lambda _: next(names)):
            ticket, parameters = source.new()
        return ticket, parameters, Worksheet(source.solved, parameters)


@contextmanager
def started(offer, names, prefix, spares=0):
    ready, stop = queue.Queue(), threading.Event()

    async def serve():
        try:
            place = Endpoint(prefix=prefix)
            with bound(place) as sockets:
                async with (
                    offering(offer, names, "en", 1, RequestLimits(), spares=spares) as (practice, _),
                    listening(application(practice, prefix), sockets, place) as address,
                ):
                    ready.put(address)
                    await asyncio.to_thread(stop.wait)
        except Exception as error:
            ready.put(error)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        if isinstance(address := ready.get(timeout=300), Exception):
            raise address
        yield Server(offer, address)
    finally:
        stop.set()
        thread.join()
