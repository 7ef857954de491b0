"""Recognise units by the names people use, and convert between them with pint."""

import difflib
import math
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.vocabulary import keys_by_word, region
from ovos_skill_agent.speech.words import fold

MAX_NAME_CHARS = 60
PER = r"/|[ _](?:per|pro|por|par|an?)[ _]"

_DEFINITIONS = [
    # pint's year has 365.25 days, which is not what people count with.
    "common_month = common_year / 12",
    "common_decade = 10 * common_year",
    "common_century = 100 * common_year",
    "miles_per_gallon = mile / gallon",
    "liters_per_100_km = liter / (100 * kilometer)",
    "miles_per_imperial_gallon = mile / imperial_gallon",
    "metric_pound = 500 * gram",
    "metric_cup = 250 * milliliter",
    "metric_teaspoon = 5 * milliliter",
    "metric_tablespoon = 15 * milliliter",
    "australian_tablespoon = 20 * milliliter",
]
SAID_AS = {
    "metric_teaspoon": "teaspoon",
    "metric_tablespoon": "tablespoon",
    "australian_tablespoon": "tablespoon",
}
"""Units that have no name of their own in units.list."""
_METRIC_SPOONS = {"teaspoon": "metric_teaspoon", "tablespoon": "metric_tablespoon"}
_IMPERIAL = {
    **{name: f"imperial_{name}" for name in ("pint", "quart", "gallon", "fluid_ounce")},
    **_METRIC_SPOONS,
    "miles_per_gallon": "miles_per_imperial_gallon",
    "cup": "metric_cup",
    "ton": "metric_ton",
}
_BY_REGION = {
    "US": {},
    **dict.fromkeys(("GB", "UK", "IE", "CA", "NZ", "ZA", "IN"), _IMPERIAL),
    "AU": _IMPERIAL | {"tablespoon": "australian_tablespoon"},
}
_ORIGIN = re.compile(r"(?:(us|american|short)|uk|british|english|imperial) (.+)")
_BITS = {"b": "bit", "Kb": "kilobit", "Mb": "megabit", "Gb": "gigabit", "Tb": "terabit"}
_CATEGORIES = {
    "length": "meter",
    "mass": "gram",
    "volume": "liter",
    "time": "second",
    "speed": "meter/second",
    "area": "acre",
    "data": "byte",
    "data rate": "byte/second",
    "temperature": "kelvin",
    "energy": "joule",
    "power": "watt",
    "pressure": "pascal",
    "force": "newton",
    "angle": "radian",
}
_FUEL = {"miles_per_gallon", "miles_per_imperial_gallon", "kilometer/liter", "liters_per_100_km"}
_POWERS = {
    r"(?:square|sq) ?(.+)|(.+?) ?(?:squared|(?:\^|\*\*)?2)": 2,
    r"(?:cubic|cu) ?(.+)|(.+?) ?(?:cubed|(?:\^|\*\*)?3)": 3,
}
_lock = threading.RLock()


@dataclass(frozen=True)
class Conversion:
    value: float
    source: str
    target: str
    """Both as pint and the keys of units.list write them."""
    category: str


def load() -> None:
    with _pint():
        pass


def convert(value: float, from_unit: str, to_unit: str, lang: str) -> Conversion:
    with _pint() as registry:
        source, target = _named(from_unit, lang), _named(to_unit, lang)
        source, target = _in_view_of(source, target), _in_view_of(target, source)
        source, target = (
            _as_meant(source, from_unit, target, lang),
            _as_meant(target, to_unit, source, lang),
        )
        category = _category(source)
        quantity = registry.Quantity(value, source)
        if _root(source) != _root(target):
            if not (source in _FUEL and target in _FUEL and value):
                raise ToolError(_mismatch(from_unit, category, to_unit, _category(target)))
            quantity = 1 / quantity
        result = float(quantity.to(target).magnitude)
    if not math.isfinite(result):
        raise ToolError("the result is too large to work out")
    if category == "temperature":
        result = round(result, 10)  # the offsets leave noise such as 5.68e-14
    return Conversion(float(f"{result:.14g}"), source, target, category)


def known(text: str, lang: str) -> str | None:
    """The key of a name in units.list. Nothing is guessed."""
    names, folded = keys_by_word(lang, "units.list"), fold(text)
    return names.get(folded) or names.get(folded.removesuffix("s") if len(folded) > 3 else "")


