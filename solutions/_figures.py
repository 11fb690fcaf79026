"""What the figures share: safe numbers, labels in the course's language, and a frame."""

from typing import Any

import numpy as np

#: A student may write any number. Beyond these sizes it looks the same, and matplotlib overflows.
TINY, HUGE = 1e-30, 1e30


def floats(value: Any) -> Any:
    """A number as a float; a vector, a matrix or a list as an array."""
    if getattr(value, "cols", None) == 1:
        value = list(value)
    array = np.array(value, dtype=float).clip(-HUGE, HUGE)
    return np.where(abs(array) < TINY, 0, array)[()]


def label(language: str, en: str, fr: str) -> str:
    return fr if language == "fr" else en


def axes(ax: Any, across: str, up: str) -> None:
    """Name the axes, and above them each labelled artist in its own colour.

    Fixed places and plain text are quicker to draw than matplotlib's own layout and legend.
    """
    ax.set(xlabel=across, ylabel=up)
    ax.xaxis.set_label_coords(0.5, -0.11)
    ax.yaxis.set_label_coords(-0.12, 0.5)
    ax.locator_params(nbins=4)
    for artist, name, side in zip(*ax.get_legend_handles_labels(), ("left", "right"), strict=False):
        ax.set_title(name, loc=side, y=1, color=artist.get_color(), fontsize=9)


def frame(ax: Any, x: Any, y: Any, across: str, up: str, square: bool = False) -> None:
    """Keep the points (x, y) in view, however far away the rest is."""
    spans = np.array([np.ptp(x), np.ptp(y)])
    if square:
        spans = np.array([1.65, 1]) * max(spans[0] / 1.65, spans[1])
        ax.set_aspect("equal")
    for limit, values, span in zip((ax.set_xlim, ax.set_ylim), (x, y), spans, strict=True):
        middle = (np.min(values) + np.max(values)) / 2
        reach = max(0.7 * span, 1e-6 * abs(middle)) if span else 1 + abs(middle) / 10
        limit(middle - reach, middle + reach)
    axes(ax, across, up)


def path(ax: Any, language: str, iterates: list[Any], landmark: Any, across: str, up: str) -> None:
    """An optimiser's iterates from the first, without those that are None. The landmark stays in view."""
    known = {k: floats(theta) for k, theta in enumerate(iterates) if theta is not None}
    ax.plot(
        *np.transpose(list(known.values())), "o-", label=label(language, "your path", "votre trajectoire")
    )
    for k, point in known.items():
        ax.annotate(f"θ{'₀₁₂'[k]}", point, xytext=(7, 5), textcoords="offset points")
    frame(ax, *np.transpose([*known.values(), floats(landmark)]), across, up)
