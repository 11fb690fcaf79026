"""What every kind of answer does. Only `mark` is public. A *target* is what a reference gives."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

from nbexact._answers.capture import capture, describe
from nbexact._answers.reading import Reader, load
from nbexact._answers.tree import Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import NOTATION, Text, say
from nbexact._kinds.doubt import Reading, reconsidered
from nbexact._kinds.verdict import UNDECIDED, AnswerDoubt, Cause, NotRead, Outcome, Verdict

#: The words around a value, of every language: a student may not write in the course's.
PHRASING = {name: " ".join(NOTATION[name].values()).split() for name in ("leads", "qualifiers")}


def refusal(rejection: Rejected) -> NotRead:
    text = say(f"reading.{rejection.key}", **rejection.fields)
    outcome = Outcome(rejection.outcome)
    doubt = AnswerDoubt(Cause.UNREADABLE, rejection.key) if outcome is Outcome.UNREADABLE else None
    return NotRead(Verdict(outcome, 0.0, text, doubt))


class Kind(ABC):
    """A value, or a function."""

    #: What it asks of an answer by default: see `_marking.terms`.
    terms: Collection[str] = ()

    @abstractmethod
    def reader(self, target: Any) -> Reader:
        """For answers to this target. For None, it leaves the shape open."""

    def calls(self, target: Callable[[], Any]) -> str | None:
        """How an answer is captured: the plan on which it is called, or None to take it as it stands."""
        return None

    def read(self, captured: str, target: Any) -> Any:
        """What `compare` takes, from the text that `_answers.capture` made of an answer; or `NotRead`."""
        try:
            return self.read_node(load(captured), target)
        except Rejected as rejection:
            raise refusal(rejection) from None

    @abstractmethod
    def read_node(self, node: Any, target: Any) -> Any:
        """As `read`, from that text's JSON. It may also raise `Rejected`."""

    @abstractmethod
    def compare(self, value: Any, target: Any) -> Verdict:
        """`correct`, `partial`, `wrong` or `review`. A target of another shape gives `wrong`."""

    def other_readings(self, node: Any, value: Any, target: Any) -> Iterator[Reading]:
        """What else the answer may mean, for the rule of doubt. `value` is its plain reading, or None.

        It may stop by raising `Rejected` or `NotRead`.
        """
        return iter(())

    def readings_of(self, captured: str, value: Any, target: Any) -> Iterator[Reading]:
        with suppress(Rejected, NotRead):
            yield from self.other_readings(load(captured), value, target)

    def reconsider(
        self, verdict: Verdict, captured: str, value: Any, target: Any, credit: Callable[[Any], float]
    ) -> Verdict:
        """Apply the rule of doubt to the verdict on the plain reading. `credit` marks another reading."""
        node = None
        with suppress(Rejected):
            node = load(captured) if verdict.doubt else None
        return reconsidered(verdict, node, self.readings_of(captured, value, target), credit)

    def default_terms(self, targets: Sequence[Any]) -> tuple[str, ...]:
        """What to ask of answers to these references, though the author has not."""
        return ()

    def on_terms(self, terms: Collection[str]) -> Self:
        """A copy that asks for those, in its instruction too."""
        kind = copy.copy(self)
        kind.terms = terms
        return kind

    @abstractmethod
    def instruction(self, targets: Sequence[Any] = ()) -> Text:
        """The form and precision to ask for, as Markdown, with examples that suit the targets."""

    @abstractmethod
    def as_captured(self, target: Any) -> str:
        """The captured text of the least precise right answer."""


