"""Lateness, dropped parts and resits. Each value was worked out by hand."""

from collections import Counter

import pytest
from book.books import Paperwork, after

from nbexact._book import lateness
from nbexact._book.decisions import Adjusted, Extended, ExtraCredit, Retimed, Teamed, Undone
from nbexact._book.facts import Team
from nbexact._book.term import read_scheme, term_rows
from nbexact._errors import CourseError

SECOND = 1 / 3600


def team(*members):
    return Teamed({members[0]: Team("Team", members)})


@pytest.mark.parametrize(("hours", "score"), [(0, 8), (SECOND, 7.2), (24, 7.2), (24 + SECOND, 6.4), (500, 0)])
def test_each_day_begun_costs_its_share_of_the_mark_earned(hours, score):
    assert Paperwork(10).hand_in(hours, why=2).mark() == (score,)


@pytest.mark.parametrize(
    ("spent", "hours", "score", "used"),
    [(0, 1, 10, 1), (0, 72, 10, 3), (0, 73, 9, 3), (2, 49, 8, 1), (3, 1, 9, 0), (0, -1, 10, 0)],
)
def test_free_days_are_used_whole_and_before_any_penalty(spent, hours, score, used):
    work = Paperwork(10, free_days=3, spent=Counter(ada=spent)).hand_in(hours)
    assert (work.mark(), work.status().students["ada"].marks.free_days) == ((score,), used)


def test_free_days_count_from_an_extension_and_keep_the_deadline_open():
    work = Paperwork(10, free_days=2, spent=Counter(ada=1)).hand_in(100)
    work.decide(Extended("ada", "staff", after(60)))
    assert work.mark() == (9,)
    assert [lateness.is_open(work.book, "ada", after(hours)) for hours in (84, 85)] == [True, False]


def test_a_team_has_the_latest_extension_of_those_who_are_in_it_now():
    work = Paperwork(10)
    work.decide(team("ada", "bob"), Extended("bob", "lms", after(50)), Extended("ada", "staff", after(10)))
    assert work.hand_in(48).mark() == work.mark("bob") == (10,)
    work.decide(team("ada", "cy"))
    assert work.hand_in(48).mark() == work.mark("cy") == (8,)


def test_an_extension_that_the_due_date_has_passed_shortens_nothing():
    work = Paperwork(10).hand_in(-1)
    work.decide(Extended("ada", "lms", after(-30)))
    assert work.mark() == (10,)


@pytest.mark.parametrize(("percent", "late_essay", "score"), [(10, 4, 9), (30, 4, 8), (10, 0, 8), (0, 0, 6)])
def test_under_a_penalty_late_work_never_scores_below_the_last_on_time(percent, late_essay, score):
    work = Paperwork(percent).hand_in(-9).hand_in(-1, why=2).hand_in(5, why=late_essay)
    assert work.mark() == (score,)


@pytest.mark.parametrize(("late_essay", "score", "used"), [(0, 8, 0), (2, 8, 0), (4, 10, 1)])
def test_a_late_attempt_uses_free_days_only_if_it_raises_the_mark(late_essay, score, used):
    work = Paperwork(10, free_days=2).hand_in(-1, why=2).hand_in(5, why=late_essay)
    assert (work.mark(), work.status().students["ada"].marks.free_days) == ((score,), used)


@pytest.mark.parametrize(("on_time", "covered", "score", "used"), [(0, 2, 8, 1), (2, 0, 8, 0), (2, 2, 8, 0)])
def test_penalised_work_never_scores_below_what_free_days_covered(on_time, covered, score, used):
    work = Paperwork(10, free_days=2).hand_in(-1, why=on_time).hand_in(5, why=covered).hand_in(150)
    assert (work.mark(), work.status().students["ada"].marks.free_days) == ((score,), used)


@pytest.mark.parametrize(("second_day", "score", "used"), [(0, 8, 1), (2, 8, 1), (4, 10, 2)])
def test_each_further_free_day_is_used_only_if_it_raises_the_mark(second_day, score, used):
    work = Paperwork(10, free_days=2).hand_in(10, why=2).hand_in(30, why=second_day)
    assert (work.mark(), work.status().students["ada"].marks.free_days) == ((score,), used)


@pytest.mark.parametrize(("hours", "points"), [(30, (0, 0, 0)), (300, (3, 3, 4))])
def test_work_that_earns_nothing_uses_no_free_days(hours, points):
    work = Paperwork(10, free_days=2).hand_in(hours, *points)
    assert (work.mark(), work.status().students["ada"].marks.free_days) == ((0,), 0)


