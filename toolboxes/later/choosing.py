"""Which plans a request to cancel means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.store import StoredPlan
from ovos_skill_agent.toolboxes.later.wording import say_when
from ovos_skill_agent.toolboxes.later.words import cue_words, lowered
from ovos_skill_agent.understanding.hearing import hear

_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


@dataclass(frozen=True)
class Choice:
    plans: Sequence[StoredPlan]
    is_sure: bool
    """Otherwise these only may be meant."""


def choose(
    words: str,
    plans: Sequence[StoredPlan],
    mentioned: Sequence[StoredPlan],
    clock: ClockReading,
    lang: str,
) -> Choice:
    """`mentioned` are those last spoken of, in that order."""
    cues, text, wanted = cue_words(lang), lowered(words), telling_words(words, lang)
    names_plans = cues.find(text, "plan")
    if wanted:
        plans = [plan for plan in plans if wanted <= _words_of(plan, clock, lang)]
        fitting = [plan for plan in mentioned if plan in plans]
        # An answer to "which one" is about those that were named.
        mentioned = fitting if len(mentioned) > 1 else []
    if cues.find(text, "all"):
        return Choice(plans if names_plans or len(mentioned) < 2 else mentioned, bool(plans))
    if place := next((key for key in _PLACES if cues.find(text, key)), ""):
        among = mentioned if len(mentioned) > 1 else plans
        if place == "last" and len(mentioned) < 2:
            among = sorted(plans, key=lambda plan: plan.id)
        chosen = among[_PLACES[place] :][:1]
        return Choice(chosen or among, bool(chosen))
    among = mentioned or plans
    return Choice(among, len(among) == 1 and bool(wanted or mentioned or names_plans))


def telling_words(words: str, lang: str) -> set[str]:
    """Those that could tell one plan from another."""
    plain = cue_words(lang).pattern("cancel", "all", "plan", "filler", *_PLACES)
    return _stems(plain.sub(" ", lowered(hear(words, lang).text).replace("'s ", " ")), lang)


def _words_of(plan: StoredPlan, clock: ClockReading, lang: str) -> set[str]:
    when = say_when(plan.schedule, clock, lang)
    moment = plan.schedule.due(clock).astimezone(clock.now.tzinfo)
    hours = f"{moment.hour} {moment.hour % 12 or 12}"
    return _stems(f"{plan.call.what} {to_words(plan.call.arguments)} {when} {hours}", lang)


def _stems(text: str, lang: str) -> set[str]:
    return {fold(stem(word, lang)) for word in re.findall(r"\d+|[^\W\d_]+", text.lower())}
