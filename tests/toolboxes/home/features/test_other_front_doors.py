"""The home's tools, its menu and plans, through OPM, the bus and a persona, from a cold start."""

from contextlib import closing

import pytest
from ovos_bus_client.message import Message
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import load_toolbox
from ovos_skill_agent.plugins.bus import TOPIC, ToolServer
from ovos_skill_agent.plugins.skill_settings import SkillSettingsChat
from ovos_skill_agent.settings.toolboxes import HOME, LATER
from support.real import eventually
from support.scripted import calls, says

pytestmark = [pytest.mark.alpha, pytest.mark.slow]

CALLS = {
    "home_forecast": {"day": "tomorrow"},
    "home_agenda": {},
    "home_history": {"target": "kettle"},
    "home_vacuum": {"rooms": "study"},
    "home_announce": {"message": "lunch is ready", "target": "study"},
    "home_calendar": {"action": "add", "title": "Piano", "when": "tomorrow at 4 pm"},
}


@pytest.fixture
def config(settle, server):
    resident = settle()
    return {"home_url": server.url, "home_token": server.token, "brain": resident.brain}


def asking(text):
    return [{"role": "user", "content": text}]


def test_a_program_finds_and_calls_the_further_tools_through_opm(config):
    from ovos_skill_agent.plugins.toolboxes import load_opm_toolbox

    config.pop("brain")
    box = load_opm_toolbox(HOME, config)
    try:
        assert {one["name"] for one in box.tool_json_list} > {*CALLS, "home_music"}
        for name, arguments in CALLS.items():
            result = box.call_tool(name, arguments).model_dump()
            assert result["say"] and result.get("done", True), (name, result)
    finally:
        box.shutdown()


def test_the_first_call_on_the_bus_finds_a_further_tool(config):
    bus, replies = FakeBus(), []
    config.pop("brain")
    bus.on(f"{TOPIC}.{HOME}.call.response", replies.append)
    with closing(load_toolbox(HOME, config)) as box, closing(ToolServer(bus, [box])):
        bus.emit(Message(f"{TOPIC}.{HOME}.call", {"name": "home_forecast", "kwargs": {}}))
        assert eventually(lambda: replies)[0].data["result"]["say"]


def test_a_personas_first_question_has_the_home_and_its_menu(config, server):
    brain = config.pop("brain")
    given = {"api_url": brain.url, "model_size": "small", "toolboxes": [HOME], **config}
    brain.picks.append("turn off lights")
    with closing(SkillSettingsChat(given | {"rooms": {"pi": "Kitchen"}})) as chat:
        list(chat.answer(asking("please banish the lights in the hall"), Asker(session="pi")))
    assert brain.menus and list(server.do("report")["changed"]) == ["light.hall"]


def test_a_loop_of_a_persona_keeps_a_condition(config, server):
    from ovos_skill_agent.plugins.factory import NativeToolCallEnginePlugin

    brain = config.pop("brain")
    brain.script += [calls("home", action="turn_on", target="kettle"), says("Fine.")]
    own = {"brain": "openai", "api_url": brain.url, "toolboxes": [HOME, LATER], HOME: config}
    engine = NativeToolCallEnginePlugin(own)
    try:
        engine.continue_chat(asking("turn on the kettle when the hall light goes off"))
        assert not server.do("report")["changed"]
        assert "kettle" in engine.toolboxes[1].call_tool("list_plans", {}).said.lower()
    finally:
        engine.shutdown()
