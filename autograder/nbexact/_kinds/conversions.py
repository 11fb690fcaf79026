"""Converts a student's unit to the reference's, with pint.

Pint is only ever asked for one name. Its parser evaluates powers, so no student's text goes through it.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from nbexact._answers.tree import DECIMAL, EXACT, Tree, combine
from nbexact._answers.value import Value
from nbexact._catalogue import LANGUAGES, Text, say, section
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import AnswerDoubt, Cause, NotRead, Outcome, Verdict

MAX_FACTORS = 6
#: How many ways to read one unit are tried.
MAX_READINGS = 500
#: Each of these converts to itself alone.
_LOGARITHMIC = ("decibel", "decibelwatt", "decibelmilliwatt", "decibelmicrowatt", "decade", "octave", "neper")
#: The units that count turns. Pint has a radian in the hertz, where people have a turn.
_TURNS = re.compile(r"(hertz|turn|revolutions_per_\w+)$")
#: What pint makes of `k`, `pa` and `mh`, and nobody means: constants, and prefixes on long times.
_OBSCURE = re.compile(r"constant|.(year|day|hour)$(?<!_hour)(?<!_year)")
#: Symbols that people also use for another unit than pint does.
_LOOSE = {"m": "minute"}
#: Names, each with its power.
Factors = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Conversion:
    """From a student's unit to the reference's."""

    scale: Fraction
    offset: Fraction

    def to_reference(self, number: Tree) -> Tree:
        # A ratio so long stands for one with π in it.
        scale = ("number", self.scale, EXACT if self.scale.denominator < 10**30 else DECIMAL)
        scaled = combine("mul", scale, number) if self.scale != 1 else number
        return combine("add", scaled, ("number", self.offset, EXACT)) if self.offset else scaled

    def to_student(self, x: Fraction) -> Tree:
        return ("number", (x - self.offset) / self.scale, EXACT)


SAME = Conversion(Fraction(1), Fraction(0))


@dataclass(frozen=True, eq=False)
class Measured(Value):
    """Numbers in the reference's unit, with the units in which the student rounded them."""

    conversions: tuple[Conversion, ...] = ()


@dataclass(frozen=True)
class _Measure:
    """What a unit is worth in metres, grams, radians and the like."""

    scale: Fraction
    #: Where its zero lies, if it is a lone unit of temperature.
    zero: Fraction | None
    dimension: Factors
    #: The power of the radian, which has no dimension, and how much of that power counts turns.
    radians: int
    turns: int


class _Word(NamedTuple):
    """A word of a unit as it was typed."""

    text: str
    #: The power that a slash or a bracket gives to the whole word, and the exponent written on it.
    outer: int
    own: int = 1


class _Sense(NamedTuple):
    """One way to read a word or a whole unit."""

    factors: Factors
    #: Empty for an ordinary reading. Otherwise the entry of the catalogue's `doubt` section that names it.
    doubt: str = ""


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def check_unit(unit: object) -> None:
    if not isinstance(unit, str) or not _ordinary(unit):
        raise ValueError(
            f'unit={unit!r} is not a unit that pint can convert: write one such as "m/s" or "degC".'
        )


def unit_latex(unit: str) -> str:
    """To follow a number, with the signs that are hard to type."""
    signs = {"degC": "°C", "degF": "°F", "degree": "°", "deg": "°", "ohm": "Ω"}
    shown = re.sub(r"\w+", lambda word: signs.get(word[0].removeprefix("delta_"), word[0]), unit)
    return r"\ " * (shown != "°") + text_latex(shown)


@lru_cache(maxsize=4096)
def conversion(given: str, wanted: str) -> Conversion:
    """By the first ordinary reading of the unit that has the right dimension; or `NotRead`."""
    target, readings = _ordinary(wanted)[0], _ordinary(given, wanted)
    for own in readings:
        if own.dimension == target.dimension:
            return _between(own, target)
    shown = "".join(filter(str.isprintable, given[:40]))
    # A level in decibels is no multiple of any unit, and may still be the right power or ratio.
    is_level = any(base in _LOGARITHMIC for each in (target, *readings) for base, _ in each.dimension)
    if not readings or is_level or not _is_plain(given):
        unknown = AnswerDoubt(Cause.UNREADABLE, "unit")
        raise NotRead(Verdict(Outcome.REVIEW, 0.0, say("kinds.unit_unknown", unit=shown), unknown))
    found, asked = _dimension(readings[0]), _dimension(target)
    raise NotRead(
        Verdict(Outcome.WRONG, 0.0, say("kinds.unit_dimension", unit=shown, found=found, wanted=asked))
    )


