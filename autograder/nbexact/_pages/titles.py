"""What each graded cell asks, in one line.

It is taken from the released notebook, which is the only source of a question that was written by hand,
and which tells what was asked even after an exercise has been edited.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from nbexact._pages.disclosure import Notebook
from nbexact._student import layout
from nbexact._student.unpacking import is_packed, unpack_texts

#: A longer question is cut at the next space outside its maths and code.
LENGTH = 90

_GENERATED = re.compile(r"cell-[0-9a-f]{8,}")
_PROMPT_HEADING = re.compile(r"\*\*\d+\. \(.*?\)\*\* ")
_PIECE = re.compile(r"(?:\$\$.+?\$\$|\$.+?\$|`.+?`|\*\*.+?\*\*|\[[^\[\]]*\]\(\S*\)|\S)+")
_texts = lru_cache(maxsize=8)(unpack_texts)


def is_generated(grade_id: str) -> bool:
    """The notebook's editor made this id up, so it tells a reader nothing."""
    return bool(_GENERATED.fullmatch(grade_id))


def question_titles(released: Notebook) -> dict[str, str]:
    """Inline Markdown, by grade id: a task's own text, or else the last text above the cell."""
    titles = {}
    last_text, last_id = "", ""
    for cell in released["cells"]:
        role = cell["metadata"].get("nbgrader", {})
        name = role.get("grade_id", "")
        if cell["cell_type"] == "markdown" and not role.get("solution"):
            last_text, last_id = _line(cell["source"]) or last_text, name
        if role.get("grade") or role.get("task"):
            part = layout.checked_part(name, cell["source"])
            # A prompt that differs by student is a code cell, so the last text is not about this part.
            has_no_text = part and last_id != layout.prompt_id(*part)
            titles[name] = "" if has_no_text else last_text
            if part or role.get("task"):
                last_text = ""
    return titles


def own_titles(sources: Iterable[str], variants: Mapping[str, int]) -> dict[str, str]:
    """Those of the prompts that differ by student. `sources` are the released cells'."""
    texts = _texts(next(filter(is_packed, sources), ""))
    return {
        layout.check_id(exercise, part): _line(text)
        for exercise, variant in variants.items()
        for own in texts.get(exercise, [])[variant : variant + 1]
        for part, text in own.items()
    }


def _line(source: str) -> str:
    """The cell's last heading, and the paragraph that follows it."""
    source = re.sub(
        r"(?ms)^```.*?^```|!\[[^\[\]]*\]\([^()]*\)|</?[a-z]+( [^<>$]*)?/?>|^[-=*_]{3,} *$", "", source
    )
    *before, rest = re.split(r"(?m)^#{1,6} +(.*)$", source)
    paragraph = _PROMPT_HEADING.sub("", rest.strip().partition("\n\n")[0], 1)
    whole = " — ".join(filter(None, [*before[-1:], paragraph]))
    text = ""
    for word in _PIECE.findall(" ".join(whole.split())):
        if len(text) > LENGTH:
            return f"{text.strip()}…".replace("$$", "$")
        text += f" {word}"
    return text.strip().replace("$$", "$")
