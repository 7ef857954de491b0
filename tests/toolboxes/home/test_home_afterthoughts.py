"""Ends that are open or overtaken, and words that change the terms of an earlier request."""

import pytest

from ovos_skill_agent.understanding.requests import first_request
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import read
from support.homes import thing
from support.real import eventually
from support.watched_homes import Household, watched

HOME = [*watched(), thing("light.desk", "Desk Lamp"), thing("cover.blind", "Blind", None, "blind")]
NOTHING = "I have nothing planned."

DIALOGUES = """
turn on the fan for a bit | ten minutes | In 10 minutes: Turn off the fan.
turn on the fan for a few minutes | five | In 5 minutes: Turn off the fan.
turn on the fan for the night | until I get home | When Nora gets home: Turn off the fan.
turn on the fan | just for twenty minutes | five more minutes | In 25 minutes: Turn off the fan.
turn on the fan for ten minutes | keep the fan on | I have nothing planned.
turn on the fan at ten | for an hour | Today at 10 PM: Turn on the fan, for 1 hour.
at ten close the garage | only if Nora is home | Today at 10 PM, if Nora is at home: Close the garage door.
when the back door opens turn on the fan | make that whenever | only after ten | Whenever the back door opens, between 10 PM and 6 AM: Turn on the fan.
when the back door opens turn on the fan | no, when the window opens | When the window opens: Turn on the fan.
when the back door opens turn on the fan | no, when the window opens | undo | When the back door opens: Turn on the fan.
when the fan turns on, turn on the desk lamp | when the desk lamp turns on, turn on the fan | When the fan turns on: Turn on the desk lamp. When the desk lamp turns on: Turn on the fan.
if the window is open turn on the fan | then wait for it | When the window opens: Turn on the fan.
every day at 7 am turn on the fan | not on Fridays | half an hour later | Every day but Friday at 7:30 AM: Turn on the fan.
every day at 7 am turn on the fan | pause that for two days | Every day at 7 AM, but not tomorrow: Turn on the fan.
every day at 7 am turn on the fan | skip tomorrow | actually don't skip it | Every day at 7 AM: Turn on the fan.
every day at 7 am turn on the fan | close the garage | not tomorrow | Every day at 7 AM: Turn on the fan.
every day at 7 am turn on the fan | stop doing that | I have nothing planned.
turn on the fan at seven | close the garage | move the fan plan to eight | Today at 8 PM: Turn on the fan.
turn off the heater when the window opens and turn it on when it closes | When the window opens: Turn off the heater. When the window closes: Turn on the heater.
if I'm not home by ten turn on the fan | Today at 10 PM, if Nora is away: Turn on the fan.
turn on the fan when I get home until eleven | When Nora gets home: Turn on the fan, until 11 PM.
turn on the fan at 8 am on weekdays and at 10 am on Sundays | Every weekday at 8 AM: Turn on the fan. Every Sunday at 10 AM: Turn on the fan.
turn on the fan at 7 pm until 9 pm every day | Every day at 7 PM: Turn on the fan, until 9 PM.
warn me if it is above 25 in the bedroom | When the temperature in the bedroom goes above 25 degrees: Tell you.
"""  # noqa: E501

IN_EACH_LANGUAGE = {
    "de-DE": "mach den Ventilator eine Weile an | zehn Minuten | noch fünf Minuten | lass ihn an",
    "es-ES": "enciende el ventilador un rato | diez minutos | cinco minutos más | déjalo encendido",
    "fr-FR": "allume le ventilateur pour la nuit | dix minutes | encore cinq minutes"
    " | laisse-le allumé",
    "nl-NL": "zet de ventilator een tijdje aan | tien minuten | nog vijf minuten | laat hem aan",
    "pt-PT": "liga a ventoinha por um bocado | dez minutos | mais cinco minutos | deixa-a ligada",
}


@pytest.fixture
def home(move_in, tmp_path):
    return Household(move_in, tmp_path, HOME)


