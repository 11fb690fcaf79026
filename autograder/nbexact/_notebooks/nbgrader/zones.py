"""The zone of times that name none, and the zones in the exchange's timestamps."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from nbgrader.utils import parse_utc
from tzlocal import get_localzone

from nbexact._errors import CourseError

ASK_FOR_ZONE = 'Put your time zone in nbgrader_config.py, as in c.Exchange.timezone = "Europe/Paris".'
#: Such as UTC, Z, +02:00, -03 or GMT+2.
OFFSET = r"(?:UTC|GMT|Z)?\s*(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?|UTC|GMT|Z"


def zone_named(name: str, where: str = "") -> ZoneInfo:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    if known := [each for each in available_timezones() if each.lower() == name.lower()]:
        return ZoneInfo(known[0])
    raise CourseError(f"{where}{name!r} is no time zone. Write it as 'Europe/Paris'.")


def machine_zone() -> ZoneInfo | None:
    """None on UTC, which is a server's default and says nothing about anyone's clock."""
    try:
        zone = get_localzone()
    except (LookupError, ValueError, OSError):
        return None
    universal = datetime.now(zone).tzname() == "UTC" or str(zone).removeprefix("Etc/") == "GMT"
    return None if universal else zone


def fixed_zone(text: str) -> tzinfo | None:
    """The zone that `text` gives as an `OFFSET`, if it does."""
    if not (found := re.fullmatch(OFFSET, text, re.IGNORECASE)):
        return None
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    return timezone(-offset if found["sign"] == "-" else offset)


def instants(wall: datetime, zones: list[tzinfo], abbreviation: str = "") -> set[datetime]:
    """In UTC, what a clock's time can mean in these zones. When clocks change, it can mean two things."""
    readings = (wall.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1))
    return {each.astimezone(UTC) for each in readings if abbreviation in ("", each.tzname())}


@lru_cache(4096)
def read_stamp(text: str, zone: tzinfo | None) -> datetime:
    """A submission's time, in UTC as the gradebook has it. Raises ValueError if it is not beyond doubt.

    The exchange ends a timestamp with the zone's abbreviation, such as CEST or -03, and nbgrader reads most
    of those back as UTC. Some, such as IST, are shared by several countries: the course's zone then decides.
    """
    if not (found := re.fullmatch(r"(.+:[\d.]+) ([A-Z]{3,5}|ChST|[+-][\d:]+)", text)):
        return parse_utc(text)
    wall, name = parse_utc(found[1]), found[2]
    if fixed := fixed_zone(name):
        meanings = instants(wall, [fixed])
    else:
        meanings = instants(wall, [zone] if zone else [], name)
        meanings = meanings or instants(wall, [ZoneInfo(each) for each in available_timezones()], name)
    if len(meanings) != 1:
        raise ValueError(f"{name} is not the name of one time zone")
    return meanings.pop().replace(tzinfo=None)
