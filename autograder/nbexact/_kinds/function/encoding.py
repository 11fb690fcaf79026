"""A case's arguments as JSON, which `_answers.arguments.rebuild` and its twin in R make fresh copies from."""

import inspect
import numbers
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from nbexact._kinds.function.sending import import_path, sent

#: By its tag: an argument that R has nothing for.
_PYTHON_ONLY = {
    "tensor": "a tensor",
    "module": "a PyTorch module",
    "generator": "a numpy generator",
    "series": "a Series",
    "import": "a function of a Python library",
}


def encoded(value: Any, name: str = "") -> Any:
    """`name` is the argument's, under which the exercise's `IN_R` may give a function's twin."""
    pandas, torch = sys.modules.get("pandas"), sys.modules.get("torch")
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        dtype = "str" if value.dtype.kind == "U" else value.dtype.name
        return {"array": value.ravel().tolist(), "dtype": dtype, "shape": list(value.shape)}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, list | tuple):
        items = [encoded(item) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and all(isinstance(key, str | int) for key in value):
        return {"dict": [[key, encoded(item)] for key, item in value.items()]}
    if isinstance(value, np.random.Generator) and isinstance(value.bit_generator, np.random.PCG64):
        return {"generator": value.bit_generator.state}
    if pandas and isinstance(value, pandas.DataFrame | pandas.Series):
        return _table(value)
    if torch and isinstance(value, torch.Tensor):
        return _tensor(value, torch)
    if torch and isinstance(value, torch.nn.Module):
        return _module(value, torch)
    if path := import_path(value):
        return {"import": path}
    if inspect.isfunction(value) or inspect.isclass(value):
        return _function(value, name)
    raise ValueError(
        f"an argument cannot be a {type(value).__name__}: use numbers, text, lists, dicts, arrays, "
        "DataFrames, functions, tensors or modules. A driver, given as use=, can make anything else."
    )


def _function(function: Any, argument: str) -> dict[str, Any]:
    code, name, scope, shown = sent(function)
    twins = getattr(inspect.getmodule(function), "IN_R", {})
    twin = twins.get(function.__name__) or twins.get(argument)
    return {
        "code": code,
        "name": name,
        "scope": {key: encoded(item, key) for key, item in scope.items()},
        "shown": shown,
        "in_r": twin and inspect.cleandoc(twin),
    }


def _table(table: Any) -> dict[str, Any]:
    if table.index.nlevels > 1:
        raise ValueError("an argument cannot have a MultiIndex: make its levels columns, with reset_index().")
    index = None
    if table.index.name is not None or list(table.index) != list(range(len(table))):
        index = {"labels": _cells(table.index), "dtype": _dtype(table.index), "name": table.index.name}
    if table.ndim == 1:
        return {"series": _cells(table), "dtype": _dtype(table), "name": encoded(table.name), "index": index}
    if not table.columns.is_unique or not all(isinstance(name, str) for name in table.columns):
        raise ValueError("give each column of a DataFrame a name of its own, in text.")
    return {
        "data_frame": {name: _cells(column) for name, column in table.items()},
        "dtypes": {name: _dtype(column) for name, column in table.items()},
        "index": index,
    }


def _cells(column: Any) -> list[Any]:
    """A missing value is None, and a date or a duration is its text."""
    write = str if column.dtype.kind in "mM" else encoded
    cells = [None if absent else write(cell) for cell, absent in zip(column, column.isna(), strict=True)]
    if any(isinstance(cell, list | dict) for cell in cells):
        raise ValueError(f"the column {column.name} must hold numbers, text or dates, one to a cell.")
    return cells


def _dtype(column: Any) -> Any:
    if column.dtype.name == "category":
        return {"categories": _cells(column.dtype.categories), "ordered": bool(column.dtype.ordered)}
    # Text has this type from pandas 3 on. A student's own pandas is left to choose.
    return None if column.dtype.name == "str" else str(column.dtype)


def _tensor(tensor: Any, torch: ModuleType) -> dict[str, Any]:
    return {
        "tensor": encoded(tensor.detach().flatten().tolist()),
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(tensor.shape),
        "requires_grad": tensor.requires_grad,
        "parameter": isinstance(tensor, torch.nn.Parameter),
    }


def _module(module: Any, torch: ModuleType) -> dict[str, Any]:
    if len(list(module.named_parameters(remove_duplicate=False))) != len(list(module.parameters())):
        raise ValueError("a module with shared weights cannot be an argument: build it in a driver, use=.")
    machinery = vars(torch.nn.Module()).keys() - {"training"}

    def each(items: dict[str, Any]) -> dict[str, Any]:
        return {name: encoded(item) for name, item in items.items() if name not in machinery}

    return {
        "module": encoded(type(module)),
        "attributes": each(vars(module)),
        # The public iterators leave out what is None, such as a missing bias.
        "parameters": each(module._parameters),
        "buffers": each(module._buffers),
        "children": each(module._modules),
    }


def nodes_in(node: Any) -> Iterator[dict[str, Any]]:
    """The encoded objects in an argument, itself included, as far as R would rebuild them."""
    if isinstance(node, list):
        for item in node:
            yield from nodes_in(item)
    elif isinstance(node, dict):
        yield node
        yield from nodes_in([node.get("tuple"), node.get("dict"), *node.get("scope", {}).values()])


def beyond_r(argument: Any) -> Iterator[str]:
    """What in an encoded argument cannot be given to a function in R."""
    for node in nodes_in(argument):
        yield from (what for tag, what in _PYTHON_ONLY.items() if tag in node)
        if "data_frame" in node and node["index"]:
            yield "a DataFrame with labels on its rows"
        if "code" in node and not node["in_r"]:
            yield "a function with no twin in the exercise's IN_R"
