"""Acts that depend on the home, wait for it, or end, from words to Home Assistant."""

from contextlib import closing

import pytest

from ovos_skill_agent.agent.tools import Asker
from support.home_assistant import Line
from support.homes import thing
from support.planner import speak_in
from support.real import eventually
from support.scripted import calls, says
from support.watched_homes import Household, watched

NOTHING = "I have nothing planned."
DOOR, WASHER, NORA = "binary_sensor.back", "sensor.washer", "person.nora"
LARGER = [
    *watched(),
    thing("person.tom", "Tom", state="home"),
    thing("binary_sensor.side", "Side Door", None, "door"),
    thing("binary_sensor.pane", "Kitchen Window", "Kitchen", "window", state="on"),
    thing("sensor.dishes", "Dishwasher Power", "Kitchen", "power", state="900", unit="W"),
    thing("sensor.phone", "Phone Battery", None, "battery", state="55", unit="%"),
    thing("light.open", "Open Plan Lamp"),
    thing("lock.back", "Back Door", state="unlocked"),
    thing("weather.home", "Forecast", state="sunny"),
    thing("script.bed", "Bedtime"),
    thing("todo.shopping", "Shopping List"),
]


@pytest.fixture
def live_in(move_in, tmp_path):
    return lambda home=None, **settings: Household(move_in, tmp_path, home or watched(), **settings)


@pytest.fixture
def home(live_in):
    return live_in()


SENTENCES = {
    "en-US": "if the garage is open, close it | turn the fan on if it's above 25 in the bedroom"
    " | tell me when the washing machine is done | when I get home, turn on the hall light"
    " | whenever the back door opens after ten, tell me | turn on the fan for ten minutes",
    "de-DE": "ist das Garagentor offen, mach es zu"
    " | mach den Ventilator an, wenn es im Schlafzimmer über 25 Grad ist"
    " | sag mir Bescheid, wenn die Waschmaschine fertig ist"
    " | wenn ich nach Hause komme, schalte das Flurlicht ein"
    " | immer wenn die Hintertür nach zehn aufgeht benachrichtige mich"
    " | mach den Ventilator zehn Minuten lang an",
    "es-ES": "si el garaje está abierto ciérralo"
    " | enciende el ventilador si hay más de 25 grados en el dormitorio"
    " | avísame cuando termine la lavadora | cuando llegue a casa, enciende la luz del pasillo"
    " | cada vez que se abra la puerta trasera después de las diez, avísame"
    " | enciende el ventilador durante diez minutos",
    "fr-FR": "si le garage est ouvert ferme-le"
    " | allume le ventilateur s'il fait plus de 25 degrés dans la chambre"
    " | dis-moi quand le lave-linge a fini | quand je rentre, allume la lumière du couloir"
    " | chaque fois que la porte de derrière s'ouvre après dix heures, préviens-moi"
    " | allume le ventilateur pendant dix minutes",
    "nl-NL": "als de garagedeur open staat doe hem dan dicht"
    " | zet de ventilator aan als het warmer is dan 25 graden in de slaapkamer"
    " | laat me weten wanneer de wasmachine klaar is | doe de ganglamp aan als ik thuiskom"
    " | elke keer als de achterdeur na tien uur opengaat waarschuw me"
    " | zet de ventilator tien minuten aan",
    "pt-PT": "se o portão da garagem estiver aberto, fecha-o"
    " | liga a ventoinha se estiver acima de 25 graus no quarto"
    " | avisa-me quando a máquina de lavar acabar | quando eu chegar a casa, liga a luz do corredor"
    " | sempre que a porta das traseiras abrir depois das dez avisa-me"
    " | liga a ventoinha por dez minutos",
}


