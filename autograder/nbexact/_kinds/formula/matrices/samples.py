"""The seeded matrices on which two formulas in matrix letters are compared."""

import itertools
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from nbexact._answers.matrix_sizes import SCALAR, Shape
from nbexact._answers.tree import Tree
from nbexact._kinds.formula.points import Variable
from nbexact._kinds.intervals import Real

#: A list of rows. A number is one row of one entry.
Grid = list[list[Real]]
Sample = dict[str, Grid]

SAMPLES = 36
_DENOMINATOR = 211


@dataclass(frozen=True)
class Letters:
    """The names of a question, and what is known of each."""

    variables: tuple[Variable, ...]
    shapes: tuple[tuple[str, Shape], ...]
    symmetric: frozenset[str]

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def sizes(self) -> list[str]:
        """Those that have a name."""
        return list(dict.fromkeys(x for _, shape in self.shapes for x in shape if not x.isdecimal()))

    def shape(self, name: str) -> Shape:
        return dict(self.shapes).get(name, SCALAR)

    def shape_of(self, tree: Tree) -> Shape:
        """Of a tree whose sizes fit."""
        op = tree[0]
        if op == "name":
            return self.shape(tree[1])
        if op in ("number", "pi", "sum", "trace", "det", "norm", "norm1"):
            return SCALAR
        if op in ("eye", "ones"):
            return str(tree[1][1]), str(tree[1][1]) if op == "eye" else "1"
        shape: Shape = SCALAR
        for other in map(self.shape_of, tree[1:]):
            if shape == SCALAR:
                shape = other
            elif op == "mul" and other != SCALAR:
                shape = shape[0], other[1]
        if op == "diag":
            size = shape[shape[0] == "1"]
            return size, size if "1" in shape else "1"
        return shape[::-1] if op == "transpose" else shape


@lru_cache(maxsize=2048)
def sample_of(letters: Letters, index: int) -> Sample:
    """All sizes differ. Each order of them is followed by its reverse, as XᵀX or XXᵀ may be singular."""
    rng, names = random.Random(index), letters.sizes
    orders = list(itertools.islice(itertools.permutations(names), SAMPLES))
    order = orders[index // 2 % len(orders)]
    fixed = [int(size) for _, shape in letters.shapes for size in shape if size.isdecimal()]
    smallest = 2 + index // 2 % 2
    if index % 4 in (0, 3):  # Now and then, above the sizes that are given as numbers.
        smallest += max(*fixed, 1, 2 * (len(names) == 1)) - 1
    # The gaps between sizes vary too, or n could pass for d + 1.
    values = [smallest + place + (place > 0) * (index % 3 == 2) for place in range(len(names))]
    sizes = dict(zip(order[::-1] if index % 2 == 0 else order, values, strict=True))
    sample: Sample = {name: [[Fraction(size)]] for name, size in sizes.items()}
    for variable in letters.variables:
        if variable.name not in sizes:
            rows, columns = (sizes.get(size) or int(size) for size in letters.shape(variable.name))
            symmetric = variable.name in letters.symmetric
            sample[variable.name] = _grid(rng, variable, rows, columns, symmetric, index % 3 == 1)
    return sample


def _grid(
    rng: random.Random, variable: Variable, rows: int, columns: int, symmetric: bool, small: bool
) -> Grid:
    """With `small`, entries are between 0 and 1, where log(p) and log(1 - p) both exist."""

    def entry() -> Fraction:
        if variable.integer:
            x = Fraction(rng.randint(1, 7))
        else:
            x = Fraction(rng.randint(5, _DENOMINATOR - 5 if small else 2 * _DENOMINATOR - 5), _DENOMINATOR)
        return x if variable.positive or small or rng.random() < 0.5 else -x

    grid = [[entry() for _ in range(columns)] for _ in range(rows)]
    for i in range(rows if symmetric else 0):
        grid[i][:i] = [grid[j][i] for j in range(i)]
        if variable.positive or small:  # A dominant diagonal makes it positive definite.
            grid[i][i] = sum(grid[i], Fraction(0))
    return [list(row) for row in grid]