@lru_cache(maxsize=4096)
def other_conversions(given: str, wanted: str) -> dict[Conversion, str]:
    """By every other reading that has the right dimension, each with the key of its doubt."""
    target = _ordinary(wanted)[0]
    found: dict[Conversion, str] = {}
    for sense in _senses(given, wanted):
        own = _measure(sense.factors)
        if own.dimension != target.dimension:
            continue
        way = _between(own, target)
        found.setdefault(way, sense.doubt or "unit_spelling")
        found.setdefault(Conversion(way.scale, Fraction(0)), "temperature_difference")
        if own.radians != target.radians:
            turn = _worth("turn")[0] ** (own.radians - target.radians)
            for scale in (own.scale / target.scale, own.scale / target.scale / turn):
                found.setdefault(Conversion(scale, way.offset), "turns")
    with suppress(NotRead):
        found.pop(conversion(given, wanted), None)
    return found


def _between(own: _Measure, target: _Measure) -> Conversion:
    scale = own.scale / target.scale
    if not (own.radians and target.radians):
        # Beside a unit that has no angle, such as 1/min, turns are merely counted.
        scale /= _worth("turn")[0] ** (own.turns - target.turns)
    shift = 0 if own.zero is None or target.zero is None else own.zero - target.zero
    return Conversion(scale, shift / target.scale)


@lru_cache(maxsize=4096)
def _ordinary(text: str, wanted: str = "") -> list[_Measure]:
    return [_measure(sense.factors) for sense in _senses(text, wanted) if not sense.doubt]


def _senses(text: str, wanted: str) -> Iterator[_Sense]:
    """The ways to read a unit, the likeliest first. `wanted` is the unit that the question asks for."""
    for words in dict.fromkeys(_words(text, greedy) for greedy in (False, True)):
        if not words:
            continue
        # One word that is no unit as it stands, as in KM/H, shows that the writer pays no heed to case.
        careless = not all(_is_everyday(word.text) for word in words)
        choices = itertools.product(*(_senses_of(word, careless, wanted) for word in words))
        for choice in itertools.islice(choices, MAX_READINGS):
            factors = tuple(factor for sense in choice for factor in sense.factors)
            yield _Sense(factors, max(sense.doubt for sense in choice))


def _senses_of(word: _Word, careless: bool, wanted: str) -> list[_Sense]:
    text, power = word.text, word.outer * word.own
    name = _name(text)
    found: dict[Factors, str] = {}

    def add(other: str | None, doubt: str = "") -> None:
        if other:
            found.setdefault(((other, power),), doubt)

    add(name)
    if text in ("C", "F"):
        add(_name(f"°{text}"))
    if text in _LOOSE:
        add(_name(_LOOSE[text]), "unit_spelling")
    if name == "degree":
        add(_temperature_scale(wanted))
        add("degree_Celsius", "unit_spelling")
        add("kelvin", "unit_spelling")
    plain = "".join(x for x in unicodedata.normalize("NFD", text) if not unicodedata.combining(x))
    singular = plain[:-1] if plain[-1:] in "sS" else plain
    for spelling in _cases(plain):
        add(_name(spelling), "" if careless else "unit_case")
    for spelling in _cases(singular):
        add(_name(spelling), "" if careless and len(singular) > 1 else "unit_spelling")
    # Two symbols run together, as in Nm and ms⁻¹. Nobody writes a square so: mm is no area.
    for cut in range(1, len(text)) if len(text) <= 5 else ():
        first, second = _name(text[:cut]), _name(text[cut:])
        if first and second and _worth(first)[2] != _worth(second)[2]:
            found.setdefault(((first, word.outer), (second, power)), "")
            found.setdefault(((first, power), (second, power)), "unit_spelling")
    if name in ("pound", "ounce", "kilogram", "gram", "metric_ton"):
        add(f"force_{name}", "mass_for_force")
    return [_Sense(*each) for each in found.items()]


def _cases(word: str) -> list[str]:
    """The word in each letter case. A prefix is kept as long as possible, since mW is not MW."""
    first, rest = word[:1], word[1:]
    rests = [rest, rest.lower(), rest.capitalize(), rest.upper()]
    if word.isupper():
        return [word.lower(), *(start + each for start in (first, first.lower()) for each in rests)]
    return [start + each for start in (first, first.swapcase()) for each in rests]


def _is_everyday(word: str) -> bool:
    name = _name(word)
    return name is not None and not _OBSCURE.search(name)


def _is_plain(unit: str) -> bool:
    """Whether each word is a unit in some letter case. Symbols that are run together may mean anything."""
    spellings = ([word.text, *_cases(word.text)] for word in _words(unit, greedy=False))
    return all(any(map(_is_everyday, each)) for each in spellings)


