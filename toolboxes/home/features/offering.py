"""The list of the features, their tools, and their part in reading a request."""

from typing import Any

from ovos_skill_agent.agent.claims import Claim
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.understanding.utterance import Utterance


class Features:
    def __init__(self, listening: Listening, bus: Any) -> None:
        self._listening = listening

    def tools(self) -> list[Tool]:
        return []

    def claim(self, said: Utterance, context: ToolContext) -> Claim | None:
        return self._listening.claim(said, context)

    def close(self) -> None:
        """End the bus handlers."""
