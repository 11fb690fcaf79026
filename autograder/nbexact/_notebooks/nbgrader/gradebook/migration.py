"""Make the book of an assignment that has none, from the gradebook and the files of an earlier release.

It only reads. The first change stores the result with itself, in one transaction, so a migration that is
killed has done nothing. The old files stay where they are.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nbexact._book import decisions as acts
from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.by_hand import given_now
from nbexact._book.decisions import Act, Shown, Signature
from nbexact._book.facts import Attempt, AttemptVerdict, Finding, NotebookVerdict, Ruling, attempt_id
from nbexact._book.marks import KEPT
from nbexact._book.scoring import mark_of
from nbexact._errors import CourseError, NewerFormat
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.edits import take_in, verdict_from
from nbexact._notebooks.nbgrader.gradebook.entries import Entry, Grade, NotebookEntry
from nbexact._notebooks.nbgrader.gradebook.image import image_of
from nbexact._notebooks.nbgrader.gradebook.old_files import (
    Adjustments,
    Change,
    DeskDecision,
    DeskLedger,
    read_old_files,
)
from nbexact._notebooks.nbgrader.verdict_file import StoredRuling, VerdictFile, read_verdict_file
from nbexact._records import Note, NotebookRecord


def migrate(course: Course, book: Book, entries: Mapping[str, Entry]) -> None:
    adjustments, ledger, rulings = read_old_files(course, book.assignment)
    for student in sorted({*entries, *course.students(book.assignment)}):
        if file := _verdict_file(course, book.assignment, student):
            _record_attempts(book, student, file, entries.get(student))
    with_verdicts = set(book.attempts)
    for student in entries.keys() - with_verdicts:
        entry = entries[student]
        if any(grade.auto is not None or grade.manual is not None for grade in entry.grades().values()):
            verdict = replace(verdict_from(book, entry), inherited=True)
            book.record(Attempt(attempt_id("", entry.timestamp), student, entry.timestamp, "", verdict))

    _replay(book, ledger)
    carried = list(_arrangements(adjustments))
    carried += [act for student, each in rulings.students.items() for act in _ruled(student, each)]
    for question, rubric in ledger.rubrics.items():
        notebook, _, cell = question.rpartition("/")
        carried.append(acts.RubricSet(notebook, cell, rubric))
    carried = [act for act in carried if not _is_in_force(book, act)]
    carried += [
        act for student in with_verdicts for act in _closed_doubts(book, student, entries.get(student))
    ]
    if carried:
        book.decide("migrated", Signature.now("nbexact"), carried, "migrated")
    # The marks that counted were the gradebook's, so it has the last word.
    for student, entry in sorted(entries.items()):
        take_in(book, student, entry, _expected(book, student, entry))


def _verdict_file(course: Course, assignment: str, student: str) -> VerdictFile | None:
    path = course.verdicts(assignment, student)
    try:
        return read_verdict_file(path) if path.exists() else None
    except NewerFormat:
        raise
    except CourseError:
        # The file is damaged: there were verdicts, and nothing is known of what they were for.
        return VerdictFile(student, assignment, "", True, ())


def _record_attempts(book: Book, student: str, file: VerdictFile, entry: Entry | None) -> None:
    """No fingerprint is carried over, as the code that grades has changed."""
    if entry is None and not any(notebook.refused for notebook in file.notebooks):
        return
    entry = entry or Entry()
    records = {record.name: record for record in file.notebooks}
    latest: dict[str, NotebookVerdict] = {}
    earlier: dict[str, NotebookVerdict] = {}
    for name, scores in verdict_from(book, entry).notebooks.items():
        record = records.get(name, NotebookRecord(name))
        if record.kept:
            why = Note("refusal", KEPT, record.kept.text)
            latest[name] = NotebookVerdict(NotebookRecord(name, notes=(why,)))
            record = replace(record, notes=tuple(note for note in record.notes if note.cause != KEPT))
        if record.refused:
            latest[name] = NotebookVerdict(record)
        else:
            findings = _findings(record, scores.findings, file.points.get(name, {}), name in latest)
            (earlier if name in latest else latest)[name] = replace(scores, record=record, findings=findings)
    if earlier:
        book.record(
            Attempt(attempt_id("", entry.timestamp), student, entry.timestamp, "", AttemptVerdict(earlier))
        )
    ruling = Ruling(file.ruling.files, file.ruling.numbers)
    verdict = AttemptVerdict(latest, "", file.sources, ruling, file.group, file.sandbox)
    key = attempt_id(file.handed_in or "unknown", None)
    book.record(Attempt(key, student, entry.timestamp, file.handed_in, verdict))


def _findings(
    record: NotebookRecord, scores: Mapping[str, Finding], points: Mapping[str, float], kept: bool
) -> dict[str, Finding]:
    reviews = [note for note in record.notes if note.level == "review"]
    doubts = {note.cell: note.cause for note in reversed(reviews)}
    undecided = {cell: part.cause or "failed" for cell, part in record.parts() if part.outcome == "review"}
    # The flag of the first cell, or of all of them, stood for a doubt about the notebook.
    stand_ins = list(scores)[: len(scores) if kept else any(note.cell not in scores for note in reviews)]
    findings = {}
    for cell, found in scores.items():
        doubt = undecided.get(cell) or doubts.get(cell) or ("" if cell in stand_ins else found.doubt)
        if any(note.cause == "which_notebook" for note in reviews):
            doubt = "which_notebook"
        findings[cell] = Finding(
            None if cell in undecided else found.points, points.get(cell, found.worth), doubt
        )
    return findings


def _replay(book: Book, ledger: DeskLedger) -> None:
    """The desk's history, under the same numbers. Each undoing follows at the end."""
    for old in ledger.decisions:
        book.decide(old.action, old.made, list(_acts(book, old)), old.sort)
    for number, old in enumerate(ledger.decisions, 1):
        if old.undone:
            book.decide("undo", old.undone, [acts.Undone(number)], old.sort)


