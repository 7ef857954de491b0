"""The plugins of other packages that a setting can name."""

from functools import cache
from importlib.metadata import entry_points

from ovos_skill_agent.settings.installed import is_ours


@cache  # finding them reads every installed package, and a new one needs a restart anyway
def installed_plugins(*groups: str) -> tuple[str, ...]:
    found = entry_points()
    entries = (entry for group in groups for entry in found.select(group=group))
    return tuple(sorted({entry.name for entry in entries if not is_ours(entry)}))
