"""The data that a plot draws, as the data URL of a small SVG image.

A desk shows hundreds on one page, which matplotlib would take many seconds to draw.
"""

import base64
import math
from collections.abc import Iterator, Sequence
from html import escape

from nbexact._catalogue import localised
from nbexact._kinds.plot.drawing import BARS, Drawing, Series, drawing
from nbexact._kinds.plot.kind import Plot
from nbexact._kinds.verdict import NotRead

WIDTH, HEIGHT = 320, 210
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 308, 10, 186
_COLOURS = ("#1f77b4", "#e07000", "#2c8c2c", "#c02728", "#8457ad")
#: More categories than this are not named.
_NAMED = 12


def picture(captured: str | None, language: str) -> str:
    """Empty if the captured answer is no plot, or has no data to draw."""
    try:
        drawn = drawing(Plot().read(captured or "", None))
    except NotRead:
        return ""
    if not drawn.data:
        return ""
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-size="10" '
        f'font-family="sans-serif"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(_shapes(drawn, language))}</svg>"
    )
    return "data:image/svg+xml;base64," + base64.b64encode(image.encode(errors="replace")).decode()


class _Axis:
    def __init__(self, values: Sequence[float], is_log: bool, start: int, end: int) -> None:
        self._is_log, self._start, self._end = is_log and min(values) > 0, start, end
        low, high = self._scaled(min(values)), self._scaled(max(values))
        margin = (high - low) / 25 or abs(low) / 10
        margin = margin if margin > 1e-300 else 1
        self._low, self._high = low - margin, high + margin

    def _scaled(self, value: float) -> float:
        return math.log10(max(value, 1e-300)) if self._is_log else value

    def __call__(self, value: float) -> float:
        share = (self._scaled(value) - self._low) / (self._high - self._low)
        return round(self._start + min(max(share, 0), 1) * (self._end - self._start), 1)

    def ticks(self, language: str) -> dict[float, str]:
        span = self._high - self._low
        unit = 10.0 ** math.floor(math.log10(span / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 6)
        first = math.ceil(self._low / step)
        places = [n * step for n in range(first, first + 7) if n * step <= self._high]
        values = [10 ** min(place, 300) for place in places] if self._is_log else places
        return {value: localised(f"{value:.{2 if self._is_log else 5}g}", language) for value in values}


def _shapes(drawn: Drawing, language: str) -> Iterator[str]:
    bars = drawn.of(*BARS)
    edges = [x + side * mark.spacing / 2 for mark in bars for x in mark.x for side in (-1, 1)]
    xs = [x for mark in drawn.marks if mark.sort != "level" for x in mark.x]
    ys = [y for mark in drawn.marks if mark.sort != "post" for y in mark.y]
    across = _Axis(xs + edges, drawn.log[0], _LEFT, _RIGHT)
    up = _Axis([*ys, 0] if bars else ys, drawn.log[1], _BOTTOM, _TOP)
    yield f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#8a929c"/>'
    names = {round(x): label for mark in drawn.data for x, label in zip(mark.x, mark.labels, strict=False)}
    for x, text in (names if 0 < len(names) <= _NAMED else across.ticks(language)).items():
        shown = escape("".join(filter(str.isprintable, text))[: max(48 // (len(names) or 1), 4)])
        yield f'<text x="{across(x)}" y="{_BOTTOM + 14}" text-anchor="middle">{shown}</text>'
    for y, text in up.ticks(language).items():
        yield f'<text x="{_LEFT - 4}" y="{up(y) + 3}" text-anchor="end">{text}</text>'
    for place, mark in enumerate(drawn.marks):
        yield _shape(mark, across, up, _COLOURS[place % len(_COLOURS)])


def _shape(mark: Series, across: _Axis, up: _Axis, colour: str) -> str:
    points = [(across(x), up(y)) for x, y in zip(mark.x, mark.y, strict=True)]
    if mark.sort in BARS:
        half = mark.spacing * (0.48 if mark.sort == "bins" else 0.4)
        boxes = zip(mark.x, mark.y, strict=True)
        path = "".join(f"M{across(x - half)} {up(0)}V{up(y)}H{across(x + half)}V{up(0)}" for x, y in boxes)
        return f'<path d="{path}" fill="{colour}" fill-opacity=".7"/>'
    path = {
        "line": "M" + "L".join(f"{x} {y}" for x, y in points),
        "points": "".join(f"M{x} {y}h0" for x, y in points),
        "level": f"M{_LEFT} {points[0][1]}H{_RIGHT}",
        "post": f"M{points[0][0]} {_TOP}V{_BOTTOM}",
    }[mark.sort]
    width = 5 if mark.sort == "points" else 1.5
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>'
