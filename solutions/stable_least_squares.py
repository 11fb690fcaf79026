"""Why least squares is not solved through XᵀX."""

import math

import numpy as np
from sympy import Rational

from nbexact import also, mistake

from ._algebra import normal_system, solve
from ._worked import write


def kappa(largest, smallest):
    if not 0 < smallest < largest:
        raise ValueError("give singular values with 0 < smallest < largest.")
    return largest / smallest


def eigenvalues(largest, smallest):
    return [smallest**2, largest**2]


def gram_kappa(kappa):
    return kappa**2


def digits_left(gram_kappa):
    return max(0, 16 - math.log10(gram_kappa))


def fit(X, y):
    # In rational arithmetic nothing is rounded, so here the normal equations are exact.
    return solve(*normal_system([[Rational(x) for x in row] for row in X], [Rational(entry) for entry in y]))


@also(gram_kappa)
def from_eigenvalues(eigenvalues):
    return max(eigenvalues) / min(eigenvalues)


@mistake(
    kappa,
    en="The ratio is upside down: a condition number is never below 1.",
    fr="Le rapport est inversé : un conditionnement n’est jamais inférieur à 1.",
)
def upside_down(kappa):
    return 1 / kappa


@mistake(gram_kappa, like=upside_down)
def gram_upside_down(gram_kappa):
    return 1 / gram_kappa


@mistake(
    eigenvalues,
    en=r"Write $X = U \Sigma V^\top$. What are the eigenvalues of $X^\top X$?",
    fr=r"Écrivez $X = U \Sigma V^\top$. Quelles sont les valeurs propres de $X^\top X$ ?",
)
def not_squared(largest, smallest):
    return [smallest, largest]


@mistake(gram_kappa, like=not_squared)
def kappa_not_squared(kappa):
    yield kappa
    yield 2 * kappa


@mistake(
    digits_left,
    en="That is the number of digits lost.",
    fr="C’est le nombre de chiffres perdus.",
)
def digits_lost(digits_left):
    return 16 - digits_left


@mistake(
    fit,
    en=r"Your function loses as many digits as the normal equations do: forming $X^\top X$ squares the "
    "condition number. Use a method that factorises $X$ itself.",
    fr=r"Votre fonction perd autant de chiffres que les équations normales : former $X^\top X$ élève le "
    "conditionnement au carré. Utilisez une méthode qui factorise directement $X$.",
)
def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def worked(language, largest, smallest, kappa, eigenvalues, gram_kappa, digits_left):
    code = (
        "```python\ndef fit(X, y):\n    Q, R = np.linalg.qr(X)\n    return np.linalg.solve(R, Q.T @ y)\n```"
    )
    return write(
        language,
        locals(),
        (
            r"The eigenvalues of $X^\top X$ are the squares of the singular values of $X$.",
            r"Les valeurs propres de $X^\top X$ sont les carrés des valeurs singulières de $X$.",
            r"\kappa(X) = \frac{@largest}{@smallest} = @kappa",
            r"\begin{pmatrix} \sigma_{\min}^2 \\ \sigma_{\max}^2 \end{pmatrix} = @eigenvalues",
            r"\kappa(X^\top X) = \kappa(X)^2 = @gram_kappa",
        ),
        (
            "The digits that are left:",
            "Les chiffres qui restent :",
            r"\max(0, 16 - \log_{10} \kappa(X^\top X)) = @digits_left",
        ),
        (
            r"With $X = QR$, the problem becomes $Rw = Q^\top y$, and $R$ has the condition number of $X$. "
            "`np.linalg.lstsq` does as well.\n\n" + code,
            r"Avec $X = QR$, le problème devient $Rw = Q^\top y$, et $R$ a le même conditionnement que $X$. "
            "`np.linalg.lstsq` convient aussi.\n\n" + code,
        ),
    )
