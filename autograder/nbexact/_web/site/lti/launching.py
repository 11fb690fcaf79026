"""The two addresses that a browser passes on its way in from the LMS."""

import asyncio
import hmac
import re
import secrets
from urllib.parse import urlencode

from nbexact._lms.lti import deep_linking, launches
from nbexact._lms.lti.launches import Choosing, Launch
from nbexact._lms.lti.platform import LtiError, origin
from nbexact._lms.lti.registration import tool_name
from nbexact._web.site import accounts
from nbexact._web.site.lti.request import LtiHandler

#: The LMS may have a person sign in again between the login and the launch.
_STATE_SECONDS = 600
_CHOOSING_POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action"
)
_PASSED_ON = ("iss", "client_id", "login_hint", "lti_message_hint")


class _FromLms(LtiHandler):
    access = "anyone"
    cross_site = True
    body_bytes = 100_000

    def state_cookie(self, state: str) -> str:
        """Each launch has its own, as several tabs may be opening at once."""
        return f"nbexact-launch-{state[:8]}"

    def holds(self, state: str) -> bool:
        if not re.fullmatch("[0-9a-f]{32}", state):
            return False
        return hmac.compare_digest(state.encode(), self.get_cookie(self.state_cookie(state), "").encode())


class Login(_FromLms):
    """It redirects to itself once, to see that a cookie is kept before the LMS spends the launch."""

    async def show(self) -> None:
        given = self.arguments()
        asked = {name: given[name] for name in _PASSED_ON if name in given}
        state, again = given.get("state") or secrets.token_hex(16), self.address("lti", "login")
        onward = launches.login_address(self.site.lms.tied, self.site.url, asked, state)
        if not given.get("state"):
            self.put_cookie(self.state_cookie(state), state, _STATE_SECONDS, framed=True)
            self.redirect(f"{again}?{urlencode(asked | {'state': state})}", status=303)
        elif self.holds(state):
            self.redirect(onward, status=303)
        else:
            self.page("lti-new-tab", again=f"{again}?{urlencode(asked)}")

    act = show


class Launching(_FromLms):
    async def show(self) -> None:
        raise LtiError("replayed")

    async def act(self) -> None:
        given, site = self.arguments(), self.site
        state = given.get("state", "")
        if "error" in given and self.holds(state):
            raise LtiError("login_failed", given["error"])
        if not self.holds(state):
            raise LtiError("replayed")
        launch = await site.lms.verified(given.get("id_token", ""), state)
        member = await site.lms.admitted(launch.profile)
        if launch.choosing:
            if not member.staff:
                raise LtiError("not_a_teacher")
            await self._offer_choices(launch.choosing)
        else:
            target, account = self._target(launch), await site.read(accounts.by_id, member.person)
            assert account
            self.sign_in(account, member.staff, framed=True)
            self.redirect(target, status=303)
        self.put_cookie(self.state_cookie(state), "", 0, framed=True)

    def _target(self, launch: Launch) -> str:
        if launch.assignment in self.site.assignments.current:
            return self.address("work", launch.assignment)
        if launch.practice in self.site.practice:
            return self.address() + launch.practice
        if launch.assignment or launch.practice:
            raise LtiError("not_offered", launch.assignment or launch.practice)
        return self.address()

    async def _offer_choices(self, choosing: Choosing) -> None:
        """Each choice is a form that takes its signed reply straight to the LMS."""
        site, lms = self.site, self.site.lms
        assignments = sorted(site.assignments.current.items())
        groups = {
            "assignments": [
                deep_linking.assignment_item(name, each.book.maximum) for name, each in assignments
            ],
            "practice": [
                deep_linking.practice_item(name, title[site.course.language] or name)
                for name, title in site.practice.items()
            ],
            "whole_site": [{"title": tool_name(site.course)}],
        }

        def signed() -> dict[str, list[tuple[object, str]]]:
            return {
                group: [
                    (item, deep_linking.reply(lms.tied, lms.key, site.url, choosing, item)) for item in items
                ]
                for group, items in groups.items()
            }

        self.set_policy(f"{_CHOOSING_POLICY} {origin(choosing.return_url)}")
        self.page("lti-choose", groups=await asyncio.to_thread(signed), return_url=choosing.return_url)
