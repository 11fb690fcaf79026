import math
from collections.abc import Callable, Iterator
from typing import Any

from sympy import Expr, ceiling, log

from nbexact import explain, floats, frame, mistake, translate


def best_factor(kappa: Expr) -> Expr:
    return (kappa - 1) / (kappa + 1)


@explain(
    r"\kappa = L/\mu",
    en=r"Along an eigenvector with eigenvalue $s$, a step $\eta$ multiplies the error by $1 - \eta s$. "
    r"With $\eta = 2/(\mu + L)$, the two extreme eigenvalues are the slowest, and equally so.",
    fr=r"Le long d’un vecteur propre de valeur propre $s$, un pas $\eta$ multiplie l’erreur par "
    r"$1 - \eta s$. Pour $\eta = 2/(\mu + L)$, les deux valeurs propres extrêmes sont les plus "
    "lentes, à égalité.",
)
def kappa(low: Expr, high: Expr) -> Expr:
    return high / low


@explain(r"\rho = \frac{\kappa - 1}{\kappa + 1}")
def rate(low: Expr, high: Expr, factor: Callable = best_factor) -> Expr:
    return factor(kappa(low, high))


@explain(r"\rho_\lambda = \frac{(L + \lambda) - (\mu + \lambda)}{(L + \lambda) + (\mu + \lambda)}")
def ridge_rate(low: Expr, high: Expr, lam: Expr, factor: Callable = best_factor) -> Expr:
    return factor(kappa(low + lam, high + lam))


@explain(
    r"k = \left\lceil \frac{\ln 1000}{-\ln \rho} \right\rceil",
    en=r"We need $\rho^k \le 1/1000$: take logarithms, and round up.",
    fr=r"Il faut $\rho^k \le 1/1000$ : on passe au logarithme, puis on arrondit à l’entier supérieur.",
)
def steps(rate: Expr, ratio: float = 1) -> Expr | None:
    return ceiling(ratio * log(1000) / -log(rate)) if 0 < rate < 1 else None


@explain(r"k_\lambda = \left\lceil \frac{\ln 1000}{-\ln \rho_\lambda} \right\rceil")
def ridge_steps(ridge_rate: Expr, ratio: float = 1) -> Expr | None:
    return steps(ridge_rate, ratio)


@mistake(
    [rate, ridge_rate],
    en="That is the factor for the step $1/L$. The best fixed step is longer.",
    fr="C’est le facteur obtenu avec le pas $1/L$. Le meilleur pas fixe est plus long.",
)
def step_one_over_l() -> dict:
    return {"factor": lambda kappa: 1 - 1 / kappa}


@mistake(
    [rate, ridge_rate],
    en="That is the condition number. A factor that shrinks the error lies between 0 and 1.",
    fr="C’est le conditionnement. Un facteur qui réduit l’erreur est compris entre 0 et 1.",
)
def condition_number() -> dict:
    return {"factor": lambda kappa: kappa}


@mistake(
    [rate, ridge_rate],
    en=r"A factor in $\sqrt\kappa$ belongs to methods with momentum. Plain descent is slower.",
    fr=r"Un facteur en $\sqrt\kappa$ est celui des méthodes à inertie. La descente simple est plus lente.",
)
def accelerated() -> Iterator[dict]:
    yield {"factor": lambda kappa: best_factor(math.sqrt(kappa))}
    yield {"factor": lambda kappa: 1 - 1 / math.sqrt(kappa)}


@mistake(
    [rate, ridge_rate],
    en="That factor shrinks the cost, which is quadratic. The error is a distance.",
    fr="Ce facteur est celui du coût, qui est quadratique. L’erreur est une distance.",
)
def squared(answer: Expr) -> Expr:
    return answer**2


@mistake(
    ridge_rate,
    en=r"You shifted only one eigenvalue. What does $X^\top X + \lambda I$ do to each eigenvector?",
    fr=r"Vous n’avez décalé qu’une valeur propre. Que fait $X^\top X + \lambda I$ à chaque vecteur propre ?",
)
def one_eigenvalue_shifted(low: Expr, high: Expr, lam: Expr) -> Iterator[Expr]:
    yield rate(low + lam, high)
    yield rate(low, high + lam)


@mistake(
    [steps, ridge_steps],
    en=r"You mixed $\ln$ and $\log_{10}$. Either will do, if both logarithms have the same base.",
    fr=r"Vous avez mélangé $\ln$ et $\log_{10}$. Les deux conviennent, avec la même base en haut et en bas.",
)
def mixed_logarithms() -> Iterator[dict]:
    yield {"ratio": 1 / log(10)}
    yield {"ratio": log(10)}


def figure(ax: Any, language: str, rate: Any, ridge_rate: Any, steps: Any, ridge_steps: Any) -> None:
    """The error that the answers leave. Its curve by step would show where it reaches the target."""
    plain = translate(language, en="without Ridge", fr="sans Ridge")
    ridge = translate(language, en="with Ridge", fr="avec Ridge")
    left = []
    for place, (factor, count, name) in enumerate([(rate, steps, plain), (ridge_rate, ridge_steps, ridge)]):
        if factor is not None and count is not None and 0 < floats(factor) < 1:
            left.append(min(max(floats(count) * math.log10(floats(factor)), -12), 0))
            ax.plot([place, place], [0, left[-1]], f"C{place}o-", markevery=[1], label=name)
    if not left:
        return
    ax.axhline(-3, color="grey", linestyle=":")
    across = translate(
        language, en="after your steps, at your factor", fr="après vos itérations, avec votre facteur"
    )
    frame(ax, [(0, 0), (1, -3)], across, translate(language, en="error", fr="erreur"))
    ax.set(
        xlim=(-1, 2), ylim=(min(-3, *left) - 0.9, 0), xticks=[], yticks=range(0, int(min(-3, *left)) - 1, -3)
    )
    ax.yaxis.set_major_formatter(lambda y, _: f"1e{y:.0f}" if y < -3 else "1/1000" if y else "1")
