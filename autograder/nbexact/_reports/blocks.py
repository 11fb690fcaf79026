"""A student's notebook, marks and verdicts, arranged as the blocks of their feedback page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from nbexact._book.marks import CellMark, NotebookMarks
from nbexact._catalogue import Text, say
from nbexact._pages import advice
from nbexact._pages.disclosure import ShownCell
from nbexact._pages.markup import NO_PREAMBLE, Preamble
from nbexact._pages.titles import is_generated
from nbexact._pages.verdict import ShownVerdict, in_feedback
from nbexact._records import ExerciseRecord, Note, NotebookRecord, PartRecord
from nbexact._reports.extras import Extras
from nbexact._student import layout

_SCAFFOLDING = {layout.SETUP, layout.IDENTITY, layout.INTRODUCTION}


@dataclass(frozen=True)
class CellResult:
    """How a cell that carries points did."""

    mark: CellMark
    #: An outcome, or "pending", "marked", "passed", "failed", "given" or "dropped": `feedback.is_<status>`.
    status: str

    @property
    def tone(self) -> str:
        if self.status in ("pending", "review"):
            return "open"
        if self.status == "dropped":
            return "void"
        if self.mark.cell.maximum == 0:
            return "full" if self.status in ("correct", "follow_through", "passed", "marked") else "none"
        if self.mark.score >= self.mark.cell.maximum:
            return "full"
        return "some" if self.mark.score else "none"

    def labelled(self, verdict: ShownVerdict) -> ShownVerdict:
        return replace(verdict, label=say(f"feedback.is_{self.status}"), tone=self.tone)


@dataclass(frozen=True)
class CellBlock:
    """A cell that is no part of an exercise."""

    template: ClassVar[str] = "cell"
    #: None for a graded cell that is not in the notebook.
    cell: ShownCell | None
    standing: CellResult | None = None
    comments: tuple[str, ...] = ()
    #: What it asks, as Markdown, where its id says nothing.
    title: Text = Text()
    verdict: ShownVerdict | None = None


@dataclass(frozen=True)
class PartBlock:
    template: ClassVar[str] = "part"
    prompt: str
    record: PartRecord
    standing: CellResult
    #: The answer cell, with the cells that the student added around it.
    work: tuple[ShownCell, ...]
    comments: tuple[str, ...]
    verdict: ShownVerdict


@dataclass(frozen=True)
class ExerciseBlock:
    template: ClassVar[str] = "exercise"
    name: str
    statement: str
    extras: Extras
    #: It stands in for the data when the exercise can no longer be loaded.
    data_cell: ShownCell | None
    blocks: tuple[PartBlock | CellBlock, ...]
    images: Mapping[str, str]
    preamble: Preamble

    @property
    def title(self) -> str:
        first = self.statement.partition("\n")[0]
        return first.lstrip("# ") if first.startswith("#") else self.name

    @property
    def other_numbers(self) -> bool:
        parts = (block.record for block in self.blocks if isinstance(block, PartBlock))
        return any(part.cause == "other_numbers" for part in parts)

    @property
    def standings(self) -> list[CellResult]:
        return [block.standing for block in self.blocks if block.standing]


def standing(mark: CellMark, part: PartRecord | None = None, failed: bool = False) -> CellResult:
    if mark.needs_manual_grade:
        unscored = mark.manual_score is None and mark.auto_score is None
        status = "pending" if mark.cell.manual and unscored else "review"
    elif mark.adjusted in ("given", "dropped"):
        status = mark.adjusted
    elif mark.manual_score is not None or (part and part.outcome == "review"):
        status = "marked"
    elif part:
        status = part.outcome
    elif mark.cell.manual:
        status = "missing"
    elif failed or (mark.auto_score or 0) < mark.cell.maximum:
        status = "partial" if mark.auto_score else "failed"
    else:
        status = "passed"
    return CellResult(mark, status)


def lost_points(mark: CellMark) -> bool:
    waived = mark.adjusted in ("given", "dropped")
    return not (waived or mark.needs_manual_grade) and mark.score < mark.cell.maximum


def is_open(note: Note, marks: NotebookMarks | None) -> bool:
    """Whether a doubt that grading raised still waits for a person."""
    if note.level != "review" or marks is None:
        return note.level == "review"
    mark = marks.cells.get(note.cell or "")
    return mark.needs_manual_grade if mark else note in marks.doubts


def arrange(
    cells: Sequence[ShownCell],
    marks: NotebookMarks,
    record: NotebookRecord,
    extras: Mapping[str, Extras],
    questions: Mapping[str, str],
    solutions: bool,
) -> list[CellBlock | ExerciseBlock]:
    """In the notebook's order. An exercise runs from its first cell to its last."""
    cells = [cell for cell in cells if not {cell.grade_id, cell.id} & _SCAFFOLDING]
    # The message of a missing answer quotes the error that prevented it.
    quiet = any(cell.failure and cell.failure.withheld and not cell.has_hidden for cell in cells)
    owners = {grade_id: exercise for exercise in record.exercises for grade_id in _grade_ids(exercise)}
    last = {owners[cell.grade_id].name: n for n, cell in enumerate(cells) if cell.grade_id in owners}
    # Each exercise's cells gather in one list, which stands where its first cell does.
    gathered: dict[str, list[ShownCell]] = {}
    order: list[ShownCell | ExerciseRecord] = []
    current = None
    for n, cell in enumerate(cells):
        if exercise := owners.get(cell.grade_id):
            current = exercise.name
            if current not in gathered:
                order.append(exercise)
            gathered.setdefault(current, []).append(cell)
        elif current and n < last[current] and not cell.grade_id:
            gathered[current].append(cell)
        else:
            order.append(cell)
    order += [exercise for exercise in record.exercises if exercise.name not in gathered]

    titles = _titles([name for name in marks.cells if name not in owners], questions)
    answered = _answers_above(cells)
    explained = _explained(cells, marks, answered)
    blocks = [
        _cell_block(item.grade_id, item, marks, record, titles, explained, answered)
        if isinstance(item, ShownCell)
        else _exercise_block(
            item, gathered.get(item.name, []), marks, record, extras[item.name], quiet, solutions
        )
        for item in order
    ]
    shown = {cell.grade_id for cell in cells} | owners.keys()
    return blocks + [
        _cell_block(name, None, marks, record, titles, explained, answered)
        for name in marks.cells
        if name not in shown
    ]


