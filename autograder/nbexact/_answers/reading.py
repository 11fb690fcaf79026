"""Reads captured text, which nobody vouches for. Each kind extends one of these readers."""

import copy
import json
import re
from contextlib import suppress
from typing import Any

from nbexact._answers.capture import LIMITS, MAX_BYTES
from nbexact._answers.commas import one_value, with_decimal_points
from nbexact._answers.estimate import check_size, look_alike
from nbexact._answers.letters import is_count, letters_of, not_constants, with_data
from nbexact._answers.notes import is_noted, parts_of_noted, without_notes
from nbexact._answers.parsing import both_signs, parse
from nbexact._answers.phrases import (
    LABEL,
    Mention,
    by_components,
    evident_order,
    mentions,
    outside_brackets,
    unchained,
    without_labels,
)
from nbexact._answers.spelling import normalise, plain_name
from nbexact._answers.tokens import Vocabulary
from nbexact._answers.tree import (
    COLLECTIONS,
    Rejected,
    Tree,
    cartesian,
    complex_literal,
    form_of,
    literal,
    nodes,
    past_limit,
    whole,
)
from nbexact._answers.value import Value, flattened, shaped

#: A text with more values than this is a shotgun, and none of them counts.
MAX_MENTIONS = 3
_ANGLE_BRACKETS = r"(?:[<⟨〈]|\\?langle\\?)([^<>⟨⟩〈〉=]{1,999}?)(?:[>⟩〉]|\\?rangle)"
_EQUALS = r"(?<![<>!])[=≈~]+"


def load(captured: str) -> Any:
    if len(captured) > MAX_BYTES:
        raise past_limit("bytes")
    try:
        return json.loads(captured, parse_int=float)
    except (ValueError, RecursionError):
        raise Rejected("garbled") from None


def checked(node: Any, depth: int = 0, left: "dict[str, int] | None" = None) -> Any:
    """The node, once it is known to be well formed and within the limits."""
    left = left or dict(LIMITS)
    if node in (["missing"], ["function"]):
        return node
    if is_noted(node) and depth <= LIMITS["nesting"]:
        for inner in parts_of_noted(node):
            checked(inner, depth + (node[0] == "quantity" or is_noted(inner)), left)
        return node
    tag, content = node if isinstance(node, list) and len(node) == 2 else (None, None)
    if tag == "limit" and content in list(LIMITS):
        raise past_limit(content)
    sort = list if tag in COLLECTIONS else str if tag in ("number", "complex", "text", "other") else bool
    if not isinstance(content, sort) or (sort is bool and tag != "bool"):
        raise Rejected("garbled")
    if tag == "text" or sort is list:
        limit = "characters" if tag == "text" else "entries"
        left[limit] -= len(node[1])
        if left[limit] < 0 or depth > LIMITS["nesting"]:
            raise past_limit(limit if left[limit] < 0 else "nesting")
    for item in node[1] if sort is list else ():
        checked(item, depth + 1, left)
    return node


class Reader:
    """Tells whether an answer is readable, in the student's check cell and in the grader alike.

    The source of each subclass is packed into the notebook with this package, so it may use only the
    names that this package's modules have. Its settings are plain JSON, give no answer away, and each has
    a default in the class, which holds where the variants of a pool disagree.
    """

    #: The tags of the notes that it reads itself.
    notes: Any = ()
    #: The language's decimal mark.
    decimal = "."
    #: The words that may lead up to a value, and those that change what it means.
    leads: Any = ()
    qualifiers: Any = ()
    #: The student's parameters by name; the name of each by its plain spellings, or None where it may not
    #: be used; and the formulas in those letters that the question itself holds.
    data: Any = None
    letters: Any = None
    quoted: Any = ()

    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)

    def but(self, **settings: Any) -> Any:
        """A copy with other settings."""
        other = copy.copy(self)
        vars(other).update(settings)
        return other

    def context(self) -> dict[str, Any]:
        """The settings that come from the course and the student, rather than from the kind."""
        return {k: getattr(self, k) for k in ("decimal", "leads", "qualifiers", "data", "letters", "quoted")}

    def read(self, node: Any) -> Value:
        """The value of what `load` or `describe` gives, or `Rejected`."""
        node = without_notes(checked(node), self.notes)
        if node == ["missing"] or (node[0] == "text" and node[1].strip() in ("", "...", "…")):
            raise Rejected("missing")
        return self.answer(node)

    def answer(self, node: Any) -> Value:
        raise NotImplementedError

    def sightings(self, node: Any) -> list[Value]:
        """The few values that an answer shows, where it is unclear which of them is meant."""
        return []


