"""ovos-workshop's skill classes, less the habits that harm a skill that runs for months."""

import inspect
from typing import Any

from ovos_bus_client.message import Message
from ovos_bus_client.session import SessionManager
from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.skills import ovos
from ovos_workshop.skills.converse import ConversationalSkill
from ovos_workshop.skills.fallback import FallbackSkill

_FIRST_RUN_KEY = "__mycroft_skill_firstrun"
_SPEAK = "ovos.utterance.speak" if hasattr(ovos, "SpecMessage") else "speak"


class _UnsavedSettings(dict[str, Any]):
    def store(self) -> None:
        """Workshop would save its own reading of the file, which after a typo is `{}`."""


class SteadySkill(FallbackSkill, ConversationalSkill):
    # Workshop runs these two on a thread that a stop may kill at any line, and on the testing
    # channel keeps that thread and a bus handler for good. Our handlers return at once.
    _handle_fallback_request = inspect.unwrap(FallbackSkill._handle_fallback_request)
    _handle_converse_request = inspect.unwrap(ConversationalSkill._handle_converse_request)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._unsaved = _UnsavedSettings({_FIRST_RUN_KEY: False})
        self._is_shut_down = False
        super().__init__(*args, **kwargs)

    @classproperty
    def runtime_requirements(self) -> RuntimeRequirements:
        """Without this, the testing channel waits for the internet before it loads a skill."""
        return RuntimeRequirements(
            internet_before_load=False,
            network_before_load=False,
            requires_internet=False,
            requires_network=False,
            no_internet_fallback=True,
            no_network_fallback=True,
        )

    @property
    def settings(self) -> _UnsavedSettings:
        """Workshop's copy is kept away from the file, which SettingsKeeper alone writes."""
        return self._unsaved

    def activate_for(self, message: Message) -> None:
        """Have "stop" and replies offered to us. On the testing channel a fallback does not."""
        message.context["skill_id"] = self.skill_id
        session = SessionManager.get(message)
        if not session.is_active(self.skill_id):
            # A named session lives with its client, who returns what our speech carries.
            session.activate_skill(self.skill_id)
            message.context["session"] = session.serialize()
            self.activate()

    def speak_to(self, message: Message, text: str, listen: bool, meta: dict[str, Any]) -> None:
        """`speak` searches the stack for a session, which is slow and can find the wrong one."""
        data = {
            "utterance": text,
            "expect_response": listen,
            "meta": {**meta, "skill": self.skill_id},
            "lang": message.data["lang"],
        }
        self.bus.emit(message.forward(_SPEAK, data))

    def default_shutdown(self) -> None:
        # The garbage collector calls this again, which would unregister a reloaded successor.
        if self._is_shut_down:
            return
        self._is_shut_down = True
        super().default_shutdown()
        # Workshop leaves these behind, and with them this instance.
        for probe in ("is_alive", "is_ready", "all_loaded"):
            self.bus.remove_all_listeners(f"mycroft.{self.skill_id}.{probe}")
