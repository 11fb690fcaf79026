"""Looks into a student's code without calling it: whose a line is, what is left empty, what it calls."""

import dis
import gc
import linecache
import os
from collections import deque
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from nbexact._answers.arguments import GIVEN

#: The module name under which a driver runs. It acts on the student's behalf.
DRIVER = "_nbexact_driver"
#: How many objects are looked at in the search for earlier functions.
MOST_REACHED = 5000
_STANDARD_LIBRARY = os.__file__.removesuffix("os.py")
_IDLE_STEPS = {"RESUME", "NOP", "LOAD_CONST", "POP_TOP", "RETURN_VALUE", "RETURN_CONST"}


def is_library(filename: str) -> bool:
    return filename.startswith((_STANDARD_LIBRARY, "<frozen")) or "-packages" in filename


def is_supplied(frame: FrameType) -> bool:
    """Whether it runs our code or an author's. In a notebook, our code bears the name `builtins`."""
    module = str(frame.f_globals.get("__name__"))
    return module in (GIVEN, "builtins") or module.startswith("nbexact.")


def own_line(frames: Iterable[tuple[FrameType, int]]) -> list[str]:
    """The function's name and the text of the first of these lines that the student wrote, if any."""
    own = [
        (frame.f_code, linecache.getline(frame.f_code.co_filename, number or 0).strip())
        for frame, number in frames
        if not (is_supplied(frame) or is_library(frame.f_code.co_filename))
    ]
    texts = [text for _, text in own if text]
    # A comprehension has a frame of its own, under a name that the student never wrote.
    names = [code.co_name for code, _ in own if not code.co_name.endswith(("comp>", "<genexpr>"))]
    return [(names or ["…"])[0][:60], texts[0][:200]] if texts else []


def is_torch_module(base: type) -> bool:
    return (base.__module__, base.__name__) == ("torch.nn.modules.module", "Module")


def is_empty(answer: Any) -> bool:
    """Whether a function, or each method of a class, has no body but `...`, `pass` or a docstring."""
    if isinstance(answer, type):
        methods = [each for each in vars(answer).values() if callable(each)]
        inherits_nothing = all(base is object or is_torch_module(base) for base in answer.__bases__)
        return inherits_nothing and all(map(is_empty, methods))
    if not isinstance(answer, FunctionType):
        return False
    steps = list(dis.get_instructions(answer))
    return all(
        step.opname in _IDLE_STEPS and ("CONST" not in step.opname or step.argval is None) for step in steps
    )


def functions_reached(answer: Any, namespace: Any, names: list[str]) -> list[str]:
    """Those of these names that the answer may call: directly, through helpers, or under another name."""
    by_identity = {id(namespace[name]): name for name in names if callable(namespace.get(name))}
    found = set()
    seen = {id(namespace): namespace}
    waiting = deque([answer] if names else [])
    while waiting and len(seen) < MOST_REACHED:
        item = waiting.popleft()
        if id(item) in seen or isinstance(item, ModuleType):
            continue
        seen[id(item)] = item
        found.add(by_identity.get(id(item)))
        if isinstance(item, FunctionType):
            waiting += [item.__closure__, item.__defaults__, item.__kwdefaults__]
            if not is_library(item.__code__.co_filename):
                used = list(_global_names(item.__code__))
                found.update(used)
                waiting += map(item.__globals__.get, used)
        elif isinstance(item, type):
            if item.__module__ == namespace.get("__name__"):
                waiting += [*vars(item).values(), *item.__bases__]
        else:
            waiting += gc.get_referents(item)[:50]
    return [name for name in names if name in found]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
