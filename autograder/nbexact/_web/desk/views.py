"""Fill in the desk's templates."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import fsum

from markupsafe import Markup

from nbexact._book.appeals import open_appeals
from nbexact._book.by_hand import score_and_comment
from nbexact._book.decisions import Scored
from nbexact._book.witness import Hold
from nbexact._catalogue import Text, localised, say
from nbexact._exercise.datasets import is_dataset
from nbexact._pages.templating import Templates, script_source
from nbexact._pages.titles import is_generated
from nbexact._pages.verdict import ShownVerdict, at_the_desk
from nbexact._records import Note
from nbexact._reports.attention import variant_owners
from nbexact._web.desk import cases, forms, history, work, written
from nbexact._web.desk.desk import Desk, Paper, Place, Question

#: How many students are named in a sentence.
_NAMES = 8
_TEMPLATES = Templates(
    __file__,
    cases=cases,
    forms=forms,
    history=history,
    work=work,
    open_appeals=open_appeals,
    written=written,
    Paper=Paper,
    is_generated=is_generated,
)
SCRIPT = (_TEMPLATES.folder / "desk.js").read_text(encoding="utf-8")
#: Nothing runs but our own script, and nothing is loaded: a second guard, after the sanitiser.
POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; "
    f"script-src {script_source(SCRIPT)}"
)


@dataclass(frozen=True)
class MarkerView:
    """The desk as one marker sees it."""

    desk: Desk
    language: str
    anonymous: bool

    def name(self, who: Paper | str) -> str:
        paper = Paper(who) if isinstance(who, str) else who
        person = self.desk.book.person(paper.student)
        if self.anonymous:
            name = f"#{self.desk.alias(Paper(paper.student))[:6]}"
        else:
            name = f"{person.name} ({person.id})" if person.name else person.id
        return say("desk.on_time", name=name)[self.language] if paper.earlier else name

    def names(self, students: list[str]) -> str:
        more = ", …" if len(students) > _NAMES else ""
        return ", ".join(map(self.name, sorted(students)[:_NAMES])) + more

    def mask(self, student: str) -> work.Mask:
        if not self.anonymous:
            return str
        own = self.desk.status.students.get(student)
        typed = [record.typed_id or "" for record in own.records] if own else []
        people = map(self.desk.book.person, self.desk.book.team(student) or (student,))
        names = [name for each in people for name in (each.id, each.email, *each.name.split())]
        return work.mask(student, *typed, *names)

    def masked(self, student: str, text: Text | str) -> str:
        return self.mask(student)(text[self.language] if isinstance(text, Text) else text)

    def notes(self, places: list[Place], whole: bool) -> list[Note]:
        """What grading doubted in these cells, or in their notebook. A repeated cause is told once."""
        marks, cells = self.desk.notebook(*places[0][:2]), {place.cell for place in places}
        if whole:
            return list(marks.doubts)
        doubts = [note for note in marks.record.notes if note.level == "review" and note.cell in cells]
        return list({note.cause: note for note in reversed(doubts)}.values())

    def reason(self, place: Place) -> Text:
        part = self.desk.part(place)
        return part.reason if part else Text()

    def verdict(self, place: Place, sort: str) -> ShownVerdict:
        part = self.desk.part(place)
        if part is None:
            return ShownVerdict()
        # A group of like wrong answers has their slip as its heading.
        return at_the_desk(part, self.mask(place.paper.student), with_slip=sort != "wrong")

    def lenders(self, places: list[Place]) -> list[str]:
        """Those who have the variant that these answers fit, in the most exercises."""
        fitted = {
            (place.notebook, self.desk.question(place).exercise, part.other_variant)
            for place in places
            if (part := self.desk.part(place)) and part.other_variant
        }
        holders = Counter(student for key in fitted for student in self._owners.get(key, ()))
        return [student for student, count in holders.items() if count == max(holders.values())]

    @cached_property
    def _owners(self) -> dict[tuple[str, str, str], list[str]]:
        return variant_owners(self.desk.status.students)

    def beside(self, places: list[Place], sort: str) -> list[Place]:
        """The cells to show for a case. Follow-through is judged with the answers that it follows."""
        if sort != "unearned":
            return places
        last, own = self.desk.question(places[-1]), self.desk.questions_of(places[0].notebook)
        return [q.of(places[0].paper) for q in own[: own.index(last) + 1] if q.exercise == last.exercise]

    def covered(self, group: cases.Group) -> list[Question]:
        cells = {place.cell for place in group.places}
        return [each for each in self.desk.questions_of(group.likeness.notebook) if each.cell in cells]

    def hold(self, group: cases.Group) -> Hold | None:
        """What the class's answers say of the question, where that is why the group waits."""
        held = group.likeness.sort in ("witness", "behind", "too_early")
        return self.desk.status.holds.get((group.likeness.notebook, group.likeness.cell)) if held else None

    def common_way(self, group: cases.Group, hold: Hold) -> Text:
        """How most of those who missed did so, in words."""
        parts = (self.desk.part(place) for place in group.places if place.paper.student in hold.alike)
        return next((part.slip_text for part in parts if part), Text()) or say("desk.same_answer")

    def shown(self, places: list[Place]) -> list[str]:
        """The numbers that the student's own notebook held, where they are not the grader's."""
        names = {self.desk.question(place).exercise for place in places}
        exercises = self.desk.record(*places[0][:2]).exercises
        return [each.shown for each in exercises if each.name in names and each.shown]

    def data(self, place: Place) -> dict[str, object]:
        exercises, name = self.desk.record(*place[:2]).exercises, self.desk.question(place).exercise
        parameters = next((each.parameters for each in exercises if each.name == name), {})
        # A verdict has only the digest of a data set.
        return {key: value for key, value in parameters.items() if not is_dataset(value)}

    def total(self, places: list[Place]) -> tuple[float | None, float]:
        """What these cells count for now, if any has a score, and what they are worth."""
        marks = [self.desk.mark(place) for place in places]
        scored = any(mark.earned is not None or mark.adjusted for mark in marks)
        return fsum(m.score for m in marks) if scored else None, fsum(m.cell.maximum for m in marks)

    def given(self, score: Scored) -> float | None:
        question = self.desk.questions.get(f"{score.notebook}/{score.cell}")
        if question is None or score.points is None:
            return score.points
        return score_and_comment(self.desk.book, question.graded, score)[0]

    def typed(self, number: float) -> str:
        return localised(f"{number:g}", self.language)


def render(template: str, language: str, **values: object) -> str:
    return _TEMPLATES.render(f"desk-{template}", language, script=Markup(SCRIPT), **values)
