"""The SQLite file of plans, which the skill, personas and the command line may share."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ovos_skill_agent.agent.conditions import Condition, unpinned
from ovos_skill_agent.toolboxes.database import Database, Format
from ovos_skill_agent.toolboxes.later.call import PlannedCall
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.schedule import Rule, Schedule

RUNNING = "running"
REPORTS = 200
_KEPT_SECONDS = 7 * 86_400
_SAME_EVENT_SECONDS = 2
_MOVE = "UPDATE plans SET next = ? WHERE id = ? AND next = ?"
_FORMAT_1 = (
    """CREATE TABLE plans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    next TEXT NOT NULL,
    weekdays TEXT NOT NULL,
    created REAL NOT NULL,
    call TEXT NOT NULL
)""",
    """CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL,
    due REAL NOT NULL,
    written REAL NOT NULL,
    call TEXT NOT NULL,
    text TEXT NOT NULL DEFAULT ''
)""",
)
_FORMAT_2 = (
    "ALTER TABLE plans ADD COLUMN boot TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE plans ADD COLUMN uptime REAL NOT NULL DEFAULT 0",
    "ALTER TABLE plans ADD COLUMN rule TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE plans ADD COLUMN skips TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE plans ADD COLUMN seen TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE plans ADD COLUMN event REAL NOT NULL DEFAULT 0",
    "ALTER TABLE plans ADD COLUMN taken_by TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE reports ADD COLUMN told INTEGER NOT NULL DEFAULT 1",
)


@dataclass(frozen=True)
class StoredPlan:
    id: int
    schedule: Schedule | None
    """None if it waits for its call's condition."""
    created: float
    call: PlannedCall
    skips: tuple[str, ...] = ()
    """The days or the minutes, in ISO 8601, on which it does not run."""
    seen: Mapping[str, bool] = field(default_factory=dict, compare=False)
    """What was last known of its condition."""

    @property
    def condition(self) -> Condition | None:
        return unpinned(self.call.condition)

    @property
    def repeats(self) -> bool:
        if self.schedule:
            return bool(self.schedule.weekdays)
        return bool(self.condition and self.condition.mode == "standing")

    def is_skipped(self, moment: datetime) -> bool:
        return moment.isoformat().startswith(self.skips)

    def due(self, clock: ClockReading) -> datetime | None:
        """Its next turn that is not skipped, in the clock's zone."""
        turn = self.schedule
        while turn and self.is_skipped(due := turn.due(clock).astimezone(clock.now.tzinfo)):
            whole_day = due.date().isoformat() in self.skips
            turn = turn.first_after(
                due.replace(hour=23, minute=59, second=59) if whole_day else due
            )
        return due if turn else None


@dataclass(frozen=True)
class PlanReport:
    """One turn of a plan: under way, or ended with something to tell."""

    id: int
    state: str
    """RUNNING, or the dialog that tells of it."""
    due: float
    written: float
    call: PlannedCall
    text: str = ""
    is_told: bool = False

    @property
    def is_news(self) -> bool:
        """It tells what the plan was for, and of no trouble."""
        return self.state in ("result", "told", "meanwhile")

    def is_spent(self, now: float) -> bool:
        """Trouble is kept until it has been told, and then a week for `list_plans`."""
        is_old = now - self.written > _KEPT_SECONDS
        return (self.is_told or is_old) if self.is_news else self.is_told and is_old


