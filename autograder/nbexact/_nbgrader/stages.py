"""The course's lists of preprocessors, split around the stages that we do ourselves."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.converters import Autograde
from traitlets.utils.importstring import import_item

from nbexact._errors import CourseError

Resources = dict[str, Any]
#: Repair does all that these do.
_REPAIRS = (
    stock.ClearOutput,
    stock.DeduplicateIds,
    stock.OverwriteKernelspec,
    stock.OverwriteCells,
    stock.CheckCellMetadata,
)


class _Confined(stock.Execute):
    """Slipped beneath the course's own subclass of `Execute`, whose call to `super()` then ends here."""

    run: Callable[[NotebookNode], None]

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> tuple[NotebookNode, Any]:
        self.run(nb)
        return nb, resources


class Stages:
    def __init__(self, converter: Autograde) -> None:
        self._converter = converter
        sanitize, autograde = (
            [import_item(stage) if isinstance(stage, str) else stage for stage in stages]
            for stages in (converter.sanitize_preprocessors, converter.autograde_preprocessors)
        )
        execute = _position(autograde, ExecutePreprocessor)
        save = _position(autograde, stock.SaveAutoGrades)
        self.all = sanitize + autograde
        # Those of nbgrader's that follow one of the course's own still run, as they may undo its work.
        self._before_run = [*itertools.dropwhile(_REPAIRS.__contains__, sanitize), *autograde[:execute]]
        self._after_run = autograde[execute + 1 : save]
        self._after_save = [
            s for s in autograde[save:] if s not in (stock.SaveAutoGrades, stock.CheckCellMetadata)
        ]

        own = autograde[execute]
        if not isinstance(own, type) or _runs_cells(own):
            raise CourseError(
                f"{own} in Autograde.autograde_preprocessors runs cells itself, and cannot be confined. "
                "Use nbgrader's Execute, or a subclass that only extends preprocess()."
            )
        bases = (own, _Confined) if own not in _Confined.__mro__ else (_Confined,)
        self._execute = type(own.__name__, bases, {})
        settings = self._execute(parent=converter)
        self.cell_seconds: int | None = settings.timeout if (settings.timeout or 0) > 0 else None
        self.kernel_name: str = settings.kernel_name

    def execute(
        self, notebook: NotebookNode, resources: Resources, run: Callable[[NotebookNode], None]
    ) -> NotebookNode:
        """Every stage before the marks are saved, with `run` in the place of a kernel."""
        execute = self._execute(parent=self._converter)
        execute.run = run
        return self._apply([*self._before_run, execute, *self._after_run], notebook, resources)

    def after_save(self, notebook: NotebookNode, resources: Resources, late: bool) -> NotebookNode:
        # nbgrader's stage opens the gradebook anew, which takes longer than all the rest of grading.
        stages = [stage for stage in self._after_save if late or stage is not stock.AssignLatePenalties]
        return self._apply(stages, notebook, resources)

    def _apply(self, stages: Iterable[Any], notebook: NotebookNode, resources: Resources) -> NotebookNode:
        for stage in stages:
            step = stage(parent=self._converter) if isinstance(stage, type) else stage
            notebook, changed = step(notebook, resources)
            resources.update(changed)
        return notebook


def _runs_cells(execute: Any) -> bool:
    return execute.preprocess_cell is not ExecutePreprocessor.preprocess_cell


def _position(stages: list[Any], wanted: type) -> int:
    for index, stage in enumerate(stages):
        if issubclass(stage if isinstance(stage, type) else type(stage), wanted):
            return index
    raise CourseError(f"Autograde.autograde_preprocessors has no {wanted.__name__}: put nbgrader's back.")
