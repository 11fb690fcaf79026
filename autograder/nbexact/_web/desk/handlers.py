"""The desk's pages, and what their forms do."""

from tornado import web

from nbexact._book.decisions import Decision
from nbexact._errors import CourseError
from nbexact._notebooks.grading.status import read_status
from nbexact._web.desk import cases, forms, written
from nbexact._web.desk.desk import Declined, Desk, Paper, Place, Question, reading
from nbexact._web.desk.request import DeskHandler

#: Decisions on one page of the history.
_HISTORY = 100


def _paper(desk: Desk, alias: str) -> Paper:
    if alias not in desk.papers:
        raise web.HTTPError(404)
    return desk.papers[alias]


class AssignmentsHandler(DeskHandler):
    def show(self) -> None:
        handed_in = {name: len(self.course.students(name)) for name in self.course.assignments()}
        self.page("assignments", assignments={name: count for name, count in handed_in.items() if count})


class OverviewHandler(DeskHandler):
    def show(self, name: str) -> None:
        with reading(self.course, name) as desk:
            ungraded = desk.status.having("outdated") + desk.status.having("not graded")
            self.page("overview", desk, groups=cases.groups(desk), ungraded=ungraded)

    async def act(self, name: str) -> None:
        status = read_status(self.course, name)
        if status.problem:
            raise CourseError(status.problem)
        if students := status.to_grade("outdated") + status.to_grade("not graded"):
            await self.grade(name, students)
        self.redirect(self.address(name), status=303)


class StatusHandler(DeskHandler):
    def show(self, name: str) -> None:
        status = read_status(self.course, name)
        with reading(self.course, name) as desk:
            self.page("status", desk, status=status)


class PreferencesHandler(DeskHandler):
    def show(self, name: str) -> None:
        self.redirect(self.address(name))

    async def act(self, name: str) -> None:
        for preference in ("marker", "language", "anonymous"):
            self.prefer(preference, " ".join(self.form.text(preference).split())[:60])
        back = self.form.text("back")
        self.redirect(back if back.startswith(self.address(name) + "/") else self.address(name), status=303)


class GroupHandler(DeskHandler):
    def show(self, name: str, key: str) -> None:
        with reading(self.course, name) as desk:
            if group := cases.find_group(desk, key):
                self.page("group", desk, group=group)
            else:
                self.page("settled", desk)

    async def act(self, name: str, key: str) -> None:
        def decide(desk: Desk) -> Decision:
            return forms.decide(desk, cases.find_group(desk, key), self.form, self.signature)

        decision = await self.deciding(name, decide)
        with reading(self.course, name) as desk:
            # What is left of this group, or else the next.
            needed = [group.likeness.id for group in cases.groups(desk) if group.needed]
        path = (
            ["group", key if key in needed else needed[0]]
            if needed and decision.sort not in cases.OPTIONAL
            else []
        )
        self.redirect(f"{self.address(name, *path)}?done={decision.number}", status=303)


class CaseCodeHandler(DeskHandler):
    """One case's code, which a long page fetches when it is asked for."""

    def show(self, name: str, key: str, alias: str) -> None:
        with reading(self.course, name) as desk:
            group, paper = cases.find_group(desk, key), _paper(desk, alias)
            if not group or paper not in group.cases:
                raise web.HTTPError(404)
            self.page("work", desk, places=group.cases[paper], sort=group.likeness.sort)


class StudentHandler(DeskHandler):
    def show(self, name: str, alias: str) -> None:
        with reading(self.course, name) as desk:
            self.page("student", desk, paper=_paper(desk, alias))


class WrittenHandler(DeskHandler):
    @property
    def presence(self) -> written.Presence:
        return self.settings.setdefault("nbexact_presence", written.Presence())

    def _question(self, desk: Desk, key: str) -> Question:
        for question in desk.questions.values():
            if question.key == key and question.written:
                return question
        raise web.HTTPError(404)

    def _place(self, desk: Desk, key: str, alias: str | None) -> Place:
        return self._question(desk, key).of(_paper(desk, alias or ""))

    def show(self, name: str, key: str, alias: str | None) -> None:
        with reading(self.course, name) as desk:
            question, held = self._question(desk, key), self.presence.others(self.browser, name)
            if alias:
                place = self._place(desk, key, alias)
                self.presence.opened(self.browser, self.marker, name, place)
                self.page("written", desk, question=question, place=place, other=held.get(place))
            else:
                following = written.next_waiting(desk, question, self.get_query_argument("after", ""), held)
                path = ["written", key, desk.alias(following.paper)] if following else []
                done = self.get_query_argument("done", "")
                self.redirect(self.address(name, *path) + (f"?done={done}" if done.isdecimal() else ""))

    async def act(self, name: str, key: str, alias: str | None) -> None:
        def mark(desk: Desk) -> Decision:
            place = self._place(desk, key, alias)
            if place not in written.answers(desk, desk.question(place)):
                raise Declined("grade_first")
            return forms.mark_written(desk, place, self.form, self.signature)

        def edit(desk: Desk) -> Decision:
            return forms.edit_rubric(desk, self._question(desk, key), self.form, self.signature)

        if self.form.text("action") == "rubric":
            # The marker stays on this answer, with what they have ticked and typed.
            await self.deciding(name, edit)
            self.show(name, key, alias)
        else:
            decision = await self.deciding(name, mark)
            self.redirect(
                f"{self.address(name, 'written', key)}?after={alias}&done={decision.number}", status=303
            )


class HistoryHandler(DeskHandler):
    def show(self, name: str) -> None:
        with reading(self.course, name) as desk:
            before, decisions = self.get_query_argument("before", ""), desk.book.decisions
            end = int(before[:9]) - 1 if before.isdecimal() else len(decisions)
            self.page("history", desk, decisions=decisions[:end][-_HISTORY:][::-1])

    async def act(self, name: str) -> None:
        decision = await self.deciding(name, lambda desk: forms.undo(desk, self.form, self.signature))
        self.redirect(f"{self.address(name, 'history')}?done={decision.number}", status=303)
