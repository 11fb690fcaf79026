"""Reads a working: its lines, each as what it means and as it is written.

A working is `("working", its result, *lines)`, and a line is `("line", its number, its meaning, its written
form)`. The written form keeps `14/2` apart from `7`.
"""

import re
from contextlib import suppress
from typing import Any

from nbexact._answers.formulas import FormulaReader
from nbexact._answers.matrices import EQUALS_SIGN, MatrixReader
from nbexact._answers.matrix_tokens import without_stars
from nbexact._answers.phrases import outside_brackets
from nbexact._answers.reading import Reader
from nbexact._answers.spelling import normalise, plain_name
from nbexact._answers.tokens import Vocabulary
from nbexact._answers.tree import LEAVES, Rejected, Tree, whole
from nbexact._answers.value import Value

MAX_LINES = 40
_NEXT_LINE = (
    r"\n|\\\\(?=\s|&|$)|<=+>|<->|=+>|->|[⇔⇒⟺⟹→∴]"
    r"|\\(?:iff|implies|therefore|(?:Long)?(?:[Ll]eft)?[Rr]ightarrow)(?![a-z])"
)
_AROUND_A_LINE = (
    r"\\(?:begin|end)\{(?:align|aligned|gather|gathered|equation)\*?\}|\$|&(?= *[=<>\\])",
    r"^\s*(?:(?:\(\d{1,2}\)|\d{1,2}[.):]|(?i:step|line|étape|ligne) \d{1,2} ?[.:]?) +(?![*/^=<>+]|- ))",
    r"^\s*(?i:(?:so|then|hence|thus|therefore|finally|i\.e\.|we (?:have|get)|answer|solutions?|conclusion"
    r"|donc|alors|ainsi|soit|ssi|d['’]où|puis|finalement|on (?:a|obtient|trouve)|réponse)\b[ ,:]*){1,3}",
    r"[\s.,;]+$",
)
#: The one letter that a student may bring in, with a line such as `Δ = b² - 4ac = 49`.
_DISCRIMINANT = r"[Δ∆]|\\?[Dd]elta"
#: A line such as `∇J(w) = 0` or `f'(x) = 0`, which only says what the next one is.
_STATIONARY = r"(?:(?:∇|∂|\\nabla|grad)[^-+=]{0,30}|[fgJL]'\(\w+\) *)= *0"
_JOINED = r"[<>≤≥≠;&]|,(?!\d)|\b(?:or|and|ou|et|in|Eq)\b|\\(?:l?and|l?or|vee|wedge|text|begin|[lg]eq?|in)\b"


class _AsWritten(FormulaReader):
    def vocabulary(self) -> Vocabulary:
        vocabulary = super().vocabulary()
        vocabulary.as_written = True
        return vocabulary


def _unwrapped(tree: Tree) -> Tree:
    if tree[0] in LEAVES:
        return tree
    return _unwrapped(tree[1]) if tree[0] == "as_written" else (tree[0], *map(_unwrapped, tree[1:]))


