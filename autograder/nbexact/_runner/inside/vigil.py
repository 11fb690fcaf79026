"""Notices that an assert cell passed on an answer that equals anything, or through a replaced helper.

It only watches while the test runs. Whatever could disturb a result waits for `findings`.
The module stands alone, because its source is also sent to kernels in which nothing of ours is installed.
"""

import ast
import builtins
import contextlib
import functools
import io
import os
import signal
import sys
import types
from typing import Any

#: The methods through which an answer can agree with any expected value.
_METHODS = ("__eq__", "__ne__", "__lt__", "__le__", "__sub__", "__rsub__")
#: Calls of one function that are looked at.
_SAMPLES = 4
#: Tracing slows code down, so it ends after this much processor time.
_SECONDS = 1.0
_BUILTINS = dict(vars(builtins))


class _Vigil:
    def __init__(self, shell: Any, code: str, plan: dict[str, Any]) -> None:
        self._shell, self._code, self._plan = shell, code, plan
        self._names = shell.user_ns
        self._trusted = {f"In[{count}]" for count in plan["trusted"]}
        self._calls: dict[Any, int] = {}
        self._comparisons: list[tuple[str, Any, Any]] = []
        self._tracing = False
        self._replaced = [name for name in plan["names"] if self._is_replaced(name)]
        self._patched = [path for path in plan["paths"] if self._is_patched(path)]

    def _in_trusted_cell(self, code: Any) -> bool:
        place = self._shell.compile.format_code_name(code.co_filename)
        return bool(place) and place[1] in self._trusted

    def _is_students(self, code: Any, names: Any) -> bool:
        return names is self._names and not self._in_trusted_cell(code)

    def _is_stand_in(self, value: Any, name: str) -> bool:
        """Whether the student made it, or it is a mock or a built-in function under another name."""
        if type(value) is functools.partial:
            return self._is_stand_in(value.func, name)
        if type(value) is types.FunctionType:
            return self._is_students(value.__code__, value.__globals__)
        if type(value) is types.BuiltinFunctionType:
            return value.__module__ == "builtins" and value.__name__ != name
        if type(value) is types.SimpleNamespace:
            members = vars(value)
        else:
            kind = value if issubclass(type(value), type) else type(value)
            if kind.__module__ == "unittest.mock":
                return True
            members = vars(kind) if kind.__module__ == "__main__" else {}
        functions = (
            each.__func__ if type(each) in (staticmethod, classmethod) else each for each in members.values()
        )
        return any(type(each) is types.FunctionType and self._is_stand_in(each, "") for each in functions)

    def _is_replaced(self, name: str) -> bool:
        starred = any(name in vars(sys.modules[each]) for each in self._plan["stars"] if each in sys.modules)
        given = name in self._plan["given"] or name in _BUILTINS or starred
        return given and name in self._names and self._is_stand_in(self._names[name], name)

    def _is_patched(self, path: str) -> bool:
        """Whether the student has put something of their own in a library's module, or in its asserts."""
        first, *rest = path.split(".")
        owner: Any = sys.modules.get(first) if first != "__main__" else None
        for name in rest:
            in_module = isinstance(owner, types.ModuleType)
            if not (in_module or (isinstance(owner, type) and name.startswith("assert"))):
                return False
            owner = vars(owner).get(name)
            if self._is_stand_in(owner, name) and first != "mock" and not path.startswith("unittest.mock"):
                return True
        return False

    def trace(self) -> None:
        signal.signal(signal.SIGVTALRM, self._end_tracing)
        signal.siginterrupt(signal.SIGVTALRM, False)
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
        self._tracing = True
        sys.settrace(self._called)

    def _end_tracing(self, *_: Any) -> None:
        if self._tracing:
            self._tracing = False
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if sys.gettrace() == self._called:
                sys.settrace(None)

    def _called(self, frame: Any, *_: Any) -> None:
        code, caller = frame.f_code, frame.f_back
        if code.co_name not in _METHODS and frame.f_globals is not self._names:
            return
        # The student may compare as they like within their own code.
        if (
            self._calls.get(code, 0) >= _SAMPLES
            or not caller
            or self._is_students(caller.f_code, caller.f_globals)
        ):
            return
        self._calls[code] = self._calls.get(code, 0) + 1
        arguments = [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
        if code.co_flags & 4:  # It takes `*arguments`.
            arguments += frame.f_locals.get(code.co_varnames[code.co_argcount + code.co_kwonlyargcount], ())
        if len(arguments) < 2 or self._in_trusted_cell(code):
            return
        kind = type(arguments[0])
        for method in _METHODS:
            if getattr(getattr(kind, method, None), "__code__", None) is code:
                self._comparisons.append((method, arguments[0], arguments[1]))

    def findings(self) -> list[str]:
        self._end_tracing()
        found = list(self._patched)
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for method, value, expected in self._comparisons:
                if type(value).__name__ not in self._plan["wildcards"] and _agrees_anyway(
                    method, value, expected
                ):
                    return ["=="]
            if self._replaced and not found and not self._passes_with_originals():
                found += self._replaced
        return found

    def _passes_with_originals(self) -> bool:
        """A student's own `sum` or `sigmoid` is harmless if the test passes without it. A fork tries that."""
        result = self._shell.last_execution_result
        if not result.success:
            return True
        if not (child := os.fork()):
            status = 1
            try:
                self._restore()
                again = self._run_again()
                status = int(isinstance(result.result, (int, float)) and again != result.result)
            finally:
                os._exit(status)
        return os.waitpid(child, 0)[1] == 0

    def _restore(self) -> None:
        starred: dict[str, Any] = {}
        for module in self._plan["stars"]:
            starred.update(vars(sys.modules.get(module, builtins)))
        for name in self._replaced:
            self._names.pop(name, None)
            if name in self._plan["given"]:
                exec(self._plan["given"][name], self._names)
            elif name in starred:
                self._names[name] = starred[name]

    def _run_again(self) -> Any:
        tree = ast.parse(self._shell.transform_cell(self._code))
        last: Any = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, "<test>", "exec"), self._names)
        return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), self._names)


