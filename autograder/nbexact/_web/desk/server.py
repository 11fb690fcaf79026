"""The Jupyter Server extension that holds the desk's addresses, and a server that has it."""

import logging
from collections.abc import Callable
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join

from nbexact._web.desk.jupyter_handler import ROOT, DeskHandler
from nbexact._web.desk.pages import PAGES

_EXTENSIONS = ("nbgrader.server_extensions.formgrader", __name__)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    root = url_path_join(server.base_url, ROOT)
    routes = [(f"{root}{path}/?", DeskHandler, {"page": page}) for path, page in PAGES.items()]
    server.web_app.add_handlers(".*$", routes)


def serve(assignment: str, port: int | None, browser: bool, tell: Callable[[str], None]) -> None:
    server = ServerApp.instance(log_level=logging.ERROR)
    server.config.ServerApp.update(
        jpserver_extensions=dict.fromkeys(_EXTENSIONS, True),
        default_url=f"/{ROOT}/{quote(assignment)}",
        open_browser=browser,
        allow_root=True,
        terminals_enabled=False,
        # Every decision is stored as it is made, so Ctrl+C need not ask.
        answer_yes=True,
        **({} if port is None else {"port": port}),
    )
    server.initialize(argv=[], find_extensions=False)
    # Or Jupyter would print the address three more times.
    server.identity_provider.token_generated = False
    token = server.identity_provider.token
    address = f"{server.connection_url}{ROOT}/{quote(assignment)}" + (f"?token={token}" if token else "")
    # Once it listens.
    server.io_loop.add_callback(tell, f"The review desk is at {address}\nCtrl+C closes it.")
    server.start()
