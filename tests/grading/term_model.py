"""A term as a person would follow it on paper, from the manual's rules. It imports nothing of nbexact's."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import combinations

DUE = datetime(2026, 1, 10)
PERCENT_PER_DAY = 20
DOUBLE, SQUARE, TEST, ESSAY = CELLS = ("pair-double", "pair-square", "test", "why")
#: In place of points: whatever the rubric's one item is worth.
RUBRIC = "rubric"


@dataclass(frozen=True)
class Work:
    time: datetime
    is_pdf: bool
    #: The student takes `double` to be this many times `n`.
    factor: int
    #: Whether they square their own `double`, or write nonsense.
    squares: bool
    passes_test: bool
    essay: str

    def answer(self, cell):
        if self.is_pdf:
            return self.time
        square = self.factor if self.squares else "nonsense"
        return {DOUBLE: self.factor, SQUARE: square, TEST: self.passes_test, ESSAY: self.essay}[cell]


@dataclass
class Score:
    """Given by hand. With no points, it goes back to the automatic score."""

    student: str
    work: Work
    cell: str
    points: float | str | None
    #: The automatic score and the cell's points that the person saw.
    seen: tuple
    #: The number of the desk's decision.
    number: int | None = None


@dataclass
class Expected:
    #: None if there is no mark.
    score: float | None
    #: Whether the mark must not be final, and whether it need not be.
    must_wait: bool
    may_wait: bool
    #: The most that it could come to, once a person has looked.
    at_best: float = 0


@dataclass
class Model:
    free_days: int
    factor: int = 2
    points: dict = field(default_factory=lambda: {DOUBLE: 1, SQUARE: 1, TEST: 2, ESSAY: 4})
    repriced: bool = False
    #: By student, in order of time.
    collected: dict = field(default_factory=dict)
    in_exchange: dict = field(default_factory=dict)
    scores: list = field(default_factory=list)
    #: The number of each decision, with the points of the rubric's item, or with the doubt that it closes.
    rubrics: list = field(default_factory=list)
    closed: list = field(default_factory=list)
    undone: set = field(default_factory=set)
    extra_credit: dict = field(default_factory=dict)
    adjustments: dict = field(default_factory=dict)
    #: By student and source.
    extensions: dict = field(default_factory=dict)
    #: By the member under whose id the work is filed.
    teams: dict = field(default_factory=dict)

    def holder(self, student):
        return next((holder for holder, team in self.teams.items() if student in team), student)

    def heir(self, members):
        """If the team goes on without the member who holds its work: that one, and the first who stays."""
        for holder, team in self.teams.items():
            if holder not in members and holder in self.collected and (staying := set(team) & set(members)):
                return holder, min(staying)
        return None

    def hand_over(self, old, new):
        """The team's work, and all that was given for it, takes the place of any that the heir had."""
        for works in (self.collected, self.in_exchange):
            works[new] = works.pop(old)
        self.scores = [each for each in self.scores if each.student != new]
        for each in self.scores:
            each.student = new if each.student == old else each.student
        kept = [(number, doubt) for number, doubt in self.closed if doubt[0] != new]
        self.closed = [(number, (new if who == old else who, *rest)) for number, (who, *rest) in kept]
        self.extra_credit = renamed(self.extra_credit, old, new)

    def deadline(self, student):
        team = self.teams.get(student, [student])
        return max([DUE, *(until for (each, _), until in self.extensions.items() if each in team and until)])

    def work_at(self, student, time):
        return next(work for work in self.in_exchange[student] if work.time == time)

    def expected(self, student):
        student = self.holder(student)
        works, deadline = self.collected.get(student, []), self.deadline(student)
        if not works:
            return Expected(None, True, True)
        mark = self._attempt(student, works)
        floors = []
        for limit in (deadline + timedelta(days=days) for days in range(self.free_days + 1)):
            in_time = [work for work in works if work.time <= limit]
            if in_time and gradable(works).time > limit:
                floors.append(self._attempt(student, in_time))
        if floors := [earlier for earlier in floors if earlier.score is not None]:
            mark.score = max(mark.score or 0, *(earlier.score for earlier in floors))
        for earlier in floors:
            mark.must_wait |= earlier.must_wait and earlier.at_best > mark.score + 1e-4
            mark.may_wait |= earlier.may_wait
        if any(works[-1].time < work.time <= deadline for work in self.in_exchange[student]):
            mark.must_wait = mark.may_wait = True
        return mark

    def _attempt(self, student, works):
        work = gradable(works)
        scores, best, must_wait, may_wait, by_hand = {}, {}, False, False, False
        for cell in CELLS:
            points, is_stale = self.by_hand(student, work, cell)
            points = self._rubric() if points == RUBRIC else points
            by_hand |= points is not None
            earned = self.automatic(student, work, cell) if points is None else points
            scores[cell] = 0 if earned is None else earned + self.extra_credit.get((student, cell), 0)
            how = self.adjustments.get(cell)
            if is_stale and cell == SQUARE and self._outlasts_acceptance(student, work):
                is_stale, may_wait = False, True
            waits = (earned is None and not how) or (is_stale and how in (None, "drop"))
            best[cell] = max(scores[cell], self.points[cell]) if waits else scores[cell]
            must_wait |= waits
            # A score that was given between a change of points and the next grading is asked for again.
            may_wait |= self.repriced and cell == TEST and points is not None
        if work.is_pdf and not by_hand:
            return Expected(None, True, True)

        closed = {doubt for number, doubt in self.closed if number not in self.undone}
        must_wait |= not self.doubts(student, works) <= closed
        days = math.ceil(max(timedelta(0), work.time - self.deadline(student)) / timedelta(days=1))
        left = max(0, 1 - PERCENT_PER_DAY / 100 * max(0, days - self.free_days))
        return Expected(left * self._total(scores), must_wait, must_wait or may_wait, self._total(best))

    def doubts(self, student, works):
        """Those about a whole notebook."""
        work, doubts = gradable(works), set()
        if work is not works[-1]:
            doubts.add((student, works[-1].time, "kept"))
        parts = [] if work.is_pdf else [self.automatic(student, work, cell) for cell in (DOUBLE, SQUARE)]
        if student in self.teams and any(points < 1 for points in parts):
            doubts.add((student, work.time, "whose"))
        return doubts

    def automatic(self, student, work, cell):
        if work.is_pdf or cell == ESSAY:
            return None
        if cell == TEST:
            return self.points[TEST] * work.passes_test
        if cell == DOUBLE:
            return 1 * (work.factor == self.factor)
        is_accepted = self.by_hand(student, work, DOUBLE) == (1, False)
        return work.squares * (1 if work.factor == self.factor or is_accepted else 0.5)

    def _given(self, student, work, cell):
        """The last score for this answer, or else for earlier work."""
        own = [each for each in self.scores if (each.student, each.cell) == (student, cell)]
        own = [each for each in own if each.number not in self.undone]
        same = [each for each in own if each.work.answer(cell) == work.answer(cell)]
        given = same or [each for each in own if each.work.time <= work.time]
        return given[-1] if given else None

    def by_hand(self, student, work, cell):
        """The points that a person gave, if any count, and whether they were for something else."""
        given = self._given(student, work, cell)
        if given is None or given.points is None:
            return None, False
        now = self.automatic(student, work, cell), self.points[cell]
        is_for_other_work = given.work.answer(cell) != work.answer(cell)
        if is_for_other_work and now == (given.points, given.points):
            return None, False  # Full marks then, and full marks now.
        return given.points, is_for_other_work or given.seen != now

    def _outlasts_acceptance(self, student, work):
        """Accepting `double` need not reopen `square`, if that has full marks or was scored with it."""
        if work.is_pdf or work.factor == self.factor or self.by_hand(student, work, DOUBLE) != (1, False):
            return False
        double, square = (self._given(student, work, cell) for cell in (DOUBLE, SQUARE))
        is_for_this = square.work.answer(SQUARE) == work.answer(SQUARE) and square.seen == (0.5, 1)
        return is_for_this and (square.points == 1 or square.number == double.number)

    def _rubric(self):
        return [points for number, points in self.rubrics if number not in self.undone][-1]

    def _total(self, scores):
        """Each choice of the optional parts is tried, and the student has the best."""
        how, totals = self.adjustments, []
        scores = {c: max(s, self.points[c]) if how.get(c) == "give" else s for c, s in scores.items()}
        optional = [cell for cell in CELLS if how.get(cell) == "drop"]
        for size in range(len(optional) + 1):
            for chosen in combinations(optional, size):
                counted = [cell for cell in CELLS if how.get(cell) in (None, "give") or cell in chosen]
                earned, possible = (sum(each[cell] for cell in counted) for each in (scores, self.points))
                totals.append(earned + min(1, earned / possible) * (sum(self.points.values()) - possible))
        return max(totals)


def renamed(by_student, old, new):
    """For a dict whose keys start with a student."""
    kept = {key: each for key, each in by_student.items() if key[0] != new}
    return {(new, *key[1:]) if key[0] == old else key: each for key, each in kept.items()}


def gradable(works):
    """The last that can be graded, or else the last."""
    return next((work for work in reversed(works) if not work.is_pdf), works[-1])
