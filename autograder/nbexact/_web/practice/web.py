"""The addresses of practice. Only the files that are listed here are served, and none is the course's."""

import base64
import json
import re
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from tornado import web
from tornado.log import app_log

from nbexact._catalogue import LANGUAGES, NOTATION, Text, say
from nbexact._pages.templating import SHARED, Templates
from nbexact._web.limits import WINDOW_SECONDS, Gate, RequestLimits
from nbexact._web.practice.messages import Message
from nbexact._web.refusal import STATUS, Refused

_HERE = Path(__file__).parent
_TYPES = {".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".woff2": "font/woff2"}
#: By name: the files of every page that is served, the course site's too.
_FILES = {
    path.name: path
    for path in [SHARED / "page.css", SHARED / "maths.woff2", *_HERE.parent.glob("*/static/*")]
    if path.suffix in _TYPES
}
_ACTIONS = "new|question|data|preview|check|solution|notebook"
_POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'"
)


@dataclass(frozen=True)
class Practice:
    titles: Mapping[str, Text]
    language: str
    solutions: bool
    limits: RequestLimits
    gate: Gate
    #: Takes the address, the exercise, the language, the action and the message.
    ask: Callable[[str, str, str, str, Message], Awaitable[dict[str, Any]]]


def application(site: Practice, prefix: str, before: Sequence[Any] = ()) -> web.Application:
    """`prefix` starts and ends with a slash. Pages link by relative addresses, so a proxy may strip it.

    The routes that come `before` are the course site's.
    """
    routes: list[Any] = [
        (re.escape(prefix) + path, handler, {"site": site})
        for path, handler in [
            ("", _Index),
            (r"_static/([\w.]+)", _File),
            (r"(\w+)", _Exercise),
            (rf"(\w+)/({_ACTIONS})", _Action),
        ]
    ]
    routes += [
        (rf"{re.escape(prefix)}(\w+)/", web.RedirectHandler, {"url": "../{0}", "permanent": False}),
        (re.escape(prefix[:-1]), web.RedirectHandler, {"url": prefix, "permanent": False}),
    ]
    # Tornado's own log of requests would hold addresses.
    return web.Application(
        [*before, *routes],
        default_handler_class=_Unknown,
        default_handler_args={"site": site},
        log_function=lambda _: None,
    )


@web.stream_request_body
class _Handler(web.RequestHandler):
    """It reads a body that is too large to its end, keeping none of it, so that the refusal gets through."""

    def initialize(self, site: Practice) -> None:
        self.site, self.address = site, str(self.request.remote_ip)
        self._body, self._size = bytearray(), 0

    @property
    def language(self) -> str:
        asked = self.request.query_arguments.get("lang", [b""])[-1].decode(errors="replace")
        return asked if asked in LANGUAGES else self.site.language

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("Cache-Control", "no-cache")

    def data_received(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size <= self.site.limits.body_bytes:
            self._body += chunk

    def admit(self, exercise: str | None = None) -> None:
        self.site.gate.count(self.address)
        if self._size > self.site.limits.body_bytes:
            raise Refused("too_large")
        if exercise is not None and exercise not in self.site.titles:
            raise Refused("unknown")

    def page(self, template: str, **values: object) -> None:
        languages = {code: name for code, name in NOTATION["name"].items() if code != self.language}
        self.write(Templates(__file__).render(template, self.language, languages=languages, **values))

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if not isinstance(error, Refused | web.HTTPError):
            app_log.error("Practice could not answer a request", exc_info=error)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None] * 3)[1]
        reason = (
            error.args[0] if isinstance(error, Refused) else "broken" if status_code >= 500 else "garbled"
        )
        self.set_status(status_code if isinstance(error, web.HTTPError) else STATUS[reason])
        if reason in ("too_fast", "busy"):
            self.set_header("Retry-After", WINDOW_SECONDS)
        fields = {"seconds": WINDOW_SECONDS, "kilobytes": self.site.limits.body_bytes // 1000}
        self.refuse(reason, say(f"practice.refused_{reason}", **fields)[self.language])

    def refuse(self, reason: str, message: str) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write(message)


class _Unknown(_Handler):
    def get(self) -> None:
        self.admit("")

    post = head = get


class _Index(_Handler):
    def get(self) -> None:
        self.admit()
        self.page("index", titles=self.site.titles)

    head = get


class _Exercise(_Handler):
    def get(self, name: str) -> None:
        self.admit(name)
        names = list(self.site.titles)
        following = names[names.index(name) + 1 :][:1]
        self.page(
            "exercise", name=name, titles=self.site.titles, following=following, solutions=self.site.solutions
        )

    head = get


@cache
def _content(name: str) -> bytes:
    return _FILES[name].read_bytes()


class _File(_Handler):
    def get(self, name: str) -> None:
        self.admit(None if name in _FILES else "")
        self.set_header("Content-Type", _TYPES[_FILES[name].suffix])
        self.write(_content(name))


class _Action(_Handler):
    async def post(self, name: str, action: str) -> None:
        self.admit(name)
        await self._answer(name, action, bytes(self._body))

    async def get(self, name: str, action: str) -> None:
        """Base R cannot post, so it sends the message in numbered headers, compressed."""
        self.admit(name)
        pieces = (self.request.headers.get(f"Nbexact-{n}", "") for n in range(1, 17))
        unpacker = zlib.decompressobj()
        try:
            body = unpacker.decompress(base64.b64decode("".join(pieces)), self.site.limits.body_bytes)
        except (ValueError, zlib.error):
            raise Refused("garbled") from None
        if unpacker.unconsumed_tail:
            raise Refused("too_large")
        await self._answer(name, action, body)

    async def _answer(self, name: str, action: str, body: bytes) -> None:
        try:
            message = msgspec.json.decode(body, type=Message)
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise Refused("garbled") from None
        self.site.gate.count(self.address, message.visitor)
        self._send(await self.site.ask(self.address, name, self.language, action, message))

    def refuse(self, reason: str, message: str) -> None:
        if "Nbexact-1" in self.request.headers:
            # Base R reads no reply that has another status.
            self.set_status(200)
        self._send({"refused": reason, "message": message})

    def _send(self, content: dict[str, Any]) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Type", "application/json; charset=utf-8")
        self.write(json.dumps(content, ensure_ascii=False).encode(errors="replace"))

    def compute_etag(self) -> None:
        return None
