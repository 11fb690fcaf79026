"""The class report and the exports, made by the code of their commands."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from nbexact._catalogue import say
from nbexact._lms.exporting import export_marks, export_term
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._reports.classreport import report_page
from nbexact._web.desk.page import Reply
from nbexact._web.site.staff.page import StaffPage

_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json; charset=utf-8"}


class ReportPage(StaffPage):
    def show(self, name: str) -> Reply:
        self.require(name)

        def pages(student: str) -> dict[str, str]:
            return {"": self.staff_address("work", name, "student", student)}

        report = report_page(self.course, read_status(self.course, name), self.language, pages)
        # The page carries its own policy, as it does in a file.
        return Reply(report, policy="base-uri 'none'")


class ExportPage(StaffPage):
    def show(self, name: str, form: str) -> Reply:
        self.require(name)
        return _download(name, form, lambda output: export_marks(self.course, name, form, None, output))


class TermPage(StaffPage):
    def show(self, form: str) -> Reply:
        """The query names the assignments, with a weight for any of them."""
        names = [each for each in self.released() if each in self.query.all("assignment")]
        if not names:
            return self.error(409, say("staff.none_chosen"))
        typed = {name: self.query.text(f"weight-{name}").replace(",", ".") for name in names}
        weights = [f"{name}={weight}" for name, weight in typed.items() if weight]
        if 0 < len(weights) < len(names):
            return self.error(409, say("staff.all_or_none"))
        drop = self.query.text("drop") or "0"
        if not (drop.isdecimal() and len(drop) < 5):
            return self.error(409, say("desk.number", low=0, high=len(names) - 1))
        return _download(
            "term",
            form,
            lambda output: export_term(self.course, names, form, None, output, weights, (), int(drop)),
        )


def _download(name: str, form: str, export: Callable[[Output], object]) -> Reply:
    with TemporaryDirectory() as folder:
        output = Output(Path(folder), Path(folder, "marks"))
        export(output)
        content = output.path.read_bytes()
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.{form}"
    return Reply(content, headers={"Content-Type": _TYPES[form], "Content-Disposition": disposition})
