"""The course's lists of preprocessors, split around the stages that we do ourselves."""

import itertools
import threading
from collections.abc import Callable, Iterable
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.converters import Autograde
from nbgrader.utils import is_grade, is_solution
from traitlets.utils.importstring import import_item

from nbexact._errors import CourseError
from nbexact._runner.job import START_SECONDS

Resources = dict[str, Any]
#: Repair does all that these do.
_REPAIRS = (
    stock.ClearOutput,
    stock.DeduplicateIds,
    stock.OverwriteKernelspec,
    stock.OverwriteCells,
    stock.CheckCellMetadata,
)
#: The book does all that these do.
_SAVING = (stock.SaveAutoGrades, stock.AssignLatePenalties, stock.CheckCellMetadata)
#: The settings of `Execute` that we follow, then those that cannot change a score. Any other is refused.
_ACCEPTED = {
    *("timeout", "kernel_name", "skip_cells_with_tag"),
    *("allow_errors", "allow_error_names", "force_raise_errors", "execute_retries"),
    *("interrupt_on_timeout", "error_on_timeout", "iopub_timeout", "raise_on_iopub_timeout"),
    *("shell_timeout_interval", "shutdown_kernel", "ipython_hist_file"),
    *("record_timing", "store_widget_state"),
}
_INSTEAD = {
    "enabled": "Saved outputs cannot be trusted: remove the setting, or --no-execute.",
    "timeout_func": "Remove it, and set Execute.timeout to what the slowest cell needs.",
    "extra_arguments": "Move them to a kernel specification, and name it in Execute.kernel_name.",
    "startup_timeout": f"A kernel has {START_SECONDS} s to start: set no more than that.",
}
#: A subclass that replaces one of these expects to run cells itself.
_RUNNING = ("preprocess_cell", "execute_cell", "async_execute_cell", "on_cell_executed", "_get_timeout")


class _Confined(stock.Execute):
    """Slipped beneath the course's own subclass of `Execute`, whose call to `super()` then ends here."""

    run: Callable[[NotebookNode], None]
    ran = False

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> tuple[NotebookNode, Any]:
        self.run(nb)
        self.ran = True
        return nb, resources


class Stages:
    def __init__(self, converter: Autograde) -> None:
        self._converter = converter
        self._made = threading.local()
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
        self._after_save = [stage for stage in autograde[save:] if stage not in _SAVING]
        #: Whether the course has no stage or hook of its own that could change a mark after it is saved.
        self.usual_ending = not (self._after_save or converter.post_convert_hook)

        own = autograde[execute]
        if not isinstance(own, type) or _runs_cells(own):
            raise CourseError(
                f"{own} in Autograde.autograde_preprocessors runs cells itself, and cannot be confined. "
                "Use nbgrader's Execute, or a subclass that only extends preprocess()."
            )
        bases = (own, _Confined) if own not in _Confined.__mro__ else (_Confined,)
        self._execute = type(own.__name__, bases, {})
        self._reused = [*vars(stock).values(), *([self._execute] if own is stock.Execute else [])]
        settings = self._execute(parent=converter)
        _check_settings(settings)
        self.cell_seconds: int | None = settings.timeout if (settings.timeout or 0) > 0 else None
        self.kernel_name: str = settings.kernel_name
        self.skip_tag: str = settings.skip_cells_with_tag

    def execute(
        self, notebook: NotebookNode, resources: Resources, run: Callable[[NotebookNode], None]
    ) -> NotebookNode:
        """Every stage before the marks are saved, with `run` in the place of a kernel."""
        execute = self._instance(self._execute)
        execute.run, execute.ran = run, False
        notebook = self._apply([*self._before_run, execute, *self._after_run], notebook, resources)
        # A test without outputs earns full marks.
        if not execute.ran and any(is_grade(cell) and not is_solution(cell) for cell in notebook.cells):
            raise CourseError(
                f"{type(execute).__name__} in Autograde.autograde_preprocessors did not run the notebook, "
                "so its tests cannot be scored. Its preprocess() must call super().preprocess()."
            )
        return notebook

    def after_save(self, notebook: NotebookNode, resources: Resources) -> NotebookNode:
        return self._apply(self._after_save, notebook, resources)

    def _instance(self, stage: type) -> Any:
        """Stages are slow to configure, so a thread reuses nbgrader's. A course's own might keep state."""
        made = vars(self._made).setdefault("stages", {})
        if stage not in made or stage not in self._reused:
            made[stage] = stage(parent=self._converter)
        return made[stage]

    def _apply(self, stages: Iterable[Any], notebook: NotebookNode, resources: Resources) -> NotebookNode:
        for stage in stages:
            step = self._instance(stage) if isinstance(stage, type) else stage
            notebook, changed = step(notebook, resources)
            resources.update(changed)
        return notebook


def _runs_cells(execute: Any) -> bool:
    return any(
        name in vars(cls) for cls in execute.__mro__ if cls not in _Confined.__mro__ for name in _RUNNING
    )


def _check_settings(execute: stock.Execute) -> None:
    default = stock.Execute()
    accepted = {*_ACCEPTED, *(["startup_timeout"] if execute.startup_timeout <= START_SECONDS else [])}
    for name in sorted(set(default.trait_names(config=True)) - accepted):
        if getattr(execute, name) != getattr(default, name):
            advice = _INSTEAD.get(name, "Remove it.")
            raise CourseError(f"nbexact cannot grade with this value of Execute.{name}. {advice}")


def _position(stages: list[Any], wanted: type) -> int:
    for index, stage in enumerate(stages):
        if issubclass(stage if isinstance(stage, type) else type(stage), wanted):
            return index
    raise CourseError(f"Autograde.autograde_preprocessors has no {wanted.__name__}: put nbgrader's back.")
