"""From Ridge's cost to its solution, in matrix letters."""

from math import gcd
from random import Random

from nbexact import Exercise, Formula, Steps

LETTERS = ("X", "w", "y", "lambda")
KNOWN = {"shapes": {"X": ("n", "d"), "w": ("d",), "y": ("n",)}, "positive": ["lambda"]}


def draw(rng: Random) -> dict[str, object]:
    pairs = [(a, b) for a in range(2, 20) for b in range(2, 20) if gcd(a, b) == 1]
    fit_weight, penalty_weight = rng.choice(pairs)
    return {"fit_weight": fit_weight, "penalty_weight": penalty_weight}


exercise = Exercise(
    draw,
    en=r"""
    ## Deriving Ridge

    $X$ has $n$ rows and $d$ columns, $w$ and $y$ are columns, and $\lambda > 0$. With the weights $a$ and $b$
    given below, Ridge regression minimises

    $$J(w) = a \|Xw - y\|^2 + b \lambda \|w\|^2.$$
    """,
    fr=r"""
    ## Établir la solution de Ridge

    $X$ a $n$ lignes et $d$ colonnes, $w$ et $y$ sont des colonnes, et $\lambda > 0$. Avec les poids $a$ et
    $b$ donnés ci-dessous, la régression Ridge minimise

    $$J(w) = a \|Xw - y\|^2 + b \lambda \|w\|^2.$$
    """,
    variants={"chapter": {"fit_weight": 1, "penalty_weight": 1}},
    symbols={"fit_weight": "a", "penalty_weight": "b"},
)
exercise.assume(
    lambda fit_weight, penalty_weight: min(fit_weight, penalty_weight) > 0, "give weights above zero."
)
exercise.ask(
    "expansion",
    Steps(*LETTERS, form="expanded", **KNOWN),
    en="Expand $J(w)$ into a sum of products.",
    fr="Développez $J(w)$ en une somme de produits.",
)
exercise.ask(
    "cost_gradient",
    Formula(*LETTERS, **KNOWN),
    en=r"Give the gradient $\nabla J(w)$, as a column.",
    fr=r"Donnez le gradient $\nabla J(w)$, en colonne.",
)
exercise.ask(
    "cost_hessian",
    Formula(*LETTERS, **KNOWN),
    en=r"Give the Hessian $\nabla^2 J(w)$.",
    fr=r"Donnez la hessienne $\nabla^2 J(w)$.",
)
exercise.ask(
    "ridge_solution",
    Steps(*LETTERS, **KNOWN),
    en="Set your gradient to zero, and solve for $w$.",
    fr="Annulez votre gradient, et résolvez en $w$.",
)
