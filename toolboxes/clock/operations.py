"""The clock tools' functions and outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.speech.dates import say_weekday
from ovos_skill_agent.speech.vocabulary import keys_by_word
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.clock.date_words import date_words
from ovos_skill_agent.toolboxes.clock.reading import read_date, read_moment, says_since
from ovos_skill_agent.toolboxes.clock.times import read_time
from ovos_skill_agent.toolboxes.clock.zones import device_zone, find_zone, is_here

_AROUND_A_YEAR = ("since", "in", "span")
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
    since: bool | None = None
    """The days were asked for since the date, and so are positive though it is past."""
    years: tuple[int, int] | None = None
    """The two ends, where one was given as a year alone. The days are then only rough."""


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
        if start and _says_ago(start, lang):  # as small models write a negative amount
            amount, start = -abs(amount), None
        step, sign = _step(unit, lang)
        amount = amount if sign > 0 else -abs(amount)
        amount, step = (amount * 2, "week") if step == "fortnight" else (amount, step)
        day, time = read_moment(start or "today", now.date(), lang)
        begin = datetime.combine(day, now.time() if time is None else time, now.tzinfo)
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

    def days_until(
        self, date: str, context: ToolContext, start: str | None = None, unit: str | None = None
    ) -> Span:
        """`unit` only words the answer: in weeks, months or years, or as the weekday alone."""
        lang = context.asker.lang
        today = self.now(self._zone(None, context)).date()
        years = [_year_alone(one, lang) for one in (start, date)]
        begin, end = (year and f"{today + relativedelta(year=year)}" for year in years)
        first, last = _ends(begin or start, end or date, today, lang)
        since = last < first == today and says_since(date, lang)
        return Span(
            days=(first - last if since else last - first).days,
            date=last.isoformat(),
            weekday=say_weekday(last, "en"),
            start=None if first == today else first.isoformat(),
            since=since or None,
            years=(first.year, last.year) if any(years) else None,
        )

    def convert_time(
        self, time: str, from_zone: str, to_zone: str, context: ToolContext
    ) -> ConvertedTime:
        now = self.now(self._zone(from_zone, context))
        try:
            day, clock = now.date(), read_time(time, context.asker.lang)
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


def _year_alone(text: str | None, lang: str) -> int | None:
    words = [
        word for word in date_words((text or "")[:80], lang) if word.kind not in _AROUND_A_YEAR
    ]
    is_year = [word.kind for word in words] == ["number"] and len(words[0].value) == 4
    return int(words[0].value) if is_year else None


def _ends(start: str | None, end: str, today: date, lang: str) -> tuple[date, date]:
    """Without years, the span is the one that we are in, or else the next."""
    if not start:
        return today, read_date(end, today, lang)
    first = read_date(start, today, lang, past=True)
    last = read_date(end, today, lang, after=first)
    if last < today and (coming := read_date(start, today, lang)) != first:
        later = read_date(end, today, lang, after=coming)
        if later != last:
            return coming, later
        # The end is fixed, so the start is the one before it.
        first = read_date(start, last, lang, past=True)
    return first, last


def _says_ago(word: str, lang: str) -> bool:
    return keys_by_word(lang, "date_words.list").get(fold(word)) in ("ago", "before")


def _step(unit: str, lang: str) -> tuple[str, int]:
    """The key of units.list, and -1 for words such as "days ago"."""
    words = unit[:80].split()
    name = fold(" ".join(word for word in words if not _says_ago(word, lang)))
    step = keys_by_word(lang, "units.list").get(name) or keys_by_word(lang, "date_words.list").get(
        name
    )
    if step not in {*_SECONDS, *_DAYS, *_MONTHS, "fortnight"}:
        raise ToolError(
            f"unit must be minutes, hours, days, weeks, months or years, not {unit!r:.40}"
        )
    return str(step), -1 if len(name.split()) < len(words) else 1


def _add(begin: datetime, amount: float, step: str) -> datetime:
    if step in _SECONDS:
        # Hours really pass, whereas days keep the time on the wall over a change of the clocks.
        passed = begin.astimezone(UTC) + timedelta(seconds=amount * _SECONDS[step])
        return passed.astimezone(begin.tzinfo)
    if step in _DAYS:
        return begin + timedelta(days=amount * _DAYS[step])
    months = amount * _MONTHS[step]
    return begin + relativedelta(months=int(months), days=round((months - int(months)) * 30))
