"""The one form of an answer, and how a tree is fitted to the shape that a part asks for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nbexact._answers.tree import COLLECTIONS, EXACT, FLOAT, Rejected, Tree


@dataclass(frozen=True, eq=False)
class Value:
    """A student's answer, or a reference's. Two are equal when they hold the same, as 0.5 and 1/2 do."""

    #: `()` for one entry, `(n,)` for entries in no order, else a size for each axis. A vector is a column.
    shape: tuple[int, ...]
    #: Row by row.
    entries: tuple[Tree, ...]
    #: The author's own objects, by the trees that stand for them, to hand to the author's later functions.
    authored: Mapping[Tree, Any] = field(default_factory=dict, repr=False)

    def each(self, change: Callable[[Tree], Tree]) -> "Value":
        return Value(self.shape, tuple(map(change, self.entries)), self.authored)

    def nested(self, show: Callable[[Tree], Any], flat_column: bool = False) -> Any:
        """What `show` makes of each entry: alone, in a list, or in a list of rows."""
        flat = list(map(show, self.entries))
        if len(self.shape) < 2 or (flat_column and self.shape[1:] == (1,)):
            return flat if self.shape else flat[0]
        for size in reversed(self.shape[1:]):
            flat = [flat[i : i + size] for i in range(0, len(flat), size)]
        return flat

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        # Pairs of integers are far quicker to hash than fractions.
        held = (e[1].as_integer_ratio() if e[0] == "number" and e[2] != FLOAT else e for e in self.entries)
        key = (self.shape, *held)
        return hash(key), key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._key == other._key

    def __hash__(self) -> int:
        return self._key[0]


def flattened(tree: Tree) -> tuple[list[int], list[Tree]]:
    """The sizes of nested collections, and their entries."""
    if tree[0] not in COLLECTIONS:
        return [], [tree]
    inner = [flattened(item) for item in tree[1:]]
    if any(sizes != inner[0][0] for sizes, _ in inner):
        # Only rows of numbers can have been lengthened by a decimal comma.
        raise Rejected("ragged" if all(len(sizes) == 1 for sizes, _ in inner) else "several_things")
    return [len(inner), *(inner[0][0] if inner else [])], [leaf for _, leaves in inner for leaf in leaves]


def _unordered(tree: Tree) -> bool:
    return tree[0] in COLLECTIONS and ((tree[0] == "set" and len(tree) > 2) or any(map(_unordered, tree[1:])))


def shaped(tree: Tree, rank: "int | None", wanted: "list[int] | None") -> Value:
    """One entry, a vector or a matrix. None leaves the rank or the sizes open. Nothing is broadcast."""
    found, leaves = flattened(tree)
    long = [size for size in found if size != 1]
    rank = len(long) if rank is None else rank
    if rank == 0:
        if tree[0] == "tuple" and found == [2] and _split_by_comma(leaves):
            raise Rejected("decimal_comma")
        if long:
            raise Rejected("want_single", found=len(leaves))
        return Value((), (leaves[0],))
    if _unordered(tree):
        raise Rejected("unordered")
    if rank == 1:
        require_flat(found)
    if not leaves:
        raise Rejected("empty")
    fits = wanted is None or found == wanted
    if wanted and not fits and (rank == 1 or len(found) != 2):
        fits = long == [size for size in wanted if size != 1]
    if not fits or len(long) > 2 or (wanted is None and rank == 2 and len(found) != 2 and len(long) > 1):
        raise _wrong_shape(found, wanted, leaves)
    width = 1 if rank == 1 else (wanted or found or [1])[-1]
    return Value((len(leaves) // width, width), tuple(leaves))


def require_flat(found: list[int]) -> None:
    if sum(size != 1 for size in found) > 1:
        raise Rejected("want_flat", found=" × ".join(map(str, found)))


def _split_by_comma(leaves: list[Tree]) -> bool:
    """Whether Python may have cut a number such as 0,5 in two."""
    whole = [leaf[0] == "number" and leaf[1].denominator == 1 and leaf[2] == EXACT for leaf in leaves]
    return any(whole[i - 1] and whole[i] and leaves[i][1] > 0 for i in range(1, len(leaves)))


def _wrong_shape(found: list[int], wanted: Any, leaves: list[Tree]) -> Rejected:
    fields = {"found": " × ".join(map(str, found)), "wanted": " × ".join(map(str, wanted or []))}
    if not wanted or len(found) > 2:
        return Rejected("too_deep", found=fields["found"])
    if len(found) == len(wanted) and wanted[-1] < found[-1] <= 2 * wanted[-1] and _split_by_comma(leaves):
        return Rejected("comma_in_list", **fields)
    if len(wanted) == 2:
        return Rejected("matrix_shape" if len(found) == 2 else "want_rows", **fields)
    return Rejected("vector_length" if found else "want_vector", found=len(leaves), wanted=wanted[0])
