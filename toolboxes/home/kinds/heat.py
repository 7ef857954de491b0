"""Thermostats, air conditioners and water heaters."""

from dataclasses import replace

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import SIZES, STEPS, DeviceKind, Does, Presets
from ovos_skill_agent.toolboxes.home.steps import ADJUSTMENTS, Cannot, Consequence, Service, lacks
from ovos_skill_agent.toolboxes.home.wording import Voice

OTHER_USE = {"heat": "cool", "cool": "heat"}
_ONE_TARGET = 1
_RANGE = ("target_temp_low", "target_temp_high")
_AUTOMATIC = ("heat_cool", "auto")
_STARTS = ("turn_on", "start")


class Heater(DeviceKind):
    """What holds a temperature. An amount's scale is the home's."""

    aspects = ("temperature",)
    seconds = 12

    @classmethod
    def adjusts(cls, amount: Amount, is_named: bool) -> bool:
        return amount.unit in ("", "degrees") and super().adjusts(amount, is_named)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        starts = [self.do("turn_on")] if action in _STARTS and self.is_at_rest else []
        return [*starts, self.still_off(self.temperature(action, amount), not starts)]

    def temperature(self, action: str, amount: Amount) -> Service:
        state, degrees = self.state, amount.number
        least, most = state.number("min_temp") or 0, state.number("max_temp") or 35
        now = {key: one for key in _RANGE if (one := state.number(key)) is not None}
        if (single := state.number("temperature")) is not None or len(now) < 2:
            now = {} if single is None else {"temperature": single}
        moved = [_RANGE[amount.mode == "cool"]] if len(now) > 1 and amount.mode else list(now)
        if action in STEPS:
            if not now:
                raise Cannot("is_off" if self.is_at_rest else "no_level")
            usual = (2 if amount.scale == "fahrenheit" else 1) * max(1, SIZES[amount.size])
            step = STEPS[action] * (degrees or max(usual, state.number("target_temp_step") or 0))
            data = now | {key: round(now[key] + step, 1) for key in moved}
        elif (degrees := {"min": least, "max": most}.get(amount.level, degrees)) is None:
            raise Cannot("how_much")
        elif len(now) > 1:  # with neither end named, the range is laid around it
            shift = degrees - sum(now[key] for key in moved) / len(moved)
            data = now | {key: round(now[key] + shift, 1) for key in moved}
        elif self.has(_ONE_TARGET):
            data, moved = {"temperature": degrees}, ["temperature"]
        else:
            raise Cannot("is_off") if self.is_at_rest else lacks("level")
        if not all(least <= one <= most for one in data.values()):
            raise Cannot("range", least=least, most=most)
        if len(data) > 1 and data[_RANGE[0]] > data[_RANGE[1]]:
            ends = (least, now[_RANGE[1]]) if amount.mode == "heat" else (now[_RANGE[0]], most)
            raise Cannot("range", least=ends[0], most=ends[1])
        told = Amount(number=round(sum(data[key] for key in moved) / len(moved), 1), unit="degrees")
        return Service(self.device, "set_temperature", "set", data, told)

    def remember(self, step: Service) -> EntityState | None:
        if step.name == "set_temperature":
            return self.kept(*step.data)
        was, goals = super().remember(step), self.kept("temperature", *_RANGE)
        return was._replace(attributes=goals.attributes) if was and goals and not step.name else was

    def restore(self, was: EntityState) -> list[Service]:
        old = {key: was.number(key) for key in ("temperature", *_RANGE) if key in was.attributes}
        back = [Service(self.device, "set_temperature", "restore", old)] if old else []
        return back + super().restore(was)

    def reading(self, aspect: str) -> float | None:
        if aspect in ("", "temperature", "humidity"):
            return self.state.number(f"current_{aspect or 'temperature'}")
        return super().reading(aspect)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        if aspect == "humidity" and (humidity := self.reading(aspect)) is not None:
            return voice.word("reads", name=name, value=voice.word("percent", number=humidity))
        now, goal = self.reading("temperature"), self._goal(voice)
        if now is None:
            is_set = voice.word("is_set", name=name, value=goal)
            return is_set if goal else self.tell_whether(voice, name)
        said = voice.word("reads", name=name, value=voice.word("degrees", number=now))
        if goal:
            return f"{said} {voice.word('it_is_set', value=goal)}"
        return said if aspect else f"{said} {voice.word('it_is', state=voice.state(self.word))}"

    def tell_whether(self, voice: Voice, name: str) -> str:
        """A thermostat that has reached its goal is on, and is not heating."""
        doing = self.state.attributes.get("hvac_action") or f"{self.word}ing"
        word = next((one for one in OTHER_USE if doing == f"{one}ing"), "on")
        said = voice.word("is", name=name, state=voice.state("off" if self.is_at_rest else word))
        goal = self._goal(voice)
        return f"{said} {voice.word('it_is_set', value=goal)}" if goal else said

    def _goal(self, voice: Voice) -> str:
        single, low, high = map(self.state.number, ("temperature", *_RANGE))
        if self.is_at_rest:
            return ""
        if single is not None:
            return voice.word("degrees", number=single)
        if low is None or high is None:
            return ""
        return voice.word("between", least=low, most=voice.word("degrees", number=high))


