"""An agent with tools of the test's own, in front of a scripted brain."""

from contextlib import closing, contextmanager

from ovos_skill_agent import Toolbox, build_agent
from ovos_skill_agent.agent.events import Failed, Sentence, ToolResult
from ovos_skill_agent.settings import parse_settings
from support.scripted import ScriptedBrain


class Given(Toolbox):
    def __init__(self, *tools, id="given"):
        self.id, self.config = id, {}
        self._tools = tools

    def tools(self):
        return self._tools


@contextmanager
def agent_at(url, tools=(), **settings):
    parsed, problems = parse_settings({"api_url": url, "toolboxes": []} | settings)
    assert not problems
    with closing(build_agent(parsed)) as agent:
        assert not agent.problems
        agent.toolboxes.append(Given(*tools))
        yield agent


@contextmanager
def bench(*script, tools=(), respond=None, pages=None, **settings):
    with (
        ScriptedBrain(*script, respond=respond, pages=pages) as brain,
        agent_at(brain.url, tools, **settings) as agent,
    ):
        yield agent, brain


def said(events):
    return [event.text for event in events if isinstance(event, Sentence)]


def results(events):
    return [event for event in events if isinstance(event, ToolResult)]


def failure(events):
    (failed,) = [event for event in events if isinstance(event, Failed)]
    return failed


def tool_messages(body):
    return [message for message in body["messages"] if message["role"] == "tool"]