@pytest.mark.parametrize("lang", SENTENCES)
def test_each_kind_works_in_each_language(live_in, lang):
    home = live_in(watched(lang[:2]))
    garage, warm, washer, arrival, door, fan = SENTENCES[lang].split(" | ")
    assert home.say(garage, lang=lang).changed["cover.garage"]["state"] == "closed"
    assert home.say(garage, lang=lang).service_calls == 1
    assert "22" in home.say(warm, lang=lang).said and not home.changed("fan.bedroom")
    home.happen("sensor.bedroom", "25.5")
    assert home.say(warm, lang=lang).changed["fan.bedroom"] == {"state": "on"}
    home.happen("fan.bedroom", "off")
    for words in (washer, arrival, door):
        assert home.say(words, lang=lang).service_calls == 2
    assert home.say(fan, lang=lang).changed["fan.bedroom"] == {"state": "on"}
    home.wait(minutes=10, seconds=1)
    eventually(lambda: not home.changed("fan.bedroom"))

    home.happen(DOOR, "on", "off")
    home.happen(NORA, "home")
    eventually(lambda: home.changed("light.hall"))
    home.happen(WASHER, "spinning", "finished")
    assert watched(lang[:2])[4]["name"].lower() in home.told()[0].lower()
    home.wait(hours=7)
    home.happen(DOOR, "on", "off")
    assert watched(lang[:2])[3]["name"].lower() in home.told(2)[1].lower()
    assert len(home.agent.call("list_plans", {}).result["plans"]) == 1


READ_BACK = """
let me know if a window opens | When the kitchen window or the window opens: Tell you.
tell me when the dishwasher is done | When the dishwasher power is done: Tell you.
alert me when the phone battery drops below 20 percent | When the phone battery goes below 20 percent: Tell you.
when everyone leaves turn off the heater | When everyone leaves: Turn off the heater.
when the open plan lamp turns on, close the garage | When the open plan lamp turns on: Close the garage door.
close the garage if it rains | When it starts to rain: Close the garage door.
when Nora gets home, if the garage is open, close it | When Nora gets home, if the garage door is open: Close the garage door.
on weekdays when Nora gets home turn on the fan | Whenever Nora gets home, every weekday: Turn on the fan.
when the side door opens between 9 and 5 tell me | When the side door opens, between 9 AM and 5 PM: Tell you.
turn on the fan five minutes after Tom leaves | When Tom leaves, 5 minutes later: Turn on the fan.
remind me to call Sam when Nora gets home | When Nora gets home: Remind you, "call Sam".
at ten, if the garage is open, close it | Today at 10 PM, if the garage door is open: Close the garage door.
turn on the fan from 7 to 9 | Today at 7 PM: Turn on the fan, until 9 PM.
let me know if the side door stays open for more than five minutes | When the side door is open, for 5 minutes: Tell you.
if the garage is still open in ten minutes close it | In 10 minutes, if the garage door is open: Close the garage door.
turn on the fan in the rain | When it starts to rain: Turn on the fan.
the side door opens, turn on the fan | When the side door opens: Turn on the fan.
"""  # noqa: E501


def test_what_was_understood_is_read_back(live_in):
    home = live_in(LARGER)
    for words, planned in (line.split(" | ") for line in READ_BACK.strip().splitlines()):
        assert home.say(words).service_calls == 0, words
        assert home.listed() == planned
        assert home.say("never mind").said == f"Cancelled. {planned}"


CHECKED_NOW = """
turn on the fan if any window is open | fan.bedroom
turn on the fan if no window is open | The kitchen window is open. So I haven't done that.
turn on the fan unless the side door is open | fan.bedroom
turn on the fan if nobody is home | Tom is at home. So I haven't done that.
turn on the fan if Tom is home and the side door isn't open | fan.bedroom
turn on the fan if Nora is home or it is below 70 fahrenheit in the bedroom | So I haven't done that.
turn on the fan when it is above 20 in the bedroom | fan.bedroom
turn on the fan above 25 degrees in the bedroom | reads 22 degrees. So I haven't done that.
if the back door is closed, lock it | lock.back
close the garage if it's open | cover.garage
is the garage closed? then turn on the fan | The garage door is open. So I haven't done that.
set the heater to 22 if it is above 23 | reads 18.5 degrees. So I haven't done that.
turn on the fan if it's after ten | so I've done nothing.
turn on the fan if the cellar door is open | I can't find the cellar door in your home. So I haven't done that.
turn on the fan if the garage is open and the cat is asleep | so I haven't done it.
turn on the fan even if the garage is open | so I haven't done it.
turn on the fan while the garage is open | so I haven't done it.
turn on the fan at the sound of the bell | so I haven't done it.
activate bedtime for ten minutes | I can't do it for a while only.
add dog food for two weeks to my shopping list | todo.shopping
"""  # noqa: E501


