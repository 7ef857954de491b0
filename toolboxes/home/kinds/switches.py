"""What is only on or off. Its name is all that tells what it switches."""

from dataclasses import replace

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.kinds.base import (
    WAYS_IN,
    DeviceKind,
    Does,
    Presets,
    on_and_off,
)
from ovos_skill_agent.toolboxes.home.kinds.naming import makes_heat, moves_a_garage_door
from ovos_skill_agent.toolboxes.home.steps import Consequence, Service, lacks

_HARMLESS = ("*light", "*fan", "*tv", "*speaker")


class Switch(DeviceKind):
    domains = ("switch",)
    words = "*switch"
    actions = on_and_off()
    if_named = {"open": "turn_on", "close": "turn_off"}
    toggles = ("turn_on", "turn_off")
    weight = Consequence.UNKNOWN

    def steps(self, action: str, amount: Amount) -> list[Service]:
        # One press of an opener may as well open as close.
        is_opened = action == "open" and self._opens
        if action in self.if_named and not (is_opened or "*valve" in self.called):
            raise lacks()
        steps = super().steps(action, amount)
        return [replace(one, deed=action) for one in steps] if action in self.if_named else steps

    def consequence(self, step: Service | None) -> Consequence:
        if self._opens:
            return Consequence.GUARDED  # an opener may take "off" for a press too
        flows = "*valve" in self.called or "*heating" in self.called or makes_heat(self.state)
        if not flows and (not self.weight or any(one in self.called for one in _HARMLESS)):
            return Consequence.SLIGHT
        is_started = flows and step and step.deed not in self.harmless_deeds
        return Consequence.HEAVY if is_started or not step else self.weight

    @property
    def _opens(self) -> bool:
        is_a_light = "*light" in self.called
        is_a_trigger = not is_a_light and moves_a_garage_door(self.state)
        return is_a_trigger or not WAYS_IN.isdisjoint(self.called)

    def do(self, action: str) -> Service:
        """An opener falls back to off by itself, perhaps before it has told of the on."""
        step = super().do(action)
        return replace(step, shows_as=()) if self._opens else step


class InputBoolean(Switch):
    domains = ("input_boolean",)
    weight = Consequence.SLIGHT


class Remote(DeviceKind):
    domains = ("remote",)
    words = "*remote"
    actions = on_and_off()
    toggles = ("turn_on", "turn_off")
    presets = (Presets("turn_on", "activity", "activity_list", "current_activity"),)
    seconds = 12


class EntityGroup(DeviceKind):
    """The old kind, which may hold anything. A group of lights is a light."""

    domains = ("group",)
    needs_its_name = True
    actions = {one: [Does(f"homeassistant.{one}", one)] for one in ("turn_on", "turn_off")}
    resting = ("off", "closed", "locked", "not_home")

    @classmethod
    def takes(cls, action: str, amount: Amount, is_named: bool = False) -> bool:
        """Its members may, where they are exposed."""
        return is_named or super().takes(action, amount)
