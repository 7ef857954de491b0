"""The stretch of time that a question is about."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from ovos_skill_agent.toolboxes.home.features.feature import HomeView
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.understanding.times import Length, When, read_when

_A_FEW = 3
_HOURS = {
    "morning": (5, 12), "noon": (11, 14), "afternoon": (12, 18), "evening": (17, 24),
    "night": (18, 30),
}  # fmt: skip
_PERIODS = {
    "week": relativedelta(days=7), "weekend": relativedelta(days=2),
    "month": relativedelta(months=1), "year": relativedelta(years=1),
}  # fmt: skip


class Period(NamedTuple):
    start: datetime
    end: datetime

    @property
    def is_whole_days(self) -> bool:
        return self.start.time() == self.end.time() == time()


def midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def take_day(words: Unread) -> str | None:
    """All the times of a question as one argument. None if one may be when to answer it."""
    when: When | None = When()
    for span in words.find("coming_days"):
        count = re.search(r"\d+", words.take_span(span))
        when = When(length=Length(days=int(count[0]) if count else _A_FEW))
    for one in words.times() if when == When() else ():
        is_plan = one.when and one.when.clock and one.span[0] <= words.start
        if not one.when or one.when.repeat or is_plan or one.lead in ("until", "since", "by"):
            return None
        when = when and when.joined(one.when)
        words.take_span(one.span)
    return None if when is None else "" if when == When() else str(when)


def find_period(day: str, view: HomeView, past: bool = False) -> Period:
    """Today, if `day` is empty."""
    when = read_when(day, view.lang) if day else When()
    try:
        period = when and not when.repeat and _period(when.likelier, view.now, past)
    except (OverflowError, ValueError):
        period = None
    if not period:
        raise view.unable("which_day")
    return period


def _period(when: When, now: datetime, past: bool) -> Period | None:
    if when.length:
        other = (when.length * (-1 if past else 1)).after(now)
        return Period(min(now, other), max(now, other))
    if when.clock or when.shift.seconds:
        moment = when.resolve(now, past)
        return Period(moment, moment + timedelta(hours=1)) if moment else None
    if not (day := when.date(now.date(), past)):
        return None
    start = midnight(day, now)
    if when.is_period:
        return Period(start, start + _PERIODS[when.period or ("month" if when.month else "year")])
    first, last = _HOURS.get(when.part, (0, 24))
    return Period(start + timedelta(hours=first), start + timedelta(hours=last))
