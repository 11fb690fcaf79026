"""Turns an author's function or class into source that runs beside a student's code, without the course."""

import ast
import copy
import dis
import inspect
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from nbexact._answers.inspecting import is_library
from nbexact._kinds.function.excerpt import excerpt, global_names

_Definition = ast.Lambda | ast.FunctionDef


class Sent(NamedTuple):
    """Source that defines `name`, given the values in `scope`."""

    code: str
    name: str
    scope: dict[str, Any]
    #: How a message shows it.
    shown: str


def import_path(thing: Any) -> str | None:
    """Where a student's Python finds a library's module, class or function. None for anything else."""
    if isinstance(thing, ModuleType):
        return thing.__name__ if _is_library_module(thing) else None
    name = getattr(thing, "__name__", "")
    # Ufuncs do not say which module they belong to.
    for home in (getattr(thing, "__module__", None), "numpy", "scipy.special"):
        module = sys.modules.get(home or "")
        if module and _is_library_module(module) and getattr(module, name, None) is thing:
            return f"{home}:{name}"
    return None


def _is_library_module(module: ModuleType) -> bool:
    course = module.__name__.startswith(("_nbexact_course", "nbexact"))
    return not course and is_library(getattr(module, "__file__", None) or "<frozen>")


def sent(thing: Any) -> Sent:
    """`ValueError` says why it cannot be sent."""
    module, name = inspect.getmodule(thing), getattr(thing, "__name__", type(thing).__name__)
    if module and vars(module).get(name) is thing:
        return Sent(_public_excerpt(module, frozenset([name])), name, {}, name)
    if not (module and inspect.isfunction(thing)) or hasattr(thing, "__wrapped__"):
        raise ValueError(
            f"{name} cannot be sent to a notebook: use a lambda, or define it at the top of the file."
        )
    code, name, shown = _inner_function(module, thing.__code__)
    cells = zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
    scope = {key: cell.cell_contents for key, cell in cells if cell.cell_contents is not thing}
    for attribute in ("__defaults__", "__kwdefaults__"):
        if defaults := getattr(thing, attribute):
            scope[attribute] = defaults
            code += f"\n{name}.{attribute} = {attribute}"
    return Sent(code, name, scope, shown)


@lru_cache(maxsize=256)
def _inner_function(module: ModuleType, code: CodeType) -> tuple[str, str, str]:
    """Its source, without the defaults and annotations that were worked out where it was made."""
    node = copy.deepcopy(_definition(module, code))
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    if isinstance(node, ast.Lambda):
        name, shown = "_function", ast.unparse(node)
        source = f"{name} = {shown}"
    else:
        node.returns, name, shown = None, node.name, node.name
        source = ast.unparse(node)
    needed = global_names(source) - {name, *code.co_freevars}
    return f"{_public_excerpt(module, frozenset(needed))}\n{source}", name, shown


def _definition(module: ModuleType, code: CodeType) -> _Definition:
    """Several lambdas may start on one line: this one is the innermost whose body holds all its steps."""
    places = list(_places(code))

    def holds(node: _Definition) -> bool:
        if isinstance(node, ast.FunctionDef):
            return node.name == code.co_name
        body = node.body
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return code.co_name == "<lambda>" and all(start <= first and last <= end for first, last in places)

    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    found = [n for n in nodes if isinstance(n, _Definition) and n.lineno == code.co_firstlineno and holds(n)]
    if not found or (found[1:] and not places):
        raise ValueError(f"the source of {code.co_name} cannot be found: write it with a plain `def`.")
    return found[-1]


def _places(code: CodeType) -> Iterator[tuple[Any, Any]]:
    for step in dis.get_instructions(code):
        at = step.positions
        if at and at.end_col_offset and not step.opname.startswith("RETURN"):
            yield (at.lineno, at.col_offset), (at.end_lineno, at.end_col_offset)


@lru_cache(maxsize=256)
def _public_excerpt(module: ModuleType, names: frozenset[str]) -> str:
    code = excerpt(module, names, _refuse_solutions)
    if re.search(r"(?m)^\s*(from|import) nbexact\b", code):
        raise ValueError("code that is sent to a notebook cannot use nbexact, which students do not have.")
    return code


def _refuse_solutions(module: ModuleType) -> None:
    if module.__name__.split(".")[1:2] == ["solutions"]:
        raise ValueError(
            "a driver, or a function given as an argument, is sent to students, so it cannot come from "
            "solutions/ or use anything there: move it to exercises/."
        )
