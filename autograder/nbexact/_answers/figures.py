"""Takes from a matplotlib figure the data that it draws, inside the student's own process.

The module stands alone, because its source is also sent to kernels in which nothing of ours is installed.

A drawing is `{"marks": [...], "other": bool, "log": [bool, bool]}`. `other` says that it holds something
with no marks, such as an image, and `log` which axes are logarithmic. A mark is `[sort, x, y, labels]`:

    line, points   their coordinates
    bars, bins     each bar's centre and length, whichever way it points; bins touch, on an axis of numbers
    level          a horizontal line across the axes, as one point
    post           a vertical one

`labels` has a text for each x where the axis shows categories, and is otherwise empty.
"""

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import Any

#: The variables in which the grader keeps the last figures that a notebook showed, the latest first.
SHOWN_FIGURES = ("_nbexact_figure_1", "_nbexact_figure_2", "_nbexact_figure_3")
#: Stands for a figure that a cell showed, and whose data were not kept.
UNSEEN_FIGURE = ["figure", ["other", "Figure"], {"marks": [], "other": True, "log": [False, False]}]
_NAMING_FORMATTERS = ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter")


def keep_shown_figures(shell: Any) -> None:
    """pyplot forgets a figure once it is shown, and a student may have given it no name."""
    show = shell.display_formatter.format

    def keep_and_show(shown: Any, *arguments: Any, **options: Any) -> Any:
        if _is_a(shown, "figure", "Figure"):
            figures = [shown, *map(shell.user_ns.get, SHOWN_FIGURES)]
            shell.user_ns.update(zip(SHOWN_FIGURES, figures))  # noqa: B905
        return show(shown, *arguments, **options)

    shell.display_formatter.format = keep_and_show


def _is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(f"matplotlib.{module}"), name, ()))


def axes_behind(value: Any, depth: int = 0) -> "list[Any] | None":
    """The axes of a figure, or of whatever a plotting function returned. None for any other value."""
    if "matplotlib.figure" not in sys.modules or depth > 2:
        return None
    if type(value).__module__.startswith("seaborn"):
        value = getattr(value, "figure", None) or getattr(value, "_figure", None)
    if _is_a(value, "figure", "FigureBase"):
        return list(value.axes)
    if _is_a(value, "artist", "Artist"):
        if value.axes is None:
            return axes_behind(value.figure, depth + 1)
        # A twin lies in the same place.
        place = value.axes.get_position().bounds
        return [each for each in value.axes.figure.axes if each.get_position().bounds == place]
    if type(value).__name__ == "ndarray" and value.dtype == object:
        value = list(value.flat[:100])
    if not (isinstance(value, (list, tuple)) and value):
        return None
    is_histogram = isinstance(value, tuple) and len(value) == 3 and type(value[1]).__name__ == "ndarray"
    first = axes_behind(value[-1 if is_histogram else 0], depth + 1)
    if first is None or not _is_a(value[0], "axes", "Axes"):
        return first
    return list(dict.fromkeys(each for item in value for each in axes_behind(item, depth + 1) or ()))


def drawing_of(axes: list[Any], most_points: int) -> dict[str, Any]:
    marks: list[Any] = []
    other = False
    axes = [ax for ax in axes if ax.get_visible() and ax.get_label() != "<colorbar>"]
    for ax in axes:
        other |= bool(ax.images or ax.child_axes) or ax.name != "rectilinear"
        for found in _marks_of(ax) if ax.name == "rectilinear" else ():
            if found is None or len(found[1]) > most_points:
                other = True
                continue
            most_points -= max(len(found[1]), 1)
            marks.append(_finite_mark(*found))
    log = [any(ax.get_xscale() == "log" for ax in axes), any(ax.get_yscale() == "log" for ax in axes)]
    return {"marks": marks, "other": other, "log": log}


