"""Carry out the plans that are due, each at most once, however many agents share the file."""

import logging
import os
import threading
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.gate import WITHDRAWN
from ovos_skill_agent.agent.permission import DENIED
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import Outcome, to_json, to_words
from ovos_skill_agent.agent.sessions import UTTERANCES
from ovos_skill_agent.agent.tools import Asker, Tool, ToolContext
from ovos_skill_agent.toolboxes.later.clock import (
    DRIFT_SECONDS,
    SETTLE_SECONDS,
    ClockReading,
    DeviceClock,
)
from ovos_skill_agent.toolboxes.later.presence import announce, is_watched
from ovos_skill_agent.toolboxes.later.store import (
    RUNNING,
    PlannedCall,
    PlanReport,
    PlanStore,
    StoredPlan,
)
from ovos_skill_agent.toolboxes.later.telling import Teller, bus_message

log = logging.getLogger(__name__)

OVERDUE_SECONDS = 600
PATIENCE_SECONDS = 120
"""For a tool that is missing or does not answer, as after a start."""
HEAD_START_SECONDS = 3
"""For the agent that made a plan with no route."""
SKILLS_TURN_SECONDS = 60
"""After that the skill has shown that it cannot run such a plan, and any agent may."""
_WEEK_SECONDS = 7 * 86_400
_DRIFT = timedelta(seconds=DRIFT_SECONDS)
_POLL_SECONDS = 5.0
_IN_ORDER_SECONDS = 5
_RESULT_CHARS = 300
NO_CLOCK = (
    "the clock has not been set since the boot, so plans for a time of day wait. Give the device "
    "network time or a clock with a battery, or set the date while the skill runs"
)

_newest: dict[tuple[Path, int], "PlanRunner"] = {}
"""By file and bus. An agent that was replaced lives on for its last turn, with the old settings."""


