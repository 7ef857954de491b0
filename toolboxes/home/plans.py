"""From a call's arguments to the steps that it would take, without taking any."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.orders import LONGEST_TARGET, Order, completed, direction, find
from ovos_skill_agent.toolboxes.home.services import LIST_ACTIONS, Cannot, Step, step_for
from ovos_skill_agent.toolboxes.home.targets import Found, Scene
from ovos_skill_agent.toolboxes.home.wording import Voice

UNRESOLVED = "? "
"""Marks a target that was to touch nothing. It stays so, even if the home changes meanwhile."""
_AS_VALUES = {"on": "turn_on", "off": "turn_off", "open": "open", "closed": "close"}

Refusal = tuple[str, tuple[tuple[str, float], ...]]


@dataclass
class Plan:
    order: Order
    found: Found
    steps: list[Step] = field(default_factory=list)
    absent: list[Step] = field(default_factory=list)
    """What unavailable devices would do."""
    refused: dict[Refusal, list[Device]] = field(default_factory=lambda: defaultdict(list))

    def arguments(self) -> dict[str, str]:
        """They need no session, room or language to mean the same again."""
        is_pinned = self.order.target == ", ".join(self.found.ids)
        target = self.order.target if is_pinned else handles(self.found.ids)
        return replace(self.order, target=target).arguments()

    def refusals(self, voice: Voice) -> list[str]:
        return [
            voice.say(row, names=voice.names(devices), **dict(values))
            for (row, values), devices in self.refused.items()
        ]


def plan(action: str, target: str, value: str, index: Index, scene: Scene) -> Plan:
    said = target.removeprefix(UNRESOLVED)
    value = "" if action in LIST_ACTIONS else value.strip().lower()
    if value in _AS_VALUES and action in ("set", _AS_VALUES[value]):
        action, value = _AS_VALUES[value], ""
    amount = read_value(value, index.lang) if len(value) <= LONGEST_TARGET else None
    if amount is None:
        return Plan(Order(action, said), Found(trouble="bad_value"))
    if action == "set" and not amount.is_level:
        action = direction(value, index) or action
    order = Order(action, said, amount)
    found = find(order, index, scene)
    planned = Plan(completed(order, found, index), found)
    if not found.trouble and action not in LIST_ACTIONS:
        for entity_id in found.ids:
            _add_step(planned, index.home.devices[entity_id], index)
    if said != target and not found.trouble and (planned.steps or action in LIST_ACTIONS):
        return Plan(order, Found(trouble="again"))
    return planned


def plan_undo(way_back: Sequence[Step], target: str, index: Index) -> Plan:
    steps = [step for step in way_back if step.device.id in index.home.devices]
    ids = tuple(dict.fromkeys(step.device.id for step in steps))
    is_another = target.startswith(UNRESOLVED) or ("." in target and target != handles(ids))
    if not steps or is_another:
        return Plan(Order("undo"), Found(trouble="nothing_to_undo"))
    planned = Plan(Order("undo"), Found(ids))
    for step in steps:
        if index.home.state(step.device).value == "unavailable":
            planned.absent.append(step)
            planned.refused["unavailable", ()].append(step.device)
        else:
            planned.steps.append(step)
    return planned


def refusal(found: Found, target: str, index: Index, voice: Voice) -> str:
    choices = [index.home.devices[one] for one in found.choices if one in index.home.devices]
    if found.trouble == "which":
        return voice.which(choices)
    said = target.removeprefix(UNRESOLVED).strip()
    if found.trouble == "none" and (not said or "." in said):
        return voice.say("none_at_all")
    return voice.say(found.trouble, target=said, names=choices and voice.names(choices))


def _add_step(planned: Plan, device: Device, index: Index) -> None:
    state, order = index.home.state(device), planned.order
    amount = order.amount if device.domain == "climate" else replace(order.amount, mode="")
    if device.domain in ("cover", "valve") and amount.level == "min":
        amount = Amount(number=0)
    if state.value == "unavailable":
        planned.refused["unavailable", ()].append(device)
        with suppress(Cannot):
            planned.absent.append(step_for(device, state, order.action, amount))
            return
        planned.absent.append(Step(device, "", "adjust"))
        return
    try:
        planned.steps.append(step_for(device, state, order.action, amount))
    except Cannot as reason:
        planned.refused[reason.reply, tuple(reason.values.items())].append(device)
