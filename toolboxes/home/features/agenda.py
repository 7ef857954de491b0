"""What the calendars hold for a day. Anybody who can send an invitation may have written it."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.tools import Example, ToolContext
from ovos_skill_agent.speech.moments import say_at, say_day
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.words import plain as plain_text
from ovos_skill_agent.toolboxes.home.devices import Device, Json
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView, Unable
from ovos_skill_agent.toolboxes.home.features.periods import Period, find_period, midnight, take_day
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import read

NEXT = "next"
_DAYS_AHEAD = 90
_MOST_SAID = 8
_LONGEST_TITLE = 100


class CalendarEntry(NamedTuple):
    start: datetime
    is_timed: bool
    title: str
    end: datetime

    @staticmethod
    def of(event: Json, now: datetime) -> "CalendarEntry":
        is_timed = "T" in event["start"]
        start, end = (
            datetime.fromisoformat(event[key]).astimezone(now.tzinfo)
            if is_timed
            else midnight(date.fromisoformat(event[key]), now)
            for key in ("start", "end")
        )
        return CalendarEntry(
            start, is_timed, " ".join(str(event.get("summary") or "").split()), end
        )


class Agenda(Feature):
    domain = "calendar"

    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        example = Example("is Monday a full one for me", {"day": "Monday"})
        self.define(self.home_agenda, serves=("needs/calendar",), examples=(example,))

    def home_agenda(
        self,
        context: ToolContext,
        day: Annotated[str, Field(description=f"When; '{NEXT}' for the first to come")] = "",
        about: Annotated[str, Field(description="A word of the entry to look for")] = "",
        target: Annotated[str, Field(description="A calendar, if one is named")] = "",
    ) -> Answer:
        """Read the calendar."""
        view = self.view(context)
        now, voice = view.now, view.voice
        is_next = day == NEXT or bool(about and not day)
        ahead = Period(now, now + timedelta(_DAYS_AHEAD))
        period = ahead if is_next else find_period(day, view)
        calendars, troubles = find_calendars(target, view), []
        found: set[CalendarEntry] = set()  # two calendars often share an entry
        for one in calendars:
            try:
                found.update(_entries(one, period, view))
            except Unable as error:
                troubles.append(str(error))
        if len(troubles) == len(calendars):
            raise Unable(" ".join(troubles))
        entries = sorted(one for one in found if _stems(about, view) <= _stems(one.title, view))
        if is_next:
            entries = [one for one in entries if about or one.start >= now][:1]
        if entries:
            return view.answer(*_by_day(entries, period, view), *troubles)
        is_a_day = period.is_whole_days and period.end - period.start == timedelta(1)
        row = "no_such_entry" if about else "nothing_ahead" if is_next else "nothing_then"
        said = voice.say(
            "nothing_that_day" if is_a_day and not about else row,
            day=say_day(period.start.date(), now.date(), view.lang),
            about=about,
            count=_DAYS_AHEAD,
        )
        return view.answer(said, *troubles)

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said = words.said
        if not words.has("calendar", "own_calendar", "entry", "busy") or said.conditions:
            return None
        is_next, day = words.take_all("next_entry"), take_day(words)
        is_named = words.take_all("calendar", "entry") or words.has("own_calendar")
        if day is None or said.mood is Mood.negation or not (is_named or is_next or day):
            return None
        words.take_all("busy", "tell_me")
        words.take_courtesy()
        words.trim("asking", "filler", "the", "a", "in", "of")
        if words and not (is_named and view.named(words.text, view.devices(self.domain))):
            return None
        day = day or NEXT * bool(is_next)
        return self.claim(Sure.SHOULD, words.whole, day=day, target=words.text if words else "")


def find_calendars(target: str, view: HomeView) -> list[Device]:
    calendars, words = view.devices(Agenda.domain), Unread(read(target, view.lang))
    if target and (named := view.named(target, calendars)):
        return named
    words.take_all("calendar")
    words.trim("the", "of", "into")
    if not (named := view.named(words.text, calendars) if words else calendars):
        raise view.unable("no_such_calendar")
    return named


def _entries(calendar: Device, period: Period, view: HomeView) -> list[CalendarEntry]:
    """A day more each way, since a whole day begins in Home Assistant's zone and not in ours."""
    start, end = period.start - timedelta(1), period.end + timedelta(1)
    found = view.fetch(
        calendar, "get_events", start_date_time=start.isoformat(), end_date_time=end.isoformat()
    )
    entries = (CalendarEntry.of(one, view.now) for one in found.get("events", ()))
    return [
        one
        for one in entries
        if one.start < period.end and (one.end > period.start or one.start == period.start)
    ]


def _stems(text: str, view: HomeView) -> set[str]:
    words = Unread(read(text, view.lang))
    words.take_all("the", "entry")
    return {stem(one, view.lang) for one in plain_text(words.rest.text).split()}


def _by_day(entries: Sequence[CalendarEntry], period: Period, view: HomeView) -> list[str]:
    voice, lang, first, said = view.voice, view.lang, period.start.date(), []
    for day, some in groupby(entries[:_MOST_SAID], lambda one: max(one.start.date(), first)):
        titles = []
        for one in some:
            title = voice.quote(one.title[:_LONGEST_TITLE]) or voice.word("untitled")
            has_begun = not one.is_timed or one.start.date() < day
            titles.append(title if has_begun else f"{title} {say_at('', one.start, lang)}")
        when = say_day(day, view.now.date(), lang)
        said.append(voice.say("on_that_day", day=when, what=voice.joined(titles)))
    more = len(entries) - _MOST_SAID
    return said + [voice.say("more_entries", count=more)] * (more > 0)