def test_each_dialogue_leaves_the_plans_that_were_meant(home):
    for *said, planned in (line.split(" | ") for line in DIALOGUES.strip().splitlines()):
        home.store.cancel(home.store.plans())
        home.resident.arrange({})
        for words in said:
            assert not home.say(words).questions, words
        assert home.listed() == planned, said


def test_an_open_end_is_asked_for_or_said_to_stay(home):
    turn = home.say("turn on the fan for a while")
    assert turn.said == "And for how long?" and not turn.service_calls
    assert home.say("just leave it on").changed["fan.bedroom"] == {"state": "on"}
    turn = home.say("turn off the fan for a moment")
    assert turn.said == "Turned off the fan. It stays that way until you change it."
    assert home.say("undo").changed["fan.bedroom"] == {"state": "on"}
    assert home.say("close the garage for the night").changed["cover.garage"]["state"] == "closed"
    assert home.listed() == NOTHING


def test_an_act_is_done_anyway_if_that_is_wanted(home):
    assert not home.say("turn on the fan if the window is open").service_calls
    assert home.say("do it anyway").changed["fan.bedroom"] == {"state": "on"}


def by_hand(home, name, **changes):
    home.server.do("use", "happenings", "change", name, changes)
    home.resident.catch_up()


def let_it_end(home):
    home.wait(minutes=10, seconds=1)
    eventually(lambda: not home.store.plans() and not home.store.reports())
    return home.server.do("report")["changed"]


def test_an_end_leaves_alone_what_was_changed_since(home):
    for words in ("set the heater to 24", "turn on all lights", "set the blind to 50 percent"):
        home.say(f"{words} for ten minutes")
    home.say("turn on the fan for ten minutes")
    by_hand(home, "climate.hall", temperature=22)
    by_hand(home, "light.hall", brightness=30)
    by_hand(home, "cover.blind", current_position=80)
    home.happen("fan.bedroom", "off", "on")
    assert let_it_end(home) == {
        "climate.hall": {"temperature": 22},
        "light.hall": {"state": "on", "brightness": 30},
        "cover.blind": {"state": "open", "current_position": 80},
        "fan.bedroom": {"state": "on"},
    }


def test_what_a_device_does_by_itself_is_no_choice(home):
    home.say("set the heater to 24 for ten minutes")
    home.say("turn on the fan for ten minutes")
    by_hand(home, "climate.hall", current_temperature=21)
    home.happen("fan.bedroom", "unavailable", "on")
    assert let_it_end(home) == {"climate.hall": {"current_temperature": 21}}


def test_a_change_while_no_agent_ran_is_left_alone_too(home):
    home.say("set the heater to 24 for ten minutes")
    home.restart({"climate.hall": {"temperature": 22}}, minutes=1)
    assert let_it_end(home) == {"climate.hall": {"temperature": 22}}


def test_a_second_end_goes_back_to_the_newer_choice(home):
    home.say("set the heater to 24 for an hour")
    by_hand(home, "climate.hall", temperature=22)
    home.say("set the heater to 26 for ten minutes")
    assert let_it_end(home) == {"climate.hall": {"temperature": 22}}


@pytest.mark.parametrize("lang", IN_EACH_LANGUAGE)
def test_an_end_is_asked_for_moved_and_dropped_in_each_language(move_in, tmp_path, lang):
    home = Household(move_in, tmp_path, watched(lang[:2]))
    open_ended, length, more, for_good = IN_EACH_LANGUAGE[lang].split(" | ")
    turn = home.say(open_ended, lang=lang)
    assert turn.said.endswith("?") and not turn.service_calls
    assert home.say(length, lang=lang).changed["fan.bedroom"] == {"state": "on"}
    assert "15" in home.say(more, lang=lang).said
    assert home.say(for_good, lang=lang).changed["fan.bedroom"] and not home.store.plans()


def test_two_times_may_stand_between_the_verb_and_its_object():
    first = first_request(read("mach um 7 Uhr und um 9 Uhr den Ventilator an", "de-DE"))
    second = first_request(first.rest)
    assert first.part.text == second.part.text == "mach den Ventilator an"
    assert [read_when(one.when, "en").clock.hour for one in (first, second)] == [7, 9]
