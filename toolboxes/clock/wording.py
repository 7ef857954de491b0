"""Clock results as a sentence for the listener (`say_`) and in a few tokens for the model."""

from datetime import date, time, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech import dates
from ovos_skill_agent.speech.numbers import say_measure
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import keys_by_word
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.clock.places import qualified
from ovos_skill_agent.toolboxes.clock.zones import is_here


def say_now(arguments: Arguments, result: Any, lang: str) -> str:
    place = arguments.get("timezone")
    name = "clock_now" if is_here(place) else "clock_now_in"
    return phrase(lang, name, place=_place(place, lang), **_parts(result, lang))


def say_shifted(arguments: Arguments, result: Any, lang: str) -> str:
    if result.get("of_any_day"):
        clock, is_vague = time.fromisoformat(result["time"]), result.get("of_either_half")
        said = dates.say_dial(clock, lang) if is_vague else dates.say_time(clock, lang)
        return phrase(lang, "clock_time", time=said)
    if "time" not in result:
        name = "clock_date_past" if result["days_from_today"] < 0 else "clock_date"
    else:
        name = "clock_date_time" if result["days_from_today"] else "clock_time"
    return phrase(lang, name, **_parts(result, lang))


def say_span(arguments: Arguments, result: Any, lang: str) -> str:
    if "minutes" in result:
        counts = zip(divmod(result["minutes"], 60), ("hour", "minute"), strict=True)
        said = [_count(count, unit, lang) for count, unit in counts if count]
        both = phrase(lang, "clock_span", first=said[0], last=said[1]) if said[1:] else ""
        return phrase(lang, "math_result", value=both or "".join(said) or _count(0, "minute", lang))
    if "years" in result:
        early, late = sorted(result["years"])
        count = _count(late - early, "common_year", lang)
        return phrase(lang, "clock_between", days=count, start=early, end=late)
    days, parts = -result["days"] if result.get("since") else result["days"], _parts(result, lang)
    unit = fold(arguments.get("unit") or "")
    if unit == "weekday":
        return phrase(lang, "clock_weekday_past" if days < 0 else "clock_weekday", **parts)
    end = date.fromisoformat(result["date"])
    first, last = sorted([end - timedelta(days), end])
    count = _length(first, last, keys_by_word(lang, "units.list").get(unit, "day"), lang)
    if "start" in result:
        ends = {"start": dates.say_date(first, lang), "end": dates.say_date(last, lang)}
        return phrase(lang, "clock_between", days=count, **ends)
    name = "clock_until" if days > 0 else "clock_since" if days else "clock_today"
    return phrase(lang, name, days=count, **parts)


def say_converted(arguments: Arguments, result: Any, lang: str) -> str:
    parts = _parts(result, lang)
    if result["days_later"]:
        name = "clock_next_day" if result["days_later"] > 0 else "clock_day_before"
        parts["time"] = phrase(lang, name, **parts)
    place = arguments["to_zone"]
    name = "clock_time" if is_here(place) else "clock_time_in"
    return phrase(lang, name, place=_place(place, lang), **parts)


def brief_moment(result: Any) -> str:
    day = dates.say_date(date.fromisoformat(result["date"]), "en")
    return f"{result['weekday']}, {day} {result.get('time', '')[:5]}".strip()


def brief_span(result: Any) -> str:
    if "minutes" in result:
        return f"{result['minutes']} minutes"
    if "years" in result:
        early, late = sorted(result["years"])
        return f"{late - early} years, {early} to {late}"
    return f"{result['days']} days{' ago' * result.get('since', 0)}, {brief_moment(result)}"


def _length(first: date, last: date, unit: str, lang: str) -> str:
    days, gap = (last - first).days, relativedelta(last, first)
    counts = {
        "week": {"week": days // 7, "day": days % 7},
        "common_month": {"common_month": gap.years * 12 + gap.months, "day": gap.days},
        "common_year": {"common_year": gap.years, "common_month": gap.months, "day": gap.days},
    }.get(unit, {"day": days})
    said = [_count(count, name, lang) for name, count in counts.items() if count]
    if len(said) < 2:
        return "".join(said) or _count(0, "day", lang)
    return phrase(lang, "clock_span", first=", ".join(said[:-1]), last=said[-1])


def _count(count: int, unit: str, lang: str) -> str:
    if unit == "day":
        return phrase(lang, "clock_one_day" if count == 1 else "clock_days", count=count)
    return say_measure(str(count), unit, lang) or ""


def _parts(result: Any, lang: str) -> dict[str, str]:
    day = date.fromisoformat(result["date"])
    parts = {"date": dates.say_date(day, lang), "weekday": dates.say_weekday(day, lang)}
    if "time" in result:
        parts["time"] = dates.say_time(time.fromisoformat(result["time"]), lang)
    return parts


def _place(name: str | None, lang: str) -> str:
    place = (name or "").rpartition("/")[2].replace("_", " ").strip()
    return qualified(place.title() if place.islower() else place, lang)
