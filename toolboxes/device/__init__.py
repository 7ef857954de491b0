"""The device's other skills as one tool."""

from ovos_skill_agent.toolboxes.device.toolbox import DeviceTools

__all__ = ["DeviceTools"]
