"""A submission on its way to being graded, and from there to the book and to `autograded/`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from nbexact._book.facts import Ruling
from nbexact._book.typed_work import TypedIn
from nbexact._notebooks.submission.files import FileListing
from nbexact._notebooks.submission.scores import Score
from nbexact._records import NotebookRecord


@dataclass(frozen=True)
class Submission:
    """The files of one attempt."""

    student: str
    #: The attempt's id in the book.
    attempt: str
    #: None if the files of an earlier attempt are gone.
    listing: FileListing | None
    timestamp: datetime | None
    #: A digest of the files, and of any typed answers.
    handed_in: str
    ruling: Ruling
    #: The members, if it is a team's.
    team: tuple[str, ...]
    #: False for an earlier attempt on which the student's mark depends.
    is_latest: bool = True
    #: What was typed on the site, if anything was. `listing` is then empty if no notebook counts beside it.
    typed: TypedIn | None = None
    #: A digest of the files alone.
    files: str = ""


@dataclass(frozen=True)
class GradedNotebook:
    record: NotebookRecord
    #: None if it was not handed in, or was refused.
    notebook: NotebookNode | None = None
    #: By grade id.
    scores: Mapping[str, Score] = field(default_factory=dict)
    #: The answer cells left as they were released.
    untouched: frozenset[str] = frozenset()
    #: What nbgrader's preprocessors hand on to each other.
    resources: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Graded:
    submission: Submission
    notebooks: tuple[GradedNotebook, ...]
    #: Holds the files for `autograded/`, beside their destination.
    draft: Path
    #: Why an exercise could not be marked at all. A later run tries again.
    failures: tuple[str, ...] = ()

    @property
    def refused(self) -> bool:
        """There is nothing to give a mark to."""
        return not any(notebook.notebook for notebook in self.notebooks)
