"""Scenes, scripts, automations and buttons: the owner has put their acts together."""

from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind, Does
from ovos_skill_agent.toolboxes.home.steps import Consequence, Service
from ovos_skill_agent.toolboxes.home.wording import Voice

_STARTS = ("turn_on", "start")


class Routine(DeviceKind):
    needs_its_name = True
    weight = Consequence.GUARDED

    def remember(self, step: Service) -> EntityState | None:
        return None


class Momentary(Routine):
    """Its state is the time at which it was last used."""

    is_yes_or_no = False

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        when = voice.when(self.state.value)
        return voice.word("last_used" if when else "never_used", name=name, when=when)


class HomeScene(Momentary):
    """What it may bring about is that of its members."""

    domains = ("scene",)
    words = "*scene"
    actions = dict.fromkeys(_STARTS, [Does("turn_on", "activate")])
    weight = Consequence.SLIGHT


class Button(Momentary):
    domains = ("button", "input_button")
    actions = dict.fromkeys(_STARTS, [Does("press", "press")])


class HomeScript(Routine):
    domains = ("script",)
    words = "*script"
    actions = {
        **dict.fromkeys(_STARTS, [Does("turn_on", "run")]),
        **dict.fromkeys(("turn_off", "stop"), [Does("turn_off", "stop", ("off",))]),
    }


class Automation(DeviceKind):
    """Turned on, it waits for its triggers. Turned off, it may no longer guard something."""

    domains = ("automation",)
    words = "*automation"
    needs_its_name = True
    actions = {
        "turn_on": [Does("turn_on", "turn_on", ("on",))],
        **dict.fromkeys(("turn_off", "stop", "pause"), [Does("turn_off", "turn_off", ("off",))]),
        "start": [Does("trigger", "run")],
    }

    def consequence(self, step: Service | None) -> Consequence:
        return Consequence.GUARDED if step and step.deed == "run" else Consequence.UNKNOWN
