"""Reads a formula in matrix letters, such as 2Xᵀ(Xw - y)."""

import re
from contextlib import suppress
from typing import Any

from nbexact._answers.commas import with_decimal_points
from nbexact._answers.estimate import check_size
from nbexact._answers.letters import letters_of
from nbexact._answers.matrix_parsing import MatrixParser
from nbexact._answers.matrix_sizes import Sizes, Term, shape_text, sized
from nbexact._answers.matrix_tokens import MatrixWords, matrix_spelling, without_stars
from nbexact._answers.phrases import outside_brackets
from nbexact._answers.reading import Reader
from nbexact._answers.spelling import plain_name
from nbexact._answers.tree import Rejected, form_of, names_in, nodes
from nbexact._answers.value import Value

#: The equals sign, but not the end of `<=`.
EQUALS_SIGN = r"(?<![<>!])="
_ASSIGNS = r":=|←|\\(?:leftarrow|gets)(?![a-z])"


class MatrixReader(Reader):
    names: Any = ()
    #: The rows and columns of each name that is not a number.
    shapes: Any = None
    #: The form and the shape of the answer, where they are known.
    form: "str | None" = None
    size: Any = None
    #: A way of writing to put up with: see `Sizes`.
    habit = ""

    def answer(self, node: Any) -> Value:
        while node[0] in ("list", "tuple") and len(node[1]) == 1:
            node = node[1][0]
        if node[0] not in ("text", "number"):
            raise Rejected("want_letters")
        return Value((), (self.term(self.unlabelled(node[1])).tree,))

    def unlabelled(self, text: str) -> str:
        """The last expression of `∇J = a = b`, where an expression is asked for."""
        if self.habit:  # Some write the transpose as an adjoint.
            text = re.sub(r"(?<=[A-Z)])\^\{?\*\}?", "'", text)
        text = text.replace("<-", "=") if self.form in ("expression", "equation") else text
        text = re.sub(_ASSIGNS, "=", without_stars(text, self.names)).replace("==", "=").strip().rstrip(".")
        *before, last = outside_brackets(text, EQUALS_SIGN)
        if self.form != "expression" or not before:
            return text
        if last == "0" or before[0].endswith(("+", "-", "*", "/")):
            raise Rejected("want_expression")
        return before[-1] if plain_name(last) in map(plain_name, self.names) and before[-1] else last

    def term(self, text: str) -> Term:
        shapes = {name: tuple(shape) for name, shape in self.shapes.items()}
        letters = letters_of(self.letters or {}, self.data or {}, self.names)
        sizes = sorted({size for shape in shapes.values() for size in shape} - {"1"})
        words = MatrixWords(self.names, [size for size in sizes if not size.isdecimal()], letters)
        text = with_decimal_points(matrix_spelling(text, self.names), self.decimal)
        text = re.sub(r"I_(\d+)", r"(eye(\1))", text)
        if self.habit:  # Text that is copied from a page loses its superscripts.
            text = re.sub(r"\)-1(?= ?[^\W\d]|\()", ")^-1", text)
        tokens, code = words.tokens(text), bool(re.search(r"@|\bdot\(|matmul|crossprod", text))

        def parsed(habit: str) -> Term:
            return self.fitted(MatrixParser(tokens, shapes, letters, Sizes(habit, code)).statement(), sizes)

        try:
            return parsed(self.habit)
        except Rejected as failure:
            if code and failure.key.startswith("sizes_"):
                with suppress(Rejected):
                    return parsed("flat")
            raise

    def fitted(self, term: Term, sizes: list[str]) -> Term:
        check_size(term.tree)
        if self.form and form_of(term.tree) != self.form:
            raise Rejected(f"want_{self.form}")
        wanted = tuple(self.size) if self.size and self.form == "expression" else None
        possible = [size for size in wanted or sizes if size != "1"]
        term = sized(term, possible[0]) if len(set(possible)) == 1 else term
        if ("eye",) in nodes(term.tree) or "?" in names_in(term.tree):
            raise Rejected("identity_size", found="I")
        if wanted and self.habit and term.shape != wanted == term.shape[::-1]:
            return Sizes().transposed(term)
        if wanted and term.shape != wanted and not term.is_zero:
            key = "sizes_turned" if term.shape[::-1] == wanted else "sizes_answer"
            raise Rejected(key, found=shape_text(term.shape), wanted=shape_text(wanted))
        return term
