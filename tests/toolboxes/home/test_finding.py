"""Which devices the words come to, where sentences.txt cannot set the scene."""

import pytest

from ovos_skill_agent.settings.toolboxes import HOME
from support.homes import thing

pytestmark = [pytest.mark.alpha, pytest.mark.slow]

FLAT = [
    thing("climate.hall", "Nest", "Hall"),
    thing("sensor.shelf", "Shelf", "Hall", "temperature", state="23", unit="°C"),
    thing("light.office", "Pendant", "Office"),
    thing("light.study", "Globe", "Study"),
]


def test_the_sensor_that_the_owner_chose_tells_how_warm_a_room_is(move_in):
    resident = move_in(home=FLAT)
    assert "18.5" in resident.say("how warm is the hall").said
    resident.server.do("use", "areas", "choose_thermometer", "Hall", "sensor.shelf")
    resident.catch_up()
    assert resident.say("how warm is the hall").said == "The shelf reads 23 degrees."


def test_a_word_with_two_translations_in_the_home_means_neither(move_in):
    resident = move_in(home=FLAT)
    assert resident.say("mach das Licht im Büro an", lang="de-DE").changed == {}
    assert list(resident.say("turn on the study light").changed) == ["light.study"]


def test_a_claim_tells_when_it_finds_nothing(move_in):
    agent = move_in(home=FLAT).agent
    assert agent.route("turn on the attic light").claims[HOME].finds_nothing
    assert not agent.route("turn on the office light").claims[HOME].finds_nothing
