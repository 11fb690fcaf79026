"""Mark the exercises of one submitted notebook, by asking the workers that hold the author's code."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from nbexact._catalogue import Text, in_dialect, say
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import abridged
from nbexact._exercise.parameters import Parameters
from nbexact._marking.sources import watched
from nbexact._marking.typed import as_captured
from nbexact._notebooks.grading.assignment import Session
from nbexact._notebooks.grading.numbers import other_numbers
from nbexact._notebooks.grading.second_run import SecondRun
from nbexact._notebooks.grading.stand_ins import mark_with_sightings
from nbexact._notebooks.grading.whose_numbers import beside_typed_numbers
from nbexact._notebooks.submission.graded import Submission
from nbexact._notebooks.submission.reading import Submitted
from nbexact._notebooks.submission.script import CapturedAnswer, Part
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.typed import TypedCells
from nbexact._records import ExerciseRecord, PartRecord, for_review
from nbexact._student.layout import check_id, interrupted

Answers = Mapping[Part, CapturedAnswer]


class ExerciseMarking:
    def __init__(
        self,
        session: Session,
        template: Template,
        submission: Submission,
        own: Submitted | None,
        owner: str,
        typed: TypedCells,
        only: str = "",
    ) -> None:
        """`own` is the student's notebook, if they have one, and `owner` is the id whose numbers it uses."""
        assignment = session.assignment
        self._session, self._template, self._owner, self._typed = session, template, owner, typed
        self._student, self._has_notebook = submission.student, own is not None
        self._pools = {name: assignment.pools[template.name][name] for name in template.exercises}
        self._to_mark = [only] if only else list(template.exercises)
        self._accepted = submission.ruling.accepted.get(template.name, ())
        # The site shows the numbers of the id that the work is filed under, whatever a notebook says.
        self._on_site = {exercise for exercise, _ in typed.parts}
        self._variants = {
            name: pool.position(name, submission.student if name in self._on_site else owner)
            for name, pool in self._pools.items()
        }
        sources = [*(cell.source for cell in (own.cells if own else ())), *typed.code.values()]
        #: By exercise: what draws the cases that this submission alone meets.
        self._seeds = {
            name: pool.case_seed(submission.student, sources) for name, pool in self._pools.items()
        }
        self._other_numbers = (
            other_numbers(assignment.course, assignment.name, template, self._pools, owner, own)
            if own
            else {}
        )
        #: By exercise: why it could not be marked at all.
        self.failures: dict[str, str] = {}

    def parameters(self) -> dict[str, Parameters]:
        """What the notebook is run on."""
        return {name: self._pools[name].given(variant) for name, variant in self._variants.items()}

    def variants_seen(self) -> dict[str, int]:
        """The variants that the student's own copy is known to have shown."""
        return {name: variant for name, variant in self._variants.items() if name not in self._other_numbers}

    def calls(self) -> dict[Part, str | None]:
        """The inputs on which each function part is called."""
        calls: dict[Part, str | None] = {}
        for exercise, variant in self._variants.items():
            if exercise in self._session.values_only or exercise not in self._to_mark:
                continue
            inputs = self._ask("function_inputs", exercise, variant)
            if inputs and not any(inputs.values()):
                self._session.values_only.add(exercise)
            calls |= {(exercise, part): each for part, each in inputs.items()}
        return calls

    def mark(self, answers: Answers, second_run: SecondRun | None) -> list[ExerciseRecord]:
        records = {name: self._mark(name, answers, {}) for name in self._to_mark}
        if second_run:
            further = second_run.answers(list(records.values()), partial(self._ask, "repairs"))
            for name, more in further.items():
                records[name] = self._mark(name, answers, more)
        return list(records.values())

    def beside_typed_numbers(self, own: ExerciseRecord, answers: Answers, typed: str) -> ExerciseRecord:
        variant = self._pools[own.name].position(own.name, typed)
        if variant == own.variant or own.name in self.failures or own.name in self._other_numbers:
            return own
        captured = {part: answer.captured for part, answer in _answers_to(own.name, answers).items()}
        captured |= {part.name: part.captured for part in own.parts if part.captured}
        marked = self._ask("mark", own.name, variant, captured)
        there = {part: each for part, each in marked.items() if (own.name, part) not in self._typed.parts}
        student = self._student if own.name in self._on_site else self._owner
        return beside_typed_numbers(own, there, typed, student)

    def beside_notebooks_numbers(self, own: ExerciseRecord, answers: Answers) -> ExerciseRecord:
        """A team's notebook may have shown one member's numbers, where the site showed another's."""
        return self.beside_typed_numbers(own, answers, self._owner) if own.name in self._on_site else own

    def loses_on_own_numbers(self, record: ExerciseRecord) -> bool:
        drawn = len(self._pools[record.name].variants) > 1
        return drawn and any(part.captured and part.credit < 1 for part in record.parts)

    def _mark(self, exercise: str, all_answers: Answers, more: Mapping[str, str]) -> ExerciseRecord:
        answers = _answers_to(exercise, all_answers) | self._typed_values(exercise)
        variant, other = self._variants[exercise], self._other_numbers.get(exercise)
        accepted = [part for part in answers if check_id(exercise, part) in self._accepted]
        errors = {interrupted(part): answer.error for part, answer in answers.items() if answer.error}

        def mark(captured: dict[str, str | None], dialect: str) -> dict[str, PartRecord]:
            if exercise in self.failures:
                return {}
            return self._ask(
                "mark", exercise, variant, {**captured, **errors, **more}, accepted, dialect=dialect
            )

        def mark_as_worded(captured: dict[str, str | None]) -> dict[str, PartRecord]:
            """A value that was typed in a browser is not spoken of as a variable."""
            in_browser = self._in_browser(exercise)
            found = mark(captured, self._template.dialect) if answers.keys() - in_browser else {}
            typed = mark(captured, "browser") if in_browser else {}
            return found | {part: each for part, each in typed.items() if part in in_browser}

        marked = mark_with_sightings(answers, mark_as_worded)

        def is_overturned(part: str) -> bool:
            """Whether a check misled the student, as it does until a wrong solution is corrected."""
            told = self._typed.told.get((exercise, part))
            if not told or marked[part].credit == 1 or marked[part].outcome == "review":
                return False
            control = self._session.controls.get(exercise, {}).get(part, "")
            refused = told.refused if (exercise, part) in self._typed.values else ()
            again = (mark({part: as_captured(each, control)}, "browser").get(part) for each in refused)
            return told.is_right or any(each and each.outcome == "correct" for each in again)

        def record(part: str) -> PartRecord:
            if other and (exercise, part) not in self._typed.parts:
                waiting = for_review(part, other.reason, "other_numbers")
                return replace(waiting, answer=marked[part].answer) if part in marked else waiting
            if part not in marked or part not in answers:
                failure = Text.untranslated(self.failures.get(exercise, ""))
                reason = failure or say("marking.no_longer_asked", exercise=exercise, part=part)
                return for_review(part, reason, "failed" if failure else "no_longer_asked")
            if is_overturned(part):
                return marked[part].in_review(say("marking.overturned"), "overturned")
            if marked[part].outcome == "missing" and answers[part].error:
                prevented = say("marking.prevented", error=answers[part].error)
                return replace(marked[part], message=marked[part].message + prevented)
            if marked[part].message == in_dialect("browser", say, "reading.missing"):
                # It is too late to ask for an answer, as the page does.
                return replace(marked[part], message=say("reading.missing"))
            return marked[part]

        parts = tuple(map(record, self._template.exercises[exercise]))
        parameters = abridged(self._pools[exercise].variants[variant])
        return ExerciseRecord(exercise, variant, parameters, parts, other.shown if other else "")

    def _typed_values(self, exercise: str) -> dict[str, CapturedAnswer]:
        typed = {part: each for (name, part), each in self._typed.values.items() if name == exercise}
        controls = self._session.controls
        if typed and not controls.get(exercise):
            controls[exercise] = self._ask("controls", exercise, self._variants[exercise])
        return {
            part: CapturedAnswer(as_captured(each, controls[exercise].get(part, "")), error="")
            for part, each in typed.items()
        }

    def _in_browser(self, exercise: str) -> set[str]:
        """The parts with a typed value, and those left blank by a student who has no notebook."""
        parts = {(exercise, part) for part in self._template.exercises[exercise]}
        blank = set() if self._has_notebook else parts - self._typed.parts
        return {part for _, part in blank | (parts & self._typed.values.keys())}

    def _ask(self, task: str, exercise: str, variant: int, *arguments: object, dialect: str = "") -> dict:
        """`task` names a function of `_marking/tasks.py`. The result is empty if the author's code fails."""
        assignment, course = self._session.assignment, self._session.assignment.course
        frozen = course.frozen(assignment.name, self._template.name)
        call = (in_dialect, dialect or self._template.dialect, watched, task)
        where = (course.root, frozen, exercise, variant, course.language, self._seeds[exercise])
        try:
            result, sources = self._session.workers.call(*call, *where, *arguments)
        except AuthorError as error:
            self.failures.setdefault(exercise, str(error))
            return {}
        assignment.note_used(sources)
        return result


def _answers_to(exercise: str, answers: Answers) -> dict[str, CapturedAnswer]:
    return {part: answer for (name, part), answer in answers.items() if name == exercise}
