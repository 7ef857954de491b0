"""Adding an entry to a calendar, and taking back the one that was just added."""

from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Assessment, Example, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.moments import say_day, say_moment, say_span
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain as plain_text
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.features.agenda import CalendarEntry, find_calendars
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView, Unable
from ovos_skill_agent.toolboxes.home.features.periods import midnight
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import read

_CREATE_EVENT, _DELETE_EVENT = 1, 2
_USUAL_LENGTH = timedelta(hours=1)
_EARLIEST_HOUR = 7
"""An alarm "at 5" is in the morning, and an appointment is not."""
_LONGEST_TITLE = 200


class Entries(Feature):
    domain = "calendar"

    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        given = {"action": "add", "title": "the vet", "when": "Monday at 4"}
        examples = (Example("pencil in the vet for Monday at 4", given),)
        traits = {"serves": ("needs/calendar",), "examples": examples, "verbatim": True}
        self.define(self.home_calendar, self._assess, **traits)

    def home_calendar(
        self,
        context: ToolContext,
        action: Literal["add", "remove"],
        title: str = "",
        when: str = "",
        until: Annotated[str, Field(description="An end or a length, if one is given")] = "",
        target: Annotated[str, Field(description="A calendar, if one is named")] = "",
    ) -> Answer:
        """Add a calendar entry, or remove the one just added."""
        view = self.view(context)
        calendar, entry = self._work_out(view, action, title, when, until, target)
        undo = self._pinned("remove", calendar, entry)
        if action == "remove":
            _remove(calendar, entry, view)
            talk = context.dialogue
            talk.drop([one for one in talk.deeds(HOME) if one.undo.arguments == undo.arguments])
        else:
            ends = {"start": entry.start, "end": entry.end}.items()
            data = {
                f"{key}_date{'_time' * entry.is_timed}": (one if entry.is_timed else one.date())
                for key, one in ends
            }
            times = {key: one.isoformat() for key, one in data.items()}
            view.wait(view.send(calendar, "create_event", summary=entry.title, **times), calendar)
            view.did(undo)
        return view.answer(_worded(f"did_{action}_entry", calendar, entry, view))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said = words.said
        if follow_up := self._follow_up(words, view):
            return follow_up
        if not words.has("calendar", "own_calendar", "entry") or said.mood is Mood.question:
            return None
        words.take_courtesy()
        if said.conditions or not (words.take_first("enter") or words.take_last("enter_last")):
            return None
        named = words.find("into_calendar")
        target = words.take_span(named[-1]) if named else ""
        if target:
            calendars = view.devices(self.domain)
            after = Unread(said.part((named[-1][1], len(said.text))))
            if name := after.take_edge(lambda text: _is_a_name(text, calendars, view)):
                start = said.text.index(name, named[-1][1])
                target += f" {words.take_span((start, start + len(name)))}"  # "l'agenda famille"
        when, until = _take_times(words)
        is_alert = word_classes(said.lang, "deferring_words.list")["alert_nouns"].search(said.plain)
        if not target and (is_alert or plain and plain.calls or not (when and words.has("entry"))):
            return None
        words.take_last("enter_particle")
        words.take_first("for_me")
        words.take_first("new_entry")
        words.trim("entry_joint")
        words.take_first("a")
        if any(
            one.mood is Mood.request and one.joint in ("and", "then") for one in words.rest.clauses
        ):
            return None  # a second request
        if words and all(one.has("it") for one in view.index.hear(words.text)):
            return None
        given = {"title": words.text, "when": when, "until": until, "target": target}
        return self.claim(Sure.MUST if target else Sure.SHOULD, words.whole, action="add", **given)

    def _follow_up(self, words: Unread, view: HomeView) -> Claim | None:
        """The answer to "when is it?" or "what is it called?", or a new time for the entry."""
        said, talk = words.said, view.context.dialogue
        asked, calls = view.asked(self.tool.name), talk.last.calls
        added = [one.arguments for one in calls if one.name == self.tool.name and said.correction]
        if not (last := asked or next(iter(added), None)) or said.move or last["action"] != "add":
            return None
        old, new = read_when(last.get("when", ""), view.lang), (said.correction or said).as_time
        if asked and not asked.get("title") and said.mood not in (Mood.question, Mood.request):
            changes = {"title": words.text}
        elif new:
            changes = {"when": str(old.corrected(new, view.now) if old else new)}
        else:
            return None
        calls = [self.call(**{**last, **changes})]
        reason = "it completes or corrects an entry"
        return Claim(
            Sure.MUST, reason, (*calls,), binds=True, replaces=not asked, covers=words.whole
        )

    def _assess(self, context: ToolContext, action: str, **given: str) -> Assessment:
        view, said = self.view(context), context.utterance
        title = plain_text(given.get("title", ""))
        if said and any(plain_text(said.at(one)) not in title for one in said.conditions):
            raise Unable(phrase(view.lang, "cannot_wait"))
        calendar, entry = self._work_out(view, action, **given)
        question = _worded(f"ask_{action}_entry", calendar, entry, view)
        pinned = self._pinned(action, calendar, entry).arguments
        return Assessment(True, question, pinned, needs_yes=context.is_guess)

    def _work_out(
        self,
        view: HomeView,
        action: str,
        title: str = "",
        when: str = "",
        until: str = "",
        target: str = "",
    ) -> tuple[Device, CalendarEntry]:
        title, talk = " ".join(title.split()), view.context.dialogue
        if action == "remove":
            own = (
                one.undo.arguments for one in talk.deeds(HOME) if one.undo.name == self.tool.name
            )
            added = next(
                (one for one in own if plain_text(title) in plain_text(one["title"])), None
            )
            if not added:
                raise view.unable("only_own_entry")
            title, when, until, target = (
                added[key] for key in ("title", "when", "until", "target")
            )
        calendars, needed = find_calendars(target, view), _CREATE_EVENT
        needed, row = (
            (_DELETE_EVENT, "cannot_remove") if action == "remove" else (needed, "read_only")
        )
        if not (able := [one for one in calendars if view.state(one).supports(needed)]):
            raise view.unable(row, names=view.voice.names(calendars))
        call = self.call(action=action, title=title, when=when, until=until, target=target)
        start = read_when(when, view.lang)
        if start and start.repeat or len(title) > _LONGEST_TITLE:
            raise view.unable("no_repeats" if start and start.repeat else "long_message")
        if start and start.has_two_weeks(view.now.date()):
            raise view.lacking("entry_week", call)
        entry = start and _entry(title, start, until, view)
        if not title or not entry:
            raise view.lacking("entry_when" if title else "entry_what", call)
        if able[1:]:
            raise view.which(able, call)
        return able[0], entry

    def _pinned(self, action: str, calendar: Device, entry: CalendarEntry) -> ToolCall:
        length, start = entry.end - entry.start, entry.start.replace(tzinfo=None)
        return self.call(
            action=action,
            title=entry.title,
            when=str(When.of(start)) if entry.is_timed else str(start.date()),
            until=f"for {length // timedelta(minutes=1)} minutes",
            target=handle(calendar.id),
        )


