"""What the status, doctor and the page's test make of a real Home Assistant."""

import pytest

from ovos_skill_agent import Settings
from ovos_skill_agent.cli.doctor.home import check_home
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.plugins.status import status_of
from ovos_skill_agent.plugins.trying import try_home

pytestmark = [pytest.mark.alpha, pytest.mark.slow]


def test_the_status_and_doctor_count_the_devices_that_a_trial_lists(move_in, server):
    agent = move_in(rooms={"default": "Kitchen"}).agent
    trial = try_home({"home_url": server.url, "home_token": server.token})
    assert not trial.problems and "Kitchen" in trial.areas
    assert any(one.area == "Kitchen" for one in trial.exposed)
    assert trial.unexposed and not {one.id for one in trial.unexposed} & {
        one.id for one in trial.exposed
    }
    (finding,) = check_home(agent)
    assert finding.text.endswith(f"{trial.version} exposes {len(trial.exposed)} entities to Assist")
    assert status_of(Settings(), agent, Health(Settings(), agent)).home == finding.text


def test_a_trial_names_a_wrong_room_and_a_refused_token(server):
    raw = {"home_url": server.url, "home_token": server.token, "rooms": {"pi": "Dungeon"}}
    (room,) = try_home(raw).problems
    assert room.key == "rooms.pi" and "Dungeon" in room.text and "Kitchen" in room.cure
    refused = try_home(raw | {"home_token": "hush-wrong"})
    assert [one.key for one in refused.problems] == ["home_token"] and not refused.version
