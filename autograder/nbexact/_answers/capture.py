"""Turns a student's variable into bounded JSON text, inside the student's own process.

With the modules that it imports it stands alone, as their source is sent to kernels that have nothing of
ours. A value becomes a tagged list: `["number", "1/6"]`, `["text", "2x"]`, `["list", [...]]`.

Some values have a third item, a note, which most kinds pass over to read the second alone:

    ["labelled", cells, {"rows": [["a"], ["b"]], "levels": ["key"], "columns": [["mean"]]}]
    ["dict", what else it stands for, its values as "labelled"]
    ["label", ["other", "Timestamp"], "2024-01-31"]
    ["array", rows, ""]
    ["quantity", magnitude, "meter / second"]
    ["figure", ["other", "Axes"], the drawing that `figures` describes]

`cells` is a flat list where `columns` is empty, and else a list of rows. A label has one text for each
level. `rows` is empty where the rows are merely numbered.
"""

import decimal
import json
import numbers
import sys
from collections import deque
from collections.abc import Set
from typing import Any

from nbexact._answers.calling import call_all
from nbexact._answers.figures import axes_behind, drawing_of

MAX_BYTES = 1_000_000
#: What one answer may hold, or one result of a function.
LIMITS = {"bytes": MAX_BYTES, "entries": 10_000, "characters": 10_000, "digits": 1000, "nesting": 40}


class _PastLimit(Exception):
    pass


def capture(namespace: Any, name: str, calls: "str | None" = None) -> str:
    """The variable as JSON text; with `calls`, a plan for `calling`, its results. Never raises."""
    try:
        value = namespace.get(name)
        called = calls is not None and callable(value)
        node = call_all(value, namespace, json.loads(calls or ""), describe) if called else describe(value)
        text = json.dumps(node, separators=(",", ":"))
    except Exception:  # The notebook may have broken anything, numpy and json included.
        return "null"
    return text if len(text) <= MAX_BYTES else '["limit","bytes"]'


def describe(value: Any) -> list[Any]:
    try:
        return _describe(value, 0, dict(LIMITS))
    except _PastLimit as limit:
        return ["limit", str(limit)]
    except BaseException:  # The object's own methods ran, and may do anything.
        return ["other", type(value).__name__[:60]]


def _spend(left: dict[str, int], limit: str, amount: int) -> None:
    left[limit] -= amount
    if left[limit] < 0:
        raise _PastLimit(limit)


def _describe(value: Any, depth: int, left: dict[str, int]) -> list[Any]:
    if depth > LIMITS["nesting"]:
        raise _PastLimit("nesting")
    pandas, pint = sys.modules.get("pandas"), sys.modules.get("pint")
    if pandas and isinstance(value, (pandas.Series, pandas.DataFrame)):
        return _describe_pandas(value, depth, left)
    if pint and isinstance(value, pint.Quantity):
        return ["quantity", _describe(value.magnitude, depth + 1, left), f"{value.units:D}"[:200]]
    if depth == 0 and (axes := axes_behind(value)) is not None:
        return ["figure", ["other", type(value).__name__[:60]], drawing_of(axes, LIMITS["entries"])]
    if type(value).__name__ == "timedelta64":  # numpy counts it among the integers.
        return ["label", ["other", "timedelta64"], str(value)]
    plain = _describe_plain(_unwrap(value), depth, left)
    if isinstance(value, dict) and value:
        _spend(left, "entries", len(value))
        cells = ["list", [_describe(item, depth + 1, left) for item in value.values()]]
        return ["dict", plain, ["labelled", cells, {"rows": _labels(value), "levels": [], "columns": []}]]
    if plain[0] == "other" and type(value).__module__.startswith(("datetime", "pandas", "numpy")):
        # A date or an interval is no value, but may label a row.
        scalar = not hasattr(value, "__len__")
        return ["label", plain, str(value)[:200]] if scalar else plain
    shape = getattr(value, "shape", None) if plain[0] == "list" else None
    return ["array", plain, ""] if isinstance(shape, tuple) and len(shape) == 2 else plain


def _describe_pandas(value: Any, depth: int, left: dict[str, int]) -> list[Any]:
    _spend(left, "entries", value.size + len(value) * (value.ndim - 1))
    # Column by column, so that each keeps its own type.
    each = [value] if value.ndim == 1 else [column for _, column in value.items()]
    columns = [[_describe(item, depth + 1, left) for item in column.array] for column in each]
    cells = columns[0] if value.ndim == 1 else [["list", list(row)] for row in zip(*columns)]  # noqa: B905
    rows, levels = _labels(value.index), ["" if name is None else str(name) for name in value.index.names]
    numbered = levels == [""] and rows == _labels(range(len(rows)))
    labels = {"rows": [] if numbered else rows, "levels": levels, "columns": []}
    if value.ndim == 2:
        labels["columns"] = _labels(value.columns)
    return ["labelled", ["list", cells], labels]


def _labels(keys: Any) -> list[list[str]]:
    return [[str(part)[:200] for part in (key if isinstance(key, tuple) else [key])] for key in keys]


