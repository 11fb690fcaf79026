"""Whether a formula is written in a required form, and how the right answer is put in that form.

A formula is taken as a quotient of polynomials over the rationals, with nothing cancelled. Whatever is no
sum, product or whole power, such as sin x or a root of 2, counts as one more variable.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy.polys.rings import ring

from nbexact._answers.tree import CONDITIONS, Tree, is_infinite, names_in, nodes, whole
from nbexact._answers.value import Value
from nbexact._kinds.formula.analysis import canonical, is_whole_power
from nbexact._kinds.intervals import Budget, Exhausted
from nbexact._kinds.symbolic import sympy_of, tree_of

#: Past these, a polynomial is not factored, as that could take any time.
MAX_DEGREE, MAX_TERMS, MAX_BITS, MAX_ATOMS = 40, 500, 500, 12


def has_form(form: str, answer: Tree, target: Tree, names: Sequence[str]) -> bool:
    """For an answer that equals its target. May raise `Exhausted`."""
    if answer[0] in CONDITIONS:
        return all(is_infinite(side) or has_form(form, side, target, names) for side in answer[1:])
    # Else sqrt(p^2) or max(p, p) would hide the question's own p.
    if target[0] not in CONDITIONS and _is_rational(target) and not _is_rational(answer):
        return False
    if not FORMS[form](answer, _variable(target, names)):
        return False
    # A reference may be factored further than the rationals allow, as z² + 25 is into (z - 5i)(z + 5i).
    irrational = any(not names_in(atom) for atom in _atoms(target)) and target[0] not in CONDITIONS
    goes_further = form == "factored" and irrational and _is_rational(target)
    return not goes_further or _unsplit(answer) <= _unsplit(target)


def in_form(form: str, target: Tree, names: Sequence[str], complex: bool = False) -> Tree:
    """The same formula in that form, or unchanged if it is too large to rewrite."""
    if target[0] in CONDITIONS:
        return (target[0], *(x if is_infinite(x) else in_form(form, x, names) for x in target[1:]))
    try:
        gaussian = complex and form == "factored" and _is_rational(target) and _unsplit(target) > 0
        if has_form(form, target, target, names) and not gaussian:
            return target
        _Quotients(target).of(target)
        formula = sympy_of(Value((), (target,))).doit()
        if form == "single_fraction":
            top, bottom = map(tree_of, sympy.fraction(sympy.factor(formula)))
            return top if bottom == whole(1) else ("mul", top, ("pow", bottom, whole(-1)))
        if form == "partial_fractions":
            return tree_of(sympy.apart(formula, sympy.Symbol(_variable(target, names))))
        if form == "expanded":
            return tree_of(sympy.expand(formula))
        return tree_of(sympy.factor(formula, gaussian=True) if gaussian else sympy.factor(formula))
    except (Exhausted, ValueError, NotImplementedError, sympy.BasePolynomialError):
        return target


def _variable(target: Tree, names: Sequence[str]) -> str:
    """The variable of partial fractions: the first that divides. The others are parameters."""
    below = {
        name for term in _terms(target) for base, n in _factors(term) if n < 0 for name in names_in(base)
    }
    return next((name for name in names if name in below), names[0] if names else "")


def _terms(tree: Tree) -> Iterator[Tree]:
    yield from (term for arg in tree[1:] for term in _terms(arg)) if tree[0] == "add" else [tree]


def _factors(tree: Tree, exponent: int = 1) -> Iterator[tuple[Tree, int]]:
    if tree[0] == "mul":
        yield from (factor for arg in tree[1:] for factor in _factors(arg, exponent))
    elif is_whole_power(tree):
        yield from _factors(tree[1], exponent * int(tree[2][1]))
    else:
        yield tree, exponent


def _atoms(tree: Tree) -> Iterator[Tree]:
    for base, _ in _factors(tree):
        if base[0] == "add":
            yield from (atom for term in base[1:] for atom in _atoms(term))
        elif base[0] != "number":
            yield base


def _is_rational(tree: Tree) -> bool:
    return all(atom[0] == "name" or not names_in(atom) for atom in _atoms(tree))


def _divisions(tree: Tree) -> int:
    """How many times it divides by something that varies, outside any function."""
    if is_whole_power(tree):
        return (tree[2][1] < 0 and bool(names_in(tree))) + _divisions(tree[1])
    return sum(map(_divisions, tree[1:])) if tree[0] in ("add", "mul") else 0


class _Quotients:
    def __init__(self, tree: Tree) -> None:
        keys = dict.fromkeys(self._power_of(atom)[0] for atom in _atoms(tree))
        if len(keys) > MAX_ATOMS:
            raise Exhausted
        self.ring, *variables = ring([f"t{i}" for i in range(len(keys) + 1)], sympy.QQ)
        self.variables, self.budget = dict(zip(keys, variables, strict=False)), Budget()

    @staticmethod
    def _power_of(atom: Tree) -> tuple[str, int]:
        """e^(2x) is the square of e^x."""
        if atom[0] == "exp" and atom[1][0] == "mul" and atom[1][1] in map(whole, range(2, MAX_DEGREE)):
            return canonical(("exp", ("mul", *atom[1][2:]))), int(atom[1][1][1])
        return canonical(atom), 1

    def of(self, tree: Tree) -> tuple[Any, Any]:
        if tree[0] == "number":
            return self.ring(sympy.QQ(*tree[1].as_integer_ratio())), self.ring.one
        if tree[0] == "add":
            return reduce(self._plus, map(self.of, tree[1:]))
        if tree[0] != "mul" and not is_whole_power(tree):
            key, exponent = self._power_of(tree)
            return self.variables[key] ** exponent, self.ring.one
        top = bottom = self.ring.one
        for base, exponent in _factors(tree):
            p, q = self.of(base)[:: 1 if exponent > 0 else -1]
            for _ in range(abs(exponent)):
                top, bottom = self._times(top, p), self._times(bottom, q)
        return top, bottom

    def _plus(self, a: tuple[Any, Any], b: tuple[Any, Any]) -> tuple[Any, Any]:
        if a[1] == b[1]:
            return a[0] + b[0], a[1]
        return self._times(a[0], b[1]) + self._times(b[0], a[1]), self._times(a[1], b[1])

    def _times(self, p: Any, q: Any) -> Any:
        self.budget.spend(20 + len(p) * len(q))
        product = p * q
        sizes = (int(abs(c.numerator) + c.denominator).bit_length() for c in product.values())
        degree = max(map(sum, product.keys()), default=0)
        if len(product) > MAX_TERMS or degree > MAX_DEGREE or max(sizes, default=0) > MAX_BITS:
            raise Exhausted
        return product

    def factors(self, polynomial: Any) -> list[tuple[Any, int]]:
        self.budget.spend(200 * len(polynomial))
        return list(self._times(polynomial, self.ring.one).factor_list()[1])


def _is_expanded(tree: Tree, _: str) -> bool:
    """A sum of numbers may stand as a coefficient, as in (1 + √2)x. A complex one may not divide."""
    return all(
        base[0] != "add"
        or (n < 0 and (names_in(base) or ("i",) not in nodes(base)))
        or (n == 1 and not names_in(base) and names_in(term))
        for term in _terms(tree)
        for base, n in _factors(term)
    )


def _is_factored(tree: Tree, _: str) -> bool:
    quotients = _Quotients(tree)
    bases = [base for base, _ in _factors(tree) if names_in(base)]
    for base in (base for base in bases if base[0] == "add"):
        if any(sum(n for _, n in quotients.factors(side)) > 1 for side in quotients.of(base)):
            return False
    # Numbers need not be taken out of a factor, unless that is all there is to do, as in 2x + 4.
    coefficients = quotients.of(tree)[0].values() if tree[0] == "add" else ()
    return any(c.denominator > 1 for c in coefficients) or math.gcd(*map(int, coefficients)) <= 1


def _unsplit(tree: Tree) -> int:
    """By how much the degrees of a rational formula's factors exceed 1, in all."""
    return sum((_degree(base) - 1) * abs(n) for base, n in _factors(tree) if names_in(base))