def test_an_act_for_now_is_done_or_says_why_not(live_in):
    home = live_in(LARGER)
    for words, expected in (line.split(" | ") for line in CHECKED_NOW.strip().splitlines()):
        home.resident.arrange({})
        turn = home.say(words)
        if " " in expected:
            assert turn.said.endswith(expected) and not turn.service_calls, words
        else:
            assert list(turn.changed) == [expected], words
        assert home.listed() == NOTHING, words


def test_a_condition_is_looked_at_once_and_governs_only_its_own_acts(home):
    turn = home.say("if the garage is open close it and turn on the fan")
    assert set(turn.changed) == {"cover.garage", "fan.bedroom"}
    turn = home.say("turn on the hall light and if the window is open turn off the heater")
    assert set(turn.changed) == {"cover.garage", "fan.bedroom", "light.hall"}


@pytest.mark.parametrize(
    "words",
    [
        "tell me when the back door was opened",
        "tell me when the shop opens",
        "tell me when the sun sets",
        "tell me if the window is open",
    ],
)
def test_a_question_makes_no_plan(home, words):
    said = home.say(words).said
    assert "done nothing" not in said and "done that" not in said and home.listed() == NOTHING


def test_a_look_and_a_notice_wait_too(home):
    home.say("when I get home tell me the temperature in the bedroom")
    home.say("when the back door opens turn on the fan and let me know")
    home.happen(NORA, "home")
    assert "22 degrees" in home.told()[0]
    home.happen(DOOR, "on")
    assert home.told(2)[1] == "The back door is open."
    eventually(lambda: home.changed("fan.bedroom"))


def test_to_stop_is_not_to_start(live_in):
    home = live_in(LARGER)
    home.happen("weather.home", "rainy")
    assert "when it is not raining" in home.say("when it stops raining turn on the fan").said


def test_an_end_is_for_its_own_act(home):
    home.say("turn the fan on for 2 hours and turn on the hall light")
    assert home.listed() == "In 2 hours: Turn off the fan."


def test_what_is_left_on_until_a_time_goes_off_then(live_in):
    home = live_in(model_size="capable", tool_calling="native")
    home.happen("fan.bedroom", "on")
    home.resident.brain.script.append(calls("home", **FAN))
    home.say("leave the fan on until seven")
    assert home.listed() == "Today at 7 PM: Turn off the fan."


def test_what_is_so_already_has_no_end(home):
    assert home.say("turn off the fan for ten minutes").said.startswith("That's how it is already")
    assert home.listed() == NOTHING


def test_a_sensor_that_does_not_tell_stops_the_act_even_after_unless(home):
    home.happen("binary_sensor.window", "unavailable")
    turn = home.say("turn on the fan unless the window is open")
    assert "I can't tell whether that is so" in turn.said and not turn.service_calls


def test_a_question_about_the_condition_is_answered(live_in):
    home = live_in(LARGER)
    assert home.say("when I get home turn on the fan").said == "Who are you: Nora or Tom?"
    assert home.say("Nora").said == "Planned, when Nora gets home: Turn on the fan."
    home.say("no, the hall light")
    assert home.say("also turn on the open plan lamp").service_calls == 0
    assert home.say("tell me when the door opens").said.startswith("Which one")
    home.say("the side door")
    assert home.listed() == (
        "When Nora gets home: Turn on the hall light. "
        "When Nora gets home: Turn on the open plan lamp. When the side door opens: Tell you."
    )


def test_a_thing_that_is_lost_and_found_has_not_changed(home):
    home.happen(DOOR, "on")
    assert home.say("whenever the back door opens tell me").said.endswith("for the next time.")
    home.happen(DOOR, "unavailable", "unknown", "on", "off", "unavailable", "off")
    home.restart({DOOR: "on"}, minutes=1)
    home.say("tell me when the washing machine is done")
    home.happen(WASHER, "unavailable", "off")
    assert home.told() == ["The washing machine is done."]
    home.happen(DOOR, "off", "on")
    assert home.told(2)[1:] == ["The back door is open."]


