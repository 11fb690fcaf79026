"""Fit a line through the normal equations."""

import numpy as np
from sympy import flatten

from nbexact import also, mistake

from ._algebra import dot
from ._figures import floats, frame, label
from ._worked import write


def gram(xs, ys):
    if len(xs) != len(ys):
        raise ValueError(f"xs has {len(xs)} values and ys has {len(ys)}: give one y for each x.")
    if len(set(xs)) < 2:
        raise ValueError("XᵀX is singular, so no line is the best: give at least two different xs.")
    return [[dot(xs, xs), sum(xs)], [sum(xs), len(xs)]]


def rhs(xs, ys):
    return [dot(xs, ys), sum(ys)]


def slope(gram, rhs):
    p, q, r, s = gram
    return (s * rhs[0] - q * rhs[1]) / (p * s - q * r)


def intercept(gram, rhs):
    p, q, r, s = gram
    return (p * rhs[1] - r * rhs[0]) / (p * s - q * r)


def residuals(xs, ys, slope, intercept):
    return [y - slope * x - intercept for x, y in zip(xs, ys, strict=True)]


@also(intercept)
def by_back_substitution(gram, rhs, slope):
    for row in (0, 1):
        if gram[row, 1]:
            yield (rhs[row] - gram[row, 0] * slope) / gram[row, 1]


@mistake(
    gram,
    en="You put the column of ones first. Here $X$ starts with the $x_i$, so $a$ comes before $b$.",
    fr="Vous avez placé la colonne de 1 en premier. Ici, $X$ commence par les $x_i$, donc $a$ précède $b$.",
)
def columns_swapped(gram):
    return gram[::-1, ::-1]


@mistake(rhs, like=columns_swapped)
def rhs_swapped(rhs):
    return rhs[::-1]


@mistake(slope, like=columns_swapped)
def intercept_as_slope(gram, rhs):
    return intercept(gram, rhs)


@mistake(intercept, like=columns_swapped)
def slope_as_intercept(gram, rhs):
    return slope(gram, rhs)


@mistake(
    gram,
    en="This fits a line through the origin. Which column of $X$ multiplies $b$?",
    fr="Vous ajustez une droite qui passe par l’origine. Quelle colonne de $X$ multiplie $b$ ?",
)
def no_constant_column(xs):
    return [[dot(xs, xs)]]


@mistake(rhs, like=no_constant_column)
def rhs_through_origin(xs, ys):
    return [dot(xs, ys)]


@mistake(slope, like=no_constant_column)
def slope_through_origin(xs, ys):
    return dot(xs, ys) / dot(xs, xs)


@mistake(intercept, like=no_constant_column)
def no_intercept():
    return 0


@mistake(
    gram,
    en="You exchanged $x$ and $y$. The line predicts $y$ from $x$, so the $y_i$ have no place in $X$.",
    fr="Vous avez échangé $x$ et $y$. La droite prédit $y$ à partir de $x$ : les $y_i$ n’entrent pas "
    "dans $X$.",
)
def x_on_y(xs, ys):
    return gram(ys, xs) if len(set(ys)) > 1 else None


@mistake(rhs, like=x_on_y)
def rhs_of_x_on_y(xs, ys):
    return rhs(ys, xs)


@mistake(slope, like=x_on_y)
def slope_of_x_on_y(xs, ys):
    return slope(flatten(gram(ys, xs)), rhs(ys, xs)) if len(set(ys)) > 1 else None


@mistake(intercept, like=x_on_y)
def intercept_of_x_on_y(xs, ys):
    return intercept(flatten(gram(ys, xs)), rhs(ys, xs)) if len(set(ys)) > 1 else None


@mistake(
    residuals,
    en=r"These are $\hat y_i - y_i$. Here a point above the line has a positive residual.",
    fr=r"Vous donnez $\hat y_i - y_i$. Ici, un point situé au-dessus de la droite a un résidu positif.",
)
def residuals_sign(residuals):
    return -residuals


@mistake(residuals, like=x_on_y)
def residuals_of_x_on_y(xs, ys, slope, intercept):
    return residuals(ys, xs, slope, intercept)


def worked(language, gram, rhs, slope, intercept, residuals, xs):
    return write(
        language,
        locals() | {"det": gram.det(), "fitted": [slope * x + intercept for x in xs]},
        (
            "Each entry is the inner product of two columns.",
            "Chaque coefficient est le produit scalaire de deux colonnes.",
            r"X^\top X = \begin{pmatrix} \sum x_i^2 & \sum x_i \\ \sum x_i & n \end{pmatrix} = @gram",
            r"X^\top y = \begin{pmatrix} \sum x_i y_i \\ \sum y_i \end{pmatrix} = @rhs",
        ),
        (
            "The determinant is $@det$, which is not zero, so the system has one solution.",
            "Le déterminant vaut $@det$. Il n’est pas nul, donc le système a une seule solution.",
            r"a = \frac{n \sum x_i y_i - \sum x_i \sum y_i}{@det} = @slope",
            r"b = \frac{\sum y_i - a \sum x_i}{n} = @intercept",
        ),
        (
            "Subtract the predictions from the observations. As a check, the residuals add up to zero.",
            "On retranche les prédictions aux observations. On vérifie que la somme des résidus est nulle.",
            r"\hat y = @fitted, \qquad y - \hat y = @residuals",
        ),
    )


def figure(ax, language, xs, ys, slope, intercept, residuals):
    if slope is None or intercept is None:
        return False
    x, y, a, b = map(floats, (xs, ys, slope, intercept))
    ax.axline((0, b), slope=a, color="C0", label=label(language, "your line", "votre droite"))
    if residuals is not None:
        name = label(language, "your residuals", "vos résidus")
        gaps = np.full(len(x), np.nan)
        ax.plot(x.repeat(3), np.column_stack([y, y - floats(residuals), gaps]).ravel(), "C1", label=name)
    ax.plot(x, y, "o", color="black")
    frame(ax, x, y, "x", "y")
    return True
