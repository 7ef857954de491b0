"""Permission is that of the moment of the act, and a yes holds for one call alone."""

from contextlib import closing

import pytest

from ovos_skill_agent import Asker, Settings
from ovos_skill_agent.agent.gate import WITHDRAWN
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.plugins.host import AgentHost
from support.bench import bench, results, said
from support.lamps import Lamps
from support.scripted import ScriptedBrain, calls, says

FILES = {"toolboxes": ["ovos-filesystem-tools"], "trusted_sessions": ["attic"]}
WRITE = calls("write_file", path="note.txt", content="tea")


def write_a_note(change, before=None):
    """The settings change while the yes is awaited, or else once the turn has begun."""
    with ScriptedBrain(WRITE, says("So.")) as brain, closing(AgentHost()) as host:
        settings = {"api_url": brain.url, **FILES, **(before or {})}
        host.use(Settings(**settings))

        def approve(approval):
            host.use(Settings(**settings | change))
            return True

        with host.lease() as setup:
            run = setup.agent.ask("save a note", asker=Asker(session="attic"), approve=approve)
            if before:
                approve(None)
            return results(run)[0].error, list(data_dir().rglob("note.txt"))


@pytest.mark.parametrize("change", [{"toolboxes": []}, {"trusted_sessions": []}])
def test_a_yes_does_not_bring_an_act_that_is_no_longer_allowed(change):
    assert write_a_note(change) == (WITHDRAWN, [])


def test_trust_that_is_taken_back_during_a_turn_stops_its_act():
    trusted = {"trusted_tools": ["write_file"]}
    assert write_a_note({"trusted_tools": []}, before=trusted) == (WITHDRAWN, [])


def test_a_change_of_other_settings_stops_nothing():
    error, written = write_a_note({"system_prompt": "Be brief."})
    assert not error and len(written) == 1


@pytest.mark.parametrize(("name", "runs"), [("desk", True), ("desk lamp", False)])
def test_a_late_yes_holds_only_if_the_call_still_comes_to_the_same(name, runs):
    with bench() as (agent, brain):
        agent.toolboxes.append(lamps := Lamps(harmless=False))
        agreed = ToolCall("lamp", {"name": name, "on": True})
        answer = said(agent.ask("some light", agreed=agreed))
    assert lamps.lit["desk"] == runs and brain.requests == []
    assert answer == ["The desk lamp is on." if runs else "Okay, I won't."]
