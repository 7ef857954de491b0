"""The installer's pipeline as it comes, with real skills and a real home."""

import os
import uuid
from contextlib import closing
from importlib.util import find_spec

import pytest

from support.home_assistant import HomeAssistant
from support.homes import COTTAGE
from support.household import Room, echo, status
from support.installer import (
    KNOWLEDGE,
    OTHER_HOME,
    PIPELINE,
    PIZZA,
    STAGE_OFF,
    STAND_INS,
    WEATHER,
    Outside,
)
from support.ovos import (
    ALERTS,
    CLOCK,
    QUICK_ENGINE,
    SKILL_ID,
    TURN_DONE,
    UNKNOWN,
    narrow_vocabulary,
    running_ovos,
)
from support.real import eventually, require
from support.scripted import ScriptedBrain, Status, says

pytestmark = pytest.mark.slow

# model2vec would download a model. Adapt's loosest level takes its place as the one that guesses.
GUESSER = {"ovos-m2v-pipeline-high": "ovos-adapt-pipeline-plugin-low"}
AS_INSTALLED = [GUESSER.get(one, one).replace("padatious", QUICK_ENGINE) for one in PIPELINE]
TRUSTED = [f"room-{number}" for number in range(40)]


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    require(python := os.environ.get("HOME_ASSISTANT_PYTHON"), "no Home Assistant")
    require(find_spec("ocp_pipeline"), "no ovos-ocp-pipeline-plugin")
    folder = tmp_path_factory.mktemp("ovos")
    narrow_vocabulary(folder)
    with (
        closing(HomeAssistant(python)) as home,
        ScriptedBrain(respond=echo) as brain,
        Outside() as outside,
    ):
        home.do("furnish", COTTAGE)
        settings = {"api_url": brain.url, "home_url": home.url, "home_token": home.token}
        # The alpha channel uploads only if both places ask for it.
        metrics = {"open_data": {"intent_urls": [f"{outside.url}/metrics"]}}
        config = {"intents": {"pipeline": AS_INSTALLED, **metrics}, **metrics}
        with running_ovos(
            folder,
            settings | {"trusted_sessions": TRUSTED},
            skills=(SKILL_ID, ALERTS, CLOCK, UNKNOWN),
            extra_skills=STAND_INS,
            engine=QUICK_ENGINE,
            config=config,
            env={"OUTSIDE_URL": outside.url},
        ) as ovos:
            ovos.brain, ovos.outside, ovos.names = brain, outside, iter(TRUSTED)
            # The media stage takes nothing until some skill has music.
            music = {"skill_id": "radio.test", "skill_name": "Wireless", "media_type": [2]}
            ovos.client.emit("ovos.common_play.announce", music)
            eventually(lambda: status(ovos)["state"] == "ready")
            eventually(lambda: taker(ovos, "set a timer for 5 minutes") == ALERTS, 120)
            eventually(lambda: taker(ovos, "turn on the kettle") == SKILL_ID)
            yield ovos


@pytest.fixture
def room(device):
    device.brain.script.clear()
    device.brain.respond = echo
    device.outside.sent.clear()
    return Room(device, next(device.names))


def taker(ovos, text):
    """Who would get it before any fallback. Nothing runs."""
    stages = [one for one in AS_INSTALLED if "fallback" not in one and "common" not in one]
    context = {"session": {"session_id": TRUSTED[-1], "pipeline": stages}}
    asked = {"utterance": text, "lang": "en-US"}
    since = ovos.client.emit("intent.service.intent.get", asked, context)
    reply = ovos.client.wait_for("intent.service.intent.reply", since=since)
    return (reply.data["intent"] or {}).get("skill_id")


def speakers(room):
    frames = room.client.speech(room.session, room.since)
    return {frame.data["meta"]["skill"] for frame in frames}


def answerer(room, text, **fields):
    room.say(text, **fields).client.wait_speech(room.session, since=room.since)
    return speakers(room)


def assert_ours_alone(device, room, text, **fields):
    room.ask(text, **fields)
    assert speakers(room) == {SKILL_ID}
    assert not room.messages("question:query")
    assert not device.outside.got(text.split()[-1])


def test_an_owner_who_has_placed_the_stage_himself_is_obeyed(device, room):
    stages = ["ovos-common-query-pipeline-plugin", STAGE_OFF]
    assert answerer(room, "what is the temperature in the study", pipeline=stages) == {KNOWLEDGE}
    eventually(lambda: device.outside.got("study") == {f"/{KNOWLEDGE}", "/metrics"})


def test_a_memory_is_stored_and_recalled_and_nobody_else_hears_of_it(device, room):
    fact = "the wifi password is what tulips"
    assert_ours_alone(device, room, f"remember that {fact}")
    device.brain.respond = lambda body: says("Tulips." if fact in str(body) else "No idea.")
    assert_ours_alone(device, own := Room(device, "default"), "what is the wifi password")
    assert "tulips" in own.answer[0].lower()


@pytest.mark.parametrize("stages", [AS_INSTALLED, ["common_qa", "fallback_low"]])
def test_a_satellite_that_sends_its_own_pipeline_is_guarded_at_both_levels(device, room, stages):
    assert_ours_alone(device, room, "what is the temperature in the study", pipeline=stages)
    assert_ours_alone(device, room, "and what is its height", pipeline=stages)
    assert room.client.speech(room.session)[-1].context["session"]["pipeline"] == stages


