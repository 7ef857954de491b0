"""From a call's arguments to its steps, and from those to what was done and what was not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ovos_skill_agent.toolboxes.home import sending, undoing
from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.devices import Device, Home
from ovos_skill_agent.toolboxes.home.index import Index, Keys
from ovos_skill_agent.toolboxes.home.kinds import as_kind, kind_of
from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind
from ovos_skill_agent.toolboxes.home.kinds.heat import OTHER_USE
from ovos_skill_agent.toolboxes.home.kinds.values import TodoList
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.link import Link
from ovos_skill_agent.toolboxes.home.lists import items_of, same_item
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.options import option_meant
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS, Cannot, Service
from ovos_skill_agent.toolboxes.home.targets import LONGEST_TARGET, Order, Scene, Targets, find
from ovos_skill_agent.toolboxes.home.words import has

_UNKNOWN = frozenset({"no_reply", "lost", "unconfirmed", "item_unsure"})
_NO_NEED = ("is_off", "is_quiet")
"""Of one among several, nobody needs to hear that there was nothing to do."""
_AS_VALUES = {"on": "turn_on", "off": "turn_off", "open": "open", "closed": "close"}
_WITH_OPTIONS = ("set", "turn_on", "start", "arm")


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
        rows = {one.deed for one in self.troubles} - {"already_listed", *_NO_NEED}
        return not rows if rows.isdisjoint(_UNKNOWN) else None

    def pinned(self) -> dict[str, str]:
        """Arguments that need no session, room or language to mean the same again."""
        is_pinned = self.order.target == ", ".join(self.found.ids) or self.order.action == "undo"
        target = self.order.target if is_pinned else handles(self.found.ids)
        return replace(self.order, target=target).arguments()


def work_out(action: str, target: str, value: str, index: Index, scene: Scene) -> Errand:
    """It takes no step yet."""
    home = index.home
    if action in LIST_ACTIONS:
        return _work_out_items(Order(action, target, items=value), index, scene)
    value = value.strip().lower()
    if value in _AS_VALUES and action in ("set", _AS_VALUES[value]):
        action, value = _AS_VALUES[value], ""
    amount, way = read_value(value[:LONGEST_TARGET], index.lang)
    if len(value) > LONGEST_TARGET or (amount is None and action not in _WITH_OPTIONS):
        return Errand(Order(action, target), Targets(trouble="bad_value"))
    if amount is None or (action == "arm" and value):
        amount, way = Amount(option=value), ""
    if action == "set" and not amount.is_level:
        action = way or action  # a model may write `set` with "warmer"
    amount = amount.in_scale(home.scale, is_step=action in ("increase", "decrease"))
    found = find(Order(action, target, amount), index, scene)
    if amount.option and found.trouble in ("cannot", "none_there", "what"):
        found = Targets(trouble="bad_value")
    elif not found.trouble:
        found = replace(found, ids=_opened(found.ids, action, amount, home))
        found = _without_heaters(found, target, index, scene)
    if found.trouble:
        return Errand(Order(action, target, amount), found)
    devices = [home.devices[one] for one in found.ids]
    errand = Errand(Order(action, target, _with_use(action, amount, found, index)), found)
    has_modes = any(one.domain == "climate" for one in devices)
    for device in devices:
        _add_steps(errand, viewed(device, index), index, has_modes)
    return errand


def viewed(device: Device, index: Index) -> DeviceKind:
    return as_kind(device, index.home.state(device), index.kinds_of(device.id))


def why_not(devices: Sequence[Device]) -> list[Service]:
    """For those whose kind does not take the action at all."""
    reasons = ((one, kind_of(one.id).refusal()) for one in devices)
    return [Service(one, "", reason.reply, reason.values) for one, reason in reasons]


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
    return Errand(Order("undo", handles(ids)), Targets(ids), steps)


def work_out_stored(target: str, value: str, index: Index) -> Errand:
    """`value` tells how the devices were. One that has gone since does not hold up the others."""
    steps = undoing.restore(undoing.parse(value, index.by_handle), index.home)
    errand = work_out_undo(steps, "", index.home)
    return replace(errand, order=Order("undo", target, items=value))


def needless(errand: Errand, home: Home) -> set[str]:
    """Those that are on or off already. They get the command too, in case their state is stale."""
    was = {"turn_on": ("on",), "turn_off": ("off", "unavailable")}.get(errand.order.action, ())
    return {one for one in errand.found.ids if home.state(home.devices[one]).value in was}


def carry_out(errand: Errand, index: Index, link: Link, mirror: Mirror, is_awaited: bool) -> None:
    """Afterwards its steps are those that were done. `is_awaited` if a listener is waiting."""
    home = index.home
    before = {step.device.id: home.state(step.device) for step in errand.steps}

    def fail(step: Service, row: str) -> None:
        if step.item and row not in ("unavailable", "already_listed", "not_listed"):
            row = "item_unsure" if row in _UNKNOWN else "item_failed"
        errand.troubles.append(Service(step.device, "", row, item=step.item))

    present = [one for one in errand.steps if before[one.device.id].value != "unavailable"]
    changed_lists = {one.device for one in present if one.deed in LIST_ACTIONS}
    lists = {one: open_items(one, link) for one in changed_lists}
    steps = []
    for step in errand.steps:
        try:
            if not step.name or before[step.device.id].value == "unavailable":
                raise Cannot("unavailable" if step.name else step.remark)
            is_an_item = step.deed in LIST_ACTIONS
            steps.append(_as_listed(step, lists[step.device], index.lang) if is_an_item else step)
        except Cannot as reason:
            fail(step, reason.reply)
    if steps:
        errand.troubles = [one for one in errand.troubles if one.deed not in _NO_NEED]
    listed = {one.item for one in steps}  # with no list named, it is sought on all
    errand.troubles = [t for t in errand.troubles if t.deed != "not_listed" or t.item not in listed]
    as_it_was = undoing.remember(steps, home)
    outcomes = sending.send(steps, link)
    taken = [step for step, cause in outcomes if cause in ("", sending.PARTLY)]
    errand.steps = []
    for step, cause in sending.follow(outcomes, before, home, link, mirror, is_awaited):
        if cause:
            fail(step, cause)
        else:
            errand.steps.append(step)
    touched = {one for step in taken for one in (step.device.id, *home.leaves(step.device.id))}
    errand.way_back = [one for step in taken for one in viewed(step.device, index).opposite(step)]
    errand.way_back += undoing.restore({k: v for k, v in as_it_was.items() if k in touched}, home)


def remarks(errand: Errand, found: Targets, home: Home) -> list[Service]:
    """What is worth knowing after the deed, such as the plugs that "everything" has left on."""
    other = "off" if errand.order.action == "turn_on" else "on"
    plugs = (home.devices[one] for one in found.left_out if one in home.devices)
    return [
        *(Service(one.device, "", one.remark) for one in errand.steps if one.remark),
        *(Service(one, "", "left_out") for one in plugs if home.state(one).value == other),
    ]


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


def _work_out_items(order: Order, index: Index, scene: Scene) -> Errand:
    errand = Errand(order, find(order, index, scene))
    items = items_of(order.items, index.lang)
    for device in (index.home.devices[one] for one in errand.found.ids):
        try:
            kind = TodoList(device, index.home.state(device))
            errand.steps += [kind.item(order.action, one) for one in items]
        except Cannot as reason:
            errand.troubles.append(Service(device, "", reason.reply, reason.values))
    return errand


def _opened(ids: Sequence[str], action: str, amount: Amount, home: Home) -> tuple[str, ...]:
    """An old-style group has no services but on and off, so its members are given the order."""
    found: list[str] = []
    for one in ids:
        members = home.leaves(one) if one.startswith("group.") else []
        able = [each for each in members if kind_of(each).takes(action, amount)]
        found += able if able and all(each in home.devices for each in able) else [one]
    return tuple(dict.fromkeys(found))


def _without_heaters(found: Targets, target: str, index: Index, scene: Scene) -> Targets:
    """A heat lamp on a plug is a lamp, and neither "everything" nor "the lights" means it."""
    plugs = (index.home.devices[one] for one in found.ids if one.startswith("switch."))
    heavy = [one.id for one in plugs if viewed(one, index).consequence(None)]
    telling = found.keys - index.place_keys - {"*light", "*lamp", "*fan"}
    is_named = "." in target or telling or set(found.ids) <= set(scene.last)
    if not heavy or is_named or not (found.ids[1:] or has(index.hear(target), "thing", "all")):
        return found
    if ids := tuple(one for one in found.ids if one not in heavy):
        return replace(found, ids=ids, left_out=(*found.left_out, *heavy))
    return Targets(trouble="left_out", choices=(*found.left_out, *heavy))


def _with_use(action: str, amount: Amount, found: Targets, index: Index) -> Amount:
    """ "The heating" and "the AC" name a thermostat's mode."""
    uses = [one for one in OTHER_USE if f"*{one}ing" in found.keys]
    units = [index.home.devices[one] for one in found.ids if one.startswith("climate.")]
    if len(uses) != 1 or not units or amount.mode or amount.option:
        return amount
    if action == "set" and not amount.is_level:
        return amount
    is_started = action == "set" or (action, *uses) == ("increase", "heat")
    is_started &= all(index.home.state(one).value == "off" for one in units)
    is_meant = action in ("turn_on", "start") or is_started or use_named(found.keys, units, index)
    return replace(amount, mode=uses[0]) if is_meant else amount


