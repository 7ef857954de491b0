"""The tools `plan`, `list_plans` and `cancel_plan`."""

import json
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import to_json, to_words
from ovos_skill_agent.agent.tools import (
    Arguments,
    Asker,
    Assessment,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.later.choosing import (
    PLACES,
    MeantPlans,
    PlanWords,
    cue_words,
    leaves_as_it_is,
)
from ovos_skill_agent.toolboxes.later.clock import ClockReading, DeviceClock, device_clock
from ovos_skill_agent.toolboxes.later.runner import NO_CLOCK, PlanRunner
from ovos_skill_agent.toolboxes.later.schedule import NoTime, read_schedule
from ovos_skill_agent.toolboxes.later.store import (
    RUNNING,
    PlannedCall,
    PlanStore,
    StoredPlan,
    is_device,
)
from ovos_skill_agent.toolboxes.later.wording import SPOKEN_PLANS, say_entry, say_plans, say_report
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import Utterance, read

PLANS_A_SESSION = 50
PLANS = 500
ARGUMENT_CHARS = 20_000
_JUST_MADE_SECONDS = 120
_CANCEL_CHARS = 200
_WHEN = "Such as 'in 10 minutes', 'tomorrow at 7 am', 'every weekday at 6:30 pm', or ISO 8601"


class LaterTools(Toolbox):
    id = "ovos-later-tools"
    requests_file = Path(__file__).with_name("requests.txt")

    def __init__(
        self, config: Mapping[str, Any], host: Host, clock: DeviceClock | None = None
    ) -> None:
        super().__init__(config, host)
        self.runner: PlanRunner | None = None
        self._clock = clock or device_clock(host.data_dir)
        self._store = PlanStore(host.data_dir)
        self._lock = threading.Lock()
        self._closed = False
        common: dict[str, Any] = {
            "toolbox": self.id,
            "say": lambda arguments, result, lang: result["said"],
            "brief": lambda result: result["said"],
        }
        self._tools = [
            tool(self.plan, acts=True, assess=self._assess_plan, plans=True, **common),
            tool(
                self.list_plans,
                acts=False,
                private=True,
                brings_outside_text_if=lambda result: result["tells_results"],
                examples=(Example("what will you be doing later", {}),),
                **common,
            ),
            tool(
                self.cancel_plan,
                acts=True,
                assess=self._assess_cancel,
                verbatim=True,
                examples=(Example("call off the sprinkler plan", {"words": "sprinkler"}),),
                **common,
            ),
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def attach(self, agent: Agent) -> None:
        with self._lock:
            if self.runner is None and not self._closed:
                self.runner = PlanRunner(agent, self._store, self.host.bus, self._clock)

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        """Only cancelling. The router finds the time of a request, and has its acts planned."""
        said, cues, talk = utterance, cue_words(utterance.lang), context.dialogue
        takes_back = said.move in (Move.undo, Move.never_mind)
        is_negated = said.mood is Mood.negation or leaves_as_it_is(said)
        is_negated = is_negated and not said.move and not said.conditions
        cancels = said.mood is not Mood.negation and cues["cancel"].search(said.plain)
        is_answer = talk.question(self.id) and said.mood is not Mood.request and not said.move
        if len(said.text) > _CANCEL_CHARS or not (takes_back or is_negated or cancels or is_answer):
            return None
        words, meant = PlanWords(said), self._meant(said.text, context)
        if takes_back:
            # The dialogue has no deed of a plan that another process made, or that was read out.
            is_lost = self._just_made(context.asker) and not talk.last.calls
            fits = bool(is_lost or cancels and words.has("calls_off") and talk.it(self.id))
        elif is_negated:
            is_named = words.describes or talk.it(self.id)
            fits = bool(meant.plans and is_named and not words.has("cancel"))
        elif cancels:
            is_ours = talk.it(self.id) or words.has("plan") or words.has("calls_off")
            fits = bool(is_ours and (meant.plans or not words.describes and talk.it(self.id)))
        else:
            fits = meant.is_sure and (words.describes or words.has("all", *PLACES))
        if not fits or words.has("alerts"):
            return None
        call = ToolCall("cancel_plan", {"words": "" if takes_back else said.text})
        binds = bool(takes_back or is_negated or is_answer)
        return Claim(Sure.MUST, "a plan is called off", (call,), binds=binds)

    def problems(self) -> list[str]:
        if self.runner:
            return list(self.runner.teller.troubles.values())
        return self._store.file.problems() or [NO_CLOCK] * (not self._clock.read().is_trusted)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self.runner:
            self.runner.close()

    def plan(
        self,
        when: Annotated[str, Field(description=_WHEN)],
        tool: Annotated[str, Field(description="The name of another tool")],
        context: ToolContext,
        arguments: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Call another tool later, once or on chosen weekdays, instead of now.

        Not for reminders, alarms and timers, if the device has those.
        """
        if context.found is None or self.runner is None:
            raise ToolError("only an agent can plan, since a plan must be approved and carried out")
        (schedule, call), talk, clock = context.found, context.dialogue, self._clock.read()
        # A plan that is restored is its owner's again, whoever had cancelled it.
        given = {"when": when, "tool": tool, "arguments": arguments}
        cancelled = (one.way_back for one in talk.deeds(self.id) if one.undo.arguments == given)
        call = replace(next(cancelled, call), confirmed=context.has_yes)
        context.cancel.check()
        asked, alike = context.utterance, [one for one in self._store.plans() if one.call == call]
        is_corrected = asked and asked.correction  # the router then cancels the old plan
        twins = (one.id for one in alike if one.schedule == schedule and not is_corrected)
        number = next(twins, 0) or self._store.add(schedule, call, clock.now.timestamp())
        self.runner.adopt(number)
        talk.mention(self.id, [*talk.now.about.get(self.id, ()), number])
        talk.did(self.id, ToolCall("cancel_plan", {"words": f"#{number}"}))
        said = say_entry(schedule, call.what, clock, context.asker.lang, "planned")
        if asked and not is_corrected and cue_words(asked.lang)["instead"].search(asked.plain):
            for one in {one.id for one in alike} & {*talk.last.about.get(self.id, ())} - {number}:
                said += f" {self.cancel_plan(replace(context, utterance=None), f'#{one}')['said']}"
        due = schedule.due(clock).astimezone(clock.now.tzinfo).isoformat(timespec="seconds")
        return {"done": True, "planned": True, "due": due, "said": said}

    def list_plans(self, context: ToolContext) -> dict[str, Any]:
        """What you have planned to do later."""
        asker, lang, clock = context.asker, context.asker.lang, self._clock.read()
        plans = self._plans(asker, clock)
        ended = [one for one in self._store.reports() if one.state != RUNNING]
        ended = [one for one in ended if not one.is_spent(clock.now.timestamp())]
        reports = [one for one in ended if one.call.is_seen_by(asker)][:SPOKEN_PLANS]
        self._store.drop(reports)
        context.dialogue.mention(self.id, [plan.id for plan in plans[:SPOKEN_PLANS]])
        said = [say_report(report, clock, lang) for report in reports]
        said.append(say_plans(plans, clock, lang) or phrase(lang, "later_none"))
        if not all(plan.schedule.can_be_timed(clock) for plan in plans):
            said.append(phrase(lang, "later_waiting"))
        return {
            "plans": [say_entry(one.schedule, one.call.what, clock, lang) for one in plans],
            "tells_results": any(report.text for report in reports),
            "said": " ".join(said),
        }

    def cancel_plan(
        self,
        context: ToolContext,
        words: Annotated[
            str, Field(description="Words of the plan, or 'all'. Empty for the one just named")
        ] = "",
    ) -> dict[str, Any]:
        """Cancel something that you have planned."""
        lang, clock = context.asker.lang, self._clock.read()
        found = self._assess_cancel({"words": words}, context)
        gone = [] if found.is_refusal else self._store.cancel(found.found)
        for plan in gone:
            call, when = plan.call, plan.schedule.pinned(clock)
            again = ToolCall("plan", {"when": when, "tool": call.tool, "arguments": call.arguments})
            context.dialogue.did(self.id, again, call, is_lasting=True)
        form = "later_cancelled" if len(gone) <= SPOKEN_PLANS else "later_cancelled_many"
        said = phrase(lang, form, plans=say_plans(gone, clock, lang), count=len(gone))
        if not gone:
            said = found.description if found.is_refusal else phrase(lang, "later_gone")
        return {"done": bool(gone), "cancelled": len(gone), "said": said}

    def _assess_plan(self, given: Arguments, context: ToolContext) -> Assessment:
        asker, name, arguments = context.asker, given["tool"], given.get("arguments") or {}
        inner = self.runner and self.runner.agent.catalog(asker).tools.get(name)
        if not self.runner or not inner or inner.toolbox == self.id:
            raise ToolError(f"there is no tool {name!r:.80} that can be planned")
        if len(json.dumps(arguments)) > ARGUMENT_CHARS:
            raise ToolError(f"a planned call's arguments may have {ARGUMENT_CHARS} characters")
        made, policy = prepare(inner, arguments, context), self.runner.agent.policy
        if made.is_refusal:
            return Assessment(True, made.description, is_refusal=True, found=made.found)
        pinned, clock = {**given, "arguments": to_json(made.arguments)}, self._clock.read()
        try:
            schedule = read_schedule(given["when"], asker.lang, clock)
            self._check_room(asker)
        except NoTime as why:
            return Assessment(True, phrase(asker.lang, f"later_{why}"), pinned, is_refusal=True)
        call = PlannedCall.of(made, asker, policy.trusted_sessions, self.host.bus is not None)
        question = say_entry(schedule, call.what, clock, asker.lang, "question")
        pinned["when"], needs_yes = schedule.pinned(clock), policy.needs_yes(made)
        return Assessment(not needs_yes, question, pinned, needs_yes, found=(schedule, call))

    def _check_room(self, asker: Asker) -> None:
        plans = self._store.plans()
        own = sum(plan.call.session == asker.session for plan in plans)
        if own >= PLANS_A_SESSION or (len(plans) >= PLANS and not is_device(asker)):
            raise NoTime("too_many")

    def _assess_cancel(self, given: Arguments, context: ToolContext) -> Assessment:
        lang, clock, said = context.asker.lang, self._clock.read(), context.utterance
        plans, is_sure = self._meant(given.get("words", ""), context)
        if not plans or not is_sure:
            form = "gone" if is_sure else "which" if plans else "no_fit"
            named = plans or ([] if is_sure else self._plans(context.asker, clock))
            context.dialogue.mention(self.id, [plan.id for plan in named[:SPOKEN_PLANS]])
            if named:
                context.dialogue.ask(self.id, True)
            form = form if named or is_sure else "none"
            told = phrase(lang, f"later_{form}", plans=say_plans(named, clock, lang))
            return Assessment(True, told, is_refusal=True)
        form = "later_cancel_many" if len(plans) > 1 else "later_cancel_one"
        question = phrase(lang, form, count=len(plans), plans=say_plans(plans, clock, lang))
        # "Don't water the lawn" may be meant for once, or for one of the things in the plan.
        is_negated = said and said.mood is Mood.negation and not said.move
        is_more = plans[0].schedule.weekdays or any(
            map(_is_several, plans[0].call.arguments.values())
        )
        is_harmless = len(plans) == 1 and not (is_negated and is_more)
        is_harmless &= not (said and leaves_as_it_is(said))  # which may be meant only for now
        pinned = {"words": " ".join(f"#{plan.id}" for plan in plans)}
        return Assessment(is_harmless, question, pinned, found=plans)

    def _meant(self, words: str, context: ToolContext) -> MeantPlans:
        asker, clock = context.asker, self._clock.read()
        plans = {plan.id: plan for plan in self._plans(asker, clock)}
        if re.fullmatch(r"(#\d{1,18} ?)+", words):
            numbers = dict.fromkeys(map(int, re.findall(r"\d+", words)))
            return MeantPlans([plans[one] for one in numbers if one in plans], is_sure=True)
        if len(words) > _CANCEL_CHARS:
            raise ToolError(f"name the plan in at most {_CANCEL_CHARS} characters")
        told, it = PlanWords(read(words, asker.lang)), context.dialogue.it(self.id)
        mentioned = [plans[one] for one in it if one in plans]
        if it and not mentioned and not told.describes and not told.has("all"):
            return MeantPlans([], is_sure=True)
        return told.choose(list(plans.values()), mentioned or self._just_made(asker), clock)

    def _just_made(self, asker: Asker) -> list[StoredPlan]:
        """By another agent: each call of the command line has one of its own, and no dialogue."""
        now, made = self._clock.read().now.timestamp(), self.runner.made if self.runner else ()
        own = [one for one in self._store.plans() if one.call.session == asker.session]
        recent = (one for one in own[-1:] if 0 <= now - one.created < _JUST_MADE_SECONDS)
        return [one for one in recent if one.id not in made and one.call.is_seen_by(asker)]

    def _plans(self, asker: Asker, clock: ClockReading) -> list[StoredPlan]:
        seen = (plan for plan in self._store.plans() if plan.call.is_seen_by(asker))
        return sorted(seen, key=lambda plan: plan.schedule.due(clock))


def _is_several(value: Any) -> bool:
    return ", " in to_words(value)