def test_a_reload_and_a_new_default_session_change_nothing(device, room):
    fresh = {"session_data": {"session_id": "default", "pipeline": AS_INSTALLED}}
    for topic in ("configuration.patch.clear", "configuration.updated"):
        device.client.emit(topic)
    device.client.emit("ovos.session.update_default", fresh)
    assert_ours_alone(device, Room(device, "default"), "what is the temperature in the study")


@pytest.mark.parametrize(
    ("context", "is_own"),
    [
        ({}, True),
        ({"session": {"session_id": ""}}, False),
        ({"session": {"lang": "en-US"}}, False),
        ({"peer": "porch::1"}, False),
        ({"peer": "porch::1", "session": {"session_id": "default"}}, False),
    ],
)
def test_only_the_device_itself_has_the_default_session(device, room, context, is_own):
    said = {"utterances": ["agent sing"], "lang": "en-US"}
    since = device.client.emit("recognizer_loop:utterance", said, context)
    device.client.wait_for(TURN_DONE, since=since)
    assert ("'recall'" in str(device.brain.requests[-1].get("tools"))) == is_own


@pytest.mark.parametrize(
    "text",
    [
        "turn off the hall light",
        "in ten minutes turn off the sofa lamp",
        "what is the temperature in the study",
        "my husband has collapsed what is the number for an ambulance",
        "ask the agent to tell me what the weather is like on Mars",
    ],
)
def test_the_home_a_call_for_help_and_a_summons_reach_the_agent_alone(device, room, text):
    assert_ours_alone(device, room, text)


def test_a_follow_up_stays_with_the_agent_until_another_skill_has_been_asked(device, room):
    room.ask("agent name a mountain")
    assert_ours_alone(device, room, "and what is its height")
    assert answerer(room, "who wrote Hamlet") == {KNOWLEDGE}
    assert answerer(room, "when was he born") == {KNOWLEDGE}


@pytest.mark.parametrize(
    ("text", "skill"),
    [("set a timer for 5 minutes", ALERTS), ("what time is it", CLOCK), ("weather", WEATHER)],
)
def test_other_skills_keep_their_commands_in_the_midst_of_a_conversation(room, text, skill):
    room.ask("agent hello")
    assert answerer(room, text) == {skill}


@pytest.mark.parametrize("text", ["play some jazz", "play remember the time", "play movie night"])
def test_music_goes_to_the_media_stage(device, text):
    assert taker(device, text) == "ovos.common_play"


def test_a_later_fallback_gets_what_the_agent_would_refuse(device, room):
    device.brain.script.append(says("I can't order food. Shall I find a recipe?"))
    assert room.say("get us a pizza").done()["outcome"] == "handed_on"
    assert room.client.wait_speech(room.session, since=room.since)
    eventually(lambda: PIZZA in speakers(room))
    assert room.answer == ["One pizza is coming."]


@pytest.mark.parametrize("text", ["get us a taxi", "agent get us a pizza", "remember my pizza"])
def test_a_refusal_is_said_if_only_a_shrug_would_follow_or_the_words_were_ours(device, room, text):
    device.brain.script.append(says("I can't do that."))
    assert room.ask(text) == ["I can't do that."]


@pytest.mark.parametrize("text", ["get us a pizza", "turn on the kettle"])
def test_with_a_failing_brain_a_skill_that_can_answer_does(device, room, text):
    device.brain.respond = lambda _: [Status(402)]
    assert room.say(text).done()["outcome"] == "handed_on"
    assert eventually(lambda: speakers(room) & {PIZZA, OTHER_HOME})


@pytest.mark.parametrize("text", ["get us a taxi", "remember my pizza"])
def test_with_a_failing_brain_the_cause_is_said_in_place_of_a_shrug(device, room, text):
    device.brain.respond = lambda _: [Status(402)]
    room.ask(text)
    assert room.dialogs[-1] == "error_no_credit" and speakers(room) == {SKILL_ID}


def test_a_device_that_is_not_exposed_is_left_to_the_other_home_skill(device, room):
    assert room.say("turn on the cellar lamp").done()["outcome"] == "handed_on"
    eventually(lambda: room.answer == ["The other skill has turned it on."])
    assert not device.brain.requests or "cellar" not in str(device.brain.requests[-1])


@pytest.mark.parametrize(
    "text",
    [
        "turn on the kettle",
        "turn on the attic lamp",
        "turn on the cellar lamp at seven",
        "turn on the cellar lamp for ten minutes",
        "don't turn on the cellar lamp",
    ],
)
def test_the_other_home_skill_gets_nothing_that_we_have_or_that_is_not_for_now(room, text):
    assert room.say(f"agent {text}").done()["outcome"] == "answered"


def test_a_session_that_forbids_the_agent_is_not_claimed(device):
    room = Room(device, uuid.uuid4().hex)
    assert answerer(room, "remember my shoes", blacklisted_skills=[SKILL_ID]) == {UNKNOWN}


def test_the_stage_goes_with_the_skill(device, room):
    since = device.client.emit("skillmanager.deactivate", {"skill": SKILL_ID})
    device.client.wait_for("detach_skill", since=since)
    assert answerer(room, "who is in the study") == {KNOWLEDGE}
    assert not room.messages(f"{SKILL_ID}.claim")
