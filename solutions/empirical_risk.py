"""The mean of three losses for one linear model."""

import math

import numpy as np
from sympy import S

from nbexact import mistake

from ._worked import write


def mean(values):
    return sum(values) / len(values)


def margins(scores, labels):
    return [y * s for s, y in zip(scores, labels, strict=True)]


def scores(xs, labels, weight, bias):
    if len(xs) != len(labels) or not set(labels) <= {1, -1}:
        raise ValueError("give one label for each x, and make each label 1 or -1.")
    return [weight * x + bias for x in xs]


def squared(scores, labels):
    return mean([(1 - m) ** 2 for m in margins(scores, labels)])


def hinge(scores, labels):
    return mean([max(S.Zero, 1 - m) for m in margins(scores, labels)])


def cross_entropy(scores, labels):
    return mean([np.logaddexp(0, -float(m)) for m in margins(scores, labels)])


def best_bias(scores, labels, bias):
    return bias + mean(labels) - mean(scores)


@mistake(
    squared,
    en="That is the total loss. The empirical risk does not grow with the number of examples.",
    fr="C’est la perte totale. Le risque empirique ne croît pas avec le nombre d’exemples.",
)
def sum_for_mean(squared, labels):
    return squared * len(labels)


@mistake(hinge, like=sum_for_mean)
def total_hinge(hinge, labels):
    return hinge * len(labels)


@mistake(cross_entropy, like=sum_for_mean)
def total_cross_entropy(cross_entropy, labels):
    return cross_entropy * len(labels)


@mistake(
    squared,
    en=r"The loss here has no factor $\frac12$.",
    fr=r"Ici, la perte ne comporte pas de facteur $\frac12$.",
)
def halved(squared):
    return squared / 2


@mistake(
    hinge,
    en="An example beyond the margin costs nothing: it does not make up for the others.",
    fr="Un exemple situé au-delà de la marge ne coûte rien : il ne compense pas les autres.",
)
def negative_losses(scores, labels):
    return 1 - mean(margins(scores, labels))


@mistake(
    hinge,
    en="You treated every example as of class $+1$. A negative score is good for the class $-1$.",
    fr="Vous traitez tous les exemples comme s’ils étaient de classe $+1$. Pour la classe $-1$, un score "
    "négatif est un bon score.",
)
def labels_ignored(scores):
    return hinge(scores, [1] * len(scores))


@mistake(cross_entropy, like=labels_ignored)
def cross_entropy_without_labels(scores):
    return cross_entropy(scores, [1] * len(scores))


@mistake(
    cross_entropy,
    en=r"Use the natural logarithm $\ln$, not $\log_{10}$ or $\log_2$.",
    fr=r"Utilisez le logarithme népérien $\ln$, et non $\log_{10}$ ou $\log_2$.",
)
def other_base(cross_entropy):
    yield float(cross_entropy) / math.log(10)
    yield float(cross_entropy) / math.log(2)


@mistake(
    best_bias,
    en="That is how far $b$ must move, not where it ends up.",
    fr="C’est la correction à apporter à $b$, et non sa nouvelle valeur.",
)
def shift_for_bias(best_bias, bias):
    return best_bias - bias


def worked(language, labels, scores, squared, hinge, cross_entropy, best_bias):
    return write(
        language,
        locals() | {"m": margins(scores, labels), "n": len(labels)},
        (
            "All three losses depend only on $m_i = y_i s_i$, which is positive when the sign is right.",
            "Les trois pertes ne dépendent que de $m_i = y_i s_i$, qui est positif quand le signe est bon.",
            r"s = @scores, \qquad m = @m",
        ),
        (
            "The true class has the probability $1/(1 + e^{-m_i})$. Take the mean of each loss.",
            "La vraie classe a pour probabilité $1/(1 + e^{-m_i})$. On prend la moyenne de chaque perte.",
            r"\frac{1}{@n} \sum_i (1 - m_i)^2 = @squared",
            r"\frac{1}{@n} \sum_i \max(0, 1 - m_i) = @hinge",
            r"\frac{1}{@n} \sum_i \ln(1 + e^{-m_i}) = @cross_entropy",
        ),
        (
            "The squared risk has a zero derivative in $b$ when the errors average to zero.",
            "La dérivée en $b$ du risque quadratique s’annule quand les erreurs sont de moyenne nulle.",
            r"b = \frac{1}{@n} \sum_i (y_i - w x_i) = @best_bias",
        ),
    )
