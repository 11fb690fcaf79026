"""Markdown, HTML, LaTeX and code from anyone, as inert HTML."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from html import unescape
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, String

from nbexact._catalogue import say
from nbexact._pages.latex import DEFINING, Macro, Scope, labels_of
from nbexact._pages.maths import Style, mathml

#: Longer Markdown and code are shown as plain text: the parsers are not linear on all input.
MAX_CHARACTERS = 30_000
#: So is HTML with more tags.
MAX_TAGS = 20_000
#: The characters of all the images in one cell, each counted as often as it is used.
MAX_EMBEDDED = 20_000_000
#: An image is looked up by its name as an attachment, or else by this and its path.
FILE = "file:"

_MATHML = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot mstyle mpadded mphantom "
    "msub msup msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd"
)
_MATHML_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy fence form accent accentunder largeop "
    "movablelimits minsize maxsize lspace rspace linethickness symmetric notation "
    "width height depth voffset style"
)
#: What math-core lays out its tables and spaces with.
_MATHML_STYLES = (
    "color width text-align justify-items margin-left padding-left padding-right padding-top padding-bottom "
    "border-left border-right border-top border-bottom"
)
_HTML = (
    "a b blockquote br caption center code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol "
    "p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul"
)
_REPEATED = re.compile(
    r"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*", re.IGNORECASE
)
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")
# A formula stops at the next opening, so that a text of openings takes no quadratic time.
_BRACKETED = re.compile(
    r"\\\\\((?P<text>((?!\\\\\().)+?)\\\\\)|\\\\\[(?P<block>((?!\\\\\[\D).)+?)\\\\\]"
    r"|\\begin\{(?P<name>[a-zA-Z]+\*?)\}((?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\}",
    re.DOTALL,
)
#: Code and escaped dollars, which hold no formula, or else a formula on one line.
_SPAN = re.compile(r"`[^`\n]*`|\\\$|(?P<maths>\$\$[^$\n]+\$\$|\$[^$\n]+\$|\\\\\(((?!\\\\\().)+?\\\\\))")
#: Stands for a formula's `|` while Markdown is parsed. Unicode keeps it for such uses.
_BAR = "\ufdd0"
_PRODUCT = re.compile(r"(?<=[\w)\]])\*\*?(?=[\w(\[])")
#: As the sanitiser writes it: values are in double quotes, and hold none.
_IMG = re.compile(r'<img((?: [a-z]+="[^"]*")*)>')
_SOURCE = re.compile(r' src="([^"]*)"')


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if value.startswith(("https://", "http://", "mailto:")) else None
    return value


# No class, id or position gets through, so that nothing can pass for a part of the page, such as a mark.
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()}
    | {"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | {tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    attribute_filter=_attribute,
    filter_style_properties=set(_MATHML_STYLES.split()),
    url_schemes={"https", "http", "mailto", "data", "attachment", "file"},
)


def clean(html: str, images: Mapping[str, str] = {}, language: str = "en") -> Markup:
    return _with_images(_sanitised(html), images, language)


def _sanitised(html: str) -> str:
    """Not yet fit for a page: an image's address is as it was written."""
    tags = html.count("<")
    # An HTML parser repeats an unclosed `<b x>` in each later block, and slows down with depth.
    if tags > MAX_TAGS or tags * sum(map(len, _REPEATED.findall(html))) > 1000 * MAX_TAGS:
        return Markup("<pre>{}…</pre>").format(re.sub(r"<[^<>]*>", " ", html)[:MAX_CHARACTERS])
    return _CLEANER.clean(html.encode(errors="replace").decode())


def _address(attributes: str) -> str:
    source = _SOURCE.search(attributes)
    return unescape(source[1]) if source else ""


def _key(address: str) -> str:
    name = unquote(address)
    return name.removeprefix("attachment:") if name.startswith("attachment:") else FILE + name


def images_in(text: str, is_html: bool = False) -> list[str]:
    """The key that each image of some Markdown or HTML is looked up by, as often as it is used."""
    if not re.search(r"!\[|<im", text, re.IGNORECASE) or (len(text) > MAX_CHARACTERS and not is_html):
        return []
    html = _sanitised(text) if is_html else _cleaned(text, NO_PREAMBLE)
    return [_key(address) for address in map(_address, _IMG.findall(html)) if not _IMAGE.match(address)]


def _with_images(html: str, images: Mapping[str, str], language: str) -> Markup:
    room = MAX_EMBEDDED

    def image(tag: re.Match[str]) -> str:
        nonlocal room
        address = _address(tag[1])
        if _IMAGE.match(address):
            return tag[0]
        url = images.get(_key(address), "")
        if url and len(url) <= room:
            room -= len(url)
            return f'<img src="{escape(url)}"{_SOURCE.sub("", tag[1])}>'
        notice = escape(say("feedback.no_image", address=unquote(address[:200]) or "?")[language])
        web = address.startswith(("https://", "http://"))
        return (
            f'<a href="{escape(address)}"><small>{notice}</small></a>' if web else f"<small>{notice}</small>"
        )

    return Markup(_IMG.sub(image, html))


