"""How typed answers read, with nothing of whether they are right."""

from collections.abc import Mapping

from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import NotRead
from nbexact._pages.markup import formula


def readings(sheet: Worksheet, answers: Mapping[str, str], language: str) -> dict[str, dict[str, str]]:
    """By part: the answer as `html`, or else the `text` that says why it cannot be read."""

    def shown(name: str) -> dict[str, str]:
        kind = sheet.reading(name)
        try:
            return {"html": formula(kind.latex(kind.read(answers[name], sheet.target(name)), language))}
        except NotRead as failure:
            return {"text": failure.verdict.text[language] if failure.verdict.outcome == "unreadable" else ""}

    return {name: shown(name) for name in answers if name in sheet.solved.value_parts}
