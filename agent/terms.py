"""From the words of a condition and a time to the terms on which an act runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property

from ovos_skill_agent.agent.conditions import Condition, ConditionMode, unpinned
from ovos_skill_agent.agent.senses import Fact, Senses, Unclear
from ovos_skill_agent.agent.tools import Toolbox, ToolContext
from ovos_skill_agent.speech.phrases import has_words_for, phrase
from ovos_skill_agent.understanding.provisos import Proviso, alternatives, read_proviso
from ovos_skill_agent.understanding.times import WEEK, When, read_when
from ovos_skill_agent.understanding.times.sun import SUN_TIMES, Position

WHICH = "condition"
"""In the dialogue: a question about a condition is open."""


@dataclass(frozen=True)
class ActTerms:
    when: str
    """A time that is left to plan for. That of a condition which waits has become part of it."""
    condition: Condition | None
    may_mean_waiting: bool = False
    """It is taken for an "if", and its conjunction is also a "when"."""

    @property
    def is_for_now(self) -> bool:
        return not self.when and not (self.condition and self.condition.waits)


class Surroundings:
    """What the toolboxes that are open to an asker can see."""

    def __init__(self, toolboxes: Sequence[Toolbox], context: ToolContext) -> None:
        self._toolboxes, self._context, self._lang = toolboxes, context, context.asker.lang
        self.senses: dict[str, Senses] = {
            one.id: one.senses for one in toolboxes if one.senses and one.open_to(context.asker)
        }

    @cached_property
    def now(self) -> datetime:
        told = (one.now() for one in self._toolboxes)
        return next(filter(None, told), None) or datetime.now().astimezone()

    @cached_property
    def place(self) -> Position | None:
        """A toolbox that sees the home knows better than the device's own setting. It may block."""
        ordered = sorted(self._toolboxes, key=lambda one: one.senses is None)
        return next(filter(None, (one.place() for one in ordered)), None)

    def read(self, words: str, when: str = "", answer: str = "") -> ActTerms:
        """At once, changing nothing. Raises Unclear."""
        if words.startswith("{"):
            if not (condition := unpinned(words)) or (when and condition.waits):
                raise Unclear
            return ActTerms(when, condition)
        troubles = []
        # A model may write English in any conversation.
        for lang in dict.fromkeys([self._lang, "en-US"]):
            proviso = read_proviso(words, lang, self.now.date()) if has_words_for(lang) else None
            try:
                if proviso:
                    return self._terms(proviso, lang, when, answer)
            except Unclear as trouble:
                troubles.append(trouble)
        raise next((one for one in troubles if one.said), Unclear())

    def catch_up(self) -> None:
        for senses in self.senses.values():
            senses.catch_up(self._lang)

    def about(self, words: str) -> dict[str, tuple[str, ...]]:
        try:
            condition = self.read(words).condition if words and self.senses else None
        except Unclear:
            return {}
        return condition.about if condition else {}

    def settle(self, words: str, when: str = "", may_act_now: bool = True) -> ActTerms:
        """As `read`, by the state of this moment, so it may block.

        With `may_act_now`, "when it is above 25" is for now if that is so already.
        """
        self.catch_up()
        terms = self.read(words, when)
        if not (condition := terms.condition):
            return terms
        if condition.window.follows_the_sun and not condition.window.place:
            if not self.place:
                raise Unclear(phrase(self._lang, "later_no_place"))
            condition = replace(condition, window=replace(condition.window, place=self.place))
        is_state = not (condition.lasting or condition.delay or unpinned(words))
        is_state &= not any(one.is_event for one in condition.facts)
        if may_act_now and condition.mode == "once" and is_state and self.holds(condition):
            condition = replace(condition, mode="check")
        if condition.waits and not condition.facts:
            return ActTerms(_start_of(condition), None)
        return replace(terms, condition=condition)

    def holds(self, condition: Condition) -> bool | None:
        return condition.holds(condition.look(self.senses), self.now)

    def why_not(self, terms: ActTerms) -> str:
        """For a condition that is for now. Empty if it holds."""
        if not terms.condition or (is_so := self.holds(terms.condition)):
            return ""
        condition, lang = terms.condition, self._lang
        is_untimely = condition.window and not condition.window.covers(self.now)
        if is_so is not None and (not condition.facts or is_untimely):
            return phrase(lang, "later_not_now", condition=self.say(condition))
        said = [
            condition.tell(self.senses, lang),
            phrase(lang, "later_cannot_tell" if is_so is None else "later_not_so"),
            phrase(lang, "later_may_wait") if terms.may_mean_waiting and is_so is False else "",
        ]
        return " ".join(filter(None, said))

    def say(self, condition: Condition, cue: str = "") -> str:
        return condition.say(self.senses, self.now, self._lang, cue)

    def refusal(self, trouble: Unclear) -> str:
        """A question of its own is noted, so that the next words can answer it."""
        if trouble.asks:
            self._context.dialogue.ask(WHICH, True)
        if not trouble.said:
            return phrase(self._lang, "cannot_wait")
        return (
            trouble.said if trouble.asks else phrase(self._lang, "later_stopped", why=trouble.said)
        )

    def _terms(self, proviso: Proviso, lang: str, when: str, answer: str) -> ActTerms:
        said = read_when(when, self._lang) if when else When()
        said = said and (said.joined(proviso.at) if proviso.at else said)
        if said is None:
            raise Unclear(phrase(self._lang, "later_no_time"))
        cue, is_timed = proviso.cue, bool(said.clock or said.sun or said.every)
        if not proviso.claim and not proviso.window:  # "when the sun sets"
            if not proviso.at or cue == "unless":
                raise Unclear
            return ActTerms(
                str(replace(said, repeat=said.repeat or WEEK * (cue == "standing"))), None
            )
        waits = cue not in ("check", "unless")
        facts, is_any = self._facts(proviso.claim, lang, waits and not is_timed, answer)
        guards, is_loose = self._facts(proviso.guard, lang, False, answer)
        has_event = any(one.is_event for one in facts)
        if is_loose or any(one.is_event for one in guards) or (has_event and cue == "unless"):
            raise Unclear
        is_awaited = any(one.is_awaited for one in facts) or (cue == "either" and not facts)
        is_due = is_timed or (said.kind == "delay" and said != When())
        mode: ConditionMode = "standing" if cue == "standing" else "once"
        if cue in ("check", "either", "unless") and not (has_event or proviso.lasting):
            mode = "once" if is_awaited and not is_due and cue != "unless" else "check"
        lasting = max([proviso.lasting, *(one.settles for one in facts)]) * (mode != "check")
        condition = Condition(mode, facts, guards, is_any, cue == "unless", proviso.window, lasting)
        if condition.waits:
            return ActTerms("", self._with_its_time(condition, said))
        if proviso.window.day not in (None, self.now.date()):
            raise Unclear  # "if it is cold tomorrow" is a forecast, or names no hour
        return ActTerms("" if said == When() else str(said), condition, cue == "either")

    def _with_its_time(self, condition: Condition, said: When) -> Condition:
        """ "Five minutes later", "tonight" or "on weekdays", beside a condition that waits."""
        if condition.is_negated:
            raise Unclear
        if said.kind == "delay" and not said.shift.months and not said.shift.is_negative:
            condition = replace(condition, delay=said.shift.days * 86_400 + said.shift.seconds)
        elif (window := condition.window.within(said, self.now.date())) is not None:
            condition = replace(condition, window=window)
        else:
            raise Unclear
        return replace(condition, mode="standing") if condition.window.weekdays else condition

    def _facts(
        self, claim: str, lang: str, waits: bool, answer: str
    ) -> tuple[tuple[Fact, ...], bool]:
        """ "The door and the gate are shut" is one, and "it rains and the gate is open" two."""
        if not claim:
            return (), False
        try:
            return (self._fact(claim, lang, waits, answer),), False
        except Unclear:
            parts, is_any = alternatives(claim, lang)
            if len(parts) < 2 or not all(parts):
                raise
        return tuple(self._fact(part, lang, waits, answer) for part in parts), is_any

    def _fact(self, words: str, lang: str, waits: bool, answer: str) -> Fact:
        context = replace(self._context, asker=replace(self._context.asker, lang=lang))
        for name, senses in self.senses.items():
            try:
                if fact := senses.read(words, context, waits, answer):
                    return replace(fact, toolbox=name)
            except Unclear:
                if lang == self._lang or not has_words_for(self._lang):
                    raise
        raise Unclear


def having_heard(condition: str, toolboxes: Sequence[Toolbox], context: ToolContext) -> ToolContext:
    """For reading or trying the act that follows it. What is noted there is not kept."""
    about = Surroundings(toolboxes, context).about(condition)
    return replace(context, dialogue=context.dialogue.supposing(about)) if about else context


def _start_of(condition: Condition) -> str:
    """To wait for nothing but some hours is to plan for their beginning."""
    window = condition.window
    if not window.start or condition.delay or condition.lasting:
        raise Unclear
    when = When(repeat=window.weekdays or WEEK * (condition.mode == "standing"))
    if day := window.day:
        when = When(year=day.year, month=day.month, day=day.day)
    if window.start in SUN_TIMES:
        return str(replace(when, sun=window.start))
    return str(replace(when, clock=time.fromisoformat(window.start), exact=True))
