"""Match: an option for each of several items."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from nbexact._answers.reading import Reader
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.options import (
    NUMBERS,
    Labels,
    WithOptions,
    key_spellings,
    keyed,
    label_spellings,
    listed,
    require_distinct,
)
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import CORRECT, WRONG, Outcome, Verdict


class MatchReader(Reader):
    """Gives an option's key for each item, in the order of the items."""

    notes = ("dict", "labelled")
    #: The key of an item that is left out.
    blank = "?"
    #: By each accepted spelling, the key of an item or of an option. `items` is in the question's order.
    items: dict[str, str]
    keys: dict[str, str]
    item_labels: Any = None
    labels: Any = None
    labels_first = False
    #: The words that may join an item to its option, or one pair to the next.
    joints = "and|et|is|est|to|with|avec|goes|va|à|item|option"
    #: No spelling has more words than this.
    longest = 30

    @staticmethod
    def words(text: str) -> list[str]:
        """A sign in front of a number belongs to it, unless it joins that number to a word."""
        return re.findall(r"[^\W\d_]+|(?:(?<![\w)])-)?\d+(?:\.\d+)?|[+?]", text.casefold())

    @classmethod
    def spelling(cls, text: str) -> str:
        return "".join(cls.words(text))

    def answer(self, node: Any) -> Value:
        items, options = {**(self.item_labels or {}), **self.items}, {**(self.labels or {}), **self.keys}
        options.update(self.labels if self.labels_first else {})
        items.update(self.item_labels if self.labels_first else {})
        options[self.blank] = self.blank
        texts, known = self.texts(node), {*items, *options}
        names = [name for text in texts for name in self.named_in(text, known)]
        order = list(self.items.values())
        if set(names) <= {self.blank}:
            raise Rejected("missing")
        has_keys = node[0] in ("dict", "set") or (node[0] == "labelled" and node[2]["rows"])
        paired = has_keys or re.search("[:=→>]", "".join(texts))
        if len(names) == len(order) and not paired and set(names) <= set(options):
            return Value((len(order),), tuple(("key", options[name]) for name in names))
        for firsts, seconds in ((names[::2], names[1::2]), (names[1::2], names[::2])):
            if len(names) % 2 == 0 and set(firsts) <= set(items) and set(seconds) <= set(options):
                pairs = {(items[item], options[seconds[place]]) for place, item in enumerate(firsts)}
                chosen = dict(pairs)
                if len(chosen) < len(pairs):
                    raise Rejected("match_twice")
                if set(chosen.values()) == {self.blank}:
                    raise Rejected("missing")
                return Value((len(order),), tuple(("key", chosen.get(key, self.blank)) for key in order))
        raise Rejected("want_pairs", items=", ".join(order))

    def texts(self, node: Any) -> list[str]:
        """All that the answer holds, in order. A dict gives each of its keys before each value under it."""
        if node[0] == "dict":
            return self.texts(node[2])
        if node[0] == "labelled" and node[2]["rows"]:
            texts = []
            for row, cell in zip(node[2]["rows"], node[1][1]):  # noqa: B905
                for value in self.texts(cell):
                    texts += [" ".join(row), value]
            return texts
        if node[0] == "labelled":
            return self.texts(node[1])
        if node[0] in COLLECTIONS:
            return [text for item in node[1] for text in self.texts(item)]
        if node[0] == "missing" or (node[0] == "text" and not node[1].strip(" .…_")):
            return [self.blank]
        if node[0] not in ("text", "number", "bool"):
            raise Rejected("want_pairs", items=", ".join(self.items.values()))
        return [re.sub(r"(/1|\.0)$", "", node[1]) if node[0] == "number" else str(node[1])]

    def named_in(self, text: str, known: set[str]) -> list[str]:
        """The spellings of items and options in a text, each as long as it can be."""
        if not re.search("[,;\n]", text) and self.spelling(text) in known:
            return [self.spelling(text)]
        names = []
        for piece in re.split("[,;\n]", text):
            words, start = self.words(piece), 0
            while start < len(words):
                ends = range(min(len(words), start + self.longest), start, -1)
                end = next((end for end in ends if "".join(words[start:end]) in known), start + 1)
                name, start = "".join(words[start:end]), end
                if name in known:
                    names.append(name)
                elif len(name) == len(self.items) and set(name) <= set(self.keys) and len(words) == 1:
                    names += name  # As in `bac`.
                elif not re.fullmatch(self.joints, name):
                    keys = ", ".join([*self.items.values(), *self.keys.values()])
                    raise Rejected("unknown_name_in_pairs", found=name[:40], keys=keys)
        return names


