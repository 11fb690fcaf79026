"""Load an exercise and its solution from a course, and tie each function to its part."""

import ast
import inspect
import itertools
import os
import random
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from nbexact._catalogue import Text
from nbexact._errors import AuthorError, NeedsExtra
from nbexact._exercise.api import Exercise, Part, Role, attached, check_name
from nbexact._exercise.datasets import rebuilt
from nbexact._exercise.errors import explain, suggestion
from nbexact._exercise.files import FOLDERS, exercise_names
from nbexact._exercise.parameters import Parameters, datasets_in, plain_parameters
from nbexact._exercise.rounding import quicken_rounding
from nbexact._exercise.several import ANSWER, EXPECTED, Reference, Reworking
from nbexact._kinds import Function
from nbexact._kinds.function.starter import skeleton
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.options import WithOptions
from nbexact._kinds.plot.kind import Plot
from nbexact._student import python
from nbexact._student.code import StudentCode

_loads = itertools.count()
#: Among the frozen options of a part that was shuffled. No option can have this key.
_SHUFFLED = {"*": "shuffled"}


@dataclass(frozen=True, eq=False)
class Rule:
    """An author's function, whose arguments are resolved by name."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    where: str
    hint: Text = Text()
    #: A requirement on a product of factors. Any slip breaks it, so later parts may still follow through.
    is_product: bool = False


@dataclass(frozen=True, eq=False)
class _Tied:
    name: str
    part: Part
    reference: Rule
    mistakes: tuple[Rule, ...]
    #: An answer that meets them all is right.
    conditions: tuple[Rule, ...]
    #: The generators of its cases. A value has none.
    groups: tuple[Rule, ...]


@dataclass(frozen=True, eq=False)
class ValuePart(_Tied):
    kind: ValueKind
    routes: tuple[Rule, ...]
    #: Those of the conditions that an answer equal to the reference must meet too.
    requirements: tuple[Rule, ...]

    @property
    def naming(self) -> str:
        """The entry of the catalogue that says what to name the answer."""
        return "plots.name" if isinstance(self.kind, Plot) else "notebook.variable"

    def blank(self, code: StudentCode) -> str:
        """What its answer cell starts with."""
        if isinstance(self.kind, Plot):
            return python.blank_plot(self.name)
        return code.blank_value(self.name)

    def solution(self, code: StudentCode, target: Any) -> str:
        """Source that gives a right answer."""
        if isinstance(self.kind, Plot):
            return f"{self.blank(code)}\n{self.kind.source(target)}"
        return code.assign({self.name: self.kind.written(target)})


@dataclass(frozen=True, eq=False)
class FunctionPart(_Tied):
    kind: Function
    #: The names of a case's arguments, in the order of the call.
    inputs: tuple[str, ...]
    #: The function parts before it, which a student's code may call.
    earlier: tuple[str, ...]
    #: What its answer cell starts with, unless that is an empty function of the inputs.
    starter: str

    @property
    def naming(self) -> str:
        return "programs.name_class" if inspect.isclass(self.reference.function) else "notebook.function"

    def blank(self, code: StudentCode) -> str:
        return self.starter or code.blank_function(self.name, self.inputs)

    def solution(self, code: StudentCode, module: ModuleType, variant: Parameters) -> str:
        """Source that defines a right answer, without the course."""
        arguments = {key: variant.get(key) for key in self.reference.arguments}
        return code.solved_function(self.name, None if self.kind.use else self.inputs, module, arguments)


SolvedPart = ValuePart | FunctionPart


@dataclass(frozen=True, eq=False)
class Step:
    """A step of the worked solution. The rule's hint is its text."""

    rule: Rule
    formula: str


@dataclass(frozen=True, eq=False)
class StatementPlot:
    """A figure of the statement, or of a part's prompt. The rule's hint is its alternative text."""

    rule: Rule
    part: str | None


