"""Function: code that is called beside the student's notebook, and judged here by its results."""

import inspect
import json
import textwrap
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from nbexact._answers.arguments import built_function, rebuild
from nbexact._answers.capture import describe
from nbexact._answers.reading import Reader
from nbexact._answers.tree import Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import LANGUAGES, Text, say
from nbexact._kinds.function.behaviour import CALL_SECONDS, NO_SETTING, Behaviour, Forbidden, Setting
from nbexact._kinds.function.cases import Case, Cases, seeding_torch
from nbexact._kinds.function.encoding import beyond_r, encoded, nodes_in
from nbexact._kinds.function.judging import Judge, Judgement, for_a_person
from nbexact._kinds.function.returns import Returned, Returns, is_nothing, line_text, raised
from nbexact._kinds.function.showing import shown_arguments
from nbexact._kinds.kind import Kind, ValueKind
from nbexact._kinds.table.kind import Table
from nbexact._kinds.verdict import UNDECIDED, NotRead, Outcome, Verdict

#: The most that `seconds=` may be.
MAX_SECONDS = 120
#: By the tag of an encoded argument: the entry of the catalogue that tells students its type.
_INPUTS = {"array": "array_inputs", "data_frame": "frame_inputs", "tensor": "tensor_inputs"}


class FunctionReader(Reader):
    def answer(self, node: Any) -> Value:
        if node != ["function"]:
            raise Rejected("want_function")
        return Value((), (("function",),))


