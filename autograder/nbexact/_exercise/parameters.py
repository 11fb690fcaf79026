"""A variant's parameters: plain values for students and for storage."""

import math
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

Parameters = dict[str, Any]


def plain_parameters(values: object, expected: Collection[str] | None = None) -> Parameters:
    """Built-in values only, in the order of `expected`. `ValueError` names what cannot be one."""
    if not isinstance(values, Mapping):
        raise ValueError("the parameters must be a dict: end draw() with `return dict(a=..., b=...)`.")
    if expected is not None and set(values) != set(expected):
        faults = [f"{name} is missing" for name in expected if name not in values]
        faults += [f"{name} is not a parameter" for name in values if name not in expected]
        raise ValueError(f"{', '.join(faults)}. Give exactly: {', '.join(expected) or 'nothing'}.")
    return {name: _plain(values[name], name) for name in expected or values}


def _plain(value: Any, name: str) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool | str):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(entry, name) for entry in value]
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Rational):
        exact = Fraction(int(value.numerator), int(value.denominator))
        if exact.denominator == 1:
            return int(exact)
        if Fraction(repr(float(exact))) == exact:
            return float(exact)
    elif isinstance(value, Real | Decimal) and math.isfinite(value):
        return float(value)
    raise ValueError(
        f"{name} holds {value!r}. Students get plain Python values, so use whole numbers, decimals, text or "
        "lists of them; give a fraction such as 1/3 as two parameters."
    )
