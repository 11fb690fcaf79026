"""The point of a half-plane that is nearest to a given one, by the KKT conditions."""

from math import gcd
from random import Random

from nbexact import Exercise, Formula, Number, Steps


def draw(rng: Random) -> dict[str, object]:
    """From the answer backwards, so that it is in whole numbers."""
    a, b = rng.choice([(a, b) for a in range(1, 5) for b in range(-4, 5) if b and gcd(a, b) == 1])
    x, y = rng.sample([-5, -4, -3, -2, 2, 3, 4, 5, 6], 2)
    push = rng.randint(1, 4)
    return {"p": x + push * a, "q": y + push * b, "slope_x": a, "slope_y": b, "bound": a * x + b * y}


exercise = Exercise(
    draw,
    en=r"""
    ## The KKT conditions, step by step

    Minimise $f(x, y) = (x - p)^2 + (y - q)^2$ subject to $ax + by \le c$, with the numbers given below. The
    point $(p, q)$ breaks the constraint, so the constraint is active at the optimum.
    """,
    fr=r"""
    ## Les conditions KKT, pas à pas

    On minimise $f(x, y) = (x - p)^2 + (y - q)^2$ sous la contrainte $ax + by \le c$, avec les valeurs données
    ci-dessous. Le point $(p, q)$ ne respecte pas la contrainte, qui est donc active à l’optimum.
    """,
    symbols={"slope_x": "a", "slope_y": "b", "bound": "c"},
)
exercise.assume(
    lambda p, q, slope_x, slope_y, bound: slope_x * p + slope_y * q > bound and (slope_x or slope_y),
    "give a constraint that the point (p, q) breaks, and that some point meets.",
)
exercise.ask(
    "lagrangian",
    Formula("x", "y", "mu"),
    en=r"Give the Lagrangian $L(x, y, \mu)$, for a multiplier $\mu \ge 0$.",
    fr=r"Donnez le lagrangien $L(x, y, \mu)$, pour un multiplicateur $\mu \ge 0$.",
)
exercise.ask(
    "kkt_point",
    Steps("x", "y", "mu"),
    en=r"Write that $L$ is stationary in $x$ and in $y$, and that the constraint is active. Solve these "
    "three equations. You may give each its own line.",
    fr=r"Écrivez que $L$ est stationnaire en $x$ et en $y$, et que la contrainte est active. Résolvez ces "
    "trois équations. Vous pouvez en écrire une par ligne.",
)
exercise.ask(
    "least_value",
    Number(),
    en="What is the least value of $f$ under the constraint?",
    fr="Quelle est la plus petite valeur de $f$ sous la contrainte ?",
)
exercise.ask(
    "sensitivity",
    Number(),
    en="What is the derivative of that least value with respect to $c$?",
    fr="Quelle est la dérivée de cette plus petite valeur par rapport à $c$ ?",
)
