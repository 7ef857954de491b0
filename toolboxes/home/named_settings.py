"""Read an order whose setting only the device knows: "switch the TV to HDMI 2"."""

from collections.abc import Sequence

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.kinds import as_kind
from ovos_skill_agent.toolboxes.home.options import option_meant
from ovos_skill_agent.toolboxes.home.targets import Order, Scene, as_said, find
from ovos_skill_agent.toolboxes.home.words import NAME, SLIGHT, Tagged, as_written, has

_VERBS = ("turn", "put", "arm")
_LEADS = ("to", "in", "on", "for")


def read_named_setting(terms: Sequence[Tagged], index: Index, scene: Scene) -> Order | None:
    said = [one for one in terms if not one.has("filler") or one.has(NAME)]
    if len(said) < 3:
        return None
    if said[0].has(*_VERBS):
        verb, *said = said
    elif said[-1].has(*_VERBS) and "verb last" in index.words.style:
        *said, verb = said
    else:
        return None
    action = "arm" if verb.has("arm") else "set"
    for at in range(1, len(said) - 1):
        target, setting = said[:at], as_written(said[at + 1 :])
        if not said[at].has(*_LEADS) or not all(one.has(NAME, *SLIGHT) for one in target):
            continue
        order = Order(action, as_said(target), Amount(option=setting))
        found = find(order, index, scene) if has(target, NAME) else None
        devices = [index.home.devices[one] for one in found.ids] if found else []
        options = (as_kind(one, index.home.state(one)).options for one in devices)
        if devices and all(option_meant(setting, one, index.lang) for one in options):
            return order
    return None
