"""Works a tree out at a point: as a fraction while that is possible, then as an enclosing interval.

Two enclosures that do not meet prove a difference. Two that meet count as equal only when the
precision was well above what the smallest term along the way needs to show itself.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from mpmath import libmp as mp

from nbexact._answers.parsing import parse
from nbexact._answers.tokens import Vocabulary
from nbexact._answers.tree import FLOAT, Tree

#: Two of mpmath's raw floats. Its contexts are avoided because their precision is global.
Interval = tuple[Any, Any]
Real = Fraction | Interval
Complex = tuple[Real, Real]
Point = Mapping[str, Real]

FIRST_BITS = 400
MAX_BITS = 12_000
MAX_FACTORIAL = 3000
#: How far a long float may be from the number that it stands for.
FLOAT_ERROR = Fraction(1, 10**14)

_INCREASING = {"exp": mp.mpf_exp, "log": mp.mpf_log, "atan": mp.mpf_atan, "erf": mp.mpf_erf}
_DERIVED = {
    name: parse(text, Vocabulary(["u"]))
    for name, text in {
        "tan": "sin(u)/cos(u)",
        "asin": "2 atan(u/(1 + sqrt(1 - u^2)))",
        "acos": "pi/2 - asin(u)",
        "sinh": "(exp(u) - exp(-u))/2",
        "cosh": "(exp(u) + exp(-u))/2",
        "tanh": "1 - 2/(exp(2u) + 1)",
        "asinh": "log(u + sqrt(u^2 + 1))",
        "acosh": "log(u + sqrt(u - 1) sqrt(u + 1))",
        "atanh": "log((1 + u)/(1 - u))/2",
        "ceil": "-floor(-u)",
    }.items()
}
#: The real and imaginary parts of operations on u + iv and p + iq.
_PLANE = {
    name: [parse(text, Vocabulary("uvpq")) for text in texts]
    for name, texts in {
        "mul": ("u p - v q", "u q + v p"),
        "inverse": ("u/(u^2 + v^2)", "-v/(u^2 + v^2)"),
        "exp": ("exp(u) cos(v)", "exp(u) sin(v)"),
        "sin": ("sin(u) cosh(v)", "cos(u) sinh(v)"),
        "cos": ("cos(u) cosh(v)", "-sin(u) sinh(v)"),
        "sinh": ("sinh(u) cos(v)", "cosh(u) sin(v)"),
        "cosh": ("cosh(u) cos(v)", "sinh(u) sin(v)"),
        "tan": ("sin(2u)/(cos(2u) + cosh(2v))", "sinh(2v)/(cos(2u) + cosh(2v))"),
        "tanh": ("sinh(2u)/(cosh(2u) + cos(2v))", "sin(2v)/(cosh(2u) + cos(2v))"),
        "abs": ("sqrt(u^2 + v^2)", "0"),
        "conj": ("u", "-v"),
        "re": ("u", "0"),
        "im": ("v", "0"),
    }.items()
}
_ANGLES = [
    parse(text, Vocabulary("uv"))
    for text in ("atan(v/u) + Piecewise((0, u > 0), (-pi, v < 0), (pi, True))", "sign(v) pi/2 - atan(u/v)")
]


class Undefined(Exception):
    """The tree has no real value at the point."""


class Unsettled(Exception):
    """The precision does not settle the value at the point."""


class Exhausted(Exception):
    """The work allowed for one comparison is spent."""


@dataclass
class Budget:
    """Counts work rather than time, so that a verdict does not depend on the machine."""

    left: float = 400_000

    def spend(self, amount: float) -> None:
        self.left -= amount
        if self.left < 0:
            raise Exhausted


def size(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def enclose(low: Fraction, high: Fraction, bits: int) -> Interval:
    return (
        mp.from_rational(low.numerator, low.denominator, bits, mp.round_floor),
        mp.from_rational(high.numerator, high.denominator, bits, mp.round_ceiling),
    )


def holds_zero(x: Real) -> bool:
    return x == 0 if isinstance(x, Fraction) else mp.mpf_sign(x[0]) * mp.mpf_sign(x[1]) <= 0


def magnitude(x: Real) -> float:
    """About the base-2 logarithm of the largest absolute value."""
    if isinstance(x, Fraction):
        return x.numerator.bit_length() - x.denominator.bit_length() if x else -math.inf
    return max(exponent + bits if bits else -math.inf for _, _, exponent, bits in x)


def middle(x: Real) -> Fraction:
    if isinstance(x, Fraction):
        return x
    if holds_zero(x):
        return Fraction(0)
    if abs(magnitude(x)) > MAX_BITS:
        return mp.mpf_sign(x[0]) * Fraction(2) ** int(math.copysign(MAX_BITS, magnitude(x)))
    return Fraction(*map(int, mp.to_rational(x[0])))


class Evaluation:
    def __init__(self, point: Point, bits: int, budget: Budget, settle: bool = False) -> None:
        """With `settle`, an interval around zero is taken for zero."""
        self.point, self.bits, self.budget, self.settle = point, bits, budget, settle
        #: The widest gap, in bits, between two quantities that were added.
        self.spread: float = 0
        self.met_float = False

    @property
    def bits_needed(self) -> float:
        # Thrice, because cos(h) - 1 and sin(h) - h are powers of a small term.
        return 3 * self.spread + 200

    def value(self, tree: Tree) -> Real:
        op = tree[0]
        self.budget.spend(1 + self.bits / 1000)
        if op == "number":
            x = tree[1]
            if tree[2] == FLOAT:
                self.met_float = True
                return enclose(x - abs(x) * FLOAT_ERROR, x + abs(x) * FLOAT_ERROR, self.bits)
            self.spread = max(self.spread, min(x.numerator.bit_length(), x.denominator.bit_length()))
            return x
        if op == "name":
            return self.point[tree[1]]
        if op == "pi":
            return mp.mpf_pi(self.bits, mp.round_floor), mp.mpf_pi(self.bits, mp.round_ceiling)
        if op == "cases":
            for branch, condition in zip(tree[1::2], tree[2::2], strict=True):
                if self.truth(condition):
                    return self.value(branch)
        if op in ("re", "im", "arg"):
            return self.complex(tree)[0]
        if op in ("cases", "oo", "i", "conj"):
            raise Undefined
        args = [self.value(arg) for arg in tree[1:]]
        if op == "add":
            return self.add(args)
        if op == "mul":
            return reduce(self.multiply, args)
        if op == "pow":
            return self.power(*args)
        if op == "root":
            length = self.power(self.function("abs", args[0]), self.power(args[1], Fraction(-1)))
            return self.multiply(self.function("sign", args[0]), length)
        if op == "binomial":
            return self.binomial(*args)
        if op in ("max", "min"):
            return reduce(lambda a, b: self.extreme(op, a, b), args)
        return self.function(op, args[0])

    def at(self, tree: Tree, point: Point) -> Real:
        outer, self.point = self.point, point
        try:
            return self.value(tree)
        finally:
            self.point = outer

    def complex(self, tree: Tree) -> Complex:
        """The real and imaginary parts. Powers and logarithms take their principal values."""
        op = tree[0]
        if op == "i":
            return Fraction(0), Fraction(1)
        if op == "cases":
            for branch, condition in zip(tree[1::2], tree[2::2], strict=True):
                if self.truth(condition):
                    return self.complex(branch)
        if op in ("number", "name", "cases") or len(tree) == 1:
            return self.value(tree), Fraction(0)
        args = [self.complex(arg) for arg in tree[1:]]
        if op == "add":
            return self.add([u for u, _ in args]), self.add([v for _, v in args])
        if op == "mul":
            return reduce(partial(self.in_plane, "mul"), args)
        if op not in ("re", "im", "arg", "conj") and all(v == 0 for _, v in args):
            point = {str(place): u for place, (u, _) in enumerate(args)}
            with suppress(Undefined):
                return self.at((op, *(("name", name) for name in point)), point), Fraction(0)
        return self.complex_power(*args) if op == "pow" else self.in_plane(op, args[0])

    def in_plane(self, op: str, z: Complex, w: Complex = (Fraction(0), Fraction(0))) -> Complex:
        point = dict(zip("uvpq", (*z, *w), strict=True))
        if op == "arg":
            return self.at(_ANGLES[magnitude(z[1]) > magnitude(z[0])], point), Fraction(0)
        if op == "log":
            return self.function("log", self.in_plane("abs", z)[0]), self.in_plane("arg", z)[0]
        if op not in _PLANE:
            raise Undefined
        return self.at(_PLANE[op][0], point), self.at(_PLANE[op][1], point)

    def complex_power(self, z: Complex, w: Complex) -> Complex:
        n = w[0]
        if w[1] != 0 or not isinstance(n, Fraction) or n.denominator != 1 or abs(n) > 1000:
            return self.in_plane("exp", self.in_plane("mul", w, self.in_plane("log", z)))
        power: Complex = Fraction(1), Fraction(0)
        for bit in f"{abs(int(n)):b}":
            power = self.in_plane("mul", power, power)
            power = self.in_plane("mul", power, z) if bit == "1" else power
        return self.in_plane("inverse", power) if n < 0 else power

    def truth(self, tree: Tree) -> bool:
        op = tree[0]
        if op in ("and", "or", "true"):
            return (any if op == "or" else all)(map(self.truth, tree[1:]))
        try:
            side = self.sign(self.subtract(self.value(tree[1]), self.value(tree[2])))
        except Undefined:
            return False
        return {"=": side == 0, "!=": side != 0, "<": side < 0, "<=": side <= 0}[op]

    def interval(self, x: Real) -> Interval:
        return enclose(x, x, self.bits) if isinstance(x, Fraction) else x

    def sign(self, x: Real) -> int:
        if isinstance(x, Fraction):
            return (x > 0) - (x < 0)
        low, high = map(mp.mpf_sign, x)
        if low != high and not self.settle:
            raise Unsettled
        return int(low) if low == high else 0

    def add(self, terms: list[Real]) -> Real:
        sure = [magnitude(term) for term in terms if not holds_zero(term)]
        if sure:
            # What is left of a cancellation may drown a small term: only more precision can tell.
            noise = any(holds_zero(term) and magnitude(term) > min(sure) - 100 for term in terms)
            self.spread = max(self.spread, max(sure) - min(sure), self.bits if noise else 0)
        return reduce(lambda a, b: self.apply(Fraction.__add__, mp.mpi_add, a, b), terms)

    def multiply(self, a: Real, b: Real) -> Real:
        if a == 0 or b == 0:
            return Fraction(0)
        return self.apply(Fraction.__mul__, mp.mpi_mul, a, b)

    def subtract(self, a: Real, b: Real) -> Real:
        return self.apply(Fraction.__sub__, mp.mpi_sub, a, b)

    def apply(self, exactly: Any, roughly: Any, a: Real, b: Real) -> Real:
        result: Real
        if isinstance(a, Fraction) and isinstance(b, Fraction) and (bits := size(a) + size(b)) < MAX_BITS:
            self.budget.spend(bits / 300)
            result = exactly(a, b)
        else:
            result = roughly(self.interval(a), self.interval(b), self.bits)
        return result

    def extreme(self, op: str, a: Real, b: Real) -> Real:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return max(a, b) if op == "max" else min(a, b)
        low, high = (
            x if mp.mpf_gt(x, y) == (op == "max") else y
            for x, y in zip(self.interval(a), self.interval(b), strict=True)
        )
        return low, high

    def power(self, base: Real, exponent: Real) -> Real:
        if isinstance(exponent, Fraction) and exponent.denominator == 1:
            n = exponent.numerator
            if n < 0 and self.sign(base) == 0:
                raise Undefined
            if isinstance(base, Fraction) and (size(base) * abs(n) < MAX_BITS or base in (0, 1, -1)):
                return base**n
            if n.bit_length() > 40 or (abs(magnitude(base)) > 2**60 and not holds_zero(base)):
                raise Unsettled
            self.budget.spend(n.bit_length() * (1 + (self.bits / 1500) ** 2))
            return mp.mpi_pow_int(self.interval(base), n, self.bits)
        side = self.sign(base)
        if side < 0 or (side == 0 and self.sign(exponent) <= 0):
            raise Undefined
        if side == 0:
            return Fraction(0)
        if exponent == Fraction(1, 2):
            self.budget.spend(2 + (self.bits / 1000) ** 2)
            return mp.mpi_sqrt(self.interval(base), self.bits)
        return self.function("exp", self.multiply(exponent, self.function("log", base)))

    def binomial(self, n: Real, k: Real) -> Real:
        if self.sign(self.subtract(k, count := self.function("floor", k))):
            raise Undefined
        if isinstance(n, Fraction) and n.denominator == 1 and n >= 0:
            count = min(middle(count), n - middle(count))
        if (steps := int(middle(count))) > MAX_FACTORIAL:
            raise Unsettled
        self.budget.spend(5 * max(0, steps))
        factors = (self.multiply(self.subtract(n, Fraction(i)), Fraction(1, i + 1)) for i in range(steps))
        return reduce(self.multiply, [Fraction(steps >= 0), *factors])

    def function(self, op: str, x: Real) -> Real:
        if op in _DERIVED:
            return self.at(_DERIVED[op], {"u": x})
        if op == "abs":
            return abs(x) if isinstance(x, Fraction) else mp.mpi_abs(x, self.bits)
        if op == "sign":
            return Fraction(self.sign(x))
        if op in ("floor", "factorial"):
            return self.whole_function(op, x)
        if op == "log" and self.sign(x) <= 0:
            raise Undefined
        if op != "log" and not holds_zero(x):
            self.spread = max(self.spread, abs(magnitude(x)))
        if magnitude(x) > {"log": math.inf, "atan": math.inf, "exp": 50, "erf": 4}.get(op, self.bits / 2):
            raise Unsettled
        if -math.inf < magnitude(x) < -MAX_BITS and op != "log":
            x = enclose(Fraction(-1, 2**self.bits), Fraction(1, 2**self.bits), 8)
        self.budget.spend((8 + (self.bits / 200) ** 2) * (10 if op == "erf" else 1))
        if op in ("sin", "cos"):
            return mp.mpi_cos_sin(self.interval(x), self.bits)[op == "sin"]
        low, high = (_INCREASING[op](end, self.bits + 20) for end in self.interval(x))
        return (
            mp.mpf_sub(low, mp.mpf_shift(mp.mpf_abs(low), -self.bits), self.bits, mp.round_floor),
            mp.mpf_add(high, mp.mpf_shift(mp.mpf_abs(high), -self.bits), self.bits, mp.round_ceiling),
        )

    def whole_function(self, op: str, x: Real) -> Real:
        if magnitude(x) > self.bits / 2 or (op == "factorial" and middle(x) > MAX_FACTORIAL):
            raise Unsettled
        nearest = Fraction(round(middle(x)))
        side = self.sign(self.subtract(x, nearest))
        if op == "floor":
            return nearest - (side < 0)
        if side or nearest < 0:
            raise Undefined
        self.budget.spend(int(nearest) / 10)
        return Fraction(math.factorial(int(nearest)))


def equal_at(a: Tree, b: Tree, point: Point, budget: Budget) -> bool | None:
    """Whether two trees agree at a point, or None where no allowed precision tells. May be `Undefined`."""
    bits = FIRST_BITS
    while bits <= MAX_BITS:
        work = Evaluation(point, bits, budget)
        try:
            x, y = work.value(a), work.value(b)
            gap = work.subtract(x, y)
            if isinstance(gap, Fraction) or not holds_zero(gap):
                return gap == 0
            scale = 0 if holds_zero(x) and holds_zero(y) else max(magnitude(x), magnitude(y))
            if work.met_float:
                return True if magnitude(gap) < scale - 33 else None
            if bits >= work.bits_needed and magnitude(gap) < scale - bits / 2:
                return True
        except Unsettled:
            if bits > FIRST_BITS:
                return None
        if work.bits_needed > 100 * MAX_BITS or bits == MAX_BITS:
            return None
        bits = int(min(max(2 * bits, work.bits_needed), MAX_BITS))
    return None


def approximate(tree: Tree, budget: Budget) -> Fraction:
    """A constant to 50 figures or more; zero if no precision tells it from zero. May be `Undefined`."""
    for bits in (250, 1500, MAX_BITS):
        work = Evaluation({}, bits, budget, settle=bits == MAX_BITS)
        try:
            x = work.value(tree)
        except Unsettled:
            continue
        if isinstance(x, Fraction) or work.met_float:
            return middle(x)
        if holds_zero(x) and bits >= max(1500, min(work.bits_needed, MAX_BITS)) and magnitude(x) < -500:
            return Fraction(0)
        if not holds_zero(x) and magnitude(mp.mpi_sub(x, x, bits)) < magnitude(x) - 170:
            return middle(x)
    raise Unsettled
