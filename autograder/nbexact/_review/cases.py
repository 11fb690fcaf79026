"""Find what waits for a person, and put like cases together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbexact._catalogue import Text, say, section
from nbexact._digests import digest
from nbexact._grading.rulings import in_force
from nbexact._kinds.doubt import heading
from nbexact._nbgrader.gradebook.manual import Place, Row
from nbexact._records import NotebookRecord, PartRecord
from nbexact._review.desk import Desk, Question
from nbexact._review.work import answer_digest
from nbexact._student.identity import id_key

#: Each sort of case with its remedies, the likeliest first, in the order in which they are best settled.
#: A sort has the entries `desk.<sort>` and `desk.about_<sort>`, and a remedy `desk.do_<remedy>`.
REMEDIES = {
    "notebooks": ("choose",),
    "refusal": ("close",),
    "kept": ("keep",),
    "whose": ("renumber", "keep"),
    "timestamp": ("keep",),
    "doubt": ("keep",),
    "own_id": ("renumber", "score"),
    "classmate_id": ("score", "renumber"),
    "copy": ("score", "accept"),
    "numbers": ("score", "accept"),
    "not_run": ("score", "keep"),
    "lacking": ("score", "keep"),
    "replaced": ("automatic", "keep"),
    "unchanged": ("keep", "automatic"),
    "confirm": ("score", "keep", "automatic"),
    "unearned": ("score", "accept"),
    "in_sight": ("score", "accept"),
    "review": ("score", "accept", "keep"),
    "wrong": ("score", "accept"),
    "stray": ("score", "accept"),
    "every": ("score", "accept", "automatic"),
}
#: These hold no mark back.
OPTIONAL = ("wrong", "stray", "every")
#: Their cases have nothing in common, so none is ticked to begin with.
UNLIKE = ("confirm", "stray", "every")
#: These are about a notebook, whatever it answers.
WHOLE = ("notebooks", "refusal", "kept", "whose", "timestamp", "doubt", "replaced")
#: The sort of a doubt about a whole notebook, by cause. Any other is a `doubt`.
_OF_NOTEBOOK = {
    "kept": "kept",
    "anonymous_numbers": "whose",
    "group_numbers": "whose",
    "timestamp": "timestamp",
}
#: Causes that lie in no one question, with their sort. One case holds all the cells that they touch.
_SPREAD = {
    **dict.fromkeys(["fits", "beside_a_copy", "typed_id", "typed_case"], "copy"),
    "other_numbers": "numbers",
    "not_run": "not_run",
    "lacking": "lacking",
}
#: Causes that lie in a student's way of working, and not in the question. Each is a sort.
_BY_EXERCISE = ("unearned", "in_sight")


@dataclass(frozen=True)
class Likeness:
    """What the cases of a group have in common."""

    sort: str
    notebook: str
    #: Empty for a cause that lies in no one question.
    cell: str = ""
    key: str = ""
    words: Text = field(default=Text(), compare=False)

    @property
    def id(self) -> str:
        return digest([self.sort, self.notebook, self.cell, self.key])[:12]


@dataclass(frozen=True)
class Group:
    likeness: Likeness
    question: Question | None
    #: Each case is a student's cells.
    cases: dict[str, list[Place]]

    @property
    def places(self) -> list[Place]:
        return [place for places in self.cases.values() for place in places]

    @property
    def needed(self) -> bool:
        return self.likeness.sort not in OPTIONAL


def groups(desk: Desk) -> list[Group]:
    """Whole notebooks first, then question by question. Written answers are not among them."""
    found: dict[Likeness, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for notebook in desk.templates:
        questions = [q for q in desk.questions.values() if q.notebook == notebook]
        for student in desk.students.values():
            for likeness, place in _sorted_out(desk, student, questions) if questions else ():
                found[likeness][student].append(place)
    for likeness in [each for each in found if each.sort == "wrong" and len(found[each]) == 1]:
        found[Likeness("stray", likeness.notebook, likeness.cell)] |= found.pop(likeness)
    sorts, order = list(REMEDIES), {key: rank for rank, key in enumerate(desk.questions)}

    def rank(each: Likeness) -> tuple[int, int, int]:
        first = min(order[desk.question(places[0]).id] for places in found[each].values())
        return first if each.cell or each.key else -1, sorts.index(each.sort), -len(found[each])

    return [
        Group(each, desk.questions.get(f"{each.notebook}/{each.cell}"), dict(found[each]))
        for each in sorted(found, key=rank)
    ]


def find_group(desk: Desk, key: str) -> Group | None:
    for question in desk.questions.values():
        if every_id(question) == key:
            return _every_answer(desk, question)
    return next((group for group in groups(desk) if group.likeness.id == key), None)


def every_id(question: Question) -> str:
    return Likeness("every", question.notebook, question.cell).id


def _every_answer(desk: Desk, question: Question) -> Group:
    places = [place for place in map(question.of, desk.students.values()) if place in desk.marks.grades]
    places.sort(key=lambda place: desk.marks.grades[place].score or 0)
    likeness = Likeness("every", question.notebook, question.cell)
    return Group(likeness, question, {place.student: [place] for place in places})


def _sorted_out(desk: Desk, student: str, questions: list[Question]) -> Iterator[tuple[Likeness, Place]]:
    notebook = questions[0].notebook
    if awaits_grading(desk, student, notebook):
        return
    record, places = desk.record(student, notebook), [question.of(student) for question in questions]
    whole, taken = _about_notebook(desk, record, places)
    yield from ((Likeness(whole, notebook), place) for place in taken)
    parts = dict(record.parts())
    for question, place in zip(questions, places, strict=True):
        row, part = desk.marks.grades.get(place), parts.get(place.cell)
        if not row or place in taken:
            continue
        if part and whole == "whose" and taken:
            # Its answers mean nothing until it is known on whose numbers they were worked.
            continue
        if row.flagged and (likeness := _doubt(desk, question, place, row, record, part)):
            yield likeness, place
        elif part and row.manual is None and part.outcome in ("wrong", "partial") and not part.mistake:
            key = part.slip or part.answer["en"] or part.message["en"]
            yield (
                Likeness("wrong", notebook, place.cell, key, part.slip_text or say("desk.same_answer")),
                place,
            )


def remedies(desk: Desk, group: Group) -> list[str]:
    """Less `keep` where no cell has a score to keep."""
    rows = [desk.marks.grades.get(place) for place in group.places]
    scored = group.likeness.sort in WHOLE or any(row and row.score is not None for row in rows)
    return [remedy for remedy in REMEDIES[group.likeness.sort] if scored or remedy != "keep"]


def ungraded(desk: Desk) -> list[str]:
    """Those who were never graded, or not since a ruling. The status knows of other changes."""
    marked = {place.student for place in desk.marks.grades}
    return [
        student
        for student in desk.aliases
        if not (student in desk.records or student in marked)
        or any(awaits_grading(desk, student, notebook) for notebook in desk.templates)
    ]


def awaits_grading(desk: Desk, student: str, notebook: str) -> bool:
    """Whether a ruling is about to give this notebook other verdicts."""
    if not (record := desk.records.get(student)):
        return False
    now, then = in_force(desk.rulings.get(student), record.handed_in), record.ruling
    return now.files.get(notebook) != then.files.get(notebook) or (
        now.numbers.get(notebook) != then.numbers.get(notebook)
    )


def _about_notebook(desk: Desk, record: NotebookRecord, places: list[Place]) -> tuple[str, list[Place]]:
    """The sort of case that the notebook is as a whole, and the cells that stand for it."""
    if not record.notes:
        return "", []
    rows = desk.marks.grades
    flagged = [place for place in places if place not in rows or rows[place].flagged]
    if record.refused:
        # If it was given a mark, and another copy was refused since, that mark is an earlier one.
        marked = all(place in rows and rows[place].manual is not None for place in places)
        return "kept" if marked else "refusal", flagged
    cells = {place.cell for place in places}
    causes = {
        n.cause for n in record.notes if n.level == "review" and (n.cell not in cells or n is record.kept)
    }
    if "which_notebook" in causes or ("other_copy" in causes and places[0] in flagged):
        return "notebooks", flagged
    if not causes:
        return "", []
    # The first cell stands for its notebook. If it has no score to keep, it goes on to its own question.
    taken = [p for p in flagged if p in rows and (p == places[0] or (record.kept and not record.kept.cell))]
    if all(rows[p].score is None and _was_kept(desk, p) for p in taken):
        return "", []
    return next((sort for cause, sort in _OF_NOTEBOOK.items() if cause in causes), "doubt"), taken


def _was_kept(desk: Desk, place: Place) -> bool:
    return place in desk.latest and desk.latest[place][1].handed_in == desk.handed_in(place.student)


def _doubt(
    desk: Desk, question: Question, place: Place, row: Row, record: NotebookRecord, part: PartRecord | None
) -> Likeness | None:
    if row.manual is not None and desk.stands(place):
        decision, change = desk.latest[place]
        if decision.sort in WHOLE:
            return Likeness("replaced", place.notebook)
        if change.answer == answer_digest(desk, place):
            return Likeness("unchanged", place.notebook)
    if question.written:
        return None
    if row.manual is not None:
        return Likeness("confirm", place.notebook, place.cell)
    if part and part.outcome == "review":
        cause = part.cause or ""
    else:
        cause = next(
            (n.cause for n in record.notes if n.level == "review" and n.cell == place.cell), "flagged"
        )
    if (sort := _SPREAD.get(cause)) == "copy" and record.typed_id:
        others = desk.owners.get(id_key(record.typed_id, True), set()) - {place.student}
        sort = "classmate_id" if others else "own_id"
    if sort:
        return Likeness(sort, place.notebook)
    if cause in _BY_EXERCISE:
        return Likeness(cause, place.notebook, "", question.exercise, Text.untranslated(question.exercise))
    words = section("desk").get(f"cause_{cause}") or heading(cause)
    return Likeness("review", place.notebook, place.cell, cause, words)
