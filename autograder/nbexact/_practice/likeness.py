"""Tell whether two variants have the same values for some of their parameters."""

import json

from nbexact._exercise.parameters import Parameters


def likeness(parameters: Parameters, names: tuple[str, ...]) -> str:
    """The same for 2 and 2.0."""

    def number(text: str) -> float | int:
        return int(value) if (value := float(text)).is_integer() else value

    values = json.loads(json.dumps([parameters[name] for name in names]), parse_float=number)
    return json.dumps(values)