def _grade_ids(exercise: ExerciseRecord) -> Iterator[str]:
    yield from (layout.statement_id(exercise.name), layout.data_id(exercise.name))
    for part in exercise.parts:
        for role in (layout.prompt_id, layout.answer_id, layout.check_id):
            yield role(exercise.name, part.name)


def _comments(marks: NotebookMarks, *grade_ids: str) -> tuple[str, ...]:
    return tuple(marks.comments[name] for name in grade_ids if name in marks.comments)


def _titles(names: Sequence[str], questions: Mapping[str, str]) -> dict[str, Text]:
    return {
        name: say("feedback.question", number=number) + Text.untranslated(questions.get(name, ""))
        for number, name in enumerate(names, 1)
        if is_generated(name)
    }


def _explained(cells: Sequence[ShownCell], marks: NotebookMarks, answered: Mapping[str, str]) -> set[str]:
    """The cells that a comment may be about. A comment on a test is stored on the answer above it."""
    tests = {c.grade_id for c in cells if c.kind == "code" and answered[c.grade_id] in marks.comments}
    return tests | marks.comments.keys()


def _answers_above(cells: Sequence[ShownCell]) -> dict[str, str]:
    """By grade id: that of the last answer cell at or before it."""
    found, last = {}, ""
    for cell in cells:
        found[cell.grade_id] = last = cell.grade_id if cell.answer else last
    return found


def settled(note: Note) -> Text:
    # Its own text tells the instructor what to install.
    return say("advice.why_other") if note.cause == "lacking" else say("advice.reviewed", why=note.text)


def _reviewed(mark: CellMark, record: NotebookRecord) -> tuple[Text, ...]:
    """The doubts about a cell that a person has settled with less than its points."""
    notes = (
        n for n in record.notes if n.level == "review" and n.cell == mark.cell.name and n.cause != "kept"
    )
    return tuple(map(settled, notes)) if lost_points(mark) else ()


def _stopped(record: NotebookRecord, *grade_ids: str) -> bool:
    """Whether a time limit stopped one of these cells, or came before it."""
    causes = {note.cause for note in record.notes}
    stops = {"cell_time", "notebook_time"} | ({"not_run"} if "notebook_time" in causes else set())
    return any(note.cell in grade_ids and note.cause in stops for note in record.notes)


