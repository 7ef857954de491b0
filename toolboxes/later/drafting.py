"""From the arguments of `plan` to exactly what is put up for a yes, and then stored or done."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.conditions import Condition
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import ActTerms, Surroundings
from ovos_skill_agent.agent.tools import Arguments, Assessment, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.later.call import PlannedCall, is_device
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.performing import Performer
from ovos_skill_agent.toolboxes.later.schedule import NoTime, Schedule, read_schedule
from ovos_skill_agent.toolboxes.later.store import PlanStore
from ovos_skill_agent.toolboxes.later.watching import seen_of
from ovos_skill_agent.toolboxes.later.wording import say_end, say_entry, say_for
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.provisos import CUES
from ovos_skill_agent.understanding.requests import extension, first_request, is_a_while, only_ends
from ovos_skill_agent.understanding.times import Length, When, read_when

PLANS_A_SESSION = 50
PLANS = 500
ARGUMENT_CHARS = 20_000
MESSAGE_CHARS = 300
ADVICE = "Name what the condition is about by its id, as in 'when sensor.x is above 25'."


@dataclass(frozen=True)
class Draft:
    call: PlannedCall
    schedule: Schedule | None = None
    is_for_now: bool = False
    seen: dict[str, bool | None] = field(default_factory=dict)
    note: str = ""
    """To be said after it."""


class Drafter:
    def __init__(
        self,
        agent: Agent,
        store: PlanStore,
        performer: Performer,
        context: ToolContext,
        clock: ClockReading,
    ) -> None:
        self._agent, self._store, self._performer = agent, store, performer
        self._context, self._clock, self._lang = context, clock, context.asker.lang
        self._around = Surroundings(agent.toolboxes, context)

    def assess(self, given: Arguments, toolbox: str, has_bus: bool) -> Assessment:
        asker, name, arguments = (
            self._context.asker,
            given.get("tool"),
            given.get("arguments") or {},
        )
        call = PlannedCall.for_asker(asker, self._agent.policy.trusted_sessions, has_bus)
        if len(json.dumps(arguments)) > ARGUMENT_CHARS:
            raise ToolError(f"a planned call's arguments may have {ARGUMENT_CHARS} characters")
        needs_yes = False
        if not name:
            call = self._telling(call, arguments)
        elif not (inner := self._agent.catalog(asker).tools.get(name)) or inner.toolbox == toolbox:
            raise ToolError(f"there is no tool {name!r:.80} that can be planned")
        elif (made := prepare(inner, arguments, self._context)).is_refusal:
            return Assessment(True, made.description, is_refusal=True, found=made.found)
        else:
            subject = self._context.dialogue.now.about.get(inner.toolbox, ())
            call, needs_yes = call.making(made, subject), self._agent.policy.needs_yes(made)
            is_worded = inner.acts or inner.risk.assess or inner.wording.describe
            if (asked := self._context.utterance) and not (is_worded or inner.risk.leaves_device):
                what = first_request(asked).part.text.strip("¿?. ")
                call = replace(call, what=what[:1].upper() + what[1:])
        pinned = {**given, "arguments": call.arguments}
        try:
            return self._timed(call, pinned, needs_yes)
        except NoTime as why:
            return Assessment(True, phrase(self._lang, f"later_{why}"), pinned, is_refusal=True)
        except Unclear as trouble:
            said, found = self._around.refusal(trouble), {"advice": ADVICE}
            return Assessment(True, said, pinned, is_refusal=True, found=found)

    def _telling(self, call: PlannedCall, arguments: Arguments) -> PlannedCall:
        text = arguments.get("text", "")
        if set(arguments) - {"text"} or not isinstance(text, str) or text[MESSAGE_CHARS:]:
            raise ToolError(f"name a tool, or give only a text of up to {MESSAGE_CHARS} characters")
        if not (text := text.strip()):
            return replace(call, what=phrase(self._lang, "later_tell"))
        what = phrase(self._lang, "later_remind", text=text.rstrip("."))
        message = phrase(self._lang, "later_reminder", text=text.rstrip("."))
        return replace(call, arguments={"text": text}, what=what, message=message)

    def _timed(self, call: PlannedCall, given: dict[str, Any], needs_yes: bool) -> Assessment:
        around, clock, lang = self._around, self._clock, self._lang
        when, words, until = (given.get(key) or "" for key in ("when", "condition", "until"))
        if not words and self._is_a_condition(when):
            when, words = "", when
        terms = around.settle(words, when, bool(call.tool)) if words else ActTerms(when, None)
        condition = terms.condition
        if until and read_when(terms.when, lang) == read_when("now", "en"):
            terms = replace(terms, when="")
        if not (call.tool or call.message or (condition and condition.facts)):
            raise ToolError("name a tool, or a condition to tell the user of")
        if terms.is_for_now and (why := around.why_not(terms)):
            return Assessment(True, why, given, is_refusal=True)
        stays = is_a_while(until, lang) and self._may_stay(call)
        until = "" if stays else until
        if terms.is_for_now and not (until or stays or condition or self._is_an_end(call)):
            raise NoTime("unread")
        schedule = None
        if terms.when:
            schedule = read_schedule(terms.when, lang, clock, lambda: around.place)
        if condition:
            if condition.window.is_over(clock.now):
                raise NoTime("passed")
            said = around.say(condition)
            call = replace(call, condition=condition.pinned(), condition_said=said, heard=words)
        if until:
            call = self._with_an_end(call, until, schedule, terms.is_for_now)
            needs_yes |= self._performer.way_back(call, self._context.utterance)[1]
        self._check_room(is_needed=not terms.is_for_now or bool(until))
        draft = Draft(call, schedule, terms.is_for_now, note=phrase(lang, "later_stays") * stays)
        if condition and condition.waits:
            draft = self._waiting(draft, condition)
        pins = {"when": schedule and schedule.pinned(clock), "condition": call.condition}
        pinned: dict[str, Any] = {key: given[key] for key in ("tool", "arguments") if key in given}
        pinned |= {
            key: one
            for key, one in (pins | {"until": given["until"] if stays else call.until}).items()
            if one
        }
        if terms.is_for_now:
            question = phrase(lang, "later_question_now", what=say_for(call))
        else:
            question = say_entry(schedule, call, clock, lang, "question")
        return Assessment(not needs_yes, question, to_json(pinned), needs_yes, found=draft)

    def _may_stay(self, call: PlannedCall) -> bool:
        """Nobody wants to be asked for how long the music is to pause."""
        said = self._context.utterance
        try:
            return bool(said and only_ends(said)) or not self._performer.way_back(call, None)[0]
        except NoTime:
            return True

    def _waiting(self, draft: Draft, condition: Condition) -> Draft:
        around = self._around
        note = draft.note
        is_first = not self._context.dialogue.now.has_acted
        if is_first and around.holds(condition) and not condition.lasting:
            told = condition.tell(around.senses, self._lang)
            note = f"{told} {phrase(self._lang, 'later_next_time')}".strip()
        return replace(draft, seen=seen_of(condition.look(around.senses)), note=note)

    def _with_an_end(
        self, call: PlannedCall, words: str, start: Schedule | None, is_for_now: bool
    ) -> PlannedCall:
        """A length or a time of day counts from each turn's own beginning."""
        around, clock, lang = self._around, self._clock, self._lang
        if not call.tool:
            raise NoTime("no_way_back")
        if is_a_while(words, lang):
            raise NoTime("no_end")
        if more := extension(words, lang):
            words = self._extended(call, more)
        if self._is_a_condition(words):
            terms = around.settle(words, may_act_now=False)
            if condition := terms.condition:
                if condition.mode != "once":
                    raise Unclear
                is_state = not any(one.is_event for one in condition.facts)
                if is_for_now and is_state and around.holds(condition):
                    raise Unclear(condition.tell(around.senses, lang))
                said = around.say(condition, "until")
                return replace(call, until=condition.pinned(), until_said=said)
            words = terms.when
        if not (when := read_when(words, lang)) or when.repeat:
            raise NoTime("no_end")
        if when.names_day and not (start and start.weekdays):
            when = when.pinned(clock.now) or when
        begin = start.due(clock).astimezone(clock.now.tzinfo) if start else clock.now
        end = read_schedule(str(when), lang, replace(clock, now=begin), lambda: around.place)
        if end.late(replace(clock, now=begin)) >= 0:
            raise NoTime("passed")
        return replace(call, until=str(when), until_said=say_end(when, end, begin, lang))

    def _extended(self, call: PlannedCall, more: Length) -> str:
        ends = (one for one in self._store.plans() if one.call.ends == call.arguments)
        left = max((-one.schedule.late(self._clock) for one in ends if one.schedule), default=0)
        return str(When(length=replace(more, seconds=more.seconds + max(round(left), 0))))

    def _is_a_condition(self, words: str) -> bool:
        if not words or read_when(words, self._lang):
            return False
        cues = (condition_words(one)[CUES] for one in (self._lang, "en"))
        said = plain(words)
        is_hour = said[-1:].isdecimal() and len(said.split()) < 3
        return words[0] == "{" or (any(one.match(said) for one in cues) and not is_hour)

    def _is_an_end(self, call: PlannedCall) -> bool:
        """Which "undo" has done early."""
        return any(one.call.ends and one.call.is_alike(call) for one in self._store.plans())

    def _check_room(self, is_needed: bool) -> None:
        plans, asker = self._store.plans() if is_needed else [], self._context.asker
        own = sum(plan.call.session == asker.session for plan in plans)
        if own >= PLANS_A_SESSION or (len(plans) >= PLANS and not is_device(asker)):
            raise NoTime("too_many")