@dataclass(frozen=True, eq=False)
class Solved:
    """An exercise with its solution."""

    name: str
    root: Path
    module: ModuleType
    statement: Text
    draw: Rule
    parameters: tuple[str, ...]
    hidden: tuple[str, ...]
    #: The form of each parameter that is a data set.
    datasets: Mapping[str, str]
    #: What fills each `{{name}}` of the texts: a rule, or None for the parameter of that name.
    fields: Mapping[str, Rule | None]
    plots: tuple[StatementPlot, ...]
    symbols: Mapping[str, str]
    variants: Mapping[str, Parameters]
    parts: Mapping[str, SolvedPart]
    #: Tests of the parameters. A rule's hint says what to give instead.
    assumptions: tuple[Rule, ...]
    steps: tuple[Step, ...]
    worked: Rule | None
    figure: Rule | None

    @cached_property
    def value_parts(self) -> Mapping[str, ValuePart]:
        return {name: part for name, part in self.parts.items() if isinstance(part, ValuePart)}

    @cached_property
    def function_parts(self) -> Mapping[str, FunctionPart]:
        return {name: part for name, part in self.parts.items() if isinstance(part, FunctionPart)}

    def title(self, language: str) -> str:
        first = self.statement[language].splitlines()[0]
        return first.lstrip("# ") if first.startswith("#") else self.name

    def options(self) -> dict[str, dict[str, str]]:
        """What a release freezes of each part that has options."""
        frozen = {}
        for name, part in self.value_parts.items():
            if isinstance(part.kind, WithOptions):
                labels = {key: label["en"] for key, label in part.kind.labels().items()}
                frozen[name] = labels | _SHUFFLED if part.kind.shuffled else labels
        return frozen

    def require_keys(self, released: Mapping[str, Mapping[str, str]]) -> None:
        """Students answer with keys, so an option may be reworded but not moved."""
        for name, now in self.options().items():
            where = f"exercises/{self.name}.py, line {self.parts[name].part.line}"
            then = released.get(name, now)
            if then.keys() != now.keys() and _SHUFFLED.keys() & {*then, *now}:
                raise AuthorError(
                    f"{where}: {name} is released, and this change would give students' letters to other "
                    "options. Put back shuffle= and the number of options as they were. You may reword them."
                )
            for key, label in then.items():
                if label in now.values() and now.get(key) != label:
                    raise AuthorError(
                        f"{where}: {label!r} was "
                        f"released as the option {key} of {name}. Put it back there, and add options last."
                    )


def load(root: Path, name: str) -> Solved:
    """Read both files afresh."""
    if name not in exercise_names(root):
        raise AuthorError(f"There is no exercises/{name}.py. {suggestion(name, exercise_names(root))}")
    if not (root / "solutions" / f"{name}.py").is_file():
        raise AuthorError(f"There is no solutions/{name}.py: create it, with one function for each part.")
    try:
        check_name(name, "an exercise")
        return _tie(root, name, *_import_both(root, name))
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "torch":
            raise NeedsExtra(
                f"{name} needs PyTorch: run `pip install torch`. Its CPU build is enough."
            ) from error
        raise AuthorError(explain(error, root, f"exercises/{name}.py")) from error


#: For worker processes, which end before an author can edit anything.
load_once = cache(load)


def _import_both(root: Path, name: str) -> list[ModuleType]:
    # The course becomes a package of its own, so that files share helpers by relative import.
    package = ModuleType(f"_nbexact_course_{next(_loads)}")
    package.__path__ = [str(root)]
    sys.modules[package.__name__] = package
    # Cached bytecode would hide an edit made within the same second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return [import_module(f"{package.__name__}.{folder}.{name}") for folder in FOLDERS]
    finally:
        sys.dont_write_bytecode = before


def _where(root: Path, function: Any) -> str:
    if inspect.isclass(function):
        file, line = inspect.getfile(function), inspect.getsourcelines(function)[1]
    else:
        code = inspect.unwrap(function).__code__
        file, line = code.co_filename, code.co_firstlineno
    return f"{os.path.relpath(file, root)}, line {line}"


def _rule(root: Path, function: Any, known: Collection[str], name: str = "", hint: Text = Text()) -> Rule:
    where = _where(root, function)
    if inspect.isclass(function):
        raise AuthorError(f"{where}: {function.__name__} is a class: ask for it with Function(..., use=...).")
    arguments = []
    for argument in inspect.signature(function).parameters.values():
        if argument.name in known:
            arguments.append(argument.name)
        elif argument.default is argument.empty and argument.kind is not argument.VAR_KEYWORD:
            raise AuthorError(
                f"{where}: {function.__name__}() takes {argument.name}, which is not a parameter or an "
                f"earlier part. {suggestion(argument.name, known)}"
            )
    return Rule(name or function.__name__, function, tuple(arguments), where, hint)


