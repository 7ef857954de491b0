"""A skill with an act that must not happen by mistake, and with the habits that real ones have."""

from ovos_bus_client.message import Message
from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.decorators import common_query, intent_handler
from ovos_workshop.skills import OVOSSkill


class DoorSkill(OVOSSkill):
    @classproperty
    def runtime_requirements(cls):
        return RuntimeRequirements(network_before_load=False, internet_before_load=False)

    def __del__(self):
        """Workshop would shut down again here, and so unregister a reloaded successor."""

    @intent_handler("unlock.intent")
    def unlock(self, message):
        self.bus.emit(message.forward("door.unlocked"))
        self.speak("The door is open.")

    @intent_handler("buzz.intent")
    def buzz_without_a_word(self, message):
        self.bus.emit(message.forward("door.buzzed"))

    @intent_handler("jam.intent")
    def fail(self, message):
        raise RuntimeError("the bolt is stuck")

    @intent_handler("greet.intent")
    def ask_back(self, message):
        name = self.get_response("Who is there?", num_retries=0, wait=False)
        self.speak(f"Welcome, {name}.")

    @common_query()
    def answer(self, phrase, lang):
        self.bus.emit(Message("door.searched", {"phrase": phrase}))
        return ("A Roman, they say.", 0.9) if "hinge" in phrase else None
