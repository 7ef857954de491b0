"""The skill's host, which also offers `bus_toolboxes` on the bus, and words the status."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.assemble import build_toolbox
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.places import other_brain_mark
from ovos_skill_agent.plugins.bus import ToolServer
from ovos_skill_agent.plugins.host import AgentHost
from ovos_skill_agent.settings import Settings, parse_settings
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.voice import status

log = logging.getLogger(__name__)


class Agents(AgentHost):
    def __init__(self, bus: Any, announce_download: Callable[[], None] = lambda: None) -> None:
        super().__init__(bus)
        self._announce_download = announce_download
        self._apply_again: Callable[[], None] = lambda: None
        self._missing: set[str] = set()
        self._unserved: list[SettingsError] = []
        self._server: ToolServer | None = None
        self._served: list[Toolbox] = []

    def apply(self, raw: Mapping[str, Any], system_access: bool, usual_asker: Asker | None) -> None:
        """Without an asker, nothing is loaded before the first question."""
        self._apply_again = partial(self.apply, raw, system_access, usual_asker)
        settings, problems = parse_settings(raw, system_access=system_access)
        was_open, was_missing = self.is_open, self._missing
        if changed := self.use(settings, usual_asker):
            self._unserved = self._serve(settings) if self._bus else []
            self._note_brains(settings)
        self.report([*problems, *self._unserved])
        if changed and was_open:
            log.info("The changed settings are in use")
            if self._missing - was_missing:
                self._announce_download()

    def status(self, of_the_file: Problem | None = None) -> str:
        """For the thread that applies the settings, which it does anew if that mends something."""
        if self.is_outdated:
            self._apply_again()
        setup = self.current
        setup.health.of_the_file = of_the_file
        setup.health.keep_up()
        return status.written(setup)

    def close(self) -> None:
        self._stop_serving()
        super().close()

    def _note_brains(self, settings: Settings) -> None:
        local = [one for one in self.current.health.brains if isinstance(one.backend, LocalBackend)]
        self._missing = {one.model for one in local if not find_model(one.model)}
        mark = other_brain_mark()
        with suppress(OSError):  # where nothing can be written, nothing can be downloaded
            if any(one.key == "brain" for one in local):
                mark.unlink(missing_ok=True)
            elif settings.api_url or settings.brain not in ("auto", "local"):
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()

    def _serve(self, settings: Settings) -> list[SettingsError]:
        """Returns why any of the toolboxes is missing."""
        toolboxes, problems = [], []
        for name in settings.bus_toolboxes:
            try:
                toolboxes.append(build_toolbox(name, settings, self._bus))
            except Exception as error:
                problems.append(SettingsError("bus_toolboxes", f"{name} is not served: {error}"))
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
