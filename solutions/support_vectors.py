"""A hard-margin SVM by hand, before and after one more point."""

import numpy as np
from sympy import Matrix, sqrt

from nbexact import also, condition, mistake

from . import _kkt as kkt
from ._algebra import dot
from ._figures import floats, frame, label
from ._svm import machine
from ._worked import write


def w(points, labels):
    return machine(points, labels).w


def b(w, points, labels):
    if not any(w):
        raise ValueError("w is zero, so there is no boundary.")
    lowest = min(dot(w, x) for x, y in zip(points, labels, strict=True) if y == 1)
    highest = max(dot(w, x) for x, y in zip(points, labels, strict=True) if y == -1)
    return -(lowest + highest) / 2


def margin(w):
    return 2 / sqrt(dot(w, w))


def alpha(points, labels):
    return machine(points, labels).alpha


def new_w(points, labels, new_point, new_label):
    return machine([*points, new_point], [*labels, new_label]).w


def new_alpha(points, labels, new_point, new_label):
    if not moves(points, labels, new_point, new_label):
        return [*alpha(points, labels), 0]
    return machine([*points, new_point], [*labels, new_label]).alpha


def support(new_alpha):
    noise = max(map(abs, new_alpha)) / 10**9
    return {i for i, multiplier in enumerate(new_alpha, 1) if abs(multiplier) > noise} or None


def moves(points, labels, new_point, new_label):
    return new_w(points, labels, new_point, new_label) != w(points, labels)


@also(b)
def from_one_support_vector(w, points, labels):
    for i in machine(points, labels).on_margin if any(w) else ():
        yield labels[i] - dot(w, points[i])


@also(alpha)
def from_w(w, points, labels):
    yield from kkt.multipliers_from(w, points, labels)


@also(alpha)
def from_the_margin(margin, points, labels):
    # The multipliers add up to ‖w‖², which is 4 / margin².
    true = alpha(points, labels)
    return [4 / margin**2 * share / sum(true) for share in true] if margin > 0 else None


@also(new_w)
def same_w(w, points, labels, new_point, new_label):
    return w if any(w) and not moves(points, labels, new_point, new_label) else None


@also(new_alpha)
def same_alpha(alpha, w, new_w):
    return [*alpha, 0] if any(alpha) and w == new_w else None


@also(new_alpha)
def from_new_w(new_w, points, labels, new_point, new_label):
    yield from kkt.multipliers_from(new_w, [*points, new_point], [*labels, new_label])


@condition(w, **kkt.DIRECTION)
def direction(w, points, labels):
    return kkt.parallel(w, machine(points, labels).w)


@condition(w, **kkt.LENGTH)
def length(w, points, labels):
    return kkt.close(w, machine(points, labels).w)


@condition(new_w, **kkt.DIRECTION)
def new_direction(new_w, points, labels, new_point, new_label):
    return direction(new_w, [*points, new_point], [*labels, new_label])


@condition(new_w, **kkt.LENGTH)
def new_length(new_w, points, labels, new_point, new_label):
    return length(new_w, [*points, new_point], [*labels, new_label])


@condition(alpha, **kkt.SIGN)
def nonnegative(alpha):
    return kkt.nonnegative(alpha)


@condition(alpha, **kkt.OFF_MARGIN)
def complementary(alpha, points, labels):
    return kkt.complementary(alpha, points, labels)


@condition(alpha, **kkt.BALANCE)
def balanced(alpha, labels):
    return kkt.balanced(alpha, labels)


@condition(alpha, **kkt.WEIGHTS)
def stationary(alpha, w, points, labels):
    return kkt.stationary(alpha, w, points, labels)


@condition(new_alpha, **kkt.SIGN)
def new_nonnegative(new_alpha):
    return kkt.nonnegative(new_alpha)


@condition(new_alpha, **kkt.OFF_MARGIN)
def new_complementary(new_alpha, points, labels, new_point, new_label):
    return kkt.complementary(new_alpha, [*points, new_point], [*labels, new_label])


