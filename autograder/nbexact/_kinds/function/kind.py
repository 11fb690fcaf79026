"""Function: code that is called beside the student's notebook, and judged here by its results."""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nbexact._answers.capture import CALL_SECONDS, TOTAL_SECONDS, describe, rebuild
from nbexact._answers.notes import is_noted, without_notes
from nbexact._answers.reading import Reader
from nbexact._answers.tree import Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import DIALECT, LANGUAGES, Text, number_text, say
from nbexact._kinds.function.cases import Case, Cases, brief, nudged
from nbexact._kinds.kind import Kind, ValueKind, refusal
from nbexact._kinds.verdict import CORRECT, UNDECIDED, NotRead, Outcome, Verdict


@dataclass(frozen=True)
class Returned:
    """What one call gave: a value for each kind in `returns`, or else a failure."""

    values: tuple[Value, ...] = ()
    #: "slow", "unfinished", "unreadable", or the name of an exception.
    failure: str | None = None
    #: What to tell the student, if the values do not say it.
    text: Text = field(default=Text(), compare=False)


@dataclass(frozen=True, eq=False)
class Behaviour:
    """What a student's or an author's function gave on each case."""

    cases: Cases
    each: tuple[Returned, ...]
    #: For an author's function, calls it on other arguments.
    call: Callable[[Mapping[str, Any]], Returned] | None = None
    #: For a student's function, what it gave on `cases.own`.
    given_own: tuple[Returned, ...] = ()

    @cached_property
    def own(self) -> tuple[Returned, ...]:
        """The results on a submission's own cases."""
        call = self.call
        return tuple(call(case.arguments) for case in self.cases.own) if call else self.given_own

    @cached_property
    def nudged(self) -> tuple[Returned, ...]:
        """The results when the last bits of each float argument change."""
        call = self.call
        return tuple(call(nudged(case)) for case in self.cases.each) if call else self.each


class FunctionReader(Reader):
    def answer(self, node: Any) -> Value:
        if node != ["function"]:
            raise Rejected("want_function")
        return Value((), (("function",),))


