"""Which actions there are, and which devices can take them. kinds/ has what each one means."""

from functools import lru_cache
from typing import Literal

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.kinds import BY_DOMAIN

Action = Literal[
    "turn_on", "turn_off", "set", "increase", "decrease", "open", "close", "lock", "unlock",
    "start", "stop", "pause", "next", "previous", "mute", "unmute", "dock", "toggle", "arm",
    "disarm", "add", "remove", "complete", "undo",
]  # fmt: skip


@lru_cache(maxsize=256)
def domains_for(action: str, amount: Amount, if_named: bool = False) -> frozenset[str]:
    """`if_named` adds those that take it only when named themselves, as a light takes "warmer"."""
    return frozenset(one for one, kind in BY_DOMAIN.items() if kind.takes(action, amount, if_named))
