"""One variant as the page shows it: the statement, a field for each part, its data sets and its solution."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from markupsafe import Markup

from nbexact._catalogue import Text, say
from nbexact._exercise.datasets import ARRAY, FRAME
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._pages.markup import markdown
from nbexact._pages.statements import Passage, Wording, data_latex
from nbexact._pages.templating import Templates


@dataclass(frozen=True)
class _Field:
    name: str
    prompt: Markup
    #: The kind's own, or "notebook" for a function, which cannot be typed.
    control: str
    #: Markdown.
    instruction: str = ""
    options: dict[str, Text] = field(default_factory=dict)


def html(solved: Solved, parameters: Parameters, language: str) -> str:
    wording, sheet = Wording(solved, parameters, language), Worksheet(solved, parameters)

    def shown(passage: Passage) -> Markup:
        return markdown(passage.markdown, passage.images, language=language)

    def field_of(name: str) -> _Field:
        prompt = shown(wording.prompt(name, "", []))
        if name not in solved.value_parts:
            return _Field(name, prompt, "notebook")
        kind, target = solved.value_parts[name].kind, sheet.target(name)
        # In a field, an example needs no quotes. The options get controls, in place of their list.
        instruction = kind.instruction([target])[language].partition("\n")[0].replace('"', "")
        return _Field(name, prompt, kind.control, instruction, {**kind.options})

    statement = wording.statement()
    # The page has the title as its own heading.
    untitled = re.sub(r"\A#.*\n?", "", statement.markdown)
    return Templates(__file__).render(
        "sheet",
        language,
        statement=shown(Passage(untitled, statement.images)),
        title=statement.markdown.removesuffix(untitled).strip("# \n") or solved.name,
        data=data_latex(solved, parameters, language),
        data_sets=[name for name in solved.datasets if name not in solved.hidden],
        fields=[field_of(name) for name in solved.parts],
    )


def data_files(solved: Solved, parameters: Parameters) -> dict[str, str]:
    """Each data set that students get, as CSV."""

    def text(stored: dict) -> str:
        if FRAME in stored:
            rows = [list(stored[FRAME]), *zip(*stored[FRAME].values(), strict=True)]
        else:
            rows = [row if isinstance(row, list) else [row] for row in stored[ARRAY]]
        csv.writer(file := io.StringIO()).writerows(rows)
        return file.getvalue()

    return {name: text(parameters[name]) for name in solved.datasets if name not in solved.hidden}


def solution(sheet: Worksheet, worked: Markup, language: str, withheld: Collection[str]) -> str:
    parts = sheet.solved.value_parts
    answers = {number: parts[name] for number, name in enumerate(sheet.solved.parts, 1) if name in parts}

    def shown(number: int) -> str:
        """As Markdown."""
        if answers[number].name in withheld:
            return f"*{say('practice.in_homework')[language]}*"
        kind, target = answers[number].kind, sheet.target(answers[number].name)
        labels = [label[language] for key, label in kind.options.items() if ("key", key) in target.entries]
        return "\n\n".join(labels) or rf"$\displaystyle {kind.reference_latex(target, language)}$"

    return Templates(__file__).render(
        "solution", language, worked=worked, answers={number: shown(number) for number in answers}
    )
