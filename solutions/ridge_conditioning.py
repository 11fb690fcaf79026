"""How Ridge speeds up gradient descent."""

import math
from decimal import Decimal

import numpy as np

from nbexact import mistake

from ._figures import axes, floats, label
from ._worked import write


def rate(low, high):
    if not 0 < low < high:
        raise ValueError(f"low is {low} and high is {high}: give eigenvalues with 0 < low < high.")
    return (high - low) / (high + low)


def ridge_rate(low, high, lam):
    if lam < 0:
        raise ValueError(f"lam is {lam}: Ridge needs a penalty of 0 or more.")
    return rate(low + lam, high + lam)


def steps(rate):
    if not 0 < rate < 1:
        raise ValueError("the error shrinks step by step only for a factor between 0 and 1.")
    # Decimal's logarithm is correctly rounded, exact at powers of ten, and far quicker than sympy's.
    return math.ceil(3 / -Decimal(str(rate.evalf(40))).log10())


def ridge_steps(ridge_rate):
    return steps(ridge_rate)


@mistake(
    rate,
    en="That is the factor for the step $1/L$. The best fixed step is longer.",
    fr="C’est le facteur obtenu avec le pas $1/L$. Le meilleur pas fixe est plus long.",
)
def step_one_over_l(low, high):
    return 1 - low / high


@mistake(
    rate,
    en="That is the condition number. A factor that shrinks the error lies between 0 and 1.",
    fr="C’est le conditionnement. Un facteur qui réduit l’erreur est compris entre 0 et 1.",
)
def condition_number(low, high):
    return high / low


@mistake(
    rate,
    en=r"A factor in $\sqrt\kappa$ belongs to methods with momentum. Plain descent is slower.",
    fr=r"Un facteur en $\sqrt\kappa$ est celui des méthodes à inertie. La descente simple est plus lente.",
)
def accelerated(low, high):
    root = math.sqrt(high / low)
    yield (root - 1) / (root + 1)
    yield 1 - 1 / root


@mistake(
    rate,
    en="That factor shrinks the cost, which is quadratic. The error is a distance.",
    fr="Ce facteur est celui du coût, qui est quadratique. L’erreur est une distance.",
)
def squared(rate):
    return rate**2


@mistake(ridge_rate, like=squared)
def ridge_squared(ridge_rate):
    return ridge_rate**2


@mistake(ridge_rate, like=step_one_over_l)
def ridge_step_one_over_l(low, high, lam):
    return step_one_over_l(low + lam, high + lam)


@mistake(ridge_rate, like=condition_number)
def ridge_condition_number(low, high, lam):
    return condition_number(low + lam, high + lam)


@mistake(ridge_rate, like=accelerated)
def ridge_accelerated(low, high, lam):
    yield from accelerated(low + lam, high + lam)


@mistake(
    ridge_rate,
    en=r"You shifted only one eigenvalue. What does $X^\top X + \lambda I$ do to each eigenvector?",
    fr=r"Vous n’avez décalé qu’une valeur propre. Comment $X^\top X + \lambda I$ agit-elle sur chaque "
    "vecteur propre ?",
)
def one_eigenvalue_shifted(low, high, lam):
    yield (high - low - lam) / (high + low + lam)
    yield (high - low + lam) / (high + low + lam)


@mistake(
    steps,
    en=r"You mixed $\ln$ and $\log_{10}$. Either will do, if both logarithms have the same base.",
    fr=r"Vous avez mélangé $\ln$ et $\log_{10}$. Les deux conviennent, à condition de garder la même base "
    "en haut et en bas.",
)
def mixed_logarithms(rate):
    yield math.ceil(math.log10(1000) / -math.log(rate))
    yield math.ceil(math.log(1000) / -math.log10(rate))


@mistake(ridge_steps, like=mixed_logarithms)
def ridge_mixed_logarithms(ridge_rate):
    yield from mixed_logarithms(ridge_rate)


def worked(language, low, high, lam, rate, ridge_rate, steps, ridge_steps):
    return write(
        language,
        locals() | {"ridge_low": low + lam, "ridge_high": high + lam},
        (
            r"Along an eigenvector with eigenvalue $s$, a step $\eta$ multiplies the error by $1 - \eta s$. "
            r"With $\eta = 2/(\mu + L)$, the two extreme eigenvalues are the slowest, and equally so.",
            r"Le long d’un vecteur propre de valeur propre $s$, un pas $\eta$ multiplie l’erreur par "
            r"$1 - \eta s$. Pour $\eta = 2/(\mu + L)$, les deux valeurs propres extrêmes sont les plus "
            "lentes, à égalité.",
            r"\rho = \frac{\kappa - 1}{\kappa + 1} = \frac{@high - @low}{@high + @low} = @rate",
        ),
        (
            r"Ridge adds $\lambda = @lam$ to every eigenvalue.",
            r"Ridge ajoute $\lambda = @lam$ à chaque valeur propre.",
            r"\rho_\lambda = \frac{@ridge_high - @ridge_low}{@ridge_high + @ridge_low} = @ridge_rate",
        ),
        (
            r"We need $\rho^k \le 1/1000$: take logarithms, and round up.",
            r"Il faut $\rho^k \le 1/1000$ : on passe au logarithme, puis on arrondit à l’entier supérieur.",
            r"k = \left\lceil \frac{\ln 1000}{-\ln \rho} \right\rceil = @steps, \qquad "
            r"k_\lambda = \left\lceil \frac{\ln 1000}{-\ln \rho_\lambda} \right\rceil = @ridge_steps",
        ),
    )


def figure(ax, language, rate, ridge_rate, steps, ridge_steps):
    curves = [
        (rate, steps, "C0", label(language, "your factor, without Ridge", "votre facteur, sans Ridge")),
        (
            ridge_rate,
            ridge_steps,
            "C1",
            label(language, "your factor, with Ridge", "votre facteur, avec Ridge"),
        ),
    ]
    curves = [curve for curve in curves if curve[0] is not None and 0 < floats(curve[0]) < 1]
    if not curves:
        return False
    counts = [floats(count) for _, count, *_ in curves if count is not None]
    end = 1.25 * max([*counts, *(3 / -np.log10(floats(factor)) for factor, *_ in curves)])
    for factor, count, colour, name in curves:
        ax.plot([0, end], [0, end * np.log10(floats(factor))], color=colour, label=name)
        if count is not None:
            ax.plot(floats(count), -3, "o", color=colour)
    ax.axhline(-3, color="grey", linestyle=":")
    ax.set(xlim=(0, end), ylim=(-4, 0))
    ax.set_yticks([0, -1, -2, -3], ["1", "1/10", "1/100", "1/1000"])
    across = label(language, "steps (dots: your counts)", "itérations (points : vos réponses)")
    axes(ax, across, label(language, "error", "erreur"))
    return True
