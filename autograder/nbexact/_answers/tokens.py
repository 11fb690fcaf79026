"""Splits normalised maths into tokens, and each word into the names that exist."""

import re
from collections.abc import Iterable

from nbexact._answers.functions import COMPLEX_NAMES, FUNCTION_NAMES, SHORT_NAMES
from nbexact._answers.spelling import GREEK, plain_name
from nbexact._answers.tree import Rejected

#: A sort ("number", "name", "constant", "function" or "sign"), its text, and whether a space came before it.
Token = tuple[str, str, bool]
_Piece = tuple[str, str]

_TOKEN = re.compile(
    r"(\s*)\\?(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([^\W\d_]\w*)"
    r"|(<=|>=|!=|[-+±*/^()\[\]{},;|<>=&!%°√∠])|(\S))"
)
_WORDS = {
    **{spelling: ("function", name) for spelling, name in FUNCTION_NAMES.items()},
    **{name: ("constant", name) for name in ("pi", "e", "oo", "True")},
    **{"Pi": ("constant", "pi"), "E": ("constant", "e"), "and": ("sign", "&"), "or": ("sign", "or")},
}
_LAST_WORDS = {
    **{spelling: ("function", name) for spelling, name in SHORT_NAMES.items()},
    **{"et": ("sign", "&"), "ou": ("sign", "or"), "inf": ("constant", "oo"), "infinity": ("constant", "oo")},
}
_IMAGINARY = {**dict.fromkeys("ijI", ("constant", "i")), "cis": ("function", "cis")}
#: A free constant that may touch what it multiplies.
_CONSTANT = re.compile(rf"(?:{GREEK}|[^\W\d])\d*")


class Vocabulary:
    """The variables, where None lets any word be one, and the letters that stand for the student's data.

    With `free`, any other name is a constant, such as that of an antiderivative.
    """

    #: Whether sums and products of numbers are left as they are written. Each number is then wrapped.
    as_written = False

    def __init__(
        self,
        names: "Iterable[str] | None",
        letters: Iterable[str] = (),
        complex: bool = False,
        free: bool = False,
    ) -> None:
        self.complex, self.free = complex, free
        self.names = None if names is None else {plain_name(name): name for name in names}
        self.own = {**_WORDS, **(_IMAGINARY if complex else {})}
        self.own |= {plain: ("name", name) for plain, name in (self.names or {}).items()}
        self.letters = {letter: ("name", letter) for letter in letters}

    def pieces(self, word: str, called: bool = False) -> "list[_Piece] | None":
        """`xy` is x times y and `sinx` is the sine of x, when those are the names that exist."""
        plain = word.replace("_", "")
        if self.complex and called and plain not in self.own and plain.lower() in COMPLEX_NAMES:
            return [("function", COMPLEX_NAMES[plain.lower()])]
        if self.free and re.fullmatch(r"(?i:cs?te|const(ante?)?)\d*", plain):
            return [("name", plain)]
        if plain not in self.own and plain.lower() in FUNCTION_NAMES and not (self.free and plain[0] == "A"):
            plain = plain.lower()
        if plain in self.letters and self.own.get(plain, ("",))[0] in ("", "constant"):
            return [self.letters[plain]]
        if self.names is None:
            return [self.own.get(plain, ("name", word))]
        last = _LAST_WORDS.get(plain)
        return (
            _split(plain, self.own, "_" not in word)
            or ([last] if last and last[0] == "sign" else None)
            or (_split(plain, {**self.letters, **self.own}, "_" not in word) if self.letters else None)
            or (self.with_constant(plain) if self.free else None)
            or ([last] if last and (called or last[0] != "function" or plain[1:] == "h") else None)
        )

    def with_constant(self, word: str) -> "list[_Piece] | None":
        """`C1`, `Axe` in Axe^x, or `xB`."""
        for start in range(min(len(word), 60)):
            if (found := _CONSTANT.match(word, start)) and found[0] not in _IMAGINARY:
                before, after = (_split(rest, self.own, True) for rest in (word[:start], word[found.end() :]))
                if before is not None and after is not None:
                    return [*before, ("name", found[0]), *after]
        return None

    def unknown(self, word: str) -> Rejected:
        if word in ("i", "j", "I") and (self.free or not self.names):
            return Rejected("complex")
        if self.names:
            return Rejected("unknown_name", found=word[:40], names=", ".join(self.names.values()))
        return Rejected("word", found=word[:40])


def _split(word: str, known: dict[str, _Piece], with_numbers: bool) -> "list[_Piece] | None":
    splits: dict[int, list[_Piece]] = {0: []}
    for start in range(len(word)) if len(word) <= 60 else ():
        for end in range(start + 1, len(word) + 1) if start in splits else ():
            piece = known.get(word[start:end])
            last = splits[start][-1] if start and with_numbers else ("", "")
            if (
                (last[0] == "function" or last == ("constant", "i"))
                and word[start:end].isdecimal()
                and not word[end : end + 1].isdecimal()
            ):
                piece = ("number", word[start:end])
            if piece and (piece[0] != "sign" or end - start == len(word)):
                split = [*splits[start], piece]
                splits[end] = min(splits.get(end, split), split, key=len)
    return splits.get(len(word))


def tokenise(text: str, vocabulary: Vocabulary) -> list[Token]:
    # The base of a logarithm goes in braces, and so does that of `log3(9)`. In `log2/log3` there is none.
    text = re.sub(r"log_(\d+(?:\.\d+)?|[a-zA-Z](?![a-zA-Z]))|log(\d+)(?=\()", r"log_{\1\2}", text)
    text = re.sub(r"(?:(?<=[a-z]{2})|(?<=[ij]))(?=\d+\.\d)", r"\\", text)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        space, number, word, sign, other = match.groups()
        if other:
            raise Rejected("character", found=other)
        if word:
            pieces = _word(word, vocabulary, text, match.end())
        else:
            pieces = [("number", number) if number else ("function" if sign == "√" else "sign", sign)]
        tokens += [(sort, piece, bool(space) and not i) for i, (sort, piece) in enumerate(pieces)]
    return tokens


def _word(word: str, vocabulary: Vocabulary, text: str, end: int) -> list[_Piece]:
    pieces = vocabulary.pieces(word, called=text[end : end + 9].lstrip().startswith("("))
    # A longer name is a constant too, unless it is a word of a sentence or an unknown function.
    if (
        not pieces
        and vocabulary.free
        and word[0] not in "ijI"
        and not re.match(r" *[(\w]", text[end : end + 9])
    ):
        pieces = [("name", word.replace("_", "")[:40])]
    if not pieces or ("log_" in word and not word.endswith("log_")):
        raise vocabulary.unknown(word)
    # By hand, `asin x` may well be a times the sine. What Python prints has its stars.
    inverse = re.match(r"a(sin|cos|tan|sec|csc|cot)", word)
    factor = "a" in (vocabulary.names or ()) or (
        vocabulary.free and inverse and re.search(r"\bb(sin|cos)", text)
    )
    if inverse and factor and "*" not in text:
        raise Rejected("ambiguous_inverse", found=inverse[1])
    if re.search(r"log(2|10)[^\W\d]", word):
        raise Rejected("ambiguous_argument", found="log")
    return [*pieces, ("sign", "_")] if word.endswith("log_") else pieces
