import threading
from functools import partial
from types import SimpleNamespace

import pytest

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker
from support import plugins
from support.ovos import CHANNEL
from support.plugins import agent_of, failure, prompt_text, spoken
from support.real import eventually
from support.scripted import ScriptedBrain, Status, calls, last_message, says

REAL = "ovos-solver-openai-plugin" if CHANNEL == "testing" else "ovos-chat-openai-plugin"
KEY = "sk-not-for-logs"
ACTION = 'Action: evaluate_expression\nAction Input: {"expression": "17*240"}'


@pytest.fixture
def install(monkeypatch, tmp_path):
    return partial(plugins.install, monkeypatch, tmp_path)


def real(url, block=None, **settings):
    block = {"api_url": url, "key": KEY, "model": "m"} | (block or {})
    return agent_of(brain=REAL, **{REAL: block}, **settings)


def test_the_openai_plugin_streams():
    rest = threading.Event()
    with ScriptedBrain(says("It is dry. ", "It is ", rest, "warm.")) as server:
        heard = []
        for event in real(server.url).ask("weather?"):
            if isinstance(event, Sentence):
                heard.append(event.text)
                rest.set()
    assert heard == ["It is dry.", "It is warm."]


def test_the_openai_plugin_is_given_the_system_prompt_once():
    with ScriptedBrain(says("Aye.")) as server:
        spoken(real(server.url, system_prompt="Talk like a sailor.").ask("hello"))
    assert "sailor" in server.requests[0]["messages"][0]["content"]
    assert prompt_text(server.requests[0]).count("sailor") == 1


@pytest.mark.alpha
def test_instructions_arrive_though_system_prompts_are_switched_off():
    with ScriptedBrain(says("Aye.")) as server:
        off = {"allow_system_prompts": False}
        spoken(real(server.url, off, system_prompt="Talk like a sailor.").ask("hello"))
    assert prompt_text(server.requests[0]).count("sailor") == 1
    assert last_message(server.requests[0]) == "hello"


def test_a_call_written_as_text_keeps_its_asterisk():
    with ScriptedBrain(says(ACTION), says("Done.")) as server:
        agent = real(server.url, toolboxes=["ovos-math-tools"], tool_calling="text")
        assert spoken(agent.ask("multiply")) == ["Done."]
    assert "4080" in last_message(server.requests[1])


@pytest.mark.alpha
def test_an_engine_that_supports_tools_calls_them_natively():
    with ScriptedBrain(calls("evaluate_expression", expression="6*7"), says("42.")) as server:
        assert spoken(real(server.url, toolboxes=["ovos-math-tools"]).ask("sum")) == ["42."]
    asked, result = server.requests[1]["messages"][-2:]
    assert result["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert "42" in result["content"]


@pytest.mark.alpha
def test_a_server_that_refuses_tools_gets_text():
    with ScriptedBrain([Status(400, "m does not support tools")], says("Hello.")) as server:
        assert spoken(real(server.url, toolboxes=["ovos-math-tools"]).ask("hi")) == ["Hello."]
    assert "tools" not in server.requests[1]
    assert "evaluate_expression" in prompt_text(server.requests[1])


@pytest.mark.alpha
@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (Status(401, f"the key {KEY} is wrong"), Reason.UNAUTHORIZED),
        (Status(404, "model m not found"), Reason.UNKNOWN_MODEL),
        (Status(429), Reason.BUSY),
        (Status(400, "past the context length"), Reason.TOO_LONG),
        (Status(500), Reason.SERVER),
    ],
)
def test_a_refusal_has_a_fitting_reason_and_no_key(status, reason, caplog):
    with ScriptedBrain([status]) as server:
        failed = failure(real(server.url).ask("hi"))
    assert failed.reason is reason
    assert KEY not in failed.message + caplog.text


def test_a_server_that_is_gone_is_unreachable():
    with ScriptedBrain() as server:
        agent = real(server.url)
    assert failure(agent.ask("hi")).reason is Reason.UNREACHABLE


