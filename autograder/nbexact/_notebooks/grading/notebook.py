"""Grade one notebook: repair it, run it confined, mark its exercises and score its cells."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode

from nbexact._book.typed_work import TypedIn
from nbexact._marking.copied_notebook import spread_doubt
from nbexact._notebooks.grading.assignment import Session
from nbexact._notebooks.grading.authored import authored, own_modules
from nbexact._notebooks.grading.exercises import Answers, ExerciseMarking
from nbexact._notebooks.grading.own_texts import show_own_texts
from nbexact._notebooks.grading.rehearsal import rehearse
from nbexact._notebooks.grading.second_run import SecondRun
from nbexact._notebooks.grading.whose_numbers import Ownership, ownership
from nbexact._notebooks.submission.files import is_notebook
from nbexact._notebooks.submission.graded import GradedNotebook, Submission
from nbexact._notebooks.submission.guarding import Guard
from nbexact._notebooks.submission.lacking import MODULE, lacking
from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.misplaced import doubtful
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.reading import Submitted
from nbexact._notebooks.submission.repair import is_unrelated, repair
from nbexact._notebooks.submission.scores import score_notebook, untouched_answers
from nbexact._notebooks.submission.script import Script
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.typed import as_released, typed_cells
from nbexact._notebooks.submission.typed_errors import with_errors
from nbexact._records import Note, NotebookRecord, PartRecord
from nbexact._runner.job import Job, Run, Step, StepResult

_BLANK = '["missing"]'


@dataclass
class _Ran:
    """What running the notebook gave."""

    answers: Answers = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    #: By grade id: why a person should look, if the assert cell gives points.
    unearned: dict[str, Note] = field(default_factory=dict)
    second_run: SecondRun | None = None


class NotebookGrading:
    def __init__(
        self,
        session: Session,
        template: Template,
        submission: Submission,
        folder: Path,
        fresh_folder: Callable[[], AbstractContextManager[Path]] | None,
    ) -> None:
        """`fresh_folder` gives another working folder, as this one was before any notebook ran.

        It is None if the submission has no code of the student's. Nothing is then run.
        """
        self._session, self._assignment = session, session.assignment
        self._template, self._submission = template, submission
        self._folder, self._fresh_folder = folder, fresh_folder
        self._ran = _Ran()
        #: By exercise: why it could not be marked at all.
        self.failures: dict[str, str] = {}

    @property
    def stands_alone(self) -> bool:
        """Whether there is something to mark without a notebook of the student's."""
        typed, listing = self._submission.typed, self._submission.listing
        if typed is None:
            return False
        found = typed_cells(self._template, typed)
        return bool(found.questions) or not (listing and any(map(is_notebook, listing.files)))

    def refuse(self, why: Note, notes: list[Note]) -> GradedNotebook:
        """Typed answers are marked even if the notebook beside them cannot be, and a person looks."""
        if self.stands_alone:
            return self.grade(None, [*notes, note("review", "typed_alone", why=why.text)])
        return GradedNotebook(NotebookRecord(self._template.name, notes=(*notes, why)))

    def grade(self, own: Submitted | None, notes: list[Note], only: str = "") -> GradedNotebook:
        """`own` is None if all the answers were typed on the site. `only` names the one exercise to mark."""
        template, submission = self._template, self._submission
        submitted = own or as_released(template, submission.student)
        repaired = repair(template, submitted)
        if own and is_unrelated(repaired.matching):
            return self.refuse(note("refusal", "unrelated", notebook=template.name), notes)
        typed = typed_cells(template, submission.typed or TypedIn(), repaired.matching)
        typed.fill(repaired.notebook)

        fold_ids = all(pool.fold_ids for pool in self._assignment.pools[template.name].values())
        whose = ownership(submission, template.name, submitted.typed_id(), fold_ids)
        marking = ExerciseMarking(self._session, template, submission, own, whose.owner, typed, only)
        resources = self._resources()
        notebook = self._assignment.stages.execute(repaired.notebook, resources, partial(self._run, marking))
        repairs = [each for each in repaired.notes if own and each.cell not in typed.questions]
        record = self._mark(marking, whose, [*notes, *repairs])
        record = replace(record, exercises=tuple(with_errors(e, typed, notebook) for e in record.exercises))
        self.failures = marking.failures

        doubts = self._doubts(repaired.matching, notebook, dict(record.parts())) if own else {}
        if_lost = {name: doubt for name, doubt in doubts.items() if name not in typed.questions}
        typed.show(notebook, template, alone=own is None)
        language = self._assignment.course.language
        record, scores = score_notebook(notebook, record, if_lost, self._ran.unearned, language)
        show_own_texts(notebook, template, marking.variants_seen())
        return GradedNotebook(record, notebook, scores, untouched_answers(notebook), resources)

    def _resources(self) -> ResourcesDict:
        """The resources that nbgrader gives to a course's own preprocessors."""
        name = self._template.name
        ids = {"student": self._submission.student, "assignment": self._assignment.name, "notebook": name}
        return ResourcesDict(
            None,
            unique_key=name,
            output_files_dir=f"{name}_files",
            metadata={"name": name, "path": str(self._folder)},
            nbgrader=ids | {"db_url": self._assignment.course.directory.db_url},
        )

    def _run(self, marking: ExerciseMarking, notebook: NotebookNode) -> None:
        assignment, template, fresh_folder = self._assignment, self._template, self._fresh_folder
        kernel = self._session.kernels[template.name]
        guard = Guard(template, authored(assignment, template.name), own_modules(assignment, self._folder))
        skip_tag = assignment.stages.skip_tag
        calls = marking.calls() if fresh_folder else {}
        script = Script(notebook, template, marking.parameters(), calls, skip_tag, guard)
        if fresh_folder is None:
            self._ran = _Ran(script.fill(Run((StepResult(answer=_BLANK),) * len(script.steps)), {}))
            return
        runner = self._session.runner

        def run_again(steps: Sequence[Step]) -> Run:
            with fresh_folder() as folder:
                return runner.run(Job(folder, tuple(steps), kernel))

        run = runner.run(Job(self._folder, script.steps, kernel))
        self._ran = _Ran(
            answers=script.fill(run, rehearse(script, run, run_again)),
            unearned=script.doubts(run),
            notes=list(script.notes(run, assignment.limits)),
            second_run=SecondRun(script, run_again, runner.setup),
        )

    def _mark(self, marking: ExerciseMarking, whose: Ownership, earlier: list[Note]) -> NotebookRecord:
        answers, notes = self._ran.answers, list(earlier)
        records = marking.mark(answers, self._ran.second_run)
        records = [marking.beside_notebooks_numbers(each, answers) for each in records]
        if whose.ruled:
            notes.append(note("repair", "other_id", id=whose.owner))
        elif whose.other_id:
            records = [marking.beside_typed_numbers(each, answers, whose.other_id) for each in records]
        exercises = spread_doubt(records)
        notes += self._ran.notes
        if whose.doubt and any(map(marking.loses_on_own_numbers, exercises)):
            notes.append(whose.doubt)
        return NotebookRecord(self._template.name, exercises, tuple(notes), typed_id=whose.other_id)

    def _doubts(
        self, matching: Matching, ran: NotebookNode, parts: Mapping[str, PartRecord]
    ) -> dict[str | None, Note]:
        """By grade id: why a person should look, if the cell loses marks."""
        doubts = {name: note("review", cause, name) for name, cause in doubtful(matching, ran).items()}
        for name, error in lacking(matching, ran, parts):
            doubts[name] = note("review", "lacking", name, error=error)
            self._assignment.note_lacking(MODULE.findall(error))
        return doubts
