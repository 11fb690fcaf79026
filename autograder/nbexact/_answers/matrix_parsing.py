"""Parses matrix algebra into a plain tree, and checks its sizes on the way. Nothing is ever run."""

from collections.abc import Mapping
from typing import Any

from nbexact._answers.capture import LIMITS
from nbexact._answers.matrix_sizes import (
    ANY_SQUARE,
    SCALAR,
    Shape,
    Sizes,
    Term,
    negated,
    operation,
    size_tree,
)
from nbexact._answers.matrix_tokens import ENTRYWISE
from nbexact._answers.tokens import Token
from nbexact._answers.tree import Rejected, literal, past_limit, whole

_PAIRS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "‖": "‖", "|": "|"}
_EULER = Term(("exp", whole(1)))


class MatrixParser:
    """`letters` holds the tree of each of the student's numbers, or None where it may not be used."""

    def __init__(
        self, tokens: list[Token], shapes: Mapping[str, Shape], letters: Mapping[str, Any], sizes: Sizes
    ) -> None:
        self.tokens = [*tokens, *[("sign", "", False)] * 3]
        self.shapes, self.letters, self.sizes = shapes, letters, sizes
        self.place, self.depth = 0, 0
        #: The sign that closes the innermost bracket.
        self.closing = ""

    def at(self, *signs: str) -> bool:
        return self.tokens[self.place][0] == "sign" and self.tokens[self.place][1] in signs

    def take(self, *signs: str) -> str:
        if not self.at(*signs):
            return ""
        self.place += 1
        return self.tokens[self.place - 1][1]

    def stuck(self) -> Rejected:
        found = self.tokens[self.place][1]
        return Rejected("syntax", found=found[:40]) if found else Rejected("unfinished")

    def at_factor(self) -> bool:
        opening = self.at(*_PAIRS, "†") and not self.at(self.closing)
        return opening or self.tokens[self.place][0] not in ("sign", "index")

    def statement(self) -> Term:
        """All the tokens, as an expression, an equation or an inequality."""
        term = self.sum()
        if sign := self.take("=", "<", "<=", ">", ">="):
            term = self.relation(sign, term, self.sum())
        if not self.at(""):
            raise self.stuck()
        return term

    def relation(self, sign: str, left: Term, right: Term) -> Term:
        left, right = self.sizes.alike(left, right, "sizes_sides")
        sides = (right, left) if ">" in sign else (left, right)
        return operation(sign.replace(">", "<"), left.shape, *sides)

    def sum(self) -> Term:
        total = self.product()
        while sign := self.take("+", "-"):
            term = self.product()
            total = self.sizes.plus(total, negated(term) if sign == "-" else term)
        return total

    def product(self) -> Term:
        """Factors side by side bind tighter than a sign, and `⊙` binds least."""
        result = self.signed_product()
        while self.take("⊙"):
            result = self.sizes.entrywise(result, self.signed_product())
        return result

    def signed_product(self) -> Term:
        factors = [("", self.side_by_side())]
        while sign := self.take("*", "@", "•", ".", "/"):
            if sign != "/":
                factors.append((sign.replace(".", "•"), self.side_by_side()))
                continue
            loose = self.tokens[self.place][2]
            plain = all(term.shape == SCALAR and term.tree[0] != "mul" for _, term in factors)
            factors.append(("/", self.divisor()))
            if self.at_factor():
                sort, _, spaced = self.tokens[self.place]
                first = self.factor()
                # In 1/2n, or gᵀg/2gᵀAg, the rest may be under the bar. A matrix, as in 1/2X, cannot be.
                rest = self.side_by_side(first)
                clear = rest.shape != SCALAR or (plain and (first.shape != SCALAR or sort == "sign"))
                unclear = (first.shape == SCALAR and sort != "sign") or not clear
                if unclear and (loose or not spaced):
                    raise Rejected("ambiguous_division")
                factors.append(("", rest))
        return self.sizes.product(factors)

    def divisor(self) -> Term:
        """One factor, or the number that a row starts, as in gᵀg/gᵀAg."""
        term = self.factor()
        while term.shape[0] == "1" != term.shape[1] and self.at_factor():
            term = self.sizes.times(term, self.factor())
        return term

    def side_by_side(self, first: "Term | None" = None) -> Term:
        factors = [("", first or self.factor())]
        while self.at_factor():
            # X2 may be a square that lost its caret.
            before, (sort, _, spaced) = self.tokens[self.place - 1][0], self.tokens[self.place]
            if sort == "number" and (before == "number" or (before != "sign" and not spaced)):
                raise self.stuck()
            factors.append(("", self.factor()))
        return self.sizes.product(factors)

    def factor(self) -> Term:
        self.depth += 1
        if self.depth > LIMITS["nesting"]:
            raise past_limit("nesting")
        if sign := self.take("+", "-"):
            term = negated(self.factor()) if sign == "-" else self.factor()
        else:
            term = self.suffixed(self.sizes.transposed(self.atom()) if self.take("†") else self.atom())
        self.depth -= 1
        return term

    def suffixed(self, term: Term) -> Term:
        """The term with the transposes, powers and methods that follow it."""
        raised = False
        while True:
            sort, text, spaced = self.tokens[self.place + 1]
            if self.take("'"):
                term = self.sizes.transposed(term)
            elif self.take("^"):
                if raised and term.shape == SCALAR:
                    raise Rejected("ambiguous_power")
                term, raised = self.raised(term), True
            elif self.at(".") and (sort, text) == ("sign", "'"):
                self.place += 1
            elif self.at(".") and sort == "function" and not spaced:
                self.place += 2
                if not self.take("("):
                    raise self.stuck()
                term = self.called(text, [term, *self.inside(")")])
            else:
                return term

    def raised(self, base: Term) -> Term:
        negative = self.take("-")
        bracketed = self.at("(", "{")
        exponent = self.atom()
        # e^2x and e^-wᵀx may have more in their exponents.
        touching = self.at_factor() and not self.tokens[self.place][2]
        goes_on = self.at_factor() or self.at("'", "*", "@", "•", ".")
        if not bracketed and (goes_on if exponent.shape != SCALAR else touching and base == _EULER):
            raise Rejected("ambiguous_power")
        exponent = negated(exponent) if negative else exponent
        return (
            operation("exp", exponent.shape, exponent) if base == _EULER else self.sizes.power(base, exponent)
        )

    def atom(self) -> Term:
        sort, text, _ = self.tokens[self.place]
        if sort == "index" or (sort == "sign" and text not in _PAIRS):
            raise self.stuck()
        self.place += 1
        if sort == "function":
            return self.call(text)
        if sort == "sign":
            return self.bracket(text)
        if sort == "letter" and self.letters[text] is None:
            raise Rejected("substitute", found=text)
        if sort in ("number", "letter"):
            return Term(literal(text) if sort == "number" else self.letters[text])
        if sort == "constant":
            return _EULER if text == "e" else Term(("pi",))
        if sort == "identity":
            return Term(("eye",), ANY_SQUARE)
        return Term(("name", text), self.shapes.get(text, SCALAR))

    def inside(self, closing: str) -> list[Term]:
        """The terms up to a closing sign."""
        outer, self.closing = self.closing, "|" if closing == "⟩" else closing
        terms = [] if self.at(closing) else [self.sum()]
        while self.take(",") or (closing == "⟩" and self.take("|")):
            terms.append(self.sum())
        if not self.take(closing):
            raise self.stuck()
        self.closing = outer
        return terms

    def bracket(self, opening: str) -> Term:
        terms = self.inside(_PAIRS[opening])
        if len(terms) != 1 + (opening == "⟨"):
            raise Rejected("misplaced")
        if opening == "⟨":
            return self.sizes.dot(*terms)
        if opening == "|" and self.sizes.habit == "entries":
            return self.called("abs", terms)
        if opening == "|" and not terms[0].is_vector:
            return self.called("det" if terms[0].is_square else "abs", terms)
        return self.norm(terms[0]) if opening in "‖|" else terms[0]

    def norm(self, term: Term) -> Term:
        """Its index may come before or after its power."""
        index, exponent = self.index(), None
        if not index and self.take("^"):
            exponent, index = self.factor() if self.at("-") else self.atom(), self.index()
        if index not in ("", "F", "2", "1") or (index in ("1", "2") and "1" not in term.shape):
            raise Rejected("norm")
        norm = self.called("norm1" if index == "1" else "norm", [term])
        return self.sizes.power(norm, exponent) if exponent else norm

    def index(self) -> str:
        sort, text, _ = self.tokens[self.place]
        self.place += sort == "index"
        return text if sort == "index" else ""

    def call(self, name: str) -> Term:
        # In diag(p(1 - p)), no other product of two vectors could be meant.
        habit, loose = self.sizes.habit, self.sizes.loose
        if name == "diag" and not habit:
            self.sizes.habit, self.sizes.loose = "entries", True
        if name == "Eq" and self.take("("):
            terms = self.inside(")")
        elif name == "frac" and self.at("{"):
            terms = [self.factor_in_braces(), self.factor_in_braces()]
        elif opening := self.take("(", "[", "{"):
            terms = self.inside(_PAIRS[opening])
        else:
            terms = [self.factor()]
            if self.at_factor() and self.tokens[self.place][0] != "function":
                raise Rejected("ambiguous_argument", found=name)
        self.sizes.habit, self.sizes.loose = habit, loose
        return self.called(name, terms)

    def factor_in_braces(self) -> Term:
        if not self.take("{"):
            raise self.stuck()
        return self.bracket("{")

    def called(self, name: str, terms: list[Term]) -> Term:
        term = (
            self.unary(name, *terms)
            if len(terms) == 1
            else self.binary(name, *terms)
            if len(terms) == 2
            else None
        )
        if term is None:
            raise Rejected("arguments", found=name)
        return term

    def unary(self, name: str, x: Term) -> "Term | None":
        sizes = self.sizes
        if name in ("transpose", "inv", "solve"):
            return sizes.transposed(x) if name == "transpose" else sizes.inverse(x)
        if name in ("crossprod", "tcrossprod"):
            return self.binary(name, x, x)
        if name == "zeros":
            return Term(whole(0))
        if name in ("eye", "ones") or (name == "diag" and x.shape == SCALAR):  # In R, diag(d) is I.
            size = str(x.tree[1]) if x.tree[0] in ("name", "number") else ""
            if size == "1" or not any(size in shape for shape in self.shapes.values()):
                raise Rejected("identity_size", found=name)
            return Term(
                ("ones" if name == "ones" else "eye", x.tree), (size, "1" if name == "ones" else size)
            )
        if x.shape == ANY_SQUARE:
            raise Rejected("identity_size", found="I")
        if name in ("trace", "det"):
            return operation(name, SCALAR, sizes.square(x, name))
        if name == "diag":
            size = x.shape[x.shape[0] == "1"]
            return operation(name, (size, size) if x.is_vector else (sizes.square(x, name).shape[0], "1"), x)
        if name in ("norm", "norm1", "sum"):
            return operation(name, SCALAR, x)
        if name == "mean":
            counts = [("/", Term(size_tree(size))) for size in x.shape if size != "1"]
            return sizes.product([("", operation("sum", SCALAR, x)), *counts])
        if name == "softmax" and x.is_vector and x.depth < 8:  # Each one doubles the tree.
            powers = operation("exp", x.shape, x)
            return sizes.product([("", powers), ("/", operation("sum", SCALAR, powers))])
        if name == "sqrt" and not x.is_square:
            return sizes.power(x, Term(literal("1/2")))
        return operation(name, x.shape, x) if name in ENTRYWISE and name not in ("max", "min") else None

    def binary(self, name: str, a: Term, b: Term) -> "Term | None":
        sizes = self.sizes
        if name in ("dot", "matmul", "frac"):
            return sizes.product([("", a), ("/" if name == "frac" else "@", b)])
        if name in ("solve", "crossprod"):
            first = sizes.inverse(a) if name == "solve" else operation("transpose", a.shape[::-1], a)
            return sizes.times(first, b)
        if name in ("outer", "tcrossprod"):
            return sizes.times(a, operation("transpose", b.shape[::-1], b))
        if name == "norm" and b.tree in (whole(1), whole(2)) and a.is_vector:
            return operation("norm1" if b.tree == whole(1) else "norm", SCALAR, a)
        if name in ("max", "min"):
            a, b = sizes.alike(a, b, "sizes_sum")
            return operation(name, a.shape, a, b)
        if name == "Eq":
            return self.relation("=", a, b)
        return sizes.entrywise(a, b) if name == "hadamard" else None
