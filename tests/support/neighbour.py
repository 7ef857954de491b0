"""A skill beside ours: an intent, an "I don't know" fallback, and a view into ovos-core."""

import gc
import threading

from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.intents import IntentBuilder
from ovos_workshop.skills.fallback import FallbackSkill

NEIGHBOUR = {"neighbour.test": "support.neighbour:Neighbour"}
BYSTANDER = {"neighbour.test": "support.neighbour:Bystander"}
SHRUG = "The neighbour does not know."
TIME = "The neighbour says it is teatime."


class Neighbour(FallbackSkill):
    @classproperty
    def runtime_requirements(self):
        return RuntimeRequirements(False, False, requires_internet=False, requires_network=False)

    def initialize(self):
        self.register_fallback(self.shrug, 89)
        self.add_event("neighbour.census", self.census)
        self.register_vocabulary("what time is it", "Time")
        self.register_intent(IntentBuilder("Time").require("Time"), self.tell_time)

    def tell_time(self, message):
        self.speak(TIME)

    def can_answer(self, message):
        return True

    def shrug(self, message):
        self.speak(SHRUG)
        return True

    def census(self, message):
        gc.collect()
        events = dict(self.bus.emitter._events)
        data = {
            "handlers": {topic: len(found) for topic, found in events.items() if found},
            "threads": [thread.name for thread in threading.enumerate()],
            "skills": sum(map(_instances, _named("AgentSkill", FallbackSkill))),
        }
        self.bus.emit(message.response(data))


class Bystander(Neighbour):
    """It would not answer in the agent's place, so a failed turn ends in its apology."""

    def can_answer(self, message):
        return False


def _named(name, base):
    """A reload makes the class anew."""
    for kind in base.__subclasses__():
        yield from [kind] if kind.__name__ == name else _named(name, kind)


def _instances(kind):
    """`gc.get_objects` would cost core 2 MB, which malloc keeps: a census would read as a leak."""
    return sum(type(thing) is kind for thing in gc.get_referrers(kind))