class Thermostat(Heater):
    """An amount's mode is one to change to, or else tells which of two uses is meant."""

    domains = ("climate",)
    words = "*thermostat @temperature"
    actions = {
        **dict.fromkeys(_STARTS, [Does("turn_on", "turn_on", feature=256)]),
        **dict.fromkeys(("turn_off", "stop"), [Does("turn_off", "turn_off", ("off",), 128)]),
    }
    presets = (
        Presets("set_hvac_mode", "hvac_mode", "hvac_modes"),
        Presets("set_preset_mode", "preset_mode", "preset_modes", "preset_mode"),
        Presets("set_fan_mode", "fan_mode", "fan_modes", "fan_mode"),
        Presets("set_swing_mode", "swing_mode", "swing_modes", "swing_mode"),
    )

    @classmethod
    def adjusts(cls, amount: Amount, is_named: bool) -> bool:
        return super().adjusts(replace(amount, mode=""), is_named)

    def steps(self, action: str, amount: Amount) -> list[Service]:
        value, other = self.state.value, OTHER_USE.get(amount.mode)
        if other and action not in (*_STARTS, "set"):
            if value == other:
                raise Cannot(f"busy_{other}")
            does_both = value == "heat_cool" or (value == "auto" and other in self._modes)
            if does_both and action not in ADJUSTMENTS:
                if other not in self._modes:
                    raise lacks("one_use")
                return [self._mode(other)]
        elif amount.mode and not amount.is_level and action in (*_STARTS, "set"):
            is_served = other and action != "set" and value in _AUTOMATIC
            return [self._mode("" if is_served else amount.mode)]
        return super().steps(action, amount)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        is_served = amount.mode in OTHER_USE and self.state.value in _AUTOMATIC
        is_started = action in (*_STARTS, "set") or (action == "increase" and self.is_at_rest)
        if not amount.mode or is_served or not is_started:
            return super().adjust(action, amount)
        # Many thermostats ignore a mode that comes with a temperature.
        mode, step = self._mode(amount.mode), self.temperature(action, replace(amount, mode=""))
        return [step] if self.state.value in mode.shows_as else [mode, step]

    def do(self, action: str) -> Service:
        starts, is_own = action in _STARTS, self.has(self.actions[action][0].feature)
        # Its own way of starting knows which mode it was in.
        if is_own and (not starts or (self.is_at_rest and len(self._modes) > 1)):
            return super().do(action)
        return self._mode("" if starts else "off")

    @property
    def _modes(self) -> list[str]:
        return [one for one in self.state.listed("hvac_modes") if one != "off"]

    def _mode(self, mode: str) -> Service:
        modes = self._modes
        wanted = [mode] if mode else [self.state.value, "heat_cool", "auto", *modes]
        wanted += ["heat_cool"] if mode in ("auto", "heat", "cool") else []
        wanted += ["auto"] if mode == "heat" and "cool" not in modes else []
        chosen = next((one for one in wanted if one in self.state.listed("hvac_modes")), None)
        if not mode:
            chosen = next((one for one in wanted if one in modes), None)
        if chosen is None:
            raise self.no_option()
        deed = "turn_off" if mode == "off" else "set" if mode and len(modes) > 1 else "turn_on"
        data = {"hvac_mode": chosen}
        return Service(self.device, "set_hvac_mode", deed, data, Amount(mode=chosen), (chosen,))


class WaterHeater(Heater):
    domains = ("water_heater",)
    words = "*boiler @temperature"
    actions = {
        **dict.fromkeys(_STARTS, [Does("turn_on", "turn_on", feature=8)]),
        **dict.fromkeys(("turn_off", "stop"), [Does("turn_off", "turn_off", ("off",), 8)]),
    }
    presets = (Presets("set_operation_mode", "operation_mode", "operation_list"),)
    weight = Consequence.HEAVY

    def do(self, action: str) -> Service:
        """Many have no switch, and an "off" among their modes."""
        if self.has(self.actions[action][0].feature):
            return super().do(action)
        starts = action in _STARTS
        modes = [one for one in self.options if (one != "off") == starts]
        if not modes or "off" not in self.options:
            raise lacks()
        usual = (one for one in (self.state.value, "auto", "eco", *modes) if one in modes)
        return replace(self.choose(next(usual)), deed="turn_on" if starts else "turn_off")
