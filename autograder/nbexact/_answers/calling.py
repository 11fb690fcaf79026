"""Calls a student's function or class on each case, within its time, and describes what came of each.

The plan is JSON from the grader:

    groups    for each group, its cases; for each case, its arguments in order
    seconds   the processor time for one call, and `total`, the time for them all
    use       the driver, if there is one, which takes the arguments by their `inputs` names
    forbid    the names of what may not be called
    earlier   the names of the exercise's earlier functions

The reply is `["calls", results]`, and may have a third item: the earlier functions that it `uses`, and
the `forbidden` call that it made. Beside a described value, a result may be `["raised", name, message]`,
`["slow"]`, `["unfinished"]` or `["printed", text]`. The first two may end with the student's own line.
If it is our own part that fails, the reply is `["uncalled", error]`.
"""

import contextlib
import io
import itertools
import os
import random
import signal
import sys
import time
import traceback
from collections.abc import Callable
from types import GeneratorType
from typing import Any

from nbexact._answers.arguments import built_function, rebuild
from nbexact._answers.forbidding import Watch
from nbexact._answers.inspecting import DRIVER, functions_reached, is_empty, own_line

#: A generator is cut off here, which is past what any result may hold.
_MOST_YIELDED = 20_000
#: The driver of a part that has none. It stands between us and the answer, as the student's code would.
_PLAIN_CALL = {"code": "call = lambda answer, *arguments: answer(*arguments)", "name": "call", "scope": {}}


class _TooSlow(BaseException):
    """Not an `Exception`, so that the student's own handlers let it through."""


class _Printed(io.TextIOBase):
    """Keeps only the end of what is written."""

    end = ""

    def write(self, text: str) -> int:
        self.end = (self.end + text[-1000:])[-1000:]
        return len(text)


class _Clock:
    """Real time, less what is not the student's doing: waiting for a core, and loading a library."""

    def __init__(self, closing: contextlib.ExitStack) -> None:
        self.excused = 0.0
        self._schedule = None
        with contextlib.suppress(OSError):  # Linux alone tells how long a process has waited.
            self._schedule = closing.enter_context(open("/proc/self/schedstat", "rb", 0))  # noqa: PTH123, SIM115

    def now(self) -> float:
        waited = 0.0
        if self._schedule:
            waited = int(os.pread(self._schedule.fileno(), 100, 0).split()[1]) / 1e9
        return time.monotonic() - waited - self.excused


def call_all(answer: Any, namespace: Any, plan: dict[str, Any], describe: Callable[[Any], Any]) -> list[Any]:
    # Without a driver an empty function returns nothing, but a driver may make a result of that.
    if plan.get("use") and is_empty(answer):
        return ["calls", [["missing"] for cases in plan["groups"] for _ in cases]]
    try:
        with contextlib.ExitStack() as closing:
            caller = _Caller(answer, namespace, plan, describe, closing)
            results = [result for cases in plan["groups"] for result in caller.group(cases)]
        uses = functions_reached(answer, namespace, plan.get("earlier", []))
    except Exception as error:  # A library that the arguments need is missing here, say.
        return ["uncalled", ": ".join(_raised_node(error)[1:3])]
    found = {"uses": uses, "forbidden": caller.watch.found}
    return ["calls", results, found] if any(found.values()) else ["calls", results]


