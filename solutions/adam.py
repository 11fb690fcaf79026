"""Two steps of Adam by hand, then the whole method in code."""

import math

import numpy as np
from sympy import Rational, sign

from nbexact import mistake

from ._figures import path
from ._worked import write

B1, B2 = Rational("0.9"), Rational("0.999")


def adam_1(origin, learning_rate, g_1, g_2):
    if not len(origin) == len(g_1) == len(g_2) == 2 or 0 in g_1:
        raise ValueError("give origin, g_1 and g_2 two entries each, with no zero in g_1.")
    return [x - learning_rate * sign(g) for x, g in zip(origin, g_1, strict=True)]


def m_2(g_1, g_2):
    return [(1 - B1) * (B1 * old + new) for old, new in zip(g_1, g_2, strict=True)]


def s_2(g_1, g_2):
    return [(1 - B2) * (B2 * old**2 + new**2) for old, new in zip(g_1, g_2, strict=True)]


def moved(theta, alpha, m, s, m_bias, s_bias):
    return [x - alpha * a / m_bias / math.sqrt(b / s_bias) for x, a, b in zip(theta, m, s, strict=True)]


def adam_2(learning_rate, adam_1, m_2, s_2):
    return moved(adam_1, learning_rate, m_2, s_2, 1 - B1**2, 1 - B2**2)


def run_adam(theta, gradients, alpha, bias=lambda beta, k: 1 - beta**k, scale=lambda s: np.sqrt(s) + 1e-8):
    m = s = 0
    for k, g in enumerate(gradients, 1):
        m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
        theta = theta - alpha * m / bias(0.9, k) / scale(s / bias(0.999, k))
    return theta


@mistake(
    adam_1,
    en="You left out the bias correction. As $m$ and $s$ start at zero, their first values are too small.",
    fr="Vous avez omis la correction du biais. Comme $m$ et $s$ partent de zéro, leurs premières valeurs "
    "sont trop petites.",
)
def no_bias_correction(origin, learning_rate, g_1, g_2):
    return adam_1(origin, learning_rate * (1 - B1) / math.sqrt(1 - B2), g_1, g_2)


@mistake(adam_2, like=no_bias_correction)
def second_step_uncorrected(learning_rate, adam_1, m_2, s_2):
    return moved(adam_1, learning_rate, m_2, s_2, 1, 1)


@mistake(run_adam, like=no_bias_correction)
def run_uncorrected(theta, gradients, alpha):
    return run_adam(theta, gradients, alpha, bias=lambda beta, k: 1)


@mistake(
    adam_1,
    en=r"That is a step of plain descent. Adam divides by $\sqrt{\hat s}$.",
    fr=r"C’est une itération de la descente simple. Adam divise par $\sqrt{\hat s}$.",
)
def plain_descent(origin, learning_rate, g_1):
    return [x - learning_rate * g for x, g in zip(origin, g_1, strict=True)]


@mistake(
    m_2,
    en="You carried the corrected value into the next step. The correction serves only to update "
    r"$\theta$.",
    fr="Vous avez reporté la valeur corrigée dans l’itération suivante. La correction ne sert qu’à mettre "
    r"à jour $\theta$.",
)
def corrected_value_kept(g_1, g_2):
    return [B1 * old + (1 - B1) * new for old, new in zip(g_1, g_2, strict=True)]


@mistake(s_2, like=corrected_value_kept)
def corrected_s_kept(g_1, g_2):
    return [B2 * old**2 + (1 - B2) * new**2 for old, new in zip(g_1, g_2, strict=True)]


@mistake(run_adam, like=corrected_value_kept)
def run_with_corrected_values(theta, gradients, alpha):
    m = s = 0
    for k, g in enumerate(gradients, 1):
        m, s = (0.9 * m + 0.1 * g) / (1 - 0.9**k), (0.999 * s + 0.001 * g**2) / (1 - 0.999**k)
        theta = theta - alpha * m / (np.sqrt(s) + 1e-8)
    return theta


