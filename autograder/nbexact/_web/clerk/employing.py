"""Keep a clerk running for as long as the server does."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE

from tornado.log import app_log

from nbexact._web.clerk import lifeline
from nbexact._web.listening import complain
from nbexact._web.site import published
from nbexact._web.site.site import Site

#: The wait before a new clerk doubles, up to this, while each one fails within this long.
_LONGEST_WAIT_SECONDS = 60


@asynccontextmanager
async def employed(site: Site) -> AsyncIterator[None]:
    await site.write(published.doubt_all)
    task = asyncio.create_task(_keep(site))
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def _keep(site: Site) -> None:
    wait = 1
    while True:
        started = time.monotonic()
        try:
            status, last_words = await _run(site)
            await site.write(published.doubt_all)
            if status:
                trouble = f"Grading has stopped, and will start again. {last_words}".strip()
                complain(trouble)
                await site.write(published.note_trouble, published.EVERYTHING, trouble)
            is_failing = bool(status) and time.monotonic() - started < _LONGEST_WAIT_SECONDS
        except Exception:
            app_log.exception("Grading could not be started")
            is_failing = True
        wait = min(2 * wait, _LONGEST_WAIT_SECONDS) if is_failing else 1
        await asyncio.sleep(wait)


async def _run(site: Site) -> tuple[int, str]:
    """Ctrl+C is for the server, which then lets go of the clerk."""
    command = lifeline.command("nbexact._web.clerk.watching")
    clerk = await asyncio.create_subprocess_exec(
        *command, cwd=site.course.root, stdin=PIPE, stdout=PIPE, start_new_session=True
    )
    assert clerk.stdin
    assert clerk.stdout
    try:
        said = await clerk.stdout.read()
        return await clerk.wait(), said.decode(errors="replace").strip()
    finally:
        clerk.stdin.close()
        await clerk.wait()
