"""Where the device stands, for the times of the sun."""

from typing import Any

from ovos_skill_agent.understanding.times.sun import Position


def device_place() -> Position | None:
    """OVOS's stock configuration lies in Kansas, which is no answer."""
    from ovos_config import Configuration, LocalConf

    # Read anew, since merging writes the other layers into Configuration.default.
    place = _place(Configuration())
    return None if place == _place(LocalConf(Configuration.default.path)) else place


def _place(config: Any) -> Position | None:
    try:
        given = config["location"]["coordinate"]
        latitude, longitude = float(given["latitude"]), float(given["longitude"])
    except (KeyError, TypeError, ValueError):
        return None
    is_sound = abs(latitude) <= 90 and abs(longitude) <= 180 and bool(latitude or longitude)
    return (latitude, longitude) if is_sound else None
