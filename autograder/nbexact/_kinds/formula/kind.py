"""Formula: expressions, equations and inequalities in real variables."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from nbexact._answers.formulas import FormulaReader
from nbexact._answers.reading import MathsReader
from nbexact._answers.spelling import plain_name
from nbexact._answers.tree import DECIMAL, FLOAT, Tree, combine, form_of, has_float, names_in
from nbexact._answers.value import Value
from nbexact._catalogue import DIALECT, Text, say
from nbexact._kinds.formula.coefficients import unrounded, with_numbers
from nbexact._kinds.formula.equivalence import Variables, judge, judge_complex, nearly_proportional, worst
from nbexact._kinds.formula.families import constants_of, is_linear, same_family, up_to_a_constant
from nbexact._kinds.formula.forms import FORMS, has_form, in_form
from nbexact._kinds.formula.matrices.kind import MatrixFormula
from nbexact._kinds.formula.matrices.undeclared import require_numbers
from nbexact._kinds.formula.points import Variable
from nbexact._kinds.formula.solved import is_solved, unknowns_of
from nbexact._kinds.intervals import Exhausted
from nbexact._kinds.maths import MathsKind, invites_rounding
from nbexact._kinds.printing import by_degree, typed
from nbexact._kinds.symbolic import tree_of
from nbexact._kinds.tolerance import EXACT_WANTED, by_figures, rounded
from nbexact._kinds.verdict import UNDECIDED, WRONG, Outcome, Verdict

_same_family = lru_cache(maxsize=8192)(same_family)


@lru_cache(maxsize=8192)
def _judge(answer: Tree, target: Tree, variables: Variables, complex: bool, up_to: str | None) -> Verdict:
    equal = judge_complex if complex else judge
    return up_to_a_constant(answer, target, variables, equal) if up_to else equal(answer, target, variables)


_EXAMPLES = {
    "expression": ("3*{x}^2/7", "{x} + 5"),
    "equation": ("3*{x}^2 = 7", "{x} = 5"),
    "inequality": ("3/7 <= {x} < 5", "{x} > 9"),
}


class Formula(MathsKind):
    """An expression, equation or inequality in the named variables, or a vector or matrix of them.

    Variables are real. Those listed in `positive` are above zero, and those in `integer` are whole.
    With `complex`, an expression's values may be complex. `form` is how the answer must be written.
    `up_to="constant"` asks for an antiderivative, and `"constants"` for a general solution.
    With `figures`, its numbers may be rounded to that many.
    With `shapes`, the names listed there are matrices and vectors, and those in `symmetric` are symmetric.
    """

    def __new__(cls, *names: str, **keywords: Any) -> Any:
        """With `shapes`, the formula is one of matrix algebra, which is a kind of its own."""
        if keywords.get("shapes") is None:
            return super().__new__(cls)
        known = ("shapes", "symmetric", "positive", "integer", "form")
        if others := [key for key, given in keywords.items() if given and key not in known]:
            raise ValueError(f"{others[0]}= does not go with shapes=: leave it out.")
        variables = _declared(names, keywords.get("positive", ()), keywords.get("integer", ()))
        symmetric = _names(keywords.get("symmetric", ()))
        return MatrixFormula(variables, keywords["shapes"], symmetric, keywords.get("form"))

    def __init__(
        self,
        *names: str,
        positive: Iterable[str] = (),
        integer: Iterable[str] = (),
        complex: bool = False,
        form: str | None = None,
        up_to: str | None = None,
        figures: int | None = None,
        shapes: Mapping[str, Any] | None = None,
        symmetric: Iterable[str] = (),
    ) -> None:
        if symmetric:
            raise ValueError("symmetric= needs shapes=, as in shapes={'A': ('d', 'd')}.")
        self._tolerance = None if figures is None else by_figures(figures)
        if form not in (None, *FORMS, "solved"):
            known = ", ".join(map(repr, [*FORMS, "solved"]))
            raise ValueError(f"form={form!r} is not known: choose among {known}.")
        if up_to not in (None, "constant", "constants"):
            raise ValueError(f"up_to={up_to!r} is not known: give 'constant' or 'constants'.")
        if up_to and (form or not names):
            raise ValueError("up_to= needs a variable, and no form=: write Formula('x', up_to=...).")
        self._complex, self._up_to = complex, up_to
        self._form, self._solved = None if form == "solved" else form, form == "solved"
        self._variables = _declared(names, positive, integer)
        self._names = {plain_name(variable.name): variable.name for variable in self._variables}

    @property
    def names(self) -> list[str]:
        """Of the variables."""
        return list(self._names.values())

    def reader(self, target: Value | None) -> MathsReader:
        names = list(self._names.values())
        reader = partial(FormulaReader, names=names, complex=self._complex, free=self._up_to)
        if target is None:
            return reader(form="expression" if self._complex or self._up_to else None)
        shape = list(target.shape[:1] if target.shape[1:] == (1,) else target.shape)
        form, *others = set(map(form_of, target.entries))
        return reader(rank=len(shape), shape=shape, form=None if others else form)

    def target(self, reference: object) -> Value:
        require_numbers(reference, self._variables)
        target = super().target(reference)
        if len({form_of(entry) == "expression" for entry in target.entries}) > 1:
            raise ValueError("the expected value mixes expressions with equations: ask for each in a part.")
        if (self._complex or self._up_to) and any(form_of(x) != "expression" for x in target.entries):
            raise ValueError("complex= and up_to= compare expressions: return one side of the equation.")
        if self._up_to == "constants" and not is_linear(target.entries, self._variables, self._complex):
            raise ValueError("the expected value is not linear in its constants: ask for one solution.")
        if self._solved and not all(map(self._unknowns, target.entries)):
            raise ValueError("form='solved' needs an expected value whose unknown stands alone, as in x < 2.")
        form, names = self._form, list(self._names.values())
        return target.each(lambda tree: in_form(form, tree, names, self._complex)) if form else target

    def _unknowns(self, tree: Tree) -> frozenset[str]:
        return unknowns_of(tree, list(self._names.values()))

    def _shared_unknowns(self, targets: Sequence[Value]) -> frozenset[str]:
        """The letters that all these references are solved for, if they are the same."""
        found = {self._unknowns(entry) for target in targets for entry in target.entries}
        return found.pop() if len(found) == 1 else frozenset()

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        return ("solved",) if not self._solved and self._shared_unknowns(targets) else ()

    @property
    def _asks_solved(self) -> bool:
        return self._solved or "solved" in self.terms

    def _adopt(self, item: Any, authored: dict[Tree, Any]) -> Tree:
        if isinstance(item, sympy.Set) and len(self._variables) == 1:
            item = item.as_relational(sympy.Symbol(self._variables[0].name))
        if item in (sympy.true, sympy.false):
            raise ValueError(f"sympy has reduced the expected value to {item}: return it as text instead.")
        if self._up_to and isinstance(item, sympy.Eq) and isinstance(item.lhs, AppliedUndef):  # By dsolve.
            item = item.rhs
        if item.has(sympy.I) and not self._complex:
            raise ValueError(f"{item} is not real: give complex=True.")
        if item.has(sympy.Derivative, sympy.Sum, sympy.Integral):
            item = item.doit()
        for symbol in item.free_symbols:
            plain = plain_name(str(symbol))
            if (name := self._names.get(plain, plain if self._up_to else None)) is None:
                raise ValueError(f"the expected value uses {symbol}: add it to the names given to Formula.")
            if name != str(symbol) or not isinstance(symbol, sympy.Symbol):
                item = item.xreplace({symbol: sympy.Symbol(name)})
        authored.update({tree_of(symbol): symbol for symbol in item.free_symbols})
        tree = tree_of(item)
        if not item.has(sympy.Float):
            authored[tree] = item
        return tree

    def _settle(self, value: Value, target: Value | None) -> Value:
        """An answer takes the target's own symbols, so that later references can work on it."""
        value = super()._settle(value, target)
        if target is None:
            return value
        symbols = {tree: x for tree, x in target.authored.items() if tree[0] == "name"}
        if self._up_to:
            ours, theirs = (constants_of(each.entries, self._variables) for each in (value, target))
            lacking = [symbols.get(("name", x), sympy.Symbol(x)) for x in theirs if x not in ours]
            others = [("name", x) for x in ours if x not in theirs]
            symbols |= zip(others, lacking if theirs else [sympy.S.Zero], strict=False)
        return replace(value, authored=symbols)

    def compare(self, value: Value, target: Value) -> Verdict:
        if value.shape != target.shape:
            return WRONG
        verdict, tolerance = self._as_written(value, target), self._tolerance
        if verdict.outcome is not Outcome.WRONG:
            return verdict
        if tolerance is None:  # Nobody can give the exact value of a reference that is itself a float.
            return UNDECIDED if verdict is EXACT_WANTED and any(map(has_float, target.entries)) else verdict

        def restoring(near: Callable[[Tree, Tree], bool]) -> Verdict:
            entries = tuple(unrounded(x, y, near) for x, y in zip(value.entries, target.entries, strict=True))
            return (
                verdict if entries == value.entries else self._as_written(Value(value.shape, entries), target)
            )

        if (restored := restoring(tolerance.accepts)).outcome is not Outcome.WRONG:
            return restored
        if restoring(tolerance.coarser().accepts):
            return tolerance.imprecise
        # It is near, but its numbers are not the reference's: it may have been rounded in another form.
        pairs = zip(value.entries, target.entries, strict=True)
        scaled = not self._asks_solved and all(nearly_proportional(*pair, self._variables) for pair in pairs)
        return UNDECIDED if restored is EXACT_WANTED or scaled else restored

    def _as_written(self, value: Value, target: Value) -> Verdict:
        if self._up_to == "constants":
            return _same_family(value.entries, target.entries, self._variables, self._complex)
        pairs = list(zip(value.entries, target.entries, strict=True))
        verdict = worst(_judge(*pair, self._variables, self._complex, self._up_to) for pair in pairs)
        if verdict and self._asks_solved:
            for answer, right in pairs:
                if (unknowns := self._unknowns(right)) and not is_solved(answer, unknowns):
                    return Verdict(
                        Outcome.WRONG, 0.0, say("terms.not_solved", names=", ".join(sorted(unknowns)))
                    )
        if not (verdict and self._form):
            return verdict
        try:
            if all(has_form(self._form, *pair, list(self._names.values())) for pair in pairs):
                return verdict
        except Exhausted:
            return UNDECIDED
        return Verdict(Outcome.WRONG, 0.0, say(f"kinds.not_{self._form}"))

    def essence(self, value: Value) -> Value:
        """An antiderivative without its `+ C`."""
        variables = set(self._names.values())

        def varying(tree: Tree) -> Tree:
            terms = [term for term in tree[1:] if names_in(term) & variables] if tree[0] == "add" else []
            return combine("add", *terms) if terms else tree

        return value.each(varying) if self._up_to == "constant" else value

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        def listed(variables: Iterable[Variable]) -> str:
            return ", ".join(f"`{variable.name}`" for variable in variables)

        asked = [name for name in (self._form, self._up_to and f"up_to_{self._up_to}") if name]
        more = sum((say(f"kinds.ask_{name}") for name in asked + ["imaginary"] * self._complex), Text())
        if self._asks_solved:
            unknowns = ", ".join(f"`{name}`" for name in sorted(self._shared_unknowns(targets)))
            more += say("terms.solved", names=unknowns or say("terms.the_unknown"))
        if "worked_out" in self.terms:
            more += say("terms.worked_out")
        more += self.precision()
        if not self._tolerance and any(invites_rounding(x) for target in targets for x in target.entries):
            more += say("terms.unrounded")
        if not self._variables:
            return say("kinds.ask_constant") + more
        solved_for = self._shared_unknowns(targets) if self._asks_solved else ()
        example = _example(min(solved_for, default=self._variables[0].name), targets, bool(solved_for))
        text = say("kinds.ask_formula", names=listed(self._variables), example=example)
        if names := listed(variable for variable in self._variables if variable.positive):
            text += say("kinds.ask_positive", names=names)
        if names := listed(variable for variable in self._variables if variable.integer):
            text += say("kinds.ask_integer", names=names)
        return text + more

    def precision(self) -> Text:
        return self._tolerance.instruction() if self._tolerance else Text()

    def advice(self, targets: list[Value]) -> str:
        if not self._tolerance and any(has_float(x) for target in targets for x in target.entries):
            return "holds a float, which nobody can give exactly: give figures=3, or use sympy's numbers."
        return ""

    def latex(self, value: Value, language: str) -> str:
        def decimal(number: Tree) -> Tree:
            short = number[1].denominator > 1 and 10**12 % number[1].denominator == 0
            return ("number", number[1], DECIMAL) if short else number

        return super().latex(
            value.each(lambda x: with_numbers(x, decimal)) if self._tolerance else value, language
        )

    def reference_latex(self, target: Value, language: str) -> str:
        """With its floats rounded, and its terms in a textbook's order."""
        figures = max(5, (self._tolerance and self._tolerance.figures) or 0)

        def short(number: Tree) -> Tree:
            return ("number", rounded(number[1], figures), DECIMAL) if number[2] == FLOAT else number

        shown = self.latex(target.each(lambda x: by_degree(with_numbers(x, short))), language)
        inexact = any(has_float(x) and form_of(x) == "expression" for x in target.entries)
        return r"\approx " * inexact + shown

    def written(self, target: Value) -> object:
        return target.nested(typed, flat_column=True)


