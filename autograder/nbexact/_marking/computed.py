"""Follow-through from a function to a value that is computed with it, such as a model's accuracy.

A value is taken to be so if its reference calls the function. As between functions, the grader's second run
settles it, and nothing that this run gave is shown.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from nbexact._answers.inspecting import functions_reached
from nbexact._catalogue import say
from nbexact._exercise.loader import Solved, ValuePart
from nbexact._kinds.function.judging import for_a_person
from nbexact._kinds.verdict import NotRead, Outcome, Verdict
from nbexact._student.layout import interrupted, second_run


@lru_cache(maxsize=256)
def _functions_behind(solved: Solved, name: str) -> list[str]:
    reference = inspect.unwrap(solved.parts[name].reference.function)
    return functions_reached(reference, vars(solved.module), list(solved.function_parts))


def _to_mend(functions: Iterable[str], earlier: Mapping[str, Outcome]) -> str:
    faulty = [name for name in functions if earlier.get(name) not in (None, Outcome.CORRECT, Outcome.MISSING)]
    return ", ".join([name for name in faulty if earlier[name] is not Outcome.FOLLOW_THROUGH] or faulty)


def once_resumed(
    solved: Solved,
    part: ValuePart,
    answers: Mapping[str, str],
    earlier: Mapping[str, Outcome],
    mark: Callable[[str], Verdict],
) -> Verdict | None:
    """The verdict on a missing value, if a faulty function may have stopped the cell that computes it."""
    to_mend = _to_mend(solved.function_parts, earlier)
    if not (to_mend and part.part.follow_through and interrupted(part.name) in answers):
        return None
    mend = say("programs.stopped_by", parts=to_mend)
    if second_run(part.name) not in answers:
        return for_a_person("relies", mend)
    try:
        verdict = mark(answers[second_run(part.name)])
    except NotRead as rejection:
        verdict = rejection.verdict
    if verdict:
        return Verdict(Outcome.FOLLOW_THROUGH, part.part.follow_through, mend)
    return for_a_person("relies", mend) if verdict.doubt or verdict.credit else None


def once_mended(
    solved: Solved,
    part: ValuePart,
    captured: str,
    answers: Mapping[str, str],
    earlier: Mapping[str, Outcome],
    mark: Callable[[str], Verdict],
) -> Verdict | None:
    """The verdict on a value that was not accepted, if a faulty function may be to blame."""
    to_mend = _to_mend(_functions_behind(solved, part.name), earlier)
    if not (to_mend and part.part.follow_through):
        return None
    mend = say("programs.mend_first", parts=to_mend)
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
