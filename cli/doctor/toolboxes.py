"""The tools that each toolbox has."""

from collections.abc import Iterator

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine
from ovos_skill_agent.settings.toolboxes import DEVICE

_WHY_EMPTY = {DEVICE: "its tool needs a running OVOS, so it is not tried here"}


def check_toolboxes(agent: Agent) -> Iterator[Finding]:
    agent.warm_toolboxes()
    for toolbox in agent.toolboxes:
        switch_off = f"switch {toolbox.id} off under toolboxes"
        try:
            names = [tool.name for tool in toolbox.tools()]
            problems = toolbox.problems()
        except Exception as error:
            yield fault(f"{toolbox.id}: {error}", f"upgrade its package, or {switch_off}")
            continue
        if names or not problems:
            empty = _WHY_EMPTY.get(toolbox.id, "no tools with these settings")
            yield fine(f"{toolbox.id}: {', '.join(names) or empty}")