def mixes_units(words: Iterable[str], lang: str) -> bool:
    """Whether they name two units of one quantity, as "gallons" and "liters" do."""
    bare = (word.lstrip("0123456789") for word in words)
    named = {unit for word in bare if len(word) > 2 and (unit := known(word, lang))}
    if len(named) < 2:
        return False  # without waiting for pint to load
    with _pint():
        return len(set(map(_category, named))) < len(named)


@contextmanager
def _pint() -> Iterator[Any]:
    """A registry adds to itself as it is used, so one thread has it at a time."""
    with _lock:
        yield _registry()


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry


def _named(text: str, lang: str) -> str:
    name = _find(text.strip(), lang) if len(text) <= MAX_NAME_CHARS else None
    if name is None:
        raise ToolError(
            f"unknown unit {text!r:.60}; use a name such as meter, pound, cup or celsius. "
            "Money cannot be converted"
        )
    return name


def _find(text: str, lang: str) -> str | None:
    folded = fold(re.sub("[°º]", " ", text.replace("℃", "c").replace("℉", "f"))) or (
        "degree" if text else ""
    )
    if text in _BITS or text in ("mW", "Mm"):
        return _BITS.get(text) or _pint_name(text)
    if name := known(folded, lang):
        return name
    if (origin := _ORIGIN.fullmatch(folded)) and (name := known(origin[2], lang)):
        return name if origin[1] else _IMPERIAL.get(name, name)
    parts = re.split(PER, text, flags=re.IGNORECASE)
    if len(parts) == 2:
        above, below = (_find(part.strip(), lang) for part in parts)
        plain = above and below and "/" not in above + below and "degree_" not in above + below
        return f"{above}/{below}" if plain else None
    for pattern, power in _POWERS.items():
        if found := re.fullmatch(pattern, folded):
            base = known(found[1] or found[2], lang)
            if base and _category(base) == "length":
                return f"{base}**{power}"
    return _pint_name(text) or _pint_name(folded.replace(" ", "_")) or _misspelt(folded, lang)


def _pint_name(text: str) -> str | None:
    # Only a bare name goes to pint, whose parser would work out any power that it is given.
    if not re.fullmatch(r"[^\W\d]\w*", text):
        return None
    try:
        name = str(_registry().get_name(text))
        return name if name and _registry().Quantity(1, name)._is_multiplicative else None
    except (AttributeError, TypeError, ValueError):
        return None


def _misspelt(folded: str, lang: str) -> str | None:
    names = keys_by_word(lang, "units.list")
    candidates = [word for word in names if word[:1] == folded[:1] and len(folded) > 4]
    close = difflib.get_close_matches(folded, candidates, n=1, cutoff=0.82)
    return names[close[0]] if close else None


def _as_meant(unit: str, name: str, other: str, lang: str) -> str:
    """What a plain "pint" or "Pfund" is where the asker lives."""
    if (
        unit == "metric_pound"
        and " " not in fold(name)
        and other not in (unit, "gram", "hectogram")
    ):
        return "pound"  # 500 grams only in the kitchen
    if origin := _ORIGIN.fullmatch(fold(name)):
        return unit if origin[1] else _IMPERIAL.get(unit, unit)
    country = region(lang) or ("US" if lang.lower() == "en" else "")
    return _BY_REGION.get(country, _METRIC_SPOONS).get(unit, unit)


def _in_view_of(unit: str, other: str) -> str:
    """Ounces and degrees mean different things, and the other unit tells which."""
    if unit == "ounce" and _category(other) == "volume":
        return "fluid_ounce"
    if unit == "degree" and _category(other) == "temperature":
        return "degree_Fahrenheit" if other == "degree_Celsius" else "degree_Celsius"
    return unit


def _root(unit: str) -> Any:
    """Finer than pint's dimensions, in which bytes and angles are the same."""
    return _registry().get_root_units(unit)[1]


def _category(unit: str) -> str:
    if unit in _FUEL:
        return "fuel use"
    root = _root(unit)
    return next((name for name, sample in _CATEGORIES.items() if _root(sample) == root), "other")


def _mismatch(from_unit: str, source: str, to_unit: str, target: str) -> str:
    problem = f"cannot convert {from_unit} ({source}) to {to_unit} ({target})"
    if {source, target} == {"mass", "volume"}:
        return f"{problem}: that depends on the substance's density. A liter of water weighs 1 kg"
    return f"{problem}: they measure different things"
