"""The kinds of answer."""

from nbexact._kinds.array import Array
from nbexact._kinds.basis import Basis
from nbexact._kinds.choice import Choice
from nbexact._kinds.formula.kind import Formula
from nbexact._kinds.function.kind import Function
from nbexact._kinds.interval import Interval
from nbexact._kinds.match import Match
from nbexact._kinds.numeric import Matrix, Number
from nbexact._kinds.plot.kind import Plot
from nbexact._kinds.sets import Set
from nbexact._kinds.steps.kind import Steps
from nbexact._kinds.table.kind import Table
from nbexact._kinds.vector import Vector
from nbexact._kinds.words import Words

__all__ = [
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
]
