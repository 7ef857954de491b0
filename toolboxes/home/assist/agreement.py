"""What is done where both readers have read an order."""

from dataclasses import replace
from typing import NamedTuple

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.toolboxes.home.acting import work_out
from ovos_skill_agent.toolboxes.home.devices import Home
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.toolboxes.home.targets import ACT, Order, Scene

_MUCH_THE_SAME = {
    "media_player": {"stop": "pause", "turn_off": "pause", "turn_on": "play"},
    **dict.fromkeys(("vacuum", "lawn_mower"), {"stop": "dock"}),
}
_ENDS = {100: "open", 0: "close"}

_Effects = dict[str, tuple[str, object]]
"""By device, the deed and its setting."""


class Settled(NamedTuple):
    calls: list[ToolCall]
    is_in_doubt: bool = False


def settle(
    ours: list[ToolCall], order: Order, is_vague: bool, index: Index, scene: Scene
) -> Settled:
    """What both have read is done at once. All else needs a yes; theirs is the likelier.

    `is_vague` if they know no more of the devices than a word for a room or a kind.
    """
    theirs = [ToolCall(ACT, order.arguments())]
    our_steps, their_steps = _steps(ours, index, scene), _steps(theirs, index, scene)
    if not our_steps:
        return Settled(theirs if their_steps else ours)
    own, other = _outcomes(our_steps, index.home), _outcomes(their_steps, index.home)
    if not other or is_vague:
        # They may only have found no device. Then their act must come to the same on ours.
        ids = handles(dict.fromkeys(one.device.id for one in our_steps))
        moved = _steps([ToolCall(ACT, replace(order, target=ids).arguments())], index, scene)
        agrees = _outcomes(moved, index.home).items() >= own.items()
        return Settled(ours if agrees or not other else theirs, not agrees)
    if own.items() <= other.items():
        deeds = {(one.device.id, one.deed) for one in our_steps}
        is_alike = own == other and any((s.device.id, s.deed) not in deeds for s in their_steps)
        return Settled(theirs if is_alike else ours)
    return Settled(theirs, not other.items() <= own.items())


def _steps(calls: list[ToolCall], index: Index, scene: Scene) -> list[Service]:
    """None at all if a call finds no device."""
    given = (one.arguments for one in calls if one.name == ACT)
    errands = [work_out(a["action"], a["target"], a.get("value", ""), index, scene) for a in given]
    is_whole = not any(one.found.trouble for one in errands)
    return [step for one in errands for step in one.steps] if is_whole else []


def _outcomes(steps: list[Service], home: Home) -> _Effects:
    """A device's last step counts. One before it only prepares, as a thermostat's mode does."""
    reached = ((step, home.leaves(step.device.id) or [step.device.id]) for step in steps)
    return {one: _outcome(step) for step, ids in reached for one in ids}


def _outcome(step: Service) -> tuple[str, object]:
    domain, amount = step.device.domain, step.amount
    if step.deed != "set":
        return _MUCH_THE_SAME.get(domain, {}).get(step.deed, step.deed), None
    if domain in ("cover", "valve") and amount.number in _ENDS:
        return _ENDS[int(amount.number or 0)], None
    if "color_temp_kelvin" in step.data:
        return "set", "a white"  # no two tables agree on what "cool white" is
    return "set", amount.color or amount.number
