"""Tools called by a program instead of a model: over the bus, or through OPM's ToolBox."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from pydantic import BaseModel

from ovos_skill_agent.agent.arguments import check_arguments
from ovos_skill_agent.agent.dialogues import Dialogues
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.schema import simplify
from ovos_skill_agent.agent.tools import Arguments, Tool, Toolbox, ToolContext

_WARM_SECONDS = 10
_awaited: WeakSet[Toolbox] = WeakSet()


def ready_tools(toolbox: Toolbox) -> Sequence[Tool]:
    """A program asks once, so a toolbox that is still finding its tools is waited for."""
    # The home has some tools at once, and the others only when it has seen its devices.
    if not toolbox.tools() or (toolbox.asks_a_server and toolbox not in _awaited):
        toolbox.warm(_WARM_SECONDS)
        _awaited.add(toolbox)
    return toolbox.tools()


def checked(tool: Tool, arguments: Any) -> Arguments:
    if not isinstance(arguments, dict):
        raise ValueError(f"the arguments of {tool.name} must be an object")
    try:
        return check_arguments(simplify(tool.parameters), arguments)
    except ToolError as error:
        raise ValueError(f"{tool.name}: {error}") from None


class Direct:
    """Whoever serves a toolbox to programs has agreed to its calls, so none needs a yes."""

    def __init__(self) -> None:
        self._dialogues = Dialogues()

    def call(self, tool: Tool, arguments: Arguments, context: ToolContext) -> dict[str, Any]:
        with self._dialogues.serving(context.asker.session) as dialogue:
            result = tool.run(arguments, replace(context, dialogue=dialogue))
        # OPM's outputs are objects, and hold their unset fields as null.
        data = to_json(result.model_dump() if isinstance(result, BaseModel) else result)
        return data if isinstance(data, dict) else {"result": data}
