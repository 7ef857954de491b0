"""What a deleted row means: never more leave than before, though its default may give more."""

from collections.abc import Mapping
from typing import Any

from ovos_skill_agent.settings.fail_closed import parse_settings
from ovos_skill_agent.settings.model import HARMLESS_SKILLS
from ovos_skill_agent.settings.toolboxes import DEFAULT_TOOLBOXES, HOME
from ovos_skill_agent.settings.values import plain_key, toolbox_id

_ON = (*DEFAULT_TOOLBOXES, HOME)


def with_deleted_rows(raw: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    """`raw` with a value for each permission that `before` had and it lacks."""
    had = {plain_key(key): value for key, value in before.items()}
    gone = had.keys() - set(map(plain_key, raw))
    was, _ = parse_settings(before)
    if len(gone) > len(had) / 2:
        # A file written anew asks for the defaults, and gets all but trust that was withdrawn.
        still = [name for name in HARMLESS_SKILLS if name in was.trusted_tools]
        return {**raw, "trusted_tools": still} if "trusted_tools" in gone else dict(raw)
    closed: dict[str, Any] = {
        "trusted_tools": [],
        "bus_toolboxes": [],
        "allow_write": was.allow_write,
        "fallback_enabled": was.fallback_enabled,
        "toolboxes": was.toolboxes,
    }
    full = {**raw, **{key: value for key, value in closed.items() if key in gone}}
    if isinstance(switches := raw.get("toolboxes"), Mapping) and isinstance(was.toolboxes, dict):
        left = set(map(toolbox_id, switches))
        off = [name for name in _ON if was.toolboxes.get(name) is False and name not in left]
        full["toolboxes"] = {**switches, **dict.fromkeys(off, False)}
    return full
