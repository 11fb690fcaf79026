"""Drive a real Jupyter kernel from inside the sandbox, so that no trusted process speaks ZeroMQ with it."""

import ast
import inspect
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from queue import Empty
from types import ModuleType
from typing import Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from nbexact._answers import capture, figures, python_capture, r_capture
from nbexact._runner.inside import secrecy, vigil
from nbexact._runner.inside.link import OUTPUT_TYPES, Link
from nbexact._runner.wire import Message

_PATIENCE = 0.2


class Bridge:
    def __init__(self, spec: dict[str, Any], link: Link) -> None:
        self._link = link
        self._probe = self._probe_r if spec["language"].lower() == "r" else self._probe_python
        self._interrupted = False
        self._is_python = spec["language"].lower() == "python"
        home = Path(os.environ["HOME"])
        # Sockets in the notebook's own folder need no network.
        self._manager = KernelManager(
            transport="ipc", ip=str(home / "k"), connection_file=str(home / "k.json")
        )
        self._manager._kernel_spec = KernelSpec(**spec)
        os.environ["PATH"] = os.pathsep.join([str(Path(spec["argv"][0]).parent), *os.get_exec_path()])
        ipykernel = any("ipykernel" in word for word in spec["argv"])
        self._manager.start_kernel(
            extra_arguments=["--HistoryManager.hist_file=:memory:"] if ipykernel else [],
            # A kernel passes what it prints on as messages; the copy on its own streams would double it.
            stdout=subprocess.DEVNULL,
            stderr=(home / "k.log").open("wb"),
        )
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False)
        try:
            self._client.wait_for_ready()
        except RuntimeError:
            os.write(2, b"The kernel died as it started. " + (home / "k.log").read_bytes()[-900:])
            os._exit(1)

    def serve(self) -> None:
        self._call(figures, "keep_shown_figures(shell)")
        self._link.done()
        while step := self._link.next_step(self._interrupt):
            if "code" in step:
                if step.get("hidden"):
                    self._call(secrecy, "hide_next_cell(shell)")
                if step.get("plan"):
                    self._call(vigil, f"watch_next_cell(shell, {step['code']!r}, {step['plan']!r})")
                reply = self._execute(step["code"])
                # The kernel is about to leave, and the next cell would be blamed.
                if any(
                    note.get("source") == "ask_exit" and not note.get("keepkernel")
                    for note in reply.get("payload", ())
                ):
                    os._exit(0)
                self._link.done(error=None if reply["status"] == "ok" else {"ename": "Error", **reply})
            elif "inquiry" in step:
                self._link.done(answer=self._call(vigil, "findings()"))
            else:
                self._link.done(answer=self._probe(step["name"], step["calls"]))
        self._manager.shutdown_wait_time = 1
        self._manager.shutdown_kernel()
        self._link.done()

    def _interrupt(self) -> None:
        self._interrupted = True

    def _probe_r(self, name: str, calls: str | None) -> str | None:
        path = Path(os.environ["HOME"]) / "k.answer"
        with suppress(OSError):
            path.unlink(missing_ok=True)
            self._execute(r_capture.command(name, calls, path), silent=True)
            with path.open(encoding="ascii", errors="replace") as file:
                return file.read(capture.MAX_BYTES)
        return None

    def _probe_python(self, name: str, calls: str | None) -> str | None:
        module = "{'__name__': 'builtins'}"
        source = python_capture.source()
        expression = (
            f"(lambda m: exec({source!r}, m) or m['capture'])({module})(globals(), {name!r}, {calls!r})"
        )
        return self._evaluate(expression)

    def _call(self, module: ModuleType, call: str) -> str | None:
        """Run a call in a Python kernel's copy of the module, which is made once and kept on its shell."""
        if not self._is_python:
            return None
        names = f"get_ipython().__dict__.setdefault({module.__name__!r}, {{'shell': get_ipython()}})"
        builtins = "__import__('builtins')"
        load = f"'__doc__' in m or {builtins}.exec({inspect.getsource(module)!r}, m)"
        return self._evaluate(f"(lambda m: [{load}, {builtins}.eval({call!r}, m) or ''][1])({names})")

    def _evaluate(self, expression: str) -> str | None:
        """The expression gives a text."""
        reply = self._execute("", silent=True, user_expressions={"answer": expression})
        match reply.get("user_expressions"):
            case {"answer": {"data": {"text/plain": str(text)}}}:
                return str(ast.literal_eval(text))
        return None

    def _execute(self, code: str, **options: Any) -> Message:
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while True:
            message = self._next(self._client.get_iopub_msg, request)
            if message["msg_type"] in OUTPUT_TYPES:
                self._link.output(message["msg_type"], message["content"])
            elif message["content"].get("execution_state") == "idle":
                reply: Message = self._next(self._client.get_shell_msg, request)["content"]
                return reply

    def _next(self, receive: Any, request: str) -> Message:
        while True:
            if self._interrupted:
                self._interrupted = False
                self._manager.interrupt_kernel()
            try:
                message: Message = receive(timeout=_PATIENCE)
            except Empty:
                self._share_the_kernels_end()
                continue
            if message["parent_header"].get("msg_id") == request:
                return message

    def _share_the_kernels_end(self) -> None:
        provisioner: Any = self._manager.provisioner
        if (code := provisioner.process.poll()) is not None:
            # A signal is told as a shell tells it.
            os._exit(code if code >= 0 else 128 - code)