def _acts(book: Book, old: DeskDecision) -> Iterator[Act]:
    yield from (_scored(book, change) for change in old.changes)
    for each in old.rulings:
        yield from _ruled(each.student, each.after)
    if old.edit:
        notebook, _, cell = old.edit.question.rpartition("/")
        yield acts.RubricSet(notebook, cell, old.edit.after)


def _scored(book: Book, change: Change) -> acts.Scored:
    given, ticks = change.after, change.after.ticks
    points: float | None
    if ticks and ticks.items:
        points, comment, ticked = ticks.adjustment, ticks.remark, ticks.items
    else:
        points, comment, ticked = given.score, given.comment, ()
    mark = mark_of(book, change.student)
    marks = mark.latest.notebooks.get(change.notebook) if mark else None
    if mark and marks and change.cell in marks.cells and change.handed_in == mark.latest.attempt.files:
        return given_now(marks, marks.cells[change.cell].cell, points, comment, ticked)
    other_work = Shown(attempt_id(change.handed_in or "earlier", None), "", "")
    return acts.Scored(
        change.student, change.notebook, change.cell, other_work, None, points, comment, ticked
    )


def _ruled(student: str, ruling: StoredRuling) -> Iterator[Act]:
    attempt = attempt_id(ruling.handed_in, None)
    for notebook, file in ruling.files.items():
        yield acts.Ruled(student, attempt, notebook, "files", file)
    for notebook, typed in ruling.numbers.items():
        yield acts.Ruled(student, attempt, notebook, "numbers", typed)


def _is_in_force(book: Book, act: Act) -> bool:
    """Whether the desk's history holds this already, so that undoing it there takes it back."""
    if isinstance(act, acts.RubricSet):
        return book.in_force.rubrics.get((act.notebook, act.cell)) == act.rubric
    return isinstance(act, acts.Ruled) and act in book.in_force.students[act.student].rulings


def _arrangements(old: Adjustments) -> Iterator[Act]:
    if old.groups:
        yield acts.Teamed(old.groups)
    for student, until in old.extensions.items():
        yield acts.Extended(student, "staff", until)
    for student, until in old.lms_extensions.items():
        yield acts.Extended(student, "lms", until)
    for part in old.parts:
        yield acts.Adjusted(part.notebook, part.cell, part.action)
        for student, points in part.extra.items():
            yield acts.ExtraCredit(student, part.notebook, part.cell, points)


def _closed_doubts(book: Book, student: str, entry: Entry | None) -> Iterator[Act]:
    """A doubt about a notebook was closed by clearing the flag of its first cell."""
    mark, grades = mark_of(book, student), entry.grades() if entry else {}
    if mark is None:
        return
    for name, notebook in mark.latest.notebooks.items():
        first = next(iter(notebook.cells), "")
        if not grades.get((name, first), Grade()).flagged:
            yield from mark.latest.settling(name)


def _expected(book: Book, student: str, found: Entry) -> Entry:
    """What the earlier release would have written for the book so far. Any difference is a person's work."""
    image, mark = image_of(book, student, found), mark_of(book, student)
    if image is None or mark is None:
        return replace(found, extension=found.extension if lateness.extension(book, student) else 0.0)
    pages = {}
    for name, page in found.pages.items():
        marks, grades = mark.latest.notebooks[name], {}
        for cell, grade in page.grades.items():
            ours, own = image.pages[name].grades[cell], marks.cells[cell]
            stood_for_notebook = bool(marks.doubts) and grade.flagged
            extra = grade.extra if own.adjusted else ours.extra
            flagged = grade.flagged if own.adjusted or stood_for_notebook else ours.flagged
            grades[cell] = Grade(grade.auto, ours.manual, extra, flagged)
        pages[name] = NotebookEntry(grades, image.pages[name].comments)
    return Entry(found.timestamp, found.extension if lateness.extension(book, student) else 0.0, pages)
