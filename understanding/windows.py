"""The hours and days within which a condition counts: "after ten", "on weekdays", "when dark"."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from ovos_skill_agent.understanding.times import WEEK, When
from ovos_skill_agent.understanding.times.sun import SUN_TIMES, Position, sun_time

MIDNIGHT, MORNING = "00:00", "06:00"
_PARTS = {
    "morning": ("05:00", "12:00"),
    "noon": ("11:00", "14:00"),
    "afternoon": ("12:00", "18:00"),
    "evening": ("18:00", MIDNIGHT),
    "night": ("22:00", MORNING),
}


@dataclass(frozen=True)
class Window:
    """Hours that run past midnight belong to the day on which they began."""

    start: str = ""
    end: str = ""
    """Each is a time of day in ISO 8601, or one of the sun's. Both are empty for all day."""
    weekdays: tuple[int, ...] = ()
    day: date | None = None
    place: Position | None = None

    def __post_init__(self) -> None:
        for edge in {self.start, self.end} - set(SUN_TIMES) if self.start or self.end else ():
            time.fromisoformat(edge)
        if not set(self.weekdays) <= set(WEEK):
            raise ValueError("no such weekday")

    def __bool__(self) -> bool:
        return bool(self.start or self.weekdays or self.day)

    @property
    def follows_the_sun(self) -> bool:
        return self.start in SUN_TIMES or self.end in SUN_TIMES

    def covers(self, now: datetime) -> bool:
        days = (now.date() - timedelta(back) for back in (0, 1))
        open_days = (day for day in days if day.weekday() in (self.weekdays or WEEK))
        spans = (self._span(day, now) for day in open_days if self.day in (None, day))
        return any(span[0] <= now < span[1] for span in spans if span)

    def is_over(self, now: datetime) -> bool:
        return bool(self.day and self.day < now.date() and not self.covers(now))

    def within(self, when: When, today: date) -> "Window | None":
        """Also on those days, or in that part of the day. None if that is no such time."""
        if when.clock or when.sun or when.every or when.length or when.is_period:
            return None
        if when.kind == "delay" or (when.kind != "part" and (self.day or self.weekdays)):
            return None
        window = replace(self, weekdays=when.repeat or self.weekdays)
        if when.names_day:
            if not (day := when.date(today)):
                return None
            window = replace(window, day=day)
        if not when.part or self.start:
            return window
        # "Tonight" begins earlier than "at night".
        start, end = _PARTS[when.part]
        is_tonight = when.part == "night" and when.days == 0
        return replace(window, start=_PARTS["evening"][0] if is_tonight else start, end=end)

    def _span(self, day: date, now: datetime) -> tuple[datetime, datetime] | None:
        def at(edge: str, on: date) -> datetime | None:
            if edge in SUN_TIMES:
                return self.place and sun_time(edge, on, self.place, now.tzinfo)
            return datetime.combine(on, time.fromisoformat(edge or MIDNIGHT), now.tzinfo)

        start, end = at(self.start, day), at(self.end, day)
        if start and end and end <= start:
            end = at(self.end, day + timedelta(1))
        return (start, end) if start and end else None


def hours(after: When | None, before: When | None) -> Window:
    """ "After ten" is the night, "before seven" the morning, and "between 9 and 5" the day."""
    start, end = _edge(after, is_late=True), _edge(before, is_late=False)
    if after and before and after.clock and before.clock:
        first, last = after.clock.hour % 12, before.clock.hour % 12
        # With no other sign, hours that pass twelve are those of a night only from ten on.
        is_night = first > last and first >= 10
        if before.exact or before.part:
            is_night = (end >= "12:00") == (first < last)
        start = _edge(after, is_late=is_night or (first < 6 and not before.exact))
        end = _edge(before, is_late=(start >= "12:00") == (first < last))
    if not after:
        return Window({"sunrise": "sunset", "dawn": "dusk"}.get(end, MIDNIGHT), end)
    if not before:
        is_night = start >= "18:00" or start < MORNING
        dark = {"sunset": "sunrise", "dusk": "dawn", "sunrise": "sunset", "dawn": "dusk"}
        end = dark.get(start, MORNING if is_night else MIDNIGHT)
    return Window(start, end)


def _edge(when: When | None, is_late: bool) -> str:
    if not when or not when.clock:
        return when.sun if when else ""
    if when.exact or when.part:
        return f"{when.time_of_day:%H:%M}"
    hour = when.clock.hour % 12
    return f"{hour + 12 * (is_late != (hour == 0)):02}:{when.clock:%M}"
