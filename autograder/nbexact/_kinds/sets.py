"""Set: numbers, tuples or words, in any order. The references tell which."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy

from nbexact._answers.capture import describe
from nbexact._answers.notes import without_notes
from nbexact._answers.phrases import LABEL, outside_brackets
from nbexact._answers.reading import MathsReader, checked
from nbexact._answers.spelling import normalise
from nbexact._answers.tree import COLLECTIONS, Rejected, Tree
from nbexact._answers.value import Value
from nbexact._catalogue import NOTATION, Text, say
from nbexact._kinds.doubt import Reading, in_doubt, retyped
from nbexact._kinds.intervals import Budget, Exhausted, Unsettled
from nbexact._kinds.numeric import NumberSet
from nbexact._kinds.plane import parts
from nbexact._kinds.printing import MAX_SIDE, latex, typed
from nbexact._kinds.verdict import CORRECT, UNDECIDED, WRONG, Verdict
from nbexact._kinds.words import WordsReader, folded, is_near, typed_latex

#: What the members may be, other than numbers. Each is also the term that says so for a whole pool.
TUPLES, WORDS = "tuples", "words"
#: With more pairs of members than this to hold against each other, a person decides.
MAX_PAIRS = 2500


class WordSetReader(MathsReader):
    """Each member becomes `("key", text)`."""

    #: The whole text of an empty set.
    nothing = r"(?i)none|nothing|(the )?empty( set)?|set\(\)|aucune?|(l')?(ensemble )?vide|[øØ]"

    def answer(self, node: Any) -> Value:
        if node[0] == "text":
            items = [["text", each] for each in self.pieces(self.unbraced(node[1]))]
        else:
            items = node[1] if node[0] in COLLECTIONS else [node]
        return Value((len(items),), tuple(map(self.member, items)))

    def sightings(self, node: Any) -> list[Value]:
        return []

    def unbraced(self, text: str) -> str:
        text = re.sub(r"\\(?=[{}])|\\left|\\right|\$", "", text).strip().rstrip(".")
        text = re.sub(rf"^{LABEL}\s*=\s*", "", text)
        if normalise(text) == "{}" or re.fullmatch(self.nothing, text):
            return ""
        return re.sub(r"(?s)^(?:\{(.*)\}|c\((.*)\))$", r"\1\2", text).strip()

    def pieces(self, text: str) -> list[str]:
        text = re.sub(r"(?s)^[\[(]([^\[\]()]*)[\])]$", r"\1", text)
        return [each for each in re.split(r"[,;\n]|\s(?:and|et|&)\s", text) if each.strip()]

    def member(self, node: Any) -> Tree:
        if node[0] in COLLECTIONS:
            raise Rejected("want_word_set")
        return ("key", WordsReader().text(node))


class TupleSetReader(WordSetReader):
    """Each member becomes `("tuple", ...)`, of numbers and of `("key", text)`."""

    #: Whether a tuple may hold words. If not, letters are the student's data.
    with_words = True

    def answer(self, node: Any) -> Value:
        is_flat = node[0] in ("tuple", "list") and node[1] and not any(map(self.is_tuple, node[1]))
        return super().answer(["set", [node]] if is_flat else node)

    def is_tuple(self, node: Any) -> bool:
        return node[0] in COLLECTIONS or (node[0] == "text" and bool(re.search(r"[,;]\s*\S.*[)\]]", node[1])))

    def pieces(self, text: str) -> list[str]:
        text = re.sub(r"[<⟨]([^<>⟨⟩]*)[>⟩]", r"(\1)", text)
        text = re.sub(r"(?s)^[\[(]\s*([\[(].*[\])])\s*,?\s*[\])]$", r"\1", text)
        pieces = outside_brackets(text, r"[,;\n]|\s(?:and|et|or|ou|&)\s|(?<=[)\]])\s*(?=[(\[])")
        return [each for each in pieces if each]

    def member(self, node: Any) -> Tree:
        if node[0] == "text" and (found := re.fullmatch(r"(?s)\s*[A-Za-z]?[(\[](.*)[)\]]\s*", node[1])):
            # A comma may be a decimal one, if something else separates the entries.
            splits = (outside_brackets(found[1], separator) for separator in (";", r",\s", ","))
            node = ["tuple", [["text", each] for each in next((x for x in splits if len(x) > 1), [])]]
        if node[0] not in ("tuple", "list") or len(node[1]) < 2:
            raise Rejected("want_tuples")
        return ("tuple", *map(self.entry, node[1]))

    def entry(self, node: Any) -> Tree:
        if node[0] in COLLECTIONS:
            raise Rejected("want_tuples")
        if node[0] == "text":
            node = ["text", node[1].strip(" '\"")]
        is_word = node[0] == "text" and re.fullmatch(r"(?!(pi|π)$)[^\W\d][\w '’-]*", node[1])
        if self.with_words and (is_word or node[0] == "bool"):
            return ("key", WordsReader().text(node))
        return self.of_entry().answer(node).entries[0]


class Set(NumberSet):
    """Numbers, tuples or words, in any order. Repeats count once.

    A number is judged as a `Number`, and a word as `Words`. In a value, a word is `("key", text)` and a
    tuple is `("key", ("tuple", ...))`.
    """

    def _members(self, *values: Value | None) -> str:
        """`TUPLES` or `WORDS`, or nothing for numbers. For an empty set, the pool's other references tell."""
        for value in values:
            if value and value.entries:
                first = value.entries[0]
                return "" if first[0] != "key" else WORDS if isinstance(first[1], str) else TUPLES
        return next((sort for sort in (TUPLES, WORDS) if sort in self.terms), "")

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        sort = self._members(*targets)
        return (*super().default_terms(targets), sort) if sort else super().default_terms(targets)

    def reader(self, target: Value | None) -> MathsReader:
        sort = self._members(target)
        if sort == TUPLES:
            with_words = not (target and target.entries) or any(_words(target))
            return TupleSetReader(complex=self._complex, with_words=with_words)
        return WordSetReader() if sort == WORDS else super().reader(target)

    def _read_reference(self, reference: object) -> Value:
        """The members are words if any of them is a text that is no number."""
        if isinstance(reference, sympy.FiniteSet | sympy.ProductSet):
            reference = list(reference)
        node = without_notes(checked(describe(reference)))
        items = node[1] if node[0] in COLLECTIONS else []
        is_tuples = any(item[0] in COLLECTIONS and len(item[1]) > 1 for item in items)
        if is_tuples and len(items) == 1 and not isinstance(reference, set | frozenset | list):
            is_tuples = False  # A matrix of one row.
        if is_tuples or (node[0] == "text" and re.match(r"[{\[]\s*\([^()]*[,;]", node[1])):
            return TupleSetReader(complex=self._complex).read(node)
        texts = [item for item in reference if isinstance(item, str)] if items else []  # type: ignore[attr-defined]
        if texts != ["e"] and not any(map(self._is_word, texts)):
            return super()._read_reference(reference)
        value = WordSetReader().read(node)
        if len({folded(word) for word in _words(value)}) < len(set(value.entries)):
            raise ValueError("two words of the set differ only by case, accents or spaces: use a Choice.")
        return value

    def _is_word(self, text: str) -> bool:
        return MathsReader(complex=self._complex).attempt(normalise(text)) is None

    def read_node(self, node: Any, target: Value | None) -> Value:
        """A member that itself holds a separator, as `trial and error` does, is looked for whole."""
        if target and self._members(target) == WORDS and checked(node)[0] == "text":
            for word in filter(re.compile(r"[,;]|\s(and|et|&)\s").search, _words(target)):
                node = ["text", re.sub(re.escape(word), re.sub(r"[\s,;\\]", "", word), node[1], flags=re.I)]
        return super().read_node(node, target)

    def _settle(self, value: Value, target: Value | None) -> Value:
        if not value.entries or value.entries[0][0] not in ("key", "tuple"):
            return super()._settle(value, target)
        spellings = {_spelling(word): word for word in _words(target)} if target else {}
        budget = Budget()

        def settled(leaf: Tree) -> Tree:
            if leaf[0] != "key":
                return self._entry(leaf, budget)
            return ("key", spellings.setdefault(_spelling(leaf[1]), leaf[1].lower() if target else leaf[1]))

        members = {_identity(each): each for each in (_changed(each, settled) for each in value.entries)}
        return Value((len(members),), tuple(members[key] for key in sorted(members)))

    def _numbers(self, value: Value) -> Sequence[Tree]:
        return [leaf for member in value.entries for leaf in _leaves(member) if leaf[0] != "key"]

    def accepts(self, value: Value, target: Value) -> bool:
        if self._members(value) or self._members(target):
            return bool(self.compare(value, target))
        return super().accepts(value, target)

    def compare(self, value: Value, target: Value) -> Verdict:
        if not (self._members(value) or self._members(target)):
            return super().compare(value, target)
        own, true = ({_identity(member): member for member in each.entries} for each in (value, target))
        extra = [member for key, member in own.items() if key not in true]
        lacking = [member for key, member in true.items() if key not in own]
        if len(extra) != len(lacking):
            return WRONG
        if len(extra) * len(lacking) > MAX_PAIRS:
            return UNDECIDED
        try:
            if self._pair_off(extra, lacking, lambda a, b: _spelling(a) == _spelling(b)):
                return CORRECT
            return in_doubt("near_words") if self._pair_off(extra, lacking, is_near) else WRONG
        except (Unsettled, Exhausted):
            return UNDECIDED

    def _pair_off(self, own: list[Tree], true: list[Tree], same: Callable[[str, str], bool]) -> bool:
        """Whether each member of either list has its like in the other."""

        def agree(x: Tree, y: Tree) -> bool:
            if "key" in (x[0], y[0]):
                return x[0] == y[0] and same(x[1], y[1])
            return self._passes(x, y)

        def alike(a: Tree, b: Tree) -> bool:
            return len(_leaves(a)) == len(_leaves(b)) and all(map(agree, _leaves(a), _leaves(b)))

        return all(any(alike(a, b) for b in true) for a in own) and all(
            any(alike(a, b) for a in own) for b in true
        )

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        yield from super().other_readings(node, value, target)
        if self._members(target) == WORDS:
            for separator in (r"[,;]|\s(?:and|et|or|ou)\s", r"[,;/\s]", ""):
                pieces = [piece for word in _words(value) for piece in re.split(separator, word)]
                items = [["text", piece] for piece in pieces if piece.strip()]
                yield from self._reread("word_breaks", ["list", items], target)
            # The outcome HT may be written (H, T).
            yield from self._reread("word_breaks", retyped(node, r"[,;] ?(?=[^()]{0,40}\))|[()]", ""), target)

    def _rounded(self, number: Tree, rounding: Callable[[Fraction], Fraction]) -> Tree:
        rounded = super()._rounded
        if number[0] != "key":
            return rounded(number, rounding)
        return _changed(number, lambda leaf: leaf if leaf[0] == "key" else rounded(leaf, rounding))

    def in_domain(self, value: Value) -> bool:
        numbers = tuple(self._numbers(value))
        return super().in_domain(Value((len(numbers),), numbers))

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        sort = self._members(*targets)
        if not sort:
            return super().instruction(targets)
        has_numbers = any(map(self._numbers, targets))
        return say(f"everyday.ask_set_of_{sort}") + (self.precision() if has_numbers else Text())

    def argument(self, value: Value) -> Any:
        if not (value.entries and self._members(value)):
            return super().argument(value)
        number = super().argument
        return frozenset(_in_python(member, lambda x: number(Value((), (x,)))) for member in value.entries)

    def latex(self, value: Value, language: str) -> str:
        if not (value.entries and self._members(value)):
            return super().latex(value, language)

        def shown(member: Tree) -> str:
            leaves = [
                typed_latex(leaf[1]) if leaf[0] == "key" else latex(Value((), (leaf,)), language)
                for leaf in _leaves(member)[:MAX_SIDE]
            ]
            return leaves[0] if len(leaves) == 1 else f"({NOTATION['latex_list'][language].join(leaves)})"

        members = [shown(member) for member in value.entries[: 2 * MAX_SIDE]]
        if len(members) < len(value.entries):
            members.append(r"\dots")
        return rf"\left\{{{NOTATION['latex_set'][language].join(members)}\right\}}"

    def written(self, target: Value) -> object:
        if not self._members(target):
            return super().written(target)
        short = [_in_python(member, self._write) for member in target.entries]
        return short if len(set(short)) == len(short) else [_in_python(x, typed) for x in target.entries]


