"""What a name gives away of the load behind a relay. Names mix languages, so all of them count."""

import re
from functools import cache

from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.home.devices import EntityState


def makes_heat(state: EntityState) -> bool:
    """A "fan heater" and a "heat lamp" count as a fan and a lamp, and are no harmless ones."""
    return _holds(state, "home_style.list", "makes_heat", r"\b(?:{})")


def moves_a_garage_door(state: EntityState) -> bool:
    """As a "garage relay" does, and a "garage freezer" does not."""
    is_a_trigger = _holds(state, "home_style.list", "triggers", r"(?:{})\b")
    return is_a_trigger and _holds(state, "home_words.list", "=garage", r"\b(?:{})")


def is_an_opener(state: EntityState) -> bool:
    """Not the "opener light"."""
    return _holds(state, "home_words.list", "*opener", r"(?:{})[\s\d]*$")


def _holds(state: EntityState, filename: str, row: str, form: str) -> bool:
    name = fold(str(state.attributes.get("friendly_name") or ""))
    return bool(_pattern(filename, row, form).search(name))


@cache
def _pattern(filename: str, row: str, form: str) -> re.Pattern[str]:
    words = (fold(one) for lang in languages() for one in table(lang, filename).get(row, ()))
    return re.compile(form.format("|".join(map(re.escape, words))))
