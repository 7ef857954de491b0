import time

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.history import CUT_OFF, Conversation
from ovos_skill_agent.agent.tools import Host, Toolbox
from support.ovos import CHANNEL
from support.plugins import agent_of, install, prompt_text, spoken
from support.scripted import ScriptedBrain, calls, last_message, says

OWN = "ovos-agents-md-context-plugin"


@pytest.fixture
def guide(tmp_path):
    path = tmp_path / "AGENTS.md"
    path.write_text("# Manners\nCall the user Captain.\n\n# Build\nRun make.\n")
    return {"agents_md_sources": [str(path)], "include_sections": "manners"}


@pytest.fixture
def manager():
    from ovos_plugin_manager.utils import PluginTypes, load_plugin

    return load_plugin(OWN, PluginTypes.AGENT_MEMORY)


def exchange(question, answer):
    from ovos_plugin_manager.templates.agents import AgentMessage, MessageRole

    return [AgentMessage(MessageRole.USER, question), AgentMessage(MessageRole.ASSISTANT, answer)]


def test_the_context_is_the_guidance_then_the_history_then_the_utterance(manager, guide):
    memory = manager(config=guide | {"system_prompt_prefix": "First.", "system_prompt": "Last."})
    memory.update_history(exchange("one", "two"), "hall")
    first, *rest = memory.build_conversation_context("three", "hall")
    assert first.role == "system"
    assert first.content.startswith("First.") and first.content.endswith("Last.")
    assert "Captain" in first.content and "make" not in first.content
    assert [each.content for each in rest] == ["one", "two", "three"]
    assert memory.get_history("kitchen") == []


def test_a_history_expires_and_is_bounded(manager):
    memory = manager(config={"agents_md_sources": []})
    for number in range(50):
        memory.update_history(exchange(f"q{number}", "a"), "hall")
    assert memory.build_conversation_context("next", "hall")[0].content == "q30"
    brief = manager(config={"agents_md_sources": [], "context_ttl": "0.01"})
    brief.update_history(exchange("one", "two"), "hall")
    time.sleep(0.02)
    assert brief.get_history("hall") == []


def test_with_a_context_plugin_calls_and_cut_offs_are_neither_doubled_nor_lost(guide):
    script = [calls("evaluate_expression", expression="6*7"), says("It is 42. A fine number.")]
    with ScriptedBrain(*script, says("Yes.")) as server:
        settings = {"toolboxes": ["ovos-math-tools"], "context_plugin": OWN, OWN: guide}
        agent, conversation = agent_of(api_url=server.url, **settings), Conversation()
        run = agent.ask("six sevens", conversation)
        spoken(run)
        run.turn.heard = 1
        spoken(agent.ask("sure?", conversation))
    messages = server.requests[-1]["messages"]
    assert "Captain" in messages[0]["content"]
    roles = [each["role"] for each in messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert messages[4]["content"] == f"It is 42. {CUT_OFF}"


def test_the_plugin_supplies_older_turns_until_they_are_forgotten(guide):
    with ScriptedBrain(respond=lambda body: says("Noted.")) as server:
        agent = agent_of(api_url=server.url, context_plugin=OWN, **{OWN: guide})
        for question in ("alpha", "bravo"):
            spoken(agent.ask(question))
        agent.context.forget("default")
        for question in ("charlie", "delta"):
            spoken(agent.ask(question))
    asked = [
        [each["content"] for each in body["messages"] if each["role"] == "user"]
        for body in server.requests
    ]
    assert asked == [["alpha"], ["alpha", "bravo"], ["charlie"], ["charlie", "delta"]]


def test_a_context_plugin_that_raises_costs_only_itself(monkeypatch, tmp_path):
    class Broken:
        def __init__(self, config):
            pass

        def build_conversation_context(self, utterance, session_id):
            raise OSError("no database")

    install(monkeypatch, tmp_path, "opm.agents.memory", "broken", Broken)
    with ScriptedBrain(says("Hello.")) as server:
        assert spoken(agent_of(api_url=server.url, context_plugin="broken").ask("hi")) == ["Hello."]


@pytest.mark.parametrize("key", ["context_plugin", "summarizer"])
def test_a_helper_that_is_not_installed_is_named(key):
    (problem,) = agent_of(brain="none", **{key: "absent"}).problems
    assert str(problem).startswith(f"{key}: the plugin 'absent' is not installed")


def test_the_openai_summarizer_shortens_a_long_result():
    class Long(Toolbox):
        def tools(self):
            def report() -> str:
                """A long report."""
                return "word " * 3000 + "the end"

            return [tool(report, acts=False)]

    name = "ovos-summarizer-openai-plugin"
    with (
        ScriptedBrain(says("Many words.")) as summarizer,
        ScriptedBrain(calls("report"), says("Done.")) as server,
    ):
        block = {"api_url": summarizer.url, "key": "k"}
        if CHANNEL == "testing":
            block["system_prompt"] = "Summarize."
        agent = agent_of(api_url=server.url, summarizer=name, **{name: block})
        agent.toolboxes.append(Long({}, Host(None)))
        spoken(agent.ask("report"))
    assert "the end" in prompt_text(summarizer.requests[0])
    assert last_message(server.requests[1]).endswith("Many words.")


@pytest.mark.parametrize(("is_shared", "asked"), [(True, ["bravo"]), (False, ["alpha", "bravo"])])
def test_a_remote_asker_is_kept_from_a_plugin_that_all_sessions_share(guide, is_shared, asked):
    with ScriptedBrain(respond=lambda body: says("Noted.")) as server:
        agent = agent_of(api_url=server.url, context_plugin=OWN, **{OWN: guide})
        agent.context.is_shared = is_shared
        spoken(agent.ask("alpha"))
        spoken(agent.ask("bravo", asker=Asker(remote=True)))
    messages = server.requests[-1]["messages"]
    assert [each["content"] for each in messages if each["role"] == "user"] == asked
