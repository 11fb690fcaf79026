"""The quick SVG is held against matplotlib's own."""

import base64
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from worksheets import written

from nbexact._exercise.variant import Worksheet
from nbexact._pages.figures import draw
from nbexact._pages.svg import _Renderer, new_figure, to_svg


def placed(ax):
    ax.set(xlabel="x₁", ylabel="a < b")
    ax.xaxis.set_label_coords(0.5, -0.11)
    ax.yaxis.set_label_coords(-0.12, 0.5)


WAYS = {
    "plain": lambda ax: None,
    "placed labels": placed,
    "free labels": lambda ax: ax.set(xlabel="x", ylabel="y", title="A title"),
    "inverted": lambda ax: ax.set(xlim=(3, -0.3), ylim=(0, 0.3)),
    "offset": lambda ax: ax.set_ylim(1e9, 1e9 + 1),
    "log": lambda ax: ax.set_yscale("log"),
    "grid": lambda ax: ax.grid(),
    "minor": lambda ax: ax.minorticks_on(),
    "styled": lambda ax: ax.tick_params(labelrotation=45, length=9, colors="red"),
    "one styled": lambda ax: ax.get_xticklabels()[2].set_rotation(90),
    "named": lambda ax: ax.set_xticks([1, 2], ["one", "two"]),
    "formatted": lambda ax: ax.yaxis.set_major_formatter(lambda y, _: f"{y:g} m"),
    "no ticks": lambda ax: ax.set_xticks([]),
    "hidden": lambda ax: ax.xaxis.set_visible(False),
    "centred": lambda ax: ax.spines["left"].set_position(("data", 2)),
    "twin": lambda ax: ax.twinx().plot([5, 7]),
    "no labels": lambda ax: ax.tick_params(labelbottom=False),
    "legend": lambda ax: ax.legend([r"$\sqrt{x}$"]),
    "image": lambda ax: ax.figure.colorbar(ax.imshow([[1, 2], [3, 4]])),
    "polar": lambda ax: (figure := ax.figure).clear() or figure.add_subplot(polar=True),
}


@pytest.mark.parametrize("way", WAYS)
def test_texts_and_marks_stand_where_matplotlib_puts_them(way, monkeypatch, tmp_path):
    seen = []
    draw_markers = RendererSVG.draw_markers

    def text(self, gc, x, y, s, prop, angle, *_, **__):
        seen.append((s, round(x, 3), round(y, 3), angle, gc.get_rgb()))

    def markers(self, gc, marker, shape, path, trans, *face):
        size = shape.transform(marker.vertices).round(3).tolist()
        seen.extend(
            (*point, size, gc.get_rgb()) for point in trans.transform(path.vertices).round(3).tolist()
        )
        draw_markers(self, gc, marker, shape, path, trans, *face)

    def drawn(figure, save):
        figure.axes[0].plot([1, 2, 3], [1, 4, 90], "o-")
        WAYS[way](figure.axes[0])
        seen.clear()
        save(figure)
        return sorted(seen, key=repr)

    def quick_text(self, *arguments, draw=_Renderer.draw_text, **options):
        count = len(seen)
        draw(self, *arguments, **options)
        if len(seen) == count:
            text(self, *arguments)

    monkeypatch.setattr(RendererSVG, "draw_text", text)
    monkeypatch.setattr(_Renderer, "draw_text", quick_text)
    monkeypatch.setattr(RendererSVG, "draw_markers", markers)
    with matplotlib.rc_context():
        (usual := Figure(figsize=(4.9, 3.4))).add_axes((0.15, 0.15, 0.82, 0.74))
        expected = drawn(usual, lambda figure: figure.savefig(tmp_path / "usual.svg"))
        assert expected and drawn(new_figure(), lambda f: ElementTree.fromstring(to_svg(f))) == expected


def test_nothing_of_one_figure_is_left_in_the_next(tmp_path):
    solution = """
    import matplotlib
    def twice(n):
        return 2 * n
    def figure(ax, n):
        assert type(ax) is matplotlib.axes.Axes
        ax.plot([0, 1], [0, int(n)])
        if n == 2:
            ax.set(title="another student", yscale="symlog", facecolor="red")
            ax.tick_params(colors="red")
            ax.figure.suptitle("another student")
            matplotlib.rcParams["lines.linewidth"] = 9
    """
    exercise = """
    exercise = Exercise(lambda rng: dict(n=rng.randint(1, 99)), en="## Quiz")
    exercise.ask("twice", Number(), en="Double it.")
    """
    solved = written(tmp_path, exercise, solution)
    first, other, again = (draw(Worksheet(solved, {"n": n}), {}, "fr") for n in (1, 2, 1))
    assert first == again
    assert b">0,2<" in base64.b64decode(first.partition(",")[2])
    assert b"another student" in base64.b64decode(other.partition(",")[2])
