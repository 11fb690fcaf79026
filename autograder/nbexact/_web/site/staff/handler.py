"""Serve the staff's pages and the desk's, with the person who has signed in as the marker."""

from typing import ClassVar
from urllib.parse import quote

from nbexact._pages.templating import Templates
from nbexact._web.desk import hosting, pages
from nbexact._web.desk.page import Page
from nbexact._web.site import request
from nbexact._web.site.staff import assignment, downloads, home, student

_NAME, _FORM = "/([^/]+)", "/(csv|json)"
#: By the pattern of what follows `-/staff`.
_PAGES: dict[str, type[Page]] = {
    "": home.HomePage,
    f"/term{_FORM}": downloads.TermPage,
    f"/work{_NAME}": assignment.AssignmentPage,
    f"/work{_NAME}/feedback": assignment.FeedbackPage,
    f"/work{_NAME}/report": downloads.ReportPage,
    f"/work{_NAME}/export{_FORM}": downloads.ExportPage,
    f"/work{_NAME}/student{_NAME}": student.StudentRecordPage,
    **{f"/desk{path}": page for path, page in pages.PAGES.items()},
}


class StaffHandler(request.SiteHandler):
    access = "staff"
    served: ClassVar[type[Page]]

    async def show(self, *path: str) -> None:
        visit = hosting.visit_of(
            self,
            path,
            preferences=hosting.preferences(self) | {"language": self.language},
            marker=self.user.id,
            proof=self.user.proof,
            root=self.address("staff", "desk"),
            site=self.address(),
            folder=self.site.course.root,
            notices=Templates(request.__file__).render("staff-notices", self.language, page=self),
        )
        reply = await hosting.answer(self.served, visit, self.site.office.call)
        for name, value in reply.preferences.items():
            self.prefer(name, quote(value))
        self.set_policy(reply.policy)
        hosting.send(self, reply)

    act = show


ROUTES: dict[str, type[request.SiteHandler]] = {
    f"-/staff{path}": type(page.__name__, (StaffHandler,), {"served": page}) for path, page in _PAGES.items()
}