def _cell_block(
    name: str,
    cell: ShownCell | None,
    marks: NotebookMarks,
    record: NotebookRecord,
    titles: Mapping[str, Text],
    explained: set[str],
    answered: Mapping[str, str],
) -> CellBlock:
    mark = marks.cells.get(name)
    if not mark:
        return CellBlock(cell, comments=_comments(marks, name))
    failure = cell.failure if cell else None
    step = ""
    if cell and lost_points(mark):
        if _stopped(record, name, answered.get(name, name)) and not mark.cell.manual:
            step = "stopped"
        elif failure and not mark.cell.manual:
            step = "hidden_test" if failure.hidden else "visible_test"
        elif cell.untouched:
            step = "unanswered"
        elif mark.manual_score is not None:
            step = "" if name in explained else "no_comment"
        else:
            step = "hidden_test" if cell.has_hidden else "visible_test"
    stands = standing(mark, failed=bool(failure))
    verdict = ShownVerdict(
        reviewed=_reviewed(mark, record), next_step=say(f"advice.{step}") if step else Text()
    )
    return CellBlock(cell, stands, _comments(marks, name), titles.get(name, Text()), stands.labelled(verdict))


def _exercise_block(
    exercise: ExerciseRecord,
    cells: list[ShownCell],
    marks: NotebookMarks,
    record: NotebookRecord,
    extras: Extras,
    quiet: bool,
    solutions: bool,
) -> ExerciseBlock:
    name = exercise.name
    named = {cell.grade_id: cell for cell in cells}
    prompts = {layout.prompt_id(name, part.name): part.name for part in exercise.parts}
    answers = {layout.answer_id(name, part.name): part.name for part in exercise.parts}
    # A student's own cells belong to the part whose prompt they follow.
    work: dict[str | None, list[ShownCell]] = {None: [], **{part.name: [] for part in exercise.parts}}
    current = None
    for cell in cells:
        current = prompts.get(cell.grade_id, current)
        if cell.grade_id in answers or not cell.grade_id:
            work[answers.get(cell.grade_id, current)].append(cell)

    def source(grade_id: str) -> str:
        """As this student read it."""
        common = named[grade_id].source if grade_id in named and named[grade_id].kind == "markdown" else ""
        return extras.texts.get(grade_id) or common

    def part_block(part: PartRecord, mark: CellMark) -> PartBlock:
        own, comments = tuple(work[part.name]), _comments(marks, layout.answer_id(name, part.name))
        worked_on = any(not cell.untouched and cell.source.strip() for cell in own)
        stopped = worked_on and _stopped(record, layout.answer_id(name, part.name), mark.cell.name)
        if part.outcome == "missing":
            # The interruption is the grader's, and no error of the student's.
            part = replace(part, message=_why_missing(part, worked_on, quiet or stopped))
        reviewed, step = _reviewed(mark, record), Text()
        if lost_points(mark):
            step = advice.after_part(part, extras.columns.get(part.name), worked_on)
            if stopped and part.outcome == "missing":
                step = say("advice.stopped")
            if part.outcome == "review":
                reviewed += (advice.why_reviewed(part),)
            if not comments and (part.outcome == "review" or mark.score < (mark.auto_score or 0)):
                step += say("advice.no_comment")
        prompt = source(layout.prompt_id(name, part.name))
        stands = standing(mark, part)
        verdict = replace(
            in_feedback(_as_it_stands(part, mark), solutions), reviewed=reviewed, next_step=step
        )
        return PartBlock(prompt, part, stands, own, comments, stands.labelled(verdict))

    parts = [
        part_block(part, mark)
        for part in exercise.parts
        if (mark := marks.cells.get(layout.check_id(name, part.name)))
    ]
    authored = [cell for cell in cells if cell.grade_id and not cell.answer]
    return ExerciseBlock(
        name,
        source(layout.statement_id(name)),
        extras,
        named.get(layout.data_id(name)) if extras.problems else None,
        (*map(CellBlock, work[None]), *parts),
        {key: url for cell in authored for key, url in cell.images.items()} | extras.images,
        # The first cell after the statement has the statement's macros too.
        authored[:2][-1].preamble if authored else NO_PREAMBLE,
    )


def _why_missing(part: PartRecord, worked_on: bool, quiet: bool) -> Text:
    """Above a student's code, "no answer" would be untrue: there is none under the name asked for."""
    plain, message = say("reading.missing"), Text() if quiet else part.message
    if not worked_on:
        return message
    exact = say("feedback.nothing_in", part=part.name)
    return Text.each(lambda code: (message or plain)[code].replace(plain[code], exact[code], 1))


def _as_it_stands(part: PartRecord, mark: CellMark) -> PartRecord:
    """The record without the words that a person's decision has overtaken."""
    settled = part.outcome == "review" and not mark.needs_manual_grade
    overruled = mark.manual_score is not None and mark.manual_score != mark.auto_score
    if settled or (overruled and (mark.score >= mark.cell.maximum or part.credit == 1)):
        return replace(part, message=Text(), hint=Text(), follows=())
    return part
