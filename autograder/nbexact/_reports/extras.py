"""What a feedback page needs from an exercise's own code. This runs in a worker process."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from nbexact._errors import AuthorError, CourseError
from nbexact._exercise.pool import read_frozen
from nbexact._marking.time_limit import OutOfTime, time_bound
from nbexact._pages.advice import positions
from nbexact._records import ExerciseRecord
from nbexact._student import layout

if TYPE_CHECKING:
    from nbexact._exercise.loader import Solved


@dataclass(frozen=True)
class Extras:
    #: The student's numbers, as LaTeX.
    data: str = ""
    #: The Markdown of each statement or prompt that is the student's own, by grade id, and its attachments.
    texts: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    #: By part, the width of a reference of which some entries were missed.
    columns: dict[str, int] = field(default_factory=dict)
    #: A data URL.
    figure: str = ""
    #: Markdown.
    worked: str = ""
    problems: tuple[str, ...] = ()
    #: The code ran into its time bound, or ended its process.
    stuck: bool = False


@cache
def _as_asked(root: Path, frozen: Path, exercise: str) -> "Solved":
    """On the terms that its prompts stated, unless the frozen file can no longer tell."""
    from nbexact._exercise.loader import load_once
    from nbexact._marking.terms import on_terms

    solved = load_once(root, exercise)
    with suppress(CourseError, KeyError):
        return on_terms(solved, read_frozen(frozen)[exercise].terms)
    return solved


def extras(
    root: Path,
    frozen: Path,
    exercise: ExerciseRecord,
    language: str,
    solutions: bool,
    typed: Collection[str] = (),
) -> Extras:
    """`typed` are the grade ids of the answer cells whose value was typed on the site."""
    # Imported here, as the process that asks has no use for sympy or matplotlib.
    from nbexact._exercise.errors import explain
    from nbexact._exercise.variant import Worksheet
    from nbexact._exercise.worked import worked
    from nbexact._pages.figures import draw
    from nbexact._pages.question import ShownExercise
    from nbexact._pages.statements import varies

    try:
        solved = _as_asked(root, frozen, exercise.name)
    except AuthorError as error:
        return Extras(problems=(str(error),))
    sheet = Worksheet(solved, exercise.parameters, language)
    shown = ShownExercise(solved, exercise.parameters, language)
    failures: dict[str, BaseException] = {}

    def bounded(what: str, make: Callable[[], str]) -> str:
        try:
            with time_bound():
                return make()
        except (Exception, OutOfTime, SystemExit) as error:
            failures[what] = error
            return ""

    def figure() -> str:
        drawn = (part for part in exercise.parts if solved.figure and part.name in solved.figure.arguments)
        return draw(sheet, {part.name: sheet.read(part.name, part.captured) for part in drawn}, language)

    def wording(part: str | None) -> str:
        prompt = shown.site_prompt if part in on_site else shown.notebook_prompt
        passage = prompt(part) if part else shown.statement
        images.update(passage.images)
        return passage.markdown

    images: dict[str, str] = {}
    on_site = {part for part in solved.parts if layout.answer_id(exercise.name, part) in typed}
    own: dict[str, str | None] = {
        layout.prompt_id(exercise.name, part): part
        for part in solved.parts
        if part in on_site or varies(solved, part, language)
    }
    if solved.datasets or varies(solved, None, language):
        own[layout.statement_id(exercise.name)] = None
    columns: dict[str, int] = {}
    with suppress(Exception, OutOfTime), time_bound():
        columns = {part.name: sheet.target(part.name).shape[-1] for part in exercise.parts if positions(part)}
    # It could show a hidden parameter.
    has_figure = solved.figure and (solutions or set(solved.hidden).isdisjoint(solved.figure.arguments))
    return Extras(
        texts={grade_id: bounded("question", partial(wording, part)) for grade_id, part in own.items()},
        images=images,
        columns=columns,
        data=bounded("data", lambda: shown.data),
        figure=bounded("figure", figure) if has_figure else "",
        worked=bounded("worked solution", lambda: worked(sheet, language)) if solutions else "",
        problems=tuple(
            f"The {what} of {exercise.name} is left out: {explain(error, root)}"
            for what, error in failures.items()
        ),
        stuck=any(isinstance(error, OutOfTime) for error in failures.values()),
    )
