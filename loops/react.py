"""ReAct (Yao et al., 2022): a thought before each action, an observation after it."""

from collections.abc import Iterator

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.loops.native import use_tools


def react(run: Run) -> Iterator[Event]:
    # How thoughts and actions are written down differs by call protocol, so brains/ words that.
    yield from use_tools(run, [user(run.question)], speak=True, stepwise=True)
