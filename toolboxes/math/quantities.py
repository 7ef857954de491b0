"""Arithmetic with units, such as `4 * 9 miles to km`: a sum and a conversion in one step."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise, takewhile

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.math import units
from ovos_skill_agent.toolboxes.math.expression import CONSTANTS, FUNCTIONS, Real, calculate
from ovos_skill_agent.toolboxes.math.measures import SMALLER, Measure, Restated, restate
from ovos_skill_agent.toolboxes.math.spoken import and_words, any_of

_WORD = r"(?:[^\W\d_]|°)[\w°]*"
_UNIT = rf"{_WORD}(?:[ /]{_WORD})*+(?:\^[23])?"
_QUANTITY = re.compile(rf"(?P<number>\d[\d,]*\.?\d*+(?:e-?\d+)?+|\)) ?(?P<unit>{_UNIT})")
_ARITHMETIC = {
    "of", "off", "x", "times", "plus", "minus", "over", "divided", "multiplied", "percent", "to",
    "squared", "cubed", "modulo", "thousand", "million", "billion", *FUNCTIONS, *CONSTANTS,
} - {"min"}  # fmt: skip
_SIDE_BY_SIDE = re.compile(r"(?<![\d.])(\d[\d.]*+ ?([^\W\d]++)) (\d[\d.]*+) ?([^\W\d]*+)")
_MEASURES = re.compile(rf"\(?[\d.]++ ?{_UNIT}(?: ?\+ ?[\d.]++ ?{_UNIT})*\)?")
SHARE_OF_A_MEASURE = re.compile(rf"(?:\(?\d+/\d+\)?|[\d.]+%)\*[\d.]+ (?P<unit>{_WORD})")
"""Such as `(2/3)*90 grams`, whose result is in the same unit."""
_LONGEST = 500


@dataclass(frozen=True)
class Quantity:
    value: Real
    unit: str
    """As pint and the keys of units.list write it. Empty if it is not known."""
    restated: Restated | None = None
    """Where the value is one amount in another unit."""
    arithmetic: str = ""
    """The bare sum, where its words were only labels."""
    terms: list[Measure] = field(default_factory=list)
    """The amounts that were added, where the sum is no more than that."""


def calculate_with_units(text: str, lang: str) -> Quantity | None:
    """None for an expression that has no words after its numbers."""
    text = " ".join(text.split()).partition(" = ")[0]
    if len(text) > _LONGEST:
        return None
    to = any_of(locale_folder(lang), "conversion_words.list", "to")
    match = re.fullmatch(rf"(?P<source>.+) {to} (?P<target>{_UNIT}) ?(?P<rest>[-+*/].*)?", text)
    source = _tidied(match["source"] if match else text, lang)
    named = list(dict.fromkeys(filter(None, map(_unit_of, _QUANTITY.finditer(source)))))
    if not named:
        if match:
            raise ToolError(f"name the unit to convert from, as in: 5 feet to {match['target']}")
        return None
    _check_neighbours(source, bool(match), lang)
    if match:
        quantity = _in_unit(source, named, match["target"], lang)
        if not match["rest"]:
            return quantity
        return Quantity(calculate(f"({quantity.value!r}){match['rest']}"), quantity.unit)
    if len(named) > 1 and all(
        _is_unit(unit, lang) and _converts(unit, named[-1], lang) for unit in named
    ):
        quantity = _in_unit(source, named, named[-1], lang)
        return Quantity(quantity.value, "") if re.search(r"[*/]", source) else quantity
    if any(len(unit) < 2 for unit in named):
        return None  # more likely an unknown, as in 2y, than a label
    _check_labels(named, lang)
    arithmetic = _without_units(source, lambda number, unit: number)
    return Quantity(calculate(arithmetic), "", arithmetic=arithmetic)


def _is_unit(name: str, lang: str) -> bool:
    return bool(units.known(name, lang)) or (not name.isalpha() and _converts(name, name, lang))


def _check_labels(labels: list[str], lang: str) -> None:
    """A word may be left out only if that is known to leave the number as it is."""
    tables = (table(each, "counted_things.list") for each in (DEFAULT_FOLDER, lang))
    things = {fold(word) for rows in tables for word in rows["things"]}
    rates = (re.split(units.PER, f" {label}") for label in labels)
    labels = [part.strip() for parts in rates for part in parts if part]  # "eggs per box"
    for label in labels:
        if not (set(fold(label).split()) <= things or _is_unit(label, lang)):
            raise ToolError(
                f"unknown word {label!r:.40}; write the sum with numbers and signs only"
            )
    for one, other in combinations(dict.fromkeys(units.known(name, lang) for name in labels), 2):
        if one and other and _converts(one, other, lang):
            raise ToolError("convert each measure first, then calculate with plain numbers")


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
    fitting = [unit for unit in named if _converts(unit, target, lang)] or named[:1]
    _check_labels([unit for unit in named if unit not in fitting], lang)
    base, terms = fitting[-1], []

    def converted(number: str, unit: str) -> str:
        if unit not in fitting or len(fitting) == 1:
            return number
        done = units.convert(calculate(number), unit, base, lang)
        terms.append((calculate(number), done.source))
        return f"({done.value!r})"

    done = restate(calculate(_without_units(source, converted)), base, target, lang)
    if len(terms) == 2 and source[0] == "(" and _MEASURES.fullmatch(source):
        done, terms = replace(done, given=terms), []
    return Quantity(done.value, done.unit, done, terms=terms if _MEASURES.fullmatch(source) else [])


def _tidied(text: str, lang: str) -> str:
    """`5 feet 3 inches`, `5 foot 3` and `5'3"` get their plus."""
    text = re.sub(r"""(?<![\d.])(\d++) ?['′’] ?([\d.]++) ?(?:["″”]|'')?""", r"\1 feet \2 ", text)
    joiner = and_words(lang)
    text = re.sub(rf"(?<=[^\W\d]),? (?:{joiner} )?(?=\d)", " ", text)

    def joined(match: re.Match[str]) -> str:
        first = units.known(match[2], lang)
        second, rest = match[4], ""
        if not units.known(second, lang):
            second, rest = SMALLER.get(first or "", ""), f" {second}"
        return f"({match[1]} + {match[3]} {second}){rest}" if first and second else match[0]

    return _SIDE_BY_SIDE.sub(joined, text).strip()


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
        restate(1, unit, target, lang)
    except ToolError:
        return False
    return True
