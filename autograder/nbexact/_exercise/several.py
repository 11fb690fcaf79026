"""A mistake or a condition that is stated once for several parts, as a plain function for each of them."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nbexact._exercise.errors import suggestion

#: The argument that stands for the part at hand.
ANSWER = "answer"
#: In a condition, where `answer` is the student's: the true answer to that part.
EXPECTED = "expected"


@dataclass(frozen=True)
class Reference:
    function: Callable[..., Any]
    #: The parameters, earlier parts and inputs that it takes.
    arguments: tuple[str, ...]
    #: Turns what it returns into what later references receive. None for a `Function` part.
    convert: Callable[[Any], Any] | None


class Reworking:
    """The references of an exercise, to be worked through again on changed data."""

    def __init__(self, parameters: Collection[str], parts: Collection[str]) -> None:
        self._parameters, self._parts = parameters, parts
        self._references: dict[str, Reference] = {}
        self._takes: dict[str, set[str]] = {}
        #: By part, every name on which its answer depends.
        self._reach: dict[str, set[str]] = {}

    def add(self, part: str, reference: Reference) -> None:
        self._references[part] = reference
        self._takes[part] = set(inspect.signature(reference.function).parameters)
        self._reach[part] = self._takes[part].union(*(self._reach[name] for name in self._earlier(part)))

    def for_part(
        self, part: str, function: Callable[..., Any], arguments: tuple[str, ...], changes: bool
    ) -> tuple[Callable[..., Any], tuple[str, ...]]:
        """The function as it applies to one part, and its arguments. It may return `changes`."""
        reference = self._references[part]
        free = set(arguments).difference(self._parameters, self._parts, reference.arguments)
        data = tuple(name for name in self._parameters if name in self._reach[part])
        if EXPECTED in free:
            function, arguments = self._expecting(part, function, arguments, data)
        if ANSWER in free:
            others = tuple(name for name in arguments if name != ANSWER)

            def on_answer(**given: Any) -> Any:
                answer = given[part] if reference.convert else self._answer(part, {}, given)
                return function(answer=answer, **{name: given[name] for name in others})

            def on_each(**given: Any) -> Iterator[Any]:
                yield from on_answer(**given)

            needed = (part,) if reference.convert else reference.arguments
            return (on_each if inspect.isgeneratorfunction(function) else on_answer), _union(others, needed)
        if not changes:
            return function, arguments

        def changed(**given: Any) -> Any:
            return self._changed(part, function(**{name: given[name] for name in arguments}), given)

        def each_changed(**given: Any) -> Iterator[Any]:
            for result in function(**{name: given[name] for name in arguments}):
                yield self._changed(part, result, given)

        every = _union(arguments, reference.arguments, data)
        return (each_changed if inspect.isgeneratorfunction(function) else changed), every

    def _expecting(
        self, part: str, function: Callable[..., Any], arguments: tuple[str, ...], data: tuple[str, ...]
    ) -> tuple[Callable[..., Any], tuple[str, ...]]:
        others = tuple(name for name in arguments if name != EXPECTED)
        convert = self._references[part].convert
        assert convert

        def with_truth(**given: Any) -> Any:
            true = convert(self._answer(part, {}, {name: given[name] for name in data}))
            return function(expected=true, **{name: given[name] for name in others})

        return with_truth, _union(others, data)

    def _earlier(self, part: str) -> list[str]:
        reference = self._references[part]
        return [name for name in reference.arguments if reference.convert and name in self._references]

    def _changed(self, part: str, result: Any, given: Mapping[str, Any]) -> Any:
        if not isinstance(result, dict):
            return result
        known = set(self._references).union(*self._takes.values())
        if unknown := result.keys() - known:
            name = str(next(iter(unknown)))
            raise ValueError(
                f"{name} is no part, and no reference takes it. {suggestion(name, sorted(known))}"
            )
        if part in result:
            return result[part]
        return self._answer(part, result, given) if result.keys() & self._reach[part] else None

    def _answer(self, part: str, changes: Mapping[str, Any], given: Mapping[str, Any]) -> Any:
        """A change goes to the first reference on the way that takes it.

        So a student's own earlier answers stand wherever the part can be changed without them.
        """
        reference, earlier = self._references[part], self._earlier(part)
        arguments = {name: given[name] for name in reference.arguments if name in given}
        arguments |= {name: value for name, value in changes.items() if name in self._takes[part]}
        further = {name: value for name, value in changes.items() if name not in self._takes[part]}
        data = {name: value for name, value in given.items() if name in self._parameters}
        for name in earlier:
            if name in changes:
                value = changes[name]
            elif name not in given or further.keys() & self._reach[name]:
                value = self._answer(name, further, data)
            else:
                continue
            convert = self._references[name].convert
            assert convert
            arguments[name] = convert(value)
        return reference.function(**arguments)


def _union(*groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
