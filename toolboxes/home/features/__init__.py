"""What a home does beyond its devices' own controls: music, announcements, history and so on."""

from ovos_skill_agent.toolboxes.home.features.offering import Features

__all__ = ["Features"]
