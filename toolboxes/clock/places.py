"""The time zone of a city, a state or a country, by the names that people use."""

import difflib
import re
import zoneinfo
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.settings.country import tz_rows
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.vocabulary import keys_by_word, languages, region, table
from ovos_skill_agent.speech.words import fold

_MAX_NAME_CHARS = 80
_AROUND_A_NAME = re.compile(
    r"^(?:in |the |downtown )+"
    r"|(?: (?:standard |daylight )?time| (?:in|en|em|au|aux|no|na)(?: the)?)$"
)


@dataclass(frozen=True)
class _Area:
    zones: tuple[str, ...]
    usual: str
    """Empty where it is too wide for one time."""


def zone_of(place: str, lang: str) -> str:
    """An IANA name. A town that is not known has the time of its state or country."""
    whole = fold(qualified(place[:_MAX_NAME_CHARS].strip(), lang))
    # Models invent names such as Asia/Mumbai.
    names = [_bare(whole), _bare(whole.rpartition("/")[2])]
    attempts = (_named(name, lang) for name in names)
    zone = next((found for found in attempts if found is not None), None)
    if zone is None:
        zone = _within_area(names[1], lang)
    if zone is None and len(names[1]) > 5:
        known = _cities() | dict(keys_by_word(lang, "places.list"))
        close = difflib.get_close_matches(names[1], [*known, *_areas()], 1, 0.88)
        zone = _named(close[0], lang) if close else None
    if zone:
        return zone
    problem = "is not a place that I know" if zone is None else "has several time zones"
    raise ToolError(
        f"{place!r:.80} {problem}; give a large city, add its state or country, "
        "or give a zone such as Europe/Paris"
    )


def qualified(place: str, lang: str) -> str:
    """With the state or country that is assumed, if several places have this name."""
    tables = (table(each, "namesakes.list") for each in (DEFAULT_FOLDER, lang))
    rows = {fold(name): row for each in tables for name, row in each.items()}
    if not (row := rows.get(fold(place))):
        return place
    local = dict(choice.split(" ", 1) for choice in row[1:])
    return f"{place}, {local.get(region(lang), row[0])}"


@cache
def zone_names() -> frozenset[str]:
    return frozenset(zoneinfo.available_timezones())


def _bare(name: str) -> str:
    return _AROUND_A_NAME.sub("", name.strip(" ,"))


def _named(name: str, lang: str) -> str | None:
    if zone := keys_by_word(lang, "places.list").get(name):
        return zone
    areas = _areas().get(name, []) if len(name) > 2 or name == "us" else []
    return areas[0].usual if areas else _cities().get(name)


def _within_area(name: str, lang: str) -> str | None:
    """`portland, maine`, with or without the comma: the longest ending that names an area."""
    for gap in re.finditer(r",? |,", name):
        town, ending = _bare(name[: gap.start()]), _bare(name[gap.end() :])
        if not (areas := _areas_named(ending, lang)) or town in ("new", "nueva", "nova"):
            continue
        own = _named(town, lang) or _within_area(town, lang)
        if any(own in area.zones for area in areas):
            return own
        return areas[0].usual
    return _named(name.partition(",")[0], lang)  # "Munich, Bavaria"


def _areas_named(name: str, lang: str) -> list[_Area]:
    if areas := _areas().get(name):
        return areas
    if zone := keys_by_word(lang, "places.list").get(name):
        country = next((zones for zones in _countries().values() if zone in zones), ())
        return [_Area((zone, *country), zone)]
    return []


@cache
def _cities() -> dict[str, str]:
    """Where a zone has two names, the one that the table of countries uses wins."""
    current = [zone for zones in _countries().values() for zone in zones]
    names = [*sorted(zone_names()), *current]
    cities = {fold(name.rpartition("/")[2]): name for name in names if not name.startswith("Etc/")}
    return cities | {fold(name): name for name in names}


@cache
def _areas() -> dict[str, list[_Area]]:
    """By folded name or code. Of two with one name, such as Georgia, the state comes first."""
    areas = defaultdict(list)
    for lang in languages():
        for key, names in table(lang, "regions.list").items():
            zones = key.split()
            area = _country(key) if len(key) == 2 else _Area(tuple(zones), zones[0].strip("?"))
            for name in names:
                areas[fold(name)].append(area)
    for code, country in tz_rows("iso3166.tab"):
        if code in _countries():
            for name in (code, country.partition(" (")[0].replace("&", "and")):
                areas[fold(name)].append(_country(code))
    return dict(areas)


def _country(code: str) -> _Area:
    zones = _countries().get(code, ())
    offsets = {datetime(2025, 1, 1, tzinfo=zoneinfo.ZoneInfo(zone)).utcoffset() for zone in zones}
    # The table puts the mainland first, so one outlying island does not matter.
    return _Area(zones, zones[0] if 0 < len(offsets) <= 2 else "")


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    zones = defaultdict(list)
    for code, _, name, *_ in tz_rows("zone.tab"):
        if name in zone_names():
            zones[code].append(name)
    return {code: tuple(names) for code, names in zones.items()}
