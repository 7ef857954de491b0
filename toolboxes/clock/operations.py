"""The clock tools' functions and outputs."""

import calendar
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.speech.dates import say_weekday
from ovos_skill_agent.speech.vocabulary import fold, keys_by_word
from ovos_skill_agent.toolboxes.clock.reading import read_date, read_moment, read_time
from ovos_skill_agent.toolboxes.clock.zones import device_zone, find_zone, is_here

_SECONDS = {"second": 1, "minute": 60, "hour": 3_600}
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"common_month": 1, "common_year": 12, "common_decade": 120, "common_century": 1_200}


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


class Span(BaseModel):
    days: int
    """Negative if the date lies before the start."""
    date: str
    weekday: str
    start: str | None = None
    """Unless it is today."""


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
        if start == "ago" or unit.endswith(" ago"):  # as small models write a negative amount
            amount, unit, start = -abs(amount), unit.removesuffix(" ago"), None
        day, time = read_moment(start or "today", now.date(), lang)
        begin = datetime.combine(day, now.time() if time is None else time, now.tzinfo)
        step = _step(unit, lang)
        try:
            end = _add(begin, amount, step)
        except (OverflowError, ValueError):
            raise ToolError("that date lies outside the years 1 to 9999") from None
        timed = step in _SECONDS or time is not None
        return Shifted(
            date=end.date().isoformat(),
            weekday=say_weekday(end, "en"),
            time=f"{end:%H:%M}" if timed else None,
            days_from_today=(end.date() - now.date()).days,
        )

    def days_until(self, date: str, context: ToolContext, start: str | None = None) -> Span:
        lang = context.asker.lang
        today = self.now(self._zone(None, context)).date()
        first = read_date(start or "today", today, lang)
        last = read_date(date, today, lang, after=first)
        return Span(
            days=(last - first).days,
            date=last.isoformat(),
            weekday=say_weekday(last, "en"),
            start=None if first == today else first.isoformat(),
        )

    def convert_time(
        self, time: str, from_zone: str, to_zone: str, context: ToolContext
    ) -> ConvertedTime:
        now = self.now(self._zone(from_zone, context))
        try:
            day, clock = now.date(), read_time(time)
        except ToolError:
            day, given = read_moment(time, now.date(), context.asker.lang)
            clock = now.time() if given is None else given
        there = datetime.combine(day, clock, now.tzinfo).astimezone(self._zone(to_zone, context))
        return ConvertedTime(**dict(_moment(there)), days_later=(there.date() - day).days)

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


def _step(unit: str, lang: str) -> str:
    step = keys_by_word(lang, "units.list").get(fold(unit), "")
    if step not in _SECONDS | _DAYS | _MONTHS:
        raise ToolError(
            f"unit must be minutes, hours, days, weeks, months or years, not {unit!r:.40}"
        )
    return step


def _add(begin: datetime, amount: float, step: str) -> datetime:
    if step in _SECONDS:
        # Hours really pass, whereas days keep the time on the wall over a change of the clocks.
        passed = begin.astimezone(UTC) + timedelta(seconds=amount * _SECONDS[step])
        return passed.astimezone(begin.tzinfo)
    if step in _DAYS:
        return begin + timedelta(days=amount * _DAYS[step])
    months = amount * _MONTHS[step]
    year, month = divmod(begin.year * 12 + begin.month - 1 + int(months), 12)
    day = min(begin.day, calendar.monthrange(year, month + 1)[1])
    return begin.replace(year, month + 1, day) + timedelta(round((months - int(months)) * 30))
