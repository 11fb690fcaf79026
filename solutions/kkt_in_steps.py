from sympy import And, Expr, Symbol, sqrt, symbols

from nbexact import explain, mistake

x, y, mu = symbols("x y mu")


def value_of(unknown: Symbol, point: And) -> Expr:
    return next(sum(equation.args) - unknown for equation in point.args if unknown in equation.args)


@explain(
    r"L(x, y, \mu)",
    en=r"Write the constraint as $g \le 0$. Then $L = f + \mu g$.",
    fr=r"Écrivez la contrainte sous la forme $g \le 0$. Alors $L = f + \mu g$.",
)
def lagrangian(p: Expr, q: Expr, slope_x: Expr, slope_y: Expr, bound: Expr) -> Expr:
    return (x - p) ** 2 + (y - q) ** 2 + mu * (slope_x * x + slope_y * y - bound)


@explain(
    en=r"The first two equations give $x$ and $y$ in terms of $\mu$, which the constraint then fixes. It "
    "comes out positive, as KKT requires.",
    fr=r"Les deux premières équations donnent $x$ et $y$ en fonction de $\mu$, que la contrainte détermine "
    "ensuite. Il est positif, comme l’exigent les conditions KKT.",
)
def kkt_point(lagrangian: Expr) -> list[str]:
    in_x, in_y, in_mu = (lagrangian.diff(unknown).expand() for unknown in (x, y, mu))
    of_mu = {x: (x - in_x / in_x.coeff(x)).expand(), y: (y - in_y / in_y.coeff(y)).expand()}
    constant, side = in_mu.as_coeff_Add()
    left = in_mu.xreplace(of_mu).expand()
    best = {mu: -left.coeff(mu, 0) / left.coeff(mu)}
    return [
        f"{in_x} = 0 and {in_y} = 0 and {side} = {-constant}",
        f"x = {of_mu[x]} and y = {of_mu[y]} and {left} = 0",
        f"x = {of_mu[x].xreplace(best)} and y = {of_mu[y].xreplace(best)} and mu = {best[mu]}",
    ]


@explain("f(x, y)")
def least_value(kkt_point: And, p: Expr, q: Expr) -> Expr:
    return (value_of(x, kkt_point) - p) ** 2 + (value_of(y, kkt_point) - q) ** 2


@explain(
    r"\frac{\partial L}{\partial c} = -\mu",
    en="A looser constraint lowers the minimum, at the rate of its multiplier.",
    fr="Relâcher la contrainte abaisse le minimum, au taux que donne son multiplicateur.",
)
def sensitivity(kkt_point: And) -> Expr:
    return -value_of(mu, kkt_point)


@mistake(
    lagrangian,
    en=r"With $\mu \ge 0$, breaking the constraint must raise $L$. Check the sign of the last term.",
    fr=r"Avec $\mu \ge 0$, enfreindre la contrainte doit augmenter $L$. Vérifiez le signe du dernier terme.",
)
def multiplier_sign(lagrangian: Expr) -> Expr:
    return lagrangian.xreplace({mu: -mu})


@mistake(
    least_value,
    en="That is the distance. The function $f$ is its square.",
    fr="C’est la distance. La fonction $f$ en est le carré.",
)
def distance(least_value: Expr) -> Expr:
    return sqrt(least_value)


@mistake(
    sensitivity,
    en="A larger $c$ allows more points. Can the minimum then go up?",
    fr="Un $c$ plus grand autorise davantage de points. Le minimum peut-il alors augmenter ?",
)
def rising(sensitivity: Expr) -> Expr:
    return -sensitivity
