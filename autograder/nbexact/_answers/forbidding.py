"""Notices a call to what a part forbids, under whatever name the student knows it.

Python's profiler hears of calls to Python and built-in functions. It is deaf to ufuncs and Cython, and
takes a decorator's wrapper for the caller, so those are replaced with stand-ins while the answer runs.
"""

import builtins
import contextlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from types import FrameType, FunctionType, ModuleType
from typing import Any

from nbexact._answers.inspecting import is_library, is_supplied, own_line

_UNHEARD = (
    "ufunc",
    "cython_function_or_method",
    "fused_cython_function",
    "_ArrayFunctionDispatcher",
    "method",
)


class _StandIn:
    def __init__(self, original: Any, name: str, watch: "Watch") -> None:
        self._original, self._name, self._watch = original, name, watch

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self._watch.note(self._name, sys._getframe(1))
        return self._original(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


def _loaded(name: str) -> tuple[Any, Any]:
    """What holds the thing with this dotted name, and the thing. It imports nothing, so both may be None."""
    if name in sys.modules:
        return None, sys.modules[name]
    start, _, last = name.rpartition(".")
    owner = _loaded(start)[1] if start else builtins
    return owner, inspect.getattr_static(owner, last, None)


def _is_within(module: Any, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _home(function: Any) -> Any:
    """The name of its module. Ufuncs may not say, but those that students meet are in one of two."""
    for name in ("numpy", "scipy.special") if type(function).__name__ == "ufunc" else ():
        if getattr(sys.modules.get(name), "__dict__", {}).get(function.__name__) is function:
            return name
    return getattr(function, "__module__", None)


def _builtin_key(function: Any) -> tuple[Any, Any]:
    """The same for a method of a built-in type, whether or not it is bound."""
    return getattr(function, "__module__", None), getattr(function, "__qualname__", None)


class Watch:
    def __init__(self, names: list[str], namespace: Any) -> None:
        self._names, self._namespace = names, namespace
        #: The first call: `name`, whether the student's code made it `directly`, and their `line`.
        self.found: dict[str, Any] = {}
        #: Each of these gives the forbidden name.
        self._by_code: dict[int, str] = {}
        self._by_builtin: dict[tuple[Any, Any], str] = {}
        self._by_module: dict[Any, str] = {}
        #: By the identity of what each stands for.
        self._stand_ins: dict[int, _StandIn] = {}
        self._holders: dict[int, Any] = {id(namespace): namespace}
        self._modules_seen = 0

    @contextlib.contextmanager
    def over(self, answer: Any) -> Iterator[Any]:
        """Watches one call, and gives what to call: the answer may itself be the forbidden function."""
        if not self._names or self.found.get("directly"):
            yield answer
            return
        if self._modules_seen != len(sys.modules):
            self._modules_seen = len(sys.modules)
            self._look_up()
        replaced = [
            (holder, key, item)
            for holder in self._holders.values()
            for key, item in holder.items()
            if id(item) in self._stand_ins
        ]
        for holder, key, item in replaced:
            holder[key] = self._stand_ins[id(item)]
        before = sys.getprofile()
        sys.setprofile(self._hear)
        try:
            yield self._stand_ins.get(id(answer), answer)
        finally:
            sys.setprofile(before)
            for holder, key, item in replaced:
                if holder.get(key) is self._stand_ins[id(item)]:
                    holder[key] = item

    def _look_up(self) -> None:
        for name in self._names:
            owner, thing = _loaded(name)
            if isinstance(thing, ModuleType):
                self._watch_package(name)
            elif isinstance(thing, type):
                for method in vars(thing).values():
                    self._watch_code(name, method)
            elif inspect.isbuiltin(thing) or type(thing).__name__ == "method_descriptor":
                self._by_builtin[_builtin_key(thing)] = name
            elif thing is not None:
                self._watch_code(name, thing)
                if isinstance(owner, ModuleType):
                    self._replace(name, owner, thing)

    def _watch_package(self, name: str) -> None:
        for path, module in list(sys.modules.items()):
            if _is_within(path, name) and "._" not in path:
                for thing in getattr(module, "__dict__", {}).values():
                    # A module also holds what it has imported from others, which is not thereby forbidden.
                    if type(thing).__name__ in _UNHEARD and _is_within(_home(thing), name):
                        self._replace(name, module, thing)

    def _watch_code(self, name: str, thing: Any) -> None:
        function = inspect.unwrap(getattr(thing, "__func__", thing))
        if isinstance(function, FunctionType):
            self._by_code[id(function.__code__)] = name

    def _replace(self, name: str, module: ModuleType, thing: Any) -> None:
        self._stand_ins.setdefault(id(thing), _StandIn(thing, name, self))
        self._holders[id(vars(module))] = vars(module)

    def _package(self, module: Any) -> str:
        if module not in self._by_module:
            within = (name for name in self._names if _is_within(module, name))
            self._by_module[module] = next(within, "")
        return self._by_module[module]

    def _hear(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            name = self._by_code.get(id(frame.f_code)) or self._package(frame.f_globals.get("__name__"))
            # Python calls these two by itself.
            if name and frame.f_back and frame.f_code.co_name not in ("__getattr__", "__del__"):
                self.note(name, frame.f_back)
        elif event == "c_call":
            key = _builtin_key(function)
            if name := self._by_builtin.get(key) or self._package(key[0]):
                self.note(name, frame)

    def note(self, name: str, caller: FrameType) -> None:
        """A library's own use of it is noted too, unless it is part of Python, which all libraries use."""
        directly = not is_library(caller.f_code.co_filename)
        if self.found.get("directly") or not (directly or (not self.found and _is_installed(name))):
            return
        for frame, _ in traceback.walk_stack(caller):
            if is_supplied(frame) or "importlib" in frame.f_code.co_filename:
                return
            if not is_library(frame.f_code.co_filename):
                line = own_line(traceback.walk_stack(frame))
                self.found = {"name": name, "directly": directly, "line": line}
                return


def _is_installed(name: str) -> bool:
    return "-packages" in str(getattr(sys.modules.get(name.partition(".")[0]), "__file__", ""))
