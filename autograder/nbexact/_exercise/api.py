"""What an author writes: an exercise and its parts, and the decorators of its solution."""

import keyword
import random
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, Literal

from nbexact._catalogue import LANGUAGES, Text
from nbexact._exercise.factorisation import Factorisation
from nbexact._kinds.kind import Kind
from nbexact._kinds.options import WithOptions

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]
RoleName = Literal["mistake", "also", "condition", "requirement"]
#: Names that a solution file gives another meaning.
RESERVED = ("worked", "figure", "ax", "language", "rng")
_ORDER = "order_of_options"


def check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise ValueError(f"{name!r} cannot name {what}: use letters, digits and _, starting with a letter.")
    if keyword.iskeyword(name) or name in RESERVED:
        raise ValueError(f"{name!r} cannot name {what}, as it is a reserved word: choose another name.")


def _text(texts: Mapping[str, str], what: str, optional: bool = False) -> Text:
    if unknown := [code for code in texts if code not in LANGUAGES]:
        raise TypeError(f"{what} takes no {unknown[0]}=. The languages are: {', '.join(LANGUAGES)}.")
    if not (all(isinstance(text, str) for text in texts.values()) and (optional or any(texts.values()))):
        raise ValueError(f'{what} has no text: give en="..." or fr="...", or both.')
    for text in texts.values():
        _refuse_controls(text, what)
    return Text({code: cleandoc(texts.get(code, "")).strip() for code in LANGUAGES})


def _refuse_controls(text: str, what: str) -> None:
    if control := re.search(r"[\a\b\f\v\r]|\t(?=[a-z])", text):
        escape = "\\" + "abfvrt"["\a\b\f\v\r\t".index(control[0])]
        raise ValueError(f'{what} holds {escape}, which Python reads as a control character: write r"...".')


def translate(language: str, /, **texts: str) -> str:
    """The one of `texts` that a reader of `language` gets, for a label in a figure."""
    return _text(texts, "translate()")[language]


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    kind: Kind
    prompt: Text
    points: float
    follow_through: float
    letters: bool
    line: int


def _draw_nothing(rng: random.Random) -> Mapping[str, Any]:
    return {}


def _draw_order(rng: random.Random) -> Mapping[str, Any]:
    """An exercise that has no numbers still needs variants, for each to have its own order of options."""
    return {_ORDER: rng.randrange(10**9)}


class Exercise:
    """A statement, a way to draw its numbers, and the parts added with `ask`.

    `draw(rng)` returns the parameters as a dict. `variants` gives names to fixed sets of them, and
    `symbols` gives the LaTeX under which a parameter is shown. Students never get the parameters that
    `hidden` names, and those in `arrays` are data sets: numpy arrays, not lists. Here and below, a text
    is given by language: `en=`, `fr=`.
    """

    def __init__(
        self,
        draw: Callable[[random.Random], Mapping[str, Any]] | None = None,
        *,
        variants: Mapping[str, Mapping[str, Any]] | None = None,
        symbols: Mapping[str, str] | None = None,
        hidden: Sequence[str] = (),
        arrays: Sequence[str] = (),
        **statement: str,
    ) -> None:
        if draw is not None and not callable(draw):
            raise TypeError("the first argument is the function that draws the numbers: Exercise(draw, ...).")
        self._draw = draw or _draw_nothing
        self._statement = _text(statement, "the exercise")
        self._variants = dict(variants or {})
        self._symbols = dict(symbols or {})
        self._hidden, self._arrays = ([x] if isinstance(x, str) else list(x) for x in (hidden, arrays))
        self._fields: dict[str, Function | None] = {}
        self._plots: list[tuple[Function, str | None, Text]] = []
        self._parts: dict[str, Part] = {}
        self._assumptions: list[tuple[Function, str]] = []
        self._factorisations: list[Factorisation] = []
        self._line = sys._getframe(1).f_lineno

    def assume(self, test: Function, message: str) -> None:
        """Turn down parameters that fail `test`, which names those it needs. `message` says what to give."""
        if not callable(test) or not isinstance(message, str):
            raise TypeError('write a function and a message: assume(lambda n: n > 0, "give n above zero.").')
        self._assumptions.append((test, message))

    def require(self, equation: str, /, **properties: str) -> None:
        """Tie matrices together: `require("P A = L U", P="permutation", U="upper triangular")`.

        Each part in the equation is then right exactly when it has its properties and the equation holds.
        """
        self._factorisations.append(Factorisation(equation, properties, sys._getframe(1).f_lineno))

    def show(self, *parameters: str, **functions: Function) -> None:
        """Have `{{name}}`, in the statement and the prompts, replaced by each student's own value.

        A name is that of a parameter, or is given a function of the parameters that it names.
        """
        if not all(isinstance(name, str) for name in parameters) or not all(
            map(callable, functions.values())
        ):
            raise TypeError(
                'give names in quotes, and functions by keyword: show("a", total=lambda a, b: a + b).'
            )
        for name in [*parameters, *functions]:
            check_name(name, "a field")
        self._fields |= dict.fromkeys(parameters) | functions

    def plot(self, function: Function, *, part: str | None = None, **alternative: str) -> None:
        """Put a figure under the statement, or a part's prompt. `function` takes `ax` and parameters.

        The text stands in for the figure, for those who cannot see it.
        """
        if not callable(function):
            raise TypeError('write a function and a description: plot(boxes, en="Two box plots.").')
        self._plots.append((function, part, _text(alternative, "the figure's description")))

    def ask(
        self,
        name: str,
        kind: Kind,
        *,
        points: float = 1,
        follow_through: float = 1,
        letters: bool = True,
        **prompt: str,
    ) -> None:
        """Add a part. `follow_through` is the credit for carrying an earlier slip on correctly.

        An answer may hold the parameters' letters, which stand for the student's numbers, unless
        `letters` is false.
        """
        check_name(name, "a part")
        if name in self._parts:
            raise ValueError(f"the part {name!r} is asked twice: rename one of them.")
        if not isinstance(kind, Kind):
            raise TypeError(
                f"the part {name!r} needs a kind, such as Number() or Vector(), with its brackets."
            )
        if isinstance(kind, WithOptions) and kind.shuffled and self._draw is _draw_nothing:
            self._draw, self._hidden = _draw_order, [_ORDER]
        if not 0 <= points < float("inf"):
            raise ValueError(f"the part {name!r} has points={points}: give a number, 0 or more.")
        if not 0 <= follow_through <= 1:
            raise ValueError(f"the part {name!r} has follow_through={follow_through}: give 0 to 1.")
        text = _text(prompt, f"the part {name!r}")
        line = sys._getframe(1).f_lineno
        self._parts[name] = Part(name, kind, text, points, follow_through, letters, line)


