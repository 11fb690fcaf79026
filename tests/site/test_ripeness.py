"""When the clerk takes work, and when a student sees results, on plain values."""

from datetime import datetime, timedelta

import pytest

from nbexact._book import timetable
from nbexact._book.book import Book, LatePolicy
from nbexact._book.decisions import Extended, Scheduled, Signature, SolutionsSent
from nbexact._book.lateness import percent_per_day
from nbexact._book.sitting import Sitting
from nbexact._web.clerk import ripeness

DUE = datetime(2026, 3, 2, 12)


def at(minutes):
    return DUE + timedelta(minutes=minutes)


def book_with(*acts, minutes=0):
    book = Book("hw", DUE, (), (), policy=LatePolicy(percent_per_day(10)))
    book.decide("schedule", Signature.now("test"), [Scheduled(minutes=minutes), *acts])
    return book


def typed(minutes, **times):
    return Sitting("hw", "ada", started=at(-60), changed=at(minutes), **times)


@pytest.mark.parametrize(
    ("sitting", "uploaded", "now", "expected"),
    [
        (typed(-50), None, -49, False),
        (typed(-50), None, -40, True),
        (typed(-50), at(-50), -50, True),
        (typed(-50), at(-55), -49, False),
        (typed(-50, finished=at(-50)), None, -50, True),
        (typed(-1), None, 1, True),
        (typed(5), None, 6, False),
        (Sitting("hw", "ada"), None, 60, False),
    ],
)
def test_homework_is_taken_when_handed_in_or_due_or_left_alone(sitting, uploaded, now, expected):
    assert ripeness.is_ripe(book_with(), sitting, uploaded, at(now), ripeness.QUIET) is expected


def test_a_test_is_taken_only_when_its_time_has_ended():
    book, sitting = book_with(minutes=30), typed(-59)
    assert not ripeness.ripe(book, [sitting], {}, at(-30))
    assert ripeness.ripe(book, [sitting], {}, at(-29)) == {"ada": at(-59)}


def test_the_clerk_wakes_for_each_thing_that_time_brings():
    book, moments = book_with(Extended("bob", "staff", at(60))), [at(-60)]
    for _ in range(4):
        moments.append(ripeness.next_moment(book, [typed(-50)], moments[-1]))
    grace = timedelta(seconds=10)
    assert moments[1:] == [at(-38), at(0) + grace, at(60) + grace, at(24 * 60) + grace]


def test_late_work_gets_no_mark_while_changing_it_would_cost_nothing_more():
    book = book_with()
    assert timetable.may_see_results(book, typed(-1), at(1))
    assert not timetable.may_see_results(book, typed(5), at(23 * 60))
    assert timetable.may_see_results(book, typed(5), at(24 * 60 + 1))
    assert timetable.may_see_results(book, typed(5, finished=at(6)), at(7))


def test_solutions_end_late_work_but_not_an_extension_for_which_they_are_held_back():
    sent, extended = book_with(SolutionsSent()), book_with(SolutionsSent(), Extended("ada", "staff", at(60)))
    assert [timetable.phase(each, typed(-1), at(1)) for each in (sent, extended)] == ["closed", "open"]
    assert [timetable.may_see_solutions(each, at(1)) for each in (sent, extended)] == [True, False]
    assert not timetable.may_see_solutions(book_with(), at(1))
    assert timetable.may_see_solutions(book_with(SolutionsSent(early=True)), at(-1))
    assert not timetable.may_see_solutions(book_with(SolutionsSent(early=True), minutes=30), at(-1))
