"""An exercise worked on one variant: call its rules with the right arguments."""

import copy
import inspect
import json
import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import sympy

from nbexact._answers.value import Value
from nbexact._catalogue import Text
from nbexact._errors import AuthorError
from nbexact._exercise.context import context
from nbexact._exercise.datasets import rebuilt
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.errors import explain
from nbexact._exercise.fields import filled
from nbexact._exercise.loader import FunctionPart, Rule, Solved, SolvedPart, ValuePart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.pool import variant_key
from nbexact._exercise.typesetting import in_decimals
from nbexact._kinds.function.behaviour import Behaviour, Condition, Setting
from nbexact._kinds.function.cases import Cases, Generators, draw_cases, with_own_cases
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.numeric import Number
from nbexact._kinds.verdict import NotRead

#: Many variants and many students share a rule's arguments.
_remember = lru_cache(maxsize=16384)


class _Parameter(NamedTuple):
    """A parameter in a hashable form, from which every call gets a copy of its own."""

    text: str

    def plain(self) -> Any:
        return rebuilt(json.loads(self.text))

    def exact(self) -> Any:
        if self.text.startswith("{"):  # A data set.
            return self.plain()
        return json.loads(self.text, parse_int=sympy.Integer, parse_float=sympy.Rational)


_Arguments = tuple[tuple[str, Any], ...]


class Worksheet:
    def __init__(self, solved: Solved, parameters: Parameters, language: str = "en") -> None:
        self.solved, self.parameters, self._language = solved, parameters, language
        self.numbers = {name: value for name, value in parameters.items() if isinstance(value, int | float)}
        self._parameters = {name: _Parameter(json.dumps(value)) for name, value in parameters.items()}
        self._targets: dict[str, Any] = {}
        self.assumed: Mapping[str, Value] = {}
        self._seed = ""
        #: The variant as it was drawn, and the kinds that it has dealt. Copies share both.
        self._drawn, self._dealt = parameters, dict[str, ValueKind]()

    def for_submission(self, seed: str) -> "Worksheet":
        """The same variant, on which functions also meet the cases that this seed draws."""
        if not self.solved.function_parts:
            return self
        sheet = copy.copy(self)
        sheet._seed, sheet._targets = seed, {}
        return sheet

    def assuming(self, answers: Mapping[str, Value]) -> "Worksheet":
        """The same variant, with every other part worked out from these answers."""
        sheet = copy.copy(self)
        sheet.assumed = {**self.assumed, **answers}
        sheet._targets = dict(sheet.assumed)
        return sheet

    def data_behind(self, name: str) -> dict[str, str]:
        """As JSON, the parameters that a part's answer is worked from, however far back."""
        if name in self._parameters:
            return {name: self._parameters[name].text}
        taken = self.solved.parts[name].reference.arguments if name in self.solved.parts else ()
        return {key: text for each in taken for key, text in self.data_behind(each).items()}

    def with_parameter(self, name: str, text: str) -> "Worksheet":
        sheet = copy.copy(self)
        sheet._parameters, sheet._targets = self._parameters | {name: _Parameter(text)}, {}
        return sheet

    def target(self, name: str) -> Any:
        """The true answer to a part: a `Value`, or a function's `Behaviour`."""
        if name not in self._targets:
            part = self.solved.parts[name]
            targets = self.values(part, part.reference)
            if len(targets) != 1:
                raise AuthorError(f"{part.reference.where}: {name}() must end with `return` and the answer.")
            self._targets[name] = targets[0]
        return self._targets[name]

    def answer(self, name: str) -> Any:
        """The true answer to a value part, as an author's function receives it."""
        return self.solved.value_parts[name].kind.argument(self.target(name))

    def field(self, name: str, language: str) -> Any:
        """The value of a `{{field}}`: worked out exactly, then written in decimals if it comes from any."""
        if not (rule := self.solved.fields[name]):
            return rebuilt(self._drawn[name])
        value = self.call(rule, {"language": language})
        taken = [self._drawn.get(argument) for argument in rule.arguments]
        return in_decimals(value) if _has_decimals(taken) else value

    def fill(self, text: str, language: str, plain: bool = False) -> str:
        solved = self.solved
        try:
            return filled(text, solved.fields, partial(self.field, language=language), language, plain)
        except Exception as error:
            raise AuthorError(explain(error, solved.root, solved.draw.where)) from error

    def kind(self, name: str) -> ValueKind:
        """A value part's kind as it is shown and answered here: with this variant's own options."""
        solved = self.solved
        if name not in dealt_parts(solved):
            return solved.value_parts[name].kind
        if name not in self._dealt:
            # The student read the question before giving any answer that this sheet may assume.
            fill = Worksheet(solved, self._drawn).fill
            try:
                self._dealt[name] = dealt_parts(solved)[name].dealt(
                    lambda label: Text.each(lambda code: fill(label[code], code)),
                    f"{variant_key(self._drawn)} {name}",
                )
            except ValueError as error:
                where = f"exercises/{solved.name}.py, line {solved.parts[name].part.line}"
                raise AuthorError(f"{where}: in {name}, {error}") from error
        return self._dealt[name]

    def reading(self, name: str) -> ValueKind:
        """A value part's kind as it reads this student: in their language, and with their numbers."""
        settings = context(self.solved, name, self._language) | {"data": self.numbers}
        return self.kind(name).within(settings)

    def read(self, name: str, captured: str | None) -> Value | None:
        """A student's answer to a part, if it is a value that can be read."""
        if captured is None or name not in self.solved.value_parts:
            return None
        kind = self.reading(name)
        try:
            # A reference can be slow to work out, and gives a number no shape to fit.
            return kind.read(captured, None if isinstance(kind, Number) else self.target(name))
        except NotRead:
            return None

    def values(self, part: SolvedPart, rule: Rule, given: Mapping[str, Any] = {}) -> tuple[Any, ...]:
        """What a rule returns or yields for a part. Parts that are not `given` have their true answers."""
        try:
            if isinstance(part, FunctionPart):
                return self._behaviours(part, rule)
            return _values(self.solved, part, rule, self._arguments(rule, given))
        except (Exception, SystemExit) as error:
            raise AuthorError(explain(error, self.solved.root, rule.where)) from error

    def call(self, rule: Rule, given: Mapping[str, Any] = {}) -> Any:
        """What a condition, a worked solution or a figure returns."""
        try:
            return _call(self.solved, rule, self._arguments(rule, given))
        except Exception as error:
            raise AuthorError(explain(error, self.solved.root, rule.where)) from error

    def calls(self, part: SolvedPart) -> str | None:
        """How a student's answer is captured: see `Kind.calls`."""
        return part.kind.calls(partial(self.target, part.name))

    def _behaviours(self, part: FunctionPart, rule: Rule) -> tuple[Behaviour, ...]:
        drawn_from = self._used(*part.groups)
        results = _behaviour(self.solved, part, rule, drawn_from, self._used(rule, *part.conditions))
        if rule is not part.reference:
            applies = any(result.failure != "unreadable" for result in results.each)
            return (results,) if applies else ()
        if self._seed:
            results = replace(results, cases=_cases_with_own(part, drawn_from, self._seed))
        return (results,)

    def _used(self, *rules: Rule) -> _Arguments:
        return tuple(item for item in self._parameters.items() if any(item[0] in r.arguments for r in rules))

    def _arguments(self, rule: Rule, given: Mapping[str, Any]) -> _Arguments:
        def resolve(name: str) -> Any:
            if name in given:
                return given[name]
            if name in self.solved.parts:
                return self.target(name)
            if name not in self._parameters:
                raise ValueError(f"the frozen variants have no parameter {name}: restore its released name.")
            return self._parameters[name]

        return tuple((name, resolve(name)) for name in rule.arguments)


