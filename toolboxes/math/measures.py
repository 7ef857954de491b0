"""Amounts in two units, such as 5 foot 10: as what is converted, or as what is asked for."""

import re
from dataclasses import dataclass

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.math import units
from ovos_skill_agent.toolboxes.math.expression import Real, tidy
from ovos_skill_agent.toolboxes.math.spoken import and_words

Measure = tuple[Real, str]
"""A number and a key of units.list."""

SMALLER = {
    "foot": "inch",
    "stone": "pound",
    "pound": "ounce",
    "meter": "centimeter",
    "hour": "minute",
    "minute": "second",
}
"""The unit that goes unsaid in "5 foot 10"."""


@dataclass(frozen=True)
class Restated:
    given: list[Measure]
    wanted: list[Measure]
    value: Real
    unit: str
    """All of it as one number, in the larger of the wanted units."""
    category: str
    in_two_units: bool
    rounded: bool
    """`wanted` is not quite the whole."""


def restate(value: float, from_unit: str, to_unit: str, lang: str) -> Restated:
    """`from_unit` may go on, as in `feet 10 inches`; `to_unit` may be `feet and inches`."""
    large, small = _two_units(to_unit, lang)
    amounts = _amounts(value, from_unit, lang)
    done = [units.convert(number, unit, large, lang) for number, unit in amounts]
    given = [(number, one.source) for (number, _), one in zip(amounts, done, strict=True)]
    total = tidy(sum(one.value for one in done))
    unit, category = done[0].target, done[0].category
    splits = bool(small) and category != "temperature" and total > 0
    wanted, rounded = _split(total, large, small, lang) if splits else ([(total, unit)], False)
    return Restated(given, wanted, total, unit, category, splits, rounded)


def _amounts(value: float, unit: str, lang: str) -> list[tuple[float, str]]:
    joiner = and_words(lang)
    pattern = rf"(\D+?),?(?: {joiner})? (\d+(?:\.\d+)?) ?(\D*)"
    found = len(unit) <= units.MAX_NAME_CHARS and re.fullmatch(pattern, unit.strip())
    if found and (first := units.known(found[1], lang)) and not units.known(unit, lang):
        rest = found[3] or SMALLER.get(first, "")
        if rest and value >= 0:
            return [(value, found[1]), (tidy(float(found[2])), rest)]
    if _two_units(unit, lang)[1]:
        # No example, since a small model would copy its numbers.
        raise ToolError("give both numbers: the first as value, the second between the two units")
    return [(value, unit)]


def _two_units(text: str, lang: str) -> tuple[str, str]:
    joiner = and_words(lang)
    names = re.split(rf" {joiner} | ?[&+,] ?| ", text[: units.MAX_NAME_CHARS].strip())
    if len(names) != 2 or units.known(text, lang):
        return text, ""
    first, second = names
    try:
        ratio = units.convert(1, first, second, lang).value
    except ToolError:
        return text, ""  # one unit, such as watt hours
    if not all(units.known(name, lang) for name in names):
        return text, ""
    return (first, second) if ratio > 1 else (second, first)


def _split(total: Real, large: str, small: str, lang: str) -> tuple[list[Measure], bool]:
    one = units.convert(1, large, small, lang)
    in_small = tidy(total * one.value)
    # Rounded first, so that 5 feet 11.99 inches becomes 6 feet.
    whole, rest = divmod(round(in_small, 1), one.value)
    if not whole:
        return [(in_small, one.target)], False
    parts = [(tidy(whole), one.source), (tidy(round(rest, 1)), one.target)]
    return [part for part in parts if part[0]], abs(round(in_small, 1) - in_small) > 1e-9
