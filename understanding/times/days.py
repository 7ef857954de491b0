"""A day as it was said, and which day of the calendar that is."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date as Date
from datetime import timedelta
from itertools import chain

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from ovos_skill_agent.understanding.times.length import Length

LAST = -1
_LEAP_GAP = 8 * 366


@dataclass(frozen=True)
class Day:
    days: int | None = None
    """From today: 1 is tomorrow."""
    weekday: int | None = None
    """Monday is 0."""
    nth: int | None = None
    """Which such weekday of its month, or LAST."""
    day: int | None = None
    """Of the month, or LAST."""
    month: int | None = None
    year: int | None = None
    easter: int | None = None
    """Days from Easter Sunday."""
    period: str = ""
    """week, weekend, month or year."""
    which: int | None = None
    """-1 for "last", 0 for "this" and 1 for "next": of the period, if there is one."""
    is_sure: bool = False
    """Unlike "next Friday", "this coming Friday" has one meaning."""
    shift: Length = Length()
    """From the day that the other fields name, or from now."""

    @property
    def names_day(self) -> bool:
        return {self.days, self.weekday, self.day, self.easter} != {None}

    @property
    def is_period(self) -> bool:
        return not self.names_day and bool(self.period or self.month or self.year)

    @property
    def is_relative(self) -> bool:
        """Which day it is depends on when it was said. Not so "March 3" and "Easter"."""
        if self.year or self.month or self.day or self.easter is not None:
            return self.which is not None or self.days is not None
        return self.names_day or bool(self.period or self.shift)

    def has_two_weeks(self, today: Date) -> bool:
        """On a Monday, "next Friday" is in this week to some, and in the next to others."""
        weekday = 5 if self.period == "weekend" and self.which == 1 else self.weekday
        if weekday is None or self.is_sure or self.day or self.nth or self.period == "week":
            return False
        return (weekday - today.weekday()) * (self.which or 0) > 0

    def date(self, today: Date, past: bool = False, after: Date | None = None) -> Date | None:
        """The next such day from `after` or today, or with `past` the latest. A period's first.

        "Last" and "next" overrule both. None if the calendar has no such day, or two.
        """
        if self.has_two_weeks(today):
            return None
        try:
            found = next(filter(self._fits, self._candidates(today, past, after)), None)
            return found and found + relativedelta(months=self.shift.months, days=self.shift.days)
        except (OverflowError, ValueError):
            return None

    def _candidates(self, today: Date, past: bool, after: Date | None) -> Iterable[Date]:
        if self.days is not None or not (self.names_day or self.is_period):
            return [today + timedelta(self.days or 0)]
        which = self.which or 0
        if self.period in ("week", "weekend"):
            first = 5 if self.period == "weekend" and self.weekday is None else 0
            if not which and self.weekday is not None and self.shift.days >= 7:
                # Late in a week, "Tuesday in two weeks" counts from the Tuesday to come.
                first = max(today.weekday() - 3, 0)
            return _days(today + timedelta(7 * which - today.weekday() + first), 7)
        if self.period or self.year:
            year = Date(self.year or today.year + which, 1, 1)
            if self.period == "month":
                start = today + relativedelta(months=which, day=1)
                return (day for day in _days(start, 31) if day.month == start.month)
            return (day for day in _days(year, 366) if day.year == year.year)
        step = which or (-1 if past else 1)
        origin = after if after and self.which is None else today
        if self.is_period:
            origin = origin.replace(day=1)
        is_weekday_alone = self.weekday is not None and not (self.day or self.nth)
        if which or (is_weekday_alone and self.which is None):
            origin += timedelta(step)
        if (
            self.day
            and self.weekday is not None
            and (self.month or (self.weekday, self.day) != (4, 13))
        ):
            # Of a weekday and a date that disagree, one is a slip, but for "Friday the 13th".
            reach = 366 if self.month else 31
            return chain(
                _days(origin, reach, step), _days(origin, 0 if which else reach // 2, -step)
            )
        return _days(origin, _LEAP_GAP, step)

    def _fits(self, day: Date) -> bool:
        def is_last(of: int) -> bool:
            return (day + timedelta(of)).month != day.month

        return (
            self.month in (None, day.month)
            and self.year in (None, day.year)
            and self.weekday in (None, day.weekday())
            and (is_last(1) if self.day == LAST else self.day in (None, day.day))
            and (is_last(7) if self.nth == LAST else self.nth in (None, (day.day + 6) // 7))
            and (self.easter is None or (day - easter(day.year)).days == self.easter)
            and not (self.month and self.is_period and day.day != 1)
        )


def _days(first: Date, count: int, step: int = 1) -> Iterable[Date]:
    return (first + timedelta(step * away) for away in range(count))
