"""What an act may depend on in the home, or wait for."""

from ovos_skill_agent.toolboxes.home.conditions.keeping import turned_round
from ovos_skill_agent.toolboxes.home.conditions.senses import HomeSenses

__all__ = ["HomeSenses", "turned_round"]
