"""What a time of day means, and whether its number is one at all."""

import re
from datetime import time

from ovos_skill_agent.understanding.times.length import Length
from ovos_skill_agent.understanding.times.place import (
    AT,
    ROLES,
    Doubt,
    Place,
    TimePiece,
)
from ovos_skill_agent.understanding.times.when import When


def clock(place: Place) -> TimePiece | None:
    if (doubt := _clock_doubt(place)) is None:
        return None
    said = place.value("hhmm", "dotted", "packed", "hour") or "1"
    digits = [said[:-2], said[-2:]] if place.has("packed") else re.split("[:.]", said)
    hour, minute, second = map(int, [*digits, 0, 0][:3])
    exact, part = hour > 12 or said[0] == "0" or place.has("military"), "night" * (hour == 24)
    if place.has("noon", "midnight"):
        hour, exact, part = (12, True, "") if place.has("noon") else (0, True, "night")
    if meridiem := place.value("meridiem"):
        if not 1 <= hour <= 12 and (hour % 24 > 12) != (meridiem == "pm"):
            return TimePiece(None)
        hour, exact = hour % 12 + 12 * (meridiem == "pm"), True
    when = When(clock=time(hour % 24, minute, second), exact=exact, part=part)
    minutes = place.number("minute") or 15 * place.has("quarter") + 30 * place.has("half")
    minutes = minutes or place.has("minutes") * place.has("a")
    minutes *= -1 if place.has("to", "minus") else 1
    minutes += 30 * place.has("half_after") - 30 * place.has("half_before")
    minutes -= place.number("quarter_before") or 0
    return TimePiece(when.moved(Length(seconds=60 * minutes)) if minutes else when, doubt)


def _clock_doubt(place: Place) -> Doubt | None:
    """None where the number is no time of day at all."""
    has, line, minute = place.has, place.line, place.value("minute")
    is_led = has("at", "at_hour", "until", "by") or (has("at_last") and place.stands_free)
    is_led = is_led or bool(place.earlier and place.earlier.shift.seconds)
    is_named, in_part = has("noon", "midnight"), place.precedes("part")
    if has("minute", "minutes", "quarter", "half") and not has("plus", "minus", "past", "to"):
        if not minute or not (has("oclock", "hours") or is_named or len(minute) == 2):
            return None
    elif has("to", "past") and minute and not has("minutes"):
        # "Ten to six" is also a range and a change of setting.
        is_range = any(line.at(one.start, "through") for one in place.fit if one.name == "to")
        is_led = is_led or bool(place.earlier and not is_range)
        is_round = int(minute) in range(5, 31, 5)
        if not is_round or has("since") or not (is_led or is_named):
            return None
    if has("to", "past") and (place.number("hour") or 0) > 12 and not has("oclock", "hours"):
        return None
    hour = place.number("hour") or 0
    if has("military") and not (has(*AT) and (has("packed", "hhmm") or hour > 12)):
        return None
    is_amount = not has(*AT, *ROLES) or (has("for") and has("hours"))
    if is_amount and place.value("dotted").endswith(".25"):
        return None  # as hearing writes "tres y cuarto"
    if has("noon") and not has(*AT) and place.earlier and place.precedes("at"):
        return None  # "morgen Mittag um eins"
    if has("hours", "near") and line.before(place.start, "it_is") and place.stands_free:
        return Doubt.NONE
    if is_named or has("hhmm", "oclock", "meridiem", "military", "sharp", "past"):
        return Doubt.NONE
    if has("hours"):
        # "2 heures" is a length too, and "2h" is written for the clock.
        is_glued = any(line.is_glued(mark.start) for mark in place.fit if mark.name == "hours")
        if has(*AT, "until", "by") or in_part or has("dotted") or 12 < hour < 24:
            return Doubt.NONE
        if is_glued and not has("for"):
            return Doubt.ALONE
        has_day = place.earlier or place.precedes("days", "on", "weekday")
        return Doubt.ALONE if has_day and hour > 4 else None
    if has("packed") and place.value("packed")[0] != "0" and int(place.value("packed")) < 600:
        return None
    if has("one_oclock") and not (place.stands_free and has(*AT)):
        return None
    if has("at_hour") or (has(*AT, *ROLES) and (in_part or has("quarter", "half"))):
        return Doubt.NONE
    if is_led:
        return Doubt.APART if hour > 12 or has("packed") else Doubt.ALONE
    if has("to") and has("minutes"):
        return Doubt.ALONE
    return Doubt.APART if in_part and hour <= 12 else None
