"""Put what waits for a person into groups of like cases."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbexact._book import marks as causes
from nbexact._book.appeals import open_appeals
from nbexact._book.marks import CellMark, NotebookMarks
from nbexact._book.witness import Reason
from nbexact._catalogue import Text, say, section
from nbexact._digests import digest
from nbexact._kinds.doubt import heading
from nbexact._records import Note, PartRecord
from nbexact._web.desk.desk import Desk, Paper, Place, Question

#: Each sort of case with its remedies, the likeliest first, in the order in which they are best settled.
#: A sort has the entries `desk.<sort>` and `desk.about_<sort>`, and a remedy `desk.do_<remedy>`.
REMEDIES = {
    "notebooks": ("choose",),
    "refusal": ("close",),
    "kept": ("keep",),
    "whose": ("renumber", "keep"),
    "timestamp": ("keep",),
    "lateness": ("keep",),
    "doubt": ("keep",),
    "own_id": ("renumber", "score"),
    "classmate_id": ("score", "renumber"),
    "copy": ("score", "accept"),
    "numbers": ("score", "accept"),
    "not_run": ("score", "keep"),
    "lacking": ("score", "keep"),
    "replaced": ("automatic", "keep", "score"),
    "witness": ("uphold", "accept", "score"),
    "confirm": ("score", "keep", "automatic"),
    "unearned": ("score", "accept"),
    "in_sight": ("score", "accept"),
    "review": ("score", "accept", "keep"),
    "appeal": ("stand", "score", "accept"),
    "behind": ("uphold", "accept", "score"),
    "too_early": ("uphold", "accept", "score"),
    "wrong": ("score", "accept"),
    "stray": ("score", "accept"),
    "every": ("score", "accept", "automatic"),
}
#: These need no decision.
OPTIONAL = ("behind", "too_early", "wrong", "stray", "every")
#: Their cases have nothing in common, so none is ticked to begin with.
UNLIKE = ("confirm", "appeal", "stray", "every")
#: The sort of a doubt about a whole notebook, by cause. Any other is a `doubt`.
_OF_NOTEBOOK = {
    "which_notebook": "notebooks",
    "other_copy": "notebooks",
    causes.KEPT: "kept",
    "anonymous_numbers": "whose",
    "group_numbers": "whose",
    "timestamp": "timestamp",
    causes.LATENESS: "lateness",
}
#: These are about a notebook, whatever it answers.
WHOLE = ("refusal", "doubt", *_OF_NOTEBOOK.values())
#: Causes that lie in no one question, with their sort. One case holds all the cells that they touch.
_SPREAD = {
    **dict.fromkeys(["fits", "beside_a_copy", "typed_id", "typed_case"], "copy"),
    "other_numbers": "numbers",
    "not_run": "not_run",
    "lacking": "lacking",
    causes.REPLACED: "replaced",
}
#: Causes that lie in a student's way of working, and not in the question. Each is a sort.
_BY_EXERCISE = ("unearned", "in_sight")
#: Causes that have a sort of their own on each question.
_BY_QUESTION = (causes.CONFIRM, causes.WITNESS, causes.TOO_EARLY)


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
    #: Each case is some cells of one paper.
    cases: dict[Paper, list[Place]]

    @property
    def places(self) -> list[Place]:
        return [place for places in self.cases.values() for place in places]

    @property
    def needed(self) -> bool:
        return self.likeness.sort not in OPTIONAL


def groups(desk: Desk) -> list[Group]:
    """Whole notebooks first, then question by question. Written answers are not among them."""
    found: dict[Likeness, dict[Paper, list[Place]]] = defaultdict(lambda: defaultdict(list))
    current = set(desk.current)
    for notebook in desk.templates:
        questions = desk.questions_of(notebook)
        for paper in desk.graded:
            for likeness, place in _sorted_out(desk, paper, desk.notebook(paper, notebook), questions):
                if paper in current or likeness.sort == "wrong":
                    found[likeness][paper].append(place)
    for place in _questioned(desk):
        found[Likeness("appeal", place.notebook, place.cell)][place.paper] = [place]
    for likeness in [each for each in found if each.sort == "wrong" and len(found[each]) == 1]:
        found[Likeness("stray", likeness.notebook, likeness.cell)] |= found.pop(likeness)
    for likeness in _behind_another(desk, [each for each in found if each.sort == "witness"]):
        found[replace(likeness, sort="behind")] = found.pop(likeness)
    sorts, order = list(REMEDIES), {key: rank for rank, key in enumerate(desk.questions)}

    def rank(each: Likeness) -> tuple[int, int, int]:
        first = min(order[desk.question(places[0]).id] for places in found[each].values())
        return first if each.cell or each.key else -1, sorts.index(each.sort), -len(found[each])

    return [
        Group(each, desk.questions.get(f"{each.notebook}/{each.cell}"), dict(found[each]))
        for each in sorted(found, key=rank)
    ]


def _questioned(desk: Desk) -> list[Place]:
    """The parts with an open appeal, each in the attempt that counts. Their order says nothing of names."""
    appeals = [each for each in open_appeals(desk.book) if desk.counted(each.asked.student) in desk.current]
    places = [Place(desk.counted(each.asked.student), *each.cell) for each in appeals]
    return sorted(places, key=lambda place: desk.alias(place.paper))


def _behind_another(desk: Desk, held: list[Likeness]) -> list[Likeness]:
    """Those that wait only for an earlier part of their exercise, while that part has its own decision."""
    exercise = {x: (x.notebook, desk.questions[f"{x.notebook}/{x.cell}"].exercise) for x in held}
    behind = [x for x in held if desk.status.holds[x.notebook, x.cell].reason is Reason.BEHIND]
    in_doubt = {exercise[x] for x in held if x not in behind}
    return [x for x in behind if exercise[x] in in_doubt]


def find_group(desk: Desk, key: str) -> Group | None:
    for question in desk.questions.values():
        if every_id(question) == key:
            return _every_answer(desk, question)
    return next((group for group in groups(desk) if group.likeness.id == key), None)


def every_id(question: Question) -> str:
    return Likeness("every", question.notebook, question.cell).id


def _every_answer(desk: Desk, question: Question) -> Group:
    asked = (paper for paper in desk.graded if desk.was_asked(paper, question))
    places = [question.of(paper) for paper in asked if not desk.marks(paper).refused]
    places.sort(key=lambda place: desk.mark(place).score)
    likeness = Likeness("every", question.notebook, question.cell)
    return Group(likeness, question, {place.paper: [place] for place in places})


def remedies(desk: Desk, group: Group) -> list[str]:
    """The remedies on offer. `keep` is offered only if there is a score to keep."""
    sort = group.likeness.sort
    scored = sort in WHOLE or any(desk.mark(place).earned is not None for place in group.places)
    return [remedy for remedy in REMEDIES[sort] if scored or remedy != "keep"]


def whole_sort(marks: NotebookMarks) -> str:
    """The sort of the doubt about a whole notebook that is to be settled first, if it has any."""
    return min(map(sort_of, marks.doubts), key=list(REMEDIES).index, default="")


def sort_of(doubt: Note) -> str:
    return "refusal" if doubt.level == "refusal" else _OF_NOTEBOOK.get(doubt.cause, "doubt")


def is_to_mark(mark: CellMark) -> bool:
    """Whether a written answer waits in its question's queue, and not in a group."""
    if not mark.cell.manual or not mark.waits or mark.waits in causes.UNGRADED:
        return False
    # A score for a whole notebook, or one for an answer that has gone, is taken back with the others.
    by_group = mark.given is not None and (mark.given[0].sort in WHOLE or mark.auto_score is not None)
    return not (mark.waits == causes.REPLACED and by_group)


