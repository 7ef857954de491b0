"""The constrained protocol for llama.cpp: one-line signatures, worked examples, a grammar."""

import json
from collections.abc import Mapping
from typing import Any

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.messages import Message, assistant, user
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.brains.backend import Prompt
from ovos_skill_agent.brains.call_text import call_names, parameter_order
from ovos_skill_agent.brains.protocols.gbnf import grammar, is_positional
from ovos_skill_agent.brains.protocols.text import signature
from ovos_skill_agent.brains.protocols.wording import instructions, without_tool_roles


def render(request: Request) -> Prompt:
    names = call_names([*request.tools, *request.chosen_tools])
    by_tool = {tool.name: (name, tool) for name, tool in names.items()}

    def write_calls(message: Message) -> str:
        return "; ".join(
            _write(*by_tool[call.name], call.arguments)
            for call in message.calls
            if call.name in by_tool
        )

    head = instructions(request.system, *map(signature, names.values()), request.note)
    shown = [
        message
        for name, tool in names.items()
        for example in tool.examples
        for message in (user(example.request), assistant(_write(name, tool, example.arguments)))
    ]
    messages = without_tool_roles(request.messages, write_calls, "Result")
    return Prompt([head, *shown, *messages], grammar=grammar(request))


def _write(name: str, tool: Tool, arguments: Mapping[str, Any]) -> str:
    parts = [
        ("" if is_positional(tool) else f"{key}=") + json.dumps(arguments[key], ensure_ascii=False)
        for key in parameter_order(tool.parameters)
        if key in arguments
    ]
    return f"{name}({','.join(parts)})"
