"""Blinds, curtains, garage doors and gates; and valves."""

from dataclasses import replace
from typing import ClassVar

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import STEPS, WAYS_IN, DeviceKind, Dial, Does
from ovos_skill_agent.toolboxes.home.steps import Cannot, Consequence, Service, lacks
from ovos_skill_agent.toolboxes.home.wording import Voice

_OPEN, _CLOSED = ("open", "opening"), ("closed", "closing")
_SET_POSITION, _SET_TILT = 4, 128
_SHADES = ("*blind", "*curtain", "*awning", "*window")


class Closure(DeviceKind):
    toggles = ("open", "close")
    aspects: ClassVar[tuple[str, ...]] = ("position",)
    leads_to = {"open": "open", "opening": "open", "closed": "close", "closing": "close"}
    resting = ("closed",)
    counts_as = {"open": (*_OPEN, "closing")}
    under_way = ("opening", "closing")
    seconds = 12

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        is_stepless = self.dial and self.has(self.dial.feature)
        if action in STEPS and amount.percent is None and not amount.size:
            return [self.do("open" if action == "increase" else "close")]
        amount = Amount(number=0) if amount.level == "min" else amount
        if action not in STEPS and amount.percent in (0, 100) and not is_stepless:
            return [self.do("open" if amount.percent else "close")]
        return super().adjust(action, amount)

    def do(self, action: str) -> Service:
        """Some can only be sent to a position."""
        try:
            return super().do(action)
        except Cannot:
            if action not in ("open", "close") or not (self.dial and self.has(self.dial.feature)):
                raise
            return replace(self.turn_to(100 * (action == "open")), deed=action, amount=Amount())

    def shows(self, step: Service, before: EntityState) -> bool:
        """One that never says "closing" still shows that it moves."""
        now, was = (one.number("current_position") for one in (self.state, before))
        is_lower = now is not None and was is not None and now < was
        return (step.deed == "close" and is_lower) or super().shows(step, before)

    def consequence(self, step: Service | None) -> Consequence:
        is_shut = step and step.deed == "set" and step.amount.number == 0
        return Consequence.SLIGHT if is_shut else super().consequence(step)


class Cover(Closure):
    domains = ("cover",)
    words = "*cover @position @tilt"
    actions = {
        "open": [Does("open_cover", "open", _OPEN, 1), Does("open_cover_tilt", "open", (), 16)],
        "close": [
            Does("close_cover", "close", _CLOSED, 2),
            Does("close_cover_tilt", "close", (), 32),
        ],
        "stop": [Does("stop_cover", "stop", (), 8), Does("stop_cover_tilt", "stop", (), 64)],
    }
    if_named = {"lock": "close", "pause": "stop"}
    aspects = ("position", "tilt")
    dial = Dial("set_cover_position", "position", "current_position", _SET_POSITION)
    weight = Consequence.GUARDED

    def steps(self, action: str, amount: Amount) -> list[Service]:
        only_tilts = self.has(_SET_TILT) and not self.has(_SET_POSITION | 1)
        if amount.aspect == "tilt" or (only_tilts and amount.is_level):
            return Slats(self.device, self.state).steps(action, amount)
        return super().steps(action, amount)

    def remember(self, step: Service) -> EntityState | None:
        return self.kept("current_tilt_position") if "tilt" in step.name else super().remember(step)

    def restore(self, was: EntityState) -> list[Service]:
        is_tilt = "current_tilt_position" in was.attributes
        return Slats(self.device, self.state).restore(was) if is_tilt else super().restore(was)

    def consequence(self, step: Service | None) -> Consequence:
        """A cover that says nothing of itself may be a garage's."""
        is_a_shade = any(one in self.called for one in _SHADES) or self.has(16 | _SET_TILT)
        is_a_shade |= self.device.device_class == "damper"
        if is_a_shade and WAYS_IN.isdisjoint(self.called):
            return Consequence.SLIGHT
        return super().consequence(step)

    def reading(self, aspect: str) -> float | None:
        tilt = self.state.number("current_tilt_position")
        return tilt if aspect == "tilt" else super().reading(aspect)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        if aspect == "tilt" and (tilt := self.reading(aspect)) is not None:
            return voice.word("is_tilted", name=name, value=voice.word("percent", number=tilt))
        return super().tell(aspect, voice, name)


class Slats(Closure):
    """Those of a cover."""

    actions = {
        "open": [Does("open_cover_tilt", "open_slats", (), 16)],
        "close": [Does("close_cover_tilt", "close_slats", (), 32)],
        "stop": [Does("stop_cover_tilt", "stop", (), 64)],
    }
    aspects = ("tilt",)
    dial = Dial(
        "set_cover_tilt_position",
        "tilt_position",
        "current_tilt_position",
        _SET_TILT,
        is_apart=True,
    )

    def steps(self, action: str, amount: Amount) -> list[Service]:
        if not self.has(16 | 32 | _SET_TILT):
            raise lacks("tilt")
        return super().steps(action, amount)

    def turn_to(self, percent: float, shows_as: tuple[str, ...] = ()) -> Service:
        return replace(super().turn_to(percent), deed="tilt")


class Valve(Closure):
    domains = ("valve",)
    words = "*valve @position"
    actions = {
        **dict.fromkeys(("open", "turn_on", "start"), [Does("open_valve", "open", _OPEN, 1)]),
        **dict.fromkeys(("close", "turn_off", "stop"), [Does("close_valve", "close", _CLOSED, 2)]),
    }
    dial = Dial("set_valve_position", "position", "current_position", _SET_POSITION)
    weight = Consequence.HEAVY

    def consequence(self, step: Service | None) -> Consequence:
        found = super().consequence(step)
        return Consequence.GUARDED if found and self.device.device_class == "gas" else found
