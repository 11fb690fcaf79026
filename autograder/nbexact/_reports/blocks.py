"""A student's notebook, marks and verdicts, arranged as the blocks of their feedback page."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from nbexact._book.marks import TOO_EARLY, WITNESS, CellMark, NotebookMarks
from nbexact._catalogue import Text, in_dialect, say
from nbexact._pages import advice
from nbexact._pages.disclosure import ShownCell
from nbexact._pages.fractions import with_typed_fractions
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
    result: CellResult | None = None
    comments: tuple[str, ...] = ()
    #: What it asks, as Markdown, where its id says nothing.
    title: Text = Text()
    verdict: ShownVerdict | None = None


@dataclass(frozen=True)
class PartBlock:
    template: ClassVar[str] = "part"
    prompt: str
    record: PartRecord
    result: CellResult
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
    def results(self) -> list[CellResult]:
        return [block.result for block in self.blocks if block.result]


def _result(mark: CellMark, part: PartRecord | None = None, failed: bool = False) -> CellResult:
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
    """The blocks, in the notebook's order. Graded cells that it lacks come last."""
    cells = [cell for cell in cells if not {cell.grade_id, cell.id} & _SCAFFOLDING]
    owners = {grade_id: exercise for exercise in record.exercises for grade_id in _grade_ids(exercise)}
    titles = _titles([name for name in marks.cells if name not in owners], questions)
    maker = _BlockMaker(cells, marks, record, titles, solutions)
    order, gathered = _gather(cells, owners)
    order += [exercise for exercise in record.exercises if exercise.name not in gathered]

    blocks: list[CellBlock | ExerciseBlock] = []
    for item in order:
        if isinstance(item, ShownCell):
            blocks.append(maker.cell(item.grade_id, item))
        else:
            blocks.append(maker.exercise(item, gathered.get(item.name, []), extras[item.name]))
    shown = {cell.grade_id for cell in cells} | owners.keys()
    blocks += [maker.cell(name, None) for name in marks.cells if name not in shown]
    return blocks


def _gather(
    cells: Sequence[ShownCell], owners: Mapping[str, ExerciseRecord]
) -> tuple[list[ShownCell | ExerciseRecord], dict[str, list[ShownCell]]]:
    """The cells with each exercise in the place of its own, and then those cells by exercise.

    An exercise runs from its first cell to its last, and takes in the cells that the student added between.
    """
    last = {owners[cell.grade_id].name: n for n, cell in enumerate(cells) if cell.grade_id in owners}
    order: list[ShownCell | ExerciseRecord] = []
    gathered: dict[str, list[ShownCell]] = {}
    current = None
    for n, cell in enumerate(cells):
        if cell.grade_id in owners:
            current = owners[cell.grade_id].name
            if current not in gathered:
                order.append(owners[cell.grade_id])
            gathered.setdefault(current, []).append(cell)
        elif current and n < last[current] and not cell.grade_id:
            gathered[current].append(cell)
        else:
            order.append(cell)
    return order, gathered


def _grade_ids(exercise: ExerciseRecord) -> Iterator[str]:
    yield from (layout.statement_id(exercise.name), layout.data_id(exercise.name))
    for part in exercise.parts:
        for role in (layout.prompt_id, layout.answer_id, layout.check_id):
            yield role(exercise.name, part.name)


def _titles(names: Sequence[str], questions: Mapping[str, str]) -> dict[str, Text]:
    return {
        name: say("feedback.question", number=number) + Text.untranslated(questions.get(name, ""))
        for number, name in enumerate(names, 1)
        if is_generated(name)
    }


def _answers_above(cells: Sequence[ShownCell]) -> dict[str, str]:
    """For each cell's grade id, the grade id of the last answer cell at or before it."""
    found, last = {}, ""
    for cell in cells:
        if cell.answer:
            last = cell.grade_id
        found[cell.grade_id] = last
    return found


def settled(note: Note) -> Text:
    # The note on a lacking library tells the instructor what to install, and is not for the student.
    return say("advice.why_other") if note.cause == "lacking" else say("advice.reviewed", why=note.text)


