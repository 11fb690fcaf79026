"""Test a student's weights and multipliers for an SVM, within tolerances that suit data of any scale."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sympy import MatrixBase, Rational

from ._algebra import dot, solve
from ._svm import Points, machine

#: As a share of a vector's length: a little more than rounding to three figures can cost. It lets a
#: numerical solver's 1e-4 pass for a zero beside larger entries.
SLACK = 0.006
#: Products of numbers up to this size do not overflow.
HUGE = 1e100

# The hints for the conditions, which hold both before and after the new point.
DIRECTION = {
    "en": "The direction is off: $w$ follows the shortest segment from the convex hull of the class $-1$ to "
    "that of the class $+1$.",
    "fr": "La direction est inexacte : $w$ suit le plus court segment qui va de l’enveloppe convexe de la "
    "classe $-1$ à celle de la classe $+1$.",
}
LENGTH = {
    "en": r"The direction is right. Scale it so that $y_i (w \cdot x_i + b) = 1$ on the nearest points.",
    "fr": r"La direction est la bonne. Réglez la norme pour que $y_i (w \cdot x_i + b) = 1$ aux points les "
    "plus proches.",
}
SIGN = {"en": "A multiplier is never negative.", "fr": "Un multiplicateur n’est jamais négatif."}
OFF_MARGIN = {
    "en": "A point that lies strictly beyond the margin has no part in the solution.",
    "fr": "Un point situé strictement au-delà de la marge n’intervient pas dans la solution.",
}
BALANCE = {
    "en": r"Your multipliers do not meet $\sum_i \alpha_i y_i = 0$.",
    "fr": r"Vos multiplicateurs ne vérifient pas $\sum_i \alpha_i y_i = 0$.",
}
WEIGHTS = {
    "en": r"With your multipliers, $\sum_i \alpha_i y_i x_i$ is not the optimal $w$.",
    "fr": r"Avec vos multiplicateurs, $\sum_i \alpha_i y_i x_i$ ne redonne pas le $w$ optimal.",
}


def array(vector: Any) -> np.ndarray:
    entries = vector.flat() if isinstance(vector, MatrixBase) else vector
    # sympy's own conversion of a fraction is ten times slower.
    numbers = [x.p / x.q if isinstance(x, Rational) and abs(x.p) < HUGE else float(x) for x in entries]
    return np.clip(numbers, -HUGE, HUGE)


def close(vector: Any, target: Any) -> bool:
    return bool(np.linalg.norm(array(vector) - array(target)) <= SLACK * np.linalg.norm(array(target)))


def parallel(vector: Any, target: Any) -> bool:
    u, v = array(vector), array(target)
    return bool(u @ u) and close(u / np.linalg.norm(u), v / np.linalg.norm(v))


def nonnegative(alpha: Any) -> bool:
    return bool(array(alpha).min() >= -1e-6 * array(alpha).max())


def complementary(alpha: Any, points: Points, labels: Sequence[Any]) -> bool:
    off_margin = np.delete(array(alpha), machine(points, labels).on_margin)
    return bool(np.linalg.norm(off_margin) <= SLACK * np.linalg.norm(array(alpha)))


def balanced(alpha: Any, labels: Sequence[Any]) -> bool:
    return bool(abs(array(alpha) @ array(labels)) <= SLACK * abs(array(alpha)).sum())


def stationary(alpha: Any, w: Any, points: Points, labels: Sequence[Any]) -> bool:
    """Whether alpha is close to balanced multipliers, on the margin, that give exactly w."""
    active = machine(points, labels).on_margin
    x = np.array([array(points[i]) for i in active])
    x -= x.mean(axis=0)
    system = np.vstack([x.T, np.full(len(x), abs(x).max())]) * array(labels)[active]
    own, goal = array(alpha)[active], np.append(array(w), 0)
    nearest = own + np.linalg.lstsq(system, goal - system @ own, rcond=1e-10)[0]
    return bool(goal.any()) and close(system @ nearest, goal) and close(own, nearest)


def multipliers_from(w: Any, points: Points, labels: Sequence[Any]) -> Iterator[list[Any]]:
    """What the KKT equations give for weights that may be wrong, and so need not satisfy them all."""
    support = [i for i, alpha in enumerate(machine(points, labels).alpha) if alpha]
    # With Σ αᵢyᵢ = 0, w is a combination of the differences from one support vector.
    edges = [[p - q for p, q in zip(points[i], points[support[0]], strict=True)] for i in support[1:]]
    candidates = []
    if len(edges) == 1:
        candidates += [[entry / step] for entry, step in zip(w, edges[0], strict=True) if step]
        candidates.append([labels[support[1]] * dot(w, w) / 2])
    elif len(edges) == len(w) and all(entry.is_Rational for entry in w):
        candidates.append(solve(list(zip(*edges, strict=True)), list(w)))
    for signed in candidates:
        by_point = dict(zip(support, [-sum(signed), *signed], strict=True))
        if any(signed):
            yield [y * by_point.get(i, 0) for i, y in enumerate(labels)]
