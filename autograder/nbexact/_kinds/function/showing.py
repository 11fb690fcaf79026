"""Arguments and results as a message shows them, in the student's programming language."""

import contextlib
from typing import Any

import numpy as np

from nbexact._answers.arguments import rebuild
from nbexact._answers.results import results_by_name
from nbexact._catalogue import DIALECT

#: A message shows an argument or a result whole up to so many characters, and else only its start.
SHOWN, CUT = 240, 120


class _Code(str):
    """Text that is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


def shown_arguments(arguments: dict[str, Any], equals: str = " = ") -> str:
    return ", ".join(f"{name}{equals}{_brief(_argument(node))}" for name, node in arguments.items())


def shown_result(node: Any) -> str:
    """Of a node that has been checked."""
    return _brief(_result(node))


def _argument(node: Any) -> Any:
    in_r = DIALECT.get() == "r"
    match node:
        case {"code": _, "scope": dict(scope)}:
            text = " ".join((node["in_r"] if in_r and node["in_r"] else node["shown"]).split())
            known = shown_arguments({k: v for k, v in scope.items() if not k.startswith("__")})
            return _Code(f"({text}; {known})" if known else text)
        case list():
            return list(map(_argument, node[:SHOWN]))
        case {"tuple": list(items)}:
            return tuple(_argument(items))
        case {"dict": list(pairs)}:
            return {key: _argument(item) for key, item in pairs}
        case {"import": str(path)}:
            return _Code(path.replace(":", "."))
        case {"data_frame": dict(columns)}:
            listed = _show_in_r(columns).removeprefix("list") if in_r else f"({_show(columns)})"
            return _Code(("data.frame" if in_r else "DataFrame") + listed)
        case {"series": list(cells)}:
            return _Code(f"Series({_show(cells)})")
        case {"tensor": list(entries), "shape": shape}:
            return _Code(f"tensor({_show(np.reshape(entries, shape).tolist())})")
        case {"module": _} | {"generator": _}:
            return _Code(" ".join(repr(rebuild(node)).split()).partition(" at 0x")[0])
    return rebuild(node)


def _result(node: Any) -> Any:
    if named := results_by_name(node):
        return {name: _result(item) for name, item in list(named.items())[:20]}
    if node[0] in ("labelled", "array", "quantity", "dict", "figure"):
        return _result(node[1])
    if node[0] in ("list", "tuple", "set"):
        return [_result(item) for item in node[1][:20]]
    if node[0] == "number":
        top, _, bottom = node[1].partition("/")
        with contextlib.suppress(ValueError, ZeroDivisionError):
            return int(top) if bottom == "1" else float(top) / float(bottom or 1)
    return None if node == ["missing"] else node[-1]


def _brief(value: Any) -> str:
    text = _show_in_r(value) if DIALECT.get() == "r" else _show(value)
    if len(text) <= SHOWN:
        return text
    sizes = " × ".join(map(str, getattr(value, "shape", ())))
    return f"{text[:CUT]}… ({sizes})" if sizes else f"{text[:CUT]}…"


def _show_in_r(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, dict):
        return f"list({', '.join(f'{name} = {_show_in_r(item)}' for name, item in value.items())})"
    if isinstance(value, list | tuple):
        items = [_show_in_r(item) for item in value[:SHOWN]]
        rows = {len(item) if isinstance(item, list) else None for item in value}
        return f"{'list' if len(rows) > 1 else 'rbind' if any(rows) else 'c'}({', '.join(items)})"
    if value is None:
        return "NA"
    return str(value).upper() if isinstance(value, bool) else _show(value).removesuffix(".0")


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"array({_show(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(_show, value[:SHOWN]))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_show(item)}" for key, item in value.items()) + "}"
    return repr(float(f"{value:.10g}") if isinstance(value, float) else value)
