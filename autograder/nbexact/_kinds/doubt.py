"""The rule of doubt, which every kind is marked by.

A kind reads an answer in one way, the plainest, and only that reading earns marks. It lists the answer's
other readings, ordinary or far-fetched. If one of them would earn more, a person decides. A person also
reads typed text that the kind cannot, unless the text is a placeholder.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from nbexact._answers.tree import COLLECTIONS
from nbexact._catalogue import Text, say, section
from nbexact._kinds.verdict import AnswerDoubt, Cause, Outcome, Verdict

#: The keys of the refusals that come once the text has been read, and found to hold no answer to the part.
_UNDERSTOOD = re.compile(
    r"limit_\w+|sizes_\w+|garbled|too_large|not_real|not_finite|gap|empty"
    r"|quoted|substitute|unworked|vector_length|matrix_shape|array_shape|want_single|want_one_key"
)


class Reading(NamedTuple):
    """Another way to take an answer."""

    #: The entry of the catalogue's `doubt` section that says which way. It does not depend on the variant.
    key: str
    #: What the kind's `compare` takes.
    value: Any


def in_doubt(key: str) -> Verdict:
    """The verdict on an answer that is right only if it is taken as the entry `doubt.<key>` says."""
    return Verdict(Outcome.REVIEW, 0.0, say(f"doubt.{key}"), AnswerDoubt(Cause.OTHER_READING, key))


def reconsidered(
    verdict: Verdict, node: Any, readings: Iterable[Reading], credit: Callable[[Any], float]
) -> Verdict:
    """The verdict on the plain reading of the captured `node`, once the rule of doubt is applied to it."""
    if verdict or verdict.outcome is Outcome.MISSING:
        return verdict
    for reading in readings:
        if credit(reading.value) > verdict.credit:
            return in_doubt(reading.key)
    if verdict.doubt is None or verdict.doubt.cause is not Cause.UNREADABLE:
        return verdict
    if _UNDERSTOOD.fullmatch(verdict.doubt.key) or all(map(_is_placeholder, typed_texts(node))):
        return replace(verdict, doubt=None)
    return verdict


def typed_texts(node: Any) -> Iterator[str]:
    """The texts in a captured answer, which may be malformed."""
    waiting = [node]
    while waiting:
        match waiting.pop():
            case ["text", str(text)]:
                yield text
            case [str(tag), list(items)] if tag in COLLECTIONS:
                waiting += reversed(items)
            case ["dict", _, inner] | ["labelled" | "array" | "quantity", inner, _]:
                waiting.append(inner)


def _is_placeholder(text: str) -> bool:
    """Whether the text is mere punctuation, or words such as `to do` and `I don't know`."""
    words = "".join(x for x in text.casefold() if unicodedata.category(x)[0] in "LNS" and x not in "<>`")
    return any(re.fullmatch(f"({pattern})?", words) for pattern in section("doubt")["placeholder"].values())


def heading(cause: str) -> Text:
    """The words for a group of cases in review, from their `AnswerDoubt` as text. Empty for other causes."""
    name, _, key = cause.partition(":")
    if name == Cause.PROGRAM:
        return section("programs").get(key, Text())
    return section("doubt").get(key if name == Cause.OTHER_READING else name, Text())


def retyped(node: Any, pattern: str, replacement: str) -> Any:
    """A checked answer with a pattern replaced in each of its texts."""
    match node:
        case ["text", text]:
            return ["text", re.sub(pattern, replacement, text)]
        case [tag, items] if tag in COLLECTIONS:
            return [tag, [retyped(item, pattern, replacement) for item in items]]
        case ["dict", plain, inner]:
            return ["dict", plain, retyped(inner, pattern, replacement)]
        case ["labelled" | "array" | "quantity" as tag, inner, note]:
            return [tag, retyped(inner, pattern, replacement), note]
    return node
