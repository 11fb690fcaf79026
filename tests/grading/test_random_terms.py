"""Whatever happens in a term, each final mark is the one that a model on paper gives.

`NBEXACT_TERMS=300` runs that many terms in this process, as `make terms` does. A failure prints its steps.
"""

import itertools
import json
import os
import random
import re
import shutil
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from grading.term_drivers import BASE, Fuse, InProcess, Killed, Processes, released_in
from grading.term_model import (
    CELLS,
    DOUBLE,
    DUE,
    ESSAY,
    RUBRIC,
    SQUARE,
    TEST,
    Model,
    Score,
    Work,
    gradable,
    renamed,
)
from sqlalchemy import text

from nbexact._book.decisions import Signature
from nbexact._lms.arrangements import record_extensions
from nbexact._lms.groups import record_groups
from nbexact._lms.notices import Notices
from nbexact._web.desk import cases, forms, written
from nbexact._web.desk.desk import Declined, reading, writing

TERMS, STEPS = int(os.environ.get("NBEXACT_TERMS", "6")), 31
#: The last two hand in nothing of their own, but join teams and have extensions.
WORKERS, STUDENTS = "abc", "abcde"
ANSWER_CELLS = {DOUBLE: f"{DOUBLE}-answer", SQUARE: f"{SQUARE}-answer", TEST: "work", ESSAY: ESSAY}
MARKER = Signature("marker", datetime(2026, 2, 1, tzinfo=UTC))


