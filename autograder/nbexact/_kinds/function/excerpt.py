"""Cuts from an author's module the code that defines some of its names, to run without the course."""

import ast
import inspect
import re
import symtable
import textwrap
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from types import ModuleType


def excerpt(module: ModuleType, names: Iterable[str], admit: Callable[[ModuleType], object] = bool) -> str:
    """Statements, fit for a function's body, that define the names and all that those use.

    `admit` is called on each module that is cut from, and may raise.
    """
    admit(module)
    statements = [each for node in ast.parse(inspect.getsource(module)).body for each in _split(module, node)]
    tables = [symtable.symtable(ast.unparse(node), "", "exec") for node in statements]
    needed, kept = set(names), dict[int, str]()
    while found := [i for i, t in enumerate(tables) if i not in kept and needed & _set(statements[i], t)]:
        for place in found:
            kept[place] = _source(module, statements[place], admit)
            needed |= _used(tables[place])
    return "\n\n".join(kept[place] for place in sorted(kept))


def _split(module: ModuleType, node: ast.stmt) -> Iterator[ast.stmt]:
    """An import for each name, without `*`, and functions without the decorators that mark them for us."""
    if isinstance(node, ast.ImportFrom):
        aliases = node.names
        if aliases[0].name == "*":
            source = _imported(module, node)
            aliases = [ast.alias(n) for n in getattr(source, "__all__", vars(source)) if n in vars(module)]
        yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in aliases)
        return
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        node.decorator_list = [each for each in node.decorator_list if not _is_ours(module, each)]
    yield node


def _is_ours(module: ModuleType, decorator: ast.expr) -> bool:
    origin = inspect.getmodule(vars(module).get(_first_word(decorator)))
    return origin is not None and origin.__name__.split(".")[0] == "nbexact"


def _first_word(node: ast.AST) -> str:
    return re.split(r"\W", ast.unparse(node))[0]


def _set(node: ast.stmt, table: symtable.SymbolTable) -> set[str]:
    """The names that a statement binds, and the one that `a[0] = 1` or `a.sort()` changes."""
    return {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()} | {
        _first_word(node)
    }


def global_names(source: str) -> set[str]:
    return _used(symtable.symtable(source, "", "exec"))


def _used(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(_used, table.get_children()))


def _imported(module: ModuleType, node: ast.ImportFrom) -> ModuleType:
    return import_module("." * node.level + (node.module or ""), module.__package__)


def _source(module: ModuleType, node: ast.stmt, admit: Callable[[ModuleType], object]) -> str:
    """What comes from another of the course's files is copied in, within a scope of its own."""
    if not (isinstance(node, ast.ImportFrom) and node.level):
        return ast.unparse(node)
    source, (alias,) = _imported(module, node), node.names
    name, thing = alias.asname or alias.name, getattr(source, alias.name)
    if inspect.ismodule(thing) and thing.__name__.startswith(source.__name__):
        body = f"{excerpt(thing, vars(thing), admit)}\nimport types\nreturn types.SimpleNamespace(**locals())"
    else:
        body = f"{excerpt(source, [alias.name], admit)}\nreturn {alias.name}"
    return f"def {name}():\n{textwrap.indent(body, '    ')}\n{name} = {name}()"
