"""When a plan is due, kept right across changes of the clock."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.understanding.times import WEEK, Length, When, read_when
from ovos_skill_agent.understanding.times.days import LAST
from ovos_skill_agent.understanding.times.sun import Position, sun_time

HORIZON = timedelta(days=366)
SHORTEST_STEP_SECONDS = 60
_SLOW_YES_SECONDS = 120
_SEARCHED_DAYS = 800


class NoTime(Exception):
    """Its argument names the dialog that says why nothing can be planned."""


@dataclass(frozen=True)
class Rule:
    """What a time has beyond its weekdays and its clock. The fields are those of `When`."""

    every: Length = Length()
    start: date | None = None
    """The day of the first turn, from which steps of days and months are counted."""
    day: int | None = None
    nth: int | None = None
    sun: str = ""
    from_sun: int = 0
    place: Position | None = None


@dataclass(frozen=True)
class Schedule:
    next: datetime
    """With a zone it is an instant. Without, it is what the device's clock will show."""
    weekdays: tuple[int, ...] = ()
    """On which it may repeat. Monday is 0. Empty for once."""
    boot: str = ""
    uptime: float = 0.0
    """Until the next boot an instant is due at this uptime, whatever the clock is set to."""
    rule: Rule = Rule()

    def due(self, clock: ClockReading) -> datetime:
        """A time that the clock skips comes an hour later, and one that it repeats comes first."""
        if self.counts_down(clock):
            return clock.now.astimezone(UTC) + timedelta(seconds=self.uptime - clock.uptime)
        return self.next.replace(tzinfo=self.next.tzinfo or clock.now.tzinfo).astimezone(UTC)

    def late(self, clock: ClockReading) -> float:
        return round((clock.now - self.due(clock)).total_seconds(), 3)

    def counts_down(self, clock: ClockReading) -> bool:
        return self.boot == clock.boot != ""

    def can_be_timed(self, clock: ClockReading) -> bool:
        return clock.is_trusted or self.counts_down(clock)

    def first_after(self, moment: datetime) -> "Schedule | None":
        """For a repeat, in the zone of `moment`. None if it never comes."""
        turns = (replace(self, next=one) for one in self._turns(moment))
        return next((one for one in turns if one.late(ClockReading(moment)) < 0), None)

    def falls_on(self, day: date) -> bool:
        """For a repeat."""
        rule, every = self.rule, self.rule.every
        start = rule.start or day
        if day.weekday() not in self.weekdays or day < start:
            return False
        if every.months:
            is_its_day = (
                day == day + relativedelta(day=31 if rule.day == LAST else rule.day)
                if not rule.nth
                else (day + timedelta(7)).month != day.month
                if rule.nth == LAST
                else rule.nth == (day.day + 6) // 7
            )
            months = (day.year - start.year) * 12 + day.month - start.month
            return is_its_day and not months % every.months
        if every.days and not every.days % 7 and self.weekdays != WEEK:
            start, day = (one - timedelta(one.weekday()) for one in (start, day))
        return not (day - start).days % (every.days or 1)

    def pinned(self, clock: ClockReading) -> str:
        """Words that `read_schedule` takes for the same time, whenever it reads them."""
        rule, moment = self.rule, self.next
        if moment.tzinfo:
            moment = self.due(clock) + timedelta(seconds=0.5)
        when = When.of(moment.replace(microsecond=0))
        if self.weekdays and not (rule.every.days or rule.every.seconds):
            when = replace(when, year=None, month=None, day=rule.day, nth=rule.nth)
        if rule.sun:
            when = replace(when, clock=None, exact=False, sun=rule.sun, from_sun=rule.from_sun)
        return str(replace(when, repeat=self.weekdays, every=rule.every))

    def _turns(self, after: datetime) -> Iterator[datetime]:
        """In order, from a little before `after`."""
        if seconds := self.rule.every.seconds:
            step = timedelta(seconds=seconds)
            first = self.next + (after - self.next) // step * step
            turns = (first + count * step for count in range(8 * 86_400 // seconds + 9))
            yield from (one for one in turns if self.falls_on(one.astimezone(after.tzinfo).date()))
            return
        days = (after.date() + timedelta(ahead) for ahead in range(-1, _SEARCHED_DAYS))
        moments = (self._on(day, after.tzinfo) for day in days if self.falls_on(day))
        yield from filter(None, moments)

    def _on(self, day: date, zone: tzinfo | None) -> datetime | None:
        if not (rule := self.rule).sun:
            return datetime.combine(day, self.next.time())
        moment = rule.place and sun_time(rule.sun, day, rule.place, zone)
        return moment and Length(seconds=rule.from_sun).after(moment).replace(tzinfo=None)


def read_schedule(
    words: str, lang: str, clock: ClockReading, place: Callable[[], Position | None] = lambda: None
) -> Schedule:
    if not (said := read_when(words, lang)):
        raise NoTime("unread")
    if said.has_two_weeks(clock.now.date()):
        raise NoTime("which_week")
    if said.kind in ("day", "part", "repeat") and not (
        said.clock or said.sun or said.every.seconds
    ):
        raise NoTime("no_hour")
    if not (said.sun or said.every):
        return _by_the_clock(said, words, clock)
    if not clock.is_trusted:
        raise NoTime("no_clock")
    rule = Rule(
        said.every, sun=said.sun, from_sun=said.from_sun, place=place() if said.sun else None
    )
    if said.sun and not rule.place:
        raise NoTime("no_place")
    # A time that was pinned for a question still holds if the yes comes a little after it.
    since = clock.now - timedelta(seconds=_SLOW_YES_SECONDS * bool(said.year))
    schedule = _by_steps(said, rule, since) if said.repeat else _by_the_sun(said, rule, since)
    if schedule is None or -schedule.late(clock) > HORIZON.total_seconds():
        raise NoTime("no_sun" if said.sun and not schedule else "too_far")
    return schedule


def _by_the_clock(said: When, words: str, clock: ClockReading) -> Schedule:
    now = clock.now
    # A pinned time has whole seconds, and a delay must not come out short.
    is_delay = said.as_delay().kind == "delay" and said != When()
    start = now + timedelta(microseconds=999_999) if is_delay else now
    when = said.as_delay().pinned(start)
    if not when or not when.clock or not (due := when.resolve(now)):
        raise NoTime("unread")
    if not (clock.is_trusted or when.is_instant):
        raise NoTime("no_clock")
    if when.repeat:
        first = Schedule(datetime.combine(now.date(), when.clock), when.repeat).first_after(now)
        assert first
        return first
    ahead = due.astimezone(UTC) - now
    if ahead.total_seconds() <= -_SLOW_YES_SECONDS * (words == str(when)):
        raise NoTime("passed")
    if ahead > HORIZON:
        raise NoTime("too_far")
    if when.is_instant:
        return Schedule(due.astimezone(UTC), (), clock.boot, clock.uptime + ahead.total_seconds())
    return Schedule(datetime.combine(due.date(), when.clock))


def _by_the_sun(said: When, rule: Rule, now: datetime) -> Schedule | None:
    """For once."""
    if said.is_period or not (day := said.date(now.date())):
        raise NoTime("unread")
    is_dated = said.names_day or bool(said.shift)
    if said.days == 0 and said.part == "night" and said.sun in ("dawn", "sunrise"):
        is_dated = False
    daily = Schedule(
        now.replace(tzinfo=None), WEEK, rule=replace(rule, start=day if is_dated else None)
    )
    first = daily.first_after(now)
    if not first or first.next.date() - day > timedelta(1):
        return None
    if is_dated and first.next != daily._on(day, now.tzinfo):
        raise NoTime("passed")
    return Schedule(first.next, rule=rule)


def _by_steps(said: When, rule: Rule, now: datetime) -> Schedule | None:
    every, today = said.every, now.date()
    if 0 < every.seconds < SHORTEST_STEP_SECONDS:
        raise NoTime("too_often")
    if every.days * 86_400 + every.seconds > HORIZON.total_seconds():
        raise NoTime("too_far")
    begun = replace(said, every=Length(), repeat=())
    if every.seconds:
        first = begun.resolve(now) if said.clock else None if said.names_day else every.after(now)
        if not first:
            raise NoTime("no_hour")
        schedule = Schedule(first.astimezone(UTC).replace(microsecond=0), said.repeat, rule=rule)
        return schedule.first_after(max(now, first - timedelta(seconds=1)).astimezone(now.tzinfo))
    if every.months:
        rule = replace(rule, day=None if said.nth else said.day or today.day, nth=said.nth)
    elif said.names_day:
        rule = replace(rule, start=begun.date(today))
    at = datetime.combine(today, (said.time_of_day or time()).replace(tzinfo=None))
    turn = Schedule(at, said.repeat, rule=rule).first_after(now)
    if turn and every:
        return replace(turn, rule=replace(rule, start=turn.next.date()))
    return turn
