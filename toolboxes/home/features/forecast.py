"""The forecast for the home. It is claimed weakly, so a weather skill comes first."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.tools import Example, ToolContext
from ovos_skill_agent.speech.dates import say_time
from ovos_skill_agent.speech.moments import say_day
from ovos_skill_agent.toolboxes.home.devices import Device, Json
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView
from ovos_skill_agent.toolboxes.home.features.periods import Period, find_period, midnight, take_day
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import read

_FEATURES = {"daily": 1, "twice_daily": 4, "hourly": 2}
_WET = ("lightning-rainy", "hail", "snowy", "snowy-rainy", "pouring", "rainy")
_MOST_DAYS = 7


class Forecast(Feature):
    domain = "weather"

    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        example = Example("dry in Oslo on Monday?", {"day": "Monday", "place": "Oslo"})
        self.define(self.home_forecast, serves=("needs/weather",), examples=(example,))

    def home_forecast(
        self,
        context: ToolContext,
        day: str = "",
        place: Annotated[str, Field(description="Only if one is named")] = "",
    ) -> Answer:
        """Tell the weather forecast for the home."""
        view = self.view(context)
        voice, words = view.voice, Unread(read(place, view.lang))
        words.take_all("at_home")
        stations = view.devices(self.domain)
        if not (stations := view.named(words.text, stations) if words else stations):
            raise view.unable("only_at_home")
        station = min(stations, key=lambda one: _rank(one, view))
        state, period, said = view.state(station), find_period(day, view), []
        if state.value == "unavailable":
            raise view.unable("unavailable", names=voice.name(station))
        if not day and (degrees := state.number("temperature")) is not None:
            sky = voice.state(state.value)
            said.append(voice.say("weather_now", sky=sky, degrees=round(degrees)))
        days = _days(station, period, view)
        if not days and not said:
            raise view.unable("no_forecast")
        if days and not said:
            days[0] = voice.word("for_the_home", forecast=days[0])
        return view.answer(*said, *(one[0].upper() + one[1:] for one in days))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said = words.said
        if not words.has("weather", "warmth") or said.mood in (Mood.remark, Mood.negation):
            return None
        day = take_day(words)
        # "How warm is it" is for the thermostat, and "how warm will it be tomorrow" is not.
        if day is None or not (words.has("weather") or day and not (plain and plain.calls)):
            return None
        if day in ("", "today") and not words.has("weather") and not words.has("at_home"):
            return None
        words.take_all("weather", "warmth", "at_home", "tell_me", "weather_aside")
        words.take_courtesy()
        words.trim("asking", "filler", "the", "a", "in", "of")
        place = words.text if words else ""
        if place and not view.named(place, view.devices(self.domain)):
            return None
        return self.claim(Sure.CAN, words.whole, day=day, place=place)


def _rank(station: Device, view: HomeView) -> tuple[bool, bool, bool]:
    """Home Assistant names the forecast that it sets up itself after the home."""
    state = view.state(station)
    foretells = any(map(state.supports, _FEATURES.values()))
    return state.value == "unavailable", not foretells, "home" not in station.id


def _days(station: Device, period: Period, view: HomeView) -> list[str]:
    now, lang = view.now, view.lang
    kinds = [one for one, bit in _FEATURES.items() if view.state(station).supports(bit)]
    is_part = period.end - period.start < timedelta(1)
    for kind in reversed(kinds) if is_part else kinds:
        found = view.fetch(station, "get_forecasts", type=kind).get("forecast") or ()
        dated = [
            (datetime.fromisoformat(one["datetime"]).astimezone(now.tzinfo), one) for one in found
        ]
        if is_part and kind == "hourly":
            hours = [
                (at, one)
                for at, one in dated
                if period.start - timedelta(hours=1) < at < period.end
            ]
            if hours:
                first, last = say_time(hours[0][0], lang), say_time(period.end, lang)
                day = say_day(hours[0][0].date(), now.date(), lang)
                when = view.voice.word("from_then", day=day, first=first, last=last)
                return [_worded(when, [one for _, one in hours], view)]
            continue
        start = midnight(max(period.start, now).date(), now)
        end = midnight(period.start.date(), now) + timedelta(1) if is_part else period.end
        days = groupby(
            ((at, one) for at, one in dated if start <= at < end), lambda row: row[0].date()
        )
        said = [
            _worded(say_day(day, now.date(), lang), [one for _, one in rows], view)
            for day, rows in days
        ]
        if said:
            return said[:_MOST_DAYS]
    return []


def _worded(when: str, rows: Sequence[Json], view: HomeView) -> str:
    def numbers(*keys: str) -> list[int]:
        values = (row.get(key) for row in rows for key in keys)
        return [round(one) for one in values if isinstance(one, int | float)]

    voice, skies = (
        view.voice,
        Counter(str(one["condition"]) for one in rows if one.get("condition")),
    )
    # One wet hour matters more than five dry ones.
    sky = next((one for one in _WET if one in skies), None) or max(
        skies, key=skies.__getitem__, default=""
    )
    parts = [voice.state(sky)] if sky else []
    if degrees := numbers("temperature", "templow"):
        low, high = min(degrees), max(degrees)
        parts.append(voice.word("degrees" if low == high else "between", number=low, high=high))
    if chance := max(numbers("precipitation_probability"), default=0):
        parts.append(voice.word("chance", number=chance))
    return voice.word("on_that_day", day=when, what=", ".join(parts) or voice.state("unknown"))