class Walk:
    """Each step does one thing to the course and, if the course says that it is done, to the model."""

    def __init__(self, driver, model, rng):
        self.driver, self.model, self.rng = driver, model, rng
        self.files, self.course = driver.files, driver.course
        self.blank, self.serial, self.decisions = self.files.released("ps"), itertools.count(1), []
        #: By student and cell: the comments that were given there, each with the answers that it is for.
        self.comments = defaultdict(lambda: defaultdict(set))
        #: What was edited in the formgrader since the last export. One that is taken back leaves no trace.
        self.edited = set()
        self.is_grading = False

    def command(self, *arguments):
        status, said = self.driver.run(*arguments)
        print("   ", *arguments, "->", status, said.strip()[:300].replace("\n", " | "))
        assert status == 0 or "Another process is grading" in said, said
        return status == 0

    def some_points(self, cell):
        """Full marks, or a score that has not been given before."""
        return self.model.points[cell] if self.rng.random() < 0.4 else next(self.serial) / 1024

    def comment_on(self, student, work, cells):
        comment = f"Remark {next(self.serial)}."
        for cell in cells:
            self.comments[student, cell][comment].add(work.answer(cell))
        return comment

    # What students do

    def hand_in(self, student=None):
        rng = self.rng
        student = self.model.holder(student or rng.choice(WORKERS))
        sent = self.model.in_exchange.setdefault(student, [])
        time = (sent[-1].time if sent else DUE - timedelta(hours=40)) + timedelta(hours=rng.randint(1, 45))
        choices = rng.choice([2, 3]), rng.random() < 0.7, rng.random() < 0.6, rng.choice(["So.", "Thus."])
        sent.append(work := Work(time, rng.random() < 0.2, *choices))
        print("   ", student, work)
        folder = self.course.exchange_folder / "inbound" / f"{student}+ps+{time}.000000 UTC+x"
        folder.mkdir(parents=True)
        (folder / "timestamp.txt").write_text(f"{time}.000000 UTC")
        if work.is_pdf:
            (folder / "ps.pdf").write_bytes(b"%PDF-1.4\n")
            return
        answers = {
            ANSWER_CELLS[DOUBLE]: f"double = {work.factor} * n",
            ANSWER_CELLS[SQUARE]: "square = double**2" if work.squares else "square = 7",
            ANSWER_CELLS[TEST]: f"x = {work.passes_test:d}",
            ESSAY: work.essay,
        }
        for cell in self.blank.cells:
            cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        (folder / "ps.ipynb").write_text(json.dumps(self.blank))

    def hand_in_and_collect(self):
        self.hand_in()
        self.collect()

    # Commands

    def collect(self):
        if self.command("collect", "ps"):
            self.model.collected = {student: list(sent) for student, sent in self.model.in_exchange.items()}

    def grade(self):
        status, said = self.driver.run("grade", "ps", "--jobs", 1)
        assert status in (0, 1), said
        self.check(is_graded=True)

    def correct_solution(self):
        self.model.factor = 5 - self.model.factor
        self.files.write(BASE, f"FACTOR = {self.model.factor}\n")

    def change_points(self):
        self.model.points[TEST] += 1
        self.model.repriced = True
        self.driver.set_points(self.model.points[TEST])

    def adjust(self):
        cell = self.rng.choice([SQUARE, TEST, ESSAY])
        options = {
            "drop": ["--drop", cell],
            "drop even if lower": ["--drop", cell, "--even-if-lower"],
            "give": ["--give", cell],
            None: ["--undo", cell],
        }
        how = None if self.model.adjustments.get(cell) else self.rng.choice(["drop", *list(options)[:3]])
        if self.command("adjust", "ps", *options[how]):
            self.model.adjustments[cell] = how

    def some_deadline(self, student, source):
        if self.model.extensions.get((student, source)) and self.rng.random() < 0.6:
            return None
        return DUE + timedelta(hours=self.rng.randint(1, 90), minutes=next(self.serial))

    def extend(self):
        student = self.rng.choice(STUDENTS)
        until = self.some_deadline(student, "staff")
        if self.command("extend", "ps", student, *(["--until", f"{until} UTC"] if until else ["--cancel"])):
            self.model.extensions[student, "staff"] = until

    # What an LMS arranges

    def extend_in_lms(self):
        student = self.rng.choice(STUDENTS)
        until = self.some_deadline(student, "lms")
        print("   ", student, until)
        record_extensions(self.course, "ps", {student: until and until.replace(tzinfo=UTC)})
        self.model.extensions[student, "lms"] = until

    def change_groups(self):
        # Half the time it is built around someone who is in it now.
        present = [each for team in self.model.teams.values() for each in team]
        first = self.rng.choice(present if present and self.rng.random() < 0.5 else WORKERS)
        others = self.rng.sample([each for each in STUDENTS if each != first], self.rng.randint(0, 2))
        members = [first, *others]
        groups, moved = {"Team": members} if others else {}, self.model.heir(members) if others else None
        if moved and self.is_grading:
            return
        try:
            holders = record_groups(self.course, "ps", groups, Notices())
        except Killed:
            if not moved:
                raise
            # Some folders may have moved, so the import is run again.
            self.driver.fuse.left = None
            holders = record_groups(self.course, "ps", groups, Notices())
        if moved:
            self._hand_over(*moved)
            assert holders[first] == moved[1]
        self.model.teams = {holders[first]: members} if others else {}
        print("   ", self.model.teams, moved)

    def _hand_over(self, old, new):
        """The exchange stands for the LMS here, in which a submission is its group's."""
        self.driver.fuse.left = None
        inbound = self.course.exchange_folder / "inbound"
        for folder in list(inbound.glob(f"{new}+*")):
            shutil.rmtree(folder)
        for folder in list(inbound.glob(f"{old}+*")):
            folder.rename(inbound / folder.name.replace(old, new, 1))
        # A student with no work makes the gradebook a class list, which an LMS would have filled.
        with self.course.gradebook("ps") as gradebook:
            for student in STUDENTS:
                gradebook.update_or_create_student(student)
        self.model.hand_over(old, new)
        self.comments = defaultdict(self.comments.default_factory, renamed(self.comments, old, new))

    # The formgrader, whose page may be out of date

    def edit_in_formgrader(self):
        student, cell = self.rng.choice(WORKERS), self.rng.choice(CELLS)
        edit = self.rng.choice(["score", "score", "score", "clear", "extra", "comment", "extension"])
        with self.course.gradebook("ps") as gradebook:
            # The page is read and saved at one moment, even while a grader runs.
            gradebook.db.execute(text("UPDATE course SET id = id"))
            shown = [each for each in gradebook.assignment_submissions("ps") if each.student_id == student]
            if not shown or (student, cell) in self.edited:
                return
            self.edited.add((student, cell))
            work = self.model.work_at(student, shown[0].timestamp)
            grade = gradebook.find_grade(cell, "ps", "ps", student)
            if edit == "comment":
                comment = gradebook.find_comment(ANSWER_CELLS[cell], "ps", "ps", student)
                comment.manual_comment = self.comment_on(student, work, [cell])
            elif edit == "extension":
                shown[0].extension = timedelta(hours=self.rng.randint(1, 90), minutes=next(self.serial))
                self.model.extensions[student, "staff"] = DUE + shown[0].extension
            elif edit == "extra" and not self.model.adjustments.get(cell):
                grade.extra_credit = self.model.extra_credit[student, cell] = self.rng.choice([0.5, 6])
            elif edit != "extra":
                self._save_score(student, work, grade, self.some_points(cell) if edit == "score" else None)
            print("   ", student, cell, work.time, edit, grade.manual_score, grade.extra_credit)
            gradebook.db.commit()

    def _save_score(self, student, work, grade, points):
        if points != grade.manual_score:
            grade.manual_score = points
            grade.needs_manual_grade = points is None and grade.auto_score is None
            self.note_score(student, work, grade.name, points, grade.auto_score)

    def note_score(self, student, work, cell, points, automatic, number=None):
        seen = None if work.is_pdf or cell == ESSAY else automatic, self.model.points[cell]
        self.model.scores.append(Score(student, work, cell, points, seen, number))

    def unflag_in_formgrader(self):
        self.grade()
        with self.course.gradebook("ps") as gradebook:
            for notebook in gradebook.notebook_submissions("ps", "ps"):
                student = notebook.student.id
                if notebook.flagged and self.model.holder(student) == student:
                    notebook.flagged = False
                    closed = {doubt for number, doubt in self.model.closed if number not in self.model.undone}
                    doubts = self.model.doubts(student, self.model.collected[student]) - closed
                    self.model.closed += [(None, doubt) for doubt in doubts]
            gradebook.db.commit()

    # The desk

    def send(self, decide, **fields):
        """Returns the decision's number, or None if the desk declines. It agrees to what the desk asks."""
        form = forms.Form({name: list(map(str, values)) for name, values in fields.items()})
        try:
            with writing(self.course, "ps") as desk:
                return decide(desk, form).number
        except forms.NeedsConsent as asked:
            return self.send(decide, **fields, consent=[asked.token])
        except Declined as declined:
            print("    declined:", declined)
            assert re.search("being graded|Nothing was saved|Undo it first|meanwhile", str(declined))
            return None

    def decide(self, only_needed=False):
        """Returns whether the desk had anything to offer."""
        with reading(self.course, "ps") as desk:
            groups = [group for group in cases.groups(desk) if group.needed]
            essays = written.waiting(desk, desk.questions[f"ps/{ESSAY}"])
            if not only_needed and self.rng.random() < 0.5:
                groups = [cases.find_group(desk, cases.every_id(each)) for each in desk.questions.values()]
                essays = written.answers(desk, desk.questions[f"ps/{ESSAY}"])
        offered = [(group, paper) for group in groups for paper in group.cases] + [(None, e) for e in essays]
        if offered:
            group, chosen = self.rng.choice(offered)
            if group:
                self._decide_case(desk, group, chosen)
            else:
                self._mark_essay(desk, chosen)
        return bool(offered)

    def _decide_case(self, desk, group, paper):
        sort, places, student = group.likeness.sort, group.cases[paper], paper.student
        remedy = self.rng.choice([each for each in cases.remedies(desk, group) if each != "renumber"])
        work = self.model.work_at(student, desk.notebook(paper, "ps").attempt.time)
        points, fields = {}, {}
        for place in places:
            cell = place.cell
            if remedy in ("score", "close"):
                points[cell] = self.some_points(cell)
                fields[f"points-{desk.question(place).key}"] = [points[cell]]
                fields["comment"] = fields.get("comment") or [self.comment_on(student, work, CELLS)]
            elif remedy != "keep":
                points[cell] = self.model.points[cell] if remedy == "accept" else None
            elif sort not in cases.WHOLE:
                points[cell] = self.model.by_hand(student, work, cell)[0]
                for answers in self.comments[student, cell].values():
                    answers.add(work.answer(cell))
        print("   ", paper, work.time, sort, remedy, points)
        number = self.send(
            lambda desk, form: forms.decide(desk, cases.find_group(desk, group.likeness.id), form, MARKER),
            case=[f"{desk.alias(paper)}:{desk.seen(places)}"],
            remedy=[remedy],
            **fields,
        )
        if number is None:
            return
        self.decisions.append(number)
        for place in (place for place in places if place.cell in points):
            self.note_score(
                student, work, place.cell, points[place.cell], desk.mark(place).auto_score, number
            )
        if sort in ("kept", "whose"):
            time = desk.marks(paper).attempt.time if sort == "kept" else work.time
            self.model.closed.append((number, (student, time, sort)))

    def _mark_essay(self, desk, place):
        student = place.paper.student
        work = self.model.work_at(student, desk.notebook(place.paper, "ps").attempt.time)
        points = self.rng.choice([RUBRIC, self.some_points(ESSAY)])
        print("   ", place, work.time, points)
        number = self.send(
            lambda desk, form: forms.mark_written(desk, place, form, MARKER),
            seen=[desk.seen([place])],
            comment=[self.comment_on(student, work, [ESSAY])],
            **({"item": ["sound"]} if points == RUBRIC else {"points": [points]}),
        )
        if number:
            self.decisions.append(number)
            self.note_score(student, work, ESSAY, points, None, number)

    def edit_rubric(self):
        points = self.rng.choice([1, 2, 3])

        def edit(desk, form):
            question = desk.questions[f"ps/{ESSAY}"]
            version = {"rubric": [forms.rubric_version(desk.rubric(question))]}
            return forms.edit_rubric(desk, question, forms.Form(form.fields | version), MARKER)

        if number := self.send(edit, **{"text-sound": ["Sound"], "points-sound": [points]}):
            # The first, which adds the item, is never undone.
            self.decisions += [number] if self.model.rubrics else []
            self.model.rubrics.append((number, points))

    def undo_or_redo(self):
        if self.decisions:
            number = self.rng.choice(self.decisions[-4:])
            action = "redo" if number in self.model.undone else "undo"
            print("   ", action, number)
            if self.send(lambda desk, form: forms.undo(desk, form, MARKER), **{action: [number]}):
                self.model.undone ^= {number}

    # Mishaps

    def kill_grading(self):
        self._killed(lambda: self.driver.run("grade", "ps", "--jobs", 1), self.rng.randrange(12))

    def kill_decision(self):
        steps = [self.adjust, self.extend, self.change_groups, self.decide, self.undo_or_redo]
        self._killed(self.rng.choice(steps), self.rng.choice([0, 0, 1]))

    def _killed(self, step, after):
        self.driver.fuse.left = after
        with suppress(Killed):
            step()
        self.driver.fuse.left = None

    def overlap(self):
        steps = [self.edit_in_formgrader, self.hand_in_and_collect] * 2
        steps += [self.change_groups, self.extend_in_lms, self.adjust, self.decide, self.check]
        self.rng.choice([self.correct_solution, self.hand_in_and_collect])()
        step = self.rng.choice(steps)
        print("    meanwhile:", step.__name__)
        self.is_grading = True
        self.driver.grade_during(step)
        self.is_grading = False

    # What must hold

    def check(self, is_graded=False):
        """Returns the status of each student who has handed in, or whose team has."""
        status, said = self.driver.run("export", "ps", "--format", "json", "-o", "marks.json")
        assert status in (0, 1), said
        self.edited.clear()
        rows = json.loads((self.files.root / "marks.json").read_text())["students"]
        rows = {row["student_id"]: row for row in rows if row["status"] != "no submission"}
        assert set(rows) == {each for each in STUDENTS if self.model.holder(each) in self.model.in_exchange}
        for student, row in rows.items():
            expected, holder = self.model.expected(student), self.model.holder(student)
            context = student, row["status"], row["score"], expected
            if row["status"] == "graded":
                assert not expected.must_wait, context
            if row["status"] in ("graded", "open", "refused"):
                assert row["score"] == pytest.approx(expected.score, abs=1e-4), context
            if is_graded and self.model.collected.get(holder) == self.model.in_exchange[holder]:
                assert row["status"] in (("graded", "open", "refused") if expected.may_wait else ["graded"])
        if is_graded:
            self._check_formgrader(rows)
        return {student: row["status"] for student, row in rows.items()}

    def _check_formgrader(self, rows):
        with self.course.gradebook("ps") as gradebook:
            for shown in gradebook.assignment_submissions("ps"):
                student = shown.student_id
                if rows[student]["status"] != "graded" or self.model.holder(student) != student:
                    continue
                total = shown.score - shown.late_submission_penalty
                assert total == pytest.approx(rows[student]["score"], abs=1e-4)
                assert not shown.needs_manual_grade
                work = gradable(self.model.collected[student])
                texts = {each.name: each.manual_comment or "" for each in shown.notebooks[0].comments}
                for cell in CELLS:
                    for comment in re.findall(r"Remark \d+\.", texts[ANSWER_CELLS[cell]]):
                        assert work.answer(cell) in self.comments[student, cell][comment], (student, comment)

    def through_the_term(self):
        for student in WORKERS:
            self.hand_in(student)
        self.collect()
        self.edit_rubric()
        self.grade()
        once = [self.hand_in, self.correct_solution, self.change_points, self.adjust, self.extend]
        once += [self.extend_in_lms, self.unflag_in_formgrader, self.edit_rubric]
        once += [self.kill_grading, self.kill_decision, self.check]
        twice = [self.hand_in_and_collect, self.edit_in_formgrader, self.undo_or_redo, self.overlap]
        twice += [self.change_groups]
        steps = [*once, *twice * 2, *[self.decide] * 4, *[self.grade] * 2]
        steps += self.rng.choices(steps, k=STEPS - len(steps))
        for step in self.rng.sample(steps, len(steps)):
            print(step.__name__)
            step()

    def settle_everything(self):
        print("settle_everything")
        self.collect()
        for _ in range(12):
            self.driver.run("grade", "ps", "--jobs", 1)
            if not self.decide(only_needed=True):
                break
            for _ in range(30):
                if not self.decide(only_needed=True):
                    break
        assert set(self.check(is_graded=True).values()) == {"graded"}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return released_in(tmp_path_factory.mktemp("term") / "released")


@pytest.fixture
def fuse(monkeypatch):
    with Fuse().fitted(monkeypatch) as fitted:
        yield fitted


def run_term(released, seed, make_driver):
    folder = released.root.with_name("course")
    shutil.rmtree(folder, ignore_errors=True)
    files, model = released.copy(folder), Model(free_days=seed % 3)
    files.configure(f"c.Nbexact.free_late_days = {model.free_days}")
    walk = Walk(make_driver(files), model, random.Random(seed))
    assert walk.course.exchange_folder.is_relative_to(folder)
    walk.through_the_term()
    walk.settle_everything()


@pytest.mark.parametrize("seed", range(TERMS))
def test_every_final_mark_is_the_models_in_this_process(released, fuse, monkeypatch, seed):
    run_term(released, seed, lambda files: InProcess(files, fuse, monkeypatch, batch=1 + seed // 3 % 3))


@pytest.mark.parametrize("seed", [1, 2])
def test_every_final_mark_is_the_models_through_real_commands(released, fuse, seed):
    run_term(released, seed, lambda files: Processes(files, fuse))
