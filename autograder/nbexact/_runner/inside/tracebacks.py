"""Tracebacks in IPython's layout, without its syntax colouring, which costs more than a whole notebook."""

import linecache
import re
import traceback
from itertools import groupby
from types import TracebackType

_RED, _GREEN, _PLAIN = "\x1b[31m", "\x1b[32m", "\x1b[39m"
_CELL = re.compile(r"<ipython-input-(\d+)-\w+>")
_MACHINERY = (
    "IPython/core/interactiveshell.py",
    "nbexact/_runner/inside/link.py",
    "nbexact/_runner/inside/shell.py",
)
_MOST_FRAMES = 40


def render(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None, **_: object
) -> list[str]:
    lines = _one(error, trace)
    for _link in range(5):
        cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        if cause is None:
            break
        joint = "That error was the direct cause of" if error.__cause__ else "Handling that error led to"
        lines = [*_one(cause, cause.__traceback__), f"\n{joint} this one:\n", *lines]
        error = cause
    return lines


def _one(error: BaseException, trace: TracebackType | None) -> list[str]:
    name = type(error).__name__
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(trace)
        if not frame.f_code.co_filename.endswith(_MACHINERY)
    ]
    # A runaway recursion shows its frame once.
    places = [place for place, _ in groupby(places)]
    del places[_MOST_FRAMES // 2 : -_MOST_FRAMES // 2]
    try:
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
    except Exception:
        message = "<no message>"
    return [
        f"{_RED}{'-' * 75}{_PLAIN}",
        f"{_RED}{name}{_PLAIN}{'Traceback (most recent call last)':>{max(75 - len(name), 34)}}",
        *(_frame(*place) for place in places),
        f"{_RED}{name}{_PLAIN}: {message}",
    ]


def _frame(file: str, line: int | None, function: str) -> str:
    line = line or 0
    cell = _CELL.fullmatch(file)
    text = (
        f"Cell {_GREEN}In[{cell[1]}], line {line}{_PLAIN}" if cell else f"File {_GREEN}{file}:{line}{_PLAIN}"
    )
    text += "\n" if function == "<module>" else f", in {function}\n"
    for number in range(max(line - 2, 1), line + 2):
        if source := linecache.getline(file, number).rstrip():
            margin = f"> {number}".rjust(7, "-") if number == line else f"{number:7}"
            text += f"{_GREEN}{margin}{_PLAIN} {source}\n"
    return text
