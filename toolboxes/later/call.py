"""A call as a plan keeps it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ovos_skill_agent.agent.conditions import unpinned
from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.agent.tools import Asker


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
    condition: str = ""
    """Pinned. It is waited for, or looked at when the call is due."""
    condition_said: str = field(default="", compare=False)
    heard: str = field(default="", compare=False)
    """The condition in the user's words, by which it may be cancelled."""
    until: str = ""
    """When it is put back: a length, a time or a pinned condition."""
    until_said: str = field(default="", compare=False)
    subject: list[Any] = field(default_factory=list, compare=False)
    """What its toolbox says that it is about."""
    ends: dict[str, Any] = field(default_factory=dict, compare=False)
    """The arguments of the act that it puts back."""
    left: dict[str, Any] = field(default_factory=dict, compare=False)
    """How that act had left things, in its toolbox's notation."""
    message: str = ""
    """With no tool, it tells this, or else what has happened."""

    @staticmethod
    def for_asker(asker: Asker, trusted: Collection[str], has_bus: bool) -> "PlannedCall":
        route, is_own = getattr(asker.origin, "context", None), asker.session == LOCAL_SESSION
        if route is not None:
            # Core has closed the question's round by then, and keeps the device's session itself.
            stale = ("utterance_id", "session") if is_own else ("utterance_id",)
            route = {key: to_json(value) for key, value in route.items() if key not in stale}
        return PlannedCall(
            toolbox="",
            tool="",
            arguments={},
            trust_ids=[],
            what="",
            confirmed=False,
            session=asker.session,
            lang=asker.lang,
            units=asker.units,
            site=asker.site,
            remote=asker.remote,
            in_trusted_sessions=not is_own and asker.session in trusted,
            route=route if has_bus else None,
        )

    def making(self, made: Prepared, subject: Sequence[Any]) -> "PlannedCall":
        return replace(
            self,
            toolbox=made.tool.toolbox,
            tool=made.tool.name,
            arguments=to_json(made.arguments),
            trust_ids=list(made.trust_ids),
            what=made.description.lstrip("¿").rstrip(" .?"),
            subject=to_json(list(subject)),
        )

    def without_terms(self) -> "PlannedCall":
        return replace(self, condition="", condition_said="", heard="", until="", until_said="")

    @property
    def waits(self) -> bool:
        return bool((condition := unpinned(self.condition)) and condition.waits)

    def is_alike(self, other: "PlannedCall") -> bool:
        return (self.tool, self.arguments) == (other.tool, other.arguments)

    def is_about_the_same(self, other: "PlannedCall") -> bool:
        return (self.tool, self.subject) == (other.tool, other.subject)

    def is_seen_by(self, asker: Asker) -> bool:
        """A session that is no longer trusted does not hear what it planned while it was."""
        is_own = self.session == asker.session and (self.remote or not asker.remote)
        return is_own or is_device(asker)


def is_device(asker: Asker) -> bool:
    return asker.session == LOCAL_SESSION and not asker.remote
