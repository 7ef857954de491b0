"""What a piece of a time means, such as "tomorrow" or "at 7", if its place allows it to be one."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time

from ovos_skill_agent.speech.vocabulary import region
from ovos_skill_agent.understanding.times.days import LAST
from ovos_skill_agent.understanding.times.grammar import Fitter
from ovos_skill_agent.understanding.times.length import DAY, Length
from ovos_skill_agent.understanding.times.marks import Marked
from ovos_skill_agent.understanding.times.place import (
    AT,
    PREPOSITIONS,
    ROLES,
    Doubt,
    Place,
    TimePiece,
    amounts,
)
from ovos_skill_agent.understanding.times.repeats import by_month, by_step, by_weekday, exception
from ovos_skill_agent.understanding.times.when import When

_SMALL_WORDS = {*PREPOSITIONS, "unknown", "opens", "the", "a", "of", "in", "and", "to", "through"}
_SMALL_WORDS |= {"implied_clock", "implied_date", "per", "from", "past", "plus", "habit"}
_SMALL_WORDS |= {"comma", "dot"}
"""Every piece has another among its first words, so most commands are passed over quickly."""


def read_piece(fitter: Fitter, line: Marked, at: int, earlier: When | None) -> TimePiece | None:
    """The longest that begins here. `earlier` is what the pieces just before it say."""
    names = (mark.name for marks in line.marks[at : at + 6] for mark in marks)
    if not earlier and _SMALL_WORDS.issuperset(names):
        return None
    fits = [(form, fit) for form in _READERS for fit in fitter.fits(form, at)]
    for form, fit in sorted(fits, key=lambda pair: -pair[1][-1].end):
        place = Place(line, fit, earlier)
        counts = line.at(place.end - 1, "number", "half", "quarter") and place.precedes(
            "counted", "unit"
        )
        if not counts and (piece := _READERS[form](place)):
            return replace(piece, form=form, fit=fit)
    return None


def _delay(place: Place) -> TimePiece | None:
    length, line = amounts(place), place.line
    if place.has("weeks_on"):  # "lundi en huit" counts from the Monday to come, or today
        if not place.earlier or not length:
            return None
        return TimePiece(When(shift=length, which=None if place.earlier.weekday is None else 0))
    if line.at(place.start, "shifts_next") and line.at(place.start + 2, "hours"):
        return None  # "après 7 heures" may be after seven o'clock
    return (
        TimePiece(When(shift=length * (-1 if place.has("ago", "ago_first") else 1)))
        if length
        else None
    )


def _offset(place: Place) -> TimePiece | None:
    if not (length := amounts(place)):
        return None
    if place.has("in") and (place.line.is_edge(place.end) or place.precedes("unknown", "and")):
        return None  # "schalte in 10 Minuten ab"
    is_weeks = length == Length(days=length.days // 7 * 7) and place.precedes("weekday", "days")
    if not place.has("after", "before") and (place.has("in") or not is_weeks):
        return None
    return TimePiece(When(shift=length * (-1 if place.has("before") else 1)))


def _length(place: Place) -> TimePiece | None:
    length, line = amounts(place), place.line
    if place.has("which") and not (place.value("which")[0] == "1" and length and length.seconds):
        return None  # "for the next hour" is one, and "for the next week" may be a period
    if not length:
        return None
    unit = next((mark.start for mark in place.fit if mark.name == "unit"), -1)
    if line.at(unit, "hours") and length.seconds < DAY and not line.at(place.start, "during"):
        if not place.has("for"):
            length = replace(length, may_be_clock=length.seconds >= 3600)
        elif length.seconds / 3600 in range(5, 13):
            return None  # "pour 8 heures" is as likely for eight o'clock
    return TimePiece(When(length=length), Doubt(place.fit[0].name == "a"))


def _loose_length(place: Place) -> TimePiece | None:
    is_occasion = place.has("unknown") and not place.value("unit").endswith("seconds")
    return None if is_occasion else TimePiece(None)  # "for a rainy day"


def _clock(place: Place) -> TimePiece | None:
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


def _part(place: Place) -> TimePiece | None:
    if place.has("bare_part") and not place.has("of"):
        # "Movie night" is no time, and "um 7 morgen" is tomorrow.
        earlier = place.earlier
        is_day = place.line.at(place.end - 1, "days")
        if not earlier or (is_day and not (earlier.names_day or earlier.repeat)):
            return None
    describes = bool(place.line.at(place.start, "of"))  # "a luz da noite"
    return TimePiece(When(part=place.value("part", "bare_part")), Doubt(describes))


def _days(place: Place) -> TimePiece:
    days, _, part = place.value("days").partition(" ")
    return TimePiece(When(days=int(days), part=part))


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


def _weekday(place: Place) -> TimePiece | None:
    is_short = place.has("short_weekday", "abbreviated")
    if (
        place.has("the")
        and not place.has("which", "week_on")
        and not place.precedes("before", "after", "of")
    ):
        return None
    return None if is_short and not place.stands_free else TimePiece(_named(place), Doubt(is_short))


def _date(place: Place) -> TimePiece | None:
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


def _day_of_month(place: Place) -> TimePiece | None:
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


def _in_month(place: Place) -> TimePiece | None:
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


def _holiday(place: Place) -> TimePiece | None:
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


def _period(place: Place) -> TimePiece | None:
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


def _sun(place: Place) -> TimePiece | None:
    is_led = place.has(*AT, "at_event", "until", "since", "by") or place.earlier is not None
    if not (is_led or (place.has("on") and place.stands_free)):
        return None  # "turn on the sunset lamp"
    return TimePiece(When(sun=place.value("sun")))


def _maybe(place: Place) -> TimePiece | None:
    if place.has("oclock", "hours", "meridiem"):
        return TimePiece(None)
    is_last = place.line.is_edge(place.end) or bool(place.earlier)
    is_last = is_last or (not place.has("in") and place.stands_free)
    return TimePiece(None, Doubt.ALONE) if is_last and len(place.value("number")) <= 2 else None


def _vague(place: Place) -> TimePiece | None:
    is_a_name = place.has("on", "near") and place.has("event", "sun") and not place.earlier
    return None if is_a_name and not place.stands_free else TimePiece(None)  # "the Advent lights"


def _sequel(place: Place) -> TimePiece | None:
    if not (earlier := place.earlier) or not place.stands_free:
        return None
    if place.has("hour"):  # "tomorrow, say 10", but not "tomorrow lamp 2 off"
        is_last = place.has("near") or place.line.is_edge(place.end)
        if earlier.clock or earlier.shift or not is_last or int(place.value("hour")) > 12:
            return None
    return None if place.has("plus") and not earlier.clock else TimePiece(None)


_READERS: dict[str, Callable[[Place], TimePiece | None]] = {
    "idiom": lambda place: TimePiece(None),
    "delay": _delay,
    "clock": _clock,
    "offset": _offset,
    "length": _length,
    "part": _part,
    "days": _days,
    "sun": _sun,
    "repeat": by_weekday,
    "exception": exception,
    "monthly": by_month,
    "step": by_step,
    "date": _date,
    "nth": _in_month,
    "end": _in_month,
    "holiday": _holiday,
    "weekday": _weekday,
    "day_of_month": _day_of_month,
    "period": _period,
    "loose_length": _loose_length,
    "vague": _vague,
    "maybe": _maybe,
    "sequel": _sequel,
}
"""Of two pieces of one length, the first here wins."""
