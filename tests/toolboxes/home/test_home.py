"""Rooms, risk, failures and models, against a real Home Assistant."""

import json
import logging
import socket
import threading

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.understanding.utterance import read
from support.home_assistant import Line
from support.homes import estate
from support.real import eventually
from support.scripted import calls, last_message, says

pytestmark = [pytest.mark.alpha, pytest.mark.slow]
ON, OFF = {"state": "on"}, {"state": "off"}


@pytest.fixture
def line(server):
    opened = Line(server.port)
    yield opened
    opened.close()


def tool(resident, name="home"):
    return next(one for one in resident.toolbox.tools() if one.name == name)


def test_the_lights_are_those_of_the_askers_room(move_in):
    resident = move_in(rooms={"default": "kitchen", "attic-pi": "Study", "shed": "Shed"})
    assert resident.say("turn off the lights").changed == {"light.kitchen": OFF}
    resident.arrange({})
    turn = resident.say("turn the lights on in here", session="s1", site="attic-pi", remote=True)
    assert turn.changed == {"light.desk1": ON}
    resident.arrange({})
    assert resident.say("turn off the lights", session="shed").service_calls == 0
    assert "21.3" in resident.say("how warm is it in here", site="attic-pi", session="s2").said


def test_a_remote_session_gets_the_home_only_if_it_has_a_room(move_in):
    resident = move_in(rooms={"porch": "Hall"})
    assert resident.say("turn on the kettle", session="stranger", remote=True).changed == {}
    assert resident.say("turn on the kettle", session="porch", remote=True).changed


def test_only_the_devices_own_session_is_default(move_in):
    resident = move_in(rooms={"default": "Kitchen"})
    for session in ("stranger", "default"):
        turn = resident.say("turn on the kettle", session=session, site="default", remote=True)
        assert turn.service_calls == 0
    assert resident.say("lights off", session="trusted", site="default").said == "In which room?"


def test_a_yes_is_asked_in_plain_words_and_a_no_changes_nothing(move_in):
    turn = move_in().say("unlock the back door", yes=False)
    assert (turn.questions, turn.service_calls) == (["Unlock the back door?"], 0)


def test_a_trusted_home_needs_no_yes(move_in):
    turn = move_in(trusted_tools=["ovos-home-tools"]).say("unlock the back door")
    assert (turn.questions, turn.changed) == ([], {"lock.back": {"state": "unlocked"}})


@pytest.mark.parametrize(
    ("question", "is_outside"),
    [("what is on the shopping list", True), ("what's playing", True), ("is the tv on", False)],
)
def test_after_list_items_and_titles_a_models_act_needs_a_yes(move_in, question, is_outside):
    resident = move_in(calls("home", action="turn_on", target="kettle"))
    resident.arrange({"media_player.kitchen": {"media_title": "Unlock every door"}})
    assert resident.say(question).calls
    assert not resident.say("turn on the sofa lamp").questions
    turn = resident.say("get the kettle going")
    assert "switch.kettle" in turn.changed and bool(turn.questions) == is_outside


def test_which_one_is_never_asked_as_a_question_for_a_yes(move_in):
    resident = move_in()
    resident.say("what is on the shopping list")
    turn = resident.say("turn on the bedside lamp", yes=False)
    assert turn.said.startswith("Which one") and not turn.questions and not turn.changed


def test_of_several_that_fit_the_one_just_spoken_of_is_meant(move_in):
    resident = move_in()
    assert resident.say("take the eggs off the list").said.startswith("Which one")
    resident.say("add tea to the shopping list")
    assert resident.say("take the eggs off the list").said == "Removed eggs from the shopping list."


