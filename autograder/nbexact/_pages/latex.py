"""LaTeX as people write it in Jupyter, rewritten as the LaTeX that math-core reads.

Macros are expanded here, under a limit: math-core's own expansion can double a formula a thousand times.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

#: A formula that is longer, or that its macros make longer, is shown as its source.
MAX_CHARACTERS = 20_000
#: So is one with more commands or deeper braces: math-core recurses, and its stack is not checked.
MAX_COMMANDS, MAX_DEPTH = 1500, 60
#: Later macros and labels of a notebook are ignored.
MAX_NAMES = 500

_TOKEN = re.compile(r"%[^\n]*|\\[a-zA-Z]+|\\.|#\d|.", re.DOTALL)
DEFINING = re.compile(r"\\((re)?newcommand|providecommand|DeclareMathOperator|g?def|let)(?![a-zA-Z])")
_TEXTS = {r"\text", r"\textrm", r"\textbf", r"\textit", r"\textsf", r"\texttt", r"\mbox", r"\hbox"}
_NUMBERED = "equation|align|eqnarray|gather|multline"
_LABEL, _TAG = re.compile(r"\\label\s*\{([^{}]*)\}"), re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
_REWRITES = (
    (r"\\\\\*?\[ *-?[\d.]+ *(pt|em|ex|mm|cm|in) *\]|\\(cr|newline)(?![a-zA-Z])", r"\\\\"),
    # Jupyter numbers no equation by itself.
    (rf"\\(begin|end)\{{({_NUMBERED})\}}", r"\\\1{\2*}"),
    (r"\\begin\{eqnarray\*\}", r"\\begin{darray}{rcl}"),
    (r"\\end\{eqnarray\*\}", r"\\end{darray}"),
    (r"\\(begin|end)\{split\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{smallmatrix\}", r"\\\1{matrix}"),
    (r"\\(nonumber|notag|tiny|small|normalsize|large|Large|LARGE|huge|Huge)(?![a-zA-Z])", " "),
)


class Unsupported(Exception):
    """The formula is to be shown as its source."""


@dataclass(frozen=True)
class Macro:
    arguments: int
    body: str
    #: The first argument, unless it is given in square brackets.
    default: str | None = None


_BUILT_IN = {
    r"\cancelto": Macro(2, r"\overset{#1}{\cancel{#2}}"),
    r"\pmb": Macro(1, r"\boldsymbol{#1}"),
    r"\require": Macro(1, ""),
    r"\substack": Macro(1, r"\begin{subarray}{c}#1\end{subarray}"),
}


@dataclass
class Scope:
    """What a notebook's formulas have defined. Reading a formula adds its macros."""

    macros: dict[str, Macro] = field(default_factory=dict)
    #: The tag of each labelled equation.
    labels: dict[str, str] = field(default_factory=dict)


def labels_of(formulas: Iterable[str]) -> dict[str, str]:
    """An equation with a label and no tag is numbered, so that a reference has something to show."""
    labels: dict[str, str] = {}
    count = 0
    for row in (row for formula in formulas for row in _rows(formula)):
        if (label := _LABEL.search(row)) and len(labels) < MAX_NAMES:
            tag = _TAG.search(row)
            count += not tag
            labels[label[1]] = tag[1] if tag else str(count)
    return labels


def _rows(latex: str) -> list[str]:
    """The pieces that can each have a tag."""
    return re.split(r"(?<=\\\\)", latex) if re.search(r"\\begin\{(align|gather)\*?\}", latex) else [latex]


def standard(latex: str, scope: Scope) -> str:
    if len(latex) > MAX_CHARACTERS:
        raise Unsupported
    latex = _expanded(latex, scope)
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    latex = _with_references(latex, scope.labels or labels_of([latex]))
    depth, rows, broken = 0, 0, False
    tokens = _TOKEN.findall(latex)
    for token in tokens:
        depth += (token == "{") - (token == "}")
        rows += (token == r"\begin") - (token == r"\end")
        broken |= token == "\\\\" and not rows
        if depth > MAX_DEPTH:
            raise Unsupported
    if sum(token[0] == "\\" and token != "\\\\" for token in tokens) > MAX_COMMANDS:
        raise Unsupported
    if broken and depth == 0:
        latex = rf"\begin{{gathered}}{latex}\end{{gathered}}"
    if r"\tag" in tokens and not re.search(rf"\\begin\{{({_NUMBERED})\*", latex):
        latex = rf"\begin{{equation*}}{latex}\end{{equation*}}"
    return latex


