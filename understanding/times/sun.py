"""When the sun rises and sets."""

from datetime import date, datetime, tzinfo

Position = tuple[float, float]
"""Latitude and longitude."""
SUN_TIMES = ("dawn", "sunrise", "sunset", "dusk")


def sun_time(name: str, day: date, place: Position, zone: tzinfo | None) -> datetime | None:
    """None on a day without one, as near the poles."""
    from astral import Observer, sun

    try:
        moment: datetime = getattr(sun, name)(Observer(*place), day, tzinfo=zone)
    except ValueError:
        return None
    return moment.replace(second=0, microsecond=0)
