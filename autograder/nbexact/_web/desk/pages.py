"""The desk's pages, and what their forms do."""

from nbexact._book.decisions import Decision
from nbexact._errors import CourseError
from nbexact._notebooks.grading.status import read_status
from nbexact._web.desk import cases, forms, written
from nbexact._web.desk.desk import Declined, Desk, Paper, Place, Question, reading
from nbexact._web.desk.page import NoSuchPage, Page, Reply, redirect

#: Decisions on one page of the history.
_HISTORY = 100


def _paper(desk: Desk, alias: str) -> Paper:
    if alias not in desk.papers:
        raise NoSuchPage
    return desk.papers[alias]


def _done(page: Page) -> str:
    """The query that has the next page tell which decision was saved."""
    number = page.query.text("done")
    return f"?done={number}" if number.isascii() and number.isdecimal() else ""


class AssignmentsPage(Page):
    def show(self) -> Reply:
        handed_in = {name: len(self.course.students(name)) for name in self.course.assignments()}
        return self.fill(
            "assignments", assignments={name: count for name, count in handed_in.items() if count}
        )


class OverviewPage(Page):
    def show(self, name: str) -> Reply:
        with reading(self.course, name) as desk:
            ungraded = desk.status.having("outdated") + desk.status.having("not graded")
            return self.fill("overview", desk, groups=cases.groups(desk), ungraded=ungraded)

    def act(self, name: str) -> Reply:
        status = read_status(self.course, name)
        if status.problem:
            raise CourseError(status.problem)
        self.grade(name, status.to_grade("outdated") + status.to_grade("not graded"))
        return redirect(self.address(name))


class StatusPage(Page):
    def show(self, name: str) -> Reply:
        status = read_status(self.course, name)
        with reading(self.course, name) as desk:
            return self.fill("status", desk, status=status)


class PreferencesPage(Page):
    def show(self, name: str) -> Reply:
        return redirect(self.address(name))

    def act(self, name: str) -> Reply:
        for preference in ("marker", "language", "anonymous"):
            self.prefer(preference, " ".join(self.form.text(preference).split())[:60])
        back = self.form.text("back")
        return redirect(back if back.startswith(self.address(name) + "/") else self.address(name))


class GroupPage(Page):
    def show(self, name: str, key: str) -> Reply:
        with reading(self.course, name) as desk:
            if group := cases.find_group(desk, key):
                return self.fill("group", desk, group=group)
            return self.fill("settled", desk)

    def act(self, name: str, key: str) -> Reply:
        def decide(desk: Desk) -> Decision:
            return forms.decide(desk, cases.find_group(desk, key), self.form, self.signature)

        decision = self.deciding(name, decide)
        path = [] if decision.sort in cases.OPTIONAL else ["after", key]
        return redirect(f"{self.address(name, *path)}?done={decision.number}")


class OnwardPage(Page):
    """Leads to what is left of a group, or else to the next. That is known only once grading is done."""

    def show(self, name: str, key: str) -> Reply:
        with reading(self.course, name) as desk:
            needed = [group.likeness.id for group in cases.groups(desk) if group.needed]
        path = ["group", key if key in needed else needed[0]] if needed else []
        return redirect(self.address(name, *path) + _done(self))


class CaseCodePage(Page):
    """One case's code, which a long page fetches when it is asked for."""

    def show(self, name: str, key: str, alias: str) -> Reply:
        with reading(self.course, name) as desk:
            group, paper = cases.find_group(desk, key), _paper(desk, alias)
            if not group or paper not in group.cases:
                raise NoSuchPage
            return self.fill("work", desk, places=group.cases[paper], sort=group.likeness.sort)


class StudentPage(Page):
    def show(self, name: str, alias: str) -> Reply:
        with reading(self.course, name) as desk:
            return self.fill("student", desk, paper=_paper(desk, alias))


class WrittenPage(Page):
    #: One for all the markers whom this process serves.
    presence = written.Presence()

    def _question(self, desk: Desk, key: str) -> Question:
        for question in desk.questions.values():
            if question.key == key and question.written:
                return question
        raise NoSuchPage

    def _place(self, desk: Desk, key: str, alias: str) -> Place:
        return self._question(desk, key).of(_paper(desk, alias))

    def show(self, name: str, key: str, alias: str = "") -> Reply:
        with reading(self.course, name) as desk:
            question, held = self._question(desk, key), self.presence.others(self.browser, name)
            if alias:
                place = self._place(desk, key, alias)
                self.presence.opened(self.browser, self.visit.marker, name, place)
                return self.fill("written", desk, question=question, place=place, other=held.get(place))
            following = written.next_waiting(desk, question, self.query.text("after"), held)
            path = ["written", key, desk.alias(following.paper)] if following else []
            return redirect(self.address(name, *path) + _done(self))

    def act(self, name: str, key: str, alias: str = "") -> Reply:
        def mark(desk: Desk) -> Decision:
            place = self._place(desk, key, alias)
            if place not in written.answers(desk, desk.question(place)):
                raise Declined("grade_first")
            return forms.mark_written(desk, place, self.form, self.signature)

        def edit(desk: Desk) -> Decision:
            return forms.edit_rubric(desk, self._question(desk, key), self.form, self.signature)

        if self.form.text("action") == "rubric":
            # The marker stays on this answer, with what they have ticked and typed.
            self.deciding(name, edit)
            return self.show(name, key, alias)
        decision = self.deciding(name, mark)
        return redirect(f"{self.address(name, 'written', key)}?after={alias}&done={decision.number}")


class HistoryPage(Page):
    def show(self, name: str) -> Reply:
        with reading(self.course, name) as desk:
            before, decisions = self.query.text("before"), desk.book.decisions
            end = int(before[:9]) - 1 if before.isdecimal() else len(decisions)
            return self.fill("history", desk, decisions=decisions[:end][-_HISTORY:][::-1])

    def act(self, name: str) -> Reply:
        decision = self.deciding(name, lambda desk: forms.undo(desk, self.form, self.signature))
        return redirect(f"{self.address(name, 'history')}?done={decision.number}")


_NAME, _KEY = "/([^/]+)", r"/(\w+)"
#: By the pattern of what follows the desk's own address.
PAGES: dict[str, type[Page]] = {
    "": AssignmentsPage,
    _NAME: OverviewPage,
    f"{_NAME}/status": StatusPage,
    f"{_NAME}/history": HistoryPage,
    f"{_NAME}/preferences": PreferencesPage,
    f"{_NAME}/group{_KEY}": GroupPage,
    f"{_NAME}/group{_KEY}{_KEY}": CaseCodePage,
    f"{_NAME}/after{_KEY}": OnwardPage,
    f"{_NAME}/written{_KEY}": WrittenPage,
    f"{_NAME}/written{_KEY}{_KEY}": WrittenPage,
    f"{_NAME}/student{_KEY}": StudentPage,
}
