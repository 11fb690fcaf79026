"""Words: a short text, whatever its case, accents and spaces."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from nbexact._answers.reading import Reader
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say, section
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import CORRECT, WRONG, Verdict

#: Two spellings that share this much of their letters may be one word, mistyped.
NEAR = 0.75
#: Among what is `authored`: the text of a right answer, as it was typed.
_TYPED = ("typed",)
_ARTICLE = re.compile(rf"^(?:{'|'.join(section('everyday')['articles'].values())}) (?=\w{{3}})")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "’": "'", **dict.fromkeys("‐‑–—−", "-")})


class WordsReader(Reader):
    longest = 200

    def answer(self, node: Any) -> Value:
        while node[0] in COLLECTIONS and len(node[1]) == 1:
            node = node[1][0]
        return Value((1,), (("key", self.text(node)),))

    def text(self, node: Any) -> str:
        if node[0] not in ("text", "number", "bool"):
            raise Rejected("want_words")
        text = re.sub(r"(/1|\.0)$", "", node[1]) if node[0] == "number" else str(node[1])
        text = "".join(filter(str.isprintable, " ".join(text.split())))
        if len(text) > self.longest:
            raise Rejected("long_words", limit=self.longest)
        if not text.strip(" .…?"):
            raise Rejected("gap")
        return text


def words_of(text: str) -> list[str]:
    """Without case, accents, a leading article, or punctuation. The signs of `C++` and `-1.5` stay."""
    text = unicodedata.normalize("NFKD", text).casefold().translate(_LIGATURES)
    # The stroke of ≠ is a combining mark too.
    text = re.sub("[\u0300-\u0337\u0339-\u036f]", "", text)
    text = re.sub(r"(?<=[^\W\d])[-_.](?=[^\W\d])|['\"`“”«»$]|[.!?\s]+$", " ", text)
    return _ARTICLE.sub("", " ".join(text.split())).split()


def folded(text: str) -> str:
    """The same for texts that count as one."""
    return "".join(words_of(text)) or text


def typed_latex(text: str) -> str:
    """A student's words within maths. Signs that mean something to LaTeX or HTML take their wide forms."""
    return text_latex(text.translate({ord(sign): ord(sign) + 0xFEE0 for sign in '\\{}$^~<>%#&"'}))


def is_near(text: str, other: str) -> bool:
    """Whether one may be the other mistyped, abridged, in another order, or with more words around it."""
    few, many = sorted((words_of(text), words_of(other)), key=lambda words: len("".join(words)))
    short, long = "".join(few), "".join(many)
    if _is_alike(short, long) or (len(short) >= 3 and short in long):
        return True
    if len(many) > 1 and short == "".join(word[0] for word in many):
        return True
    many = re.findall(r"\w+", " ".join(many))
    return bool(few) and all(any(_is_alike(word, each) for each in many) for word in few)


def _is_alike(word: str, other: str) -> bool:
    return sorted(word) == sorted(other) or SequenceMatcher(None, word, other).ratio() >= NEAR


class Words(ValueKind):
    """A short text. The reference is a text, or a list of accepted ones. A near miss goes to a person."""

    by_entry = False

    def reader(self, target: Value | None) -> Reader:
        return WordsReader()

    def _read_reference(self, reference: object) -> Value:
        texts = sorted(reference, key=str) if isinstance(reference, set | frozenset) else reference
        if not isinstance(texts, list | tuple) or not texts:
            return super()._read_reference(reference)
        read = super()._read_reference
        return Value((len(texts),), tuple(read(text).entries[0] for text in texts))

    def _settle(self, value: Value, target: Value | None) -> Value:
        """Later references then get a right answer as its author spells it, and a wrong one in lower case."""
        if target is None:
            return value
        typed = value.entries[0][1]
        meant = target if self.accepts(value, target) else Value((1,), (("key", typed.lower()),))
        return Value(meant.shape, meant.entries, {_TYPED: typed})

    def accepts(self, value: Value, target: Value) -> bool:
        return folded(value.entries[0][1]) in (folded(text) for _, text in target.entries)

    def compare(self, value: Value, target: Value) -> Verdict:
        if self.accepts(value, target):
            return CORRECT
        near = any(is_near(value.entries[0][1], text) for _, text in target.entries)
        return in_doubt("near_words") if near else WRONG

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return say("everyday.ask_words")

    def argument(self, value: Value) -> Any:
        return value.entries[0][1]

    def latex(self, value: Value, language: str) -> str:
        return typed_latex(value.authored.get(_TYPED, value.entries[0][1]))

    def written(self, target: Value) -> object:
        return self.argument(target)
