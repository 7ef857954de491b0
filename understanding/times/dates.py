"""What the pieces mean that name a day or a period: "on Friday", "March 3", "next week"."""

import re
from dataclasses import replace
from datetime import date, datetime

from ovos_skill_agent.speech.vocabulary import region
from ovos_skill_agent.understanding.times.days import LAST
from ovos_skill_agent.understanding.times.length import Length
from ovos_skill_agent.understanding.times.place import (
    ROLES,
    Doubt,
    Place,
    TimePiece,
)
from ovos_skill_agent.understanding.times.when import When


def _named(place: Place) -> When:
    which, _, sure = place.value("which", "which_after").partition(" ")
    return When(
        weekday=place.number("weekday", "short_weekday", "abbreviated"),
        month=place.number("month"),
        year=place.number("year"),
        which=int(which) if which else None,
        is_sure=bool(sure),
        period=place.value("period"),
        shift=Length(days=place.number("week_on") or 0),
    )


def weekday(place: Place) -> TimePiece | None:
    is_short = place.has("short_weekday", "abbreviated")
    if (
        place.has("the")
        and not place.has("which", "week_on")
        and not place.precedes("before", "after", "of")
    ):
        return None
    return None if is_short and not place.stands_free else TimePiece(_named(place), Doubt(is_short))


def full_date(place: Place) -> TimePiece | None:
    when, doubt = _named(place), Doubt.NONE
    day = place.number("nth", "cardinal", "first")
    digits = place.value("iso", "digits", "few_digits")
    if months := place.values("nth", "cardinal")[1:]:  # "am siebten vierten", "el 7 del 4"
        is_led = place.has("day_word") or place.value("on") == "number"
        is_ordinal = place.has("nth", "suffix") and place.has("on", "weekday")
        if not (is_led or is_ordinal) or not place.stands_free or _is_month_first(place.line.lang):
            return None
        when = replace(when, month=int(months[0]))
    try:
        if ":" in digits:
            moment = datetime.fromisoformat(digits.upper()).replace(microsecond=0)
            return TimePiece(when.joined(When.of(moment)))
        if digits:
            if place.has("few_digits") and not place.has("on", "suffix", "weekday", "until"):
                return None
            year, month, day = _digits(digits, place.line.lang)
            when = replace(when, year=year, month=month)
            doubt = Doubt(not year and not (place.has("suffix") and place.has("on")))
        date(when.year or 2000, when.month or 1, day or 1)
    except ValueError:
        return None if place.has("few_digits") else TimePiece(None)
    return TimePiece(when.joined(When(day=day)), doubt)


def _digits(said: str, lang: str) -> tuple[int | None, int, int]:
    first, second, *rest = re.split("[-./]", said)
    if len(first) == 4:
        return int(first), int(second), int(rest[0])
    day, month, year = int(first), int(second), int(rest[0]) if rest else None
    month_first = _is_month_first(lang) or (not rest and "-" in said)
    if month > 12 or (month_first and day <= 12):
        day, month = month, day
    if year is not None and len(rest[0]) == 2:
        year += 2000 if year < 50 else 1900
    if not day or not month:
        raise ValueError
    return year, month, day


def _is_month_first(lang: str) -> bool:
    return region(lang) == "US" or lang == "en"


def day_of_month(place: Place) -> TimePiece | None:
    is_ordinal, is_led = place.has("nth", "suffix"), place.has("on", *ROLES)
    is_named = place.has("weekday", "short_weekday", "abbreviated", "day_word")
    is_numbered = place.value("on") == "number" or place.has("day_word")
    is_of = place.precedes("of") or (place.earlier and place.earlier.is_period)
    if not (is_named or (is_ordinal and (is_led or is_of or place.has("suffix"))) or is_numbered):
        return None
    if not (place.stands_free or (is_led and place.line.is_edge(place.start - 1))):
        return None
    if place.has("which") and not is_named or place.has("first") and not place.has("day_word"):
        return None
    when = _named(place).joined(When(day=place.number("nth", "cardinal", "first")))
    return TimePiece(when, Doubt.NONE if is_named else Doubt.ALONE)


def in_month(place: Place) -> TimePiece | None:
    """The last day of a month or a year, or a month's first, second or last Monday."""
    when, line = _named(place), place.line
    has_which = line.at(line.past(place.end, "of", "in_period"), "which", "this_period")
    if not (when.month or when.period or has_which):
        return None
    if when.period and not place.precedes("which_after"):
        when = replace(when, which=0, is_sure=False)
    if place.has("end"):
        is_year = when.period == "year"
        return TimePiece(when.joined(When(day=LAST, month=12 if is_year else None)))
    return TimePiece(when.joined(When(nth=place.number("nth", "rank", "cardinal") or LAST)))


def holiday(place: Place) -> TimePiece | None:
    is_led, line = place.has("on", "which", "year", *ROLES) and not place.has("the"), place.line
    is_tied = place.earlier or line.before(place.start, "before", "after")
    if not is_tied and (line.before(place.start, "of") or not (is_led or place.stands_free)):
        return None
    rule, _, part = place.value("holiday").partition(" ")
    if rule.startswith("easter"):
        day = When(easter=int(rule.removeprefix("easter")))
    else:
        month, number, *nth = (int(one) if one != "last" else LAST for one in rule.split("-"))
        day = (
            When(month=month, weekday=number, nth=nth[0]) if nth else When(month=month, day=number)
        )
    is_sure = (is_led and place.stands_free) or place.has("year")
    return TimePiece(_named(place).joined(replace(day, part=part)), Doubt(not is_sure))


def period(place: Place) -> TimePiece | None:
    when = _named(place)
    if place.has("this_period"):
        period, _, which = place.value("this_period").partition(" ")
        step = max(-1, min(int(which or 0), 1))
        when = When(period=period, which=step, shift=Length(days=7 * (int(which or 0) - step)))
    if when.period == "weekend" and when.which == 1 and when.is_sure:
        when = When(period="weekend", which=0)
    is_bare = when.which is None and not (when.month and when.year)
    if is_bare and not (place.has("in_period", "until", "since", "year_word") or place.earlier):
        return None
    if place.value("the") == "only" and when.which and not place.earlier:
        return TimePiece(None)  # "the next week" is not next week
    return TimePiece(when, Doubt(is_bare and not when.month))
