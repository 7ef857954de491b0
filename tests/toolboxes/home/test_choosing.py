"""A small model's pick, scripted, on a server with no grammar and no embedder beside it."""

import pytest

from support.homes import flat
from support.scripted import says

KITCHEN = {"light.kitchen", "light.counter"}


@pytest.fixture
def picks(move_in):
    def start(*picked, room="Kitchen", **settings):
        resident = move_in(rooms={"default": room}, **settings)
        resident.brain.picks += picked
        return resident

    return start


def shown(resident):
    return resident.brain.menus[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("text", "pick", "changed"),
    [
        ("please get those blasted lights to go away", "turn off lights", {"light.kitchen"}),
        ("please banish the lights over in the hall", "turn off lights", {"light.hall"}),
        ("please have the study lights snuffed", "Turn off lights.", {"light.desk2"}),
        ("please banish all lights except the hall", "turn off lights",
         {"light.kitchen", "light.living", "light.desk2"}),
        ("please wind the living room blinds shut somehow", "close blinds", {"cover.living"}),
    ],
)  # fmt: skip
def test_code_finds_the_target_of_a_pick(picks, text, pick, changed):
    resident = picks(pick)
    assert set(resident.say(text).changed) == changed
    assert shown(resident) == text and not resident.brain.requests


def test_a_sure_pick_for_a_plain_order_needs_no_yes_and_can_be_undone(picks):
    resident = picks("turn off lights")
    turn = resident.say("please snuff the lights", yes=False)
    assert set(turn.changed) == {"light.kitchen"} and not turn.questions
    assert not resident.say("undo that").changed


@pytest.mark.parametrize(
    ("text", "percent"),
    [
        ("please soften the hall light to roughly 35 percent", 35),
        ("please soften the hall light by 10 percent", 40),
        ("please soften the hall light from 50 percent to 20 percent", 20),
        ("please soften the hall light a little", 40),
        ("please soften the hall light", 30),
    ],
)
def test_code_reads_the_amount(picks, text, percent):
    assert picks("dim lights").say(text).said == f"Set the hall light to {percent} percent."


def test_more_light_in_a_dark_room_turns_it_on(picks):
    turn = picks("brighten lights", room="Bedroom").say("the light is so feeble")
    assert turn.calls[0][1]["action"] == "turn_on"
    assert set(turn.changed) == {"light.left", "light.right", "light.fan"}


@pytest.mark.parametrize(
    ("text", "pick"),
    [
        ("those lights are hideous", "turn off lights"),
        ("Lights, camera, action!", "turn on lights"),
        ("please snuff the greenhouse lights", "turn off lights"),
        ("please snuff 2 of the lights", "turn off lights"),
        ("please get away from my kettle", "turn on kettle"),
        ("please watch the lamp", "start vacuum"),
        ("please sort out the front door", "unlock door"),
    ],
)
def test_a_remark_or_a_guess_changes_nothing_without_a_yes(picks, text, pick):
    resident = picks(pick)
    assert resident.say(text, yes=False).service_calls == 0 and resident.brain.menus


@pytest.mark.parametrize("text", ["were those lights a bargain", "don't snuff the lights"])
def test_a_question_or_a_negation_never_acts(picks, text):
    turn = picks("turn off lights").say(text)
    assert turn.service_calls == 0 and not turn.questions


@pytest.mark.parametrize(
    "reply", ["turn on lights", "unlock door", "I would turn off lights", 'home("turn_off")', ""]
)
def test_a_reply_that_was_not_admitted_is_no_pick(picks, reply):
    turn = picks(reply).say("please get those blasted lights to go off")
    assert turn.service_calls == 0 and not turn.questions


def test_an_order_to_dim_admits_no_turning_off(picks):
    assert not picks("turn off lights").say("dim those dazzling lights for my poor eyes").calls


def test_a_device_that_only_its_name_tells_is_shown_beside_the_request(picks):
    resident = picks("turn on kettle")
    assert set(resident.say("I fancy having that kettle bubbling").changed) == {"switch.kettle"}
    assert shown(resident).endswith("(+ kettle)")


def test_each_request_of_an_utterance_is_served(picks):
    turn = picks("turn off lights").say("please snuff the lights and lock the front door")
    assert set(turn.changed) == {"light.kitchen", "lock.front"}