class MathsReader(Reader):
    """Numbers and typed maths. As it stands it reads one number."""

    rank: "int | None" = 0
    shape: "list[int] | None" = None
    #: The variables; with None, any word may be one.
    names: Any = ()
    form: "str | None" = "expression"
    #: The entries of the catalogue that refuse another form, and an object of another type.
    wrong_form, wrong_type = "want_value", "type"
    #: Whether a space may separate two entries, and whether a semicolon is more likely to end a row.
    spaces, rows = True, False
    complex = False
    #: Where they may not, an imaginary part this many times smaller than the real one is a routine's noise.
    clarity = 10**14
    #: With "constant" or "constants", a name that is no variable is a free constant.
    free: "str | None" = None

    def answer(self, node: Any) -> Value:
        return self.typed(node[1]) if node[0] == "text" else self.fit(self.tree(node))

    def tree(self, node: Any) -> Tree:
        tag = node[0]
        if tag in COLLECTIONS:
            return (tag, *map(self.item, node[1]))
        if tag == "number":
            return literal(node[1])
        if tag == "complex":
            real, imaginary = complex_literal(node[1])
            if self.complex:
                return cartesian(real, imaginary)
            if abs(imaginary[1]) * self.clarity <= abs(real[1]) or abs(imaginary[1]) < 1e-14:
                return real
        if tag == "text":
            return self.of_entry().typed(node[1]).entries[0]
        if tag == "other":
            raise Rejected(self.wrong_type, found=node[1][:60])
        raise Rejected({"missing": "gap", "bool": "boolean", "function": "uncalled"}.get(tag, tag))

    def item(self, node: Any) -> Tree:
        """In a vector or matrix of numbers, True and False are 1 and 0, as in a mask."""
        if node[0] == "bool" and self.rank and not self.names:
            return whole(int(node[1]))
        return self.tree(node)

    def of_entry(self) -> "MathsReader":
        return MathsReader(complex=self.complex, **self.context())

    def fit(self, tree: Tree) -> Value:
        check_size(tree, self.complex)
        leaves = flattened(tree)[1]
        if self.form and any(form_of(leaf) != self.form for leaf in leaves):
            raise Rejected(self.wrong_form.format(form=self.form))
        return self.arrange(tree)

    def arrange(self, tree: Tree) -> Value:
        return shaped(tree, self.rank, self.shape)

    def typed(self, text: str) -> Value:
        text = normalise(text)
        reader = self.suited_to(text)
        try:
            return reader.maths(text)
        except Rejected as failure:
            if failure.key.startswith("limit_") or not (value := reader.stated(text)):
                raise
        return value

    def suited_to(self, text: str) -> "MathsReader":
        """`151 steps` and `5 m` are no products, even where a parameter has that name."""
        counts = self.letters and not self.names and is_count(text, self.letters)
        return self.but(letters=None) if counts else self

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.names, self.letters or (), self.complex, bool(self.free))

    def maths(self, text: str) -> Value:
        """The value of normalised text that holds nothing else, but for labels."""
        text, order = self.unlabelled(self.rewritten(self.bare(text)))
        vocabulary, failures = self.vocabulary(), []
        for reading in self.readings(text):
            spaced = self.spaces and self.rank != 0 and not re.search(r"[^\])],|±| [ijI]\b", reading)
            try:
                tree = parse(reading, vocabulary, spaced and (self.rows or ";" not in reading))
                check_size(tree, self.complex)
                if self.letters:
                    letters = letters_of(self.letters, self.data or {}, self.names or ())
                    letters = not_constants(letters, tree, self.free) if self.free else letters
                    tree = with_data(tree, letters, [parse(each, vocabulary) for each in self.quoted])
                value = self.fit(self.either_sign(tree) if "±" in reading else tree)
            except Rejected as failure:
                failures.append(failure)
                continue
            if order and len(order) != len(value.entries):
                raise Rejected("labelled")
            return Value(value.shape, tuple(value.entries[place] for place in order)) if order else value
        raise failures[0]

    def either_sign(self, tree: Tree) -> Tree:
        if form_of(tree) != "equation":
            raise Rejected("plus_or_minus")
        return ("or", *both_signs(tree))

    def bare(self, text: str) -> str:
        """The text without what people put around an answer, such as `a =` or a transpose."""
        if self.form == "expression":
            if self.rank:
                text = re.sub(_ANGLE_BRACKETS, r"(\1)", text)
            if self.rank == 1 and (spread := unchained(self.listed(text))) != self.listed(text):
                return spread
            text = re.sub(r"^Eq\((\w+(?:\([\w, ]*\))?), (.*)\)$", r"\1 = \2", text)
            label = re.match(rf"(?:({LABEL})(?:\([\w, ]*\))?\s*)?[=≈~]", text)
            variable = label and plain_name(label[1] or "") in map(plain_name, self.names or ())
            if label and not variable and (self.rank == 0 or len(without_labels(self.listed(text))[0]) < 2):
                text = text[label.end() :].strip()
        return re.sub(r"(?<=[)\]])(?:[\^.]?T|\^[({][Tt][)}])$", "", text) if self.rank == 1 else text

    def listed(self, text: str) -> str:
        return re.sub(r",? (et|and) ", ", ", text)

    def unlabelled(self, text: str) -> "tuple[str, list[int] | None]":
        """A vector without the names of its entries, and the order that those names put them in."""
        if self.rank != 1 or self.form != "expression":
            return text, None
        if named := re.match(rf"[(\[]({LABEL}(?:\s*[,;]\s*{LABEL})+)[)\]]\s*[=≈]", text):
            return text[named.end() :], evident_order(re.findall(LABEL, named[1]))
        labels, text = without_labels(text)
        order = evident_order(labels)
        if labels and not order and (labels != sorted(set(labels)) or max(map(len, labels)) > 1):
            raise Rejected("labelled")
        return text, order

    def rewritten(self, text: str) -> str:
        """The text with this kind's own notations put as the parser takes them."""
        if self.rank == 1 and not self.complex and self.shape in ([2], [3]):
            text = by_components(text, "ijk"[: self.shape[0]], self.letters or ())
        times = r"(?= ?10\^)" if "x" in (self.letters or ()) else r"(?= ?\d)"
        text = re.sub(r"(?:(?<=\d)|(?<=\d ))[xX]" + times, "*", text)
        return re.sub(r"^c(?=\()", "", self.listed(text)) if self.rank != 0 else self.listed(text)

    def readings(self, text: str) -> list[str]:
        """The ways to read the text's commas, the likelier first."""
        if found := re.search(_UNWORKED, text):
            raise Rejected("unworked", found=found[0])
        for pattern, key in _TWO_READINGS:
            if found := re.search(pattern, text):
                raise Rejected(key, found=found[0][:40])
        if "°" in text and not re.search(
            "sin|cos|tan|sec|csc|cot" + r"|∠|cis|e ?\^|exp" * self.complex, text
        ):
            raise Rejected("degrees")
        if self.rank == 0:
            if re.search(r"[^-+*/=<>,;(\[\s][ \t\r]*\n(?!\s*[+=)\]])", text):
                raise Rejected("lines")
            return [one_value(text, self.decimal)]
        text = re.sub(r"(?<=[\w.)])[ \t\r]*\n\s*(?=[-+\w.])", ";", text)
        if re.search(r"\d,0\d", text):  # No entry starts so.
            return [with_decimal_points(text, self.decimal)]
        decimal = re.search(r"\d, |\d +[-\d]", text) or (";" in text and not self.rows)
        try:
            pointed = with_decimal_points(text, self.decimal)
        except Rejected as doubt:
            if decimal and doubt.key == "ambiguous_comma":
                raise
            return [text]
        return list(dict.fromkeys([pointed, text] if decimal else [text, pointed]))

    def attempt(self, text: str) -> "Value | None":
        with suppress(Rejected):
            return self.maths(text)
        return None

    def mentions(self, text: str) -> list[Mention]:
        """The maths amid the words of a text. A name that stands alone is taken for a word."""
        vocabulary, single = self.vocabulary(), self.rank == 0 and self.form == "expression"

        def is_maths(word: str) -> bool:
            pieces = word[0].isalpha() and vocabulary.pieces(word)
            return bool(pieces and not (single and pieces[0][0] == "sign"))

        found = list(mentions(text, is_maths))
        return [
            each for each in found if not re.fullmatch(r"[\w' ]*", re.sub(r"\d|pi", "#", each.maths))
        ] or found

    def stated(self, text: str) -> "Value | None":
        """The one value of a sentence, or of a chain such as `w* = 1/3 ≈ 0.333`."""
        if not self.leads or set(re.findall(r"[^\W\d_]+'?", text.lower())) & set(self.qualifiers):
            return None
        *steps, last = outside_brackets(text, _EQUALS) if self.form == "expression" else [text]
        found = self.mentions(last)
        if len(found) != 1 or len(steps) > 2 * MAX_MENTIONS:
            return None
        before, maths, after = found[0]
        led = before.lower().rpartition("'")[2] in ("", ":", *self.leads)
        # A short word after a number is likely a unit, and then the number may be in the wrong one.
        apart = not after.isalnum() or (len(after) > 2 and maths + after not in last)
        if not (led and apart and after != "°" and (value := self.attempt(maths))):
            return None
        # The first word of `a third` is no parameter.
        if after.isalpha() and maths in (self.letters or ()):
            return None
        if len(re.findall(r"\d", last)) > len(re.findall(r"\d", maths)):
            return None
        chain = [value]
        for step in reversed(steps):
            if plain_name(step) not in (self.letters or ()) and (
                other := self.attempt(step) if step else None
            ):
                chain.append(other)
            elif not self.is_label(step):
                return None
        if not all(look_alike(("list", *value.entries), ("list", *each.entries), "0.05") for each in chain):
            return None
        return next((each for each in chain if not _has_decimals(each)), value)

    def is_label(self, text: str) -> bool:
        """Whether it may name the answer, as `J(w*)` does, and is not a side of an equation to solve."""
        with suppress(Rejected):
            parse(text, self.vocabulary())
            return True
        return not re.search(r"[-+<>]|(?<![\w^(])\d|\^\(?\d\)?$", re.sub(r"\w\(.*\)|\^\*", "f", text))

    def sightings(self, node: Any) -> list[Value]:
        node = without_notes(checked(node))
        if self.rank == 0 and self.form == "expression":
            # Several values where one is asked for, such as an integral and its error.
            with suppress(Rejected):
                entries = self.but(rank=1, shape=None).answer(node).entries
                return [Value((), (entry,)) for entry in entries] if len(entries) <= MAX_MENTIONS else []
        if node[0] != "text":
            return []
        text = normalise(node[1])
        if (reader := self.suited_to(text)) is not self:
            return reader.sightings(node)
        # As a number, `k >= 151` says what `at least 151` does.
        unbound = re.sub(rf"^({LABEL})? *[<>]=? *", "", text) if self.form == "expression" else text
        shown = [each.maths for each in self.mentions(unbound)]
        if self.form == "expression":
            between = _EQUALS + "|±(?<=..)" + (r"|[,;] " if self.rank == 0 and shown != [text] else "")
            shown = [part for each in shown for part in outside_brackets(each, between) if part]
        if shown == [text] or len(set(shown)) > MAX_MENTIONS:
            return []
        if self.rank == 1:
            shown.append(without_labels(self.listed(text))[1])
        return list(filter(None, map(self.attempt, dict.fromkeys(shown))))


_UNWORKED = r"\b(?:Integral|Derivative|Limit|Sum|Product|MatPow)(?=\()|[∫∑]|^d/d[a-z]\b(?= ?[(\[])"
_TWO_READINGS = (
    (r"\d\.10\^", "ambiguous_point"),  # In France, 2.10^3 is 2000.
    (r"\d e[-+]?\d+|\de [-+]\d+", "ambiguous_exponent"),
    (r"^-?\d+[.,]\d*\(\d+\)$", "ambiguous_recurring"),
)


def _has_decimals(value: Value) -> bool:
    return any(node[0] == "number" and node[2] for node in nodes(("list", *value.entries)))
