"""What the site asks of a worker process, about one student's variant of an exercise."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbexact._book.sitting import Typed
from nbexact._catalogue import LANGUAGES, in_dialect
from nbexact._digests import digest
from nbexact._exercise.files import FOLDERS
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.choice import Choice
from nbexact._kinds.plot.kind import Plot
from nbexact._kinds.verdict import NotRead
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
    #: Whether it, or one of those, is code.
    needs_a_run: bool


@dataclass(frozen=True)
class Drawn:
    html: str
    parts: dict[str, PartFacts]
    #: A digest of the exercise's two files, and of the helpers beside them.
    edition: str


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
        uses = tuple(each for each in facts if each in used)
        facts[name] = PartFacts(
            is_code, is_choice, uses, is_code or any(facts[each].is_code for each in uses)
        )
        if is_code:
            starters[name] = part.blank(CODES[variant.dialect])
    values = {
        "exercise": ShownExercise(solved, sheet.parameters, language),
        "fields": {field.part: field for field in fields},
        "starters": starters,
    }
    html = in_dialect("browser", lambda: Templates(__file__).render("exercise", language, **values))
    patterns = (f"{folder}/{name}.py" for folder in FOLDERS for name in (variant.exercise, "_*"))
    return Drawn(
        html, facts, digest((), sorted(path for each in patterns for path in variant.root.glob(each)))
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


def told(
    variant: Variant, language: str, records: Mapping[str, PartRecord], answers: Mapping[str, Typed]
) -> dict[str, PartRecord]:
    """The verdicts on these answers as a check gives them.

    Text that cannot be read costs no try, so its verdict must not show whether a guess in it is right.
    """
    sheet = variant.sheet(language)
    found = {name: records[name].unattended() for name in answers}
    for name, captured in _captured(sheet, answers).items():
        if (found[name].cause or "").startswith("other_reading") and not isinstance(sheet.kind(name), Plot):
            try:
                in_dialect("browser", sheet.reading(name).read, captured, sheet.target(name))
            except NotRead as refusal:
                found[name] = PartRecord(name, "unreadable", message=refusal.verdict.text)
    return found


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
