"""What the kinds with options share: their labels, and how each variant is dealt its own.

Values, references and mistakes always hold the author's keys. Only what a student reads and types holds
the keys that their variant shows.
"""

import copy
import hashlib
import re
import string
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, Self

from nbexact._answers.value import Value
from nbexact._catalogue import LANGUAGES, Text, say
from nbexact._kinds.doubt import Reading
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.printing import text_latex

Label = str | tuple[str, str] | Mapping[str, str]
Labels = Mapping[Any, Label] | Sequence[Label]
NUMBERS = tuple(str(n) for n in range(1, 101))
#: Keys that only count the places. In a shuffle they stay where they are, and other keys move.
_PLACES = (string.ascii_lowercase, string.ascii_uppercase, NUMBERS)


class WithOptions(ValueKind):
    by_entry = False
    #: Whether this is one variant's copy, from `dealt`.
    is_dealt = False

    def __init__(self, options: Labels, shuffle: bool) -> None:
        self.options = keyed(options, "options", string.ascii_lowercase)
        if len(self.options) < 2:
            raise ValueError(f"a {type(self).__name__} needs at least two options.")
        self.shuffled = shuffle
        #: By the author's key, the one that the student sees.
        self._shown = {key: key for key in self.options}

    def labels(self) -> dict[str, Text]:
        """All its texts, each under a name that a release freezes it by."""
        return dict(self.options)

    def dealt(self, fill: Callable[[Text], Text], seed: str) -> Self:
        """A variant's copy, with its fields filled. If it is shuffled, the seed gives the order."""
        kind, keys = copy.copy(self), list(self.options)
        order = keys
        if self.shuffled:
            # Marks depend on this order, so it must be the same in every release of nbexact and of Python.
            order = sorted(keys, key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
        if any(keys == list(places[: len(keys)]) for places in _PLACES):
            kind._shown = dict(zip(order, keys, strict=True))
        kind.options = {key: fill(self.options[key]) for key in order}
        kind.is_dealt = True
        require_distinct(kind.options)
        return kind

    def offered(self) -> dict[str, Text]:
        """The labels, by the keys that the student sees."""
        return {self._shown[key]: label for key, label in self.options.items()}

    @abstractmethod
    def in_words(self, value: Value) -> Text:
        """The value as a Markdown list of labels."""

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        """A text may be one option's key and another's label, as `b` is among the options $b$ and $a$."""
        reader = self._reader(target)
        if value is None:
            yield from (Reading("among_others", self._as_authored(each)) for each in reader.sightings(node))
        yield Reading("key_or_label", self._as_authored(reader.but(labels_first=True).read(node)))

    def read_node(self, node: Any, target: Value | None) -> Value:
        return self._as_authored(super().read_node(node, target))

    def _as_authored(self, value: Value) -> Value:
        keys = {shown: key for key, shown in self._shown.items()}
        return Value(value.shape, tuple(("key", keys.get(key, key)) for _, key in value.entries))

    def _option_latex(self, key: str, language: str) -> str:
        """A key means nothing to other readers where each variant has its own options."""
        if self.is_dealt and key in self.options:
            return _label_latex(self.options[key][language]) or text_latex(key)
        return text_latex(key)


def keyed(labels: Labels, what: str, default_keys: Sequence[str]) -> dict[str, Text]:
    if isinstance(labels, str) or not isinstance(labels, Mapping | Sequence):
        raise TypeError(f'{what} must be a list of labels, or a dict such as {{"qr": "QR factorisation"}}.')
    if not isinstance(labels, Mapping):
        if len(labels) > len(default_keys):
            names = "letters" if default_keys[0] == "a" else f"{len(default_keys)} numbers"
            raise ValueError(f"there are more {what} than {names}: give a dict from keys to labels.")
        labels = dict(zip(default_keys, labels, strict=False))
    for key in labels:
        if not isinstance(key, str) or not re.fullmatch(r"\w([\w .+-]*[\w+])?", key):
            raise ValueError(f"the key {key!r} must be text made of letters, digits, spaces and _ . + -")
    return {key: _label(label) for key, label in labels.items()}


def require_distinct(labels: Mapping[str, Text]) -> None:
    """Where two labels read alike, a student who is right may pick the one that earns nothing."""
    for code in LANGUAGES:
        first: dict[str, str] = {}
        for key, label in labels.items():
            if (other := first.setdefault(re.sub(r"[\s$]", "", label[code]), key)) != key:
                raise ValueError(
                    f"{' and '.join(sorted([other, key]))} both read “{label[code]}”: make them differ."
                )


def key_spellings(keys: Collection[str], spell: Callable[[str], str]) -> dict[str, str]:
    spellings = {spell(key): key for key in keys}
    if len(spellings) < len(keys):
        raise ValueError("two keys differ only by case or punctuation: rename one.")
    return spellings


def label_spellings(labels: Mapping[str, Text], spell: Callable[[str], str]) -> dict[str, str]:
    """A student may copy a label instead of its key, where no other label is spelt alike."""
    found: dict[str, set[str]] = {}
    for key, label in labels.items():
        for code in LANGUAGES:
            found.setdefault(spell(label[code]), set()).add(key)
            found.setdefault(spell(label[code].replace("$", "")), set()).add(key)
    return {spelling: min(keys) for spelling, keys in found.items() if spelling and len(keys) == 1}


def listed(labels: Mapping[str, Text]) -> Text:
    """As a Markdown list."""
    lines = [say("kinds.option", key=key, label=label) for key, label in labels.items()]
    return Text.each(lambda code: "\n".join(line[code] for line in lines))


def _label_latex(markdown: str) -> str:
    """Its maths as it is, and its words as text."""
    pieces = re.split(r"(?<!\\)\$+(.+?)(?<!\\)\$+", " ".join(markdown.split()))
    # `text_latex` drops the signs that are special to LaTeX, so their full-width forms stand for them.
    signs = {ord(sign): ord(sign) + 0xFEE0 for sign in "{}$^~<>"} | {ord("`"): None}
    return "".join(
        f"{{{piece}}}" if place % 2 else text_latex(piece.translate(signs))
        for place, piece in enumerate(pieces)
    )


def _label(label: Any) -> Text:
    match label:
        case str():
            return Text.each(lambda _: label)
        case [str(english), str(french)]:
            return Text(en=english, fr=french)
        case {**texts} if texts and all(k in LANGUAGES and isinstance(v, str) for k, v in texts.items()):
            return Text(label)
    raise TypeError(
        f"the label {label!r} must be text, a pair of English and French text, or a dict by language code."
    )
