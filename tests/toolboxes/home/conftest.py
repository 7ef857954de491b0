import os
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import pytest

from ovos_skill_agent import Asker, Settings, build_agent
from ovos_skill_agent.agent.events import Sentence, ToolCalled
from ovos_skill_agent.agent.history import Conversation
from support.home_assistant import HomeAssistant
from support.homes import COTTAGE
from support.picking import PickingBrain
from support.real import require
from support.scripted import says


@pytest.fixture(scope="session")
def server():
    python = os.environ.get("HOME_ASSISTANT_PYTHON")
    require(python, "no Home Assistant: scripts/test installs it with micromamba or python3.14")
    with closing(HomeAssistant(python)) as started:
        started.home = None
        yield started


@dataclass
class Turn:
    said: str = ""
    questions: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    changed: dict = field(default_factory=dict)
    """Since the home was at rest."""
    service_calls: int = 0


class Resident:
    def __init__(self, server, agent, brain):
        self.server, self.agent, self.brain = server, agent, brain
        self.toolbox, self.conversation = agent.toolboxes[0], Conversation()

    def arrange(self, changes):
        self.server.do("reset", changes)
        self.catch_up()

    def catch_up(self):
        """Getting the link pings Home Assistant, which sends its events before it answers."""
        self.toolbox.mirror.link()

    def say(self, text, yes=True, **asker):
        turn = Turn()

        def approve(approval):
            turn.questions.append(approval.description)
            return yes

        who = Asker(**asker)
        for event in self.agent.ask(text, self.conversation, asker=who, approve=approve):
            if isinstance(event, Sentence):
                turn.said = f"{turn.said} {event.text}".strip()
            elif isinstance(event, ToolCalled):
                turn.calls.append((event.name, event.arguments))
        report = self.server.do("report")
        turn.changed, turn.service_calls = report["changed"], report["calls"]
        return turn


@pytest.fixture
def move_in(server, monkeypatch):
    """The model answers "None" unless it has a script, so what gets done was read by code."""
    monkeypatch.setattr("ovos_skill_agent.assemble._understanding", lambda *_: None)
    with ExitStack() as stack:

        def start(*script, home=COTTAGE, **settings):
            if server.home != home:
                server.do("furnish", home)
                server.home = home
            server.do("reset", {})
            brain = stack.enter_context(PickingBrain(*script, respond=lambda _: says("None")))
            given = {
                "api_url": brain.url,
                "model_size": "small",
                "home_url": server.url,
                "home_token": server.token,
                "toolboxes": ["ovos-home-tools"],
            }
            agent = stack.enter_context(closing(build_agent(Settings(**given | settings))))
            agent.warm_toolboxes()
            return Resident(server, agent, brain)

        yield start
