"""One variant as the page shows it: the statement, a field for each part, and its solution."""

from collections.abc import Collection

from markupsafe import Markup

from nbexact._catalogue import say
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.options import WithOptions
from nbexact._pages.question import ShownExercise
from nbexact._pages.templating import Templates


def html(solved: Solved, parameters: Parameters, language: str) -> str:
    exercise = ShownExercise(solved, parameters, language)
    return Templates(__file__).render("sheet", language, exercise=exercise, varies=bool(solved.parameters))


def solution(sheet: Worksheet, worked: Markup, language: str, withheld: Collection[str], part: str) -> str:
    """Of this part, or with none of the whole exercise."""
    parts = sheet.solved.value_parts
    answers = {number: parts[name] for number, name in enumerate(sheet.solved.parts, 1) if name in parts}

    def shown(number: int) -> str:
        """As Markdown."""
        if answers[number].name in withheld:
            return f"*{say('practice.in_homework')[language]}*"
        kind, target = sheet.kind(answers[number].name), sheet.target(answers[number].name)
        labels = kind.in_words(target)[language] if isinstance(kind, WithOptions) else ""
        return labels or rf"$\displaystyle {kind.reference_latex(target, language)}$"

    wanted = {number: shown(number) for number, each in answers.items() if part in ("", each.name)}
    return Templates(__file__).render("solution", language, worked=worked, answers=wanted, is_whole=not part)