def _example(name: str, targets: Sequence[Value], solved: bool) -> str:
    """An answer of the form that all the targets have. It shows nothing that the check cell does not."""
    forms = {form_of(entry) for target in targets for entry in target.entries}
    first, second = _EXAMPLES[forms.pop() if len(forms) == 1 else "expression"]
    if solved and "=" in second:
        first = "{x} = 3/7"
    vector, matrix = ("c({})", "rbind({}, ...)") if DIALECT.get() == "r" else ("[{}]", "[{}, ...]")
    row = vector.format(f'"{first}", "{second}"')
    ranks = {min(target.shape[1], 2) if target.shape else 0 for target in targets}
    shaped = (f'"{first}"', row, matrix.format(row))[ranks.pop() if len(ranks) == 1 else 0]
    return shaped.format(x=name)


def _declared(names: Any, positive: Any, integer: Any) -> Variables:
    names = _names(names)
    for name in names:
        if not re.fullmatch(r"[^\W\d_]\w*", name):
            raise ValueError(f"{name!r} is not a name: give each variable apart, as in Formula('x', 'w_1').")
    if len(set(map(plain_name, names))) < len(names):
        raise ValueError(f"two of the names {', '.join(names)} read the same: rename one.")
    positive, integer = _names(positive), _names(integer)
    for name in (*positive, *integer):
        if name not in names:
            raise ValueError(f"{name!r} is not among the variables: add it, as in Formula({name!r}, ...).")
    return tuple(Variable(name, name in positive, name in integer) for name in names)


def _names(given: Any) -> tuple[str, ...]:
    """One name or several, as text or as sympy symbols."""
    return tuple(map(str, [given] if isinstance(given, str | sympy.Symbol) else given))
