"""The agent that the settings describe, replaced on a change without disturbing a turn."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.plugins.status import LOOK_SECONDS, Status, status_of
from ovos_skill_agent.settings import Settings

log = logging.getLogger(__name__)


@dataclass
class Setup:
    settings: Settings
    agent: Agent
    health: Health
    users: int = 1
    """The turns that run on it, and one for being the current one."""


class AgentHost:
    """`use` and `close` are for one thread at a time; the rest is for any."""

    current: Setup

    def __init__(self, bus: Any = None) -> None:
        self.is_open = False
        self._bus = bus
        self._lock = threading.Lock()
        self._logged: set[str] = set()

    @property
    def is_outdated(self) -> bool:
        """As after installing a package. The next `use` builds anew, whatever the settings."""
        return self.is_open and self.current.health.is_outdated

    @is_outdated.setter
    def is_outdated(self, value: bool) -> None:
        self.current.health.is_outdated = value

    def use(self, settings: Settings, usual_asker: Asker | None = None) -> bool:
        """True if they differ from the present ones. With an asker, the agent gets ready now."""
        if self.is_open and settings == self.current.settings and not self.is_outdated:
            return False
        agent = build_agent(settings, self._bus)
        health = Health(settings, agent)
        agent.excuse = health.excuse
        if self.is_open:
            self.current.agent.give_way_to(agent)
        if usual_asker:
            # Before the old one closes, so that a local model stays loaded.
            agent.start(usual_asker)
        with self._lock:
            old = self.current if self.is_open else None
            self.current, self.is_open = Setup(settings, agent, health), True
        if old:
            self._release(old)
        return True

    def report(self, problems: Sequence[SettingsError]) -> None:
        """Log these and the agent's own, each once for as long as it lasts."""
        problems = self.current.health.errors = [*problems, *self.current.settings.withheld()]
        found = dict.fromkeys(map(str, [*problems, *self.current.agent.problems]))
        for problem in found:
            if problem not in self._logged:
                log.error("Settings: %s", problem)
        self._logged = set(found)

    def current_status(self, *, fresh: bool = False) -> Status:
        """For someone who is watching: at once, and never many seconds old.

        `fresh` waits for a new look, which also tries a key that was refused.
        """
        setup = self.current
        if fresh:
            setup.health.look().join(LOOK_SECONDS)
        else:
            setup.health.keep_up(watched=True)
        return status_of(setup.settings, setup.agent, setup.health)

    @contextmanager
    def lease(self) -> Iterator[Setup]:
        with self._lock:
            setup = self.current
            setup.users += 1
        try:
            yield setup
        finally:
            self._release(setup)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._release(self.current)

    def _release(self, setup: Setup) -> None:
        with self._lock:
            setup.users -= 1
            unused = not setup.users
        if unused:
            setup.agent.close()
