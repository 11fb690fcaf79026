"""The order in which markers go through the written answers to a question."""

import time
from dataclasses import dataclass, field

from nbexact._web.desk.cases import is_to_mark, whole_sort
from nbexact._web.desk.desk import Desk, Place, Question

#: For this long, an answer that a marker has opened is not offered to the others.
HELD_SECONDS = 600


def answers(desk: Desk, question: Question) -> list[Place]:
    """The answers that can be marked: not those of a notebook that was refused, or is still to be chosen."""

    def is_there(place: Place) -> bool:
        marks = desk.notebook(place.paper, place.notebook)
        return not marks.record.refused and whole_sort(marks) != "notebooks"

    return list(filter(is_there, map(question.of, desk.current)))


def waiting(desk: Desk, question: Question) -> list[Place]:
    return [place for place in answers(desk, question) if is_to_mark(desk.mark(place))]


@dataclass
class Presence:
    """Which answer each browser has open. It only spares double work: `Desk.seen` is what protects marks."""

    #: By browser: the marker's name, the assignment, the answer and when it was opened.
    _open: dict[str, tuple[str, str, Place, float]] = field(default_factory=dict)

    def opened(self, browser: str, marker: str, assignment: str, place: Place) -> None:
        now = time.monotonic()
        self._open = {key: each for key, each in self._open.items() if now - each[3] < HELD_SECONDS}
        self._open[browser] = marker, assignment, place, now

    def others(self, browser: str, assignment: str) -> dict[Place, str]:
        return {
            place: marker
            for key, (marker, name, place, since) in self._open.items()
            if key != browser and name == assignment and time.monotonic() - since < HELD_SECONDS
        }


def next_waiting(desk: Desk, question: Question, after: str, held: dict[Place, str]) -> Place | None:
    """The first past the alias `after`, going round. One that another marker has open comes last."""

    def rank(place: Place) -> tuple[bool, bool, str]:
        return place in held, desk.alias(place.paper) <= after, desk.alias(place.paper)

    return min(waiting(desk, question), key=rank, default=None)


def any_waiting(desk: Desk) -> bool:
    return any(waiting(desk, question) for question in desk.questions.values() if question.written)
