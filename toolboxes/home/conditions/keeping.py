"""The end of an act that is for a while only: what it puts back, and what it leaves alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.home import undoing
from ovos_skill_agent.toolboxes.home.devices import SILENT, EntityState
from ovos_skill_agent.toolboxes.home.kinds import as_kind
from ovos_skill_agent.toolboxes.home.labels import handle, handles
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.understanding.clauses import Mood

_OPPOSITES = {"turn_on": "turn_off", "open": "close", "start": "stop"}
_OPPOSITES |= {"turn_off": "turn_on", "close": "open", "unlock": "lock"}
_OPPOSITES |= {"pause": "start", "mute": "unmute"}
_GO_ON_BY_THEMSELVES = ("media_player", "vacuum", "lawn_mower")
_ROUNDING = {"brightness": 4, "color_temp_kelvin": 100, "hs_color": 3, "current_position": 3}
"""A device may report again what it was set to, on its own scale."""

Setting = dict[str, Any]


def turned_round(arguments: Arguments, context: ToolContext) -> Arguments:
    """ "Leave it on until ten", or just "until ten", is said of a lamp that is to go off then."""
    said, opposite = context.utterance, _OPPOSITES.get(arguments["action"])
    if not said or not opposite:
        return {}
    cues = word_classes(said.lang, "deferring_words.list")
    words = said.without([*said.conditions, *(one.span for one in said.times)]).plain
    is_an_order = said.mood is Mood.request or cues["starts", "ends"].search(words)
    is_kept = cues["leaves"].search(words) or not is_an_order
    return {"action": opposite, "target": arguments["target"]} if is_kept else {}


@dataclass
class _Held:
    was: EntityState
    steps: list[Service]
    """Those that would put it back."""
    goal: Sequence[str] = ()
    """The words of the act's value."""
    left: Setting | None = None
    """None until the device shows what the act has made of it."""
    was_switched: bool = False


class Keeping:
    """Follows the devices from an act to its end, to see whether somebody changes them."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._held: dict[str, _Held] = {}
        mirror.watch(self._on_change)

    def as_left(self, act: Arguments, back: Arguments) -> dict[str, Setting]:
        found = self._devices(back)
        self._held.update(found)
        for entity_id, held in found.items():
            held.goal = plain(str(act.get("value", ""))).split()
            held.left = self._if_settled(held, self._state(entity_id))
        return {handle(one): held.left for one, held in found.items() if held.left}

    def untouched(self, back: Arguments, left: Mapping[str, Setting]) -> Arguments:
        found, kept = self._devices(back), {}
        for entity_id, stored in found.items():
            held, state = self._held.get(entity_id, stored), self._state(entity_id)
            setting = left.get(handle(entity_id)) or held.left
            is_changed = setting and _differs(setting, _setting(stored.steps, state))
            if state.value in SILENT or not (is_changed or held.was_switched):
                kept[entity_id] = stored.was
        if len(kept) == len(found):
            return back
        return kept and {**back, "target": handles(kept), "value": undoing.write(kept)}

    def _devices(self, back: Arguments) -> dict[str, _Held]:
        index = self._mirror.index(DEFAULT_FOLDER)
        before = undoing.parse(back.get("value", ""), index.by_handle)
        steps = {one: undoing.restore({one: was}, index.home) for one, was in before.items()}
        return {one: _Held(was, steps[one]) for one, was in before.items() if was and steps[one]}

    def _state(self, entity_id: str) -> EntityState:
        home = self._mirror.index(DEFAULT_FOLDER).home
        return home.state(home.devices[entity_id])

    def _on_change(self, entity_id: str, old: EntityState, new: EntityState) -> None:
        if not (held := self._held.get(entity_id)):
            return
        if held.left is None:
            held.left = self._if_settled(held, new)
        # A plug may bounce when it is polled, and a heater on it must go off all the same.
        elif {old.value, new.value} == {"on", "off"}:
            held.was_switched |= not as_kind(held.steps[0].device, new).weight

    def _if_settled(self, held: _Held, state: EntityState) -> Setting | None:
        kind, setting = as_kind(held.steps[0].device, state), _setting(held.steps, state)
        before = _setting(held.steps, EntityState(held.was.value or state.value, {}))
        is_as_before = not _differs(before | dict(held.was.attributes), setting)
        # Not every blind says that it is moving.
        has_arrived = kind.level in (None, 0, 100) or str(kind.level) in held.goal
        is_moving = state.value in kind.under_way or kind.under_way and not has_arrived
        return None if state.value in SILENT or is_as_before or is_moving else setting


def _setting(steps: Sequence[Service], state: EntityState) -> Setting:
    """As much of a state as the steps would overwrite."""
    kind = as_kind(steps[0].device, state)
    is_loose = kind.device.domain in _GO_ON_BY_THEMSELVES
    found: Setting = {"": kind.is_at_rest if is_loose else state.value}
    for kept in filter(None, map(kind.remember, steps)):
        found |= kept.attributes
    return found


def _differs(old: Setting, new: Setting) -> bool:
    def is_near(one: Any, other: Any, by: float) -> bool:
        if isinstance(one, list | tuple) and isinstance(other, list | tuple):
            return all(is_near(*pair, by) for pair in zip(one, other, strict=False))
        are_numbers = isinstance(one, int | float) and isinstance(other, int | float)
        return math.isclose(one, other, abs_tol=by) if are_numbers else one == other

    return not all(
        is_near(one, new.get(key), _ROUNDING.get(key, 0.011)) for key, one in old.items()
    )