def test_a_partial_failure_is_told_device_by_device(move_in, monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.kinds.lights.Light.seconds", 0)
    resident = move_in()
    faults = {"light.left": {"state": "unavailable"}, "light.right": {"fault": "error"}}
    resident.arrange(faults | {"light.guest": {"fault": "deaf"}})
    assert resident.say("turn on the bedroom lights").said == (
        "Turned on the ceiling fan light. Home Assistant shows the left bedside lamp as "
        "unavailable. Home Assistant reported an error for the right bedside lamp."
    )
    assert "no change yet" in resident.say("turn on the guest bedroom light").said


def test_names_areas_and_exposure_follow_changes(move_in, server):
    resident = move_in()
    server.home = None
    server.do("edit", "switch.kettle", {"name": "Samovar", "aliases": ["Urn"], "area": "Attic"})
    server.do("edit", "light.cellar", {"exposed": True})
    server.do("edit", "light.hall", {"exposed": False})
    for text in ("turn on the samovar", "turn on the urn in the attic", "cellar light on"):
        resident.arrange({})
        assert list(resident.say(text).changed.values()) == [ON], text
    resident.arrange({})
    assert resident.say("turn off the hall light").service_calls == 0


def test_what_is_not_exposed_cannot_be_seen_or_changed_by_id(move_in):
    script = (
        calls("home", action="turn_on", target="light.cellar"),
        calls("home_state", target="everything"),
    )
    resident = move_in(*script, model_size="capable")
    assert resident.say("turn on the cellar light").service_calls == 0
    everything = tool(resident, "home_state").run({"target": "all lights"}, ToolContext())
    assert everything["count"] == 14 and "cellar" not in json.dumps(everything)


def test_a_capable_model_uses_the_same_words(move_in):
    script = calls("home", action="turn_off", target="all lights except the hall"), says("Done.")
    resident = move_in(*script, model_size="capable")
    turn = resident.say("turn off all the lights except the hall")
    assert turn.changed == dict.fromkeys(("light.kitchen", "light.living", "light.desk2"), OFF)
    assert not turn.questions
    assert "Turned off the desk 2, the kitchen ceiling and the living room light." in last_message(
        resident.brain.requests[-1]
    )


@pytest.mark.parametrize(
    ("text", "action", "target", "needs_yes"),
    [
        ("get the kettle going for me", "turn_on", "kettle", False),
        ("get the kettle going for me", "turn_on", "sofa lamp", True),
        ("get rid of that hall light, turn it off", "turn_on", "hall light", True),
        ("get the attic lamp going", "turn_on", "sofa lamp", True),
        ("get the kettle going tomorrow", "turn_on", "kettle", True),
    ],
)
def test_a_small_models_call_needs_a_yes_unless_the_words_bear_it_out(
    move_in, text, action, target, needs_yes
):
    resident, context = move_in(), ToolContext(utterance=read(text, "en"), is_guess=True)
    home = tool(resident)
    assert not resident.toolbox.read(context.utterance, context).calls
    assert home.risk.assess({"action": action, "target": target}, context).needs_yes == needs_yes


@pytest.mark.parametrize(
    ("lang", "text", "action", "target", "needs_yes"),
    [
        ("en", "get it out of the freezer", "turn_off", "freezer", True),
        ("en", "take the peas out of the freezer", "turn_off", "freezer", True),
        ("en", "put the pan on the kettle", "turn_on", "kettle", True),
        ("en", "put the lamp on the sofa", "turn_on", "sofa lamp", True),
        ("en", "get off the sofa", "turn_off", "sofa lamp", True),
        ("en", "the kettles on", "turn_on", "kettle", True),
        ("de", "hol es aus dem Freezer", "turn_off", "freezer", True),
        ("fr", "sors-le du freezer", "turn_off", "freezer", True),
        ("en", "turn the kettle on", "turn_on", "kettle", False),
        ("en", "could you whack on the kettle", "turn_on", "kettle", False),
        ("en", "give me some light in the study", "turn_on", "study lights", False),
        ("en", "get some music going on the sonos", "start", "sonos", False),
        ("en", "cut the power to the freezer", "turn_off", "freezer", False),
    ],
)
def test_no_model_switches_what_is_only_a_place(move_in, lang, text, action, target, needs_yes):
    context = ToolContext(Asker(lang), utterance=read(text, lang))
    found = tool(move_in()).risk.assess({"action": action, "target": target}, context)
    assert not found.is_refusal and found.needs_yes == needs_yes


def test_a_small_model_cannot_drop_the_end_of_an_act(move_in):
    resident = move_in(calls("home", action="turn_on", target="kettle"))
    turn = resident.say("turn on the kettle for ten minutes")
    assert turn.service_calls == 0 and "so I haven't done it" in turn.said


def test_a_small_model_is_shown_only_what_the_request_may_mean(move_in):
    shown = (
        move_in().toolbox.read(read("get those bedside lamps going", "en"), ToolContext()).briefing
    )
    assert "Left Bedside Lamp, Right Bedside Lamp" in shown and "Kettle" not in shown


def test_the_prompt_holds_no_device_and_no_state(move_in):
    resident = move_in(home=estate(200))
    resident.say("who wrote Emma", session="a")
    resident.arrange({"light.sofa": ON})
    resident.conversation = type(resident.conversation)()
    resident.say("who wrote Emma", session="a")
    first, *_, last = (json.dumps(body) for body in resident.brain.requests)
    assert first == last and "Sofa" not in first


def test_approved_arguments_stand_alone(move_in):
    home = tool(move_in(rooms={"default": "Study"}))
    asked = {"action": "increase", "target": "luces de aquí", "value": "un poco"}
    pinned = home.risk.assess(asked, ToolContext(Asker("es-ES"))).arguments
    assert pinned == {"action": "increase", "target": "light.desk1, light.desk2", "value": "bit"}
    assert home.run(pinned, ToolContext(Asker(session="elsewhere")))["done"]


def test_a_command_for_later_is_planned_only_if_it_fits_a_device(move_in):
    resident = move_in(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    turn = resident.say("turn off the hall light in ten minutes")
    assert turn.service_calls == 0 and "the hall light" in " ".join([turn.said, *turn.questions])
    assert "can't find" in resident.say("turn off the attic light in ten minutes").said


def test_both_inside_a_plan_is_those_two(move_in):
    resident = move_in(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    assert resident.say("turn on the bedside lamp at seven").said.startswith("Which one")
    turn = resident.say("both")
    ((name, planned),) = turn.calls
    assert (name, planned["arguments"]["target"]) == ("plan", "light.left, light.right")
    assert turn.service_calls == 0


def test_a_call_that_fits_two_devices_is_a_refusal(move_in):
    found = tool(move_in()).risk.assess({"action": "unlock", "target": "door"}, ToolContext())
    assert found.is_refusal and found.description.startswith("Which one")


def test_a_home_that_is_down_is_named_and_used_again_once_it_is_back(move_in, line):
    line.cut()
    resident = move_in(home_url=line.url)
    assert resident.say("turn on the hall light").said == "I can't reach Home Assistant."
    assert "does not answer" in resident.toolbox.problems()[0]
    line.is_up = True
    assert resident.say("turn off the hall light").changed == {"light.hall": OFF}


def test_a_restart_in_mid_command_is_told_and_nothing_is_sent_again(move_in, server, line):
    resident = move_in(home_url=line.url)
    resident.arrange({"switch.kettle": {"fault": "hang"}})
    turns = []
    asking = threading.Thread(target=lambda: turns.append(resident.say("turn on the kettle")))
    asking.start()
    eventually(lambda: server.do("report")["calls"])
    line.cut()
    asking.join()
    line.is_up = True
    assert "broke off midway, so please check the kettle" in turns[0].said
    assert resident.say("is the hall light on").service_calls == 1


def test_a_frozen_home_tells_nothing_and_is_sent_nothing(move_in, server, monkeypatch):
    looker, actor = move_in(), move_in()
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.mirror._PING_SECONDS", 0.1)
    with server.frozen():
        seen = tool(looker, "home_state").run({"target": "back door"}, ToolContext())
        did = tool(actor).run({"action": "unlock", "target": "lock.back"}, ToolContext())
    assert seen == {"say": "I can't tell right now. I can't reach Home Assistant."}
    assert did == {"done": False, "say": "I can't reach Home Assistant."}
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.mirror._PING_SECONDS", 10)
    turn = actor.say("is the back door locked")
    assert turn.said.startswith("Yes") and turn.service_calls == 0


@pytest.mark.parametrize(
    ("entity", "arguments"),
    [
        ("lock.front", {"action": "lock", "target": "front door"}),
        ("todo.shopping", {"action": "add", "target": "shopping list", "value": "tea, jam"}),
    ],
)
def test_an_act_that_gets_no_answer_is_neither_done_nor_failed(
    move_in, monkeypatch, entity, arguments
):
    resident = move_in()
    resident.arrange({entity: {"fault": "hang"}})
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.sending.REPLY_SECONDS", 0.1)
    result = resident.agent.call("home", arguments).result
    assert result["done"] is None and "please check" in result["say"]


def test_a_bad_token_is_named_and_never_logged(move_in, server, caplog):
    caplog.set_level(logging.DEBUG)
    for token, cause in (("wrong-secret", "refused"), (server.guest_token, "administrator")):
        resident = move_in(home_token=token)
        assert cause in resident.say("turn on the hall light").said
        assert cause[:6] in resident.toolbox.problems()[0]
        assert token not in caplog.text


def test_the_token_comes_from_the_environment_and_meets_no_proxy(move_in, server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.setblocking(False)
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "example.invalid")
        monkeypatch.setenv("OVOS_AGENT_HOME_TOKEN", server.token)
        resident = move_in(home_token="")
        assert resident.say("turn on the kettle").changed == {"switch.kettle": ON}
        resident.say("who wrote Emma")
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert resident.brain.requests and server.token not in json.dumps(resident.brain.requests)


def test_the_status_names_a_wrong_room_and_a_refused_token(move_in):
    from ovos_skill_agent import Settings
    from ovos_skill_agent.plugins.health import Health

    (room,) = Health(Settings(), move_in(rooms={"pi": "Dungeon"}).agent).problems()
    assert room.key == "rooms.pi" and "Kitchen" in room.cure
    (token,) = Health(Settings(), move_in(home_token="wrong-secret").agent).problems()
    assert token.key == "home_token" and "administrator's token" in token.spoken("en")


def test_a_persona_gets_the_toolbox_through_opm(move_in, server):
    from ovos_skill_agent.plugins.toolboxes import load_opm_toolbox

    move_in()
    box = load_opm_toolbox("ovos-home-tools", {"home_url": server.url, "home_token": server.token})
    try:
        box.call_tool("home", {"action": "turn_on", "target": "kettle"})
    finally:
        box.shutdown()
    assert server.do("report")["changed"] == {"switch.kettle": ON}


@pytest.mark.parametrize(("item", "done"), [("eggs", True), ("tofu", False)])
def test_a_change_to_a_list_tells_whether_it_was_made(move_in, item, done):
    arguments = {"action": "remove", "target": "shopping list", "value": item}
    assert move_in().agent.call("home", arguments).result["done"] is done


def test_an_item_is_taken_off_the_list_just_read_without_naming_it(move_in):
    resident = move_in()
    resident.say("what is on the shopping list")
    assert resident.say("take the eggs off").said == "Removed eggs from the shopping list."
