"""The part of an exercise's text that differs by student: their numbers in it, figures, and data sets."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from nbexact._catalogue import is_singular, localised, say
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import ARRAY, FRAME, is_dataset, rebuilt
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.errors import explain
from nbexact._exercise.fields import split
from nbexact._exercise.loader import Solved, StatementPlot
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 8


@dataclass(frozen=True)
class Passage:
    #: An image's source is `attachment:` and its key in `images`, as in a notebook's Markdown cell.
    markdown: str = ""
    #: Data URLs.
    images: Mapping[str, str] = field(default_factory=dict)
    #: What the images have written on them.
    captions: tuple[str, ...] = ()

    def inlined(self) -> str:
        return re.sub(r'(?<=src=")attachment:(\d+)', lambda m: self.images.get(m[1], m[0]), self.markdown)


def text_of(solved: Solved, part: str | None, language: str) -> str:
    """Here and below, the part None is the statement."""
    return (solved.parts[part].part.prompt if part else solved.statement)[language]


def varies(solved: Solved, part: str | None, language: str) -> bool:
    has_plot = any(plot.part == part for plot in solved.plots)
    has_own_options = part in dealt_parts(solved)
    return has_plot or has_own_options or bool(split(text_of(solved, part, language), solved.fields)[1])


def common_statement(solved: Solved, language: str) -> str:
    """For the Markdown cell, which is the same for everyone."""
    head, rest = split(solved.statement[language], solved.fields)
    return f"{head}\n\n*{say('notebook.continued')[language]}*".lstrip() if rest else head


def around_prompt(
    solved: Solved, name: str, language: str, points: float | None, sheets: Sequence[Worksheet]
) -> tuple[str, list[str]]:
    """What stands before the author's words, and the paragraphs after them, for all of these variants.

    Options that differ by variant are those of the first.
    """
    heading = f"{list(solved.parts).index(name) + 1}."
    if points is not None:
        shown = f"{round(points, 2):g}"
        unit = "notebook.point" if is_singular(shown, language) else "notebook.points"
        heading += f" ({say(unit, points=localised(shown, language))[language]})"
    where = say(solved.parts[name].naming, part=name)
    kind = sheets[0].kind(name) if name in dealt_parts(solved) else solved.parts[name].kind
    instruction = kind.instruction([sheet.target(name) for sheet in sheets])
    return f"**{heading}** ", [instruction[language], where[language]]


class Wording:
    """An exercise as one student reads it. This runs the author's code: an error is an `AuthorError`."""

    def __init__(self, solved: Solved, parameters: Parameters, language: str) -> None:
        self._solved, self._parameters, self._language = solved, parameters, language
        self._sheet = Worksheet(solved, parameters)

    def statement(self, whole: bool = True) -> Passage:
        """With previews of the data sets. Unless `whole`, only what `common_statement` leaves out."""
        text = self._solved.statement[self._language]
        previews = [
            _preview(name, value, self._language)
            for name, value in self._parameters.items()
            if is_dataset(value) and name not in self._solved.hidden
        ]
        return self._passage(None, text if whole else split(text, self._solved.fields)[1], previews)

    def prompt(self, part: str, before: str, after: list[str]) -> Passage:
        return self._passage(part, before + text_of(self._solved, part, self._language), after)

    def fill(self, text: str, plain: bool = False) -> str:
        return self._sheet.fill(text, self._language, plain)

    def value(self, name: str) -> Any:
        return self._sheet.field(name, self._language)

    def _passage(self, part: str | None, text: str, after: list[str]) -> Passage:
        blocks, images, captions = [self.fill(text)], {}, []
        for index, plot in enumerate(self._solved.plots):
            if plot.part == part:
                taken = {name: v for name, v in self._parameters.items() if name in plot.rule.arguments}
                images[str(index)], words = _drawn(self._solved, plot, _Taken(taken), self._language)
                # Jupyter would typeset what stands between two dollar signs, even here.
                alt = html.escape(" ".join(self.fill(plot.rule.hint[self._language], plain=True).split()))
                blocks.append(f'<img src="attachment:{index}" alt="{alt.replace("$", "&#36;")}">')
                captions += words
        return Passage("\n\n".join(filter(None, [*blocks, *after])), images, tuple(captions))


class _Taken(dict[str, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))


@lru_cache(maxsize=512)
def _drawn(solved: Solved, plot: StatementPlot, parameters: _Taken, language: str) -> tuple[str, list[str]]:
    from nbexact._exercise.plots import as_pixels  # Late, as matplotlib is slow to import.

    sheet = Worksheet(solved, parameters)
    try:
        return as_pixels(lambda ax: sheet.call(plot.rule, {"ax": ax, "language": language}), language)
    except Exception as error:
        raise AuthorError(explain(error, solved.root, plot.rule.where)) from error


def _preview(name: str, dataset: dict[str, Any], language: str) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return localised(f"{value:.6g}", language)
        text = say("notebook.no_value")[language] if value is None else " ".join(str(value).split())
        if len(text) > 40:
            text = f"{text[:40]}…"
        # Text stays text, whatever Markdown, HTML or LaTeX would make of it.
        return re.sub(r"[\\`*_\[\]<>|$&~]", lambda sign: f"&#{ord(sign[0])};", text)

    def first_few(cells: list[str]) -> list[str]:
        return [*cells[:PREVIEW_COLUMNS], "…"] if len(cells) > PREVIEW_COLUMNS else cells

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(first_few(cells))} |"

    if FRAME in dataset:
        header, rows = list(dataset[FRAME]), list(zip(*dataset[FRAME].values(), strict=True))
    elif len(shape := rebuilt(dataset).shape) == 2:
        header, rows = [f"#{n + 1}" for n in range(shape[1])], dataset[ARRAY]
    else:
        first = first_few([*map(cell, dataset[ARRAY][: PREVIEW_COLUMNS + 1])])
        listed = say("notebook.between_values")[language].join(first)
        return say("notebook.values", name=name, count=shape[0], first=listed)[language]
    key = "notebook.table" if FRAME in dataset else "notebook.array"
    lines = [line([*map(cell, header)]), line(["--:"] * len(header)).replace("…", "--")]
    lines += [line([*map(cell, row[: PREVIEW_COLUMNS + 1])]) for row in rows[:PREVIEW_ROWS]]
    if len(rows) > PREVIEW_ROWS:
        lines.append(line(["…"] * len(header)))
    return say(key, name=name, rows=len(rows), columns=len(header))[language] + "\n\n" + "\n".join(lines)
