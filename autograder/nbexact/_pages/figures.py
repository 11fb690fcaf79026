"""An author's figure, as the data URL of an SVG image."""

import base64
import gc
import warnings
from collections.abc import Mapping
from typing import Any

import matplotlib

from nbexact._exercise.plots import STYLE, is_blank, localise_ticks
from nbexact._exercise.variant import Worksheet
from nbexact._pages.svg import new_figure, to_svg


def draw(sheet: Worksheet, values: Mapping[str, Any], language: str) -> str:
    """Empty when the exercise has no figure, or nothing to draw. A part missing from `values` is None."""
    if sheet.solved.figure is None:
        return ""
    # The last figure is all cycles, which are freed fastest while they are few and fresh.
    gc.collect(0)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        figure = new_figure()
        (ax,) = figure.axes
        given = {name: values.get(name) for name in sheet.solved.parts} | {"ax": ax, "language": language}
        if sheet.call(sheet.solved.figure, given) is False or is_blank(ax):
            return ""
        localise_ticks(ax, language)
        image = to_svg(figure)
    return "data:image/svg+xml;base64," + base64.b64encode(image.encode()).decode()
