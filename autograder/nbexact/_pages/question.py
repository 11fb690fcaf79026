"""An exercise and its questions as one student reads them. `question.html` puts them on a page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from nbexact._catalogue import NOTATION, Text, in_dialect, localised, say
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.formula.kind import Formula
from nbexact._kinds.match import Match
from nbexact._kinds.numeric import Matrix
from nbexact._kinds.options import WithOptions
from nbexact._pages.statements import Passage, Wording, around_prompt
from nbexact._student import helper, python

#: A matrix with more rows or columns is computed and pasted, not typed.
_LARGEST_GRID = 6


@dataclass(frozen=True)
class ShownQuestion:
    """A part that is answered on the page."""

    name: str
    prompt: Passage
    #: The kind's own, or for a function or a plot "code", or "notebook" where code cannot be run.
    control: str
    #: Markdown: the form and the precision that are asked for.
    instruction: str = ""
    options: dict[str, Text] = field(default_factory=dict)
    #: What the options are to be matched to. The answer is a list of keys, in this order.
    items: dict[str, Text] = field(default_factory=dict)
    #: The rows and columns of a matrix that is typed in a grid.
    grid: tuple[int, ...] = ()
    #: Those of a formula, which get keys.
    variables: tuple[str, ...] = ()
    #: What a field for code starts with.
    starter: str = ""


class ShownExercise:
    """On any numbers, which need be in no pool. No hidden parameter is shown.

    Each piece runs the author's code when it is asked for, and an error there is an `AuthorError`.
    """

    def __init__(self, solved: Solved, parameters: Parameters, language: str) -> None:
        self._solved, self._parameters, self._language = solved, parameters, language
        self._sheet = Worksheet(solved, parameters)
        self._wording = Wording(solved, parameters, language)

    @cached_property
    def statement(self) -> Passage:
        """With its figures, and previews of the data sets."""
        return self._wording.statement()

    @property
    def untitled(self) -> Passage:
        """The statement, for a page that has the title as its own heading."""
        return replace(self.statement, markdown=re.sub(r"\A#.*\n?", "", self.statement.markdown))

    @property
    def title(self) -> str:
        return self.statement.markdown.removesuffix(self.untitled.markdown).strip("# \n") or self._solved.name

    @property
    def data(self) -> str:
        """The parameters other than data sets, as LaTeX."""
        solved = self._solved
        given = {name: value for name, value in self._parameters.items() if name not in solved.hidden}
        return r" \qquad ".join(
            helper.parameters_latex(given, dict(solved.symbols), python.words(self._language))
        )

    @property
    def data_sets(self) -> list[str]:
        return [name for name in self._solved.datasets if name not in self._solved.hidden]

    def notebook_prompt(self, part: str, points: float | None = None) -> Passage:
        """The prompt as a notebook has it: numbered, with its instruction and the variable to set."""
        before, after = around_prompt(self._solved, part, self._language, points, [self._sheet])
        return self._wording.prompt(part, before, after)

    def site_prompt(self, part: str) -> Passage:
        """The same for a value that was typed on the site, where there is no variable to set."""
        before, after = in_dialect(
            "browser", around_prompt, self._solved, part, self._language, None, [self._sheet]
        )
        return self._wording.prompt(part, before, after[:1])

    def questions(self, starters: Mapping[str, str] = {}) -> list[ShownQuestion]:
        """The parts that have `starters` are answered with code."""
        return [
            self._code_question(part, starters[part]) if part in starters else self._question(part)
            for part in self._solved.parts
        ]

    def _localised(self, example: str) -> str:
        """Unlike code, a field takes decimal commas, and then semicolons between entries."""
        if NOTATION["decimal"][self._language] != ",":
            return example
        return localised(example.replace(", ", "; "), self._language)

    def _code_question(self, part: str, starter: str) -> ShownQuestion:
        _, after = around_prompt(self._solved, part, self._language, None, [self._sheet])
        prompt = self._wording.prompt(part, "", [])
        return ShownQuestion(part, prompt, "code", " ".join(after), starter=starter)

    def _question(self, part: str) -> ShownQuestion:
        prompt = self._wording.prompt(part, "", [])
        if part not in self._solved.value_parts:
            return ShownQuestion(part, prompt, "notebook")
        kind = self._sheet.kind(part)
        instruction = kind.instruction([self._sheet.target(part)])[self._language]
        # The options get controls in place of their list, and in a field an example needs no quotes.
        first_line = instruction.partition("\n")[0].replace('"', "")
        first_line = re.sub(r"`[^`]*\d\.\d[^`]*`", lambda example: self._localised(example[0]), first_line)
        options = kind.offered() if isinstance(kind, WithOptions) else {}
        items = kind.items if isinstance(kind, Match) else {}
        # A matrix of the wrong shape is told the right one, at no cost, so its shape is no secret.
        shape = tuple(self._sheet.target(part).shape) if isinstance(kind, Matrix) else ()
        grid = shape if shape and max(shape) <= _LARGEST_GRID else ()
        if grid:
            as_list, as_grid = (say(key)[self._language] for key in ("kinds.ask_matrix", "typing.ask_grid"))
            first_line = first_line.replace(as_list, as_grid)
        variables = tuple(kind.names) if isinstance(kind, Formula) else ()
        return ShownQuestion(part, prompt, kind.control, first_line, options, items, grid, variables)
