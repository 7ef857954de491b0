"""Arithmetic with units, such as `4 * 9 miles to km`: a sum and a conversion in one step."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.math import units
from ovos_skill_agent.toolboxes.math.expression import CONSTANTS, FUNCTIONS, Number, calculate, tidy

_WORD = r"(?:[^\W\d_]|°)[\w°]*"
_UNIT = rf"{_WORD}(?:[ /]{_WORD})*+(?:\^[23])?"
_CONVERSION = re.compile(
    rf"(?P<source>.+) (?:to|into|in|as) (?P<target>{_UNIT}) ?(?P<rest>[-+*/].*)?", re.I
)
_QUANTITY = re.compile(rf"(?P<number>\d[\d,]*\.?\d*+(?:e-?\d+)?+|\)) ?(?P<unit>{_UNIT})")
_ARITHMETIC = {
    "of", "off", "x", "times", "plus", "minus", "over", "divided", "multiplied", "percent", "to",
    "squared", "cubed", "modulo", "thousand", "million", "billion", *FUNCTIONS, *CONSTANTS,
} - {"min"}  # fmt: skip
_SIDE_BY_SIDE = re.compile(rf"(\d[\d.]*+ ?{_WORD}) (\d[\d.]*+ ?{_WORD})")
_LONGEST = 500


@dataclass(frozen=True)
class Quantity:
    value: Number
    unit: str
    """As pint and the keys of units.list write it. Empty if it is not known."""


def calculate_with_units(text: str, lang: str) -> Quantity | None:
    """None for an expression that has no words after its numbers."""
    text = " ".join(text.split()).partition(" = ")[0]
    if len(text) > _LONGEST:
        return None
    match = _CONVERSION.fullmatch(text)
    source = _tidied(match["source"] if match else text)
    named = list(dict.fromkeys(filter(None, map(_unit_of, _QUANTITY.finditer(source)))))
    if not named:
        if match:
            raise ToolError(f"name the unit to convert from, as in: 5 feet to {match['target']}")
        return None
    _check_neighbours(source, bool(match), lang)
    if match:
        quantity = _in_unit(source, named, match["target"], lang)
        return Quantity(calculate(f"({quantity.value!r}){match['rest'] or ''}"), quantity.unit)
    if len(named) > 1 and all(_converts(unit, named[-1], lang) for unit in named):
        quantity = _in_unit(source, named, named[-1], lang)
        return Quantity(quantity.value, "" if re.search(r"[*/]", source) else quantity.unit)
    if any(len(unit) < 2 for unit in named):
        return None  # more likely an unknown, as in 2y, than a label
    return Quantity(calculate(_without_units(source, lambda number, unit: number)), "")


def _check_neighbours(source: str, converting: bool, lang: str) -> None:
    """Refuse what would come out wrong once the units are dropped."""
    for left, right in pairwise(_QUANTITY.finditer(source)):
        one, other = _unit_of(left), _unit_of(right)
        sign = source[left.start("unit") + len(one) : right.start()].strip(" ()")
        if not (_converts(one, one, lang) and _converts(other, other, lang)):
            continue
        if sign in ("+", "-", "plus", "minus"):
            units.convert(1, one, other, lang)
        elif (
            sign in ("*", "x", "×", "times", "/")
            and _converts(one, other, lang)
            and (converting or (sign != "/" and one != other))
        ):
            raise ToolError("convert each measure first, then multiply or divide plain numbers")


def _in_unit(source: str, named: list[str], target: str, lang: str) -> Quantity:
    fitting = [unit for unit in named if _converts(unit, target, lang)]

    def converted(number: str, unit: str) -> str:
        if unit not in fitting:
            return number
        return f"({units.convert(calculate(number), unit, target, lang).value!r})"

    if len(fitting) > 1:
        done = units.convert(calculate(_without_units(source, converted)), target, target, lang)
    else:
        value = calculate(_without_units(source, lambda number, unit: number))
        done = units.convert(value, (fitting or named)[0], target, lang)
    return Quantity(tidy(done.value), done.target)


def _tidied(text: str) -> str:
    """`2 million meters` gets its number in one piece, and `5 feet 3 inches` its plus."""
    text = re.sub(r"([\d.]+ (?:thousand|million|billion))\b", r"(\1)", text)
    return _SIDE_BY_SIDE.sub(
        lambda match: (
            f"({match[1]} + {match[2]})"
            if _ARITHMETIC.isdisjoint(match[0].lower().split())
            else match[0]
        ),
        text,
    )


def _without_units(text: str, write: Callable[[str, str], str]) -> str:
    """A word that is not the unit in question only labels a count, as in `4 miles * 9 days`."""

    def one(match: re.Match[str]) -> str:
        unit = _unit_of(match)
        return f"{write(match['number'], unit)} {match['unit'][len(unit) :]}"

    return _QUANTITY.sub(one, text)


def _unit_of(match: re.Match[str]) -> str:
    words = re.sub(r"(?i)per cent\b", "percent", match["unit"]).split(" ")
    return " ".join(takewhile(lambda word: word.lower() not in _ARITHMETIC, words))


def _converts(unit: str, target: str, lang: str) -> bool:
    try:
        units.convert(1, unit, target, lang)
    except ToolError:
        return False
    return True
