"""Send our marks to one column of the LMS's gradebook. A mark has arrived once it is read back."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from nbexact._lms.lti.deliveries import Delivery
from nbexact._lms.lti.platform import LtiError
from nbexact._lms.lti.services import Result, Services

#: A column is read again this often, to notice that a teacher has set or lifted an override.
RECHECK_SECONDS = 600
_FIRST_WAIT_SECONDS = 2
#: In the LMS's points. It is far below a hundredth, and above what the LMS rounds away.
_TOLERANCE = 0.001
#: So many are sent before our marks are looked at again, since one may have been withdrawn meanwhile.
_BATCH = 25
_REFUSALS = {400: "not_gradable", 409: "too_soon", 422: "not_gradable", 500: "locked"}


@dataclass(frozen=True)
class FinalMark:
    score: float
    maximum: float
    handed_in: datetime | None

    @property
    def share(self) -> float:
        return self.score / self.maximum


def is_due(mark: FinalMark, delivery: Delivery) -> bool:
    return delivery.share != mark.share or delivery.due <= time.time()


def deliver(
    services: Services,
    column: str,
    marks: Mapping[str, FinalMark],
    known: Mapping[str, Delivery],
    keep: Callable[[dict[str, Delivery]], None],
) -> bool:
    """All is by user. `keep` stores deliveries, and may raise to stop this. True if more is left to send."""
    if not any(is_due(mark, known.get(user, Delivery())) for user, mark in marks.items()):
        return False
    results, settled, waiting = services.results(column), {}, {}
    recheck = time.time() + RECHECK_SECONDS
    for user, mark in marks.items():
        before, result = known.get(user, Delivery()), results.get(user, Result(user))
        if before.share != mark.share:
            before = Delivery(mark.share, held=before.held, sent=before.sent)
        if _holds(result, mark.share):
            settled[user] = Delivery(mark.share, arrived=True, due=recheck, held=mark.share)
        elif _is_a_teachers(result, before) and not before.insist:
            settled[user] = replace(
                before, arrived=False, reason="overridden", detail=_shown(result), due=recheck
            )
        elif is_due(mark, before) or before.reason == "overridden":
            waiting[user] = before
    keep(settled)

    accepted = {}
    for user, before in list(waiting.items())[:_BATCH]:
        mark, sent = marks[user], (*(each for each in before.sent if each != before.share), marks[user].share)
        trying = replace(before, arrived=False, reason="", detail="", sent=sent)
        # It is noted first, so that after a crash our own mark is not taken for a teacher's.
        keep({user: trying})
        held = results.get(user, Result(user))
        status = services.send(column, user, mark.score, mark.maximum, mark.handed_in, held)
        if status // 100 == 2:
            accepted[user] = trying
        else:
            keep({user: _failed(trying, _REFUSALS.get(status, "call_refused"), str(status))})
    if accepted:
        results = services.results(column)
        keep({user: _read_back(each, results.get(user, Result(user))) for user, each in accepted.items()})
    return len(waiting) > _BATCH


def withdraw(
    services: Services,
    column: str,
    strays: Mapping[str, Delivery],
    keep: Callable[[dict[str, Delivery]], None],
) -> None:
    """Take out the marks that we sent for another assignment, which would pass for this one's."""
    results = services.results(column)
    for user, stray in strays.items():
        result = results.get(user, Result(user))
        # Moodle keeps ours beneath a teacher's override, and would show it again when that is lifted.
        if _is_ours(result, stray) or not services.platform.course.is_canvas:
            # There is nothing to store yet, but this may be told to stop.
            keep({})
            services.clear(column, user, result)
    results = services.results(column)
    left = {user for user, stray in strays.items() if _is_ours(results.get(user, Result(user)), stray)}
    keep({user: Delivery() for user in strays.keys() - left})
    if left:
        raise LtiError("left_over", len(left))


def _read_back(delivery: Delivery, result: Result) -> Delivery:
    """Moodle says that all is well even where an override hides the mark."""
    share = delivery.share
    if share is not None and _holds(result, share):
        return Delivery(share, arrived=True, due=time.time() + RECHECK_SECONDS, held=share)
    return replace(_failed(delivery, "not_kept", _shown(result)), insist=False)


def _failed(delivery: Delivery, reason: str, detail: str) -> Delivery:
    wait = min(_FIRST_WAIT_SECONDS * 2 ** min(delivery.failures, 20), RECHECK_SECONDS)
    return replace(
        delivery, reason=reason, detail=detail, failures=delivery.failures + 1, due=time.time() + wait
    )


def _holds(result: Result, share: float) -> bool:
    """Moodle cuts a mark down to the maximum."""
    if result.result_score is None:
        return False
    maximum = result.result_maximum or 1
    return any(abs(result.result_score - each * maximum) < _TOLERANCE for each in (share, min(share, 1)))


def _is_a_teachers(result: Result, delivery: Delivery) -> bool:
    """A mark of ours that is gone was taken out by a teacher, to excuse the student perhaps."""
    if result.result_score is None:
        return delivery.held is not None
    return not _is_ours(result, delivery)


def _is_ours(result: Result, delivery: Delivery) -> bool:
    return any(_holds(result, each) for each in (delivery.held, *delivery.sent) if each is not None)


def _shown(result: Result) -> str:
    return "–" if result.result_score is None else f"{result.result_score:g} / {result.result_maximum or 1:g}"