def test_a_standing_plan_outlasts_a_lost_link(live_in, server):
    with closing(Line(server.port)) as line:
        home = live_in(home_url=line.url)
        home.say("whenever the back door opens tell me")
        home.happen(DOOR, "on")
        assert home.told() == ["The back door is open."]
        line.cut()
        eventually(lambda: not home.resident.toolbox.mirror.version)
        home.wait(minutes=1)
        line.is_up = True
        eventually(lambda: "window is closed" in home.say("is the window open").said)
        home.say("tell me when the window opens")
        home.happen("binary_sensor.window", "on")
        assert home.told(2)[1:] == ["The window is open."]


def test_what_happened_unseen_opens_no_door(home):
    turn = home.say("when I get home unlock the front door")
    assert turn.questions == ["When Nora gets home: Unlock the front door. Shall I plan that?"]
    home.say("tell me when the washing machine is done")
    home.restart({NORA: "home", WASHER: "idle"}, minutes=5)
    eventually(lambda: len(home.store.reports()) == 2)
    assert not home.bus.spoken and not home.changed("lock.front")
    missed, done = speak_in(home.bus)
    assert missed.startswith("I missed a plan") and done.endswith("The washing machine is done.")


def test_a_flapping_sensor_makes_its_plan_rest(home):
    home.say("whenever the back door opens tell me")
    home.happen(DOOR, *["on", "off"] * 100)
    assert home.told(5) == ["The back door is open."] * 5
    eventually(lambda: "it rests until that calms down" in "".join(speak_in(home.bus)))
    home.wait(hours=2)
    home.happen(DOOR, "on")
    assert len(home.told(7)) == 7


def test_two_plans_that_set_each_other_off_come_to_rest(home):
    home.say("whenever the fan turns on, turn it off")
    home.say("whenever the fan turns off, turn it on")
    home.happen("fan.bedroom", "on")
    eventually(lambda: "it rests" in "".join(speak_in(home.bus)))
    assert home.server.do("report")["calls"] == 10


def test_of_two_agents_one_takes_an_event(live_in):
    first, second = live_in(), live_in()
    first.say("whenever the back door opens tell me")
    first.say("tell me when the window opens")
    second.wait()
    for name in (DOOR, "binary_sensor.window"):
        first.happen(name, "on")
        second.resident.catch_up()
        second.wait()
    eventually(lambda: len(first.bus.spoken + second.bus.spoken) >= 2)
    first.agent.close(), second.agent.close()
    assert len(first.bus.spoken + second.bus.spoken) == 2


def test_what_must_last_does_not_count_if_it_is_cut_short(live_in):
    home = live_in(LARGER)
    home.say("tell me when the dishwasher is done")
    home.say("notify me if the side door is open for ten minutes")
    home.happen("binary_sensor.side", "on")
    home.happen("sensor.dishes", "1")
    home.wait(minutes=2)
    home.happen("sensor.dishes", "800")
    home.wait(minutes=8)
    assert home.told() == ["The side door is open."]
    home.happen("sensor.dishes", "0.4")
    home.wait(minutes=3)
    assert home.told(2)[1:] == ["The dishwasher power is done."]


def test_a_condition_is_looked_at_when_its_time_has_come(home):
    home.say("every day at ten pm turn on the fan if the window is open")
    home.wait(hours=7)
    eventually(lambda: home.store.plans()[0].schedule.next.day == 11)
    eventually(lambda: not home.store.reports())
    assert not home.changed("fan.bedroom")
    home.happen("binary_sensor.window", "on")
    home.wait(days=1)
    eventually(lambda: home.changed("fan.bedroom"))


def test_things_are_put_back_as_they_were_even_long_after_a_restart(home):
    home.resident.arrange({"light.hall": {"state": "on"}})
    turn = home.say("set the hall light to 100 percent until seven")
    assert turn.said.endswith("I'll put it back today at 7 PM.")
    assert home.say("make that eight").said == "I'll put it back today at 8 PM."
    home.agent.close()
    home.flat.wait(hours=9)
    home.start({"light.hall": {"state": "on", "brightness": 255}})
    eventually(lambda: home.changed("light.hall") == {"state": "on"})
    assert home.listed() == NOTHING


