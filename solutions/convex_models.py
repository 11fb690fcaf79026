"""Which models are convex, how each is solved, and one Newton step of logistic regression."""

from sympy import Matrix, S

from nbexact import condition, mistake

from ._algebra import dot, solve
from ._substitution import solves
from ._worked import write

SOLVERS = {"a": "qr", "b": "qr", "c": "sgd", "d": "newton", "e": "sgd", "f": "smo"}
NETWORKS = {"c", "e"}


def convex(shortlist, model):
    if not {*shortlist, model} <= SOLVERS.keys():
        raise ValueError("name the models by their letters, from a to f.")
    return set(shortlist) - NETWORKS


def solver(model):
    return SOLVERS[model]


def gradient(xs, ys):
    if len(xs) != len(ys) or not set(ys) <= {0, 1}:
        raise ValueError("give one y for each x, and make each y 0 or 1.")
    errors = [S.Half - y for y in ys]
    return [dot(errors, xs), sum(errors)]


def hessian(xs):
    return Matrix([[dot(xs, xs), sum(xs)], [sum(xs), len(xs)]]) / 4


def newton(gradient, hessian):
    return solve(hessian.tolist(), list(-gradient))


@condition(
    newton,
    en="Multiplied by the Hessian, Newton’s step must give minus the gradient.",
    fr="Multiplié par la hessienne, le pas de Newton doit donner l’opposé du gradient.",
)
def solves_the_system(newton, gradient, hessian):
    return solves(newton, hessian.tolist(), list(-gradient))


@mistake(
    convex,
    en="Exchange two hidden units of a trained network: the loss is the same. Is it as low halfway between?",
    fr="Échangez deux neurones cachés d’un réseau entraîné : la perte est la même. Est-elle aussi basse à "
    "mi-chemin ?",
)
def network_as_convex(shortlist):
    return shortlist if NETWORKS & set(shortlist) else None


@mistake(
    convex,
    en="A model that is not linear in its inputs may still have a cost that is convex in its parameters.",
    fr="Un modèle non linéaire en ses entrées peut avoir un coût convexe en ses paramètres.",
)
def nonlinear_as_not_convex(convex):
    for left_out in ({"d"}, {"f"}, {"d", "f"}):
        if left_out <= convex:
            yield convex - left_out


@mistake(
    convex,
    en="These are convex, but the question is only about those in your list $S$.",
    fr="Ces modèles sont convexes, mais la question ne porte que sur ceux de votre liste $S$.",
)
def list_ignored(convex):
    return SOLVERS.keys() - NETWORKS if len(convex) < 4 else None


@mistake(
    gradient,
    en="That is the gradient of the log-likelihood, which is $-J$.",
    fr="C’est le gradient de la log-vraisemblance, qui vaut $-J$.",
)
def likelihood(gradient):
    return -gradient


@mistake(
    hessian,
    like=likelihood,
    en="That is the Hessian of the log-likelihood, which is $-J$.",
    fr="C’est la hessienne de la log-vraisemblance, qui vaut $-J$.",
)
def hessian_of_likelihood(hessian):
    return -hessian


@mistake(
    gradient,
    en="Here $J$ is a sum over the examples, not a mean.",
    fr="Ici, $J$ est une somme sur les exemples, et non une moyenne.",
)
def mean_for_sum(gradient, xs):
    return gradient / len(xs)


@mistake(hessian, like=mean_for_sum)
def mean_hessian(hessian, xs):
    return hessian / len(xs)


@mistake(
    hessian,
    en="Each example is weighted by the derivative of the sigmoid. What is it at 0?",
    fr="Chaque exemple est pondéré par la dérivée de la sigmoïde. Que vaut-elle en 0 ?",
)
def sigmoid_slope(hessian):
    yield 4 * hessian
    yield 2 * hessian


@mistake(
    newton,
    en="You moved uphill: the step is subtracted.",
    fr="Vous remontez la pente : le pas de Newton se soustrait.",
)
def uphill(newton):
    return -newton


@mistake(
    newton,
    en="You multiplied by the Hessian. Newton’s method solves a linear system with it.",
    fr="Vous avez multiplié par la hessienne. La méthode de Newton résout un système dont elle est la "
    "matrice.",
)
def not_inverted(gradient, hessian):
    return -hessian * gradient


def worked(language, model, convex, solver, gradient, hessian, newton):
    keys = ", ".join(f"`{key}`" for key in sorted(convex))
    return write(
        language,
        locals(),
        (
            "Least squares, Ridge, logistic regression and the SVM are convex; networks are not. In your "
            f"list, that leaves {keys}.",
            "Les moindres carrés, Ridge, la régression logistique et les SVM sont convexes ; les réseaux ne "
            f"le sont pas. Dans votre liste, il reste {keys}.",
        ),
        (
            "A quadratic cost is solved directly, a smooth convex one by Newton or L-BFGS, the SVM’s dual by "
            f"SMO, and a network by SGD or Adam. For `{model}`, the answer is `{solver}`.",
            "Un coût quadratique se résout directement, un coût convexe régulier par Newton ou L-BFGS, le "
            f"dual des SVM par SMO, et un réseau par SGD ou Adam. Pour `{model}`, la réponse est `{solver}`.",
        ),
        (
            r"At zero, every $p_i$ is $\frac12$. Write $u_i$ for the column with entries $x_i$ and 1.",
            r"En zéro, tous les $p_i$ valent $\frac12$. Notons $u_i$ la colonne de composantes $x_i$ et 1.",
            r"\nabla J = \sum_i (p_i - y_i) u_i = @gradient",
            r"H = \sum_i p_i (1 - p_i) u_i u_i^\top = @hessian",
            r"\begin{pmatrix} w \\ b \end{pmatrix} = -H^{-1} \nabla J = @newton",
        ),
    )
