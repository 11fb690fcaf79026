"""What a figure draws, as `_answers.figures` describes it, and the calls that draw it again."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from nbexact._answers.value import Value

BARS, GUIDES = ("bars", "bins"), ("level", "post")


class Series(NamedTuple):
    sort: str
    x: list[float]
    y: list[float]
    labels: list[str]

    @property
    def spacing(self) -> float:
        places = sorted(set(self.x))
        return min((b - a for a, b in pairwise(places)), default=1.0)


@dataclass(frozen=True)
class Drawing:
    #: Those that have a point.
    marks: tuple[Series, ...]
    other: bool
    log: tuple[bool, bool]

    def of(self, *sorts: str) -> list[Series]:
        return [mark for mark in self.marks if mark.sort in sorts]

    @property
    def data(self) -> list[Series]:
        return [mark for mark in self.marks if mark.sort not in GUIDES]

    def calls(self) -> Iterator[tuple[str, list[Any]]]:
        """Methods of matplotlib's axes, with their arguments."""
        for mark in self.marks:
            across = mark.labels or mark.x
            if mark.sort in GUIDES:
                yield ("axhline", mark.y) if mark.sort == "level" else ("axvline", mark.x)
            elif mark.sort in BARS:
                width = (1 if mark.labels else mark.spacing) * (1 if mark.sort == "bins" else 0.8)
                yield "bar", [across, mark.y, width]
            else:
                yield "plot" if mark.sort == "line" else "scatter", [across, mark.y]
        for name, is_log in zip("xy", self.log, strict=True):
            if is_log:
                yield f"set_{name}scale", ["log"]


def note_of(value: Value) -> Any:
    return json.loads(value.entries[0][1])


@lru_cache(maxsize=256)
def drawing(value: Value) -> Drawing:
    note = note_of(value)
    marks = tuple(Series(*mark) for mark in note["marks"] if mark[1])
    return Drawing(marks, note["other"], tuple(note["log"]))
