"""Steps: a working, of which each line must follow from the last."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sympy

from nbexact._answers.tree import Rejected, Tree, form_of, whole
from nbexact._answers.value import Value
from nbexact._answers.working import WorkingReader
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import Reading, retyped
from nbexact._kinds.formula.forms import has_form
from nbexact._kinds.formula.kind import Formula
from nbexact._kinds.formula.matrices.kind import MatrixFormula
from nbexact._kinds.formula.matrices.symbolic import text_of
from nbexact._kinds.formula.solved import is_solved, unknowns_of
from nbexact._kinds.formula.standing import Standing, is_same, standing
from nbexact._kinds.intervals import Exhausted
from nbexact._kinds.kind import ValueKind, refusal
from nbexact._kinds.printing import typed
from nbexact._kinds.steps.following import Follower, Undecided
from nbexact._kinds.steps.lines import Line, is_as_simple, lines_of, look
from nbexact._kinds.steps.marking import Working
from nbexact._kinds.verdict import WRONG, AnswerDoubt, Cause, NotRead, Verdict

#: The forms by which a result may be told from an expression that is still on its way.
_FORMS = ("expanded", "factored", "single_fraction", "partial_fractions")


class Steps(ValueKind):
    """A working, one line after the other: equations, inequalities, or a chain of equal expressions.

    The reference is a model working, from the question to the result. `form` is how the result must be
    written. The names and the other keywords are those of `Formula`.
    """

    by_entry = False
    control = "lines"
    names_slips = True

    def __init__(
        self,
        *names: str,
        form: str | None = None,
        positive: Iterable[str] = (),
        integer: Iterable[str] = (),
        shapes: Mapping[str, Any] | None = None,
        symmetric: Iterable[str] = (),
    ) -> None:
        self._form = None if form == "solved" else form
        self._line: Formula | MatrixFormula = Formula(
            *names, form=self._form, positive=positive, integer=integer, shapes=shapes, symmetric=symmetric
        )
        self._names = list(map(str, names))
        self._solved = form == "solved"

    def reader(self, target: Value | None) -> WorkingReader:
        question = Value((), (lines_of(target)[0].meaning,)) if target else None
        settings = vars(self._line.reader(question))
        return WorkingReader(**{key: settings.get(key) for key in ("names", "shapes", "size", "form")})

    def mark(self, answer: object, expected: object) -> Verdict:
        target = self.target(expected)
        if not (own := self.compare(target, target)):
            raise ValueError(f"the model working does not earn full marks itself. {own.message}")
        return super().mark(answer, expected)

    def _read_reference(self, reference: object) -> Value:
        lines = reference if isinstance(reference, list | tuple) else [reference]
        if isinstance(self._line, MatrixFormula):
            lines = [text_of(line) if isinstance(line, sympy.Basic) else line for line in lines]
        try:
            return super()._read_reference(lines)
        except Rejected as rejection:
            raise _refusal(rejection) from None

    def target(self, reference: object) -> Value:
        target = super().target(reference)
        if self._solved and not self._unknowns(target):
            raise ValueError("form='solved' needs a model working whose last line has the unknown alone.")
        if isinstance(self._line, Formula):  # It refuses matrix letters that have no shapes.
            self._line.target(typed(lines_of(target)[0].meaning))
        return target

    def read_node(self, node: Any, target: Value | None) -> Value:
        try:
            return super().read_node(node, target)
        except Rejected as rejection:
            raise _refusal(rejection) from None

    def _settle(self, value: Value, target: Value | None) -> Value:
        lines = lines_of(value)
        meanings = self._line._settle(Value((len(lines),), tuple(line.meaning for line in lines)), None)
        pairs = zip(lines, meanings.entries, strict=True)
        settled = [("line", whole(line.number), meaning, line.written) for line, meaning in pairs]
        value = Value((), (("working", meanings.entries[-1], *settled),))
        if target is None:
            return value
        # The result may be spread over several lines, and only the model tells how.
        return Value((), (("working", _working(self, value, target).result.meaning, *settled),))

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        """In `x < 0, x > 2`, the comma lists the solutions, and so may `and`."""
        if value is not None and form_of(target.entries[0][1]) == "inequality":
            yield from self._reread(
                "listed_cases", retyped(node, r", | and | et |;(?! ?[-+\d∞])", " or "), target
            )

    def _unknowns(self, target: Value) -> frozenset[str]:
        return unknowns_of(lines_of(target)[-1].meaning, self._names)

    def _standing(self, unknowns: frozenset[str], new: Tree, old: Tree) -> Standing:
        if isinstance(self._line, MatrixFormula):
            return self._line.standing(new, old, unknowns)
        return standing(new, old, self._line._variables, unknowns)

    def _is_same(self, unknowns: frozenset[str], new: Tree, old: Tree) -> bool:
        if isinstance(self._line, MatrixFormula):
            return self._line.standing(new, old, unknowns) is Standing.SAME
        return is_same(new, old, self._line._variables, unknowns)

    def _is_finished(self, model: list[Line], unknowns: frozenset[str], line: Line) -> bool | None:
        """Where nothing says what form the result is to have, it must be as short as the model's."""
        if unknowns and not is_solved(line.meaning, unknowns):
            return False
        try:
            if self._form or unknowns:
                return not self._form or self._has_form(self._form, line.meaning, model[-1].meaning)
            if look(line.written) == look(model[-1].written):
                return True
            if any(look(line.written) == look(each.written) for each in model[:-1]):
                return False
            start, end = model[0].meaning, model[-1].meaning
            gained = [
                x for x in _FORMS if self._has_form(x, end, end) and not self._has_form(x, start, start)
            ]
            in_form = not gained or any(self._has_form(form, line.meaning, end) for form in gained)
        except Exhausted:
            return None
        return True if in_form and is_as_simple(line.written, model[-1].written) else None

    def _has_form(self, form: str, tree: Tree, result: Tree) -> bool:
        if isinstance(self._line, MatrixFormula):
            return self._line.has_form(form, tree)
        return has_form(form, tree, result, self._names)

    def compare(self, value: Value, target: Value) -> Verdict:
        if (form_of(lines_of(value)[0].meaning) == "expression") != (
            form_of(lines_of(target)[0].meaning) == "expression"
        ):
            return WRONG
        return _verdict(self, value, target)

    def accepts(self, value: Value, target: Value) -> bool:
        """A named mistake need not be a sound working: it is then known by its result."""
        ours, theirs = (each.entries[0][1] for each in (value, target))
        if not self._is_same(self._unknowns(target), ours, theirs):
            return False
        if self.compare(target, target):
            return bool(self.compare(value, target))
        worked = len({look(line.written) for line in lines_of(value)}) > 2
        finished = self._is_finished(lines_of(target), self._unknowns(target), Line(0, ours, ours))
        return worked and finished is not False

    def slip(self, value: Value, target: Value) -> str | None:
        return "step" if self.compare(value, target).credit else None

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        forms = {form_of(lines_of(target)[0].meaning) for target in targets}
        sort = "chain" if forms == {"expression"} else "relations"
        text = say(f"steps.ask_{sort}") + say("steps.typing")
        unknowns = {self._unknowns(target) for target in targets}
        if len(unknowns) == 1 and (names := [name for name in self._names if name in min(unknowns)]):
            text += say("steps.ask_solved", names=", ".join(f"`{name}`" for name in names))
        if isinstance(self._line, MatrixFormula):
            return text + self._line.asked_form() + self._line.notation()
        text += say(f"kinds.ask_{self._form}") if self._form else Text()
        if self._names:
            text += say("steps.letters", names=", ".join(f"`{name}`" for name in self._names))
        if positive := [f"`{each.name}`" for each in self._line._variables if each.positive]:
            text += say("kinds.ask_positive", names=", ".join(positive))
        return text

    def argument(self, value: Value) -> Any:
        """The result, as `Formula` would give it."""
        return self._line.argument(Value((), (value.entries[0][1],)))

    def latex(self, value: Value, language: str) -> str:
        return self._rows(value, language, None)

    def marked_latex(self, value: Value, target: Value, language: str) -> str:
        working, bad = _working(self, value, target), None
        with suppress(Undecided):
            fault = working.fault
            # In a working that stops short, a piece of the problem is no fault.
            if fault and (
                fault.standing is Standing.OTHER or not fault.in_pieces or working.verdict().credit
            ):
                bad = working.lines[fault.place].number
        return self._rows(value, language, bad)

    def _rows(self, value: Value, language: str, bad: int | None) -> str:
        rows, number = list[str](), 0
        for line in lines_of(value):
            shown = self._line_latex(line.written, language)
            shown = f"{{}}= {shown}" if rows and form_of(line.meaning) == "expression" else shown
            label = rf"\text{{({line.number})}}" if line.number != number else ""
            rows.append(rf"{label} & \displaystyle {shown}" + r" \quad \text{✗}" * (line.number == bad))
            number = line.number
        return r"\begin{array}{rl}" + r" \\ ".join(rows) + r"\end{array}"

    def _line_latex(self, line: Tree, language: str) -> str:
        """Equations that go together are set as a system, which a phone has room for."""
        if line[0] == "and" and all(each[0] == "=" for each in line[1:]):
            rows = r" \\ ".join(rf"\displaystyle {self._line_latex(each, language)}" for each in line[1:])
            return rf"\left\{{\begin{{array}}{{l}}{rows}\end{{array}}\right."
        return self._line.latex(Value((), (line,)), language)

    def written(self, target: Value) -> object:
        return [typed(line.written) for line in lines_of(target)]


def _refusal(rejection: Rejected) -> NotRead:
    """It names the line. Whatever is wrong with that one, the others may be worth marks to a person."""
    verdict = refusal(rejection).verdict
    if "line" not in rejection.fields:
        return NotRead(verdict)
    text = say("reading.in_line", line=rejection.fields["line"]) + verdict.text
    key = rejection.key if rejection.key.startswith("limit_") else "line"
    return NotRead(replace(verdict, text=text, doubt=AnswerDoubt(Cause.UNREADABLE, key)))


@lru_cache(maxsize=1024)
def _working(kind: Steps, value: Value, target: Value) -> Working:
    model, unknowns = lines_of(target), kind._unknowns(target)
    follower = Follower(
        partial(kind._standing, unknowns), partial(kind._is_same, unknowns), model[-1].meaning
    )
    return Working(lines_of(value), model, unknowns, follower, partial(kind._is_finished, model, unknowns))


@lru_cache(maxsize=4096)
def _verdict(kind: Steps, value: Value, target: Value) -> Verdict:
    return _working(kind, value, target).verdict()
