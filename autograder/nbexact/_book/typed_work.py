"""What a sitting hands in, and how that stands beside a notebook. Times are in UTC."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.sitting import Save, Sitting, Typed


@dataclass(frozen=True)
class Told:
    """What checks said of a field, which a corrected exercise may contradict."""

    #: Whether they called the answer that counts right.
    is_right: bool = False
    #: The other answers that cost a try.
    refused: tuple[Typed, ...] = ()


@dataclass(frozen=True)
class TypedAnswer:
    answer: Typed
    time: datetime
    #: It is right, or its tries are spent.
    settled: bool
    told: Told = Told()


@dataclass(frozen=True)
class TypedIn:
    """The typed answers of one attempt."""

    #: By field.
    answers: dict[str, Typed] = field(default_factory=dict)
    #: The fields whose answer counts even if the notebook has another.
    firm: tuple[str, ...] = ()
    #: If a notebook was handed in that does not count, the entry of `_catalogue/notes.toml` that says why.
    passed_over: str = ""
    #: By field. It is no work of the student's, so it does not tell one attempt from another.
    told: dict[str, Told] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class TypedState:
    """The answers as they stood after a change."""

    time: datetime
    answers: dict[str, TypedAnswer]

    def beside(self, notebook: datetime | None) -> TypedIn:
        """The later answer counts, but a notebook is no way round the tries. `notebook` is its time."""
        firm = (
            key
            for key, each in self.answers.items()
            if each.settled or notebook is None or each.time >= notebook
        )
        told = {key: each.told for key, each in self.answers.items()}
        return TypedIn({key: each.answer for key, each in self.answers.items()}, tuple(firm), told=told)


@dataclass(frozen=True)
class TypedWork:
    #: Oldest first: at the deadline, then at the end of each day of lateness. The last is the present.
    states: tuple[TypedState, ...] = ()
    finished: datetime | None = None

    def at(self, time: datetime) -> TypedState | None:
        return next((each for each in reversed(self.states) if each.time <= time), None)


def typed_work(book: Book, sitting: Sitting) -> TypedWork:
    """The sitting must have been read whole. A test is never late, and starting it is handing it in."""
    times = sorted(each.time for each in sitting.saves if each.counts)
    if book.is_test and sitting.started:
        time = min(max(times, default=sitting.started), timetable.ends(book, sitting) or datetime.max)
        return TypedWork((TypedState(time, typed_state(sitting).answers),))
    by_day = {
        math.ceil(lateness.seconds_late(book, sitting.student, time) / lateness.DAY): time for time in times
    }
    states = (typed_state(sitting, time) for time in by_day.values())
    return TypedWork(tuple(states), sitting.finished)


def typed_state(sitting: Sitting, until: datetime = datetime.max) -> TypedState:
    answers = {
        key: TypedAnswer(save.answer, save.time, sitting.is_settled(key, until), _told(sitting, save, until))
        for key, save in sorted(sitting.counted(until).items())
    }
    return TypedState(until, answers)


def _told(sitting: Sitting, save: Save, until: datetime) -> Told:
    # Those that a correction has made void count too, as it may have come too late to act on.
    checks = [each for each in sitting.checks if each.field == save.field and each.time <= until]
    shown = (each.shown[save.field]["en"] for each in checks if each.answer == save.answer)
    refused = (each.answer for each in checks if each.spends and each.answer != save.answer)
    return Told(any(each["outcome"] == "correct" for each in shown), tuple(refused))
