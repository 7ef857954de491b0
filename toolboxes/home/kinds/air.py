"""Fans, humidifiers and dehumidifiers."""

import math

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.kinds.base import (
    SIZES,
    STEPS,
    DeviceKind,
    Dial,
    Presets,
    on_and_off,
)
from ovos_skill_agent.toolboxes.home.steps import Cannot, Service
from ovos_skill_agent.toolboxes.home.wording import Voice

_SET_SPEED = 1
_MOST_SPEEDS = 10


class Fan(DeviceKind):
    domains = ("fan",)
    words = "*fan @speed"
    actions = on_and_off()
    toggles = ("turn_on", "turn_off")
    aspects = ("speed",)
    dial = Dial("set_percentage", "percentage", "percentage", _SET_SPEED)
    presets = (Presets("set_preset_mode", "preset_mode", "preset_modes", "preset_mode"),)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        if action == "decrease" and self.is_at_rest:
            raise Cannot("is_off")
        if action in STEPS and self.level is None and self.has(_SET_SPEED):  # under a preset
            return [Service(self.device, f"{action}_speed", action)]
        notch = self.state.number("percentage_step") or 1
        if amount.number and not amount.unit and amount.number <= _MOST_SPEEDS:
            if notch < 100 / _MOST_SPEEDS:
                raise Cannot("how_much")
            if amount.number > (speeds := round(100 / notch)):
                raise Cannot("range", least=1, most=speeds)
            amount = Amount(number=min(100, amount.number * notch), unit="percent")
        elif amount.level in ("min", "low", "medium") and notch >= 100 / _MOST_SPEEDS:
            speed = math.ceil(round(100 / notch) / 2) if amount.level == "medium" else 1
            amount = Amount(number=speed * notch, unit="percent")
        percent = self.percent_for(action, amount, least=notch, notch=notch)
        # Home Assistant rounds up to the next speed: of three, 66 is the second and 67 the third.
        if action in STEPS or abs(percent - round(percent / notch) * notch) < 1:
            percent = int(round(percent / notch) * notch + 0.01)
        return [self.turn_to(percent, ("on" if percent else "off",))]


class Humidifier(DeviceKind):
    domains = ("humidifier",)
    words = "*humidifier @humidity"
    actions = on_and_off()
    toggles = ("turn_on", "turn_off")
    aspects = ("humidity",)
    dial = Dial("set_humidity", "humidity", "humidity", step=10, is_apart=True)
    presets = (Presets("set_mode", "mode", "available_modes", "mode"),)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        least = self.state.number("min_humidity") or 0
        most = self.state.number("max_humidity") or 100
        # To turn a dehumidifier up is to ask for less. To raise the humidity is not.
        is_inverse = self._dries and not amount.aspect
        if action in STEPS and self.level is not None:
            step = amount.number or 10 * SIZES[amount.size]
            wanted = self.level + STEPS[action] * (-step if is_inverse else step)
            percent = min(most, max(least, wanted))
        elif amount.level:
            share = (amount.percent or 0) / 100
            percent = least + (most - least) * (1 - share if is_inverse else share)
        elif not least <= (percent := self.percent_for(action, amount)) <= most:
            raise Cannot("range", least=least, most=most)
        starts = [self.do("turn_on")] if action in ("turn_on", "start") else []
        return [*starts, self.still_off(self.turn_to(percent), not starts)]

    def reading(self, aspect: str) -> float | None:
        measured = self.state.number("current_humidity")
        return measured if aspect in ("", "humidity") else super().reading(aspect)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        now = self.reading("humidity")
        if aspect and now is not None:
            said = voice.word("reads", name=name, value=voice.word("percent", number=now))
        else:
            said = voice.word("is", name=name, state=voice.state(self.word))
        if not self.level or self.is_at_rest:
            return said
        return f"{said} {voice.word('it_is_set', value=voice.word('percent', number=self.level))}"

    @property
    def _dries(self) -> bool:
        is_drying = self.state.attributes.get("action") == "drying"
        is_called_so = self.device.device_class == "dehumidifier" or "*dehumidifier" in self.called
        return is_drying or is_called_so
