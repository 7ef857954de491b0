"""The tools `plan`, `list_plans` and `cancel_plan`."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.claims import Claim
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.gate import STOPPED
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.terms import Surroundings
from ovos_skill_agent.agent.tools import (
    Arguments,
    Assessment,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.later.call import PlannedCall
from ovos_skill_agent.toolboxes.later.cancelling import Canceller, plan_arguments
from ovos_skill_agent.toolboxes.later.choosing import (
    cue_words,
)
from ovos_skill_agent.toolboxes.later.clock import DeviceClock, device_clock
from ovos_skill_agent.toolboxes.later.drafting import Draft, Drafter
from ovos_skill_agent.toolboxes.later.moving import claim_to_move, may_move, moved
from ovos_skill_agent.toolboxes.later.notices import read_notice
from ovos_skill_agent.toolboxes.later.place import device_place
from ovos_skill_agent.toolboxes.later.runner import NO_CLOCK, PlanRunner
from ovos_skill_agent.toolboxes.later.schedule import NoTime
from ovos_skill_agent.toolboxes.later.store import (
    RUNNING,
    PlanStore,
    StoredPlan,
)
from ovos_skill_agent.toolboxes.later.wording import (
    SPOKEN_PLANS,
    say_entry,
    say_occasion,
    say_plan,
    say_plans,
    say_report,
)
from ovos_skill_agent.understanding.times.sun import Position
from ovos_skill_agent.understanding.utterance import Utterance

_WHEN = (
    "Such as 'in 10 minutes', 'tomorrow at 7 am', 'every weekday at 6:30 pm', 'every 2 hours', "
    "'30 minutes before sunset', or ISO 8601"
)
_CONDITION = (
    "With its conjunction, and devices by name or id: 'when the dryer is done' waits once, "
    "'whenever the back door opens after 10 pm' each time, and 'if the gate is open' is looked at "
    "when the call is due"
)
_UNTIL = "When things are put back as they were: 'for 10 minutes', '7 pm', 'until the gate is shut'"
_TOOL = "The name of another tool. Leave it out to only tell the user that the condition is met"
_SKIP = "To keep a repeat and leave out some turns: 'next', 'tomorrow', 'next week'"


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
        self._canceller = Canceller(
            self.id, self._store, self._clock, lambda: self.runner.made if self.runner else ()
        )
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
                assess=self._canceller.assess,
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
        """Only cancelling and telling. The router finds the terms of other acts, for the gate."""
        claim = self._canceller.read(utterance, context)
        if claim or not self.runner:
            return claim
        if move := self._moved(utterance, context):
            return claim_to_move(utterance, *move, self._clock.read())
        return read_notice(utterance, Surroundings(self.runner.agent.toolboxes, context))

    def now(self) -> datetime:
        return self._clock.read().now

    def place(self) -> Position | None:
        return device_place()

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
        context: ToolContext,
        when: Annotated[str, Field(description=_WHEN)] = "",
        tool: Annotated[str, Field(description=_TOOL)] = "",
        arguments: dict[str, Any] | None = None,
        condition: Annotated[str, Field(description=_CONDITION)] = "",
        until: Annotated[str, Field(description=_UNTIL)] = "",
    ) -> dict[str, Any]:
        """Call another tool later, again and again, on a condition, or for a while only.

        Not for reminders, alarms and timers, if the device has those.
        """
        if context.found is None or self.runner is None:
            raise ToolError("only an agent can plan, since a plan must be approved and carried out")
        draft: Draft = context.found
        talk, clock, lang = context.dialogue, self._clock.read(), context.asker.lang
        # A plan that is restored is its owner's again, whoever had cancelled it.
        given = plan_arguments(StoredPlan(0, draft.schedule, 0, draft.call), clock)
        cancelled = (one.way_back for one in talk.deeds(self.id) if one.undo.arguments == given)
        call = replace(next(filter(None, cancelled), draft.call), confirmed=context.has_yes)
        context.cancel.check()
        if draft.is_for_now:
            return self._do_now(call, context, self.runner, draft.note)
        asked, alike = context.utterance, [one for one in self._store.plans() if one.call == call]
        move = asked and self._moved(asked, context)
        is_corrected = talk.now.replaces  # the run then cancels the old plan
        twins = (one for one in alike if one.schedule == draft.schedule and not is_corrected)
        made = next(twins, None)
        made = made or self._store.add(draft.schedule, call, clock.now.timestamp(), draft.seen)
        self.runner.adopt(made.id)
        talk.mention(self.id, [*talk.now.about.get(self.id, ()), made.id])
        talk.did(self.id, ToolCall("cancel_plan", {"words": f"#{made.id}"}))
        said = [say_entry(draft.schedule, call, clock, lang, "planned", made.skips), draft.note]
        old = {move[0].id} if move else set()
        if asked and not is_corrected and cue_words(asked.lang)["instead"].search(asked.plain):
            old |= {one.id for one in alike} & {*talk.last.about.get(self.id, ())}
        for one in old - {made.id}:
            talk.now.replaces = True
            said.append(self.cancel_plan(replace(context, utterance=None), f"#{one}")["said"])
        due = made.due(clock)
        timing = {"due": due.isoformat(timespec="seconds")} if due else {}
        return {"done": True, "planned": True, **timing, "said": " ".join(filter(None, said))}

    def list_plans(self, context: ToolContext) -> dict[str, Any]:
        """What you have planned to do later."""
        asker, lang, clock = context.asker, context.asker.lang, self._clock.read()
        plans = self._canceller.plans(asker, clock)
        ended = [one for one in self._store.reports() if one.state != RUNNING]
        ended = [one for one in ended if not one.is_spent(clock.now.timestamp())]
        reports = [one for one in ended if one.call.is_seen_by(asker)][:SPOKEN_PLANS]
        self._store.drop(reports)
        context.dialogue.mention(self.id, [plan.id for plan in plans[:SPOKEN_PLANS]])
        said = [say_report(report, clock, lang) for report in reports]
        said.append(say_plans(plans, clock, lang) or phrase(lang, "later_none"))
        if not all(plan.schedule.can_be_timed(clock) for plan in plans if plan.schedule):
            said.append(phrase(lang, "later_waiting"))
        return {
            "plans": [say_plan(one, clock, lang) for one in plans],
            "tells_results": any(report.text for report in reports),
            "said": " ".join(said),
        }

    def cancel_plan(
        self,
        context: ToolContext,
        words: Annotated[
            str, Field(description="Words of the plan, or 'all'. Empty for the one just named")
        ] = "",
        skip: Annotated[str, Field(description=_SKIP)] = "",
    ) -> dict[str, Any]:
        """Cancel something that you have planned."""
        return self._canceller.cancel(words, skip, context)

    def _moved(self, said: Utterance, context: ToolContext) -> tuple[StoredPlan, str] | None:
        if not may_move(said):
            return None
        clock, it = self._clock.read(), context.dialogue.last.about.get(self.id, ())
        return moved(said, self._canceller.plans(context.asker, clock), it, clock)

    def _assess_plan(self, given: Arguments, context: ToolContext) -> Assessment:
        if not (runner := self.runner):
            raise ToolError("only an agent can plan, since a plan must be approved and carried out")
        drafter = Drafter(runner.agent, self._store, runner.performer, context, self._clock.read())
        return drafter.assess(given, self.id, self.host.bus is not None)

    def _do_now(
        self, call: PlannedCall, context: ToolContext, runner: PlanRunner, note: str
    ) -> dict[str, Any]:
        """An act with an end, that end itself, or an act whose condition holds."""
        talk, lang, asked = context.dialogue, context.asker.lang, context.utterance
        if not call.tool:
            return {"done": True, "said": call.message or runner.performer.tell(call)}
        back = None
        with suppress(NoTime):
            back = None if call.until or not note else runner.performer.way_back(call, None)[0]
        try:
            outcome, end = runner.performer.act(call, asked)
        except NoTime as why:
            return {"done": False, "said": phrase(lang, f"later_{why}")}
        done, said = (outcome.done, outcome.spoken) if outcome else (True, "")
        if outcome and not said:
            said = phrase(lang, STOPPED.get(outcome.error, "done" if done else "could_not"))
        if done and not call.until:
            early = (one for one in self._store.plans() if one.call.ends)
            self._store.cancel([one for one in early if one.call.is_alike(call)])
        if end:
            talk.mention(self.id, [end.id])
            early_end = {"tool": end.call.tool, "arguments": end.call.arguments}
            talk.did(self.id, ToolCall("plan", early_end))
            when = say_occasion(end.schedule, end.call, self._clock.read(), lang)
            said += f" {phrase(lang, 'later_put_back', when=when)}" * (done is not False)
        elif call.until and done:
            said = phrase(lang, "later_already")
        elif back and done:
            talk.did(back.toolbox, ToolCall(back.tool, back.arguments), ())
        said = f"{said} {note * bool(done)}".strip()
        return {"done": done, "said": said[:1].upper() + said[1:]}
