"""Apply each change of settings.json or from the bus, and keep the status in that file."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ovos_skill_agent.documents.saving import drop_drafts
from ovos_skill_agent.settings.fail_closed import parse_settings
from ovos_skill_agent.settings.help import help_text
from ovos_skill_agent.settings.kept_file import KeptFile, Raw
from ovos_skill_agent.settings.keys import HELP, STATUS
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.settings.vault import open_vault

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
_FROM_THE_BUS = (
    *("model", "model_size", "tool_calling", "reasoning"),
    *("loop", "max_iterations", "timeout", "context_ttl"),
)
"""The bus has no login. None of these is an address, a secret, a permission or an order."""


class SettingsKeeper:
    """Polls, because OVOS's own notice misses a file that is saved by renaming."""

    def __init__(
        self,
        path: Path,
        apply: Callable[[Raw, bool], None],
        status: Callable[[Problem | None], str] | None = None,
        writes_notes: bool = True,
    ) -> None:
        """`apply` takes the settings, and whether mycroft.conf allows system access.

        `status` takes what is wrong with the file itself, and gives the text to keep in it.
        """
        self.path = path
        self._file = KeptFile(path)
        self._apply = apply
        self._status, self._writes_notes = status, writes_notes
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="agent settings", daemon=True)
        self._applied: tuple[Raw, bool] | None = None

    def start(self) -> None:
        with suppress(OSError):
            drop_drafts(self.path)
            with open_vault() as vault:
                drop_drafts(vault.path)
        self.check(at_once=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()
        self._file.let_go()

    def check(self, *, at_once: bool = False) -> None:
        with self._lock:
            self._file.poll(at_once=at_once)
            wanted = (self._file.settings, system_access_allowed())
            if wanted != self._applied:
                self._applied = wanted
                self._apply(*wanted)
            if self._status and not at_once:
                status = self._status(self._file.problem)
                if self._writes_notes:
                    self._file.save_notes({STATUS: status, HELP: help_text()})

    def update(self, values: Mapping[str, Any]) -> None:
        """From the bus. The next poll applies it, and saves it once the disk has room."""
        for key, value in values.items():
            if key in _FROM_THE_BUS and len(str(value)) < 200 and _is_valid(key, value):
                with self._lock:
                    self._file.unsaved[key] = value
            elif value != self._file.settings.get(key):
                log.warning("The bus may not set %.40r to that; change it in the file", key)

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self.check()
            except Exception:
                log.exception("The changed settings could not be applied")


def _is_valid(key: str, value: Any) -> bool:
    return isinstance(value, str | int | float) and not parse_settings({key: value})[1]