def test_an_item_is_the_speakers_own_words(picks):
    resident = picks("buy brown rice", "buy caviar", "cross off eggs")
    turn = resident.say("our shopping list lacks brown rice")
    assert turn.questions == ["Add brown rice to the shopping list?"] and turn.changed
    assert not resident.say("our shopping list lacks fish").calls
    assert resident.say("please spare the shopping list those eggs").said.startswith("Removed eggs")


def test_every_room_and_language_is_given_the_same_prompt(move_in):
    resident = move_in(home=flat("de"), rooms={"default": "Küche", "sofa": "Wohnzimmer"})
    resident.brain.picks += ["turn off lights"] * 2
    assert set(resident.say("bitte verbanne das Licht", lang="de-DE").changed) == {"light.kitchen"}
    turn = resident.say("please banish the lights", session="sofa", remote=True)
    assert set(turn.changed) == {"light.kitchen", "light.living"}
    first, second = (one["messages"][:-1] for one in resident.brain.menus)
    assert first == second


def test_a_capable_model_gets_no_menu(picks):
    resident = picks("turn off lights", model_size="capable")
    resident.brain.script.append(says("As you like."))
    assert resident.say("please snuff the lights").said == "As you like."
    assert not resident.brain.menus


def test_a_question_is_answered_from_the_states_that_bear_on_it(picks):
    resident = picks("1 yes")
    turn = resident.say("is the bedroom humidity bearable")
    assert turn.said == "Yes, the bedroom humidity reads 55 percent."
    assert shown(resident).splitlines() == [
        "1 The bedroom humidity reads 55 percent.",
        "Is the bedroom humidity bearable?",
    ]


@pytest.mark.parametrize("reply", ["Yes, it is at 48 percent.", "2 yes", "none"])
def test_a_reply_that_picks_no_fact_is_never_spoken(picks, reply):
    turn = picks(reply).say("is the bedroom humidity bearable")
    assert not turn.calls and turn.said == "None"  # the script's answer to any other request


def test_a_list_is_counted_if_that_is_asked(picks):
    said = picks().say("how many bits does our shopping list hold").said
    assert said == "On the shopping list: oat milk and Eggs. That makes 2."


def test_a_wish_for_none_is_not_taken_for_a_complaint_while_they_are_on(picks):
    turn = picks("turn on lights").say("no lights in the hall")
    assert turn.questions == ["Turn off the hall light?"]
    assert (
        picks("turn on lights").say("no lights in the bedroom").calls[0][1]["action"] == "turn_on"
    )


def test_a_device_that_is_named_in_full_admits_no_other(picks):
    assert not picks("stop vacuum").say("please, enough of that sprinkler").calls


def test_a_question_about_a_list_gets_the_items_that_it_asks_for(picks):
    resident = picks()
    assert resident.say("are eggs among our shopping needs").said == "On the shopping list: Eggs."
    assert resident.conversation.holds_outside_text and not resident.brain.menus


def test_a_room_that_the_home_lacks_is_not_left_out_for_its_only_vacuum(picks):
    resident = picks("start vacuum", "start vacuum")
    assert not resident.say("please have the vacuum tackle the boot room").changed
    assert set(resident.say("please have the vacuum tackle the mess").changed) == {"vacuum.robot"}


def test_one_of_several_is_asked_for_and_not_guessed(picks):
    turn = picks("turn off lights").say("please snuff the wobbly light")
    assert turn.said.startswith("Which one") and not turn.changed


def test_a_homes_only_thermostat_is_offered_for_any_room(picks):
    turn = picks("heat room").say("the heating feels feeble in here")
    assert turn.questions == ["Set the thermostat to 21 degrees?"]


def test_what_code_has_read_in_vain_is_put_to_the_model_before_it_is_refused(picks):
    resident = picks("turn on kettle", "turn on kettle")
    turn = resident.say("warm up the kettle")
    assert turn.questions == ["Turn on the kettle?"] and set(turn.changed) == {"switch.kettle"}
    assert resident.say("turn on the attic light").said.startswith("I can't find")
    assert len(resident.brain.menus) == 1
