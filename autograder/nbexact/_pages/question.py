"""A question as HTML, on any numbers: they need be in no pool."""

from dataclasses import dataclass

from markupsafe import Markup

from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._pages.markup import formula, markdown
from nbexact._pages.statements import Passage, Wording, data_latex, own_prompt


@dataclass(frozen=True)
class Question:
    """All that a student reads, figures and previews of data sets included. It has no hidden parameter."""

    statement: Markup
    #: The parameters other than data sets; empty if there are none.
    data: Markup
    prompts: dict[str, Markup]


def question(solved: Solved, parameters: Parameters, language: str) -> Question:
    """This runs the author's code, and an error in it is an `AuthorError`."""

    def html(passage: Passage) -> Markup:
        return markdown(passage.markdown, passage.images)

    return Question(
        html(Wording(solved, parameters, language).statement()),
        formula(data_latex(solved, parameters, language)),
        {
            name: html(own_prompt(solved, name, parameters, language, part.part.points))
            for name, part in solved.parts.items()
        },
    )
