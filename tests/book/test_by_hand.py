"""A score or a comment belongs to the answer that it was given for."""

from book.books import Paperwork

from nbexact._book.decisions import Adjusted, Commented, Undone
from nbexact._book.scoring import mark_of


def test_a_score_and_its_comment_carry_over_to_the_same_answer():
    work = Paperwork().hand_in(-9, a=0, b=0)
    work.score("a", 1, "Nearly.")
    assert (work.hand_in(-8, a=0).mark(), work.page.comments) == ((8,), {"a": "Nearly."})


def test_on_another_answer_the_score_counts_and_waits_and_comments_are_hidden():
    work = Paperwork().hand_in(-9, a=0)
    work.score("a", 1, "Nearly.")
    work.decide(Commented("ada", "ps", "a", work.page.shown("a"), "See me."))
    assert (work.hand_in(-8).mark(), work.page.comments) == ((8, "replaced"), {})
    work.score("a", None)
    assert work.mark() == (10,)
    assert (work.hand_in(-7, a=0).mark(), work.page.comments) == ((8,), {"a": "See me.\n\nNearly."})


def test_a_score_waits_when_the_automatic_one_changes_beneath_it():
    work = Paperwork().hand_in(a=0, answers={"a": "7"})
    work.score("a", 1)
    assert work.hand_in(a=3, answers={"a": "7"}).mark() == (8, "confirm")
    work.score("a", 1)
    assert work.mark() == (8,)


def test_a_score_is_undone_and_redone():
    work = Paperwork().hand_in()
    work.score("a", 1)
    undoing = work.decide(Undone(work.score("a", 2)))
    assert work.mark() == (8,)
    work.decide(Undone(undoing))
    assert work.mark() == (9,)


def test_a_score_for_late_work_does_not_reach_back_to_another_answer():
    work = Paperwork(10).hand_in(-1).hand_in(5, a=0)
    work.score("a", 1)
    assert work.mark() == (10,)


def test_an_optional_part_is_not_dropped_for_a_score_that_was_for_other_work():
    work = Paperwork().hand_in(-9, 3, 0, 1)
    work.score("why", 0)
    work.decide(Adjusted("ps", "why", "drop"))
    assert work.hand_in(-8, 3, 0, 4).mark() == (5, "replaced")
    work.score("why", None)
    assert work.mark() == (7,)


def test_what_cannot_be_graded_falls_back_on_the_last_that_could_and_is_not_late():
    work = Paperwork(10).hand_in_pdf(-20)
    assert work.mark() == (None, "refusal")
    work.hand_in(-9).hand_in(-8, a=0).hand_in_pdf(5)
    assert work.mark() == (7, "kept")
    work.decide(*mark_of(work.book, "ada").latest.settling("ps"))
    assert work.mark() == (7,)
    assert work.hand_in_pdf(6).mark() == (7, "kept")


def test_an_unmarked_essay_on_time_waits_only_while_it_could_be_the_better():
    assert Paperwork(10).hand_in(-1, why=None).hand_in(5).mark() == (9, "written")
    assert Paperwork(10).hand_in(-1, a=0, why=None).hand_in(5).mark() == (9,)
