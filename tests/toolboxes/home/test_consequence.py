"""What an act may bring about decides whether it runs at once, whatever the device's domain."""

import pytest

from support.homes import thing

pytestmark = [pytest.mark.alpha, pytest.mark.slow]


def holding(*members):
    return {"attributes": {"entity_id": list(members)}}


HOME = [
    thing("light.cot", "Cot Lamp", "Nursery", state="on"),
    thing("light.stairs", "Stairs Light", "Landing", state="on"),
    thing("light.loft", "Loft Lamp", "Loft"),
    thing(
        "light.top", "Top Group", state="on", **holding("light.cot", "light.stairs", "light.loft")
    ),
    thing("light.utility", "Utility Light", "Utility", state="on"),
    thing("switch.two", "Fan Two"),
    thing("switch.chest", "Chest", "Utility", state="on"),
    thing("switch.kiln", "Kiln", "Workshop"),
    thing("switch.opener", "Barn Opener"),
    thing("switch.summer", "Haustüröffner"),
    thing("switch.garage", "Garage"),
    thing("switch.hidden", "Side Gate", exposed=False),
    thing("switch.strip", "Garage Door Light"),
    thing("switch.relay", "Garage Relay"),
    thing("switch.cooler", "Garage Cooler"),
    thing("light.relay", "Drive Opener"),
    thing("scene.arrive", "Arrival", **holding("light.loft", "switch.hidden")),
    thing("scene.fire", "Firing", **holding("light.loft", "switch.kiln")),
    thing("scene.cosy", "Cosy", **holding("light.loft", "switch.strip")),
]


@pytest.mark.parametrize(
    ("lang", "text", "needs_yes"),
    [
        ("en", "turn on the barn opener", True),
        ("en", "turn on the garage switch", True),
        ("de", "schalte den Haustüröffner ein", True),
        ("en", "turn on the garage relay", True),
        ("en", "turn on the garage cooler", False),
        ("en", "turn on the drive opener", True),
        ("en", "activate arrival", True),
        ("en", "activate firing", True),
        ("en", "activate cosy", False),
        ("en", "turn on the garage door light", False),
        ("en", "turn on the kiln", False),
        ("en", "turn on fan two", False),
        ("en", "turn on the switches in the workshop", True),
    ],
)
def test_what_lets_in_or_was_not_named_needs_a_yes(move_in, lang, text, needs_yes):
    turn = move_in(home=HOME).say(text, yes=False, lang=lang)
    assert (bool(turn.questions), bool(turn.changed)) == (needs_yes, not needs_yes), turn


def test_everything_leaves_a_switch_of_unknown_load_out_and_says_so(move_in):
    resident = move_in(home=HOME)
    turn = resident.say("turn off everything in the utility")
    assert list(turn.changed) == ["light.utility"] and "I left out the chest" in turn.said
    turn = resident.say("turn on everything in the workshop")
    assert "switch.kiln" not in turn.changed and turn.said.startswith("I left out the kiln")


def test_a_group_stands_for_its_members(move_in):
    resident = move_in(home=HOME)
    assert resident.say("how many lights are on").said.startswith("3 are on")
    turn = resident.say("turn off all the lights except the nursery")
    assert set(turn.changed) == {"light.stairs", "light.utility"}
    assert resident.say("undo that").changed == {}
    assert set(resident.say("turn off the top group except the cot lamp").changed) == {
        "light.stairs"
    }
    resident.arrange({})
    assert set(resident.say("turn off all lights but the top group").changed) == {"light.utility"}


@pytest.mark.parametrize("name", ["Fan Heater", "Heat Lamp", "Heizlüfter"])
def test_everything_leaves_out_a_fan_or_a_lamp_that_heats(move_in, name):
    home = [thing("switch.blower", name, "Den"), thing("light.den", "Globe", "Den")]
    turn = move_in(home=home).say("switch on everything in the den")
    assert (
        turn.changed == {"light.den": {"state": "on"}}
        and f"I left out the {name.lower()}" in turn.said
    )


def test_many_lights_go_in_few_calls_and_a_failure_is_still_named(move_in, monkeypatch):
    resident = move_in(home=[thing(f"light.n{one}", f"Bulb {one}") for one in range(250)])
    resident.arrange({"light.n7": {"fault": "error"}})
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.kinds.lights.Light.seconds", 0)
    turn = resident.say("turn on all the lights")
    assert turn.service_calls == 3
    assert sum(one == {"state": "on"} for one in turn.changed.values()) == 249
    assert turn.said == "Turned on 249 lights. Home Assistant reported an error for the bulb 7."


def test_plugs_that_were_just_listed_count_as_named(move_in):
    resident = move_in(home=[*HOME, thing("switch.all_pumps", "Pumps", state="on")])
    assert "chest" in resident.say("which switches are on").said
    turn = resident.say("turn them all off")
    assert set(turn.changed) == {"switch.chest", "switch.all_pumps"} and not turn.questions