def _formula(_: Any, tokens: Any, index: int, __: Any, env: dict[str, Any]) -> str:
    style: Style = "text" if tokens[index].type == "math_inline" else "block"
    return env["typeset"](tokens[index].content.strip(), style)


def _html_block(_: Any, tokens: Any, index: int, __: Any, env: dict[str, Any]) -> str:
    """Jupyter typesets maths inside a `div` too."""

    def formula(match: re.Match[str]) -> str:
        return env["typeset"](unescape(match[2]), "text" if match[1] == "$" else "block")

    return re.sub(r"(\$\$?)([^$]+)\1", formula, tokens[index].content)


def _text(_: Any, tokens: Any, index: int, __: Any, ___: Any) -> str:
    """French puts a space before some punctuation, where a line must not break."""
    return re.sub(r" (?=[?!;:»](?!\w))|(?<=«) ", "\N{NO-BREAK SPACE}", escapeHtml(tokens[index].content))


def _bracketed(state: StateInline, silent: bool) -> bool:
    """Jupyter's other ways to write maths."""
    found = _BRACKETED.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("math_inline" if found["text"] else "math_inline_double", "math", 0)
        token.content = found["text"] or found["block"] or found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


def _product(state: StateInline, silent: bool) -> bool:
    """Stars between operands multiply."""
    found = _PRODUCT.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
        state.pending += "" if silent else found[0]
    return bool(found)


def _parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    parser.inline.ruler.before("escape", "bracketed", _bracketed)
    for token in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(token, _formula)
    parser.add_render_rule("html_block", _html_block)
    return parser


_MARKDOWN = _parser()
_MARKDOWN.add_render_rule("text", _text)
_COMMENTS = _parser(breaks=True, html=False)
_COMMENTS.inline.ruler.before("emphasis", "product", _product)
# A parser lists its rules when first used, and a second thread would meanwhile find only some of them.
for _shared in (_MARKDOWN, _COMMENTS):
    _shared.parse("x")


def _html(text: str, typeset: Callable[[str, Style], str], parser: MarkdownIt = _MARKDOWN) -> str:
    # As in Jupyter, a line of a displayed formula that starts with a sign starts no list.
    text = re.sub(r"\$\$[^$]+\$\$", lambda formula: re.sub(r"\n *(?=[-+*=])", " ", formula[0]), text)
    # Nor does a bar in a formula end a table's cell.
    text = _SPAN.sub(lambda span: span[0].replace("|", _BAR) if span["maths"] else span[0], text)

    def with_bars(latex: str, style: Style) -> str:
        return typeset(latex.replace(_BAR, "|"), style)

    return str(parser.render(text, {"typeset": with_bars})).replace(_BAR, "|")


@dataclass(frozen=True)
class Preamble:
    """What a cell's formulas can use of a notebook's others: earlier macros, and every label."""

    macros: tuple[tuple[str, Macro], ...] = ()
    labels: tuple[tuple[str, str], ...] = ()

    def typesetter(self) -> Callable[[str, Style], str]:
        return partial(mathml, scope=Scope(dict(self.macros), dict(self.labels)))


NO_PREAMBLE = Preamble()


def preambles(sources: Sequence[str]) -> list[Preamble]:
    """For each of a notebook's Markdown cells."""
    labels = tuple(
        labels_of(f for source in sources if r"\label" in source for f in _formulas(source)).items()
    )
    scope, current, found = Scope(), Preamble((), labels), []
    for source in sources:
        found.append(current)
        if DEFINING.search(source):
            for latex in _formulas(source):
                mathml(latex, scope=scope)
            current = Preamble(tuple(scope.macros.items()), labels)
    return found


@lru_cache(maxsize=256)
def _formulas(text: str) -> tuple[str, ...]:
    found = []

    def note(latex: str, _: Style) -> str:
        found.append(latex)
        return ""

    if len(text) <= MAX_CHARACTERS:
        _html(text, note)
    return tuple(found)


def markdown(
    text: str,
    images: Mapping[str, str] = {},
    preamble: Preamble = NO_PREAMBLE,
    language: str = "en",
) -> Markup:
    """`images` gives data URLs, by the keys of `images_in`. Any other image gets a notice."""
    if len(text) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    return _with_images(_cleaned(text, preamble), images, language)


@lru_cache(maxsize=2048)
def _cleaned(text: str, preamble: Preamble) -> str:
    return _sanitised(_html(text, preamble.typesetter()))


@lru_cache(maxsize=256)
def inline(text: str) -> Markup:
    return clean(_MARKDOWN.renderInline(text, {"typeset": NO_PREAMBLE.typesetter()}))


@lru_cache(maxsize=1024)
def comment(text: str) -> Markup:
    """Markdown, as the formgrader promises, but line breaks, `<tags>` and `a*b*c` stay as they were typed."""
    if len(text) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    return clean(_html(text, NO_PREAMBLE.typesetter(), _COMMENTS))


def inline_comment(text: str) -> Markup:
    return clean(_COMMENTS.renderInline(text, {"typeset": NO_PREAMBLE.typesetter()}))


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
