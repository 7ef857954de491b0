"""The SQLite file of plans, which the skill, personas and the command line may share."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.toolboxes.database import Database, Format
from ovos_skill_agent.toolboxes.later.schedule import Schedule

RUNNING = "running"
REPORTS = 200
_KEPT_SECONDS = 7 * 86_400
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
    "ALTER TABLE reports ADD COLUMN told INTEGER NOT NULL DEFAULT 1",
)


@dataclass(frozen=True)
class PlannedCall:
    """What was approved, and for whom."""

    toolbox: str
    tool: str
    arguments: dict[str, Any]
    trust_ids: list[str]
    """They tell which MCP server or device skill took the call when it was planned."""
    what: str
    """As it was read back."""
    confirmed: bool
    """By a yes. Otherwise it was harmless or trusted, and must still be."""
    session: str
    lang: str
    units: str
    site: str
    remote: bool
    in_trusted_sessions: bool
    route: dict[str, Any] | None = field(default=None, compare=False)
    """The context of the bus message that asked, if one did."""

    @staticmethod
    def of(made: Prepared, asker: Asker, trusted: Collection[str], has_bus: bool) -> "PlannedCall":
        route, is_own = getattr(asker.origin, "context", None), asker.session == LOCAL_SESSION
        if route is not None:
            # Core has closed the question's round by then, and keeps the device's session itself.
            stale = ("utterance_id", "session") if is_own else ("utterance_id",)
            route = {key: to_json(value) for key, value in route.items() if key not in stale}
        return PlannedCall(
            toolbox=made.tool.toolbox,
            tool=made.tool.name,
            arguments=to_json(made.arguments),
            trust_ids=list(made.trust_ids),
            what=made.description.lstrip("¿").rstrip(" .?"),
            confirmed=False,
            session=asker.session,
            lang=asker.lang,
            units=asker.units,
            site=asker.site,
            remote=asker.remote,
            in_trusted_sessions=not is_own and asker.session in trusted,
            route=route if has_bus else None,
        )

    def is_seen_by(self, asker: Asker) -> bool:
        """A session that is no longer trusted does not hear what it planned while it was."""
        is_own = self.session == asker.session and (self.remote or not asker.remote)
        return is_own or is_device(asker)


@dataclass(frozen=True)
class StoredPlan:
    id: int
    schedule: Schedule
    created: float
    call: PlannedCall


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

    def is_spent(self, now: float) -> bool:
        """Trouble is kept until it has been told, and then a week for `list_plans`."""
        is_old = now - self.written > _KEPT_SECONDS
        return (self.is_told or is_old) if self.state == "result" else self.is_told and is_old


class PlanStore:
    def __init__(self, folder: Path) -> None:
        formats = [Format(("plans", "reports"), steps) for steps in (_FORMAT_1, _FORMAT_2)]
        self.file = Database(folder / "plans.sqlite3", "plan", formats)

    def plans(self) -> list[StoredPlan]:
        return [
            StoredPlan(
                number,
                Schedule(datetime.fromisoformat(at), tuple(map(int, days)), boot, uptime),
                made,
                PlannedCall(**json.loads(call)),
            )
            for number, at, days, made, call, boot, uptime in self._rows("plans")
        ]

    def reports(self) -> list[PlanReport]:
        return [
            PlanReport(number, state, due, at, PlannedCall(**json.loads(call)), text, bool(told))
            for number, state, due, at, call, text, told in self._rows("reports")
        ]

    def add(self, schedule: Schedule, call: PlannedCall, now: float) -> int:
        days, written = "".join(map(str, schedule.weekdays)), json.dumps(asdict(call))
        row = schedule.next.isoformat(), days, now, written, schedule.boot, schedule.uptime
        with self.file.transaction(write=True) as db:
            return db.execute("INSERT INTO plans VALUES (NULL,?,?,?,?,?,?)", row).lastrowid or 0

    def cancel(self, plans: Sequence[StoredPlan]) -> list[StoredPlan]:
        """Those that were still there."""
        with self.file.transaction(write=True) as db:
            delete = "DELETE FROM plans WHERE id = ?"
            return [plan for plan in plans if db.execute(delete, [plan.id]).rowcount]

    def move(self, plan: StoredPlan, to: datetime) -> None:
        with self.file.transaction(write=True) as db:
            db.execute(_MOVE, [to.isoformat(), plan.id, plan.schedule.next.isoformat()])

    def claim(
        self, plan: StoredPlan, following: Schedule | None, turn: PlanReport
    ) -> PlanReport | None:
        """Take this turn of the plan for good. None if another did, or it was cancelled."""
        this = plan.id, plan.schedule.next.isoformat()
        with self.file.transaction(write=True) as db:
            if following:
                taken = db.execute(_MOVE, [following.next.isoformat(), *this])
            else:
                taken = db.execute("DELETE FROM plans WHERE id = ? AND next = ?", this)
            if not taken.rowcount:
                return None
            row = turn.state, turn.due, turn.written, json.dumps(asdict(turn.call)), turn.text
            number = db.execute("INSERT INTO reports VALUES (NULL,?,?,?,?,?,0)", row).lastrowid
            db.execute("DELETE FROM reports WHERE id <= ? - ?", [number, REPORTS])
        return replace(turn, id=number or 0)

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


def is_device(asker: Asker) -> bool:
    return asker.session == LOCAL_SESSION and not asker.remote
