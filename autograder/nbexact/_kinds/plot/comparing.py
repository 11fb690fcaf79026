"""Whether two drawings show the same data, and else whether they may.

Marks are pooled into points, so their order, their colours and how they are split between calls are free.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nbexact._kinds.plot.drawing import BARS, Drawing, Series

#: As shares of the reference's extent on each axis: what no eye would notice, and what is nearly right.
SAME, NEAR = 0.005, 0.03
#: A line with this many points may be a curve, which each student samples in their own way.
CURVE = 20
_CHUNK = 200

#: One row for each point.
Points = NDArray[np.float64]


class Comparison:
    def __init__(self, given: Drawing, wanted: Drawing) -> None:
        self._given, self._wanted = given, wanted
        self._categories = sorted({_plain(label) for mark in wanted.data for label in mark.labels})
        self._theirs, self._ours = self._points(given.data), self._points(wanted.data)
        framed = self._logged(self._ours)
        self._origin, self._extent = framed.min(axis=0), np.ptp(framed, axis=0)
        if wanted.of(*BARS) and not wanted.log[1]:
            self._extent[1] = np.ptp([0, *framed[:, 1]])
        self._extent = np.where(self._extent > 0, self._extent, np.maximum(abs(self._origin), 1))

    def is_same(self) -> bool:
        bars, lines = self._alike(*BARS), self._alike("line", "points")
        return bars and (lines or self._is_same_curve(SAME)) and self._has_guides()

    def doubt(self) -> str:
        """For drawings that are not the same: the entry of the catalogue that says why a person must look."""
        return next(self._doubts(), "")

    def _doubts(self) -> Iterator[str]:
        theirs, ours = self._theirs, self._ours
        if self._given.other:
            yield "plot_unread"
        if not len(theirs):
            return
        if self._same(theirs, ours):
            yield "plot_form" if self._has_guides() else "plot_less"
        if self._covers(theirs, ours) or self._lies_on(ours, self._given, SAME):
            yield "plot_more"
        is_part = self._covers(ours, theirs) or self._lies_on(theirs, self._wanted, SAME)
        if is_part and len(np.unique(theirs, axis=0)) > 1:
            yield "plot_less"
        if self._same(theirs[:, ::-1], ours) or self._has_same_heights():
            yield "plot_axis"
        if self._same(theirs, ours, NEAR) or self._is_same_curve(NEAR):
            yield "plot_near"
        if any(self._same(rescaled, ours) for rescaled in self._rescalings()):
            yield "plot_scale"
        if self._may_be_other_bins():
            yield "plot_bins"

    def _points(self, marks: Sequence[Series]) -> Points:
        """A category stands at its rank among the reference's. Any other lies well away from those."""
        ranks = {name: rank for rank, name in enumerate(self._categories)}
        rows: list[tuple[float, float]] = []
        for mark in marks:
            across: Sequence[float] = mark.x
            if ranks:
                across = [ranks.get(_plain(label), -9) for label in mark.labels] or [-9] * len(mark.x)
            rows += zip(across, mark.y, strict=True)
        return np.array(rows, float).reshape(-1, 2)

    def _logged(self, points: Points) -> Points:
        """On a logarithmic axis, small values are as far apart as large ones."""
        is_log = np.array(self._wanted.log) & (self._ours > 0).all(axis=0)
        return np.where(is_log, np.log10(np.maximum(points, 1e-300)), points)

    def _placed(self, points: Points) -> Points:
        return np.clip((self._logged(points) - self._origin) / self._extent, -1e9, 1e9)

    def _covers(self, these: Points, those: Points, within: float = SAME) -> bool:
        """Whether each of those has one of these beside it."""
        these, those = (_by_x(self._placed(each)) for each in (these, those))
        for start in range(0, len(those), _CHUNK):
            chunk = those[start : start + _CHUNK]
            low, high = np.searchsorted(these[:, 0], [chunk[0, 0] - 2 * within, chunk[-1, 0] + 2 * within])
            is_near = np.all(abs(chunk[:, None] - these[low:high]) <= within, axis=2)
            if not np.any(is_near, axis=1).all():
                return False
        return True

    def _same(self, these: Points, those: Points, within: float = SAME) -> bool:
        return self._covers(these, those, within) and self._covers(those, these, within)

    def _alike(self, *sorts: str) -> bool:
        given, wanted = (self._points(each.of(*sorts)) for each in (self._given, self._wanted))
        if sorts == BARS:  # A bar of no height shows nothing, wherever it is.
            given, wanted = given[given[:, 1] != 0], wanted[wanted[:, 1] != 0]
        return self._same(given, wanted)

    def _has_guides(self) -> bool:
        """A student may add lines across the axes, and must have those of the reference."""
        for sort, axis in (("post", 0), ("level", 1)):
            given, wanted = (
                [self._placed(np.array([*mark.x, *mark.y]))[axis] for mark in each.of(sort)]
                for each in (self._given, self._wanted)
            )
            if not all(any(abs(own - place) <= SAME for own in given) for place in wanted):
                return False
        return True

    def _is_same_curve(self, within: float) -> bool:
        """Whether lines that are sampled at other points run along the reference's, and no further."""
        lines = self._wanted.of("line")
        if self._wanted.of("points") or not lines or not all(map(_is_sampled, lines)):
            return False
        theirs = self._points(self._given.of("line", "points"))
        is_along = self._lies_on(theirs, self._wanted, within)
        return is_along and self._lies_on(self._points(lines), self._given, within)

    def _lies_on(self, points: Points, other: Drawing, within: float) -> bool:
        placed = self._placed(points)
        is_on = np.zeros(len(placed), bool)
        for mark in other.of("line")[:_CHUNK]:
            x, y = _by_x(self._placed(self._points([mark]))).T
            # Where a line is steep, a point that is just beside it is far above or below it.
            heights = [np.interp(placed[:, 0] + shift, x, y) for shift in (-within, 0, within)]
            low, high = np.min(heights, axis=0) - within, np.max(heights, axis=0) + within
            in_range = (x[0] - within <= placed[:, 0]) & (placed[:, 0] <= x[-1] + within)
            is_on |= in_range & (low <= placed[:, 1]) & (placed[:, 1] <= high)
        return bool(is_on.all())

    def _has_same_heights(self) -> bool:
        """Whether the heights stand elsewhere, or under other names, give or take one at an end."""
        theirs, ours = self._theirs, self._ours
        if self._categories and set(theirs[:, 0]) == set(ours[:, 0]):
            return False
        order = np.sort if self._categories else np.asarray
        given, wanted = (order(_by_x(self._placed(each))[:, 1]) for each in (theirs, ours))
        count = min(len(given), len(wanted))
        if abs(len(given) - len(wanted)) > 1 or count < 2:
            return False
        ends = (slice(count), slice(-count, None))
        return any(np.allclose(given[end], wanted[end], 0, SAME) for end in ends)

    def _rescalings(self) -> Iterator[Points]:
        """The student's points, if they are percentages, shares of the whole, or logarithms."""
        (x, y), total = self._theirs.T, self._ours[:, 1].sum()
        for heights in (y / 100, y * 100, y * total, y * total / 100, np.exp(y), 10**y):
            yield np.column_stack([x, heights])

    def _may_be_other_bins(self) -> bool:
        """Whether bars cover the range of the reference's histogram."""
        given, wanted = self._given.of(*BARS), self._wanted.of("bins")
        if not (given and wanted):
            return False
        slack = max(mark.spacing for mark in (*given, *wanted))
        these, those = ([x for mark in each for x in mark.x] for each in (given, wanted))
        return abs(min(these) - min(those)) <= slack and abs(max(these) - max(those)) <= slack


def _plain(label: str) -> str:
    return " ".join(label.casefold().replace("_", " ").split())


def _by_x(points: Points) -> Points:
    return points[np.argsort(points[:, 0], kind="stable")]


def _is_sampled(line: Series) -> bool:
    """A line through whole numbers, such as steps or years, has data at those alone."""
    return len(line.x) >= CURVE and not line.labels and any(x != round(x) for x in line.x)
