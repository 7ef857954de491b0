"""Carry out one planned call, now or when it is due: check, plan its end, and act."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.conditions import unpinned
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.gate import WITHDRAWN
from ovos_skill_agent.agent.permission import DENIED
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import Outcome, to_json, to_words
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import Surroundings
from ovos_skill_agent.agent.tools import Asker, Tool, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.later.call import PlannedCall
from ovos_skill_agent.toolboxes.later.clock import DeviceClock
from ovos_skill_agent.toolboxes.later.schedule import NoTime, read_schedule
from ovos_skill_agent.toolboxes.later.store import RUNNING, PlanStore, StoredPlan
from ovos_skill_agent.toolboxes.later.telling import bus_message
from ovos_skill_agent.toolboxes.later.watching import seen_of
from ovos_skill_agent.understanding.requests import extension
from ovos_skill_agent.understanding.utterance import Utterance

log = logging.getLogger(__name__)

_RESULT_CHARS = 300


class Performed(NamedTuple):
    outcome: Outcome | None
    """None if there was nothing to do but move the end."""
    end: StoredPlan | None = None
    """The plan that puts it back."""


class Performer:
    def __init__(
        self, agent: Agent, store: PlanStore, clock: DeviceClock, adopt: Callable[[int], None]
    ) -> None:
        self._agent, self._store, self._clock, self._adopt = agent, store, clock, adopt
        self.held: set[int] = set()
        """Ends whose act is still under way."""

    def state(self, call: PlannedCall) -> tuple[str, str]:
        """RUNNING if it may, or else what is in its way; and the tool's own words for that."""
        asker, condition = self._asker(call), unpinned(call.condition)
        senses = self._around(call).senses
        if condition and any(one.toolbox not in senses for one in condition.all_facts):
            return "forbidden", ""
        if not call.tool:
            return RUNNING, ""
        if (tool := self._tool(call, asker)) is None:
            return "forbidden" if self._tool(call, Asker()) else "unreachable", ""
        try:
            made = prepare(tool, call.arguments, ToolContext(asker))
        except Exception as error:
            log.debug("The planned call of %s is not taken: %s", call.tool, type(error).__name__)
            return "unreachable", ""
        if made.is_refusal:
            return "unreachable", made.description
        if (to_json(made.arguments), list(made.trust_ids)) != (call.arguments, call.trust_ids):
            return "unreachable", ""
        may_run = call.confirmed or not self._agent.policy.needs_yes(made)
        return RUNNING if may_run else "forbidden", ""

    def carry_out(self, call: PlannedCall, happened: str) -> tuple[str, str]:
        """The state and the text to report. An act that worked needs none: it may well be night."""
        around, condition = self._around(call), unpinned(call.condition)
        try:
            if condition and condition.delay:
                return self._put_off(call, condition.delay, happened)
            if condition and not condition.waits:
                around.settle(call.condition)
                if not (is_so := around.holds(condition)):
                    return ("unchecked", "") if is_so is None else ("", "")
                happened = self.tell(call)
            if not call.tool:
                return "told", call.message or happened
            if not (due := self._untouched(call)):
                return "", ""
            outcome = self.act(due).outcome
        except Unclear as trouble:
            return "unchecked", trouble.said
        except NoTime as why:
            return "failed", phrase(call.lang, f"later_{why}")
        tool = self._tool(call, self._asker(call))
        return _ending(outcome, acts=tool is None or tool.acts) if outcome else ("", "")

    def tell(self, call: PlannedCall) -> str:
        """How the things of its condition are now."""
        condition = unpinned(call.condition)
        return condition.tell(self._around(call).senses, call.lang) if condition else ""

    def act(self, call: PlannedCall, said: Utterance | None = None) -> Performed:
        """Its end is stored first, so that no crash can lose it. Raises NoTime before acting.

        The gate asks the newest settings once more, just before the act.
        """
        end, is_again = self._plan_the_end(call, said) if call.until else (None, False)
        try:
            if is_again and said and (said.correction or extension(said.text, said.lang)):
                return Performed(None, end)
            outcome = self._agent.call(
                call.tool,
                call.arguments,
                self._asker(call),
                lambda approval: call.confirmed and approval.arguments == call.arguments,
            )
            if end and not outcome.ran and not is_again:
                self._store.cancel([end])
                end = None
            if end and (senses := self._around(call).senses.get(call.toolbox)):
                left = to_json(senses.as_left(call.arguments, end.call.arguments))
                with suppress(ToolError):  # the end itself is stored, and the act is done
                    self._store.keep_call(end, replace(end.call, left=left))
            return Performed(outcome, end)
        finally:
            if end:
                self.held.discard(end.id)
                self._adopt(end.id)

    def way_back(
        self, call: PlannedCall, said: Utterance | None
    ) -> tuple[PlannedCall | None, bool]:
        """The call that puts things back as they are now, and whether that needs a yes.

        None if the act changes nothing. Raises NoTime if it cannot be put back.
        """
        asker = self._asker(call)
        tool, context = self._tool(call, asker), ToolContext(asker)
        hook = tool and tool.risk.way_back
        if (
            not tool
            or not hook
            or (arguments := hook(call.arguments, replace(context, utterance=said))) is None
        ):
            raise NoTime("no_way_back")
        if not arguments:
            return None, False
        if (made := prepare(tool, arguments, context)).is_refusal:
            raise NoTime("no_way_back")
        back = call.without_terms().making(made, call.subject)
        return back, self._agent.policy.needs_yes(made)

    def _plan_the_end(
        self, call: PlannedCall, said: Utterance | None
    ) -> tuple[StoredPlan | None, bool]:
        """And whether the same act had an end already, which has only moved.

        "On for ten minutes", said twice, must not put back what the first time has changed.
        """
        around, clock = self._around(call), self._clock.read()
        back, needs_yes = self.way_back(call, said)
        back = back and replace(back, confirmed=call.confirmed and needs_yes)
        pending = (one for one in self._store.plans() if one.call.ends and call.subject)
        earlier = [one for one in pending if one.call.is_about_the_same(call)]
        if earlier and self._untouched(earlier[0].call) == earlier[0].call:
            back = earlier[0].call.without_terms()
        if not back:
            return None, False
        schedule, seen = None, {}
        if condition := unpinned(call.until):
            back = replace(back, condition=call.until, condition_said=around.say(condition))
            seen = seen_of(condition.look(around.senses))
        else:
            schedule = read_schedule(call.until, call.lang, clock, lambda: around.place)
        is_again = any(one.call.ends == call.arguments for one in earlier)
        back = replace(back, ends=call.arguments)
        end = self._store.add(schedule, back, clock.now.timestamp(), seen, earlier, self.held.add)
        return end, is_again

    def _untouched(self, call: PlannedCall) -> PlannedCall | None:
        """An end leaves alone what somebody has changed since the act."""
        if not call.ends or not (senses := self._around(call).senses.get(call.toolbox)):
            return call
        arguments = senses.untouched(call.arguments, call.left)
        return replace(call, arguments=dict(arguments)) if arguments else None

    def _put_off(self, call: PlannedCall, seconds: int, happened: str) -> tuple[str, str]:
        clock = self._clock.read()
        schedule = read_schedule(f"in {seconds} seconds", "en", clock)
        later = replace(call, condition="", condition_said="", message=call.message or happened)
        self._adopt(self._store.add(schedule, later, clock.now.timestamp()).id)
        return "", ""

    def _around(self, call: PlannedCall) -> Surroundings:
        return Surroundings(self._agent.toolboxes, ToolContext(self._asker(call)))

    def _tool(self, call: PlannedCall, asker: Asker) -> Tool | None:
        tool = self._agent.catalog(asker).tools.get(call.tool)
        return tool if tool and tool.toolbox == call.toolbox else None

    def _asker(self, call: PlannedCall) -> Asker:
        is_trusted = call.session in self._agent.newest.policy.trusted_sessions
        origin = None if call.route is None else bus_message("", {}, call.route)
        remote = call.remote or (call.in_trusted_sessions and not is_trusted)
        return Asker(call.lang, call.units, call.session, remote, origin, call.site)


def _ending(outcome: Outcome, acts: bool) -> tuple[str, str]:
    if acts and outcome.done is None:
        return "unknown", outcome.spoken
    if not outcome.done:
        # The error's own text is written for a model, in English.
        return "forbidden" if outcome.error in (DENIED, WITHDRAWN) else "failed", outcome.spoken
    if acts or outcome.heard:
        return "", ""
    return "result", outcome.spoken or to_words(outcome.result)[:_RESULT_CHARS]
