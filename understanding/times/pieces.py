"""What a piece of a time means, such as "tomorrow" or "at 7", if its place allows it to be one."""

from collections.abc import Callable
from dataclasses import replace

from ovos_skill_agent.understanding.times import dates
from ovos_skill_agent.understanding.times.clocks import clock
from ovos_skill_agent.understanding.times.grammar import Fitter
from ovos_skill_agent.understanding.times.length import DAY, Length
from ovos_skill_agent.understanding.times.marks import Marked
from ovos_skill_agent.understanding.times.place import (
    AT,
    PREPOSITIONS,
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
    # "A las 8 y algo" is past eight, but "y tardamos 25 minutos" is another clause.
    is_a_clause = not earlier.clock or earlier.clock.minute or place.line.at(place.end, "number")
    return None if place.has("plus") and is_a_clause else TimePiece(None)


_READERS: dict[str, Callable[[Place], TimePiece | None]] = {
    "idiom": lambda place: TimePiece(None),
    "delay": _delay,
    "clock": clock,
    "offset": _offset,
    "length": _length,
    "part": _part,
    "days": _days,
    "sun": _sun,
    "repeat": by_weekday,
    "exception": exception,
    "monthly": by_month,
    "step": by_step,
    "date": dates.full_date,
    "nth": dates.in_month,
    "end": dates.in_month,
    "holiday": dates.holiday,
    "weekday": dates.weekday,
    "day_of_month": dates.day_of_month,
    "period": dates.period,
    "loose_length": _loose_length,
    "vague": _vague,
    "maybe": _maybe,
    "sequel": _sequel,
}
"""Of two pieces of one length, the first here wins."""
