"""A class's marks in figures. A figure that the class is too small for is None."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

#: The fewest students for a mean, a median, a histogram or a difficulty.
FOR_AVERAGE = 5
#: For a standard deviation and quartiles.
FOR_SPREAD = 10
#: For a correlation. Even then its 95% interval is about ±0.4.
FOR_CORRELATION = 20

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    count: int


@dataclass(frozen=True)
class Distribution:
    mean: float
    median: float
    lowest: float
    highest: float
    deviation: float | None
    quartiles: tuple[float, float] | None
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class Correlation:
    value: float
    #: The 95% interval, by Fisher's transformation.
    low: float
    high: float


def distribution(scores: Sequence[float], maximum: float) -> Distribution | None:
    if len(scores) < FOR_AVERAGE:
        return None
    first, median, third = map(float, np.percentile(scores, [25, 50, 75]))
    spread = len(scores) >= FOR_SPREAD
    return Distribution(
        mean=float(np.mean(scores)),
        median=median,
        lowest=min(scores),
        highest=max(scores),
        deviation=float(np.std(scores, ddof=1)) if spread else None,
        quartiles=(first, third) if spread else None,
        bins=_bins(scores, max(maximum, *scores) or 1),
    )


def _bins(scores: Sequence[float], top: float) -> tuple[Bin, ...]:
    """At most 12 of a round width. Each holds its lower edge, and the last its upper edge too."""
    scale = 10 ** math.floor(math.log10(top / 12))
    width = next(step * scale for step in (1, 2, 5, 10) if top / (step * scale) <= 12)
    edges = [*np.round(np.arange(math.ceil(round(top / width, 9))) * width, 9), top]
    counts, _ = np.histogram(np.clip(np.round(scores, 9), 0, top), edges)
    return tuple(Bin(float(edges[n]), float(edges[n + 1]), int(count)) for n, count in enumerate(counts))


def difficulty(scores: Sequence[float], maximum: float) -> float | None:
    """The share of a part's points that were earned: the lower, the harder."""
    return float(np.mean(scores)) / maximum if len(scores) >= FOR_AVERAGE and maximum else None


def discrimination(scores: Sequence[float], rest: Sequence[float]) -> Correlation | None:
    """Pearson's correlation of a part with the rest of the assignment. It has none if either is constant."""
    if len(scores) < FOR_CORRELATION or np.ptp(scores) < 1e-9 or np.ptp(rest) < 1e-9:
        return None
    value = float(np.corrcoef(scores, rest)[0, 1])
    if abs(value) == 1:
        return Correlation(value, value, value)
    centre, margin = math.atanh(value), _Z_95 / math.sqrt(len(scores) - 3)
    return Correlation(value, math.tanh(centre - margin), math.tanh(centre + margin))