class _BlockMaker:
    """Makes the blocks of one notebook."""

    def __init__(
        self,
        cells: Sequence[ShownCell],
        marks: NotebookMarks,
        record: NotebookRecord,
        titles: Mapping[str, Text],
        solutions: bool,
    ) -> None:
        self._marks, self._notes, self._titles, self._solutions = marks, record.notes, titles, solutions
        self._answer_above = _answers_above(cells)
        #: An error is withheld. The message of a missing answer quotes errors, so it is left out too.
        self._quiet = any(cell.failure and cell.failure.withheld and not cell.has_hidden for cell in cells)

    def cell(self, name: str, cell: ShownCell | None) -> CellBlock:
        mark = self._marks.cells.get(name)
        if not mark:
            return CellBlock(cell, comments=self._comments(name))
        result = _result(mark, failed=bool(cell and cell.failure))
        next_step = _as_worded(cell, self._after_cell, cell, mark) if cell and lost_points(mark) else Text()
        verdict = result.labelled(ShownVerdict(reviewed=self._reviewed(mark), next_step=next_step))
        return CellBlock(cell, result, self._comments(name), self._titles.get(name, Text()), verdict)

    def _after_cell(self, cell: ShownCell, mark: CellMark) -> Text:
        name = cell.grade_id
        answer = self._answer_above[name]
        if not mark.cell.manual and self._stopped(name, answer):
            return say("advice.stopped")
        if not mark.cell.manual and cell.failure:
            return say("advice.hidden_test" if cell.failure.hidden else "advice.visible_test")
        if cell.untouched:
            return say("advice.unanswered")
        if mark.manual_score is not None:
            # A comment on a test is stored on the answer above it.
            explained = self._comments(name) or (cell.kind == "code" and self._comments(answer))
            return Text() if explained else say("advice.no_comment")
        return say("advice.hidden_test" if cell.has_hidden else "advice.visible_test")

    def exercise(self, exercise: ExerciseRecord, cells: list[ShownCell], extras: Extras) -> ExerciseBlock:
        name = exercise.name
        named = {cell.grade_id: cell for cell in cells}
        # Each text as this student read it.
        texts = {grade_id: cell.source for grade_id, cell in named.items() if cell.kind == "markdown"}
        texts |= {grade_id: text for grade_id, text in extras.texts.items() if text}
        work = _work_by_part(exercise, cells)
        blocks: list[PartBlock | CellBlock] = [CellBlock(cell) for cell in work[None]]
        for part in exercise.parts:
            mark = self._marks.cells.get(layout.check_id(name, part.name))
            if mark:
                prompt = texts.get(layout.prompt_id(name, part.name), "")
                answer, columns = layout.answer_id(name, part.name), extras.columns.get(part.name)
                verdict = _as_worded(
                    named.get(answer), self._verdict, part, mark, answer, work[part.name], columns
                )
                result, own = _result(mark, part), tuple(work[part.name])
                blocks.append(
                    PartBlock(prompt, part, result, own, self._comments(answer), result.labelled(verdict))
                )
        authored = [cell for cell in cells if cell.grade_id and not cell.answer]
        return ExerciseBlock(
            name,
            texts.get(layout.statement_id(name), ""),
            extras,
            named.get(layout.data_id(name)) if extras.problems else None,
            tuple(blocks),
            {key: url for cell in authored for key, url in cell.images.items()} | extras.images,
            # The first cell after the statement has the statement's macros too.
            authored[:2][-1].preamble if authored else NO_PREAMBLE,
        )

    def _verdict(
        self, part: PartRecord, mark: CellMark, answer: str, work: list[ShownCell], columns: int | None
    ) -> ShownVerdict:
        """`answer` is the grade id of the part's answer cell."""
        worked_on = any(not cell.untouched and cell.source.strip() for cell in work)
        stopped = worked_on and self._stopped(answer, mark.cell.name)
        if part.outcome == "missing":
            # An interruption is the grader's, and no error of the student's.
            part = replace(part, message=_why_missing(part, worked_on, self._quiet or stopped))
        part = replace(part, answer=with_typed_fractions(part.answer, "\n".join(x.source for x in work)))
        verdict = in_feedback(_as_it_stands(part, mark), self._solutions)
        if not lost_points(mark):
            return verdict
        reviewed, next_step = self._reviewed(mark), advice.after_part(part, columns, worked_on)
        if stopped and part.outcome == "missing":
            next_step = say("advice.stopped")
        if part.outcome == "review":
            reviewed.append(advice.why_reviewed(part))
        lowered_by_hand = part.outcome == "review" or mark.score < (mark.auto_score or 0)
        if lowered_by_hand and not self._comments(answer):
            next_step += say("advice.no_comment")
        return replace(verdict, reviewed=reviewed, next_step=next_step)

    def _comments(self, name: str) -> tuple[str, ...]:
        return (self._marks.comments[name],) if name in self._marks.comments else ()

    def _reviewed(self, mark: CellMark) -> list[Text]:
        """The doubts about a cell that a person has settled with less than its points."""
        if not lost_points(mark):
            return []
        doubts = (note for note in self._notes if note.level == "review" and note.cell == mark.cell.name)
        return [settled(note) for note in doubts if note.cause != "kept"]

    def _stopped(self, *grade_ids: str) -> bool:
        """Whether a time limit stopped one of these cells, or came before it."""
        stops = {"cell_time", "notebook_time"}
        if any(note.cause == "notebook_time" for note in self._notes):
            stops.add("not_run")
        return any(note.cell in grade_ids and note.cause in stops for note in self._notes)


def _as_worded(answer: ShownCell | None, work: Callable[..., Any], *arguments: object) -> Any:
    """Someone who answered on the site is told nothing of cells and kernels."""
    return in_dialect("browser", work, *arguments) if answer and answer.on_site else work(*arguments)


def _work_by_part(exercise: ExerciseRecord, cells: list[ShownCell]) -> dict[str | None, list[ShownCell]]:
    """A student's own cells belong to the part whose prompt they follow, or to None before the first."""
    prompts = {layout.prompt_id(exercise.name, part.name): part.name for part in exercise.parts}
    answers = {layout.answer_id(exercise.name, part.name): part.name for part in exercise.parts}
    work: dict[str | None, list[ShownCell]] = defaultdict(list)
    current = None
    for cell in cells:
        current = prompts.get(cell.grade_id, current)
        if cell.grade_id in answers or not cell.grade_id:
            work[answers.get(cell.grade_id, current)].append(cell)
    return work


def _why_missing(part: PartRecord, worked_on: bool, quiet: bool) -> Text:
    """Above a student's code, "no answer" would be untrue: there is none under the name asked for."""
    plain = say("reading.missing")
    message = Text() if quiet else part.message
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
    if mark.waits in (WITNESS, TOO_EARLY) and part.message == say("kinds.wrong"):
        return replace(part, message=say("waiting.held_back"))
    return part
