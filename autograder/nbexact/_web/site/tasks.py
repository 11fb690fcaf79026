"""What the site asks of a worker process, about one student's variant of an exercise."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbexact._book.sitting import Typed
from nbexact._catalogue import LANGUAGES, in_dialect
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.choice import Choice
from nbexact._kinds.plot.kind import Plot
from nbexact._marking import tasks as marking
from nbexact._marking.typed import as_captured
from nbexact._notebooks.submission.outline import Field
from nbexact._pages.markup import markdown
from nbexact._pages.question import ShownExercise
from nbexact._pages.templating import Templates
from nbexact._records import PartRecord
from nbexact._student.code import CODES
from nbexact._web.exercise import verdicts
from nbexact._web.exercise.data_files import data_files
from nbexact._web.exercise.readings import readings


@dataclass(frozen=True)
class Variant:
    root: Path
    frozen: Path
    exercise: str
    position: int
    #: The programming language of its notebook.
    dialect: str

    def sheet(self, language: str) -> Worksheet:
        return marking.sheet_of(self.root, self.frozen, self.exercise, self.position, language)


@dataclass(frozen=True)
class PartFacts:
    """What the server must know of a part, without the exercise's code."""

    is_code: bool
    #: One of a few options, which a second try would give away.
    is_choice: bool
    #: The earlier parts that its reference takes, directly or not.
    uses: tuple[str, ...]


@dataclass(frozen=True)
class Drawn:
    html: str
    parts: dict[str, PartFacts]


def ready() -> None:
    """Calling this has a worker import all that it needs."""


def drawn(variant: Variant, language: str, fields: tuple[Field, ...]) -> Drawn:
    sheet = variant.sheet(language)
    solved, facts, starters = sheet.solved, dict[str, PartFacts](), {}
    for name, part in solved.parts.items():
        direct = [each for each in part.reference.arguments if each in facts]
        used = {*direct, *(further for each in direct for further in facts[each].uses)}
        is_code = name not in solved.value_parts or isinstance(part.kind, Plot)
        is_choice = isinstance(part.kind, Choice)
        facts[name] = PartFacts(is_code, is_choice, tuple(each for each in facts if each in used))
        if is_code:
            starters[name] = part.blank(CODES[variant.dialect])
    values = {
        "exercise": ShownExercise(solved, sheet.parameters, language),
        "fields": {field.part: field for field in fields},
        "starters": starters,
    }
    return Drawn(
        in_dialect("browser", lambda: Templates(__file__).render("exercise", language, **values)), facts
    )


def data(variant: Variant, language: str) -> dict[str, str]:
    sheet = variant.sheet(language)
    return data_files(sheet.solved, sheet.parameters)


def preview(variant: Variant, language: str, answers: Mapping[str, Typed]) -> dict[str, dict[str, str]]:
    sheet = variant.sheet(language)
    return in_dialect("browser", readings, sheet, _captured(sheet, answers), language)


def mark(variant: Variant, language: str, answers: Mapping[str, Typed]) -> dict[str, PartRecord]:
    """For answers among which there is no code."""
    where = (variant.root, variant.frozen, variant.exercise, variant.position, language, "")
    return in_dialect("browser", marking.mark, *where, _captured(variant.sheet(language), answers))


def shown(variant: Variant, language: str, records: Mapping[str, PartRecord]) -> dict[str, dict[str, Any]]:
    """By part, then by language."""
    sheet = variant.sheet(language)

    def in_each(record: PartRecord) -> dict[str, Any]:
        return {each: in_dialect("browser", verdicts.for_page, sheet, record, each) for each in LANGUAGES}

    return {name: in_each(record) for name, record in records.items()}


def _captured(sheet: Worksheet, answers: Mapping[str, Typed]) -> dict[str, str]:
    parts = sheet.solved.value_parts
    return {
        name: as_captured(each, parts[name].kind.control) for name, each in answers.items() if name in parts
    }


def written(text: str, language: str) -> dict[str, str]:
    return {"html": markdown(text, language=language)}