def _spelling(word: str) -> str:
    return re.sub("[,;]", "", folded(word))


def _leaves(member: Tree) -> Sequence[Tree]:
    """The entries of a tuple, as it is read or as it is kept. Any other member is its own only leaf."""
    inner = member[1] if member[0] == "key" and not isinstance(member[1], str) else member
    return inner[1:] if inner[0] == "tuple" else [member]


def _changed(member: Tree, change: Callable[[Tree], Tree]) -> Tree:
    leaves = [change(leaf) for leaf in _leaves(member)]
    return leaves[0] if len(leaves) == 1 else ("key", ("tuple", *leaves))


def _words(value: Value | None) -> list[str]:
    leaves = (leaf for member in (value.entries if value else ()) for leaf in _leaves(member))
    return [leaf[1] for leaf in leaves if leaf[0] == "key"]


def _identity(member: Tree) -> tuple[tuple[Any, ...], ...]:
    """Equal for members that are plainly the same, and in the order in which to show them."""
    return tuple(
        (1, _spelling(leaf[1])) if leaf[0] == "key" else (0, *parts(leaf)) for leaf in _leaves(member)
    )


def _in_python(member: Tree, number: Callable[[Tree], Any]) -> Any:
    leaves = tuple(leaf[1] if leaf[0] == "key" else number(leaf) for leaf in _leaves(member))
    return leaves[0] if len(leaves) == 1 else leaves
