"""Two steps with momentum, and the step sizes for which plain descent converges."""

import numpy as np
from sympy import Lt, Matrix, Symbol

from nbexact import mistake

from ._figures import floats, path
from ._worked import write

ETA = Symbol("eta", positive=True)


def gradient(curvatures, theta):
    if len(curvatures) != 2 or len(theta) != 2 or min(curvatures) <= 0:
        raise ValueError("give two curvatures above zero, and a start with two coordinates.")
    return Matrix([c * x for c, x in zip(curvatures, theta, strict=True)])


def velocity(v, g, beta):
    return beta * v + g


def theta_1(curvatures, start, alpha):
    return Matrix(start) - alpha * gradient(curvatures, start)


def v_2(curvatures, start, beta, theta_1):
    return velocity(gradient(curvatures, start), gradient(curvatures, theta_1), beta)


def theta_2(alpha, theta_1, v_2):
    return theta_1 - alpha * v_2


def factors(curvatures):
    return [1 - c * ETA for c in curvatures]


def curvatures_of(factors):
    found = [((1 - factor.doit()) / ETA).expand() for factor in factors]
    if not all(c.is_number and c > 0 for c in found):
        raise ValueError("each factor must have the form 1 - c*eta, with c above zero.")
    return found


def stable_steps(factors):
    return Lt(ETA, 2 / max(curvatures_of(factors)), evaluate=False)


@mistake(
    theta_1,
    en="You stepped along the velocity, which makes $J$ grow.",
    fr="Vous avancez dans le sens de la vitesse, ce qui fait croître $J$.",
)
def uphill(curvatures, start, alpha):
    return theta_1(curvatures, start, -alpha)


@mistake(theta_2, like=uphill)
def uphill_again(alpha, theta_1, v_2):
    return theta_2(-alpha, theta_1, v_2)


@mistake(
    theta_1,
    en=r"You weighted the gradient by $1 - \beta$, as Adam does. Here it is added whole.",
    fr=r"Vous avez pondéré le gradient par $1 - \beta$, comme dans Adam. Ici, il s’ajoute en entier.",
)
def averaged(curvatures, start, alpha, beta):
    return theta_1(curvatures, start, alpha * (1 - beta))


@mistake(v_2, like=averaged)
def averaged_velocity(v_2, beta):
    return (1 - beta) * v_2


@mistake(
    v_2,
    en=r"You used the first gradient twice. The second is taken at $\theta_1$.",
    fr=r"Vous avez utilisé deux fois le premier gradient. Le second se calcule en $\theta_1$.",
)
def stale_gradient(curvatures, start, beta):
    return v_2(curvatures, start, beta, start)


@mistake(
    v_2,
    en="That is the gradient alone. The velocity also keeps a share of its previous value.",
    fr="C’est le gradient seul. La vitesse garde aussi une part de sa valeur précédente.",
)
def no_memory(curvatures, theta_1):
    return gradient(curvatures, theta_1)


@mistake(theta_2, like=no_memory)
def plain_step(curvatures, alpha, theta_1):
    return theta_1 - alpha * gradient(curvatures, theta_1)


@mistake(
    factors,
    en=r"The $\frac12$ in $J$ cancels the 2 that comes from the square.",
    fr=r"Le $\frac12$ de $J$ compense le 2 qui provient du carré.",
)
def half_forgotten(curvatures):
    return factors([2 * c for c in curvatures])


@mistake(
    stable_steps,
    en="That keeps both factors positive, which is more than is needed: the iterates may change sign and "
    "still shrink.",
    fr="Les deux facteurs restent alors positifs, ce qui n’est pas nécessaire : les itérés peuvent changer "
    "de signe tout en tendant vers zéro.",
)
def no_overshoot(factors):
    return Lt(ETA, 1 / max(curvatures_of(factors)), evaluate=False)


@mistake(
    stable_steps,
    en="That makes one coordinate converge. Which of the two diverges first as the step grows?",
    fr="Cela fait converger une coordonnée. Laquelle des deux diverge la première quand le pas grandit ?",
)
def flattest_direction(factors):
    return Lt(ETA, 2 / min(curvatures_of(factors)), evaluate=False)


def worked(language, curvatures, start, theta_1, v_2, theta_2, factors, stable_steps):
    return write(
        language,
        locals() | {"g0": gradient(curvatures, start), "g1": gradient(curvatures, theta_1)},
        (
            r"The gradient is $(c_1 u, c_2 z)$. As $v_0 = 0$, the first step is a plain one.",
            r"Le gradient a pour composantes $c_1 u$ et $c_2 z$. Comme $v_0 = 0$, la première itération est "
            "celle de la descente simple.",
            r"v_1 = @g0, \qquad \theta_1 = \theta_0 - \alpha v_1 = @theta_1",
        ),
        (
            "The second velocity adds the new gradient to what is left of the first.",
            "La deuxième vitesse ajoute le nouveau gradient à ce qui reste de la première.",
            r"v_2 = \beta v_1 + @g1 = @v_2",
            r"\theta_2 = \theta_1 - \alpha v_2 = @theta_2",
        ),
        (
            r"Plain descent multiplies a coordinate by $1 - \eta c_i$. Both factors must lie strictly "
            "between $-1$ and $1$, so the larger curvature sets the limit.",
            r"La descente simple multiplie une coordonnée par $1 - \eta c_i$. Les deux facteurs doivent être "
            "strictement compris entre $-1$ et $1$ : c’est la plus forte courbure qui fixe la limite.",
            r"@factors, \qquad @stable_steps",
        ),
    )


def figure(ax, language, curvatures, start, theta_1, theta_2):
    if theta_1 is None:
        return False
    c, angles = floats(curvatures), np.linspace(0, 2 * np.pi, 60)
    radii = np.sqrt(c @ floats(start) ** 2 / c)
    for scale in (0.25, 0.5, 0.75, 1):
        ax.plot(scale * radii[0] * np.cos(angles), scale * radii[1] * np.sin(angles), color="lightgrey")
    ax.plot(0, 0, "+", color="black")
    path(ax, language, [start, theta_1, theta_2], [0, 0], "u", "z")
    return True
