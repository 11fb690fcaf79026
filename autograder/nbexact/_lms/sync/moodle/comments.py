"""Moodle has one comment for each mark, which nbexact's sentences share with a teacher's."""

import html
import re

from nbexact._catalogue import wording
from nbexact._lms.sync.remote import SIGNATURE

#: An editor may respell a space when a teacher saves the comment.
_SPACE = r"(?:\s|&nbsp;)+"
#: The sentence with which some stored comments begin, in English or French.
_POINTS = rf"Points(?:{_SPACE})?: [\d.,]+ (?:out of|sur) [\d.,]+\."


def _pattern(key: str) -> str:
    """Matches the catalogue's sentence in any language, and with any number."""

    def word(text: str) -> str:
        return r"[\d.,]+" if "{" in text else re.escape(text)

    return "|".join(_SPACE.join(map(word, each.split())) for each in wording(key).values())


_SENTENCE = "|".join([_POINTS, _pattern("push.details"), _pattern("push.scaled")])
_OURS = re.compile(rf"(?:(?:{_SENTENCE}){_SPACE}){{0,2}}{SIGNATURE.pattern}")
_OUR_PARAGRAPH = re.compile(rf"<p\b[^<>]*>{_OURS.pattern}\s*</p>")


def teachers_part(text: str) -> str:
    """All but nbexact's own sentences, even where a teacher has typed in their paragraph."""
    return _OURS.sub("", _OUR_PARAGRAPH.sub("", text))


def with_ours(text: str, comment: str) -> str:
    return f"{teachers_part(text)}<p>{html.escape(comment)}</p>"
