"""The agent of the skill's settings, for askers who cannot be asked for a yes."""

import threading
from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.plugins import speakers
from ovos_skill_agent.plugins.chat import Chats
from ovos_skill_agent.plugins.host import AgentHost
from ovos_skill_agent.settings import Settings, parse_settings
from ovos_skill_agent.settings.hiding import read_settings
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.toolboxes import MCP
from ovos_skill_agent.settings.values import plain_key


class SkillSettingsChat:
    """Builds nothing before the first question, and reads the settings anew for each."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        # Whoever names servers for a persona, whose every asker is remote, means them for it.
        own_servers = "mcp_servers" in map(plain_key, overrides)
        self._overrides = {
            **({"mcp_for_remote": True, MCP: {}} if own_servers else {}),
            **overrides,
        }
        self._chats = Chats()
        self._host = AgentHost()
        self._lock = threading.Lock()
        self._last_good: Mapping[str, Any] = {"brain": "none"}

    def answer(self, messages: Iterable[Any], asker: Asker) -> Generator[str, None, None]:
        with self._lock:
            self._update()
        with self._host.lease() as setup:
            speakers.note(asker, setup.settings)
            remote = replace(asker, remote=True)
            yield from self._chats.answer(setup.agent, messages, remote, apologize=True)

    def stop(self, session_id: str | None = None) -> None:
        self._chats.stop(session_id)

    def close(self) -> None:
        self.stop()
        with self._lock:
            self._host.close()

    def _update(self) -> None:
        unreadable = []
        try:
            path = settings_file()
            self._last_good = read_settings(path) if path.exists() else {}
        except SettingsError as error:
            unreadable = [error]
        settings, problems = self._parse(self._last_good)
        self._host.use(settings)
        self._host.report([*unreadable, *problems])
        self._chats.ttl = settings.context_ttl

    def _parse(self, saved: Mapping[str, Any]) -> tuple[Settings, list[SettingsError]]:
        """The file is judged alone: only it needs system access, and not the persona's own keys."""
        replaced = set(map(plain_key, self._overrides))
        rest = {key: value for key, value in saved.items() if plain_key(key) not in replaced}
        allowed, problems = parse_settings(rest, system_access=system_access_allowed())
        settings, more = parse_settings(
            {**allowed.model_dump(exclude_unset=True), **self._overrides}
        )
        return settings, [*problems, *more]
