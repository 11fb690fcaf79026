"""Choice: one or several of a list of options."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from nbexact._answers.reading import MAX_MENTIONS, Reader, checked
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.options import Labels, WithOptions, key_spellings, label_spellings, listed
from nbexact._kinds.verdict import CORRECT, WRONG, Outcome, Verdict


class ChoiceReader(Reader):
    #: The keys by their spellings, as `spelling` gives them, and by those of their labels.
    keys: dict[str, str]
    labels: Any = None
    labels_first = False
    several = True
    #: The words that may come before a key, and the full stop after it.
    lead = r"(?i)^ *(the |la )?(answer|option|choice|r[ée]ponse|choix)s?\b *(is|are|est)?[ :]*(?=\S)|\.$"

    @staticmethod
    def spelling(text: str) -> str:
        """The same for `L-BFGS`, `lbfgs` and `(l_bfgs)`."""
        text = text.casefold().strip()
        return re.sub(r"(?<=[^\W\d])[-_.]|[\s()\[\]{}'\"`]", "", text) or text

    def spellings(self) -> dict[str, str]:
        labels = self.labels or {}
        return {**self.keys, **labels} if self.labels_first else {**labels, **self.keys}

    def answer(self, node: Any) -> Value:
        chosen: set[str] = set()
        keys = self.spellings()
        for item in node[1] if node[0] in COLLECTIONS else [node]:
            if item[0] not in ("text", "number", "bool"):
                raise Rejected("want_key")
            text = re.sub(r"(/1|\.0)$" if item[0] == "number" else "^$", "", str(item[1]))
            pieces = [text if self.spelling(text) in keys else re.sub(self.lead, "", text)]
            for separator in (r"(?i)[,;]|\band\b|\bet\b", r"[\s&+/]", r"(?<=[^\W\d])(?=[^\W\d])"):
                pieces = [part for piece in pieces for part in self.split(piece, separator, keys)]
            spellings = set(map(self.spelling, pieces))
            if len(spellings) < len(pieces) or not spellings <= set(keys):
                raise Rejected("unknown_key", found=text[:40], keys=", ".join(self.keys.values()))
            chosen.update(keys[spelling] for spelling in spellings)
        if len(chosen) != 1 and not self.several:
            raise Rejected("want_one_key")
        return Value((len(chosen),), tuple(("key", key) for key in sorted(chosen)))

    def sightings(self, node: Any) -> list[Value]:
        """The keys amid the words of a sentence."""
        words = re.findall(r"\w[\w+-]*", node[1]) if checked(node)[0] == "text" else []
        known = self.spellings()
        keys = sorted({known[word] for word in map(self.spelling, words) if word in known})
        if len(keys) > MAX_MENTIONS and not self.several:
            return []
        choices = [keys] if self.several else [[key] for key in keys]
        return [Value((len(each),), tuple(("key", key) for key in each)) for each in choices if each]

    def split(self, text: str, separator: str, keys: dict[str, str]) -> list[str]:
        if self.spelling(text) in keys:
            return [text]
        return [part for part in re.split(separator, text) if part.strip(" ()[]{}")]


class Choice(WithOptions):
    """One option, or with `several` exactly the right ones.

    With `partial`, the credit is the share of the right options chosen, less the share of the wrong ones.

    `options` maps keys to labels, or lists labels whose keys are then a, b, c. A label is Markdown,
    a pair of English and French Markdown, or a dict of Markdown by language code. It may hold
    `{{fields}}`. With `shuffle`, each variant has the options in its own order.
    """

    def __init__(
        self, options: Labels, several: bool = False, *, partial: bool = False, shuffle: bool = False
    ) -> None:
        if partial and not several:
            raise ValueError("partial=True shares credit between options: give several=True too.")
        super().__init__(options, shuffle)
        key_spellings(self.options, ChoiceReader.spelling)
        self._several, self._partial = several, partial
        self.control = "checkbox" if several else "radio"

    def reader(self, target: Value | None) -> Reader:
        offered, spell = self.offered(), ChoiceReader.spelling
        return ChoiceReader(
            keys=key_spellings(offered, spell), labels=label_spellings(offered, spell), several=self._several
        )

    def _as_authored(self, value: Value) -> Value:
        return Value(value.shape, tuple(sorted(super()._as_authored(value).entries)))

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
        options = listed(self.offered())
        return Text.each(lambda code: f"{ask[code]}\n\n{options[code]}")

    def _keys(self, value: Value) -> list[str]:
        return [key for key in self.options if ("key", key) in value.entries]

    def in_words(self, value: Value) -> Text:
        return listed({self._shown[key]: self.options[key] for key in self._keys(value)})

    def argument(self, value: Value) -> Any:
        return frozenset(self._keys(value)) if self._several else self._keys(value)[0]

    def latex(self, value: Value, language: str) -> str:
        # The order must not depend on the variant, as the pages group answers by this text.
        keys = sorted(self._keys(value)) if self.is_dealt else self._keys(value)
        return r",\ ".join(self._option_latex(key, language) for key in keys) or r"\emptyset"

    def written(self, target: Value) -> object:
        keys = [self._shown[key] for key in self._keys(target)]
        return keys if self._several else keys[0]