def _is_a_name(text: str, calendars: list[Device], view: HomeView) -> bool:
    keys = {one.key for one in view.index.hear(text) if not one.has("of", "the")}
    forms = (form - {"*calendar"} for one in calendars for form in view.index.names[one.id])
    return bool(keys) and not view.index.hear(text)[-1].has("of", "the") and keys in map(set, forms)


def _take_times(words: Unread) -> tuple[str, str]:
    """The start, and the end or length. What cannot be read is passed on, and asked about."""
    said, until = words.said, ""
    starts: list[str] = []
    for one in words.times():
        text = words.take_span(one.span)
        both = Unread(read(text, said.lang))
        to, since = both.find("to_time"), both.find("from_time") or [(0, 0)] * (not one.when)
        if to and since:
            until = _as_a_clock(both.take_span((to[-1][1], len(both.said.text))), said.lang)
            day, first = both.take_span((0, since[0][0])), both.said.at((since[0][1], to[-1][0]))
            starts += filter(None, (day, _as_a_clock(first, said.lang)))
        elif one.when and (one.when.length or one.lead == "until"):
            until = str(one.when)
        else:
            starts.append(str(one.when or text))
    when: When | None = When()
    for start in starts:
        when = when and (part := read_when(start, said.lang)) and when.joined(part)
    return "" if not starts else str(when or " ".join(starts)), until


