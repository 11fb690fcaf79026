"""What a notebook shows when it has met no hidden test or case, which is all that its student may see.

Code that has been called with secret inputs can remember them, and tell them later in any disguise. So the
outputs from then on are taken from a second run, which leaves the secrets out and decides no mark.
"""

from collections.abc import Callable, Sequence

from nbexact._notebooks.submission.script import Script
from nbexact._runner.job import Capture, Guarded, Run, Step, StepResult


def rehearse(script: Script, run: Run, again: Callable[[Sequence[Step]], Run]) -> dict[int, StepResult]:
    """By step, the results that replace those of `run` on the page. Nothing is run if nothing was shown."""
    secret = [index for index, step in enumerate(script.steps) if _is_secret(step)]
    if not secret:
        return {}
    later = range(secret[0], len(script.steps))
    telling = [index for index in later if _may_tell(script.steps[index], run.steps[index])]
    if not telling:
        return {}
    steps = [
        # A comment keeps the cell's number. One that met a limit is not waited for twice.
        "" if index not in script.shown else "#" if run.steps[index].fault else script.shown[index] or "#"
        for index in range(telling[-1] + 1)
    ]
    second = again(steps)
    return {index: second.steps[index] for index in telling}


def _is_secret(step: Step) -> bool:
    return (isinstance(step, Guarded) and step.hidden) or (isinstance(step, Capture) and bool(step.calls))


def _may_tell(step: Step, result: StepResult) -> bool:
    if not isinstance(step, str | Guarded):
        return False
    for output in result.outputs:
        if output["output_type"] == "error":
            if output["evalue"] or output["ename"] not in ("AssertionError", "NotImplementedError"):
                return True
        # Of a cell with hidden tests, a page shows only the error.
        elif not _is_secret(step):
            return True
    return False
