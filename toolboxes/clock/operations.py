"""The clock tools' functions and outputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo

from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.speech.dates import say_weekday
from ovos_skill_agent.toolboxes.clock.reading import day_of, find_step, read_day, says_since
from ovos_skill_agent.toolboxes.clock.zones import device_zone, find_zone, is_here
from ovos_skill_agent.understanding.times import When, read_when


class Moment(BaseModel):
    iso: str
    date: str
    time: str
    timezone: str
    weekday: str


class Shifted(BaseModel):
    date: str
    weekday: str
    time: str | None = None
    """Only where the question was about a time of day."""
    days_from_today: int
    of_any_day: bool | None = None
    """The start was a time of day alone, so the date says nothing."""
    of_either_half: bool | None = None
    """The start was a bare "8:40", which may be in the morning or the evening."""


class DayCount(BaseModel):
    days: int
    """Negative if the date lies before the start."""
    date: str
    weekday: str
    start: str | None = None
    """Unless it is today."""
    since: bool | None = None
    """The days were asked for since the date, and so are positive though it is past."""
    years: tuple[int, int] | None = None
    """The two ends, where one was given as a year alone. The days are then only rough."""
    minutes: int | None = None
    """Where the ends are times of day."""


class ConvertedTime(Moment):
    days_later: int


@dataclass(frozen=True)
class Clock:
    zone: tzinfo | None = None
    """None for the device's own."""
    now: Callable[[tzinfo], datetime] = datetime.now

    def get_current_datetime(self, context: ToolContext, timezone: str | None = None) -> Moment:
        return _moment(self.now(self._zone(timezone, context)))

    def add_to_date(
        self, amount: float, unit: str, context: ToolContext, start: str | None = None
    ) -> Shifted:
        lang = context.asker.lang
        now = self.now(self._zone(None, context))
        # Small models write a negative amount as `3, "days", "ago"`.
        if start and (backwards := find_step(f"{unit} {start}", lang)) and backwards.is_negative:
            unit, start = f"{unit} {start}", None
        if not (step := find_step(unit, lang)):
            units = "minutes, hours, days, weeks, months or years"
            raise ToolError(f"unit must be {units}, not {unit!r:.40}")
        when = read_day(start, lang) if start else When()
        try:
            end = (step * (abs(amount) if step.is_negative else amount)).after(_at(when, now))
        except (OverflowError, ValueError):
            raise ToolError("that date lies outside the years 1 to 9999") from None
        timed = step.seconds or when.clock or when.shift.seconds
        is_a_clock = _is_a_clock(when) and abs(end - _at(when, now)) < timedelta(1)
        return Shifted(
            date=end.date().isoformat(),
            weekday=say_weekday(end, "en"),
            time=f"{end:%H:%M}" if timed else None,
            days_from_today=(end.date() - now.date()).days,
            of_any_day=is_a_clock or None,
            of_either_half=is_a_clock and not (when.exact or when.part) or None,
        )

    def days_until(
        self, date: str, context: ToolContext, start: str | None = None, unit: str | None = None
    ) -> DayCount:
        """`unit` only words the answer: in weeks, months or years, or as the weekday alone."""
        lang = context.asker.lang
        now = self.now(self._zone(None, context))
        today = now.date()
        begin, end = read_day(start, lang) if start else None, read_day(date, lang)
        past = says_since(date, lang)
        first, last = _ends(begin, end, today, past)
        since = past and last < first == today
        by_year = any(one and one.year and one.is_period for one in (begin, end))
        return DayCount(
            days=(first - last if since else last - first).days,
            date=last.isoformat(),
            weekday=say_weekday(last, "en"),
            start=None if first == today else first.isoformat(),
            since=since or None,
            years=(first.year, last.year) if by_year else None,
            minutes=None if past else _minutes(begin, end, now),
        )

    def convert_time(
        self, time: str, from_zone: str, to_zone: str, context: ToolContext
    ) -> ConvertedTime:
        now = self.now(self._zone(from_zone, context))
        if not (when := read_when(time, context.asker.lang)) or when.repeat or when.length:
            raise ToolError(f"{time!r:.80} is not a time of day; write it like 15:30 or 3:30 pm")
        here = _at(when.likelier, now)
        there = here.astimezone(self._zone(to_zone, context))
        return ConvertedTime(**dict(_moment(there)), days_later=(there.date() - here.date()).days)

    def _zone(self, place: str | None, context: ToolContext) -> tzinfo:
        if place and not is_here(place):
            return find_zone(place, context.asker.lang)
        return self.zone or device_zone()


def _moment(moment: datetime) -> Moment:
    return Moment(
        iso=moment.isoformat(timespec="seconds"),
        date=moment.date().isoformat(),
        time=f"{moment:%H:%M:%S}",
        timezone=str(moment.tzinfo),
        weekday=say_weekday(moment, "en"),
    )


def _at(when: When, now: datetime) -> datetime:
    """Today unless a day was said, and a model's "3:30" is of 24 hours."""
    if when.is_instant and (moment := when.resolve(now)):
        return moment
    day = day_of(when, now.date())
    if not when.clock:
        return datetime.combine(day, now.timetz())
    clock = When(clock=when.clock, exact=when.exact or not when.part, part=when.part)
    dated = replace(clock, year=day.year, month=day.month, day=day.day)
    return dated.resolve(now) or datetime.combine(day, when.clock, now.tzinfo)


def _is_a_clock(when: When) -> bool:
    return bool(when.clock) and not when.names_day and not when.is_instant


def _minutes(start: When | None, end: When, now: datetime) -> int | None:
    """To the next time that the clock shows the end: "from 9 to 5" is eight hours."""
    if not _is_a_clock(end) or (start and not _is_a_clock(start)):
        return None
    first = _at(start, now) if start else now.replace(second=0, microsecond=0)
    is_on_a_dial = any(one and not (one.exact or one.part) for one in (start, end))
    return (_at(end, now) - first) // timedelta(minutes=1) % (720 if is_on_a_dial else 1440)


def _ends(start: When | None, end: When, today: date, past: bool) -> tuple[date, date]:
    """Without years, the span is the one that we are in, or else the next."""
    if not start or past:
        return day_of(start or When(), today, True), day_of(end, today, past)
    first = day_of(start, today, past=True)
    last = day_of(end, today, after=first)
    if last < today and (coming := day_of(start, today)) != first:
        if (later := day_of(end, today, after=coming)) != last:
            return coming, later
        # The end is fixed, so the start is the one before it.
        first = day_of(start, last, past=True)
    return first, last
