"""Takes apart what one call returned, in the check cell and in the grader alike."""

from typing import Any

from nbexact._answers.notes import is_noted
from nbexact._answers.tree import COLLECTIONS


def results_in_order(node: Any) -> "list[Any] | None":
    """The items of a checked tuple, list or dict."""
    if node[0] == "dict":
        node = node[2]
    if is_noted(node):
        node = node[1]
    return node[1] if node[0] in ("tuple", "list") else None


def results_by_name(node: Any) -> dict[str, Any]:
    """The items of a checked dict, Series or named list. Anything else has none."""
    labelled = node[2] if node[0] == "dict" else node
    if labelled[0] != "labelled" or labelled[2]["columns"]:
        return {}
    return dict(zip(map(" ".join, labelled[2]["rows"]), labelled[1][1]))  # noqa: B905


def booleans_as_numbers(node: Any) -> Any:
    """A checked node with 1 for true and 0 for false, which is how programs use them."""
    if node[0] == "bool":
        return ["number", f"{int(node[1])}/1"]
    if node[0] in COLLECTIONS:
        return [node[0], list(map(booleans_as_numbers, node[1]))]
    if is_noted(node):
        return [node[0], booleans_as_numbers(node[1]), node[2]]
    return node
