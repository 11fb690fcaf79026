"""What a server does for the desk's pages, whether it is Jupyter or the course site."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tornado.web import RequestHandler

from nbexact._web.desk.forms import Form
from nbexact._web.desk.page import PREFERENCES, Command, Finished, Page, Reply, Visit


def visit_of(handler: RequestHandler, arguments: tuple[str, ...], **details: Any) -> Visit:
    """`details` are the fields that depend on the server."""
    request = handler.request
    query = Form({name: handler.get_query_arguments(name) for name in request.query_arguments})
    form = Form({name: handler.get_body_arguments(name) for name in request.body_arguments})
    return Visit(str(request.method), request.path, arguments, query, form, **details)


def preferences(handler: RequestHandler) -> dict[str, str]:
    return {name: unquote(handler.get_cookie(f"nbexact-{name}") or "") for name in PREFERENCES}


async def answer(page: type[Page], visit: Visit, call: Callable[..., Awaitable[Reply]]) -> Reply:
    """`call` calls a function, with its arguments, wherever the server has its pages made."""
    reply = await call(_respond, page, visit)
    if reply.command:
        reply = await call(_after, page, visit, reply, await _run(reply.command, visit.folder))
    return reply


def _respond(page: type[Page], visit: Visit) -> Reply:
    return page(visit).respond()


def _after(page: type[Page], visit: Visit, reply: Reply, finished: Finished) -> Reply:
    return page(visit).after(reply, finished)


async def _run(command: Command, folder: Path | None) -> Finished:
    """In a process of its own, so that the server goes on answering."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "nbexact", *command.arguments),
        cwd=folder,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    said, _ = await process.communicate()
    return Finished(await process.wait(), said.decode(errors="replace").strip())


def send(handler: RequestHandler, reply: Reply) -> None:
    """All but its policy and its preferences, which each server sets in its own way."""
    handler.set_status(reply.status)
    usual = {
        "Content-Type": "text/html; charset=UTF-8",
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
    }
    for name, value in {**usual, **reply.headers}.items():
        handler.set_header(name, value)
    handler.write(reply.body)