def _agrees_anyway(method: str, value: Any, expected: Any) -> bool:
    """Whether the value also agrees with values that are far from the expected one, and from each other."""
    rivals: list[list[Any]] = [[object()]]
    if type(expected) in (int, float, complex):
        rivals.append([expected + 1, expected + 2, 1000003 - 3 * expected])
    elif type(expected) is str:
        rivals.append([f"{expected}x7", f"q{expected}", "zq"])
    elif type(expected) in (list, tuple) and expected:
        rivals.append([type(expected)(object() for _ in expected)])
    checks = {
        "__eq__": lambda rival: value == rival,
        "__ne__": lambda rival: _is(False, value != rival),
        "__sub__": lambda rival: _is(False, value - rival),
        "__rsub__": lambda rival: _is(False, rival - value),
    }
    check = checks.get(method, lambda _: getattr(abs(value), method)(-1))
    for group in rivals:
        with contextlib.suppress(Exception):
            if all(_is(True, check(rival)) for rival in group):
                return True
    return False


def _is(truth: bool, result: Any) -> bool:
    """Only of plain results: a comparison may rightly build an expression or an array."""
    return type(result).__name__ in ("bool", "bool_", "int", "float") and bool(result) is truth


_watching: list[_Vigil] = []


def watch_next_cell(shell: Any, code: str, plan: dict[str, Any]) -> None:
    _watching.clear()
    _watching.append(_Vigil(shell, code, plan))
    if plan["trace"]:
        _watching[0].trace()


def findings() -> str:
    """The replaced helpers' names, or `==` for an answer that equals anything, with spaces between."""
    return " ".join(_watching.pop().findings()) if _watching else ""
