"""Decisions, as the desk's forms send them, against a real gradebook."""

from datetime import UTC, datetime

import pytest
from desks import DOUBLE, RIGHT, SQUARE

from nbexact._book.decisions import Signature
from nbexact._book.rubrics import Item, Rubric
from nbexact._lms.groups import record_groups
from nbexact._lms.notices import Notices
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.desk import cases, deciding, forms, history, written
from nbexact._web.desk.desk import Declined, Paper, reading, writing

ME = Signature("me", datetime(2026, 1, 5, tzinfo=UTC))


def form(**fields):
    return forms.Form(
        {k.replace("_", "-"): v if isinstance(v, list) else [str(v)] for k, v in fields.items()}
    )


class Marking:
    def __init__(self, course):
        self.files, self.course = course, Course.open(course.root)

    def waiting(self):
        with reading(self.course, "ps") as desk:
            needed = (group for group in cases.groups(desk) if group.needed)
            return {(group.likeness.sort, paper.student) for group in needed for paper in group.cases}

    def open(self, sort, *students):
        """The page of a group. Returns the function that sends its form."""
        with reading(self.course, "ps") as desk:
            group = next(g for g in cases.groups(desk) if g.likeness.sort == sort)
            papers = [paper for paper in group.cases if paper.student in students or not students]
            ticked = [f"{desk.alias(paper)}:{desk.seen(group.cases[paper])}" for paper in papers]

        def send(remedy, **fields):
            with writing(self.course, "ps") as desk:
                found = cases.find_group(desk, group.likeness.id)
                return forms.decide(desk, found, form(case=ticked, remedy=remedy, **fields), ME).number

        return send

    def agreed(self, send):
        """Sends a form, and again with consent if the desk asks for it. What it asked is left in `asked`."""
        self.asked = None
        try:
            with writing(self.course, "ps") as desk:
                return send(desk, {}).number
        except forms.NeedsConsent as asked:
            self.asked = asked.changes
            with writing(self.course, "ps") as desk:
                return send(desk, {"consent": asked.token}).number

    def undo(self, number, action="undo"):
        return self.agreed(lambda desk, consent: forms.undo(desk, form(**{action: number}, **consent), ME))

    def page(self, desk, from_full=None, first=None, **fields):
        """The form of a written answer, with its rubric. `first` changes the points of the items."""
        rubric, items = desk.rubric(desk.questions["ps/why"]), {}
        for item in rubric.items:
            items |= {
                f"text_{item.id}": item.text,
                f"points_{item.id}": item.points if first is None else first,
            }
        from_full = rubric.from_full if from_full is None else from_full
        sent = form(rubric=forms.rubric_version(rubric), **items, **fields)
        return forms.Form(sent.fields | {"from_full": ["on" if from_full else ""]})

    def rubric(self, **fields):
        def send(desk, consent):
            return forms.edit_rubric(desk, desk.questions["ps/why"], self.page(desk, **fields, **consent), ME)

        return self.agreed(send)

    def write(self, student, tick=False, earlier="", **fields):
        def send(desk, consent):
            place = desk.questions["ps/why"].of(Paper(student, earlier))
            items = [item.id for item in desk.rubric(desk.question(place)).items if tick]
            sent = self.page(desk, seen=desk.seen([place]), item=items, **fields, **consent)
            return forms.mark_written(desk, place, sent, ME)

        return self.agreed(send)

    def grade(self, student, cell="pair-square"):
        with self.files.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, "ps", "ps", student)
            return grade.manual_score, grade.needs_manual_grade

    def comment(self, student, cell=SQUARE):
        with self.files.gradebook() as gradebook:
            return gradebook.find_comment(cell, "ps", "ps", student).manual_comment

    def in_formgrader(self, student, cell, score=None, comment=None):
        with self.files.gradebook() as gradebook:
            if comment:
                gradebook.find_comment(cell, "ps", "ps", student).manual_comment = comment
            else:
                grade = gradebook.find_grade(cell, "ps", "ps", student)
                grade.manual_score, grade.needs_manual_grade = score, False
            gradebook.db.commit()

    def state(self, student):
        return read_status(self.course, "ps").students[student].state


@pytest.fixture
def marking(course):
    return Marking(course)


def test_undo_restores_the_doubt_and_spares_what_the_formgrader_wrote(marking):
    marking.in_formgrader("bob", SQUARE, comment="From the formgrader.")
    number = marking.open("in_sight")("score", points="1/4", comment="From the desk.")
    assert marking.grade("bob") == marking.grade("cleo") == (0.25, False)
    assert marking.comment("bob") == "From the formgrader.\n\nFrom the desk."
    marking.in_formgrader("cleo", "pair-square", 0.5)
    marking.undo(number)
    assert (marking.grade("bob"), marking.comment("bob")) == ((None, True), "From the formgrader.")
    assert marking.grade("cleo") == (0.5, False)
    with pytest.raises(Declined, match="already undone"):
        marking.undo(number)


