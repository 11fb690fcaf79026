"""The public surface. Names load on first use, so a student's process never holds the marking code."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbexact._exercise.api import Exercise, also, condition, explain, mistake, requirement, translate
    from nbexact._exercise.drawing import floats, frame, label_points
    from nbexact._exercise.systems import linear_system, solves
    from nbexact._kinds import (
        Array,
        Basis,
        Choice,
        Formula,
        Function,
        Interval,
        Match,
        Matrix,
        Number,
        Plot,
        Set,
        Steps,
        Table,
        Vector,
        Words,
    )
    from nbexact._notebooks.nbgrader.config import configure

__all__ = [
    "Array",
    "Basis",
    "Choice",
    "Exercise",
    "Formula",
    "Function",
    "Interval",
    "Match",
    "Matrix",
    "Number",
    "Plot",
    "Set",
    "Steps",
    "Table",
    "Vector",
    "Words",
    "also",
    "condition",
    "configure",
    "explain",
    "floats",
    "frame",
    "label_points",
    "linear_system",
    "mistake",
    "requirement",
    "solves",
    "translate",
]

_HOMES = {
    **dict.fromkeys(
        [
            "Array",
            "Basis",
            "Choice",
            "Formula",
            "Function",
            "Interval",
            "Match",
            "Matrix",
            "Number",
            "Plot",
            "Set",
            "Steps",
            "Table",
            "Vector",
            "Words",
        ],
        "_kinds",
    ),
    **dict.fromkeys(["Exercise", "also", "condition", "explain", "mistake", "translate"], "_exercise.api"),
    "requirement": "_exercise.api",
    **dict.fromkeys(["floats", "frame", "label_points"], "_exercise.drawing"),
    **dict.fromkeys(["linear_system", "solves"], "_exercise.systems"),
    "configure": "_notebooks.nbgrader.config",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nbexact' has no attribute {name!r}")
    return getattr(import_module(f"nbexact.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
