"""An SVM on two points, solved in the dual with a polynomial kernel."""

from sympy import Symbol

from nbexact import also, mistake

from ._algebra import dot
from ._worked import write

A = Symbol("a", real=True)


def K(x, z, offset, degree=2):
    return (dot(x, z) + offset) ** degree


def kernel(plus, minus, offset, query, degree=2):
    if not len(plus) == len(minus) == len(query) or plus == minus or offset <= 0:
        raise ValueError("give three points of one dimension, with plus ≠ minus, and an offset above zero.")
    return [[K(x, z, offset, degree) for z in (plus, minus)] for x in (plus, minus)]


def dual(kernel):
    p, q, r, s = kernel
    return 2 * A - (p - q - r + s) / 2 * A**2


def best_a(dual):
    square, linear, _ = dual.doit().as_poly(A).all_coeffs()
    return -linear / (2 * square)


def kernel_bias(kernel, best_a):
    return 1 - best_a * (kernel[0, 0] - kernel[1, 0])


def score(plus, minus, offset, query, best_a, kernel_bias, degree=2):
    return best_a * (K(plus, query, offset, degree) - K(minus, query, offset, degree)) + kernel_bias


@also(best_a)
def from_the_kernel(kernel):
    return best_a(dual(kernel))


@also(kernel_bias)
def from_the_second_point(kernel, best_a):
    second = -1 - best_a * (kernel[0, 1] - kernel[1, 1])
    yield second
    yield (second + kernel_bias(kernel, best_a)) / 2


@mistake(
    kernel,
    en="You left out the square, so this is still a linear model.",
    fr="Vous avez oublié le carré : le modèle reste linéaire.",
)
def not_squared(plus, minus, offset, query):
    return kernel(plus, minus, offset, query, degree=1)


@mistake(score, like=not_squared)
def score_not_squared(plus, minus, offset, query, best_a, kernel_bias):
    return score(plus, minus, offset, query, best_a, kernel_bias, degree=1)


@mistake(
    kernel,
    en="The constant $c$ is added before squaring.",
    fr="La constante $c$ s’ajoute avant l’élévation au carré.",
)
def offset_outside(plus, minus, offset):
    for added in (0, offset):
        yield [[K(x, z, 0) + added for z in (plus, minus)] for x in (plus, minus)]


@mistake(
    dual,
    en="What is $y_i y_j$ for two points of opposite classes?",
    fr="Que vaut $y_i y_j$ pour deux points de classes opposées ?",
)
def labels_ignored(kernel):
    return 2 * A - sum(kernel) / 2 * A**2 if kernel[0, 1] else None


@mistake(
    dual,
    en="The double sum has four terms: the two points meet once in each order.",
    fr="La somme double compte quatre termes : les deux points s’y rencontrent une fois dans chaque ordre.",
)
def cross_term_once(kernel):
    return dual(kernel) - kernel[0, 1] / 2 * A**2 if kernel[0, 1] else None


@mistake(
    score, like=labels_ignored, en="Each term carries its label.", fr="Chaque terme porte son étiquette."
)
def score_without_labels(score, minus, offset, query, best_a):
    return score + 2 * best_a * K(minus, query, offset)


@mistake(score, en="You left out the bias.", fr="Vous avez oublié le biais.")
def no_bias(score, kernel_bias):
    return score - kernel_bias


def worked(language, plus, minus, offset, query, kernel, dual, best_a, kernel_bias, score):
    return write(
        language,
        locals() | {"near": K(plus, query, offset), "far": K(minus, query, offset)},
        (
            "Take each inner product, add $c$, and square.",
            "On calcule chaque produit scalaire, on ajoute $c$, puis on élève au carré.",
            "K = @kernel",
        ),
        (
            "The cross terms have $y_1 y_2 = -1$. The parabola peaks where its derivative vanishes.",
            "Dans les termes croisés, $y_1 y_2 = -1$. La parabole culmine là où sa dérivée s’annule.",
            r"D = 2a - \frac{a^2}{2} (K_{11} - 2 K_{12} + K_{22}) = @dual, \qquad a = @best_a",
        ),
        (
            "The equation $f(x_1) = 1$ gives $b$. The score of $q$ needs only two more values of the kernel.",
            "L’équation $f(x_1) = 1$ donne $b$. Le score de $q$ ne demande que deux autres valeurs du noyau.",
            r"b = 1 - a (K_{11} - K_{12}) = @kernel_bias",
            r"f(q) = a (@near - @far) + b = @score",
        ),
    )