class Function(Kind):
    """A function whose results are of the kind `returns`, or of a tuple of kinds.

    Each keyword is a group of cases: a function of `rng` that returns one case's arguments, by name
    and in the order of the call. A group earns its share of the credit when all its cases pass.
    A language's code gives the groups' names for its readers: `fr={"small": "petits nombres"}`.
    """

    def __init__(self, returns: ValueKind | tuple[ValueKind, ...], **groups: Any) -> None:
        self._names = {code: groups.pop(code) for code in LANGUAGES if isinstance(groups.get(code), Mapping)}
        self._several = isinstance(returns, tuple)
        self._returns = returns if isinstance(returns, tuple) else (returns,)
        if not self._returns or not all(isinstance(k, ValueKind) for k in self._returns):
            raise TypeError(
                "Function takes the kind of the results first, such as Vector(rel=1e-6), or a tuple."
            )
        if not groups or not all(map(callable, groups.values())):
            raise TypeError("Function needs groups of cases, such as small=lambda rng: dict(x=rng.random()).")
        for code, names in self._names.items():
            if not all(group in groups and isinstance(name, str) for group, name in names.items()):
                raise TypeError(
                    f"Function's {code}= gives names, as text, to its groups: {', '.join(groups)}."
                )
        self.groups: dict[str, Callable[..., dict[str, Any]]] = groups

    def mark(self, answer: object, expected: object) -> Verdict:
        raise TypeError("a Function is marked only in an exercise: call the function, and mark its result.")

    def behaviour(self, cases: Cases, function: Callable[..., Any]) -> Behaviour:
        def call(arguments: Mapping[str, Any]) -> Returned:
            try:
                result = function(**{name: rebuild(node) for name, node in arguments.items()})
            except Exception as error:
                return _raised(type(error).__name__, str(error))
            try:
                parts = zip(self._returns, result if self._several else [result], strict=True)
                return Returned(tuple(kind.target(part) for kind, part in parts))
            except (ValueError, TypeError) as error:
                return Returned(failure="unreadable", text=Text.untranslated(str(error)))

        return Behaviour(cases, tuple(call(case.arguments) for case in cases.each), call)

    def reader(self, target: Behaviour | None) -> Reader:
        return FunctionReader()

    def read_node(self, node: Any, target: Behaviour) -> Behaviour:
        match node:
            case ["calls", list(nodes)] if len(nodes) == len(target.each) + len(target.own):
                if all(map(_is_nothing, nodes)):
                    raise NotRead(Verdict(Outcome.MISSING, 0.0, say("kinds.returns_nothing")))
                results = tuple(map(self._result, nodes, target.each + target.own))
                shared = len(target.each)
                return Behaviour(target.cases, results[:shared], given_own=results[shared:])
        self.reader(target).read(node)
        raise NotRead(UNDECIDED)  # A function was there, but the runner did not call it.

    def _result(self, node: Any, wanted: Returned) -> Returned:
        match node[1] if self._several and is_noted(node) else node:
            case ["raised", str(name), str(message)]:
                return _raised(name, message)
            case ["slow" | "unfinished" as failure]:
                seconds = number_text(str(CALL_SECONDS))
                return Returned(failure=failure, text=say("kinds.slow", seconds=seconds))
            case _ if _is_nothing(node):
                return Returned(failure="unreadable", text=say("kinds.returned_none"))
            case ["tuple" | "list", list(parts)] if self._several and len(parts) == len(self._returns):
                pass
            case _ if self._several:
                return Returned(
                    failure="unreadable", text=say("kinds.returned_count", count=len(self._returns))
                )
            case _:
                parts = [node]
        text = Text()
        # A result of another shape is kept, since a named mistake may give it.
        for targets in filter(None, [wanted.values, [None] * len(parts)]):
            try:
                triples = zip(self._returns, parts, targets, strict=True)
                values = tuple(kind.read_node(part, t) for kind, part, t in triples)
                return Returned(
                    values, text=text or say("kinds.returned", result=brief(_plain(without_notes(node))))
                )
            except Rejected as rejection:
                if rejection.key == "ragged" and node[0] == "tuple" and not self._several:
                    text = say("kinds.returned_tuple", count=len(node[1]))
                text = text or say("kinds.returned_unreadable", reason=refusal(rejection).verdict.text)
        return Returned(failure="unreadable", text=text)

    def _agrees(self, result: Returned, wanted: Returned) -> bool | None:
        if result.failure or wanted.failure:
            return None if result.failure == "unfinished" else result.failure == wanted.failure
        triples = zip(self._returns, result.values, wanted.values, strict=True)
        outcomes = {kind.compare(value, target).outcome for kind, value, target in triples}
        return None if Outcome.REVIEW in outcomes else outcomes == {Outcome.CORRECT}

    def compare(self, value: Behaviour, target: Behaviour) -> Verdict:
        for case, wanted in zip(target.cases.each, target.each, strict=True):
            if wanted.failure:
                return Verdict(
                    Outcome.REVIEW, 0.0, say("kinds.broken_reference") + self._report(case, wanted)
                )
        rows = list(
            zip(target.cases.each, value.each, map(self._agrees, value.each, target.each), strict=True)
        )
        failed = [(case, result) for case, result, agrees in rows if agrees is False]
        lost = {case.group for case, _ in failed}
        if doubts := [result for case, result, agrees in rows if agrees is None and case.group not in lost]:
            late = Verdict(Outcome.REVIEW, 0.0, say("kinds.unfinished", seconds=TOTAL_SECONDS))
            return late if doubts[0].failure else UNDECIDED
        for case, result, wanted in zip(target.cases.own, value.own, target.own, strict=False):
            # It may be a table of the shared cases. It may also be right, on a case that is unfair.
            if case.group not in lost and not wanted.failure and not self._agrees(result, wanted):
                return Verdict(Outcome.REVIEW, 0.0, say("programs.own_cases") + self._report(case, result))
        if not failed:
            return CORRECT
        # After a slow call the rest of its group is not tried, so only the first is known to be slow.
        failed = [row for i, row in enumerate(failed) if not i or not _both_slow(failed[i - 1], row)]
        text = self._report(*min(failed, key=lambda row: row[0].size))
        total = len({case.group for case in target.cases.each})
        if not (right := total - len(lost)):
            return Verdict(Outcome.WRONG, 0.0, text)
        return Verdict(Outcome.PARTIAL, right / total, say("kinds.groups", right=right, total=total) + text)

    def _report(self, case: Case, result: Returned) -> Text:
        arguments = ", ".join(f"{name} = {brief(rebuild(node))}" for name, node in case.arguments.items())
        group = Text.each(lambda code: self._names.get(code, {}).get(case.group, case.group))
        return say(
            "kinds.case", arguments=arguments or say("kinds.no_arguments"), group=group, what=result.text
        )

    def matches(self, value: Behaviour, mistaken_target: Behaviour, target: Behaviour) -> bool:
        """The mistake's own results, except in groups where those are rounding noise: there, any error."""
        groups = [case.group for case in target.cases.each]

        def disagreeing(these: tuple[Returned, ...], those: tuple[Returned, ...]) -> set[str]:
            return {
                group for group, *pair in zip(groups, these, those, strict=True) if not self._agrees(*pair)
            }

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
            written = tuple(k.written(v) for k, v in zip(self._returns, result.values, strict=True))
            return describe(written if self._several else written[0])

        return json.dumps(["calls", list(map(node, target.each + target.own))], separators=(",", ":"))

    def instruction(self, targets: Sequence[Any] = ()) -> Text:
        arrays = any('{"array": ' in target.cases.calls for target in targets)
        ask = say("kinds.ask_function") + (say("kinds.array_inputs") if arrays else Text())
        return sum(dict.fromkeys(kind.precision() for kind in self._returns), ask)


def _is_nothing(node: Any) -> bool:
    return node == ["missing"] or (isinstance(node, list) and node[:1] == ["printed"])


def _raised(name: str, message: str) -> Returned:
    name = name or "Exception"  # A class can be nameless.
    error = f"{name[:60]}: {message[:200]}" if message else name[:60]
    if DIALECT.get() == "r":  # Its errors have no names.
        error = message[:200] or error
    return Returned(failure=name, text=say("kinds.raised", error=error.encode(errors="replace").decode()))


def _both_slow(first: tuple[Case, Returned], second: tuple[Case, Returned]) -> bool:
    return first[0].group == second[0].group and first[1].failure == second[1].failure == "slow"


def _plain(node: Any) -> Any:
    """A node that was read, as built-in values to show."""
    if node[0] in ("list", "tuple", "set"):
        return [_plain(item) for item in node[1][:20]]
    if node[0] == "number":
        top, _, bottom = node[1].partition("/")
        with contextlib.suppress(ValueError, ZeroDivisionError):
            return int(top) if bottom == "1" else float(top) / float(bottom or 1)
    return node[-1]
