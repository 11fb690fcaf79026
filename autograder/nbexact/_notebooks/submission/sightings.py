"""Find the values in plain sight near a part: under another name, unquoted, printed, bare or in a comment."""

import builtins
import json
import re
import symtable
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from nbformat import NotebookNode

from nbexact._answers.figures import SHOWN_FIGURES, UNSEEN_FIGURE
from nbexact._notebooks.submission.names import defined, provided, used
from nbexact._notebooks.submission.template import Template
from nbexact._student.layout import NEW_FIGURE, answer_id
from nbexact._student.typed import LONGEST_TYPED, is_near, right_side, whole_lines

#: How many names of each sort, and how many lines of output, are looked at: the last ones.
MOST = 8
#: What numpy, sympy and R put around a value that they show.
_WRAPPER = re.compile(r"\b(?:np\.\w+|array|Matrix|tensor)(?=\()|,\s*dtype=[\w.]+|^\[1\] ")
_QUOTED = re.compile(r"""^['"“‘«] ?([^'"”’»]*?) ?['"”’»]$""")
#: What people write in place of the sign that assigns.
_OTHER_SIGNS = "==|:=|[:≈]"
_LIST_OF_TWO = re.compile(r"[\[{] *-?\d+,\d+ *[\]}]")
_LABEL = re.compile(r"^[^\[{]*?[:=≈]\s*")
_PIECE = re.compile(r"[\[({].*[\])}]|(?<![\w.])-?\d+(?:[./]\d+)?(?:e[-+]?\d+)?", re.DOTALL)
#: A matrix as R prints it: a line of headings, then rows that may each have a label.
_R_MATRIX = re.compile(r"(?m)^ ++[^\d\s-].*+((?:\n(?:[\[(]\S++|[^\W\d]\S*+)?(?: ++-?\d[-+\d.ei]*+)++ *+$)++)")
_COMMENT = re.compile(r"#+(.{1,200})$", re.MULTILINE)
_DOTTED = re.compile(r"(?m)^(\w++(?:\.\w++)++) *+(?:<-|=)")


class Rank(IntEnum):
    """How plainly a value was meant as the answer."""

    NAMED = 0
    SHOWN = 1
    #: It may be a step of the working, so it never stands for the answer without a person.
    ASIDE = 2


@dataclass(frozen=True)
class Sighting:
    rank: Rank
    how: Literal["named", "unquoted", "shown"]
    #: The name or the text, to quote.
    found: str
    #: The ways to take it, as captured answers. The first that can be read counts.
    forms: tuple[str, ...]
    #: It counts only if the variable holds something that cannot be read.
    spare: bool = False


@dataclass(frozen=True)
class PartCells:
    """The student's cells for one part: those before the answer cell, then that cell and those after it."""

    part: str
    before: Sequence[NotebookNode]
    cells: Sequence[NotebookNode]
    stub: str
    #: The assignment's own names for parts and data.
    taken: Collection[str]
    is_function: bool
    in_r: bool

    def names(self) -> list[str]:
        """The variables to capture beside the part's own."""
        return [*self._own_names(), *(SHOWN_FIGURES if NEW_FIGURE in self.stub else ())]

    def _own_names(self) -> list[str]:
        source = "\n".join(cell.source.replace(self.stub, "") for cell in (*self.before, *self.cells))
        found = defined(source).union(_DOTTED.findall(source) if self.in_r else ())
        answered = self.part in found
        if answered and self.is_function:
            return []
        passed_over = self.taken if self.is_function else [self.part]
        others = sorted(found.difference(passed_over), key=lambda name: (source.rfind(name), name))
        near = list(filter(self._is_near, others))
        if self.is_function:  # Calling one takes time.
            return (near or others)[-2:]
        return near[-MOST:] + ([] if answered else [name for name in others if name not in near][-MOST:])

    @property
    def defines_function(self) -> bool:
        """Whether the part asks for a function, and these cells write one under its name."""
        name = re.escape(self.part)
        pattern = rf"(?m)^(?:(?:def|class) +{name}\b|{name} *(?:=|<-) *(?:lambda\b|function\b|\\\())"
        return self.is_function and any(
            re.search(pattern, cell.source) for cell in (*self.before, *self.cells)
        )

    def _is_near(self, name: str) -> bool:
        """The name of a datum or of another part, as `w` beside `new_w`, may be meant for itself."""
        return name not in self.taken and is_near(name, self.part)

    def sightings(self, own: str | None, captured: Mapping[str, str | None]) -> Iterator[Sighting]:
        """Once the cells have run. `captured` holds the variables that `names` gave."""
        for name, value in captured.items():
            if value and name not in SHOWN_FIGURES:
                yield Sighting(Rank.NAMED if self._is_near(name) else Rank.ASIDE, "named", name, (value,))
        if NEW_FIGURE in self.stub:
            yield from self._figures(captured)
            return
        if self.is_function:
            yield from _printed_results(own or "")
            return
        for cell in self.cells:
            typed = right_side(cell.source, self.part)
            errors = [output.ename for output in cell.outputs if output.output_type == "error"]
            misread = re.search(r"\^|\d,\d|^[^\W\d]\w*$", typed)
            if typed:
                # If another line stopped the cell, what this one would have given is a guess.
                alone = len(whole_lines(re.sub(r"#.*", "", cell.source))) == 1
                sure = misread or alone or not errors or "SyntaxError" in errors
                # What ran as a list of two was no decimal, unless a person says so.
                sure = sure and (bool(errors) or not _LIST_OF_TWO.fullmatch(typed))
                forms, spare = (_text(_QUOTED.sub(r"\1", typed)),), not (errors or misread)
                yield Sighting(Rank.NAMED if sure else Rank.ASIDE, "unquoted", typed, forms, spare)
            elif stated := right_side(cell.source, self.part, _OTHER_SIGNS):
                yield Sighting(Rank.NAMED, "unquoted", stated, (_text(_QUOTED.sub(r"\1", stated)),))
        if own in (None, '["missing"]'):
            source = "\n".join(cell.source for cell in self.cells)
            comments = [text.strip() for text in _COMMENT.findall(source) if text not in self.stub]
            for text in comments[-MOST:]:
                yield Sighting(Rank.ASIDE, "shown", text, tuple(map(_text, _forms(text))))
        for rank, cells in ((Rank.ASIDE, self.before), (Rank.SHOWN, self.cells)):
            for line in [line for cell in cells for line in _shown(cell, self.in_r)][-MOST:]:
                yield Sighting(rank, "shown", line, tuple(map(_text, _forms(line))))
                for piece in _PIECE.findall(_WRAPPER.sub("", line))[-MOST:]:
                    if piece not in _forms(line):
                        yield Sighting(Rank.ASIDE, "shown", piece, (_text(piece),))

    def _figures(self, captured: Mapping[str, str | None]) -> Iterator[Sighting]:
        """Those that the cells showed. Only the last few are kept, and a person looks for any other."""
        shown = [
            (rank, text)
            for rank, cells in ((Rank.ASIDE, self.before), (Rank.SHOWN, self.cells))
            for output in (output for cell in cells for output in cell.outputs)
            if (text := output.get("data", {}).get("text/plain", "")).startswith("<Figure ")
        ]
        kept = list(map(captured.get, SHOWN_FIGURES))
        for (rank, text), figure in zip(reversed(shown), [*kept, None], strict=False):
            if figure in (None, '["missing"]'):
                rank, figure = Rank.ASIDE, json.dumps(UNSEEN_FIGURE)
            yield Sighting(rank, "shown", text, (str(figure),))


