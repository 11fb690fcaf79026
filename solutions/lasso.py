"""Why an ℓ₁ budget makes weights vanish."""

from sympy import sign, sqrt

from nbexact import mistake

from ._algebra import dot
from ._worked import write


def sizes(z):
    return sorted(map(abs, z), reverse=True)


def threshold(z, radius):
    if len(z) < 2 or not 0 < radius < sum(sizes(z)):
        raise ValueError("give at least two weights, and a radius between 0 and the sum of their sizes.")
    return max((sum(sizes(z)[:kept]) - radius) / kept for kept in range(1, len(z) + 1))


def lasso_w(z, threshold):
    if threshold >= sizes(z)[0]:
        raise ValueError("such a threshold leaves no weight, and spends none of the budget.")
    return [sign(x) * max(abs(x) - threshold, 0) for x in z]


def dropped(lasso_w):
    # A numerical solver leaves noise where a weight vanishes.
    noise = max(map(abs, lasso_w)) / 10**6
    return {j for j, weight in enumerate(lasso_w, 1) if abs(weight) <= noise}


def corner(z):
    return sizes(z)[0] - sizes(z)[1]


def round_w(z, radius):
    scale = radius / sqrt(dot(z, z)) if radius**2 < dot(z, z) else 1
    return [scale * x for x in z]


@mistake(
    threshold,
    en=r"You shared the excess among all the weights, but one smaller than $\tau$ cannot give up that much.",
    fr=r"Vous répartissez l’excédent entre tous les poids, or un poids plus petit que $\tau$ ne peut pas "
    "céder autant.",
)
def shared_equally(z, radius):
    return (sum(sizes(z)) - radius) / len(z)


@mistake(
    lasso_w,
    en="A weight stops at zero: crossing it would spend budget again.",
    fr="Un poids s’arrête à zéro : le franchir consommerait de nouveau du budget.",
)
def past_zero(z, threshold):
    return [x - sign(x) * threshold for x in z]


@mistake(
    lasso_w,
    en="You removed the small weights, but the others shrink too.",
    fr="Vous avez supprimé les petits poids, mais les autres diminuent aussi.",
)
def hard_threshold(z, threshold):
    return [x if abs(x) > threshold else 0 for x in z]


@mistake(
    lasso_w,
    en="Each weight keeps the sign of its $z_j$.",
    fr="Chaque poids garde le signe de son $z_j$.",
)
def signs_lost(lasso_w):
    return [abs(weight) for weight in lasso_w] if min(lasso_w) < 0 else None


@mistake(
    dropped,
    en="You numbered the variables from 0, as Python does. Here the first is number 1.",
    fr="Vous avez numéroté les variables à partir de 0, comme Python. Ici, la première porte le numéro 1.",
)
def numbered_from_zero(dropped):
    return {j - 1 for j in dropped}


@mistake(
    dropped,
    en="These are the variables that the Lasso keeps.",
    fr="Ce sont les variables que le Lasso conserve.",
)
def kept(dropped, z):
    return set(range(1, len(z) + 1)) - dropped


@mistake(
    corner,
    en=r"That is the value of $\tau$ at which a second weight appears. How much budget is spent then?",
    fr=r"C’est la valeur de $\tau$ pour laquelle un deuxième poids apparaît. Quel est alors le budget "
    "dépensé ?",
)
def threshold_for_budget(z):
    return sizes(z)[1]


@mistake(
    round_w,
    en=r"You scaled $z$ by its norm $\|z\|_1$. This budget is on the Euclidean norm.",
    fr=r"Vous avez divisé $z$ par sa norme $\|z\|_1$. Ce budget porte sur la norme euclidienne.",
)
def wrong_norm(z, radius):
    return [radius * x / sum(sizes(z)) for x in z]


def worked(language, z, radius, threshold, lasso_w, dropped, corner, round_w):
    large = [size for size in sizes(z) if size > threshold]
    return write(
        language,
        locals() | {"count": len(large), "total": sum(large), "first": sizes(z)[0], "second": sizes(z)[1]},
        (
            r"Keep the largest $|z_j|$, then the two largest, and so on, until $\tau$ is at least as large "
            "as all the others. Here, that means keeping $@count$.",
            r"On garde le plus grand $|z_j|$, puis les deux plus grands, etc., jusqu’à ce que $\tau$ soit au "
            "moins égal à tous les autres. Ici, on en garde $@count$.",
            r"\tau = \frac{@total - @radius}{@count} = @threshold, \qquad w = @lasso_w",
        ),
        (
            r"Dropped variables: $@dropped$. At a corner only one weight is left, which holds while "
            r"$\tau$ is at least the second largest $|z_j|$.",
            r"Variables éliminées : $@dropped$. En un sommet, il ne reste qu’un poids, ce qui est le "
            r"cas tant que $\tau$ vaut au moins le deuxième plus grand $|z_j|$.",
            r"t \le @first - @second = @corner",
        ),
        (
            "A round ball has no corner: its nearest point is in the direction of $z$, and no weight "
            "vanishes.",
            "Une boule ronde n’a pas de sommet : son point le plus proche est dans la direction de $z$, et "
            "aucun poids ne s’annule.",
            r"w = \min\left(1, \frac{t}{\|z\|_2}\right) z = @round_w",
        ),
    )
