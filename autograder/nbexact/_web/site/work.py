"""An assignment's page, and the requests that its script makes."""

import asyncio
from typing import Annotated, Any

from msgspec import Meta, Struct

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Sitting
from nbexact._book.uploads import uploads
from nbexact._notebooks.nbgrader.secrecy import why_withheld
from nbexact._notebooks.submission.outline import Field, Section
from nbexact._pages.templating import duration, moment
from nbexact._web.refusal import Refused
from nbexact._web.site import answering, checking, corrections, published, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.rehearsal import Rehearsal
from nbexact._web.site.request import SiteHandler
from nbexact._web.site.texts import shown_texts


class _Message(Struct, forbid_unknown_fields=True):
    tab: Annotated[str, Meta(max_length=64)] = ""
    #: By field. They are saved before anything else is done.
    answers: dict[str, answering.SentAnswer] = {}
    #: The field to check or preview, or one of the exercise whose data sets are wanted.
    field: str = ""


class WorkHandler(SiteHandler):
    """For the addresses of one student's work on an assignment. It is always that of whoever is asking."""

    work: SiteAssignment
    student: str

    def choose(self, name: str) -> None:
        self.work = Rehearsal.of(self.assignment(name)) if self.user.staff else self.assignment(name)
        self.student = self.work.book.holder(self.user.id)

    async def sitting(self) -> Sitting:
        return await self.site.read(answering.read, self.work.book, self.student)

    def may_read(self, sitting: Sitting) -> bool:
        """A test's questions show while it is being taken, and again once it has closed for everyone."""
        book, time = self.work.book, utc_now()
        phase = timetable.phase(book, sitting, time)
        if book.is_test:
            return phase == "open" or (phase != "upcoming" and timetable.is_over(book, time))
        return phase != "upcoming"

    async def drawn(self, section: Section, language: str) -> tasks.Drawn:
        variant = self.site.marker.variant(self.work, section, self.student)
        return await self.site.marker.drawn(variant, language, section)

    async def state(self, sitting: Sitting) -> dict[str, Any]:
        """All that the page shows of the student's work."""
        book, time = self.work.book, utc_now()
        end = timetable.ends(book, sitting)
        return {
            "phase": timetable.phase(book, sitting, time),
            "revision": sitting.revision,
            "seconds_left": None if end is None else (end - time).total_seconds(),
            "ends": end and moment(end, self.site.course.shown_zone, self.language),
            "allowed": duration(timetable.time_allowed(book, self.student).total_seconds(), self.language),
            "fields": await self._fields(sitting) if sitting.started or self.may_read(sitting) else {},
        }

    async def _fields(self, sitting: Sitting) -> dict[str, dict[str, Any]]:
        is_test = self.work.book.is_test
        verdicts = {field: shown for check in sitting.checks for field, shown in check.shown.items()}
        fields = {}
        for section in self.work.outline.sections_for(self.student):
            is_checked = section.sort == "exercise" and not is_test
            facts = (await self.drawn(section, self.site.course.language)).parts if is_checked else {}
            for field in section.fields:
                current, last = sitting.current(field.id), sitting.last_check(field.id)
                state: dict[str, Any] = {
                    "answer": current.answer if current else None,
                    "earlier": sitting.earlier(field.id),
                }
                if field.part in facts:
                    allowed = checking.tries_allowed(self.work, facts[field.part])
                    state["tries_left"] = max(0, allowed - sitting.tries_spent(field.id))
                    state["settled"] = sitting.is_settled(field.id)
                    state["checked"] = last.answer if last else None
                    state["verdict"] = verdicts[field.id][self.language] if last else None
                fields[field.id] = state
        return fields


def _came_too_late(book: Book, sitting: Sitting) -> bool:
    """Whether something that was typed before the end arrived after it."""
    end = sitting.finished or timetable.ends(book, sitting)
    return end is not None and any(not each.counts and each.typed < end < each.time for each in sitting.saves)


