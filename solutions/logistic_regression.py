from fractions import Fraction
from typing import Any

import numpy as np

from nbexact import explain, mistake

Array = np.ndarray


@explain(
    en="For a very negative score the exponential overflows to infinity, which still gives 0.",
    fr="Pour un score très négatif, l’exponentielle déborde vers l’infini, ce qui donne bien 0.",
)
def sigmoid(z: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


@explain(
    en=r"With the score $z$, an example's loss is $\ln(1 + e^z) - yz$. No probability is rounded on the way.",
    fr=r"Avec le score $z$, la perte d’un exemple vaut $\ln(1 + e^z) - yz$. Aucune probabilité n’est "
    "arrondie en chemin.",
)
def log_loss(X: Array, y: Array, w: Array) -> float:
    z = X @ w
    return np.mean(np.logaddexp(0, z) - y * z)


@explain(
    en=r"Its derivative in $z$ is $p - y$, so $\nabla J(w) = X^\top (p - y) / n$.",
    fr=r"Sa dérivée en $z$ vaut $p - y$, donc $\nabla J(w) = X^\top (p - y) / n$.",
)
def loss_gradient(X: Array, y: Array, w: Array) -> Array:
    return X.T @ (sigmoid(X @ w) - y) / len(y)


@explain(
    en="The label 1 is the likelier one exactly when the score is positive.",
    fr="L’étiquette 1 est la plus probable exactement lorsque le score est positif.",
)
class Classifier:
    def __init__(self, step: float, count: int) -> None:
        self.step, self.count = step, count

    def fit(self, X: Array, y: Array) -> "Classifier":
        self.w = np.zeros(X.shape[1])
        self.losses = [log_loss(X, y, self.w)]
        for _ in range(self.count):
            self.w = self.w - self.step * loss_gradient(X, y, self.w)
            self.losses.append(log_loss(X, y, self.w))
        return self

    def predict(self, X: Array) -> Array:
        return (X @ self.w > 0).astype(int)


def trained(X: Array, y: Array, step: Any, count: Any) -> Classifier:
    return Classifier(float(step), int(count)).fit(X, y)


@explain("w", en="On your training data, descent ends at:", fr="Sur vos données, la descente aboutit à :")
def final_weights(X_train: Array, y_train: Array, step: Any, count: Any) -> Array:
    return trained(X_train, y_train, step, count).w.round(3)


@explain(
    en="The accuracy is the mean of `model.predict(X_test) == y_test`.",
    fr="Le taux de réussite est la moyenne de `model.predict(X_test) == y_test`.",
)
def accuracy(X_train: Array, y_train: Array, X_test: Array, y_test: Array, step: Any, count: Any) -> Fraction:
    labels = trained(X_train, y_train, step, count).predict(X_test)
    return Fraction(int((labels == y_test).sum()), len(y_test))


def loss_curve(ax: Any, X_train: Array, y_train: Array, step: Any, count: Any) -> None:
    ax.plot(trained(X_train, y_train, step, count).losses)


@explain(
    r"J(w)",
    en=r"`ax.plot(model.losses)` draws a curve that falls from $\ln 2$, where every $p_i$ is one half, to:",
    fr=r"`ax.plot(model.losses)` trace une courbe qui descend de $\ln 2$, où chaque $p_i$ vaut un demi, à :",
)
def final_loss(X_train: Array, y_train: Array, step: Any, count: Any) -> float:
    return round(trained(X_train, y_train, step, count).losses[-1], 3)


@mistake(
    sigmoid,
    en=r"Your function falls as $z$ grows. The exponent is $-z$.",
    fr=r"Votre fonction décroît quand $z$ augmente. L’exposant est $-z$.",
)
def exponent_sign(z: Array) -> Array:
    return sigmoid(-z)


@mistake(
    log_loss,
    en=r"With a huge score, $p$ rounds to 0 or 1 and a logarithm is infinite. Write the loss from the score.",
    fr=r"Avec un score énorme, $p$ s’arrondit à 0 ou à 1 et un logarithme devient infini. Exprimez la perte "
    "à partir du score.",
)
def through_probabilities(X: Array, y: Array, w: Array) -> float:
    p = sigmoid(X @ w)
    with np.errstate(all="ignore"):
        return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake(
    [log_loss, loss_gradient],
    en="You summed over the examples. $J$ is their mean.",
    fr="Vous avez fait la somme sur les exemples. $J$ en est la moyenne.",
)
def summed(answer: Any, y: Array) -> Any:
    return answer * len(y)


@mistake(
    [log_loss, loss_gradient],
    en="The sign is reversed. $J$ is the opposite of the mean log-likelihood.",
    fr="Le signe est inversé. $J$ est l’opposé de la log-vraisemblance moyenne.",
)
def likelihood(answer: Any) -> Any:
    return -answer


@mistake(
    Classifier,
    en="Your steps go up the gradient, so the loss grows. Subtract it.",
    fr="Vos itérations remontent le gradient, et la perte augmente. Il faut le soustraire.",
)
class Ascent(Classifier):
    def __init__(self, step: float, count: int) -> None:
        super().__init__(-step, count)


@mistake(
    Classifier,
    en="`predict` returns probabilities. Turn them into the labels 0 and 1.",
    fr="`predict` renvoie des probabilités. Convertissez-les en étiquettes 0 et 1.",
)
class Probabilities(Classifier):
    def predict(self, X: Array) -> Array:
        return sigmoid(X @ self.w)


@mistake(
    Classifier,
    en="You compare the score with one half. That threshold is for the probability; the score's is 0.",
    fr="Vous comparez le score à un demi. Ce seuil vaut pour la probabilité ; celui du score est 0.",
)
class ScoreThreshold(Classifier):
    def predict(self, X: Array) -> Array:
        return (X @ self.w > 0.5).astype(int)


@mistake(
    accuracy,
    en="That is the accuracy on the training data, which the model has already seen.",
    fr="C’est le taux de réussite sur les données d’entraînement, que le modèle a déjà vues.",
)
def on_training_data(X_train: Array, y_train: Array, step: Any, count: Any, accuracy: Any) -> Fraction | None:
    labels = trained(X_train, y_train, step, count).predict(X_train)
    share = Fraction(int((labels == y_train).sum()), len(y_train))
    return share if abs(share - accuracy) > 0.006 else None


@mistake(
    accuracy,
    en="That is the share of errors.",
    fr="C’est la proportion d’erreurs.",
)
def error_rate(accuracy: Any) -> Any:
    return 1 - accuracy


@mistake(
    loss_curve,
    en="This model was fitted on the test data, which must be kept out of training.",
    fr="Ce modèle a été entraîné sur les données de test, qui doivent rester à l’écart de l’entraînement.",
)
def fitted_on_test_data(ax: Any, X_test: Array, y_test: Array, step: Any, count: Any) -> None:
    ax.plot(trained(X_test, y_test, step, count).losses)
