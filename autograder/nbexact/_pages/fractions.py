"""Show as a fraction what a student typed as one, though their language made a float of it."""

import math
import re

from nbexact._catalogue import Text

_TYPED = re.compile(r"(?<![\w.])(\d{1,9}) */ *([1-9]\d{0,8})(?![\w.])")
#: A decimal that was cut short for the page, with any language's decimal mark.
_CUT_SHORT = re.compile(r"(?<!\d)(\d+)(?:\.|\{,\})(\d{8,})(?!\d| \\times)")
#: How many of the fractions in a student's code are tried.
_MOST = 200


def with_typed_fractions(answer: Text, code: str) -> Text:
    """The LaTeX of an answer, with a fraction of the code in place of each long decimal that it gives."""
    typed = _TYPED.findall(code)[-_MOST:]

    def as_typed(decimal: re.Match[str]) -> str:
        shown = float(f"{decimal[1]}.{decimal[2]}")
        for top, bottom in reversed(typed):
            if math.isclose(int(top) / int(bottom), shown, rel_tol=1e-11):
                return rf"\frac{{{top}}}{{{bottom}}}"
        return decimal[0]

    return Text.each(lambda language: _CUT_SHORT.sub(as_typed, answer[language])) if answer else answer
