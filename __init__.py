"""An LLM agent for OpenVoiceOS.

Names load on first use, so that importing a subpackage does not import OVOS.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "AgentSkill": "skill",
    "Agent": "agent.agent",
    "Asker": "agent.tools",
    "Conversation": "agent.history",
    "Settings": "settings",
    "Tool": "agent.tools",
    "ToolError": "agent.errors",
    "Toolbox": "agent.tools",
    "build_agent": "assemble",
    "tool": "agent.define",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
