from collections.abc import Iterator
from functools import cache

from sympy import Add, Basic, Expr, MatAdd, MatMul, MatrixSymbol, Mul, Symbol, Trace, Transpose, symbols

from nbexact import also, explain, mistake

X, w, y, lam = symbols("X w y lambda")
#: The products that a gradient may hold, by what each is when all sizes are 1.
PRODUCTS = {X**2 * w: "X^T X w", X * y: "X^T y", lam * w: "lambda w", w: "w"}


def in_one_dimension(formula: Basic) -> Expr:
    """The formula where all sizes are 1, which keeps its coefficients."""
    if isinstance(formula, MatrixSymbol):
        return Symbol(formula.name)
    parts = [in_one_dimension(part) for part in formula.args]
    if isinstance(formula, Transpose | Trace):
        return parts[0]
    return {MatAdd: Add, MatMul: Mul}.get(formula.func, formula.func)(*parts) if parts else formula


def in_matrices(formula: Expr) -> str:
    """The way back, for a sum of those products. It fails on any other, which then has no follow-through."""
    terms = formula.expand().as_coefficients_dict()
    ordered = sorted(terms, key=list(PRODUCTS).index)
    return " + ".join(f"{terms[product]} {PRODUCTS[product]}" for product in ordered)


@cache
def linear_parts(gradient: Basic) -> tuple[Expr, Expr]:
    """Aw and c, for a gradient that is Aw - c."""
    constant, varying = in_one_dimension(gradient).expand().as_independent(w, as_Add=True)
    return varying, -constant


def matrix_of(varying: Expr) -> str:
    return in_matrices(varying).replace("X w", "X").replace("w", "I_d")


@explain(
    en=r"A squared norm is $v^\top v$. The two cross terms are numbers, and each is the other’s transpose, "
    "so they are equal.",
    fr=r"Le carré d’une norme est $v^\top v$. Les deux termes croisés sont des nombres transposés l’un de "
    "l’autre : ils sont donc égaux.",
)
def expansion(fit_weight: Expr, penalty_weight: Expr) -> list[str]:
    a, penalty = fit_weight, f"{penalty_weight} lambda w^T w"
    return [
        f"{a} ||Xw - y||^2 + {penalty_weight} lambda ||w||^2",
        f"{a} (Xw - y)^T (Xw - y) + {penalty}",
        f"{a} (w^T X^T X w - w^T X^T y - y^T X w + y^T y) + {penalty}",
        f"{a} w^T X^T X w - {2 * a} y^T X w + {a} y^T y + {penalty}",
    ]


@explain(
    r"\nabla J(w)",
    en=r"The gradient of $c^\top w$ is $c$, and that of $w^\top A w$ is $2Aw$ when $A$ is symmetric.",
    fr=r"Le gradient de $c^\top w$ est $c$, et celui de $w^\top A w$ est $2Aw$ quand $A$ est symétrique.",
)
def cost_gradient(fit_weight: Expr, penalty_weight: Expr) -> str:
    return f"{2 * fit_weight} X^T (Xw - y) + {2 * penalty_weight} lambda w"


@explain(
    r"\nabla^2 J(w)",
    en=r"The gradient is linear in $w$. Its matrix is the Hessian, which is positive definite.",
    fr=r"Le gradient est affine en $w$. Sa matrice est la hessienne, qui est définie positive.",
)
def cost_hessian(cost_gradient: Basic) -> str:
    return matrix_of(linear_parts(cost_gradient)[0])


@explain(
    en="That matrix is invertible, so the gradient vanishes at one point, which is the minimum.",
    fr="Cette matrice est inversible : le gradient s’annule en un seul point, qui est le minimum.",
)
def ridge_solution(cost_gradient: Basic) -> list[str]:
    varying, constant = (part / 2 for part in linear_parts(cost_gradient))
    matrix, pull = matrix_of(varying), in_matrices(constant)
    return [
        f"{cost_gradient} = 0",
        f"{in_matrices(varying)} = {pull}",
        f"({matrix}) w = {pull}",
        f"w = {constant.as_coeff_Mul()[0]} ({matrix})^-1 X^T y",
    ]


@also(cost_gradient)
def from_the_expansion(expansion: Expr) -> str:
    return in_matrices(in_one_dimension(expansion).diff(w))


@mistake(
    expansion,
    en=r"$(Xw - y)^\top (Xw - y)$ has four terms. What do the two cross terms add up to?",
    fr=r"$(Xw - y)^\top (Xw - y)$ a quatre termes. Que vaut la somme des deux termes croisés ?",
)
def cross_term(fit_weight: Expr, penalty_weight: Expr) -> list[str]:
    a, start = fit_weight, expansion(fit_weight, penalty_weight)[:2]
    return [*start, f"{a} w^T X^T X w - {a} y^T X w + {a} y^T y + {penalty_weight} lambda w^T w"]


@mistake(
    cost_gradient,
    en=r"Both terms are squares, and each brings a factor of 2: the derivative of $w^2$ is $2w$.",
    fr=r"Les deux termes sont des carrés, et chacun apporte un facteur 2 : la dérivée de $w^2$ est $2w$.",
)
def two_lost(fit_weight: Expr, penalty_weight: Expr) -> Iterator[str]:
    for first, second in [(1, 1), (1, 2), (2, 1)]:
        yield f"{first * fit_weight} X^T (Xw - y) + {second * penalty_weight} lambda w"


@mistake(
    cost_gradient,
    en=r"The residual is $Xw - y$. With $y - Xw$, the inner derivative brings a minus sign.",
    fr=r"Le résidu est $Xw - y$. Avec $y - Xw$, la dérivée intérieure apporte un signe moins.",
)
def residual_reversed(fit_weight: Expr, penalty_weight: Expr) -> str:
    return f"{2 * fit_weight} X^T (y - Xw) + {2 * penalty_weight} lambda w"


@mistake(
    cost_hessian,
    en=r"The penalty is curved too. What is the Hessian of $\lambda \|w\|^2$?",
    fr=r"La pénalité a elle aussi une courbure. Quelle est la hessienne de $\lambda \|w\|^2$ ?",
)
def penalty_forgotten(fit_weight: Expr) -> str:
    return f"{2 * fit_weight} X^T X"
