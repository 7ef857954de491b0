"""When a plan is due: read from a time phrase, and kept right across changes of the clock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from dateutil.rrule import WEEKLY, rrule

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.toolboxes.clock.reading import find_date
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.pieces import WEEK, Piece, find_pieces
from ovos_skill_agent.toolboxes.later.words import lowered, time_words
from ovos_skill_agent.understanding.hearing import hear

PHRASE_CHARS = 200
HORIZON = timedelta(days=366)
_DAY = timedelta(days=1)
_FIRST_MORNING_HOUR = 5
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*")


class NoTime(Exception):
    """Its argument names the dialog that says why: unread, passed or too_far."""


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

    def anchored(self, clock: ClockReading) -> "Schedule":
        if not self.next.tzinfo:
            return self
        return Schedule(self.due(clock), (), clock.boot, clock.uptime - self.late(clock))

    def first_after(self, moment: datetime) -> "Schedule":
        """For a repeat, in the zone of `moment`."""
        return _first(
            moment.date() - _DAY, [self.next.time()], self.weekdays, moment, self.weekdays
        )


def read_schedule(when: str, lang: str, now: datetime) -> Schedule:
    """Every word must be understood. Models write English whichever language they were asked in."""
    try:
        schedule = _read(when.strip(), lang, now)
        due = schedule.due(ClockReading(now))
    except OverflowError:
        raise NoTime("too_far") from None
    except ValueError:
        raise NoTime("unread") from None
    if due <= now:
        raise NoTime("passed")
    if due - now > HORIZON:
        raise NoTime("too_far")
    return schedule


def _read(when: str, lang: str, now: datetime) -> Schedule:
    if _ISO.fullmatch(when):
        return Schedule(datetime.fromisoformat(when))
    for each in dict.fromkeys([lang, DEFAULT_FOLDER]) if len(when) <= PHRASE_CHARS else ():
        text = lowered(hear(when, each).text)
        for attempt in (text, f"{time_words(each).rows['in'][0]} {text}"):
            pieces = list(find_pieces(attempt, each))
            if pieces and not re.search(r"\w", without(attempt, pieces)):
                return _combine(pieces, attempt, each, now)
    raise NoTime("unread")


def without(text: str, pieces: Sequence[Piece]) -> str:
    starts, ends = [0, *(one.end for one in pieces)], [*(one.start for one in pieces), len(text)]
    parts = (text[start:end].strip(" ,") for start, end in zip(starts, ends, strict=True))
    return re.sub(r" (?=[.!?]+$)", "", " ".join(filter(None, parts)))


def _combine(pieces: Sequence[Piece], text: str, lang: str, now: datetime) -> Schedule:
    found = {piece.kind: piece for piece in pieces}
    if len(found) < len(pieces) or found.keys() & {"vague", "event"}:
        raise NoTime("unread")
    delay, clock = found.pop("delay", None), found.pop("clock", None)
    if delay and delay.number and len(pieces) == 1:
        return Schedule(now.astimezone(UTC) + timedelta(seconds=delay.number))
    parts = {piece.part for piece in pieces} - {"", "exact"}
    if parts == {"pm", "night"}:
        parts = {"pm"}
    if clock is None or len(parts) > 1 or (delay and delay.number % _DAY.total_seconds()):
        raise NoTime("unread")
    part = next(iter(parts), "")
    if delay:
        found["delay"] = replace(delay, kind="day", number=delay.number // 86_400)
    if (lone := found.pop("part", None)) and "today" in lone.marks:
        found["part"] = replace(lone, kind="day")
    if found.keys() == {"repeat", "weekday"} and not found["repeat"].days:  # "weekly on Monday"
        found = {"repeat": replace(found["weekday"], kind="repeat")}
    if len(found) > 1:
        raise NoTime("unread")
    return _on_day(next(iter(found.values()), None), _readings(clock, part), part, text, lang, now)


def _on_day(
    day: Piece | None, times: list[time], part: str, text: str, lang: str, now: datetime
) -> Schedule:
    today = now.date()
    # "Friday at midnight" and "Friday night at 1" fall on a Saturday.
    spills = times[0].hour < _FIRST_MORNING_HOUR and (
        part == "night" or (times == [time()] and not part and not re.search(r"\b00?:00", text))
    )
    if day is None or (day.kind == "day" and not day.number and spills):
        return _first(today, times, WEEK, now)
    if day.kind in ("repeat", "weekday"):
        days = tuple(sorted({(one + spills) % 7 for one in day.days or (today.weekday(),)}))
        start = today + _DAY * ("next" in day.marks) * (1 + spills)
        return _first(start, times[:1], days, now, days if day.kind == "repeat" else ())
    said = text[day.start : day.end]
    named = find_date(said, today, lang) if day.kind == "date" else today + _DAY * day.number
    if named is None:
        raise NoTime("unread")
    options = [Schedule(datetime.combine(named + _DAY * spills, one)) for one in times]
    if named == today:
        options.sort(key=lambda one: one.next)
    return next((one for one in options if one.due(ClockReading(now)) > now), options[0])


def _readings(clock: Piece, part: str) -> list[time]:
    """The likelier one first: on a day to come, "at 3" is the afternoon and "at 7" the morning."""
    hour, minute = divmod(clock.number, 60)
    early, late = hour % 12, hour % 12 + 12
    if clock.part == "exact":
        hours = [hour]
    elif part:
        hours = [
            late if part == "pm" or (part == "night" and early > _FIRST_MORNING_HOUR) else early
        ]
    else:
        hours = [late, early] if early < _FIRST_MORNING_HOUR else [early, late]
    return [time(one, minute) for one in hours]


def _first(
    start: date,
    times: Sequence[time],
    days: Sequence[int],
    after: datetime,
    repeats: tuple[int, ...] = (),
) -> Schedule:
    hours = [one.hour for one in times]
    moments = rrule(
        WEEKLY, datetime.combine(start, time(0, times[0].minute)), byweekday=days, byhour=hours
    )
    options = (Schedule(moment, repeats) for moment in moments)
    return next(one for one in options if one.due(ClockReading(after)) > after)
