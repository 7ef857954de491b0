"""The agent that the settings describe, replaced on a change without disturbing a turn."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.assemble import build_agent, build_toolbox
from ovos_skill_agent.plugins.bus import ToolServer
from ovos_skill_agent.settings import Settings, parse_settings

log = logging.getLogger(__name__)


@dataclass
class Setup:
    settings: Settings
    agent: Agent
    users: int = 1
    """The turns that run on it, and one for being the current one."""


class Agents:
    current: Setup

    def __init__(self, bus: Any) -> None:
        self._bus = bus
        self._lock = threading.Lock()
        self._open = False
        self._logged: set[str] = set()
        self._server: ToolServer | None = None
        self._served: list[Toolbox] = []

    def apply(self, raw: Mapping[str, Any], system_access: bool, usual_asker: Asker) -> None:
        settings, problems = parse_settings(raw, system_access=system_access)
        found = [str(problem) for problem in problems]
        if not self._open or settings != self.current.settings:
            agent = build_agent(settings, self._bus)
            # Started before the old one closes, so that a local model stays loaded.
            agent.start(usual_asker)
            with self._lock:
                old = self.current if self._open else None
                self.current, self._open = Setup(settings, agent), True
            found += self._serve(settings)
            if old:
                self._release(old)
                log.info("The changed settings are in use")
        found += map(str, self.current.agent.problems)
        for problem in dict.fromkeys(found):
            if problem not in self._logged:
                log.error("Settings: %s", problem)
        self._logged = set(found)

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
        if self._open:
            self._open = False
            self._stop_serving()
            self._release(self.current)

    def _release(self, setup: Setup) -> None:
        with self._lock:
            setup.users -= 1
            unused = not setup.users
        if unused:
            setup.agent.close()

    def _serve(self, settings: Settings) -> list[str]:
        """Offer `bus_toolboxes` on the bus, and return why any of them is missing."""
        toolboxes, problems = [], []
        for name in settings.bus_toolboxes:
            try:
                toolboxes.append(build_toolbox(name, settings, self._bus))
            except Exception as error:
                problems.append(f"bus_toolboxes: {name} is not served: {error}")
        self._stop_serving()
        self._server, self._served = ToolServer(self._bus, toolboxes), toolboxes
        return problems

    def _stop_serving(self) -> None:
        if self._server:
            self._server.close()
        for toolbox in self._served:
            try:
                toolbox.close()
            except Exception:
                log.exception("The toolbox %s did not close cleanly", toolbox.id)
        self._server, self._served = None, []