@dataclass(frozen=True)
class Role:
    """What a decorated function of a solution is to a part."""

    role: RoleName
    part: str
    name: str
    hint: Text
    #: The part was given in a list.
    listed: bool
    #: In place of the decorated function, where that is the reference itself.
    test: Function | None = None


def attached(function: object, attribute: str) -> list[Any]:
    """What decorators put on it, from the bottom one up. A class inherits none of this."""
    return list(getattr(function, "__dict__", {}).get(attribute, ()))


def _append(function: object, attribute: str, items: Sequence[object]) -> None:
    setattr(function, attribute, [*attached(function, attribute), *items])


def _decorator(
    role: RoleName,
    reference: Function | Sequence[Function],
    hint: Text,
    name: str | None = None,
) -> Decorator:
    listed = isinstance(reference, Sequence) and role != "also"
    references: Any = reference if listed else [reference]
    if not references or not all(map(callable, references)):
        raise TypeError(f"@{role} takes the part's reference function, without quotes: @{role}(slope).")

    def attach(function: Function) -> Function:
        new = [Role(role, each.__name__, name or function.__name__, hint, listed) for each in references]
        _append(function, "_roles", new)
        return function

    return attach


def mistake(
    reference: Function | Sequence[Function], *, like: Function | None = None, **hint: str
) -> Decorator:
    """Name a wrong answer to a part, with its hint. The function returns None where it does not apply.

    It may `yield` several forms of the mistake instead. For a list of parts, it takes the right `answer`
    to each in turn, or returns a dict of what the mistake changes: parameters, or parts.
    `like` says that this is an earlier part's mistake made again, which then costs only once.
    """
    text = _text(hint, "the mistake's hint", optional=like is not None)
    if like is None:
        return _decorator("mistake", reference, text)
    first = next((role for role in attached(like, "_roles") if role.role == "mistake"), None)
    if first is None:
        raise TypeError("like= takes a function that is itself decorated with @mistake.")
    return _decorator("mistake", reference, text or first.hint, first.name)


def also(reference: Function) -> Decorator:
    """Give another way to a part from earlier ones, for follow-through.

    The function returns None where it does not apply, and may `yield` several values instead.
    """
    return _decorator("also", reference, Text())


def condition(reference: Function | Sequence[Function], **hint: str) -> Decorator:
    """State a property of a part whose answer is not unique. An answer that has them all is right.

    For a list of parts, the function takes the student's `answer` to each in turn. For a `Function`,
    it takes a case's inputs and the `result`.
    """
    return _decorator("condition", reference, _text(hint, "the condition's hint"))


def requirement(reference: Function | Sequence[Function], **hint: str) -> Decorator:
    """A condition that every answer must meet, even one that equals the reference.

    It may take later parts too, so that with a list of parts it ties them together. An answer
    that fails it gives no automatic follow-through.
    """
    return _decorator("requirement", reference, _text(hint, "the requirement's hint"))


def explain(formula: str = "", /, **text: str) -> Decorator:
    """Make a function a step of the worked solution: the text, then `formula = ` its value."""
    if not isinstance(formula, str):
        raise TypeError('@explain takes LaTeX and a text, in brackets: @explain("a + b", en="Add them.").')
    _refuse_controls(formula, "the formula")
    step = (formula, _text(text, "@explain", optional=True))

    def attach(function: Function) -> Function:
        _append(function, "_steps", [step])
        return function

    return attach
