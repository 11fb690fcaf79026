"""The rules of size in matrix algebra: what may be added, multiplied, raised and inverted.

A vector is a column, and a product of size 1 × 1 is a number. In the tree, `mul` keeps its order and is
worked out from the left, and `pow` acts on each entry.
"""

from collections.abc import Sequence
from typing import NamedTuple

from nbexact._answers.capture import LIMITS
from nbexact._answers.tree import LEAVES, Rejected, Tree, combine, nodes, past_limit, whole

#: The numbers of rows and of columns, each as a size's name or its digits.
Shape = tuple[str, ...]
SCALAR = ("1", "1")
#: The shape of `I`, until it meets a matrix.
ANY_SQUARE = ("?", "?")
#: The operations that only matrix algebra has.
MATRIX_OPERATIONS = (
    *("transpose", "inv", "matpow", "hadamard", "eye", "ones"),
    *("norm", "norm1", "trace", "det", "diag", "sum", "sigmoid", "relu", "sqrt", "log1p"),
)


class Term(NamedTuple):
    tree: Tree
    shape: Shape = SCALAR
    depth: int = 0

    @property
    def is_vector(self) -> bool:
        """Whether it is a row or a column."""
        return self.shape.count("1") == 1

    @property
    def is_square(self) -> bool:
        return self.shape[0] == self.shape[1] != "1"

    @property
    def is_zero(self) -> bool:
        return self.tree[:2] == ("number", 0)


def is_algebra(tree: Tree) -> bool:
    return any(node[0] in MATRIX_OPERATIONS for node in nodes(tree))


def size_tree(size: str) -> Tree:
    return whole(int(size)) if size.isdecimal() else ("name", size)


def shape_text(shape: Shape) -> str:
    return " × ".join(shape)


def operation(op: str, shape: Shape, *operands: Term) -> Term:
    """A sum or a product takes in the operands of a first operand of its own sort."""
    first, *others = operands
    flat = op in ("add", "mul") and first.tree[0] == op
    depth = max([first.depth + (not flat), *(each.depth + 1 for each in others)])
    if depth > 2 * LIMITS["nesting"]:
        raise past_limit("nesting")
    trees = [each.tree for each in operands]
    return Term((*first.tree, *trees[1:]) if flat else combine(op, *trees), shape, depth)


def sized(term: Term, size: str) -> Term:
    """The term with this size for each `I` that has none yet."""

    def filled(tree: Tree) -> Tree:
        if tree == ("eye",):
            return ("eye", size_tree(size))
        return tree if tree[0] in LEAVES else (tree[0], *map(filled, tree[1:]))

    if term.shape != ANY_SQUARE or size == "?":
        return term
    return Term(filled(term.tree), (size, size), term.depth)


def negated(term: Term) -> Term:
    if term.tree[0] != "mul":
        return operation("mul", term.shape, Term(whole(-1)), term)
    first, *others = term.tree[1:]
    start = [combine("mul", whole(-1), first)] if first[0] == "number" else [whole(-1), first]
    return term._replace(tree=("mul", *start, *others))


