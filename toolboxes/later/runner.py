"""Carry out the plans that are due, each at most once, however many agents share the file."""

import logging
import os
import threading
import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.sessions import UTTERANCES
from ovos_skill_agent.toolboxes.later.call import PlannedCall
from ovos_skill_agent.toolboxes.later.clock import (
    DRIFT_SECONDS,
    SETTLE_SECONDS,
    ClockReading,
    DeviceClock,
)
from ovos_skill_agent.toolboxes.later.performing import Performer
from ovos_skill_agent.toolboxes.later.presence import announce, is_watched
from ovos_skill_agent.toolboxes.later.schedule import Schedule
from ovos_skill_agent.toolboxes.later.store import (
    RUNNING,
    PlanReport,
    PlanStore,
    StoredPlan,
)
from ovos_skill_agent.toolboxes.later.telling import Teller
from ovos_skill_agent.toolboxes.later.watching import Happening, Lookout

log = logging.getLogger(__name__)

OVERDUE_SECONDS = 600
PATIENCE_SECONDS = 120
"""For a tool that is missing or does not answer, as after a start."""
PATIENCE_FOR_AN_END_SECONDS = 3600
HEAD_START_SECONDS = 3
"""For the agent that made a plan with no route."""
SKILLS_TURN_SECONDS = 60
"""After that the skill has shown that it cannot run such a plan, and any agent may."""
_WEEK_SECONDS = 7 * 86_400
_DRIFT = timedelta(seconds=DRIFT_SECONDS)
_POLL_SECONDS = 5.0
_IN_ORDER_SECONDS = 5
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
        self.performer = Performer(agent, store, clock, self.adopt)
        self._watcher, self._following = Lookout(clock, self._wake.set), threading.Lock()
        self._tried: dict[int, float] = {}
        """By plan, the uptime of its next try."""
        self._name = uuid.uuid4().hex
        self._closed = False
        self._key = store.file.path, id(bus)
        if bus is not None:
            if (old := _newest.get(self._key)) and old.agent.newest is not agent.newest:
                old.agent.newest.give_way_to(agent)
            _newest[self._key] = self
            for topic in UTTERANCES:
                bus.on(topic, self._hear)
        self._announce()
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
        self._watcher.close()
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
        self._announce()
        scheduled = [(plan, plan.schedule) for plan in plans if plan.schedule]
        timed = [one for one in scheduled if one[1].can_be_timed(clock)]
        waits = len(timed) < len(scheduled) and clock.steady_for >= SETTLE_SECONDS
        self.teller.note("waiting", NO_CLOCK if waits else "")
        pause, unwritten = _POLL_SECONDS, None
        # To the second, so that plans for one moment run in the order in which they were made.
        for plan, schedule in sorted(
            timed, key=lambda one: (round(one[1].due(clock).timestamp()), one[0].id)
        ):
            if (late := schedule.late(clock)) < 0:
                self._keep_right(plan, schedule, clock)
                pause = min(pause, -late)
            # More likely than a month without power is a boot into the wrong year.
            elif late < 4 * _WEEK_SECONDS or clock.steady_for >= SETTLE_SECONDS:
                pause = min(pause, HEAD_START_SECONDS)
                try:
                    self._attend(plan, schedule, self._clock.read())
                except ToolError as error:
                    unwritten = error
        if self._watcher.is_busy or any(one.call.waits for one in plans):
            pause = min(pause, self._attend_events(clock))
        if unwritten:
            raise unwritten
        if clock.is_trusted:
            self._tidy(reports, clock.now.timestamp())
        kept = {one.id for one in plans}
        self.made -= {one for one in list(self.made) if one < max(kept, default=0)} - kept
        return pause

    def _announce(self) -> None:
        if self._bus is not None and self._presence is None:
            self._presence = announce(self._store.file.path.parent)

    def _keep_right(self, plan: StoredPlan, schedule: Schedule, clock: ClockReading) -> None:
        due = schedule.due(clock)
        if schedule.weekdays:
            # It may have been moved on by a clock that was far ahead.
            is_far = (
                -schedule.late(clock) > 3 * _WEEK_SECONDS and clock.steady_for >= SETTLE_SECONDS
            )
            if is_far and (first := schedule.first_after(clock.now)) and first.due(clock) < due:
                self._store.move(plan, first.next)
        elif clock.is_trusted and schedule.counts_down(clock) and abs(due - schedule.next) > _DRIFT:
            self._store.move(plan, due)  # after another boot, only the date is left to go by

    def _attend(self, plan: StoredPlan, schedule: Schedule, clock: ClockReading) -> None:
        call, late = plan.call, schedule.late(clock)
        if not schedule.can_be_timed(clock) or not self._is_ours(plan, late):
            return
        due, now = schedule.due(clock).astimezone(clock.now.tzinfo), clock.now.timestamp()
        # After days without power, today's turn of a repeat may still be in time.
        in_time = datetime.fromtimestamp(max(due.timestamp(), now - OVERDUE_SECONDS), due.tzinfo)
        following = schedule.first_after(in_time) if schedule.weekdays else None
        if following and plan.is_skipped(due):
            self._store.move(plan, following.next)
            return
        if clock.uptime < self._tried.get(plan.id, 0):
            return
        is_overdue = late > OVERDUE_SECONDS and not _is_never_late(call)
        state, why = ("overdue", "") if is_overdue else self.performer.state(call)
        # A plan with no route may be for another agent, which has the tool or the permission.
        may_clear = state == "unreachable" or (call.route is None and state == "forbidden")
        patience = PATIENCE_FOR_AN_END_SECONDS if _is_never_late(call) else PATIENCE_SECONDS
        if not self._is_current() or (may_clear and min(late, clock.steady_for) < patience):
            if min(late, clock.steady_for) > PATIENCE_SECONDS:  # a server may ban who keeps trying
                self._tried[plan.id] = clock.uptime + PATIENCE_SECONDS / 2
            return
        self._tried.pop(plan.id, None)
        # Nobody expects word of a plan whose time went by unwatched, and it may well be night.
        is_expected = state != "overdue" and late <= min(clock.steady_for, OVERDUE_SECONDS)
        turn = PlanReport(0, state, due.timestamp(), now, call, why)
        self._take(plan, turn, is_expected, partial(self._store.claim, plan, following))

    def _attend_events(self, clock: ClockReading) -> float:
        """Gives the seconds until a condition may have lasted."""
        with self._following:  # so that no older list of plans follows a newer one
            plans = {one.id: one for one in self._store.plans() if one.call.waits}
            senses = {one.id: one.senses for one in self.agent.toolboxes if one.senses}
            pause = self._watcher.follow(list(plans.values()), senses)
            events = self._watcher.events
            found = [events.popleft() for _ in range(len(events))]
        for event in found:
            if (plan := plans.get(event.plan)) and self._is_ours(plan, HEAD_START_SECONDS):
                self._attend_event(plan, event, clock)
        for plan in plans.values():
            seen, is_ours = (
                self._watcher.seen(plan.id),
                partial(self._is_ours, plan, HEAD_START_SECONDS),
            )
            if plan.condition and clock.is_trusted and plan.condition.window.is_over(clock.now):
                self._store.cancel([plan])
            elif seen and seen != plan.seen and not (plan.repeats or events) and is_ours():
                self._store.keep_seen(plan, seen)
        return max(pause, 0)

    def _attend_event(self, plan: StoredPlan, event: Happening, clock: ClockReading) -> None:
        call, now = plan.call, clock.now.timestamp()
        if plan.is_skipped(datetime.fromtimestamp(event.at, clock.now.tzinfo)):
            return
        # It happened at some moment while nobody could see. That is too vague for opening a door.
        is_missed = event.unseen_for > (0 if call.confirmed else OVERDUE_SECONDS)
        state, text = self.performer.state(call)
        if event.is_too_many:
            state, text = "resting", ""
        elif is_missed and not _is_never_late(call) and (call.tool or state == RUNNING):
            state, text = (
                ("overdue", "") if call.tool else ("meanwhile", call.message or event.told)
            )
        claim = partial(self._store.claim, plan, None)
        if plan.repeats:
            seen = self._watcher.seen(plan.id) or {}
            claim = partial(self._store.claim_event, plan, self._name, seen)
        if self._is_current():
            turn = PlanReport(0, state, event.at, now, call, text)
            self._take(plan, turn, not (is_missed or event.is_too_many), claim, event.told)

    def _take(
        self,
        plan: StoredPlan,
        turn: PlanReport,
        is_expected: bool,
        claim: Callable[[PlanReport], PlanReport | None],
        happened: str = "",
    ) -> None:
        try:
            report = claim(turn)
        except ToolError:
            if is_expected:
                self.teller.tell(replace(turn, id=-plan.id, state="unwritable", text=""))
            raise
        if report and turn.state == RUNNING:
            thread = threading.Thread(
                target=self._run, args=(report, is_expected, happened), name="plan", daemon=True
            )
            thread.start()
            self._under_way[report.id] = thread
            thread.join(_IN_ORDER_SECONDS)
        elif report:
            self._end(report, is_expected)

    def _is_ours(self, plan: StoredPlan, late: float) -> bool:
        if plan.id in self.performer.held:
            return False
        if plan.call.route is not None:
            return self._bus is not None and late >= 0
        if late < HEAD_START_SECONDS or plan.id in self.made:
            return plan.id in self.made and late >= 0
        return self._is_first_in_line() or SKILLS_TURN_SECONDS <= late <= OVERDUE_SECONDS

    def _is_first_in_line(self) -> bool:
        return self._bus is not None or not is_watched(self._store.file.path.parent)

    def _run(self, report: PlanReport, is_expected: bool, happened: str) -> None:
        try:
            state, text = self.performer.carry_out(report.call, happened)
        except Exception as error:
            log.error("The planned call of %s raised %s", report.call.tool, type(error).__name__)
            state, text = "unknown", ""
        try:
            self._store.settle(report, state, text) if state else self._store.drop([report])
        except ToolError as error:
            log.error("The end of a plan could not be noted: %s", error)
        if state:
            self._end(replace(report, state=state, text=text), is_expected or state == "result")

    def _end(self, report: PlanReport, is_expected: bool) -> None:
        if not report.is_news:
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


def _is_never_late(call: PlannedCall) -> bool:
    """A heater that was on for ten minutes goes off after a power cut too. No door opens so."""
    return bool(call.ends) and not call.confirmed
