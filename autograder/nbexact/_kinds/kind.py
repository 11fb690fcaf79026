"""What every kind of answer does. Only `mark` is public.

A *value* is an answer in the form that references receive: a sympy number or expression, an
immutable sympy matrix (a column for a vector), or a frozenset. Values are hashable. A *target* is
the value of a reference.
"""

from abc import ABC, abstractmethod
from typing import Any

from nbexact._catalogue import Text
from nbexact._kinds.verdict import Verdict


class Kind(ABC):
    def mark(self, answer: object, expected: object) -> Verdict:
        """Judge a value, as a student would hold it, against the expected one."""
        raise NotImplementedError

    @abstractmethod
    def _target(self, reference: object) -> Any:
        """The value of what an author's function returned. `ValueError` says why it has none."""

    @abstractmethod
    def _read(self, captured: str, target: Any) -> Any:
        """The value of the text that `_plain.capture` made of an answer, or `NotRead`."""

    @abstractmethod
    def _compare(self, value: Any, target: Any) -> Verdict:
        """`correct`, `partial`, `wrong` or `review`. A target of another shape gives `wrong`."""

    @abstractmethod
    def _spec(self, target: Any) -> dict[str, Any]:
        """What the check cell needs to tell whether an answer is readable. It gives no answer away."""

    @abstractmethod
    def _instruction(self) -> Text:
        """The form and precision to ask for in the prompt, as Markdown."""

    @abstractmethod
    def _latex(self, value: Any, language: str) -> str:
        """The value as maths, without dollar signs."""

    @abstractmethod
    def _written(self, target: Any) -> object:
        """A right answer in built-in types, rounded as far as the prompt allows; its repr is Python."""

    def _in_domain(self, value: Any) -> bool:
        """Whether later parts may be followed through from this value."""
        return True