def _add_steps(errand: Errand, kind: DeviceKind, index: Index, has_modes: bool) -> None:
    device, action = kind.device, errand.order.action
    amount = replace(errand.order.amount, scale=index.home.scale)
    if has_modes and device.domain != "climate":
        amount = replace(amount, mode="")
    try:
        errand.steps += _steps(kind, action, amount, index.lang)
    except Cannot as reason:
        if kind.state.value == "unavailable":  # it may be back, and able, when the call runs
            errand.steps.append(Service(device, "", "adjust", remark="unavailable"))
        elif reason.reply in _NO_NEED:  # and it may be on by then
            deed = action if action in ("turn_off", "decrease") else "adjust"
            errand.steps.append(Service(device, "", deed, remark=reason.reply))
        else:
            errand.troubles.append(Service(device, "", reason.reply, reason.values))


def _steps(kind: DeviceKind, action: str, amount: Amount, lang: str) -> list[Service]:
    if amount.option:
        return [kind.choose(option_meant(amount.option, kind.options, lang))]
    try:
        return kind.steps(action, amount)
    except Cannot:
        said = str(replace(amount, scale="", aspect=""))  # "high" may be the name of a preset
        if action in _WITH_OPTIONS and (option := option_meant(said, kind.options, lang)):
            return [kind.choose(option)]
        raise


def _as_listed(step: Service, items: Mapping[str, str], lang: str) -> Service:
    uid = same_item(step.item, items, lang)
    if step.deed == "add":
        if uid and len(items[uid].split()) == len(step.item.split()):
            raise Cannot("already_listed")
        return step
    if not uid:
        raise Cannot("not_listed")
    return replace(step, data={**step.data, "item": uid}, listed=items[uid])
