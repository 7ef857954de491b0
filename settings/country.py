"""The country that the device stands in, where its owner has named it or chosen a time zone."""

import zoneinfo
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_CITY = ("location", "city")
_COUNTRY = (*_CITY, "state", "country", "code")
_ZONE = ("location", "timezone", "code")


def device_country() -> str:
    """An ISO code from the owner's own OVOS configuration, or else empty.

    The merged configuration will not do. It always has a location: the one that OVOS or an image
    ships, or one that a plugin guessed from the IP address and wrote into a layer of its own.
    """
    from ovos_config import Configuration, LocalConf

    # Read anew, since merging writes the other layers into Configuration.default.
    shipped, in_force = LocalConf(Configuration.default.path), Configuration()
    named = zoned = ""
    for layer in (Configuration.system, *Configuration.xdg_configs):
        # What was left as it is in a copy of the shipped file says nothing.
        is_copy = _at(layer, _CITY) == _at(shipped, _CITY)
        if not is_copy:
            named = _named(layer) or named
        if _at(layer, _ZONE) and not (is_copy and _at(layer, _ZONE) == _at(shipped, _ZONE)):
            zoned = _zoned(layer)
    named = named if named == _named(in_force) else ""
    zoned = zoned if zoned == _zoned(in_force) else ""
    # Whoever edits a copy may change the city and the zone, and overlook the country.
    return zoned if zoned and named in ("", _named(shipped)) else named


def tz_rows(filename: str) -> list[list[str]]:
    """A table of the tz database: the system's, or in a bare container the tzdata package's."""
    package = find_spec("tzdata")
    bundled = [f"{Path(package.origin).parent}/zoneinfo"] if package and package.origin else []
    paths = (Path(folder, filename) for folder in (*zoneinfo.TZPATH, *bundled))
    text = next((path.read_text("utf-8") for path in paths if path.is_file()), "")
    return [line.split("\t") for line in text.splitlines() if line and not line.startswith("#")]


def _named(config: object) -> str:
    code = _at(config, _COUNTRY)
    return code.upper() if isinstance(code, str) and len(code) == 2 else ""


def _zoned(config: object) -> str:
    return _countries_by_zone().get(str(_at(config, _ZONE)).strip(), "")


@cache
def _countries_by_zone() -> dict[str, str]:
    """With older names such as US/Eastern. One without a slash, such as CET, is of no country."""
    countries = {zone: code for code, _, zone, *_ in tz_rows("zone.tab")}
    links = (row[0].split()[1:3] for row in tz_rows("tzdata.zi") if row[0].startswith("L "))
    return {old: countries.get(new, "") for new, old in links if "/" in old} | countries


def _at(value: Any, keys: tuple[str, ...]) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