def _degree(tree: Tree) -> int:
    """As it is written, in all its variables together."""
    if tree[0] == "name" or not names_in(tree):
        return int(tree[0] == "name")
    if is_whole_power(tree):
        return _degree(tree[1]) * abs(int(tree[2][1]))
    degrees = list(map(_degree, tree[1:]))
    return sum(degrees) if tree[0] == "mul" else max(degrees)


def _is_single_fraction(tree: Tree, _: str) -> bool:
    if tree[0] == "add":  # A polynomial needs no fraction, unless its terms have some.
        factors = (factor for term in _terms(tree) for factor in _factors(term))
        return not any(n < 0 or (x[0] == "number" and x[1].denominator > 1) for x, n in factors)
    sums = (base for base, _ in _factors(tree) if base[0] == "add")
    return _divisions(tree) <= 1 and not any(map(_divisions, sums))


def _are_partial_fractions(tree: Tree, name: str) -> bool:
    for term in _terms(tree):
        varying = [factor for factor in _factors(term) if name in names_in(factor[0])]
        if len(varying) == 1 and varying[0][0][0] == "add" and varying[0][1] == 1:  # A factor in front.
            if not _are_partial_fractions(varying[0][0], name):
                return False
            continue
        quotients = _Quotients(("mul", term, ("name", name)))
        x, (top, bottom) = quotients.variables[canonical(("name", name))], quotients.of(term)
        degrees = [p.degree(x) for p, _ in quotients.factors(bottom) if p.degree(x)]
        if degrees and (len(degrees) > 1 or top.degree(x) >= degrees[0]):
            return False
    return True


FORMS: dict[str, Callable[[Tree, str], bool]] = {
    "expanded": _is_expanded,
    "factored": _is_factored,
    "single_fraction": _is_single_fraction,
    "partial_fractions": _are_partial_fractions,
}
