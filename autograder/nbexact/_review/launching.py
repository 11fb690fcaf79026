"""Start a Jupyter server that has the desk and the formgrader."""

import logging
from collections.abc import Callable
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp

from nbexact._review.request import ROOT

_EXTENSIONS = ("nbgrader.server_extensions.formgrader", "nbexact._review.server")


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
