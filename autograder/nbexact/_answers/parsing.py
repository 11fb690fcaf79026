"""Parses typed maths into a plain tree. Nothing is ever run."""

import itertools
import re

from nbexact._answers.capture import LIMITS
from nbexact._answers.functions import CIRCULAR, FUNCTIONS, minus, over
from nbexact._answers.tokens import Token, Vocabulary, tokenise
from nbexact._answers.tree import Rejected, Tree, combine, literal, names_in, past_limit, replaced, whole

_CONSTANTS = {"pi": ("pi",), "oo": ("oo",), "True": ("true",), "i": ("i",), "e": ("exp", whole(1))}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SIGNED = ("+", "-", "±")
#: How many times ± may stand in one entry.
MAX_SIGNS = 3


def parse(text: str, vocabulary: Vocabulary, spaced: bool = False) -> Tree:
    """The tree of normalised text. With `spaced`, a space may separate two entries."""
    parser = _Parser(tokenise(text, vocabulary), spaced, vocabulary.complex, vocabulary.as_written)
    return parser.bracket("", "tuple")


def both_signs(tree: Tree) -> list[Tree]:
    """The tree for each way to choose its ± signs, which the parser leaves as names."""
    signs = sorted(name for name in names_in(tree) if name.startswith("±"))
    if len(signs) > MAX_SIGNS:
        raise Rejected("plus_or_minus")
    choices = itertools.product([whole(1), whole(-1)], repeat=len(signs))
    return [replaced(tree, dict(zip(signs, choice))) for choice in choices] if signs else [tree]  # noqa: B905