def _describe_plain(value: Any, depth: int, left: dict[str, int]) -> list[Any]:
    numpy = sys.modules.get("numpy")
    if value is None or value is Ellipsis:
        return ["missing"]
    if isinstance(value, bool):
        return ["bool", value]
    if isinstance(value, str):
        _spend(left, "characters", len(value))
        return ["text", str(value)]
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return ["number", _number_text(value)]
    if isinstance(value, numbers.Complex):
        # Eigenvalue routines leave rounding noise in the imaginary part of real results.
        real = abs(value.imag) <= 1e-14 * abs(value.real)  # type: ignore[operator]
        return ["number", _number_text(value.real)] if real else ["complex", repr(complex(value))]
    if isinstance(value, (Set, type({}.values()))) or (isinstance(value, dict) and not value):
        tag = "set" if isinstance(value, (set, frozenset, dict)) else "list"
    elif isinstance(value, (list, tuple, range, deque)) or (numpy and isinstance(value, numpy.ndarray)):
        tag = "tuple" if isinstance(value, tuple) else "list"
    else:
        return ["function"] if callable(value) else ["other", type(value).__name__[:60]]
    _spend(left, "entries", len(value[: LIMITS["entries"] + 1] if isinstance(value, range) else value))
    return [tag, [_describe(item, depth + 1, left) for item in value]]


def _unwrap(value: Any) -> Any:
    """A library's object as a number, text, container or numpy array."""
    if type(value) in (int, float, str, list, tuple) or isinstance(value, type):
        return value
    numpy, sympy = sys.modules.get("numpy"), sys.modules.get("sympy")
    if sympy and isinstance(value, (sympy.Basic, sympy.MatrixBase, sympy.NDimArray)):
        return _unwrap_sympy(value, sympy)
    if sympy and isinstance(value, dict) and value:
        return _unwrap_solution(value, sympy)
    if hasattr(value, "detach"):  # PyTorch
        value = value.detach().cpu()
        if not numpy or str(value.dtype) == "torch.bfloat16":
            return value.tolist()
        value = value.numpy()
    elif hasattr(value, "toarray"):  # scipy.sparse
        _spend(dict(LIMITS), "entries", value.shape[0] * value.shape[-1])
        value = value.toarray()
    if numpy and hasattr(value, "__array__"):
        value = numpy.asarray(value)
        if value.ndim == 0:
            return bool(value) if value.dtype == bool else value[()]
    return value


def _unwrap_solution(value: dict[Any, Any], sympy: Any) -> Any:
    """What `eigenvals` and `roots` return, and `solve` where the unknowns have an evident order."""
    if all(isinstance(key, sympy.Expr) and key.is_number for key in value):
        return set(value)
    stems = {key.name.rstrip("0123456789") if isinstance(key, sympy.Symbol) else "" for key in value}
    if len(stems) == 1 and "" not in stems:
        return [value[key] for key in sorted(value, key=lambda key: (len(key.name), key.name))]
    return value


def _unwrap_sympy(value: Any, sympy: Any) -> Any:
    if isinstance(value, sympy.MatrixExpr) and not isinstance(value, sympy.MatrixBase):
        if value.has(sympy.MatrixSymbol) and not value.has(sympy.matrices.expressions.matexpr.MatrixElement):
            return sympy.sstr(value)
        # To write out the entries of a power in n would be to answer the question.
        if any(power.exp.free_symbols for power in value.atoms(sympy.MatPow)):
            return "MatPow(...)"
        value = value.as_explicit()
    if isinstance(value, (sympy.MatrixBase, sympy.NDimArray)):
        _spend(dict(LIMITS), "entries", len(value))
        return value.tolist()
    if isinstance(value, sympy.FiniteSet) or value is sympy.S.EmptySet:
        return set(value)
    if isinstance(value, sympy.Tuple):
        return list(value)
    if value is sympy.true or value is sympy.false:
        return bool(value)
    if value.is_Rational:
        return value
    if value.is_Float and value == sympy.Float(float(value)):  # It has a float's precision.
        return float(value)
    if isinstance(value, (sympy.Poly, sympy.Lambda)):
        value = value.expr
    if (units := sys.modules.get("sympy.physics.units")) and value.has(units.Quantity):
        return "({}) {}".format(*value.as_independent(units.Quantity, as_Add=False))
    # Only a sum of so many terms is mere notation. To work out an integral would be to answer the question.
    if value.has(sympy.Sum):
        value = value.replace(
            lambda x: (
                isinstance(x, sympy.Sum) and all(end.is_Integer for each in x.limits for end in each[1:])
            ),
            lambda x: x.doit(deep=False),
        )
    if any(max(abs(n.p), n.q).bit_length() > 4 * LIMITS["digits"] for n in value.atoms(sympy.Rational)):
        raise _PastLimit("digits")
    return sympy.sstr(value, full_prec=False)


def _number_text(value: Any) -> str:
    if isinstance(value, numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        if max(abs(top), bottom).bit_length() > 4 * LIMITS["digits"]:
            raise _PastLimit("digits")
        return f"{top}/{bottom}"
    # The text of a float32 is its own shortest one, which a conversion to float would lengthen.
    return repr(float(value)) if isinstance(value, float) else str(value)
