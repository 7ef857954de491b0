"""The skill's own agent as a chat solver, since the testing channel's persona loads no engine."""

from collections.abc import Generator
from typing import Any

from ovos_bus_client.message import dig_for_message
from ovos_plugin_manager.templates.solvers import ChatMessageSolver

from ovos_skill_agent.agent.sessions import LOCAL_SESSION, session_id
from ovos_skill_agent.plugins.chat import device_asker
from ovos_skill_agent.plugins.skill_settings import SkillSettingsChat


class SkillAgentSolver(ChatMessageSolver):
    """Its config holds settings of the skill, which win over those in settings.json."""

    def __init__(self, config: dict[str, Any] | None = None, **options: Any) -> None:
        super().__init__(config, **options)
        self._chat = SkillSettingsChat(self.config)

    def continue_chat(
        self, messages: list[Any], lang: str | None = None, units: str | None = None
    ) -> str:
        return " ".join(self.stream_chat_utterances(messages, lang, units))

    def stream_chat_utterances(
        self, messages: list[Any], lang: str | None = None, units: str | None = None
    ) -> Generator[str, None, None]:
        # Solvers are told no session; the message that the persona handles is on the stack.
        message = dig_for_message()
        session = session_id(message) if message else LOCAL_SESSION
        asker = device_asker(session, lang or self.config.get("lang"), units)
        return self._chat.answer(messages, asker)

    def stream_utterances(
        self, query: str, lang: str | None = None, units: str | None = None
    ) -> Generator[str, None, None]:
        return self.stream_chat_utterances([{"role": "user", "content": query}], lang, units)

    def shutdown(self) -> None:
        self._chat.close()
