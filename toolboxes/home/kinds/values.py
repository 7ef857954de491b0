"""What holds a number, a choice, a countdown or a list of things to do."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import SIZES, STEPS, DeviceKind, Does, Presets
from ovos_skill_agent.toolboxes.home.kinds.readings import Sensor
from ovos_skill_agent.toolboxes.home.steps import Cannot, Consequence, Service, lacks
from ovos_skill_agent.toolboxes.home.wording import Voice

_STEPS_IN_A_RANGE = 10


class Slider(Sensor):
    domains: ClassVar[tuple[str, ...]] = ("number", "input_number")
    words = ""
    needs_its_name = True
    aspects = ("",)
    weight = Consequence.UNKNOWN
    ends = ("min", "max")

    @classmethod
    def adjusts(cls, amount: Amount, is_named: bool) -> bool:
        return super().adjusts(replace(amount, aspect="") if is_named else amount, is_named)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        (low, high), now = map(self.state.number, self.ends), self.reading("")
        least, most = float("-inf") if low is None else low, float("inf") if high is None else high
        notch, span = self.state.number("step") or 1, 0 if None in (low, high) else most - least
        is_a_share = amount.level or (amount.unit == "percent" and self.unit != "%")
        number = amount.number
        if is_a_share and span and amount.percent is not None:
            share = 0 if amount.level == "min" else amount.percent / 100
            number = round(share * span / notch) * notch + (0 if action in STEPS else least)
        if action in STEPS:
            if now is None:
                raise Cannot("no_level")
            step = number or self._usual_step(span, notch, SIZES[amount.size])
            number = min(most, max(least, now + STEPS[action] * step))
        if number is None:
            raise Cannot("how_much")
        if not least <= (number := round(number, 6)) <= most:
            raise Cannot("range", least=least, most=most)
        told = Amount(number=number, unit=self.unit)
        return [Service(self.device, "set_value", "set", {"value": number}, told)]

    def remember(self, step: Service) -> EntityState | None:
        return None if self.reading("") is None else EntityState(self.state.value, {})

    def restore(self, was: EntityState) -> list[Service]:
        return self.adjust("set", Amount(number=Sensor(self.device, was).reading("")))

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        return voice.word("is_set", name=name, value=self.measure(voice))

    def _usual_step(self, span: float, notch: float, size: float) -> float:
        return max(1, round(size * span / _STEPS_IN_A_RANGE / notch)) * notch


class Counter(Slider):
    domains = ("counter",)
    weight = Consequence.SLIGHT
    ends = ("minimum", "maximum")

    def _usual_step(self, span: float, notch: float, size: float) -> float:
        return notch


class Selector(DeviceKind):
    domains = ("select", "input_select")
    needs_its_name = True
    presets = (Presets("select_option", "option", "options"),)
    leads_to = {}
    is_yes_or_no = False
    weight = Consequence.UNKNOWN

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        return voice.word("is_set", name=name, value=voice.option(self.state.value))


class Countdown(DeviceKind):
    domains = ("timer",)
    needs_its_name = True
    actions = {
        **dict.fromkeys(("start", "turn_on"), [Does("start", "start", ("active",))]),
        **dict.fromkeys(("stop", "turn_off"), [Does("cancel", "stop", ("idle",))]),
        "pause": [Does("pause", "pause", ("paused", "idle"))],
    }
    leads_to = {"active": "start", "idle": "stop", "paused": "pause"}
    resting = ("idle", "paused")

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        if when := voice.when(str(self.state.attributes.get("finishes_at"))):
            return voice.word("ends", name=name, when=when)
        return super().tell(aspect, voice, name)


class TodoList(DeviceKind):
    domains = ("todo",)
    words = "*list"
    actions = {
        "add": [Does("add_item", "add", feature=1)],
        "remove": [Does("remove_item", "remove", feature=2)],
        "complete": [Does("update_item", "complete", (), 4, {"status": "completed"})],
    }

    def item(self, action: str, item: str) -> Service:
        (does,) = self.actions[action]
        is_able = self.has(does.feature) or self.state.value == "unavailable"
        if self.device.domain not in self.domains or not is_able:
            raise lacks()
        return Service(self.device, does.service, action, {"item": item, **does.data}, item=item)

    def remember(self, step: Service) -> EntityState | None:
        return None

    def opposite(self, step: Service) -> list[Service]:
        if step.deed == "complete":
            return [replace(step, deed="restore", data={**step.data, "status": "needs_action"})]
        if step.deed not in ("add", "remove"):
            return []
        with suppress(Cannot):
            back = self.item("remove" if step.deed == "add" else "add", step.listed or step.item)
            return [replace(back, item=step.item)]
        return []
