from nbexact import also, condition, mistake


def half(a):
    return a / 2


def scaled(xs, half):
    return [half * x for x in xs]


@also(scaled)
def from_the_data(a, xs):
    return [a * x / 2 for x in xs]


def diagonal(a):
    return [[a, 0], [0, a]]


def roots(a):
    return {a, -a}


def slope(a):
    return f"{a}*n*x**(n - 1)"


def signs():
    return ["p"]


def above(a):
    return a + 1


@condition(above, en="Go higher.")
def is_above(above, a):
    return above > a


def times(x, a):
    return a * x


@mistake(half, en="You doubled.", fr="Vous avez doublé.")
def doubled(a):
    return 2 * a


@mistake(roots, like=doubled)
def doubled_again(a):
    yield {2 * a, -2 * a}


def worked(language, a, half):
    return f"${a} / 2 = {half}$ ({language})"


def figure(ax, xs):
    ax.plot([float(x) for x in xs])
