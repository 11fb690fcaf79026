"""Come in by a link, and leave."""

from typing import Annotated

from msgspec import Meta, Struct

from nbexact._web.refusal import Refused
from nbexact._web.site import accounts
from nbexact._web.site.request import SiteHandler


class _Link(Struct):
    token: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,64}\Z")]


class Enter(SiteHandler):
    """The page's script posts the secret, which is in the address's fragment."""

    access = "anyone"

    async def show(self) -> None:
        self.page("enter")

    async def act(self) -> None:
        account = await self.site.read(accounts.by_token, self.message(_Link).token)
        if not account:
            raise Refused("signed_out")
        self.sign_in(account, account.staff)
        self.send({"next": self.address("staff") if account.staff else self.address()})


class Leave(SiteHandler):
    async def act(self) -> None:
        self.sign_out()
        self.redirect(self.address(), status=303)
