"""Our toolboxes in the shape of OPM's ToolBox."""

import json
from functools import lru_cache
from typing import Any

from ovos_plugin_manager.templates.agent_tools import AgentTool, ToolArguments, ToolBox, ToolOutput
from pydantic import BaseModel, ConfigDict

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Tool, Toolbox, ToolContext
from ovos_skill_agent.assemble import load_toolbox
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.opm import wrap_engine
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.plugins.chat import device_asker
from ovos_skill_agent.plugins.direct import Direct, checked, ready_tools
from ovos_skill_agent.settings.installed import causes
from ovos_skill_agent.settings.toolboxes import DEVICE, SKILL_MD, TOOLBOXES


class AgentToolBox(ToolBox):
    toolbox_id = ""

    def __init__(self, config: dict[str, Any] | None = None, bus: Any = None) -> None:
        self._built = False
        self._direct = Direct()
        self.toolbox: Toolbox = load_toolbox(self.toolbox_id, config or {}, bus)
        """What our loops use: only it says which tools act, and how a result is spoken."""
        super().__init__(toolbox_id=self.toolbox_id, config=config, bus=bus)
        self._built = True

    @property
    def tools(self) -> dict[str, AgentTool]:
        """Always current, since MCP servers and the device's skills come and go."""
        return {tool.name: tool for tool in self.discover_tools()}

    @tools.setter
    def tools(self, _: dict[str, AgentTool]) -> None:
        """The template keeps a cache here."""

    def discover_tools(self) -> list[AgentTool]:
        # The template's constructor asks too, and must not wait for a server.
        return [self._adapt(tool) for tool in ready_tools(self.toolbox)] if self._built else []

    def call_tool(self, name: str, tool_kwargs: Any) -> ToolOutput:
        """As the template's, but an error's text gives the real reason."""
        try:
            return super().call_tool(name, tool_kwargs)
        except (ValueError, RuntimeError) as error:
            if (cause := causes(error)[-1]) is error:
                raise
            raise type(error)(f"{error}: {cause}") from cause

    def shutdown(self) -> None:
        if hasattr(self, "unbind"):
            self.unbind()
        self.toolbox.close()

    def _context(self) -> ToolContext:
        return ToolContext(device_asker())

    def _adapt(self, tool: Tool) -> AgentTool:
        def run(arguments: BaseModel) -> dict[str, Any]:
            given = arguments.model_dump(mode="json", exclude_unset=True)
            return self._direct.call(tool, checked(tool, given), self._context())

        if tool.models.argument_model:
            arguments = _derived(tool.models.argument_model, ToolArguments)
        else:
            arguments = _described_by(json.dumps(tool.parameters))
        output = _derived(tool.models.output_model or _Open, ToolOutput)
        return AgentTool(tool.name, tool.description, arguments, output, run)


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


@lru_cache(maxsize=1024)
def _derived(model: type[BaseModel], template: type) -> type:
    """OPM tells models from plain data by its own base classes."""
    return type(model.__name__, (model, template), {"__module__": __name__})


@lru_cache(maxsize=1024)
def _described_by(schema: str) -> type:
    """For a tool that has only a JSON Schema, against which each call is checked."""

    class DescribedArguments(_Open, ToolArguments):
        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return json.loads(schema)

    return DescribedArguments


class DeviceToolBox(AgentToolBox):
    toolbox_id = DEVICE

    def bind(self, bus: Any) -> None:
        if self.toolbox.host.bus is not bus:
            self.toolbox.close()
            self.toolbox = load_toolbox(self.toolbox_id, self.config, bus)
        super().bind(bus)


class SkillMDToolBox(AgentToolBox):
    toolbox_id = SKILL_MD
    _agent: Agent | None = None

    def set_brain(self, brain: Any) -> None:
        """An OPM chat engine, for calls from outside our loops, which lend their own."""
        model = brain if isinstance(brain, ModelBrain) else ModelBrain(wrap_engine(brain), "auto")
        self._agent = Agent(model, native)

    def _context(self) -> ToolContext:
        return ToolContext(device_asker(), ask_brain=self._ask_brain)

    def _ask_brain(self, system_prompt: str, text: str) -> str:
        if self._agent is None:
            raise ToolError("this toolbox has no brain: call set_brain() first")
        run = self._agent.ask(text, asker=device_asker())
        return run.thinking.aside(system_prompt, text, Cancellation(), lambda _: None)


# The toolboxes that need no class of their own get one here, for their entry points.
for _id, _row in TOOLBOXES.items():
    if _row.opm_class not in globals():
        _members = {"toolbox_id": _id, "__module__": __name__}
        globals()[_row.opm_class] = type(_row.opm_class, (AgentToolBox,), _members)


def load_opm_toolbox(toolbox_id: str, config: dict[str, Any]) -> AgentToolBox:
    """Ours, whoever else claims its id; otherwise another package's, or a search tool."""
    row = TOOLBOXES.get(toolbox_id)
    return globals()[row.opm_class](config) if row else _Foreign(toolbox_id, config)


class _Foreign(AgentToolBox):
    def __init__(self, toolbox_id: str, config: dict[str, Any]) -> None:
        self.toolbox_id = toolbox_id
        super().__init__(config)
