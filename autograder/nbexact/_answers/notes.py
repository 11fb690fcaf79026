"""The notes that `capture` adds to some values: labels, units, and what a figure draws."""

from typing import Any

from nbexact._answers.tree import COLLECTIONS, Rejected


def is_noted(node: Any) -> bool:
    return (
        isinstance(node, list)
        and len(node) == 3
        and node[0] in ("labelled", "dict", "label", "quantity", "array", "figure")
    )


def parts_of_noted(node: Any) -> list[Any]:
    """The nodes within it, once its note is known to be well formed."""
    tag, inner, note = node
    if tag == "dict" and is_noted(note) and note[0] == "labelled":
        return [inner, note]
    if tag in ("label", "quantity", "array") and isinstance(note, str) and len(note) <= 200:
        return [inner]
    if tag == "figure" and isinstance(note, dict):  # Its own reader checks the rest.
        return [inner]
    if tag == "labelled" and isinstance(note, dict) and isinstance(inner, list) and inner[:1] == ["list"]:
        rows, columns = note.get("rows"), note.get("columns")
        if isinstance(rows, list) and isinstance(columns, list):
            labels: list[Any] = [note.get("levels"), *rows, *columns]
            if all(isinstance(each, list) and all(isinstance(x, str) for x in each) for each in labels):
                return [inner]
    raise Rejected("garbled")


def without_notes(node: Any, kept: Any = ()) -> Any:
    """A checked node with only the notes whose tags are `kept`."""
    if node[0] in COLLECTIONS:
        return [node[0], [without_notes(item, kept) for item in node[1]]]
    if not is_noted(node):
        return node
    inner = without_notes(node[1], kept)
    note = without_notes(node[2], kept) if node[0] == "dict" else node[2]
    return [node[0], inner, note] if node[0] in kept else inner
