"""The site's workers, which draw questions and mark answers, and the questions that they have drawn."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, TypeVar

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.outline import Section
from nbexact._web.lanes import Lanes
from nbexact._web.site import tasks
from nbexact._web.site.assignments import Assignments, SiteAssignment, Stamp

T = TypeVar("T")
#: How many drawn exercises are kept: a test of ten exercises, with the usual pools, in two languages.
_KEPT = 4000


class Marker:
    def __init__(self, course: Course, workers: int) -> None:
        self._course, self._workers = course, workers
        self._lanes = Lanes(workers)
        self._sources: Stamp | None = None
        self._drawn: OrderedDict[object, asyncio.Future[tasks.Drawn]] = OrderedDict()
        #: The assignments and students whose checks are known to agree with the code that the workers have.
        self.rechecked: set[tuple[str, str]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self._lanes.close)

    async def follow(self, assignments: Assignments) -> None:
        """A worker keeps the code and the numbers that it has loaded, so a change to them needs new ones."""
        if assignments.sources == self._sources:
            return
        old, self._lanes, self._sources = self._lanes, Lanes(self._workers), assignments.sources
        self._drawn.clear()
        self.rechecked = set()
        await self._lanes.in_each(tasks.ready)
        await asyncio.to_thread(old.close)

    def variant(self, assignment: SiteAssignment, section: Section, student: str) -> tasks.Variant:
        course, notebook, exercise = self._course, section.notebook, section.exercise
        position = assignment.pools[notebook][exercise].position(exercise, student)
        (dialect,) = (each.dialect for each in assignment.outline.templates if each.name == notebook)
        return tasks.Variant(
            course.root, course.frozen(assignment.name, notebook), exercise, position, dialect
        )

    async def draw_ahead(self, assignment: SiteAssignment) -> None:
        """Draw every variant, one at a time, so that a hall which starts together waits for none."""
        for section in assignment.outline.sections:
            if section.sort == "exercise":
                first = self.variant(assignment, section, "")
                for position in range(len(assignment.pools[section.notebook][section.exercise].variants)):
                    await self.drawn(replace(first, position=position), self._course.language, section)

    async def ask(self, task: Callable[..., T], *arguments: Any) -> T:
        """A task that proves costly waits behind other costly ones alone."""
        result = await self._lanes.quickly(task, *arguments)
        return await self._lanes.slowly(task, *arguments) if result is None else result

    async def ask_briefly(self, task: Callable[..., T], *arguments: Any) -> T | None:
        return await self._lanes.quickly(task, *arguments)

    async def drawn(self, variant: tasks.Variant, language: str, section: Section) -> tasks.Drawn:
        key = (variant, language, section.fields)
        if key not in self._drawn:
            self._drawn[key] = asyncio.ensure_future(self._lanes.patiently(tasks.drawn, *key))
        self._drawn.move_to_end(key)
        drawing = self._drawn[key]
        if len(self._drawn) > _KEPT:
            self._drawn.popitem(last=False)
        try:
            return await asyncio.shield(drawing)
        except Exception:
            self._drawn.pop(key, None)
            raise
