"""The raw cell of a source notebook that asks for an exercise."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import yaml

from nbexact._errors import AuthorError

KEYS = ("exercise", "variant", "values", "points", "pick")
MAX_CHARACTERS = 200_000
MAX_DEPTH = 10
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?|[+-]?\d+/0*[1-9]\d*")

#: Such as 1,000 or 12 500.5, where the comma could also be a decimal mark.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,'_]\d{3}|\.\d{3}(?=[.,]))+([.,]\d+)?")
#: A line of one word and one name, whatever stands around them. It is no comment, heading or LaTeX.
_WORD_AND_NAME = re.compile(r"^[^\w\n#%\\]*(?:\d[.)] *)?(\w{1,20})([^\w\n]+)[a-z]\w+[^\w\n]*$", re.MULTILINE)

_IN_ANOTHER_CELL = (
    r"(```\w*\s+)?[-*` ]*exerci[sc]e *[:=] *([a-z]\w*|\[[\w, ]+\])"
    r"(\s+(variant|values|points|pick) *[:=].*)*\s*`*"
)
_TWICE = "a key is given twice. Use one cell for each exercise."


@dataclass(frozen=True)
class Request:
    exercise: str
    variant: str | None = None
    values: dict[str, Any] | None = None
    points: float | None = None
    #: Each student is given `pick` of the `listed` exercises, of which `exercise` is the first.
    listed: tuple[str, ...] = ()
    pick: int = 0

    def each(self) -> list["Request"]:
        """One request for each exercise that the cell names."""
        return [replace(self, exercise=name, listed=(), pick=0) for name in self.listed] or [self]

    @property
    def origin(self) -> str:
        return (
            "values" if self.values is not None else f"variant: {self.variant}" if self.variant else "drawn"
        )


def read_request(cell: Mapping[str, Any]) -> Request | None:
    """None for any other cell."""
    # Word processors and French keyboards bring these.
    source = cell["source"].translate({0xA0: " ", 0x202F: " ", 0x2212: "-", 0x09: "  ", 0xFEFF: None})
    if cell["cell_type"] != "raw":
        if re.fullmatch(_IN_ANOTHER_CELL, source.strip()):
            raise AuthorError(f"this {cell['cell_type']} cell asks for an exercise: make it a raw cell.")
        return None
    # Copied from a manual, the cell may come with its fence.
    source = re.sub(r"^```\w*", "", source, flags=re.MULTILINE)
    fields = {}
    if re.search(r"""^[ {"']*exerci[sc]e["' ]*:""", source, re.MULTILINE | re.IGNORECASE):
        typed = _yaml(source)
        fields = {key.lower().replace("exercice", "exercise"): value for key, value in typed.items()}
        if len(fields) < len(typed):
            raise AuthorError(_TWICE)
    if "exercise" not in fields:
        _refuse_near_miss(source[:MAX_CHARACTERS])
        return None
    if unknown := [key for key in fields if key not in KEYS]:
        raise AuthorError(f"{unknown[0]!r} is not a key of an exercise cell. They are: {', '.join(KEYS)}.")
    if "variant" in fields and "values" in fields:
        raise AuthorError("give `variant` or `values`, not both.")
    listed, pick = _listed(fields)
    if listed:
        fields["exercise"] = listed[0]
    if not all(isinstance(fields[key], str) and fields[key] for key in {"exercise", "variant"} & set(fields)):
        raise AuthorError("`exercise` and `variant` each take one name. Use one cell for each exercise.")
    if not isinstance(fields.get("values", {}), dict):
        raise AuthorError("write `values` as {name: value, ...}, with a space after each colon.")
    points = _number(fields.get("points"))
    if points is not None and not (isinstance(points, Fraction) and 0 <= points < 10**6):
        raise AuthorError(f"`points` is {fields['points']!r}: give a number, 0 or more.")
    return Request(
        fields["exercise"],
        fields.get("variant"),
        {name: _number(value) for name, value in fields["values"].items()} if "values" in fields else None,
        None if points is None else float(points),
        listed,
        pick,
    )


def _listed(fields: Mapping[str, Any]) -> tuple[tuple[str, ...], int]:
    """The exercises to pick from, and how many. Without `pick`, there are none."""
    names = fields["exercise"]
    if "pick" not in fields:
        if isinstance(names, list):
            raise AuthorError(
                "`exercise` takes one name. Use one cell for each exercise, or add `pick: 1` to give each "
                "student one of them."
            )
        return (), 0
    if not (isinstance(names, list) and len(names) > 1 and all(isinstance(n, str) and n for n in names)):
        raise AuthorError("`pick` needs two exercises or more to pick from, as in `exercise: [a, b, c]`.")
    if len(set(names)) < len(names):
        raise AuthorError("an exercise is in the list twice.")
    if {"variant", "values"} & set(fields):
        raise AuthorError("`variant` and `values` are for one exercise, so they do not go with `pick`.")
    if fields["pick"] not in map(str, range(1, len(names))):
        raise AuthorError(f"`pick` is {fields['pick']!r}: give a whole number from 1 to {len(names) - 1}.")
    return tuple(names), int(fields["pick"])


def _refuse_near_miss(source: str) -> None:
    """A raw cell that was meant to ask for an exercise must not go to students as text."""
    for line in _WORD_AND_NAME.finditer(source):
        word = line[1].lower()
        if difflib.get_close_matches(word, KEYS if ":" in line[2] else ["exercise"], 1, 0.8):
            raise AuthorError(
                f"this raw cell has {line[0].strip()!r}, but no line `exercise: NAME`: check the spelling, "
                "and put nothing before it."
            )


def _repeats_a_key(node: yaml.Node) -> bool:
    if not isinstance(node, yaml.MappingNode):
        return False
    keys = [str(key.value) for key, _ in node.value]
    return len(set(keys)) < len(keys) or any(_repeats_a_key(value) for _, value in node.value)


def _yaml(source: str) -> dict[str, Any]:
    """Every scalar stays text: YAML's own rules would read 1e-3 as a word and 010 as 8."""
    if len(source) > MAX_CHARACTERS:
        raise AuthorError(f"the cell is longer than the limit of {MAX_CHARACTERS:,} characters.")
    # `[0,1,2]` is three numbers, but `[0,5, 1,5]` and `{lam: 1,5}` hold decimal commas.
    doubtful = [text for text in re.findall(r"\[[^\[\]]*\]", source) if re.search(r"\d(, |\s*;|,0\d)", text)]
    doubtful += re.findall(r": +-?\d+,\d+ *[,}]", source)
    if comma := re.search(r"\b\d+,\d+", " ".join(doubtful)):
        raise AuthorError(f"{comma[0]} could be one number or two: write a decimal point, or add a space.")
    try:
        depth = 0
        for event in yaml.parse(source, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                raise AuthorError(
                    f"the cell uses an alias, or is nested deeper than the limit of {MAX_DEPTH}."
                )
        documents = [document for document in yaml.compose_all(source, yaml.BaseLoader) if document.value]
        fields = yaml.constructor.BaseConstructor().construct_document(documents[0])
    except yaml.YAMLError as error:
        raise AuthorError(f"the cell is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(fields, dict):
        raise AuthorError("write `exercise: NAME`, with a space after the colon.")
    if len(documents) > 1 or _repeats_a_key(documents[0]):
        raise AuthorError(_TWICE)
    return fields


def _number(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _number(column) for key, column in value.items()}
    if isinstance(value, list):
        return [_number(entry) for entry in value]
    if isinstance(value, str) and _GROUPED.fullmatch(value):
        raise AuthorError(
            f"{value} is in doubt: write no mark between thousands, and a point before decimals."
        )
    if isinstance(value, str) and len(value) < 100 and _NUMBER.fullmatch(text := value.replace(",", ".")):
        exact = Fraction(text)
        # Students get a float, so more figures than one holds would mark them on numbers they never saw.
        return exact if "/" in text or exact.denominator == 1 else Fraction(repr(float(exact)))
    return value
