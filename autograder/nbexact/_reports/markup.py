"""Markdown, HTML, LaTeX and code from anyone, as inert HTML."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, String

from nbexact._reports.maths import mathml

#: Longer Markdown and code are shown as plain text: the parsers are not linear on all input.
MAX_CHARACTERS = 30_000
#: So is HTML with more tags.
MAX_TAGS = 20_000

_MATHML = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose "
    "msub msup msubsup munder mover munderover mtable mtr mtd"
)
_MATHML_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy fence form accent accentunder largeop "
    "movablelimits minsize maxsize lspace rspace linethickness columnalign"
)
_HTML = (
    "a b blockquote br caption center code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol "
    "p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul"
)
_REPEATED = re.compile(
    r"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*", re.IGNORECASE
)
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "src":
        return value if _IMAGE.match(value) else None
    if name == "href":
        return value if value.startswith(("https://", "http://", "mailto:")) else None
    return value


# No class, id or style gets through, so that nothing can pass for a part of the page, such as a mark.
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()}
    | {"mspace": {"width", "height"}, "a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | {tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    attribute_filter=_attribute,
    url_schemes={"https", "http", "mailto", "data"},
)


def clean(html: str) -> Markup:
    tags = html.count("<")
    # An HTML parser repeats an unclosed `<b x>` in each later block, and slows down with depth.
    if tags > MAX_TAGS or tags * sum(map(len, _REPEATED.findall(html))) > 1000 * MAX_TAGS:
        return Markup("<pre>{}…</pre>").format(re.sub(r"<[^<>]*>", " ", html)[:MAX_CHARACTERS])
    return Markup(_CLEANER.clean(html))


def _with_maths(parser: MarkdownIt) -> MarkdownIt:
    def formula(_: Any, tokens: Any, index: int, *__: Any) -> str:
        return mathml(
            tokens[index].content.strip(), "text" if tokens[index].type == "math_inline" else "block"
        )

    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    for token in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(token, formula)
    parser.add_render_rule("html_block", _html_block)
    return parser


def _html_block(_: Any, tokens: Any, index: int, *__: Any) -> str:
    """Jupyter typesets maths inside a `div` too."""

    def formula(match: re.Match[str]) -> str:
        return mathml(match[2], "text" if match[1] == "$" else "block")

    return re.sub(r"(\$\$?)([^$]+)\1", formula, tokens[index].content)


_MARKDOWN = _with_maths(MarkdownIt("commonmark").enable(["table", "strikethrough"]))
_COMMENTS = _with_maths(MarkdownIt("zero", {"breaks": True}).enable(["newline", "backticks"]))


def markdown(text: str, images: Mapping[str, str] = {}) -> Markup:
    """`images` gives the data URL of each of a cell's attachments."""
    if len(text) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    if not images:
        return _cleaned(text)
    unused = dict(images)
    return clean(
        re.sub(r'(?<=src=")attachment:([^"]*)', lambda m: unused.pop(unquote(m[1]), ""), _html(text))
    )


@lru_cache(maxsize=2048)
def _cleaned(text: str) -> Markup:
    return clean(_html(text))


def _html(text: str) -> str:
    # As in Jupyter, a line of a displayed formula that starts with a sign starts no list.
    text = re.sub(r"\$\$[^$]+\$\$", lambda formula: re.sub(r"\n *(?=[-+*=])", " ", formula[0]), text)
    return str(_MARKDOWN.render(text))


@lru_cache(maxsize=256)
def inline(text: str) -> Markup:
    return clean(_MARKDOWN.renderInline(text))


def comment(text: str) -> Markup:
    """The formgrader's box takes plain text with maths, so `*` and `<b>` stay as they were typed."""
    return clean(_COMMENTS.render(text))


@lru_cache(maxsize=8192)
def formula(latex: str) -> Markup:
    return clean(mathml(latex, "large")) if latex else Markup()


@lru_cache(maxsize=4096)
def code_lines(source: str) -> tuple[Markup, ...]:
    """Each line with Python's colours, which do little harm to another language."""
    if len(source) > MAX_CHARACTERS:
        return tuple(map(escape, source.split("\n")))
    classes = {Comment: "c", Keyword: "k", String: "s", Number: "n"}
    lines: list[list[str]] = [[]]
    for _, token, text in PythonLexer().get_tokens_unprocessed(source):
        name = next((name for family, name in classes.items() if token in family), None)
        for n, piece in enumerate(text.split("\n")):
            if n:
                lines.append([])
            lines[-1].append(f'<span class="{name}">{escape(piece)}</span>' if name else escape(piece))
    return tuple(Markup("".join(line)) for line in lines)