class WorkPage(WorkHandler):
    async def show(self, name: str) -> None:
        self.choose(name)
        await self.require_no_test_of(self.work)
        sitting, book = await corrections.follow(self.site, self.work, await self.sitting()), self.work.book
        sections = self.work.outline.sections_for(self.student) if self.may_read(sitting) else ()
        exercises = [each for each in sections if each.sort == "exercise"]
        drawn = await asyncio.gather(*(self.drawn(each, self.language) for each in exercises))
        texts = await asyncio.to_thread(shown_texts, sections, self.site.course.released(name))
        opens = self.work.schedule.opens
        offers_notebook = not why_withheld(self.site.course, self.assignment(name).book)
        is_visible = timetable.may_see_results(book, sitting, utc_now()) and not self.user.staff
        self.page(
            "work",
            mark=await self.site.read(published.own, book, self.user.id) if is_visible else None,
            offers_notebook=offers_notebook,
            receipts=await self.site.read(uploads, name, self.student) if offers_notebook else [],
            texts=texts,
            opens_in=(opens - utc_now()).total_seconds() if opens else 0,
            came_too_late=_came_too_late(book, sitting),
            work=self.work,
            sitting=sitting,
            is_test=book.is_test,
            time_allowed=timetable.time_allowed(book, self.student),
            ends=timetable.ends(book, sitting),
            over=lateness.last_deadline(book),
            sections=sections,
            html={
                (each.notebook, each.exercise): own.html for each, own in zip(exercises, drawn, strict=True)
            },
            state=await self.state(sitting),
        )


class WorkAction(WorkHandler):
    async def act(self, name: str, action: str) -> None:
        self.choose(name)
        message, book, site = self.message(_Message), self.work.book, self.site
        if not message.answers.keys() <= self.work.outline.fields_for(self.student).keys():
            raise Refused("withdrawn")
        if action == "preview":
            self.send({"reading": await self._preview(message)})
            return
        if message.answers:
            sitting = await site.write(answering.save, book, self.student, message.tab, message.answers)
        else:
            sitting = await self.sitting()
        more = {}
        if action == "start":
            sitting = await site.write(answering.start, book, self.student)
        elif action == "finish":
            sitting = await site.write(answering.finish, book, self.student)
        elif action == "check":
            sitting = await self._check(message, sitting)
        elif action == "data":
            section, _ = self._find(message.field, sitting, "exercise")
            variant = site.marker.variant(self.work, section, self.student)
            more["files"] = await site.marker.ask(tasks.data, variant, site.course.language)
        self.send(await self.state(sitting) | more)

    def _find(self, key: str, sitting: Sitting, *sorts: str) -> tuple[Section, Field]:
        if not self.may_read(sitting):
            raise Refused("closed")
        for section in self.work.outline.sections_for(self.student):
            for field in section.fields:
                if field.id == key and section.sort in sorts:
                    return section, field
        raise Refused("withdrawn")

    async def _check(self, message: _Message, sitting: Sitting) -> Sitting:
        book = self.work.book
        if book.is_test or timetable.phase(book, sitting, utc_now()) not in ("open", "late"):
            raise Refused("closed")
        await self.require_no_test_of(self.work)
        section, field = self._find(message.field, sitting, "exercise")
        return await checking.check(self.site, self.work, self.student, section, field)

    async def _preview(self, message: _Message) -> dict[str, str]:
        """How an answer reads, and nothing of whether it is right. Under load, it is the first to go."""
        section, field = self._find(message.field, await self.sitting(), "exercise", "written")
        entry, site = message.answers.get(field.id), self.site
        if entry is None or len(entry.answer) > answering.LONGEST or site.gate.crowded:
            return {}
        async with site.gate.admitted("", f"{self.student} previews"):
            if section.sort == "written":
                return await site.marker.ask_briefly(tasks.written, str(entry.answer), self.language) or {}
            variant = site.marker.variant(self.work, section, self.student)
            found = await site.marker.ask_briefly(
                tasks.preview, variant, self.language, {field.part: entry.answer}
            )
        return (found or {}).get(field.part, {})
