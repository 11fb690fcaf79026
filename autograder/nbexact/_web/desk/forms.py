"""Turn what a marker sent into a decision, or decline it."""

import math
import secrets
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from nbexact._book import decisions as acts
from nbexact._book.by_hand import without
from nbexact._book.decisions import Act, Decision, Signature
from nbexact._book.rubrics import Item, Rubric
from nbexact._book.scoring import totals
from nbexact._catalogue import number_text, say
from nbexact._digests import digest
from nbexact._web.desk import cases, deciding, history, work
from nbexact._web.desk.cases import Group
from nbexact._web.desk.desk import Declined, Desk, Paper, Place, Question

#: Characters in a comment or an item, and items in a rubric.
MAX_TEXT, MAX_ITEMS = 5000, 50


@dataclass(frozen=True)
class Form:
    fields: dict[str, list[str]]

    def all(self, name: str) -> list[str]:
        return self.fields.get(name, [])

    def text(self, name: str) -> str:
        return "".join(self.all(name)[-1:]).replace("\r\n", "\n").strip()

    def words(self, name: str) -> str:
        if len(self.text(name)) > MAX_TEXT:
            raise Declined("too_long", limit=MAX_TEXT)
        return self.text(name)

    def number(self, name: str, low: float, high: float) -> float:
        """As people type it: `1,5`, `3/4`, `−1` or `50 %`."""
        typed = "".join(self.text(name).split()).replace(",", ".").replace("−", "-")
        above, slash, below = typed.removesuffix("%" * (name == "percent")).partition("/")
        try:
            value = float(above) / (float(below) if slash else 1)
        except (ValueError, ZeroDivisionError):
            value = math.nan
        if not low <= value <= high:
            raise Declined("number", low=number_text(f"{low:g}"), high=number_text(f"{high:g}"))
        return value


class NeedsConsent(Exception):
    """A decision would change marks that the marker is not looking at. Nothing is stored until they agree."""

    def __init__(self, changes: dict[str, tuple[float | None, float | None]]) -> None:
        #: By student: the mark now, and the mark that it would be.
        self.changes = changes
        self.token = digest([repr(changes)])[:12]


def _require_consent(desk: Desk, form: Form, before: Mapping[str, float], known: Collection[str]) -> None:
    """`known` are the students whose marks the marker means to change."""
    after = totals(desk.book)
    others = sorted({*before, *after}.difference(known))
    changes = {
        each: (before.get(each), after.get(each)) for each in others if before.get(each) != after.get(each)
    }
    if form.text("consent") == "no":
        raise Declined("no_consent")
    if changes and form.text("consent") != NeedsConsent(changes).token:
        raise NeedsConsent(changes)


def decide(desk: Desk, group: Group | None, form: Form, by: Signature) -> Decision:
    """A ticked case comes as `<alias>:<seen>`."""
    ticked = dict(value.partition(":")[::2] for value in form.all("case"))
    if not ticked:
        raise Declined("none_ticked")
    offered = {desk.alias(paper): paper for paper in group.cases} if group else {}
    moved = [
        alias
        for alias, seen in ticked.items()
        if not (group and alias in offered and desk.seen(group.cases[offered[alias]]) == seen)
    ]
    if moved or not group:
        raise Declined("changed", count=len(moved))
    remedy = form.text("remedy")
    if remedy not in cases.remedies(desk, group):
        raise Declined("no_remedy")
    chosen = {offered[alias]: group.cases[offered[alias]] for alias in ticked}
    return desk.book.decide(remedy, by, list(_acts(desk, group, chosen, remedy, form)), group.likeness.sort)


def _acts(
    desk: Desk, group: Group, chosen: Mapping[Paper, list[Place]], remedy: str, form: Form
) -> Iterator[Act]:
    sort, notebook, comment = group.likeness.sort, group.likeness.notebook, form.words("comment")
    if remedy == "uphold" and group.question:
        yield deciding.upholding(desk, group.question)
        return
    if sort == "appeal":
        if not comment:
            raise Declined("no_reply")
        yield from (acts.Replied(paper.student, notebook, group.likeness.cell, comment) for paper in chosen)
        if remedy == "stand":
            return
    scores = {place: desk.question(place).maximum for places in chosen.values() for place in places}
    if remedy in ("score", "close"):
        scores = _scores(desk, list(chosen.values()), form)
        if not comment and any(points < round(desk.question(p).maximum, 6) for p, points in scores.items()):
            raise Declined("say_why")
    for paper, places in chosen.items():
        if remedy in ("choose", "renumber"):
            yield deciding.ruling(desk, paper, notebook, remedy, _choice(desk, paper, notebook, remedy, form))
        elif remedy == "keep" and sort in cases.WHOLE:
            doubts = desk.notebook(paper, notebook).doubts
            causes = [note.cause for note in doubts if cases.sort_of(note) == sort]
            yield from deciding.settling(desk, places[0], causes, comment)
        elif remedy == "keep":
            yield from deciding.keeping(desk, places, comment)
        elif remedy == "automatic":
            yield from (deciding.score(desk, place, None, comment) for place in places)
        else:
            yield from deciding.scoring(desk, places, scores, comment, once=sort in cases.WHOLE)


def _choice(desk: Desk, paper: Paper, notebook: str, remedy: str, form: Form) -> str:
    """The file to grade, or the id on whose numbers to mark."""
    if remedy == "choose":
        file = form.text(f"file-{desk.alias(paper)}")
        if file not in (each.file for each in work.candidates(desk, paper, notebook)):
            raise Declined("no_file")
        return file
    typed = form.words(f"id-{desk.alias(paper)}") or desk.record(paper, notebook).typed_id
    if not typed:
        raise Declined("no_id")
    return typed


