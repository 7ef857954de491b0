"""Time zones: the device's own, and others by IANA name, city, country or offset."""

import os
import re
import zoneinfo
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.clock.places import zone_names, zone_of

_HERE = {"", "local", "here", "local time", "current", "default", "device", "none"}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)


def device_zone() -> tzinfo:
    """Looked up each time, since the owner or a location plugin may change it."""
    for name in (_ovos_zone_name(), os.environ.get("TZ", "").lstrip(":"), _system_zone_name()):
        if name in zone_names():
            return zoneinfo.ZoneInfo(name)
    return datetime.now().astimezone().tzinfo or UTC


def is_here(place: str | None) -> bool:
    return fold(place or "") in _HERE


def find_zone(place: str, lang: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(place.strip()):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-shift if offset[1] == "-" else shift)
    return zoneinfo.ZoneInfo(zone_of(place, lang))


def _ovos_zone_name() -> str:
    """OVOS's stock configuration lies in Kansas, which counts only if somebody chose it too."""
    from ovos_config import Configuration, LocalConf

    code = _zone_code(Configuration())
    layers = [getattr(Configuration, name, {}) for name in ("system", "assistant", "remote")]
    chosen = any(map(_zone_code, [*layers, *Configuration.xdg_configs]))
    # Read anew, since merging writes the other layers into Configuration.default.
    return code if chosen or code != _zone_code(LocalConf(Configuration.default.path)) else ""


def _zone_code(config: Any) -> str:
    try:
        return str(config["location"]["timezone"]["code"])
    except (KeyError, TypeError):
        return ""


def _system_zone_name() -> str:
    return str(Path("/etc/localtime").resolve()).rpartition("zoneinfo/")[2]
