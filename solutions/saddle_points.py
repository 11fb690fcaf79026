from typing import Any

import numpy as np
from sympy import Expr, Matrix, sqrt

from nbexact import also, explain, floats, frame, mistake, translate


@explain(
    en="At a saddle point a level curve crosses itself: $f$ rises on two sides, and falls on the other two.",
    fr="En un point selle, une ligne de niveau se croise : $f$ monte de deux côtés et descend ailleurs.",
)
def saddles(letters: list[str]) -> set[str]:
    return {letters[0], letters[3]}


@explain(
    en="Closed curves surround a minimum, and $f$ rises in every direction from it.",
    fr="Un minimum est entouré de lignes fermées, et $f$ monte dans toutes les directions autour de lui.",
)
def minimum(letters: list[str]) -> str:
    return letters[1]


@explain(
    r"\{\lambda_-, \lambda_+\}",
    en=r"Solve $\lambda^2 - (H_{11} + H_{22}) \lambda + \det H = 0$. The roots have opposite signs.",
    fr=r"On résout $\lambda^2 - (H_{11} + H_{22}) \lambda + \det H = 0$. Les racines sont de signes "
    "opposés.",
)
def eigenvalues(H: list) -> set[Expr]:
    (a, b), (_, c) = H
    return {(a + c + sign * sqrt((a - c) ** 2 + 4 * b**2)) / 2 for sign in (-1, 1)}


def eigenvectors(H: list, value: Expr) -> list[list[Expr]]:
    """What each of the two equations of Hv = λv gives."""
    (a, b), (_, c) = H
    return [v for v in ([b, value - a], [value - c, b]) if any(v)]


@explain(
    "v",
    en=r"Along a unit vector $v$, the curvature is $v^\top H v$. It is lowest where $Hv = \lambda_- v$.",
    fr=r"Selon un vecteur unitaire $v$, la courbure vaut $v^\top H v$. Elle est minimale "
    r"quand $Hv = \lambda_- v$.",
)
def escape(H: list, eigenvalues: set[Expr]) -> list[Expr]:
    return eigenvectors(H, min(eigenvalues))[0]


@explain(
    r"1 - \eta \lambda_-",
    en=r"At a small offset $d$ along $v$, the gradient is $Hd = \lambda_- d$. The factor exceeds 1, so "
    "descent leaves the saddle point, slowly at first.",
    fr=r"Pour un petit écart $d$ selon $v$, le gradient vaut $Hd = \lambda_- d$. Le facteur dépasse 1 : la "
    "descente quitte le point selle, d’abord lentement.",
)
def growth(step: Expr, eigenvalues: set[Expr]) -> Expr | None:
    return 1 - step * min(eigenvalues) if min(eigenvalues) < 0 < max(eigenvalues) else None


@also(escape)
def from_the_second_equation(H: list, eigenvalues: set[Expr]) -> list[Expr]:
    return eigenvectors(H, min(eigenvalues))[-1]


@mistake(
    saddles,
    en="Closed curves surround these points: they are a minimum and a maximum. Where do level curves cross?",
    fr="Ces points sont entourés de lignes fermées : ce sont un minimum et un maximum. Où les lignes se "
    "croisent-elles ?",
)
def extrema(letters: list[str]) -> set[str]:
    return {letters[1], letters[2]}


@mistake(
    minimum,
    en="That is a local maximum. Read the colour scale.",
    fr="C’est un maximum local. Lisez l’échelle des couleurs.",
)
def maximum(letters: list[str]) -> str:
    return letters[2]


@mistake(
    eigenvalues,
    en="The diagonal gives only the curvatures along the axes. The other entries count too.",
    fr="La diagonale ne donne que les courbures selon les axes. Les autres coefficients comptent aussi.",
)
def diagonal(H: list) -> set[Expr] | None:
    return {H[0][0], H[1][1]} if H[0][1] else None


@mistake(
    [escape, growth],
    en="You took the positive eigenvalue, along which $f$ curves upwards.",
    fr="Vous avez pris la valeur propre positive, selon laquelle $f$ se courbe vers le haut.",
)
def upwards(H: list, step: Expr, eigenvalues: set[Expr]) -> dict:
    return {"escape": eigenvectors(H, max(eigenvalues))[0], "growth": 1 - step * max(eigenvalues)}


@mistake(
    escape,
    en="One sign is off. If you used code: the eigenvectors are the columns of the result, not its rows.",
    fr="Un signe est faux. Si vous avez utilisé du code : les vecteurs propres sont les colonnes du "
    "résultat, et non ses lignes.",
)
def row_for_column(escape: Matrix) -> list[Expr] | None:
    return [escape[0], -escape[1]] if all(escape) else None


@mistake(
    growth,
    en=r"A step subtracts $\eta$ times the gradient, and the eigenvalue is negative. Check the sign.",
    fr=r"Une itération retranche $\eta$ fois le gradient, et la valeur propre est négative. Vérifiez "
    "le signe.",
)
def sign_lost(growth: Expr) -> Expr:
    return 2 - growth


def figure(ax: Any, language: str, eigenvalues: Any, escape: Any) -> None:
    """The curvature that the two answers imply. That of H itself would show both."""
    if escape is None or not floats(escape).any() or not eigenvalues:
        return
    low, high = floats([min(eigenvalues), max(eigenvalues)])
    own = np.arctan2(*floats(escape)[::-1]) % np.pi
    angles = np.linspace(0, np.pi, 61)
    curve = np.column_stack([np.degrees(angles), low + (high - low) * np.sin(angles - own) ** 2])
    ax.plot(
        *curve.T, "C1", label=translate(language, en="from your eigenvalues", fr="selon vos valeurs propres")
    )
    name = translate(language, en="your direction", fr="votre direction")
    ax.plot(np.degrees(own), low, "o", color="C0", label=name)
    ax.axhline(0, color="grey", linestyle=":")
    across = translate(language, en="direction, in degrees", fr="direction, en degrés")
    frame(ax, curve, across, translate(language, en="curvature", fr="courbure"))
    ax.set_xlim(0, 180)
