"""The settings: their model, their file, what a wrong value does, and the plugins they name."""

from ovos_skill_agent.settings.fail_closed import parse_settings
from ovos_skill_agent.settings.model import HARMLESS_SKILLS, BrainSettings, Settings
from ovos_skill_agent.settings.toolboxes import DEFAULT_TOOLBOXES

__all__ = ["DEFAULT_TOOLBOXES", "HARMLESS_SKILLS", "BrainSettings", "Settings", "parse_settings"]