def _sorted_out(
    desk: Desk, paper: Paper, marks: NotebookMarks, questions: list[Question]
) -> Iterator[tuple[Likeness, Place]]:
    whole, parts = whole_sort(marks), dict(marks.record.parts())
    for question in questions:
        if not desk.was_asked(paper, question):
            continue
        place, mark, part = question.of(paper), marks.cells[question.cell], parts.get(question.cell)
        if whole:
            yield Likeness(whole, marks.name), place
        # Answers mean nothing until it is known which file holds them, and on whose numbers they were worked.
        if whole in ("notebooks", "refusal") or (part and whole == "whose") or is_to_mark(mark):
            continue
        if mark.waits:
            yield _doubt(desk, question, place, mark.waits), place
        elif part and _is_unexplained(part, mark):
            key = part.slip or part.answer["en"] or part.message["en"]
            yield (
                Likeness("wrong", marks.name, place.cell, key, part.slip_text or say("desk.same_answer")),
                place,
            )


def _is_unexplained(part: PartRecord, mark: CellMark) -> bool:
    counts = mark.manual_score is None and mark.adjusted in ("", "counted")
    return counts and part.outcome in ("wrong", "partial") and not part.mistake


def _doubt(desk: Desk, question: Question, place: Place, cause: str) -> Likeness:
    typed = desk.record(place.paper, place.notebook).typed_id
    if _SPREAD.get(cause) == "copy" and typed:
        is_classmate = desk.directory.find(typed) not in (None, place.paper.student)
        return Likeness("classmate_id" if is_classmate else "own_id", place.notebook)
    if cause in _SPREAD:
        return Likeness(_SPREAD[cause], place.notebook)
    if cause in _BY_EXERCISE:
        return Likeness(cause, place.notebook, "", question.exercise, Text.untranslated(question.exercise))
    if cause in _BY_QUESTION:
        return Likeness(cause, place.notebook, place.cell)
    words = section("desk").get(f"cause_{cause}") or heading(cause)
    return Likeness("review", place.notebook, place.cell, cause, words)
