"""The gradient, the Hessian and the minimisers of a least-squares cost."""

from sympy import symbols

from nbexact import condition, mistake

from ._algebra import dot, normal_system, solve
from ._kkt import close
from ._substitution import follows, solves
from ._worked import write

W = symbols("w1 w2", real=True)


def gradient(X, y):
    gram, rhs = normal_system(X, y)
    if len(rhs) != 2 or not any(map(any, X)):
        raise ValueError("give X two columns, and an entry that is not zero.")
    return [2 * (dot(row, W) - right) for row, right in zip(gram, rhs, strict=True)]


def derivatives(gradient):
    return [[entry.diff(w).expand() for w in W] for entry in gradient]


def hessian(gradient):
    return derivatives(gradient)


def convexity(hessian):
    p, q, r, s = hessian
    if min(p, s, p * s - q * r) < 0:
        return "c"
    return "a" if p * s != q * r else "b"


def constants(gradient):
    return [-entry.xreplace(dict.fromkeys(W, 0)) for entry in gradient]


def minimiser(gradient):
    (p, q), (r, s) = rows = hessian(gradient)
    if p * s != q * r:
        return solve(rows, constants(gradient))
    # Of a whole line of minimisers, the shortest.
    return [dot(row, constants(gradient)) / (p + s) ** 2 for row in rows]


@condition(
    minimiser,
    en="The gradient is not zero at your $w$.",
    fr="Le gradient ne s’annule pas en votre $w$.",
)
def stationary(minimiser, gradient, hessian):
    systems = (hessian.tolist(), derivatives(gradient))
    return any(meets(minimiser, rows, constants(gradient)) for rows in systems)


def meets(w, rows, right):
    (p, q), (r, s) = rows
    if p * s != q * r:
        return solves(w, rows, right) or close(w, solve(rows, right))
    # One equation is all there is. Far along its line, three figures no longer tell it from Xw = 0.
    return any(
        follows(w, unknown, row, side) and (not side or abs(dot(row, w) - side) < abs(side) / 2)
        for row, side in zip(rows, right, strict=True)
        for unknown in (0, 1)
    )


@mistake(
    gradient,
    en=r"That is the derivative of $\frac12 J$. What is the derivative of a square?",
    fr=r"Vous avez dérivé $\frac12 J$. Quelle est la dérivée d’un carré ?",
)
def factor_two(gradient):
    return gradient / 2


@mistake(hessian, like=factor_two)
def half_hessian(hessian):
    return hessian / 2


@mistake(
    gradient,
    en="This points downhill. The gradient points to where $J$ grows.",
    fr="Ce vecteur indique la descente. Le gradient pointe dans le sens où $J$ croît.",
)
def downhill(gradient):
    return -gradient


@mistake(
    hessian,
    en="You multiplied in the wrong order. The Hessian has one row and one column for each weight.",
    fr="Le produit est dans le mauvais ordre. La hessienne a une ligne et une colonne par poids.",
)
def rows_for_columns(X):
    return [[2 * dot(u, v) for v in X] for u in X]


@mistake(
    convexity,
    en="Convex does not mean strictly convex. Are the columns of $X$ independent?",
    fr="Convexe ne veut pas dire strictement convexe. Les colonnes de $X$ sont-elles indépendantes ?",
)
def convex_so_unique(convexity):
    return "a" if convexity == "b" else None


@mistake(
    convexity,
    en=r"What sign can $v^\top X^\top X v = \|Xv\|^2$ have? A zero eigenvalue does not break convexity.",
    fr=r"Quel peut être le signe de $v^\top X^\top X v = \|Xv\|^2$ ? Une valeur propre nulle n’empêche pas "
    "la convexité.",
)
def singular_so_not_convex(convexity):
    return "c" if convexity == "b" else None


def worked(language, gradient, hessian, convexity, minimiser):
    if convexity == "a":
        verdict = (
            "The determinant, $@det$, is not zero: the columns of $X$ are independent, and the gradient "
            "vanishes at one point only.",
            "Le déterminant, $@det$, n’est pas nul : les colonnes de $X$ sont indépendantes, et le "
            "gradient ne s’annule qu’en un point.",
        )
    else:
        verdict = (
            "The determinant is zero: the columns of $X$ are dependent, and the gradient vanishes along a "
            "whole line. Here is one point of it.",
            "Le déterminant est nul : les colonnes de $X$ sont liées, et le gradient s’annule sur toute "
            "une droite. En voici un point.",
        )
    return write(
        language,
        locals() | {"det": hessian.det()},
        (
            r"Expand $J(w) = w^\top X^\top X w - 2 y^\top X w + y^\top y$, and differentiate twice.",
            r"On développe $J(w) = w^\top X^\top X w - 2 y^\top X w + y^\top y$, puis on dérive deux fois.",
            r"\nabla J(w) = 2 X^\top (Xw - y) = @gradient",
            r"H = 2 X^\top X = @hessian",
        ),
        (
            r"As $v^\top H v = 2 \|Xv\|^2 \ge 0$, the cost is convex. " + verdict[0],
            r"Comme $v^\top H v = 2 \|Xv\|^2 \ge 0$, le coût est convexe. " + verdict[1],
            "w = @minimiser",
        ),
    )
