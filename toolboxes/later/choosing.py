"""Which plans a request to cancel means."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.store import StoredPlan
from ovos_skill_agent.toolboxes.later.wording import say_plan
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.provisos import CUES
from ovos_skill_agent.understanding.times import WEEK, Length, Time, When
from ovos_skill_agent.understanding.utterance import Utterance, read
from ovos_skill_agent.understanding.windows import Window

PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ABOUT_SECONDS = 90
_MOST_DAYS = 62
_SWITCHING = ("starts", "ends", "leaves")
_GENERAL = ("cancel", "all", "plan", "filler", "switches", "skip", "next")


class MeantPlans(NamedTuple):
    plans: Sequence[StoredPlan]
    is_sure: bool
    """Otherwise these only may be meant."""


def cue_words(lang: str) -> WordClasses:
    return word_classes(lang, "later_words.list")


def leaves_as_it_is(said: Utterance) -> bool:
    """ "Leave it off" says the same as "don't turn it on"."""
    if said.mood not in (Mood.request, Mood.unclear) or said.times or len(said.clauses) != 1:
        return False
    leaves = _ways(said.lang)["leaves"].search(said.plain)
    return bool(leaves) and _way(said.plain, said.lang) in ("starts", "ends")


def is_only_a_no_to_a_day(said: Utterance) -> bool:
    """ "Not tomorrow" may answer anything, so it is about a plan only if one is in view."""
    noes = condition_words(said.lang).spans(said.text, "but_not") if said.times else []
    return bool(noes) and not said.without([*noes, *(one.span for one in said.times)]).plain


class PlanWords:
    """What an utterance tells of the plans that it means."""

    def __init__(self, said: Utterance) -> None:
        if (bare := _POSSESSIVE.sub("", said.text)) != said.text:
            said = read(bare, said.lang)  # "tomorrow's plan" names a day
        times = [one for one in said.times if _tells(one)]
        self._is_negated = said.mood is Mood.negation
        lengths = [one for one in said.times if one.when and one.when.length.days]
        lengths *= bool(cue_words(said.lang)["skip"].search(said.plain))
        self._resting = sum(one.when.length.days for one in lengths if one.when)
        negations = [one.negation for one in said.clauses if one.negation]
        self._lang, self._times = said.lang, [one.when for one in times if one.when]
        self._text = said.without([*negations, *(one.span for one in times + lengths)]).plain
        self._is_told = bool((told := condition_words(said.lang)["tell"]).search(self._text))
        self._text = condition_words(said.lang)[CUES].sub("", told.sub("", self._text))
        general = cue_words(said.lang)[(*_GENERAL, *PLACES)]
        self._way = _way(cue_words(said.lang)["cancel"].sub("", self._text), said.lang)
        if (times or lengths) and self.has("skip"):
            self._way = ""  # German "lass morgen aus" switches nothing off
        if leaves_as_it_is(said):
            self._way = "starts" if self._way == "ends" else "ends"
        self._things = _stems(_ways(said.lang)[_SWITCHING].sub("", self._text), said.lang)
        self._things &= _stems(general.sub("", self._text), said.lang)
        self.describes = bool(self._things or self._times or self._is_told)

    def has(self, *names: str) -> bool:
        return bool(cue_words(self._lang)[names].search(self._text))

    def days(self, clock: ClockReading) -> list[date]:
        """Those whose turns it calls off. "Cancel the Friday plan" means every Friday."""
        if 0 < self._resting <= _MOST_DAYS:  # "pause that for a week"
            return [clock.now.date() + timedelta(ahead) for ahead in range(self._resting)]
        whens = [one for one in self._times if not one.repeat and one.kind != "delay"]
        if not self.has("skip") and not self._is_negated:
            whens = [one for one in whens if one.weekday is None or one.which is not None]
        return [day for one in whens for day in days_of(one, clock.now.date())]

    def choose(
        self, plans: Sequence[StoredPlan], mentioned: Sequence[StoredPlan], clock: ClockReading
    ) -> MeantPlans:
        """`mentioned` are those last spoken of, in that order."""
        plans = [plan for plan in plans if self._fits(plan, clock)]
        # An answer to "which one" is about those that were named.
        holds = len(mentioned) > 1 or not self.describes
        named = [plan for plan in mentioned if plan in plans and holds]
        if self.has("all"):
            return MeantPlans(plans if self.has("plan") or len(named) < 2 else named, bool(plans))
        if place := next((key for key in PLACES if self.has(key)), ""):
            among = named if len(named) > 1 else plans
            if place == "last" and len(named) < 2:
                among = sorted(plans, key=lambda plan: plan.id)
            chosen = among[PLACES[place] :][:1]
            return MeantPlans(chosen or among, bool(chosen))
        among = named or plans
        return MeantPlans(
            among, len(among) == 1 and bool(self.describes or named or self.has("plan"))
        )

    def _fits(self, plan: StoredPlan, clock: ClockReading) -> bool:
        call, due = plan.call, plan.due(clock)
        words = f"{say_plan(plan, clock, self._lang)} {to_words(call.arguments)} {call.heard}"
        words += f" {due.hour} {due.hour % 12 or 12}" if due else ""
        # The "opens" of "when the door opens" is no way of switching.
        ways = {_way(plain(one), self._lang) for one in (call.what, call.heard or call.what)}
        return (
            self._things <= _stems(plain(words), self._lang)
            and not (self._is_told and call.tool)
            and not (call.tool and all({self._way, one} == {"starts", "ends"} for one in ways))
            and all(_is_at(plan, when, clock) for when in self._times)
        )


def in_order(plans: Sequence[StoredPlan], clock: ClockReading) -> list[StoredPlan]:
    """The next first, and last those that wait for something."""
    return sorted(plans, key=lambda one: due.timestamp() if (due := one.due(clock)) else math.inf)


def days_of(when: When, today: date) -> list[date]:
    """The days to come of "tomorrow", "this weekend" or "next week"."""
    first = when.likelier.date(today)
    if when.repeat or not (when.names_day or when.is_period) or not first:
        return []
    count = (
        {"week": 7, "weekend": 2, "month": 31}.get(when.period or "month") if when.is_period else 1
    )
    days = [first + timedelta(ahead) for ahead in range(count or 0)]
    return [one for one in days if one >= today and (count != 31 or one.month == first.month)]


def has_a_turn_on(plan: StoredPlan, day: date, clock: ClockReading) -> bool:
    if plan.schedule is None:
        window = plan.condition.window if plan.condition else Window()
        return plan.repeats and day.weekday() in (window.weekdays or WEEK) or day == window.day
    first = plan.schedule.due(clock).astimezone(clock.now.tzinfo).date()
    return day == first or (plan.repeats and day > first and plan.schedule.falls_on(day))


def _tells(time: Time) -> bool:
    """ "The second one" is no date."""
    return bool(time.when and not time.when.length and (time.when.clock or not time.doubtful))


def _is_at(plan: StoredPlan, when: When, clock: ClockReading) -> bool:
    today = clock.now.date()
    if not (schedule := plan.schedule):
        days = days_of(when, today)
        return bool(plan.condition and plan.condition.window and not days) or any(
            has_a_turn_on(plan, day, clock) for day in days
        )
    due = schedule.due(clock).astimezone(clock.now.tzinfo)
    if when.sun not in ("", schedule.rule.sun):
        return False
    if when.kind == "delay":
        # As it was said then, or as it would be said now.
        delay = when.shift.after(clock.now).timestamp() - clock.now.timestamp()
        starts = (plan.created, clock.now.timestamp())
        return any(abs(start + delay - due.timestamp()) < _ABOUT_SECONDS for start in starts)
    if when.clock:
        hours = 24 if when.exact else 12
        if (when.clock.hour - due.hour) % hours or when.clock.minute != due.minute:
            return False
    if when.part and not When(part=when.part).joined(When(clock=due.time(), exact=True)):
        return False
    if when.repeat:
        return set(when.repeat) <= set(schedule.weekdays) and when.every in (
            Length(),
            schedule.rule.every,
        )
    if (dated := replace(when, clock=None, exact=False, part="", sun="", from_sun=0)) == When():
        return True
    return any(
        has_a_turn_on(plan, day, clock)
        for day in days_of(dated, today) or filter(None, [dated.date(today)])
    )


def _ways(lang: str) -> WordClasses:
    return word_classes(lang, "deferring_words.list")


def _way(words: str, lang: str) -> str:
    """Whether they switch on or off. Empty if that is not plain."""
    return "".join(name for name in ("starts", "ends") if _ways(lang)[name].search(words))


def _stems(words: str, lang: str) -> set[str]:
    return {stem(word, lang) for word in re.findall(r"\d+|[^\W\d_]+", words)}
