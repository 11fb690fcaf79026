"""Grade one notebook: repair it, run it confined, mark its exercises and score its cells."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode
from nbgrader import utils

from nbexact._book.people import is_pseudonym
from nbexact._catalogue import Text, in_dialect, say
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import abridged
from nbexact._grading.assignment import Assignment
from nbexact._grading.authored import authored, own_modules
from nbexact._grading.numbers import OtherNumbers, other_numbers
from nbexact._grading.other_id import beside_typed_numbers
from nbexact._grading.own_texts import show_own_texts
from nbexact._grading.rehearsal import rehearse
from nbexact._grading.second_run import SecondRun
from nbexact._grading.sight import mark_with_sightings
from nbexact._marking.copied_notebook import spread_doubt
from nbexact._marking.sources import watched
from nbexact._marking.workers import Workers
from nbexact._records import ExerciseRecord, Note, NotebookRecord, PartRecord, for_review
from nbexact._runner.job import Job, Run, Runner, Step
from nbexact._student.identity import id_key
from nbexact._student.layout import check_id
from nbexact._submission.doubt import doubtful
from nbexact._submission.graded import GradedNotebook, Submission
from nbexact._submission.guarding import Guard
from nbexact._submission.lacking import MODULE, lacking
from nbexact._submission.matching import Matching
from nbexact._submission.notes import note
from nbexact._submission.reading import Submitted
from nbexact._submission.repair import is_unrelated, repair
from nbexact._submission.scores import Score, score_cell, show_text, show_verdict
from nbexact._submission.script import CapturedAnswer, Part, Script, grade_id
from nbexact._submission.template import Template
from nbexact._submission.typed_id import typed_id


@dataclass(frozen=True)
class Session:
    """An assignment, and the processes that grade it."""

    assignment: Assignment
    runner: Runner
    workers: Workers
    #: By notebook: the kernel to start, or None for a fork.
    kernels: Mapping[str, str | None]
    #: The exercises that were found to have no function part.
    values_only: set[str] = field(default_factory=set)


class NotebookGrading:
    def __init__(
        self,
        session: Session,
        template: Template,
        submission: Submission,
        folder: Path,
        fresh_folder: Callable[[], AbstractContextManager[Path]],
    ) -> None:
        """`fresh_folder` gives another working folder, as this one was before any notebook ran."""
        self._fresh_folder = fresh_folder
        student, self._team = submission.student, submission.team
        self._accepted = submission.ruling.accepted.get(template.name, ())
        self._session, self._template, self._student, self._folder = session, template, student, folder
        self._course = session.assignment.course
        self._pools = session.assignment.pools[template.name]
        #: The id whose numbers are used.
        self._owner = student
        #: The id on whose numbers a person has said to mark it.
        self._ruled = submission.ruling.numbers.get(template.name)
        self._variants: dict[str, int] = {}
        #: By exercise: what draws the cases that this submission alone meets.
        self._seeds: dict[str, str] = {}
        self._notes: list[Note] = []
        self._answers: dict[Part, CapturedAnswer] = {}
        #: By grade id: why a person should look, if the assert cell gives points.
        self._unearned: dict[str, Note] = {}
        self._second_run: SecondRun | None = None
        self._other_numbers: dict[str, OtherNumbers] = {}
        #: By exercise: why it could not be marked at all.
        self.failures: dict[str, str] = {}

    def grade(self, submitted: Submitted, notes: list[Note]) -> GradedNotebook:
        repaired = repair(self._template, submitted)
        if is_unrelated(repaired.matching):
            refusal = note("refusal", "unrelated", notebook=self._template.name)
            return GradedNotebook(NotebookRecord(self._template.name, notes=(*notes, refusal)))
        self._notes += [*notes, *repaired.notes]
        group = self._team
        typed = typed_id(submitted)
        named = next((member for member in group if id_key(member, True) == id_key(typed, True)), None)
        if anonymous := is_pseudonym(self._student):
            named = typed
        usual = named or self._student
        folded = all(pool.fold_ids for pool in self._pools.values())
        other = typed if typed and id_key(typed, folded) != id_key(usual, folded) else None
        self._owner = self._ruled or usual
        self._notes += [note("repair", "other_id", id=self._ruled)] if self._ruled else []
        self._variants = {name: pool.position(name, self._owner) for name, pool in self._pools.items()}
        work = [cell.source for cell in submitted.cells]
        self._seeds = {name: pool.case_seed(self._student, work) for name, pool in self._pools.items()}
        self._other_numbers = other_numbers(
            self._course, self._session.assignment.name, self._template, self._pools, self._owner, submitted
        )
        resources = self._resources()
        notebook = self._session.assignment.stages.execute(repaired.notebook, resources, self._run)
        exercises = list(map(self._mark, self._template.exercises))
        if self._second_run:
            more = self._second_run.answers(exercises, partial(self._ask, "repairs"))
            exercises = [self._mark(e.name, more[e.name]) if e.name in more else e for e in exercises]
        if other and not self._ruled:
            exercises = [self._beside_typed_numbers(exercise, other) for exercise in exercises]
        record = NotebookRecord(self._template.name, spread_doubt(exercises), typed_id=other)
        parts = dict(record.parts())
        if (
            (anonymous or len(group) > 1)
            and not (named or self._ruled)
            and self._loses_on_own_numbers(record)
        ):
            cause = "anonymous_numbers" if anonymous else "group_numbers"
            self._notes.append(note("review", cause, student=self._owner))
        points = self._score(notebook, parts, self._doubts(repaired.matching, notebook, parts))
        seen = {name: index for name, index in self._variants.items() if name not in self._other_numbers}
        show_own_texts(notebook, self._template, seen)
        doubted = {note.cell for note in self._notes if note.level == "review"}
        answers = (cell for cell in notebook.cells if utils.is_solution(cell))
        return GradedNotebook(
            replace(record, notes=tuple(self._notes)),
            notebook,
            {name: Score(score, name in doubted) for name, score in points.items()},
            frozenset(
                cell.metadata.nbgrader.grade_id
                for cell in answers
                if cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell)
            ),
            resources,
        )

    def _beside_typed_numbers(self, own: ExerciseRecord, typed: str) -> ExerciseRecord:
        variant = self._pools[own.name].position(own.name, typed)
        if variant == own.variant or own.name in self.failures or own.name in self._other_numbers:
            return own
        captured = {part: each.captured for (name, part), each in self._answers.items() if name == own.name}
        captured |= {part.name: part.captured for part in own.parts if part.captured}
        return beside_typed_numbers(own, self._ask("mark", own.name, variant, captured), typed, self._owner)

    def _loses_on_own_numbers(self, record: NotebookRecord) -> bool:
        drawn = (each for each in record.exercises if len(self._pools[each.name].variants) > 1)
        return any(part.captured and part.credit < 1 for each in drawn for part in each.parts)

    def _doubts(
        self, matching: Matching, ran: NotebookNode, parts: Mapping[str, PartRecord]
    ) -> dict[str | None, Note]:
        """By grade id: why a person should look, if the cell loses marks."""
        doubts = {name: note("review", cause, name) for name, cause in doubtful(matching, ran).items()}
        for name, error in lacking(matching, ran, parts):
            doubts[name] = note("review", "lacking", name, error=error)
            self._session.assignment.note_lacking(MODULE.findall(error))
        return doubts

    def _resources(self) -> ResourcesDict:
        """As nbgrader gives them to a course's own preprocessors."""
        name, assignment = self._template.name, self._session.assignment.name
        ids = {"student": self._student, "assignment": assignment, "notebook": name}
        return ResourcesDict(
            None,
            unique_key=name,
            output_files_dir=f"{name}_files",
            metadata={"name": name, "path": str(self._folder)},
            nbgrader=ids | {"db_url": self._course.directory.db_url},
        )

    def _ask(self, task: str, exercise: str, variant: int, *arguments: object) -> dict:
        frozen = self._course.frozen(self._session.assignment.name, self._template.name)
        where = (self._course.root, frozen, exercise, variant, self._course.language, self._seeds[exercise])
        work = (in_dialect, self._template.dialect, watched, task)
        try:
            result, sources = self._session.workers.call(*work, *where, *arguments)
        except AuthorError as error:
            self.failures.setdefault(exercise, str(error))
            return {}
        self._session.assignment.note_used(sources)
        return result

    def _function_inputs(self, exercise: str, variant: int) -> dict[str, str | None]:
        if exercise in self._session.values_only:
            return {}
        inputs = self._ask("function_inputs", exercise, variant)
        if inputs and not any(inputs.values()):
            self._session.values_only.add(exercise)
        return inputs

    def _run(self, notebook: NotebookNode) -> None:
        calls = {
            (exercise, part): inputs
            for exercise, variant in self._variants.items()
            for part, inputs in self._function_inputs(exercise, variant).items()
        }
        parameters = {name: self._pools[name].given(index) for name, index in self._variants.items()}
        assignment, runner = self._session.assignment, self._session.runner
        kernel = self._session.kernels[self._template.name]
        guard = Guard(
            self._template, authored(assignment, self._template.name), own_modules(assignment, self._folder)
        )
        script = Script(notebook, self._template, parameters, calls, assignment.stages.skip_tag, guard)

        def run_again(steps: Sequence[Step]) -> Run:
            with self._fresh_folder() as folder:
                return runner.run(Job(folder, tuple(steps), kernel))

        run = runner.run(Job(self._folder, script.steps, kernel))
        self._answers = script.fill(run, rehearse(script, run, run_again))
        self._unearned = script.doubts(run)
        self._second_run = SecondRun(script, run_again, runner.setup)
        self._notes += script.notes(run, self._session.assignment.limits)

    def _mark(self, exercise: str, more: Mapping[str, str] = {}) -> ExerciseRecord:
        answers = {part: answer for (name, part), answer in self._answers.items() if name == exercise}
        variant, other = self._variants[exercise], self._other_numbers.get(exercise)

        def mark(captured: dict[str, str | None]) -> dict[str, PartRecord]:
            if exercise in self.failures:
                return {}
            accepted = [part for part in answers if check_id(exercise, part) in self._accepted]
            return self._ask("mark", exercise, variant, {**captured, **more}, accepted)

        marked = mark_with_sightings(answers, mark)

        def record(part: str) -> PartRecord:
            if other:
                waiting = for_review(part, other.reason, "other_numbers")
                return replace(waiting, answer=marked[part].answer) if part in marked else waiting
            if part not in marked or part not in answers:
                failure = Text.untranslated(self.failures.get(exercise, ""))
                reason = failure or say("marking.no_longer_asked", exercise=exercise, part=part)
                return for_review(part, reason, "failed" if failure else "no_longer_asked")
            if marked[part].outcome == "missing" and (error := answers[part].error):
                return replace(
                    marked[part], message=marked[part].message + say("marking.prevented", error=error)
                )
            return marked[part]

        parts = tuple(map(record, self._template.exercises[exercise]))
        parameters = abridged(self._pools[exercise].variants[variant])
        return ExerciseRecord(exercise, variant, parameters, parts, other.shown if other else "")

    def _score(
        self, notebook: NotebookNode, parts: Mapping[str, PartRecord], in_doubt: Mapping[str | None, Note]
    ) -> dict[str, float | None]:
        scores: dict[str, float | None] = {}
        for cell in notebook.cells:
            if not (name := grade_id(cell)) or not (utils.is_grade(cell) or utils.is_task(cell)):
                continue
            doubt = None
            if name in parts:
                points = show_verdict(cell, parts[name], self._course.language)
            else:
                points, doubt = score_cell(cell) if utils.is_grade(cell) else (None, None)
            if name in in_doubt and points is not None and points < cell.metadata.nbgrader.points:
                doubt = doubt or in_doubt[name]
            if points and not doubt:
                doubt = self._unearned.get(name)
            self._notes += [doubt] if doubt else []
            for reason in (n.text for n in self._notes if n.level == "review" and n.cell == name):
                show_text(cell, reason[self._course.language])
            scores[name] = points
        return scores
