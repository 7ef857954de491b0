"""How things were before an act: kept for "undo", or written into a call that is stored."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from ovos_skill_agent.toolboxes.home.devices import EntityState, Home
from ovos_skill_agent.toolboxes.home.kinds import as_kind
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.toolboxes.home.steps import Cannot, Service

Before = Mapping[str, EntityState | None]
"""By entity, as much of its state as is needed. None for one that cannot be put back."""


def remember(steps: Iterable[Service], home: Home) -> Before:
    """Of what the steps will change. A group or a scene is put back member by member."""
    found: dict[str, EntityState | None] = {}
    for step in (one for whole in steps for one in _by_member(whole, home)):
        state = home.state(step.device)
        if state.value in step.shows_as and (not step.data or step.name == "set_hvac_mode"):
            continue
        was, earlier = as_kind(step.device, state).remember(step), found.get(step.device.id)
        if was and earlier:
            was = EntityState(earlier.value or was.value, {**was.attributes, **earlier.attributes})
        found[step.device.id] = was or earlier
    return found


def restore(before: Before, home: Home) -> list[Service]:
    steps = []
    for entity_id, was in before.items():
        if was and (device := home.devices.get(entity_id)):
            with suppress(Cannot):
                steps += as_kind(device, home.state(device)).restore(was)
    return steps


def write(before: Before) -> str:
    """It holds states and no services, so whoever writes one can ask for nothing new."""
    kept = {handle(one): [was.value, dict(was.attributes)] for one, was in before.items() if was}
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"))


def parse(text: str, by_handle: Mapping[str, str]) -> Before:
    """Empty unless it is what `write` gives."""
    try:
        return {
            by_handle[one]: EntityState(str(value), dict(attributes))
            for one, (value, attributes) in json.loads(text).items()
            if one in by_handle
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _by_member(step: Service, home: Home) -> list[Service]:
    members = home.leaves(step.device.id)
    if not members or not all(one in home.devices for one in members):
        return [step]
    if step.device.domain == "scene":
        return [Service(home.devices[one], "", "") for one in members]
    return [replace(step, device=home.devices[one]) for one in members]
