"""Lights: their brightness, colour, shade of white and effects."""

from dataclasses import replace
from typing import Any

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import (
    SIZES,
    STEPS,
    DeviceKind,
    Dial,
    Presets,
    on_and_off,
)
from ovos_skill_agent.toolboxes.home.kinds.naming import (
    is_an_opener,
)
from ovos_skill_agent.toolboxes.home.steps import Cannot, Consequence, Service, lacks
from ovos_skill_agent.toolboxes.home.wording import Voice

_KELVIN = {"warm white": 2700, "white": 4000, "cool white": 5500}
_KELVIN_STEP = 700
_LEAST_KELVIN = 1000
_COLOR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}
_HUES = {
    0: "red", 35: "orange", 60: "yellow", 120: "green", 175: "turquoise", 235: "blue",
    285: "purple", 330: "pink", 360: "red",
}  # fmt: skip


class Light(DeviceKind):
    domains = ("light",)
    words = "*light *lamp @brightness @color"
    actions = on_and_off()
    toggles = ("turn_on", "turn_off")
    aspects = ("brightness", "color")
    dial = Dial("turn_on", "brightness_pct", "brightness", top=255)
    presets = (Presets("turn_on", "effect", "effect_list", "effect"),)

    @classmethod
    def adjusts(cls, amount: Amount, is_named: bool) -> bool:
        if _is_kelvin(amount):
            return True
        if amount.aspect == "temperature":  # a warmer room is the thermostat's business
            return is_named and not amount.is_setting
        return not amount.mode and amount.aspect in ("", *cls.aspects)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        if amount.color:
            return [self._color(amount)]
        if _is_kelvin(amount) or amount.aspect in ("temperature", "color"):
            return [self._white(action, amount)]
        if action == "decrease" and self.is_at_rest:
            raise Cannot("is_off")
        if self._modes == {"onoff"}:
            if amount.percent == 0 and action not in STEPS:
                return [self.do("turn_off")]
            if (action == "increase" and self.is_at_rest) or amount.percent == 100:
                return [self.do("turn_on")]
            raise lacks("dimming")
        percent = self.percent_for(action, amount, least=1)
        return [self.turn_to(percent, ("on" if round(percent) else "off",))]

    def consequence(self, step: Service | None) -> Consequence:
        """Many a relay calls itself a light."""
        is_pressed = not step or step.deed != "turn_off"
        return Consequence.GUARDED if is_pressed and is_an_opener(self.state) else self.weight

    def remember(self, step: Service) -> EntityState | None:
        if self.state.value != "on":
            return super().remember(step)
        is_white = self.state.attributes.get("color_mode") == "color_temp"
        effect = ("effect",) if "effect" in step.data else ()
        kept = self.kept("brightness", "color_temp_kelvin" if is_white else "hs_color", *effect)
        return EntityState("on", kept.attributes if kept else {})

    def restore(self, was: EntityState) -> list[Service]:
        if was.value != "on":
            return super().restore(was)
        fields = ("brightness", "color_temp_kelvin", "hs_color", "effect")
        old = {key: was.attributes[key] for key in fields if was.attributes.get(key)}
        return [Service(self.device, "turn_on", "restore", old, shows_as=("on",))]

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        if aspect in ("color", "temperature") and (color := self._color_name):
            return voice.word("is_set", name=name, value=voice.amount(Amount(color=color)))
        return super().tell(aspect, voice, name)

    @property
    def _modes(self) -> set[str]:
        return set(self.state.listed("supported_color_modes"))

    @property
    def _color_name(self) -> str:
        if kelvin := self.state.number("color_temp_kelvin"):
            return min(_KELVIN, key=lambda one: abs(_KELVIN[one] - kelvin))
        match self.state.attributes.get("hs_color"):
            case [int() | float() as hue, int() | float() as saturation]:
                nearest = min(_HUES, key=lambda one: abs(one - hue))
                return _HUES[nearest] if saturation > 15 else "white"
        return ""

    def _color(self, amount: Amount) -> Service:
        has_colors = bool(self._modes & _COLOR_MODES)
        kelvin = None if amount.color == "white" and has_colors else _KELVIN.get(amount.color)
        if not (has_colors or (kelvin and "color_temp" in self._modes)):
            raise lacks("color")
        data: dict[str, Any] = {"color_name": amount.color}
        if kelvin:
            data = {"color_temp_kelvin": self._within_range(kelvin)}
        if amount.is_level:
            data |= self.turn_to(self.percent_for("set", amount)).data
        return Service(self.device, "turn_on", "set", data, Amount(color=amount.color), ("on",))

    def _white(self, action: str, amount: Amount) -> Service:
        """Home Assistant mixes a white for a light that has only colours."""
        if not self._modes & {*_COLOR_MODES, "color_temp"}:
            raise lacks("color")
        step = Service(self.device, "turn_on", "set", shows_as=("on",))
        if action in STEPS:
            if self.is_at_rest:
                raise Cannot("is_off")
            now = self.state.number("color_temp_kelvin") or _KELVIN["white"]
            kelvin = self._within_range(now - STEPS[action] * _KELVIN_STEP * SIZES[amount.size])
            deed = "warm" if action == "increase" else "cool"
            return replace(step, deed=deed, data={"color_temp_kelvin": kelvin})
        if not amount.number or not _is_kelvin(amount):
            raise Cannot("how_much")
        if (kelvin := self._within_range(amount.number)) != round(amount.number):
            raise Cannot("range", least=self._within_range(0), most=self._within_range(1e6))
        told = Amount(number=kelvin, unit="kelvin")
        return replace(step, data={"color_temp_kelvin": kelvin}, amount=told)

    def _within_range(self, kelvin: float) -> int:
        least = self.state.number("min_color_temp_kelvin") or 2000
        return round(min(max(kelvin, least), self.state.number("max_color_temp_kelvin") or 6535))


def _is_kelvin(amount: Amount) -> bool:
    is_high = (amount.number or 0) >= _LEAST_KELVIN and amount.unit != "percent"
    return amount.unit == "kelvin" or (is_high and amount.aspect in ("", "color", "temperature"))
