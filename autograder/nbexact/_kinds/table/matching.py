"""Ways to pair a student's cells with the reference's, where their labels alone do not."""

import itertools
import re
from collections.abc import Callable, Iterator

from nbexact._answers.tree import Tree, whole
from nbexact._kinds.table.layout import Key
from nbexact._kinds.tolerance import fraction

#: Cells under their keys, row by row.
Found = list[tuple[Key, Tree]]
Wanted = dict[Key, Tree]

#: Once both tables are sorted, a row's twin is looked for among this many rows.
NEARBY = 30
#: How many columns are tried in turn, where one is asked for.
COLUMNS = 20
_TOTAL = re.compile(r"(?i)all|sum|(grand )?total|ensemble|somme")


def rank(cell: Tree) -> tuple[bool, object]:
    return (True, cell[1]) if cell[0] == "text" else (False, fraction(cell))


def is_zero(cell: Tree) -> bool:
    return cell[:2] == ("number", 0)


def by_content(found: Found, wanted: Wanted, agree: Callable[[Tree, Tree], bool]) -> Found:
    """Each row under the label of the reference's row that holds the same. The others follow in order."""
    ours, theirs = _rows(found), _rows(list(wanted.items()))

    def in_order(rows: dict[str, Wanted]) -> list[str]:
        return sorted(
            rows, key=lambda label: [(name, rank(rows[label][name])) for name in sorted(rows[label])]
        )

    def same(row: Wanted, other: Wanted) -> bool:
        return all(name in row and agree(row[name], cell) for name, cell in other.items())

    labels: dict[str, str] = {}
    free = dict.fromkeys(in_order(theirs))
    for own in in_order(ours):
        twins = (label for label in itertools.islice(free, NEARBY) if same(ours[own], theirs[label]))
        if (twin := next(twins, None)) is not None:
            labels[own] = twin
            del free[twin]
    left = [own for own in ours if own not in labels]
    labels |= zip(left, (label for label in theirs if label in free), strict=False)
    return _relabelled(found, 0, {own: f"#{n}" for n, own in enumerate(ours, 1)} | labels)


def by_position(found: Found, wanted: Wanted) -> Found:
    """Each row under the label of the reference's row in the same place."""
    ours, theirs = _rows(found), _rows(list(wanted.items()))
    beyond = {own: f"#{n}" for n, own in enumerate(ours, 1)}
    return _relabelled(found, 0, beyond | dict(zip(ours, theirs, strict=False)))


def with_zeros_alike(found: Found, wanted: Wanted, gaps_only: bool) -> Found:
    """As if a zero that only one of the tables has were in both, or in neither.

    With `gaps_only`, the other table must have each of that cell's labels, as a grid has around a gap.
    """
    given = dict(found)

    def lacked_by(table: Wanted) -> Callable[[Key], bool]:
        labels = {label for key in table for label in enumerate(key)}
        return lambda key: key not in table and (not gaps_only or labels.issuperset(enumerate(key)))

    is_extra, is_omitted = lacked_by(wanted), lacked_by(given)
    kept = [(key, cell) for key, cell in found if not (is_zero(cell) and is_extra(key))]
    return kept + [(key, whole(0)) for key, cell in wanted.items() if is_zero(cell) and is_omitted(key)]


def under_other_names(found: Found, wanted: Wanted) -> Iterator[Found]:
    """As if the labels that the reference lacks were its others: in the order given, then sorted."""
    depth = len(next(iter(wanted), ()))
    if any(len(key) != depth for key, _ in found):
        return
    for order in (list, sorted):
        renamed = found
        for axis in range(depth):
            ours = dict.fromkeys(key[axis] for key, _ in found)
            theirs = dict.fromkeys(key[axis] for key in wanted)
            unknown, unused = [x for x in ours if x not in theirs], [x for x in theirs if x not in ours]
            renamed = _relabelled(renamed, axis, dict(zip(order(unknown), order(unused), strict=False)))
        yield renamed


def without_extras(found: Found, wanted: Wanted, wide: bool) -> Iterator[Found]:
    """Without totals, and without the columns that are not asked for. Other extra rows are wrong."""
    depth = len(next(iter(wanted), ()))
    found = [(key, cell) for key, cell in found if key in wanted or not any(map(_TOTAL.fullmatch, key))]
    if wide:
        names = {key[-1] for key in wanted}
        yield [(key, cell) for key, cell in found if key[-1] in names]
        return
    for name in list(dict.fromkeys(key[depth:] for key, _ in found))[:COLUMNS]:
        yield [(key[:depth], cell) for key, cell in found if key[depth:] == name]


def _rows(found: Found) -> dict[str, Wanted]:
    rows: dict[str, Wanted] = {}
    for key, cell in found:
        rows.setdefault(key[0], {})[key[1:]] = cell
    return rows


def _relabelled(found: Found, axis: int, labels: dict[str, str]) -> Found:
    return [((*key[:axis], labels.get(key[axis], key[axis]), *key[axis + 1 :]), cell) for key, cell in found]