class PartCellsFinder:
    """Follows a notebook's cells of code in order."""

    def __init__(self, template: Template, parameters: Iterable[str]) -> None:
        self._taken = {*parameters, *(part for parts in template.exercises.values() for part in parts)}
        self._in_r = template.dialect == "r"
        self._stubs = {slot.grade_id: slot.released for slot in template.slots if slot.answer}
        self._given = {slot.released for slot in template.slots if not slot.grade_id}
        self._tests = {slot.grade_id for slot in template.slots if slot.test}
        #: Since the last test, each with its grade id.
        self._cells: list[tuple[str | None, NotebookNode]] = []
        #: Of all the cells so far.
        self.sources: list[str] = []

    def passed(self, cell: NotebookNode) -> None:
        self.sources.append(cell.source)
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name in self._tests:
            self._cells = []
        elif name or cell.source not in self._given:
            self._cells.append((name, cell))

    def work(self, exercise: str, part: str, is_function: bool) -> PartCells:
        """On reaching the part's check cell."""
        answer = answer_id(exercise, part)
        own, self._cells = [(name, cell) for name, cell in self._cells if name in (None, answer)], []
        start = next((index for index, (name, _) in enumerate(own) if name), 0)
        cells = [cell for _, cell in own]
        stub = self._stubs.get(answer, "")
        return PartCells(part, cells[:start], cells[start:], stub, self._taken, is_function, self._in_r)


def _text(text: str) -> str:
    return json.dumps(["text", text])


def _shown(cell: NotebookNode, in_r: bool) -> Iterator[str]:
    printed = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    for text in (printed, *(output.get("data", {}).get("text/plain", "") for output in cell.outputs)):
        if not text.startswith("<"):  # A figure, or another object that shows no value.
            # A line that is cut short could read as another value.
            end = text if len(text) <= LONGEST_TYPED else _last_lines(text)
            yield from whole_lines(_R_MATRIX.sub(_bracketed, end) if in_r else end)


def _bracketed(matrix: re.Match[str]) -> str:
    rows = (row.partition(" ")[2].split() for row in matrix[1].splitlines()[1:])
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"


def _last_lines(text: str) -> str:
    return text[-LONGEST_TYPED:].partition("\n")[2]


def _forms(line: str) -> list[str]:
    """As it stands, and without a label."""
    plain = _WRAPPER.sub("", line)
    return list(dict.fromkeys(_QUOTED.sub(r"\1", each) for each in (plain, _LABEL.sub("", plain))))


def _printed_results(captured: str) -> Iterator[Sighting]:
    """A function's calls, as if it had returned what it last printed."""
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        if '["printed",' in captured:
            nodes = [
                ["text", _forms(whole_lines(node[1])[-1])[-1]] if node[0] == "printed" else node
                for node in json.loads(captured)[1]
            ]
            yield Sighting(Rank.ASIDE, "shown", "print(…)", (json.dumps(["calls", nodes]),))


def supplied_below(above: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the R cells below load a package, or define a name that those above use."""
    later = "\n".join(below)
    return bool(re.search(r"\b(library|require)\(", later) or used("\n".join(above)) & defined(later))


def awaits_names(sources: Sequence[str]) -> bool:
    """Whether a function in these Python cells uses a name that none of them provides."""
    needed = set[str]()
    for source in (source for source in sources if "def " in source or "lambda" in source):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            tables = symtable.symtable(re.sub(r"(?m)^[%!].*", "", source), "", "exec").get_children()
            for table in tables:
                tables += table.get_children()
                needed.update(symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())
    needed -= vars(builtins).keys()
    return bool(needed and needed.difference(*map(provided, sources)))
