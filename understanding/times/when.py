"""A time as it was said, and the moment that it means at a given `now`."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal

from ovos_skill_agent.understanding.times.days import LAST, Day
from ovos_skill_agent.understanding.times.length import DAY, Length
from ovos_skill_agent.understanding.times.writing import name, written_day, written_repeat

Kind = Literal["moment", "day", "part", "period", "delay", "length", "repeat"]
WEEK = tuple(range(7))
_DAWN = 5
_HOURS = {
    "": range(_DAWN, 24 + _DAWN),
    "morning": range(12),
    "noon": range(10, 17),
    "afternoon": range(12, 22),
    "evening": range(15, 27),
    "night": range(18, 30),
}
"""Those from 24 on belong to the next day: "Friday night at 1" is on a Saturday."""


@dataclass(frozen=True)
class When(Day):
    """With no field set, it is now. `str` gives English that `read_when` reads back."""

    clock: time | None = None
    """With a zone only where ISO 8601 gave one."""
    exact: bool = False
    """The clock is one of 24 hours. Otherwise "7:00" may be in the morning or the evening."""
    part: str = ""
    """morning, noon, afternoon, evening or night."""
    repeat: tuple[int, ...] = ()
    """The weekdays on which it comes round."""
    length: Length = Length()
    every: Length = Length()
    """The step of a repeat that is not weekly. A day beside it is that of the month, if the step
    is in months, or else the first."""
    sun: str = ""
    """In place of a clock: dawn, sunrise, sunset or dusk."""
    from_sun: int = 0
    """The seconds after that."""

    def __str__(self) -> str:
        if self.length:
            return f"for {self.length}"
        if self.every:
            return self._written_step()
        day, clock = written_repeat(self.repeat) if self.repeat else written_day(self), self.clock
        words = [day, self.part and name(f"part {self.part}")]
        if self.sun:
            way = "before" if self.from_sun < 0 else "after"
            lead = f"{abs(self.from_sun)} seconds {way}" if self.from_sun else "at"
            words.insert(0, f"{lead} {self.sun}")
        if clock and self.exact and day.replace("-", "").isdecimal() and not self.part:
            return f"{day}T{clock.isoformat('seconds' if clock.second else 'minutes')}"
        if clock:
            words.append(f"at {clock.hour % 12 or 12}:{clock:%M{':%S' * bool(clock.second)}}")
            words.append(("am", "pm")[clock.hour // 12] * self.exact)
        return " ".join(filter(None, words)) or "now"

    @property
    def kind(self) -> Kind:
        if self.length or self.repeat:
            return "length" if self.length else "repeat"
        if self.is_period:
            return "period"
        if self.clock or self.sun or self.part:
            return "moment" if self.clock or self.sun else "part"
        return "day" if self.names_day else "delay"

    @property
    def is_instant(self) -> bool:
        """It does not follow the clock on the wall, should that be changed."""
        return self.kind == "delay" or bool(self.clock and self.clock.tzinfo)

    @property
    def likelier(self) -> "When":
        """For an answer that names its day, and so needs no question about the week."""
        return replace(self, is_sure=bool(self.which))

    def as_delay(self) -> "When":
        return When(shift=self.length) if self.length else self

    def resolve(self, now: datetime, past: bool = False) -> datetime | None:
        """The next such moment, or the latest, in the zone of `now`. "Today at 9" may be over.

        A time that the clock skips comes an hour later, and one that it repeats comes first.
        None without a clock or a delay, or if the calendar has no such day. A step is not counted.
        """
        try:
            if self.kind == "delay":
                return self.shift.after(now)
            if not self.clock or self.is_period:
                return None
            zone = self.clock.tzinfo or now.tzinfo
            walls = self._options(now, past)
            moments = [wall.replace(tzinfo=zone).astimezone(UTC) for wall in walls]
            ahead = [one for one in moments if (one > now) != past]
            chosen = (max if past else min)(ahead, default=next(iter(moments), None))
            return chosen and chosen.astimezone(now.tzinfo)
        except (OverflowError, ValueError):
            return None

    def joined(self, other: "When") -> "When | None":
        """Both at once, as "tomorrow" and "at 7". None if they clash."""
        mine, theirs = self._said(), other._said()
        if {self.part, other.part} == {"evening", "night"}:
            mine["part"] = theirs["part"] = "night"
        for own, more in ((mine, theirs), (theirs, mine)):
            # "Every other week" takes its days from "on Monday".
            if own.get("every") and own["repeat"] == WEEK and "every" not in more:
                day = () if "weekday" not in more else (more.pop("weekday"),)
                own["repeat"] = more.get("repeat") or day or WEEK
        if shared := tuple(day for day in self.repeat if day in other.repeat):
            mine["repeat"] = theirs["repeat"] = shared
        both = When(**(mine | theirs))
        if both.shift.seconds and both.days == 0:
            both = replace(both, days=None)
        agree = all(mine[key] == theirs[key] for key in mine.keys() & theirs.keys())
        return both if agree and both._is_sound() else None

    def moved(self, by: Length) -> "When | None":
        """So much later, as in "ten to midnight" and "two days before Easter"."""
        if not by.seconds:
            return self.joined(When(shift=by))
        if not (self.clock or self.sun) or by.days or by.months:
            return None
        if self.sun:
            is_near = abs(self.from_sun + by.seconds) < DAY // 2
            return replace(self, from_sun=self.from_sun + by.seconds) if is_near else None
        total = self._readings()[0] + by.seconds
        if not (self.exact or self.part):
            return replace(self, clock=_clock((total - 3600) % (DAY // 2) + 3600))
        if not 0 <= total < DAY + _DAWN * 3600:
            return None
        return replace(self, clock=_clock(total), exact=True, part="night" * (total >= DAY))

    def corrected(self, newer: "When", now: datetime) -> "When":
        """What `newer` leaves out stays: "tomorrow at 6:30" and "6.45" give tomorrow at 6:45."""
        if newer.length.may_be_clock and self.kind not in ("length", "delay"):
            hour = _clock(newer.length.seconds)
            newer = When(clock=hour, exact=hour.hour > 12)
        newer = newer if self.length else newer.as_delay()
        if newer.length or (newer.is_instant and not (self.clock and newer._has_day())):
            return newer
        dated = newer if newer._has_day() or not self._has_day() else self
        if self.is_period:
            dated = self.joined(newer) or dated
        elif newer.period == "week" and newer.is_period and self.weekday is not None:
            dated = replace(newer, weekday=self.weekday)
        if newer.sun or (self.sun and not newer.clock):
            of = newer if newer.sun else self
            return replace(dated, clock=None, exact=False, sun=of.sun, from_sun=of.from_sun)
        clock, exact, part = newer.clock, newer.exact, newer.part
        part = part or ("evening" * (self.sun in ("sunset", "dusk") and not exact))
        before = self.likelier.resolve(now) if self.clock else None
        if not clock and self.clock and part:
            clock = self.clock.replace(hour=self.clock.hour % 12 or 12, tzinfo=None)
        elif not clock and before and self.clock:
            clock, exact = before.time(), True
            part = self.part if self.part in ("evening", "night") else ""
        elif clock and not exact and not part and before:
            spilt = DAY * (self._readings()[0] >= DAY)
            total = _nearest(newer._readings(), spilt + before.hour * 3600 + before.minute * 60)
            clock, exact, part = _clock(total), True, "night" * (total >= DAY)
        elif not part and (kept := newer.joined(When(part=self.part))):
            part = kept.part
        return replace(dated, clock=clock, exact=exact, part=part, sun="", from_sun=0)

    def pinned(self, now: datetime) -> "When | None":
        """The same time, in a form that means it whenever it is read. None for a period."""
        if self.length or (self.repeat and not self.clock) or self.every:
            return self
        if self.sun:  # which day's is the next, only the place can tell
            if self.is_period or not (day := self.date(now.date())):
                return None
            dated = When(year=day.year, month=day.month, day=day.day) if self._has_day() else When()
            return replace(dated, sun=self.sun, from_sun=self.from_sun)
        if self.repeat:
            spill, seconds = divmod(self._readings()[0], DAY)
            days = tuple(sorted((day + spill) % 7 for day in self.repeat))
            return When(repeat=days, clock=_clock(seconds), exact=True)
        if self.kind in ("day", "part"):
            if not (day := self.date(now.date())):
                return None
            return When(year=day.year, month=day.month, day=day.day, part=self.part)
        if not (moment := self.resolve(now)):
            return None
        moment = moment.astimezone(UTC) if self.is_instant else moment.replace(tzinfo=None)
        return When.of(moment.replace(microsecond=0))

    @staticmethod
    def of(moment: datetime) -> "When":
        year, month, day = moment.year, moment.month, moment.day
        return When(year=year, month=month, day=day, clock=moment.timetz(), exact=True)

    @property
    def time_of_day(self) -> time | None:
        """The likelier reading of its clock, on a day to come."""
        return _clock(self._readings()[0]) if self.clock else None

    def _written_step(self) -> str:
        step, rest = f"every {self.every}", replace(self, every=Length(), repeat=())
        days = "" if self.repeat == WEEK else written_repeat(self.repeat)
        if self.every.months and (self.day or self.nth):
            day = Day(weekday=self.repeat[0], nth=self.nth) if self.nth else Day(day=self.day)
            step = f"{written_day(day).removesuffix(' of')} of {step}"
            rest, days = replace(rest, day=None, nth=None), "" if self.nth else days
        return ", ".join(filter(None, [step, days, str(rest) * (rest != When())]))

    def _said(self) -> dict[str, Any]:
        values = ((one, getattr(self, one.name)) for one in fields(self))
        return {one.name: value for one, value in values if value != one.default}

    def _has_day(self) -> bool:
        is_shifted = bool(self.shift) and not self.shift.seconds
        return self.names_day or self.is_period or bool(self.repeat) or is_shifted

    def _is_sound(self) -> bool:
        said = self._said().keys()
        clashes = {
            "week": {"days", "day", "month", "year", "easter", "nth"},
            "month": {"days", "month", "year", "easter"},
            "year": {"days", "year"},
            "": {"days", "year"} if "which" in said else set(),
        }[self.period.removesuffix("end")]
        is_long = self.month or self.year or self.period in ("month", "year")
        beside_a_repeat = {"repeat", "clock", "exact", "part", "sun", "from_sun", "every"}
        if self.every:
            is_dated = self.month and self.day not in (None, LAST)
            first = {"days", "day", "month", "year"} if is_dated else {"days"}
            beside_a_repeat |= {"day", "nth"} if self.every.months else first
        return not (
            said & clashes
            or (self.sun and (self.clock or self.every.seconds))
            or (self.every and said >= {"day", "nth"})
            or (self.every.seconds and self.part and not self.clock)
            or ((self.length or self.shift.seconds) and len(said) > 1)
            or (self.repeat and said - beside_a_repeat)
            or (is_long and "weekday" in said and not said & {"day", "nth", "easter"})
            or ((self.year or self.period == "year") and said & {"day", "nth"} and not self.month)
            or (self.clock and not self._readings())
        )

    def _readings(self) -> list[int]:
        """Seconds from the day's start, the likelier first: "at 3" is the afternoon, "at 7" not."""
        assert self.clock
        hour, step = self.clock.hour, 24 if self.exact else 12
        # "Tonight at 5 pm" is said, though "5 at night" is in the small hours.
        within = range(15, 30) if self.exact and self.part == "night" else _HOURS[self.part]
        hours = [one for one in within if (one - hour) % step == 0]
        rest = self.clock.minute * 60 + self.clock.second
        return [(one if self.part else one % 24) * 3600 + rest for one in hours]

    def _options(self, now: datetime, past: bool) -> list[datetime]:
        today, readings = now.date(), self._readings()
        near = [today + timedelta(away) for away in range(-8, 9)]
        if not self._has_day() or (self.days == 0 and not self.shift and max(readings) >= DAY):
            days = near
        elif self.repeat or self._said().keys() <= {"weekday", "clock", "exact", "part"}:
            days = [day for day in near if day.weekday() in (self.repeat or [self.weekday])]
            readings = readings[:1]
        else:
            days = list(filter(None, [self.date(today, past)]))
            readings = readings if days == [today] else readings[:1]
        starts = (datetime.combine(day, time()) for day in days)
        return [start + timedelta(seconds=seconds) for start in starts for seconds in readings]


def _clock(seconds: int) -> time:
    return time(seconds // 3600 % 24, seconds // 60 % 60, seconds % 60)


def _nearest(readings: list[int], to: int) -> int:
    """The small hours are meant only by someone who already spoke of them, or nearly."""
    small = [one + spill for one in readings if one < _DAWN * 3600 for spill in (0, DAY)]
    options = [one for one in small if abs(one - to) <= 3 * 3600]
    options += [one for one in readings if one >= _DAWN * 3600]
    return min(options, key=lambda one: abs(one - to))
