from typing import Any

import torch
from sympy import Expr, Matrix

from nbexact import explain, mistake


@explain(r"\hat y - y = ax + b - y", en="The forward pass:", fr="La passe avant :")
def errors(inputs: list, targets: list, weight: Expr, bias: Expr) -> list[Expr]:
    return [weight * x + bias - y for x, y in zip(inputs, targets, strict=True)]


@explain(r"J = \frac{1}{n} \sum_i (\hat y_i - y_i)^2")
def batch_loss(errors: Matrix) -> Expr:
    return errors.dot(errors) / len(errors)


@explain(
    r"\nabla J = \frac{2}{n} \sum_i (\hat y_i - y_i) \begin{pmatrix} x_i \\ 1 \end{pmatrix}",
    en="The backward pass applies the chain rule.",
    fr="La passe arrière applique la règle de dérivation des fonctions composées.",
)
def grads(inputs: list, errors: Matrix) -> Matrix:
    return 2 * Matrix([errors.dot(inputs), sum(errors)]) / len(errors)


@explain(
    en="The optimiser is made once, as it holds Adam's averages. Each step clears the gradients, computes "
    "the loss on two tensors of one shape, carries it back, and updates the weights.",
    fr="L’optimiseur est créé une seule fois, car il conserve les moyennes d’Adam. Chaque itération efface "
    "les gradients, calcule la perte sur deux tenseurs de même forme, la rétropropage, puis met à jour les "
    "poids.",
)
def train(model: Any, batches: list, epochs: int, lr: float) -> None:
    optimiser = torch.optim.Adam(model.parameters(), lr=lr)
    for _ in range(epochs):
        for X, y in batches:
            optimiser.zero_grad()
            loss = torch.nn.functional.mse_loss(model(X).squeeze(1), y)
            loss.backward()
            optimiser.step()


@mistake(
    errors,
    en=r"That is $y - \hat y$. The question asks for $\hat y - y$.",
    fr=r"C’est $y - \hat y$. L’énoncé demande $\hat y - y$.",
)
def reversed_errors(errors: Matrix) -> Matrix:
    return -errors


@mistake(
    [batch_loss, grads],
    en="You summed over the batch. $J$ is the mean.",
    fr="Vous avez fait la somme sur le lot. $J$ en est la moyenne.",
)
def summed(answer: Any, inputs: list) -> Any:
    return answer * len(inputs)


@mistake(
    grads,
    en="The derivative of a square brings a factor 2.",
    fr="La dérivée d’un carré fait apparaître un facteur 2.",
)
def no_factor_two(grads: Matrix) -> Matrix:
    return grads / 2


@mistake(
    train,
    en="`backward()` adds to the gradients that are already there. Call `zero_grad()` at every step.",
    fr="`backward()` s’ajoute aux gradients déjà présents. Appelez `zero_grad()` à chaque itération.",
)
def no_zero_grad(model: Any, batches: list, epochs: int, lr: float) -> None:
    optimiser = torch.optim.Adam(model.parameters(), lr=lr)
    for X, y in batches * epochs:
        torch.nn.functional.mse_loss(model(X).squeeze(1), y).backward()
        optimiser.step()


@mistake(
    train,
    en="The weights have not moved. `backward()` computes the gradients, and then the optimiser's `step()` "
    "applies them.",
    fr="Les poids n’ont pas bougé. `backward()` calcule les gradients, puis la méthode `step()` de "
    "l’optimiseur les applique.",
)
def no_step(model: Any, batches: list, epochs: int, lr: float) -> None:
    for X, y in batches * epochs:
        torch.nn.functional.mse_loss(model(X).squeeze(1), y).backward()


@mistake(
    train,
    en="The shapes `(n, 1)` and `(n,)` broadcast to `(n, n)`, so your loss compares every prediction with "
    "every target. Give the two the same shape.",
    fr="Les formes `(n, 1)` et `(n,)` sont étendues à `(n, n)` : votre perte compare chaque prédiction à "
    "toutes les cibles. Donnez-leur la même forme.",
)
def broadcast_loss(model: Any, batches: list, epochs: int, lr: float) -> None:
    optimiser = torch.optim.Adam(model.parameters(), lr=lr)
    for X, y in batches * epochs:
        optimiser.zero_grad()
        ((model(X) - y) ** 2).mean().backward()
        optimiser.step()


@mistake(
    train,
    en="A new optimiser forgets Adam's averages. Make it once, before the loops.",
    fr="Un nouvel optimiseur oublie les moyennes d’Adam. Créez-le une seule fois, avant les boucles.",
)
def new_optimiser_each_epoch(model: Any, batches: list, epochs: int, lr: float) -> None:
    for _ in range(epochs):
        train(model, batches, 1, lr)
