"""Follow-through from a function to a value that is computed with it, such as a model's accuracy.

A value is taken to be so if its reference calls the function. As between functions, the grader's second run
settles it, and nothing that this run gave is shown.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache

from nbexact._answers.inspecting import functions_reached
from nbexact._catalogue import say
from nbexact._exercise.loader import Solved, ValuePart
from nbexact._kinds.function.judging import for_a_person
from nbexact._kinds.verdict import NotRead, Outcome, Verdict
from nbexact._student.layout import second_run


@lru_cache(maxsize=256)
def _functions_behind(solved: Solved, name: str) -> list[str]:
    reference = inspect.unwrap(solved.parts[name].reference.function)
    return functions_reached(reference, vars(solved.module), list(solved.function_parts))


def once_mended(
    solved: Solved,
    part: ValuePart,
    captured: str,
    answers: Mapping[str, str],
    earlier: Mapping[str, Outcome],
    mark: Callable[[str], Verdict],
) -> Verdict | None:
    """The verdict on a value that was not accepted, if a faulty function may be to blame."""
    behind = _functions_behind(solved, part.name)
    faulty = [name for name in behind if earlier.get(name) not in (None, Outcome.CORRECT, Outcome.MISSING)]
    if not (faulty and part.part.follow_through):
        return None
    to_mend = [name for name in faulty if earlier[name] is not Outcome.FOLLOW_THROUGH] or faulty
    mend = say("programs.mend_first", parts=", ".join(to_mend))
    again = answers.get(second_run(part.name), "")
    try:
        verdict = mark(again)
    except NotRead:
        return for_a_person("relies", mend)
    if verdict:
        return Verdict(Outcome.FOLLOW_THROUGH, part.part.follow_through, mend)
    # A number that mending does not change may have been copied from what the faulty function gave.
    may_be_copied = again == captured and part.kind.control != "notebook"
    return for_a_person("relies", mend) if verdict.doubt or verdict.credit or may_be_copied else None
