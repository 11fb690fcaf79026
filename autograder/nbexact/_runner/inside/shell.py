"""ipykernel's own shell, with the supervisor in place of ZeroMQ, so that cells give the same outputs."""

import asyncio
import builtins
import getpass
import io
import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, cast

from ipykernel import zmqshell
from IPython.core.error import StdinNotImplementedError
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client.session import Session
from traitlets.config import Config

from nbexact._answers.capture import capture
from nbexact._answers.figures import keep_shown_figures
from nbexact._runner.inside import secrecy, tracebacks, vigil
from nbexact._runner.inside.link import OUTPUT_TYPES, Link
from nbexact._runner.wire import Message

_MAYBE_MAGIC = re.compile(r"[%?]|!(?!=)|^\s*[,;/!]", re.MULTILINE)


class _Transformers(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        # Tokenising takes longer than running most cells.
        return super().do_token_transforms(lines) if _MAYBE_MAGIC.search("".join(lines)) else lines


# Libraries tell that they are in a notebook by this name.
class ZMQInteractiveShell(zmqshell.ZMQInteractiveShell):
    # See `_without_traits`.
    execution_count = 1
    last_execution_succeeded = True
    last_execution_result = None

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen, so no event loop to join."""

    def ask_exit(self) -> None:
        """`exit()` returns, as in a kernel; but the later cells still run."""

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    # These two keep a second copy of all outputs and tracebacks, for a history that nobody reads.
    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        return {}


class _Session(Session):
    """Publishes to the supervisor; during the warm-up, to nobody."""

    link: Link | None = None

    def msg(self, kind: str, content: Message, **_: object) -> Message:  # type: ignore[override]
        return {"msg_type": kind, "content": content}

    def send(self, socket: object, message: Any, content: Any = None, *_: Any, **__: Any) -> None:  # type: ignore[override]
        if not isinstance(message, str):
            message, content = message["msg_type"], message["content"]
        if self.link and message in OUTPUT_TYPES:
            self.link.output(message, content)


class Shell:
    def __init__(self) -> None:
        self._session = _Session()
        for stream in (sys.stdout, sys.stderr):
            assert isinstance(stream, io.TextIOWrapper)
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
        builtins.input = getpass.getpass = _no_input
        kernel = SimpleNamespace(eventloop=None, get_parent=lambda *_: {})
        config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
        self.ipython = cast(Any, ZMQInteractiveShell).instance(config=config, kernel=kernel)
        self.ipython.displayhook.session = self.ipython.display_pub.session = self._session
        self.ipython.input_transformer_manager = _Transformers()
        self.ipython.InteractiveTB.structured_traceback = tracebacks.render
        _without_traits(self.ipython.history_manager, "_i00", "_i", "_ii", "_iii")
        _without_traits(self.ipython.displayhook, "exec_result")
        #: What a real kernel has loaded too, before the first cell.
        self._own_modules = set(sys.modules)
        self._preloaded: set[str] = set()

    def forget(self) -> None:
        """End the warm-up: no cell has run, as far as a notebook can tell."""
        names = self.ipython.user_ns
        # A reset drops `__spec__` and its like, which multiprocessing looks for.
        attributes = {name: names[name] for name in ("__doc__", "__package__", "__loader__", "__spec__")}
        self.ipython.reset(new_session=True)
        names.update(attributes)
        # `%cd` and `%store` would write to the server's home.
        self.ipython.db = {}
        self._preloaded = {name for name in sys.modules if "." not in name}
        self._preloaded -= self._own_modules | sys.stdlib_module_names

    def serve(self, link: Link) -> None:
        self._session.link = link
        self._make_way_for_helpers()
        keep_shown_figures(self.ipython)
        _reseed()
        # A kernel runs every cell inside an event loop, and code can tell.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self._steps(link))

    async def _steps(self, link: Link) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task

        def interrupt() -> None:
            if asyncio.current_task(loop) or os.getpid() != pid:
                raise KeyboardInterrupt
            loop.call_soon_threadsafe(task.cancel)

        pid = os.getpid()
        link.done()
        while step := link.next_step(interrupt):
            try:
                if "code" in step:
                    self._guard(step)
                    link.done(error=await self.run_cell(step["code"], step["count"]))
                elif "inquiry" in step:
                    link.done(answer=_findings())
                else:
                    link.done(answer=capture(self.ipython.user_ns, step["name"], step["calls"]))
            except (KeyboardInterrupt, asyncio.CancelledError):
                link.done(error={"ename": "KeyboardInterrupt"})
        self._tidy()
        link.done()
        os._exit(0)

    def _guard(self, step: Message) -> None:
        # The notebook may have broken anything, and its test must still run.
        with suppress(Exception):
            if step.get("hidden"):
                secrecy.hide_next_cell(self.ipython)
        with suppress(Exception):
            if step.get("plan"):
                vigil.watch_next_cell(self.ipython, step["code"], step["plan"])

    async def run_cell(self, code: str, count: int) -> Message | None:
        """Returns the error that a kernel's reply would report."""
        shell, transformed = self.ipython, None
        shell.execution_count = count
        if "await" in code or "async" in code:
            with suppress(Exception):
                transformed = shell.transform_cell(code)
        if transformed and shell.should_run_async(code, transformed_cell=transformed):
            result = None
            try:
                result = await shell.run_cell_async(code, store_history=True, transformed_cell=transformed)
            finally:
                shell.events.trigger("post_execute")
                shell.events.trigger("post_run_cell", result)
        else:
            result = shell.run_cell(code, store_history=True)
        shell.payload_manager.read_payload().clear()
        if result.success:
            return None
        error = result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        report = {"ename": type(error).__name__}
        with suppress(Exception):
            report["evalue"] = str(error)
        return report

    def _make_way_for_helpers(self) -> None:
        """As in a kernel, the notebook's own modules come after the standard library, before the rest."""
        packages = (
            n for n, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages"))
        )
        sys.path.insert(next(packages, 0), "")
        for entry in Path().iterdir():
            name = entry.name.removesuffix(".py")
            if name in self._preloaded and (entry.suffix or (entry / "__init__.py").exists()):
                for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                    del sys.modules[module]

    def _tidy(self) -> None:
        """What matters of an interpreter's exit, without its cost."""
        with suppress(BaseException):
            for value in list(self.ipython.user_ns.values()):
                if (
                    type(value) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
                    and not value.closed
                ):
                    value.flush()
            if multiprocessing := sys.modules.get("multiprocessing"):
                for worker in multiprocessing.active_children():
                    if worker.daemon:
                        worker.kill()
                        worker.join()


def _findings() -> str | None:
    with suppress(Exception):
        return vigil.findings()
    return None


def _without_traits(part: object, *names: str) -> None:
    """Make plain attributes of those that each cell sets: checking them takes a third of IPython's time."""
    kind = type(part)
    part.__class__ = type(kind.__name__, (kind,), {name: getattr(part, name) for name in names})


def _no_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")


def _reseed() -> None:
    """Python reseeds `random` in a fork by itself; these it does not."""
    for name in ("numpy.random", "sympy.core.random", "torch"):
        if module := sys.modules.get(name):
            getattr(module, "manual_seed", module.seed)(int.from_bytes(os.urandom(4)))
