"""Each kind of device, against Home Assistant's own entity classes and integrations."""

import json
import os
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.home.kinds import KINDS
from ovos_skill_agent.understanding.utterance import read
from support import untidy_home
from support.home_assistant import HomeAssistant
from support.real import eventually, require

pytestmark = [pytest.mark.alpha, pytest.mark.slow]
ON, OFF = {"state": "on"}, {"state": "off"}
ACTS = {
    "lights": [
        ("increase", "light.ceiling", "warmer", {"color_temp_kelvin": 3300}, "warmer"),
        ("set", "light.ceiling", "3000", {"color_temp_kelvin": 3000}, "to 3000 kelvin"),
        ("set", "light.ceiling", "9000", {}, "from 2200 to 6500"),
        ("set", "light.strip", "candle", {"effect": "Candle"}, "to Candle"),
        ("decrease", "light.arc", "", {}, "as off"),
        ("increase", "light.arc", "warmer", {}, "as off"),
        ("set", "light.pantry", "50%", {}, "only on and off"),
        ("set", "light.pantry", "0%", OFF, "Turned off"),
        ("set", "light.cot", "red", {}, "no colors"),
    ],
    "air": [
        ("set", "fan.purifier", "sleep mode", {"preset_mode": "Sleep"}, "to sleep"),
        ("set", "fan.purifier", "turbo", {}, "automatic or sleep"),
        ("set", "fan.purifier", "speed 5", {}, "from 1 to 3"),
        ("decrease", "fan.purifier", "", {}, "33 percent"),
        ("increase", "humidifier.cellar", "", {"humidity": 45}, "45 percent"),
        ("increase", "humidifier.cellar", "humidity", {"humidity": 65}, "65 percent"),
        ("set", "humidifier.cellar", "max", {"humidity": 30}, "30 percent"),
        ("increase", "humidifier.mist", "", {"humidity": 55}, "once you turn on the mister"),
    ],
    "openings": [
        ("set", "cover.venetian", "tilt 70", {"tilt_position": 70}, "Tilting"),
        ("close", "cover.venetian", "tilt", {"tilt_position": 0}, "Closing the slats"),
        ("set", "cover.radio", "tilt 70", {}, "no slats"),
        ("close", "cover.radio", "", {}, "Closing the bedroom shutter."),
        ("set", "cover.garage", "50%", {}, "no level"),
        ("open", "valve.lawn", "", {"state": "open"}, "Opening"),
        ("open", "switch.coffee", "", {}, "no such control"),
    ],
    "heat": [
        ("set", "climate.ecobee", "21", {"target_temp_low": 18, "target_temp_high": 24}, "21"),
        ("set", "climate.ecobee", "21 heat mode", {"target_temp_low": 21}, "21 degrees"),
        ("decrease", "climate.ecobee", "cool mode", {"target_temp_high": 24}, "24 degrees"),
        ("set", "climate.ecobee", "27 heat mode", {}, "from 7 to 25"),
        ("turn_off", "climate.ecobee", "cool mode", {"state": "heat"}, "heating"),
        ("turn_on", "climate.ecobee", "heat mode", {}, "Turned on"),
        ("set", "climate.ecobee", "eco", {"preset_mode": "eco"}, "to eco"),
        ("set", "climate.ecobee", "fan only", {"state": "fan_only"}, "to fan only"),
        ("set", "climate.trv", "22", {"temperature": 22}, "once you turn on"),
        ("set", "climate.trv", "22 heat mode", {"state": "heat", "temperature": 22}, "Turned on"),
        ("turn_off", "water_heater.tank", "", OFF, "Turned off"),
        ("increase", "water_heater.tank", "", {"temperature": 51}, "51 degrees"),
    ],
    "players and robots": [
        ("start", "media_player.tv", "", ON, "Turned on"),
        ("set", "media_player.amp", "hdmi two", {"source": "HDMI2"}, "to HDMI2"),
        ("mute", "media_player.amp", "", {"muted": True}, "Muted"),
        ("turn_off", "media_player.sonos", "", {"state": "paused"}, "Paused"),
        ("set", "remote.hub", "xbox", ON | {"activity": "Play Xbox"}, "Play Xbox"),
        ("start", "lawn_mower.robot", "", {"state": "mowing"}, "Started"),
        ("start", "vacuum.robot", "", {"state": "cleaning"}, "Started"),
    ],
    "security": [
        ("close", "lock.front", "", {"state": "locked"}, "Locked"),
        ("lock", "lock.safe", "", {}, "wants a code"),
        ("arm", "alarm_control_panel.house_alarm", "", {"state": "armed_away"}, "Arming"),
        ("arm", "alarm_control_panel.house_alarm", "night", {"state": "armed_night"}, "night mode"),
        ("arm", "alarm_control_panel.barn_panel", "", {}, "wants a code"),
        ("turn_on", "siren.shed", "", ON, "Turned on"),
    ],
    "helpers": [
        ("set", "input_number.limit", "90%", {"state": "90.0"}, "90 percent"),
        ("decrease", "input_number.limit", "", {"state": "75.0"}, "75 percent"),
        ("set", "input_number.limit", "20", {}, "from 50 to 100"),
        ("set", "input_select.house", "party", {"state": "Party"}, "to Party"),
        ("set", "input_select.house", "disco", {}, "Normal, Guests or Party"),
        ("increase", "counter.cups", "", {"state": "3"}, "to 3"),
        ("start", "timer.laundry", "", {"state": "active"}, "Started"),
        ("turn_off", "automation.dusk_patrol", "", OFF, "Turned off"),
        ("turn_on", "sensor.solar", "", {}, "but not control"),
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def server():
    python = os.environ.get("HOME_ASSISTANT_PYTHON")
    require(python, "no Home Assistant: scripts/test installs it with micromamba or python3.14")
    with closing(HomeAssistant(python)) as started:
        untidy_home.build(started)
        yield started


@pytest.fixture
def home(move_in):
    return move_in(home=untidy_home.UNTIDY)


def act(resident, action, target, value="", context=None):
    arguments = {"action": action, "target": target, "value": value}
    return resident.toolbox.tools()[0].run(arguments, context or ToolContext())


def look(resident, target, state="", lang="en"):
    arguments = {"target": target, "state": state}
    return resident.toolbox.tools()[1].run(arguments, ToolContext(Asker(lang)))["say"]


def changes(resident):
    return resident.server.do("report")["changed"]


@pytest.mark.parametrize("family", ACTS)
def test_an_act_is_done_and_can_be_put_back_or_says_why_not(home, family):
    for action, target, value, changed, reply in ACTS[family]:
        home.arrange({})
        arguments = {"action": action, "target": target, "value": value}
        back = json.loads(json.dumps(home.toolbox.way_back(arguments, ToolContext())))
        assert reply in act(home, **arguments)["say"], arguments
        assert changes(home) == ({target: changed} if changed else {}), arguments
        if changed and target not in ("media_player.amp", "remote.hub", "vacuum.robot"):
            assert act(home, **back)["done"], back
            left = changes(home).get(target, {})
            assert left in ({}, {"state": "returning"}), arguments


def test_a_stored_way_back_is_pinned_and_judged_like_any_call(home):
    locking = {"action": "lock", "target": "lock.front"}
    back = home.toolbox.way_back(locking, ToolContext())
    found = home.toolbox.tools()[0].risk.assess(back, ToolContext(Asker("de")))
    assert found.arguments == back and not found.harmless
    assert home.toolbox.way_back({"action": "turn_on", "target": "light.cot"}, ToolContext()) == {}
    pressing = {"action": "start", "target": "button.feeder"}
    assert home.toolbox.way_back(pressing, ToolContext()) is None
    for forged in ('{"lock.patio": ["unlocked", {}]}', '{"lock.front": 3}', "{", "{" * 5000):
        assert not act(home, "undo", "", forged)["done"] and not changes(home)


@pytest.mark.parametrize("text", ["turn on the mood lights", "activate cinema"])
def test_a_group_and_a_scene_are_undone_member_by_member(home, text):
    assert home.say(text).changed["light.arc"] == ON
    assert home.say("undo that").changed == {}


def test_an_old_style_group_passes_the_order_to_its_members(home):
    assert home.say("turn on the night set").changed == {"light.porch": ON, "humidifier.mist": ON}


def test_a_yes_is_asked_by_consequence_and_names_what_it_is_for(home):
    plugs = "the coffee machine and the fridge plug"
    for text, question in {
        "open the lawn sprinkler": None,
        "turn on the towel heater": None,
        "start the mower": None,
        "activate cinema": None,
        "close the garage door": None,
        "open the yard gate": "Open the yard gate?",
        "open the gas main": "Open the gas main?",
        "open the garden valves": "Open the lawn sprinkler?",
        "turn on the bathroom switch": "Turn on the towel heater?",
        "turn off the bench": f"Turn off the bench, including {plugs}?",
        "activate welcome": "Activate the welcome, including the yard gate?",
        "activate spa": "Activate the spa, including the towel heater?",
        "press the cat feeder": "Press the cat feeder?",
        "run dusk patrol": "Run the dusk patrol?",
        "run feeding time": "Run the feeding time?",
    }.items():
        home.arrange({})
        turn = home.say(text, yes=False)
        assert turn.questions == [question] * bool(question), turn
        assert bool(turn.changed) != bool(question), turn


@pytest.mark.parametrize(
    ("text", "harmless"), [("get the coffee machine going", True), ("I'd love a coffee", False)]
)
def test_a_models_call_for_a_plug_needs_its_whole_name(home, text, harmless):
    arguments = {"action": "turn_on", "target": "switch.coffee"}
    context = ToolContext(utterance=read(text, "en"))
    assert home.toolbox.tools()[0].risk.assess(arguments, context).harmless == harmless


def test_states_are_said_as_a_person_would(home):
    ends = datetime.fromisoformat("2041-03-05T12:00:00+00:00").astimezone()
    for target, lang, said in [
        ("sensor.bins", "en", "is on Tuesday, March 5, 2041."),
        ("sensor.ends", "en", f"{ends:%B} {ends.day}, 2041 at "),
        ("sensor.left", "en", "1 hour and 35 minutes"),
        ("sensor.solar", "de", "1834,3 Watt"),
        ("binary_sensor.smoke", "en", "is fine."),
        ("weather.home", "en", "It is partly cloudy, at 12 degrees."),
        ("weather.home", "nl", "Het is half bewolkt, bij 12 graden."),
        ("person.ida", "en", "Ida is at Work."),
        ("climate.ecobee", "en", "between 19 and 25 degrees"),
        ("input_select.house", "fr", "House Mode est sur Normal."),
        ("calendar.family", "en", "Nothing is coming up in the family calendar."),
    ]:
        assert said in look(home, target, lang=lang)
    assert look(home, "light.mood_lights", "on").startswith("Yes, the mood lights are on")
    assert look(home, "climate.ecobee", "on").startswith("Yes, the ecobee is on. It is set")
    assert look(home, "cover.garage", "locked").startswith("The garage door is open. I can't")
    day = date.today() + timedelta(days=60)
    entry = {"summary": "Dentist", "start_date_time": f"{day} 15:30"}
    entry |= {"end_date_time": f"{day} 16:00", "entity_id": "calendar.family"}
    home.server.do("call", "calendar.create_event", entry)
    eventually(lambda: "Dentist" in look(home, "calendar.family"))
    when = f"on {day:%A}, {day:%B} {day.day}, {day.year} at 3:30 PM"
    assert look(home, "calendar.family", "on") == f"Next in the family calendar: Dentist, {when}."


def test_a_lock_that_is_hidden_by_default_is_not_passed_over(home):
    home.arrange({"lock.safe": {"state": "locked"}, "lock.front": {"state": "locked"}})
    hint = "There is a lock that I can't see."
    assert hint in home.say("are all the doors locked").said
    assert hint in home.say("lock all the doors").said
    assert hint not in home.say("lock the front door").said
    turn = home.say("lock the patio door")
    assert "expose it to Assist" in turn.said and "lock.patio" not in turn.changed


def test_the_real_shopping_list_checks_off_the_open_item(home):
    for _ in range(2):
        assert home.say("add capers to the shopping list").said.startswith("Added")
        assert home.say("tick capers off the shopping list").said.startswith("Checked off")
    assert home.say("what is on the shopping list").said.startswith("There is nothing")


def test_a_home_in_fahrenheit(home):
    home.server.do("units", "us_customary")
    try:
        home.catch_up()
        assert "70 degrees" in act(home, "increase", "climate.trv")["say"]
        assert "77 degrees" in act(home, "set", "climate.trv", "25 degrees celsius")["say"]
        assert changes(home) == {"climate.trv": {"temperature": 25}}
    finally:
        home.server.do("units", "metric")


def test_a_plan_sees_a_door_that_turns_back(home, monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.sending._UNATTENDED_SECONDS", 0)
    mirror, waiting = home.toolbox.mirror, home.toolbox.mirror.wait_until
    seen = []
    stop = mirror.watch(lambda name, old, new: seen.append((name, old.value, new.value)))
    monkeypatch.setattr(mirror, "wait_until", lambda *_: waiting(lambda: len(seen) > 1, 60))
    home.server.do("reset", {"cover.garage": {"course": ["closing", "open"]}})
    result = act(home, "close", "cover.garage")
    stop()
    assert result["done"] is False and "went back" in result["say"]
    assert seen == [("cover.garage", "open", "closing"), ("cover.garage", "closing", "open")]


def test_what_there_is_no_need_for_now_can_still_be_planned(home):
    arguments = {"action": "decrease", "target": "light.arc"}
    assert not home.toolbox.tools()[0].risk.assess(arguments, ToolContext()).is_refusal
    said = act(home, "decrease", "light.arc, light.cot")["say"]
    assert said == "Set the cot light to 30 percent."


@pytest.mark.parametrize("lang", languages())
def test_every_deed_and_state_of_every_kind_has_its_words(lang):
    rows = table(lang, "home_replies.list")
    for kind in KINDS:
        for does in (one for some in kind.actions.values() for one in some):
            assert {f"did_{does.deed}", f"ask_{does.deed}"} <= rows.keys()
            assert {f"state_{one}" for one in does.shows_as} <= rows.keys()
        assert {f"state_{one}" for one in (*kind.leads_to, *kind.under_way)} <= rows.keys()
        assert set(kind.faults) <= rows.keys()
