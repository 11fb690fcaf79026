"""What the reader of a part's answers knows beyond its kind: the language, and the exercise's own letters."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from nbexact._answers.parsing import parse
from nbexact._answers.phrases import outside_brackets
from nbexact._answers.spelling import GREEK, normalise, plain_name
from nbexact._answers.tokens import Vocabulary
from nbexact._answers.tree import COLLECTIONS, Rejected, names_in
from nbexact._catalogue import NOTATION, Text
from nbexact._exercise.loader import Solved
from nbexact._kinds.kind import PHRASING

_SYMBOL = re.compile(rf"(?![eEiIj]$)(?:{GREEK}|[a-zA-Z])\d*")


@lru_cache(maxsize=1024)
def context(solved: Solved, name: str, language: str) -> dict[str, Any]:
    """The settings of `Reader.context` that are the same for every student. They go into the notebook."""
    part = solved.value_parts[name]
    letters = {k: v if part.part.letters else None for k, v in letters_of_data(solved).items()}
    # The student is told to put in their own answers to other parts, such as κ.
    letters = {
        plain: None for plain in map(plain_name, solved.value_parts) if _SYMBOL.fullmatch(plain)
    } | letters
    vocabulary = Vocabulary(getattr(part.kind.reader(None), "names", ()), letters)
    texts = (solved.statement, part.part.prompt) if part.part.letters else ()
    quoted = sorted({formula for text in texts for formula in _formulas(text, vocabulary)})
    return {**PHRASING, "decimal": NOTATION["decimal"][language], "letters": letters, "quoted": quoted}


@lru_cache(maxsize=256)
def letters_of_data(solved: Solved) -> dict[str, str]:
    """The parameters that students get, by each plain spelling of their letters."""
    given = [parameter for parameter in solved.parameters if parameter not in solved.hidden]
    letters = {plain_name(parameter): parameter for parameter in given}
    # What the statement calls a parameter comes before what Python calls another.
    letters |= {plain_name(solved.symbols[p]): p for p in given if p in solved.symbols}
    return {letter: parameter for letter, parameter in letters.items() if letter.isidentifier()}


def _formulas(text: Text, vocabulary: Vocabulary) -> Iterator[str]:
    """Each side of the text's maths that can be read and holds a parameter, but for one on its own."""
    for maths in re.findall(r"\$+([^$]+)\$+", "\n".join(text.values())):
        for side in outside_brackets(normalise(re.sub(r"\\q?quad", ";", maths)), r"[=≈<>;]+|, "):
            with suppress(Rejected):
                tree = parse(side := side.rstrip(".,"), vocabulary)
                if tree[0] not in ("name", *COLLECTIONS) and names_in(tree) & vocabulary.letters.keys():
                    yield side
