"""What a check cell finds: what it reads, or why it cannot. It holds no answer, so it cannot give one away.

Copied into the set-up cell: standard library of Python 3.9 only.
"""

from __future__ import annotations

import builtins
import dis
import json
import re
from collections.abc import Callable, Collection, Iterator
from types import CodeType, FunctionType
from typing import Any

from nbexact._answers.capture import capture
from nbexact._answers.reading import Reader, checked, load
from nbexact._answers.results import booleans_as_numbers, results_by_name, results_in_order
from nbexact._answers.tree import Rejected
from nbexact._student.runs import CellRun, Runs
from nbexact._student.showing import shortened, value_text
from nbexact._student.typed import is_near, right_side


class Unfit(Exception):
    """The sentences that say why an answer gets no tick."""


class Check:
    def __init__(
        self,
        namespace: dict[str, Any],
        words: dict[str, str],
        runs: Runs,
        part: str,
        reader: Reader,
        taken: Collection[str],
    ) -> None:
        """`taken` holds the notebook's own names for parts and data."""
        self._namespace, self._words, self._runs = namespace, words, runs
        self._part, self._reader, self._taken = part, reader, taken
        self._run = runs.setting(part)
        self._typed = right_side(self._run.source, part) if self._run else ""

    def _say(self, key: str, **fields: object) -> str:
        return self._words[key].format(part=self._part, **fields)

    def _refusal(self, rejection: Rejected) -> str:
        keys = ["in_line", rejection.key] if "line" in rejection.fields else [rejection.key]
        return " ".join(self._words["reading." + key].format(**rejection.fields) for key in keys)

    def value(self) -> str:
        """What was read, or `Unfit`."""
        if self._run and self._run.failed_before(self._part):
            raise self._failure(self._run)
        try:
            value = self._reader.read(load(capture(self._namespace, self._part)))
        except Rejected as rejection:
            raise self._explained(rejection) from None
        if self._run and self._run.replaced:
            raise Unfit(self._say("checking.left_over"), self._near_name() or self._say("checking.assign"))
        if value.entries == (("function",),):
            return ""
        if hasattr(self._reader, "summary"):  # A plot.
            return self._say("checking.read", value=self._reader.summary(value, self._say))
        return self._say("checking.read", value=_read_text(self._reader, value))

    def _explained(self, rejection: Rejected) -> Unfit:
        if rejection.key == "missing":
            last = next(iter(self._runs.each), None)
            if last and last.error and last is not self._run:
                return Unfit(self._refusal(rejection), *self._failure(last).args)
            shown = last and re.search(rf"print\(|(?m:^(?:[-\d\[(\"']|{self._part} *[:<]))", last.source)
            advice = self._near_name() or self._say("checking.assign" if shown else "notebook.define")
            return Unfit(self._refusal(rejection), advice)
        if rejection.key == "want_single" and re.fullmatch(r"[^,]*\d,\d[^,]*", self._typed):
            return Unfit(self._say("reading.decimal_comma"))
        return Unfit(self._refusal(rejection), "" if "comma" in rejection.key else self._quotes())

    def _failure(self, run: CellRun) -> Unfit:
        cause, unknown = self._quotes(), re.match(r"NameError: name '(\w+)'", run.error)
        if run.error.startswith("SyntaxError"):
            if re.search(rf"(?m)^{self._part} *=(?: *\.\.\. *[^#\s]|.*\.\.\. *$)", run.source):
                cause = self._say("checking.dots")
            elif re.search("[“”‘’«»]", self._typed):
                cause = self._say("checking.curly")
            elif re.search(r"(?m)[(\[{][^#\n\"']*;", run.source) and ";" in (self._typed or ";"):
                cause = self._say("checking.semicolon")
            elif re.search(r"\d,0\d", run.source):
                cause = self._say("reading.decimal_comma")
        elif run.error.startswith("TypeError") and re.search(r"for \^|xor", run.error):
            cause = self._say("checking.power")
        elif "truth value of Relational" in run.error:
            cause = cause or self._say("checking.chained")
        elif unknown and unknown[1] == self._part:
            cause = self._say("checking.assign")
        elif unknown and unknown[1] in self._taken and unknown[1] != self._typed:
            cause = self._say("checking.not_run", name=unknown[1])
        return Unfit(self._say("checking.failed", error=run.error.rstrip(".")), cause)

    def _quotes(self) -> str:
        """Advice, if what Python stumbled on can be read as text."""
        if re.search("[\"']|^lambda .*:", self._typed):
            return ""
        try:
            self._reader.read(["text", self._typed])
        except Rejected:
            return ""
        return self._say("checking.quotes", text=shortened(" ".join(self._typed.split())))

    def _near_name(self, among: Collection[str] | None = None) -> str:
        names = reversed([name for name in self._namespace if among is None or name in among])
        near = (n for n in names if n[0] != "_" and n not in self._taken and is_near(n, self._part))
        return next((self._say("checking.near_name", name=name) for name in near), "")

    def function(self, sample: dict[str, Any], reader_of: Callable[[dict[str, Any]], Reader]) -> str:
        """What it returns on arguments that are not among the graded ones, or `Unfit`."""
        self.value()
        reply = load(capture(self._namespace, self._part, json.dumps(sample["plan"]))) or ["garbled"]
        node = reply[1][0] if reply[0] == "calls" else reply
        if node[0] == "missing" or node[:2] == ["raised", "NotImplementedError"]:
            raise Unfit(self._say("checking.stub"), self._near_name())
        if node[0] == "uncalled":
            raise Unfit(self._say("programs.uncalled"), node[1])
        if node[0] == "printed":
            raise Unfit(self._say("checking.prints"))
        tried = self._say("checking.tried", call=shortened(f"{self._part}({sample['shown']})"))
        if "use" in sample["plan"]:
            tried = self._say("programs.tried_on", arguments=shortened(sample["shown"]))
        forbidden = reply[2]["forbidden"] if reply[0] == "calls" and reply[2:] else {}
        if forbidden.get("directly"):
            raise Unfit(
                self._say("programs.forbidden", name=forbidden["name"]), self._line(forbidden["line"])
            )
        if node[0] == "raised":
            error = ": ".join(filter(None, node[1:3])).rstrip(".")
            cause = {"NameError": "checking.define_above"}.get(node[1])
            cause = "checking.power" if re.search(r"for \^|xor", error) else cause
            raised = self._say("checking.raised", error=error)
            raise Unfit(raised, self._say(cause) if cause else "", tried, self._line(node[3:]))
        if node[0] in ("slow", "unfinished"):
            seconds = f"{sample['plan']['seconds']:g}".replace(".", self._words["language.decimal"])
            raise Unfit(self._say("programs.limit", seconds=seconds), tried, self._line(node[1:]))
        try:
            shown = self._results(checked(node), sample, list(map(reader_of, sample["readers"])))
        except Rejected as rejection:
            why = self._say("reading.gap") if rejection.key == "missing" else self._refusal(rejection)
            raise Unfit(self._say("checking.unfit_result"), why, tried) from None
        except Unfit as reason:
            raise Unfit(*reason.args, tried) from None
        return f"{tried} {self._say('checking.returned', value=', '.join(shown))}"

    def _line(self, line: list[str]) -> str:
        return self._say("programs.line", function=line[0], text=line[1]) if line else ""

    def _results(self, node: Any, sample: dict[str, Any], readers: list[Reader]) -> list[str]:
        """What each of the results reads as."""
        results = results_in_order(node) if sample["several"] else [node]
        if names := sample["names"]:
            named = results_by_name(node)
            if absent := [name for name in names if name not in named]:
                raise Unfit(self._say("programs.returned_unnamed", name=absent[0], names=", ".join(names)))
            results = [named[name] for name in names]
        if results is None or len(results) != len(readers):
            raise Unfit(self._say("checking.count", count=len(readers)))
        shown = []
        for place, reader in enumerate(readers):
            result = booleans_as_numbers(results[place]) if sample["numeric"][place] else results[place]
            text = _read_text(reader, reader.read(result))
            shown.append(f"{names[place]} = {text}" if names else text)
        return shown

    def warnings(self) -> Iterator[str]:
        """What may be a slip, in an answer that can be read."""
        if caret := next(self._runs.carets(self._part), ""):
            yield f"{self._say('checking.caret', found=caret)} {self._say('checking.power')}"
        if name := next(_lacking(self._namespace.get(self._part), set()), ""):
            yield f"{self._say('checking.lacks', name=name)} {self._say('checking.define_above')}"
        if passed_over := _passed_over(self._namespace.get(self._part), self._taken):
            yield self._say("checking.passed_over", **passed_over)
        last = next(iter(self._runs.each), None)
        if last and self._part not in last.names and (advice := self._near_name(last.names)):
            yield advice


