"""Splits matrix algebra into tokens, whether it looks like handwriting, LaTeX, numpy, R or MATLAB."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from nbexact._answers.spelling import normalise, plain_name
from nbexact._answers.tokens import Token
from nbexact._answers.tree import ELEMENTARY, Rejected

#: Functions that act on each entry.
ENTRYWISE = (*ELEMENTARY, "abs", "sign", "sigmoid", "relu", "sqrt", "log1p", "max", "min")
#: Each way to write a function's name.
_MATRIX_FUNCTIONS = {
    **{name: name for name in ENTRYWISE},
    **{name: name for name in ("transpose", "inv", "solve", "crossprod", "tcrossprod", "dot", "outer")},
    **{name: name for name in ("trace", "det", "diag", "norm", "norm1", "sum", "mean", "softmax")},
    **{name: name for name in ("eye", "ones", "zeros", "matmul", "hadamard", "frac", "Eq")},
    **{"ln": "log", "sgn": "sign", "maximum": "max", "minimum": "min", "pmax": "max", "pmin": "min"},
    **dict.fromkeys(["sigma", "expit", "plogis", "logistic", "sigmoide", "sigmoïde"], "sigmoid"),
    **{"inverse": "inv", "tr": "trace", "determinant": "det", "identity": "eye", "norme": "norm"},
    **{"inner": "dot", "multiply": "hadamard", "HadamardProduct": "hadamard", "ReLU": "relu"},
}
#: These come before `normalise`, which would merge signs that differ here.
_MATRIX_SIGNS = (
    (r"\b(?:(?:np|numpy|torch|scipy|sp|la|LA)\.)?linalg\.|\b(?:la|LA)\.", ""),
    (r"Lambda\((\w+), (\w+)\(\1\)\)\.", r"\2"),  # How sympy prints a function of each entry.
    (r"\\(?:bm|vec|textbf)(?=\{)", r"\\mathbf"),
    (r"%\*%", "@"),
    (r"\\cdot(?![a-z])|[·⋅∙]", "•"),
    (r"\\(?:odot|circ)(?![a-z])|[∘○]|(?<!\d)\.\*(?!\*)", "⊙"),
    (r"(?<!\d)\.(?=\*\*|[/^])", ""),
    (r"\\\||\\[lr]?Vert(?![a-z])|\|\||∥", "‖"),
    (r"\\langle(?![a-z])|[〈〈]", "⟨"),
    (r"\\rangle(?![a-z])|[〉〉]", "⟩"),
    (r"<([^<>=,]{1,200},[^<>=]{1,200})>", r"⟨\1⟩"),
    (r"⁻[ᵀᵗ]", "^(-1)'"),
    (r"\^?⊤|[ᵀ′]", "'"),
    (r"\{\}\^(?:t|\{t\})", "†"),
    (r"(?<![\d.])1_\{?(\w)\}?", r" ones(\1)"),
)
_TRANSPOSED = r"\^ *(?:[({{] *\\?{0}\\? *[)}}]|\\?{0})"
_MATRIX_TOKEN = re.compile(
    r"(\s*)\\?(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([^\W\d_]\w*)|_\\?(\d|F|oo)"
    r"|(<=|>=|[-+*/^()\[\]{},|<>=√@•⊙‖⟨⟩'†.])|(\S))"
)
_ALIASES = ("lambda", "lam", "lmbda", "lamb")
_OPTIMAL = r"\^ ?(?:\{(?:\*|\\star|\\ast)\}|\*|\\star|\\ast)|(?<=\w)\*(?= *=)|\u0302|_hat|\\(?:wide)?hat *"


def without_stars(text: str, names: Collection[str]) -> str:
    """The text without the star or the hat that an unknown takes on once it is the solution."""
    if re.search("hat|\u0302", unicodedata.normalize("NFD", " ".join(names))):
        return text
    return unicodedata.normalize("NFC", re.sub(_OPTIMAL, "", unicodedata.normalize("NFD", text)))


def matrix_spelling(text: str, names: Collection[str]) -> str:
    """Normalised text, with `'` after what is transposed, or `†` before it as is usual in France."""
    if re.search(r"[\w)'] ?\\(?:\(|[a-zA-Z](?![a-zA-Z]))| \\ ", text):  # MATLAB's A\b, which is no product.
        raise Rejected("character", found="\\")
    if "†" in text:  # A pseudo-inverse to some, and a transpose to others.
        raise Rejected("character", found="†")
    for pattern, replacement in _MATRIX_SIGNS:
        text = re.sub(pattern, replacement, text)
    text = normalise(text.replace("ᵗ", "†" if re.search(r"(?:^|[-+=(\s\d])ᵗ", text) else "'"))
    letter = "T" if "t" in names else r"(?:T|t(?!heta|au|r\b|race|an))"
    text = re.sub(r"\^ *(?:[({]-\\?T\\?[)}]|-T)", "^(-1)'", text)
    return re.sub(_TRANSPOSED.format(letter), "'", text)


class MatrixWords:
    """The names of a question, the sizes among them, and the letters that stand for the student's data."""

    def __init__(self, names: Iterable[str], sizes: Collection[str], letters: Iterable[str]) -> None:
        self.names, self.sizes = list(names), sizes
        own = {plain_name(name): ("name", name) for name in [*sizes, *self.names]}
        penalty = next((own[alias] for alias in _ALIASES if alias in own), None)
        self.known = {
            **{spelling: ("function", name) for spelling, name in _MATRIX_FUNCTIONS.items()},
            **{spelling.title(): ("function", name) for spelling, name in _MATRIX_FUNCTIONS.items()},
            **{"T": ("sign", "'"), "t": ("sign", "'"), "I": ("identity", "I"), "Id": ("identity", "I")},
            **{"e": ("constant", "e"), "pi": ("constant", "pi")},
            **{letter: ("letter", letter) for letter in letters if letter not in ("T", "I")},
            **(dict.fromkeys(_ALIASES, penalty) if penalty else {}),
            **own,
        }
        if "Sigma" not in own:  # A sum over the examples is no sigmoid.
            del self.known["Sigma"]

    def tokens(self, text: str) -> list[Token]:
        """Those of text that `matrix_spelling` has been through."""
        for size in self.sizes:
            # `In` may be I times n. `Id` is the identity in French, whatever its size.
            if size != "d" and re.search(rf"(?<!_)I{size}(?![a-z])", text):
                raise Rejected("identity_size", found=f"I{size}")
            text = re.sub(rf"Id?_{size}", f"(eye({size}))", text)
        tokens: list[Token] = []
        for match in _MATRIX_TOKEN.finditer(text):
            space, number, word, index, sign, other = match.groups()
            if other:
                raise Rejected("character", found=other)
            if word:
                called, method = (
                    text[match.end() : match.end() + 1] == "(",
                    tokens[-1:] == [("sign", ".", False)],
                )
                pieces = self.pieces(word, called, method)
            elif sign == "√":
                pieces = [("function", "sqrt")]
            else:
                pieces = [("number", number) if number else ("index", index) if index else ("sign", sign)]
            tokens += [(sort, piece, bool(space) and not i) for i, (sort, piece) in enumerate(pieces)]
        return tokens

    def pieces(self, word: str, called: bool, method: bool) -> list[tuple[str, str]]:
        """`XTXw` is four pieces. An underscore stays within a name, so `x_n` is not x times n."""
        if word == "t" and called and (method or self.known["t"][0] == "sign"):
            return [("function", "transpose")]
        splits: dict[int, list[tuple[str, str]]] = {0: []}
        for start in range(len(word)) if len(word) <= 60 else ():
            for end in range(start + 1, len(word) + 1) if start in splits else ():
                part = word[start:end]
                if part == part.strip("_") and (piece := self.known.get(part.replace("_", ""))):
                    split = [*splits[start], piece]
                    splits[end] = min(splits.get(end, split), split, key=len)
        if len(word) not in splits:
            raise Rejected("unknown_letter", found=word[:40], names=", ".join(self.names))
        return splits[len(word)]