def _has_decimals(value: Any) -> bool:
    return any(map(_has_decimals, value)) if isinstance(value, list) else isinstance(value, float)


def _call(solved: Solved, rule: Rule, arguments: _Arguments) -> Any:
    """The one place where answers become sympy objects."""

    def argument(name: str, given: Any) -> Any:
        if isinstance(given, Value):
            return solved.value_parts[name].kind.argument(given)
        return given.exact() if isinstance(given, _Parameter) else given

    return rule.function(**{name: argument(name, given) for name, given in arguments})


@_remember
def _values(solved: Solved, part: ValuePart, rule: Rule, arguments: _Arguments) -> tuple[Value, ...]:
    result = _call(solved, rule, arguments)
    results = result if inspect.isgeneratorfunction(rule.function) else [result]
    return tuple(dict.fromkeys(part.kind.target(each) for each in results if each is not None))


def _generators(part: FunctionPart, parameters: _Arguments) -> Generators:
    def draw(group: Rule, rng: random.Random) -> dict[str, Any]:
        return group.function(rng, **{k: v.plain() for k, v in parameters if k in group.arguments})

    return {group.name: partial(draw, group) for group in part.groups}


@_remember
def _cases(part: FunctionPart, parameters: _Arguments) -> Cases:
    return draw_cases(_generators(part, parameters))


@lru_cache(maxsize=64)
def _cases_with_own(part: FunctionPart, parameters: _Arguments, seed: str) -> Cases:
    return with_own_cases(_cases(part, parameters), _generators(part, parameters), seed)


def _on_inputs(rule: Rule, parameters: _Arguments) -> Callable[..., Any]:
    """The rule, given those of a case's inputs and of the parameters that it names."""

    def function(**inputs: Any) -> Any:
        known = {name: value.plain() for name, value in parameters} | inputs
        return rule.function(**{name: known[name] for name in rule.arguments if name in known})

    return function


@_remember
def _behaviour(
    solved: Solved, part: FunctionPart, rule: Rule, drawn_from: _Arguments, parameters: _Arguments
) -> Behaviour:
    cases = _cases(part, drawn_from)
    setting = Setting(
        tuple(Condition(_on_inputs(each, parameters), each.hint) for each in part.conditions),
        part.earlier,
        partial(_starter_behaviour, solved, part, drawn_from) if part.starter else None,
    )
    function = part.kind.driven(rule.function) if part.kind.use else _on_inputs(rule, parameters)
    return part.kind.behaviour(cases, function, setting)


@_remember
def _starter_behaviour(solved: Solved, part: FunctionPart, drawn_from: _Arguments) -> Behaviour:
    """It may call an earlier function, and is given the solution's."""
    scope = {name: value for name, value in vars(solved.module).items() if name != part.name}
    exec(compile(part.starter, f"the starter of {part.name}", "exec"), scope)
    if part.name not in scope:
        raise ValueError(f"starter= must define {part.name}.")
    return part.kind.behaviour(_cases(part, drawn_from), part.kind.driven(scope[part.name]))
