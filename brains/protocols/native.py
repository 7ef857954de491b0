"""The server's own `tools` and `tool_calls`."""

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.brains.backend import Prompt
from ovos_skill_agent.brains.protocols.wording import THINK_FIRST, alternating, instructions


def render(request: Request) -> Prompt:
    head = instructions(request.system, THINK_FIRST if request.stepwise else "", request.note)
    return Prompt([head, *alternating(request.messages)], tools=request.callable_tools)
