"""A call's words, resolved: the one way from a target to devices, for code and model alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.home.amounts import COMPARATIVES, Amount
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.targets import LOOK, Found, Resolver, Scene, as_target
from ovos_skill_agent.toolboxes.home.words import Word

LONGEST_TARGET = 400
_SWITCHED = ("light", "switch", "input_boolean", "fan", "media_player", "climate", "humidifier")
_HAS_STATE: Mapping[str, tuple[tuple[str, ...], ...]] = {
    **dict.fromkeys(("on", "off"), (_SWITCHED, ("valve", "vacuum", "binary_sensor"))),
    **dict.fromkeys(("open", "closed"), (("cover", "valve", "binary_sensor"), ("lock",))),
    **dict.fromkeys(("locked", "unlocked"), (("lock",),)),
    **dict.fromkeys(("playing", "paused"), (("media_player",),)),
    "home": (("person", "device_tracker"), ("vacuum",)),
}
"""The domains that a question about a state is about, in order of preference."""
STATES = tuple(_HAS_STATE)
_THINGS = Word("", ("thing",))


@dataclass(frozen=True)
class Order:
    action: str
    target: str = ""
    amount: Amount = Amount()

    def arguments(self) -> dict[str, str]:
        value = str(self.amount)
        return {"action": self.action, "target": self.target} | ({"value": value} if value else {})


def find(order: Order, index: Index, scene: Scene) -> Found:
    return _by_ids(order.target, index) or Resolver(
        index, scene, order.action, order.amount
    ).resolve(_words(order.target, index))


def look(target: str, state: str, index: Index, scene: Scene) -> Found:
    if listed := _by_ids(target, index):
        return listed
    words = _words(target, index)
    for said in (words, [*words, _THINGS]) if state else (words,):
        for domains in (*_HAS_STATE.get(state, ()), *([index.by_domain] * (said is words))):
            found = Resolver(index, scene, LOOK, Amount()).within(domains).resolve(said)
            if found.trouble in ("", "which"):
                return found
    return found


def completed(order: Order, found: Found, index: Index) -> Order:
    """ "Turn on the heating" names a mode too."""
    modes = [
        mode for key, mode in (("*heating", "heat"), ("*cooling", "cool")) if key in found.keys
    ]
    is_climate = any(index.home.devices[one].domain == "climate" for one in found.ids)
    if len(modes) == 1 and is_climate and order.action in ("turn_on", "start"):
        return replace(order, amount=replace(order.amount, mode=order.amount.mode or modes[0]))
    return order


def direction(value: str, index: Index) -> str:
    """A model may write `set` with "warmer"."""
    tags = {tag for word in index.lexicon.words(value) for tag in word.tags}
    ways = {"up": "increase", "down": "decrease"} | {k: v[0] for k, v in COMPARATIVES.items()}
    return next((way for tag, way in ways.items() if tag in tags), "")


def _words(target: str, index: Index) -> list[Word]:
    if len(target) > LONGEST_TARGET:
        raise ToolError(f"the target is longer than {LONGEST_TARGET} characters")
    return as_target(index.hear(target))


def _by_ids(target: str, index: Index) -> Found | None:
    ids = [one.strip() for one in target.split(",")]
    ids = [
        index.by_handle.get(one, one) if "." in one and one not in index.home.devices else one
        for one in ids
    ]
    if all(one in index.home.devices for one in ids):
        return Found(tuple(dict.fromkeys(ids)))
    # An id that is gone must not be read as words, which might fit another device.
    is_id = all(one.partition(".")[2] and " " not in one and one.islower() for one in ids)
    return Found(trouble="none") if is_id else None