class _Parser:
    def __init__(self, tokens: list[Token], spaced: bool, polar: bool, as_written: bool) -> None:
        self.tokens = [*tokens, ("sign", "", False), ("sign", "", False)]
        self.spaced, self.place, self.depth, self.inside_bars = spaced, 0, 0, False
        self.signs, self.polar, self.as_written = 0, polar, as_written
        #: Whether the last bar to close might as well have opened, as the second of |a|b|c| might.
        self.doubtful_bar = False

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

    def at_new_entry(self) -> bool:
        """In `[1 -2 3]` a space starts an entry; in `[1 - 2]` it does not."""
        if not (self.spaced and self.tokens[self.place][2]):
            return False
        return self.at_factor() or (self.at(*_SIGNED) and not self.tokens[self.place + 1][2])

    def at_factor(self) -> bool:
        return self.tokens[self.place][0] != "sign" or self.at(*_CLOSING, *([] if self.inside_bars else "|"))

    def bracket(self, closing: str, sort: str) -> Tree:
        """Entries up to the closing bracket. Commas separate entries, and semicolons rows."""
        outer, self.inside_bars = self.inside_bars, False
        rows: list[list[Tree]] = [[]]
        while not self.at(closing):
            rows[-1].append(self.logic())
            if self.take(";"):
                rows.append([])
            elif not (self.take(",") or self.at(closing) or self.at_new_entry()):
                raise self.stuck()
        self.place += 1
        self.inside_bars = outer
        rows = [row for row in rows if row]
        if len(rows) > 1 and any(len(row) > 1 for row in rows):
            return (sort, *(("list", *row) for row in rows))
        entries = [entry for row in rows for entry in row]
        return entries[0] if sort == "tuple" and len(entries) == 1 else (sort, *entries)

    def logic(self) -> Tree:
        either = [[self.relation()]]
        while self.at("&", "or"):
            if self.take("&", "or") == "or":
                either.append([])
            either[-1].append(self.relation())
        if len(either) == len(either[0]) == 1:
            return either[0][0]
        return combine("or", *(combine("and", *all_of) for all_of in either))

    def relation(self) -> Tree:
        left, links = self.sum(), []
        while sign := self.take("=", "!=", "<", "<=", ">", ">="):
            right = self.sum()
            links.append(combine(sign.replace(">", "<"), *((right, left) if ">" in sign else (left, right))))
            left = right
        return combine("and", *links) if links else left

    def sum(self) -> Tree:
        terms = [self.product()]
        while self.at(*_SIGNED) and not self.at_new_entry():
            terms.append(self.signed(self.take(*_SIGNED), self.product()))
        return combine("add", *terms) if len(terms) > 1 else terms[0]

    def signed(self, sign: str, tree: Tree) -> Tree:
        if sign == "±":
            self.signs += 1
            return combine("mul", ("name", f"±{self.signs}"), tree)
        return minus(tree) if sign == "-" else tree

    def product(self) -> Tree:
        factors, sign, loose = [self.power()], "", False
        while not self.at_new_entry() and (self.at("*", "/") or self.at_factor()):
            before, sign = sign, self.take("*", "/")
            if not sign:
                self.check_implicit_product(after_division=before == "/", loose=loose)
            loose = self.tokens[self.place][2]
            factors.append(combine("pow", self.power(), whole(-1)) if sign == "/" else self.power())
        if self.polar and self.take("∠"):
            self.polar = False
            angle, self.polar = self.product(), True
            if angle[0] == "number" and abs(angle[1]) > 6.3:  # More than a turn, if these are radians.
                raise Rejected("degrees")
            factors.append(FUNCTIONS["cis"](angle))
        return combine("mul", *factors) if len(factors) > 1 else factors[0]

    def behind(self, count: int) -> str:
        """The last tokens, with 9 for each number and n for each variable."""
        last = self.tokens[max(0, self.place - count) : self.place]
        return " ".join({"number": "9", "name": "n"}.get(sort, text) for sort, text, _ in last)

    def check_implicit_product(self, after_division: bool, loose: bool) -> None:
        behind, (sort, text, spaced) = self.behind(4), self.tokens[self.place]
        if sort == "number" and not re.search(r"([)\]}|!]|\bi)$", behind):
            raised = self.tokens[self.place + 1][1] == "^" and re.search(r"(\^ (- )?9|[^9%])$", behind)
            if not (raised and spaced):
                raise self.stuck()
        # Some write 1/2n for 1/(2n), and others 3/2x for (3/2)x. A space tells, unless the slash has one too.
        if after_division and not ((spaced and not loose) or (behind.endswith("9 / 9") and self.at("("))):
            raise Rejected("ambiguous_division")
        if not spaced and re.search(r"(\be|9) \^ (- )?(9|n|pi|i)$", behind):
            raise Rejected("ambiguous_power")
        ahead = self.tokens[self.place + 1 : self.place + 7]
        if text == "frac" and re.search(r"(?<!\^ )9$", behind) and _is_numeric_fraction(ahead):
            raise Rejected("ambiguous_mixed")
        if self.at("|") and self.doubtful_bar and self.tokens[self.place + 1][1] != "|":
            raise Rejected("ambiguous_bars")

    def power(self) -> Tree:
        self.depth += 1
        if self.depth > LIMITS["nesting"]:
            raise past_limit("nesting")
        if self.at(*_SIGNED):
            tree = self.signed(self.take(*_SIGNED), self.power())
        else:
            tree = self.atom()
            if sign := self.take("!", "%", "°"):
                share = over(("pi",), whole(180)) if sign == "°" else over(whole(1), whole(100))
                tree = combine("factorial", tree) if sign == "!" else combine("mul", tree, share)
            if self.take("^"):
                exponent = self.power()
                if self.behind(1) == "9" and exponent == whole(1) and self.at("/"):  # x^1/2
                    raise Rejected("ambiguous_power")
                tree = combine("exp", exponent) if tree == _CONSTANTS["e"] else combine("pow", tree, exponent)
        self.depth -= 1
        return tree

    def atom(self) -> Tree:
        sort, text, _ = self.tokens[self.place]
        if sort == "sign" and not self.at("|", *_CLOSING):
            raise self.stuck()
        self.place += 1
        if sort == "function":
            return self.call(text)
        if sort == "number":
            return ("as_written", literal(text)) if self.as_written else literal(text)
        if sort != "sign":
            return _CONSTANTS[text] if sort == "constant" else (sort, text)
        if text != "|":
            return self.bracket(_CLOSING[text], {"(": "tuple", "[": "list", "{": "set"}[text])
        outer, self.inside_bars, self.doubtful_bar = self.inside_bars, True, False
        inside = self.sum()
        self.inside_bars = outer
        if not self.take("|"):
            raise self.stuck()
        self.doubtful_bar = self.at_factor() and not self.at("|")
        return combine("abs", inside)

    def group(self) -> Tree:
        """A number, a name or a bracket. Unlike a function, these cannot nest without being counted."""
        if self.tokens[self.place][0] == "function":
            raise self.stuck()
        return combine("add", self.atom())

    def call(self, name: str) -> Tree:
        last = [self.group()] if self.take("_") or (name == "√" and self.at("[")) else []
        name = ("root" if last else "sqrt") if name == "√" else name
        exponent = None
        if self.take("^"):  # sin^2 x is a square, whereas sin^-1 x may be an inverse.
            exponent = whole(-1) if self.at("-") else self.group()
            if exponent[0] == "number" and exponent[1] < 0:
                raise Rejected("ambiguous_power")
        if name in ("frac", "binomial") and self.at("{"):
            args = [self.atom()]
            args += [self.atom()] if self.at("{") else []
        elif self.take("("):
            args = list(self.bracket(")", "list")[1:])
        elif self.at(*_CLOSING, "|"):
            args = [self.atom()]
        else:  # `√2x` is x times the root of 2.
            args = [self.power() if name in ("sqrt", "root") else self.bare_argument(name)]
        try:
            tree: Tree = FUNCTIONS[name](*args, *last)
        except TypeError:
            raise Rejected("arguments", found=name) from None
        return combine("pow", tree, exponent) if exponent else tree

    def bare_argument(self, name: str) -> Tree:
        """`sin 2x cos x` has two factors. Where `sin π/6`, `ln 2 x` or `sin 2(x + 1)` ends is unclear."""
        factors = [self.power()]
        while self.tokens[self.place][0] in ("name", "constant"):
            _, text, spaced = self.tokens[self.place]
            if spaced and (name not in CIRCULAR or text == "e"):
                raise Rejected("ambiguous_argument", found=name)
            factors.append(self.power())
        constant = not names_in(argument := combine("mul", *factors))
        divided = self.at("/") and self.tokens[self.place + 1][0] == "number"
        if divided or (constant and not self.tokens[self.place][2] and (self.at("(") or self.at_root())):
            raise Rejected("ambiguous_argument", found=name)
        return argument

    def at_root(self) -> bool:
        return self.tokens[self.place][1] in ("√", "frac")


def _is_numeric_fraction(tokens: list[Token]) -> bool:
    return bool(re.fullmatch(r"\{\d+\}\{\d+\}", "".join(token[1] for token in tokens)))
