"""What the home takes ahead of the skills for music, volume, alarms and weather."""

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.claims import Sure

pytestmark = pytest.mark.slow


def level(resident, text, conversation=None, **asker):
    def sure(hurried):
        return resident.agent.route(text, conversation, Asker(**asker), hurried).sure

    return (
        "first" if sure(True) is Sure.MUST else "later" if sure(False) >= Sure.SHOULD else "never"
    )


@pytest.fixture
def resident(move_in):
    resident = move_in(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    resident.say("turn on the sofa lamp")
    return resident


def test_what_can_only_be_for_the_home_is_claimed_first(resident):
    texts = [
        "turn off the kitchen lights",
        "in ten minutes turn off the lamp",
        "lock the front door at 10 pm",
        "set the thermostat to 21 degrees",
        "add rice to the shopping list",
        "what is on the shopping list",
        "is the front door locked",
        "what's the temperature in the study",
        "pause the Sonos",
        "turn off the attic light",
    ]
    assert [text for text in texts if level(resident, text) != "first"] == []
    assert level(resident, "don't turn on the hall light") == "later"


def test_other_skills_come_first_for_what_may_be_theirs(resident):
    texts = [
        *("pause", "next song", "stop the music", "turn up the volume", "turn it down", "mute"),
        *("play movie night", "play some music in the kitchen", "play light my fire"),
        *("what's the temperature", "what's the temperature outside", "is it cold outside"),
        *("what's the temperature in Paris", "what's the humidity", "turn off the alarm"),
        *("set a kitchen timer for 10 minutes", "remind me in ten minutes to turn off the lamp"),
    ]
    assert [text for text in texts if level(resident, text) == "first"] == []
    assert level(resident, "who invented the light bulb") == "never"


def test_it_means_the_last_device_only_in_the_next_turn(resident):
    for text in ("turn it off", "undo that", "no, the other one"):
        assert level(resident, text, resident.conversation) == "first"
    assert level(resident, "turn it off") != "first"


def test_a_session_that_may_not_use_the_home_claims_nothing(resident):
    assert level(resident, "turn off the hall light", session="street", remote=True) == "never"
