"""All that is the same for every submission of an assignment."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePath

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.utils import find_all_files

from nbexact._book.facts import AttemptVerdict
from nbexact._digests import PACKAGE, digest, own_code_digest, source_digest
from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._marking.sources import UNSTEADY, module_files, source_names
from nbexact._marking.workers import Workers
from nbexact._notebooks.grading.numbers import checked_pools
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.nbgrader.stages import Stages
from nbexact._runner.interface import Runner
from nbexact._runner.job import Limits

_IMPORTED = re.compile(r"^[ \t]*(?:from|import) +([A-Za-z]\w*)", re.MULTILINE)


class Assignment:
    def __init__(self, course: Course, converter: Autograde, gradebook: Gradebook, name: str) -> None:
        self.course, self.converter, self.name = course, converter, name
        self.stages = Stages(converter)
        self.templates = read_templates(course, gradebook, name)
        self.pools = {template.name: checked_pools(course, name, template) for template in self.templates}
        settings = course.settings
        self.limits = Limits(
            cell_seconds=self.stages.cell_seconds,
            notebook_seconds=settings.notebook_seconds,
            memory_mb=settings.memory_mb,
            processes=settings.processes,
            file_mb=settings.file_mb,
            output_mb=settings.output_mb,
        )
        source = course.source(name)
        self.source_files = _own_files(source, [*course.directory.ignore, f"*{SUFFIX}"])
        own = set(map(PurePath, converter.exclude_overwriting.get(name, ())))
        #: These replace the student's files of the same name.
        self.masters = {
            f: path for f, path in self.source_files.items() if f.suffix != ".ipynb" and f not in own
        }
        self._source_digest = cache(partial(source_digest, course.root))
        self.fingerprint = self._fingerprint()
        #: The digests of the course's modules and files that have been used so far.
        self._used = {name: self._source_digest(name) for name in _own_modules(course.root)}

    def note_used(self, sources: Mapping[str, str]) -> None:
        for name, found in sources.items():
            if self._used.setdefault(name, found) != found:
                self._used[name] = UNSTEADY

    def note_lacking(self, modules: Iterable[str]) -> None:
        """Installing one of these libraries then makes the marks out of date."""
        self.note_used({PACKAGE + name: self._source_digest(PACKAGE + name) for name in modules})

    @property
    def sources(self) -> dict[str, str]:
        return dict(self._used)

    def is_as_in(self, verdict: AttemptVerdict) -> bool:
        return verdict.fingerprint == self.fingerprint and all(
            self._source_digest(name) == found for name, found in verdict.sources.items()
        )

    def _fingerprint(self) -> str:
        settings, config = self.course.settings, self.converter.config
        stages = self.stages.all
        classes = [stage if isinstance(stage, type) else type(stage) for stage in stages]
        sections = {base.__name__: config.get(base.__name__) for cls in classes for base in cls.__mro__}
        locked = (slot.master for template in self.templates for slot in template.slots if slot.locked)
        imported = set(_IMPORTED.findall("\n".join(locked))) - sys.stdlib_module_names
        used = [*(PACKAGE + name for name in sorted(imported)), *map(os.path.expanduser, settings.readable)]
        facts = [
            own_code_digest(__name__),
            self.limits,
            [settings.language, settings.real_kernel, settings.network, settings.readable],
            sorted(
                (name, sorted((key, _code(value)) for key, value in section.items()))
                for name, section in sections.items()
                if section
            ),
            list(map(_code, stages)),
            [[(slot.master, slot.metadata.get("nbgrader")) for slot in t.slots] for t in self.templates],
            [[t.metadata for t in self.templates], self.pools, list(self.masters)],
            list(map(self._source_digest, used)),
        ]
        return digest([re.sub(r" at 0x\w+", "", repr(facts))], self.masters.values())


def _own_modules(root: Path) -> list[str]:
    """Those that the configuration has imported from the course, such as a plugin and its helpers."""
    inside = (file for file in module_files(list(sys.modules)) if file.startswith(f"{root}{os.sep}"))
    return [name for name in source_names(root, inside) if not name.startswith(PACKAGE)]


def _own_files(folder: Path, ignore: list[str]) -> dict[PurePath, Path]:
    """The instructor's links, to a shared data file say, are followed as nbgrader follows them."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is missing: grading needs the assignment's source folder.")
    return {
        Path(file).relative_to(folder): Path(file) for file in sorted(find_all_files(str(folder), ignore))
    }


def _code(stage: object) -> list[object]:
    """Enough to see that a preprocessor, a plugin or a setting was edited in the configuration."""
    members = list(vars(stage).values()) if isinstance(stage, type) else [stage]
    found: list[object] = [repr(stage), _constants(members)]
    for function in filter(inspect.isfunction, members):
        code, named = function.__code__, map(function.__globals__.get, function.__code__.co_names)
        found += [code.co_code.hex(), code.co_names, _constants([*code.co_consts, *named])]
    return found


def _constants(values: Iterable[object]) -> list[object]:
    return [value for value in values if isinstance(value, str | int | float)]


@dataclass(frozen=True)
class Session:
    """An assignment, and the processes that grade it."""

    assignment: Assignment
    #: The first call starts it, so work with no code needs none.
    start_runner: Callable[[], Runner]
    workers: Workers
    #: By notebook: the kernel to start, or None for a fork.
    kernels: Mapping[str, str | None]
    #: The exercises that were found to have no function part.
    values_only: set[str] = field(default_factory=set)
    #: By exercise, then by part that takes a value: how it is typed.
    controls: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def runner(self) -> Runner:
        return self.start_runner()
