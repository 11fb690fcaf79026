"""The arguments on which a check cell tries a function. They come without any result of the reference's."""

import json
import random
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from nbexact._exercise.datasets import rebuilt
from nbexact._exercise.loader import FunctionPart, Rule
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.function.cases import Case, encoded_case
from nbexact._kinds.function.showing import shown_arguments

#: What a part's samples may add to a notebook, in characters.
MAX_SIZE = 200_000


def samples(part: FunctionPart, sheets: Sequence[Worksheet], pool: Sequence[Parameters]) -> list[Any]:
    """One for each variant, or one for all. Empty if there is no group whose cases may be shown."""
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


def _case(group: Rule, parameters: Parameters) -> Case:
    given = {name: rebuilt(deepcopy(value)) for name, value in parameters.items() if name in group.arguments}
    # No graded case has this seed: theirs is the group's name alone.
    return encoded_case(group.name, group.function(random.Random(f"{group.name} sample"), **given))
