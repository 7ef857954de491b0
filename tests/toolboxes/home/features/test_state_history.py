import re

import pytest

DAY = 24 * 60


@pytest.fixture(scope="module", autouse=True)
def past(server):
    """With a restart in the midst of each, which shows as a gap."""
    opened = [[3 * DAY, "off"], [200, "on"], [195, "off"], [100, "on"], [98, "off"]]
    opened += [[50, "unavailable"], [49, "off"]]
    for entity_id, name, attributes, states in [
        ("binary_sensor.shed", "Shed Door", {"device_class": "door"}, opened),
        ("switch.oven", "Oven", {}, [[900, "off"], [180, "on"], [20, "unavailable"], [19, "on"]]),
        ("switch.pump", "Pump", {}, [[9 * DAY, "off"], [5 * DAY, "on"], [4 * DAY, "off"]]),
        ("switch.idle", "Sauna", {}, [[5 * DAY, "off"]]),
        ("switch.unrecorded", "Boiler Plug", {}, [[30, "on"]]),
    ]:
        server.part("live_through", entity_id, name, attributes, states)


def test_the_recorder_tells_when_and_how_long_whatever_restarts_came_between(settle):
    me = settle()
    for said, answer in {
        "when was the shed door last opened": r"last open \w+ at .*, for 2 minutes\. .*closed",
        "how long has the oven been on": r"The oven has been on for 3 hours",
        "how long has the shed door been closed": r"closed for 1 hour and (3[89]|4\d) minutes",
        "when was the pump last on": r"last on on \w+day, .* for 24 hours",
        "when was the sauna last on": r"has not been on since .* can't see further back",
        "when was the cellar light last on": r"I can't find the cellar light",
    }.items():
        turn = me.say(said)
        assert re.search(answer, turn.said), (said, turn.said)
        assert turn.service_calls == 0


def test_a_loose_question_about_the_past_needs_no_model_if_it_names_the_device(settle):
    me = settle()
    turn = me.say("when did the burglar last rattle the shed")
    assert [name for name, _ in turn.calls] == ["home_history"]
    assert "shed door has been closed for 1 hour" in turn.said
    assert not me.brain.menus and not me.brain.requests


def test_the_times_in_a_period_are_counted(settle):
    result = settle().agent.call(
        "home_history", {"target": "shed door", "state": "open", "day": "for 2 days"}
    )
    assert "was open 2 times, for 7 minutes in all" in result.spoken


def test_without_records_it_says_how_little_it_knows(settle):
    said = settle().say("how long has the boiler plug been on").said
    assert "has been on at least since" in said and "a restart resets" in said


def test_a_question_about_the_future_or_the_world_is_none_of_history(settle):
    me = settle()
    for said in (
        "when was the Brandenburg Gate opened",
        "tell me when the shed door is opened",
        "how long until the washing machine is done",
        "how long should the oven be on",
    ):
        assert "home_history" not in [name for name, _ in me.say(said).calls], said


def test_tell_me_when_it_was_is_no_plan(settle):
    me = settle(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    assert "was last open" in me.say("tell me when the shed door was last opened").said
