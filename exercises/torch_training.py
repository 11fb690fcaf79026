"""What PyTorch computes on one batch, by hand, then the whole training loop with Adam."""

from random import Random
from typing import Any

import torch

from nbexact import Exercise, Function, Number, Vector


def draw(rng: Random) -> dict[str, object]:
    return {
        "inputs": sorted(rng.sample(range(-3, 6), 4)),
        "targets": [rng.randint(-5, 9) for _ in range(4)],
        "weight": rng.choice([-2, -1, 2, 3]),
        "bias": rng.choice([-2, -1, 1, 2, 3]),
    }


def case(rng: Random, count: int, epochs: int) -> dict[str, object]:
    batches = [(torch.randn(4, 2), torch.randn(4)) for _ in range(count)]
    lr = rng.choice([0.05, 0.1, 0.2])
    return {"model": torch.nn.Linear(2, 1), "batches": batches, "epochs": epochs, "lr": lr}


def weights_after(train: Any, model: Any, batches: list, epochs: int, lr: float) -> Any:
    train(model, batches, epochs, lr)
    return torch.nn.utils.parameters_to_vector(model.parameters())


exercise = Exercise(
    draw,
    en=r"""
    ## Training with PyTorch

    The model `torch.nn.Linear(1, 1)` predicts $\hat y = ax + b$. It is trained on the mean squared error
    $J$, the mean of $(\hat y_i - y_i)^2$ over a batch. First work out what PyTorch computes on the batch
    below, by hand or with code. Then write the loop that trains any linear model.
    """,
    fr=r"""
    ## Entraîner avec PyTorch

    Le modèle `torch.nn.Linear(1, 1)` prédit $\hat y = ax + b$. On l’entraîne sur l’erreur quadratique
    moyenne $J$, la moyenne des $(\hat y_i - y_i)^2$ sur un lot. Retrouvez d’abord ce que PyTorch calcule
    sur le lot ci-dessous, à la main ou par du code. Écrivez ensuite la boucle qui entraîne n’importe quel
    modèle linéaire.
    """,
    symbols={"inputs": "x", "targets": "y", "weight": "a", "bias": "b"},
)
exercise.assume(lambda inputs, targets: len(inputs) == len(targets), "give one target for each input.")
exercise.ask("errors", Vector(), en=r"Give the errors $\hat y - y$.", fr=r"Donnez les erreurs $\hat y - y$.")
exercise.ask("batch_loss", Number(between=(0, None)), en="Compute $J$.", fr="Calculez $J$.")
exercise.ask(
    "grads",
    Vector(),
    en=r"`backward()` stores $\partial J / \partial a$ and $\partial J / \partial b$. Give them, in order.",
    fr=r"`backward()` enregistre $\partial J / \partial a$ et $\partial J / \partial b$. Donnez-les, dans "
    "cet ordre.",
)
exercise.ask(
    "train",
    Function(
        Vector(abs=1e-4),
        use=weights_after,
        starter="import torch\n\n\ndef train(model, batches, epochs, lr):\n    ...",
        one_batch=lambda rng: case(rng, 1, 4),
        several_batches=lambda rng: case(rng, 3, 2),
        fr={"one_batch": "un seul lot", "several_batches": "plusieurs lots"},
    ),
    en="Train `model` in place with `torch.optim.Adam`, at the learning rate `lr` and otherwise with its "
    "defaults. In each of the `epochs`, make one step on $J$ for each pair `(X, y)` of `batches`, in order. "
    "For $n$ examples, `y` has the shape `(n,)`, and `model(X)` the shape `(n, 1)`.",
    fr="Entraînez `model` sur place avec `torch.optim.Adam`, de pas `lr`, les autres réglages restant ceux "
    "par défaut. À chacune des `epochs` époques, faites une itération sur $J$ par couple `(X, y)` de "
    "`batches`, dans l’ordre. Pour $n$ exemples, `y` est de forme `(n,)`, et `model(X)` de forme `(n, 1)`.",
    points=3,
)