def _read_text(reader: Reader, value: Any) -> str:
    if hasattr(reader, "transposed"):  # A basis is held by columns, and shown as a list of its vectors.
        value = reader.transposed(value)
    return shortened(value_text(value, getattr(reader, "rank", None) != 2))


def _passed_over(function: Any, taken: Collection[str]) -> dict[str, str]:
    """An argument that a function never reads, if it reads one of the notebook's own variables."""
    if not isinstance(function, FunctionType):
        return {}
    code = function.__code__
    steps = list(dis.get_instructions(code))
    # From Python 3.13, one instruction may name two variables.
    local = (step.argval for step in steps if "LOAD_FAST" in step.opname)
    read = {name for each in local for name in (each if isinstance(each, tuple) else [each])}
    unread = [name for name in code.co_varnames[: code.co_argcount] if name not in {*read, *code.co_cellvars}]
    outer = [step.argval for step in steps if step.opname == "LOAD_GLOBAL" and step.argval in taken]
    data = [name for name in outer if not callable(function.__globals__.get(name))]
    return {"argument": unread[0], "name": data[0]} if unread and data else {}


def _lacking(function: Any, seen: set[str]) -> Iterator[str]:
    """The undefined names that a function, or one of the student's that it calls, may come to use."""
    if getattr(function, "__module__", None) != "__main__":
        return
    if isinstance(function, type):
        for method in vars(function).values():
            yield from _lacking(method, seen)
    if not isinstance(function, FunctionType):
        return
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        steps = list(dis.get_instructions(code))
        seen.update(step.argval for step in steps if step.opname == "STORE_GLOBAL")
        for name in (step.argval for step in steps if step.opname == "LOAD_GLOBAL"):
            if name not in seen and not hasattr(builtins, name):
                seen.add(name)
                known = function.__globals__
                yield from _lacking(known[name], seen) if name in known else [name]