def test_a_page_that_is_out_of_date_changes_nothing(marking):
    send = marking.open("in_sight")
    marking.in_formgrader("cleo", "pair-square", 0.1)
    with pytest.raises(Declined, match="Nothing was saved"):
        send("accept")
    assert (marking.grade("bob"), marking.grade("cleo")) == ((None, True), (0.1, False))


def test_a_decision_waits_for_grading(marking):
    send = marking.open("in_sight")
    with marking.course.lock("ps", 0), pytest.raises(Declined, match="being graded"):
        send("accept")


def test_new_submissions_bring_decisions_back_and_none_hides_new_work(marking, course):
    marking.open("in_sight")("accept")
    marking.open("refusal")("close", points=0, comment="A PDF.")
    marking.open("kept")("keep")
    assert (marking.state("ivan"), marking.state("jo")) == ("graded", "graded")
    course.submit("bob", **{SQUARE: "print(double**2)\nsquare = 7"})
    course.submit("cleo", **{SQUARE: "square = 8"})
    course.submit("ivan")
    course.submit("jo", **{DOUBLE: "double = ..."})
    course.grade()
    # Bob's answer is the same, so the score that it was given still holds.
    assert (marking.grade("bob"), marking.grade("cleo")) == ((0.5, False), (0.5, True))
    again = {("replaced", "cleo"), ("replaced", "ivan")}
    assert {case for case in marking.waiting() if case[1] in ("bob", "cleo", "ivan", "jo")} == again

    marking.open("replaced")("automatic")
    assert not again & marking.waiting()
    assert [course.totals("ps")[student] for student in ("bob", "cleo", "ivan", "jo")] == [3, 2.5, 3, 2]
    assert marking.comment("ivan", DOUBLE) is None
    with pytest.raises(Declined, match="Undo it first"):
        marking.undo(2)


def test_a_refusal_is_closed_with_the_total_that_was_typed_and_opens_again(marking, course):
    number = marking.open("refusal")("close", percent="100/3 %", comment="Marked on paper.")
    assert course.totals("ps")["ivan"] == pytest.approx(7 / 3, abs=1e-6)
    assert "ivan" not in course.nbexact("grade", "ps", "--student", "ivan")
    marking.undo(number)
    assert "No mark" in course.nbexact("grade", "ps", "--student", "ivan", status=1)
    assert marking.state("ivan") == "refused" and ("refusal", "ivan") in marking.waiting()


def test_a_score_for_several_questions_first_covers_what_they_earned(graded):
    with reading(Course.open(graded.root), "ps") as desk:
        # Dan has 0.5 of 0.5, 0 of 0.5 and 2 of 2.
        places = [
            desk.questions[f"ps/{cell}"].of(Paper("dan")) for cell in ("pair-double", "pair-square", "test")
        ]
        given = {
            total: list(deciding.shared_out(desk, places, total / 3).values()) for total in (0, 1, 2.75, 3)
        }
    assert given == {0: [0, 0, 0], 1: [0.2, 0, 0.8], 2.75: [0.5, 0.25, 2], 3: [0.5, 0.5, 2]}


def test_a_case_is_scored_question_by_question(marking):
    with reading(marking.course, "ps") as desk:
        double, square = (f"points_{desk.questions[f'ps/pair-{part}'].key}" for part in ("double", "square"))
    send = marking.open("copy")
    for fields in ({double: 0.5}, {double: 0.5, square: 0, "points": 1}):
        with pytest.raises(Declined, match="every question"):
            send("score", comment="Ask me.", **fields)
    send("score", comment="Ask me.", **{double: 0.5, square: 0})
    assert (marking.grade("finn", "pair-double"), marking.grade("finn")) == ((0.5, False), (0, False))
    assert (marking.comment("finn", DOUBLE), marking.comment("finn")) == (None, "Ask me.")


def test_whose_numbers_a_group_used_is_asked_before_its_answers_are_doubted(marking, course):
    record_groups(marking.course, "ps", {"A": ["finn", "zed"]}, Notices())
    course.grade("--student", "finn")
    assert {sort for sort, student in marking.waiting() if student == "finn"} == {"whose"}
    marking.open("whose")("keep")
    marking.open("copy")("accept")
    assert course.totals("ps")["finn"] == 3


def test_a_rubric_from_zero_tells_what_was_not_earned():
    rubric = Rubric((Item("a", "Method", 2), Item("b", "Result", 1.5), Item("c", "Untidy", -1)))
    assert rubric.explanation(("a",), True, "en") == "- Method (+2)\n\nNot earned:\n\n- Result (1.5)"
    assert rubric.explanation(("a",), False, "en") == "- Method (+2)"


def test_a_file_is_chosen_only_among_those_that_were_graded(marking, course):
    with reading(marking.course, "ps") as desk:
        field = f"file_{desk.alias(Paper('hana'))}"
    send = marking.open("notebooks")
    with pytest.raises(Declined, match="Choose a file"):
        send("choose", **{field: "../../ada/ps/ps.ipynb"})
    course.hand_in("ps", "hana", RIGHT | {"work": "x = 2"}, "final.ipynb")
    with pytest.raises(Declined, match="Nothing was saved"):
        send("choose", **{field: "final.ipynb"})
    with reading(marking.course, "ps") as desk:
        assert not desk.book.decisions


