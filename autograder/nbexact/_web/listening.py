"""Listen on one address, for practice and for the course site."""

import asyncio
import ipaddress
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import lru_cache

from tornado import web
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from nbexact._errors import CourseError

#: Past this, the connection is cut. Each address has a smaller limit of its own, which it can explain.
_BODY_BYTES = 100_000_000


@dataclass(frozen=True)
class Endpoint:
    host: str = "127.0.0.1"
    port: int = 0
    #: It starts and ends with a slash.
    prefix: str = "/"


@contextmanager
def bound(place: Endpoint) -> Iterator[list[socket.socket]]:
    """Done first, so that a port in use is reported before any slow preparation."""
    try:
        sockets = bind_sockets(place.port, place.host, backlog=2048)
    except OSError as error:
        raise CourseError(
            f"Cannot listen on {place.host}, port {place.port}: {error.strerror}. Change --host or --port."
        ) from None
    try:
        yield sockets
    finally:
        for each in sockets:
            each.close()


@asynccontextmanager
async def listening(
    application: web.Application, sockets: list[socket.socket], place: Endpoint
) -> AsyncIterator[str]:
    """Yields the address."""
    server = HTTPServer(
        application,
        # Only a proxy on this machine is believed about whom it speaks for.
        xheaders=all(ipaddress.ip_address(each.getsockname()[0]).is_loopback for each in sockets),
        max_body_size=_BODY_BYTES,
        body_timeout=120,
        idle_connection_timeout=75,
    )
    server.add_sockets(sockets)
    host = f"[{place.host}]" if ":" in place.host else place.host
    try:
        yield f"http://{host}:{sockets[0].getsockname()[1]}{place.prefix}"
    finally:
        server.stop()
        await server.close_all_connections()


async def until_stopped() -> None:
    stopped = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(each, stopped.set)
    await stopped.wait()


@lru_cache(maxsize=256)
def complain(problem: str) -> None:
    """Tell the instructor's terminal once, however many students meet the problem."""
    print(problem, file=sys.stderr, flush=True)
