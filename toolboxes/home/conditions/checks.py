"""What can be asked of a device, and whether it is so."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from pydantic import TypeAdapter

from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.home import answers
from ovos_skill_agent.toolboxes.home.devices import SILENT, Device, EntityState

COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
STATES = ("on", "off", "open", "closed", "locked", "unlocked", "playing", "paused")
SENSED = {
    "motion": ("motion", "occupancy", "presence"),
    "smoke": ("smoke",),
    "leak": ("moisture",),
}
"""With the classes of the sensors that tell."""
NAMES = (*COMPARISONS, *STATES, *SENSED, "home", "away", "done", "rain")
IDLE_WATTS = 5
_RAINY = ("rainy", "pouring", "lightning-rainy", "snowy-rainy", "hail", "on")
_AT_REST = ("off", "idle", "standby", "docked", "returning")


@dataclass(frozen=True)
class DeviceCheck:
    ids: tuple[str, ...]
    """As handles."""
    name: str
    is_negated: bool = False
    number: float = 0.0
    aspect: str = ""

    def pinned(self) -> str:
        return _adapter().dump_json(self, exclude_defaults=True).decode()

    def passes(self, device: Device, state: EntityState) -> bool | None:
        """None if the device does not tell."""
        found = None if state.value in SILENT else self._is_so(device, state)
        return None if found is None else found != self.is_negated

    def _is_so(self, device: Device, state: EntityState) -> bool | None:
        if self.name in COMPARISONS:
            number = answers.reading(device, state, self.aspect)
            return None if number is None else COMPARISONS[self.name](number, self.number)
        if self.name in SENSED:
            return state.value == "on"
        if self.name in ("home", "away"):
            return (state.value == "home") == (self.name == "home")
        if self.name == "rain":
            return state.value in _RAINY
        if self.name == "done":
            return _is_done(device, state)
        # A bolt that is still turning, or a gate on its way down, has not got there.
        if state.value in ("locking", "unlocking", "jammed"):
            return False
        return answers.is_in(device, state, self.name)


@lru_cache(maxsize=1024)
def unpinned(pinned: str) -> DeviceCheck | None:
    try:
        check = _adapter().validate_json(pinned)
    except ValueError:
        return None
    return check if check.ids and check.name in NAMES else None


def home_cues(lang: str) -> WordClasses:
    return word_classes(lang, "home_conditions.list")


def says_done(value: str) -> bool:
    """An appliance tells of its programme in its maker's words, and in any language."""
    said = plain(value[:80])
    return any(home_cues(one)["finished"].fullmatch(said) for one in languages())


def _is_done(device: Device, state: EntityState) -> bool | None:
    if device.domain != "sensor":
        return state.value in _AT_REST
    if device.device_class != "power":
        return says_done(state.value)
    watts, unit = answers.reading(device, state), state.attributes.get("unit_of_measurement")
    return None if watts is None else watts * (1000 if unit == "kW" else 1) < IDLE_WATTS


@cache
def _adapter() -> TypeAdapter[DeviceCheck]:
    return TypeAdapter(DeviceCheck)