@condition(new_alpha, **kkt.BALANCE)
def new_balanced(new_alpha, labels, new_label):
    return kkt.balanced(new_alpha, [*labels, new_label])


@condition(new_alpha, **kkt.WEIGHTS)
def new_stationary(new_alpha, new_w, points, labels, new_point, new_label):
    return kkt.stationary(new_alpha, new_w, [*points, new_point], [*labels, new_label])


@condition(support, **kkt.OFF_MARGIN)
def on_margin(support, points, labels, new_point, new_label):
    return support <= {i + 1 for i in machine([*points, new_point], [*labels, new_label]).on_margin}


@condition(
    support,
    en="A support vector is missing: trained on these points alone, the machine would not be the same.",
    fr="Il manque un vecteur de support : entraînée sur ces seuls points, la machine ne serait pas la même.",
)
def enough(support, points, labels, new_point, new_label):
    xs, ys = [*points, new_point], [*labels, new_label]
    kept_xs, kept_ys = ([entry for i, entry in enumerate(row, 1) if i in support] for row in (xs, ys))
    return len(set(kept_ys)) == 2 and w(kept_xs, kept_ys) == w(xs, ys)


@mistake(
    w,
    en="Your $w$ points the wrong way. Check one constraint: it must point towards the class $+1$.",
    fr="Votre $w$ est orienté à l’envers. Vérifiez une contrainte : il doit pointer vers la classe $+1$.",
)
def opposite_sign(w):
    return -w


@mistake(
    b,
    like=opposite_sign,
    en=r"Check the sign on a support vector: the boundary is $w \cdot x + b = 0$.",
    fr=r"Vérifiez le signe sur un vecteur de support : la frontière a pour équation $w \cdot x + b = 0$.",
)
def opposite_b(b):
    return -b if b else None


@mistake(new_w, like=opposite_sign)
def opposite_new_w(new_w):
    return -new_w


@mistake(
    w,
    en="You scaled $w$ to length 1. Its length is not free: the tight constraints set it.",
    fr="Vous avez normalisé $w$. Sa norme n’est pas libre : ce sont les contraintes actives qui la fixent.",
)
def unit_length(w):
    return list(kkt.array(w) / np.linalg.norm(kkt.array(w)))


@mistake(new_w, like=unit_length)
def new_unit_length(new_w):
    return unit_length(new_w)


@mistake(
    new_w,
    en=r"Test the new point on the old solution: does it meet $y' (w \cdot x' + b) \ge 1$?",
    fr=r"Testez le nouveau point sur l’ancienne solution : vérifie-t-il $y' (w \cdot x' + b) \ge 1$ ?",
)
def new_point_ignored(w, points, labels, new_point, new_label):
    return w if moves(points, labels, new_point, new_label) else None


@mistake(
    margin,
    en="That is the distance from the boundary to one side. The margin spans both.",
    fr="C’est la distance de la frontière à un seul bord. La marge s’étend des deux côtés.",
)
def half_margin(margin):
    return margin / 2


@mistake(
    alpha,
    en=r"These are the products $\alpha_i y_i$, as in `dual_coef_`. A multiplier is never negative.",
    fr=r"Ce sont les produits $\alpha_i y_i$, comme dans `dual_coef_`. Un multiplicateur n’est jamais "
    "négatif.",
)
def signed_multipliers(alpha, labels):
    signed = [multiplier * y for multiplier, y in zip(alpha, labels, strict=True)]
    yield signed
    # scikit-learn keeps the support vectors only, and lists the class -1 first.
    yield [s for s in signed if s < 0] + [s for s in signed if s > 0]


@mistake(new_alpha, like=signed_multipliers)
def new_signed_multipliers(new_alpha, labels, new_label):
    yield from signed_multipliers(new_alpha, [*labels, new_label])


@mistake(
    support,
    en="You numbered the points from 0, as Python does. Here the first point is number 1.",
    fr="Vous avez numéroté les points à partir de 0, comme Python. Ici, le premier porte le numéro 1.",
)
def numbered_from_zero(support):
    return {i - 1 for i in support}


