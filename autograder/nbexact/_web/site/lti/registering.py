"""The addresses by which an LMS's administrator adds the site."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct

from nbexact._lms.lti import registration
from nbexact._lms.lti.platform import LtiError, put_platform
from nbexact._web.refusal import Refused
from nbexact._web.site.lti.request import LtiHandler


class _Offer(Struct):
    secret: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,64}\Z")]
    configuration: Annotated[str, Meta(max_length=2000)]
    token: Annotated[str, Meta(pattern=r"\A[!-~]{0,4000}\Z")]


class Register(LtiHandler):
    """The page's script posts the secret, which is in the address's fragment and so in no log of ours."""

    access = "anyone"
    body_bytes = 10_000

    async def show(self) -> None:
        await self.site.lms.follow()
        # The site may have been tied to the LMS since this request's headers were made.
        self.set_default_headers()
        self.page("lti-register")

    async def act(self) -> None:
        site, offer = self.site, self.message(_Offer)
        await site.lms.follow()
        platform, name = site.lms.tied, registration.tool_name(site.course)
        expires = await site.write(registration.take_invitation, offer.secret)
        try:
            if not offer.configuration:
                raise LtiError("not_from_lms", platform.course.site)
            made = await site.lms.call(
                registration.register, platform.course, site.url, name, offer.configuration, offer.token
            )
        except LtiError:
            await site.write(registration.put_invitation, offer.secret, expires)
            raise
        await site.write(put_platform, replace(platform, registration=made))
        await site.lms.follow()
        self.send({"registered": True})


class Keys(LtiHandler):
    access = "anyone"

    async def show(self) -> None:
        if not self.site.lms.platform:
            raise Refused("unknown")
        self.send({"keys": [self.site.lms.key.public]})
