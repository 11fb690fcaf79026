"""The ways in which a request is turned down."""

from nbexact._errors import CourseError

#: The HTTP status of each refusal. What students are told is `practice.refused_<reason>`.
STATUS = {
    "garbled": 400,
    "signed_out": 401,
    "forbidden": 403,
    "forged": 403,
    "withheld": 403,
    "paused": 403,
    "sitting": 403,
    "unknown": 404,
    "withdrawn": 410,
    "exhausted": 409,
    "closed": 409,
    "running": 409,
    "in_notebook": 409,
    "too_large": 413,
    "too_long": 413,
    "costly": 422,
    "not_in_r": 422,
    "too_fast": 429,
    "broken": 500,
    "busy": 503,
    "queue_full": 503,
    "cannot_run": 503,
}


class Refused(CourseError):
    """Its argument is a key of `STATUS`."""
