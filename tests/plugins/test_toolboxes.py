from importlib.metadata import entry_points

import pytest

from ovos_skill_agent.assemble import BUILT_IN_TOOLBOXES
from support.plugins import install
from support.scripted import ScriptedBrain, says

pytestmark = pytest.mark.alpha


def toolbox(toolbox_id, config=None, bus=None):
    return entry_points(group="opm.agents.toolbox")[toolbox_id].load()(config=config, bus=bus)


@pytest.mark.parametrize("toolbox_id", BUILT_IN_TOOLBOXES)
def test_every_toolbox_is_an_opm_toolbox_with_opm_models(toolbox_id):
    from ovos_plugin_manager.persona import find_toolbox_plugins
    from ovos_plugin_manager.templates.agent_tools import ToolArguments, ToolBox, ToolOutput

    box = find_toolbox_plugins()[toolbox_id](config={}, bus=None)
    assert isinstance(box, ToolBox)
    assert box.toolbox_id == toolbox_id
    assert len(box.openai_tools) == len(box.toolbox.tools())
    for tool in box.discover_tools():
        assert issubclass(tool.argument_schema, ToolArguments)
        assert issubclass(tool.output_schema, ToolOutput)
    box.shutdown()


def test_a_call_takes_a_dict_or_a_model_and_gives_a_model():
    math = toolbox("ovos-math-tools")
    arguments = math.get_tool("evaluate_expression").argument_schema(expression="2^10")
    assert math.call_tool("evaluate_expression", arguments).result == 1024
    miles = math.call_tool("unit_convert", {"value": 1, "from_unit": "mile", "to_unit": "yard"})
    assert (miles.result, miles.category) == (pytest.approx(1760), "length")
    assert math.call_tool("evaluate_expression", {"expression": "1/0"}).error


def test_a_bad_call_names_what_was_wrong():
    with pytest.raises(ValueError, match="from_unit"):
        toolbox("ovos-math-tools").call_tool("unit_convert", {"value": 1, "to_unit": "yard"})


def test_the_config_keys_mean_what_personas_expect(tmp_path):
    files = toolbox("ovos-filesystem-tools", {"root_path": str(tmp_path), "allow_write": False})
    assert files.call_tool("write_file", {"path": "a.txt", "content": "x"}).success is False
    assert list(tmp_path.iterdir()) == []
    echo = {"command": "echo hi"}
    assert toolbox("ovos-shell-tools").call_tool("run_command", echo).returncode == -1
    shell = toolbox("ovos-shell-tools", {"allow_shell": True})
    assert shell.call_tool("run_command", echo).stdout == "hi\n"


def test_a_toolbox_that_is_given_a_bus_answers_on_it_until_it_is_shut_down():
    from ovos_bus_client import Message
    from ovos_utils.fakebus import FakeBus

    bus, answers, topic = FakeBus(), [], "ovos.persona.tools.ovos-clock-tools.call"
    bus.on(f"{topic}.response", answers.append)
    clock = toolbox("ovos-clock-tools", bus=bus)
    bus.emit(Message(topic, {"name": "get_current_datetime", "kwargs": {}}))
    clock.shutdown()
    bus.emit(Message(topic, {"name": "get_current_datetime", "kwargs": {}}))
    (answer,) = answers
    assert {"iso", "date", "time", "timezone"} <= set(answer.data["result"])


def test_a_skill_md_tool_asks_the_brain_that_it_was_given(tmp_path):
    from ovos_openai_plugin.chat import OpenAIChatEngine

    path = tmp_path / "SKILL.md"
    path.write_text("---\nname: Tea Help\ndescription: Brewing.\n---\nYou know tea.\n")
    box = toolbox("ovos-skill-md-toolbox", {"extra_skill_md_paths": [str(path)]})
    with pytest.raises(RuntimeError, match="set_brain"):
        box.call_tool("tea_help", {"task": "green"})
    with ScriptedBrain(says("Two minutes.")) as server:
        box.set_brain(OpenAIChatEngine({"api_url": server.url, "allow_system_prompts": True}))
        answer = box.call_tool("tea_help", {"task": "green"})
    assert (answer.result, answer.skill_used) == ("Two minutes.", "Tea Help")
    assert server.requests[0]["messages"] == [
        {"role": "system", "content": "You know tea."},
        {"role": "user", "content": "green"},
    ]


def test_a_tool_with_only_a_json_schema_is_described_and_checked_by_it(monkeypatch, tmp_path):
    from ovos_skill_agent.plugins.toolboxes import load_opm_toolbox

    schema = {"type": "object", "properties": {"times": {"type": "integer"}}, "required": ["times"]}

    class Bell:
        tools = {"ring": None}
        tool_json_list = [{"name": "ring", "argument_schema": schema}]

        def call_tool(self, name, arguments):
            return "ding" * arguments["times"]

    install(monkeypatch, tmp_path, "opm.agents.toolbox", "bell", Bell)
    box = load_opm_toolbox("bell", {})
    assert box.tool_json_list[0]["argument_schema"] == schema
    assert box.call_tool("ring", {"times": "2"}).result == "dingding"
    with pytest.raises(RuntimeError, match="missing argument times"):
        box.call_tool("ring", {})


def test_the_device_toolbox_takes_a_bus_that_comes_later():
    from ovos_utils.fakebus import FakeBus

    device, bus = toolbox("ovos-device-tools"), FakeBus()
    assert device.tools == {}
    device.bind(bus)
    assert device.toolbox.host.bus is bus
    device.shutdown()
