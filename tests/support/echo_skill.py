"""A skill that only repeats, for tests of the harness."""

from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.decorators import fallback_handler
from ovos_workshop.skills.fallback import FallbackSkill


class EchoSkill(FallbackSkill):
    @classproperty
    def runtime_requirements(cls):
        return RuntimeRequirements(network_before_load=False, internet_before_load=False)

    def can_answer(self, message):
        return True

    @fallback_handler(priority=95)
    def repeat(self, message):
        self.speak(f"You said {message.data['utterance']}")
        return True
