"""What a call comes to at this moment: asked when it is planned, and again when it is due."""

from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Arguments, Tool, ToolContext


class Refused(Exception):
    """Its text says why, for the listener."""


@dataclass(frozen=True)
class Standing:
    arguments: dict[str, Any]
    trust_ids: list[str]
    what: str
    needs_yes: bool


def standing(agent: Agent, tool: Tool, arguments: Arguments, context: ToolContext) -> Standing:
    """Raises Refused or ToolError for a call that the tool would not take."""
    made = prepare(tool, arguments, context)
    if made.is_refusal:
        raise Refused(made.description)
    what = made.description.lstrip("¿").rstrip(" .?")
    return Standing(
        to_json(made.arguments), list(made.trust_ids), what, agent.policy.needs_yes(made)
    )
