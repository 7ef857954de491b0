"""Long-term memory: what the user asked to have remembered."""

from ovos_skill_agent.toolboxes.memory.toolbox import MemoryTools

__all__ = ["MemoryTools"]
