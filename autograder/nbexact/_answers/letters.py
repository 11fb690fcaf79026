"""Puts the student's own numbers in place of the exercise's letters, as in (L - mu)/(L + mu)."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from nbexact._answers.estimate import look_alike
from nbexact._answers.spelling import GREEK
from nbexact._answers.tree import (
    COLLECTIONS,
    CONDITIONS,
    EXACT,
    Rejected,
    Tree,
    literal,
    names_in,
    nodes,
    replaced,
)


def letters_of(letters: Mapping[str, Any], data: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The number that each letter stands for, or None. The part's own variables come first."""
    values = {letter: data.get(name) for letter, name in letters.items() if letter not in names}
    return {
        letter: ("number", literal(repr(x))[1], EXACT) if type(x) in (int, float) else None
        for letter, x in values.items()
    }


def not_constants(letters: Mapping[str, Any], tree: Tree, free: str) -> dict[str, Any]:
    """A general solution is linear in its constants, so in a cos(ωx) only ω can be one of the data."""
    inner = [node for node in nodes(tree) if node[0] not in ("add", "mul", "name", *COLLECTIONS)]
    possible = names_in(("list", *inner)) if free == "constants" else letters
    return {letter: value for letter, value in letters.items() if value and letter in possible}


def is_count(text: str, letters: Collection[str]) -> bool:
    """Whether its only letters follow a number and a space, as a unit does, in no sum or product."""
    rest = re.sub(rf"(?<=\d) +(?!(?:{GREEK})\b)[^\W\d_]+\b(?! *[*^(])", "", text)
    words = set(re.findall(r"[^\W\d]\w*", rest.rpartition("=")[2].replace("_", "")))
    return rest != text and not (words & set(letters) or re.search(r"[\d)] *[-+]", rest))


def with_data(tree: Tree, letters: Mapping[str, Any], quoted: list[Tree]) -> Tree:
    """A formula that the question itself gives is refused, as working it out is all that is left to do."""
    used = sorted(names_in(tree) & set(letters))
    for letter in used:
        if letters[letter] is None:
            raise Rejected("substitute", found=letter)
    for side in _sides(tree) if used else ():
        # With variables left in it, an equal formula may well be the work asked for, such as an expansion.
        same = _written_alike if names_in(side) - set(used) else look_alike
        if names_in(side) & set(used) and any(same(side, formula) for formula in quoted):
            raise Rejected("quoted")
    return replaced(tree, letters) if used else tree


def _written_alike(a: Tree, b: Tree) -> bool:
    return sorted(node[0] for node in nodes(a)) == sorted(node[0] for node in nodes(b)) and look_alike(a, b)


def _sides(tree: Tree) -> Iterator[Tree]:
    if tree[0] in COLLECTIONS or tree[0] in CONDITIONS:
        for arg in tree[1:]:
            yield from _sides(arg)
    else:
        yield tree