def _refuse_namesakes(root: Path, name: str) -> None:
    """Python would silently keep the later function, and a mistake or a reference would be lost."""
    lines: dict[str, int] = {}
    for node in ast.parse((root / "solutions" / f"{name}.py").read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if lines.setdefault(node.name, line) != line:
                raise AuthorError(
                    f"solutions/{name}.py, line {line}: {node.name}() is already defined on line "
                    f"{lines[node.name]}: rename one of them."
                )


def _check_names(exercise: Exercise, sample: Parameters, where: str) -> None:
    shown = [name for name, function in exercise._fields.items() if function is None]
    lists = {"symbols=": exercise._symbols, "hidden=": exercise._hidden, "arrays=": exercise._arrays}
    for what, names in (lists | {"show()": shown}).items():
        if unknown := [name for name in names if name not in sample]:
            raise AuthorError(f"{where}: {what} names {unknown[0]}, which draw() does not return.")
    if exposed := [name for name in shown if name in exercise._hidden]:
        raise AuthorError(
            f"{where}: {exposed[0]} is hidden, and show() names it: take it out of one of them."
        )
    for _, part, _ in exercise._plots:
        if part is not None and part not in exercise._parts:
            raise AuthorError(f"{where}: plot() names no part. {suggestion(str(part), exercise._parts)}")


def _keep_from_cases(part: SolvedPart, hidden: Collection[str]) -> None:
    for group in part.groups:
        if exposed := [name for name in group.arguments if name in hidden]:
            raise AuthorError(
                f"{group.where}: the cases of {part.name} take {exposed[0]}, which is hidden. A student's "
                "function receives its cases: draw them without it."
            )


def _tie(root: Path, name: str, declared: ModuleType, solution: ModuleType) -> Solved:
    exercise = getattr(declared, "exercise", None)
    if not isinstance(exercise, Exercise):
        raise AuthorError(f"exercises/{name}.py defines no exercise: write `exercise = Exercise(draw, ...)`.")
    where = f"exercises/{name}.py, line {exercise._line}"
    if not exercise._parts:
        raise AuthorError(f"{where}: the exercise has no part: add `exercise.ask(...)` below it.")
    try:
        drawn = exercise._draw(random.Random(0))
        datasets = datasets_in(drawn, exercise._arrays)
        sample = plain_parameters(drawn, None, datasets)
        for parameter in sample:
            check_name(parameter, "a parameter")
        variants = {
            key: plain_parameters(values, sample, datasets) for key, values in exercise._variants.items()
        }
    except Exception as error:
        raise AuthorError(explain(error, root, where)) from error
    _check_names(exercise, sample, where)

    _refuse_namesakes(root, name)
    quicken_rounding(solution)
    # Only the course's own functions count: `from sympy import *` brings a `trace` and a `det` too.
    course = solution.__name__.split(".")[0]
    functions = {
        key: value
        for key, value in vars(solution).items()
        if callable(value) and str(getattr(value, "__module__", "")).startswith(course)
    }
    for function in functions.values():
        for role in attached(function, "_roles"):
            if role.part not in exercise._parts:
                raise AuthorError(
                    f"{_where(root, function)}: "
                    f"@{role.role}({role.part}) names no part. {suggestion(role.part, exercise._parts)}"
                )
    parts: dict[str, SolvedPart] = {}
    working = Reworking(list(sample), list(exercise._parts))
    values = [part.name for part in exercise._parts.values() if isinstance(part.kind, ValueKind)]
    for part in exercise._parts.values():
        asked = f"exercises/{name}.py, line {part.line}"
        if part.name in sample:
            raise AuthorError(f"{asked}: {part.name} is both a part and a parameter: rename one of them.")
        if part.name not in functions:
            raise AuthorError(f"{asked}: no reference: add `def {part.name}(...)` to solutions/{name}.py.")
        parts[part.name] = _tie_part(root, part, functions, sample, parts, values, working)
        parts[part.name] = _with_factors(parts[part.name], exercise, sample, name)
        _keep_from_cases(parts[part.name], exercise._hidden)
    known = [*sample, *values]

    def optional(key: str, *extra: str) -> Rule | None:
        return _rule(root, functions[key], [*known, "language", *extra]) if key in functions else None

    def step(key: str, formula: str, text: Text) -> Step:
        rule = parts[key].reference if key in parts else _rule(root, functions[key], [*known, "language"])
        return Step(replace(rule, name=key, hint=text), formula)

    return Solved(
        name=name,
        root=root,
        module=solution,
        statement=exercise._statement,
        draw=Rule("draw", exercise._draw, (), where),
        parameters=tuple(sample),
        hidden=tuple(parameter for parameter in sample if parameter in exercise._hidden),
        datasets=datasets,
        fields={
            key: each and _rule(root, each, [*sample, "language"]) for key, each in exercise._fields.items()
        },
        plots=tuple(
            StatementPlot(_rule(root, function, [*sample, "language", "ax"], hint=text), part)
            for function, part, text in exercise._plots
        ),
        symbols=exercise._symbols,
        variants=variants,
        parts=parts,
        assumptions=tuple(
            _rule(root, test, sample, hint=Text.untranslated(message))
            for test, message in exercise._assumptions
        ),
        steps=tuple(
            step(key, *each) for key in functions for each in attached(functions[key], "_steps")[::-1]
        ),
        worked=optional("worked"),
        figure=optional("figure", "ax"),
    )


def _with_factors(part: SolvedPart, exercise: Exercise, sample: Parameters, name: str) -> SolvedPart:
    """With the requirements that `exercise.require` puts on it."""
    kinds, rules = {key: each.kind for key, each in exercise._parts.items()}, list[Rule]()
    for each in exercise._factorisations:
        where = f"exercises/{name}.py, line {each.line}"
        if problem := each.problem(kinds, sample):
            raise AuthorError(f"{where}: {problem}")
        rules += [
            Rule("require", test, takes, where, hint, is_product=len(takes) > 1)
            for test, takes, hint in each.tests(part.name, kinds)
        ]
    if not (rules and isinstance(part, ValuePart)):
        return part
    return replace(part, conditions=(*rules, *part.conditions), requirements=(*rules, *part.requirements))


def _tie_part(
    root: Path,
    part: Part,
    functions: Mapping[str, Any],
    sample: Parameters,
    earlier: Mapping[str, SolvedPart],
    values: list[str],
    working: Reworking,
) -> SolvedPart:
    kind = part.kind
    known = [*sample, *(name for name in earlier if name in values)]
    if isinstance(kind, Plot):
        functions = {name: kind.drawn_by(function) for name, function in functions.items()}

    def rule(function: Any, names: list[str], role: Role) -> Rule:
        if not role.listed:
            return _rule(root, function, names, role.name, role.hint)
        # It may take any of its parts, whichever is at hand.
        shared = [other.part for other in attached(function, "_roles")] if part.name in values else []
        special = [ANSWER, EXPECTED] if part.name in values and role.role != "mistake" else [ANSWER]
        stated = _rule(root, function, [*names, *shared, *special], role.name, role.hint)
        function, arguments = working.for_part(part.name, function, stated.arguments, role.role == "mistake")
        return replace(stated, function=function, arguments=arguments)

    def roles(*wanted: str) -> list[tuple[Any, Role]]:
        found = ((function, role) for function in functions.values() for role in attached(function, "_roles"))
        return [(role.test or f, role) for f, role in found if role.role in wanted and role.part == part.name]

    def rules(wanted: str, names: list[str]) -> tuple[Rule, ...]:
        return tuple(rule(function, names, role) for function, role in roles(wanted))

    if isinstance(kind, ValueKind):
        reference, with_own = _rule(root, functions[part.name], known), [*known, part.name]
        working.add(part.name, Reference(reference.function, reference.arguments, kind.received))
        routes, requirements = rules("also", known), rules("requirement", [*with_own, *values])
        conditions, mistakes = rules("condition", with_own) + requirements, rules("mistake", with_own)
        return ValuePart(part.name, part, reference, mistakes, conditions, (), kind, routes, requirements)

    assert isinstance(kind, Function)
    for function, _ in roles("also", "requirement"):
        raise AuthorError(
            f"{_where(root, function)}: a Function part takes @mistake and @condition, but not @also or "
            "@requirement."
        )
    groups = tuple(_rule(root, draw, ["rng", *sample], key) for key, draw in kind.groups.items())
    inputs = _inputs(groups[0], sample)
    known, starter = [*sample, *inputs], kind.starter or ""
    conditions = tuple(
        _rule(root, function, [*known, "result"], role.name, role.hint)
        for function, role in roles("condition")
    )
    if kind.use:
        # The driver alone knows how these are called.
        own = functions[part.name]
        reference = Rule(part.name, own, (), _where(root, own))
        mistakes = tuple(Rule(role.name, f, (), _where(root, f), role.hint) for f, role in roles("mistake"))
        starter = starter or skeleton(part.name, own, _driver_source(root, kind, inputs))
    else:
        reference = _rule(root, functions[part.name], known)
    working.add(part.name, Reference(reference.function, reference.arguments, None))
    if not kind.use:
        mistakes = rules("mistake", known)
    before = tuple(name for name in earlier if name not in values)
    return FunctionPart(
        part.name, part, reference, mistakes, conditions, groups, kind, inputs, before, starter
    )


def _inputs(group: Rule, sample: Parameters) -> tuple[str, ...]:
    case = group.function(random.Random(0), **{k: rebuilt(sample[k]) for k in group.arguments if k != "rng"})
    if not isinstance(case, dict):
        raise AuthorError(f"{group.where}: return one case's arguments by name, such as dict(x=1.5).")
    return tuple(case)


def _driver_source(root: Path, kind: Function, inputs: tuple[str, ...]) -> str:
    assert kind.use
    try:
        inspect.signature(kind.use).bind(None, **dict.fromkeys(inputs))
    except TypeError:
        raise AuthorError(
            f"{_where(root, kind.use)}: the driver must take the answer, then the case's "
            f"inputs: {', '.join(inputs) or 'there are none'}."
        ) from None
    try:
        return str(kind.driver["code"])
    except ValueError as error:
        raise AuthorError(f"{_where(root, kind.use)}: {error}") from None
