"""What an act is made of: one of Home Assistant's services for one device, or why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import Device

ADJUSTMENTS = ("set", "increase", "decrease")
LIST_ACTIONS = ("add", "remove", "complete")


class Consequence(IntEnum):
    SLIGHT = 0
    """It is undone with a word."""
    UNKNOWN = 1
    """It switches or sets a load that may be a freezer or an oven."""
    HEAVY = 2
    """It makes heat or noise, or moves water or blades."""
    GUARDED = 3
    """It lets somebody in, or does what only its author knows."""


class Cannot(Exception):
    """`reply` is a row of home_replies.list, and `values` fill it."""

    def __init__(self, reply: str = "cannot", **values: object) -> None:
        super().__init__(reply)
        self.reply, self.values = reply, values


def lacks(what: str = "that") -> Cannot:
    """`what` ends the name of a `lacks_` row."""
    return Cannot("lacks", what=what)


@dataclass(frozen=True)
class Service:
    """One call of Home Assistant's, for one device."""

    device: Device
    name: str
    """With a domain before it, if that is not the device's."""
    deed: str
    """The row of home_replies.list that tells of it."""
    data: Mapping[str, Any] = field(default_factory=dict)
    amount: Amount = Amount()
    shows_as: tuple[str, ...] = ()
    """The states that prove it done."""
    item: str = ""
    """Of a list, in the speaker's words."""
    listed: str = ""
    """The same in the list's."""
    remark: str = ""
    """A row that is said after the deed, or in its place if there is no service to call."""
    members: tuple[Device, ...] = ()
    """Those of a scene or a group for whose sake it is asked about."""
