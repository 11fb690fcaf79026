"""What `Formula` is when it is given `shapes`: an expression or an equation in matrix letters."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sympy

from nbexact._answers.matrices import MatrixReader
from nbexact._answers.matrix_sizes import SCALAR, Shape
from nbexact._answers.tree import CONDITIONS, LEAVES, Rejected, Tree, form_of, names_in, replaced
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import Reading, retyped
from nbexact._kinds.formula.equivalence import NOT_EQUAL, Variables
from nbexact._kinds.formula.matrices.equality import has_value, standing
from nbexact._kinds.formula.matrices.samples import Letters
from nbexact._kinds.formula.matrices.slips import slip_of
from nbexact._kinds.formula.matrices.symbolic import expression_of, text_of
from nbexact._kinds.formula.standing import Standing
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.printing import latex, typed
from nbexact._kinds.verdict import CORRECT, UNDECIDED, Outcome, Verdict

FORMS = ("expanded", "factored", "solved")
#: The most sizes that may have a name, and the largest that may be given as a number.
MAX_SIZES, MAX_SIDE = 5, 8
#: All that is written without a break after a slash, which may be meant as one denominator.
_AFTER_A_SLASH = r"/ ?((?: [·⋅•.] |[^-+/()\s=,])+)"


class MatrixFormula(ValueKind):
    by_entry = False
    names_slips = True

    def __init__(
        self, variables: Variables, shapes: Mapping[Any, Any], symmetric: Iterable[str], form: str | None
    ) -> None:
        if form not in (None, *FORMS):
            raise ValueError(f"form={form!r} does not suit matrices: choose among {', '.join(FORMS)}.")
        given = tuple((str(name), _shape(name, shape)) for name, shape in shapes.items())
        self.letters, self._form = Letters(variables, given, frozenset(symmetric)), form
        _check(self.letters)

    def reader(self, target: Value | None) -> MatrixReader:
        reader = MatrixReader(names=self.letters.names, shapes={k: list(v) for k, v in self.letters.shapes})
        if target is None:
            return reader
        (tree,) = target.entries
        size = None if tree[:2] == ("number", 0) else list(self.letters.shape_of(tree))
        return MatrixReader(**vars(reader), form=form_of(tree), size=size)

    def _read_reference(self, reference: object) -> Value:
        """A reference may have a label, as in `∇J = ...`, unless that is one of the names."""
        text = text_of(reference) if isinstance(reference, sympy.Basic) else reference
        try:
            return super()._read_reference(text)
        except Rejected:
            with suppress(Rejected):
                if isinstance(text, str) and "=" in text and not re.search(r"[-+]", text.partition("=")[0]):
                    return self.reader(None).but(form="expression").read(["text", text])
            raise

    def target(self, reference: object) -> Value:
        target = super().target(reference)
        if not has_value(target.entries[0], self.letters):
            raise ValueError("the expected value cannot be worked out: look for a singular matrix in it.")
        return target

    def standing(self, new: Tree, old: Tree, unknowns: frozenset[str]) -> Standing:
        return standing(new, old, self.letters, min(unknowns, default=None))

    def accepts(self, value: Value, target: Value) -> bool:
        return bool(self._verdict(value.entries[0], target.entries[0]))

    def compare(self, value: Value, target: Value) -> Verdict:
        verdict = self._verdict(value.entries[0], target.entries[0])
        if verdict is NOT_EQUAL and (slip := slip_of(value.entries[0], target.entries[0], self.letters)):
            return Verdict(Outcome.WRONG, 0.0, verdict.text + say(f"algebra.slip_{slip}"))
        return verdict

    def _verdict(self, answer: Tree, target: Tree) -> Verdict:
        unknown = unknown_of(target)
        found = standing(answer, target, self.letters, unknown)
        if found is not Standing.SAME:
            return UNDECIDED if found is Standing.UNDECIDED else NOT_EQUAL
        if unknown and unknown not in _alone(answer):
            return Verdict(Outcome.WRONG, 0.0, say("algebra.not_solved", name=unknown))
        if self._form and not self.has_form(self._form, answer):
            return Verdict(Outcome.WRONG, 0.0, say(f"algebra.not_{self._form}"))
        return CORRECT

    def has_form(self, form: str, tree: Tree) -> bool:
        if tree[0] in CONDITIONS:
            return all(self.has_form(form, side) for side in tree[1:])
        if form == "factored":
            return tree[0] != "add"
        return form != "expanded" or _is_expanded(tree, self.letters)

    def slip(self, value: Value, target: Value) -> str | None:
        (answer,), (right,) = value.entries, target.entries
        slip = slip_of(answer, right, self.letters) if self._verdict(answer, right) is NOT_EQUAL else None
        return f"matrix_{slip}" if slip else None

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        """Those of someone who is careless of sizes, as in `XᵀX + λ`, or who writes a gradient as a row."""
        for habit in ("dot", "entries"):
            with suppress(Rejected):
                yield Reading("loose_sizes", self._reader(target).but(habit=habit).read(node))
        yield from self._reread("whole_denominator", retyped(node, _AFTER_A_SLASH, r"/(\1)"), target)

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        form = {form_of(target.entries[0]) for target in targets}
        text = say("algebra.ask_equation" if form == {"equation"} else "algebra.ask_expression")
        unknowns = {unknown_of(target.entries[0]) for target in targets}
        if len(unknowns) == 1 and (unknown := unknowns.pop()):
            text += say("algebra.ask_solved", name=unknown)
        if "worked_out" in self.terms:
            text += say("terms.worked_out")
        return text + self.asked_form() + self.notation()

    def asked_form(self) -> Text:
        return say(f"algebra.ask_{self._form}") if self._form in ("expanded", "factored") else Text()

    def notation(self) -> Text:
        """The letters with their sizes, and how to type the operations."""

        def described(name: str) -> Text:
            shape = self.letters.shape(name)
            if shape == SCALAR:
                return Text.untranslated(f"`{name}`")
            entry = "symmetric" if name in self.letters.symmetric else "matrix"
            return say(f"algebra.{entry}", name=name, size=" × ".join(shape))

        each = list(map(described, self.letters.names))
        return say("algebra.notation", names=Text.each(lambda code: ", ".join(x[code] for x in each)))

    def argument(self, value: Value) -> Any:
        return expression_of(value.entries[0], self.letters)

    def latex(self, value: Value, language: str) -> str:
        return latex(value.each(lambda tree: _renamed(tree, "lam", "lambda")), language)

    def written(self, target: Value) -> object:
        return typed(target.entries[0])


def _renamed(tree: Tree, old: str, new: str) -> Tree:
    return replaced(tree, {old: ("name", new)})


def _alone(tree: Tree) -> list[str]:
    """The letters that are one side of a relation, and are not in the other."""
    sides = [(tree[1], tree[2]), (tree[2], tree[1])] if tree[0] in CONDITIONS else []
    return [side[1] for side, other in sides if side[0] == "name" and side[1] not in names_in(other)]


def unknown_of(tree: Tree) -> str | None:
    """The letter that an equation is solved for: one that stands alone on its left."""
    return tree[1][1] if tree[0] == "=" and tree[1][0] == "name" and tree[1][1] in _alone(tree) else None


def _is_expanded(tree: Tree, letters: Letters, inside: bool = False) -> bool:
    """No sum of matrices stands in a product, a transpose or a norm. One under an inverse may stay."""
    op = tree[0]
    if op == "add":
        numbers = (
            all(letters.shape(name) == SCALAR for name in names_in(tree)) and letters.shape_of(tree) == SCALAR
        )
        return numbers or (not inside and all(_is_expanded(term, letters) for term in tree[1:]))
    raised = op in ("pow", "matpow") and tree[2][0] == "number" and tree[2][1] >= 1
    if op in LEAVES or not (raised or op in ("mul", "transpose", "norm", "trace", "sum", "hadamard")):
        return True
    return all(_is_expanded(arg, letters, True) for arg in tree[1:])


def _shape(name: object, given: Any) -> Shape:
    sizes = [str(size) for size in (given if isinstance(given, tuple | list) else [given])]
    valid = all(re.fullmatch(rf"[1-{MAX_SIDE}]|[^\W\d_]\w*", size) for size in sizes)
    if not valid or len(sizes) > 2:
        raise ValueError(
            f"{given!r} is no shape for {name}: give one size or two, as in ('n', 'd'). "
            f"A size is a name, or a number up to {MAX_SIDE}."
        )
    return (*sizes, "1", "1")[:2]


def _check(letters: Letters) -> None:
    for name in (*dict(letters.shapes), *letters.symmetric):
        if name not in letters.names:
            raise ValueError(f"{name!r} is not among the variables: add it, as in Formula({name!r}, ...).")
    for name in letters.symmetric:
        rows, columns = letters.shape(name)
        if rows != columns or rows == "1":
            raise ValueError(f"{name} is symmetric, so it needs a square shape, such as ('d', 'd').")
    if clash := set(letters.sizes) & dict(letters.shapes).keys():
        raise ValueError(f"{min(clash)} names both a size and a matrix: rename one.")
    if reserved := {"T", "I"} & {*letters.names, *letters.sizes}:
        raise ValueError(
            f"with shapes=, T is the transpose and I the identity: remove or rename {min(reserved)}."
        )
    if len(letters.sizes) > MAX_SIZES:
        raise ValueError(f"shapes= names {len(letters.sizes)} sizes: the limit is {MAX_SIZES}.")
    if all(shape == SCALAR for _, shape in letters.shapes):
        raise ValueError("shapes= names no matrix or vector: give one, or leave shapes= out.")
