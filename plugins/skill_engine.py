"""The skill's own agent as a chat engine: the bundled persona's handler."""

from collections.abc import Generator
from typing import Any

from ovos_skill_agent.plugins.chat import device_asker
from ovos_skill_agent.plugins.engine import SentenceEngine
from ovos_skill_agent.plugins.skill_settings import SkillSettingsChat


class SkillAgentEngine(SentenceEngine):
    """Its config holds settings of the skill, which win over those in settings.json."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(config)
        self._chat = SkillSettingsChat(self.config)

    def stream_sentences(
        self,
        messages: list[Any],
        session_id: str = "default",
        lang: str | None = None,
        units: str | None = None,
    ) -> Generator[str, None, None]:
        return self._chat.answer(messages, device_asker(session_id, lang or self.lang, units))

    def stop(self, session_id: str | None = None) -> None:
        self._chat.stop(session_id)

    def shutdown(self) -> None:
        self._chat.close()
