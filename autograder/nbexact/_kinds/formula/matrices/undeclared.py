"""Refuses a reference in matrix letters that have no shapes: as numbers, they would commute."""

import re
from collections.abc import Iterable, Iterator

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from nbexact._kinds.formula.equivalence import Variables

#: These are transposes whatever the names.
_TRANSPOSE = r"[^\W\d]\w*\.T\b|[\w)]ᵀ|\\top|\\intercal|⊤|@|%\*%"
#: T as the whole exponent of a letter, or of a bracket. In (1 + r)^T or 2^T it is a number.
_BASE = r"(?:(?<![^\W\d])(?!e\b)[^\W\d]\w*|[A-Zw-z]|\((?![^()]*(?<![\w^*])\d+(?![\w*]))[^()]*\))"
_RAISED = _BASE + r" ?(?:\^|\*\*) ?[({]?T[)}]?"
#: A capital letter with the exponent -1, which for a number is written as a quotient.
_INVERTED = r"(?<![^\W\d])([A-Z])(?: ?(?:\^|\*\*) ?[({]?-1(?![\d./])|⁻¹)"


def require_numbers(reference: object, variables: Variables) -> None:
    """T is taken for a number where it is declared positive or whole, or is used in any other way."""
    letter = next((variable for variable in variables if variable.name == "T"), None)
    for item in _items(reference):
        text = str(item)
        matrices = (
            isinstance(item, sympy.Basic) and item.has(sympy.MatrixSymbol) and not item.has(MatrixElement)
        )
        raised = re.search(_RAISED, text) and "T" not in re.sub(_RAISED, "", text)
        is_number = letter and (letter.positive or letter.integer)
        if matrices or (not is_number and (raised or re.search(_TRANSPOSE, text))):
            raise ValueError(
                f"{text} is in matrix letters: give their sizes, "
                "as in shapes={'X': ('n', 'd'), 'w': ('d',)}."
                + " If T is a number, list it in positive=."
                * bool(letter)
            )
        signless = {variable.name for variable in variables if not (variable.positive or variable.integer)}
        if inverted := signless.intersection(re.findall(_INVERTED, text)):
            name = min(inverted)
            raise ValueError(
                f"{text} has the inverse of {name}. If that is a matrix, give its size, "
                f"as in shapes={{'{name}': ('n', 'n')}}. If it is a number, write 1/{name}."
            )


def _items(reference: object) -> Iterator[object]:
    if isinstance(reference, list | tuple):
        yield from (item for each in reference for item in _items(each))
    elif isinstance(reference, str) or (isinstance(reference, sympy.Basic) and _may_be_matrices(reference)):
        yield reference


def _may_be_matrices(expression: sympy.Basic) -> bool:
    """Printing is slow, and most references need none."""
    return any(symbol.is_Matrix or str(symbol) == "T" for symbol in expression.free_symbols)


def called_matrices(names: Iterable[str], markdown: str) -> list[str]:
    """The names that a question transposes, or calls a matrix or invertible."""

    def is_called(name: str) -> bool:
        letter = rf"(?<![a-zA-Z])\\?{re.escape(name)}"
        transposed = rf"{letter}\}}?(?:ᵀ|\^\{{?\\(?:top|intercal))"
        invertible = rf"\${letter}\$ (?:is|est) (?:an? |une )?(?:matri|inver[st]ible)"
        return bool(re.search(rf"{transposed}|{invertible}|[Mm]atri(?:x|ces?) \${letter}\$", markdown))

    return list(filter(is_called, names))