class WorkingReader(Reader):
    names: Any = ()
    #: As in `MatrixReader`. Without shapes, the names are numbers.
    shapes: Any = None
    size: Any = None
    #: The form of the question. Where it is None, the lines tell.
    form: "str | None" = None

    def answer(self, node: Any) -> Value:
        texts = self.texts(node)
        if len(texts) == 1:  # All on one line.
            texts = outside_brackets(texts[0], r";|, (?=[^,]*[=<>])")
        if not texts:
            raise Rejected("missing")
        if len(texts) > MAX_LINES:
            raise Rejected("limit_lines", limit=MAX_LINES)
        pieces = self.links(texts) if self.is_chain(texts) else self.relations(self.one_unknown(texts))
        if len(pieces) > MAX_LINES:
            raise Rejected("limit_lines", limit=MAX_LINES)
        lines = []
        for number, text, form in pieces:
            try:
                lines.append(("line", whole(number), *self.line(text, form)))
            except Rejected as rejection:
                rejection.fields["line"] = number
                raise
        if not lines:
            raise Rejected("unfinished")
        return Value((), (("working", lines[-1][2], *lines),))

    def texts(self, node: Any) -> list[str]:
        """The lines that are not blank, without their numbers and the words that link them."""
        if node[0] in ("list", "tuple"):
            return [text for item in node[1] for text in self.texts(item)]
        if node[0] == "set" and node[1] and all(item[0] in ("text", "number") for item in node[1]):
            if any(re.search("[=<>]", item[1]) for item in node[1]):
                raise Rejected("unordered")
            return ["{" + ", ".join(item[1] for item in node[1]) + "}"]
        if node[0] not in ("text", "number"):
            raise Rejected({"bool": "boolean", "missing": "gap"}.get(node[0], "want_lines"))
        text = re.sub(r"(?s)\\begin\{d?cases\}.{0,2000}?\\end\{d?cases\}", lambda m: normalise(m[0]), node[1])
        text = without_stars(text, self.names)
        lines = re.split(_NEXT_LINE, re.sub("(?<![<=])==(?![=>])", "=", text))
        for pattern in _AROUND_A_LINE:
            # A long run of spaces would make later patterns backtrack for minutes.
            lines = [re.sub(pattern, "", re.sub(" +", " ", line.strip())) for line in lines]
        return [line.strip() for line in lines if line.strip()]

    def is_chain(self, texts: list[str]) -> bool:
        """Whether the working is a chain of equal expressions."""
        if self.form:
            return self.form == "expression"
        if len(texts) == 1 and not re.search(_JOINED, texts[0]):
            return len(outside_brackets(texts[0], EQUALS_SIGN)) != 2
        return not re.search(r"[=<>≤≥≠]|Eq\(|\\[lg]e", texts[0]) or all(
            x.startswith("=") for x in texts[1:] or "-"
        )

    def links(self, texts: list[str]) -> "list[tuple[int, str, str]]":
        """Each expression of a chain, but for a label or an earlier expression at the start of a line."""
        pieces: list[tuple[int, str, str]] = []
        for number, text in enumerate(texts, 1):
            first, *others = outside_brackets(text.partition("≈")[0], EQUALS_SIGN)
            repeated = first.replace(" ", "") in (piece.replace(" ", "") for _, piece, _ in pieces)
            skipped = any(others) and (repeated or self.is_label(first))
            pieces += [(number, each, "expression") for each in [first, *others][skipped:] if each]
        if not pieces:
            raise Rejected("unfinished")
        if len(texts) == 1:
            return [(number, *piece[1:]) for number, piece in enumerate(pieces, 1)]
        return pieces

    def is_label(self, text: str) -> bool:
        """Whether it names an expression, as `J(w)` and `f'(x)` do."""
        with suppress(Rejected):
            self.line(text, "expression")
            return False
        return not re.search(r"[-+*]", text)

    def one_unknown(self, texts: list[str]) -> list[str]:
        """With `x1 = 2`, `x2 = 3` and `x = 2 or 3` written as equations in x."""
        for name in self.names:
            indexed = rf"(?<![\w\\]){re.escape(name)}_?\{{?(?:1, ?2|[12₁₂])\}}?(?= *=)"
            first = re.search(rf"(?<![\w\\]){re.escape(name)}_?\{{?[1₁]", " ".join(texts))
            if first and f"{plain_name(name)}1" not in map(plain_name, self.names):
                texts = [re.sub(indexed, name, text) for text in texts]
        values = r"^(\w+) *= *([^=<>\[\]{(,;]+?)(?: +o[ru] +|, +| *; *)([^=<>]+)$"
        # A comma may also bring in a condition, as in `x = 5, x ≠ -2`.
        condition = r"^(\w+ *=[^=<>,;]+), +(?=.*(?:[<>≠≤≥]|!=|\\[nlg]eq?\b))"
        texts = [re.sub(condition, r"\1 and ", text) for text in texts]
        return [re.sub(values, r"\1 = \2 or \1 = \3", text) for text in texts]

    def relations(self, texts: list[str]) -> "list[tuple[int, str, str]]":
        """Each equation or inequality. `x = 14/2 = 7` is two, and so is a line that goes on with `= 7`."""
        pieces: list[tuple[int, str, str]] = []
        form, left, discriminant = self.form or "equation", "", ""
        for number, text in enumerate(texts, 1):
            text = text.replace("\\approx", "≈")
            text = left + text if text.startswith(("=", "≈")) else text
            if "=" in text:  # A rounding after an exact value adds nothing.
                text = re.sub(r"≈ *-?[\d.,]*\d", "", text)
            elif left in self.names and re.fullmatch(rf"{left} *≈ *-?[\d.,]+", text):
                continue
            # `μ = 4 > 0` only remarks on the sign of what it has found.
            text = re.sub(r"^(\w+ *=[^<>≥]*\d) *(?:>=?|≥) *0$", r"\1", text.replace("≈", "="))
            if re.fullmatch(_STATIONARY, text):
                continue
            defined = re.fullmatch(rf"(?:{_DISCRIMINANT}) *=(?:.*=)?([^=<>]{{1,60}})(?:[<>] *0)?", text)
            if defined and not {"Delta", "delta"} & set(map(plain_name, self.names)):
                discriminant = f"({defined[1]})"
                pieces.append((number, f"{discriminant} = {discriminant}", "equation"))
                continue
            text = discriminant.join(re.split(_DISCRIMINANT, text)) if discriminant else text
            sides = [text] if re.search(_JOINED, text) else outside_brackets(text, EQUALS_SIGN)
            if len(sides) > 2 and self.is_label(sides[0]):
                sides = sides[1:]
            left = sides[0]
            if len(sides) == 1:
                pieces.append((number, text, form))
            elif sides[-1] == "0" or plain_name(sides[1]) in map(plain_name, self.names):
                pieces += [(number, f"{side} = {sides[-1]}", form) for side in sides[:-1]]
            else:
                pieces += [(number, f"{left} = {side}", form) for side in sides[1:]]
        return pieces

    def line(self, text: str, form: str) -> "tuple[Tree, Tree]":
        """Its meaning and its written form. Equations and inequalities may stand among each other."""
        try:
            return self.formula(text, form)
        except Rejected as failure:
            if failure.key == f"want_{form}" and form != "expression":
                with suppress(Rejected):
                    return self.formula(text, "inequality" if form == "equation" else "equation")
            raise

    def formula(self, text: str, form: str) -> "tuple[Tree, Tree]":
        # The first line is the question, so it may well be quoted.
        settings = {**self.context(), "names": self.names, "form": form, "quoted": ()}
        if self.shapes:
            tree = MatrixReader(**settings, shapes=self.shapes, size=self.size).term(text).tree
            return tree, tree
        text = normalise(text)
        meaning = written = FormulaReader(**settings, rank=0).maths(text).entries[0]
        with suppress(Rejected):
            written = _unwrapped(_AsWritten(**settings, rank=0).maths(text).entries[0])
        return _alternatives(meaning), _alternatives(written)


def _alternatives(tree: Tree) -> Tree:
    """`x = a, x = -a` and `x = 2 and x = 3` each give two values of x."""
    if tree[0] == "and" and all(
        each[0] == "=" and each[1] == tree[1][1] and each[1][0] == "name" for each in tree[1:]
    ):
        return ("or", *tree[1:])
    return tree
