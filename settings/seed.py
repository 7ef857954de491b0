"""Add every missing key to the settings, since the web page shows only those in the file."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.toolboxes import HOME, TOOLBOXES
from ovos_skill_agent.settings.values import plain_key


def seeded(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Means the same as `raw`. Keys come in the order of the model, then the unknown ones."""
    defaults = Settings().model_dump(mode="json")
    odd = {plain_key(key) for key in raw if key not in defaults}
    full = {key: value for key, value in defaults.items() if key in raw or key not in odd}
    full.update(raw)
    if isinstance(switches := full.get("toolboxes"), Mapping):
        given = {plain_key(name) for name in switches}
        plugins = sorted(entry.name for entry in entry_points(group="opm.agents.toolbox"))
        missing = [name for name in [*TOOLBOXES, *plugins] if plain_key(name) not in given]
        on = defaults["toolboxes"] | {HOME: True}
        full["toolboxes"] = {**switches, **{name: on.get(name, False) for name in missing}}
    return full