def worked(language, points, labels, new_point, new_label, w, b, margin, alpha, new_w, new_alpha, support):
    hulls = Matrix([[a if y == side else 0 for a, y in zip(alpha, labels, strict=True)] for side in (1, -1)])
    ends = hulls * Matrix(points) * 2 / sum(alpha)
    if w == new_w:
        change = (
            "The new point meets its constraint, so the solution stands and its multiplier is zero.",
            "Le nouveau point respecte sa contrainte : la solution reste valable, et son multiplicateur "
            "est nul.",
            r"y' (w \cdot x' + b) = @score \ge 1",
        )
    else:
        change = (
            "The new point breaks its constraint, so the boundary moves. The shortest segment between the "
            r"hulls now rests on the points $@support$: solve $y_i (w \cdot x_i + b) = 1$ and the "
            "KKT equations on those.",
            "Le nouveau point viole sa contrainte, donc la frontière se déplace. Le plus court segment entre "
            r"les enveloppes s’appuie désormais sur les points $@support$ : on résout pour eux "
            r"$y_i (w \cdot x_i + b) = 1$ et les équations KKT.",
            r"y' (w \cdot x' + b) = @score < 1",
        )
    return write(
        language,
        locals() | {"p": ends[0, :].T, "q": ends[1, :].T, "score": new_label * (dot(w, new_point) + b)},
        (
            "Let $p$ and $q$ be the nearest points of the convex hulls of the classes $+1$ and $-1$. The "
            "boundary is their perpendicular bisector, and both constraints are tight.",
            "Soit $p$ et $q$ les points les plus proches des enveloppes convexes des classes $+1$ et $-1$. "
            "La frontière est leur médiatrice, et les deux contraintes sont actives.",
            r"p = @p, \qquad q = @q, \qquad w = \frac{2 (p - q)}{\|p - q\|^2} = @w",
            r"b = 1 - w \cdot p = @b, \qquad \frac{2}{\|w\|} = @margin",
        ),
        (
            r"The equations $w = \sum_i \alpha_i y_i x_i$ and $\sum_i \alpha_i y_i = 0$ give "
            "the multipliers.",
            r"Les équations $w = \sum_i \alpha_i y_i x_i$ et $\sum_i \alpha_i y_i = 0$ donnent les "
            "multiplicateurs.",
            r"\alpha = @alpha",
        ),
        change,
        (
            "The support vectors are the points with a positive multiplier: $@support$.",
            "Les vecteurs de support sont les points dont le multiplicateur est non nul : $@support$.",
            r"w' = @new_w, \qquad \alpha' = @new_alpha",
        ),
    )


def figure(ax, language, points, labels, new_point, new_label, w, b, support):
    if len(new_point) != 2 or w is None or b is None or not floats(w).any():
        return False
    x, y, normal = floats([*points, new_point]), floats([*labels, new_label]), floats(w)
    name = label(language, "your margin, before x′", "votre marge, avant x′")
    for level in (-1, 0, 1):
        foot = normal * (level - floats(b)) / (normal @ normal)
        slope = -normal[0] / normal[1] if normal[1] else np.inf
        style = {"linestyle": "--", "linewidth": 1} if level else {"label": name}
        ax.axline(foot, slope=slope, color="C0", **style)
    ax.plot(*x[y > 0].T, "P", color="black")
    ax.plot(*x[y < 0].T, "s", color="grey")
    for i, point in enumerate(x, 1):
        text = f"{i} (x′)" if i == len(x) else str(i)
        ax.annotate(text, point, xytext=(9, 6), textcoords="offset points")
    if support:
        name = label(language, "your support vectors", "vos vecteurs de support")
        ringed = x[[i in support for i in range(1, len(x) + 1)]]
        ax.plot(*ringed.T, "o", markersize=14, fillstyle="none", color="C1", label=name)
    frame(ax, *x.T, "x₁", "x₂", square=True)
    return True
