"""The few lines that end a grading run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbexact._book.marks import KEPT, REFUSAL, TOO_EARLY, WITNESS, WRITTEN, Doubt, Mark, SubmissionMarks
from nbexact._book.status import ClassStatus
from nbexact._book.witness import Reason
from nbexact._catalogue import say
from nbexact._student.layout import check_id

#: Names given for one cause; the class report has them all.
NAMES = 20
_HEADINGS = {
    "problem": "Could not be handled",
    "refusal": "No mark",
    "review": "For review, with `nbexact review`",
    "repair": "Repaired",
    "fault": "Went wrong in the student's notebook",
}
#: The heading of each doubt that is not a plain review.
_LEVELS = {REFUSAL: "refusal", KEPT: "problem"}


@dataclass(frozen=True)
class Handled:
    """What became of one student."""

    student: str
    #: None if grading failed, through no fault of the student's.
    mark: Mark | None
    problems: tuple[str, ...] = ()
    #: Nothing had changed since it was last graded.
    unchanged: bool = False


class Summary:
    def __init__(self) -> None:
        self.graded = self.unchanged = self.kept = 0
        self.unconfined = False
        self._students: dict[str, dict[str, set[str]]] = {level: defaultdict(set) for level in _HEADINGS}

    def add(self, result: Handled) -> None:
        for problem in result.problems:
            self._students["problem"][problem].add(result.student)
        if not result.mark:
            return
        latest = result.mark.latest
        fresh = [each.record for each in latest.notebooks.values() if each.attempt is latest.attempt]
        self.unchanged += result.unchanged
        self.kept += len(fresh) < len(latest.notebooks)
        self.graded += not result.unchanged and not all(record.refused for record in fresh)
        self.unconfined |= not latest.attempt.verdict.sandbox

        def tell(level: str, notebook: str, text: str) -> None:
            file = f"{notebook}.ipynb"
            named = len(latest.notebooks) == 1 or file in text
            self._students[level][text if named else f"{file}: {text}"].add(result.student)

        # A failure that is named already explains the reviews that it caused.
        for doubt in [] if result.problems else result.mark.doubts():
            if doubt.cause != WRITTEN:
                tell(_LEVELS.get(doubt.cause, "review"), doubt.notebook, _told(doubt, latest))
        # What happened in an unchanged submission is not said again.
        for record in [] if result.unchanged else fresh:
            for note in record.notes:
                if note.level in ("repair", "fault"):
                    tell(note.level, record.name, note.text["en"])

    def add_holds(self, status: ClassStatus) -> None:
        """These are known only once the whole class is graded."""
        for doubt in status.doubts():
            if doubt.cause in (WITNESS, TOO_EARLY):
                hold = status.holds.get((doubt.notebook, doubt.cell))
                why = say("waiting.behind") if hold and hold.reason is Reason.BEHIND else doubt.reason
                self._students["review"][f"{doubt.cell}: {why['en']}"].add(doubt.student)

    @property
    def failed(self) -> bool:
        return bool(self._students["problem"] or self._students["refusal"])

    def lines(self) -> Iterator[str]:
        yield f"Graded {self.graded}" + (f"; {self.unchanged} unchanged." if self.unchanged else ".")
        if self.unconfined:
            yield "Students' code ran without the sandbox, and the verdict files say so."
        for level, heading in _HEADINGS.items():
            if causes := self._students[level]:
                yield f"{heading}:"
            for cause, students in sorted(causes.items(), key=lambda item: (-len(item[1]), min(item[1]))):
                names = sorted(students)
                if len(names) > NAMES and level not in ("problem", "refusal"):
                    names[NAMES:] = [f"and {len(names) - NAMES} more"]
                # A student chooses the names of their files and errors, and must not steer the terminal.
                yield "".join(c if c.isprintable() else " " for c in f"  {', '.join(names)}: {cause}")


def _told(doubt: Doubt, marks: SubmissionMarks) -> str:
    """A part's reason is told under its exercise, so that a cause which spans parts is told once."""
    for exercise in marks.notebooks[doubt.notebook].record.exercises:
        if any(doubt.cell == check_id(exercise.name, part.name) for part in exercise.parts):
            return f"{exercise.name}: {doubt.reason['en']}"
    return doubt.reason["en"]
