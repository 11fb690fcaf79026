"""Ridge as a penalty and as a budget, and its dependence on units."""

from sympy import Matrix, Symbol, eye, ones, sqrt

from nbexact import also, condition, mistake

from ._algebra import dot, normal_system, solve
from ._substitution import solves
from ._worked import write

P = Symbol("p", positive=True)


def system(X, y, lam):
    if lam <= 0:
        raise ValueError(f"lam is {lam}: give a penalty above zero.")
    gram, rhs = normal_system(X, y)
    return Matrix(gram) + lam * eye(len(rhs))


def ridge_w(system, X, y):
    return solve(system.tolist(), normal_system(X, y)[1])


def budget(ridge_w):
    if not any(ridge_w):
        raise ValueError("the weights are zero for every penalty: give a y with Xᵀy ≠ 0.")
    return dot(ridge_w, ridge_w)


def multiplier(lam):
    return lam


def rescaled(X, unit):
    return [[unit * first, *rest] for first, *rest in X]


def rescaled_w(X, y, lam, unit):
    return ridge_w(system(rescaled(X, unit), y, lam), rescaled(X, unit), y)


def shrinkage(X, y):
    gram, rhs = normal_system(X, y)
    return rhs[0] / (gram[0][0] + P)


@also(multiplier)
def from_stationarity(ridge_w, X, y):
    for row, right, weight in zip(*normal_system(X, y), ridge_w, strict=True):
        if weight:
            yield (right - dot(row, ridge_w)) / weight


@also(rescaled_w)
def from_the_same_system(system, X, y, lam, unit):
    rows = rescaled((system - lam * eye(system.rows)).tolist(), unit)
    rows[0] = [unit * entry for entry in rows[0]]
    return ridge_w(Matrix(rows) + lam * eye(system.rows), rescaled(X, unit), y)


@also(shrinkage)
def from_the_first_entry(system, X, y, lam):
    return normal_system(X, y)[1][0] / (system[0, 0] - lam + P)


@condition(
    ridge_w,
    en=r"Check your weights in both equations of $Aw = X^\top y$.",
    fr=r"Vérifiez vos poids dans les deux équations de $Aw = X^\top y$.",
)
def solves_the_system(ridge_w, system, X, y):
    return solves(ridge_w, system.tolist(), normal_system(X, y)[1])


@condition(
    rescaled_w,
    en="Write the system again for the new data, and check your weights in both equations.",
    fr="Réécrivez le système pour les nouvelles données, et vérifiez vos poids dans les deux équations.",
)
def solves_the_new_system(rescaled_w, X, y, lam, unit):
    return solves_the_system(rescaled_w, system(rescaled(X, unit), y, lam), rescaled(X, unit), y)


@mistake(
    system,
    en=r"You added $\lambda$ to every entry, as `A + lam` does in numpy. What is the gradient of $\|w\|^2$?",
    fr=r"Vous avez ajouté $\lambda$ à tous les coefficients, comme le fait `A + lam` avec numpy. Quel est le "
    r"gradient de $\|w\|^2$ ?",
)
def penalty_everywhere(X, y, lam):
    gram, rhs = normal_system(X, y)
    return Matrix(gram) + lam * ones(len(rhs))


@mistake(rescaled_w, like=penalty_everywhere)
def rescaled_with_penalty_everywhere(X, y, lam, unit):
    wrong = penalty_everywhere(rescaled(X, unit), y, lam)
    return ridge_w(wrong, rescaled(X, unit), y) if wrong.det() else None


@mistake(
    system,
    en="Both terms of the cost are squares: the 2 in their gradients cancels on both.",
    fr="Les deux termes du coût sont des carrés : le 2 de leurs gradients se simplifie pour l’un comme "
    "pour l’autre.",
)
def penalty_doubled(X, y, lam):
    return system(X, y, 2 * lam)


@mistake(rescaled_w, like=penalty_doubled)
def rescaled_with_penalty_doubled(X, y, lam, unit):
    return rescaled_w(X, y, 2 * lam, unit)


@mistake(shrinkage, like=penalty_doubled)
def shrinkage_doubled(shrinkage):
    return shrinkage.xreplace({P: 2 * P})


@mistake(
    budget,
    en="The constraint bounds the square of the norm.",
    fr="La contrainte porte sur le carré de la norme.",
)
def norm_not_squared(budget):
    return sqrt(budget)


@mistake(
    multiplier,
    en="A multiplier is zero when its constraint changes nothing. Would $w$ be the same without the budget?",
    fr="Un multiplicateur est nul quand sa contrainte ne change rien. Aurait-on le même $w$ sans le budget ?",
)
def inactive():
    return 0


@mistake(
    rescaled_w,
    en="Only without a penalty does a weight simply make up for its unit. Ridge charges less for a smaller "
    "weight, so solve the new system.",
    fr="Ce n’est que sans pénalité qu’un poids compense simplement son unité. Ridge pénalise moins un poids "
    "plus petit : il faut résoudre le nouveau système.",
)
def unit_cancels(ridge_w, unit):
    return [ridge_w[0] / unit, *ridge_w[1:]]


def worked(language, X, y, lam, unit, system, ridge_w, budget, rescaled_w, shrinkage):
    gram, new_rhs = normal_system(rescaled(X, unit), y)
    return write(
        language,
        locals() | {"rhs": normal_system(X, y)[1], "new_system": Matrix(gram) + lam * eye(len(gram))},
        (
            r"The gradient is $2 X^\top (Xw - y) + 2 \lambda w$, so $A = X^\top X + \lambda I$.",
            r"Le gradient vaut $2 X^\top (Xw - y) + 2 \lambda w$, donc $A = X^\top X + \lambda I$.",
            r"@system w = @rhs, \qquad w = @ridge_w",
        ),
        (
            r"The Lagrangian is stationary when $(X^\top X + \mu I) w = X^\top y$: the same system, with "
            r"$\mu$ for $\lambda$. As $\mu > 0$, the constraint is tight.",
            r"Le lagrangien est stationnaire quand $(X^\top X + \mu I) w = X^\top y$ : c’est le même "
            r"système, avec $\mu$ à la place de $\lambda$. Comme $\mu > 0$, la contrainte est active.",
            r"\mu = @lam, \qquad t = \|w\|^2 = @budget",
        ),
        (
            "The unit changes the data but not the penalty, so the predictions change too. This is why "
            "variables are standardised first.",
            "L’unité modifie les données mais pas la pénalité, donc les prédictions changent aussi. C’est "
            "pourquoi on commence par standardiser les variables.",
            r"@new_system w = @new_rhs, \qquad w = @rescaled_w",
        ),
        (
            "With one column $x$, the weight shrinks as the penalty grows, without reaching zero.",
            "Avec une seule colonne $x$, le poids se rapproche de zéro quand la pénalité croît, sans "
            "l’atteindre.",
            r"w = \frac{x \cdot y}{x \cdot x + p} = @shrinkage",
        ),
    )
