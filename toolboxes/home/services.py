"""Which actions there are, and which devices can take them. kinds/ has what each one means."""

from contextlib import suppress
from functools import lru_cache
from typing import Literal, get_args

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import Device, EntityState
from ovos_skill_agent.toolboxes.home.kinds import BY_DOMAIN, as_kind
from ovos_skill_agent.toolboxes.home.steps import ADJUSTMENTS, LIST_ACTIONS, Cannot, Service

__all__ = [
    "ADJUSTMENTS", "LIST_ACTIONS", "Action", "Cannot", "Service", "actions_of", "domains_for",
    "options_of",
]  # fmt: skip

Action = Literal[
    "turn_on", "turn_off", "set", "increase", "decrease", "open", "close", "lock", "unlock",
    "start", "stop", "pause", "next", "previous", "mute", "unmute", "dock", "toggle", "arm",
    "disarm", "add", "remove", "complete", "undo",
]  # fmt: skip


@lru_cache(maxsize=256)
def domains_for(action: str, amount: Amount, if_named: bool = False) -> frozenset[str]:
    """`if_named` adds those that take it only when named themselves, as a light takes "warmer"."""
    return frozenset(one for one, kind in BY_DOMAIN.items() if kind.takes(action, amount, if_named))


def actions_of(device: Device, state: EntityState) -> list[str]:
    """Those for which this very device has a service, whatever state it is in."""
    kind, able = as_kind(device, state), []
    for action in (one for one in get_args(Action) if kind.takes(one, Amount())):
        try:
            kind.steps("set" if action in ADJUSTMENTS else action, Amount())
        except Cannot as reason:
            if reason.reply == "lacks" and not _can_step(device, state, action):
                continue
        able.append(action)
    return [*able, "set"] if kind.options and "set" not in able else able


def options_of(device: Device, state: EntityState) -> list[str]:
    """Its named settings, as Home Assistant writes them. They are outside text."""
    return as_kind(device, state).options


def _can_step(device: Device, state: EntityState, action: str) -> bool:
    """A blind with no positions still goes up and down, and a TV louder."""
    with suppress(Cannot):
        return action in ADJUSTMENTS[1:] and bool(
            as_kind(device, state).steps("decrease", Amount())
        )
    return False
