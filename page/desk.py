"""What the page reaches of the running agent, and what it keeps between requests."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.page.pairing import Pairings
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.journal import Journal
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper

if TYPE_CHECKING:
    from ovos_skill_agent.page.installing import Installer
    from ovos_skill_agent.page.talking import Talks
    from ovos_skill_agent.toolboxes.memory.browsing import MemoryBrowser


def own_pairings() -> Pairings:
    return Pairings(data_dir() / "page.json")


class Desk:
    def __init__(
        self, agents: Agents, keeper: SettingsKeeper, journal: Journal, asker: Callable[[], Asker]
    ) -> None:
        """A paired browser is the owner, so it asks as the device's own session does."""
        self.agents, self.keeper, self.journal, self.asker = agents, keeper, journal, asker
        self.pairings = own_pairings()
        self.hosts: set[str] = set()
        """Those at which the page listens."""
        self.models: tuple[str, tuple[str, ...]] = "", ()
        """The address of the server that was asked last, and what it listed."""

    @property
    def settings(self) -> Settings:
        return self.agents.current.settings

    @cached_property
    def talks(self) -> "Talks":
        from ovos_skill_agent.page.talking import Talks

        return Talks(self.agents, self.journal)

    @cached_property
    def installer(self) -> "Installer":
        from ovos_skill_agent.page.installing import Installer

        return Installer()

    @cached_property
    def memories(self) -> "MemoryBrowser":
        from ovos_skill_agent.toolboxes.memory.browsing import MemoryBrowser

        return MemoryBrowser(data_dir())

    def tidy(self) -> None:
        """Drop what has had its time."""
        if "talks" in vars(self):
            self.talks.tidy()
        if "memories" in vars(self):
            self.memories.tidy()

    def close(self) -> None:
        if "talks" in vars(self):
            self.talks.close()