def test_the_best_earlier_attempt_counts_while_another_waits_for_a_person():
    work = Paperwork(10, free_days=1).hand_in(-1, why=2).hand_in(5, why=None).hand_in(150, why=0)
    assert work.mark() == (8, "written")


def test_an_earlier_attempt_waits_if_its_dropped_part_could_lift_it_above_the_others():
    # On time: 6 of the 7 points that count, so 8.57. Within the free day, full marks for the essay give 10.
    work = Paperwork(10, free_days=1).hand_in(-1, a=2).hand_in(5, why=None).hand_in(150, why=0)
    work.decide(Adjusted("ps", "b", "drop even if lower"))
    assert work.mark() == (pytest.approx(60 / 7), "written")


def test_work_that_an_extension_makes_on_time_replaces_the_earlier_even_if_worse():
    work = Paperwork(10).hand_in(-1).hand_in(5, why=0)
    work.decide(Extended("ada", "staff", after(6)))
    assert work.mark() == (6,)


def test_a_time_that_was_corrected_leaves_no_attempt_on_time():
    work = Paperwork(10).hand_in(-1).hand_in(5)
    work.decide(Retimed("ada", after(-1)))
    assert work.mark() == (9,)


@pytest.mark.parametrize(
    ("how", "points", "score"),
    [
        ("drop", (3, 3, 0), 10),
        ("drop", (3, 0, 4), 7),
        ("drop", (3, 0, 1), 5),
        ("drop even if lower", (3, 0, 4), 5),
        ("give", (3, 0, 1), 7),
    ],
)
def test_a_dropped_part_is_scored_at_the_share_of_the_others(how, points, score):
    work = Paperwork().hand_in(-1, *points)
    number = work.decide(Adjusted("ps", "why", how))
    assert work.mark() == (score,)
    work.decide(Undone(number))
    assert work.mark() == (sum(points),)


def test_extra_credit_elsewhere_lifts_no_dropped_part_above_its_points():
    work = Paperwork().hand_in(why=0)
    work.decide(ExtraCredit("ada", "ps", "a", 2), Adjusted("ps", "why", "drop"))
    assert (work.mark(), work.page.cells["why"].score) == ((12,), 4)


def test_giving_a_part_and_taking_that_back_keeps_extra_credit():
    work = Paperwork().hand_in(b=0)
    work.decide(*(ExtraCredit("ada", "ps", cell, 0.5) for cell in "ab"))
    work.decide(*(Adjusted("ps", cell, "give") for cell in "ab"))
    assert work.mark() == (10.5,)
    work.decide(*(Adjusted("ps", cell, None) for cell in "ab"))
    assert work.mark() == (8,)


def test_a_dropped_part_and_a_penalty_follow_a_score_given_by_hand():
    work = Paperwork(50).hand_in(5)
    work.decide(Adjusted("ps", "why", "drop even if lower"))
    work.score("a", 1.5)
    assert work.mark() == (3.75,)


def term(resits, weights=(), drop=0, **essays):
    """Each assignment has 6 points and this essay. None is one that was not handed in."""
    classes = {}
    for name, why in essays.items():
        work = Paperwork()
        classes[name] = (work if why is None else work.hand_in(why=why)).status()
    (row,) = term_rows(classes, {}, read_scheme(dict.fromkeys(essays, 10), weights, resits, drop))
    return round(row.percent, 6), row.dropped, row.final


def test_the_better_of_a_resit_counts_once():
    assert term(["exam,resit"], ps=4, exam=0, resit=2) == (90, ("exam",), True)
    assert term(["exam,resit"], ps=4, exam=1, resit=None) == (85, ("resit",), True)
    assert term(["exam,resit"], ["ps=1", "exam=3"], ps=4, exam=2, resit=0) == (85, ("resit",), True)
    assert term(["exam,resit"], drop=1, ps=1, exam=0, resit=2) == (80, ("ps", "exam"), True)


@pytest.mark.parametrize(
    ("resits", "weights", "message"),
    [
        (["exam"], [], "two or more"),
        (["exam,other"], [], "two or more"),
        (["exam,resit", "ps,resit"], [], "only once"),
        (["exam,resit"], ["ps=1", "exam=2", "resit=3"], "one --weight"),
    ],
)
def test_a_resit_that_makes_no_sense_is_refused(resits, weights, message):
    with pytest.raises(CourseError, match=message):
        term(resits, weights, ps=4, exam=4, resit=4)
