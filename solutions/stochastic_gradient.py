"""Mini-batch gradients by hand, then one epoch in code."""

from sympy import ceiling, floor

from nbexact import also, mistake

from ._worked import write


def slopes(xs, ys, theta):
    if len(xs) != len(ys):
        raise ValueError(f"xs has {len(xs)} values and ys has {len(ys)}: give one y for each x.")
    return [2 * x * (theta * x - y) for x, y in zip(xs, ys, strict=True)]


def full_gradient(xs, ys, theta):
    return sum(slopes(xs, ys, theta)) / len(xs)


def batch_gradient(xs, ys, theta, batch):
    if not batch or not set(batch) <= set(range(1, len(xs) + 1)):
        raise ValueError(f"batch must list examples by their numbers, from 1 to {len(xs)}.")
    return sum(slopes(xs, ys, theta)[i - 1] for i in batch) / len(batch)


def expected_gradient(full_gradient):
    return full_gradient


def next_theta(theta, step, batch_gradient):
    return theta - step * batch_gradient


def epoch_steps(examples, batch_size):
    if not 1 <= batch_size <= examples:
        raise ValueError("give a batch_size from 1 to the number of examples.")
    return ceiling(examples / batch_size)


def step_time(full_time, examples, batch_size):
    return full_time * batch_size / examples


def long_run(power):
    if not 0 <= power <= 1:
        raise ValueError("give a power from 0 to 1.")
    return "a" if power else "b"


def mse_gradient(X, y, w):
    return 2 * X.T @ (X @ w - y) / len(y)


def batches(X, y, size):
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


def sgd_epoch(X, y, w, eta, size):
    for rows, targets in batches(X, y, size):
        w = w - eta * mse_gradient(rows, targets, w)
    return w


@also(step_time)
def shared_among_the_steps(full_time, epoch_steps, examples, batch_size):
    # With few steps, a short last batch makes this too rough.
    return full_time / epoch_steps if examples >= 100 * batch_size else None


@mistake(
    full_gradient,
    en=r"Check the sign: the derivative of $(y - \theta x)^2$ has a factor $-x$.",
    fr=r"Vérifiez le signe : la dérivée de $(y - \theta x)^2$ comporte un facteur $-x$.",
)
def opposite_sign(full_gradient):
    return -full_gradient


@mistake(batch_gradient, like=opposite_sign)
def opposite_batch_gradient(batch_gradient):
    return -batch_gradient


@mistake(sgd_epoch, like=opposite_sign)
def epoch_uphill(X, y, w, eta, size):
    return sgd_epoch(X, y, w, -eta, size)


@mistake(
    full_gradient,
    en="You added up the examples’ gradients. The loss is a mean.",
    fr="Vous avez additionné les gradients des exemples. La perte est une moyenne.",
)
def sum_for_mean(full_gradient, xs):
    return full_gradient * len(xs)


@mistake(batch_gradient, like=sum_for_mean)
def batch_sum(batch_gradient, batch):
    return batch_gradient * len(batch)


@mistake(
    full_gradient,
    en=r"Differentiate the square again: this loss has no factor $\frac12$.",
    fr=r"Reprenez la dérivée du carré : cette perte ne comporte pas de facteur $\frac12$.",
)
def factor_two(full_gradient):
    return full_gradient / 2


@mistake(
    batch_gradient,
    like=factor_two,
    en="Check that you differentiated the square, and divided by the size of the mini-batch.",
    fr="Vérifiez la dérivée du carré, et que vous divisez bien par la taille du mini-lot.",
)
def half_batch_gradient(batch_gradient):
    return batch_gradient / 2


@mistake(
    batch_gradient,
    en="You numbered the examples from 0, as Python does. Here the first is number 1.",
    fr="Vous avez numéroté les exemples à partir de 0, comme Python. Ici, le premier porte le numéro 1.",
)
def numbered_from_zero(xs, ys, theta, batch):
    return batch_gradient(xs, ys, theta, [i + 1 for i in batch]) if max(batch) < len(xs) else None


@mistake(
    expected_gradient,
    en="It is the noise, $g$ minus the full gradient, that averages to zero.",
    fr="C’est le bruit, c’est-à-dire l’écart entre $g$ et le gradient complet, qui est de moyenne nulle.",
)
def zero_mean():
    return 0


