"""Logistic regression in numpy, from the sigmoid to a classifier that is tried on held-out data."""

from random import Random
from typing import Any

import numpy as np

from nbexact import Exercise, Function, Number, Plot, Vector


def examples(rng: Random, rows: int, boundary: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Two features after a column of ones, and labels that a line separates but for some noise."""
    X = np.array([[1, round(rng.gauss(0, 1), 1), round(rng.gauss(0, 1), 1)] for _ in range(rows)])
    return X, np.array([int(score + rng.gauss(0, 1) > 0) for score in X @ boundary])


def weights(rng: Random) -> list[float]:
    return [rng.choice([1, -1]) * rng.randint(5, 15) / 10 for _ in range(3)]


def draw(rng: Random) -> dict[str, object]:
    boundary = weights(rng)
    (X_train, y_train), (X_test, y_test) = examples(rng, 50, boundary), examples(rng, 40, boundary)
    data = {"X_train": X_train, "y_train": y_train, "X_test": X_test, "y_test": y_test}
    return data | {"step": rng.randint(4, 9) / 10, "count": rng.randint(6, 12) * 5}


def at_weights(rng: Random, scale: int = 1) -> dict[str, object]:
    X, y = examples(rng, rng.randint(4, 6), weights(rng))
    w = scale * np.array(weights(rng))
    if scale > 1:  # The model is then sure of itself, and wrong.
        X[0, 1:], y[0] = np.sign(w[1:]) * 2, 0
    return {"X": X, "y": y, "w": w}


def to_fit(rng: Random, count: int) -> dict[str, object]:
    X, y = examples(rng, 7, weights(rng))
    # A score of zero would leave its label to rounding.
    new = np.array([[1, rng.gauss(0, 2), rng.gauss(0, 2)] for _ in range(8)])
    return {"step": rng.randint(4, 9) / 10, "count": count, "X": X, "y": y, "new": new}


def fitted(Classifier: Any, step: float, count: int, X: Any, y: Any, new: Any) -> dict[str, object]:
    model = Classifier(step, count)
    model.fit(X, y)
    return {"w": model.w, "losses": model.losses, "labels": model.predict(new)}


LOSS = r"""
    $$J(w) = -\frac{1}{n} \sum_{i=1}^n \big( y_i \ln p_i + (1 - y_i) \ln (1 - p_i) \big).$$
"""

exercise = Exercise(
    draw,
    en=r"""
    ## Logistic regression

    Each row $x_i$ of a matrix $X$ is an example, with a label $y_i$ of 0 or 1. The first column holds ones,
    so $w$ includes the intercept. The model gives the label 1 the probability $p_i = \sigma(x_i \cdot w)$,
    where $\sigma(z) = 1 / (1 + e^{-z})$. You will train it on `X_train` and `y_train`, and keep `X_test`
    and `y_test` to judge it. Training minimises the mean cross-entropy:
    """
    + LOSS,
    fr=r"""
    ## Régression logistique

    Chaque ligne $x_i$ d’une matrice $X$ est un exemple, d’étiquette $y_i$ égale à 0 ou à 1. La première
    colonne ne contient que des 1 : $w$ comprend donc le biais. Le modèle attribue à l’étiquette 1 la
    probabilité $p_i = \sigma(x_i \cdot w)$, où $\sigma(z) = 1 / (1 + e^{-z})$. Vous l’entraînerez sur
    `X_train` et `y_train`, et garderez `X_test` et `y_test` pour l’évaluer. L’entraînement minimise
    l’entropie croisée moyenne :
    """
    + LOSS,
    arrays=["X_train", "y_train", "X_test", "y_test"],
)
near = Vector(rel=1e-6, abs=1e-9)
exercise.ask(
    "sigmoid",
    Function(
        near,
        scores=lambda rng: {"z": np.array([rng.randint(-60, 60) / 10 for _ in range(3)])},
    ),
    en=r"Return $\sigma$ of each entry of `z`.",
    fr=r"Renvoyez l’image par $\sigma$ de chaque élément de `z`.",
)
exercise.ask(
    "log_loss",
    Function(
        Number(rel=1e-6, abs=1e-9),
        ordinary_scores=at_weights,
        huge_scores=lambda rng: at_weights(rng, 2000),
        fr={"ordinary_scores": "scores ordinaires", "huge_scores": "scores énormes"},
    ),
    en=r"Return $J(w)$. It must stay accurate when scores $x_i \cdot w$ reach the thousands, where $p_i$ "
    "rounds to 0 or 1. `np.logaddexp` can help.",
    fr=r"Renvoyez $J(w)$. Le résultat doit rester précis pour des scores $x_i \cdot w$ de plusieurs "
    "milliers, où $p_i$ s’arrondit à 0 ou à 1. `np.logaddexp` peut vous aider.",
    points=2,
)
exercise.ask(
    "loss_gradient",
    Function(near, examples=at_weights, fr={"examples": "exemples"}),
    en=r"Return $\nabla J(w)$.",
    fr=r"Renvoyez $\nabla J(w)$.",
    points=2,
)
exercise.ask(
    "Classifier",
    Function(
        {"w": near, "losses": near, "labels": Vector(exact=True)},
        use=fitted,
        forbid=["sklearn"],
        one_step=lambda rng: to_fit(rng, 1),
        several_steps=lambda rng: to_fit(rng, rng.randint(3, 6)),
        fr={"one_step": "une itération", "several_steps": "plusieurs itérations"},
    ),
    en="Write the class. `fit` starts from $w = 0$ and makes `count` steps of gradient descent, with the "
    "learning rate `step`. It keeps the weights in `self.w`, and `count` + 1 values of $J$ in `self.losses`: "
    "at the start, then after each step. `predict` returns the likelier label of each row.",
    fr="Écrivez la classe. `fit` part de $w = 0$ et fait `count` itérations de descente de gradient, de pas "
    "`step`. Elle garde les poids dans `self.w`, et `count` + 1 valeurs de $J$ dans `self.losses` : au "
    "départ, puis après chaque itération. `predict` renvoie l’étiquette la plus probable de chaque ligne.",
    points=3,
)
exercise.ask(
    "accuracy",
    Number(between=(0, 1)),
    en="Fit `Classifier(step, count)` on the training data. What share of the test examples does it label "
    "rightly? Give a number between 0 and 1.",
    fr="Entraînez `Classifier(step, count)` sur les données d’entraînement. Quelle proportion des exemples "
    "de test classe-t-il correctement ? Donnez un nombre entre 0 et 1.",
)
exercise.ask(
    "loss_curve",
    Plot(),
    en="Plot that model's training loss against the number of steps made, from 0 to `count`.",
    fr="Tracez la perte d’entraînement de ce modèle en fonction du nombre d’itérations, de 0 à `count`.",
)