class Function(Kind):
    """A function whose results are of the kind `returns`, or of a tuple or a dict of kinds.

    Each other keyword is a group of cases: a function of `rng` that returns one case's arguments, by name
    and in the order of the call. A group earns its share of the credit when all its cases pass.
    A language's code gives the groups' names for its readers: `fr={"small": "petits nombres"}`.

    With `use`, what is marked is the result of `use(answer, **case)`, so the answer may be a class.
    `starter` is the code that the answer cell starts with. `forbid` names packages and functions that
    may not be called. `seconds` is the time for one call, which otherwise follows the reference's own.
    """

    def __init__(
        self,
        returns: ValueKind | tuple[ValueKind, ...] | dict[str, ValueKind],
        *,
        use: Callable[..., Any] | None = None,
        starter: str | None = None,
        forbid: Sequence[str] = (),
        seconds: float | None = None,
        **groups: Any,
    ) -> None:
        self._names = {code: groups.pop(code) for code in LANGUAGES if isinstance(groups.get(code), Mapping)}
        self.returns = Returns(returns)
        if not groups or not all(map(callable, groups.values())):
            raise TypeError("Function needs groups of cases, such as small=lambda rng: dict(x=rng.random()).")
        for code, names in self._names.items():
            if not all(group in groups and isinstance(name, str) for group, name in names.items()):
                raise TypeError(
                    f"Function's {code}= gives names, as text, to its groups: {', '.join(groups)}."
                )
        if not (use is None or inspect.isfunction(use)):
            raise TypeError(
                "use= takes a function of the answer and a case: lambda Model, X: Model().fit(X)."
            )
        if not isinstance(starter, str | None):
            raise TypeError('starter= takes code as text, such as "class Model: ...".')
        forbid = [forbid] if isinstance(forbid, str) else forbid
        if not (isinstance(forbid, list | tuple) and all(isinstance(name, str) for name in forbid)):
            raise TypeError('forbid= takes names as text, such as ["sklearn", "numpy.linalg.lstsq"].')
        if not (seconds is None or (isinstance(seconds, int | float) and 0 < seconds <= MAX_SECONDS)):
            raise ValueError(f"seconds= is the time for one call: give a number up to {MAX_SECONDS}.")
        self.groups = {name: seeding_torch(draw) for name, draw in groups.items()}
        self.use, self.forbid, self._seconds = use, list(forbid), seconds
        self.starter = starter and textwrap.dedent(starter).strip()

    @cached_property
    def driver(self) -> dict[str, Any]:
        """`use`, as it is sent. Empty if there is none."""
        return encoded(self.use) if self.use else {}

    def driven(self, answer: Any) -> Callable[..., Any]:
        """A function of a case's inputs, which uses an author's answer just as a student's is used."""
        if not self.use:
            return lambda **inputs: answer(*inputs.values())
        return lambda **inputs: built_function(self.driver)(answer, **inputs)

    def mark(self, answer: object, expected: object) -> Verdict:
        raise TypeError("a Function is marked only in an exercise: call the function, and mark its result.")

    def behaviour(
        self, cases: Cases, function: Callable[..., Any], setting: Setting = NO_SETTING
    ) -> Behaviour:
        def call(arguments: Mapping[str, Any]) -> Returned:
            inputs = {name: rebuild(node) for name, node in arguments.items()}
            began = time.process_time()
            try:
                with np.errstate(all="ignore"):  # A named mistake may overflow on purpose.
                    result = function(**inputs)
            except Exception as error:
                return raised(type(error).__name__, str(error))
            seconds = time.process_time() - began
            return replace(self.returns.of_author(result), seconds=seconds)

        return Behaviour(cases, tuple(call(case.arguments) for case in cases.each), call, setting)

    def _allowance(self, target: Behaviour) -> tuple[float, float]:
        if self._seconds:
            return self._seconds, max(self._seconds, 1) * (len(target.cases.each) + len(target.cases.own))
        seconds, total = target.allowance()
        slowed = 2 if self.forbid else 1  # Watching for a forbidden call slows all the others.
        return slowed * seconds, slowed * total

    def calls(self, target: Callable[[], Behaviour]) -> str:
        wanted = target()
        seconds, total = self._allowance(wanted)
        plan = self._plan(wanted.cases.in_groups(), seconds, total)
        return json.dumps(plan | {"earlier": wanted.setting.earlier})

    def trial(self, case: Case) -> dict[str, Any]:
        """A check cell's plan. Its time is not measured, so that each release makes the same notebook."""
        seconds = self._seconds or CALL_SECONDS[1]
        return self._plan([[case]], seconds, 3 * seconds)

    def _plan(self, groups: list[list[Case]], seconds: float, total: float) -> dict[str, Any]:
        """As `_answers.calling` describes it."""
        plan = {
            "groups": [[list(case.arguments.values()) for case in cases] for cases in groups],
            "seconds": seconds,
            "total": total,
            "forbid": self.forbid,
        }
        return plan | {"use": self.driver, "inputs": list(groups[0][0].arguments)} if self.use else plan

    def beyond_r(self, cases: Cases) -> Iterator[str]:
        """What it asks that is for Python alone."""
        keywords = {"use=": self.use, "starter=": self.starter, "forbid=": self.forbid}
        yield from (f"has {keyword}" for keyword, given in keywords.items() if given)
        for case in cases.each:
            for name, node in case.arguments.items():
                yield from (f"takes {name}, {what}" for what in beyond_r(node))

    def reader(self, target: Behaviour | None) -> Reader:
        return FunctionReader()

    def read_node(self, node: Any, target: Behaviour) -> Behaviour:
        shared, own = len(target.each), len(target.cases.own)
        match node:
            case ["calls", list(nodes), *found] if len(nodes) == shared + own:
                results = tuple(map(self.returns.of_student, nodes, target.each + target.own))
                behaviour = Behaviour(target.cases, results[:shared], given_own=results[shared:])
                behaviour = self._with_findings(behaviour, found, target)
                # One that calls an earlier function may only be passing on that one's blank.
                if all(map(_is_unwritten, nodes)) and not behaviour.uses:
                    raise NotRead(Verdict(Outcome.MISSING, 0.0, say("programs.returns_nothing")))
                return behaviour
            case ["unfinished"]:  # The runner stopped the calls.
                raise NotRead(for_a_person("slow"))
            case ["uncalled", str(error)]:
                raise NotRead(for_a_person("uncalled", Text.untranslated(ascii(error[:200]))))
            case ["limit", "bytes"]:
                raise NotRead(for_a_person("too_large"))
        self.reader(target).read(node)
        raise NotRead(UNDECIDED)  # A function was there, but the runner did not call it.

    def _with_findings(self, behaviour: Behaviour, found: list[Any], target: Behaviour) -> Behaviour:
        match found:
            case [{"uses": list(names)}]:
                behaviour = replace(behaviour, uses=tuple(n for n in target.setting.earlier if n in names))
        match found:
            case [{"forbidden": {"name": name, "directly": bool(directly), "line": line}}]:
                if name in self.forbid:
                    behaviour = replace(behaviour, forbidden=Forbidden(name, directly, line_text(line)))
        return behaviour

    def judge(self, value: Behaviour, target: Behaviour) -> Judgement:
        return Judge(self.returns, target, self._allowance(target)[0], self._input_of).judge(value)

    def compare(self, value: Behaviour, target: Behaviour) -> Verdict:
        return self.judge(value, target).verdict

    def _input_of(self, case: Case) -> Text:
        group = Text.each(lambda code: self._names.get(code, {}).get(case.group, case.group))
        arguments = shown_arguments(case.arguments) or say("programs.no_arguments")
        return say("programs.input", arguments=arguments, group=group)

    def matches(self, value: Behaviour, mistaken_target: Behaviour, target: Behaviour) -> bool:
        """The mistake's own results, except in groups where those are rounding noise: there, any error."""
        groups = [case.group for case in target.cases.each]

        def disagreeing(these: tuple[Returned, ...], those: tuple[Returned, ...]) -> set[str]:
            rows = zip(groups, these, those, strict=True)
            return {group for group, *pair in rows if not self.returns.agree(*pair)}

        unlike = disagreeing(value.each, mistaken_target.each)
        if not unlike:
            return True
        if unlike == set(groups) or any(
            r.failure not in (None, "unreadable", "LinAlgError") for r in value.each
        ):
            return False
        unstable = disagreeing(mistaken_target.nudged, mistaken_target.each)
        unstable |= {
            g for g, r in zip(groups, mistaken_target.each, strict=True) if r.failure == "LinAlgError"
        }
        return unlike <= unstable and bool(unlike & disagreeing(value.each, target.each))

    def as_captured(self, target: Behaviour) -> str:
        def node(result: Returned) -> Any:
            if result.failure:
                return ["missing"] if result.failure == "unreadable" else ["raised", result.failure, ""]
            if target.setting.conditions:  # They are not written to allow for rounding.
                return result.node
            pairs = zip(self.returns.kinds, result.values, strict=True)
            return describe(self.returns.packed([kind.written(value) for kind, value in pairs]))

        return json.dumps(["calls", list(map(node, target.each + target.own))], separators=(",", ":"))

    def default_terms(self, targets: Sequence[Behaviour]) -> tuple[str, ...]:
        """Results are exact if all of them are whole. The prompt gives one precision for them all."""
        if any(target.setting.conditions for target in targets):
            return ()
        results = [result.values for target in targets for result in target.each if result.values]
        kinds = enumerate(self.returns.kinds)
        whole = all("whole" in kind.default_terms([each[place] for each in results]) for place, kind in kinds)
        return ("whole",) if whole else ()

    def on_terms(self, terms: Collection[str]) -> Self:
        kind = super().on_terms(terms)
        kind.returns = Returns(self.returns.packed([each.on_terms(terms) for each in self.returns.kinds]))
        return kind

    def instruction(self, targets: Sequence[Any] = ()) -> Text:
        """What a driver is given and returns is not what the student's code is, so that goes unsaid."""
        if not self.use:
            text = say("programs.ask_function") + _types_of_inputs(targets) + self._form_of_results()
        elif self.use.__name__ == "<lambda>":
            call = self.driver["shown"].partition(": ")[2].replace("`", "")
            text = say("programs.ask_driver", call=call) + _types_of_inputs(targets)
        else:
            text = say("programs.ask_driven")
        if self.forbid:
            text += say("programs.ask_forbid", names=", ".join(f"`{name}`" for name in self.forbid))
        text = sum((kind.types.instruction() for kind in self.returns.kinds if isinstance(kind, Table)), text)
        if any(target.setting.conditions for target in targets):
            return text
        return text + self._precision()

    def _precision(self) -> Text:
        """Where the results differ in it, each rule names those that it is for."""
        # A value's own sentence goes on to say how to type fractions and roots.
        exact = {say("kinds.ask_exact"): say("programs.ask_exact")}
        labels = [Text.untranslated(f"`{name}`") for name in self.returns.names] or [
            say("programs.result_number", number=place + 1) for place in range(len(self.returns.kinds))
        ]
        by_rule: dict[Text, list[Text]] = {}
        for kind, label in zip(self.returns.kinds, labels, strict=True):
            by_rule.setdefault(exact.get(rule := kind.precision(), rule), []).append(label)
        if len(by_rule) == 1:
            return next(iter(by_rule))
        return sum((_for_results(rule, names) for rule, names in by_rule.items() if rule), Text())

    def _form_of_results(self) -> Text:
        names = ", ".join(f"`{name}`" for name in self.returns.names)
        return say("programs.ask_names", names=names) if names else Text()


def _for_results(rule: Text, labels: list[Text]) -> Text:
    return say(
        "programs.ask_for_results",
        rule=Text.each(lambda code: rule[code].removesuffix(".")),
        names=Text.each(lambda code: ", ".join(label[code] for label in labels)),
    )


def _types_of_inputs(targets: Sequence[Behaviour]) -> Text:
    cases = [case for target in targets[:1] for case in target.cases.each]
    tags = {tag for case in cases for node in nodes_in(list(case.arguments.values())) for tag in node}
    return sum((say(f"programs.{key}") for tag, key in _INPUTS.items() if tag in tags), Text())


def _is_unwritten(node: Any) -> bool:
    return is_nothing(node) or (isinstance(node, list) and node[:2] == ["raised", "NotImplementedError"])
