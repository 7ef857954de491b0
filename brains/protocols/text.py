"""Calls as `Action:` lines, which any model that follows instructions can write."""

import json

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.messages import Message
from ovos_skill_agent.agent.schema import parameter_list
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.brains.backend import Prompt
from ovos_skill_agent.brains.protocols.wording import (
    THINK_FIRST,
    instructions,
    one_line,
    parameter_notes,
    without_tool_roles,
)

HOW_TO_CALL = (
    "To use a tool, write these two lines and stop:\n"
    "Action: the tool's name\n"
    "Action Input: its arguments as a JSON object\n"
    "The result comes back as 'Observation:'."
)


def render(request: Request) -> Prompt:
    tools = request.callable_tools
    head = instructions(
        request.system,
        "\n".join(["Tools:", *map(signature, tools), HOW_TO_CALL]) if tools else "",
        THINK_FIRST if request.stepwise else "Otherwise just answer." if tools else "",
        request.note,
    )
    return Prompt([head, *without_tool_roles(request.messages, _write_calls, "Observation")])


def signature(tool: Tool) -> str:
    about = f"{one_line(tool.description)} {parameter_notes(tool)}".rstrip()
    return f"{tool.name}({parameter_list(tool.parameters)}): {about}"


def _write_calls(message: Message) -> str:
    actions = [
        f"Action: {call.name}\nAction Input: {json.dumps(call.arguments, ensure_ascii=False)}"
        for call in message.calls
    ]
    return "\n".join(filter(None, [message.content, *actions]))
