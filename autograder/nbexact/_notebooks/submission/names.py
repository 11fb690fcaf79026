"""The names that a cell's text defines and uses. Patterns, as the text may be R, have magics or not parse."""

import keyword
import re
from collections.abc import Iterable

_NAMES = r"\w++(?: *+, *+\w++)*+"
_DEFINITION = re.compile(
    # With its body, whose variables are local.
    r"^(?:async )?(?:def|class) ++(\w++).*+(?:\n(?![^\s)]).*+)*+"
    rf"|(?:^|;)[ \t(\[]*+({_NAMES})[ )\]]*+(?::[\w. \[\]]++)?(?:=(?!=)|<-)",
    re.MULTILINE,
)
_IMPORT = re.compile(r"^[ \t]*+(?:from [\w.]++ )?import (.++)", re.MULTILINE)
_LOOP = re.compile(rf"\bfor \(?({_NAMES})")
_USE = re.compile(r"""#.*+|"[^"\n]*+"|'[^'\n]*+'|[.$]\w++|\w++=(?!=)|\b([^\W\d]\w*+)""")


def defined(source: str) -> frozenset[str]:
    return _words(map("".join, _DEFINITION.findall(source)))


def imported(source: str) -> frozenset[str]:
    return _words(_IMPORT.findall(source))


def provided(source: str) -> frozenset[str]:
    return defined(source) | imported(source)


def used(source: str) -> frozenset[str]:
    """Those that the text expects from other cells."""
    return _words(_USE.findall(source)) - provided(source) - _words(_LOOP.findall(source))


def _words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(texts))).difference(keyword.kwlist)