def _temperature_scale(unit: str) -> str | None:
    """The Celsius or Fahrenheit degree that a unit is made of, if any."""
    names = (_name(word.text) or "" for word in _words(unit, greedy=False))
    return next((name for name in names if name.endswith(("Celsius", "Fahrenheit"))), None)


def _measure(factors: Factors) -> _Measure:
    powers: dict[str, int] = {}
    for name, power in factors:
        for base, times in _worth(name)[2]:
            powers[base] = powers.get(base, 0) + times * power
    lone = len(factors) == 1 and factors[0][1] == 1 and "delta_" not in factors[0][0]
    return _Measure(
        scale=math.prod((_worth(name)[0] ** power for name, power in factors), start=Fraction(1)),
        zero=_worth(factors[0][0])[1] if lone else None,
        dimension=tuple(
            sorted((base, n) for base, n in powers.items() if n and base not in ("radian", "count"))
        ),
        radians=powers.get("radian", 0),
        turns=sum(power for name, power in factors if _TURNS.search(name)),
    )


@cache
def _worth(name: str) -> tuple[Fraction, Fraction, Factors]:
    """The size and the zero of one of pint's own names, and its powers of the base units."""
    if name.isdecimal():
        return Fraction(name), Fraction(0), ()
    if _registry().parse_unit_name(name)[0][1] in _LOGARITHMIC:
        return Fraction(1), Fraction(0), ((name, 1),)
    unit = f"{name} * turn" if name.endswith("hertz") else name
    zero, one = (_registry().Quantity(Fraction(x), unit).to_root_units() for x in (0, 1))
    return Fraction(one.magnitude - zero.magnitude), Fraction(zero.magnitude), tuple(one.unit_items())


def _words(text: str, greedy: bool) -> tuple[_Word, ...]:
    """With `greedy`, all that follows a slash is below it, as in J/kg K. Empty if it is past a limit."""
    text = unicodedata.normalize("NFKC", text[:200].replace("º", "°")).replace("−", "-")
    for pattern, meaning in _phrases():
        text = pattern.sub(meaning, text)
    words: list[_Word] = []
    # For each open bracket, where its words start and the sign that they take.
    groups, sign = [(0, 1)], 1
    # Where the bracket starts that has just been closed.
    closed: int | None = None
    tokens = r"(?:[^\W\d]|[°%‰])+|\^? ?[({]-?\d[)}]|-?\d+|[/()]"
    for token in re.findall(tokens, re.sub(r"^(\(?)1 ?(?=/)", r"\1", text)):
        power = re.search(r"-?\d+", token)
        if token == "/":
            sign = -1
        elif token == "(":
            groups.append((len(words), groups[-1][1] * sign))
            sign = 1
        elif token == ")":
            closed = groups.pop()[0] if len(groups) > 1 else closed
        elif token in ("100", "1000"):  # As in L/100 km, where the next word is below the slash too.
            words.append(_Word(token, groups[-1][1] * sign))
        elif power and closed is not None:
            words[closed:] = [word._replace(outer=word.outer * int(power[0])) for word in words[closed:]]
        elif power:
            words[-1:] = [word._replace(own=word.own * int(power[0])) for word in words[-1:]]
        else:
            words.append(_Word(token, groups[-1][1] * sign))
            sign, closed = sign if greedy else 1, None
    within = len(words) <= MAX_FACTORS and all(abs(word.outer * word.own) < 10 for word in words)
    return tuple(words) if within else ()


@cache
def _phrases() -> list[tuple[re.Pattern[str], str]]:
    """The catalogue's words for what pint spells otherwise, in every language."""
    return [
        (re.compile("|".join(dict.fromkeys(words[code] for code in LANGUAGES)), re.IGNORECASE), meaning)
        for meaning, words in section("units").items()
    ]


@lru_cache(maxsize=4096)
def _name(word: str) -> str | None:
    if word.isdecimal():
        return word
    word = {"%": "percent", "‰": "permille", "°": "degree", "°K": "K"}.get(word, word)
    for prefix, name, _ in _registry().parse_unit_name(word):
        # A prefix on °C, say.
        with suppress(TypeError, ValueError, AttributeError):
            _worth(prefix + name)
            return str(prefix + name)
    return None


def _dimension(measure: _Measure) -> Text:
    def side(sign: int) -> list[Text]:
        powers = [(base, n * sign) for base, n in measure.dimension if n * sign > 0]
        names = [(section("kinds").get(f"of_{base}", Text.untranslated(base)), n) for base, n in powers]
        return [Text({code: name[code] + (f"^{n}" * (n != 1)) for code in LANGUAGES}) for name, n in names]

    def write(code: str) -> str:
        above = " × ".join(name[code] for name in side(1)) or "1"
        return " / ".join([above, *(name[code] for name in side(-1))])

    return Text.each(write) if measure.dimension else say("kinds.of_nothing")
