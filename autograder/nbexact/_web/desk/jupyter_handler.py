"""Serve the desk's pages under Jupyter, to those who may use the formgrader."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from jupyter_server.auth.decorator import authorized
from jupyter_server.auth.identity import IdentityProvider, PasswordIdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from nbexact._catalogue import say
from nbexact._student.identity import login_name
from nbexact._web.desk import hosting, views
from nbexact._web.desk.forms import Form
from nbexact._web.desk.page import Page, Reply, Visit

ROOT = "nbexact/review"


class DeskHandler(JupyterHandler):
    #: The desk shows the course's files and changes them, so it takes the same rights: read, or write.
    auth_resource = "contents"

    def initialize(self, page: type[Page]) -> None:
        self._page = page

    @property
    def content_security_policy(self) -> str:
        return f"{views.POLICY}; frame-ancestors 'none'"

    @property
    def _root(self) -> str:
        return url_path_join(self.base_url, ROOT)

    @web.authenticated
    @authorized
    async def get(self, *path: str) -> None:
        await self._answer(path)

    @web.authenticated
    @authorized
    async def post(self, *path: str) -> None:
        await self._answer(path)
        if gradebook := self.settings["nbgrader_gradebook"]:
            # The formgrader keeps what it has read.
            gradebook.db.expire_all()

    async def _answer(self, path: tuple[str, ...]) -> None:
        if "nbgrader_formgrader" not in self.settings:
            raise web.HTTPError(403)
        preferences = hosting.preferences(self)
        shared = type(self.identity_provider) in (IdentityProvider, PasswordIdentityProvider)
        visit = hosting.visit_of(
            self,
            path,
            preferences=preferences,
            marker=(preferences["marker"] or login_name()) if shared else self.current_user.username,
            proof=self.xsrf_token.decode(),
            root=self._root,
            shared_login=shared,
            formgrader=url_path_join(self.base_url, "formgrader"),
        )
        reply = await hosting.answer(self._page, visit, _here)
        for name, value in reply.preferences.items():
            options: dict[str, Any] = {"expires_days": 365, "httponly": True, "samesite": "Lax"}
            self.set_cookie(f"nbexact-{name}", quote(value), path=self._root, **options)
        hosting.send(self, reply)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        nothing = Form({})
        visit = Visit("GET", "", (), nothing, nothing, hosting.preferences(self), "", "", self._root)
        message = say({403: "desk.forbidden", 404: "desk.unknown"}.get(status_code, "desk.failed"))
        hosting.send(self, Page(visit).error(status_code, message))


async def _here(work: Callable[..., Reply], *arguments: object) -> Reply:
    """In the server's own thread, where the formgrader also changes the working folder."""
    return work(*arguments)
