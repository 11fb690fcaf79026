"""What a class got wrong: the named mistakes, and the wrong answers that recur without a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from nbexact._book.status import Status
from nbexact._catalogue import Text
from nbexact._records import PartRecord
from nbexact._student.layout import check_id


@dataclass(frozen=True)
class Shared:
    """Something wrong that students have in common."""

    notebook: str
    #: The grade ids of the parts' check cells.
    cells: tuple[str, ...]
    #: A mistake's name, or nothing.
    name: str
    #: A mistake's hint, as Markdown, or a slip; empty when the answers are the very same.
    text: Text
    students: tuple[str, ...]
    #: The first student's verdict.
    example: PartRecord


@dataclass(frozen=True)
class WrongAnswer:
    student: str
    notebook: str
    exercise: str
    cell: str
    part: PartRecord


def wrong_answers(students: Mapping[str, Status]) -> list[WrongAnswer]:
    """Less those that a person has given full marks."""
    found = []
    for student, status in students.items():
        for notebook in status.records:
            marks = status.marks.notebooks.get(notebook.name) if status.marks else None
            for exercise, part in ((e, part) for e in notebook.exercises for part in e.parts):
                cell = check_id(exercise.name, part.name)
                mark = marks.cells.get(cell) if marks else None
                accepted = mark and mark.manual_score is not None and mark.manual_score >= mark.cell.maximum
                if not accepted and (part.mistake or part.outcome in ("wrong", "partial", "unreadable")):
                    found.append(WrongAnswer(student, notebook.name, exercise.name, cell, part))
    return found


def _shared(answers: list[WrongAnswer], name: str, text: Text) -> Shared:
    cells, students = _once(a.cell for a in answers), _once(a.student for a in answers)
    return Shared(answers[0].notebook, cells, name, text, students, answers[0].part)


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def named_mistakes(answers: list[WrongAnswer]) -> list[Shared]:
    """The most frequent first. Within an exercise, the same name or the same hint is the same mistake."""
    groups: dict[object, list[WrongAnswer]] = {}
    for answer in answers:
        if answer.part.mistake:
            keys = [
                (answer.notebook, answer.exercise, k) for k in (answer.part.mistake, answer.part.hint) if k
            ]
            group = next((groups[key] for key in keys if key in groups), [])
            group.append(answer)
            groups = dict.fromkeys(keys, group) | groups
    found = [
        _shared(group, ", ".join(_once(str(a.part.mistake) for a in group)), group[0].part.hint)
        for group in {id(group): group for group in groups.values()}.values()
    ]
    return sorted(found, key=lambda shared: (-len(shared.students), shared.name))


def _likenesses(part: PartRecord) -> Iterator[tuple[bool, str]]:
    """The keys that an answer may share with others, each with whether it means the very same answer."""
    if part.mistake:
        return
    if part.outcome == "unreadable":
        yield False, part.message["en"]
    elif part.answer:
        yield True, part.answer["en"]
    if part.slip:
        yield part.slip.startswith("same_results:"), part.slip


def unexplained(answers: list[WrongAnswer]) -> list[Shared]:
    """Groups of two students or more, the largest first."""
    groups: dict[tuple[str, str, bool, str], list[WrongAnswer]] = defaultdict(list)
    for answer in answers:
        for same, key in _likenesses(answer.part):
            groups[answer.notebook, answer.cell, same, key].append(answer)
    # An answer counts once, in its largest group. At equal size a slip says more than a value.
    shared, counted = [], set[int]()
    for (*_, same, _), group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0][2])):
        left = [answer for answer in group if id(answer) not in counted]
        if len(left) >= 2:
            counted.update(map(id, left))
            example = left[0].part
            shared.append(_shared(left, "", Text() if same else example.slip_text or example.message))
    return sorted(shared, key=lambda group: -len(group.students))
