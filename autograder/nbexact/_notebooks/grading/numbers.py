"""Check that students are marked on the numbers they saw."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from nbexact._catalogue import Text, say
from nbexact._errors import CourseError
from nbexact._exercise.datasets import abridged, is_dataset
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.pool import Pool, draw_name, read_draws, read_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.reading import Submitted
from nbexact._notebooks.submission.template import Template
from nbexact._records import ExerciseRecord
from nbexact._student.layout import SETUP
from nbexact._student.unpacking import is_packed, unpack_numbers

#: How many different set-up cells of one submission are read, and how much larger than ours they may unpack.
MAX_SETUP_CELLS = 4
MAX_BYTES, MAX_RATIO = 2**22, 10


def checked_pools(course: Course, assignment: str, template: Template) -> dict[str, Pool]:
    """The notebook's frozen pools, which are those of its release."""
    if not template.exercises:
        return {}
    path = course.frozen(assignment, template.name)
    rebuild = f"run `nbexact release {assignment}`, which rebuilds it from the released notebook."
    if not path.exists():
        raise CourseError(f"{path} is missing, and holds the students' numbers. Restore it, or {rebuild}")
    remedy = f"Restore it, or delete it and {rebuild}"
    pools = read_frozen(path, remedy)
    released = next(filter(None, map(unpack_numbers, _setup_cells(template))), {})
    saved = read_frozen(course.draws(assignment) / draw_name(released), "Delete it: it is only a copy.")
    for exercise in template.exercises:
        if exercise not in released:
            raise CourseError(
                f"The released {template.name}.ipynb has no numbers for {exercise}: run "
                f"`nbexact release {assignment}` again."
            )
        if exercise not in pools or pools[exercise].published != released[exercise]:
            raise CourseError(f"{path} does not hold the numbers of {exercise} that were released. {remedy}")
        if exercise in saved and saved[exercise].options not in ({}, pools[exercise].options):
            raise CourseError(f"{path} does not hold the options of {exercise} that were released. {remedy}")
    return {exercise: pools[exercise] for exercise in template.exercises}


class OtherNumbers(NamedTuple):
    reason: Text
    #: Those in the student's copy, as text. Empty if it cannot be read.
    shown: str


def other_numbers(
    course: Course,
    assignment: str,
    template: Template,
    pools: Mapping[str, Pool],
    student: str,
    submitted: Submitted,
) -> dict[str, OtherNumbers]:
    """By exercise: why the student may have seen other numbers. Their copy can only ever cause a review."""
    ours = _setup_cells(template)
    theirs = list(dict.fromkeys(cell.source for cell in submitted.cells if is_packed(cell.source)))
    if not pools or theirs == ours[:1]:
        return {}
    limit = MAX_BYTES + MAX_RATIO * len(ours[0])
    seen = [numbers for cell in theirs[:MAX_SETUP_CELLS] if (numbers := unpack_numbers(cell, limit))]

    def own(exercise: str, variants: tuple[Parameters, ...]) -> Parameters:
        return variants[Pool.recovered(variants).position(exercise, student)]

    def differing(exercise: str) -> list[tuple[Parameters, ...]]:
        marked_on = own(exercise, pools[exercise].published)
        return [n[exercise] for n in seen if exercise in n and own(exercise, n[exercise]) != marked_on]

    def shown(exercise: str) -> str:
        items = (item for variants in differing(exercise)[:1] for item in own(exercise, variants).items())
        texts = (f"{name} = {value}" for name, value in items if not str(name).startswith("_"))
        return "; ".join(shorten(text, 300) for text in islice(texts, 30))

    def doubts(exercise: str) -> Iterator[Text]:
        marked_on, others = own(exercise, pools[exercise].published), differing(exercise)
        if seen and not others:
            return
        fields = {
            "assignment": assignment,
            "frozen": _within(course, course.frozen(assignment, template.name)),
        }
        for path, draw in read_draws(course.draws(assignment)).items():
            if exercise in draw and draw[exercise].published in others:
                yield say("marking.earlier_numbers", draw=_within(course, path), **fields)
            elif exercise in draw and not seen and own(exercise, draw[exercise].published) != marked_on:
                yield say("marking.unknown_numbers")
        if others:
            released = _within(course, course.released(assignment) / f"{template.name}.ipynb")
            yield say("marking.other_numbers", released=released, **fields)

    return {name: OtherNumbers(why, shown(name)) for name in pools if (why := next(doubts(name), None))}


class Recall:
    """The parameters on which an exercise was marked, as a verdict file has only a digest of a data set."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._folders = course.source(assignment), course.draws(assignment)

    @cached_property
    def _draws(self) -> list[dict[str, Pool]]:
        return [draw for folder in self._folders for draw in read_draws(folder).values()]

    def __call__(self, record: ExerciseRecord) -> Parameters:
        if not any(map(is_dataset, record.parameters.values())):
            return record.parameters
        pools = (draw[record.name] for draw in self._draws if record.name in draw)
        candidates = (pool.variants[record.variant] for pool in pools if record.variant < len(pool.variants))
        return next((each for each in candidates if abridged(each) == record.parameters), record.parameters)


def _setup_cells(template: Template) -> list[str]:
    """As released, then as the gradebook has it."""
    return [
        text for slot in template.slots if slot.grade_id == SETUP for text in (slot.released, slot.master)
    ]


def _within(course: Course, path: Path) -> str:
    return str(path.relative_to(course.root) if path.is_relative_to(course.root) else path)
