"""Choice: one or several of a list of options."""

import re
import string
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from nbexact._answers.reading import Reader, checked
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import LANGUAGES, Text, say
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import CORRECT, WRONG, Outcome, Verdict

Label = str | tuple[str, str] | Mapping[str, str]


class ChoiceReader(Reader):
    #: Each accepted spelling, as `spelling` gives it, with its key.
    keys: dict[str, str]
    several = True
    #: The words that may come before a key, and the full stop after it.
    lead = r"(?i)^ *(the |la )?(answer|option|choice|r[ée]ponse|choix)s?\b *(is|are|est)?[ :]*(?=\S)|\.$"

    @staticmethod
    def spelling(text: str) -> str:
        """The same for `L-BFGS`, `lbfgs` and `(l_bfgs)`."""
        text = text.casefold().strip()
        return re.sub(r"(?<=[^\W\d])[-_.]|[\s()\[\]{}'\"`]", "", text) or text

    def answer(self, node: Any) -> Value:
        chosen: set[str] = set()
        for item in node[1] if node[0] in COLLECTIONS else [node]:
            if item[0] not in ("text", "number", "bool"):
                raise Rejected("want_key")
            text = re.sub(r"(/1|\.0)$" if item[0] == "number" else "^$", "", str(item[1]))
            pieces = [text if self.spelling(text) in self.keys else re.sub(self.lead, "", text)]
            for separator in (r"(?i)[,;]|\band\b|\bet\b", r"[\s&+/]", r"(?<=[^\W\d])(?=[^\W\d])"):
                pieces = [part for piece in pieces for part in self.split(piece, separator)]
            spellings = set(map(self.spelling, pieces))
            if len(spellings) < len(pieces) or not spellings <= set(self.keys):
                known = ", ".join(dict.fromkeys(self.keys.values()))
                raise Rejected("unknown_key", found=text[:40], keys=known)
            chosen.update(self.keys[spelling] for spelling in spellings)
        if len(chosen) != 1 and not self.several:
            raise Rejected("want_one_key")
        return Value((len(chosen),), tuple(("key", key) for key in sorted(chosen)))

    def sightings(self, node: Any) -> list[Value]:
        """The keys amid the words of a sentence."""
        words = re.findall(r"\w[\w+-]*", node[1]) if checked(node)[0] == "text" else []
        keys = sorted({self.keys[word] for word in map(self.spelling, words) if word in self.keys})
        choices = [keys] if self.several else [[key] for key in keys]
        return [Value((len(each),), tuple(("key", key) for key in each)) for each in choices if each]

    def split(self, text: str, separator: str) -> list[str]:
        if self.spelling(text) in self.keys:
            return [text]
        return [part for part in re.split(separator, text) if part.strip(" ()[]{}")]


class Choice(ValueKind):
    """One option, or with `several` exactly the right ones.

    With `partial`, the credit is the share of the right options chosen, less the share of the wrong ones.

    `options` maps keys to labels, or lists labels whose keys are then a, b, c. A label is Markdown,
    a pair of English and French Markdown, or a dict of Markdown by language code.
    """

    by_entry = False

    def __init__(
        self, options: Mapping[str, Label] | Sequence[Label], several: bool = False, *, partial: bool = False
    ) -> None:
        if partial and not several:
            raise ValueError("partial=True shares credit between options: give several=True too.")
        if isinstance(options, str) or not isinstance(options, Mapping | Sequence):
            raise TypeError('options must be a list of labels, or a dict such as {"qr": "QR factorisation"}.')
        if not isinstance(options, Mapping):
            if len(options) > len(string.ascii_lowercase):
                raise ValueError("there are more options than letters: give a dict from keys to labels.")
            options = dict(zip(string.ascii_lowercase, options, strict=False))
        if len(options) < 2:
            raise ValueError("a Choice needs at least two options.")
        for key in options:
            if not isinstance(key, str) or not re.fullmatch(r"\w([\w .+-]*[\w+])?", key):
                raise ValueError(f"the key {key!r} must be text made of letters, digits, spaces and _ . + -")
        self.options = {key: _label(label) for key, label in options.items()}
        self._several, self._partial = several, partial
        self.control = "checkbox" if several else "radio"
        spell = ChoiceReader.spelling
        keys = {spell(key): key for key in options}
        if len(keys) < len(options):
            raise ValueError("two keys differ only by case or punctuation: rename one.")
        labels = [(spell(text[code]), key) for key, text in self.options.items() for code in LANGUAGES]
        # A student may copy the label instead of the key, where that leaves no doubt.
        self._spellings = keys | {
            spelling: key
            for spelling, key in labels
            if spelling not in keys and all(other == key for same, other in labels if same == spelling)
        }

    def reader(self, target: Value | None) -> Reader:
        return ChoiceReader(keys=self._spellings, several=self._several)

    def compare(self, value: Value, target: Value) -> Verdict:
        chosen, right = set(value.entries), set(target.entries)
        if chosen == right or not (self._partial and chosen & right):
            return CORRECT if chosen == right else WRONG
        wrong = len(self.options) - len(right)
        credit = Fraction(len(chosen & right), len(right)) - Fraction(len(chosen - right), wrong or 1)
        if credit <= 0:
            return WRONG
        fault = "missing" if chosen < right else "extra" if chosen > right else "mixed"
        return Verdict(Outcome.PARTIAL, float(credit), say(f"kinds.options_{fault}"))

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        ask = say("kinds.ask_several" if self._several else "kinds.ask_one")
        ask += say("kinds.ask_by_option") if self._partial else Text()
        lines = [say("kinds.option", key=key, label=label) for key, label in self.options.items()]
        return Text.each(lambda code: "\n".join([ask[code], "", *(line[code] for line in lines)]))

    def _keys(self, value: Value) -> list[str]:
        return [key for key in self.options if ("key", key) in value.entries]

    def argument(self, value: Value) -> Any:
        return frozenset(self._keys(value)) if self._several else self._keys(value)[0]

    def latex(self, value: Value, language: str) -> str:
        keys = [text_latex(key) for key in self._keys(value)]
        return r",\ ".join(keys) or r"\emptyset"

    def written(self, target: Value) -> object:
        return self._keys(target) if self._several else self._keys(target)[0]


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