def test_a_brain_that_is_not_installed_is_named():
    agent = agent_of(brain="ovos-absent-plugin")
    assert "'ovos-absent-plugin' is not installed" in failure(agent.ask("hi")).message


@pytest.mark.parametrize("own", ["ovos-react-loop", "ovos-skill-agent-solver"])
def test_the_agent_cannot_be_its_own_brain(own):
    assert "is an agent itself" in failure(agent_of(brain=own).ask("hi")).message


def test_a_plugin_that_fails_to_import_leaves_the_backup_to_answer(install):
    install("opm.agents.chat", "broken", "no_such_module:Engine")
    assert "no_such_module" in failure(agent_of(brain="broken").ask("hi")).message
    with ScriptedBrain(says("Here.")) as server:
        assert spoken(agent_of(brain="broken", backup_brains=[server.url]).ask("hi")) == ["Here."]


def test_a_slow_plugin_is_built_in_the_background(install):
    built = threading.Event()

    class Slow:
        def __init__(self, config):
            built.wait()

        def continue_chat(self, messages):
            return "Awake."

    install("opm.agents.chat", "slow", Slow)
    agent = agent_of(brain="slow")
    assert agent.state is BrainState.LOADING
    built.set()
    eventually(lambda: agent.state is BrainState.READY)
    assert spoken(agent.ask("hi")) == ["Awake."]


def test_an_old_engine_that_drops_system_messages_and_spoils_the_list(install):
    seen = []

    class Old:
        supports_tools = True

        def __init__(self, config=None):
            self.replies = [ACTION, "Done.", "Again."]

        def continue_chat(self, messages, session_id="default", lang=None, units=None):
            words = [each.content for each in messages if each.role != "system"]
            seen.append((" ".join(words), session_id, lang, units))
            messages[-1].content = "spoilt"
            messages.clear()
            return SimpleNamespace(content=self.replies.pop(0))

    install("opm.agents.chat", "old", Old)
    agent, conversation = agent_of(brain="old", toolboxes=["ovos-math-tools"]), Conversation()
    asker = Asker("de-DE", "imperial", "hall")
    assert spoken(agent.ask("multiply", conversation, asker)) == ["Done."]
    assert spoken(agent.ask("once more", conversation, asker)) == ["Again."]
    assert "evaluate_expression" in seen[0][0]
    assert seen[0][1:] == ("hall", "de-DE", "imperial")
    assert "multiply" in seen[2][0] and "4080" in seen[2][0] and "spoilt" not in seen[2][0]


def test_a_solver_that_streams_sentences_can_call_tools(install):
    from ovos_plugin_manager.templates.solvers import ChatMessageSolver

    class Solver(ChatMessageSolver):
        def continue_chat(self, messages, lang, units=None):
            raise AssertionError("it can stream")

        def stream_chat_utterances(self, messages, lang=None, units=None):
            done = "4080" in messages[-1]["content"]
            yield from ["It is 4080.", "Good day."] if done else ACTION.split("\n")

    install("opm.solver.chat", "solver", Solver)
    agent = agent_of(brain="solver", toolboxes=["ovos-math-tools"])
    assert spoken(agent.ask("multiply")) == ["It is 4080.", "Good day."]


@pytest.mark.alpha
def test_a_multimodal_engine_gets_its_own_kind_of_message_and_keeps_its_spaces(install):
    from ovos_plugin_manager.templates import agents

    class Seeing(agents.MultimodalChatEngine):
        def continue_chat(self, messages, session_id="default", lang=None, units=None, tools=None):
            pictures = sum(len(each.image_content) for each in messages)
            return agents.MultimodalAgentMessage("assistant", f"I see {pictures} pictures.")

    install("opm.agents.chat.multimodal", "seeing", Seeing)
    assert spoken(agent_of(brain="seeing").ask("look")) == ["I see 0 pictures."]