class ValueKind(Kind):
    """A kind whose answers and targets are each a `Value`, which later parts can follow through from."""

    #: Whether each entry is a quantity in a place of its own. Those of a set or a choice are not.
    by_entry: ClassVar[bool] = True
    #: The labels that students see, by the keys that they answer with.
    options: Mapping[str, Text] = {}
    #: Whether `slip` tells how a wrong answer stands to its target. Else `_marking.slips` does, by values.
    names_slips: ClassVar[bool] = False
    #: How the practice page asks for it: "text", "lines", "table", or for the options "radio" or "checkbox".
    #: "notebook" if it cannot be typed.
    control = "text"
    _context: Mapping[str, Any] = PHRASING

    def mark(self, answer: object, expected: object) -> Verdict:
        """Judge a value, as a student would hold it, against the expected one."""
        target, captured = self.target(expected), capture({"answer": answer}, "answer")
        try:
            value = self.read(captured, target)
            verdict = self.compare(value, target)
        except NotRead as failure:
            value, verdict = None, failure.verdict
        return self.reconsider(verdict, captured, value, target, lambda x: self.compare(x, target).credit)

    def within(self, context: Mapping[str, Any]) -> Self:
        """A copy that reads answers with a course's and a student's settings: see `Reader.context`."""
        kind = copy.copy(self)
        kind._context = context
        return kind

    def _reader(self, target: Value | None) -> Reader:
        reader: Reader = self.reader(target).but(**self._context)
        return reader

    def read(self, captured: str, target: Value | None) -> Value:
        value: Value = super().read(captured, target)
        return value

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        """Each of the few values that an unreadable answer shows. A kind adds its own readings to these."""
        if value is not None:
            return
        reader = self._reader(target)
        try:
            reader.read(node)
        except Rejected:
            with suppress(Rejected, NotRead):
                for seen in reader.sightings(node):
                    yield Reading("among_others", self._settle(seen, target))

    def _reread(self, key: str, node: Any, target: Value) -> Iterator[Reading]:
        """The reading of a rewritten answer, if it has one."""
        with suppress(Rejected, NotRead):
            yield Reading(key, self.read_node(node, target))

    def target(self, reference: object) -> Value:
        """The value of what an author's function returned. `ValueError` says why it has none."""
        try:
            return self._settle(self._read_reference(reference), None)
        except Rejected as rejection:
            problem = f"the expected value does not suit {type(self).__name__}. {refusal(rejection)}"
            raise ValueError(problem) from None
        except NotRead as failure:
            if failure.verdict is not UNDECIDED:
                raise ValueError(
                    f"the expected value does not suit {type(self).__name__}. {failure}"
                ) from None
            raise ValueError("the expected value is too hard to work out: simplify it.") from None

    def read_node(self, node: Any, target: Value | None) -> Value:
        return self._settle(self._reader(target).read(node), target)

    def _read_reference(self, reference: object) -> Value:
        return self.reader(None).read(describe(reference))

    def _settle(self, value: Value, target: Value | None) -> Value:
        """Finish what the reader began, with all that the grader has installed."""
        return value

    def accepts(self, value: Value, target: Value) -> bool:
        """Whether `compare` gives full credit. A kind may have a quicker way to tell."""
        return bool(self.compare(value, target))

    def slip(self, value: Value, target: Value) -> str | None:
        """An entry of the catalogue's `slips` section."""
        return None

    def essence(self, value: Value) -> Value:
        """The value without what no verdict depends on, to tell how it stands to another."""
        return value

    def meant(self, value: Value, target: Value) -> Value:
        """The exact answer that an accepted value stands for: the target, unless several are right."""
        return target

    @abstractmethod
    def argument(self, value: Value) -> Any:
        """The value as an author's function receives it."""

    def received(self, reference: object) -> Any:
        """What later functions receive, for what one of the author's returned."""
        return self.argument(self.target(reference))

    @abstractmethod
    def latex(self, value: Value, language: str) -> str:
        """The value as maths, without dollar signs."""

    def marked_latex(self, value: Value, target: Value, language: str) -> str:
        """A wrong answer as it is shown beside its verdict, where it may point to the fault."""
        return self.latex(value, language)

    def reference_latex(self, target: Value, language: str) -> str:
        return self.latex(target, language)

    @abstractmethod
    def written(self, target: Value) -> object:
        """A right answer in numbers, text and lists, rounded as far as the prompt allows."""

    def as_captured(self, target: Value) -> str:
        return capture({"answer": self.written(target)}, "answer")

    def precision(self) -> Text:
        """The part of the instruction that also holds for a function's results."""
        return Text()

    def roundings(self, value: Value) -> tuple[Value, ...]:
        """The value at each precision that people work in; unchanged where that would be too coarse."""
        return ()

    def advice(self, targets: list[Value]) -> str:
        """For the author, after the part's name: why the tolerance may not suit these answers."""
        return ""

    def in_domain(self, value: Value) -> bool:
        """Whether later parts may be followed through from this value."""
        return True
