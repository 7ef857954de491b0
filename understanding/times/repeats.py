"""What the pieces of a repeat mean: "on weekdays", "every other day", "the first of the month"."""

from ovos_skill_agent.understanding.times.days import LAST
from ovos_skill_agent.understanding.times.length import Length
from ovos_skill_agent.understanding.times.place import Place, TimePiece, amounts
from ovos_skill_agent.understanding.times.when import WEEK, When

_WEEKDAYS = ("weekday", "weekdays", "short_weekday")


def by_weekday(place: Place) -> TimePiece | None:
    days = [int(day) for day in place.values(*_WEEKDAYS)]
    if place.has("short_weekday") and not place.stands_free:
        return None
    if place.fit[0].name == "habit" and place.precedes("of") and not place.precedes("part"):
        return None  # "le lundi de la semaine prochaine"
    if place.has("through"):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    elif not days and not place.has("weekly"):
        days = [int(day) for day in place.value("each", "repeat") or "0123456"]
    return TimePiece(When(repeat=tuple(sorted(set(days))), part=place.value("bare_part")))


def exception(place: Place) -> TimePiece | None:
    """The days that are left. Joined to a repeat, it keeps those that both have."""
    earlier = place.earlier
    if place.has("but") and (not earlier or not earlier.repeat or earlier.clock):
        return None  # "every day at 7 but on Friday later"
    if not earlier and not any(place.line.at(at, "every", "repeat") for at in range(place.start)):
        return None
    out = "".join(place.values(*_WEEKDAYS, "each", "repeat"))
    days = tuple(day for day in WEEK if str(day) not in out)
    return TimePiece(When(repeat=days) if days and not place.precedes("bare_part") else None)


def by_step(place: Place) -> TimePiece | None:
    days = tuple(map(int, place.values(*_WEEKDAYS)))
    counts = place.values("count") if place.has("from") else []  # "de 2 em 2 horas"
    if len(set(counts)) > 1 or not (step := Length(days=7) if days else amounts(place)):
        step = Length(days=1) if place.has("bare_part") else Length()
    if place.has("interval") and place.line.before(place.start, "the") and not place.stands_free:
        return None  # "the monthly report"
    times = 2 if place.has("other") else place.number("nth", "cardinal", "rank") or 1
    return TimePiece(_every(step * times, days, place.value("bare_part")))


def by_month(place: Place) -> TimePiece | None:
    step = amounts(place) if place.has("unit") else Length(months=int(place.has("month_long")))
    step = Length(months=1) if place.value("period") == "month" else step
    if not step or not step.months or place.precedes("which_after", "of", "month"):
        return None
    if place.has("period") and place.has("end"):
        return None  # "at the end of the month" is for once
    days, number = place.values(*_WEEKDAYS), place.number("nth", "cardinal", "first", "rank")
    number = 1 if place.has("month_long") else number or LAST
    when = _every(step * (2 if place.has("other") else 1), tuple(map(int, days)), "")
    return TimePiece(when and when.joined(When(nth=number) if days else When(day=number)))


def _every(step: Length, days: tuple[int, ...], part: str) -> When | None:
    if sum(map(bool, (step.months, step.days, step.seconds))) != 1 or step.months >= 12:
        return None
    is_plain = step == Length(days=1) or (step == Length(days=7) and bool(days))
    return When(repeat=days or WEEK, every=Length() if is_plain else step, part=part)
