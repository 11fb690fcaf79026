"""Find the other variant that a set of answers belongs to.

Copied answers agree with each other, so follow-through would reward them.
"""

from collections.abc import Callable, Mapping

from nbexact._errors import AuthorError
from nbexact._exercise.worksheet import Worksheet
from nbexact._kinds.verdict import Outcome
from nbexact._marking.part import Marked


def other_variant(
    own: Worksheet,
    marked: Mapping[str, Marked],
    others: Mapping[str, Worksheet],
    mark: Callable[[Worksheet], Mapping[str, Marked]],
) -> tuple[str, set[str]] | None:
    """The variant's label and the parts in doubt. `mark` marks the same answers on another variant."""
    parts = {name: part for name, part in own.solved.parts.items() if not part.groups}
    answered = {name for name in parts if marked[name].value is not None}
    right = {name for name in answered if marked[name].outcome is Outcome.CORRECT}
    followed = {name for name in answered if marked[name].follows and marked[name].verdict.credit}
    # A named mistake explains an answer better than a coincidence with one variant in 200 does.
    slips = [name for name in parts if marked[name].outcome in (Outcome.WRONG, Outcome.PARTIAL)]
    # Copied from someone who slipped: right for no variant as a whole, yet it would earn follow-through.
    loosely = bool(followed) and len(slips) > 1

    for label, sheet in others.items():
        try:
            if not any(
                parts[name].part.kind._compare(marked[name].value, sheet.target(name))
                for name in (slips if loosely else slips[:1])
            ):
                continue
            right_there = {name for name, m in mark(sheet).items() if m.outcome is Outcome.CORRECT} & answered
        except AuthorError:
            # The students who hold that variant get their own review.
            continue
        gained = right_there - right
        # One wrong number among right ones is a slip, even if it is somebody's answer.
        wholly = right_there == answered and (len(gained) > 1 or len(parts) == 1)
        if wholly or (loosely and right < right_there):
            return label, gained | followed
    return None
