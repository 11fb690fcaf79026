"""What goes to a runner and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

MB = 1 << 20
#: Files and folders that a notebook may create.
MAX_FILES = 20_000
#: What a notebook's process, or its kernel, has to get ready.
START_SECONDS = 120


@dataclass(frozen=True)
class Limits:
    #: None is no limit per cell.
    cell_seconds: float | None = 30
    notebook_seconds: float = 600
    memory_mb: int = 2048
    processes: int = 64
    file_mb: int = 256
    #: Output kept per notebook; more is cut and costs no mark.
    output_mb: int = 20

    @property
    def disk_mb(self) -> int:
        """What a notebook may write in all."""
        return 4 * self.file_mb

    @property
    def cell_output_bytes(self) -> int:
        return self.output_mb * MB // 2


@dataclass(frozen=True)
class Setup:
    """What holds for every notebook of one run."""

    limits: Limits = Limits()
    #: False only under `--no-sandbox`. The limits still apply as far as the host allows.
    confined: bool = True
    network: bool = False
    #: Folders that the instructor opened for reading. They win over `hidden` ones that contain them.
    readable: tuple[Path, ...] = ()
    #: Folders to keep unreadable even when they lie inside one that Python needs.
    hidden: tuple[Path, ...] = ()
    #: Where nbgrader would make students' working folders.
    workplace: Path = Path("/")
    #: The instructor's, for paths that start with `~`.
    home: Path = field(default_factory=Path.home)
    #: Modules to import before forking. One that fails to import is passed over.
    warm: tuple[str, ...] = ()
    #: Added to the clean environment of the student's process.
    environment: tuple[tuple[str, str], ...] = ()
    #: The language of the errors that name a limit.
    language: str = "en"


@dataclass(frozen=True)
class Capture:
    """Take a variable's value with `_answers.capture.capture(namespace, name, calls)`."""

    name: str
    calls: str | None = None
    #: The time that the calls may take, where that is more than a cell's.
    seconds: float = 0


@dataclass(frozen=True)
class Guarded:
    """A cell of the instructor's that needs more than running."""

    code: str
    #: Its text stays out of the kernel's history.
    hidden: bool = False
    #: What `inside/vigil.py` is to watch while it runs.
    plan: dict[str, Any] | None = None


@dataclass(frozen=True)
class Inquiry:
    """Take what the watch over the last cell found, as the step's answer."""

    inquiry: bool = True


Step = str | Guarded | Capture | Inquiry


@dataclass(frozen=True)
class Job:
    #: A scratch folder holding the notebook's files. What the notebook writes is there afterwards.
    folder: Path
    #: In order. A text is a cell's source.
    steps: tuple[Step, ...]
    #: The name of a Jupyter kernel to start, or None for a fork of the warm IPython.
    kernel: str | None = None
    #: Tell which files confinement kept it from.
    watched: bool = False


class Fault(StrEnum):
    """Why a step did not end normally, beyond an ordinary exception."""

    CELL_TIME = "cell_time"
    NOTEBOOK_TIME = "notebook_time"
    MEMORY = "memory"
    FILE_SIZE = "file_size"
    PROCESSES = "processes"
    CRASH = "crash"
    DENIED = "denied"
    #: The notebook ended before this step.
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class StepResult:
    #: Valid nbformat 4 outputs. A step with a fault always has an `error` among them.
    outputs: tuple[dict[str, Any], ...] = ()
    execution_count: int | None = None
    fault: Fault | None = None
    #: Output was dropped. Errors, the fact of writing to stderr, and short results never are.
    cut: bool = False
    #: What a capture took: bounded in size, otherwise untrusted.
    answer: str | None = None
    #: In a watched job, the paths that it tried to open, and that exist out of its sight.
    refused: Sequence[str] = ()


@dataclass(frozen=True)
class Run:
    #: One result for each of the job's steps.
    steps: tuple[StepResult, ...]
    #: Processes that outlived the notebook, and were ended.
    strays: int = 0


class RunnerError(Exception):
    """The notebook could not be run, through no fault of the student's."""