@mistake(
    m_2,
    en="That is the value after the bias correction. The question asks for the one before it.",
    fr="C’est la valeur après la correction du biais. La question porte sur celle d’avant.",
)
def corrected_too_soon(m_2):
    return m_2 / (1 - B1**2)


@mistake(s_2, like=corrected_too_soon)
def s_corrected_too_soon(s_2):
    return s_2 / (1 - B2**2)


@mistake(
    adam_2,
    en=r"You divided by $1 - \beta$ at every step. The correction depends on $k$.",
    fr=r"Vous divisez par $1 - \beta$ à chaque itération. La correction dépend de $k$.",
)
def power_forgotten(learning_rate, adam_1, m_2, s_2):
    return moved(adam_1, learning_rate, m_2, s_2, 1 - B1, 1 - B2)


@mistake(run_adam, like=power_forgotten)
def run_without_power(theta, gradients, alpha):
    return run_adam(theta, gradients, alpha, bias=lambda beta, k: 1 - beta)


@mistake(
    run_adam,
    en=r"Your $\varepsilon$ is missing, or under the square root. That shows when gradients are tiny.",
    fr=r"Votre $\varepsilon$ est absent, ou placé sous la racine. Cela se voit quand les gradients sont "
    "minuscules.",
)
def misplaced_epsilon(theta, gradients, alpha):
    return run_adam(theta, gradients, alpha, scale=lambda s: np.sqrt(s + 1e-8))


@mistake(run_adam, like=misplaced_epsilon)
def no_epsilon(theta, gradients, alpha):
    return run_adam(theta, gradients, alpha, scale=np.sqrt)


CODE = """```python
def run_adam(theta, gradients, alpha):
    m = s = 0
    for k, g in enumerate(gradients, 1):
        m = 0.9 * m + 0.1 * g
        s = 0.999 * s + 0.001 * g**2
        m_hat, s_hat = m / (1 - 0.9**k), s / (1 - 0.999**k)
        theta = theta - alpha * m_hat / (np.sqrt(s_hat) + 1e-8)
    return theta
```"""


def worked(language, adam_1, m_2, s_2, adam_2):
    return write(
        language,
        locals() | {"m_hat": m_2 / (1 - B1**2), "s_hat": s_2 / (1 - B2**2)},
        (
            r"At the first step, $\hat m = g_1$ and $\hat s = g_1^2$: each coordinate moves by $\alpha$, "
            "whatever the size of its gradient.",
            r"À la première itération, $\hat m = g_1$ et $\hat s = g_1^2$ : chaque coordonnée se déplace de "
            r"$\alpha$, quelle que soit la taille de son gradient.",
            r"\theta_1 = @adam_1",
        ),
        (
            "The second step starts from the uncorrected $m$ and $s$.",
            "La deuxième itération repart de $m$ et de $s$ non corrigés.",
            r"m = (1 - \beta_1)(\beta_1 g_1 + g_2) = @m_2",
            r"s = (1 - \beta_2)(\beta_2 g_1^2 + g_2^2) = @s_2",
        ),
        (
            r"Divide by $1 - \beta_1^2$ and $1 - \beta_2^2$, then move.",
            r"On divise par $1 - \beta_1^2$ et $1 - \beta_2^2$, puis on se déplace.",
            r"\hat m = @m_hat, \qquad \hat s = @s_hat",
            r"\theta_2 = \theta_1 - \alpha \frac{\hat m}{\sqrt{\hat s}} = @adam_2",
        ),
        (CODE, CODE),
    )


def figure(ax, language, origin, adam_1, adam_2):
    if adam_1 is None:
        return False
    names = ("1re coordonnée", "2e coordonnée") if language == "fr" else ("1st coordinate", "2nd coordinate")
    path(ax, language, [origin, adam_1, adam_2], origin, *names)
    return True
