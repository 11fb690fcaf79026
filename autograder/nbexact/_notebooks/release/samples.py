"""What a notebook holds of a function part: the arguments on which its check cell tries it, and no result."""

import json
import random
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from nbexact._catalogue import DIALECT
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import rebuilt
from nbexact._exercise.loader import FunctionPart, Rule
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.function.cases import Case, encoded_case
from nbexact._kinds.function.encoding import nodes_in
from nbexact._kinds.function.showing import shown_arguments

#: What a part's samples may add to a notebook, in characters.
MAX_SIZE = 200_000


class PythonOnly(AuthorError):
    """A part that is set in R asks for what R cannot be given."""


def samples(part: FunctionPart, sheets: Sequence[Worksheet], pool: Sequence[Parameters]) -> list[Any]:
    """One for each variant, or one for all. Empty if there is no group whose cases may be shown."""
    if DIALECT.get() == "r":
        _refuse_python_only(part, sheets[0])
    hidden = set(sheets[0].solved.hidden)
    for group in (group for group in part.groups if not hidden.intersection(group.arguments)):
        cases = [_case(group, parameters) for parameters in pool]
        results = [
            sheet.target(part.name).call(case.arguments) for sheet, case in zip(sheets, cases, strict=True)
        ]
        if any(result.failure for result in results):
            continue
        form, *others = (part.kind.returns.form(result) for result in results)
        # A length that depends on the variant could give an answer away.
        form = form if all(other == form for other in others) else part.kind.returns.form(None)
        same = all(case.arguments == cases[0].arguments for case in cases)
        found = [
            {"plan": part.kind.trial(case), "shown": shown_arguments(case.arguments, "="), **form}
            for case in (cases[:1] if same else cases)
        ]
        if len(json.dumps(found)) <= MAX_SIZE:
            return found
    return []


def _refuse_python_only(part: FunctionPart, sheet: Worksheet) -> None:
    solved, cases = sheet.solved, sheet.target(part.name).cases
    where = f"exercises/{solved.name}.py, line {part.part.line}"
    if found := list(dict.fromkeys(part.kind.beyond_r(cases))):
        raise PythonOnly(
            f"{where}: it is set in R, but {part.name} {'; '.join(found)}. That is for Python alone."
        )
    nodes = nodes_in([list(case.arguments.values()) for case in cases.each])
    if any("in_r" in node for node in nodes) and part.name not in getattr(solved.module, "IN_R", {}):
        raise PythonOnly(
            f"{where}: {part.name} takes a function, whose twin in R only a solution in R can check: add "
            f"IN_R = {{{part.name!r}: ...}} to solutions/{solved.name}.py."
        )


def _case(group: Rule, parameters: Parameters) -> Case:
    given = {name: rebuilt(deepcopy(value)) for name, value in parameters.items() if name in group.arguments}
    # No graded case has this seed: theirs is the group's name alone.
    return encoded_case(group.name, group.function(random.Random(f"{group.name} sample"), **given))