class PlanStore:
    def __init__(self, folder: Path) -> None:
        formats = [Format(("plans", "reports"), steps) for steps in (_FORMAT_1, _FORMAT_2)]
        self.file = Database(folder / "plans.sqlite3", "plan", formats)

    def plans(self) -> list[StoredPlan]:
        return [
            StoredPlan(
                number,
                _schedule(at, days, *timing) if at else None,
                made,
                PlannedCall(**json.loads(call)),
                tuple(skips.split()),
                json.loads(seen),
            )
            for number, at, days, made, call, *timing, skips, seen, _, _ in self._rows("plans")
        ]

    def reports(self) -> list[PlanReport]:
        return [
            PlanReport(number, state, due, at, PlannedCall(**json.loads(call)), text, bool(told))
            for number, state, due, at, call, text, told in self._rows("reports")
        ]

    def add(
        self,
        schedule: Schedule | None,
        call: PlannedCall,
        now: float,
        seen: Mapping[str, bool | None] | None = None,
        replaced: Sequence[StoredPlan] = (),
        hold: Callable[[int], None] = lambda number: None,
    ) -> StoredPlan:
        """`hold` learns its id before any runner can see it."""
        known = {key: one for key, one in (seen or {}).items() if one is not None}
        row: dict[str, Any] = {"next": "", "weekdays": "", "created": now}
        row |= {"call": json.dumps(asdict(call)), "seen": json.dumps(known)}
        if schedule:
            row |= {"next": schedule.next.isoformat(), "boot": schedule.boot}
            row |= {"weekdays": "".join(map(str, schedule.weekdays)), "uptime": schedule.uptime}
            if schedule.rule != Rule():
                row["rule"] = _rules().dump_json(schedule.rule, exclude_defaults=True).decode()
        insert = f"INSERT INTO plans ({','.join(row)}) VALUES ({','.join('?' * len(row))})"
        with self.file.transaction(write=True) as db:
            db.executemany("DELETE FROM plans WHERE id = ?", [[one.id] for one in replaced])
            hold(number := db.execute(insert, list(row.values())).lastrowid or 0)
        return StoredPlan(number, schedule, now, call, seen=known)

    def skip(self, plan: StoredPlan, skips: Sequence[str]) -> bool:
        """In place of those that it had. False if it is gone."""
        with self.file.transaction(write=True) as db:
            change = "UPDATE plans SET skips = ? WHERE id = ?"
            return bool(db.execute(change, [" ".join(sorted(set(skips))), plan.id]).rowcount)

    def keep_seen(self, plan: StoredPlan, seen: Mapping[str, bool]) -> None:
        with self.file.transaction(write=True) as db:
            db.execute("UPDATE plans SET seen = ? WHERE id = ?", [json.dumps(seen), plan.id])

    def keep_call(self, plan: StoredPlan, call: PlannedCall) -> None:
        with self.file.transaction(write=True) as db:
            db.execute(
                "UPDATE plans SET call = ? WHERE id = ?", [json.dumps(asdict(call)), plan.id]
            )

    def cancel(self, plans: Sequence[StoredPlan]) -> list[StoredPlan]:
        """Those that were still there."""
        with self.file.transaction(write=True) as db:
            delete = "DELETE FROM plans WHERE id = ?"
            return [plan for plan in plans if db.execute(delete, [plan.id]).rowcount]

    def move(self, plan: StoredPlan, to: datetime) -> None:
        with self.file.transaction(write=True) as db:
            db.execute(_MOVE, [to.isoformat(), *_turn(plan)])

    def claim(
        self, plan: StoredPlan, following: Schedule | None, turn: PlanReport
    ) -> PlanReport | None:
        """Take this turn of the plan for good. None if another did, or it was cancelled."""
        with self.file.transaction(write=True) as db:
            if following:
                taken = db.execute(_MOVE, [following.next.isoformat(), *_turn(plan)])
            else:
                taken = db.execute("DELETE FROM plans WHERE id = ? AND next = ?", _turn(plan))
            return _reported(db, turn) if taken.rowcount else None

    def claim_event(
        self, plan: StoredPlan, runner: str, seen: Mapping[str, bool], turn: PlanReport
    ) -> PlanReport | None:
        """The same for a standing plan. Every agent sees an event, at about the same moment.

        One that lies far before the last was not seen late: the clock has been set back.
        """
        change = """UPDATE plans SET event = :at, taken_by = :runner, seen = :seen WHERE id = :id
            AND (taken_by = :runner OR :at - event NOT BETWEEN -600 AND :near)"""
        given = {"at": turn.due, "runner": runner, "seen": json.dumps(seen), "id": plan.id}
        with self.file.transaction(write=True) as db:
            taken = db.execute(change, given | {"near": _SAME_EVENT_SECONDS})
            return _reported(db, turn) if taken.rowcount else None

    def settle(self, report: PlanReport, state: str, text: str = "", is_told: bool = False) -> None:
        """Unless somebody else has meanwhile."""
        change = "UPDATE reports SET state = ?, text = ?, told = ? WHERE id = ? AND state = ?"
        with self.file.transaction(write=True) as db:
            db.execute(change, [state, text, is_told, report.id, report.state])

    def drop(self, reports: Sequence[PlanReport]) -> None:
        if reports:
            with self.file.transaction(write=True) as db:
                db.executemany("DELETE FROM reports WHERE id = ?", [[one.id] for one in reports])

    def _rows(self, table: str) -> list[Any]:
        if not self.file.path.exists():
            return []
        with self.file.transaction() as db:
            return db.execute(f"SELECT * FROM {table} ORDER BY id").fetchall()


def _schedule(at: str, days: str, boot: str, uptime: float, rule: str) -> Schedule:
    more = Rule() if rule == "{}" else _rules().validate_json(rule)
    return Schedule(datetime.fromisoformat(at), tuple(map(int, days)), boot, uptime, more)


def _turn(plan: StoredPlan) -> tuple[int, str]:
    return plan.id, plan.schedule.next.isoformat() if plan.schedule else ""


def _reported(db: sqlite3.Connection, turn: PlanReport) -> PlanReport:
    row = turn.state, turn.due, turn.written, json.dumps(asdict(turn.call)), turn.text
    number = db.execute("INSERT INTO reports VALUES (NULL,?,?,?,?,?,0)", row).lastrowid
    newest = "SELECT id FROM reports ORDER BY id DESC LIMIT ?"
    db.execute(f"DELETE FROM reports WHERE id NOT IN ({newest})", [REPORTS])
    return replace(turn, id=number or 0)


@cache
def _rules() -> TypeAdapter[Rule]:
    return TypeAdapter(Rule)
