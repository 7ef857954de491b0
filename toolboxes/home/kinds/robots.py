"""Vacuums and lawn mowers."""

from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind, Does, Presets
from ovos_skill_agent.toolboxes.home.steps import Consequence

_HOMEWARD = ("returning", "docked")


class Robot(DeviceKind):
    resting = ("docked", "idle", "paused", "error")
    counts_as = {"home": ("docked",)}
    faults = ("error",)
    seconds = 12


class Vacuum(Robot):
    _DOCK, _STOP = Does("return_to_base", "dock", _HOMEWARD, 16), Does("stop", "stop", feature=8)
    _PAUSE = Does("pause", "pause", feature=4)

    domains = ("vacuum",)
    words = "*vacuum"
    actions = {
        **dict.fromkeys(("start", "turn_on"), [Does("start", "start", ("cleaning",))]),
        **dict.fromkeys(("dock", "turn_off"), [_DOCK, _STOP]),
        "stop": [_STOP, _DOCK, _PAUSE],
        "pause": [_PAUSE, _STOP],
    }
    presets = (Presets("set_fan_speed", "fan_speed", "fan_speed_list", "fan_speed"),)
    leads_to = {"cleaning": "start", "paused": "pause", "idle": "stop"}
    leads_to |= dict.fromkeys(_HOMEWARD, "dock")


class Mower(Robot):
    _DOCK, _PAUSE = Does("dock", "dock", _HOMEWARD, 4), Does("pause", "pause", feature=2)

    domains = ("lawn_mower",)
    words = "*mower"
    actions = {
        **dict.fromkeys(("start", "turn_on"), [Does("start_mowing", "start", ("mowing",), 1)]),
        **dict.fromkeys(("dock", "turn_off"), [_DOCK, _PAUSE]),
        "stop": [Does("stop", "stop", feature=8), _PAUSE, _DOCK],
        "pause": [_PAUSE],
    }
    leads_to = {"mowing": "start", "paused": "pause", "idle": "stop"}
    leads_to |= dict.fromkeys(_HOMEWARD, "dock")
    weight = Consequence.HEAVY
