"""A condition as it is approved and kept: whether it holds, and how it is said."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, lru_cache
from typing import Literal

from pydantic import TypeAdapter

from ovos_skill_agent.agent.senses import Fact, Senses, Sight, Unclear
from ovos_skill_agent.speech.dates import say_time
from ovos_skill_agent.speech.moments import say_day, say_listed, say_span
from ovos_skill_agent.speech.repeats import say_weekdays, when_word
from ovos_skill_agent.understanding.times.sun import SUN_TIMES
from ovos_skill_agent.understanding.windows import MIDNIGHT, Window

ConditionMode = Literal["check", "once", "standing"]


@dataclass(frozen=True)
class Condition:
    mode: ConditionMode
    """It is looked at when the act is due, or waited for: once, or each time."""
    facts: tuple[Fact, ...] = ()
    guards: tuple[Fact, ...] = ()
    """They must hold too, and their changes set nothing off."""
    is_any: bool = False
    """One of the facts is enough."""
    is_negated: bool = False
    window: Window = Window()
    lasting: int = 0
    """The seconds for which it must have held."""
    delay: int = 0
    """The seconds from then to the act."""

    @property
    def waits(self) -> bool:
        return self.mode != "check"

    @property
    def all_facts(self) -> tuple[Fact, ...]:
        return self.facts + self.guards

    @property
    def about(self) -> dict[str, tuple[str, ...]]:
        """By toolbox, what "it" means after it: "if the gate is open, close it"."""
        return {one.toolbox: one.about for one in self.all_facts if one.about}

    def pinned(self) -> str:
        return _adapter().dump_json(self, exclude_defaults=True).decode()

    def look(self, senses: Mapping[str, Senses]) -> list[Sight]:
        """For each of `all_facts`."""
        return [
            senses[one.toolbox].look(one) if one.toolbox in senses else {} for one in self.all_facts
        ]

    def holds(self, sights: Sequence[Sight], now: datetime | None) -> bool | None:
        """None if nobody can tell. `now` is None while the clock is not to be believed."""
        each = [
            _combined(sight.values(), fact.needs_all) if sight else None
            for fact, sight in zip(self.all_facts, sights, strict=True)
        ]
        own, guards = each[: len(self.facts)], each[len(self.facts) :]
        in_time = not self.window or (self.window.covers(now) if now else None)
        found = _combined([_combined(own, not self.is_any), *guards, in_time], needs_all=True)
        return None if found is None else found != self.is_negated

    def tell(self, senses: Mapping[str, Senses], lang: str) -> str:
        """How things are: those that decide it, where not all do."""
        said = []
        for fact, sight in zip(self.all_facts, self.look(senses), strict=True):
            whole = _combined(sight.values(), fact.needs_all)
            things = [thing for thing, is_so in sight.items() if is_so is whole]
            said += [senses[fact.toolbox].tell(fact, things, lang)] if things else []
        return " ".join(dict.fromkeys(filter(None, said)))

    def say(self, senses: Mapping[str, Senses], now: datetime, lang: str, cue: str = "") -> str:
        """Such as "whenever the back door opens, between 10 PM and 6 AM". May raise Unclear."""
        if any(one.toolbox not in senses for one in self.all_facts):
            raise Unclear
        has_event = any(one.is_event for one in self.facts)
        is_long = self.lasting > max((one.settles for one in self.facts), default=0)
        is_change = self.waits and not is_long and (len(self.facts) == 1 or self.is_any)
        named = [
            senses[one.toolbox].name(one, lang, is_change or (has_event and one.is_event))
            for one in self.facts
        ]
        guards = [senses[one.toolbox].name(one, lang, False) for one in self.guards]
        joint = when_word(lang, "or" if self.is_any else "and")
        cue = cue or ("unless" if self.is_negated else self.mode)
        hours = say_window(self.window, now, lang)
        if not named:
            return when_word(lang, "not_within" if self.is_negated else "only_within", hours=hours)
        parts = [
            when_word(lang, cue, what=f" {joint} ".join(named)),
            guards and when_word(lang, "check", what=say_listed(guards, lang)),
            is_long and when_word(lang, "lasting", span=say_span(self.lasting, lang, False)),
            hours,
            self.delay and when_word(lang, "afterwards", span=say_span(self.delay, lang, False)),
        ]
        return ", ".join(str(part) for part in parts if part)


@lru_cache(maxsize=1024)
def unpinned(words: str) -> Condition | None:
    """None unless they are what `Condition.pinned` gives."""
    try:
        found = _adapter().validate_json(words) if words.startswith("{") else None
    except ValueError:
        return None
    is_sound = found and (found.facts or found.window) and min(found.lasting, found.delay) >= 0
    return found if is_sound else None


def say_window(window: Window, now: datetime, lang: str) -> str:
    def edge(name: str) -> str:
        if name in SUN_TIMES:
            return when_word(lang, name)
        return when_word(lang, "hour", time=say_time(time.fromisoformat(name), lang))

    parts = [say_day(window.day, now.date(), lang)] if window.day else []
    parts += [say_weekdays(window.weekdays, lang)] if window.weekdays else []
    if (window.start, window.end) in (("dusk", "dawn"), ("dawn", "dusk")):
        parts.append(when_word(lang, "dark" if window.start == "dusk" else "light"))
    elif window.start:
        form = "before" if window.start == MIDNIGHT else "between"
        form = "after" if window.end == MIDNIGHT else form
        parts.append(when_word(lang, form, start=edge(window.start), end=edge(window.end)))
    return " ".join(parts)


def _combined(values: Iterable[bool | None], needs_all: bool) -> bool | None:
    found = set(values)
    return (not needs_all) if (not needs_all) in found else None if None in found else needs_all


@cache
def _adapter() -> TypeAdapter[Condition]:
    return TypeAdapter(Condition)
