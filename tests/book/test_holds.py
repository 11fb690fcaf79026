"""The class as a witness, in the status of the marks."""

from datetime import datetime

from nbexact._book.book import Book
from nbexact._book.decisions import Adjusted, Signature, Upheld
from nbexact._book.facts import Attempt, AttemptVerdict, Finding, GradedCell, NotebookVerdict, Person
from nbexact._book.status import Outlook, class_status
from nbexact._records import ExerciseRecord, NotebookRecord, PartRecord

DUE = datetime(2026, 1, 10)
PARTS = ("slope", "step")


def a_book():
    return Book("ps", DUE, ("ps",), tuple(GradedCell("ps", f"e-{part}", 1) for part in PARTS))


def hand_in(book, student, slope, step="correct"):
    parts = tuple(
        PartRecord(
            name, outcome, float(outcome == "correct"), slip="opposite" if outcome == "wrong" else None
        )
        for name, outcome in zip(PARTS, (slope, step), strict=True)
    )
    record = NotebookRecord("ps", (ExerciseRecord("e", 0, {}, parts),))
    findings = {f"e-{part.name}": Finding(part.credit, 1) for part in parts}
    book.record(
        Attempt(student, student, DUE, student, AttemptVerdict({"ps": NotebookVerdict(record, findings)}))
    )


def waiting(book, now=datetime(2026, 2, 1)):
    return {(d.student, d.cell, d.cause) for d in class_status(book, Outlook(now)).doubts()}


def a_class_that_misses_alike():
    book = a_book()
    for number in range(7):
        hand_in(book, f"passes{number}", "correct")
    for student in "abcd":
        hand_in(book, student, "wrong")
    hand_in(book, "later", "correct", "wrong")
    return book


def test_one_decision_lets_go_a_part_and_those_behind_it():
    held = {(student, "e-slope", "witness") for student in "abcd"} | {("later", "e-step", "witness")}
    for act in (Upheld("ps", "e-slope", ("passes0",)), Adjusted("ps", "e-slope", "drop")):
        book = a_class_that_misses_alike()
        assert waiting(book) == held
        book.decide("test", Signature.now("me"), [act])
        hand_in(book, "newcomer", "wrong")
        assert waiting(book) == set()


def test_an_upheld_solution_is_doubted_again_once_it_fails_an_answer_that_it_passed():
    book = a_class_that_misses_alike()
    book.decide("test", Signature.now("me"), [Upheld("ps", "e-slope", ("passes0",))])
    hand_in(book, "passes0", "wrong")
    assert ("passes0", "e-slope", "witness") in waiting(book)


def test_the_first_misses_wait_for_the_class_and_no_longer_than_the_deadline():
    book = a_book()
    book.people = {f"s{number}": Person(f"s{number}") for number in range(30)}
    hand_in(book, "s0", "wrong")
    hand_in(book, "s1", "correct")
    assert waiting(book, now=DUE) == {("s0", "e-slope", "too_early")}
    assert waiting(book) == set()
