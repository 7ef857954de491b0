"""When a device was last in a state, and for how long: from the recorder, where there is one."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.tools import Example, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.moments import say_moment, say_span
from ovos_skill_agent.toolboxes.home import answers, targets
from ovos_skill_agent.toolboxes.home.devices import Device, EntityState
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView
from ovos_skill_agent.toolboxes.home.features.periods import Period, find_period, take_day
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED
from ovos_skill_agent.understanding.utterance import Utterance, read

HISTORY = "home_history"
_STATES = ("on", "off", "open", "closed", "locked", "unlocked", "playing", "home", "away")
_GAPS = ("unavailable", "unknown", "")
_LOOK_BACK = (timedelta(days=2), timedelta(days=60))
"""A short look mostly does, and a long one at a busy sensor is slow."""


class Spell(NamedTuple):
    """A time for which the device was in the state that is asked about, or was not."""

    start: datetime
    end: datetime
    value: str
    fits: bool


class StateHistory(Feature):
    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        example = Example("shed door open long?", {"target": "shed door", "state": "open"})
        self.define(self.home_history, examples=(example,))

    def home_history(
        self,
        context: ToolContext,
        target: str,
        state: Annotated[str, Field(description=", ".join(_STATES))] = "",
        day: Annotated[str, Field(description="To count the times on that day")] = "",
    ) -> Answer:
        """Tell when a device was last in a state, and for how long."""
        view = self.view(context)
        state = state if state in _STATES else _take_state(Unread(read(state, view.lang)))
        found = _look(target, state, view)
        devices = [view.home.devices[one] for one in found.choices or found.ids]
        if found.trouble == "which" or len(devices) > MOST_NAMED:
            raise view.which(devices, self.call(state=state, day=day))
        if found.trouble:
            raise view.unable("none", target=target)
        context.dialogue.mention(HOME, found.ids)
        period = find_period(day, view, past=True) if day else None
        if period and period.start > view.now:
            raise view.unable("which_day")
        return view.answer(*(_told(one, state, period, view) for one in devices))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        if not words.has("how_long", "past"):
            return None
        words.take_courtesy()
        words.take_first("tell_me")
        is_last, is_past = words.take_all("last_time"), words.has("past")
        is_asked = words.take_all("how_long") or is_past and words.take_first("at_what_time")
        day = take_day(words)
        if day is None or not (is_asked or day and is_past and words.take_first("whether")):
            return None
        state = _take_state(words)
        words.take_all("history_aside")
        words.trim("filler")
        if not words or not (state or is_last or words.has("changed")):
            return None
        found = _look(words.text, state, view)
        is_known = found.trouble in ("", "which")
        # "When was the Brandenburg Gate opened" has a word of the home too.
        if not is_known and not (is_last and targets.is_about_a_home(found.keys)):
            return None
        sure = Sure.MUST if is_known else Sure.SHOULD
        return self.claim(sure, words.whole, target=words.text, state=state, day=day)


def of_the_past(said: Utterance) -> dict[str, str] | None:
    """The arguments but for the target, of a question that code cannot read whole."""
    words = Unread(said)
    day = take_day(words) or ""
    if not words.has("past") or not (day or words.has("at_what_time", "last_time")):
        return None
    return {"state": _take_state(words), "day": day}


def _take_state(words: Unread) -> str:
    """The last such word, since "the light on the porch" has one too."""
    found = [(span[1], -span[0], one) for one in _STATES for span in words.find(f"was_{one}")]
    if not found:
        return ""
    end, start, state = max(found)
    words.take_span((-start, end))
    return state


def _look(target: str, state: str, view: HomeView) -> targets.Targets:
    return targets.look(target, "home" if state == "away" else state, view.index, view.scene)


def _told(device: Device, wanted: str, period: Period | None, view: HomeView) -> str:
    voice, now, lang, state = view.voice, view.now, view.lang, view.state(device)
    name = voice.label(device) if device.domain == "person" else voice.name(device)
    if wanted in ("locked", "unlocked") and "lock" not in (device.domain, device.device_class):
        return voice.say("no_lock", names=name)
    is_gone = state.value in _GAPS
    gone = voice.say("unavailable", names=name) if is_gone else ""

    def say(row: str, spell: Spell, seconds: float | None = None, **more: object) -> str:
        value = answers.state_word(device, EntityState(spell.value, {}))
        length = max(1, int(_seconds(spell.start, spell.end) if seconds is None else seconds))
        return voice.say(
            row,
            name=name,
            state=voice.state(value),
            wanted=wanted and voice.state("not_home" if wanted == "away" else wanted),
            when=(when := say_moment(spell.start, now, lang)),
            then=when.removeprefix(f"{voice.word('before_a_day')} "),
            span=say_span(length, lang, is_oblique=False),
            since=say_span(length, lang),
            **more,
        )

    for back in [now - period.start] if period else _LOOK_BACK:
        spells = _spells(device, wanted, now - back, view)
        if any(one.fits for one in spells[1:]):
            break
    if not spells:
        if is_gone:
            return gone
        since = min(now, datetime.fromisoformat(state.since))
        only = Spell(since, now, state.value, _fits(device, state.value, wanted))
        return f"{say('at_least_since', only)} {voice.say('no_records')}"
    fitting = [one for one in spells if one.fits]
    if period and spells[0].start >= period.end:
        return say("records_begin", spells[0])
    if period and wanted:
        fitting = [one for one in fitting if one.start < period.end]
        is_cut = spells[0].start > period.start + timedelta(minutes=1)
        cut = say("records_begin", spells[0]) if is_cut else ""
        if not fitting:
            return f"{say('never_then', spells[0])} {cut}".strip()
        total = sum(_seconds(one.start, min(one.end, period.end)) for one in fitting)
        row = (
            "times_then"
            if fitting[1:]
            else "in_all_then"
            if fitting[0] is spells[0]
            else "once_then"
        )
        return f"{say(row, fitting[-1], total, count=len(fitting))} {cut}".strip()
    if not fitting:
        return f"{say('not_since', spells[0])} {gone}".strip()
    last = fitting[-1]
    if last is spells[-1] and not is_gone:
        return say("at_least_since" if last is spells[0] else "has_been", last)
    is_cut = last is spells[0]
    said = say("was_until", last._replace(start=last.end)) if is_cut else say("was_last", last)
    return f"{said} {gone or say('state_now', spells[-1])}"


def _spells(device: Device, wanted: str, start: datetime, view: HomeView) -> Sequence[Spell]:
    """None without records. A restart repeats a state or puts a gap into it, and is no change."""
    try:
        found = view.link.ask(
            "history/history_during_period",
            start_time=start.isoformat(),
            entity_ids=[device.id],
            minimal_response=True,
            no_attributes=True,
        )
    except HomeError as error:
        if error.cause != "rejected":
            raise
        return []
    now, state = view.now, view.state(device)
    rows = [
        (datetime.fromtimestamp(one.get("lc") or one["lu"], now.tzinfo), one["s"])
        for one in found.get(device.id, ())
    ]
    if not rows:
        return []
    # The recorder writes some seconds late.
    rows.append((max(rows[-1][0], datetime.fromisoformat(state.since)), state.value))
    known = [one for one in rows if one[1] not in _GAPS]
    end = rows[-1][0] if state.value in _GAPS else now

    def key(row: tuple[datetime, str]) -> object:
        return _fits(device, row[1], wanted) if wanted else row[1]

    runs = [[*some] for _, some in groupby(known, key)]
    ends = [*(one[0][0] for one in runs[1:]), end]
    return [
        Spell(run[0][0], until, _lasting(run), _fits(device, run[0][1], wanted))
        for run, until in zip(runs, ends, strict=False)
    ]


def _seconds(start: datetime, end: datetime) -> float:
    """Subtracting them would count by the wall clock, which may have been changed between."""
    return end.timestamp() - start.timestamp()


def _lasting(run: Sequence[tuple[datetime, str]]) -> str:
    """A gate that was "opening", "open" and "closing" was open."""
    return "open" if any(value in ("opening", "closing") for _, value in run) else run[-1][1]


def _fits(device: Device, value: str, wanted: str) -> bool:
    state = EntityState(value, {})
    if wanted == "away":
        return not answers.is_in(device, state, "home")
    return not wanted or answers.is_in(device, state, wanted)
