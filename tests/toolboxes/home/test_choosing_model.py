"""The real model chooses, and the real embedder decides whether it is asked."""

from contextlib import closing

import pytest

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.events import Routed
from ovos_skill_agent.assemble import load_embedder
from ovos_skill_agent.brains.local.files import ensure_model
from ovos_skill_agent.understanding.embedder import EmbedderError
from support.homes import COTTAGE
from support.real import require

pytestmark = [pytest.mark.model, pytest.mark.timeout(900)]


def test_a_command_a_plan_and_a_memory_are_chosen(server):
    """One test, since the model is loaded once and each test has folders of its own."""
    try:
        ensure_model("")
        load_embedder()
    except (SettingsError, EmbedderError) as error:
        require(False, str(error))
    server.do("furnish", COTTAGE)
    server.home = COTTAGE
    server.do("reset", {})
    home = {"home_url": server.url, "home_token": server.token, "rooms": {"default": "Hall"}}
    with closing(build_agent(Settings(brain="local", timeout=300, **home))) as agent:
        agent.warm_toolboxes()
        agent.understanding.begin(agent.toolboxes)
        agent.understanding.wait(agent.ask("").cancellation, patience=600)

        def changes_after(text):
            events = list(agent.ask(text, approve=lambda _: True))
            assert [one.by for one in events if isinstance(one, Routed)] == ["choice"], events
            return set(server.do("report")["changed"])

        assert not changes_after("in two hours get the robot vacuum cleaner going")
        assert "Dusty" in agent.call("list_plans", {}).spoken.title()

        assert changes_after("get the robot vacuum cleaner going") == {"vacuum.robot"}

        changes_after("the ladder is in the loft, keep that in mind for me")
        recalled = agent.call("recall", {"query": "ladder"}).result
        (memory,) = recalled["memories"]
        assert "ladder is in the loft" in memory
