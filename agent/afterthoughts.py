"""The routes of an utterance that takes back the request before it, or gives that a new time."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.dialogue import Deed, Dialogue
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.route import (
    By,
    Route,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.moves import Move, is_courtesy
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import Utterance, read

_HOURS = 12


class Afterthoughts:
    def __init__(
        self,
        dialogue: Dialogue,
        catalog: Callable[[], Catalog],
        before: Route | None,
        was_asked: bool,
    ) -> None:
        """`was_asked`: the agent's last sentence was a question."""
        self._dialogue, self._last, self._catalog = dialogue, dialogue.last, catalog
        self._before, self._was_asked = before, was_asked

    def taking_back(self, said: Utterance) -> Route | None:
        if said.move not in (Move.undo, Move.never_mind):
            return self._second_thought(said)
        deeds = self._dialogue.deeds()
        if said.move is Move.never_mind or self._last.questions:
            deeds = self.last_deeds()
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
            plans = [] if is_open else self._dialogue.deeds()
        else:
            return None
        planner = self._catalog().planner
        plans = [one for one in plans if planner and one.toolbox == planner.toolbox]
        if not plans or any(one.is_lasting for one in plans):
            return None
        route = Route(said, By.dialogue, "it may take back a plan", Sure.MUST)
        return replace(route, undoes=tuple(plans), is_in_doubt=True)

    def new_time(self, said: Utterance, taken: Route | None) -> Route | None:
        """As "make that 6.45" gives, or the answer to "when?"."""
        last, tools = self._last, self._catalog().tools
        acts = [(one, tools[one.name]) for one in last.calls if one.name in tools]
        calls = [call for call, tool in acts if tool.acts and not tool.risk.verbatim]
        new = said.correction or (said if last.when and not last.has_acted else None)
        if last.when and not self._was_asked and _hurries(said):
            new = read("now", "en")
        if not calls or not new or not (when := new.as_time):
            return None
        if all(one.doubtful for one in new.times) and self._is_an_amount(new, taken):
            return None
        delay = read_when(self._before.when, said.lang) if self._before else None
        if delay and delay.kind == "delay" and new.plain.isdecimal():
            when = When(shift=delay.shift.unit * int(new.plain))
        elif delay and delay.kind == "delay" and when.length and not any(t.lead for t in new.times):
            when = when.as_delay()
            said = read(str(when), "en")  # as a length, it would be the act's end
        elif (old := read_when(last.when, said.lang)) and _is_an_offset(new, when):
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
        route = Route(said, By.dialogue, "a new time for the last request", Sure.MUST)
        again = tuple(ToolCall(one.name, one.arguments) for one in calls)
        return replace(
            route, when="" if when == When() else str(when), calls=again, undoes=tuple(undoes)
        )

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
        return [one for one in self._dialogue.deeds(toolbox) if one.exchange is self._last]

    def last_plans(self) -> list[Deed]:
        """Those for the last time that the last request named."""
        planner = self._catalog().planner
        plans = self.last_deeds(planner.toolbox) if planner and self._last.when else []
        return plans[: len(self._last.calls)]


def _is_an_offset(said: Utterance, when: When) -> bool:
    """ "An hour later" and "ten minutes earlier" count from the plan, and not from now."""
    is_later = word_classes(said.lang, "deferring_words.list")["afterwards"].search(said.plain)
    return when.kind == "delay" and bool(is_later or when.shift.seconds < 0)


def _hurries(said: Utterance) -> bool:
    """As "do it now" and "no, now" do, and "okay now" and "not now" do not."""
    if said.move is Move.no:
        return read_when(said.text.partition(",")[2], said.lang) == When()
    if said.move is not Move.yes or is_courtesy(said.text, said.lang):
        return False
    return bool(word_classes(said.lang, "deferring_words.list")["now"].search(said.plain))
