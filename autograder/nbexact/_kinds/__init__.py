"""The kinds of answer."""

from nbexact._kinds.array import Array
from nbexact._kinds.basis import Basis
from nbexact._kinds.choice import Choice
from nbexact._kinds.formula.kind import Formula
from nbexact._kinds.function.kind import Function
from nbexact._kinds.numeric import Matrix, Number, Set
from nbexact._kinds.steps.kind import Steps
from nbexact._kinds.table.kind import Table
from nbexact._kinds.vector import Vector

__all__ = [
    "Array",
    "Basis",
    "Choice",
    "Formula",
    "Function",
    "Matrix",
    "Number",
    "Set",
    "Steps",
    "Table",
    "Vector",
]
