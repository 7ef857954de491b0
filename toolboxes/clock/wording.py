"""Clock results as a sentence for the listener (`say_`) and in a few tokens for the model."""

from datetime import date, time
from typing import Any

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech import dates
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.clock.zones import is_here


def say_now(arguments: Arguments, result: Any, lang: str) -> str:
    place = arguments.get("timezone")
    name = "clock_now" if is_here(place) else "clock_now_in"
    return phrase(lang, name, place=_place(place), **_parts(result, lang))


def say_shifted(arguments: Arguments, result: Any, lang: str) -> str:
    if "time" not in result:
        name = "clock_date_past" if result["days_from_today"] < 0 else "clock_date"
    else:
        name = "clock_date_time" if result["days_from_today"] else "clock_time"
    return phrase(lang, name, **_parts(result, lang))


def say_span(arguments: Arguments, result: Any, lang: str) -> str:
    days, parts = result["days"], _parts(result, lang)
    count = phrase(lang, "clock_one_day" if abs(days) == 1 else "clock_days", count=abs(days))
    if "start" in result:
        first, last = sorted(date.fromisoformat(result[key]) for key in ("start", "date"))
        start, end = dates.say_date(first, lang), dates.say_date(last, lang)
        return phrase(lang, "clock_between", start=start, end=end, days=count)
    name = "clock_until" if days > 0 else "clock_since" if days else "clock_today"
    return phrase(lang, name, days=count, **parts)


def say_converted(arguments: Arguments, result: Any, lang: str) -> str:
    parts = _parts(result, lang)
    if result["days_later"]:
        name = "clock_next_day" if result["days_later"] > 0 else "clock_day_before"
        parts["time"] = phrase(lang, name, **parts)
    place = arguments["to_zone"]
    name = "clock_time" if is_here(place) else "clock_time_in"
    return phrase(lang, name, place=_place(place), **parts)


def brief_moment(result: Any) -> str:
    day = dates.say_date(date.fromisoformat(result["date"]), "en")
    return f"{result['weekday']}, {day} {result.get('time', '')[:5]}".strip()


def brief_span(result: Any) -> str:
    return f"{result['days']} days, {brief_moment(result)}"


def _parts(result: Any, lang: str) -> dict[str, str]:
    day = date.fromisoformat(result["date"])
    parts = {"date": dates.say_date(day, lang), "weekday": dates.say_weekday(day, lang)}
    if "time" in result:
        parts["time"] = dates.say_time(time.fromisoformat(result["time"]), lang)
    return parts


def _place(name: str | None) -> str:
    place = (name or "").rpartition("/")[2].replace("_", " ").strip()
    return place.title() if place.islower() else place
