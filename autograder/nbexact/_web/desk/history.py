"""An assignment's decisions, as the history tells them, and which of them can be undone or redone."""

from collections.abc import Iterator
from contextlib import suppress

from nbexact._book import decisions as acts
from nbexact._book.book import Book
from nbexact._book.decisions import Act, Decision
from nbexact._book.lateness import PluginFailed
from nbexact._book.rubrics import Rubric
from nbexact._book.scoring import mark_of
from nbexact._catalogue import Text, number_text, say
from nbexact._web.desk.desk import Paper

#: What an LMS or an earlier release laid down is changed at its source.
_LASTING = ("lms", "migrated")


def can_be_undone(decision: Decision) -> bool:
    """A schedule is changed by `release` alone: without it, a test would be ordinary homework."""
    is_final = any(isinstance(act, acts.Removed | acts.Scheduled) for act in decision.acts)
    return not (decision.undoes or is_final or decision.action in _LASTING)


def original(book: Book, decision: Decision) -> Decision:
    """The decision that this one undoes or redoes, or else itself."""
    while decision.undoes:
        decision = book.decisions[decision.undoes - 1]
    return decision


def overtaken(book: Book, decision: Decision) -> list[Decision]:
    """For each of its acts that a later decision has replaced: that decision."""
    later = (each for each in book.decisions[decision.number :] if each.number not in book.in_force.undone)
    #: By subject, in the order of its acts. A subject follows the work when that changes hands.
    replaced: dict[tuple[object, ...], Decision | None] = dict.fromkeys(map(_subject, decision.acts))
    for each in later:
        for act in each.acts:
            if isinstance(act, acts.Refiled):
                replaced = {_refiled(subject, act): by for subject, by in replaced.items()}
            elif _subject(act) in replaced:
                replaced[_subject(act)] = each
    return [by for by in replaced.values() if by]


def _refiled(subject: tuple[object, ...], move: acts.Refiled) -> tuple[object, ...]:
    kind, student, *rest = subject
    if kind in (acts.Extended, acts.ExtraTime):
        return subject
    ids: dict[object, str] = {move.old: move.new, move.new: f"{move.new}, set aside"}
    return kind, ids.get(student, student), *rest


def _subject(act: Act) -> tuple[object, ...]:
    """What an act is about: of two acts on one subject, the later holds."""
    names = ("student", "attempt", "notebook", "cell", "what", "source", "cause")
    # An appeal and its reply take turns, so they are undone in order.
    kind = acts.Appealed if isinstance(act, acts.Replied) else type(act)
    return kind, *(getattr(act, name, None) for name in names)


def author(decision: Decision) -> Text | str:
    """An appeal is signed with the student's id, which anonymous marking must not show."""
    is_appeal = any(isinstance(act, acts.Appealed) for act in decision.acts)
    return say("desk.the_student") if is_appeal else decision.made.by


def exchanged(decision: Decision) -> list[acts.Appealed | acts.Replied]:
    return [act for act in decision.acts if isinstance(act, acts.Appealed | acts.Replied)]


def scores(decision: Decision) -> list[acts.Scored]:
    return [act for act in decision.acts if isinstance(act, acts.Scored)]


def paper(book: Book, decision: Decision) -> Paper:
    """Whose work a decision about one student was made on: their latest, or an earlier one."""
    student, attempts = decision.students[0], {score.shown.attempt for score in scores(decision)}
    with suppress(PluginFailed):
        mark = mark_of(book, student) if len(attempts) == 1 else None
        if mark and attempts <= {each.attempt.id for each in mark.earlier}:
            return Paper(student, attempts.pop())
    return Paper(student)


def cells(decision: Decision) -> list[str]:
    """Those that it is about. A comment on a whole notebook only happens to stand beside its first."""
    if any(isinstance(act, acts.Settled) for act in decision.acts) and not scores(decision):
        return []
    return list(dict.fromkeys(act.cell for act in decision.acts if hasattr(act, "cell")))


def details(book: Book, decision: Decision) -> Iterator[Text]:
    """What it changed, other than scores."""
    for act in decision.acts:
        if isinstance(act, acts.RubricSet):
            yield from _rubric_changes(_rubric_before(book, decision, act), act.rubric)
        elif isinstance(act, acts.Adjusted):
            yield say(f"desk.adjusted_{(act.how or 'none').split()[0]}", cell=act.cell)
        elif isinstance(act, acts.Scheduled) and act.minutes:
            yield say("desk.set_as_test", minutes=number_text(f"{act.minutes:g}"))
        elif isinstance(act, acts.Scheduled):
            yield say("desk.set_as_homework", tries=act.tries)
    for share, minutes in {(a.share, a.minutes) for a in decision.acts if isinstance(a, acts.ExtraTime)}:
        if share:
            yield say("desk.extra_share", percent=number_text(f"{100 * share:g}"))
        else:
            yield say("desk.extra_minutes", minutes=number_text(f"{minutes:g}"))


def _rubric_before(book: Book, decision: Decision, edit: acts.RubricSet) -> Rubric:
    for earlier in reversed(book.decisions[: decision.number - 1]):
        undoing = book.in_force.undone.get(earlier.number)
        if not undoing or undoing.number > decision.number:
            for act in earlier.acts:
                if isinstance(act, acts.RubricSet) and _subject(act) == _subject(edit):
                    return act.rubric
    return Rubric()


def _rubric_changes(before: Rubric, after: Rubric) -> Iterator[Text]:
    old, new = ({item.id: item for item in rubric.items} for rubric in (before, after))
    for key, item in (old | new).items():
        if old.get(key) != new.get(key):
            change = "added" if key not in old else "removed" if key not in new else "changed"
            yield say(f"desk.item_{change}", text=item.text, points=number_text(f"{item.points:+g}"))
    if before.from_full != after.from_full:
        yield say("desk.rubric_from_full" if after.from_full else "desk.rubric_from_zero")
