"""What a programming language must be able to write for students to answer in it."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, Protocol

from nbexact._student import python, r


class StudentCode(Protocol):
    """Each method gives the source of a cell. `_student.python` and `_student.r` are these."""

    def setup(self, entries: Mapping[str, Any], language: str) -> str:
        """Define what the data and check cells call. `entries` holds each exercise's pool and readers."""

    def identity(self, student: str | None, language: str) -> str: ...

    def data(self, exercise: str, names: Sequence[str], language: str) -> str: ...

    def prompt(self, exercise: str, part: str, language: str) -> str:
        """In place of a Markdown cell, for a prompt that differs by student."""

    def check(self, exercise: str, part: str) -> str: ...

    def blank_value(self, part: str) -> str: ...

    def blank_function(self, part: str, inputs: Sequence[str]) -> str: ...

    def assign(self, values: Mapping[str, object]) -> str:
        """Right answers, or the numbers that the grader puts in place of a data cell."""

    def solved_function(
        self, part: str, inputs: Sequence[str] | None, solution: ModuleType, arguments: Mapping[str, object]
    ) -> str:
        """A right function. `arguments` holds what its reference takes: parameters, and None for inputs.

        Without `inputs`, it is the reference as it stands, for a driver to use.
        """

    def mended_function(self, part: str, solved: str) -> str:
        """Binds the part's name, and no other, to what `solved_function` wrote. Empty if that is a blank."""

    def stand_in(self, variants: Mapping[str, Mapping[str, object]]) -> str:
        """What the grader runs in place of the set-up cell."""


#: By dialect.
CODES: dict[str, StudentCode] = {"python": python, "r": r}


def dialect_of(metadata: Mapping[str, Any]) -> str:
    """The language of a notebook's kernel, in lower case."""
    kernel = metadata.get("kernelspec", {})
    return str(kernel.get("language") or ("r" if kernel.get("name") == "ir" else "python")).lower()