def test_a_rubric_reaches_every_mark_that_came_from_it_and_no_other(marking):
    marking.rubric(text_new="Sound", points_new=2)
    marking.write("ada", tick=True, points="+0,5")
    marking.write("bob", tick=True)
    marking.write("cleo", points=1, comment="Thin.")
    marking.in_formgrader("bob", "why", 0.5)
    number = marking.rubric(first=-1, from_full=True)
    assert [marking.grade(student, "why")[0] for student in ("ada", "bob", "cleo")] == [3.5, 0.5, 1]
    assert marking.comment("ada", "why") == "- Sound (-1)"
    marking.undo(number)
    assert [marking.grade(student, "why")[0] for student in ("ada", "bob", "cleo")] == [2.5, 0.5, 1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Tick an item"),
        ({"points": 3}, "tell the student why"),
        *(({"points": typed}, "Type a number") for typed in ("5", "-1", "nan", "1/0", "two")),
        ({"points": 4, "comment": "x" * 5001}, "at most 5000"),
    ],
)
def test_a_slip_of_the_markers_is_declined(graded, fields, message):
    with pytest.raises(Declined, match=message):
        Marking(graded).write("ada", **fields)


def test_a_rubric_that_changes_marks_asks_first_and_can_be_undone_and_redone(marking, course):
    added = marking.rubric(text_new="Sound", points_new=2)
    assert marking.asked is None
    marking.write("ada", tick=True)
    with pytest.raises(forms.NeedsConsent), writing(marking.course, "ps") as desk:
        forms.undo(desk, form(undo=added), ME)
    assert course.totals("ps")["ada"] == 5

    marking.undo(added)
    assert marking.asked == {"ada": (5, 3)} and course.totals("ps")["ada"] == 3
    marking.undo(added, "redo")
    assert course.totals("ps")["ada"] == 5
    marking.rubric(from_full=True)
    assert marking.asked == {"ada": (5, 7)}
    with reading(marking.course, "ps") as desk:
        told = [text["en"] for each in desk.book.decisions for text in history.details(desk.book, each)]
    assert told == ["Added: Sound (+2)", "Rubric, from full marks"]


def test_a_rubric_changed_on_the_page_is_saved_with_the_mark(marking):
    marking.rubric(text_new="Sound", points_new=2)
    marking.write("ada", tick=True)
    marking.write("bob", tick=True, first=3)
    assert marking.asked == {"ada": (5, 6)}
    assert marking.grade("ada", "why") == marking.grade("bob", "why") == (3, False)


def test_a_sanction_and_its_comment_belong_to_the_work_that_was_copied(marking, course):
    marking.open("copy")("score", percent=25, comment="These are a classmate's numbers.")
    marking.in_formgrader("finn", DOUBLE, comment="See me.")
    course.submit("finn")
    course.grade()
    assert marking.comment("finn", DOUBLE) is marking.comment("finn") is None
    (course.root / "submitted/finn/ps/ps.ipynb").unlink()
    course.hand_in("ps", "finn", b"%PDF-1.4", "ps.pdf", "2026-01-01 11:00:00 UTC")
    course.grade()
    marking.open("kept", "finn")("keep")
    assert {sort for sort, student in marking.waiting() if student == "finn"} == {"replaced"}
    marking.open("replaced")("automatic")
    assert (marking.state("finn"), course.totals("ps")["finn"]) == ("graded", 3)
    assert marking.comment("finn", DOUBLE) is None


def test_what_is_settled_is_not_listed_again(marking, course):
    assert "For review" in course.nbexact("grade", "ps", "--student", "bob", "--student", "cleo")
    marking.open("in_sight")("accept")
    assert "For review" not in course.nbexact(
        "grade", "ps", "--student", "bob", "--student", "cleo", "--force"
    )


def test_work_that_is_new_is_not_offered_before_it_is_graded(marking, course):
    course.submit("ada", why="Another reason.")
    with reading(marking.course, "ps") as desk:
        assert desk.status.having("outdated") == ["ada"]
        assert Paper("ada") not in [place.paper for place in written.answers(desk, desk.questions["ps/why"])]


def test_the_essay_that_was_on_time_is_marked_too_while_it_may_count(course):
    course.configure("c.Nbexact.late_percent_per_day = 50")
    marking = Marking(course)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=datetime(2026, 1, 2))
    course.hand_in("ps", "ada", RIGHT | {"why": "A better reason."}, timestamp="2026-01-02 10:00:00 UTC")
    course.grade("--student", "ada")
    marking.write("ada", points=4)
    assert (marking.state("ada"), course.totals("ps")["ada"]) == ("open", 3.5)
    with reading(marking.course, "ps") as desk:
        on_time = desk.book.attempts["ada"][0].id
    marking.write("ada", earlier=on_time, points=1, comment="Thin.")
    assert (marking.state("ada"), course.totals("ps")["ada"]) == ("graded", 4)
    with reading(marking.course, "ps") as desk:
        told = [history.paper(desk.book, decision) for decision in desk.book.decisions[-2:]]
    assert told == [Paper("ada"), Paper("ada", on_time)]
