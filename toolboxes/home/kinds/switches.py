"""What is only on or off. Its name is all that tells what it switches."""

import re
from dataclasses import replace
from functools import cache

from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.kinds.base import (
    WAYS_IN,
    DeviceKind,
    Does,
    Presets,
    on_and_off,
)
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
        is_opened = action == "open" and not WAYS_IN.isdisjoint(self.called)
        if action in self.if_named and not (is_opened or "*valve" in self.called):
            raise lacks()
        steps = super().steps(action, amount)
        return [replace(one, deed=action) for one in steps] if action in self.if_named else steps

    def consequence(self, step: Service | None) -> Consequence:
        if not WAYS_IN.isdisjoint(self.called):
            return Consequence.GUARDED  # an opener may take "off" for a press too
        flows = "*valve" in self.called or "*heating" in self.called or self._is_named_as_hot
        if not flows and (not self.weight or any(one in self.called for one in _HARMLESS)):
            return Consequence.SLIGHT
        is_started = flows and step and step.deed not in self.harmless_deeds
        return Consequence.HEAVY if is_started or not step else self.weight

    @property
    def _is_named_as_hot(self) -> bool:
        """A "fan heater" and a "heat lamp" count as a fan and a lamp. Names mix languages."""
        name = fold(str(self.state.attributes.get("friendly_name")))
        return bool(_words_of_heat().search(name))

    def do(self, action: str) -> Service:
        """An opener falls back to off by itself, perhaps before it has told of the on."""
        step = super().do(action)
        return step if WAYS_IN.isdisjoint(self.called) else replace(step, shows_as=())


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


@cache
def _words_of_heat() -> re.Pattern[str]:
    """At the start of a word, since a theatre makes no heat."""
    rows = (table(lang, "home_style.list")["makes_heat"] for lang in languages())
    return re.compile(rf"\b(?:{'|'.join(fold(one) for row in rows for one in row)})")
