"""When a plan is due, kept right across changes of the clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.understanding.times import When, read_when

HORIZON = timedelta(days=366)
_SLOW_YES_SECONDS = 120


class NoTime(Exception):
    """Its argument names the dialog that says why nothing can be planned."""


@dataclass(frozen=True)
class Schedule:
    next: datetime
    """With a zone it is an instant. Without, it is what the device's clock will show."""
    weekdays: tuple[int, ...] = ()
    """On which it repeats. Monday is 0."""
    boot: str = ""
    uptime: float = 0.0
    """Until the next boot an instant is due at this uptime, whatever the clock is set to."""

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

    def first_after(self, moment: datetime) -> "Schedule":
        """For a repeat, in the zone of `moment`."""
        return _repeat(self.next.time(), self.weekdays, moment)

    def pinned(self, clock: ClockReading) -> str:
        """Words that `read_schedule` takes for the same time, whenever it reads them."""
        if self.weekdays:
            return str(When(repeat=self.weekdays, clock=self.next.time(), exact=True))
        moment = self.due(clock) + timedelta(seconds=0.5) if self.next.tzinfo else self.next
        return str(When.of(moment.replace(microsecond=0)))


def read_schedule(words: str, lang: str, clock: ClockReading) -> Schedule:
    said, now = read_when(words, lang), clock.now
    # A pinned time has whole seconds, and a delay must not come out short.
    is_delay = said and said.as_delay().kind == "delay" and said != When()
    start = now + timedelta(microseconds=999_999) if is_delay else now
    when = said and said.as_delay().pinned(start)
    if not when or not when.clock or not (due := when.resolve(now)):
        raise NoTime("unread")
    if not (clock.is_trusted or when.is_instant):
        raise NoTime("no_clock")
    if when.repeat:
        return _repeat(when.clock, when.repeat, now)
    ahead = due.astimezone(UTC) - now
    # A time that was pinned for a question still holds if the yes comes a little after it.
    if ahead.total_seconds() <= -_SLOW_YES_SECONDS * (words == str(when)):
        raise NoTime("passed")
    if ahead > HORIZON:
        raise NoTime("too_far")
    if when.is_instant:
        return Schedule(due.astimezone(UTC), (), clock.boot, clock.uptime + ahead.total_seconds())
    return Schedule(datetime.combine(due.date(), when.clock))


def _repeat(at: time, weekdays: tuple[int, ...], after: datetime) -> Schedule:
    days = (after.date() + timedelta(ahead) for ahead in range(-1, 8))
    turns = (Schedule(datetime.combine(day, at), weekdays) for day in days)
    coming = (one for one in turns if one.late(ClockReading(after)) < 0)
    return next(one for one in coming if one.next.weekday() in weekdays)
