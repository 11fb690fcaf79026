"""`Number(infinite=True)`, and what it shares with an interval's ends: entries that are no finite number."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import sympy

from nbexact._answers.notes import without_notes
from nbexact._answers.reading import MathsReader
from nbexact._answers.spelling import normalise
from nbexact._answers.tree import COLLECTIONS, Rejected, Tree
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.intervals import Budget
from nbexact._kinds.numeric import Measurable, Number
from nbexact._kinds.printing import text_latex
from nbexact._kinds.tolerance import UnpromptedTolerance
from nbexact._kinds.units import UnitReader
from nbexact._kinds.verdict import WRONG, Verdict

PLUS, MINUS, UNDEFINED = ("key", "∞"), ("key", "-∞"), ("key", "∄")
_IN_SYMPY = {PLUS: sympy.oo, MINUS: -sympy.oo, UNDEFINED: sympy.nan}
_WRITTEN = {PLUS: "inf", MINUS: "-inf", UNDEFINED: "does not exist"}


class InfiniteReader(UnitReader):
    """An entry may also be `("key", sign)`, where the sign is ∞, -∞ or ∄."""

    #: Whether the kind has a unit.
    measured = False
    #: These patterns are for lower-case text without its spaces. The lead is as in "the limit is".
    lead = (
        r"(the|la|l'|it|il|elle|ça)?(limite?|lim|int[ée]grale?|s[ée]ries?|sum|somme|sequence|suite|[a-z](?=\W))?"
        r"(is|est|vaut|[=→:]|->|(tends?|goes|diverges?)(to|vers)|approaches)?"
    )
    infinity = r"(\+|plus|positive|(?P<minus>-|minus|moins|negative))?(l')?(oo|inf|infty|infini(ty|te|e)?)"
    undefined = (
        r"nan|zoo|∄|dne|(doesnot|doesn'?t|not)(exists?|converge)|non-?existent|undefined|notdefined|"
        r"(thereis)?nolimit|diverge(s|nte?)?|dv|n'?existepas|inexistante?|(n'?(y?a|admet))?pasdelimite|"
        r"aucunelimite|(non|in|n'?estpas)d[ée]finie?|neconvergepas|accumbounds\(.*\)"
    )

    def answer(self, node: Any) -> Value:
        inner = node
        while inner[0] in COLLECTIONS and len(inner[1]) == 1:
            inner = inner[1][0]
        entry = self.beyond(inner)
        return Value((), (entry,)) if entry else self.finite(node)

    def finite(self, node: Any) -> Value:
        return super().answer(node) if self.measured else MathsReader.answer(self, without_notes(node))

    def stated(self, text: str) -> "Value | None":
        return super().stated(text) if self.measured else MathsReader.stated(self, text)

    def beyond(self, node: Any) -> "Tree | None":
        """The entry, if the node is infinite or says that there is no value."""
        if node[0] not in ("text", "number") or len(node[1]) > 200:
            return None
        text = re.sub(r"[\s\\]|\.$", "", normalise(node[1]).lower())
        if found := re.fullmatch(f"{self.lead}{self.infinity}", text):
            return ("key", "-∞" if found["minus"] else "∞")
        if re.fullmatch(f"{self.lead}({self.undefined})", text):
            return ("key", "∄")
        if re.search("(?<![a-z])oo|infin|diverge|exist", text):  # A number beside these is not the answer.
            raise Rejected("infinite_unclear")
        return None


class Unbounded(Measurable):
    """Numbers of which some may be infinite or undefined. Those are right only if they are the same."""

    by_entry = False

    def _numbers(self, value: Value) -> Sequence[Tree]:
        return [entry for entry in value.entries if entry[0] != "key"]

    def _entry(self, tree: Tree, budget: Budget) -> Tree:
        return tree if tree[0] == "key" else super()._entry(tree, budget)

    def _passes(self, number: Tree, target: Tree, among: Sequence[Tree] = ()) -> bool:
        if "key" in (number[0], target[0]):
            return number == target
        return super()._passes(number, target, among)

    def compare(self, value: Value, target: Value) -> Verdict:
        pairs = zip(value.entries, target.entries, strict=False)
        if any("key" in (own[0], true[0]) and own != true for own, true in pairs):
            return WRONG
        return super().compare(value, target)

    def _rounded(self, number: Tree, rounding: Callable[[Fraction], Fraction]) -> Tree:
        return number if number[0] == "key" else super()._rounded(number, rounding)

    def _write(self, target: Tree) -> object:
        return _WRITTEN[target] if target[0] == "key" else super()._write(target)

    def in_domain(self, value: Value) -> bool:
        finite = tuple(self._numbers(value))
        above = PLUS in value.entries and self._high is not None
        below = MINUS in value.entries and self._low is not None
        return not (above or below) and super().in_domain(Value((len(finite),), finite))

    def _entry_argument(self, entry: Tree, value: Value) -> Any:
        return (
            _IN_SYMPY[entry] if entry[0] == "key" else super().argument(Value((), (entry,), value.authored))
        )


class InfiniteNumber(Unbounded, Number):
    """A number, ∞, -∞, or no value at all, for which the reference is `nan`."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        if self._complex:
            raise ValueError("complex numbers have no ∞ and -∞: remove infinite= or complex=.")
        # To ask for an exact answer, as the references are whole, would be to say that they are finite.
        self._tolerance = self._with_tolerance(UnpromptedTolerance)._tolerance

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        return ()

    def reader(self, target: Value | None) -> InfiniteReader:
        return InfiniteReader(measured=bool(self._unit))

    def _read_reference(self, reference: object) -> Value:
        entry = self.reader(None).beyond(["text", str(reference)])
        return Value((), (entry,)) if entry else super()._read_reference(reference)

    def compare(self, value: Value, target: Value) -> Verdict:
        if value.entries == (UNDEFINED,) and target.entries in ((PLUS,), (MINUS,)):
            return in_doubt("no_finite_value")
        return super().compare(value, target)

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return super().instruction() + say("everyday.ask_infinite")

    def argument(self, value: Value) -> Any:
        return self._entry_argument(value.entries[0], value)

    def latex(self, value: Value, language: str) -> str:
        if value.entries == (UNDEFINED,):
            return text_latex(say("everyday.does_not_exist")[language])
        return infinity_latex(value.entries[0]) or super().latex(value, language)


Number.when_infinite = InfiniteNumber


def infinity_latex(entry: Tree) -> str:
    return r"+\infty" if entry == PLUS else r"-\infty" if entry == MINUS else ""
