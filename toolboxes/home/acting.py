"""From a call's arguments to its steps; then each is sent once, to see what really happens."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.devices import Device, Home
from ovos_skill_agent.toolboxes.home.index import Index, Keys
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.link import REPLY_SECONDS, HomeError, Link
from ovos_skill_agent.toolboxes.home.lists import items_of, same_item
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.services import (
    LIST_ACTIONS,
    OTHER_USE,
    Cannot,
    Service,
    item_service,
    reverse,
    service_for,
)
from ovos_skill_agent.toolboxes.home.targets import LONGEST_TARGET, Order, Scene, Targets, find

_CONFIRM_SECONDS = 2
"""A radio device reports its new state a little after the service has returned."""
_SLOW_SECONDS = 12
"""For a bolt to turn, or a TV to start."""
_QUICK = ("light", "switch", "input_boolean", "fan")
_UNKNOWN = frozenset({"no_reply", "lost", "unconfirmed", "item_unsure"})
_AS_VALUES = {"on": "turn_on", "off": "turn_off", "open": "open", "closed": "close"}


@dataclass
class Errand:
    order: Order
    found: Targets
    steps: list[Service] = field(default_factory=list)
    troubles: list[Service] = field(default_factory=list)
    """What cannot be done, or was not. The `deed` of each is the row that says why."""
    way_back: list[Service] = field(default_factory=list)

    @property
    def done(self) -> bool | None:
        """None if nobody can tell."""
        rows = {one.deed for one in self.troubles} - {"already_listed"}
        return not rows if rows.isdisjoint(_UNKNOWN) else None

    def pinned(self) -> dict[str, str]:
        """Arguments that need no session, room or language to mean the same again."""
        is_pinned = self.order.target == ", ".join(self.found.ids)
        target = self.order.target if is_pinned else handles(self.found.ids)
        return replace(self.order, target=target).arguments()


def work_out(action: str, target: str, value: str, index: Index, scene: Scene) -> Errand:
    """It takes no step yet."""
    if action in LIST_ACTIONS:
        found = find(order := Order(action, target, items=value), index, scene)
        lists, items = [index.home.devices[one] for one in found.ids], items_of(value, index.lang)
        return Errand(order, found, [item_service(a, action, b) for a in lists for b in items])
    value = value.strip().lower()
    if value in _AS_VALUES and action in ("set", _AS_VALUES[value]):
        action, value = _AS_VALUES[value], ""
    amount, way = read_value(value, index.lang) if len(value) <= LONGEST_TARGET else (None, "")
    if amount is None:
        return Errand(Order(action, target), Targets(trouble="bad_value"))
    if action == "set" and not amount.is_level:
        action = way or action  # a model may write `set` with "warmer"
    amount = amount.in_scale(index.home.scale, is_step=action in ("increase", "decrease"))
    found = find(Order(action, target, amount), index, scene)
    devices = [] if found.trouble else [index.home.devices[one] for one in found.ids]
    modes = [one for one in ("heat", "cool") if f"*{one}ing" in found.keys]
    is_climate = any(one.domain == "climate" for one in devices)
    if len(modes) == 1 and is_climate and action in ("turn_on", "start"):
        amount = replace(amount, mode=amount.mode or modes[0])  # as "turn on the heating" names
    elif use := use_named(found.keys, devices, index):
        is_idle = any(index.home.state(one).value in ("off", OTHER_USE[use]) for one in devices)
        amount = replace(amount, mode=amount.mode or use) if is_idle or action != "set" else amount
    errand = Errand(Order(action, target, amount), found)
    for device in devices:
        _add_step(errand, device, index.home)
    return errand


def use_named(keys: Keys, devices: Sequence[Device], index: Index) -> str:
    """Heat or cool, if thermostats were called by that use. A unit named "AC" is one as a whole."""
    uses = [one for one in OTHER_USE if f"*{one}ing" in keys]
    names = [form for one in devices if one.domain == "climate" for form in index.names[one.id]]
    is_a_use = len(uses) == 1 and names and not all(f"*{uses[0]}ing" in one for one in names)
    return uses[0] if is_a_use else ""


def work_out_undo(way_back: Sequence[Service], target: str, home: Home) -> Errand:
    steps = [step for step in way_back if step.device.id in home.devices]
    ids = tuple(dict.fromkeys(step.device.id for step in steps))
    if not steps or ("." in target and target != handles(ids)):
        return Errand(Order("undo"), Targets(trouble="nothing_to_undo"))
    return Errand(Order("undo"), Targets(ids), steps)


def carry_out(errand: Errand, index: Index, link: Link, mirror: Mirror, is_awaited: bool) -> None:
    """Afterwards its steps are those that were done. `is_awaited` if a listener is waiting."""
    home, lang = index.home, index.lang
    before = {step.device.id: home.state(step.device) for step in errand.steps}

    def fail(step: Service, row: str) -> None:
        if step.item and row not in ("unavailable", "already_listed", "not_listed"):
            row = "item_unsure" if row in _UNKNOWN else "item_failed"
        errand.troubles.append(Service(step.device, "", row, item=step.item))

    def shows(step: Service) -> bool:
        now, was = home.state(step.device).value, before[step.device.id].value
        never_tells = now == was == "unknown" and step.device.domain in ("cover", *_QUICK)
        return not step.shows_as or now in step.shows_as or never_tells

    def has_ended(step: Service) -> bool:
        now = home.state(step.device)
        if now.value in ("opening", "closing", "arming") and not is_awaited:
            return False  # a listener is told that it has begun, and sees the rest
        return shows(step) or (now.value == "jammed" and now is not before[step.device.id])

    present = [one for one in errand.steps if before[one.device.id].value != "unavailable"]
    changed_lists = {one.device for one in present if one.deed in LIST_ACTIONS}
    lists = {one: open_items(one, link) for one in changed_lists}
    sent, accepted = [], []
    for step in errand.steps:
        try:
            if before[step.device.id].value == "unavailable" or not step.name:
                raise Cannot("unavailable")
            step = _as_listed(step, lists[step.device], lang) if step.deed in LIST_ACTIONS else step
            sent.append((step, _send(step, link)))  # one each, so that a failure names its device
        except Cannot as reason:
            fail(step, reason.reply)
    deadline = time.monotonic() + REPLY_SECONDS
    for step, reply in sent:
        try:
            reply.result(max(0, deadline - time.monotonic()))
            accepted.append(step)
        except (TimeoutError, HomeError) as error:
            fail(step, error.cause if isinstance(error, HomeError) else "no_reply")
    is_quick = all(one.device.domain in _QUICK for one in accepted)
    patience = _CONFIRM_SECONDS if is_quick else _SLOW_SECONDS
    mirror.wait_until(lambda: all(map(has_ended, accepted)) or not link.is_open, patience)
    errand.steps = []
    for step in accepted:
        if shows(step):
            errand.steps.append(step)
        else:
            fail(step, "jammed" if home.state(step.device).value == "jammed" else "unconfirmed")
        was = before[step.device.id]
        with suppress(Cannot):
            is_unchanged = was.value in step.shows_as and not step.data
            errand.way_back += [] if is_unchanged else reverse(step, was)


def left_out(errand: Errand, found: Targets, home: Home) -> list[Service]:
    """The switches that "everything" has left in the other state."""
    other = "off" if errand.order.action == "turn_on" else "on"
    plugs = (home.devices[one] for one in found.left_out if one in home.devices)
    return [Service(one, "", "left_out") for one in plugs if home.state(one).value == other]


def open_items(device: Device, link: Link) -> dict[str, str]:
    """By their uid, since by its words Home Assistant may find an item that was done long ago."""
    reply = link.ask(
        "call_service",
        domain="todo",
        service="get_items",
        target={"entity_id": device.id},
        service_data={"status": ["needs_action"]},
        return_response=True,
    )
    (listed,) = reply["response"].values()
    return {one.get("uid") or one["summary"]: str(one["summary"]) for one in listed["items"]}


def _add_step(errand: Errand, device: Device, home: Home) -> None:
    state, order = home.state(device), errand.order
    amount = order.amount if device.domain == "climate" else replace(order.amount, mode="")
    if device.domain in ("cover", "valve") and amount.level == "min":
        amount = Amount(number=0)
    try:
        step = service_for(device, state, order.action, amount)
        if step.name == "set_temperature" and amount.mode and "hvac_mode" in step.data:
            # Many thermostats ignore a mode that comes with a temperature.
            mode = service_for(device, state, "set", Amount(mode=amount.mode))
            errand.steps += [] if state.value in mode.shows_as else [mode]
        errand.steps.append(step)
    except Cannot as reason:
        if state.value == "unavailable":  # it may be back, and able, when the call runs
            errand.steps.append(Service(device, "", "adjust"))
        else:
            errand.troubles.append(Service(device, "", reason.reply, reason.values))


def _as_listed(step: Service, items: Mapping[str, str], lang: str) -> Service:
    uid = same_item(step.item, items, lang)
    if step.deed == "add":
        if uid and len(items[uid].split()) == len(step.item.split()):
            raise Cannot("already_listed")
        return step
    if not uid:
        raise Cannot("not_listed")
    return replace(step, data={**step.data, "item": uid}, listed=items[uid])


def _send(step: Service, link: Link) -> Future[Any]:
    target, data = {"entity_id": step.device.id}, dict(step.data)
    return link.send(
        "call_service",
        domain=step.device.domain,
        service=step.name,
        target=target,
        service_data=data,
    )