def test_an_act_that_is_begun_again_keeps_its_first_way_back(home):
    home.say("whenever there is motion in the hall turn on the hall light for five minutes")
    for _ in range(2):
        home.happen("binary_sensor.motion", "on", "off")
        eventually(lambda: home.listed().startswith("In 5 minutes: Turn off the hall light. When"))
        eventually(lambda: not home.store.reports())
        home.wait(minutes=4)
        assert home.changed("light.hall")
    home.wait(minutes=1, seconds=1)
    eventually(lambda: not home.changed("light.hall"))


def test_an_end_may_be_a_condition_and_undo_brings_it_forward(home):
    home.say("turn on the hall light for an hour")
    assert not home.say("undo that").changed and home.listed() == NOTHING
    assert home.say("turn on the fan until the bedroom is below 20").changed
    home.happen("sensor.bedroom", "19")
    eventually(lambda: not home.changed("fan.bedroom"))


def test_an_end_that_lets_someone_in_needs_its_yes_at_the_start(home):
    home.resident.arrange({"lock.front": {"state": "unlocked"}})
    turn = home.say("lock the front door for ten minutes", yes=False)
    assert turn.questions == ["Lock the front door, for 10 minutes?"] and not turn.service_calls


def test_the_sun_is_that_of_the_home(home, request):
    request.addfinalizer(lambda: home.server.do("use", "happenings", "move", 0, 0))
    home.server.do("use", "happenings", "move", 52.52, 13.4)
    home.restart()
    home.say("turn on the hall light at sunset")
    assert home.listed() == "Today at 6 PM, at sunset: Turn on the hall light."
    assert home.say("turn on the fan from sunset to sunrise").said.endswith("until sunrise.")
    home.say("never mind")
    assert "after dark" in home.say("turn on the fan if it's dark").said
    home.wait(hours=4)
    assert home.say("turn on the fan if it's dark").changed["fan.bedroom"]


def test_a_satellite_that_has_lost_its_room_is_told_nothing_of_the_home(live_in):
    home = live_in(rooms={"den": "Hall"})
    home.say("tell me when the window opens", session="den", remote=True)
    home.resident.toolbox.listening.rooms.clear()
    home.happen("binary_sensor.window", "on")
    guest = Asker(session="den", remote=True)
    eventually(lambda: "no longer allowed" in home.agent.call("list_plans", {}, guest).spoken)
    assert (
        "can't check"
        in home.say("let me know when the back door opens", session="den", remote=True).said
    )


FAN = {"action": "turn_on", "target": "fan"}


@pytest.mark.parametrize(
    ("words", "script", "planned", "asks"),
    [
        ("when I get home turn on the fan", [calls("home", **FAN)], "When Nora gets home", False),
        (
            "when I get home turn on the fan",
            [calls("plan", when="in 5 minutes", tool="home", arguments=FAN)],
            "When Nora gets home",
            False,
        ),
        (
            "fan on once the laundry has been dealt with",
            [
                calls("home", **FAN),
                calls("plan", condition="when sensor.washer is done", tool="home", arguments=FAN),
            ],
            "When the washing machine is done",
            True,
        ),
        (
            "I want to hear of it whenever somebody uses the back door",
            [calls("plan", when="whenever the back door opens")],
            "Whenever the back door opens",
            True,
        ),
        (
            "whenever it gets stuffy run the fan a while",
            [calls("plan", condition="whenever it is foggy", tool="home", arguments=FAN)],
            NOTHING,
            False,
        ),
        ("turn on the fan if the window is open", [calls("home", **FAN)], NOTHING, False),
    ],
)
def test_a_capable_model_cannot_drop_a_condition(live_in, words, script, planned, asks):
    home = live_in(model_size="capable", tool_calling="native")
    home.resident.brain.script += script
    home.resident.brain.respond = lambda body: says("Okay.")
    turn = home.say(words)
    assert (turn.service_calls, bool(turn.questions)) == (0, asks)
    assert home.listed().startswith(planned) and not home.resident.brain.script
