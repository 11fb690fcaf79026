"""An exercise and its questions as one student reads them. `question.html` puts them on a page."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from nbexact._catalogue import Text
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.match import Match
from nbexact._kinds.options import WithOptions
from nbexact._pages.statements import Passage, Wording, around_prompt
from nbexact._student import helper, python


@dataclass(frozen=True)
class ShownQuestion:
    """A part that is answered on the page."""

    name: str
    prompt: Passage
    #: The kind's own, or "notebook" for a function, which cannot be typed.
    control: str
    #: Markdown: the form and the precision that are asked for.
    instruction: str = ""
    options: dict[str, Text] = field(default_factory=dict)
    #: What the options are to be matched to. The answer is a list of keys, in this order.
    items: dict[str, Text] = field(default_factory=dict)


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

    def questions(self) -> list[ShownQuestion]:
        return [self._question(part) for part in self._solved.parts]

    def _question(self, part: str) -> ShownQuestion:
        prompt = self._wording.prompt(part, "", [])
        if part not in self._solved.value_parts:
            return ShownQuestion(part, prompt, "notebook")
        kind = self._sheet.kind(part)
        instruction = kind.instruction([self._sheet.target(part)])[self._language]
        # The options get controls in place of their list, and in a field an example needs no quotes.
        first_line = instruction.partition("\n")[0].replace('"', "")
        options = kind.offered() if isinstance(kind, WithOptions) else {}
        items = kind.items if isinstance(kind, Match) else {}
        return ShownQuestion(part, prompt, kind.control, first_line, options, items)
