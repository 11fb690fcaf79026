"""Turn what grading found into an attempt for the book."""

from dataclasses import replace

from nbexact._book.book import Book
from nbexact._book.facts import Attempt, AttemptVerdict, Finding, NotebookVerdict
from nbexact._book.marks import UNCHECKED
from nbexact._catalogue import say
from nbexact._digests import digest
from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.submission.graded import Graded, GradedNotebook, Submission
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.work import Work
from nbexact._records import Note, PartRecord


def attempt_of(assignment: Assignment, book: Book, graded: Graded) -> Attempt:
    submission = graded.submission
    if submission.listing is None:
        notebooks = _unchecked(assignment, book, submission)
    else:
        notebooks = {
            template.name: _notebook_verdict(book, template, notebook, submission.files)
            for template, notebook in zip(assignment.templates, graded.notebooks, strict=True)
        }
    verdict = AttemptVerdict(
        notebooks,
        fingerprint="" if graded.failures else assignment.fingerprint,
        sources=assignment.sources,
        ruling=submission.ruling,
        team=submission.team,
        sandbox=assignment.course.settings.sandbox,
    )
    return Attempt(
        submission.attempt, submission.student, submission.timestamp, submission.handed_in, verdict
    )


def _notebook_verdict(book: Book, template: Template, graded: GradedNotebook, files: str) -> NotebookVerdict:
    record, parts = graded.record, dict(graded.record.parts())
    doubts = {each.cell: each.cause for each in reversed(record.notes) if each.level == "review"}
    doubts |= {cell: part.cause or "failed" for cell, part in parts.items() if part.outcome == "review"}
    unchosen = "which_notebook" if any(each.cause == "which_notebook" for each in record.notes) else ""
    findings = {
        cell: Finding(score.points, template.points[cell], unchosen or doubts.get(cell, ""))
        for cell, score in graded.scores.items()
    }
    if graded.notebook is None or unchosen:
        return NotebookVerdict(record, findings)

    work = Work(template, graded.notebook.cells)
    answers = {
        cell: work.digest(cell, _result(finding, parts.get(cell)), files)
        for cell, finding in findings.items()
    }
    for slot in template.slots:
        if slot.answer and slot.grade_id and slot.grade_id not in answers:
            # A comment beside an answer cell is also about the questions that it answers.
            asked = (
                c.name for c in book.cells if (c.notebook, c.commented) == (template.name, slot.grade_id)
            )
            answers[slot.grade_id] = work.digest(slot.grade_id, [answers.get(cell) for cell in asked], files)
    return NotebookVerdict(record, findings, answers, tuple(sorted(graded.untouched)))


def _result(finding: Finding, part: PartRecord | None) -> object:
    """What the work came to. Correcting a solution or changing the points must not make it another answer."""
    if part:
        return part.captured
    # A test shows nothing of the values that it was given, but for how much of it they passed.
    return round(finding.points / finding.worth, 6) if finding.points and finding.worth else 0


def _unchecked(assignment: Assignment, book: Book, submission: Submission) -> dict[str, NotebookVerdict]:
    """The verdicts of an earlier attempt whose files are gone. Only a person can say that they still hold."""
    (attempt,) = (each for each in book.attempts[submission.student] if each.id == submission.attempt)
    occasion = digest([assignment.fingerprint, repr(sorted(assignment.sources.items()))])[:12]
    doubt = Note("review", UNCHECKED, say("waiting.unchecked"), occasion=occasion)
    notebooks = {}
    for name, notebook in attempt.verdict.notebooks.items():
        notes = (doubt, *(each for each in notebook.record.notes if each.cause != doubt.cause))
        # With today's points, a score that was given by hand out of others has to be confirmed.
        findings = {
            cell.name: replace(notebook.findings[cell.name], worth=cell.maximum)
            for cell in book.cells
            if cell.notebook == name and cell.name in notebook.findings
        }
        notebooks[name] = replace(notebook, record=replace(notebook.record, notes=notes), findings=findings)
    return notebooks
