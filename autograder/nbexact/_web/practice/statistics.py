"""Counts of what happens in practice. They hold no name, address, time or answer."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from nbexact._catalogue import say, section
from nbexact._storage import restore, store

#: The mistakes that the instructor's table lists.
COMMONEST = 25


@dataclass(frozen=True)
class Try:
    """One new answer to a part."""

    part: str
    outcome: str
    #: It is the student's first answer to the part on these numbers.
    first: bool
    mistake: str | None
    slip: str | None


@dataclass
class PartCounts:
    #: By outcome.
    first: dict[str, int] = field(default_factory=dict)
    later: dict[str, int] = field(default_factory=dict)
    #: By the author's name for the mistake, and by the key of the slip where there is none.
    mistakes: dict[str, int] = field(default_factory=dict)
    slips: dict[str, int] = field(default_factory=dict)

    @property
    def tries(self) -> Counter[str]:
        return Counter(self.first) + Counter(self.later)

    @property
    def success(self) -> float:
        """The share of first tries whose own work was right."""
        return (self.first.get("correct", 0) + self.first.get("follow_through", 0)) / (
            sum(self.first.values()) or 1
        )


@dataclass
class ExerciseCounts:
    draws: int = 0
    solutions: int = 0
    parts: dict[str, PartCounts] = field(default_factory=dict)


@dataclass
class Statistics:
    exercises: dict[str, ExerciseCounts] = field(default_factory=dict)


def _path(root: Path) -> Path:
    return root / "practice" / "statistics.json"


def read_statistics(root: Path) -> Statistics:
    path = _path(root)
    return restore(path, Statistics, "Delete it to count afresh.") if path.exists() else Statistics()


class Tally:
    """What has happened since it was last saved. Several servers may add to one file."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._events: Counter[tuple[str, str | Try]] = Counter()

    def add(self, exercise: str, events: Iterable[str | Try]) -> None:
        """An event is a try, "draws" or "solutions"."""
        self._events.update((exercise, event) for event in events)

    def save(self) -> None:
        if not self._events:
            return
        with FileLock(self._root / ".nbexact" / "practice" / "statistics.lock"):
            statistics = read_statistics(self._root)
            for (exercise, event), count in self._events.items():
                _enter(statistics.exercises.setdefault(exercise, ExerciseCounts()), event, count)
            store(_path(self._root), statistics)
        self._events.clear()


def _enter(counts: ExerciseCounts, event: str | Try, count: int) -> None:
    if isinstance(event, str):
        setattr(counts, event, getattr(counts, event) + count)
        return
    part = counts.parts.setdefault(event.part, PartCounts())
    keys = [(part.first if event.first else part.later, event.outcome), (part.mistakes, event.mistake)]
    for table, key in [*keys, (part.slips, None if event.mistake else event.slip)]:
        if key:
            table[key] = table.get(key, 0) + count


Rows = list[list[str]]


def rows(statistics: Statistics, names: Collection[str]) -> tuple[Rows, Rows, Rows]:
    """Those of the instructor's three tables: exercises, parts and mistakes."""
    exercises = {name: counts for name, counts in statistics.exercises.items() if name in names}
    parts = {
        f"{name}-{key}": part for name, counts in exercises.items() for key, part in counts.parts.items()
    }
    mistakes = [
        (count, name, key)
        for key, part in parts.items()
        for name, count in [*part.mistakes.items(), *((_slip_name(s), n) for s, n in part.slips.items())]
    ]
    return (
        [
            [
                name,
                f"{each.draws}",
                f"{sum(p.tries.total() for p in each.parts.values())}",
                f"{each.solutions}",
            ]
            for name, each in exercises.items()
        ],
        [
            [
                key,
                f"{sum(p.first.values())}",
                f"{p.success:.0%}",
                f"{sum(p.later.values())}",
                f"{p.tries['unreadable']}",
            ]
            for key, p in sorted(parts.items(), key=lambda item: item[1].success)
        ],
        [
            [name, key, f"{count}", f"{count / parts[key].tries.total():.0%}"]
            for count, name, key in sorted(mistakes, key=lambda row: -row[0])[:COMMONEST]
        ],
    )


def _slip_name(key: str) -> str:
    entry, _, detail = key.partition(":")
    return f"({say(f'slips.{entry}', detail=detail)['en']})" if entry in section("slips") else f"({key})"