def _marks_of(ax: Any) -> Iterator[Any]:
    """A sort, x, y, and the axis that x lies along. None for what is drawn and is no mark."""
    bars = [each for each in ax.containers if _is_a(each, "container", "BarContainer")]
    for container in bars:
        yield from _bar_marks(ax, container)
    for line in ax.lines:
        if line.get_visible() and len(line.get_xydata()):
            yield from _line_marks(ax, line, bool(bars))
    for collection in ax.collections:
        if not collection.get_visible():
            continue
        if not _is_a(collection, "collections", "PathCollection"):
            yield None
        elif len(offsets := collection.get_offsets()):
            points = sys.modules["numpy"].ma.filled(offsets.astype(float), math.nan)
            yield "points", points[:, 0], points[:, 1], ax.xaxis
    in_bars = {id(bar) for container in bars for bar in container}
    for patch in ax.patches:
        # seaborn adds bars of no size, for its legend.
        if id(patch) not in in_bars and patch.get_visible() and patch.get_path().vertices.size:
            is_rectangle = _is_a(patch, "patches", "Rectangle")
            if not is_rectangle or patch.get_width() or patch.get_height():
                yield None


def _bar_marks(ax: Any, container: Any) -> Iterator[Any]:
    boxes = [(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in container if bar.get_visible()]
    is_lying = container.orientation == "horizontal"
    boxes = [(y, height, width) if is_lying else (x, width, height) for x, y, width, height in boxes]
    boxes = [tuple(map(float, box)) for box in boxes if box[1]]
    if not boxes:
        return
    starts, widths, lengths = zip(*boxes)  # noqa: B905
    gaps = (abs(starts[i] + widths[i] - starts[i + 1]) / abs(widths[i]) for i in range(len(boxes) - 1))
    sort = "bins" if len(boxes) > 1 and all(gap < 1e-6 for gap in gaps) else "bars"
    yield sort, [start + width / 2 for start, width, _ in boxes], lengths, ax.yaxis if is_lying else ax.xaxis


def _line_marks(ax: Any, line: Any, beside_bars: bool) -> Iterator[Any]:
    x, y = line.get_xydata().T
    if line.get_transform() is ax.get_yaxis_transform():
        yield "level", [0], y[:1], None
    elif line.get_transform() is ax.get_xaxis_transform():
        yield "post", x[:1], [0], None
    elif line.get_transform() is not ax.transData:
        yield None
    elif beside_bars and len(x) == 2 and not (abs(x[0] - x[1]) > 0 and abs(y[0] - y[1]) > 0):
        return  # An error bar.
    else:
        yield "points" if line.get_linestyle() == "None" else "line", x, y, ax.xaxis


def _finite_mark(sort: str, xs: Any, ys: Any, axis: Any) -> list[Any]:
    pairs = ((float(f"{float(x):.10g}"), float(f"{float(y):.7g}")) for x, y in zip(xs, ys))  # noqa: B905
    points = [pair for pair in pairs if abs(pair[0]) < 1e300 and abs(pair[1]) < 1e300]
    xs, ys = [x for x, _ in points], [y for _, y in points]
    labels = _tick_labels(axis, xs) if axis else []
    # pandas and seaborn put bars at 0, 1, 2, and write the real numbers beneath them.
    with contextlib.suppress(ValueError):
        numbers = [float(label.replace("−", "-")) for label in labels]
        if labels and all(abs(number) < 1e300 for number in numbers):
            xs, labels = numbers, []
    return ["bars" if labels and sort == "bins" else sort, xs, ys, labels]


def _tick_labels(axis: Any, xs: list[float]) -> list[str]:
    """The category that each x stands at. Empty unless the ticks are categories, and every x has one."""
    formatter = axis.get_major_formatter()
    if type(formatter).__name__ not in _NAMING_FORMATTERS:
        return []
    ticks = list(axis.get_majorticklocs())
    if any(tick != round(tick) for tick in ticks):
        return []
    names = dict(zip(map(round, ticks), formatter.format_ticks(ticks)))  # noqa: B905
    labels = [str(names.get(round(x), ""))[:40] for x in xs]
    return labels if all(labels) else []