class Sizes:
    """Builds terms, and refuses those whose sizes do not fit.

    `habit` names a way of writing that it puts up with. With "flat", a vector has no direction, as in
    numpy. With "dot" or "entries", two vectors side by side are that product, and other liberties are
    taken too: a number added to a matrix is a multiple of I, and dividing by a matrix inverts it.
    """

    def __init__(self, habit: str = "", code: bool = False) -> None:
        self.habit, self.code = habit, code
        self.loose = habit in ("dot", "entries")

    def transposed(self, term: Term) -> Term:
        if term.tree == whole(1):
            raise Rejected("ones")
        if self.habit == "flat" and term.is_vector:
            return term
        return operation("transpose", term.shape[::-1], term)

    def alike(self, a: Term, b: Term, key: str) -> "tuple[Term, Term]":
        """Two terms of one shape. Zero has any, and a number stands for itself in each entry of a vector."""
        if a.is_square and b.is_square:
            a, b = sized(a, b.shape[0]), sized(b, a.shape[0] if b.shape[0] == "?" else b.shape[0])
        if a.shape == b.shape:
            return a, b
        for number, other in ((a, b), (b, a)):
            if number.shape == SCALAR and (number.is_zero or (other.is_vector and key == "sizes_sum")):
                return a._replace(shape=other.shape), b._replace(shape=other.shape)
            if number.shape == SCALAR and other.is_square and key == "sizes_sum":
                if not self.loose:
                    raise Rejected("sizes_number")
                multiple = self.times(number, sized(Term(("eye",), ANY_SQUARE), other.shape[0]))
                return (multiple, b) if number is a else (a, multiple)
        if self.loose and a.is_vector and a.shape == b.shape[::-1]:
            return a, self.transposed(b)
        raise Rejected(key, left=shape_text(a.shape), right=shape_text(b.shape))

    def plus(self, a: Term, b: Term) -> Term:
        a, b = self.alike(a, b, "sizes_sum")
        return operation("add", a.shape, a, b)

    def entrywise(self, a: Term, b: Term) -> Term:
        if SCALAR in (a.shape, b.shape):
            return self.times(a, b)
        a, b = self.alike(a, b, "sizes_entries")
        return operation("hadamard", a.shape, a, b)

    def times(self, a: Term, b: Term) -> Term:
        return self.product([("", a), ("", b)])

    def dot(self, a: Term, b: Term) -> Term:
        """The inner product of two vectors, or of two matrices entry by entry."""
        a, b = self.alike(a, b, "sizes_entries")
        if a.shape[1] == "1":
            return operation("mul", SCALAR, operation("transpose", a.shape[::-1], a), b)
        return operation("sum", SCALAR, self.entrywise(a, b))

    def product(self, factors: "Sequence[tuple[str, Term]]") -> Term:
        """Each factor follows its sign. A row that does not fit may start a number, as in `A xᵀy`."""
        waiting = [factors[0][1]]
        for sign, factor in factors[1:]:
            if joined := self.joined(waiting[-1], factor, sign):
                waiting[-1] = joined
            elif factor.shape[0] == "1" and sign != "/":
                waiting.append(factor)
            else:
                raise self.misfit(waiting[-1], factor, sign)
            if len(waiting) > 1 and waiting[-1].shape == SCALAR:
                number = waiting.pop()
                waiting[-1] = operation("mul", waiting[-1].shape, waiting[-1], number)
        if len(waiting) > 1:
            raise self.misfit(waiting[0], waiting[1], "")
        return waiting[0]

    def misfit(self, a: Term, b: Term, sign: str) -> Rejected:
        # numpy and R would spread the smaller operand over the larger, and the answer may be right so.
        key = "broadcast" if sign == "/" or (self.code and sign == "*") else "sizes_product"
        return Rejected(key, left=shape_text(a.shape), right=shape_text(b.shape))

    def joined(self, a: Term, b: Term, sign: str) -> "Term | None":
        if sign == "/" and b.is_square:
            if not self.loose:
                raise Rejected("sizes_division")
            return self.joined(self.inverse(b), a, "")
        if sign == "/":
            b = operation("pow", b.shape, b, Term(whole(-1)))
        if SCALAR in (a.shape, b.shape):
            return operation("mul", b.shape if a.shape == SCALAR else a.shape, a, b)
        a, b = sized(a, b.shape[0]), sized(b, a.shape[1] if a.shape[1] != "?" else b.shape[0])
        same, fits = a.shape == b.shape, a.shape[1] == b.shape[0]
        if sign == "/" or (sign == "*" and (self.code or (a.is_vector and self.habit != "dot")) and same):
            return operation("hadamard", a.shape, a, b) if same else None
        if sign == "*" and self.code and not a.is_vector and b.is_vector and not self.loose:
            return None
        if fits:
            return operation("mul", (a.shape[0], b.shape[1]), a, b)
        if same and a.is_vector and (sign in ("@", "•") or self.loose):
            return self.entrywise(a, b) if self.habit == "entries" and not sign else self.dot(a, b)
        if sign == "@" and a.shape == (b.shape[0], "1"):  # In numpy and R, the vector turns into a row.
            return operation("mul", (b.shape[1], "1"), operation("transpose", b.shape[::-1], b), a)
        return None

    def square(self, term: Term, name: str) -> Term:
        if term.shape[0] != term.shape[1]:
            raise Rejected("sizes_square", found=name, size=shape_text(term.shape))
        return term

    def inverse(self, term: Term) -> Term:
        if self.square(term, "⁻¹").shape == SCALAR:
            return operation("pow", SCALAR, term, Term(whole(-1)))
        return operation("inv", term.shape, term)

    def power(self, base: Term, exponent: Term) -> Term:
        if exponent.shape != SCALAR:
            if base.shape != SCALAR:
                raise Rejected("matrix_exponent")
            return operation("pow", exponent.shape, base, exponent)
        if exponent.tree == whole(-1) and (not base.is_vector or not self.code):
            return self.inverse(base)
        if base.is_square:
            if exponent.tree[0] == "number" and exponent.tree[1].denominator != 1:
                raise Rejected("matrix_exponent")
            return operation("matpow", base.shape, base, exponent)
        if self.habit == "dot" and exponent.tree == whole(2):
            return self.dot(base, base) if base.is_vector else self.times(self.transposed(base), base)
        return operation("pow", base.shape, base, exponent)
