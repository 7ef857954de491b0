"""The routes of an utterance that takes back the request before it, or gives that a new time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from ovos_skill_agent.agent.amending import after_a_check, with_a_condition, with_an_end
from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.dialogue import Deed
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.route import (
    By,
    Route,
)
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import WHICH, Surroundings
from ovos_skill_agent.agent.tools import Toolbox, ToolContext
from ovos_skill_agent.speech.phrases import has_words_for, phrase
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.moves import Move, is_courtesy
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import Utterance, read

_HOURS = 12
_FRAGMENT_CHARS = 200


class Afterthoughts:
    def __init__(
        self,
        context: ToolContext,
        toolboxes: Sequence[Toolbox],
        catalog: Callable[[], Catalog],
        before: Route | None,
        was_asked: bool,
    ) -> None:
        """`was_asked`: the agent's last sentence was a question."""
        self._context, self._toolboxes, self._catalog = context, toolboxes, catalog
        self._dialogue, self._last = context.dialogue, context.dialogue.last
        self._before, self._was_asked = before, was_asked

    def taking_back(self, said: Utterance) -> Route | None:
        if said.move not in (Move.undo, Move.never_mind):
            return self._amended(said) or self._second_thought(said) or self._answer(said)
        deeds = self._dialogue.deeds()
        if said.move is Move.never_mind or self._last.questions:
            deeds = self.last_deeds()
        elif word_classes(said.lang, "later_words.list")["calls_off"].search(said.plain):
            deeds = [one for one in deeds if not one.restores]
        if not deeds:
            return self._second_thought(said)
        reason = "it takes back the last change"
        return Route(said, By.dialogue, reason, Sure.MUST, undoes=tuple(deeds))

    def _second_thought(self, said: Utterance) -> Route | None:
        """A "no" to a plan just read back, or a "never mind" after a word on something else."""
        before, last = self._before, self._last
        limits = said.conditions and not said.without(said.conditions).plain  # "only if it rains"
        if limits or said.move is Move.no and not self._was_asked and not _hurries(said):
            plans = self.last_plans()
        elif said.move is Move.never_mind and before and before.mood is not Mood.request:
            is_open = last.questions or last.when or last.has_acted
            plans = [] if is_open else [one for one in self._dialogue.deeds() if not one.restores]
        else:
            return None
        planner = self._catalog().planner
        plans = [one for one in plans if planner and one.toolbox == planner.toolbox]
        if not plans or any(one.is_lasting for one in plans):
            return None
        route = Route(said, By.dialogue, "it may take back a plan", Sure.MUST)
        return replace(route, undoes=tuple(plans), is_in_doubt=True)

    def _amended(self, said: Utterance) -> Route | None:
        """The last request once more, with a condition or an end that it lacked."""
        last, terms = self._last, None
        tools = [self._catalog().tools.get(one.name) for one in last.calls]
        if not tools or not has_words_for(said.lang) or said.text[_FRAGMENT_CHARS:]:
            return None
        if undoes := self.last_plans() if last.when or last.condition else []:
            terms = with_a_condition(said, last, Surroundings(self._toolboxes, self._context))
        elif last.condition and not last.has_acted:
            terms = after_a_check(said, last)
        was_asked = bool(self._was_asked and last.until and not last.has_acted)
        if not terms and (last.has_acted or was_asked):
            can_end = all(one and one.risk.way_back for one in tools)
            terms = with_an_end(said, last, was_asked) if can_end else None
            values = (to_words(one.arguments.get("value", "")) for one in last.calls)
            if not last.until and any(values):  # what it was before is known only to the deed
                undoes = undoes or self.last_deeds()
        if not terms:
            return None
        route = Route(said, By.dialogue, "new terms for the last request", Sure.MUST)
        route = replace(route, calls=self._again(), undoes=tuple(undoes), when=terms.when)
        return replace(route, condition=terms.condition, until=terms.until)

    def _again(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(one.name, one.arguments) for one in self._last.calls)

    def _answer(self, said: Utterance) -> Route | None:
        """To "which door?", asked of a condition."""
        last = self._last
        if not self._dialogue.question(WHICH) or not last.calls or said.mood is Mood.request:
            return None
        try:
            around = Surroundings(self._toolboxes, self._context)
            terms = around.read(last.condition, last.when, (said.correction or said).text)
        except Unclear:
            return None
        condition = terms.condition.pinned() if terms.condition else ""
        route = Route(said, By.dialogue, "the answer about a condition", Sure.MUST)
        route = replace(route, calls=self._again(), when=terms.when)
        return replace(route, condition=condition, until=last.until)

    def going_on(self, route: Route, said: Utterance, leans_back: bool) -> Route:
        """A correction, an answer and one more thing are wanted on the last request's terms."""
        last, before = self._last, self._before
        condition, until = last.condition, last.until
        if before and not last.has_acted:  # its act may never have reached the gate
            condition, until = condition or before.condition, until or before.until
        if said.move or _says_now(said):
            return route
        is_fragment = route.mood is Mood.unclear and route.when in ("", last.when)
        is_answer = any(one.binds and name in last.questions for name, one in route.claims.items())
        if said.correction or is_answer or (is_fragment and (last.questions or leans_back)):
            return replace(
                route, condition=route.condition or condition, until=route.until or until
            )
        adds = word_classes(said.lang, "move_words.list")["adds"].search(said.plain)
        has_its_own = route.when or route.condition or route.rest
        is_planned = self.last_plans() and (last.when or (condition and not until))
        if adds and route.mood is Mood.request and is_planned and not has_its_own:
            return replace(route, when=last.when, condition=condition)
        return route

    def brought_forward(self, route: Route, said: Utterance) -> Route | None:
        """ "Actually, turn it on now", after a plan for just that."""
        last, plans = self._last, self.last_plans()
        is_later = route.when or route.condition or route.rest or self._context.is_hurried
        adds = word_classes(said.lang, "move_words.list")["adds"].search(said.plain)
        if (
            not plans
            or is_later
            or adds
            or not _says_now(said)
            or not (last.when or last.condition)
        ):
            return None
        standing = condition_words(said.lang)["standing"].search(plain(last.condition))
        if standing or (read_when(last.when, said.lang) or When()).repeat:
            return None
        tools, planned = self._catalog().tools, [(one.name, one.arguments) for one in last.calls]
        for calls in (one.calls for one in route.claims.values() if one.calls):
            context = replace(self._context, dialogue=self._dialogue.supposing({}))
            with suppress(ToolError, KeyError):
                made = [prepare(tools[one.name], one.arguments, context) for one in calls]
                if [(one.tool.name, one.arguments) for one in made] == planned:
                    reason = "a plan is wanted now"
                    again = tuple(ToolCall(*one) for one in planned)
                    return replace(
                        route,
                        by=By.dialogue,
                        reason=reason,
                        sure=Sure.MUST,
                        calls=again,
                        undoes=tuple(plans),
                    )
        return None

    def new_time(self, said: Utterance, taken: Route | None) -> Route | None:
        """As "make that 6.45" gives, or the answer to "when?"."""
        last, tools = self._last, self._catalog().tools
        acts = [(one, tools[one.name]) for one in last.calls if one.name in tools]
        calls = [call for call, tool in acts if tool.acts and not tool.risk.verbatim]
        is_open = (last.when or last.until) and not last.has_acted
        new = said.correction or (said if is_open else None)
        if last.when and said.as_time and _is_an_offset(said, said.as_time) and self.last_plans():
            new = said
        if (
            (last.when or self.last_plans() and not last.until)
            and not self._was_asked
            and _hurries(said)
        ):
            new = read("now", "en")
        if not calls or not new or not (when := new.as_time):
            return None
        route = Route(said, By.dialogue, "a new time for the last request", Sure.MUST)
        route = replace(route, calls=tuple(ToolCall(one.name, one.arguments) for one in calls))
        route = replace(route, condition=last.condition * (when != When()), until=last.until)
        if last.until and (until := self._new_end(new, when)):
            undoes = self.last_plans() if last.when or last.condition else []
            return replace(route, when=last.when, until=until, undoes=tuple(undoes))
        is_bare = when != When() or not last.condition
        if is_bare and all(one.doubtful for one in new.times) and self._is_an_amount(new, taken):
            return None
        delay = read_when(self._before.when, said.lang) if self._before else None
        if delay and delay.kind == "delay" and new.plain.isdecimal():
            when = When(shift=delay.shift.unit * int(new.plain))
        elif delay and delay.kind == "delay" and when.length and not any(t.lead for t in new.times):
            when = when.as_delay()
        elif (old := read_when(last.when, said.lang)) and old.sun and _is_an_offset(new, when):
            when = replace(old, from_sun=old.from_sun + when.shift.seconds)
        elif old and old.repeat and (clock := _moved(old, when)) and _is_an_offset(new, when):
            when = replace(old, clock=clock)
        elif old and _is_an_offset(new, when):
            due = None if old.repeat else old.resolve(datetime.now().astimezone())
            if due is None:
                reply = phrase(said.lang, "not_corrected")
                return Route(said, By.reply, "not corrected", Sure.MUST, reply=reply)
            moved = when.shift.after(due)
            on_the_wall = read_when(moved.strftime("%Y-%m-%dT%H:%M"), "en")
            when = on_the_wall if on_the_wall and not old.is_instant else When.of(moved)
        elif old:
            when = old.corrected(when, datetime.now().astimezone())
        undoes = self.last_plans() if last.when else self.last_deeds()
        return replace(route, when="" if when == When() else str(when), undoes=tuple(undoes))

    def _new_end(self, new: Utterance, when: When) -> str:
        """Empty if the new time is that of the beginning."""
        old = read_when(self._last.until, new.lang)
        if old and old.length and new.plain.isdecimal():
            return "" if self._last.when else str(When(length=old.length.unit * int(new.plain)))
        is_answer = when.period == "week" or (old and not old.clock and when.clock)
        if old and old.names_day and is_answer:  # "until next Friday", "this week", "at seven"
            return str(old.corrected(when, datetime.now().astimezone()))
        leads = {one.lead for one in new.times}
        is_end = when.length or "until" in leads or not (self._last.when or leads & {"at"})
        return str(when) if is_end and when != When() else ""

    def _is_an_amount(self, new: Utterance, taken: Route | None) -> bool:
        """A bare "8" corrects the amount or the hour, whichever it is nearer to."""
        last = self._last
        if not last.when:
            return bool(taken) or not new.times
        if not taken or not new.plain.isdecimal():
            return False  # "6.45" is the amount of no request for later
        number, old = int(new.plain), read_when(last.when, new.lang)
        if not old or not old.clock or number > _HOURS:
            return True
        values = (str(one) for call in last.calls for one in call.arguments.values())
        amounts = (one.value for value in values for one in read(value, new.lang).numbers)
        from_hour = abs(number - (old.clock.hour % _HOURS or _HOURS))
        return any(abs(number - one) <= from_hour for one in amounts)

    def last_deeds(self, toolbox: str = "") -> list[Deed]:
        deeds = self._dialogue.deeds(toolbox)
        return [one for one in deeds if one.exchange is self._last and not one.restores]

    def last_plans(self) -> list[Deed]:
        """Those for the last time that the last request named."""
        last = self._last
        planner = self._catalog().planner if last.when or last.condition or last.until else None
        plans = self.last_deeds(planner.toolbox) if planner else []
        return plans[: len(self._last.calls)]


def _is_an_offset(said: Utterance, when: When) -> bool:
    """ "An hour later" and "ten minutes earlier" count from the plan, and not from now."""
    is_later = word_classes(said.lang, "deferring_words.list")["afterwards"].search(said.plain)
    return when.kind == "delay" and bool(is_later or when.shift.seconds < 0)


def _moved(old: When, by: When) -> time | None:
    """The clock of a repeat, unless it would fall on another day."""
    start = datetime.combine(date(2000, 1, 1), old.clock) if old.clock and old.exact else None
    moved = start and by.shift.after(start)
    return moved.time() if start and moved and moved.date() == start.date() else None


def _says_now(said: Utterance) -> bool:
    return bool(word_classes(said.lang, "deferring_words.list")["now"].search(said.plain, 1))


def _hurries(said: Utterance) -> bool:
    """As "do it now" and "no, now" do, and "okay now" and "not now" do not."""
    if said.move is Move.no:
        return read_when(said.text.partition(",")[2], said.lang) == When()
    if said.move is not Move.yes or is_courtesy(said.text, said.lang):
        return False
    return bool(word_classes(said.lang, "deferring_words.list")["now"].search(said.plain))
