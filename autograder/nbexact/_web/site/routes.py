"""The site's addresses. They start with `-/`, which is no exercise's name, and so leave practice its own."""

import re
from typing import Any

from nbexact._web.site import appealing, entering, home, marks, notebooks, rehearsal, work
from nbexact._web.site.lti import launching, overview, registering
from nbexact._web.site.request import SiteHandler
from nbexact._web.site.site import Site
from nbexact._web.site.staff import handler as staff

_NAME = "([^/]+)"
ROUTES: dict[str, type[SiteHandler]] = {
    "": home.HomeHandler,
    "-/enter": entering.Enter,
    "-/leave": entering.Leave,
    f"-/work/{_NAME}": work.WorkPage,
    f"-/work/{_NAME}/(save|start|check|finish|preview|data)": work.WorkAction,
    f"-/notebook/{_NAME}": notebooks.DownloadHandler,
    f"-/hand-in/{_NAME}": notebooks.HandInHandler,
    f"-/marks/{_NAME}": marks.MarksHandler,
    f"-/marks/{_NAME}/feedback/{_NAME}": marks.FeedbackHandler,
    f"-/appeal/{_NAME}": appealing.AppealHandler,
    f"-/staff/work/{_NAME}/again": rehearsal.StartAgain,
    **staff.ROUTES,
    "-/lti": overview.Overview,
    "-/lti/register": registering.Register,
    "-/lti/keys": registering.Keys,
    "-/lti/login": launching.Login,
    "-/lti/launch": launching.Launching,
}


def routes(site: Site) -> list[Any]:
    return [(re.escape(site.prefix) + path, handler, {"site": site}) for path, handler in ROUTES.items()]
