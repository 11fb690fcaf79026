"""`nbexact lti`: tie the site to one course of an LMS, and say what its administrator must do."""

import json
from dataclasses import replace

from sqlalchemy import Connection

from nbexact._errors import CourseError
from nbexact._lms.course_page import EXAMPLES, course_page, is_in_clear
from nbexact._lms.lti import registration
from nbexact._lms.lti.platform import Platform, put_platform, read_platform
from nbexact._lms.lti.signing import make_key
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_database import put_setting, setting, site_database
from nbexact._web.site.links import public_address
from nbexact._web.site.lti.courier import COLUMNS_URL, ROSTER_URL
from nbexact._web.site.lti.enrolling import Enroller
from nbexact._web.site.lti.standing import Report, put_report

_MOODLE = """\
With `nbexact serve` running, give this address to Moodle's administrator, and to nobody else.
It works once, within {days} days, and replaces any earlier one:

  {site}-/lti/register#{secret}

1. In Site administration > Plugins > Activity modules > External tool > Manage tools, they paste it as
   the Tool URL and press "Add LTI Advantage".
   If Moodle lists tools at the same host, they update this course's own, or else register a new one.
2. They press "Activate" on the tool's card.
3. In your course, under More > LTI External tools, you switch on "Show in activity chooser" for {name}.
4. You add the activity {name}, and press "Select content".

Moodle must be able to fetch {site}-/lti/keys
By default it calls only public addresses, on ports 80 and 443."""
_CANVAS = """\
1. In Admin > Developer Keys, Canvas's administrator adds an LTI key by "Paste JSON", and switches it on.
   Its redirect URI is {site}-/lti/launch, and its JSON is:

{key}

2. In the course's Settings > Apps, add an app "By Client ID", with the number that the key shows.
3. The app's menu there shows its Deployment Id. Run:

  nbexact lti --client-id NUMBER --deployment-id ID

4. Make an assignment whose submission type is External Tool, press "Find", and choose {name}."""


def set_up(
    course: Course,
    lms_course: str | None,
    url: str | None,
    canvas_ids: tuple[str, str, str] | None,
    renew: bool,
) -> str:
    """`canvas_ids` are the issuer, the client's id and the deployment's. Returns what to print."""
    with course.gradebook(None), site_database(course) as engine:
        with engine.begin() as connection:
            old = read_platform(connection)
            platform = _platform(course, old, lms_course, canvas_ids, renew)
            site = _site(connection, url, is_fixed=bool(old and old.registration and not renew))
            make_key(connection)
            if old and old.course != platform.course:
                put_setting(connection, ROSTER_URL, "")
                put_setting(connection, COLUMNS_URL, "")
                put_report(connection, Report())
            put_platform(connection, platform)
            said = _instructions(connection, platform, site, registration.tool_name(course), renew)
        if old and old.course.site != platform.course.site:
            Enroller(course, engine, old).forget()
    return f"The site opens from {platform.course} alone. That course's teachers are its staff.\n{said}"


def _platform(
    course: Course,
    old: Platform | None,
    typed: str | None,
    canvas_ids: tuple[str, str, str] | None,
    renew: bool,
) -> Platform:
    page = course_page(typed or (str(old.course) if old else course.settings.lms_course), "--lms-course")
    if not page:
        raise CourseError(f"Give --lms-course, the address of the course's page, such as {EXAMPLES}.")
    if old and old.registration and old.course != page and not renew:
        raise CourseError(f"The site is tied to {old.course}. To move it, and its marks, add --renew.")
    platform = replace(old, course=page) if old and old.course.site == page.site else Platform(page)
    if not canvas_ids:
        return platform
    if not page.is_canvas:
        raise CourseError("--client-id and --deployment-id are for Canvas. Moodle tells us its own.")
    return Platform(page, registration.canvas_registration(page, *canvas_ids))


def _site(connection: Connection, url: str | None, is_fixed: bool) -> str:
    known = setting(connection, "url")
    site = public_address(url) if url else known
    if not site:
        raise CourseError("Give --url, the address at which students reach the site.")
    if is_in_clear(site):
        raise CourseError(
            f"The site is at {site}, and LTI needs https://. Put it behind a proxy, and give --url."
        )
    if is_fixed and site != known:
        raise CourseError(f"The LMS knows the site as {known}. To register it again, add --renew.")
    put_setting(connection, "url", site)
    return site


def _instructions(connection: Connection, platform: Platform, site: str, name: str, renew: bool) -> str:
    if platform.registration and not renew:
        return (
            f"It is registered, as client {platform.registration.client_id} and deployment "
            f"{platform.registration.deployment_id}. Staff see what has not arrived at {site}-/lti\n"
            "To register it again, add --renew."
        )
    if platform.course.is_canvas:
        return _CANVAS.format(
            site=site, name=name, key=json.dumps(registration.canvas_key(site, name), indent=2)
        )
    secret = registration.invite(connection)
    return _MOODLE.format(site=site, name=name, secret=secret, days=registration.INVITATION_DAYS)