class PlanRunner:
    def __init__(self, agent: Agent, store: PlanStore, bus: Any, clock: DeviceClock) -> None:
        self.agent = agent
        self._store, self._bus, self._clock = store, bus, clock
        self.teller = Teller(store, bus, clock)
        self._presence: int | None = None
        self.made: set[int] = set()
        self._under_way: dict[int, threading.Thread] = {}
        self._wake = threading.Event()
        self._closed = False
        self._key = store.file.path, id(bus)
        if bus is not None:
            if (old := _newest.get(self._key)) and old.agent.newest is not agent.newest:
                old.agent.newest.give_way_to(agent)
            _newest[self._key] = self
            for topic in UTTERANCES:
                bus.on(topic, self._hear)
        self._thread = threading.Thread(target=self._watch, name="plans", daemon=True)
        self._thread.start()

    def adopt(self, plan: int) -> None:
        self.made.add(plan)
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        for topic in UTTERANCES if self._bus is not None else ():
            self._bus.remove(topic, self._hear)
        for thread in [self._thread, *list(self._under_way.values())]:
            thread.join(_IN_ORDER_SECONDS)
        if _newest.get(self._key) is self:
            del _newest[self._key]

    def tick(self) -> float:
        """Deal with what is due. Gives the seconds until it is worth looking again."""
        try:
            pause = self._go_round() if self._is_current() else _POLL_SECONDS
        except Exception as error:
            self.teller.note("stuck", f"no plan can be carried out: {error}")
            return _POLL_SECONDS
        self.teller.note("stuck", "")
        return pause

    def _watch(self) -> None:
        while not self._closed:
            if self._wake.wait(self.tick()):
                self._wake.clear()
        if self._presence is not None:
            os.close(self._presence)

    def _is_current(self) -> bool:
        return not self._closed and self.agent.newest is self.agent

    def _go_round(self) -> float:
        plans, reports, clock = self._store.plans(), self._store.reports(), self._clock.read()
        if (plans or reports) and self._bus is not None and self._presence is None:
            self._presence = announce(self._store.file.path.parent)
        timed = [one for one in plans if one.schedule.can_be_timed(clock)]
        waits = len(timed) < len(plans) and clock.steady_for >= SETTLE_SECONDS
        self.teller.note("waiting", NO_CLOCK if waits else "")
        pause, unwritten = _POLL_SECONDS, None
        # To the second, so that plans for one moment run in the order in which they were made.
        for plan in sorted(
            timed, key=lambda one: (round(one.schedule.due(clock).timestamp()), one.id)
        ):
            if (late := plan.schedule.late(clock)) < 0:
                self._keep_right(plan, clock)
                pause = min(pause, -late)
            # More likely than a month without power is a boot into the wrong year.
            elif late < 4 * _WEEK_SECONDS or clock.steady_for >= SETTLE_SECONDS:
                pause = min(pause, HEAD_START_SECONDS)
                try:
                    self._attend(plan, self._clock.read())
                except ToolError as error:
                    unwritten = error
        if unwritten:
            raise unwritten
        if clock.is_trusted:
            self._tidy(reports, clock.now.timestamp())
        return pause

    def _keep_right(self, plan: StoredPlan, clock: ClockReading) -> None:
        schedule, due = plan.schedule, plan.schedule.due(clock)
        if schedule.weekdays:
            # It was last moved on by a clock that was far ahead.
            if -schedule.late(clock) > 3 * _WEEK_SECONDS and clock.steady_for >= SETTLE_SECONDS:
                self._store.move(plan, schedule.first_after(clock.now).next)
        elif clock.is_trusted and schedule.counts_down(clock) and abs(due - schedule.next) > _DRIFT:
            self._store.move(plan, due)  # after another boot, only the date is left to go by

    def _attend(self, plan: StoredPlan, clock: ClockReading) -> None:
        call, schedule, late = plan.call, plan.schedule, plan.schedule.late(clock)
        if not schedule.can_be_timed(clock) or not self._is_ours(plan, late):
            return
        state, why = ("overdue", "") if late > OVERDUE_SECONDS else self._state(call)
        # A plan with no route may be for another agent, which has the tool or the permission.
        may_clear = state == "unreachable" or (call.route is None and state == "forbidden")
        if not self._is_current() or (may_clear and min(late, clock.steady_for) < PATIENCE_SECONDS):
            return
        due, now = schedule.due(clock).timestamp(), clock.now.timestamp()
        # After days without power, today's turn of a repeat may still be in time.
        in_time = datetime.fromtimestamp(max(due, now - OVERDUE_SECONDS), clock.now.tzinfo)
        following = schedule.first_after(in_time) if schedule.weekdays else None
        turn = PlanReport(0, state, due, now, call, why)
        # Nobody expects word of a plan whose time went by unwatched, and it may well be night.
        is_expected = state != "overdue" and late <= clock.steady_for
        try:
            report = self._store.claim(plan, following, turn)
        except ToolError:
            if is_expected:
                self.teller.tell(replace(turn, id=-plan.id, state="unwritable", text=""))
            raise
        if report and state == RUNNING:
            thread = threading.Thread(
                target=self._run, args=(report, is_expected), name="plan", daemon=True
            )
            thread.start()
            self._under_way[report.id] = thread
            thread.join(_IN_ORDER_SECONDS)
        elif report:
            self._end(report, is_expected)

    def _is_ours(self, plan: StoredPlan, late: float) -> bool:
        if plan.call.route is not None:
            return self._bus is not None and late >= 0
        if late < HEAD_START_SECONDS or plan.id in self.made:
            return plan.id in self.made and late >= 0
        return self._is_first_in_line() or SKILLS_TURN_SECONDS <= late <= OVERDUE_SECONDS

    def _is_first_in_line(self) -> bool:
        return self._bus is not None or not is_watched(self._store.file.path.parent)

    def _state(self, call: PlannedCall) -> tuple[str, str]:
        """RUNNING if it may, or else what is in its way; and the tool's own words for that."""
        asker = self._asker(call)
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
        may_run = call.confirmed or not self.agent.policy.needs_yes(made)
        return RUNNING if may_run else "forbidden", ""

    def _tool(self, call: PlannedCall, asker: Asker) -> Tool | None:
        tool = self.agent.catalog(asker).tools.get(call.tool)
        return tool if tool and tool.toolbox == call.toolbox else None

    def _asker(self, call: PlannedCall) -> Asker:
        is_trusted = call.session in self.agent.policy.trusted_sessions
        origin = None if call.route is None else bus_message("", {}, call.route)
        remote = call.remote or (call.in_trusted_sessions and not is_trusted)
        return Asker(call.lang, call.units, call.session, remote, origin, call.site)

    def _run(self, report: PlanReport, is_expected: bool) -> None:
        try:
            state, text = self._carry_out(report.call)
        except Exception as error:
            log.error("The planned call of %s raised %s", report.call.tool, type(error).__name__)
            state, text = "unknown", ""
        try:
            self._store.settle(report, state, text) if state else self._store.drop([report])
        except ToolError as error:
            log.error("The end of a plan could not be noted: %s", error)
        if state:
            self._end(replace(report, state=state, text=text), is_expected or state == "result")

    def _carry_out(self, call: PlannedCall) -> tuple[str, str]:
        """The gate asks the newest settings once more, just before the act."""
        asker = self._asker(call)
        tool = self._tool(call, asker)
        outcome = self.agent.call(
            call.tool,
            call.arguments,
            asker,
            lambda approval: call.confirmed and approval.arguments == call.arguments,
        )
        return _ending(outcome, acts=tool is None or tool.acts)

    def _end(self, report: PlanReport, is_expected: bool) -> None:
        if report.state != "result":
            log.warning("A planned call of %s ended as: %s", report.call.tool, report.state)
        if is_expected:
            self.teller.tell(report)

    def _tidy(self, reports: list[PlanReport], now: float) -> None:
        self._under_way = {key: one for key, one in self._under_way.items() if one.is_alive()}
        self._store.drop([one for one in reports if one.is_spent(now)])
        for report in reports:
            # No process can see whether another still lives, so this goes by the time.
            is_stale = now - report.written > 2 * self.agent.timeout
            if report.state == RUNNING and is_stale and report.id not in self._under_way:
                self._store.settle(report, "interrupted")

    def _hear(self, utterance: Any) -> None:
        if self._is_current():
            self.teller.catch_up(utterance)


def _ending(outcome: Outcome, acts: bool) -> tuple[str, str]:
    """What to report. An act that worked needs no words: it may well be night."""
    if acts and outcome.done is None:
        return "unknown", outcome.spoken
    if not outcome.done:
        # The error's own text is written for a model, in English.
        return "forbidden" if outcome.error in (DENIED, WITHDRAWN) else "failed", outcome.spoken
    if acts or outcome.heard:
        return "", ""
    return "result", outcome.spoken or to_words(outcome.result)[:_RESULT_CHARS]
