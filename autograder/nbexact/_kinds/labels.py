"""Puts the entries of a labelled vector or matrix in the order of the reference's labels."""

from typing import Any, NamedTuple

from nbexact._answers.reading import checked


class Labels(NamedTuple):
    """Those of the rows and of the columns. Either is empty where the places are merely numbered."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]


def labels_of(node: Any) -> Labels:
    """Whole numbers in an index that has no name are what a filter or a sort left, and label nothing."""
    if node[0] != "labelled":
        return Labels((), ())
    rows, columns = (tuple(map(_spelling, node[2][axis])) for axis in ("rows", "columns"))
    if not any(node[2]["levels"]) and all(map(str.isdecimal, rows)):
        rows = ()
    return Labels(rows, () if columns == tuple(map(str, range(len(columns)))) else columns)


def in_order_of(node: Any, wanted: Labels) -> Any:
    """A captured answer, with its rows and columns moved to where the reference has their labels."""
    if checked(node)[0] == "dict" and set(labels_of(node[2]).rows) == set(wanted.rows):
        node = node[2]
    if node[0] != "labelled":
        return node
    own, items = labels_of(node), node[1][1]
    if min(map(len, wanted)) < 2:  # A vector may be a row in one, and a column in the other.
        wanted = Labels(*[max(wanted, key=len)] * 2)
    if all(item[0] == "list" for item in items):
        items = [["list", _moved(item[1], own.columns, wanted.columns)] for item in items]
    return ["list", _moved(items, own.rows, wanted.rows)]


def _moved(items: list[Any], own: tuple[str, ...], wanted: tuple[str, ...]) -> list[Any]:
    """Items under labels that the reference lacks, as `const` for `intercept`, fill the other places."""
    if not len(items) == len(own) == len(set(own)) == len(wanted) == len(set(wanted)):
        return items
    by_label, known = dict(zip(own, items, strict=True)), set(wanted)
    others = (item for label, item in by_label.items() if label not in known)
    return [by_label[label] if label in by_label else next(others) for label in wanted]


def _spelling(label: list[str]) -> str:
    return ", ".join(part.strip().casefold().removesuffix(".0") for part in label)
