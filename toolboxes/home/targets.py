"""The devices that a call's target means, whether it is given in words or as ids."""

from collections.abc import Collection, Mapping, Sequence

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.orders import (
    ACT,
    LOOK,
    TARGET_TAGS,
    Order,
    Scene,
    Targets,
)
from ovos_skill_agent.toolboxes.home.resolver import Resolver
from ovos_skill_agent.toolboxes.home.words import (
    NAME,
    SLIGHT,
    Tagged,
    as_written,
)
from ovos_skill_agent.understanding.utterance import read

__all__ = ["ACT", "LOOK", "TARGET_TAGS", "Order", "Resolver", "Scene", "Targets"]

LONGEST_TARGET = 400
EITHER = " or "
"""Between ids in a target: the user is to choose."""
_ONLY_IN_HOMES = frozenset(
    {"*light", "*lamp", "*fan", "*blind", "*curtain", "*door", "*gate", "*valve", "*thermostat"}
    | {"*heating", "*cooling", "*vacuum", "*scene", "*awning", "*mower", "*humidifier", "*boiler"}
)
_SWITCHED = ("light", "switch", "input_boolean", "fan", "media_player", "climate", "humidifier")
STATES: Mapping[str, tuple[tuple[str, ...], ...]] = {
    **dict.fromkeys(("on", "off"), (_SWITCHED, ("valve", "vacuum", "binary_sensor"))),
    **dict.fromkeys(("open", "closed"), (("cover", "valve", "binary_sensor"), ("lock",))),
    **dict.fromkeys(("locked", "unlocked"), (("lock",),)),
    **dict.fromkeys(("playing", "paused"), (("media_player",),)),
    "home": (("person", "device_tracker"), ("vacuum", "lawn_mower")),
    "away": (("person", "device_tracker"),),
    **dict.fromkeys(("armed", "disarmed"), (("alarm_control_panel",),)),
    "muted": (("media_player",),),
    "mowing": (("lawn_mower",),),
    "cleaning": (("vacuum",),),
}
"""The domains that a question about a state is about, in order of preference."""


def find(order: Order, index: Index, scene: Scene) -> Targets:
    """The one way from a target to devices, for code and model alike."""
    resolver = Resolver(index, scene, order.action, order.amount, index.by_domain)
    return by_ids(order.target, index) or resolver.resolve(_terms(order.target, index))


def look(target: str, state: str, index: Index, scene: Scene) -> Targets:
    if listed := by_ids(target, index):
        return listed
    terms = _terms(target, index)
    for said in (terms, [*terms, Tagged("", ("thing",))]) if state else (terms,):
        for domains in (*STATES.get(state, ()), *([index.by_domain] * (said is terms))):
            found = Resolver(index, scene, LOOK, Amount(), domains).resolve(said)
            if found.trouble in ("", "which"):
                return found
    return found


def is_about_a_home(keys: Collection[str]) -> bool:
    """If not, a target that fits nothing may be some skill's: an alarm, a song, a window."""
    return not _ONLY_IN_HOMES.isdisjoint(keys)


def as_said(chosen: Sequence[Tagged]) -> str:
    """A target in the speaker's words, less the slight ones that lead nowhere."""
    terms = [one for one in chosen if not one.has("filler")]
    while terms and terms[-1].has(*SLIGHT, "and"):
        terms.pop()
    while terms and terms[0].has("and", "to", "of", "by", "at"):
        terms.pop(0)
    return as_written(terms)


def as_target(words: Sequence[Tagged]) -> list[Tagged]:
    """Each word in the one class that it has in a target. An unknown one is a name of nothing."""

    def tag(word: Tagged) -> str:
        fitting = (one for one in word.tags if one in TARGET_TAGS or one in SLIGHT)
        return next(
            fitting, "except" if word.has("leave") else "filler" if word.has("on") else NAME
        )

    return [word.taken_as(tag(word)) for word in words]


def _terms(target: str, index: Index) -> list[Tagged]:
    if len(target) > LONGEST_TARGET:
        raise ToolError(f"the target is longer than {LONGEST_TARGET} characters")
    return as_target(index.hear(read(target, index.lang).text))


def by_ids(target: str, index: Index) -> Targets | None:
    ids, devices = (
        [one.strip() for one in target.replace(EITHER, ",").split(",")],
        index.home.devices,
    )
    if not all(one.partition(".")[2] and " " not in one and one.islower() for one in ids):
        return None
    known = tuple(
        dict.fromkeys(one if one in devices else index.by_handle.get(one, "") for one in ids)
    )
    if "" in known:
        return Targets(trouble="none")  # read as words, an id that is gone might fit another device
    return Targets(trouble="which", choices=known) if EITHER in target else Targets(known)
