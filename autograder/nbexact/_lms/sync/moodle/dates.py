"""Each student's own due date, which Moodle gives for one student at a time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

from nbexact._lms.sync.moodle.service import FilteredOut, Service

#: The preferences in which Moodle remembers how a teacher last filtered any list of submissions.
_FILTERS = ("assign_filter", "assign_workflowfilter", "assign_markerfilter")


def as_time(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def due_dates(service: Service, assignment: int, users: Sequence[int]) -> dict[int, datetime | None]:
    """With user and group overrides, and without extensions."""

    def ask(user: int) -> datetime | None:
        asked = {"assignid": assignment, "userid": user, "embeduser": 0}
        return as_time(service.call("mod_assign_get_participant", asked)["duedate"])

    try:
        return {user: ask(user) for user in users}
    except FilteredOut:
        with _filters_lifted(service):
            return {user: ask(user) for user in users}


@contextmanager
def _filters_lifted(service: Service) -> Iterator[None]:
    def prefer(name: str, value: str) -> None:
        preference = {"preferences[0][name]": name, "preferences[0][value]": value}
        service.call("core_user_set_user_preferences", preference)

    with ExitStack() as afterwards:
        for each in service.call("core_user_get_user_preferences", {})["preferences"]:
            if each["name"] in _FILTERS and each["value"]:
                afterwards.callback(prefer, each["name"], each["value"])
                prefer(each["name"], "")
        yield
