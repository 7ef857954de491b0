"""For what code cannot read whole: a small model picks what is meant, and code does the rest."""

from ovos_skill_agent.toolboxes.home.choosing.menu import HomeMenu

__all__ = ["HomeMenu"]