@mistake(
    next_theta,
    en="You stepped along the gradient, which makes the loss grow.",
    fr="Vous avancez dans le sens du gradient, ce qui fait croître la perte.",
)
def uphill(theta, step, batch_gradient):
    return theta + step * batch_gradient


@mistake(
    epoch_steps,
    en="The examples left over make one more batch.",
    fr="Les exemples restants forment un lot de plus.",
)
def last_batch_dropped(examples, batch_size):
    if examples % batch_size:
        yield floor(examples / batch_size)
        yield examples / batch_size


@mistake(
    long_run,
    en="At the minimiser, a mini-batch gradient is still not zero. Does your step size damp that noise?",
    fr="Au minimiseur, le gradient d’un mini-lot n’est toujours pas nul. Votre pas amortit-il ce bruit ?",
)
def noise_misjudged(long_run):
    return "b" if long_run == "a" else "a"


@mistake(sgd_epoch, like=sum_for_mean)
def epoch_of_sums(X, y, w, eta, size):
    for rows, targets in batches(X, y, size):
        w = w - eta * len(targets) * mse_gradient(rows, targets, w)
    return w


@mistake(sgd_epoch, like=factor_two)
def epoch_of_halves(X, y, w, eta, size):
    return sgd_epoch(X, y, w, eta / 2, size)


@mistake(sgd_epoch, like=last_batch_dropped)
def epoch_cut_short(X, y, w, eta, size):
    end = len(y) // size * size
    return sgd_epoch(X[:end], y[:end], w, eta, size)


@mistake(
    sgd_epoch,
    en="The last batch may hold fewer than `size` rows: take the mean over those that it has.",
    fr="Le dernier lot peut compter moins de `size` lignes : faites la moyenne sur celles qu’il contient.",
)
def divided_by_size(X, y, w, eta, size):
    return epoch_of_sums(X, y, w, eta / size, size)


CODE = """```python
def sgd_epoch(X, y, w, eta, size):
    for i in range(0, len(y), size):
        rows, targets = X[i : i + size], y[i : i + size]
        w = w - eta * 2 * rows.T @ (rows @ w - targets) / len(targets)
    return w
```"""


def worked(language, xs, ys, theta, power, full_gradient, batch_gradient, next_theta, epoch_steps, step_time):
    if power:
        ending = (
            r"The steps shrink, which damps the noise, yet their sum is infinite: $\theta$ converges to the "
            "minimiser.",
            r"Les pas décroissent, ce qui amortit le bruit, mais leur somme est infinie : $\theta$ converge "
            "vers le minimiseur.",
        )
    else:
        ending = (
            r"With $p = 0$ the step is fixed, so the noise never fades: $\theta$ hovers around the "
            "minimiser.",
            r"Pour $p = 0$, le pas est fixe et le bruit ne s’atténue pas : $\theta$ fluctue autour du "
            "minimiseur.",
        )
    return write(
        language,
        locals() | {"each": slopes(xs, ys, theta)},
        (
            r"Example $i$ contributes $g_i = 2 x_i (\theta x_i - y_i)$. Average over all, then over $B$.",
            r"L’exemple $i$ apporte $g_i = 2 x_i (\theta x_i - y_i)$. On fait la moyenne sur tous les "
            "exemples, puis sur $B$.",
            r"(g_i) = @each, \qquad J'(\theta) = @full_gradient, \qquad g = @batch_gradient",
            r"\theta - \eta g = @next_theta",
        ),
        (
            "Every example is as likely as any other to be in the mini-batch, so $g$ is unbiased.",
            "Tous les exemples ont la même probabilité d’être dans le mini-lot, donc $g$ est sans biais.",
            r"E[g] = J'(\theta) = @full_gradient",
        ),
        (
            "An epoch costs as much as one full gradient, but makes many steps.",
            "Une époque coûte autant qu’un gradient complet, mais elle fait de nombreuses itérations.",
            r"\lceil N/m \rceil = @epoch_steps, \qquad T m / N = @step_time",
        ),
        ending,
        (CODE, CODE),
    )
