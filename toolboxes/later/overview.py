"""The plans as their owner sees them on a screen. It needs the file alone, and no agent."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ovos_skill_agent.toolboxes.later.choosing import in_order
from ovos_skill_agent.toolboxes.later.clock import DeviceClock, device_clock
from ovos_skill_agent.toolboxes.later.store import RUNNING, PlanStore
from ovos_skill_agent.toolboxes.later.wording import say_for, say_occasion, say_report


@dataclass(frozen=True)
class ShownPlan:
    id: int
    when: str
    """The time or the condition, in words: "Every weekday at 7 AM"."""
    what: str
    """In the language in which it was asked for. It may hold a device's name."""
    due: datetime | None
    """Its next turn. None if it waits for something to happen."""
    repeats: bool
    session: str


@dataclass(frozen=True)
class ShownFailure:
    at: datetime
    text: str
    """Whole sentences: what went wrong, and with which plan."""


class PlanOverview:
    """Each method raises ToolError, with the cause, if the file cannot be used."""

    def __init__(self, data_dir: Path, clock: DeviceClock | None = None) -> None:
        self._store, self._clock = PlanStore(data_dir), clock or device_clock(data_dir)

    def plans(self, lang: str) -> list[ShownPlan]:
        """Of every session, the next first."""
        clock, shown = self._clock.read(), []
        for plan in in_order(self._store.plans(), clock):
            call, when = plan.call, say_occasion(plan.schedule, plan.call, clock, lang, plan.skips)
            when, due = when[:1].upper() + when[1:], plan.due(clock)
            shown.append(ShownPlan(plan.id, when, say_for(call), due, plan.repeats, call.session))
        return shown

    def failures(self, lang: str) -> list[ShownFailure]:
        """Of about the last week, the latest first."""
        clock = self._clock.read()
        return [
            ShownFailure(
                datetime.fromtimestamp(one.written, clock.now.tzinfo), say_report(one, clock, lang)
            )
            for one in reversed(self._store.reports())
            if one.state != RUNNING and not one.is_news and not one.is_spent(clock.now.timestamp())
        ]

    def cancel(self, plan_id: int) -> bool:
        """False if it has run or was cancelled meanwhile."""
        return bool(self._store.cancel([one for one in self._store.plans() if one.id == plan_id]))
