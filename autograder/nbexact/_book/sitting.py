"""What one student has typed on the site for one assignment, and which of it counts. Times are in UTC."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

#: A text, or the keys of the options that were chosen.
Typed = str | list[str]
#: How many of a field's other answers are offered back.
_EARLIER = 5


def field_id(notebook: str, cell: str) -> str:
    """A field stands for an answer cell, which is known by its grade id."""
    return f"{notebook}/{cell}"


def is_blank(answer: Typed) -> bool:
    return not "".join(answer).strip()


@dataclass(frozen=True)
class Save:
    field: str
    answer: Typed
    #: When it arrived, and when it was typed, which is earlier after a dropped connection.
    time: datetime
    typed: datetime
    #: Made up by the browser's tab, which also numbers what it sends.
    tab: str = ""
    count: int = 0
    #: False if it came too late, or after a newer one. It is kept all the same.
    counts: bool = True

    def is_newer_than(self, other: "Save") -> bool:
        return self.count > other.count if self.tab == other.tab else self.typed >= other.typed


@dataclass(frozen=True)
class Check:
    field: str
    answer: Typed
    time: datetime
    #: Whether it used a try.
    spends: bool
    #: True if the answer can no longer be changed: it is right, or that was the last try.
    settles: bool
    #: By field, then by language: the verdicts as they were shown, this one's and any that it changed.
    shown: dict[str, dict[str, Any]]
    #: True if the site made it, after a correction of the exercise. The field's earlier checks are then void.
    renews: bool = False
    #: If it took a run of code: a digest of the exercise's files as they were.
    edition: str = ""


@dataclass(frozen=True)
class Sitting:
    assignment: str
    #: The student, or the member under whose id a team's work is filed.
    student: str
    #: When a test was started, or homework first answered.
    started: datetime | None = None
    #: When the student said that they had finished.
    finished: datetime | None = None
    #: It grows with each change.
    revision: int = 0
    changed: datetime | None = None
    #: Oldest first.
    saves: tuple[Save, ...] = ()
    checks: tuple[Check, ...] = ()

    def current(self, field: str) -> Save | None:
        return next((each for each in reversed(self.saves) if each.field == field and each.counts), None)

    def last_check(self, field: str) -> Check | None:
        return next((each for each in reversed(self.checks) if each.field == field), None)

    def standing(self, field: str) -> list[Check]:
        """Its checks that no correction has made void."""
        own = [each for each in self.checks if each.field == field]
        return own[max((place for place, each in enumerate(own) if each.renews), default=0) :]

    def tries_spent(self, field: str) -> int:
        return sum(each.spends for each in self.standing(field))

    def is_settled(self, field: str, until: datetime = datetime.max) -> bool:
        return any(each.settles and each.time <= until for each in self.standing(field))

    def earlier(self, field: str) -> list[Typed]:
        """What another tab or device had typed, and what did not count, newest first."""
        own, current = [each for each in self.saves if each.field == field], self.current(field)
        answers: list[Typed] = []
        for index in reversed(range(len(own))):
            save, following = own[index], own[index + 1 : index + 2]
            went_on = any(each.tab == save.tab and each.counts == save.counts for each in following)
            is_known = save.answer in answers or (current is not None and save.answer == current.answer)
            if not (went_on or is_known or is_blank(save.answer)):
                answers.append(save.answer)
        return answers[:_EARLIER]

    def counted(self, until: datetime = datetime.max) -> dict[str, Save]:
        """By field: the last answer, checked or not. Emptying a field leaves the last checked one."""
        saves = {each.field: each for each in self.saves if each.counts and each.time <= until}
        answers = {field: save for field, save in saves.items() if not is_blank(save.answer)}
        checks = {each.field: each for each in self.checks if each.time <= until}
        for field in checks.keys() - answers.keys():
            answers[field] = Save(field, checks[field].answer, checks[field].time, checks[field].time)
        return answers
