"""Makes a case's arguments from the JSON that the grader sends. `_kinds.function.encoding` writes it."""

import functools
import pkgutil
from typing import Any

#: The module name under which an author's code runs, so that its calls are not taken for the student's.
GIVEN = "_nbexact_given"


def rebuild(node: Any) -> Any:
    """A fresh argument from its JSON form."""
    if isinstance(node, list):
        return [rebuild(item) for item in node]
    if not isinstance(node, dict):
        return node
    return next(build(node) for tag, build in _BUILDERS.items() if tag in node)


def built_function(node: dict[str, Any], module: str = GIVEN) -> Any:
    """An author's function or class, with the values that it had closed over."""
    scope = {"__name__": module, **{name: rebuild(item) for name, item in node["scope"].items()}}
    exec(_compiled(node["code"]), scope)
    return scope[node["name"]]


@functools.lru_cache(maxsize=64)
def _compiled(source: str) -> Any:
    return compile(source, "<exercise>", "exec", dont_inherit=True)


def _built_array(node: dict[str, Any]) -> Any:
    import numpy

    return numpy.array(node["array"], dtype=node["dtype"]).reshape(node["shape"])


def _built_generator(node: dict[str, Any]) -> Any:
    import numpy

    bits = getattr(numpy.random, node["generator"]["bit_generator"])()
    bits.state = node["generator"]
    return numpy.random.Generator(bits)


def _built_column(cells: list[Any], dtype: Any) -> Any:
    import pandas

    if isinstance(dtype, dict):
        dtype = pandas.CategoricalDtype(**dtype)
    return pandas.Series(cells, dtype=dtype)


def _with_index(table: Any, index: "dict[str, Any] | None") -> Any:
    if index:
        table.index = _built_column(index["labels"], index["dtype"]).rename(index["name"])
    return table


def _built_frame(node: dict[str, Any]) -> Any:
    import pandas

    columns = {name: _built_column(cells, node["dtypes"][name]) for name, cells in node["data_frame"].items()}
    return _with_index(pandas.DataFrame(columns), node["index"])


def _built_series(node: dict[str, Any]) -> Any:
    return _with_index(_built_column(node["series"], node["dtype"]).rename(node["name"]), node["index"])


def _built_tensor(node: dict[str, Any]) -> Any:
    torch = pkgutil.resolve_name("torch")
    tensor = torch.tensor(node["tensor"], dtype=getattr(torch, node["dtype"])).reshape(node["shape"]).clone()
    if node["parameter"]:
        return torch.nn.Parameter(tensor, node["requires_grad"])
    return tensor.requires_grad_(node["requires_grad"])


def _built_module(node: dict[str, Any]) -> Any:
    """The arguments of its constructor are not known, so it is filled in as an unpickled one would be."""
    module = object.__new__(rebuild(node["module"]))
    pkgutil.resolve_name("torch.nn:Module").__init__(module)
    vars(module).update({name: rebuild(item) for name, item in node["attributes"].items()})
    for role, add in [
        ("parameters", module.register_parameter),
        ("buffers", module.register_buffer),
        ("children", module.add_module),
    ]:
        for name, item in node[role].items():
            add(name, rebuild(item))
    return module


_BUILDERS: dict[str, Any] = {
    "array": _built_array,
    "tuple": lambda node: tuple(rebuild(node["tuple"])),
    "dict": lambda node: {key: rebuild(item) for key, item in node["dict"]},
    "data_frame": _built_frame,
    "series": _built_series,
    "generator": _built_generator,
    "tensor": _built_tensor,
    "module": _built_module,
    "code": built_function,
    "import": lambda node: pkgutil.resolve_name(node["import"]),
}
