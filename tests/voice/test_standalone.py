"""Each skill in a process of its own, as with Docker. Core holds only our stage."""

import pytest

from support.household import Room, echo
from support.neighbour import NEIGHBOUR, SHRUG, TIME
from support.ovos import QUICK_ENGINE, SKILL_ID, launch_apart, running_ovos
from support.real import eventually
from support.scripted import ScriptedBrain, calls, says

pytestmark = pytest.mark.slow

DOOR = "door.test"


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    config = {"skills": {"blacklisted_skills": []}}
    with (
        ScriptedBrain(respond=echo) as brain,
        running_ovos(
            tmp_path_factory.mktemp("ovos"),
            {"api_url": brain.url, "trusted_tools": [DOOR]},
            skills=(),
            extra_skills=NEIGHBOUR,
            engine=QUICK_ENGINE,
            config=config,
            env={"OVOS_AGENT_STAGE_ONLY": "1"},
        ) as ovos,
    ):
        eventually(lambda: ovos.client.request("mycroft.skills.is_ready").data["status"], 90)
        ovos.without_us = Room(ovos).say("remember my shoes").hears()["utterance"]
        launch_apart(ovos, DOOR, "support.door_skill:DoorSkill")
        launch_apart(ovos, SKILL_ID)
        ovos.brain = brain
        yield ovos


def test_before_the_skill_is_there_the_stage_takes_nothing(device):
    assert device.without_us == SHRUG
    assert "OVOS_AGENT_STAGE_ONLY is set" in device.log()


def test_the_stage_in_core_asks_the_skill_in_its_own_process(device):
    text = "remember what time is it"
    eventually(lambda: Room(device).say(text).hears()["utterance"] == f"You said {text}.")


@pytest.mark.parametrize("session", ["default", "porch"])
def test_a_skill_that_core_does_not_list_is_described_and_takes_a_command(device, session):
    device.brain.script += [calls("device_command", command="unlock the front door"), says("Ok.")]
    room = Room(device, session)
    assert room.ask("agent let me in") == ["The door is open."]
    assert len(room.messages("door.unlocked")) == 1
    assert "Unlock the front door" in str(device.brain.requests[-1]["tools"])


def test_a_core_that_starts_again_finds_the_skill_that_kept_running(device):
    device.restart_core()
    text = "remember what time is it"
    assert Room(device).ask(text) == [f"You said {text}."]


def test_other_skills_go_on_once_ours_has_been_killed(device):
    device.kill(SKILL_ID)
    assert Room(device).say("what time is it").hears()["utterance"] == TIME
    assert Room(device).say("remember my shoes").hears()["utterance"] == SHRUG