def _scores(desk: Desk, cases: list[list[Place]], form: Form) -> dict[Place, float]:
    """From one score for each case, or from one for each question."""
    fields = {place: f"points-{desk.question(place).key}" for places in cases for place in places}
    if any(map(form.text, fields.values())):
        if form.text("points") or form.text("percent") or not all(map(form.text, fields.values())):
            raise Declined("total_or_each")
        return {place: form.number(field, 0, desk.question(place).maximum) for place, field in fields.items()}
    most = desk.worth(cases)
    field, most = ("percent", 100) if most is None or form.all("percent") else ("points", most)
    share = form.number(field, 0, most) / most if most else 1
    return {p: points for places in cases for p, points in deciding.shared_out(desk, places, share).items()}


def mark_written(desk: Desk, place: Place, form: Form, by: Signature) -> Decision:
    """The page also holds the rubric. What was changed there is saved too, as a decision of its own."""
    question, mark = desk.question(place), desk.mark(place)
    if form.text("seen") != desk.seen([place]):
        raise Declined(
            "marked_meanwhile", by=mark.given[0].made.by if mark.given else say("desk.someone_else")
        )
    rubric, before = desk.rubric(question), None
    if _rubric_was_edited(form):
        before, rubric = totals(desk.book), _typed_rubric(desk, question, form)
        _set_rubric(desk, question, rubric, by)
    elif set(form.all("item")) - {item.id for item in rubric.items}:
        raise Declined("rubric_changed")

    ticked = tuple(item.id for item in rubric.items if item.id in form.all("item"))
    if not (ticked or form.text("points") or rubric.from_full):
        raise Declined("no_score")
    start, maximum, comment = rubric.start(question.maximum), question.maximum, form.words("comment")
    low, high = (-maximum, maximum) if ticked else (-start or 0, maximum - start)
    points = form.number("points", low, high) if form.text("points") else 0.0
    explained = ticked or comment or without(desk.comment(place), mark.comment)
    if start + points < maximum and not explained:
        raise Declined("say_why")
    if before is not None:
        _require_consent(desk, form, before, [place.paper.student])
    # A score that was only typed stays as it is, whatever becomes of the rubric.
    act = deciding.score(desk, place, points if ticked else start + points, comment, ticked)
    return desk.book.decide("written", by, [act], "written")


def rubric_version(rubric: Rubric) -> str:
    return _version([(item.id, item.text, item.points) for item in rubric.items], rubric.from_full)


def _version(items: list[tuple[str, str, float]], from_full: bool) -> str:
    return digest([repr([(key, text, f"{points:g}") for key, text, points in items]), str(from_full)])[:12]


def _typed_items(form: Form, limit: float) -> list[tuple[str, str, float]]:
    """An item whose text is emptied is removed. The fields of a new one end in `new`."""
    keys = [name.removeprefix("text-") for name in form.fields if name.startswith("text-")]
    if len(keys) > MAX_ITEMS + 1:
        raise Declined("too_many_items", limit=MAX_ITEMS)
    texts = {key: " ".join(form.words(f"text-{key}").split()) for key in keys}
    return [(key, text, form.number(f"points-{key}", -limit, limit)) for key, text in texts.items() if text]


def _rubric_was_edited(form: Form) -> bool:
    """Whether the fields differ from the rubric that the page was made with."""
    if "rubric" not in form.fields:
        return False
    typed = _version(_typed_items(form, sys.float_info.max), bool(form.text("from_full")))
    return typed != form.text("rubric") or bool(form.text("copy"))


def _typed_rubric(desk: Desk, question: Question, form: Form) -> Rubric:
    if form.text("rubric") != rubric_version(desk.rubric(question)):
        raise Declined("rubric_changed")
    items = [
        Item(secrets.token_hex(4) if key == "new" else key, text, points)
        for key, text, points in _typed_items(form, question.maximum)
    ]
    from_full = bool(form.text("from_full"))
    if form.text("copy") in desk.questions:
        model = desk.rubric(desk.questions[form.text("copy")])
        from_full = from_full if items else model.from_full
        items += [replace(item, id=secrets.token_hex(4)) for item in model.items]
    if len(items) > MAX_ITEMS:
        raise Declined("too_many_items", limit=MAX_ITEMS)
    return Rubric(tuple(items), from_full)


def _set_rubric(desk: Desk, question: Question, rubric: Rubric, by: Signature) -> Decision:
    return desk.book.decide(
        "rubric", by, [acts.RubricSet(question.notebook, question.cell, rubric)], "written"
    )


def edit_rubric(desk: Desk, question: Question, form: Form, by: Signature) -> Decision:
    before = totals(desk.book)
    decision = _set_rubric(desk, question, _typed_rubric(desk, question, form), by)
    _require_consent(desk, form, before, ())
    return decision


def undo(desk: Desk, form: Form, by: Signature) -> Decision:
    """The form names a decision to `undo` or to `redo`."""
    book, action = desk.book, "redo" if form.text("redo") else "undo"
    decision = {str(each.number): each for each in book.decisions}.get(form.text(action))
    if decision is None or not history.can_be_undone(decision):
        raise Declined("unknown")
    undoing = book.in_force.undone.get(decision.number)
    if undoing and action == "undo":
        raise Declined("undone_already", by=undoing.made.by)
    if not undoing and action == "redo":
        raise Declined("redone_already")
    later = history.overtaken(book, decision)
    if later and len(later) == len(decision.acts):
        raise Declined("undo_later_first", number=later[-1].number, by=history.author(later[-1]))
    before = totals(book)
    made = book.decide(action, by, [acts.Undone((undoing or decision).number)], decision.sort)
    _require_consent(desk, form, before, decision.students)
    return made
