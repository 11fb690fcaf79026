"""One variant as a student will see it, with all that its author wrote for marking it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from nbexact._catalogue import Text, say
from nbexact._errors import CourseError
from nbexact._exercise.errors import suggestion
from nbexact._exercise.loader import Solved, SolvedPart, ValuePart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.pool import SUFFIX, read_draws
from nbexact._exercise.variant import Worksheet
from nbexact._exercise.worked import worked
from nbexact._marking.audit import draw_pool
from nbexact._marking.terms import likely_terms, on_terms
from nbexact._notebooks.nbgrader.course import Course
from nbexact._pages.figures import draw
from nbexact._pages.question import ShownExercise
from nbexact._pages.templating import Templates
from nbexact._student import python


@dataclass(frozen=True)
class _Mistake:
    name: str
    hint: Text
    #: LaTeX; None for a function, which has no one value.
    values: list[str] | None


@dataclass(frozen=True)
class _Part:
    name: str
    points: float
    mistakes: list[_Mistake]
    #: LaTeX; empty for a function.
    reference: str = ""
    #: The reference again, from which a plot is drawn.
    captured: str = ""
    #: The stub that students get for a function.
    code: str = ""
    conditions: Sequence[tuple[str, Text]] = ()


def choose_variant(
    course: Course, loaded: Solved, variant: str | None, assignment: str | None
) -> tuple[Solved, Parameters, Text]:
    """Once an exercise is released, a number is a position in its frozen pool, as in the class report.

    With no choice it is a fresh draw, which follows the author's edits. The exercise comes back on its terms.
    """
    solved = on_terms(loaded, likely_terms(loaded))
    if variant is not None and variant in solved.variants:
        return solved, solved.variants[variant], Text()
    if variant is not None and not variant.isdecimal():
        raise CourseError(f"{solved.name} has no variant {variant}. {suggestion(variant, solved.variants)}")
    if variant is None and assignment is None:
        return solved, draw_pool(solved, 1, "0").variants[0], Text()
    pools = {
        f"{name}/{path.name.removesuffix(SUFFIX)}": found[solved.name]
        for name in course.assignments()
        for path, found in read_draws(course.source(name)).items()
        if solved.name in found
    }
    chosen = [place for place in pools if assignment in (None, place, place.partition("/")[0])]
    if len(chosen) > 1 or (assignment and not chosen):
        places = ", ".join(pools) or "no assignment"
        raise CourseError(f"{solved.name} is released in {places}. Name one with --assignment.")
    if not chosen:
        return solved, draw_pool(solved, 1, str(variant)).variants[0], say("feedback.preview_drawn")
    variants, number = pools[chosen[0]].variants, int((variant or "0")[:100])
    if number >= len(variants):
        raise CourseError(f"In {chosen[0]}, the variants of {solved.name} are 0 to {len(variants) - 1}.")
    origin = say("feedback.preview_released", variant=number, notebook=chosen[0])
    return on_terms(loaded, pools[chosen[0]].terms), variants[number], origin


def preview_page(solved: Solved, parameters: Parameters, language: str, origin: Text = Text()) -> str:
    """`origin` says which variant it is. An error in the author's code is an `AuthorError`."""
    sheet = Worksheet(solved, parameters)
    right = {name: sheet.target(name) for name in solved.value_parts}
    return Templates(__file__).render(
        "preview",
        language,
        name=solved.name,
        origin=origin,
        exercise=ShownExercise(solved, parameters, language),
        parts=[_part(sheet, part, language) for part in solved.parts.values()],
        figure=draw(sheet, right, language),
        worked=worked(sheet, language),
    )


def _part(sheet: Worksheet, part: SolvedPart, language: str) -> _Part:
    conditions = [(rule.name, rule.hint) for rule in part.conditions]
    if not isinstance(part, ValuePart):
        mistakes = [_Mistake(rule.name, rule.hint, None) for rule in part.mistakes]
        return _Part(part.name, part.part.points, mistakes, code=part.blank(python), conditions=conditions)
    latex = partial(part.kind.reference_latex, language=language)
    mistakes = [_Mistake(r.name, r.hint, [*map(latex, sheet.values(part, r))]) for r in part.mistakes]
    target = sheet.target(part.name)
    captured = part.kind.as_captured(target)
    return _Part(part.name, part.part.points, mistakes, latex(target), captured, conditions=conditions)
