"""Time zones: the device's own, and others by IANA name, city, country or offset."""

import difflib
import os
import re
import zoneinfo
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.vocabulary import fold, keys_by_word

_HERE = {"", "local", "here", "local time", "current", "default", "device", "none"}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)
_MAX_NAME_CHARS = 80


def device_zone() -> tzinfo:
    """Looked up each time, since the owner or a location plugin may change it."""
    for name in (_ovos_zone_name(), os.environ.get("TZ", "").lstrip(":"), _system_zone_name()):
        if name in _zone_names():
            return zoneinfo.ZoneInfo(name)
    return datetime.now().astimezone().tzinfo or UTC


def is_here(place: str | None) -> bool:
    return fold(place or "") in _HERE


def find_zone(place: str, lang: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(place.strip()):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-shift if offset[1] == "-" else shift)
    known = _places() | dict(keys_by_word(lang, "places.list"))
    whole = fold(place[:_MAX_NAME_CHARS])
    # Models invent names such as Asia/Mumbai, and add countries as in "Lyon, France".
    parts = [whole, whole.rpartition("/")[2], *reversed(whole.split(","))]
    names = [re.sub(r"^the | (?:standard |daylight )?time$", "", part.strip()) for part in parts]
    found = [known[name] for name in names if name in known]
    if not found and len(names[1]) > 5:
        found = [known[name] for name in difflib.get_close_matches(names[1], known, 1, 0.88)]
    if zone := next(filter(None, found), None):
        return zoneinfo.ZoneInfo(zone)
    problem = "has several time zones" if found else "is not a place that I know"
    raise ToolError(f"{place!r:.80} {problem}; give a large city or a zone such as Europe/Paris")


def _ovos_zone_name() -> str:
    """OVOS's stock configuration lies in Kansas, which counts only if somebody chose it too."""
    from ovos_config import Configuration

    code = _zone_code(Configuration())
    layers = [getattr(Configuration, name, {}) for name in ("system", "assistant", "remote")]
    chosen = any(map(_zone_code, [*layers, *Configuration.xdg_configs]))
    return code if chosen or code != _zone_code(Configuration.default) else ""


def _zone_code(config: Any) -> str:
    try:
        return str(config["location"]["timezone"]["code"])
    except (KeyError, TypeError):
        return ""


def _system_zone_name() -> str:
    return str(Path("/etc/localtime").resolve()).rpartition("zoneinfo/")[2]


@cache
def _zone_names() -> frozenset[str]:
    return frozenset(zoneinfo.available_timezones())


@cache
def _places() -> dict[str, str]:
    """Zones by folded name. A country too wide for one time has an empty zone."""
    names = sorted(_zone_names())
    places = {fold(name.rpartition("/")[2]): name for name in names if not name.startswith("Etc/")}
    places |= {fold(name): name for name in names}
    zones = defaultdict(list)
    for code, _, name, *_ in _rows("zone.tab"):
        zones[code].append(name)
    for code, country in _rows("iso3166.tab"):
        listed = [name for name in zones[code] if name in _zone_names()]
        offsets = {datetime(2025, 1, 1, tzinfo=zoneinfo.ZoneInfo(z)).utcoffset() for z in listed}
        if listed:
            # The table puts the mainland first, so one outlying island does not matter.
            plain = country.partition(" (")[0].replace("&", "and")
            places[fold(plain)] = listed[0] if len(offsets) <= 2 else ""
    return places | {"usa": "", "us": "", "america": ""}


def _rows(filename: str) -> list[list[str]]:
    paths = (Path(folder, filename) for folder in zoneinfo.TZPATH)
    text = next((path.read_text("utf-8") for path in paths if path.is_file()), "")
    return [line.split("\t") for line in text.splitlines() if line and not line.startswith("#")]