def _as_a_clock(text: str, lang: str) -> str:
    """By itself, "12 heures" is a length."""
    lead = table(lang, "times.list")["implied_clock"][0]
    return str(read_when(f"{lead} {text}", lang) or text)


def _entry(title: str, when: When, until: str, view: HomeView) -> CalendarEntry | None:
    """None if the words leave its start or its end open."""
    now, last = view.now, read_when(until, view.lang) if until else None
    start: datetime | None = None
    if last and last.clock and not when.names_day:  # "from 3 to 5 tomorrow"
        when = when.joined(replace(last, clock=None, exact=False, part="")) or when
    is_loose = bool(when.clock and not when.exact and not when.part)
    if is_loose and when.clock and 0 < when.clock.hour < _EARLIEST_HOUR:
        when = replace(when, part="afternoon")
    if is_timed := bool(when.clock or when.shift.seconds):
        start = when.resolve(now)
    elif when.kind in ("day", "delay") and when != When() and (day := when.date(now.date())):
        start = midnight(day, now)
    if not start:
        return None
    start = start.replace(second=0, microsecond=0)
    entry = CalendarEntry(
        start, is_timed, title, start + (_USUAL_LENGTH if is_timed else timedelta(1))
    )
    if not until:
        return entry
    end: datetime | None = None
    if last and last.length:
        lasts = last.length
        end = replace(lasts, seconds=0).after(start) + timedelta(seconds=lasts.seconds)
    elif last and last.clock:
        end = last.resolve(now if last.names_day else start)
        if (
            end and is_loose and last.exact and when.clock and end.date() == start.date()
        ):  # "7 to 9 pm"
            start = When(clock=when.clock).resolve(end, past=True) or start
    elif last and (day := last.date(now.date(), after=start.date())):
        end = midnight(day, now) + timedelta(1)
    is_sound = end and end > start and (is_timed or end == midnight(end.date(), now))
    return entry._replace(start=start, end=end) if end and is_sound else None


def _remove(calendar: Device, entry: CalendarEntry, view: HomeView) -> None:
    """Only a subscription tells an entry's uid."""
    listed: Future[Any] = Future()
    start, end = (entry.start - timedelta(1)).isoformat(), (entry.end + timedelta(1)).isoformat()
    given: dict[str, Any] = {"entity_id": calendar.id, "start": start, "end": end}
    view.wait(view.link.send("calendar/event/subscribe", first=listed, **given), calendar)
    events = view.wait(listed, calendar)["events"] or ()
    same = [
        one for one in events if CalendarEntry.of(one, view.now) == entry and not one.get("rrule")
    ]
    if not same or not same[-1].get("uid"):
        raise view.unable("entry_gone", names=view.voice.name(calendar))
    removed = view.link.send("calendar/event/delete", entity_id=calendar.id, uid=same[-1]["uid"])
    view.wait(removed, calendar)


def _worded(row: str, calendar: Device, entry: CalendarEntry, view: HomeView) -> str:
    voice, now, lang, length = view.voice, view.now, view.lang, entry.end - entry.start
    when = say_day(entry.start.date(), now.date(), lang)
    when = say_moment(entry.start, now, lang) if entry.is_timed else when
    if length != (_USUAL_LENGTH if entry.is_timed else timedelta(1)):
        span = say_span(int(length.total_seconds()), lang, is_oblique=False)
        when = voice.word("lasting", when=when, span=span)
    return voice.say(row, title=entry.title, when=when, name=voice.label(calendar))
