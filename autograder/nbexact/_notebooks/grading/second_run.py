"""Run a notebook again with its faulty functions mended, to see whether those that call them are right.

This is the one process in which a student's code meets a solution's. It has a folder of its own and no
network, and all that it prints or writes is thrown away. Only results leave it, and marking quotes none.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from nbexact._notebooks.submission.script import Part, Script
from nbexact._records import ExerciseRecord
from nbexact._runner.job import Run, Setup, Step
from nbexact._student.layout import second_run

#: The cause of the review that a second run can settle.
_RELIES = "program:relies"


@dataclass(frozen=True)
class SecondRun:
    script: Script
    #: Runs steps in a fresh copy of the submission's folder.
    run: Callable[[Sequence[Step]], Run]
    setup: Setup

    def answers(
        self,
        exercises: Iterable[ExerciseRecord],
        repairs_of: Callable[[str, int, list[str]], Mapping[str, str]],
    ) -> dict[str, dict[str, str]]:
        """By exercise, the further answers to mark it on. A part that gets none stays with a person."""
        if self.setup.confined and self.setup.network:
            return {}
        repairs: dict[Part, str] = {}
        retried: list[Part] = []
        for exercise in exercises:
            relying = [place for place, part in enumerate(exercise.parts) if part.cause == _RELIES]
            if not relying:
                continue
            faulty = [part.name for part in exercise.parts[: relying[-1]] if part.outcome != "correct"]
            cells = repairs_of(exercise.name, exercise.variant, faulty)
            if cells and all(cells.values()):
                repairs |= {(exercise.name, name): cell for name, cell in cells.items()}
                retried += [(exercise.name, exercise.parts[place].name) for place in relying]
        return self._captured(repairs, retried) if retried else {}

    def _captured(self, repairs: Mapping[Part, str], retried: list[Part]) -> dict[str, dict[str, str]]:
        steps, captures, mends = self.script.mended(repairs, retried)
        results = self.run(steps).steps
        if any("ename" in output for step in mends for output in results[step].outputs):
            return {}
        answers: dict[str, dict[str, str]] = {}
        for (exercise, part), step in captures.items():
            if answer := results[step].answer:
                answers.setdefault(exercise, {})[second_run(part)] = answer
        return answers
