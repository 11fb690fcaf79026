"""The site's own feedback pages. Those in `feedback/` may hold solutions that are only for staff to read."""

import shutil
from collections.abc import Mapping
from dataclasses import replace

from nbexact._book import timetable
from nbexact._book.status import ClassStatus, Status
from nbexact._digests import digest
from nbexact._notebooks.nbgrader.course import Course
from nbexact._reports.feedback import pages_in_memory
from nbexact._reports.solutions import Solutions
from nbexact._storage import write_whole
from nbexact._web.site.published import Published, pages_folder

#: Ends the name of pages that lack something, such as a figure. They are shown, and tried again.
_FLAWED = "-flawed"


class FeedbackPages:
    """A folder is named after all that its pages say, and is whole if it is there."""

    def __init__(self, course: Course, status: ClassStatus) -> None:
        self._course, self._status = course, status
        self._top = pages_folder(course, status.book.assignment)
        self._solutions = timetable.may_see_solutions(status.book, status.now)
        #: By the id under which the work is filed.
        self._names = {
            student: self._name(own)
            for student, own in status.students.items()
            if own.mark and not own.needs_grading
        }

    def _name(self, own: Status) -> str:
        assert own.mark
        verdict = own.mark.counted.attempt.verdict
        code = verdict.fingerprint, sorted(verdict.sources.items())
        return digest([own.stamp, repr((own.person, own.group, code, self._solutions))])[:32]

    def joined(self, rows: Mapping[str, Published]) -> dict[str, Published]:
        """The rows, each with its pages if they are written."""
        joined = dict(rows)
        for student, row in rows.items():
            name = self._names.get(self._status.holder(student))
            for written in (f"{name}{_FLAWED}", name) if name else ():
                if (self._top / written).is_dir():
                    joined[student] = replace(row, pages=written, solutions=self._solutions)
        return joined

    def write(self, rows: Mapping[str, Published], jobs: int) -> list[str]:
        """For those who may see results, and have no pages yet. Returns what went wrong."""
        wanted = [
            each for each in self._names if rows[each].visible and rows[each].pages != self._names[each]
        ]
        solutions, problems = Solutions.TO_SEND if self._solutions else Solutions.NONE, []
        for student, pages, found in pages_in_memory(self._course, self._status, wanted, solutions, jobs):
            problems += [f"{student}: {problem}" for problem in found]
            draft = self._top / ".draft"
            for notebook, page in pages.items():
                write_whole(draft / f"{notebook}.html", page)
            if pages:
                folder = self._top / (self._names[student] + (_FLAWED if found else ""))
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
        return problems

    def remove_others(self, rows: Mapping[str, Published]) -> None:
        kept = {row.pages for row in rows.values()}
        for folder in self._top.glob("*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)