class Match(WithOptions):
    """An option for each item. Each item earns its share, and an option may serve several or none.

    `items` and `options` are as the options of a `Choice`, but the keys of a list of items are 1, 2, 3.
    The reference is a dict from each item's key to an option's. With `shuffle`, each variant has the
    options in its own order.
    """

    control = "select"

    def __init__(self, items: Labels, options: Labels, *, shuffle: bool = False) -> None:
        super().__init__(options, shuffle)
        if isinstance(items, Mapping):
            items = {str(key) if isinstance(key, int) else key: label for key, label in items.items()}
        self.items = keyed(items, "items", NUMBERS)
        if not self.items:
            raise ValueError("a Match needs at least one item.")
        key_spellings(self.items, MatchReader.spelling)
        key_spellings(self.options, MatchReader.spelling)

    def labels(self) -> dict[str, Text]:
        return super().labels() | {f"#{key}": label for key, label in self.items.items()}

    def dealt(self, fill: Callable[[Text], Text], seed: str) -> Self:
        kind = super().dealt(fill, seed)
        kind.items = {key: fill(label) for key, label in self.items.items()}
        require_distinct(kind.items)
        return kind

    def reader(self, target: Value | None) -> Reader:
        spell, offered = MatchReader.spelling, self.offered()
        return MatchReader(
            items={spell(key): key for key in self.items},
            keys=key_spellings(offered, spell),
            item_labels=label_spellings(self.items, spell),
            labels=label_spellings(offered, spell),
        )

    def target(self, reference: object) -> Value:
        value = super().target(reference)
        if left_out := [item for item, key in self._pairs(value).items() if key not in self.options]:
            raise ValueError(
                f"the expected value does not suit Match: it gives item {left_out[0]} no option."
            )
        return value

    def compare(self, value: Value, target: Value) -> Verdict:
        right = sum(own == true for own, true in zip(value.entries, target.entries, strict=True))
        total = len(target.entries)
        if right in (0, total):
            return CORRECT if right else WRONG
        return Verdict(Outcome.PARTIAL, right / total, say("everyday.pairs_right", right=right, total=total))

    def advice(self, targets: list[Value]) -> str:
        in_order = tuple(("key", key) for key in self.options)[: len(self.items)]
        if not self.shuffled and all(target.entries == in_order for target in targets):
            return "has its options in the order of their items, which gives it away: add shuffle=True."
        return ""

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        example = ", ".join(f'"{key}": "…"' for key in self.items)
        in_r = ", ".join(f'"{key}" = "…"' for key in self.items)
        paragraphs = [
            say("everyday.ask_match"),
            say("everyday.items"),
            listed(self.items),
            say("everyday.options"),
            listed(self.offered()),
            say("everyday.give_pairs", example=example, in_r=in_r),
        ]
        return Text.each(lambda code: "\n\n".join(paragraph[code] for paragraph in paragraphs))

    def _pairs(self, value: Value) -> dict[str, str]:
        return {item: entry[1] for item, entry in zip(self.items, value.entries, strict=True)}

    def in_words(self, value: Value) -> Text:
        lines = [(self.items[item], self.options[key]) for item, key in self._pairs(value).items()]
        return Text.each(lambda code: "\n".join(f"- {item[code]} → {option[code]}" for item, option in lines))

    def argument(self, value: Value) -> Any:
        return {item: key if key in self.options else None for item, key in self._pairs(value).items()}

    def latex(self, value: Value, language: str) -> str:
        rows = (
            rf"{text_latex(item)} \to {self._option_latex(key, language)}"
            for item, key in self._pairs(value).items()
        )
        return r"\begin{array}{l}" + r" \\ ".join(rows) + r"\end{array}"

    def written(self, target: Value) -> object:
        return {item: self._shown.get(key, key) for item, key in self._pairs(target).items()}