class _Caller:
    def __init__(
        self,
        answer: Any,
        namespace: Any,
        plan: dict[str, Any],
        describe: Callable[[Any], Any],
        closing: contextlib.ExitStack,
    ) -> None:
        self._answer, self._plan, self._describe = answer, plan, describe
        self._driver = built_function(plan.get("use") or _PLAIN_CALL, DRIVER)
        self.watch = Watch(plan.get("forbid", []), namespace)
        self._printed = closing.enter_context(contextlib.redirect_stdout(_Printed()))
        closing.enter_context(contextlib.redirect_stderr(_Printed()))
        self._clock = _Clock(closing)
        self._seconds, self._deadline = plan["seconds"], self._clock.now() + plan["total"]
        self._calls = 0

    def group(self, cases: list[Any]) -> list[Any]:
        results: list[Any] = []
        for arguments in cases:
            if self._clock.now() > self._deadline or (results and results[-1][0] in ("slow", "unfinished")):
                results.append(["unfinished"])
                continue
            results.append(self._case(arguments))
            if results[-1][0] == "slow":
                # A person will look. A glance at the other groups helps them, and must cost little.
                self._seconds = self._plan["seconds"] / 5
                self._deadline = min(self._deadline, self._clock.now() + self._plan["seconds"])
        return results

    def _case(self, nodes: list[Any]) -> list[Any]:
        began = self._clock.now()
        arguments = rebuild(nodes)  # It may load a library.
        self._clock.excused += self._clock.now() - began
        self._printed.end = ""
        self._calls += 1

        def run() -> Any:
            with self.watch.over(self._answer) as answer:
                if self._plan.get("use"):
                    result = self._driver(answer, **dict(zip(self._plan["inputs"], arguments)))  # noqa: B905
                else:
                    result = self._driver(answer, *arguments)
                if isinstance(result, (map, filter, zip, GeneratorType)):
                    result = list(itertools.islice(result, _MOST_YIELDED))
            return self._describe(result)

        with contextlib.ExitStack() as undo:
            _seed_generators(self._calls, undo)
            result = self._timed(run)
        if result == ["missing"] and self._printed.end.strip():
            return ["printed", self._printed.end]
        return result

    def _timed(self, run: Callable[[], Any]) -> list[Any]:
        clock = self._clock
        began = ticked = clock.now()
        used, running = time.thread_time(), True
        stopped: list[Any] = []

        def tick(_: int, frame: Any) -> None:
            nonlocal ticked, used, stopped
            if not running:
                return
            stack = list(traceback.walk_stack(frame))
            for each, _number in stack:
                if each.f_code is run.__code__:
                    break
                if "importlib" in each.f_code.co_filename:
                    clock.excused += clock.now() - ticked
                    used = time.thread_time()
                    return
            ticked = clock.now()
            if ticked > self._deadline:
                stopped = stopped or ["unfinished"]
            elif time.thread_time() - used > self._seconds or ticked - began > 3 * self._seconds:
                stopped = stopped or ["slow", *own_line(stack)]
            if stopped:
                raise _TooSlow

        with contextlib.ExitStack() as undo:
            _tick_until(undo, tick)
            try:
                try:
                    result: list[Any] = run()
                finally:
                    running = False
            except KeyboardInterrupt:  # The runner's own limit, or the student's stop button.
                self._deadline, result = -1.0, ["unfinished"]
            except BaseException as error:
                result = _raised_node(error)
        # A bare `except` may have caught our exception, and returned anything.
        return stopped or result


def _tick_until(undo: contextlib.ExitStack, tick: Callable[[int, Any], None]) -> None:
    # Without alarms (Windows, or outside the main thread) only the runner's limit holds.
    with contextlib.suppress(AttributeError, ValueError):
        undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, tick) or signal.SIG_DFL)
        # The sandbox answers each `open` from outside, and a tick must not make it fail meanwhile.
        signal.siginterrupt(signal.SIGALRM, False)
        undo.callback(signal.setitimer, signal.ITIMER_REAL, *signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05))


def _seed_generators(seed: int, undo: contextlib.ExitStack) -> None:
    """Code that draws from a library's global generator then gives the same results at every regrading."""
    undo.callback(random.setstate, random.getstate())
    random.seed(seed)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if numpy and hasattr(numpy, "random"):
        undo.callback(numpy.random.set_state, numpy.random.get_state())
        numpy.random.seed(seed)
    if torch and hasattr(torch, "default_generator"):
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)


def _raised_node(error: BaseException) -> list[Any]:
    message = ""
    with contextlib.suppress(BaseException):
        message = str(error)[:200]
    line = own_line(reversed(list(traceback.walk_tb(error.__traceback__))))
    return ["raised", type(error).__name__[:60], message, *line]
