"""The Jupyter Server extension: the desk's addresses."""

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join

from nbexact._review import handlers
from nbexact._review.request import ROOT

_ASSIGNMENT = "/([^/]+)"
_ROUTES = {
    "/?": handlers.AssignmentsHandler,
    f"{_ASSIGNMENT}/?": handlers.OverviewHandler,
    f"{_ASSIGNMENT}/status": handlers.StatusHandler,
    f"{_ASSIGNMENT}/history": handlers.HistoryHandler,
    f"{_ASSIGNMENT}/preferences": handlers.PreferencesHandler,
    rf"{_ASSIGNMENT}/group/(\w+)": handlers.GroupHandler,
    rf"{_ASSIGNMENT}/group/(\w+)/(\w+)": handlers.CaseCodeHandler,
    rf"{_ASSIGNMENT}/written/(\w+)(?:/(\w+))?": handlers.WrittenHandler,
    rf"{_ASSIGNMENT}/student/(\w+)": handlers.StudentHandler,
}


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    root = url_path_join(server.base_url, ROOT)
    server.web_app.add_handlers(".*$", [(root + path, handler) for path, handler in _ROUTES.items()])