def _with_references(latex: str, labels: dict[str, str]) -> str:
    def tag(label: str) -> str:
        if label not in labels:
            raise Unsupported
        return labels[label]

    def tagged(row: str) -> str:
        return _LABEL.sub(lambda label: " " if _TAG.search(row) else rf"\tag{{{tag(label[1])}}}", row)

    latex = "".join(map(tagged, _rows(latex)))
    latex = re.sub(r"\\eqref\s*\{([^{}]*)\}", lambda found: rf"\text{{({tag(found[1])})}}", latex)
    return re.sub(r"\\ref\s*\{([^{}]*)\}", lambda found: rf"\text{{{tag(found[1])}}}", latex)


class _Tokens:
    """What is left to read of a formula. All that is ever put there counts against one limit."""

    def __init__(self, latex: str) -> None:
        self.left: list[str] = []
        self._room = 2 * MAX_CHARACTERS
        self.push(_TOKEN.findall(latex))

    def push(self, tokens: list[str]) -> None:
        self._room -= sum(map(len, tokens)) + 1
        if self._room < 0:
            raise Unsupported
        self.left += (token for token in reversed(tokens) if token[0] != "%")

    def peek(self) -> str:
        while self.left and self.left[-1].isspace():
            self.left.pop()
        return self.left[-1] if self.left else ""

    def take(self, token: str) -> bool:
        return self.peek() == token and bool(self.left.pop())

    def argument(self) -> list[str]:
        if not self.peek():
            raise Unsupported
        return self._until("}") if self.take("{") else [self.left.pop()]

    def option(self) -> str | None:
        return _joined(self._until("]")) if self.take("[") else None

    def _until(self, closing: str) -> list[str]:
        found: list[str] = []
        depth = 0
        while self.left:
            token = self.left.pop()
            if token == closing and not depth:
                return found
            depth += (token == "{") - (token == "}")
            found.append(token)
        raise Unsupported


def _joined(tokens: list[str]) -> str:
    """A space keeps a command's name from running into the letter after it."""
    return "".join(
        f"{token} " if token[0] == "\\" and token[-1].isalpha() and after.isalpha() else token
        for token, after in zip(tokens, [*tokens[1:], ""], strict=False)
    )


def _expanded(latex: str, scope: Scope) -> str:
    tokens, read = _Tokens(latex), []
    while tokens.left:
        token = tokens.left.pop()
        if token[0] != "\\":
            read.append(token)
        elif DEFINING.fullmatch(token):
            name, defined = _definition(token, tokens, scope)
            if len(scope.macros) < MAX_NAMES and not (token == r"\providecommand" and name in scope.macros):
                scope.macros[name] = defined
        elif macro := scope.macros.get(token) or _BUILT_IN.get(token):
            _apply(macro, tokens)
        elif token in _TEXTS:
            command = r"\text" if token.endswith("box") else token
            tokens.push(_text(command, tokens.argument()))
        else:
            read.append(token)
    return _joined(read)


def _text(command: str, content: list[str]) -> list[str]:
    """With any `$maths$` outside it. A space after the command marks it as read."""
    opening, inside = [f"{command} ", "{"], False
    tokens = ["{", *opening]
    for token in content:
        if token in ("$", r"\(", r"\)"):
            inside = not inside
            tokens += ["}", "{"] if inside else ["}", *opening]
        else:
            # math-core would drop a space after an escaped character.
            tokens += [token, "{", "}"] if token[0] == "\\" and token[-1] in "&%_#$" else [token]
    return [*tokens, "}", "}"]


def _apply(macro: Macro, tokens: _Tokens) -> None:
    given = []
    if macro.default is not None:
        option = tokens.option()
        given.append(_TOKEN.findall(macro.default if option is None else option))
    given += [tokens.argument() for _ in range(macro.arguments - len(given))]
    values = {f"#{number}": value for number, value in enumerate(given, 1)}
    tokens.push([])
    for token in reversed(_TOKEN.findall(macro.body)):
        tokens.push(values.get(token, [token]))


def _definition(command: str, tokens: _Tokens, scope: Scope) -> tuple[str, Macro]:
    star = "*" * tokens.take("*")
    name = "".join(tokens.argument()).strip()
    if command == r"\DeclareMathOperator":
        return name, Macro(0, rf"\operatorname{star}{{{_joined(tokens.argument())}}}")
    if command == r"\let":
        tokens.take("=")
        meant = _joined(tokens.argument())
        return name, scope.macros.get(meant) or Macro(0, meant)
    count, default = 0, None
    if command.endswith("def"):
        while tokens.take(f"#{count + 1}"):
            count += 1
        if tokens.peek() != "{":
            raise Unsupported
    elif (option := tokens.option()) is not None:
        if not re.fullmatch(r" *[0-9] *", option):
            raise Unsupported
        count, default = int(option), tokens.option()
    return name, Macro(count, _joined(tokens.argument()), default)
