"""What a function gave on each case, and the time that this allows a student's."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

from nbexact._catalogue import Text
from nbexact._kinds.function.cases import Cases, nudged
from nbexact._kinds.function.returns import Returned

#: Plain loops take up to this many times as long as a reference that numpy runs.
LOOPS = 300
#: The least and the most seconds that this gives: for one call, and for all of a part's.
CALL_SECONDS, TOTAL_SECONDS = (2, 10), (20, 120)
#: However slow the reference is, a student's code may take this many times as long.
MARGIN = 10


class Condition(NamedTuple):
    #: Takes a case's inputs and `result`, by name.
    test: Callable[..., Any]
    hint: Text


class Forbidden(NamedTuple):
    """A call that a student's code made."""

    name: str
    #: False if a library made it for them.
    directly: bool
    line: Text


@dataclass(frozen=True)
class Setting:
    """What an exercise and its solution add to the kind."""

    #: If there are any, they decide in place of the reference's results.
    conditions: tuple[Condition, ...] = ()
    #: The earlier functions, which this one may call.
    earlier: tuple[str, ...] = ()
    #: What the code that students start from gives, where that could pass a case.
    starter: Callable[[], "Behaviour"] | None = None


NO_SETTING = Setting()


@dataclass(frozen=True, eq=False)
class Behaviour:
    """What a student's or an author's function gave on each case."""

    cases: Cases
    each: tuple[Returned, ...]
    #: For an author's function, calls it on other arguments.
    call: Callable[[Mapping[str, Any]], Returned] | None = None
    setting: Setting = NO_SETTING
    #: For a student's function: what it gave on `cases.own`, and the earlier functions that it may call.
    given_own: tuple[Returned, ...] = ()
    uses: tuple[str, ...] = ()
    forbidden: Forbidden | None = None

    @cached_property
    def own(self) -> tuple[Returned, ...]:
        """The results on a submission's own cases."""
        call = self.call
        return tuple(call(case.arguments) for case in self.cases.own) if call else self.given_own

    @cached_property
    def nudged(self) -> tuple[Returned, ...]:
        """The results when the last bits of each float argument change."""
        call = self.call
        return tuple(call(nudged(case)) for case in self.cases.each) if call else self.each

    def allowance(self) -> tuple[int, int]:
        """The seconds for one call and for all, from this reference's own."""
        by_group = itertools.groupby(zip(self.cases.each, self.each, strict=True), lambda row: row[0].group)
        # A median leaves out the first call, which may load a library.
        usual = {group: median(result.seconds for _, result in rows) for group, rows in by_group}
        total = sum(usual[case.group] for case in self.cases.each + self.cases.own)
        return _allowed(max(usual.values()), *CALL_SECONDS), _allowed(total, *TOTAL_SECONDS)


def _allowed(seconds: float, least: int, most: int) -> int:
    return math.ceil(max(least, min(LOOPS * seconds, most), MARGIN * seconds))
