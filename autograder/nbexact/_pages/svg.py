"""A new matplotlib figure, and its SVG, in a third of the time that the usual calls take."""

import io
import pickle
import re
from functools import cache, lru_cache, partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, weight_dict
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator

_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_ALIGNED = {"left": (0, "start"), "center": (0.5, "middle"), "right": (1, "end")}
_NUMBER = re.compile(r"[\d.,/−-]+")


def new_figure() -> Figure:
    """With one set of axes. A copy shares nothing with an earlier figure."""
    figure: Figure = pickle.loads(_blank())
    return figure


@cache
def _blank() -> bytes:
    # Small, so that its text can still be read at the width of a phone.
    figure = Figure(figsize=(4.9, 3.4), dpi=72)
    # Fixed margins: an automatic layout would draw everything twice.
    ax = figure.add_axes((0.15, 0.15, 0.82, 0.74))
    # matplotlib makes them again if they are needed.
    del ax.xaxis.minorTicks, ax.yaxis.minorTicks
    return pickle.dumps(figure)


def to_svg(figure: Any) -> str:
    for axis in (axis for ax in figure.axes if type(ax) is Axes for axis in (ax.xaxis, ax.yaxis)):
        axis.draw = partial(_draw_axis, axis)  # type: ignore[method-assign]
    figure.set_dpi(72)
    text = io.StringIO()
    width, height = figure.bbox.size
    renderer = _Renderer(width, height, text, image_dpi=100, metadata=_NO_METADATA)
    figure.draw(renderer)
    renderer.finalize()
    return text.getvalue()


class _Renderer(RendererSVG):
    """Leaves plain text to the browser. Maths needs matplotlib's own fonts, so it stays as outlines."""

    #: The graphics context, place and width of the last text.
    last: tuple[Any, float, float, float]

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _measured(s, prop.copy(), ismath)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        width = self.get_text_width_height_descent(s, prop, ismath)[0]
        self.last = gc, x, y, width
        if ismath or gc.get_clip_rectangle() or gc.get_clip_path()[0] or prop.get_family() != ["sans-serif"]:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        # Held by the side that it is aligned on, in case the reader lacks the font.
        share, anchor = _ALIGNED[mtext.get_horizontalalignment() if mtext else "left"]
        weight = weight_dict.get(prop.get_weight(), prop.get_weight())
        style = (
            f"font:{prop.get_style()} {weight} {prop.get_size():g}px DejaVu Sans,sans-serif;white-space:pre;"
            f"text-anchor:{anchor};fill:{to_hex(gc.get_rgb(), keep_alpha=True)}"
        )
        place = f"translate({x:.3f} {y:.3f}) rotate({-angle:g})"
        self.writer.element("text", s, x=f"{share * width:.3f}", transform=place, style=style)


_measured = lru_cache(4096)(text_to_path.get_text_width_height_descent)


def _draw_axis(axis: Any, renderer: _Renderer) -> None:
    """matplotlib makes five artists for each tick, as copies of the first. Here the first draws them all."""
    tick, *others = axis.majorTicks
    places = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(places)
    if (
        others
        or not axis.get_visible()
        or axis.get_scale() != "linear"
        or any(artist.get_visible() for artist in (tick.gridline, tick.tick2line, tick.label2))
        or not isinstance(axis.get_minor_locator(), NullLocator)
        or axis.get_major_formatter().get_offset()
        # Its place depends on the size of the ticks' labels.
        or (axis.label.get_text() and axis.label.get_transform() is not axis.axes.transAxes)
    ):
        type(axis).draw(axis, renderer)
        return
    low, high = sorted(axis.get_view_interval())
    slack = 1e-10 * (high - low)
    shown = {
        place: text for place, text in zip(places, texts, strict=True) if low - slack <= place <= high + slack
    }
    points = [(place, 0) if axis.axis_name == "x" else (0, place) for place in shown]
    if points:
        tick.tick1line.set_data(*zip(*points, strict=True))
        tick.tick1line.draw(renderer)
        _draw_labels(tick, shown, tick.label1.get_transform().transform(points), renderer)
    axis.label.draw(renderer)


def _draw_labels(tick: Any, texts: dict[float, str], anchors: Any, renderer: _Renderer) -> None:
    """Numbers all stand alike by their ticks, so only the first is laid out."""
    label = tick.label1
    plain = label.get_visible() and not (
        label.get_rotation() or label.get_bbox_patch() or label.get_path_effects()
    )
    alike = plain and all(map(_NUMBER.fullmatch, texts.values()))
    for place, text in list(texts.items())[: 1 if alike else None]:
        tick.update_position(place)
        label.set_text(text)
        label.draw(renderer)
    if alike:
        gc, x, y, first = renderer.last
        font, share = label.get_fontproperties(), _ALIGNED[label.get_horizontalalignment()][0]
        for text, (right, up) in list(zip(texts.values(), anchors - anchors[0], strict=True))[1:]:
            wider = renderer.get_text_width_height_descent(text, font, False)[0] - first
            renderer.draw_text(gc, x + right - share * wider, y - up, text, font, 0, mtext=label)
